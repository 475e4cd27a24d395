//! The general way into the engine: workers push rows in any order, and then a judge sees each key.
//!
//! ```text
//! let grouping = Grouping::new(sources, expected_bytes, pool)?;
//! pool.each(|_| {
//!     let mut writer = grouping.writer()?;
//!     writer.push(key, SourceRow { source, line, bytes })?;
//!     writer.finish()
//! })?;
//! pool.control.begin("Grouping", grouping.bytes(), 0.6..0.9);
//! let judged = grouping.judge(|| MyJudge::new())?;
//! let store = judged.kept.into_store()?;
//! ```
//!
//! A judge may own writers of other groupings, and so pass rows on to a later stage. Whoever gets
//! the judges back finishes those writers.

use std::sync::Arc;

use parking_lot::Mutex;

use super::batch::{Feed, KeyedBatch};
use super::buckets::{self, Buckets, Worker};
use super::judge::{Judge, JudgeRunner};
use super::key_rows::SourceRow;
use super::scatter::{Routing, Scatter, Scattered};
use super::sorter::Sorter;
use super::spill::SpillFile;
use super::store::Store;
use crate::error::Result;
use crate::workers::WorkerPool;

/// Rows on their way to a judge, spread over buckets by the hash of their key.
pub struct Grouping<'p> {
    pool: &'p WorkerPool,
    sources: usize,
    routing: Routing,
    /// What each finished writer was given.
    parts: Mutex<Vec<Scattered>>,
}

impl<'p> Grouping<'p> {
    /// Makes a grouping for rows from `sources` sources, of which there may be up to 64.
    ///
    /// `expected_bytes` is a rough size of all rows: a wrong one costs only time.
    pub fn new(sources: usize, expected_bytes: u64, pool: &'p WorkerPool) -> Result<Grouping<'p>> {
        pool.expect_rows(expected_bytes)?;
        Ok(Grouping {
            pool,
            sources,
            routing: Routing::new(expected_bytes, pool),
            parts: Mutex::default(),
        })
    }

    /// Reads the feeds to their ends, on all workers.
    pub(super) fn of_feeds(feeds: &[impl Feed], pool: &'p WorkerPool) -> Result<Grouping<'p>> {
        let expected_bytes = feeds.iter().map(|feed| feed.size().row_bytes).sum();
        let grouping = Grouping::new(feeds.len(), expected_bytes, pool)?;
        pool.each(|worker| {
            let mut writer = grouping.writer()?;
            let mut batch = KeyedBatch::default();
            for step in 0..feeds.len() {
                // Workers start on different sources, so that they seldom wait to read.
                let source = (worker + step) % feeds.len();
                while batch.refill(&feeds[source])? {
                    pool.check()?;
                    writer.scatter.push_batch(&batch, source)?;
                }
            }
            writer.finish()
        })?;
        Ok(grouping)
    }

    /// Returns a writer. Each has its own buffers and temporary file, so make one for each worker.
    pub fn writer(&self) -> Result<GroupingWriter<'_>> {
        Ok(GroupingWriter {
            scatter: Scatter::new(&self.routing, self.pool)?,
            parts: &self.parts,
        })
    }

    /// The size of the finished writers' rows. Judging them advances the progress by this much.
    pub fn bytes(&self) -> u64 {
        self.parts.lock().iter().map(Scattered::bytes).sum()
    }

    /// Shows each key once to a judge, of which `new_judge` makes one for each worker.
    pub fn judge<J: Judge>(self, new_judge: impl Fn() -> J + Sync) -> Result<Judged<'p, J>> {
        self.try_judge(|| Ok(new_judge()))
    }

    /// Does what [`Grouping::judge`] does, for judges whose making can fail.
    pub fn try_judge<J: Judge>(
        self,
        new_judge: impl Fn() -> Result<J> + Sync,
    ) -> Result<Judged<'p, J>> {
        let pool = self.pool;
        let lines = Store::new_spill_file(pool);
        let sorter = Sorter::new(pool);
        let workers = pool.each(|_| {
            Ok(Mutex::new(Worker {
                runner: JudgeRunner::new(new_judge()?, self.sources, &lines, pool),
                kept: sorter.writer(),
            }))
        })?;
        let buckets = Buckets::new(&self.routing, self.parts.into_inner());
        buckets::judge_all(buckets, &workers, pool)?;
        let judges = pool.map(workers.into_iter(), |worker| {
            let mut worker = worker.into_inner();
            worker.kept.flush()?;
            Ok(worker.runner.judge)
        })?;
        let kept = KeptGroups {
            sorter,
            lines,
            pool,
        };
        Ok(Judged { judges, kept })
    }
}

/// Takes one worker's rows for a [`Grouping`]. They count only once it is finished.
pub struct GroupingWriter<'g> {
    scatter: Scatter,
    parts: &'g Mutex<Vec<Scattered>>,
}

impl GroupingWriter<'_> {
    /// Adds a row. A key that is a slice of the row's bytes takes no room of its own.
    #[inline]
    pub fn push(&mut self, key: &[u8], row: SourceRow) -> Result<()> {
        self.scatter.push(key, row)
    }

    /// Hands the rows over to the grouping, and frees the buffers.
    pub fn finish(self) -> Result<()> {
        let part = self.scatter.finish()?;
        self.parts.lock().push(part);
        Ok(())
    }
}

/// What is left when every key of a [`Grouping`] has been judged.
pub struct Judged<'p, J> {
    /// One for each worker, with what it has counted.
    pub judges: Vec<J>,
    pub kept: KeptGroups<'p>,
}

/// The groups that the judges kept. If they keep none, this can just be dropped.
pub struct KeptGroups<'p> {
    sorter: Sorter<'p>,
    lines: Arc<SpillFile>,
    pool: &'p WorkerPool,
}

impl KeptGroups<'_> {
    /// Sorts the groups by key. This step fills the last tenth of the progress.
    pub fn into_store(self) -> Result<Store> {
        Store::from_sorter(self.sorter, self.lines, self.pool)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::super::{KeyRows, Output};
    use super::*;

    /// Each source's rows of a key, as bytes and line, in ranked order.
    type Sides = Vec<Vec<(Vec<u8>, u64)>>;

    #[derive(Default)]
    struct Collector(Vec<(Vec<u8>, Sides)>);

    impl Judge for Collector {
        fn judge(&mut self, key: &[u8], rows: &mut KeyRows, _: &mut Output) -> Result<()> {
            rows.rank(self)?;
            let mut sides = vec![Vec::new(); rows.sources()];
            for (source, side) in sides.iter_mut().enumerate() {
                rows.cursor(source)?.each(|ranked| {
                    side.push((ranked.row.bytes.to_vec(), ranked.row.line));
                    Ok(())
                })?;
                assert_eq!(rows.count(source), side.len() as u64);
            }
            self.0.push((key.to_vec(), sides));
            Ok(())
        }
    }

    #[test]
    fn a_judge_sees_each_key_once_with_its_rows_in_order() {
        for seed in 0..12 {
            let mut random = fastrand::Rng::with_seed(seed);
            let pool = WorkerPool::for_test(random.usize(100_000..4_000_000), random.usize(1..4));
            // The guess at the size is far too low, and one key is too large for memory.
            let grouping = Grouping::new(3, 0, &pool).unwrap();
            let mut expected: BTreeMap<Vec<u8>, Sides> = BTreeMap::new();
            for _ in 0..seed % 4 {
                let mut writer = grouping.writer().unwrap();
                for line in 0..4000 {
                    let key = random.i32(-1000..2000).max(0).to_be_bytes();
                    let bytes = &vec![random.u8(b'a'..b'e'); random.usize(..40)];
                    let source = random.usize(..3);
                    let row = SourceRow {
                        source,
                        line,
                        bytes,
                    };
                    writer.push(&key, row).unwrap();
                    let sides = expected.entry(key.into()).or_insert(vec![Vec::new(); 3]);
                    sides[source].push((bytes.clone(), line));
                }
                writer.finish().unwrap();
            }
            for side in expected.values_mut().flatten() {
                side.sort();
            }
            let judges = grouping.judge(Collector::default).unwrap().judges;
            let mut seen: Vec<_> = judges.into_iter().flat_map(|judge| judge.0).collect();
            seen.sort();
            assert!(seen.into_iter().eq(expected), "seed {seed}");
        }
    }
}
