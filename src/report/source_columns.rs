//! The part of a report that repeats the sources' own cells, lined up under one header.

use super::{Holds, RowWriter};
use crate::format::{Cells, RowFormat};
use crate::reading::{Kind, ValueCells};
use crate::schema::{ReportColumn, Schema};
use crate::value::text::fold_name;

/// The sources' own columns in a report.
pub struct SourceColumns<'a> {
    schema: &'a Schema,
    sources: Vec<SourceLayout>,
    /// The number of columns for the cells of rows that are longer than their header.
    extra_columns: usize,
}

/// Where the report's columns are in the rows of one source.
struct SourceLayout {
    /// There is one for each of the report's columns.
    columns: Vec<ColumnInSource>,
    /// The position of each of them.
    positions: Vec<Option<usize>>,
    /// The report has just this source's columns, in its order.
    is_in_order: bool,
    /// Its rows are plain CSV, and none of the report's has extra cells.
    is_csv: bool,
}

struct ColumnInSource {
    /// The column's position in a row, or `None` if the source lacks it.
    position: Option<usize>,
    holds: Holds,
    /// The schema's paired column that it is, or is a part of.
    paired: Option<usize>,
}

impl<'a> SourceColumns<'a> {
    /// `extra_columns` is the most cells that any row has beyond its header.
    pub fn new(schema: &'a Schema, extra_columns: usize) -> SourceColumns<'a> {
        let sources = (0..schema.sides.len())
            .map(|source| SourceLayout::new(schema, source, extra_columns))
            .collect();
        SourceColumns {
            schema,
            sources,
            extra_columns,
        }
    }

    /// Returns a report's header, with these columns between those that the report adds `before`
    /// and `after` them. If two names clash, the source's column is the one that is renamed.
    pub fn header(&self, before: &[&str], after: &[String]) -> Vec<String> {
        let mut added_names = before.to_vec();
        added_names.extend(after.iter().map(String::as_str));

        let mut header: Vec<String> = before.iter().map(|name| name.to_string()).collect();
        for column in &self.schema.shown {
            header.push(source_heading(&column.name, &added_names));
        }
        for number in 1..=self.extra_columns {
            header.push(format!("extra cell {number}"));
        }
        header.extend_from_slice(after);
        header
    }

    /// Writes the cells of one source's row.
    ///
    /// `changed` lists the paired columns that differ. The position after the last of the schema's
    /// columns stands for the extra cells.
    #[inline]
    pub fn write(&self, source: usize, cells: &Cells, changed: &[usize], out: &mut dyn RowWriter) {
        let layout = &self.sources[source];
        // A typed row, such as one that is carried from a report, is never CSV.
        if layout.is_csv && cells.may_be_quoted() {
            let is_whole = layout.is_in_order && cells.count() == layout.columns.len();
            if out.csv_cells(cells, (!is_whole).then_some(&layout.positions)) {
                return;
            }
        }
        for column in &layout.columns {
            column.write(cells, changed, out);
        }
        let width = self.schema.sides[source].width;
        for position in width..width + self.extra_columns {
            let is_changed = changed.contains(&self.schema.columns.len());
            out.cell(&cells.get(position), Holds::Text, is_changed);
        }
    }

    /// Writes one cell of a source's row: that of the schema's shown column at this position.
    pub fn write_cell(
        &self,
        source: usize,
        shown: usize,
        cells: &Cells,
        changed: &[usize],
        out: &mut dyn RowWriter,
    ) {
        self.sources[source].columns[shown].write(cells, changed, out);
    }
}

/// Returns the heading of a source's column, which differs from all that a report adds.
pub fn source_heading(name: &str, added_names: &[&str]) -> String {
    let folded = fold_name(name);
    if added_names.iter().any(|added| fold_name(added) == folded) {
        format!("{name} (source)")
    } else {
        name.to_owned()
    }
}

impl ColumnInSource {
    #[inline]
    fn write(&self, cells: &Cells, changed: &[usize], out: &mut dyn RowWriter) {
        let Some(position) = self.position else {
            return out.cell(b"", self.holds, false);
        };
        let holds = self.holds.declared(cells.cell_type(position));
        let is_changed = self.paired.is_some_and(|paired| changed.contains(&paired));
        out.cell(&cells.get(position), holds, is_changed);
    }
}

impl SourceLayout {
    fn new(schema: &Schema, source: usize, extra_columns: usize) -> SourceLayout {
        let mut columns = Vec::new();
        for column in &schema.shown {
            columns.push(ColumnInSource {
                position: column.cells[source],
                holds: what_column_holds(schema, column, source),
                paired: column.paired,
            });
        }
        let side = &schema.sides[source];
        let positions: Vec<_> = columns.iter().map(|column| column.position).collect();
        SourceLayout {
            columns,
            is_in_order: positions.iter().copied().eq((0..side.width).map(Some)),
            positions,
            is_csv: extra_columns == 0 && side.row_format == RowFormat::COMMAS,
        }
    }
}

/// Returns what a report's column holds in one source. Anything doubtful is text, which a
/// spreadsheet shows exactly as it was written.
fn what_column_holds(schema: &Schema, column: &ReportColumn, source: usize) -> Holds {
    let Some(paired) = column.paired else {
        return Holds::Text;
    };
    let paired_column = &schema.columns[paired];
    let Some(field) = &paired_column.fields[source] else {
        return Holds::Text;
    };
    // A key is an ID, even if it looks like a number: `007` must not become `7`.
    let is_key = !schema.whole_row && schema.key.contains(&paired);
    if is_key && schema.sum != Some(paired) {
        return Holds::Text;
    }
    // The cell that says debit or credit belongs to an amount, but holds a word.
    let is_direction = match field.value_cells {
        ValueCells::Directed { direction, .. } => column.cells[source] == Some(direction),
        _ => false,
    };
    match paired_column.kind {
        Kind::Amount if !is_direction && !paired_column.is_identifier => {
            Holds::Amount(field.notation.decimal)
        }
        Kind::Date if field.doubt.is_none() => Holds::Date(field.notation.order),
        _ => Holds::Text,
    }
}
