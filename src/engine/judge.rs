//! What a task gives the engine: a judge that decides what becomes of each key.

use super::cancelling::{Cancelled, Cancelling, Divider, Encoded, write_set};
use super::group::GroupWriter;
use super::identical::IdenticalRows;
use super::key_rows::{KeyBuffers, KeyRows, SourceRow, StoredRow};
use super::record_list::{RecordList, Sink};
use super::spill::SpillFile;
use crate::error::Result;
use crate::workers::WorkerPool;

/// Beyond this many rows, a key that is nearly identical would be hashed twice for little gain.
const MOST_ROWS_TESTED_WHOLE: usize = 64;

/// Decides what becomes of each key. Every worker has its own, and keys come in no fixed order.
pub trait Judge: Send {
    /// Gives the verdict on one key: counts it, and writes a group to `out` if it is to be kept.
    fn judge(&mut self, key: &[u8], rows: &mut KeyRows, out: &mut Output) -> Result<()>;

    /// Appends a row's rank: the bytes that order it among the rows of its key and source.
    ///
    /// The rows of a key in memory are ranked only if the verdict calls [`KeyRows::rank`]. Those of
    /// a larger key are ranked beforehand, to be sorted on disk.
    fn rank(&mut self, _row: SourceRow, _out: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    /// Returns the start of a rank that decides whether rows cancel.
    fn deciding_part<'r>(&self, rank: &'r [u8]) -> &'r [u8] {
        rank
    }

    /// Whether the engine may take its shortcut, and pass a key whose rows are the same bytes in
    /// every source to [`Judge::count_identical`] instead of [`Judge::judge`].
    ///
    /// That is sound if the sources are read alike, so that rows with the same bytes have the same
    /// key and meaning, and if the verdict would keep nothing of such a key.
    fn skips_identical(&self) -> bool {
        false
    }

    /// Whether and how the engine may take the rows that cancel out of a key, and hand them over
    /// as [`KeyRows::cancelled`]. It need not take out all of them, or any.
    fn cancelling(&self) -> Option<Cancelling> {
        None
    }

    /// Adds a set of rows that cancel to its tally. They come source by source.
    fn count_set(&mut self, _set: &[SourceRow]) -> Result<()> {
        Ok(())
    }

    /// Appends its tally of the sets since the last call, unless there has been none.
    fn take_tally(&mut self, _out: &mut Vec<u8>) {}

    /// Counts a key that the shortcut has dealt with, just as the verdict would have. `line` is
    /// that of any of its rows in the first source.
    fn count_identical(&mut self, _key: &[u8], _line: u64) -> Result<()> {
        Ok(())
    }
}

/// Takes the groups that a judge keeps: first a group's lines, and then its key.
pub struct Output<'a, 's> {
    writer: &'a mut GroupWriter<'s>,
    sink: &'a mut dyn Sink,
}

impl Output<'_, '_> {
    /// Adds a line with at most one row from each source, in the order of the sources.
    #[inline]
    pub fn line<'r>(
        &mut self,
        class: u8,
        note: &[u8],
        rows: impl IntoIterator<Item = (usize, StoredRow<'r>)>,
    ) -> Result<()> {
        self.writer.line(class, note, rows)
    }

    /// Keeps the lines so far as one group. A verdict may keep several.
    ///
    /// After a grouping, the store is in the order of the keys given here. After a merge, it is in
    /// the order of the keys that were judged.
    #[inline]
    pub fn finish(&mut self, key: &[u8], class: u8, details: &[u8]) -> Result<()> {
        self.writer.finish(key, class, details, self.sink)
    }

    /// See [`GroupWriter::finish_in_series`]. The verdict must end the series.
    #[inline]
    pub fn finish_in_series(&mut self, key: &[u8], class: u8, details: &[u8]) -> Result<()> {
        self.writer.finish_in_series(key, class, details, self.sink)
    }

    pub fn end_series(&mut self) -> Result<()> {
        self.writer.end_series(self.sink)
    }
}

/// One worker's judge, with the buffers in which keys are shown to it.
pub struct JudgeRunner<'s, J> {
    pub judge: J,
    pub sources: usize,
    /// Whether the shortcut for identical rows is in use.
    pub skips_identical: bool,
    pub cancelling: Option<Cancelling>,
    identical: IdenticalRows,
    pub(super) divider: Divider,
    /// The current key's sets that cancel.
    sets: Vec<u8>,
    tally: Vec<u8>,
    buffers: KeyBuffers,
    writer: GroupWriter<'s>,
}

impl<'s, J: Judge> JudgeRunner<'s, J> {
    /// The lines of large groups go to `lines`.
    pub fn new(judge: J, sources: usize, lines: &'s SpillFile, pool: &WorkerPool) -> Self {
        JudgeRunner {
            skips_identical: pool.allows_shortcut && judge.skips_identical(),
            cancelling: judge.cancelling().filter(|_| pool.allows_shortcut),
            judge,
            sources,
            identical: IdenticalRows::default(),
            divider: Divider::default(),
            sets: Vec::new(),
            tally: Vec::new(),
            buffers: KeyBuffers::default(),
            writer: GroupWriter::new(lines, pool.page_bytes()),
        }
    }

    /// Judges a key whose rows are in memory, source by source.
    #[inline]
    pub fn judge_in_memory(
        &mut self,
        key: &[u8],
        rows: &[SourceRow],
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let is_tested_whole = rows.len() <= MOST_ROWS_TESTED_WHOLE || self.cancelling.is_none();
        if self.skips_identical
            && is_tested_whole
            && self.identical.in_every_source(rows, self.sources)
        {
            return self.judge.count_identical(key, rows[0].line);
        }
        if let Some(cancelling) = self.cancelling
            && cancelling.is_worthwhile(rows.len(), self.sources)
        {
            return self.divide_and_judge(key, rows, cancelling, sink);
        }
        let mut rows = KeyRows::of_slice(rows, self.sources, &mut self.buffers);
        let writer = &mut self.writer;
        self.judge
            .judge(key, &mut rows, &mut Output { writer, sink })
    }

    fn divide_and_judge(
        &mut self,
        key: &[u8],
        rows: &[SourceRow],
        cancelling: Cancelling,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        self.sets.clear();
        let rest = self
            .divider
            .divide(rows, self.sources, cancelling, &mut self.judge, |set| {
                write_set(set, &mut self.sets);
                Ok(())
            })?;
        let mut rows = KeyRows::of_slice(&rest, self.sources, &mut self.buffers);
        self.tally.clear();
        self.judge.take_tally(&mut self.tally);
        rows.cancelled = Cancelled {
            tallies: Encoded::InMemory(&self.tally),
            sets: Encoded::InMemory(&self.sets),
        };
        let writer = &mut self.writer;
        self.judge
            .judge(key, &mut rows, &mut Output { writer, sink })
    }

    /// Judges a key whose rows are ranked already, in one list for each source. The two lists
    /// after those have the tallies and the rows of the sets that cancel.
    pub fn judge_listed(
        &mut self,
        key: &[u8],
        lists: &[RecordList],
        sink: &mut dyn Sink,
    ) -> Result<()> {
        // A judge may have a way of its own for the usual key, and no result depends on the budget.
        if lists[self.sources].count() == 0 && lists.iter().all(|list| list.count() <= 1) {
            let cursors = lists
                .iter()
                .map(RecordList::cursor)
                .collect::<Result<Vec<_>>>()?;
            let mut rows = Vec::new();
            for (source, cursor) in cursors.iter().enumerate() {
                if let Some((_, row)) = cursor.current() {
                    let StoredRow { line, bytes } = StoredRow::read(row);
                    rows.push(SourceRow {
                        source,
                        line,
                        bytes,
                    });
                }
            }
            return self.judge_in_memory(key, &rows, sink);
        }
        let mut rows = KeyRows::of_lists(&lists[..self.sources]);
        rows.cancelled = Cancelled {
            tallies: Encoded::Listed(&lists[self.sources]),
            sets: Encoded::Listed(&lists[self.sources + 1]),
        };
        let writer = &mut self.writer;
        self.judge
            .judge(key, &mut rows, &mut Output { writer, sink })
    }
}
