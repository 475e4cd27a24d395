//! The grid with one row for each key. A changed cell shows the old value and the new.

use egui::Ui;

use super::colour_of;
use super::columns::{ShownColumns, combined_cell, grid_column, source_cell};
use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::narrowed::Narrowed;
use crate::app::settings::ViewPreferences;
use crate::job::Summary;
use crate::schema::ReportColumn;
use crate::task::compare::browse::{KeyList, KeyRow, Note, Order, Query};
use crate::task::compare::{Comparison, Notes, RollForwardTotals};
use crate::value::Totals;
use crate::value::words::grouped;

/// What the grid of keys remembers between frames.
pub struct KeyGrid {
    pub grid: Grid,
    /// What the user has typed into "Go to row".
    pub typed_row_number: String,
    /// The number of columns in the last frame.
    column_count: usize,
}

impl Default for KeyGrid {
    fn default() -> KeyGrid {
        KeyGrid {
            grid: Grid::with_scattered_selection(),
            typed_row_number: String::new(),
            column_count: 0,
        }
    }
}

impl KeyGrid {
    /// Selects a row, or the last one if the list is not that long.
    pub fn select_nearest(&mut self, row: u64, list: &KeyList) {
        let last_row = list.count().saturating_sub(1);
        self.grid.select(row.min(last_row));
    }

    /// Draws the grid, and returns the order that a click on a header asks for.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        narrowed: &Narrowed<Query, KeyList>,
        notes: &Notes,
        preferences: &ViewPreferences,
    ) -> Option<Order> {
        let list = &narrowed.view;
        let query = &narrowed.shown;
        let comparison = list.comparison();
        let shown = ShownColumns::of(comparison, preferences);

        let mut fields = vec![Field::Status];
        fields.extend(shown.key.iter().copied().map(Field::KeyPart));
        let pinned = fields.len();
        if query.each_line {
            fields.extend(fields_of_a_line(comparison, &shown));
        } else {
            fields.extend(fields_of_a_key(comparison, &shown, notes));
        }
        // The rows that were fetched have the cells of the earlier columns.
        if self.column_count != fields.len() {
            self.column_count = fields.len();
            self.grid.refresh();
        }

        let columns: Vec<Column> = fields
            .iter()
            .map(|field| field.sortable_column(comparison, query.order))
            .collect();
        let content = GridContent {
            name: "Keys",
            columns: &columns,
            pinned,
            rows: list.count(),
            empty: words_for_no_keys(comparison, query),
        };
        let events = self.grid.show(ui, content, |wanted| {
            let keys = list.rows(wanted, notes)?;
            Ok(keys
                .iter()
                .map(|key| grid_row(comparison, &fields, key))
                .collect())
        });
        fields[events.header_clicked?].order()
    }
}

/// Returns the fields after the key's, for a list of whole keys.
fn fields_of_a_key<'a>(
    comparison: &Comparison,
    shown: &ShownColumns<'a>,
    notes: &Notes,
) -> Vec<Field<'a>> {
    let mut fields = Vec::new();
    if !notes.is_empty() {
        fields.push(Field::Note);
    }
    if comparison.options.rolls_forward() {
        fields.extend([
            Field::Figure("Opening", |totals| &totals.opening),
            Field::Figure("Movements", |totals| &totals.movements),
            Field::Figure("Expected", |totals| &totals.expected),
            Field::Figure("Closing", |totals| &totals.closing),
            Field::Difference,
            Field::Hint,
        ]);
        return fields;
    }
    if comparison.has_repeated_keys() {
        fields.push(Field::RowCounts);
    }
    if comparison.schema.sum.is_some() {
        fields.push(Field::Difference);
    }
    fields.extend(shown.others.iter().copied().map(Field::Combined));
    fields
}

/// Returns the fields after the key's, for a list of single lines with their rows side by side.
fn fields_of_a_line<'a>(comparison: &Comparison, shown: &ShownColumns<'a>) -> Vec<Field<'a>> {
    let source_count = comparison.schema.sides.len();
    let mut fields = Vec::new();
    for &column in &shown.others {
        for source in 0..source_count {
            if column.cells[source].is_some() {
                fields.push(Field::OfSource { column, source });
            }
        }
    }
    for source in 0..source_count {
        fields.push(Field::LineNumber { source });
    }
    fields
}

fn words_for_no_keys(comparison: &Comparison, query: &Query) -> &'static str {
    let keys = comparison.summary.keys;
    let without_review_filter = Query {
        is_unreviewed: false,
        ..query.clone()
    };
    if without_review_filter == Query::default() && keys.equal == keys.total() {
        if Summary::Compare(&comparison.summary).is_in_doubt() {
            "No row differs, but see the concern above."
        } else {
            "The files agree."
        }
    } else if query.is_unreviewed && query.without_filters() == without_review_filter {
        "Every difference has been reviewed."
    } else if !query.search.is_empty() && !comparison.has_equal_keys() {
        if comparison.options.rolls_forward() {
            "No difference holds this. To search the other rows too, click In balance."
        } else {
            "No difference holds this. To search the equal rows too, click Equal."
        }
    } else {
        "Nothing to show."
    }
}

fn grid_row(comparison: &Comparison, fields: &[Field], key: &KeyRow) -> GridRow {
    fields
        .iter()
        .map(|field| field.cell(comparison, key))
        .collect()
}

/// What stands in one column of the grid.
#[derive(Clone, Copy)]
enum Field<'a> {
    Status,
    KeyPart(&'a ReportColumn),
    Note,
    /// How many rows each source has for the key.
    RowCounts,
    Difference,
    /// One figure of a roll-forward, with its title.
    Figure(&'static str, fn(&RollForwardTotals) -> &Totals),
    Hint,
    /// The cells of all sources in one.
    Combined(&'a ReportColumn),
    /// The cell of one source.
    OfSource {
        column: &'a ReportColumn,
        source: usize,
    },
    LineNumber {
        source: usize,
    },
}

impl Field<'_> {
    /// Returns the order that a click on its header asks for.
    fn order(self) -> Option<Order> {
        match self {
            Field::KeyPart(_) => Some(Order::Key),
            Field::Difference => Some(Order::Size),
            Field::LineNumber { .. } => Some(Order::Line),
            _ => None,
        }
    }

    /// Returns its column, with a header that shows whether it sorts the list or could.
    fn sortable_column(self, comparison: &Comparison, current_order: Order) -> Column {
        let mut column = self.column(comparison);
        if let Some(order) = self.order() {
            column.marked = order == current_order;
            column.action = Some("Click to sort by this".into());
        }
        column
    }

    fn column(self, comparison: &Comparison) -> Column {
        let sides = &comparison.schema.sides;
        match self {
            Field::Status => Column::text("Status"),
            Field::Note => Column::text("Note"),
            Field::RowCounts => Column::number("Rows"),
            Field::Figure(title, _) => Column::number(title),
            Field::Hint => Column::text("Hint"),
            Field::Difference if comparison.options.rolls_forward() => Column::number("Difference"),
            Field::Difference => Column::number("First less second"),
            Field::KeyPart(column) | Field::Combined(column) => grid_column(comparison, column),
            Field::OfSource { column, source } => Column {
                subtitle: sides[source].name.clone(),
                ..grid_column(comparison, column)
            },
            Field::LineNumber { source } => Column {
                subtitle: sides[source].name.clone(),
                ..Column::number("Line")
            },
        }
    }

    fn cell(self, comparison: &Comparison, key: &KeyRow) -> Cell {
        let line = &key.first_line;
        match self {
            Field::Status => {
                Cell::coloured(comparison.summary.label(key.status), colour_of(key.status))
            }
            Field::Note => note_cell(&key.note),
            Field::RowCounts => {
                let counts: Vec<String> = key.details.rows.iter().copied().map(grouped).collect();
                Cell::weak(counts.join(" and "))
            }
            Field::Figure(_, figure_of) => match &key.roll_forward {
                Some(totals) => Cell::new(figure_of(totals).brief()),
                None => Cell::default(),
            },
            Field::Hint => Cell::new(&key.hint),
            Field::Difference => match &key.difference {
                Some(difference) if !difference.is_zero() => Cell::new(difference.brief()),
                _ => Cell::default(),
            },
            Field::KeyPart(column) | Field::Combined(column) => combined_cell(line, column),
            Field::OfSource { column, source } => source_cell(line, column, source),
            Field::LineNumber { source } => match &line.rows[source] {
                Some(row) => Cell::weak(grouped(row.line_number)),
                None => Cell::default(),
            },
        }
    }
}

fn note_cell(note: &Note) -> Cell {
    if note.is_reviewed {
        let text = format!("Reviewed. {}", note.text);
        Cell::coloured(text.trim_end(), |palette| palette.good)
    } else {
        Cell::new(&note.text)
    }
}
