//! The path for unsorted sources: scatter the rows into buckets, then settle each in cache.
//!
//! A bucket that is too large is scattered again with another hash. One that a few keys have
//! swollen cannot be split that way, and is sorted on disk. Only the groups that are kept are
//! ever sorted by key.

use parking_lot::Mutex;

use super::batch::{Feed, KeyedBatch};
use super::giant;
use super::grouper::Grouper;
use super::record::Record;
use super::scatter::{Routing, Scatter, Scattered};
use super::settle::{Judge, Settler};
use super::sorter::{SortWriter, Sorter};
use super::spill::SpillFile;
use super::store::Store;
use crate::budget::MIB;
use crate::error::Result;
use crate::workers::WorkerPool;

/// What a bucket in memory may take. Settling one of its keys may take half as much again.
fn bucket_limit(pool: &WorkerPool) -> usize {
    pool.share(24).min(256 * MIB)
}

pub fn partition<J: Judge>(
    feeds: &[impl Feed],
    judge: &(impl Fn() -> J + Sync),
    pool: &WorkerPool,
) -> Result<(Store, Vec<J>)> {
    pool.control.begin(
        "Reading",
        feeds.iter().map(|feed| feed.size().0).sum(),
        0.0..0.6,
    );
    let bytes: u64 = feeds.iter().map(|feed| feed.size().1).sum();
    let routing = Routing::new(bytes, bucket_limit(pool), pool);
    let scattered = pool.each(|worker| {
        let (mut scatter, mut batch) = (Scatter::new(&routing, pool)?, KeyedBatch::default());
        // Workers start on different sources, so that they seldom wait to read.
        for source in (0..feeds.len()).map(|step| (worker + step) % feeds.len()) {
            while batch.refill(&feeds[source])? {
                pool.check()?;
                scatter.push_all(&batch, source)?;
            }
        }
        scatter.finish()
    })?;
    settle_scattered(scattered, feeds.len(), judge, pool)
}

pub fn settle_scattered<J: Judge>(
    scattered: Vec<Scattered>,
    sources: usize,
    judge: &(impl Fn() -> J + Sync),
    pool: &WorkerPool,
) -> Result<(Store, Vec<J>)> {
    let (spill, spare, sorter) = (
        Store::new_spill_file(pool),
        SpillFile::on_disk(pool),
        Sorter::new(pool),
    );
    let worker = |_| {
        Ok(Mutex::new(Worker {
            settler: Settler::new(judge(), sources, &spill, &spare, pool),
            kept: sorter.writer(),
        }))
    };
    let settling = Settling {
        workers: pool.each(worker)?,
        pool,
    };
    let buckets = Buckets(scattered);
    pool.control.begin(
        "Grouping",
        (0..buckets.count())
            .map(|bucket| buckets.size(bucket).0)
            .sum(),
        0.6..0.9,
    );
    settling.settle_all(buckets)?;
    let judges = pool.map(
        settling.workers.into_iter().map(Mutex::into_inner),
        |mut worker| worker.kept.flush().map(|()| worker.settler.judge),
    )?;
    Ok((Store::from_sorter(sorter, spill, pool)?, judges))
}

/// All workers' parts of the same buckets.
struct Buckets(Vec<Scattered>);

impl Buckets {
    fn count(&self) -> usize {
        self.0[0].buckets.len()
    }

    /// Bytes and rows.
    fn size(&self, bucket: usize) -> (u64, u64) {
        self.0
            .iter()
            .map(|part| part.buckets[bucket])
            .fold((0, 0), |(bytes, rows), part| {
                (bytes + part.bytes, rows + part.rows)
            })
    }

    /// Deals one bucket's chunks of records out to the workers.
    fn deal<S: Send>(
        &self,
        bucket: usize,
        pool: &WorkerPool,
        start: impl Fn(usize) -> Result<S> + Sync,
        take: impl Fn(&mut S, &[u8]) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let parts: Vec<_> = self
            .0
            .iter()
            .map(|part| Mutex::new(part.chunks(bucket)))
            .collect();
        pool.each(|worker| {
            let (mut state, mut buffer) = (start(worker)?, Vec::new());
            for part in (0..parts.len()).map(|step| &parts[(worker + step) % parts.len()]) {
                loop {
                    pool.check()?;
                    let Some(end) = part.lock().read(&mut buffer, 0)? else {
                        break;
                    };
                    take(&mut state, &buffer[..end])?;
                }
            }
            Ok(state)
        })
    }
}

/// Aligned, and made on its own thread, so that no two workers write to one cache line.
#[repr(align(128))]
pub struct Worker<'s, J> {
    pub settler: Settler<'s, J>,
    pub kept: SortWriter<'s>,
}

struct Settling<'s, J> {
    workers: Vec<Mutex<Worker<'s, J>>>,
    pool: &'s WorkerPool,
}

impl<J: Judge> Settling<'_, J> {
    fn settle_all(&self, buckets: Buckets) -> Result<()> {
        let pool = self.pool;
        let fits = |bucket: &usize| {
            let (bytes, rows) = buckets.size(*bucket);
            bytes + rows * Grouper::BYTES_PER_ROW <= bucket_limit(pool) as u64
        };
        let (small, large): (Vec<_>, Vec<_>) = (0..buckets.count()).partition(fits);
        let mut with_giant_keys = Mutex::new(Vec::new());
        pool.deal(
            small.into_iter(),
            |worker| (worker, Grouper::default()),
            |(worker, grouper), bucket| {
                let Worker { settler, kept } = &mut *self.workers[*worker].lock();
                pool.control.advance(buckets.size(bucket).0);
                let is_settled =
                    grouper.settle(&buckets.0, bucket, bucket_limit(pool) / 2, settler, kept)?;
                with_giant_keys
                    .lock()
                    .extend((!is_settled).then_some(bucket));
                Ok(())
            },
        )?;
        with_giant_keys
            .get_mut()
            .iter()
            .try_for_each(|bucket| self.settle_by_sorting(&buckets, *bucket))?;
        let mean = (0..buckets.count())
            .map(|bucket| buckets.size(bucket).0)
            .sum::<u64>()
            / buckets.count() as u64;
        for bucket in large {
            let (bytes, rows) = buckets.size(bucket);
            if bytes > 3 * mean {
                self.settle_by_sorting(&buckets, bucket)?;
            } else {
                let routing = Routing::new(bytes.max(rows * 40), bucket_limit(pool), pool);
                let parts = buckets.deal(
                    bucket,
                    pool,
                    |_| Scatter::new(&routing, pool),
                    |scatter, records| {
                        Record::all(records)
                            .try_for_each(|record| scatter.push(record.key, record.row))
                    },
                )?;
                self.settle_all(Buckets(pool.map(parts.into_iter(), Scatter::finish)?))?;
            }
        }
        // Letting go of a large file takes the system a while.
        pool.map(buckets.0.into_iter(), |part| {
            drop(part);
            Ok(())
        })
        .map(drop)
    }

    fn settle_by_sorting(&self, buckets: &Buckets, bucket: usize) -> Result<()> {
        let sorter = Sorter::new(self.pool);
        let start = |worker: usize| Ok((&self.workers[worker], sorter.writer()));
        let writers = buckets.deal(bucket, self.pool, start, |(worker, writer), records| {
            giant::file_records(records, &mut worker.lock().settler.judge, writer)
        })?;
        self.pool
            .map(writers.into_iter(), |(_, mut writer)| writer.flush())?;
        giant::settle(&sorter.finish()?, &self.workers, self.pool)
    }
}
