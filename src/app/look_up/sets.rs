//! The sets in which Look up searches. Each is loaded again when its file changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Context, Label, RichText, Ui};

use crate::app::parts::path_field::PathField;
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::settings::Settings;
use crate::app::theme::palette;
use crate::budget::Budget;
use crate::error::{Error, Result, SetFault};
use crate::lookup::Catalog;
use crate::packed::Access;
use crate::platform::Stamp;
use crate::value::words::{counted, listed};

/// How often the sets' files are checked for changes.
const POLL_INTERVAL: Duration = Duration::from_millis(700);

/// The sets that are loaded. The settings hold the paths of those that should be.
#[derive(Default)]
pub struct Sets {
    loaded: Vec<Arc<LoadedSet>>,
    loading: Pending<Vec<Arc<LoadedSet>>>,
    last_poll: Option<Poll>,
    path_field: PathField,
}

/// One check of the sets' files.
struct Poll {
    paths: Vec<PathBuf>,
    started: Instant,
}

/// A set or a dataset as it was when it was loaded, or why it could not be.
pub struct LoadedSet {
    pub path: PathBuf,
    pub catalog: Result<Catalog>,
    stamp: Option<Stamp>,
}

impl Sets {
    pub fn loaded(&self) -> &[Arc<LoadedSet>] {
        &self.loaded
    }

    /// Returns the catalogs of the sets that could be read.
    pub fn catalogs(&self) -> impl Iterator<Item = &Catalog> {
        self.loaded
            .iter()
            .filter_map(|set| set.catalog.as_ref().ok())
    }

    /// Returns whether the loaded sets are not yet those that were asked for.
    pub fn is_busy(&self) -> bool {
        let Some(poll) = &self.last_poll else {
            return true;
        };
        self.loaded.iter().map(|set| &set.path).ne(&poll.paths)
    }

    /// Keeps the sets at `paths` loaded and current, and returns whether any has just changed.
    pub fn update(&mut self, context: &Context, paths: &[PathBuf]) -> bool {
        if self.is_poll_due(paths) {
            self.start_poll(context, paths.to_vec());
        }
        context.request_repaint_after(POLL_INTERVAL);
        let Some(Ok(loaded)) = self.loading.take() else {
            return false;
        };
        // A poll hands back the very same set if its file has not changed.
        let has_changed = loaded
            .iter()
            .map(Arc::as_ptr)
            .ne(self.loaded.iter().map(Arc::as_ptr));
        self.loaded = loaded;
        has_changed
    }

    fn is_poll_due(&self, paths: &[PathBuf]) -> bool {
        match &self.last_poll {
            Some(poll) if poll.paths == paths => {
                poll.started.elapsed() > POLL_INTERVAL && !self.loading.is_running()
            }
            _ => true,
        }
    }

    fn start_poll(&mut self, context: &Context, paths: Vec<PathBuf>) {
        self.last_poll = Some(Poll {
            paths: paths.clone(),
            started: Instant::now(),
        });
        let known = self.loaded.clone();
        self.loading.start(context, move |_| {
            Ok(paths.iter().map(|path| load(path, &known)).collect())
        });
    }

    /// Draws a row for each set, and a field to add another.
    pub fn ui(&mut self, ui: &mut Ui, settings: &mut Settings) {
        ui.take_available_width();
        for set in &self.loaded {
            widgets::split_row(
                ui,
                settings,
                |ui, _| set.description_ui(ui),
                |ui, settings| set.remove_button(ui, settings),
            );
        }
        ui.horizontal(|ui| {
            widgets::weak(ui, "Add a set");
            if let Some(path) = self.path_field.ask_for_file(ui, "Set or dataset") {
                settings.add_set(&path);
            }
        });
    }
}

/// Returns the set at `path`: the known one if its file is unchanged, or else a newly loaded one.
fn load(path: &Path, known: &[Arc<LoadedSet>]) -> Arc<LoadedSet> {
    let stamp = Catalog::stamp(path);
    for set in known {
        if set.path == path && set.stamp == stamp && !set.may_be_half_copied() {
            return set.clone();
        }
    }
    // The window maps a private copy, so that the file can be overwritten while it is open.
    let access = Access::Copy(Budget::default().work_folder());
    Arc::new(LoadedSet {
        path: path.to_owned(),
        catalog: Catalog::open_with(path, None, access),
        stamp,
    })
}

impl LoadedSet {
    /// Returns whether this is a dataset whose sets were missing or cut short. One that is being
    /// copied may get its manifest first, and its stamp does not change when the sets follow.
    fn may_be_half_copied(&self) -> bool {
        let lacks_data = matches!(
            self.catalog,
            Err(Error::Io { .. }
                | Error::Set {
                    fault: SetFault::Truncated,
                    ..
                })
        );
        lacks_data && self.path.is_dir()
    }

    fn description_ui(&self, ui: &mut Ui) {
        match &self.catalog {
            Ok(catalog) => {
                widgets::strong(ui, catalog.title());
                let text = format!("{}, in {}", contents_of(catalog), self.path.display());
                widgets::weak_line(ui, text);
            }
            Err(error) => {
                let text = RichText::new(widgets::sentence(error)).color(palette(ui).loss);
                ui.add(Label::new(text).truncate());
            }
        }
    }

    fn remove_button(&self, ui: &mut Ui, settings: &mut Settings) {
        let name = format!("Remove {}", self.path.display());
        if ui.button("Remove").accessible_name(name).clicked() {
            settings.sets.retain(|path| *path != self.path);
        }
    }
}

/// Says how many IDs of each type a catalog holds.
fn contents_of(catalog: &Catalog) -> String {
    let mut counts = Vec::new();
    for set in catalog.sets() {
        let ids = counted(set.identifier_count() as u64, "ID");
        counts.push(format!("{ids} of type {}", set.entity_type()));
    }
    listed(&counts)
}
