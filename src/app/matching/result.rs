//! A finished match, and the decisions that are made on it. Each runs the match again,
//! and so does each change to the rules.

use std::sync::Arc;
use std::time::Duration;

use egui::{Button, Key, Modifiers, RichText, Ui};

use super::journal::JournalChoice;
use super::matches::Matches;
use super::open_items::OpenItems;
use super::rules::{JobRules, ResultFacts, RulesDialog};
use super::{colour_of, journal, proof};
use crate::app::Shared;
use crate::app::parts::autosave::Autosave;
use crate::app::parts::export::{self, ExportDialog};
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::app::workspace::{TaskView, Wording, Workspace};
use crate::error::Error;
use crate::job::{Audience, Companion, Job, Outcome, Task};
use crate::remedy::Remedy;
use crate::task::matching::browse::{ExportScope, ItemRow, Query, ResultList};
use crate::task::matching::{
    Decisions, FLIPPED_SIGNS_WARNING, ItemSide, MatchStatus, Matching, Note,
};

/// A run that is over sooner shows no progress bar, which would only flicker.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);
const PROGRESS_HEIGHT: f32 = 28.0;

const WORKBOOK: export::FileType = export::FileType {
    purpose: "The statement to sign, open items, matches and evidence",
    ..export::XLSX
};

/// What the two kinds of list are given.
pub struct Shown<'a> {
    pub outcome: &'a Outcome,
    pub matching: &'a Arc<Matching>,
    pub query: &'a Query,
    pub decisions: &'a Decisions,
    pub rules: &'a JobRules,
    /// The result is being found again, so that what is in sight may be out of date.
    pub is_stale: bool,
}

impl Shown<'_> {
    pub fn new_list(&self) -> Narrowed<Query, ResultList> {
        Narrowed::new(ResultList::empty(self.matching.clone()), self.query.clone())
    }

    /// Keeps a list in step with `query`, and returns whether its rows have just changed.
    pub fn update_list(
        &self,
        ui: &Ui,
        list: &mut Narrowed<Query, ResultList>,
        query: &Query,
    ) -> bool {
        let matching = self.matching.clone();
        let budget = &self.outcome.job.budget;
        list.update(ui.ctx(), query, budget, move |query, pool| {
            ResultList::find(matching, query, pool)
        })
    }

    pub fn note_of(&self, item: &ItemRow) -> Note {
        self.matching.note_of(item, self.decisions)
    }
}

/// The new state of what one action of the user's has changed.
#[derive(Default)]
pub struct Change {
    pub decisions: Option<Decisions>,
    pub rules: Option<JobRules>,
}

pub struct MatchView {
    outcome: Arc<Outcome>,
    matching: Arc<Matching>,
    query: Query,
    decisions: Autosave<Decisions>,
    /// What takes back each change.
    undo: Vec<Change>,
    /// The decisions that the newest run was given. It may not have finished.
    decisions_of_rerun: Decisions,
    rules_of_rerun: JobRules,
    rerun: Pending<Outcome>,
    rerun_error: Option<Error>,
    open_items: OpenItems,
    matches: Matches,
    rules_dialog: RulesDialog,
    export: ExportDialog,
    export_scope: ExportScope,
    journal: JournalChoice,
}

impl TaskView for MatchView {
    const WORDING: &Wording = &super::WORDING;
    type Settings = super::settings::Settings;

    fn task() -> Task {
        Task::Match(Box::default())
    }

    fn settings_ui(settings: &mut Self::Settings, ui: &mut Ui, workspace: &mut Workspace) {
        settings.ui(ui, workspace);
    }

    fn new(
        outcome: Arc<Outcome>,
        before: Option<Self>,
        _: &egui::Context,
        shared: &Shared,
    ) -> Option<Self> {
        // The last view writes out its decisions before this one reads them.
        drop(before);
        let matching = outcome.findings::<Matching>()?;
        let first_status = statuses_by_rank()
            .into_iter()
            .find(|status| matching.summary.rows[status] > 0);
        let job = &outcome.job;
        Some(MatchView {
            query: Query {
                status: first_status.unwrap_or(MatchStatus::Open),
                side: None,
                age_band: None,
                search: String::new(),
            },
            decisions: Autosave::load(job.companion_path(Companion::Decisions, &shared.home)),
            undo: Vec::new(),
            decisions_of_rerun: matching.decisions.clone(),
            rules_of_rerun: JobRules::of(&job.task),
            rerun: Pending::default(),
            rerun_error: None,
            open_items: OpenItems::default(),
            matches: Matches::default(),
            rules_dialog: RulesDialog::default(),
            export: ExportDialog::default(),
            export_scope: ExportScope::Whole,
            journal: JournalChoice::default(),
            matching,
            outcome,
        })
    }

    fn outcome(&self) -> &Arc<Outcome> {
        &self.outcome
    }

    fn work(&self) -> crate::job::ShownWork {
        crate::job::ShownWork::Decisions(self.decisions.get().clone())
    }

    fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace, shared: &mut Shared) {
        let beside_job = workspace.job.saved_companion_path(Companion::Decisions);
        self.decisions.move_to(ui.ctx(), beside_job);
        let rules = JobRules::of(&workspace.job.task);
        self.start_rerun_if_needed(ui, &rules);
        self.take_rerun();
        let is_stale = self.rerun.is_running() || !self.shows_all_changes();

        workspace.bar_ui(ui, shared, |ui, workspace| {
            if widgets::primary(ui, "Export…", !is_stale).clicked() {
                self.export.open(workspace.output_or("reconciliation.xlsx"));
            }
            self.undo_ui(ui, workspace);
            self.rules_dialog.button_ui(ui);
            unsaved_rules_ui(ui, workspace);
        });
        self.rules_dialog_ui(ui, workspace);
        self.decisions.ui(ui);
        self.rerun_ui(ui);
        self.warnings_ui(ui, workspace);
        self.export_ui(ui, workspace);
        widgets::headline(ui, &self.outcome.summary());
        workspace.concerns_ui(ui, &self.outcome);
        widgets::split_row(
            ui,
            self,
            |ui, view| view.statuses_ui(ui),
            |ui, view| widgets::search_field(ui, &mut view.query.search),
        );
        self.proof_ui(ui, workspace);
        let list = egui::CentralPanel::no_frame().show(ui, |ui| self.list_ui(ui, &rules, is_stale));
        self.make_change(ui, list.inner, workspace);
    }

    fn is_busy(&self) -> bool {
        let is_list_busy = if self.query.status == MatchStatus::Open {
            self.open_items.is_busy()
        } else {
            self.matches.is_busy()
        };
        is_list_busy || self.rerun.is_running() || self.export.is_busy() || self.decisions.is_busy()
    }
}

impl MatchView {
    /// Returns whether the result has followed the decisions and the rules as they are now.
    fn shows_all_changes(&self) -> bool {
        self.matching.decisions.matches_like(self.decisions.get())
            && JobRules::of(&self.outcome.job.task) == self.rules_of_rerun
    }

    fn start_rerun_if_needed(&mut self, ui: &Ui, rules: &JobRules) {
        if self.decisions_of_rerun.matches_like(self.decisions.get())
            && self.rules_of_rerun == *rules
        {
            return;
        }
        self.decisions_of_rerun = self.decisions.get().clone();
        self.rules_of_rerun = rules.clone();
        let mut job = Job {
            decisions: Some(self.decisions_of_rerun.clone()),
            ..self.outcome.job.clone()
        };
        rules.clone().put_in(&mut job.task);
        self.rerun.start(ui.ctx(), move |control| {
            job.compute(Audience::Window { keep_equal: false }, control)
        });
    }

    fn take_rerun(&mut self) {
        match self.rerun.take() {
            Some(Ok(outcome)) => self.show_outcome(outcome),
            Some(Err(error)) => self.rerun_error = Some(error),
            None => {}
        }
    }

    fn show_outcome(&mut self, mut outcome: Outcome) {
        let Some(matching) = outcome.findings::<Matching>() else {
            return;
        };
        outcome.home = self.outcome.home.clone();
        self.outcome = outcome.into();
        self.matching = matching;
        self.rerun_error = None;
        self.open_items.start_again();
        self.matches.start_again();
    }

    fn make_change(&mut self, ui: &Ui, change: Change, workspace: &mut Workspace) {
        if change.decisions.is_some() || change.rules.is_some() {
            let reverse = self.apply(ui, change, workspace);
            self.undo.push(reverse);
        }
    }

    /// Returns the change that takes this one back.
    fn apply(&mut self, ui: &Ui, change: Change, workspace: &mut Workspace) -> Change {
        let mut reverse = Change::default();
        if let Some(decisions) = change.decisions {
            reverse.decisions = Some(self.decisions.get().clone());
            self.decisions.set(ui.ctx(), decisions);
        }
        if let Some(rules) = change.rules {
            reverse.rules = Some(JobRules::of(&workspace.job.task));
            rules.put_in(&mut workspace.job.task);
        }
        self.open_items.refresh();
        ui.ctx().request_repaint();
        reverse
    }

    fn rules_dialog_ui(&mut self, ui: &Ui, workspace: &mut Workspace) {
        let before = JobRules::of(&workspace.job.task);
        let mut rules = before.clone();
        let decisions = self.decisions.get();
        let mut result = ResultFacts {
            lessons: decisions.lessons(),
            matches_by_rule: &[],
        };
        if JobRules::of(&self.outcome.job.task) == rules {
            result.matches_by_rule = &self.matching.matches_by_rule;
        }
        let mut change = Change::default();
        if let Some(lesson) = self
            .rules_dialog
            .ui(ui, &mut rules, Some(result), &workspace.survey)
        {
            change
                .decisions
                .insert(decisions.clone())
                .forget_lesson(&lesson);
        }
        if rules != before {
            change.rules = Some(rules);
        }
        self.make_change(ui, change, workspace);
    }

    fn undo_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        // In a text field, the shortcut undoes typing.
        let is_pressed = !ui.ctx().text_edit_focused()
            && ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::Z));
        let button = ui.add_enabled(!self.undo.is_empty(), Button::new("Undo"));
        if (is_pressed || button.clicked())
            && let Some(reverse) = self.undo.pop()
        {
            self.apply(ui, reverse, workspace);
        }
    }

    /// Shows how the run after a decision is going, unless it is going well.
    fn rerun_ui(&mut self, ui: &mut Ui) {
        if let Some(error) = &self.rerun_error {
            widgets::error(ui, error);
        }
        if self.rerun.elapsed() > PROGRESS_DELAY {
            let size = egui::vec2(ui.available_width(), PROGRESS_HEIGHT);
            ui.allocate_ui(size, |ui| self.rerun.progress(ui));
        }
        let was_cancelled =
            !self.rerun.is_running() && self.rerun_error.is_none() && !self.shows_all_changes();
        let notice = "Matching was stopped, so your last change does not show yet.";
        if was_cancelled && widgets::stopped_notice(ui, notice) {
            // Forgetting the cancelled run makes the next frame start another.
            self.decisions_of_rerun = self.matching.decisions.clone();
            self.rules_of_rerun = JobRules::of(&self.outcome.job.task);
        }
    }

    fn warnings_ui(&self, ui: &mut Ui, workspace: &mut Workspace) {
        let summary = &self.matching.summary;
        let colour = palette(ui).changed;
        if summary.agrees_better_flipped {
            let flips = widgets::notice(ui, colour, FLIPPED_SIGNS_WARNING, |ui| {
                ui.button("Flip the ledger's signs").clicked()
            });
            if flips {
                let source = ItemSide::Ledger.source();
                workspace.job.apply(&Remedy::FlipSign { source });
                workspace.run();
            }
        }
        if let Some(warning) = summary.broken_decisions_warning() {
            widgets::notice(ui, colour, &warning, |_| ());
        }
    }

    fn statuses_ui(&mut self, ui: &mut Ui) {
        widgets::weak(ui, "Rows");
        for status in statuses_by_rank() {
            let rows = self.matching.summary.rows[&status];
            let is_selected = self.query.status == status;
            // That no rows are open is worth saying.
            if rows == 0 && !is_selected && status != MatchStatus::Open {
                continue;
            }
            let colour = colour_of(status)(palette(ui));
            if widgets::filter_figure(ui, rows, status.label(), colour, is_selected).clicked() {
                self.query.status = status;
                self.query.age_band = None;
            }
        }
    }

    fn proof_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let clicked_band = widgets::side_card(ui, "proof", |ui| {
            proof::ui(ui, &self.matching.summary, self.query.age_band, workspace)
        });
        if let Some(band) = clicked_band {
            widgets::toggle(&mut self.query.age_band, band);
            self.query.status = MatchStatus::Open;
        }
    }

    fn list_ui(&mut self, ui: &mut Ui, rules: &JobRules, is_stale: bool) -> Change {
        let shown = Shown {
            outcome: &self.outcome,
            matching: &self.matching,
            query: &self.query,
            decisions: self.decisions.get(),
            rules,
            is_stale,
        };
        if self.query.status == MatchStatus::Open {
            self.open_items.ui(ui, &shown)
        } else {
            Change {
                decisions: self.matches.ui(ui, &shown),
                rules: None,
            }
        }
    }

    fn export_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let formats = [WORKBOOK, export::HTML, export::CSV];
        let written = self.export.ui(ui, &formats, |ui, path| {
            export_scope_ui(ui, &mut self.export_scope);
            let journal = self.journal.ui(ui, path, &mut workspace.job.task);
            let decisions = self.decisions.get();
            let extras = self.matching.export_extras(self.export_scope, decisions);
            let outcome = self.outcome.clone();
            Some(Box::new(move |path, control| {
                journal::export(&outcome, &extras, path, journal.as_deref(), control)
            }))
        });
        // A job's own output is always the whole result.
        if self.export_scope == ExportScope::Whole {
            workspace.offer_output(written);
        }
    }
}

/// Unlike decisions, rules are settings of the job, and are kept only once that is saved.
fn unsaved_rules_ui(ui: &mut Ui, workspace: &mut Workspace) {
    let saved = workspace.saved_task.as_ref().map(JobRules::of);
    if saved.unwrap_or_default() == JobRules::of(&workspace.job.task) {
        return;
    }
    let text = RichText::new("Save the rules…").color(palette(ui).changed);
    let hint = "The rules have changed. Save the job to keep them for next month.";
    if ui.button(text).on_hover_text(hint).clicked() {
        workspace.open_save_dialog();
    }
}

fn export_scope_ui(ui: &mut Ui, scope: &mut ExportScope) {
    ui.radio_value(scope, ExportScope::Whole, "The whole result");
    let label = "Only what is outstanding";
    ui.radio_value(scope, ExportScope::OpenItems, label);
    let hint = "Either one, as a workbook or CSV, can be carried into next month.";
    widgets::weak(ui, hint);
}

/// Returns the statuses in the order of a report: open items first.
fn statuses_by_rank() -> [MatchStatus; 6] {
    let mut statuses = MatchStatus::ALL;
    statuses.sort_by_key(|status| status.sort_rank());
    statuses
}
