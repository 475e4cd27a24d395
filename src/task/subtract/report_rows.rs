//! The rows of a subtraction's report: the index's own, and for a reviewer a few columns more.

use super::near_misses::NearEntry;
use super::{INDEX, Subtraction, Verdict};
use crate::engine::Group;
use crate::error::Result;
use crate::format::report_layout::{ENTRY, KEEP, NOTE, REMARK, heading_of};
use crate::format::{Cells, Splitter};
use crate::report::{Format, Holds, Report, RowWriter};

/// Writes the index's rows with every cell as text, so that a spreadsheet changes no ID.
pub struct SubtractRows<'a> {
    pub subtraction: &'a Subtraction,
    pub format: Format,
}

impl SubtractRows<'_> {
    fn header_as_written(&self) -> Vec<String> {
        let Some(header) = &self.subtraction.header else {
            return Vec::new();
        };
        let row_format = self.subtraction.schema.sides[INDEX].row_format;
        Splitter::default().split(header, row_format).texts()
    }

    /// Writes a row with its remark, in which only a near miss has any text.
    fn write_for_review(&self, group: &Group, cells: &Cells, out: &mut dyn RowWriter) {
        if self.format == Format::Xlsx {
            out.text("");
            out.text("");
        }
        let width = self.subtraction.schema.sides[INDEX].width;
        for column in 0..width {
            out.cell(&cells.get(column), Holds::Text, false);
        }
        if group.class == Verdict::NearMiss as u8 {
            let existing = NearEntry::of_details(group.details);
            let remark = [b"Near miss. Still exists as ", &existing.text[..]].concat();
            out.cell(&remark, Holds::Text, true);
        } else {
            out.text("");
        }
        for column in width..cells.count() {
            out.cell(&cells.get(column), Holds::Text, false);
        }
    }
}

impl Report for SubtractRows<'_> {
    fn header(&self) -> Vec<String> {
        if !self.format.is_for_review() {
            return self.header_as_written();
        }
        let mut header = Vec::new();
        if self.format == Format::Xlsx {
            header.extend([KEEP.to_owned(), NOTE.to_owned()]);
        }
        if self.subtraction.is_list {
            header.push(ENTRY.to_owned());
        } else {
            let columns = &self.subtraction.tables[INDEX].columns;
            header.extend(columns.iter().map(|column| heading_of(&column.name)));
        }
        header.push(REMARK.to_owned());
        header
    }

    fn rows(&self, group: &Group, splitter: &mut Splitter, out: &mut dyn RowWriter) -> Result<()> {
        let index = &self.subtraction.schema.sides[INDEX];
        group.each_line(|line| {
            for (_, row) in line.rows() {
                let cells = splitter.split(row.bytes, index.row_format);
                if self.format.is_for_review() {
                    self.write_for_review(group, &cells, out);
                } else {
                    // A short row is filled up with blanks, and a long one keeps all its cells.
                    for column in 0..cells.count().max(index.width) {
                        out.cell(&cells.get(column), Holds::Text, false);
                    }
                }
                out.end_row()?;
            }
            Ok(())
        })
    }
}
