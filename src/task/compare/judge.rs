//! The verdict on one key of a comparison: equal rows cancel, and the rest are paired.

use super::cancel::{Cancellation, any_may_cancel};
pub use super::counts::Counts;
use super::equality::{RowEquality, extra_cells};
use super::key_writer::KeyWriter;
use super::rank::{TieBreak, canonical_part};
use super::set_tally::SetTally;
use super::spellings::SpellingCounter;
use super::{Compare, Status};
use crate::engine::{Cancelling, Judge, KeyRows, Output, Sameness, SourceRow, SpillFile};
use crate::error::Result;
use crate::format::Splitter;
use crate::schema::{Schema, Scratch};
use crate::workers::WorkerPool;

/// One worker's judge for a comparison.
pub struct Comparer<'a> {
    pub counts: Counts,
    schema: &'a Schema,
    options: &'a Compare,
    reads_alike: bool,
    cancelling: Option<Cancelling>,
    equality: RowEquality<'a>,
    tie_break: TieBreak,
    cancellation: Cancellation<'a>,
    spellings: SpellingCounter<'a>,
    sets: SetTally<'a>,
    writer: KeyWriter<'a>,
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
        let cancelling = sameness(schema, options).map(|by| Cancelling {
            by,
            keeps_rows: context,
        });
        let mut cancellation = Cancellation::new(schema.sides.len(), spill, pool);
        let tie_break = TieBreak::new(schema, !options.group);
        if cancelling.is_some_and(|how| how.by == Sameness::Bytes) {
            cancellation.prefer_identical();
        }
        if !tie_break.is_empty() {
            cancellation.prefer_equal_tie_breaks();
        }
        if context || options.all {
            cancellation.keep_cancelled(spill);
        }
        Comparer {
            counts: Counts::new(schema),
            schema,
            options,
            reads_alike: schema.reads_alike(),
            cancelling,
            equality: RowEquality::new(schema),
            tie_break,
            cancellation,
            spellings: SpellingCounter::new(schema, pool),
            sets: SetTally::new(schema),
            writer: KeyWriter::new(schema, options, pool),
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

    #[inline]
    fn take_findings(&mut self) {
        let cells = &self.equality.cells;
        self.counts.leaned_on_sample |= cells.equated_spellings || cells.verdict.leaned_on_sample;
        self.counts.overflow = self.counts.overflow.max(cells.overflow);
    }

    /// Judges a key of which no source has several rows, and so none need to be ranked.
    #[inline]
    fn judge_only_line(
        &mut self,
        key: &[u8],
        rows: &KeyRows,
        line: &[SourceRow],
        out: &mut Output,
    ) -> Result<()> {
        let status = self.equality.judge_line(line, self.options.all)?;
        self.take_findings();
        let cells = &self.equality.cells;
        for column in &cells.equal_by_value {
            self.counts.equal_by_value[*column] += 1;
        }
        if status == Status::Equal && self.drops_equal_keys() {
            return self.count_equal();
        }
        self.writer.start(rows)?;
        self.writer
            .note_equal_by_value(!cells.equal_by_value.is_empty());
        self.writer.write_only_line(
            rows,
            line,
            status,
            &cells.verdict.changed,
            &mut self.counts,
            out,
        )?;
        self.writer.finish(key, status, &mut self.counts, out)
    }

    /// Counts the key as equal if its rows agree cell by cell, and returns whether it did.
    fn count_if_agreeing(&mut self, rows: &KeyRows) -> Result<bool> {
        let is_equal = self.equality.agree_in_order(rows)?;
        self.take_findings();
        if !is_equal {
            return Ok(false);
        }
        if !self.options.by_total {
            // Among several rows, a cell may have a partner elsewhere that is written as it is.
            if rows.count(0) > 1 && !self.equality.cells.equal_by_value.is_empty() {
                return Ok(false);
            }
            for column in &self.equality.cells.equal_by_value {
                self.counts.equal_by_value[*column] += 1;
            }
        }
        self.count_equal()?;
        Ok(true)
    }

    /// Counts the cells of ranked rows that are equal only by value, and returns whether any are.
    fn count_equal_by_value(&mut self, rows: &KeyRows, has_cancelled: bool) -> Result<bool> {
        let compares_cells = !self.options.group && !self.options.by_total;
        if !compares_cells {
            return Ok(false);
        }
        let are_identical = self.reads_alike && !self.cancellation.equated_spellings;
        if !has_cancelled || are_identical {
            return Ok(false);
        }
        self.spellings
            .count_in_cancelled(rows, &mut self.counts.equal_by_value)
    }

    /// Returns the status that follows from which sources have the key, and what is left of it.
    fn status_by_presence(&self, key: &[u8], rows: &KeyRows, left_over: &KeyRows) -> Status {
        if left_over.sources_with_rows() == 0 {
            return Status::Equal;
        }
        // Rows with a blank key have nothing to do with each other, so those that cancelled do not
        // make the key present.
        let stand_alone = self.schema.is_blank_key(key) && !self.options.group;
        if !stand_alone && !rows.cancelled.is_empty() {
            return Status::Changed;
        }
        let present = if stand_alone { left_over } else { rows };
        Status::by_presence(present.count(0) > 0, present.sources_with_rows())
    }

    /// Judges a key by its canonical rows: those that every source has cancel.
    ///
    /// `status_by_total` is given if the totals have a say. The writer has then started on the key.
    fn judge_canonical_rows(
        &mut self,
        key: &[u8],
        rows: &mut KeyRows,
        status_by_total: Option<Status>,
        out: &mut Output,
    ) -> Result<()> {
        rows.rank(self)?;
        let may_cancel = !self.options.group && any_may_cancel(rows);
        if may_cancel {
            self.cancellation.cancel(rows)?;
            self.counts.leaned_on_sample |= self.reads_alike && self.cancellation.equated_spellings;
        }
        let has_equal_by_value = self.count_equal_by_value(rows, may_cancel)?;
        let left_over = if may_cancel {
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
            None => self.writer.start(rows)?,
        }
        self.writer.note_equal_by_value(has_equal_by_value);
        let status = self
            .writer
            .write_left_over(left_over, status, &mut self.counts, out)?;
        self.cancellation.write_sets(rows, out)?;
        if may_cancel {
            self.cancellation.write_cancelled(out)?;
        }
        self.writer.finish(key, status, &mut self.counts, out)
    }
}

/// Returns what best shows, before any sorting, that rows cancel.
fn sameness(schema: &Schema, options: &Compare) -> Option<Sameness> {
    // These report every row in ranked order, so there is no sorting to save.
    if options.all || options.group {
        return None;
    }
    if options.by_total {
        // Totals need no ranks, so building them would not pay.
        return schema.reads_alike().then_some(Sameness::Bytes);
    }
    if schema.reads_alike() && schema.ignored_columns().next().is_none() {
        Some(Sameness::Bytes)
    } else {
        Some(Sameness::Rank)
    }
}

impl Judge for Comparer<'_> {
    /// Canonical rows are built last, since equal cells or equal totals may show the key equal.
    fn judge(&mut self, key: &[u8], rows: &mut KeyRows, out: &mut Output) -> Result<()> {
        let has_sets = !rows.cancelled.is_empty();
        if !has_sets
            && !self.options.group
            && !self.options.by_total
            && let Some(line) = rows.as_slice()
            && line.len() == rows.sources_with_rows()
        {
            return self.judge_only_line(key, rows, line, out);
        }
        if self.drops_equal_keys() && !has_sets && self.count_if_agreeing(rows)? {
            return Ok(());
        }
        let mut status_by_total = None;
        if self.options.by_total && (has_sets || rows.sources_with_rows() == rows.sources()) {
            self.writer.start(rows)?;
            status_by_total = Some(self.writer.status_by_total()?);
            if status_by_total == Some(Status::Equal) && self.drops_equal_keys() {
                return self.count_equal();
            }
        }
        self.judge_canonical_rows(key, rows, status_by_total, out)
    }

    fn rank(&mut self, row: SourceRow, out: &mut Vec<u8>) -> Result<()> {
        let side = &self.schema.sides[row.source];
        let cells = self.splitter.split(row.bytes, side.row_format);
        self.counts.overflow = self.counts.overflow.max(extra_cells(&cells, side));
        self.schema
            .write_row(row.source, &cells, out, &mut self.scratch)?;
        self.tie_break.write(row.source, &cells, out);
        Ok(())
    }

    fn deciding_part<'r>(&self, rank: &'r [u8]) -> &'r [u8] {
        canonical_part(rank)
    }

    fn skips_identical(&self) -> bool {
        self.reads_alike && self.drops_equal_keys()
    }

    fn cancelling(&self) -> Option<Cancelling> {
        self.cancelling
    }

    #[inline]
    fn count_set(&mut self, set: &[SourceRow]) -> Result<()> {
        if self.cancelling.is_some_and(|how| how.by == Sameness::Rank)
            && self
                .spellings
                .count_in_set(set, &mut self.counts.equal_by_value)
        {
            self.sets.has_equal_by_value = true;
            self.counts.leaned_on_sample |= self.reads_alike;
        }
        self.sets.add(set)
    }

    fn take_tally(&mut self, out: &mut Vec<u8>) {
        self.sets.take(out);
    }

    #[inline]
    fn count_identical(&mut self, _key: &[u8], _line: u64) -> Result<()> {
        self.count_equal()
    }
}
