//! A merged folder: its timeline, and its rows.

use std::sync::Arc;

use egui::{Button, Context, Ui};

use super::{findings, timeline};
use crate::app::Request;
use crate::app::parts::export::{self, ExportDialog};
use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::app::workspace::Workspace;
use crate::error::Error;
use crate::job::{Extras, Outcome};
use crate::reading::Source;
use crate::task::statements::browse::{MergedRow, Query, RowList};
use crate::task::statements::points::Point;
use crate::task::statements::{self, AccountSummary, Fate, Merged, StatementsSummary};
use crate::value::words::counted;

/// The part of the Statements screen that shows a result.
pub struct MergedView {
    outcome: Arc<Outcome>,
    merged: Arc<Merged>,
    points: Vec<Point>,
    /// The file and line of a row that is to be selected once the rows have been found.
    place_to_select: Option<(String, u64)>,
    query: Query,
    narrowed: Narrowed<Query, RowList>,
    grid: Grid,
    export: ExportDialog,
    exports_only_shown: bool,
    archiving: Pending<()>,
    archive_error: Option<Error>,
}

impl MergedView {
    /// Returns the view of an outcome, unless that is another task's.
    pub fn new(outcome: Arc<Outcome>) -> Option<MergedView> {
        let merged = outcome.findings::<Merged>()?;
        let query = Query::default();
        let rows = RowList::all(merged.clone(), query.fate);
        Some(MergedView {
            points: merged.summary.points(),
            place_to_select: None,
            outcome,
            merged,
            narrowed: Narrowed::new(rows, query.clone()),
            query,
            grid: Grid::default(),
            export: ExportDialog::default(),
            exports_only_shown: false,
            archiving: Pending::default(),
            archive_error: None,
        })
    }

    pub fn outcome(&self) -> &Arc<Outcome> {
        &self.outcome
    }

    pub fn summary(&self) -> &StatementsSummary {
        &self.merged.summary
    }

    pub fn columns_as_read(&self) -> Vec<String> {
        self.merged.names_as_read.clone()
    }

    pub fn is_busy(&self) -> bool {
        self.narrowed.is_busy() || self.export.is_busy() || self.archiving.is_running()
    }

    fn folder(&self) -> &Source {
        &self.outcome.job.sources[0]
    }

    pub fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> Option<Request> {
        self.update_rows(ui.ctx());
        if let Some(archived) = self.archiving.take() {
            self.archive_error = archived.err();
            // Even after a failure, some of the files may have been moved.
            workspace.run();
        }
        if let Some(error) = &self.archive_error {
            widgets::error(ui, error);
        }

        widgets::headline(ui, &self.outcome.summary());
        if let Some(point) = findings::ui(ui, &self.points, workspace)
            && let Some(rows) = &point.rows
        {
            self.query = rows.clone();
            self.place_to_select = point.place.clone();
            self.narrowed.ask_again();
        }
        widgets::card(ui).show(ui, |ui| {
            let account = &self.merged.summary.accounts[self.query.account];
            timeline::ui(ui, account, &mut self.query.period);
        });
        let mut request = None;
        widgets::split_row(
            ui,
            self,
            |ui, view| view.filters_ui(ui),
            |ui, view| request = view.actions_ui(ui, workspace),
        );
        self.export_ui(ui, workspace);
        self.narrowed.ui(ui);
        self.rows_ui(ui);
        request
    }

    /// Starts to look for the rows of a new query, and takes them in once they are found.
    fn update_rows(&mut self, context: &Context) {
        let merged = self.merged.clone();
        let budget = &self.outcome.job.budget;
        let has_changed = self
            .narrowed
            .update(context, &self.query, budget, move |query, pool| {
                RowList::find(merged, query, pool)
            });
        if has_changed {
            self.grid.restart();
            if let Some((file, line)) = self.place_to_select.take()
                && let Ok(Some(position)) = self.narrowed.view.position_of(&file, line)
            {
                self.grid.select(position);
            }
        }
    }

    fn filters_ui(&mut self, ui: &mut Ui) {
        let summary = &self.merged.summary;
        let palette = palette(ui);
        let figures = [
            (Fate::Kept, summary.rows, "Rows", palette.accent),
            (
                Fate::Restated,
                summary.restated_rows,
                "Restated",
                palette.changed,
            ),
        ];
        for (fate, count, label, colour) in figures {
            if widgets::filter_figure(ui, count, label, colour, self.query.fate == fate).clicked() {
                self.query.fate = fate;
            }
        }
        if summary.accounts.len() > 1 {
            let choices = summary.accounts.iter().map(account_label).enumerate();
            widgets::drop_down(ui, "Account", &mut self.query.account, choices);
        }
        widgets::search_field(ui, &mut self.query.search);
        let days = match self.query.period {
            Some(period) => format!("{period}: {}", counted(self.narrowed.view.count(), "row")),
            None => "Drag on the bars to pick days.".to_owned(),
        };
        widgets::weak_line(ui, days);
    }

    fn actions_ui(&mut self, ui: &mut Ui, workspace: &Workspace) -> Option<Request> {
        if widgets::primary(ui, "Export…", true).clicked() {
            let name = format!("{}-merged.csv", self.folder().name());
            self.export.open(workspace.output_or(&name));
        }
        match self.query.fate {
            Fate::Restated => self.compare_files_button(ui),
            Fate::Kept => {
                let request = self.compare_folder_button(ui);
                self.archive_button(ui);
                request
            }
        }
    }

    /// Draws the button that compares the two files behind the selected restated row.
    fn compare_files_button(&self, ui: &mut Ui) -> Option<Request> {
        let position = self.grid.selected.unwrap_or(0);
        // If the row cannot be read, the grid says so.
        let found = self.narrowed.view.restatement(position, self.folder());
        let files = found.unwrap_or_default();
        let button = Button::new("Compare the two files");
        if !ui.add_enabled(files.is_some(), button).clicked() {
            return None;
        }
        files.map(|files| Request::Compare(vec![files.older, files.newer]))
    }

    fn compare_folder_button(&self, ui: &mut Ui) -> Option<Request> {
        if !ui.button("Compare with…").clicked() {
            return None;
        }
        let shown = self.query.as_source(self.folder(), &self.merged);
        Some(Request::Compare(vec![shown, Source::default()]))
    }

    fn archive_button(&mut self, ui: &mut Ui) {
        let overshadowed = &self.merged.summary.overshadowed;
        if overshadowed.is_empty() {
            return;
        }
        let label = format!("Archive {}", counted(overshadowed.len() as u64, "file"));
        let button = ui.button(label).on_hover_text(
            "Moves the files that are not needed to the subfolder \"archive\". Nothing is deleted.",
        );
        if button.clicked() {
            let path = self.folder().path.clone();
            let names = overshadowed.clone();
            self.archiving
                .start(ui.ctx(), move |_| statements::archive(&path, &names));
        }
    }

    fn export_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let shown = self.query.description(&self.merged);
        if shown.is_none() {
            self.exports_only_shown = false;
        }
        let file_types = [export::CSV, export::XLSX, export::HTML];
        let written = self.export.ui(ui, &file_types, |ui, _| {
            let mut extras = Extras::default();
            if let Some(shown) = shown {
                let label = format!("Only what is shown: {shown}");
                ui.radio_value(&mut self.exports_only_shown, false, "The whole result");
                ui.radio_value(&mut self.exports_only_shown, true, label);
                if self.exports_only_shown {
                    extras = self.narrowed.view.export_extras(shown);
                }
            }
            let outcome = self.outcome.clone();
            Some(Box::new(move |path, control| {
                outcome.export_with(&extras, path, control)?;
                Ok(None)
            }))
        });
        // A saved job writes the whole result, so the file of a part is not offered to it.
        if !self.exports_only_shown {
            workspace.offer_output(written);
        }
    }

    fn rows_ui(&mut self, ui: &mut Ui) {
        let list = &self.narrowed.view;
        let is_restated = self.narrowed.shown.fate == Fate::Restated;
        let own_columns = self.merged.own_column_count();
        let mut columns = Vec::new();
        for column in list.columns() {
            columns.push(Column {
                numeric: column.holds_amounts,
                ..Column::text(column.name)
            });
        }
        if is_restated {
            columns.push(Column::text("In the newer file"));
        }
        let empty = if self.query.fate == Fate::Restated && self.summary().restated_rows == 0 {
            "The newer files have every row of the older ones, unchanged."
        } else {
            "Nothing to show."
        };
        let content = GridContent {
            name: "Merged rows",
            columns: &columns,
            pinned: 1,
            rows: list.count(),
            empty,
        };
        self.grid.show(ui, content, |positions| {
            let mut rows = Vec::new();
            for row in list.rows(positions)? {
                rows.push(if is_restated {
                    restated_row(&row, own_columns)
                } else {
                    row.cells.into_iter().map(Cell::new).collect()
                });
            }
            Ok(rows)
        });
    }
}

/// Shows the old and the new value in each of the first `own_columns` that has changed.
fn restated_row(row: &MergedRow, own_columns: usize) -> GridRow {
    let mut cells: Vec<_> = row.cells.iter().map(Cell::new).collect();
    let Some(successor @ [.., file, line]) = row.successor.as_deref() else {
        cells.push(Cell::weak("No row like it"));
        return cells.into_iter().collect();
    };
    for (cell, new) in cells.iter_mut().zip(successor).take(own_columns) {
        if cell.text != *new {
            *cell = Cell::changed_from(&cell.text, new)
                .followed_by(Cell::changed_from(new, &cell.text));
        }
    }
    cells.push(Cell::new(format!("{file}, line {line}")));
    cells.into_iter().collect()
}

fn account_label(account: &AccountSummary) -> String {
    if account.name.is_empty() {
        "Unnamed account".to_owned()
    } else {
        account.name.clone()
    }
}
