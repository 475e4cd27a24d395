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
    /// How much of the current step is done.
    units_done: AtomicU64,
    step: Mutex<Step>,
}

#[derive(Debug, Default)]
struct Step {
    name: &'static str,
    total_units: u64,
    /// The part of the whole job's progress, from 0 to 1, that this step fills.
    span: Range<f32>,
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

    /// Fails once the job is cancelled.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    /// Returns the job's progress at this moment.
    pub fn progress(&self) -> Progress {
        let step = self.0.step.lock();
        let units_done = self.0.units_done.load(Relaxed);
        let of_step = (units_done as f32 / step.total_units.max(1) as f32).min(1.0);
        Progress {
            step: step.name,
            fraction: step.span.start + of_step * (step.span.end - step.span.start),
        }
    }

    /// Starts a step that fills `span` of the whole progress. Its units may be of any kind.
    pub(crate) fn begin(&self, name: &'static str, total_units: u64, span: Range<f32>) {
        *self.0.step.lock() = Step {
            name,
            total_units,
            span,
        };
        self.0.units_done.store(0, Relaxed);
    }

    /// Notes that more units of the current step are done.
    pub(crate) fn advance(&self, units: u64) {
        self.0.units_done.fetch_add(units, Relaxed);
    }
}
