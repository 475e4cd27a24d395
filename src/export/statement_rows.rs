//! The rows of merged statements, each with the file and line that it is from.

use super::report::{Holds, Report, RowWriter};
use crate::engine::Group;
use crate::error::Result;
use crate::source::{Dialect, Kind, Splitter};
use crate::statements::Merged;

pub struct StatementRows<'a>(pub &'a Merged);

impl Report for StatementRows<'_> {
    fn header(&self) -> Vec<String> {
        self.0.columns.iter().map(|(name, _)| name.clone()).collect()
    }

    fn rows(&self, group: &Group, splitter: &mut Splitter, out: &mut dyn RowWriter) -> Result<()> {
        let (row, reading) = (group.first_row()?, &self.0.reading);
        let cells = splitter.split(&row, Dialect::COMMAS);
        for (at, (name, kind)) in self.0.columns.iter().enumerate() {
            let holds = match kind {
                Kind::Amount if !crate::source::vocabulary::is_identifier(name) => {
                    Holds::Amount(reading.decimal.unwrap_or_default())
                }
                Kind::Date => Holds::Date(reading.date_order.unwrap_or_default()),
                _ => Holds::Text,
            };
            out.cell(&cells.get(at), holds, false);
        }
        out.end_row()
    }
}
