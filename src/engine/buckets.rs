//! Judges the buckets of a grouping, each in the cheapest way that the budget allows.
//!
//! A bucket that fits in memory is grouped there. A larger one is divided with another hash. One
//! that a few keys have swollen cannot be divided that way, and goes to [`large_keys`].

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::grouper::Grouper;
use super::judge::{Judge, JudgeRunner};
use super::large_keys;
use super::record::Record;
use super::scatter::{BucketSize, Routing, Scatter, Scattered};
use super::sorter::SortWriter;
use crate::error::Result;
use crate::workers::WorkerPool;

/// A hash spreads keys evenly, so a bucket this many times the mean size holds a very large key.
const SWOLLEN_FACTOR: u64 = 3;
/// Short rows take more memory to group than their bytes, so they count as at least this long.
const LEAST_ROW_BYTES: u64 = 40;

/// One worker's judge, and where its groups go.
///
/// It is aligned, and made on its own thread, so that no two workers write to one cache line.
#[repr(align(128))]
pub struct Worker<'s, J> {
    pub runner: JudgeRunner<'s, J>,
    pub kept: SortWriter<'s>,
}

/// All writers' parts of the same buckets.
pub struct Buckets {
    pub count: usize,
    pub parts: Vec<Scattered>,
    buckets_per_section: usize,
    /// For each section, how many of its buckets are still needed.
    needed: Vec<AtomicUsize>,
}

impl Buckets {
    pub fn new(routing: &Routing, parts: Vec<Scattered>) -> Buckets {
        let per_section = routing.buckets_per_section;
        let starts = (0..routing.buckets).step_by(per_section);
        Buckets {
            count: routing.buckets,
            parts,
            buckets_per_section: per_section,
            needed: starts
                .map(|start| per_section.min(routing.buckets - start).into())
                .collect(),
        }
    }

    pub fn size(&self, bucket: usize) -> BucketSize {
        let mut total = BucketSize::default();
        for part in &self.parts {
            total.bytes += part.size(bucket).bytes;
            total.rows += part.size(bucket).rows;
        }
        total
    }

    /// Says that a bucket will not be read again.
    pub fn release(&self, bucket: usize) {
        let section = bucket / self.buckets_per_section;
        if self.needed[section].fetch_sub(1, Ordering::AcqRel) == 1 {
            for part in &self.parts {
                part.discard_section(section);
            }
        }
    }

    fn mean_bytes(&self) -> u64 {
        self.parts.iter().map(Scattered::bytes).sum::<u64>() / self.count as u64
    }

    /// Deals some buckets' records out to the workers, each of which keeps a state from `start`.
    pub fn deal_records<S: Send>(
        &self,
        buckets: &[usize],
        pool: &WorkerPool,
        start: impl Fn(usize) -> Result<S> + Sync,
        take: impl Fn(&mut S, Record) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let mut readers = Vec::new();
        for bucket in buckets {
            let parts = self.parts.iter();
            readers.extend(parts.map(|part| Mutex::new(part.chunks(*bucket))));
        }
        pool.each(|worker| {
            let mut state = start(worker)?;
            let mut buffer = Vec::new();
            for step in 0..readers.len() {
                let reader = &readers[(worker + step) % readers.len()];
                loop {
                    pool.check()?;
                    let Some(end) = reader.lock().read(&mut buffer, 0)? else {
                        break;
                    };
                    for record in Record::all(&buffer[..end]) {
                        take(&mut state, record)?;
                    }
                }
            }
            Ok(state)
        })
    }

    /// Spreads some buckets' rows over new ones, as `push` does with a state from `start`.
    pub fn divide<S: Send>(
        &self,
        buckets: &[usize],
        pool: &WorkerPool,
        start: impl Fn(usize) -> S + Sync,
        push: impl Fn(&mut S, &mut Scatter, Record) -> Result<()> + Sync,
    ) -> Result<Buckets> {
        let sizes = buckets.iter().map(|bucket| self.size(*bucket));
        let expected_bytes = sizes
            .map(|size| size.bytes.max(size.rows * LEAST_ROW_BYTES))
            .sum();
        let routing = Routing::new(expected_bytes, pool);
        let scatters = self.deal_records(
            buckets,
            pool,
            |worker| Ok((start(worker), Scatter::new(&routing, pool)?)),
            |(state, scatter), record| push(state, scatter, record),
        )?;
        let parts = pool.map(scatters.into_iter(), |(_, scatter)| scatter.finish())?;
        Ok(Buckets::new(&routing, parts))
    }
}

/// Shows every key in the buckets to the judge of one of the workers.
pub fn judge_all(
    buckets: Buckets,
    workers: &[Mutex<Worker<impl Judge>>],
    pool: &WorkerPool,
) -> Result<()> {
    let fits = |bucket: &usize| {
        let size = buckets.size(*bucket);
        size.bytes + size.rows * Grouper::BYTES_PER_ROW <= pool.shares().bucket() as u64
    };
    let (small, large): (Vec<_>, Vec<_>) = (0..buckets.count).partition(fits);
    let mut swollen = judge_in_memory(&buckets, small, workers, pool)?;
    let mean_bytes = buckets.mean_bytes();
    for bucket in large {
        if buckets.size(bucket).bytes > SWOLLEN_FACTOR * mean_bytes {
            swollen.push(bucket);
        } else {
            let divided = buckets.divide(&[bucket], pool, drop, |(), scatter, record| {
                scatter.push(record.key, record.row)
            })?;
            buckets.release(bucket);
            judge_all(divided, workers, pool)?;
        }
    }
    if !swollen.is_empty() {
        return large_keys::sort_and_judge(buckets, &swollen, workers, pool);
    }

    Ok(())
}

/// Judges buckets that fit in memory. Returns those left unjudged, because of a key too large.
fn judge_in_memory(
    buckets: &Buckets,
    chosen: Vec<usize>,
    workers: &[Mutex<Worker<impl Judge>>],
    pool: &WorkerPool,
) -> Result<Vec<usize>> {
    let unjudged = Mutex::new(Vec::new());
    pool.deal(
        chosen.into_iter(),
        |worker| (&workers[worker], Grouper::default()),
        |(worker, grouper), bucket| {
            let Worker { runner, kept } = &mut *worker.lock();
            grouper.load(&buckets.parts, bucket, runner.sources)?;
            if grouper.bytes_to_judge_largest_key() > pool.shares().key_in_memory() {
                unjudged.lock().push(bucket);
                return Ok(());
            }
            buckets.release(bucket);
            pool.control.advance(buckets.size(bucket).bytes);
            grouper.each_key(|key, rows| runner.judge_in_memory(key, rows, kept))
        },
    )?;
    Ok(unjudged.into_inner())
}
