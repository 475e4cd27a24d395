//! The rows of merged statements in a report, each with the file and line that it is from.

use super::Merged;
use crate::engine::Group;
use crate::error::Result;
use crate::format::Splitter;
use crate::reading::Kind;
use crate::report::{Holds, Report, RowWriter};

pub struct StatementRows<'a> {
    merged: &'a Merged,
    /// What each column holds.
    holds: Vec<Holds>,
}

impl StatementRows<'_> {
    pub fn new(merged: &Merged) -> StatementRows<'_> {
        let mut holds = Vec::new();
        for column in &merged.columns {
            holds.push(match column.kind {
                Kind::Amount => Holds::Amount(merged.notation.decimal),
                Kind::Date => Holds::Date(merged.notation.order),
                Kind::Text => Holds::Text,
            });
        }
        StatementRows { merged, holds }
    }
}

impl Report for StatementRows<'_> {
    fn header(&self) -> Vec<String> {
        self.merged.column_names()
    }

    fn rows(&self, group: &Group, splitter: &mut Splitter, out: &mut dyn RowWriter) -> Result<()> {
        self.merged
            .each_reported_cell(group, splitter, |column, text, cell_type| {
                out.cell(text, self.holds[column].declared(cell_type), false);
            })?;
        out.end_row()
    }
}
