//! The rows of a subtraction's report: the first source's own.

use crate::engine::Group;
use crate::error::Result;
use crate::format::Splitter;
use crate::report::Entries;
use crate::report::{Holds, Report, RowWriter};
use crate::task::subtract::Subtraction;

pub struct SubtractRows<'a>(pub &'a Subtraction);

impl<'a> SubtractRows<'a> {
    /// For a list of IDs, or for the rows exactly as the source has them.
    pub fn entries(&self, whole_rows: bool) -> Entries<'a> {
        match whole_rows && !self.0.is_list {
            true => Entries::Rows {
                header: self.0.header.as_deref(),
                format: self.0.schema.sides[0].row_format,
            },
            false => Entries::Keys {
                schema: &self.0.schema,
                distinct: !self.0.options.each,
            },
        }
    }
}

impl Report for SubtractRows<'_> {
    fn header(&self) -> Vec<String> {
        let row_format = self.0.schema.sides[0].row_format;
        self.0
            .header
            .as_ref()
            .map(|header| Splitter::default().split(header, row_format).texts())
            .unwrap_or_default()
    }

    fn rows(&self, group: &Group, splitter: &mut Splitter, out: &mut dyn RowWriter) -> Result<()> {
        let side = &self.0.schema.sides[0];
        group.each_line(|line| {
            line.rows().try_for_each(|(_, row)| {
                let cells = splitter.split(row.bytes, side.row_format);
                (0..cells.count().max(side.width))
                    .for_each(|column| out.cell(&cells.get(column), Holds::Text, false));
                out.end_row()
            })
        })
    }
}
