//! A job as it is set up and run. Every screen that runs one is built on this.

mod job_menu;
mod key;
mod problem;
mod reading;
mod screen;
mod settings;
mod source_panel;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::{Context, Ui};

pub use reading::ui as reading_ui;
pub use screen::{TaskScreen, TaskView};
pub use settings::{budget_rows, rule_rows};

use super::parts::pending::Pending;
use super::parts::widgets;
use super::theme::GAP;
use super::{Shared, Tab};
use crate::error::Error;
use crate::home::Home;
use crate::job::{Audience, History, Job, Outcome, Run, Starter, Survey, Task};
use crate::reading::Source;
use crate::schema::Schema;
use crate::value::words::listed;
use job_menu::JobMenu;
use source_panel::SourcePanel;

/// What a screen calls things.
pub struct Wording {
    pub(super) tab: Tab,
    /// The first sources.
    pub roles: &'static [&'static str],
    /// The button for one more.
    pub add: &'static str,
    pub run: &'static str,
}

pub struct Workspace {
    pub job: Job,
    wording: &'static Wording,
    panels: Vec<SourcePanel>,
    menu: JobMenu,
    pub survey: Survey,
    surveying: Pending<Survey>,
    /// The job that the survey is of, or will be.
    surveyed: Option<Job>,
    /// The key, and the sum, are still for the survey to suggest.
    pub suggests: [bool; 2],
    /// The outcome, and a warning if the history could not be written.
    running: Pending<(Outcome, Option<String>)>,
    warning: Option<String>,
    run_once_surveyed: bool,
    problem: Option<Error>,
    pub outcome: Option<Arc<Outcome>>,
    pub took: Duration,
    /// The set-up shows, and not the result.
    pub editing: bool,
    /// The user has asked to see equal keys, however large the files.
    pub keeps_equal: bool,
}

impl Workspace {
    pub fn new(task: Task, wording: &'static Wording) -> Workspace {
        let (panels, menu, survey, surveying, running, took) = Default::default();
        let job = Job::new(task.clone(), vec![""; task.least_sources()]);
        Workspace {
            job,
            wording,
            panels,
            menu,
            survey,
            surveying,
            surveyed: None,
            suggests: [true; 2],
            running,
            run_once_surveyed: false,
            problem: None,
            warning: None,
            outcome: None,
            took,
            editing: true,
            keeps_equal: false,
        }
    }

    /// Starts afresh with these files.
    pub fn open_files(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        let (task, budget) = (self.job.task.with_defaults(), self.job.budget.clone());
        *self = Workspace::new(task, self.wording);
        self.job.budget = budget;
        files.into_iter().for_each(|file| self.add_file(file, None));
    }

    /// Starts afresh with these sources, and runs if all have been chosen.
    pub fn open_sources(&mut self, sources: Vec<Source>) {
        self.open_files([]);
        self.run_once_surveyed = sources
            .iter()
            .all(|source| !source.path.as_os_str().is_empty());
        self.job.sources = sources;
    }

    /// Opens a saved job as it is, and runs it.
    pub fn open_job(&mut self, job: Job) {
        *self = Workspace {
            job: job.clone(),
            suggests: [false; 2],
            ..Workspace::new(job.task, self.wording)
        };
        self.run();
    }

    /// Puts a file in the panel under `pointer`, else in the first free one, else in the last.
    pub fn add_file(&mut self, path: PathBuf, pointer: Option<egui::Pos2>) {
        let sources = &mut self.job.sources;
        let aimed = self.panels.iter().position(|panel| {
            self.editing && pointer.is_some_and(|pointer| panel.area.contains(pointer))
        });
        match aimed.or_else(|| {
            sources
                .iter()
                .position(|source| source.path.as_os_str().is_empty())
        }) {
            Some(at) => sources[at].path = path,
            None if sources.len() < self.job.task.most_sources() => sources.push(Source::new(path)),
            None => sources[self.job.task.least_sources() - 1].path = path,
        }
        // Corrections name the files of one folder. A saved job's folder may only have moved.
        if matches!(self.job.task, Task::Statements(_)) && self.job.location.is_none() {
            self.job.sources[0].reading.folder.files.clear();
        }
        self.editing = true;
    }

    pub fn is_empty(&self) -> bool {
        self.job
            .sources
            .iter()
            .all(|source| source.path.as_os_str().is_empty())
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_running()
            || self.surveying.is_running()
            || self.surveyed.as_ref() != Some(&self.job)
            || self.run_once_surveyed
            || self.menu.is_busy()
    }

    pub fn schema(&self) -> Option<&Schema> {
        self.survey.schema.as_ref()?.as_ref().ok()
    }

    /// Runs the job as soon as its settings have been filled in.
    pub fn run(&mut self) {
        // The files may have changed since they were looked at.
        (self.surveyed, self.run_once_surveyed) = (None, true);
    }

    /// Takes in finished work and starts what is due. It returns a new outcome, once.
    pub fn update(&mut self, context: &Context, home: &Home) -> Option<Arc<Outcome>> {
        match self
            .surveying
            .take()
            .filter(|_| self.surveyed.as_ref() == Some(&self.job))
        {
            Some(Ok(survey)) => self.accept(survey),
            Some(Err(error)) => (self.problem, self.run_once_surveyed) = (Some(error), false),
            None => {}
        }
        if self.surveyed.as_ref() != Some(&self.job) {
            let (job, known, suggests) =
                (self.job.clone(), self.survey.all_opened(), self.suggests);
            (self.surveyed, self.problem) = (Some(job.clone()), None);
            self.running.cancel();
            self.surveying.start(context, move |control| {
                job.survey(&known, suggests, control)
            });
        }
        if !self.surveying.is_running() && std::mem::take(&mut self.run_once_surveyed) {
            // A source that did not open says so in its own panel.
            if self.survey.all_opened().len() < self.survey.sources.len() {
                self.editing = true;
                return None;
            }
            let job = self.job.clone();
            // Small files keep their equal keys from the start, so that a search finds any key.
            let keep_equal = self.keeps_equal
                || self
                    .survey
                    .all_opened()
                    .iter()
                    .map(|opened| opened.table.text_bytes())
                    .sum::<u64>()
                    < 8 << 20;
            self.problem = None;
            let home = home.clone();
            self.running.start(context, move |control| {
                let (at, result) = (
                    jiff::Timestamp::now(),
                    job.compute(Audience::Window { keep_equal }, control),
                );
                let hold = result.as_ref().ok().and_then(Outcome::hold);
                let run = Run::of(
                    &job,
                    Starter::Window,
                    at,
                    hold.as_ref().map_or(result.as_ref(), Err),
                    &[],
                );
                let warning = control
                    .check()
                    .map(|()| History::try_to_record(&home, &run))?;
                result.map(|mut outcome| {
                    outcome.home = Some(home);
                    (outcome, warning)
                })
            });
        }
        let took = self.running.elapsed();
        let finished = self.running.take()?;
        self.menu.forget_changes();
        match finished {
            Ok((outcome, warning)) => {
                (self.outcome, self.warning, self.took, self.editing) =
                    (Some(Arc::new(outcome)), warning, took, false)
            }
            Err(error) => (self.outcome, self.problem, self.editing) = (None, Some(error), true),
        }
        self.outcome.clone()
    }

    fn accept(&mut self, survey: Survey) {
        (self.job.key, self.job.map) = (survey.key.clone(), survey.map.clone());
        if let Task::Compare(options) = &mut self.job.task {
            options.sum.clone_from(&survey.sum);
        }
        self.panels.iter_mut().for_each(SourcePanel::refresh);
        (self.survey, self.surveyed) = (survey, Some(self.job.clone()));
    }

    /// The sources above, and below them the settings that `settings` draws and the button that runs.
    /// It returns whether the user asked for the sample.
    pub fn setup_ui(
        &mut self,
        ui: &mut Ui,
        shared: &mut Shared,
        settings: impl FnOnce(&mut Ui, &mut Workspace),
    ) -> bool {
        let mut wants_sample = false;
        let title = |ui: &mut Ui, this: &mut Workspace| this.wording.tab.title_ui(ui);
        widgets::split_row(ui, self, title, |ui, this| {
            if this.is_empty() {
                wants_sample = ui.button("Try a sample").clicked();
                return;
            }
            this.job_button(ui);
            if ui.button("Clear").clicked() {
                this.open_files([]);
            }
            if this.job.sources.len() < this.job.task.most_sources()
                && ui.button(this.wording.add).clicked()
            {
                this.job.sources.push(Source::default());
            }
            if ui.button("Swap sides").clicked() {
                this.job.swap_sides();
            }
        });
        self.job_notices(ui, shared);
        widgets::bottom_panel("settings").show(ui, |ui| {
            self.problem_ui(ui);
            widgets::card(ui).show(ui, |ui| self.settings_ui(ui, settings));
        });
        egui::CentralPanel::no_frame().show(ui, |ui| self.sources_ui(ui));
        wants_sample
    }

    /// Returns whether the job is running.
    pub fn progress_ui(&mut self, ui: &mut Ui) -> bool {
        self.running
            .is_running()
            .then(|| {
                ui.allocate_ui(egui::vec2(ui.available_width(), 28.0), |ui| {
                    self.running.progress(ui)
                })
            })
            .is_some()
    }

    fn settings_ui(&mut self, ui: &mut Ui, settings: impl FnOnce(&mut Ui, &mut Workspace)) {
        ui.take_available_width();
        if self.progress_ui(ui) {
            return;
        }
        widgets::split_row(ui, self, settings, |ui, this| {
            let is_ready = this.survey.all_opened().len() == this.job.sources.len();
            let button = widgets::primary(ui, this.wording.run, is_ready)
                .accessible_name(format!("Run: {}", this.wording.run));
            if button
                .on_hover_text("F5")
                .on_disabled_hover_text("Choose the files first")
                .clicked()
            {
                this.run();
            }
            if this.outcome.is_some() && ui.button("Back to the result").clicked() {
                this.editing = false;
            }
        });
    }

    fn sources_ui(&mut self, ui: &mut Ui) {
        let count = self.job.sources.len();
        self.panels.resize_with(count, SourcePanel::default);
        let size = egui::vec2(
            ((ui.available_width() - GAP * (count - 1) as f32) / count as f32).max(340.0),
            ui.available_height(),
        );
        egui::ScrollArea::horizontal().show(ui, |ui| {
            ui.horizontal_top(|ui| {
                for source in 0..count {
                    let (area, _) = ui.allocate_exact_size(size, egui::Sense::hover());
                    if source < self.job.sources.len() {
                        self.source_ui(
                            &mut ui.new_child(
                                egui::UiBuilder::new()
                                    .id_salt(source)
                                    .max_rect(area)
                                    .layout(egui::Layout::default()),
                            ),
                            source,
                        );
                    }
                }
            });
        });
    }

    /// The folded set-up above a result, with the screen's own buttons at its end.
    pub fn bar_ui(
        &mut self,
        ui: &mut Ui,
        shared: &mut Shared,
        buttons: impl FnOnce(&mut Ui, &mut Workspace),
    ) {
        if self.progress_ui(ui) {
            return;
        }
        let folded = |ui: &mut Ui, this: &mut Workspace| {
            this.editing |= ui.button("‹ Files and settings").clicked();
            let Some(job) = this.outcome.as_ref().map(|outcome| &outcome.job) else {
                return;
            };
            let by = if job.key.is_empty() {
                String::new()
            } else {
                format!(", by {}", listed(&job.key))
            };
            widgets::weak_line(
                ui,
                format!(
                    "{}{by}, in {:.2} s",
                    listed(&Source::names(&job.sources)),
                    this.took.as_secs_f32()
                ),
            );
        };
        widgets::split_row(ui, self, folded, |ui, this| {
            buttons(ui, this);
            this.job_button(ui);
        });
        self.job_notices(ui, shared);
    }

    /// An export of the whole result becomes the job's output, which a saved job writes again.
    pub fn keep_output(&mut self, written: Option<PathBuf>) {
        if let Some(path) = written {
            self.job.outputs = vec![path];
        }
    }

    /// The job's output, or else a file of this name beside the first source.
    pub fn output_or(&self, name: &str) -> PathBuf {
        self.job
            .outputs
            .first()
            .cloned()
            .unwrap_or_else(|| self.job.sources[0].path.with_file_name(name))
    }
}
