//! The sets in which Look up searches. Each is loaded again when its file changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Context, Label, RichText, ScrollArea, Ui};

use crate::app::parts::path_field::{Holding, PathField};
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::releases::ReleasesDialog;
use crate::app::settings::Settings;
use crate::app::theme::palette;
use crate::app::theme::sizes::look_up;
use crate::budget::Budget;
use crate::error::{Error, Result, SetFault};
use crate::lookup::{Catalog, Picked};
use crate::packed::Access;
use crate::platform::Stamp;
use crate::value::words::counted;

/// How often the sets' files are checked for changes.
const POLL_INTERVAL: Duration = Duration::from_millis(700);

/// The sets that are loaded. The settings hold the paths of those that should be.
#[derive(Default)]
pub struct Sets {
    loaded: Vec<Arc<LoadedSet>>,
    loading: Pending<Vec<Arc<LoadedSet>>>,
    last_poll: Option<Poll>,
    path_field: PathField,
    releases: ReleasesDialog,
}

/// One check of the sets' files.
struct Poll {
    paths: Vec<PathBuf>,
    started: Instant,
}

/// A set or a dataset as it was when it was loaded, or why it could not be.
pub struct LoadedSet {
    /// The path in the settings, which may be that of a file within a dataset.
    given_path: PathBuf,
    /// What the user is told if it is.
    note: Option<String>,
    pub path: PathBuf,
    pub catalog: Result<Catalog>,
    is_dataset: bool,
    stamps: Vec<Stamp>,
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

    /// Returns the entity types of all the sets, each once and in order.
    pub fn entity_types(&self) -> BTreeSet<&str> {
        let sets = self.catalogs().flat_map(Catalog::sets);
        sets.map(|set| set.entity_type()).collect()
    }

    /// Returns whether the loaded sets are not yet those that were asked for.
    pub fn is_busy(&self) -> bool {
        if self.releases.is_busy() {
            return true;
        }
        let Some(poll) = &self.last_poll else {
            return true;
        };
        self.loaded
            .iter()
            .map(|set| &set.given_path)
            .ne(&poll.paths)
    }

    /// Keeps the sets of the settings loaded and current, and returns whether any has just changed.
    pub fn update(&mut self, context: &Context, settings: &Settings) -> bool {
        if self.is_poll_due(&settings.sets) {
            self.start_poll(context, settings);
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

    fn start_poll(&mut self, context: &Context, settings: &Settings) {
        let paths = settings.sets.clone();
        // The window maps a private copy, so that the file can be overwritten while it is open.
        let access = Access::Copy(settings.budget.work_folder());
        self.last_poll = Some(Poll {
            paths: paths.clone(),
            started: Instant::now(),
        });
        let known = self.loaded.clone();
        self.loading.start(context, move |_| {
            Ok(paths
                .iter()
                .map(|path| load(path, &known, &access))
                .collect())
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
                |ui, settings| {
                    set.remove_button(ui, settings);
                    set.releases_button(ui, &mut self.releases, &settings.budget);
                },
            );
            set.details_ui(ui);
        }
        ui.horizontal(|ui| {
            widgets::weak(ui, "Add a set");
            if let Some(path) = self
                .path_field
                .ask_for_file(ui, "Set or dataset", Holding::Set)
            {
                settings.add_set(&path);
            }
        });
        self.releases.ui(ui);
    }
}

/// Returns the set at `path`: the known one if its file is unchanged, or else a newly loaded one.
fn load(given_path: &Path, known: &[Arc<LoadedSet>], access: &Access) -> Arc<LoadedSet> {
    let picked = Picked::new(given_path);
    let stamps = Catalog::stamps(&picked.path);
    for set in known {
        if set.given_path == given_path && set.stamps == stamps && !set.may_be_half_copied() {
            return set.clone();
        }
    }
    Arc::new(LoadedSet {
        is_dataset: picked.path.is_dir(),
        given_path: given_path.to_owned(),
        note: picked.note(),
        catalog: Catalog::open_with(&picked.path, None, access.clone()),
        path: picked.path,
        stamps,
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
                widgets::weak_line(ui, self.path.display().to_string());
            }
            Err(error) => {
                let text = RichText::new(widgets::sentence(error)).color(palette(ui).loss);
                ui.add(Label::new(text).truncate());
            }
        }
    }

    /// Draws a line for each entity type, with its size and its age.
    fn details_ui(&self, ui: &mut Ui) {
        let Ok(catalog) = &self.catalog else {
            return;
        };
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = look_up::DETAIL_GAP;
            if let Some(note) = &self.note {
                widgets::weak_line(ui, note);
            }
            let lines = ScrollArea::vertical()
                .id_salt(&self.path)
                .auto_shrink([false, true])
                .min_scrolled_height(look_up::DETAILS_MOST_HEIGHT)
                .max_height(look_up::DETAILS_MOST_HEIGHT);
            lines.show(ui, |ui| {
                for (set, age) in catalog.sets().iter().zip(catalog.ages(None)) {
                    let ids = counted(set.identifier_count() as u64, "ID");
                    widgets::weak_line(
                        ui,
                        format!("{ids} of type {}, {}", age.entity, age.description()),
                    );
                }
            });
        });
    }

    fn releases_button(&self, ui: &mut Ui, dialog: &mut ReleasesDialog, budget: &Budget) {
        if !self.is_dataset {
            return;
        }
        let name = format!("Releases of {}", self.path.display());
        if ui.button("Releases…").accessible_name(name).clicked() {
            dialog.open(ui.ctx(), &self.path, budget);
        }
    }

    fn remove_button(&self, ui: &mut Ui, settings: &mut Settings) {
        let name = format!("Remove {}", self.path.display());
        if ui.button("Remove").accessible_name(name).clicked() {
            settings.sets.retain(|path| *path != self.given_path);
        }
    }
}
