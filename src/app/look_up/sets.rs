//! The sets that Look up asks. Each is a private copy, and is loaded again when its file changes.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Context, Ui};

use crate::app::parts::path_field::PathField;
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::settings::Settings;
use crate::app::theme::palette;
use crate::budget::Budget;
use crate::error::Result;
use crate::lookup::Catalog;
use crate::packed::Access;
use crate::platform::Stamp;
use crate::value::words::{counted, listed};

const POLL: Duration = Duration::from_millis(700);

pub struct Loaded {
    pub path: PathBuf,
    stamp: Option<Stamp>,
    pub catalog: Result<Catalog>,
}

#[derive(Default)]
pub struct Sets {
    pub loaded: Vec<Arc<Loaded>>,
    loading: Pending<Vec<Arc<Loaded>>>,
    /// The paths that were last looked at, and when.
    polled: Option<(Vec<PathBuf>, Instant)>,
    field: PathField,
}

impl Sets {
    /// Whether the sets in hand are not yet those that were asked for.
    pub fn is_busy(&self) -> bool {
        self.polled
            .as_ref()
            .is_none_or(|(paths, _)| !self.loaded.iter().map(|set| &set.path).eq(paths))
    }

    /// Returns whether any set has changed.
    pub fn update(&mut self, context: &Context, paths: &[PathBuf]) -> bool {
        let is_due = |(polled, at): &(Vec<PathBuf>, Instant)| {
            polled != paths || (at.elapsed() > POLL && !self.loading.is_running())
        };
        if self.polled.as_ref().is_none_or(is_due) {
            let (paths, known) = (
                self.polled
                    .insert((paths.to_vec(), Instant::now()))
                    .0
                    .clone(),
                self.loaded.clone(),
            );
            self.loading.start(context, move |_| {
                Ok(paths.into_iter().map(|path| load(path, &known)).collect())
            });
        }
        context.request_repaint_after(POLL);
        let Some(Ok(loaded)) = self.loading.take() else {
            return false;
        };
        let changed = loaded.len() != self.loaded.len()
            || loaded
                .iter()
                .zip(&self.loaded)
                .any(|(new, old)| !Arc::ptr_eq(new, old));
        self.loaded = loaded;
        changed
    }

    pub fn ui(&mut self, ui: &mut Ui, settings: &mut Settings) {
        ui.take_available_width();
        for set in &self.loaded {
            let describe = |ui: &mut Ui, _: &mut Settings| match &set.catalog {
                Ok(catalog) => {
                    widgets::strong(ui, catalog.title());
                    let kinds: Vec<_> = catalog
                        .sets()
                        .iter()
                        .map(|set| {
                            format!(
                                "{} of type {}",
                                counted(set.identifier_count() as u64, "ID"),
                                set.entity_type()
                            )
                        })
                        .collect();
                    widgets::weak_line(
                        ui,
                        format!("{}, in {}", listed(&kinds), set.path.display()),
                    );
                }
                Err(error) => drop(
                    ui.add(
                        egui::Label::new(
                            egui::RichText::new(widgets::sentence(error)).color(palette(ui).loss),
                        )
                        .truncate(),
                    ),
                ),
            };
            widgets::split_row(ui, settings, describe, |ui, settings| {
                if ui
                    .button("Remove")
                    .accessible_name(format!("Remove {}", set.path.display()))
                    .clicked()
                {
                    settings.sets.retain(|path| *path != set.path);
                }
            });
        }
        ui.horizontal(|ui| {
            widgets::weak(ui, "Add a set");
            self.field
                .ask_for_file(ui, "Set or dataset")
                .inspect(|path| settings.add_set(path));
        });
    }
}

fn load(path: PathBuf, known: &[Arc<Loaded>]) -> Arc<Loaded> {
    let stamp = Catalog::stamp(&path);
    // A dataset that is copied in may get its manifest before its sets, so one that failed is tried again.
    let is_current = |set: &&Arc<Loaded>| {
        set.path == path
            && set.stamp == stamp
            && !matches!(&set.catalog, Err(crate::Error::Io { .. } | crate::Error::Set { fault: crate::SetFault::Truncated, .. }) if path.is_dir())
    };
    let open = || Catalog::open_with(&path, None, Access::Copy(Budget::default().work_folder()));
    known.iter().find(is_current).cloned().unwrap_or_else(|| {
        Arc::new(Loaded {
            catalog: open(),
            path: path.clone(),
            stamp,
        })
    })
}
