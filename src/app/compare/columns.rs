//! The sources' own columns and cells, as both the grid of keys and the grids of rows show them.

use crate::app::parts::grid::{Cell, Column};
use crate::app::settings::ViewPreferences;
use crate::reading::Kind;
use crate::schema::ReportColumn;
use crate::task::compare::{Comparison, SplitLine};

/// The sources' columns in the order in which they are shown.
pub struct ShownColumns<'a> {
    /// The key's columns. There are none if the whole row is the key.
    pub key: Vec<&'a ReportColumn>,
    /// The most changed come first, so that they are in sight however wide the table is.
    pub others: Vec<&'a ReportColumn>,
}

impl<'a> ShownColumns<'a> {
    pub fn of(comparison: &'a Comparison, preferences: &ViewPreferences) -> ShownColumns<'a> {
        let schema = &comparison.schema;
        let mut key = Vec::new();
        let mut others = Vec::new();
        for column in &schema.shown {
            if !schema.whole_row && is_among(column, &schema.key) {
                key.push(column);
            } else {
                others.push(column);
            }
        }

        let changed = comparison.changed_columns();
        let rank_by_changes = |column: &ReportColumn| {
            changed
                .iter()
                .position(|changed| Some(changed.position) == column.paired)
        };
        others.sort_by_cached_key(|column| rank_by_changes(column).unwrap_or(usize::MAX));
        // If no column has changed, hiding the unchanged ones would leave nothing to see.
        if preferences.hide_unchanged && !changed.is_empty() {
            others.retain(|column| rank_by_changes(column).is_some());
        }
        ShownColumns { key, others }
    }
}

/// Returns whether a column belongs to one of the schema's columns at these positions.
pub fn is_among(column: &ReportColumn, positions: &[usize]) -> bool {
    column
        .paired
        .is_some_and(|position| positions.contains(&position))
}

/// Returns the grid's column for a column of the sources.
pub fn grid_column(comparison: &Comparison, column: &ReportColumn) -> Column {
    let kind = column
        .paired
        .map(|position| comparison.schema.columns[position].kind);
    Column {
        numeric: kind == Some(Kind::Amount),
        ..Column::text(&column.name)
    }
}

/// Returns one source's cell on a line, marked if it differs.
pub fn source_cell(line: &SplitLine, column: &ReportColumn, source: usize) -> Cell {
    let Some(text) = line.cell(column, source) else {
        return Cell::default();
    };
    if !is_among(column, &line.changed) {
        return Cell::new(text);
    }
    let other_text = (0..line.rows.len())
        .filter(|other| *other != source)
        .find_map(|other| line.cell(column, other));
    Cell::changed_from(text, other_text.unwrap_or_default())
}

/// Returns one cell for all sources: the value that they share, or each one's if it has changed.
pub fn combined_cell(line: &SplitLine, column: &ReportColumn) -> Cell {
    let mut sources = (0..line.rows.len()).filter(|source| line.cell(column, *source).is_some());
    let Some(first_source) = sources.next() else {
        return Cell::default();
    };
    let mut cell = source_cell(line, column, first_source);
    if cell.changed {
        for source in sources {
            cell = cell.followed_by(source_cell(line, column, source));
        }
    }
    cell
}
