//! Counts the cells that are equal only by value, as `10.0` and `10.00` are.
//!
//! Among a key's equal rows, cells that are written alike go with each other first, and only the
//! rest count. So the count does not depend on the order of the rows, and rows with the same bytes
//! in every source add nothing to it.

use std::hash::{BuildHasher, Hasher};

use super::rank::canonical_part;
use crate::engine::{KeyRows, RowCursor, SourceRow};
use crate::error::Result;
use crate::format::{Cells, Splitter};
use crate::reading::Kind;
use crate::schema::{PairedColumn, Schema};
use crate::workers::WorkerPool;

/// How a row writes its value in one column. It is a hash, since it is only ever compared.
#[derive(Clone, Copy, PartialEq)]
pub struct Spelling(u64);

impl Spelling {
    #[inline]
    pub fn of(column: &PairedColumn, source: usize, cells: &Cells) -> Spelling {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        if let Some(value_cells) = column.value_cells(source) {
            for position in value_cells.columns() {
                let text = cells.value(position);
                hasher.write_usize(text.len());
                hasher.write(&text);
            }
        }
        Spelling(hasher.finish())
    }
}

/// How many rows of one source have one spelling.
struct SpellingCount {
    source: usize,
    spelling: Spelling,
    rows: u64,
}

/// The spellings of one value in one column. There are only ever a few.
struct ColumnSpellings {
    position: usize,
    counts: Vec<SpellingCount>,
}

impl ColumnSpellings {
    fn add(&mut self, source: usize, spelling: Spelling) {
        for count in &mut self.counts {
            if count.source == source && count.spelling == spelling {
                count.rows += 1;
                return;
            }
        }
        self.counts.push(SpellingCount {
            source,
            spelling,
            rows: 1,
        });
    }

    /// Returns how many of the first source's cells every other source writes alike.
    fn written_alike(&self, sources: usize) -> u64 {
        let mut alike = 0;
        for ours in self.counts.iter().filter(|count| count.source == 0) {
            let mut holders = 0;
            let mut fewest_rows = ours.rows;
            for count in &self.counts {
                if count.spelling == ours.spelling {
                    holders += 1;
                    fewest_rows = fewest_rows.min(count.rows);
                }
            }
            if holders == sources {
                alike += fewest_rows;
            }
        }
        alike
    }
}

/// One worker's means to count the cells of a key that are equal only by value.
pub struct SpellingCounter<'a> {
    schema: &'a Schema,
    pool: &'a WorkerPool,
    /// The columns that are compared by value.
    columns: Vec<ColumnSpellings>,
    splitter: Splitter,
    rank: Vec<u8>,
}

impl<'a> SpellingCounter<'a> {
    pub fn new(schema: &'a Schema, pool: &'a WorkerPool) -> SpellingCounter<'a> {
        let mut columns = Vec::new();
        for &position in schema.key.iter().chain(&schema.compared) {
            if schema.columns[position].kind != Kind::Text {
                let counts = Vec::new();
                columns.push(ColumnSpellings { position, counts });
            }
        }
        SpellingCounter {
            schema,
            pool,
            columns,
            splitter: Splitter::default(),
            rank: Vec::new(),
        }
    }

    /// Counts among a key's ranked rows that cancel. It adds to `by_column`, and returns whether it
    /// found any.
    pub fn count_in_cancelled(&mut self, rows: &KeyRows, by_column: &mut [u64]) -> Result<bool> {
        if self.columns.is_empty() {
            return Ok(false);
        }
        let mut has_found = false;
        let mut cursors = rows.cursors()?;
        while let Some(least_rank) = least_rank(&cursors) {
            self.rank.clear();
            self.rank.extend_from_slice(least_rank);
            self.clear();
            let mut cancelled_rows = u64::MAX;
            for (source, cursor) in cursors.iter_mut().enumerate() {
                cancelled_rows = cancelled_rows.min(self.add_equal_rows(source, cursor)?);
            }
            has_found |= self.add_counts(cancelled_rows, by_column);
        }
        Ok(has_found)
    }

    /// Does the same in a set that the engine has taken out of a key.
    pub fn count_in_set(&mut self, set: &[SourceRow], by_column: &mut [u64]) -> bool {
        if self.columns.is_empty() {
            return false;
        }
        self.clear();
        for row in set {
            self.add_row(row.source, row.bytes);
        }
        self.add_counts((set.len() / self.schema.sides.len()) as u64, by_column)
    }

    /// Takes the rows that have the current rank from a cursor, and returns their number.
    fn add_equal_rows(&mut self, source: usize, cursor: &mut RowCursor) -> Result<u64> {
        let mut rows = 0;
        while let Some(ranked) = cursor.current()
            && canonical_part(ranked.rank) == self.rank
        {
            self.pool.check()?;
            self.add_row(source, ranked.row.bytes);
            rows += 1;
            cursor.advance()?;
        }
        Ok(rows)
    }

    fn clear(&mut self) {
        for column in &mut self.columns {
            column.counts.clear();
        }
    }

    fn add_row(&mut self, source: usize, bytes: &[u8]) {
        let cells = self
            .splitter
            .split(bytes, self.schema.sides[source].row_format);
        for column in &mut self.columns {
            let paired = &self.schema.columns[column.position];
            column.add(source, Spelling::of(paired, source, &cells));
        }
    }

    fn add_counts(&self, paired_rows: u64, by_column: &mut [u64]) -> bool {
        let mut has_found = false;
        for column in &self.columns {
            let cells = paired_rows - column.written_alike(self.schema.sides.len());
            by_column[column.position] += cells;
            has_found |= cells > 0;
        }
        has_found
    }
}

fn least_rank<'c>(cursors: &'c [RowCursor]) -> Option<&'c [u8]> {
    let rows = cursors.iter().filter_map(|cursor| cursor.current());
    rows.map(|ranked| canonical_part(ranked.rank)).min()
}
