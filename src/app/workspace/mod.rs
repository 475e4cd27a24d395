//! A job as it is set up and run. Every screen that runs one is built on this.
//!
//! Whenever the job changes, it is surveyed again: its sources are opened and its key and sum are
//! suggested. A run waits for that survey, so that it has the settings that the user sees.

mod concerns;
mod job_menu;
mod layout;

mod outputs;
mod preview;
mod problem;
mod reading;
pub mod roll_forward;
mod screen;
mod settings;
mod sign_off;
mod source_panel;
mod step_hints;
mod steps;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::{Context, Pos2};

pub use concerns::acceptance_button;
pub use reading::ui as reading_ui;
pub use screen::{TaskScreen, TaskView};
pub use settings::{budget_rows, rule_rows};
pub use sign_off::InSight;
pub use step_hints::{StepHints, offer_ui};
pub use steps::{StepList, StepSurroundings};

use super::Tab;
use super::parts::pending::Pending;
use crate::error::Error;
use crate::home::Home;
use crate::job::{EqualKeys, Job, Outcome, Review, Suggestions, Survey, Task};
use crate::reading::Source;
use crate::schema::Schema;
use job_menu::JobMenu;
use sign_off::SignOff;
use source_panel::SourcePanel;

/// What a screen calls things.
pub struct Wording {
    pub(super) tab: Tab,
    /// The titles of the first sources. Any more are numbered.
    pub roles: &'static [&'static str],
    /// The button that adds a source.
    pub add: &'static str,
    /// The button that runs the job.
    pub run: &'static str,
}

/// One job, with what is known of its sources and its last result.
pub struct Workspace {
    pub job: Job,
    /// The task as the job's file holds it, if it has one.
    pub saved_task: Option<Task>,
    wording: &'static Wording,
    panels: Vec<SourcePanel>,
    menu: JobMenu,
    pub sign_off: SignOff,
    pub survey: Survey,
    surveying: Pending<Survey>,
    /// The job that the survey is of, or will be.
    surveyed: Option<Job>,
    /// The settings that are still for the survey to fill in.
    pub suggests: Suggestions,
    step_hints: StepHints,
    run_once_surveyed: bool,
    running: Pending<Review>,
    /// Why the last run or export is not in the history.
    warning: Option<String>,
    /// Why the last survey or run failed.
    problem: Option<Error>,
    pub outcome: Option<Arc<Outcome>>,
    /// How long the run that gave the outcome took.
    took: Duration,
    /// Whether the set-up shows, and not the result.
    editing: bool,
    /// Whether the user has asked to see equal keys, however large the files.
    pub keeps_equal: bool,
    /// A reviewed workbook that the delete list is to follow. It is no part of the job, since a
    /// saved job would never again delete anything that this workbook lacks.
    pub reviewed: Option<PathBuf>,
}

impl Workspace {
    pub fn new(task: Task, wording: &'static Wording) -> Workspace {
        Workspace {
            job: Job::blank(task),
            saved_task: None,
            wording,
            panels: Vec::new(),
            menu: JobMenu::default(),
            sign_off: SignOff::default(),
            survey: Survey::default(),
            surveying: Pending::default(),
            surveyed: None,
            suggests: Suggestions::ALL,
            step_hints: StepHints::default(),
            run_once_surveyed: false,
            running: Pending::default(),
            warning: None,
            problem: None,
            outcome: None,
            took: Duration::ZERO,
            editing: true,
            keeps_equal: false,
            reviewed: None,
        }
    }

    /// Starts afresh, and keeps only the budget.
    fn clear(&mut self) {
        let budget = self.job.budget.clone();
        *self = Workspace::new(self.job.task.with_defaults(), self.wording);
        self.job.budget = budget;
    }

    /// Starts afresh with these files.
    pub fn open_files(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        self.clear();
        for file in files {
            self.add_files(vec![file], None);
        }
    }

    /// Starts afresh with these sources, and runs if all have been chosen.
    pub fn open_sources(&mut self, sources: Vec<Source>) {
        self.clear();
        self.run_once_surveyed = sources.iter().all(Source::is_chosen);
        self.job.sources = sources;
    }

    /// Opens a saved job as it is, and runs it.
    pub fn open_job(&mut self, job: Job) {
        self.clear();
        self.saved_task = job.location.is_some().then(|| job.task.clone());
        self.menu.saved = job.location.is_some().then(|| job.clone());
        self.job = job;
        self.suggests = Suggestions::NONE;
        self.run();
    }

    /// Puts files in the panel under `pointer`, or else where the job has room for them.
    pub fn add_files(&mut self, paths: Vec<PathBuf>, pointer: Option<Pos2>) {
        let source = match pointer {
            Some(pointer) if self.editing => self
                .panels
                .iter()
                .position(|panel| panel.area.contains(pointer)),
            _ => None,
        };
        let source_count = self.job.sources.len();
        self.job.add_files(paths, source);
        // A new file of movements has moved the closing balances on.
        if self.job.rolls_forward() && self.job.sources.len() != source_count {
            self.survey = Survey::default();
        }
        self.editing = true;
    }

    /// Returns whether no source has been chosen.
    pub fn is_empty(&self) -> bool {
        !self.job.sources.iter().any(Source::is_chosen)
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_running()
            || self.surveying.is_running()
            || self.needs_survey()
            || self.run_once_surveyed
            || self.step_hints.is_busy()
            || self.menu.is_busy()
            || self.sign_off.is_busy()
            || self.panels.iter().any(|panel| panel.preview.is_busy())
    }

    /// Returns how the columns pair, once every source has opened.
    pub fn schema(&self) -> Option<&Schema> {
        self.survey.schema.as_ref()?.as_ref().ok()
    }

    /// Runs the job as soon as its settings have been filled in.
    pub fn run(&mut self) {
        // The files may have changed since they were surveyed.
        self.surveyed = None;
        self.run_once_surveyed = true;
    }

    /// Returns the job's output, or else a file of this name beside the first source.
    pub fn output_or(&self, name: &str) -> PathBuf {
        self.job.output_or(name)
    }

    /// Takes in finished work and starts what is due. It returns a new outcome, once.
    pub fn update(&mut self, context: &Context, home: &Home) -> Option<Arc<Outcome>> {
        self.finish_survey(context);
        self.step_hints.update();
        for panel in &mut self.panels {
            panel.preview.finish_search();
        }
        if self.needs_survey() {
            self.start_survey(context);
        }
        if self.run_once_surveyed && !self.surveying.is_running() {
            self.run_once_surveyed = false;
            self.start_run(context, home);
        }
        self.finish_run()
    }

    fn needs_survey(&self) -> bool {
        self.surveyed.as_ref() != Some(&self.job)
    }

    fn start_survey(&mut self, context: &Context) {
        self.surveyed = Some(self.job.clone());
        self.problem = None;
        self.running.cancel();
        self.step_hints.clear();
        let job = self.job.clone();
        let already_open = self.survey.all_opened();
        let suggests = self.suggests;
        self.surveying.start(context, move |control| {
            job.survey(&already_open, suggests, control)
        });
    }

    fn finish_survey(&mut self, context: &Context) {
        let Some(result) = self.surveying.take() else {
            return;
        };
        // The job has been changed since this survey started.
        if self.needs_survey() {
            return;
        }
        match result {
            Ok(survey) => {
                self.job.adopt(&survey);
                self.surveyed = Some(self.job.clone());
                self.survey = survey;
                for panel in &mut self.panels {
                    panel.refresh();
                }
                self.find_step_hints(context);
            }
            Err(error) => {
                self.problem = Some(error);
                self.run_once_surveyed = false;
            }
        }
    }

    fn find_step_hints(&mut self, context: &Context) {
        if !self.survey.is_ready() {
            return;
        }
        let job = self.job.clone();
        let opened = self.survey.all_opened();
        let may_set_key = self.suggests.key;
        self.step_hints.find(context, move |control| {
            job.step_hints_of_setup(&opened, may_set_key, control)
        });
    }

    fn start_run(&mut self, context: &Context, home: &Home) {
        // A source that did not open says so in its own panel.
        if !self.survey.is_ready() {
            self.editing = true;
            return;
        }
        self.problem = None;
        let equal_keys = if self.keeps_equal {
            EqualKeys::Kept
        } else {
            self.survey.equal_keys()
        };
        let job = self.job_to_run();
        let home = home.clone();
        self.running.start(context, move |control| {
            job.run_for_review(equal_keys, &home, control)
        });
    }

    fn job_to_run(&self) -> Job {
        let mut job = self.job.clone();
        if let (Task::Subtract(options), Some(path)) = (&mut job.task, &self.reviewed) {
            options.reviewed = Some(path.clone());
        }
        job
    }

    /// Returns whether the result in sight is of the task as it is now, and no run is due.
    pub fn is_result_current(&self) -> bool {
        let task = self.job_to_run().task;
        let is_same_task = self
            .outcome
            .as_ref()
            .is_some_and(|outcome| outcome.job.task == task);
        is_same_task && !self.is_run_due()
    }

    fn is_run_due(&self) -> bool {
        self.run_once_surveyed || self.running.is_running()
    }

    fn finish_run(&mut self) -> Option<Arc<Outcome>> {
        let took = self.running.elapsed();
        let result = self.running.take()?;
        self.menu.forget_changes();
        match result {
            Ok(review) => {
                self.outcome = Some(Arc::new(review.outcome));
                self.warning = review.warning;
                self.took = took;
                self.editing = false;
            }
            Err(error) => {
                self.outcome = None;
                // The set-up has no control for it, so it would fail every later run too.
                self.reviewed = None;
                self.problem = Some(error);
                self.editing = true;
            }
        }
        self.outcome.clone()
    }
}
