//! Progress and cancelling.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::error::{Error, Result};

/// A handle on a running job. Clones share one state, so another thread can watch or cancel.
#[derive(Debug, Clone, Default)]
pub struct Control(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    done: AtomicU64,
    step: Mutex<Step>,
}

#[derive(Debug, Default)]
struct Step {
    name: &'static str,
    total: u64,
    share: Range<f32>,
}

/// How far a job has come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress {
    /// What is being done, such as `Reading`.
    pub step: &'static str,
    /// From 0 to 1. It falls back when a run has to start again.
    pub fraction: f32,
}

impl Control {
    /// Asks the job to stop. It then ends with [`Error::Cancelled`], and writes nothing.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    /// The job's progress at this moment.
    pub fn progress(&self) -> Progress {
        let step = self.0.step.lock();
        let within = (self.0.done.load(Relaxed) as f32 / step.total.max(1) as f32).min(1.0);
        Progress {
            step: step.name,
            fraction: step.share.start + within * (step.share.end - step.share.start),
        }
    }

    /// Starts a step of `total` units, which fills `share` of the whole bar.
    pub(crate) fn begin(&self, name: &'static str, total: u64, share: Range<f32>) {
        *self.0.step.lock() = Step { name, total, share };
        self.0.done.store(0, Relaxed);
    }

    pub(crate) fn advance(&self, units: u64) {
        self.0.done.fetch_add(units, Relaxed);
    }
}
