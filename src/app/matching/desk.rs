//! The result in sight, the decisions on it, and the run that catches up with them.
//!
//! A decision shows at once, on the board. A whole run follows in the background, since what the
//! decision has taught may match other rows. Its result waits until the user asks for something
//! that redraws the lists anyway, so that no row moves by itself.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Context, Ui};

use super::proof::ProofSettings;
use super::rules::JobRules;
use crate::app::parts::autosave::Autosave;
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::job::{Companion, Job, Outcome};
use crate::task::matching::browse::{Board, Decision};
use crate::task::matching::{BookSample, Decisions, Matching};

/// The run waits this long after a decision, to leave the processor to the lists.
const RERUN_DELAY: Duration = Duration::from_millis(300);
/// Work that is over sooner shows no progress bar, which would only flicker.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);
const PROGRESS_HEIGHT: f32 = 28.0;
/// A decision on more groups than this is worked out off the frame loop.
const MOST_GROUPS_IN_A_FRAME: usize = 200;
const MOST_UNDO_STEPS: usize = 100;

/// What one action of the user's has changed.
#[derive(Default)]
pub struct Change {
    pub decisions: Option<Decisions>,
    pub rules: Option<JobRules>,
    /// It is made after the other two.
    pub decision: Option<Decision>,
}

/// How things were before a change.
struct UndoStep {
    decisions: Decisions,
    rules: JobRules,
    /// It is kept only until a later run is shown.
    board: Option<Arc<Board>>,
}

/// Where the run stands that follows the latest decisions and rules.
enum Rerun {
    /// Its result is the one in sight.
    Shown,
    DueAt(Instant),
    Running(Pending<Outcome>),
    Finished(Box<Outcome>),
    Failed(Error),
}

pub struct Desk {
    /// The run that the board is laid over.
    pub outcome: Arc<Outcome>,
    pub board: Arc<Board>,
    pub decisions: Autosave<Decisions>,
    books: Option<BookSample>,
    rules: JobRules,
    proof_settings: ProofSettings,
    undo: Vec<UndoStep>,
    rerun: Rerun,
    /// The next run is to be shown as soon as it ends.
    awaits_rerun: bool,
    deciding: Pending<(Board, Decisions)>,
    decision_error: Option<Error>,
    has_news: bool,
}

impl Desk {
    pub fn new(outcome: Arc<Outcome>, home: &Home) -> Option<Desk> {
        let matching = outcome.findings::<Matching>()?;
        let decisions = Autosave::load(outcome.job.companion_path(Companion::Decisions, home));
        let is_outdated = !matching.decisions.matches_like(decisions.get());
        let mut desk = Desk {
            books: matching.sampled_books().cloned(),
            board: Arc::new(Board::new(matching)),
            decisions,
            rules: JobRules::of(&outcome.job.task),
            proof_settings: ProofSettings::of(&outcome.job.task),
            undo: Vec::new(),
            rerun: Rerun::Shown,
            awaits_rerun: false,
            deciding: Pending::default(),
            decision_error: None,
            has_news: false,
            outcome,
        };
        if is_outdated {
            desk.run_again();
        }
        Some(desk)
    }

    /// Returns whether what is in sight is a whole run's result, as an export needs it.
    pub fn is_current(&self) -> bool {
        matches!(self.rerun, Rerun::Shown) && !self.deciding.is_running()
    }

    /// Returns whether what is in sight is about to be replaced.
    pub fn is_stale(&self) -> bool {
        self.awaits_rerun || self.deciding.is_running()
    }

    pub fn is_busy(&self) -> bool {
        let is_rerun_ahead = match &self.rerun {
            Rerun::DueAt(_) => true,
            Rerun::Running(run) => run.is_running(),
            _ => false,
        };
        is_rerun_ahead || self.deciding.is_running() || self.decisions.is_busy()
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty() && !self.deciding.is_running()
    }

    /// Returns whether the board or the notes have changed since this was last asked.
    pub fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.has_news)
    }

    /// Returns whether a run that has not been shown yet has found something else.
    pub fn has_other_result(&self) -> bool {
        let Rerun::Finished(outcome) = &self.rerun else {
            return false;
        };
        let matching = outcome.findings::<Matching>();
        matching.is_some_and(|matching| matching.summary.rows != self.board.summary.rows)
    }

    /// Takes in finished work, and starts what is due. `job` has the rules as they are now.
    pub fn update(&mut self, context: &Context, job: &Job) {
        let beside_job = job.saved_companion_path(Companion::Decisions);
        self.decisions.move_to(context, beside_job);
        self.follow_rules(job);
        self.follow_proof_settings(job);
        if let Some(decided) = self.deciding.take() {
            self.show_decided(context, decided);
        }
        if let Rerun::DueAt(due) = self.rerun {
            match due.checked_duration_since(Instant::now()) {
                Some(wait) if !self.awaits_rerun => context.request_repaint_after(wait),
                _ => self.start_rerun(context, job),
            }
        }
        if let Rerun::Running(run) = &mut self.rerun {
            match run.take() {
                Some(Ok(outcome)) => self.rerun = Rerun::Finished(Box::new(outcome)),
                Some(Err(error)) => self.rerun = Rerun::Failed(error),
                None => {}
            }
        }
        if self.awaits_rerun {
            self.show_rerun_if_finished();
        }
    }

    fn follow_rules(&mut self, job: &Job) {
        let rules = JobRules::of(&job.task);
        if rules != self.rules {
            self.rules = rules;
            self.run_again();
        }
    }

    fn follow_proof_settings(&mut self, job: &Job) {
        let settings = ProofSettings::of(&job.task);
        if settings != self.proof_settings {
            self.proof_settings = settings;
            self.run_again();
        }
    }

    fn run_again(&mut self) {
        self.rerun = Rerun::DueAt(Instant::now());
        self.awaits_rerun = true;
    }

    fn start_rerun(&mut self, context: &Context, current: &Job) {
        let mut job = self.outcome.job.clone();
        job.location.clone_from(&current.location);
        self.rules.clone().put_in(&mut job.task);
        self.proof_settings.clone().put_in(&mut job.task);
        let decisions = self.decisions.get().clone();
        let mut run = Pending::default();
        run.start(context, move |control| job.compute_with(decisions, control));
        self.rerun = Rerun::Running(run);
    }

    /// Has the next run shown as soon as it ends.
    pub fn await_rerun(&mut self) {
        self.awaits_rerun = !matches!(self.rerun, Rerun::Shown);
        self.show_rerun_if_finished();
    }

    pub fn show_rerun_if_finished(&mut self) {
        if !matches!(self.rerun, Rerun::Finished(_)) || self.deciding.is_running() {
            return;
        }
        if let Rerun::Finished(mut outcome) = std::mem::replace(&mut self.rerun, Rerun::Shown)
            && let Some(matching) = outcome.findings::<Matching>()
        {
            outcome.home = self.outcome.home.clone();
            self.outcome = outcome.into();
            self.board = Arc::new(Board::new(matching));
            self.awaits_rerun = false;
            self.has_news = true;
            for step in &mut self.undo {
                step.board = None;
            }
        }
    }

    pub fn make_change(&mut self, context: &Context, change: Change, job: &mut Job) {
        let is_empty =
            change.decisions.is_none() && change.rules.is_none() && change.decision.is_none();
        if is_empty || self.deciding.is_running() {
            return;
        }
        if self.undo.len() == MOST_UNDO_STEPS {
            self.undo.remove(0);
        }
        self.undo.push(UndoStep {
            decisions: self.decisions.get().clone(),
            rules: self.rules.clone(),
            board: (!self.awaits_rerun).then(|| self.board.clone()),
        });
        if let Some(decisions) = change.decisions {
            if !decisions.matches_like(self.decisions.get()) {
                self.run_again();
            }
            self.store(context, decisions);
        }
        if let Some(rules) = change.rules {
            rules.put_in(&mut job.task);
            self.follow_rules(job);
        }
        if let Some(decision) = change.decision {
            self.decide(context, decision);
        }
        context.request_repaint();
    }

    /// Drops the decisions that can no longer be applied.
    pub fn forget_lost(&mut self, context: &Context, job: &mut Job) {
        let mut decisions = self.decisions.get().clone();
        decisions.forget_lost(&self.board.summary.lost_decisions);
        let change = Change {
            decisions: Some(decisions),
            ..Change::default()
        };
        self.make_change(context, change, job);
        self.run_again();
    }

    fn decide(&mut self, context: &Context, decision: Decision) {
        let is_large = decision.groups().len() > MOST_GROUPS_IN_A_FRAME;
        let board = self.board.clone();
        let mut decisions = self.decisions.get().clone();
        let work = move || Ok((board.decide(&decision, &mut decisions)?, decisions));
        if is_large {
            self.deciding.start(context, |_| work());
        } else {
            self.show_decided(context, work());
        }
    }

    fn show_decided(&mut self, context: &Context, decided: Result<(Board, Decisions)>) {
        match decided {
            Ok((board, decisions)) => {
                self.board = Arc::new(board);
                self.store(context, decisions);
                self.rerun = Rerun::DueAt(Instant::now() + RERUN_DELAY);
                self.decision_error = None;
            }
            Err(error) => self.decision_error = Some(error),
        }
    }

    fn store(&mut self, context: &Context, mut decisions: Decisions) {
        if let Some(books) = &self.books {
            decisions.books = books.clone();
        }
        self.decisions.set(context, decisions);
        self.has_news = true;
    }

    pub fn undo(&mut self, context: &Context, job: &mut Job) {
        let Some(step) = self.undo.pop() else {
            return;
        };
        match step.board {
            Some(board) => {
                self.board = board;
                self.rerun = Rerun::DueAt(Instant::now() + RERUN_DELAY);
            }
            None => self.run_again(),
        }
        self.store(context, step.decisions);
        step.rules.put_in(&mut job.task);
        self.follow_rules(job);
        context.request_repaint();
    }

    /// Shows what has gone wrong, and the progress of a run that the user is waiting for.
    pub fn notices_ui(&mut self, ui: &mut Ui) {
        self.decisions.ui(ui);
        if let Some(error) = &self.decision_error {
            widgets::error(ui, error);
        }
        let problem = match &mut self.rerun {
            Rerun::Failed(error) => widgets::sentence(error),
            Rerun::Running(run) if !run.is_running() => "Matching was stopped.".to_owned(),
            Rerun::Running(run) if self.awaits_rerun && run.elapsed() > PROGRESS_DELAY => {
                let size = egui::vec2(ui.available_width(), PROGRESS_HEIGHT);
                ui.allocate_ui(size, |ui| run.progress(ui));
                return;
            }
            _ => return,
        };
        let notice = format!("{problem} Your last change is saved, but cannot be exported yet.");
        if widgets::stopped_notice(ui, &notice) {
            self.run_again();
        }
    }
}
