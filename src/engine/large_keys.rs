//! Judges buckets by sorting them, because a few of their keys are too large to group.
//!
//! If the judge allows it, the rows are first spread out by their whole content, and the sets that
//! cancel are taken out. The judge's tallies of them go to the sorter as if from one more source,
//! and any rows that it keeps of them as if from another.
//!
//! The rows are sorted by key, source and rank, and workers take ranges of them. A key at either
//! end of a range may go on in the next range, so its rows are set aside, and joined with their
//! neighbours afterwards.

use parking_lot::Mutex;

use super::buckets::{Buckets, Worker};
use super::cancelling::{Cancelling, write_set};
use super::encoding::{self, Reader};
use super::grouper::Grouper;
use super::judge::{Judge, JudgeRunner};
use super::key_rows::{SourceRow, bytes_to_judge};

use super::record_list::{DetachedRecords, RecordList, Sink};
use super::sorted::{KeyRange, Sorted};
use super::sorter::{SortWriter, Sorter};
use super::spill::SpillFile;
use crate::error::Result;
use crate::workers::WorkerPool;

pub fn sort_and_judge(
    buckets: Buckets,
    swollen: &[usize],
    workers: &[Mutex<Worker<impl Judge>>],
    pool: &WorkerPool,
) -> Result<()> {
    let sorter = Sorter::new(pool);
    let cancelling = workers[0].lock().runner.cancelling;
    if let Some(cancelling) = cancelling {
        let by_form = spread_by_form(buckets, swollen, cancelling, workers, pool)?;
        let too_large = sort_without_sets(&by_form, cancelling, &sorter, workers, pool)?;
        sort_all(by_form, &too_large, &sorter, workers, pool)?;
    } else {
        sort_all(buckets, swollen, &sorter, workers, pool)?;
    }
    let sorted = sorter.finish()?;
    let spill = SpillFile::new(pool);
    let start = |worker: usize| RangeReader::new(&workers[worker], &spill, pool);

    let ranges = sorted.ranges()?.into_iter().enumerate();
    let readers = pool.deal(ranges, start, |reader, (number, range)| {
        reader.read_range(&sorted, number, &range)
    })?;
    let mut pieces = Vec::new();
    for reader in readers {
        pieces.extend(reader.pieces);
    }
    // The sort is stable, so a range's first piece stays before its last.
    pieces.sort_by_key(|piece| piece.range_number);
    let keys: Vec<_> = pieces.chunk_by(|a, b| a.key == b.key).collect();
    pool.deal(keys.into_iter(), start, RangeReader::judge_pieces)?;
    Ok(())
}

/// Spreads the rows so that those that are the same meet, however many their key has.
fn spread_by_form(
    buckets: Buckets,
    chosen: &[usize],
    cancelling: Cancelling,
    workers: &[Mutex<Worker<impl Judge>>],
    pool: &WorkerPool,
) -> Result<Buckets> {
    let start = |worker: usize| (&workers[worker], Vec::new());
    buckets.divide(chosen, pool, start, |(worker, buffer), scatter, record| {
        let form = cancelling.form_of(record.row, &mut worker.lock().runner.judge, buffer)?;
        scatter.push_by_form(record.key, form, record.row)
    })
}

/// Gives the sorter each bucket's sets and its other rows. Returns the buckets that it has left
/// out, because one row has too many copies in them.
fn sort_without_sets(
    buckets: &Buckets,
    cancelling: Cancelling,
    sorter: &Sorter,
    workers: &[Mutex<Worker<impl Judge>>],
    pool: &WorkerPool,
) -> Result<Vec<usize>> {
    let (small, large) = (0..buckets.count).partition::<Vec<_>, _>(|bucket| {
        let size = buckets.size(*bucket);
        let room = pool.shares().bucket() + pool.shares().key_in_memory();
        bytes_to_judge(size.rows as usize, size.bytes as usize) <= room
    });
    let start = |worker| (RankWriter::new(worker, sorter), Grouper::default());
    let writers = pool.deal(small.into_iter(), start, |(writer, grouper), bucket| {
        let runner = &mut workers[writer.worker].lock().runner;
        grouper.load(&buckets.parts, bucket, runner.sources)?;
        buckets.release(bucket);
        grouper.each_key(|key, rows| writer.push_divided(key, rows, cancelling, runner))
    })?;
    pool.map(writers.into_iter(), |(mut ranked, _)| ranked.writer.flush())?;
    Ok(large)
}

/// Gives the sorter every row of the chosen buckets.
fn sort_all(
    buckets: Buckets,
    chosen: &[usize],
    sorter: &Sorter,
    workers: &[Mutex<Worker<impl Judge>>],
    pool: &WorkerPool,
) -> Result<()> {
    let start = |worker| Ok(RankWriter::new(worker, sorter));
    let writers = buckets.deal_records(chosen, pool, start, |writer, record| {
        let mut worker = workers[writer.worker].lock();
        writer.push(record.key, record.row, &mut worker.runner.judge)
    })?;
    pool.map(writers.into_iter(), |mut ranked| ranked.writer.flush())?;
    Ok(())
}

/// Gives rows to the sorter under their key, their source and their rank.
struct RankWriter<'s> {
    worker: usize,
    writer: SortWriter<'s>,
    sort_key: Vec<u8>,
    value: Vec<u8>,
}

impl<'s> RankWriter<'s> {
    fn new(worker: usize, sorter: &'s Sorter) -> RankWriter<'s> {
        RankWriter {
            worker,
            writer: sorter.writer(),
            sort_key: Vec::new(),
            value: Vec::new(),
        }
    }

    fn start_sort_key(&mut self, key: &[u8], source: usize) {
        self.sort_key.clear();
        encoding::put_bytes(&mut self.sort_key, key);
        self.sort_key.push(source as u8);
    }

    fn push(&mut self, key: &[u8], row: SourceRow, judge: &mut impl Judge) -> Result<()> {
        self.start_sort_key(key, row.source);
        judge.rank(row, &mut self.sort_key)?;
        row.stored().write(&mut self.value);
        self.push_value()
    }

    fn push_value(&mut self) -> Result<()> {
        if !self.value.is_empty() {
            self.writer.push(&self.sort_key, &self.value)?;
            self.value.clear();
        }
        Ok(())
    }

    /// Takes some rows of a key, among which are all copies of each.
    fn push_divided(
        &mut self,
        key: &[u8],
        rows: &[SourceRow],
        cancelling: Cancelling,
        runner: &mut JudgeRunner<impl Judge>,
    ) -> Result<()> {
        let JudgeRunner {
            divider,
            judge,
            sources,
            ..
        } = runner;
        self.start_sort_key(key, *sources + 1);
        let key_bytes = self.sort_key.len();
        let rest = divider.divide(rows, *sources, cancelling, judge, |set| {
            self.sort_key.truncate(key_bytes);
            self.sort_key.extend(set[0].line.to_be_bytes());
            write_set(set, &mut self.value);
            self.push_value()
        })?;
        self.start_sort_key(key, *sources);
        judge.take_tally(&mut self.value);
        self.push_value()?;
        for row in rest {
            self.push(key, row, judge)?;
        }
        Ok(())
    }
}

/// The rows that one range has of a key that other ranges may have too.
struct Piece {
    range_number: usize,
    key: Vec<u8>,
    /// As in [`RangeReader::lists`].
    rows: Vec<DetachedRecords>,
}

/// Gathers sorted rows key by key, for one worker's judge.
struct RangeReader<'a, 's, J> {
    worker: &'a Mutex<Worker<'s, J>>,
    /// The current key's rows, in one list for each source, then its tallies, and then its sets.
    lists: Vec<RecordList<'a>>,
    pieces: Vec<Piece>,
}

impl<'a, 's, J: Judge> RangeReader<'a, 's, J> {
    fn new(worker: &'a Mutex<Worker<'s, J>>, spill: &'a SpillFile, pool: &WorkerPool) -> Self {
        let sources = worker.lock().runner.sources;
        RangeReader {
            worker,
            lists: RecordList::several(sources + 2, spill, pool),
            pieces: Vec::new(),
        }
    }

    /// Judges the keys inside a range, and sets its first and its last key aside.
    fn read_range(&mut self, sorted: &Sorted, number: usize, range: &KeyRange) -> Result<()> {
        let mut current_key: Option<Vec<u8>> = None;
        let mut is_first_key = true;
        sorted.each_in(range, |sort_key, row| {
            let mut sort_key = Reader(sort_key);
            let key = sort_key.bytes();
            let source = usize::from(sort_key.byte());
            let rank = sort_key.0;
            if current_key.as_deref() != Some(key)
                && let Some(finished_key) = current_key.replace(key.to_vec())
            {
                if is_first_key {
                    self.set_aside(finished_key, number)?;
                } else {
                    self.judge(&finished_key)?;
                }
                is_first_key = false;
            }
            self.lists[source].push(rank, row)
        })?;
        match current_key {
            Some(last_key) => self.set_aside(last_key, number),
            None => Ok(()),
        }
    }

    fn set_aside(&mut self, key: Vec<u8>, range_number: usize) -> Result<()> {
        let rows = self.lists.iter_mut().map(RecordList::detach);
        self.pieces.push(Piece {
            range_number,
            key,
            rows: rows.collect::<Result<_>>()?,
        });
        Ok(())
    }

    /// Judges a key that was set aside, given all its pieces in order.
    fn judge_pieces(&mut self, pieces: &[Piece]) -> Result<()> {
        for piece in pieces {
            for (list, rows) in self.lists.iter_mut().zip(&piece.rows) {
                list.attach(rows);
            }
        }
        self.judge(&pieces[0].key)
    }

    fn judge(&mut self, key: &[u8]) -> Result<()> {
        let Worker { runner, kept } = &mut *self.worker.lock();
        runner.judge_listed(key, &self.lists, kept)?;
        for list in &mut self.lists {
            list.clear();
        }
        Ok(())
    }
}
