//! A comparison's result: headline, figures, keys, and the rows of the selected key.

use std::ops::RangeInclusive;
use std::sync::Arc;

use egui::{CentralPanel, Key, Ui};

use super::export::Export;
use super::key_grid::KeyGrid;
use super::key_rows::KeyRows;
use super::review::Review;
use super::toolbar::Toolbar;
use super::{charts, colour_of, note, shown_statuses};
use crate::app::Shared;
use crate::app::parts::autosave::Autosave;
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::settings::ViewPreferences;
use crate::app::theme::palette;
use crate::app::workspace::{StepHints, TaskView, Wording, Workspace, offer_ui};
use crate::error::Result;
use crate::job::{Companion, Outcome, Task};
use crate::task::compare::browse::{Insight, KeyList, Query};
use crate::task::compare::{Comparison, Fix, Notes, Status};

/// The height of the panel with the selected key's rows: at first, and as far as it can be dragged.
const KEY_PANEL_FIRST_HEIGHT: f32 = 152.0;
const KEY_PANEL_HEIGHTS: RangeInclusive<f32> = 140.0..=700.0;

/// In a roll-forward, it also has a line for the hint, and a key has several movements.
const ACCOUNT_PANEL_FIRST_HEIGHT: f32 = 220.0;

/// The screen's state while it shows a result.
pub struct ResultView {
    outcome: Arc<Outcome>,
    comparison: Arc<Comparison>,
    /// What the controls ask for. `narrowed` follows it as soon as the keys are found.
    query: Query,
    narrowed: Narrowed<Query, KeyList>,
    key_grid: KeyGrid,
    key_rows: KeyRows,
    /// It is empty until `pending_insight` has finished.
    insight: Insight,
    pending_insight: Pending<Insight>,
    step_hints: StepHints,
    notes: Autosave<Notes>,
    review: Review,
    /// The row to select in the next list, if that only leaves out what was just reviewed.
    row_after_marking: Option<u64>,
    export: Export,
}

impl TaskView for ResultView {
    const WORDING: &Wording = &super::WORDING;
    type Settings = ();

    fn task() -> Task {
        Task::Compare(Default::default())
    }

    fn settings_ui((): &mut Self::Settings, ui: &mut Ui, workspace: &mut Workspace) {
        super::settings::ui(ui, workspace);
    }

    /// Returns the view of a new result, with the search and the order of the one before.
    fn new(
        outcome: Arc<Outcome>,
        before: Option<Self>,
        context: &egui::Context,
        shared: &Shared,
    ) -> Option<Self> {
        let comparison = outcome.findings::<Comparison>()?;
        let differences = KeyList::of_differences(comparison.clone());
        let notes_path = outcome.job.companion_path(Companion::Notes, &shared.home);
        let mut view = ResultView {
            outcome,
            comparison,
            query: Query::default(),
            narrowed: Narrowed::new(differences, Query::default()),
            key_grid: KeyGrid::default(),
            key_rows: KeyRows::default(),
            insight: Insight::default(),
            pending_insight: Pending::default(),
            step_hints: StepHints::default(),
            notes: Autosave::load(notes_path),
            review: Review::default(),
            row_after_marking: None,
            export: Export::default(),
        };
        if let Some(before) = before {
            view.query = before.query.carried_over_to(&view.comparison);
            view.export = before.export.carried_over();
            view.review = before.review.carried_over();
            view.step_hints = before.step_hints;
            view.key_grid = before.key_grid;
            view.key_grid.grid.restart();
        }
        view.start_insight(context);
        view.find_step_hints(context);
        view.count_marks(context);
        Some(view)
    }

    fn outcome(&self) -> &Arc<Outcome> {
        &self.outcome
    }

    fn work(&self) -> crate::job::ShownWork {
        crate::job::ShownWork::Notes(self.notes.get().clone())
    }

    fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace, shared: &mut Shared) {
        self.update(ui.ctx(), workspace);
        self.follow_next_difference_key(ui);

        workspace.bar_ui(ui, shared, |ui, workspace| {
            if widgets::primary(ui, "Export…", true).clicked() {
                self.export.open(workspace);
            }
        });
        widgets::headline(ui, &self.outcome.summary());
        workspace.concerns_ui(ui, &self.outcome);
        self.hint_ui(ui, workspace);
        self.notes.ui(ui);
        self.review.error_ui(ui);
        self.export.ui(
            ui,
            workspace,
            &self.outcome,
            &self.narrowed,
            self.notes.get(),
        );
        ui.horizontal_wrapped(|ui| self.figures_ui(ui));
        self.keys_ui(ui, &mut shared.settings.view);
    }

    fn is_busy(&self) -> bool {
        self.export.is_busy()
            || self.narrowed.is_busy()
            || self.pending_insight.is_running()
            || self.step_hints.is_busy()
            || self.notes.is_busy()
            || self.review.is_busy()
    }
}

impl ResultView {
    fn start_insight(&mut self, context: &egui::Context) {
        let comparison = self.comparison.clone();
        let budget = self.outcome.job.budget.clone();
        self.pending_insight.start(context, move |control| {
            Insight::of(&comparison, &budget, control)
        });
    }

    fn find_step_hints(&mut self, context: &egui::Context) {
        let comparison = self.comparison.clone();
        let job = self.outcome.job.clone();
        self.step_hints.clear();
        self.step_hints.find(context, move |control| {
            job.step_hints_of_result(&comparison, control)
        });
    }

    fn count_marks(&mut self, context: &egui::Context) {
        let budget = &self.outcome.job.budget;
        self.review
            .count(context, &self.comparison, self.notes.get(), budget);
    }

    /// Brings all that depends on the marks up to date.
    fn follow_marks(&mut self, context: &egui::Context) {
        self.key_grid.grid.refresh();
        self.count_marks(context);
        if self.query.is_unreviewed {
            self.narrowed.ask_again();
            let selection = self.key_grid.grid.selected_ranges();
            self.row_after_marking = selection.first().map(|rows| rows.start);
        }
    }

    /// Starts the work that the controls ask for, and takes in the work that has finished.
    fn update(&mut self, context: &egui::Context, workspace: &mut Workspace) {
        // Equal keys are usually most of a file, so they are kept only once they are asked for.
        let wants_equal_keys =
            self.query.status == Some(Status::Equal) || self.query.has_equal_by_value;
        if wants_equal_keys && !self.comparison.has_equal_keys() && !workspace.keeps_equal {
            workspace.keeps_equal = true;
            workspace.run();
        }

        if self.review.update(context, &mut self.notes) {
            self.follow_marks(context);
        }
        if self.query != self.narrowed.shown {
            self.row_after_marking = None;
        }

        let comparison = self.comparison.clone();
        let notes = self.notes.get().clone();
        let budget = &self.outcome.job.budget;
        let has_new_keys =
            self.narrowed
                .update(context, &self.query, budget, move |query, pool| {
                    KeyList::find(comparison, query, &notes, pool)
                });
        if has_new_keys {
            self.key_rows = KeyRows::default();
            self.key_grid.grid.refresh();
            let row = self.row_after_marking.take().unwrap_or(0);
            self.key_grid.select_nearest(row, &self.narrowed.view);
        }

        // The result is complete without charts and hints, so a failure only leaves them out.
        if let Some(Ok(insight)) = self.pending_insight.take() {
            self.insight = insight;
        }
        self.step_hints.update();
        let notes_path = workspace.job.saved_companion_path(Companion::Notes);
        let had_notes = !self.notes.get().is_empty();
        self.notes.move_to(context, notes_path);
        if !had_notes && !self.notes.get().is_empty() {
            self.follow_marks(context);
        }
    }

    /// Selects the next key on F8, and the previous one on Shift+F8.
    fn follow_next_difference_key(&mut self, ui: &Ui) {
        if !ui.input(|input| input.key_pressed(Key::F8)) {
            return;
        }
        let goes_back = ui.input(|input| input.modifiers.shift);
        let row = match self.key_grid.grid.selected {
            Some(row) if goes_back => row.saturating_sub(1),
            Some(row) => row + 1,
            None => 0,
        };
        self.key_grid.select_nearest(row, &self.narrowed.view);
    }

    /// Draws the first hint that the user has not answered.
    fn hint_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        // Ignoring a column hides its true differences too, so a step for it is offered first.
        let is_last_resort = |fix: &Fix| matches!(fix, Fix::Ignore(_));
        let hints = &mut self.insight.hints;
        let setting = hints.iter().position(|hint| !is_last_resort(&hint.fix));
        if setting.is_none() && self.step_hints.may_have_hint() {
            if !self.pending_insight.is_running()
                && let Some(remedy) = self.step_hints.ui(ui)
            {
                workspace.apply(&remedy);
                workspace.run();
            }
            return;
        }
        let position = setting.unwrap_or(0);
        let Some(hint) = hints.get(position) else {
            return;
        };
        let label = fix_label(&hint.fix, &self.comparison);
        if let Some(is_accepted) = offer_ui(ui, &hint.text, &label) {
            let hint = hints.remove(position);
            if is_accepted {
                self.step_hints.clear();
                workspace.job.apply(&hint.fix.into());
                workspace.run();
            }
        }
    }

    /// Draws the number of keys with each status. Each figure is also a filter.
    fn figures_ui(&mut self, ui: &mut Ui) {
        let summary = &self.comparison.summary;
        let palette = palette(ui);
        let label = if summary.keys.are_only_grouped() {
            "In all"
        } else {
            "All differences"
        };
        let keys = summary.keys.total() - summary.keys.equal;
        let is_selected = self.query.status.is_none() && !self.query.has_equal_by_value;
        if widgets::filter_figure(ui, keys, label, palette.accent, is_selected).clicked() {
            self.query.status = None;
            self.query.has_equal_by_value = false;
        }

        for status in shown_statuses(summary) {
            let keys = summary.keys.get(status);
            let label = summary.label(status);
            let colour = colour_of(status)(palette);
            let is_selected = self.query.status == Some(status);
            if widgets::filter_figure(ui, keys, &label, colour, is_selected).clicked() {
                widgets::toggle(&mut self.query.status, status);
                self.query.has_equal_by_value = false;
            }
        }

        let cells = summary.equal_by_value.values().sum();
        if cells > 0 {
            let label = if cells == 1 {
                "Cell written differently"
            } else {
                "Cells written differently"
            };
            let is_selected = self.query.has_equal_by_value;
            if widgets::filter_figure(ui, cells, label, palette.tolerated, is_selected).clicked() {
                self.query.has_equal_by_value = !is_selected;
                self.query.status = None;
            }
        }
    }

    /// Draws the grid of keys and what surrounds it: the toolbar, the selected key and the charts.
    fn keys_ui(&mut self, ui: &mut Ui, preferences: &mut ViewPreferences) {
        let toolbar = Toolbar {
            query: &mut self.query,
            narrowed: &self.narrowed,
            key_grid: &mut self.key_grid,
            review: &self.review,
            preferences,
        };
        toolbar.ui(ui);
        let shows_charts = charts::are_shown(ui, preferences);
        self.narrowed.ui(ui);

        if let Some(position) = self.key_grid.grid.selected
            && position < self.narrowed.view.count()
        {
            let (name, first_height) = if self.comparison.options.rolls_forward() {
                ("account rows", ACCOUNT_PANEL_FIRST_HEIGHT)
            } else {
                ("rows", KEY_PANEL_FIRST_HEIGHT)
            };
            widgets::bottom_panel(name)
                .resizable(true)
                .default_size(first_height)
                .size_range(KEY_PANEL_HEIGHTS)
                .show(ui, |ui| {
                    if let Err(error) = self.selected_key_ui(ui, position, preferences) {
                        widgets::error(ui, &error);
                    }
                });
        }
        if shows_charts {
            widgets::side_card(ui, "charts", |ui| {
                charts::ui(ui, &self.comparison, &self.insight, &mut self.query);
            });
        }
        CentralPanel::no_frame().show(ui, |ui| {
            let notes = self.notes.get();
            if let Some(order) = self.key_grid.ui(ui, &self.narrowed, notes, preferences) {
                self.query.order = order;
            }
        });
    }

    /// Draws the note and the rows of the key at `position`.
    fn selected_key_ui(
        &mut self,
        ui: &mut Ui,
        position: u64,
        preferences: &ViewPreferences,
    ) -> Result<()> {
        let list = &self.narrowed.view;
        let Some(key) = list.rows(position..position + 1, self.notes.get())?.pop() else {
            return Ok(());
        };
        let selection = self.key_grid.grid.selected_ranges();
        let is_one_key = matches!(&selection[..], [rows] if rows.end - rows.start == 1);
        let mut edited = None;
        // A note is about a whole key, of which a single line is only a part.
        if !self.narrowed.shown.each_line {
            if is_one_key {
                edited = note::ui(ui, &key);
            } else {
                self.review
                    .selection_ui(ui, list, &selection, self.notes.get());
            }
        }
        // The grid has little room for a hint. The line stays if there is none, so nothing moves.
        if key.roll_forward.is_some() {
            ui.horizontal(|ui| widgets::weak_line(ui, &key.hint));
        }
        self.key_rows.ui(ui, list, position, &key, preferences);

        if let Some(edited) = edited {
            let mut notes = self.notes.get().clone();
            list.set_note(position, &edited, &mut notes)?;
            self.notes.set(ui.ctx(), notes);
            self.key_grid.grid.refresh();
            if edited.is_reviewed != key.note.is_reviewed {
                self.follow_marks(ui.ctx());
            }
        }
        Ok(())
    }
}

/// Returns the text of the button that accepts a hint.
fn fix_label(fix: &Fix, comparison: &Comparison) -> String {
    match fix {
        Fix::Ignore(_) => "Ignore it".to_owned(),
        Fix::IgnoreZeros => "Ignore leading zeros".to_owned(),
        Fix::IgnoreCase => "Ignore case".to_owned(),
        Fix::FlipSign => format!("Flip the signs of {}", comparison.schema.sides[1].name),
        Fix::Tolerate(_, size) => format!("Tolerate {size}"),
    }
}
