//! Writes the rows of a key that did not cancel, side by side in lines.

use super::details::write_columns;
use super::pairs::{self, MOST_BYTES_PAIRED_BY_LIKENESS, MOST_ROWS_PAIRED_BY_LIKENESS};
use super::verdict::LineVerdict;
use super::{Compare, Status};
use crate::engine::{KeyRows, Output, RankedRow, RowCursor, StoredRow};
use crate::error::Result;
use crate::schema::Schema;

use crate::workers::WorkerPool;

pub struct LineWriter<'a> {
    schema: &'a Schema,
    options: &'a Compare,
    pool: &'a WorkerPool,
    /// The columns that differ on any line of the last key, in order.
    pub changed_in_key: Vec<usize>,
    /// Whether every line of the last key is within tolerance.
    pub is_all_tolerated: bool,
    pub verdict: LineVerdict,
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
            verdict: LineVerdict::default(),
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
            self.write_small_key(rows, out)
        } else if has_choice && self.has_tolerance() {
            self.write_by_exact_cells(rows, out)
        } else {
            self.write_in_order(rows, most_rows, out)
        }
    }

    fn has_tolerance(&self) -> bool {
        self.schema.exact_column_count() < self.schema.compared.len() && !self.options.by_total
    }

    fn write_small_key(&mut self, rows: &KeyRows, out: &mut Output) -> Result<()> {
        let mut sides = Vec::new();
        for cursor in rows.cursors()? {
            let mut side = Vec::new();
            cursor.each(|row| {
                side.push(CopiedRow::new(row));
                Ok(())
            })?;
            // Stored Reviewed marks rest on this order of the lines.
            if self.has_tolerance() {
                side.sort_by(|a, b| {
                    let cells = |row| pairs::cells_by_column(self.schema, row);
                    cells(&a.rank).cmp(&cells(&b.rank))
                });
            }
            sides.push(side);
        }
        self.write_by_likeness(&sides, out)
    }

    /// Pairs a large key's rows among those that agree in every column without a tolerance. In
    /// plain order, one missing row or one amount that crosses another would mispair the rest.
    fn write_by_exact_cells(&mut self, rows: &KeyRows, out: &mut Output) -> Result<()> {
        let count = self.schema.exact_column_count();
        let mut cursors = rows.cursors()?;
        loop {
            self.pool.check()?;
            let current = cursors.iter().filter_map(RowCursor::current);
            let least = current.map(|row| pairs::first_cells(row.rank, count)).min();
            let Some(exact_cells) = least.map(<[u8]>::to_vec) else {
                return Ok(());
            };
            let mut sides = Vec::new();
            for cursor in &mut cursors {
                sides.push(take_rows_starting_with(cursor, &exact_cells)?);
            }
            self.write_by_likeness(&sides, out)?;
        }
    }

    fn write_by_likeness(&mut self, sides: &[Vec<CopiedRow>], out: &mut Output) -> Result<()> {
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
        self.verdict.start_line();
        let mut status = Status::Changed;
        let mut others = rows.clone();
        if !self.options.group
            && let Some((first_source, first)) = others.next()
        {
            let mut sources = 1;
            for (_, other) in others {
                sources += 1;
                for difference in pairs::differences(self.schema, first.rank, other.rank) {
                    self.verdict.add(difference, self.schema);
                }
            }
            status = self.verdict.status(first_source, sources, self.schema);
        }
        self.is_all_tolerated &= status == Status::Tolerated;
        for column in &self.verdict.changed {
            pairs::insert_in_order(&mut self.changed_in_key, *column);
        }
        self.note.clear();
        write_columns(&self.verdict.changed, &mut self.note);
        let rows = rows.map(|(source, ranked)| (source, ranked.row));
        out.line(status as u8, &self.note, rows)
    }
}

/// Takes the next rows whose ranks start so, as many as are paired by likeness at once.
fn take_rows_starting_with(cursor: &mut RowCursor, start: &[u8]) -> Result<Vec<CopiedRow>> {
    let mut rows = Vec::new();
    let mut bytes = 0;
    while let Some(row) = cursor.current()
        && row.rank.starts_with(start)
        && (rows.len() as u64) < MOST_ROWS_PAIRED_BY_LIKENESS
        && bytes < MOST_BYTES_PAIRED_BY_LIKENESS
    {
        bytes += row.row.bytes.len() as u64;
        rows.push(CopiedRow::new(row));
        cursor.advance()?;
    }
    Ok(rows)
}
