//! Judges a bucket by sorting it on disk, because a few of its keys are too large for memory.
//!
//! The rows are sorted by key, source and rank, and workers take ranges of them. A key at either
//! end of a range may go on in the next range, so its rows are set aside, and joined with their
//! neighbours afterwards.

use parking_lot::Mutex;

use super::buckets::{Buckets, Worker};
use super::encoding::{self, Reader};
use super::judge::Judge;
use super::record::Record;
use super::record_list::{DetachedRecords, RecordList, Sink};
use super::sorted::{KeyRange, Sorted};
use super::sorter::{SortWriter, Sorter};
use super::spill::SpillFile;
use crate::error::Result;
use crate::workers::WorkerPool;

pub fn sort_and_judge(
    buckets: &Buckets,
    bucket: usize,
    workers: &[Mutex<Worker<impl Judge>>],
    pool: &WorkerPool,
) -> Result<()> {
    let sorted = sort(buckets, bucket, workers, pool)?;
    let spill = SpillFile::on_disk(pool);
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

fn sort<'p>(
    buckets: &Buckets,
    bucket: usize,
    workers: &[Mutex<Worker<impl Judge>>],
    pool: &'p WorkerPool,
) -> Result<Sorted<'p>> {
    let sorter = Sorter::new(pool);
    let start = |worker: usize| {
        Ok(RankWriter {
            worker,
            writer: sorter.writer(),
            sort_key: Vec::new(),
            row: Vec::new(),
        })
    };
    let writers = buckets.deal_records(bucket, pool, start, |writer, record| {
        let mut worker = workers[writer.worker].lock();
        writer.push(record, &mut worker.runner.judge)
    })?;
    pool.map(writers.into_iter(), |mut ranked| ranked.writer.flush())?;
    sorter.finish()
}

/// Gives rows to the sorter under their key, their source and their rank.
struct RankWriter<'s> {
    worker: usize,
    writer: SortWriter<'s>,
    sort_key: Vec<u8>,
    row: Vec<u8>,
}

impl RankWriter<'_> {
    fn push(&mut self, record: Record, judge: &mut impl Judge) -> Result<()> {
        self.sort_key.clear();
        encoding::put_bytes(&mut self.sort_key, record.key);
        self.sort_key.push(record.row.source as u8);
        judge.rank(record.row, &mut self.sort_key)?;
        self.row.clear();
        record.row.stored().write(&mut self.row);
        self.writer.push(&self.sort_key, &self.row)
    }
}

/// The rows that one range has of a key that other ranges may have too.
struct Piece {
    range_number: usize,
    key: Vec<u8>,
    /// One for each source.
    rows: Vec<DetachedRecords>,
}

/// Gathers sorted rows key by key, for one worker's judge.
struct RangeReader<'a, 's, J> {
    worker: &'a Mutex<Worker<'s, J>>,
    /// The current key's rows, in one list for each source.
    lists: Vec<RecordList<'a>>,
    pieces: Vec<Piece>,
}

impl<'a, 's, J: Judge> RangeReader<'a, 's, J> {
    fn new(worker: &'a Mutex<Worker<'s, J>>, spill: &'a SpillFile, pool: &WorkerPool) -> Self {
        let sources = worker.lock().runner.sources;
        RangeReader {
            worker,
            lists: RecordList::several(sources, spill, pool),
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
