//! The threads that do one job's work.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rayon::prelude::*;

use crate::budget::{Budget, LargeShare, Shares, SlabSupply, WorkFile, WorkFolder};
use crate::control::Control;
use crate::error::{Error, Result, SettingFault};
use crate::platform;

/// The handle of a source, until it is let go.
pub(crate) type HeldFile = Mutex<Option<Arc<File>>>;

/// One job's workers, and the limits they keep to.
pub(crate) struct WorkerPool {
    pub control: Control,
    /// The whole budget in bytes. Take parts of it from [`WorkerPool::shares`].
    pub memory: usize,
    pub threads: usize,
    pub work: WorkFolder,
    /// Whether the engine may skip keys whose rows are identical. Only tests switch this off.
    pub allows_shortcut: bool,
    slabs: Arc<SlabSupply>,
    held_files: Mutex<Vec<Weak<HeldFile>>>,
    rows_may_fit: AtomicBool,
    thread_pool: rayon::ThreadPool,
    /// Some worker has failed in the current call of [`WorkerPool::each`].
    has_failed: AtomicBool,
}

impl WorkerPool {
    pub fn new(budget: &Budget, control: &Control) -> Result<WorkerPool> {
        let memory = budget.memory_bytes();
        if memory < Budget::LEAST_MEMORY {
            let least_bytes = Budget::LEAST_MEMORY;
            return Err(SettingFault::BudgetTooSmall { least_bytes }.into());
        }
        WorkerPool::with_memory(memory, budget, control)
    }

    fn with_memory(memory: usize, budget: &Budget, control: &Control) -> Result<WorkerPool> {
        let threads = budget.thread_count();
        let shares = Shares::new(memory, threads, true);
        let slabs = SlabSupply::new(
            &budget.row_memory,
            shares.slab(),
            shares.rows_in_memory(),
            control,
        );
        let thread_pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .map_err(|error| Error::Setting(format!("cannot start {threads} threads: {error}")))?;
        Ok(WorkerPool {
            control: control.clone(),
            memory,
            threads,
            work: budget.work_folder(),
            allows_shortcut: true,
            slabs: Arc::new(slabs),
            held_files: Mutex::default(),
            rows_may_fit: AtomicBool::new(true),
            thread_pool,
            has_failed: AtomicBool::new(false),
        })
    }

    /// Fails once the job is cancelled or another worker has failed.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.has_failed.load(Relaxed) {
            return Err(Error::Cancelled);
        }
        self.control.check()
    }

    /// Runs `work` once on every worker, with that worker's number.
    ///
    /// The first failure stops the others at their next check. A worker that calls this does the
    /// work alone, since the others are busy with their own.
    pub fn each<T: Send>(&self, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
        if let Some(worker) = self.thread_pool.current_thread_index() {
            return Ok(vec![work(worker)?]);
        }
        let results = self.thread_pool.broadcast(|worker| {
            let result = without_panic(|| work(worker.index()));
            if result.is_err() {
                self.has_failed.store(true, Relaxed);
            }
            result
        });
        self.has_failed.store(false, Relaxed);
        let mut values = Vec::new();
        let mut errors = Vec::new();
        for result in results {
            match result {
                Ok(value) => values.push(value),
                Err(error) => errors.push(error),
            }
        }
        match errors.into_iter().min_by_key(reporting_rank) {
            Some(error) => Err(error),
            None => Ok(values),
        }
    }

    /// Deals `items` out to the workers. Each keeps a state from `start`, which is returned.
    pub fn deal<I, S>(
        &self,
        items: I,
        start: impl Fn(usize) -> S + Sync,
        work: impl Fn(&mut S, I::Item) -> Result<()> + Sync,
    ) -> Result<Vec<S>>
    where
        I: Iterator + Send,
        S: Send,
    {
        let items = Mutex::new(items);
        self.each(|worker| {
            let mut state = start(worker);
            loop {
                self.check()?;
                let Some(item) = items.lock().next() else {
                    return Ok(state);
                };
                work(&mut state, item)?;
            }
        })
    }

    /// Applies `work` to each item in parallel, and returns the results in the items' order.
    pub fn map<I, T>(&self, items: I, work: impl Fn(I::Item) -> Result<T> + Sync) -> Result<Vec<T>>
    where
        I: Iterator + Send,
        T: Send,
    {
        let by_worker = self.deal(
            items.enumerate(),
            |_| Vec::new(),
            |results, (position, item)| {
                results.push((position, work(item)?));
                Ok(())
            },
        )?;
        let mut results: Vec<_> = by_worker.into_iter().flatten().collect();
        results.sort_by_key(|(position, _)| *position);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Returns how the memory budget is divided.
    #[inline]
    pub fn shares(&self) -> Shares {
        Shares::new(self.memory, self.threads, self.rows_may_fit.load(Relaxed))
    }

    /// Says how many bytes of rows the job is about to hold. If they cannot fit, the budget goes
    /// to larger buffers instead, which make the way through the disk faster.
    pub fn expect_rows(&self, bytes: u64) -> Result<()> {
        if bytes <= self.memory as u64 {
            return Ok(());
        }
        self.rows_may_fit.store(false, Relaxed);
        self.slabs.set_limits(self.shares().rows_in_memory())
    }

    /// Makes room for one of the shares that may take half of the budget, until it is dropped.
    pub fn large_share(&self) -> Result<LargeShare> {
        self.slabs.large_share()
    }

    /// Does the same if `is_needed`.
    pub fn large_share_if(&self, is_needed: bool) -> Result<Option<LargeShare>> {
        is_needed.then(|| self.large_share()).transpose()
    }

    /// Has a source let go when this work ends, where it would keep others from replacing it.
    pub fn hold(&self, file: &Arc<HeldFile>) {
        if platform::OPEN_FILES_BLOCK_WRITERS {
            self.held_files.lock().push(Arc::downgrade(file));
        }
    }

    /// Returns an empty file, which stays in memory while the budget has room.
    pub fn work_file(&self) -> Arc<WorkFile> {
        WorkFile::new(&self.slabs, &self.work)
    }

    /// Short for [`Shares::block`].
    pub fn block_bytes(&self) -> usize {
        self.shares().block()
    }

    /// Short for [`Shares::page`].
    pub fn page_bytes(&self) -> usize {
        self.shares().page()
    }

    /// Short for [`Shares::longest_record`].
    pub fn record_limit(&self) -> usize {
        self.shares().longest_record()
    }
}

impl Drop for WorkerPool {
    fn drop(&mut self) {
        for file in self.held_files.get_mut().iter().filter_map(Weak::upgrade) {
            *file.lock() = None;
        }
        // Giving memory back takes the system a while, so the workers share that too.
        let spare = self.slabs.close();
        self.thread_pool
            .install(|| spare.into_par_iter().for_each(drop));
    }
}

/// Orders the errors of workers that failed together: the lowest is reported.
///
/// A fault of the whole job comes first, then the earliest faulty line. A worker that reports
/// itself cancelled may only have been stopped by another.
fn reporting_rank(error: &Error) -> u64 {
    match error {
        Error::Line { line, .. } => *line,
        Error::Cancelled => u64::MAX,
        _ => 0,
    }
}

/// Turns a panic in `work` into a failed job.
pub(crate) fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = if let Some(text) = panic.downcast_ref::<String>() {
            text.as_str()
        } else if let Some(text) = panic.downcast_ref::<&str>() {
            text
        } else {
            "no message"
        };
        Err(Error::Panic(message.to_owned()))
    })
}

#[cfg(test)]
impl WorkerPool {
    /// Takes budgets far below the least that users get, so that small inputs reach every path.
    pub fn for_test(memory: usize, threads: usize) -> WorkerPool {
        let budget = Budget {
            threads: Some(threads),
            temp_dir: Some(std::env::temp_dir()),
            ..Budget::default()
        };
        WorkerPool::with_memory(memory, &budget, &Control::default()).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::MIB;

    #[test]
    fn a_workers_panic_fails_the_job_and_stops_the_others() {
        let pool = WorkerPool::for_test(MIB, 2);
        let result: Result<Vec<()>> = pool.each(|worker| {
            assert!(worker != 0, "worker lost");
            loop {
                pool.check()?;
            }
        });
        assert!(matches!(result, Err(Error::Panic(message)) if message == "worker lost"));
        assert_eq!(pool.map(0..5, |n| Ok(n * 2)).unwrap(), [0, 2, 4, 6, 8]);
    }
}
