//! The rows of the selected key: one grid for each source, side by side and scrolling together.

use egui::Ui;

use super::columns::{ShownColumns, grid_column, is_among, source_cell};
use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::widgets;
use crate::app::settings::ViewPreferences;
use crate::schema::ReportColumn;
use crate::task::compare::browse::{KeyList, KeyRow};
use crate::task::compare::{Comparison, SplitLine, Status};
use crate::value::words::{counted, grouped};

/// The line number stands before a source's own columns, and stays put when they scroll.
const PINNED_COLUMNS: usize = 1;
const GAP_BELOW_TITLE: f32 = 2.0;

/// What the grids of rows remember between frames.
#[derive(Default)]
pub struct KeyRows {
    /// The position in its list of the key that the grids hold.
    key_position: Option<u64>,
    hides_unchanged: bool,
    /// One for each source.
    grids: Vec<Grid>,
}

impl KeyRows {
    /// Draws the rows of `key`, which is at `key_position` in `list`.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        list: &KeyList,
        key_position: u64,
        key: &KeyRow,
        preferences: &ViewPreferences,
    ) {
        let comparison = list.comparison();
        let shown = ShownColumns::of(comparison, preferences);
        let panes: Vec<Pane> = (0..comparison.schema.sides.len())
            .map(|source| Pane::new(comparison, &shown, source))
            .collect();
        if self.key_position != Some(key_position)
            || self.hides_unchanged != preferences.hide_unchanged
        {
            self.key_position = Some(key_position);
            self.hides_unchanged = preferences.hide_unchanged;
            self.restart(&panes, key);
        }

        ui.columns(panes.len(), |uis| {
            for (pane, ui) in panes.iter().zip(uis) {
                ui.spacing_mut().item_spacing.y = GAP_BELOW_TITLE;
                pane.title_ui(ui, key);
                let content = GridContent {
                    name: &format!("Rows in {}", pane.source_name()),
                    columns: &pane.grid_columns(),
                    pinned: PINNED_COLUMNS,
                    rows: pane.row_count(key),
                    empty: "No rows, so it counts as zero",
                };
                let grid = &mut self.grids[pane.source];
                let before = GridPosition::of(grid);
                ui.push_id(pane.source, |ui| {
                    grid.show(ui, content, |wanted| {
                        let lines = list.lines(key_position, wanted)?;
                        Ok(lines.iter().map(|line| pane.grid_row(line, key)).collect())
                    })
                });
                let after = GridPosition::of(grid);
                // A grid also moves by itself, to reveal a column or to stay within its own width.
                // The others must not follow that.
                if after != before && has_user_input(ui) && !comparison.options.rolls_forward() {
                    self.move_all_to(after);
                    ui.ctx().request_repaint();
                }
            }
        });
    }

    /// Takes each grid back to its top, with the key's first changed column in sight.
    fn restart(&mut self, panes: &[Pane], key: &KeyRow) {
        self.grids.resize_with(panes.len(), Grid::default);
        for (grid, pane) in self.grids.iter_mut().zip(panes) {
            let first_changed = pane
                .columns
                .iter()
                .position(|column| is_among(column, &key.details.changed));
            grid.restart();
            grid.reveal_column(PINNED_COLUMNS + first_changed.unwrap_or(0));
        }
        if let Some(suspect) = &key.details.suspect {
            self.grids[suspect.source].select(suspect.position);
        }
    }

    fn move_all_to(&mut self, position: GridPosition) {
        for grid in &mut self.grids {
            grid.top_row = position.top_row;
            grid.scrolled_points = position.scrolled_points;
            grid.selected = position.selected;
        }
    }
}

/// Returns whether a source's cell in this column is a part of the amount that is added up.
fn is_added_up(comparison: &Comparison, column: &ReportColumn, source: usize) -> bool {
    let schema = &comparison.schema;
    let amount = schema
        .sum
        .and_then(|sum| schema.columns[sum].value_cells(source));
    match (amount, column.cells[source]) {
        (Some(amount), Some(cell)) => amount.contains(cell),
        _ => false,
    }
}

fn has_user_input(ui: &Ui) -> bool {
    ui.input(|input| input.pointer.any_down() || !input.events.is_empty() || input.is_scrolling())
}

/// What the grids have in common: how far they are scrolled, and which row is selected.
#[derive(Clone, Copy, PartialEq)]
struct GridPosition {
    top_row: u64,
    scrolled_points: u64,
    selected: Option<u64>,
}

impl GridPosition {
    fn of(grid: &Grid) -> GridPosition {
        GridPosition {
            top_row: grid.top_row,
            scrolled_points: grid.scrolled_points,
            selected: grid.selected,
        }
    }
}

/// One source's part of the panel.
struct Pane<'a> {
    comparison: &'a Comparison,
    source: usize,
    columns: Vec<&'a ReportColumn>,
}

impl<'a> Pane<'a> {
    fn new(comparison: &'a Comparison, shown: &ShownColumns<'a>, source: usize) -> Pane<'a> {
        let mut columns = shown.others.clone();
        columns.retain(|column| column.cells[source].is_some());
        // The key is the same in every row, so it is shown only if there is nothing else.
        if columns.is_empty() {
            columns = shown.key.clone();
        }
        // The panes of a roll-forward are narrow, and only their amounts count.
        if comparison.options.rolls_forward() {
            columns.sort_by_key(|column| !is_added_up(comparison, column, source));
        }
        Pane {
            comparison,
            source,
            columns,
        }
    }

    /// A roll-forward pairs no rows, so its panes have no gaps to keep them level.
    fn row_count(&self, key: &KeyRow) -> u64 {
        if self.comparison.options.rolls_forward() {
            key.details.rows[self.source]
        } else {
            key.line_count
        }
    }

    fn source_name(&self) -> &str {
        &self.comparison.schema.sides[self.source].name
    }

    /// Returns the position that stands for cells beyond a row's columns, if any row has such.
    fn extra_cells_position(&self) -> Option<usize> {
        if self.comparison.overflow > 0 {
            Some(self.comparison.schema.columns.len())
        } else {
            None
        }
    }

    /// Draws the source's name, with its number of rows for the key and their total.
    fn title_ui(&self, ui: &mut Ui, key: &KeyRow) {
        let rows = key.details.rows[self.source];
        let figures = match key.details.totals.get(self.source) {
            Some(total) if rows > 0 => format!("{}, total {total}", counted(rows, "row")),
            _ => counted(rows, "row"),
        };
        ui.horizontal(|ui| {
            widgets::strong(ui, self.source_name());
            widgets::weak_line(ui, figures);
        });
    }

    fn grid_columns(&self) -> Vec<Column> {
        let mut columns = vec![Column::number("Line")];
        for column in &self.columns {
            columns.push(grid_column(self.comparison, column));
        }
        if let Some(position) = self.extra_cells_position() {
            columns.push(Column::text(self.comparison.schema.column_name(position)));
        }
        columns
    }

    fn grid_row(&self, line: &SplitLine, key: &KeyRow) -> GridRow {
        let Some(row) = &line.rows[self.source] else {
            return GridRow {
                cells: vec![Cell::default()],
                banner: Some(Cell::weak("No such row")),
            };
        };
        let mut cells = vec![Cell::weak(grouped(row.line_number))];
        let is_suspect = key.details.suspect.as_ref().is_some_and(|suspect| {
            suspect.source == self.source && suspect.line_number == row.line_number
        });
        for column in &self.columns {
            let mut cell = source_cell(line, column, self.source);
            cell.changed |= is_suspect && is_added_up(self.comparison, column, self.source);
            cells.push(cell);
        }
        if let Some(position) = self.extra_cells_position() {
            let column_count = self.comparison.schema.sides[self.source].width;
            let extra_cells = row.cells.get(column_count..).unwrap_or_default();
            cells.push(Cell {
                changed: line.changed.contains(&position),
                ..Cell::new(extra_cells.join(", "))
            });
        }
        // Rows that cancel are dimmed, so that the differences among them stand out.
        if line.status == Status::Equal {
            return cells
                .into_iter()
                .map(|cell| Cell::weak(cell.text))
                .collect();
        }
        GridRow {
            cells,
            banner: None,
        }
    }
}
