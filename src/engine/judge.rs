//! What a task gives the engine: a judge that decides what becomes of each key.

use super::group::GroupWriter;
use super::identical::IdenticalRows;
use super::key_rows::{KeyBuffers, KeyRows, SourceRow, StoredRow};
use super::record_list::{RecordList, Sink};
use super::spill::SpillFile;
use crate::error::Result;
use crate::workers::WorkerPool;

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

    /// Whether the engine may take its shortcut, and pass a key whose rows are the same bytes in
    /// every source to [`Judge::count_identical`] instead of [`Judge::judge`].
    ///
    /// That is sound if the sources are read alike, so that rows with the same bytes have the same
    /// key and meaning, and if the verdict would keep nothing of such a key.
    fn skips_identical(&self) -> bool {
        false
    }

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
}

/// One worker's judge, with the buffers in which keys are shown to it.
pub struct JudgeRunner<'s, J> {
    pub judge: J,
    pub sources: usize,
    /// Whether the shortcut for identical rows is in use.
    pub skips_identical: bool,
    identical: IdenticalRows,
    buffers: KeyBuffers,
    writer: GroupWriter<'s>,
}

impl<'s, J: Judge> JudgeRunner<'s, J> {
    /// The lines of large groups go to `lines`.
    pub fn new(judge: J, sources: usize, lines: &'s SpillFile, pool: &WorkerPool) -> Self {
        JudgeRunner {
            skips_identical: pool.allows_shortcut && judge.skips_identical(),
            judge,
            sources,
            identical: IdenticalRows::default(),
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
        if self.skips_identical && self.identical.in_every_source(rows, self.sources) {
            return self.judge.count_identical(key, rows[0].line);
        }
        let mut rows = KeyRows::of_slice(rows, self.sources, &mut self.buffers);
        let writer = &mut self.writer;
        self.judge
            .judge(key, &mut rows, &mut Output { writer, sink })
    }

    /// Judges a key whose rows are ranked already, in one list for each source.
    pub fn judge_listed(
        &mut self,
        key: &[u8],
        lists: &[RecordList],
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let mut rows = KeyRows::of_lists(lists);
        let writer = &mut self.writer;
        self.judge
            .judge(key, &mut rows, &mut Output { writer, sink })
    }
}
