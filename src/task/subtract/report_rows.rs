//! The rows of a subtraction's report, which are the index's own.

use super::{INDEX, Subtraction};
use crate::engine::Group;
use crate::error::Result;
use crate::format::Splitter;
use crate::report::{Holds, Report, RowWriter};

/// Writes the index's rows with every cell as text, so that a spreadsheet changes no ID.
pub struct SubtractRows<'a>(pub &'a Subtraction);

impl Report for SubtractRows<'_> {
    fn header(&self) -> Vec<String> {
        let Some(header) = &self.0.header else {
            return Vec::new();
        };
        let row_format = self.0.schema.sides[INDEX].row_format;
        Splitter::default().split(header, row_format).texts()
    }

    fn rows(&self, group: &Group, splitter: &mut Splitter, out: &mut dyn RowWriter) -> Result<()> {
        let index = &self.0.schema.sides[INDEX];
        group.each_line(|line| {
            for (_, row) in line.rows() {
                let cells = splitter.split(row.bytes, index.row_format);
                // A short row is filled up with blanks, and a long one keeps all its cells.
                for column in 0..cells.count().max(index.width) {
                    out.cell(&cells.get(column), Holds::Text, false);
                }
                out.end_row()?;
            }
            Ok(())
        })
    }
}
