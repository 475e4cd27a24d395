//! Adds up the rows of one key, and judges the key by its totals.

use super::Status;
use crate::engine::KeyRows;
use crate::error::Result;
use crate::format::Splitter;
use crate::schema::Schema;
use crate::value::Totals;

pub struct KeyAdder<'a> {
    schema: &'a Schema,
    splitter: Splitter,
}

impl<'a> KeyAdder<'a> {
    pub fn new(schema: &'a Schema) -> KeyAdder<'a> {
        KeyAdder {
            schema,
            splitter: Splitter::default(),
        }
    }

    /// Adds one source's rows to `totals`, if a column is added up.
    pub fn add(&mut self, rows: &KeyRows, source: usize, totals: &mut Totals) -> Result<()> {
        let Some(sum) = self.schema.sum else {
            return Ok(());
        };
        let column = &self.schema.columns[sum];
        let side = &self.schema.sides[source];
        rows.each(source, |row| {
            let cells = self.splitter.split(row.bytes, side.row_format);
            match column.amount(source, &cells, row.line)? {
                Some(money) => totals.add(money.currency, money.amount),
                None => Ok(()),
            }
        })
    }
}

/// Returns whether the sources' totals of a key are equal, tolerated or changed.
pub fn judge_totals(schema: &Schema, totals: &[Totals]) -> Result<Status> {
    let tolerance = schema.sum.and_then(|at| schema.columns[at].tolerance);
    let mut status = Status::Equal;
    for other in &totals[1..] {
        if *other == totals[0] {
            continue;
        }
        for (_, gap) in totals[0].minus(other)?.iter() {
            if gap.is_zero() {
                continue;
            }
            if tolerance.is_none_or(|tolerance| gap.abs() > tolerance) {
                return Ok(Status::Changed);
            }
            status = Status::Tolerated;
        }
    }
    Ok(status)
}
