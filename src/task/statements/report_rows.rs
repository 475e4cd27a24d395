//! The rows of merged statements, each with the file and line that it is from.

use crate::engine::Group;
use crate::error::Result;
use crate::format::{RowFormat, Splitter};
use crate::reading::Kind;
use crate::reading::vocabulary::is_identifier;
use crate::report::{Holds, Report, RowWriter};
use crate::task::statements::Merged;

pub struct StatementRows<'a> {
    merged: &'a Merged,
    holds: Vec<Holds>,
}

impl StatementRows<'_> {
    pub fn new(merged: &Merged) -> StatementRows<'_> {
        let holds = |(name, kind): &(String, Kind)| match kind {
            Kind::Amount if !is_identifier(name) => {
                Holds::Amount(merged.reading.decimal.unwrap_or_default())
            }
            Kind::Date => Holds::Date(merged.reading.date_order.unwrap_or_default()),
            _ => Holds::Text,
        };
        StatementRows {
            merged,
            holds: merged.columns.iter().map(holds).collect(),
        }
    }
}

impl Report for StatementRows<'_> {
    fn header(&self) -> Vec<String> {
        self.merged
            .columns
            .iter()
            .map(|(name, _)| name.clone())
            .collect()
    }

    fn rows(&self, group: &Group, splitter: &mut Splitter, out: &mut dyn RowWriter) -> Result<()> {
        group.each_line(|line| {
            for (_, row) in line.rows() {
                let cells = splitter.split(row.bytes, RowFormat::COMMAS);
                if !out.whole_row(&cells) {
                    self.holds
                        .iter()
                        .enumerate()
                        .for_each(|(at, holds)| out.cell(&cells.get(at), *holds, false));
                }
            }
            out.end_row()
        })
    }
}
