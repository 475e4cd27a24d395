//! A comparison's result: headline, figures, keys, and the rows of the selected key.

use std::sync::Arc;

use egui::{CentralPanel, Key, Ui};

use super::key_grid::KeyGrid;
use super::key_rows::KeyRows;
use super::{charts, colour_of, toolbar};
use crate::app::Shared;
use crate::app::parts::autosave::Autosave;
use crate::app::parts::export::{self, ExportDialog};
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::app::workspace::{TaskView, Wording, Workspace};
use crate::engine::View;
use crate::job::{Extras, Job, Outcome, Task};
use crate::task::compare::{Comparison, Fix, Insight, Notes, Query, Status};
use crate::value::words::counted;
use crate::workers::WorkerPool;

pub struct ResultView {
    outcome: Arc<Outcome>,
    pub(super) comparison: Arc<Comparison>,
    pub(super) query: Query,
    pub(super) narrowed: Narrowed<Query>,
    pub(super) keys: KeyGrid,
    rows: KeyRows,
    insight: Insight,
    learning: Pending<Insight>,
    notes: Autosave<Notes>,
    export: ExportDialog,
    exports_filter: bool,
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

    /// A result of the same files keeps the search and the order of the one before.
    fn new(
        outcome: Arc<Outcome>,
        before: Option<Self>,
        context: &egui::Context,
        shared: &Shared,
    ) -> Option<Self> {
        let comparison = outcome.findings::<Comparison>()?;
        let (query, keys, export) = before
            .map(|before| (before.query, before.keys, before.export))
            .unwrap_or_default();
        let status = query
            .status
            .filter(|status| comparison.summary.keys.get(*status) > 0);
        let query = Query {
            status,
            column: None,
            band: None,
            days: None,
            ..query
        };
        let (mut learning, known, budget) = (
            Pending::default(),
            comparison.clone(),
            outcome.job.budget.clone(),
        );
        learning.start(context, move |control| {
            Insight::of(&known, &WorkerPool::new(&budget, control)?)
        });
        let narrowed = Narrowed::new(
            View::new(comparison.store.clone(), Status::NOT_EQUAL),
            Query::default(),
        );
        let notes = Autosave::load(Workspace::companion(&outcome.job, "notes", &shared.home));
        let mut result = ResultView {
            comparison: comparison.clone(),
            query,
            narrowed,
            keys,
            rows: KeyRows::default(),
            insight: Insight::default(),
            learning,
            notes,
            export,
            exports_filter: false,
            outcome,
        };
        result.keys.grid.restart();
        Some(result)
    }

    fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace, shared: &mut Shared) {
        self.update(ui, workspace);
        let comparison = self.comparison.clone();
        workspace.bar_ui(ui, shared, |ui, workspace| {
            if widgets::primary(ui, "Export…", true).clicked() {
                self.export.open(workspace.output_or("differences.xlsx"));
            }
        });
        widgets::headline(ui, &self.outcome.summary());
        self.hint_ui(ui, workspace);
        self.notes.ui(ui);
        self.export_ui(ui, workspace);
        ui.horizontal_wrapped(|ui| self.figures_ui(ui));
        let preferences = &mut shared.settings.view;
        let has_charts = toolbar::ui(ui, self, preferences);
        self.narrowed.ui(ui);

        let view = self.narrowed.view.clone();
        if let Some(key) = self.keys.grid.selected.filter(|key| *key < view.count()) {
            widgets::bottom_panel("rows")
                .resizable(true)
                .default_size(152.0)
                .size_range(140.0..=700.0)
                .show(ui, |ui| {
                    // A note is about a whole key, of which a row side by side is only a part.
                    if !self.narrowed.shown.each_line {
                        ui.horizontal(|ui| self.note_ui(ui, &view, key));
                    }
                    self.rows
                        .ui(ui, &comparison, &view, key, preferences.hide_unchanged);
                });
        }
        if has_charts {
            widgets::side_card(ui, "charts", |ui| {
                charts::ui(ui, &comparison, &self.insight, &mut self.query)
            });
        }
        CentralPanel::no_frame().show(ui, |ui| {
            let order = self.keys.ui(
                ui,
                &comparison,
                &self.narrowed,
                self.notes.get(),
                preferences.hide_unchanged,
            );
            self.query.order = order.unwrap_or(self.query.order);
        });
    }

    fn is_busy(&self) -> bool {
        self.export.is_busy()
            || self.narrowed.is_busy()
            || self.learning.is_running()
            || self.notes.is_busy()
    }
}

impl ResultView {
    fn update(&mut self, ui: &Ui, workspace: &mut Workspace) {
        if self.query.status == Some(Status::Equal)
            && !self.comparison.options.all
            && !std::mem::replace(&mut workspace.keeps_equal, true)
        {
            workspace.run();
        }
        let comparison = self.comparison.clone();
        if self.narrowed.update(
            ui.ctx(),
            &self.query,
            &self.outcome.job.budget,
            move |query, pool| comparison.find(query, pool),
        ) {
            self.rows = KeyRows::default();
            self.keys.grid.restart();
            self.keys.grid.select(0);
        }
        if let Some(insight) = self.learning.take() {
            self.insight = insight.unwrap_or_default();
        }
        self.notes
            .move_to(ui.ctx(), workspace.job.companion("notes"));
        if let Some(back) =
            ui.input(|input| input.key_pressed(Key::F8).then_some(input.modifiers.shift))
        {
            let row = self
                .keys
                .grid
                .selected
                .map_or(0, |row| if back { row.saturating_sub(1) } else { row + 1 });
            self.keys
                .grid
                .select(row.min(self.narrowed.view.count().saturating_sub(1)));
        }
    }

    fn hint_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let Some(hint) = self.insight.hints.first() else {
            return;
        };
        let action = match &hint.fix {
            Fix::Ignore(_) => "Ignore it".to_owned(),
            Fix::IgnoreZeros => "Ignore leading zeros".to_owned(),
            Fix::IgnoreCase => "Ignore case".to_owned(),
            Fix::FlipSign => format!("Flip the signs of {}", self.comparison.schema.sides[1].name),
            Fix::Tolerate(_, size) => format!("Tolerate {size}"),
        };
        let (accepted, dismissed) = widgets::notice(ui, palette(ui).accent, &hint.text, |ui| {
            (
                ui.button(action).clicked(),
                ui.button("No thanks").clicked(),
            )
        });
        if accepted {
            apply(&hint.fix, &mut workspace.job);
            workspace.run();
        }
        if accepted || dismissed {
            self.insight.hints.remove(0);
        }
    }

    fn figures_ui(&mut self, ui: &mut Ui) {
        let (summary, palette) = (&self.comparison.summary, palette(ui));
        let all = if summary.keys.shared.is_some() {
            "In all"
        } else {
            "All differences"
        };
        if widgets::filter_figure(
            ui,
            summary.keys.total() - summary.keys.equal,
            all,
            palette.accent,
            self.query.status.is_none(),
        )
        .clicked()
        {
            self.query.status = None;
        }
        for status in charts::statuses(summary) {
            if widgets::filter_figure(
                ui,
                summary.keys.get(status),
                &summary.label(status),
                colour_of(status)(palette),
                self.query.status == Some(status),
            )
            .clicked()
            {
                widgets::toggle(&mut self.query.status, status);
            }
        }
    }

    fn note_ui(&mut self, ui: &mut Ui, view: &View, key: u64) {
        let (schema, mut changed) = (&self.comparison.schema, None);
        // A key that cannot be read is reported by the grids.
        let _ = view.map(key..key + 1, |group| {
            let (mut reviewed, mut note) = self
                .notes
                .get()
                .get(schema, group)
                .map(|(reviewed, note)| (reviewed, note.to_owned()))?;
            widgets::strong(
                ui,
                crate::value::words::excerpt(
                    schema.first_key(group)?.1.replace('\t', ", ").as_bytes(),
                ),
            );
            let is_toggled = ui.input(|input| input.key_pressed(Key::F4));
            reviewed ^= is_toggled;
            let is_marked = ui
                .checkbox(&mut reviewed, "Reviewed")
                .on_hover_text("F4. The mark clears if these rows change.")
                .changed();
            if widgets::text_field(
                ui,
                &mut note,
                "Note",
                "Add a note",
                ui.available_width() - 16.0,
            )
            .changed()
                || is_marked
                || is_toggled
            {
                changed
                    .insert(self.notes.get().clone())
                    .set(schema, group, reviewed, &note)?;
            }
            Ok(())
        });
        if let Some(notes) = changed {
            self.notes.set(ui.ctx(), notes);
            self.keys.grid.refresh();
        }
    }

    fn export_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let written = self.export.ui(
            ui,
            &[export::XLSX, export::HTML, export::CSV, export::LIST],
            |ui, _| {
                let (shown, noun) = (&self.narrowed.shown, self.comparison.summary.noun());
                self.exports_filter &= *shown != Query::default();
                if *shown != Query::default() {
                    ui.radio_value(
                        &mut self.exports_filter,
                        false,
                        format!(
                            "The whole result: {}",
                            counted(self.outcome.whole()?.count(), &noun)
                        ),
                    );
                    ui.radio_value(
                        &mut self.exports_filter,
                        true,
                        format!(
                            "Only what is shown: {}",
                            toolbar::describe(shown, &self.comparison)
                        ),
                    );
                }
                // Only the keys of a view with lines apart could repeat their totals, so it is found again.
                let (outcome, comparison, notes) = (
                    self.outcome.clone(),
                    self.comparison.clone(),
                    self.notes.get().clone(),
                );
                let query = self.exports_filter.then(|| Query {
                    each_line: false,
                    ..shown.clone()
                });
                Some(Box::new(move |path, control| {
                    let find = |query: Query| {
                        Ok::<_, crate::Error>((
                            comparison
                                .find(&query, &WorkerPool::new(&outcome.job.budget, control)?)?,
                            toolbar::describe(&query, &comparison),
                        ))
                    };
                    outcome
                        .export_with(
                            &Extras {
                                part: query.map(find).transpose()?,
                                notes,
                                ..Extras::default()
                            },
                            path,
                            control,
                        )
                        .map(|_| None)
                }))
            },
        );
        workspace.keep_output(written.filter(|_| !self.exports_filter));
    }
}

fn apply(fix: &Fix, job: &mut Job) {
    let Task::Compare(options) = &mut job.task else {
        return;
    };
    match fix.clone() {
        Fix::Ignore(name) => options.ignore.push(name),
        Fix::IgnoreZeros => job.rules.ignore_zeros = true,
        Fix::IgnoreCase => job.rules.ignore_case = true,
        Fix::FlipSign => job.sources[1].reading.flip_sign ^= true,
        Fix::Tolerate(name, size) => options.tolerance.extend([(name, size)]),
    }
}
