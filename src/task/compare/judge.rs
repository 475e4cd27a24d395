//! The verdict on one key of a comparison: equal rows cancel, and the rest are paired.

use super::cancel::Cancellation;
pub use super::counts::Counts;
use super::details::Details;
use super::equality::{RowEquality, extra_cells};
use super::key_totals::{KeyAdder, judge_totals};
use super::lines::LineWriter;
use super::{Compare, Status};
use crate::engine::{Judge, KeyRows, Output, SourceRow, SpillFile};
use crate::error::Result;
use crate::format::Splitter;
use crate::schema::{Schema, Scratch};
use crate::workers::WorkerPool;

/// One worker's judge for a comparison. A row's rank is its canonical form.
pub struct Comparer<'a> {
    pub counts: Counts,
    schema: &'a Schema,
    options: &'a Compare,
    reads_alike: bool,
    equality: RowEquality<'a>,
    cancellation: Cancellation<'a>,
    lines: LineWriter<'a>,
    adder: KeyAdder<'a>,
    /// Of the key that is being judged.
    details: Details,
    encoded_details: Vec<u8>,
    splitter: Splitter,
    scratch: Scratch,
}

impl<'a> Comparer<'a> {
    /// `context` keeps the rows that cancel within a key that differs. `spill` is for large keys.
    pub fn new(
        schema: &'a Schema,
        options: &'a Compare,
        context: bool,
        spill: &'a SpillFile,
        pool: &'a WorkerPool,
    ) -> Comparer<'a> {
        let mut cancellation = Cancellation::new(schema.sides.len(), spill, pool);
        if context || options.all {
            cancellation.keep_cancelled(spill);
        }
        Comparer {
            counts: Counts::new(schema),
            schema,
            options,
            reads_alike: schema.reads_alike(),
            equality: RowEquality::new(schema),
            cancellation,
            lines: LineWriter::new(schema, options, pool),
            adder: KeyAdder::new(schema),
            details: Details::new(schema),
            encoded_details: Vec::new(),
            splitter: Splitter::default(),
            scratch: Scratch::default(),
        }
    }

    /// Whether an equal key is only counted, and leaves nothing in the result.
    fn drops_equal_keys(&self) -> bool {
        !self.options.all && !self.options.group
    }

    fn count_equal(&mut self) -> Result<()> {
        self.counts.keys[Status::Equal as usize] += 1;
        Ok(())
    }

    /// Returns the status that follows from which sources have the key, and what is left of it.
    fn status_by_presence(&self, key: &[u8], rows: &KeyRows, left_over: &KeyRows) -> Status {
        if left_over.sources_with_rows() == 0 {
            return Status::Equal;
        }
        // Rows with a blank key have nothing to do with each other, so those that cancelled do not
        // make the key present.
        let stand_alone = self.schema.is_blank_key(key) && !self.options.group;
        let present = if stand_alone { left_over } else { rows };
        Status::by_presence(present.count(0) > 0, present.sources_with_rows())
    }

    /// Counts a key whose lines are written and whose totals are set, and ends its group.
    fn keep(&mut self, key: &[u8], rows: &KeyRows, status: Status, out: &mut Output) -> Result<()> {
        self.counts.keys[status as usize] += 1;
        for column in &self.details.changed {
            self.counts.changed[*column] += 1;
        }
        for (source, count) in self.details.rows.iter_mut().enumerate() {
            *count = rows.count(source);
        }
        self.details.write(&mut self.encoded_details);
        out.finish(key, status as u8, &self.encoded_details)
    }
}

impl Judge for Comparer<'_> {
    fn judge(&mut self, key: &[u8], rows: &mut KeyRows, out: &mut Output) -> Result<()> {
        if self.drops_equal_keys() {
            let is_equal = self.equality.agree_in_order(rows)?;
            self.counts.leaned_on_sample |= self.equality.equated_spellings;
            if is_equal {
                return self.count_equal();
            }
        }

        let is_in_every_source = rows.sources_with_rows() == rows.sources();
        let mut status_by_total = None;
        if self.options.by_total && is_in_every_source {
            self.adder.set_totals(rows, &mut self.details.totals)?;
            status_by_total = Some(judge_totals(self.schema, &self.details.totals)?);
            if status_by_total == Some(Status::Equal) && self.drops_equal_keys() {
                return self.count_equal();
            }
        }

        rows.rank(self)?;
        let may_cancel = is_in_every_source && !self.options.group;
        let left_over = if may_cancel {
            self.cancellation.cancel(rows)?;
            self.counts.leaned_on_sample |= self.reads_alike && self.cancellation.equated_spellings;
            &self.cancellation.left_over()
        } else {
            &*rows
        };
        let mut status = self.status_by_presence(key, rows, left_over);
        if status == Status::Equal && self.drops_equal_keys() {
            return self.count_equal();
        }
        match status_by_total {
            Some(by_total) => status = status.min(by_total),
            None => self.adder.set_totals(rows, &mut self.details.totals)?,
        }

        self.details.changed.clear();
        if status == Status::Equal {
            write_unpaired_as_equal(left_over, out)?;
        } else {
            self.lines.write(left_over, out)?;
            if self.lines.is_all_tolerated && !self.options.by_total {
                status = Status::Tolerated;
            }
            self.details.changed.extend(&self.lines.changed_in_key);
            self.counts.leaned_on_sample |= self.lines.leaned_on_sample;
            count_unmatched(
                left_over,
                &self.details,
                rows,
                &mut self.adder,
                &mut self.counts,
            )?;
        }
        if may_cancel {
            self.cancellation.write_cancelled(out)?;
        }
        self.keep(key, rows, status, out)
    }

    fn rank(&mut self, row: SourceRow, out: &mut Vec<u8>) -> Result<()> {
        let side = &self.schema.sides[row.source];
        let cells = self.splitter.split(row.bytes, side.row_format);
        self.counts.overflow = self.counts.overflow.max(extra_cells(&cells, side));
        self.schema
            .write_row(row.source, &cells, out, &mut self.scratch)
    }

    fn skips_identical(&self) -> bool {
        self.reads_alike && self.drops_equal_keys()
    }

    #[inline]
    fn count_identical(&mut self, _key: &[u8]) -> Result<()> {
        self.count_equal()
    }
}

/// Writes the rows that did not cancel in a key that its totals make equal, each on its own line.
fn write_unpaired_as_equal(left_over: &KeyRows, out: &mut Output) -> Result<()> {
    for source in 0..left_over.sources() {
        left_over
            .cursor(source)?
            .each(|ranked| out.line(Status::Equal as u8, &[], [(source, ranked.row)]))?;
    }
    Ok(())
}

/// Adds the rows that did not cancel to the counts. `details` has the totals of all `rows`.
fn count_unmatched(
    left_over: &KeyRows,
    details: &Details,
    rows: &KeyRows,
    adder: &mut KeyAdder,
    counts: &mut Counts,
) -> Result<()> {
    for (source, (count, totals)) in counts.unmatched.iter_mut().enumerate() {
        *count += left_over.count(source);
        let Some(totals_of_all) = details.totals.get(source) else {
            continue;
        };
        if left_over.count(source) == rows.count(source) {
            totals.add_all(totals_of_all)?;
        } else {
            adder.add(left_over, source, totals)?;
        }
    }
    Ok(())
}
