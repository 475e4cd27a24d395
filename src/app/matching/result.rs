//! A finished match: its headline, its proof and its lists.

use std::sync::Arc;

use egui::{Button, Key, Modifiers, RichText, Ui};

use super::desk::{Change, Desk};
use super::filter_bar::FilterBar;
use super::journal::JournalChoice;
use super::matches::Matches;
use super::next_month::NextMonth;
use super::open_items::OpenItems;
use super::rules::{JobRules, ResultFacts, RulesDialog};
use super::{colour_of, journal, lost, proof};
use crate::app::Shared;
use crate::app::parts::export::{self, ExportDialog};
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::app::workspace::{TaskView, Wording, Workspace};
use crate::job::{Outcome, ShownWork, Summary, Task};
use crate::remedy::Remedy;
use crate::task::matching::browse::{Board, ExportScope, ItemField, ItemRow, Query, ResultList};
use crate::task::matching::{Decisions, FLIPPED_SIGNS_WARNING, ItemSide, MatchStatus, Note};

const WORKBOOK: export::FileType = export::FileType {
    purpose: "The statement to sign, open items, matches and evidence",
    ..export::XLSX
};

/// What the two kinds of list are given.
pub struct Shown<'a> {
    pub outcome: &'a Outcome,
    pub board: &'a Arc<Board>,
    pub query: &'a Query,
    pub decisions: &'a Decisions,
    pub rules: &'a JobRules,
    /// The result is being found again, so that what is in sight may be out of date.
    pub is_stale: bool,
}

impl<'a> Shown<'a> {
    fn new(desk: &'a Desk, query: &'a Query, rules: &'a JobRules) -> Shown<'a> {
        Shown {
            outcome: &desk.outcome,
            board: &desk.board,
            query,
            decisions: desk.decisions.get(),
            rules,
            is_stale: desk.is_stale(),
        }
    }

    pub fn new_list(&self) -> Narrowed<Query, ResultList> {
        Narrowed::new(ResultList::empty(self.board.clone()), self.query.clone())
    }

    /// Keeps a list in step with `query`, and returns whether its rows have just changed.
    pub fn update_list(
        &self,
        ui: &Ui,
        list: &mut Narrowed<Query, ResultList>,
        query: &Query,
    ) -> bool {
        let board = self.board.clone();
        // Copying the notes is slow, and only a new search by them needs it.
        let needs_notes = query.order.by == ItemField::Remarks && list.is_due(query);
        let notes = needs_notes.then(|| self.decisions.clone());
        let budget = &self.outcome.job.budget;
        list.update(ui.ctx(), query, budget, move |query, pool| {
            ResultList::find(board, query, &notes.unwrap_or_default(), pool)
        })
    }

    pub fn note_of(&self, item: &ItemRow) -> Note {
        self.board.matching.note_of(item, self.decisions)
    }
}

pub struct MatchView {
    desk: Desk,
    lists: Lists,
    rules_dialog: RulesDialog,
    export: ExportDialog,
    export_scope: ExportScope,
    journal: JournalChoice,
    next_month: NextMonth,
}

/// What the user is looking at. It outlasts another run on the same files.
struct Lists {
    query: Query,
    /// That of the matches. Each list of open items has its own.
    filter_bar: FilterBar,
    open_items: OpenItems,
    matches: Matches,
}

impl Lists {
    fn new(board: &Board) -> Lists {
        let mut statuses = statuses_by_rank().into_iter();
        let first_status = statuses.find(|status| board.summary.rows[status] > 0);
        Lists {
            query: Query::all(first_status.unwrap_or(MatchStatus::Open)),
            filter_bar: FilterBar::default(),
            open_items: OpenItems::default(),
            matches: Matches::default(),
        }
    }

    fn follow(&mut self, desk: &Desk, rules: &JobRules) {
        let shown = Shown::new(desk, &self.query, rules);
        self.open_items.follow(&shown);
        self.matches.follow(&shown);
    }

    fn ui(&mut self, ui: &mut Ui, desk: &Desk, rules: &JobRules) -> Change {
        self.query.filter = self.filter_bar.filter();
        let shown = Shown::new(desk, &self.query, rules);
        if self.query.status == MatchStatus::Open {
            self.open_items.ui(ui, &shown)
        } else {
            self.matches.ui(ui, &shown)
        }
    }

    fn is_busy(&self) -> bool {
        if self.query.status == MatchStatus::Open {
            self.open_items.is_busy()
        } else {
            self.matches.is_busy()
        }
    }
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
        let lists = before.map(|before| before.lists);
        let desk = Desk::new(outcome, &shared.home)?;
        let has_rows = |lists: &Lists| desk.board.summary.rows[&lists.query.status] > 0;
        let mut lists = lists
            .filter(has_rows)
            .unwrap_or_else(|| Lists::new(&desk.board));
        lists.follow(&desk, &JobRules::of(&desk.outcome.job.task));
        Some(MatchView {
            desk,
            lists,
            rules_dialog: RulesDialog::default(),
            export: ExportDialog::default(),
            export_scope: ExportScope::Whole,
            journal: JournalChoice::default(),
            next_month: NextMonth::default(),
        })
    }

    fn outcome(&self) -> &Arc<Outcome> {
        &self.desk.outcome
    }

    fn work(&self) -> ShownWork {
        ShownWork::Decisions(self.desk.decisions.get().clone())
    }

    fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace, shared: &mut Shared) {
        // What leaves the desk is a whole run's result, so that is what must be in sight.
        if self.export.is_open() || self.next_month.is_open() || workspace.is_signing() {
            self.desk.await_rerun();
        }
        self.desk.update(ui.ctx(), &workspace.job);
        workspace.bar_ui(ui, shared, |ui, workspace| self.buttons_ui(ui, workspace));
        self.rules_dialog_ui(ui, workspace);
        self.desk.notices_ui(ui);
        self.warnings_ui(ui, workspace);
        self.export_ui(ui, workspace);
        widgets::headline(ui, &Summary::Match(&self.desk.board.summary));
        workspace.concerns_ui(ui, &self.desk.outcome);
        widgets::split_row(
            ui,
            self,
            |ui, view| view.statuses_ui(ui),
            |ui, view| view.search_ui(ui),
        );
        self.proof_ui(ui, workspace);

        let rules = JobRules::of(&workspace.job.task);
        if self.desk.take_news() {
            self.lists.follow(&self.desk, &rules);
            ui.ctx().request_repaint();
        }
        let panel = egui::CentralPanel::no_frame();
        let list = panel.show(ui, |ui| self.lists.ui(ui, &self.desk, &rules));
        self.desk
            .make_change(ui.ctx(), list.inner, &mut workspace.job);

        if let Some(job) = self
            .next_month
            .ui(ui, &self.desk, &workspace.job, &shared.home)
        {
            if let Some(location) = &job.location {
                shared.settings.add_job(location);
            }
            workspace.open_job(job);
        }
    }

    fn is_busy(&self) -> bool {
        self.lists.is_busy()
            || self.desk.is_busy()
            || self.export.is_busy()
            || self.next_month.is_busy()
    }
}

impl MatchView {
    fn buttons_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        if widgets::primary(ui, "Export…", true).clicked() {
            let name = match self.desk.board.summary.as_of {
                Some(date) => format!("reconciliation-{date}.xlsx"),
                None => "reconciliation.xlsx".to_owned(),
            };
            self.export.open(workspace.output_or(&name));
        }
        if ui.button("Start next month…").clicked() {
            self.next_month.open();
        }
        self.undo_ui(ui, workspace);
        self.rules_dialog.button_ui(ui);
        unsaved_rules_ui(ui, workspace);
    }

    fn search_ui(&mut self, ui: &mut Ui) {
        if self.lists.query.status != MatchStatus::Open {
            self.lists.filter_bar.ui(ui, "the matches", true);
        }
        if self.desk.has_other_result() {
            let text = RichText::new("Show what was learned").color(palette(ui).accent);
            let hint = "Your decisions have changed what other rows match.";
            if ui.button(text).on_hover_text(hint).clicked() {
                self.desk.show_rerun_if_finished();
            }
        }
    }

    fn rules_dialog_ui(&mut self, ui: &Ui, workspace: &mut Workspace) {
        let before = JobRules::of(&workspace.job.task);
        let mut rules = before.clone();
        let decisions = self.desk.decisions.get();
        let mut result = ResultFacts {
            lessons: decisions.lessons(),
            matches_by_rule: &[],
        };
        if JobRules::of(&self.desk.outcome.job.task) == rules {
            result.matches_by_rule = &self.desk.board.matching.matches_by_rule;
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
        self.desk.make_change(ui.ctx(), change, &mut workspace.job);
    }

    fn undo_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        // In a text field, the shortcut undoes typing.
        let is_pressed = !ui.ctx().text_edit_focused()
            && ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::Z));
        let can_undo = self.desk.can_undo();
        let button = ui.add_enabled(can_undo, Button::new("Undo"));
        if can_undo && (is_pressed || button.clicked()) {
            self.desk.undo(ui.ctx(), &mut workspace.job);
        }
    }

    fn warnings_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let summary = &self.desk.board.summary;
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
        if lost::ui(ui, &summary.lost_decisions) {
            self.desk.forget_lost(ui.ctx(), &mut workspace.job);
        }
    }

    fn statuses_ui(&mut self, ui: &mut Ui) {
        for status in statuses_by_rank() {
            let summary = &self.desk.board.summary;
            // Each tab counts what the headline does, which is also what its list has.
            let count = match status {
                MatchStatus::Suggested => summary.suggestions,
                MatchStatus::AmountBreak => summary.amount_breaks,
                _ => summary.rows[&status],
            };
            let is_selected = self.lists.query.status == status;
            // That no rows are open is worth saying.
            if count == 0 && !is_selected && status != MatchStatus::Open {
                continue;
            }
            let colour = colour_of(status)(palette(ui));
            if widgets::filter_figure(ui, count, status.label(), colour, is_selected).clicked() {
                self.lists.query.status = status;
                self.lists.query.age_band = None;
                self.desk.show_rerun_if_finished();
            }
        }
    }

    fn proof_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let clicked_band = widgets::side_card(ui, "proof", |ui| {
            proof::ui(
                ui,
                &self.desk.board.summary,
                self.lists.query.age_band,
                workspace,
            )
        });
        if let Some(band) = clicked_band {
            widgets::toggle(&mut self.lists.query.age_band, band);
            self.lists.query.status = MatchStatus::Open;
        }
    }

    fn export_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let formats = [WORKBOOK, export::HTML, export::CSV];
        let written = self.export.ui(ui, &formats, |ui, path| {
            export_scope_ui(ui, &mut self.export_scope);
            let journal = self.journal.ui(ui, path, &mut workspace.job.task);
            if !self.desk.is_current() {
                widgets::weak(ui, "Bringing the result up to date…");
                return None;
            }
            let decisions = self.desk.decisions.get();
            let extras = self
                .desk
                .board
                .matching
                .export_extras(self.export_scope, decisions);
            let outcome = self.desk.outcome.clone();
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
