//! Hands one key's rows to a judge.

use std::ops::Range;

use super::batch::SourceRow;
use super::group::GroupWriter;
use super::record_list::{RecordList, Sink};
use super::spill::SpillFile;
use crate::error::Result;
use crate::workers::WorkerPool;

/// Decides what becomes of each key. Every worker has its own.
pub trait Judge: Send {
    /// Whether rows with the same bytes have the same key, and a key whose rows are the same bytes in
    /// every source is never kept. Most such keys then come to [`Judge::count_twins`] alone.
    fn drops_twins(&self) -> bool {
        false
    }

    fn count_twins(&mut self, _key: &[u8]) -> Result<()> {
        Ok(())
    }

    /// A shortcut: if it is plain that nothing of this key will be kept, counts the key and says
    /// so. The rows come source by source. It is not asked about keys too large for memory.
    fn dismiss(&mut self, key: &[u8], rows: &[SourceRow]) -> Result<bool>;

    /// Another shortcut, for a key with at most one row from each source: does all that
    /// [`Judge::settle`] would and says so, or nothing.
    fn settle_singles(
        &mut self,
        _key: &[u8],
        _rows: &[SourceRow],
        _out: &mut GroupWriter,
        _sink: &mut dyn Sink,
    ) -> Result<bool> {
        Ok(false)
    }

    /// Appends what orders this row among those of its key.
    fn rank(&mut self, row: SourceRow, out: &mut Vec<u8>) -> Result<()>;

    /// Counts the key, and writes a group to `sink` if it is kept. Each side holds one source's
    /// rows as (rank, [`StoredRow`]), ordered by rank, then bytes, then line.
    fn settle(
        &mut self,
        key: &[u8],
        sides: &[RecordList],
        out: &mut GroupWriter,
        sink: &mut dyn Sink,
    ) -> Result<()>;
}

/// A row that has left its block.
#[derive(Debug, Clone, Copy)]
pub struct StoredRow<'a> {
    pub line: u64,
    pub bytes: &'a [u8],
}

impl<'a> StoredRow<'a> {
    #[inline]
    pub fn write(self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.bytes);
        out.extend_from_slice(&self.line.to_be_bytes());
    }

    #[inline]
    pub fn read(value: &'a [u8]) -> StoredRow<'a> {
        let (bytes, line) = value
            .split_last_chunk()
            .expect("a stored row ends in its line");
        StoredRow {
            line: u64::from_be_bytes(*line),
            bytes,
        }
    }
}

/// What a key in memory takes for each row, beyond two more copies of its bytes.
pub const SETTLING_BYTES_PER_ROW: usize = 160;

pub struct Settler<'s, J> {
    pub judge: J,
    pub sides: Vec<RecordList<'s>>,
    writer: GroupWriter<'s>,
    scratch: Vec<u8>,
    /// Each row's source, and where its rank and its stored form are in the scratch.
    ranked: Vec<(usize, Range<usize>, Range<usize>)>,
}

impl<'s, J: Judge> Settler<'s, J> {
    pub fn new(
        judge: J,
        sources: usize,
        result: &'s SpillFile,
        spare: &'s SpillFile,
        pool: &WorkerPool,
    ) -> Settler<'s, J> {
        let sides = (0..sources)
            .map(|_| RecordList::new(spare, pool.page_bytes()))
            .collect();
        Settler {
            judge,
            sides,
            writer: GroupWriter::new(result, pool.page_bytes()),
            scratch: Vec::new(),
            ranked: Vec::new(),
        }
    }

    /// `rows` come source by source.
    #[inline(always)]
    pub fn take(&mut self, key: &[u8], rows: &[SourceRow], sink: &mut impl Sink) -> Result<()> {
        if self.judge.dismiss(key, rows)? {
            Ok(())
        } else {
            self.rank_and_settle(key, rows, sink)
        }
    }

    #[inline(never)]
    fn rank_and_settle(
        &mut self,
        key: &[u8],
        rows: &[SourceRow],
        sink: &mut dyn Sink,
    ) -> Result<()> {
        if rows.is_sorted_by(|a, b| a.source < b.source)
            && self
                .judge
                .settle_singles(key, rows, &mut self.writer, sink)?
        {
            return Ok(());
        }
        self.scratch.clear();
        self.ranked.clear();
        for row in rows {
            let start = self.scratch.len();
            self.judge.rank(*row, &mut self.scratch)?;
            let middle = self.scratch.len();
            row.stored().write(&mut self.scratch);
            self.ranked
                .push((row.source, start..middle, middle..self.scratch.len()));
        }
        let parts = |(source, rank, row): &(usize, Range<usize>, Range<usize>)| {
            (
                *source,
                &self.scratch[rank.clone()],
                &self.scratch[row.clone()],
            )
        };
        self.ranked.sort_unstable_by(|a, b| parts(a).cmp(&parts(b)));
        for (source, rank, row) in self.ranked.iter().map(parts) {
            self.sides[source].push(rank, row)?;
        }
        self.settle_sides(key, sink)
    }

    /// Settles a key whose rows have been put on the sides, and empties them.
    pub fn settle_sides(&mut self, key: &[u8], sink: &mut dyn Sink) -> Result<()> {
        self.judge
            .settle(key, &self.sides, &mut self.writer, sink)?;
        self.sides.iter_mut().for_each(RecordList::clear);
        Ok(())
    }
}
