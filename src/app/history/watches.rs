//! The jobs that this window keeps up to date. They go on whichever screen is in sight.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Context, Ui};

use crate::app::Shared;
use crate::app::parts::path_field::PathField;
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::error::Error;
use crate::reading::Source;
use crate::value::words::listed;
use crate::watch::{Pace, Watch};

struct Active {
    watch: Arc<Watch>,
    running: Pending<()>,
}

#[derive(Default)]
pub struct Watches {
    active: BTreeMap<PathBuf, Active>,
    /// The files that each has waiting, as last polled.
    pub waiting: BTreeMap<PathBuf, Vec<String>>,
    error: Option<Error>,
    field: PathField,
}

impl Watches {
    pub fn all(&self) -> Vec<(PathBuf, Arc<Watch>)> {
        self.active
            .iter()
            .map(|(path, active)| (path.clone(), active.watch.clone()))
            .collect()
    }

    pub fn start(&mut self, path: &Path, context: &Context, shared: &mut Shared) {
        let path = crate::paths::absolute(path);
        let opened = Watch::open(&path, &shared.home, Pace::default()).and_then(|watch| {
            watch.ok_or_else(|| Error::file(path.display(), "is being watched already"))
        });
        self.error = opened
            .map(Arc::new)
            .map(|watch| {
                let (mut running, own) = (Pending::default(), watch.clone());
                running.start(context, move |control| own.run(control, |_| ()));
                let known = &mut shared.settings.watches;
                known.extend((!known.contains(&path)).then(|| path.clone()));
                self.active.insert(path, Active { watch, running });
            })
            .err();
    }

    pub fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        ui.take_available_width();
        self.active.retain(|_, active| {
            active
                .running
                .take()
                .map(|ended| self.error = ended.err())
                .is_none()
        });
        for path in shared.settings.watches.clone() {
            let name = Source::new(&path).name();
            let describe = |ui: &mut Ui, this: &mut Watches| {
                widgets::strong(ui, &name);
                let (state, colour) = match this
                    .active
                    .get(&path)
                    .map(|active| active.watch.is_paused())
                {
                    None => ("Stopped", palette(ui).weak),
                    Some(true) => ("Paused", palette(ui).changed),
                    Some(false) => ("Watching", palette(ui).good),
                };
                ui.colored_label(colour, state);
                let waiting = this
                    .waiting
                    .get(&path)
                    .filter(|names| !names.is_empty() && this.active.contains_key(&path));
                widgets::weak_line(
                    ui,
                    waiting.map_or_else(
                        || path.display().to_string(),
                        |names| format!("Waiting: {}", listed(names)),
                    ),
                );
            };
            widgets::split_row(ui, self, describe, |ui, this| {
                let context = ui.ctx().clone();
                let mut button = |label: &str| {
                    ui.button(label)
                        .accessible_name(format!("{label} {name}"))
                        .clicked()
                };
                match this.active.get(&path).map(|active| active.watch.clone()) {
                    Some(_) if button("Stop") => drop(this.active.remove(&path)),
                    Some(watch) => watch.set_paused(
                        watch.is_paused()
                            != button(if watch.is_paused() { "Resume" } else { "Pause" }),
                    ),
                    None if button("Remove") => {
                        shared.settings.watches.retain(|known| *known != path)
                    }
                    None if button("Start") => this.start(&path, &context, shared),
                    None => {}
                }
            });
        }
        let typed = ui.horizontal(|ui| {
            widgets::weak(ui, "Watch a saved job").on_hover_text(
                "It runs whenever its files change, for as long as this window is open.",
            );
            self.field.ask_for_file(ui, "Job to watch")
        });
        if let Some(path) = typed.inner {
            self.start(&path, ui.ctx(), shared);
        }
        self.error
            .as_ref()
            .inspect(|error| widgets::error(ui, error));
    }
}
