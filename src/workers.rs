//! The threads that do one job's work.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::budget::{Budget, KIB, MIB, WorkFolder};
use crate::control::Control;
use crate::error::{Error, Result};

/// One job's workers, and the limits they keep to.
pub(crate) struct WorkerPool {
    pub control: Control,
    pub memory: usize,
    pub threads: usize,
    pub work: WorkFolder,
    thread_pool: rayon::ThreadPool,
    failed: AtomicBool,
}

impl WorkerPool {
    pub fn new(budget: &Budget, control: &Control) -> Result<WorkerPool> {
        let (memory, threads) = (budget.memory_bytes(), budget.thread_count());
        if memory < Budget::LEAST_MEMORY {
            return Err(Error::Setting("--memory must be at least 4MiB".into()));
        }
        let thread_pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let thread_pool = thread_pool
            .map_err(|error| Error::Setting(format!("cannot start {threads} threads: {error}")))?;
        Ok(WorkerPool {
            control: control.clone(),
            memory,
            threads,
            work: budget.work_folder(),
            thread_pool,
            failed: false.into(),
        })
    }

    /// Fails once the job is cancelled or another worker has failed.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.failed.load(Relaxed) {
            Err(Error::Cancelled)
        } else {
            self.control.check()
        }
    }

    /// Runs `work` once on every worker. The first failure stops the others at their next check.
    pub fn each<T: Send>(&self, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
        let results = self.thread_pool.broadcast(|worker| {
            without_panic(|| work(worker.index())).inspect_err(|_| self.failed.store(true, Relaxed))
        });
        self.failed.store(false, Relaxed);
        let (done, failed): (Vec<_>, Vec<_>) = results.into_iter().partition(Result::is_ok);
        let telling = |error: &Error| match error {
            Error::Line { line, .. } => *line,
            Error::Cancelled => u64::MAX,
            _ => 0,
        };
        match failed
            .into_iter()
            .filter_map(Result::err)
            .min_by_key(telling)
        {
            Some(error) => Err(error),
            None => done.into_iter().collect(),
        }
    }

    /// Deals `items` out to the workers, each of which keeps a state from `start`.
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

    /// Applies `work` to each item in parallel, and gives the results in the items' order.
    pub fn map<I, T>(&self, items: I, work: impl Fn(I::Item) -> Result<T> + Sync) -> Result<Vec<T>>
    where
        I: Iterator + Send,
        T: Send,
    {
        let done = self.deal(
            items.enumerate(),
            |_| Vec::new(),
            |done, (at, item)| work(item).map(|value| done.push((at, value))),
        )?;
        let mut done: Vec<_> = done.into_iter().flatten().collect();
        done.sort_by_key(|(at, _)| *at);
        Ok(done.into_iter().map(|(_, value)| value).collect())
    }

    /// One worker's part of `percent` of the memory budget, in bytes.
    pub fn share(&self, percent: usize) -> usize {
        self.memory / 100 * percent / self.threads
    }

    /// How much of a source is read at once: small enough to stay in a core's cache.
    pub fn block_bytes(&self) -> usize {
        (self.memory / self.threads / 128).clamp(32 * KIB, 256 * KIB)
    }

    /// The unit in which results and sorted runs are stored.
    pub fn page_bytes(&self) -> usize {
        (self.memory / self.threads / 256).clamp(16 * KIB, 128 * KIB)
    }

    /// The longest record. Every worker may hold several copies of one.
    pub fn record_limit(&self) -> usize {
        (self.memory / 64).clamp(MIB, 256 * MIB)
    }
}

/// Turns a panic in `work` into a failed job.
pub(crate) fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Error::Panic(text.unwrap_or("no message").to_owned()))
    })
}

#[cfg(test)]
impl WorkerPool {
    /// Takes budgets far below the least that users get, so that small inputs reach every path.
    pub fn for_test(memory: usize, threads: usize) -> WorkerPool {
        let budget = Budget {
            threads: Some(threads),
            temp_dir: Some(std::env::temp_dir()),
            memory: None,
        };
        WorkerPool {
            memory,
            ..WorkerPool::new(&budget, &Control::default()).unwrap()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
