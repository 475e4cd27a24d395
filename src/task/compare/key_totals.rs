//! Adds up the rows of one key, and judges the key by its totals.

use super::Status;
use crate::engine::{KeyRows, SourceRow, StoredRow};
use crate::error::Result;
use crate::format::Splitter;
use crate::schema::Schema;
use crate::table::{AmountReader, Money};
use crate::value::Totals;

pub struct KeyAdder<'a> {
    schema: &'a Schema,
    reads_alike: bool,
    /// One for each source that has a column to add up.
    readers: Vec<Option<AmountReader<'a>>>,
    splitter: Splitter,
}

impl<'a> KeyAdder<'a> {
    pub fn new(schema: &'a Schema) -> KeyAdder<'a> {
        let fields = schema
            .sum
            .map_or(&[][..], |sum| &schema.columns[sum].fields);
        KeyAdder {
            readers: fields
                .iter()
                .map(|field| field.as_ref().map(AmountReader::new))
                .collect(),
            schema,
            reads_alike: schema.reads_alike(),
            splitter: Splitter::default(),
        }
    }

    /// Adds one source's rows to `totals`, if a column is added up.
    pub fn add(&mut self, rows: &KeyRows, source: usize, totals: &mut Totals) -> Result<()> {
        rows.each(source, |row| match self.amount(source, row)? {
            Some(money) => totals.add(money.currency, money.amount),
            None => Ok(()),
        })
    }

    /// Adds rows that are the same to the totals of their sources.
    #[inline]
    pub fn add_set(&mut self, set: &[SourceRow], totals: &mut [Totals]) -> Result<()> {
        let mut amount = None;
        let mut read_from = None;
        for row in set {
            if !self.reads_alike || read_from != Some(row.bytes) {
                amount = self.amount(row.source, row.stored())?;
                read_from = Some(row.bytes);
            }
            if let Some(money) = amount {
                totals[row.source].add(money.currency, money.amount)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn amount(&mut self, source: usize, row: StoredRow) -> Result<Option<Money>> {
        let Some(Some(reader)) = self.readers.get_mut(source) else {
            return Ok(None);
        };
        let cells = self
            .splitter
            .split(row.bytes, self.schema.sides[source].row_format);
        reader.read(&cells, row.line)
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
