//! The jobs that this window keeps up to date. They keep running whichever screen is in sight.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Context, Ui};

use crate::app::Shared;
use crate::app::parts::ending::RunState;
use crate::app::parts::path_field::{Holding, PathField};
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::job::Run;
use crate::paths::absolute;
use crate::reading::Source;
use crate::value::words::listed;
use crate::watch::{Pace, Watch};

/// The list of watched jobs. The settings hold their paths, and this holds those that are running.
#[derive(Default)]
pub struct Watches {
    running: BTreeMap<PathBuf, RunningWatch>,
    /// The names of the files that wait for a run, by job, as last polled.
    pub waiting_files: BTreeMap<PathBuf, Vec<String>>,
    error: Option<Error>,
    job_field: PathField,
}

/// A watch and its thread. Dropping it stops the watch.
struct RunningWatch {
    watch: Arc<Watch>,
    thread: Pending<()>,
}

impl RunningWatch {
    fn start(job: &Path, context: &Context, home: &Home) -> Result<RunningWatch> {
        let Some(watch) = Watch::open(job, home, Pace::default())? else {
            return Err(Error::file(job.display(), "is being watched already"));
        };
        let watch = Arc::new(watch);
        let mut thread = Pending::default();
        let shared_watch = watch.clone();
        // Runs need no report here, since the screen finds them in the history.
        thread.start(context, move |control| shared_watch.run(control, |_| ()));
        Ok(RunningWatch { watch, thread })
    }
}

impl Watches {
    /// Returns the watches that are running, by the path of their job.
    pub fn running(&self) -> BTreeMap<PathBuf, Arc<Watch>> {
        self.running
            .iter()
            .map(|(job, running)| (job.clone(), running.watch.clone()))
            .collect()
    }

    /// Starts to watch a saved job, and adds it to the list.
    pub fn start(&mut self, job: &Path, context: &Context, shared: &mut Shared) {
        let job = absolute(job);
        match RunningWatch::start(&job, context, &shared.home) {
            Ok(running) => {
                self.error = None;
                if !shared.settings.watches.contains(&job) {
                    shared.settings.watches.push(job.clone());
                }
                self.running.insert(job, running);
            }
            Err(error) => self.error = Some(error),
        }
    }

    /// Draws a row for each job on the list, and a field to add another.
    pub fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        ui.take_available_width();
        self.remove_ended();
        for job in shared.settings.watches.clone() {
            let mut stopped_runs = shared.stopped_watches.all().iter();
            let stopped_at = stopped_runs
                .find(|run| run.job_path.as_ref() == Some(&job))
                .cloned();
            widgets::split_row(
                ui,
                self,
                |ui, watches| watches.status_ui(ui, &job, stopped_at.as_ref()),
                |ui, watches| watches.buttons_ui(ui, &job, shared),
            );
        }
        ui.horizontal(|ui| {
            widgets::weak(ui, "Watch a saved job").on_hover_text(
                "It runs whenever its files change, for as long as this window is open.",
            );
            if let Some(job) = self
                .job_field
                .ask_for_file(ui, "Job to watch", Holding::Job)
            {
                self.start(&job, ui.ctx(), shared);
            }
        });
        if let Some(error) = &self.error {
            widgets::error(ui, error);
        }
    }

    fn remove_ended(&mut self) {
        self.running.retain(|_, running| {
            let Some(result) = running.thread.take() else {
                return true;
            };
            self.error = result.err();
            false
        });
    }

    fn status_ui(&self, ui: &mut Ui, job: &Path, stopped_at: Option<&Run>) {
        let palette = palette(ui);
        widgets::strong(ui, Source::new(job).name());
        match self.running.get(job) {
            None => ui.colored_label(palette.weak, "Stopped"),
            Some(running) if running.watch.is_paused() => {
                ui.colored_label(palette.changed, "Paused")
            }
            Some(_) => ui.colored_label(palette.good, "Watching"),
        };
        if let Some(run) = stopped_at {
            let state = RunState::of(run);
            ui.colored_label(state.colour()(palette), state.word());
        }
        if self.running.contains_key(job)
            && let Some(names) = self.waiting_files.get(job)
            && !names.is_empty()
        {
            widgets::weak_line(ui, format!("Waiting: {}", listed(names)));
        } else {
            widgets::weak_line(ui, job.display().to_string());
        }
    }

    fn buttons_ui(&mut self, ui: &mut Ui, job: &Path, shared: &mut Shared) {
        let Some(running) = self.running.get(job) else {
            if job_button(ui, "Remove", job) {
                shared.settings.watches.retain(|listed| listed != job);
            }
            if job_button(ui, "Start", job) {
                self.start(job, ui.ctx(), shared);
            }
            return;
        };
        let is_stopped = job_button(ui, "Stop", job);
        let is_paused = running.watch.is_paused();
        if job_button(ui, if is_paused { "Resume" } else { "Pause" }, job) {
            running.watch.set_paused(!is_paused);
        }
        if is_stopped {
            self.running.remove(job);
        }
    }
}

/// Draws a button whose name for screen readers says which job it acts on, and returns whether
/// it was clicked.
fn job_button(ui: &mut Ui, label: &str, job: &Path) -> bool {
    let name = format!("{label} {}", Source::new(job).name());
    ui.button(label).accessible_name(name).clicked()
}
