//! Writes a key that a comparison keeps, and counts what is reported about it.

use super::counts::Counts;
use super::details::{Details, write_columns};
use super::key_totals::{KeyAdder, judge_totals};
use super::lines::LineWriter;
use super::set_tally::add_tally;
use super::{Compare, Status};
use crate::engine::{KeyRows, Output, SourceRow};
use crate::error::Result;
use crate::schema::Schema;
use crate::workers::WorkerPool;

/// Gathers the details of one key after another: first its totals, then its lines.
pub struct KeyWriter<'a> {
    schema: &'a Schema,
    options: &'a Compare,
    lines: LineWriter<'a>,
    adder: KeyAdder<'a>,
    details: Details,
    encoded_details: Vec<u8>,
    note: Vec<u8>,
}

impl<'a> KeyWriter<'a> {
    pub fn new(schema: &'a Schema, options: &'a Compare, pool: &'a WorkerPool) -> KeyWriter<'a> {
        KeyWriter {
            schema,
            options,
            lines: LineWriter::new(schema, options, pool),
            adder: KeyAdder::new(schema),
            details: Details::new(schema),
            encoded_details: Vec::new(),
            note: Vec::new(),
        }
    }

    /// Starts on a key: counts each source's rows, and adds them up.
    pub fn start(&mut self, rows: &KeyRows) -> Result<()> {
        self.details.changed.clear();
        for (source, count) in self.details.rows.iter_mut().enumerate() {
            *count = rows.count(source);
        }
        for (source, totals) in self.details.totals.iter_mut().enumerate() {
            totals.clear();
            self.adder.add(rows, source, totals)?;
        }
        self.details.has_equal_by_value = false;
        if rows.cancelled.is_empty() {
            return Ok(());
        }
        rows.cancelled
            .each_tally(|tally| add_tally(tally, &mut self.details))
    }

    pub fn note_equal_by_value(&mut self, has_any: bool) {
        self.details.has_equal_by_value |= has_any;
    }

    /// Returns whether the key's totals are equal, tolerated or changed.
    pub fn status_by_total(&self) -> Result<Status> {
        judge_totals(self.schema, &self.details.totals)
    }

    /// Writes the ranked rows that did not cancel, and returns the key's final status.
    ///
    /// That is `status`, unless the rows turn out to differ only within tolerance.
    pub fn write_left_over(
        &mut self,
        left_over: &KeyRows,
        status: Status,
        counts: &mut Counts,
        out: &mut Output,
    ) -> Result<Status> {
        if status == Status::Equal {
            write_unpaired_as_equal(left_over, out)?;
            return Ok(status);
        }
        self.lines.write(left_over, out)?;
        self.details.changed.extend(&self.lines.changed_in_key);
        counts.leaned_on_sample |= self.lines.verdict.leaned_on_sample;
        self.count_unmatched(left_over, counts)?;
        if self.lines.is_all_tolerated && !self.options.by_total {
            return Ok(Status::Tolerated);
        }
        Ok(status)
    }

    /// Writes a key's only line, whose rows differ in these columns.
    #[inline]
    pub fn write_only_line(
        &mut self,
        rows: &KeyRows,
        line: &[SourceRow],
        status: Status,
        changed: &[usize],
        counts: &mut Counts,
        out: &mut Output,
    ) -> Result<()> {
        self.details.changed.extend(changed);
        if status != Status::Equal {
            self.count_unmatched(rows, counts)?;
        }
        self.note.clear();
        write_columns(changed, &mut self.note);
        out.line(
            status as u8,
            &self.note,
            line.iter().map(|row| (row.source, row.stored())),
        )
    }

    fn count_unmatched(&mut self, left_over: &KeyRows, counts: &mut Counts) -> Result<()> {
        for (source, (rows, totals)) in counts.unmatched.iter_mut().enumerate() {
            *rows += left_over.count(source);
            let Some(totals_of_key) = self.details.totals.get(source) else {
                continue;
            };
            // If nothing cancelled, the amounts need not be read again.
            if left_over.count(source) == self.details.rows[source] {
                totals.add_all(totals_of_key)?;
            } else {
                self.adder.add(left_over, source, totals)?;
            }
        }
        Ok(())
    }

    /// Counts the key, and ends its group.
    pub fn finish(
        &mut self,
        key: &[u8],
        status: Status,
        counts: &mut Counts,
        out: &mut Output,
    ) -> Result<()> {
        counts.keys[status as usize] += 1;
        for column in &self.details.changed {
            counts.changed[*column] += 1;
        }
        self.details.write(&mut self.encoded_details);
        out.finish(key, status as u8, &self.encoded_details)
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
