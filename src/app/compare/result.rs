//! A comparison's result: headline, figures, keys, and the rows of the selected key.

use std::sync::Arc;

use egui::{CentralPanel, Margin, Panel, Ui};

use super::key_grid::KeyGrid;
use super::key_rows::KeyRows;
use super::{charts, colour_of};
use crate::app::parts::export::{self, ExportDialog};
use crate::app::parts::widgets;
use crate::app::theme::{GAP, palette};
use crate::app::workspace::Workspace;
use crate::compare::{Comparison, Status};
use crate::engine::{Classes, View};
use crate::job::{Findings, Outcome};

pub struct ResultView {
    outcome: Arc<Outcome>,
    comparison: Arc<Comparison>,
    /// `None` shows every key that is not equal.
    status: Option<Status>,
    view: View,
    keys: KeyGrid,
    rows: KeyRows,
    export: ExportDialog,
    exports_filter: bool,
}

impl ResultView {
    /// A result of the same files keeps the filter of the one before.
    pub fn new(outcome: Arc<Outcome>, before: Option<ResultView>) -> Option<ResultView> {
        let Findings::Compare(comparison) = &outcome.findings else { return None };
        let before = before.filter(|before| before.outcome.job.sources == outcome.job.sources);
        let status =
            before.as_ref().and_then(|before| before.status).filter(|status| comparison.summary.keys.get(*status) > 0);
        let (keys, export) = before.map(|before| (before.keys, before.export)).unwrap_or_default();
        let mut result = ResultView {
            comparison: comparison.clone(),
            status,
            view: outcome.whole(),
            keys,
            rows: KeyRows::default(),
            export,
            exports_filter: false,
            outcome,
        };
        result.filter(status);
        Some(result)
    }

    pub fn is_busy(&self) -> bool {
        self.export.is_busy()
    }

    fn filter(&mut self, status: Option<Status>) {
        let classes = status.map_or(Status::NOT_EQUAL, |status| Classes::only(status as u8));
        (self.status, self.view, self.rows) =
            (status, View::new(self.comparison.store.clone(), classes), KeyRows::default());
        self.keys.grid.restart();
        self.keys.grid.select(0);
    }

    pub fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let comparison = self.comparison.clone();
        workspace.bar_ui(ui, |ui, workspace| {
            if widgets::primary(ui, "Export…", true).clicked() {
                self.export.open(workspace.beside("differences.csv"));
            }
        });
        self.headline_ui(ui);
        let mut clicked = ui.horizontal_wrapped(|ui| self.figures_ui(ui)).inner;
        self.export_ui(ui);

        let beside = Panel::right("charts").resizable(false).exact_size(238.0).show_separator_line(false);
        beside.frame(widgets::gap_frame(Margin { left: GAP as i8, ..Margin::ZERO })).show(ui, |ui| {
            clicked = clicked.or(charts::ui(ui, &comparison, self.status).map(Some));
        });
        if let Some(key) = self.keys.grid.selected.filter(|key| *key < self.view.count()) {
            let below = Panel::bottom("rows")
                .resizable(true)
                .default_size(150.0)
                .size_range(110.0..=600.0)
                .show_separator_line(false);
            below
                .frame(widgets::gap_frame(Margin { top: GAP as i8, ..Margin::ZERO }))
                .show(ui, |ui| self.rows.ui(ui, &comparison, &self.view, key));
        }
        CentralPanel::no_frame().show(ui, |ui| self.keys.ui(ui, &comparison, &self.view));

        if let Some(status) = clicked {
            self.filter(status.filter(|_| status != self.status));
            if self.status == Some(Status::Equal) && !comparison.options.all {
                workspace.keeps_equal = true;
                workspace.run();
            }
        }
    }

    fn headline_ui(&self, ui: &mut Ui) {
        let summary = self.outcome.summary();
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            ui.heading(summary.headline());
            let details = summary.details();
            let (sources, rest) = details.split_at(summary.sources().len());
            widgets::weak_line(ui, sources.join("   ·   "));
            if !rest.is_empty() {
                widgets::weak(ui, rest.join(" "));
            }
        });
    }

    /// Returns the filter that was clicked.
    fn figures_ui(&self, ui: &mut Ui) -> Option<Option<Status>> {
        let (summary, palette) = (&self.comparison.summary, palette(ui));
        let all = if summary.keys.shared.is_some() { "In all" } else { "All differences" };
        let mut clicked =
            widgets::figure(ui, summary.keys.total() - summary.keys.equal, all, palette.accent, self.status.is_none())
                .clicked()
                .then_some(None);
        for status in charts::statuses(summary) {
            if widgets::figure(
                ui,
                summary.keys.get(status),
                &summary.label(status),
                colour_of(status)(palette),
                self.status == Some(status),
            )
            .clicked()
            {
                clicked = Some(Some(status));
            }
        }
        clicked
    }

    fn export_ui(&mut self, ui: &mut Ui) {
        self.export.ui(ui, &[export::CSV, export::LIST], |ui, _| {
            let (whole, noun) = (self.outcome.whole(), self.comparison.summary.noun());
            let counted = |view: &View| crate::value::words::counted(view.count(), &noun);
            self.exports_filter &= self.status.is_some();
            if self.status.is_some() {
                ui.horizontal(|ui| {
                    ui.radio_value(&mut self.exports_filter, false, format!("The whole result: {}", counted(&whole)));
                    ui.radio_value(
                        &mut self.exports_filter,
                        true,
                        format!("Only what is shown: {}", counted(&self.view)),
                    );
                });
            }
            let (outcome, view) = (self.outcome.clone(), if self.exports_filter { self.view.clone() } else { whole });
            Some(Box::new(move |path, control| outcome.export_view(&view, path, control)))
        });
    }
}
