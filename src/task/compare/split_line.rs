//! A stored line taken apart, for showing.

use std::ops::Range;

use super::{Status, changed_columns};
use crate::engine::{Group, Line};
use crate::error::Result;
use crate::format::Splitter;
use crate::schema::{ReportColumn, Schema};

pub struct SplitLine {
    pub status: Status,
    pub changed: Vec<usize>,
    /// Each source's line number and cells, if it has a row here.
    pub rows: Vec<Option<(u64, Vec<String>)>>,
}

impl SplitLine {
    fn of(schema: &Schema, line: Line) -> SplitLine {
        let mut rows = vec![None; schema.sides.len()];
        for (source, row) in line.rows() {
            rows[source] = Some((
                row.line,
                Splitter::default()
                    .split(row.bytes, schema.sides[source].row_format)
                    .texts(),
            ));
        }
        SplitLine {
            status: Status::ALL[usize::from(line.class)],
            changed: changed_columns(line.note).collect(),
            rows,
        }
    }

    pub fn all_in(schema: &Schema, group: &Group, wanted: Range<u64>) -> Result<Vec<SplitLine>> {
        let mut lines = Vec::new();
        group.each_line_in(wanted, |line| {
            lines.push(SplitLine::of(schema, line));
            Ok(())
        })?;
        Ok(lines)
    }

    /// The lines that differ come first, so this is one of them if there are any.
    pub fn first(schema: &Schema, group: &Group) -> Result<SplitLine> {
        Ok(SplitLine::all_in(schema, group, 0..1)?
            .pop()
            .expect("a stored group has a line"))
    }

    /// `None` if the source lacks the row or the column.
    pub fn cell(&self, shown: &ReportColumn, source: usize) -> Option<&str> {
        Some(
            self.rows[source]
                .as_ref()?
                .1
                .get(shown.cells[source]?)
                .map_or("", String::as_str),
        )
    }
}
