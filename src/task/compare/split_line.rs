//! One line of a key, with its rows split into cells for showing.

use std::ops::Range;

use super::{Status, changed_columns};
use crate::engine::{Group, Line};
use crate::error::Result;
use crate::format::Splitter;
use crate::schema::{ReportColumn, Schema};

/// The rows that a comparison has paired: at most one from each source.
pub struct SplitLine {
    pub status: Status,
    /// The columns in which its rows differ.
    pub changed: Vec<usize>,
    /// Each source's row, if it has one here.
    pub rows: Vec<Option<SplitRow>>,
}

/// One source's row, as text.
#[derive(Clone)]
pub struct SplitRow {
    /// Where the row stands in its file, from 1.
    pub line_number: u64,
    pub cells: Vec<String>,
}

impl SplitLine {
    /// Returns a key's lines at these positions. The lines that differ come first.
    pub fn all_in(schema: &Schema, group: &Group, wanted: Range<u64>) -> Result<Vec<SplitLine>> {
        let mut splitter = Splitter::default();
        let mut lines = Vec::new();
        group.each_line_in(wanted, |line| {
            lines.push(SplitLine::of(schema, line, &mut splitter));
            Ok(())
        })?;
        Ok(lines)
    }

    fn of(schema: &Schema, line: Line, splitter: &mut Splitter) -> SplitLine {
        let mut rows = vec![None; schema.sides.len()];
        for (source, row) in line.rows() {
            let cells = splitter.split(row.bytes, schema.sides[source].row_format);
            rows[source] = Some(SplitRow {
                line_number: row.line,
                cells: cells.texts(),
            });
        }
        SplitLine {
            status: Status::of_class(line.class),
            changed: changed_columns(line.note).collect(),
            rows,
        }
    }

    /// Returns a source's cell, or `None` if the source lacks the row or the column. A row that
    /// ends early has blank cells.
    pub fn cell(&self, column: &ReportColumn, source: usize) -> Option<&str> {
        let row = self.rows[source].as_ref()?;
        let position = column.cells[source]?;
        Some(row.cells.get(position).map_or("", String::as_str))
    }
}
