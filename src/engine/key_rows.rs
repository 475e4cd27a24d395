//! The rows of one key, as a judge sees them.
//!
//! Nearly every key is small, and its rows are left where they were read. A key that is too large
//! for memory has been sorted on disk. [`KeyRows`] hides the difference.

use std::cmp::Ordering;
use std::ops::Range;

use super::cancelling::Cancelled;
use super::encoding::RECORD_HEADER_BYTES;
use super::judge::Judge;
use super::record_list::{Cursor, RecordList};
use crate::error::Result;

/// A row's bytes, with the source and the line that they come from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SourceRow<'a> {
    pub source: usize,
    pub line: u64,
    pub bytes: &'a [u8],
}

impl<'a> SourceRow<'a> {
    #[inline]
    pub fn stored(&self) -> StoredRow<'a> {
        StoredRow {
            line: self.line,
            bytes: self.bytes,
        }
    }
}

/// A row whose source is known from where it is stored.
#[derive(Debug, Clone, Copy)]
pub struct StoredRow<'a> {
    pub line: u64,
    pub bytes: &'a [u8],
}

impl<'a> StoredRow<'a> {
    /// The length of the encoded row.
    #[inline]
    pub(super) fn length(self) -> usize {
        self.bytes.len() + size_of::<u64>()
    }

    /// Appends the row in an encoding that sorts by its bytes, and then by its line.
    #[inline]
    pub fn write(self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.bytes);
        out.extend_from_slice(&self.line.to_be_bytes());
    }

    #[inline]
    pub fn read(encoded: &'a [u8]) -> StoredRow<'a> {
        let (bytes, line) = encoded
            .split_last_chunk()
            .expect("a stored row ends in its line");
        StoredRow {
            line: u64::from_be_bytes(*line),
            bytes,
        }
    }

    /// Orders rows as their encodings sort on disk, so that no result depends on the budget.
    fn cmp_encoded(self, other: StoredRow) -> Ordering {
        let shared = self.bytes.len().min(other.bytes.len());
        self.bytes[..shared]
            .cmp(&other.bytes[..shared])
            .then_with(|| self.encoded_from(shared).cmp(other.encoded_from(shared)))
    }

    fn encoded_from(self, start: usize) -> impl Iterator<Item = u8> {
        let bytes = self.bytes[start..].iter().copied();
        bytes.chain(self.line.to_be_bytes())
    }
}

/// A row with what [`Judge::rank`] made of it.
#[derive(Debug, Clone, Copy)]
pub struct RankedRow<'a> {
    pub rank: &'a [u8],
    pub row: StoredRow<'a>,
}

/// What is worked out about a key's rows in memory. The next key uses the buffers again.
#[derive(Default)]
pub struct KeyBuffers {
    /// For each source, the positions of its rows.
    positions: Vec<Range<usize>>,
    /// The rows' ranks, end to end.
    ranks: Vec<u8>,
    /// Source by source, like the rows. Empty until they are ranked.
    order: Vec<RankEntry>,
}

struct RankEntry {
    /// The row's position among those of its key.
    position: usize,
    /// Where its rank is in [`KeyBuffers::ranks`].
    rank: Range<usize>,
}

impl RankEntry {
    #[inline]
    fn ranked_row<'a>(&self, rows: &[SourceRow<'a>], ranks: &'a [u8]) -> RankedRow<'a> {
        RankedRow {
            rank: &ranks[self.rank.clone()],
            row: rows[self.position].stored(),
        }
    }
}

/// Estimates the memory that it takes to judge a key in memory: room for the rows' ranks and for a
/// copy of them, and for the lists that point to each row.
pub fn bytes_to_judge(rows: usize, row_bytes: usize) -> usize {
    const BYTES_PER_ROW: usize = 160;
    2 * row_bytes + rows * BYTES_PER_ROW
}

/// All rows of one key, from every source.
pub struct KeyRows<'a> {
    /// What has been taken out for a judge that asks for it. No method looks at these rows.
    pub cancelled: Cancelled<'a>,
    sources: usize,
    sources_with_rows: usize,
    storage: Storage<'a>,
}

enum Storage<'a> {
    Slice {
        /// Source by source.
        rows: &'a [SourceRow<'a>],
        buffers: &'a mut KeyBuffers,
    },
    Lists(&'a [RecordList<'a>]),
}

impl<'a> KeyRows<'a> {
    /// Takes rows that come source by source.
    #[inline]
    pub(super) fn of_slice(
        rows: &'a [SourceRow<'a>],
        sources: usize,
        buffers: &'a mut KeyBuffers,
    ) -> KeyRows<'a> {
        buffers.positions.clear();
        buffers.ranks.clear();
        buffers.order.clear();
        let mut sources_with_rows = 0;
        let mut end = 0;
        for source in 0..sources {
            let start = end;
            while end < rows.len() && rows[end].source == source {
                end += 1;
            }
            buffers.positions.push(start..end);
            sources_with_rows += usize::from(end > start);
        }
        KeyRows {
            cancelled: Cancelled::default(),
            sources,
            sources_with_rows,
            storage: Storage::Slice { rows, buffers },
        }
    }

    /// Takes one list for each source, filled by [`RecordList::push_row`] in ranked order.
    pub fn of_lists(lists: &'a [RecordList<'a>]) -> KeyRows<'a> {
        KeyRows {
            cancelled: Cancelled::default(),
            sources: lists.len(),
            sources_with_rows: lists.iter().filter(|list| list.count() > 0).count(),
            storage: Storage::Lists(lists),
        }
    }

    /// The number of sources, whether or not they have this key.
    #[inline]
    pub fn sources(&self) -> usize {
        self.sources
    }

    /// Returns the number of rows that a source has.
    #[inline]
    pub fn count(&self, source: usize) -> u64 {
        match &self.storage {
            Storage::Slice { buffers, .. } => buffers.positions[source].len() as u64,
            Storage::Lists(lists) => lists[source].count(),
        }
    }

    /// Returns the number of sources that have any rows.
    #[inline]
    pub fn sources_with_rows(&self) -> usize {
        self.sources_with_rows
    }

    /// Returns the bytes that a source's rows take in a list, with any ranks that they have.
    pub fn bytes(&self, source: usize) -> u64 {
        match &self.storage {
            Storage::Slice { rows, buffers } => {
                let mut bytes = 0;
                for position in buffers.positions[source].clone() {
                    bytes += RECORD_HEADER_BYTES + rows[position].stored().length();
                    if let Some(entry) = buffers.order.get(position) {
                        bytes += entry.rank.len();
                    }
                }
                bytes as u64
            }
            Storage::Lists(lists) => lists[source].bytes(),
        }
    }

    /// Returns the rows source by source, and otherwise in no fixed order, if they are in memory.
    #[inline]
    pub fn as_slice(&self) -> Option<&'a [SourceRow<'a>]> {
        match self.storage {
            Storage::Slice { rows, .. } => Some(rows),
            Storage::Lists(_) => None,
        }
    }

    /// Visits a source's rows in no fixed order. They need not be ranked.
    #[inline]
    pub fn each(
        &self,
        source: usize,
        mut visit: impl FnMut(StoredRow) -> Result<()>,
    ) -> Result<()> {
        match &self.storage {
            Storage::Slice { rows, buffers } => {
                for row in &rows[buffers.positions[source].clone()] {
                    visit(row.stored())?;
                }
                Ok(())
            }
            Storage::Lists(lists) => lists[source]
                .cursor()?
                .each(|_, row| visit(StoredRow::read(row))),
        }
    }

    /// Ranks the rows, unless that has been done. Only then are there cursors.
    pub fn rank(&mut self, judge: &mut impl Judge) -> Result<()> {
        let Storage::Slice { rows, buffers } = &mut self.storage else {
            return Ok(());
        };
        let KeyBuffers {
            positions,
            ranks,
            order,
        } = buffers;
        if !order.is_empty() {
            return Ok(());
        }
        for (position, row) in rows.iter().enumerate() {
            let start = ranks.len();
            judge.rank(*row, ranks)?;
            let rank = start..ranks.len();
            order.push(RankEntry { position, rank });
        }
        for of_one_source in positions {
            order[of_one_source.clone()].sort_unstable_by(|a, b| {
                ranks[a.rank.clone()]
                    .cmp(&ranks[b.rank.clone()])
                    .then_with(|| {
                        rows[a.position]
                            .stored()
                            .cmp_encoded(rows[b.position].stored())
                    })
            });
        }
        Ok(())
    }

    /// Returns each ranked row with its source, if they are in memory and no source has several.
    ///
    /// That is the usual key, and it needs no cursors. Panics unless the rows are ranked.
    #[inline]
    pub fn as_one_line(&self) -> Option<impl Iterator<Item = (usize, RankedRow<'_>)> + Clone> {
        let Storage::Slice { rows, buffers } = &self.storage else {
            return None;
        };
        assert!(buffers.order.len() == rows.len(), "the rows are not ranked");
        if rows.len() > self.sources_with_rows {
            return None;
        }
        Some(buffers.order.iter().map(|entry| {
            let source = rows[entry.position].source;
            (source, entry.ranked_row(rows, &buffers.ranks))
        }))
    }

    /// Returns a cursor over a source's rows in ranked order: by rank, then bytes, then line.
    ///
    /// Panics unless [`KeyRows::rank`] has been called.
    #[inline]
    pub fn cursor(&self, source: usize) -> Result<RowCursor<'_>> {
        let position = match &self.storage {
            Storage::Slice { rows, buffers } => {
                assert!(buffers.order.len() == rows.len(), "the rows are not ranked");
                CursorPosition::Slice {
                    rows,
                    ranks: &buffers.ranks,
                    remaining: &buffers.order[buffers.positions[source].clone()],
                }
            }
            Storage::Lists(lists) => CursorPosition::List(lists[source].cursor()?),
        };
        Ok(RowCursor(position))
    }

    /// Returns a cursor for each source.
    #[inline]
    pub fn cursors(&self) -> Result<Vec<RowCursor<'_>>> {
        let mut cursors = Vec::with_capacity(self.sources);
        for source in 0..self.sources {
            cursors.push(self.cursor(source)?);
        }
        Ok(cursors)
    }
}

/// Stands on one row of a source, or past the last.
pub struct RowCursor<'a>(CursorPosition<'a>);

enum CursorPosition<'a> {
    Slice {
        rows: &'a [SourceRow<'a>],
        ranks: &'a [u8],
        remaining: &'a [RankEntry],
    },
    List(Cursor<'a>),
}

impl RowCursor<'_> {
    #[inline]
    pub fn current(&self) -> Option<RankedRow<'_>> {
        match &self.0 {
            CursorPosition::Slice {
                rows,
                ranks,
                remaining,
            } => Some(remaining.first()?.ranked_row(rows, ranks)),
            CursorPosition::List(cursor) => {
                let (rank, row) = cursor.current()?;
                let row = StoredRow::read(row);
                Some(RankedRow { rank, row })
            }
        }
    }

    /// Moves on from the current row, of which there must be one.
    #[inline]
    pub fn advance(&mut self) -> Result<()> {
        match &mut self.0 {
            CursorPosition::Slice { remaining, .. } => {
                *remaining = &remaining[1..];
                Ok(())
            }
            CursorPosition::List(cursor) => cursor.advance(),
        }
    }

    /// Visits the remaining rows.
    #[inline]
    pub fn each(mut self, mut visit: impl FnMut(RankedRow) -> Result<()>) -> Result<()> {
        while let Some(row) = self.current() {
            visit(row)?;
            self.advance()?;
        }
        Ok(())
    }
}
