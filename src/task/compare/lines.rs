//! Writes the rows of a key that did not cancel, side by side in lines.

use super::details::write_columns;
use super::pairs::{self, MOST_BYTES_PAIRED_BY_LIKENESS, MOST_ROWS_PAIRED_BY_LIKENESS};
use super::{Compare, Status};
use crate::engine::{KeyRows, Output, RankedRow, StoredRow};
use crate::error::Result;
use crate::schema::Schema;
use crate::value::{read_amount, read_date};
use crate::workers::WorkerPool;

pub struct LineWriter<'a> {
    schema: &'a Schema,
    options: &'a Compare,
    pool: &'a WorkerPool,
    /// The columns that differ on any line of the last key, in order.
    pub changed_in_key: Vec<usize>,
    /// Whether every line of the last key is within tolerance.
    pub is_all_tolerated: bool,
    /// Some cells have differed only because a sample showed their column to be text.
    pub leaned_on_sample: bool,
    changed_in_line: Vec<usize>,
    note: Vec<u8>,
}

/// A ranked row that does not depend on a cursor.
struct CopiedRow {
    rank: Vec<u8>,
    line: u64,
    bytes: Vec<u8>,
}

impl CopiedRow {
    fn new(RankedRow { rank, row }: RankedRow) -> CopiedRow {
        CopiedRow {
            rank: rank.to_vec(),
            line: row.line,
            bytes: row.bytes.to_vec(),
        }
    }

    fn ranked(&self) -> RankedRow<'_> {
        let row = StoredRow {
            line: self.line,
            bytes: &self.bytes,
        };
        RankedRow {
            rank: &self.rank,
            row,
        }
    }
}

impl<'a> LineWriter<'a> {
    pub fn new(schema: &'a Schema, options: &'a Compare, pool: &'a WorkerPool) -> LineWriter<'a> {
        LineWriter {
            schema,
            options,
            pool,
            changed_in_key: Vec::new(),
            is_all_tolerated: true,
            leaned_on_sample: false,
            changed_in_line: Vec::new(),
            note: Vec::new(),
        }
    }

    /// Pairs a key's ranked rows, and writes a line for each pair and for each row without one.
    pub fn write(&mut self, rows: &KeyRows, out: &mut Output) -> Result<()> {
        self.changed_in_key.clear();
        self.is_all_tolerated = true;
        if let Some(line) = rows.as_one_line() {
            return self.write_line(line, out);
        }
        let mut most_rows = 0;
        let mut most_bytes = 0;
        for source in 0..rows.sources() {
            most_rows = most_rows.max(rows.count(source));
            most_bytes = most_bytes.max(rows.bytes(source));
        }
        let has_choice = most_rows > 1 && rows.sources_with_rows() > 1 && !self.options.group;
        let is_small = most_rows <= MOST_ROWS_PAIRED_BY_LIKENESS
            && most_bytes <= MOST_BYTES_PAIRED_BY_LIKENESS;
        if has_choice && is_small {
            self.write_by_likeness(rows, out)
        } else {
            self.write_in_order(rows, most_rows, out)
        }
    }

    fn write_by_likeness(&mut self, rows: &KeyRows, out: &mut Output) -> Result<()> {
        let mut sides = Vec::new();
        for cursor in rows.cursors()? {
            let mut side = Vec::new();
            cursor.each(|row| {
                side.push(CopiedRow::new(row));
                Ok(())
            })?;
            sides.push(side);
        }
        let ranks: Vec<Vec<&[u8]>> = sides
            .iter()
            .map(|side| side.iter().map(|row| &row.rank[..]).collect())
            .collect();
        for positions in pairs::by_likeness(self.schema, &ranks) {
            let row_of = |source: usize| Some((source, sides[source][positions[source]?].ranked()));
            self.write_line((0..sides.len()).filter_map(row_of), out)?;
        }
        Ok(())
    }

    fn write_in_order(&mut self, rows: &KeyRows, lines: u64, out: &mut Output) -> Result<()> {
        let mut cursors = rows.cursors()?;
        for _ in 0..lines {
            self.pool.check()?;
            let row_of = |source: usize| Some((source, cursors[source].current()?));
            self.write_line((0..cursors.len()).filter_map(row_of), out)?;
            for cursor in &mut cursors {
                if cursor.current().is_some() {
                    cursor.advance()?;
                }
            }
        }
        Ok(())
    }

    /// Judges and writes one line, given each of its rows with its source.
    fn write_line<'r>(
        &mut self,
        rows: impl Iterator<Item = (usize, RankedRow<'r>)> + Clone,
        out: &mut Output,
    ) -> Result<()> {
        let ranks = rows.clone().map(|(source, ranked)| (source, ranked.rank));
        let status = if self.options.group {
            Status::Changed
        } else {
            pairs::judge_line(self.schema, ranks.clone(), &mut self.changed_in_line)
        };
        self.is_all_tolerated &= status == Status::Tolerated;
        let mut is_text_by_sample = false;
        for at in &self.changed_in_line {
            pairs::insert_in_order(&mut self.changed_in_key, *at);
            if let Some(column) = self.schema.columns.get(*at) {
                is_text_by_sample |= column.text_by_sample;
            }
        }
        if is_text_by_sample && !self.leaned_on_sample {
            self.leaned_on_sample = differ_in_spelling(self.schema, ranks.map(|(_, rank)| rank));
        }
        self.note.clear();
        write_columns(&self.changed_in_line, &mut self.note);
        let rows = rows.map(|(source, ranked)| (source, ranked.row));
        out.line(status as u8, &self.note, rows)
    }
}

/// Whether some cells that differ between these canonical rows would be equal as amounts or dates.
fn differ_in_spelling<'r>(schema: &Schema, mut rows: impl Iterator<Item = &'r [u8]>) -> bool {
    let first = rows.next().unwrap_or_default();
    for row in rows {
        for difference in pairs::differences(schema, first, row) {
            if are_one_amount(difference.ours, difference.theirs)
                || may_be_one_date(difference.ours, difference.theirs)
            {
                return true;
            }
        }
    }
    false
}

fn are_one_amount(ours: &[u8], theirs: &[u8]) -> bool {
    let amount = |cell| read_amount(cell, Default::default()).map(|written| written.amount);
    amount(ours).is_some_and(|ours| amount(theirs) == Some(ours))
}

/// Whether two cells are one date, with their days, months and years in any order.
fn may_be_one_date(ours: &[u8], theirs: &[u8]) -> bool {
    let (Some(ours), Some(theirs)) = (read_date(ours), read_date(theirs)) else {
        return false;
    };
    let mut our_readings = ours.orders.iter();
    our_readings.any(|reading| reading.is_some() && theirs.orders.contains(reading))
}
