//! The verdict on one key of a roll-forward.

use super::hint::Suspect;
use super::totals::difference_of;
use crate::engine::{Judge, KeyRows, Output};
use crate::error::Result;
use crate::schema::Schema;
use crate::task::compare::counts::Counts;
use crate::task::compare::key_totals::KeyAdder;
use crate::task::compare::{Compare, Details, Status};
use crate::value::Amount;
use crate::workers::WorkerPool;

/// Returns the verdict on a difference in one currency. A key gets the worst of its currencies'.
pub fn verdict(difference: Amount, tolerance: Amount) -> Status {
    if difference.is_zero() {
        Status::Equal
    } else if difference.abs() <= tolerance {
        Status::Tolerated
    } else {
        Status::Changed
    }
}

/// One worker's judge for a roll-forward.
pub struct AccountJudge<'a> {
    pub counts: Counts,
    schema: &'a Schema,
    pool: &'a WorkerPool,
    tolerance: Amount,
    keeps_equal_keys: bool,
    adder: KeyAdder<'a>,
    details: Details,
    encoded_details: Vec<u8>,
}

impl<'a> AccountJudge<'a> {
    pub fn new(schema: &'a Schema, options: &Compare, pool: &'a WorkerPool) -> AccountJudge<'a> {
        AccountJudge {
            counts: Counts::new(schema),
            schema,
            pool,
            tolerance: options.roll_forward_tolerance(),
            keeps_equal_keys: options.all,
            adder: KeyAdder::new(schema),
            details: Details {
                rolls_forward: true,
                ..Details::new(schema)
            },
            encoded_details: Vec::new(),
        }
    }

    fn add_up(&mut self, rows: &KeyRows) -> Result<()> {
        for (source, totals) in self.details.totals.iter_mut().enumerate() {
            self.details.rows[source] = rows.count(source);
            totals.clear();
            self.adder.add(rows, source, totals)?;
        }
        Ok(())
    }

    fn count_unmatched(&mut self) -> Result<()> {
        for (source, (rows, totals)) in self.counts.unmatched.iter_mut().enumerate() {
            *rows += self.details.rows[source];
            totals.add_all(&self.details.totals[source])?;
        }
        Ok(())
    }

    /// The rows are not paired. A source's rows simply fill the first lines, one on each.
    fn write_lines(&self, rows: &KeyRows, status: Status, out: &mut Output) -> Result<()> {
        let mut cursors = rows.cursors()?;
        let line_count = self.details.rows.iter().copied().max().unwrap_or(0);
        for _ in 0..line_count {
            self.pool.check()?;
            let row_of = |source: usize| Some((source, cursors[source].current()?.row));
            out.line(status.class(), &[], (0..cursors.len()).filter_map(row_of))?;
            for cursor in &mut cursors {
                if cursor.current().is_some() {
                    cursor.advance()?;
                }
            }
        }
        Ok(())
    }
}

impl Judge for AccountJudge<'_> {
    fn judge(&mut self, key: &[u8], rows: &mut KeyRows, out: &mut Output) -> Result<()> {
        self.add_up(rows)?;
        let difference = difference_of(&self.details.totals)?;
        let mut status = Status::Equal;
        for (_, amount) in difference.iter() {
            status = status.max(verdict(amount, self.tolerance));
        }
        self.counts.keys[status as usize] += 1;
        if status == Status::Equal && !self.keeps_equal_keys {
            return Ok(());
        }

        rows.rank(self)?;
        self.details.suspect = None;
        if status != Status::Equal {
            self.count_unmatched()?;
            self.details.suspect = Suspect::find(self.schema, rows, &difference)?;
        }
        self.write_lines(rows, status, out)?;
        self.details.write(&mut self.encoded_details);
        out.finish(key, status.class(), &self.encoded_details)
    }
}
