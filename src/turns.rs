//! Lets workers that finish in any order write in order.

use std::time::Duration;

use parking_lot::{Condvar, MappedMutexGuard, Mutex, MutexGuard};

use crate::error::Result;
use crate::workers::WorkerPool;

/// A worker that fails or is cancelled wakes nobody, so a waiting worker checks at this interval.
const CANCEL_POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Something that the parts of a job use one after another. They are numbered from 0.
pub struct Turns<'p, T> {
    turn: Mutex<Turn<T>>,
    turn_passed: Condvar,
    pool: &'p WorkerPool,
}

struct Turn<T> {
    /// The only part that may use the value now.
    part: u64,
    value: T,
}

impl<'p, T> Turns<'p, T> {
    pub fn new(value: T, pool: &'p WorkerPool) -> Turns<'p, T> {
        Turns {
            turn: Mutex::new(Turn { part: 0, value }),
            turn_passed: Condvar::new(),
            pool,
        }
    }

    /// Waits until all earlier parts have passed the turn on.
    pub fn wait_for(&self, part: u64) -> Result<MappedMutexGuard<'_, T>> {
        let mut turn = self.turn.lock();
        loop {
            self.pool.check()?;
            if turn.part == part {
                return Ok(MutexGuard::map(turn, |turn| &mut turn.value));
            }
            self.turn_passed.wait_for(&mut turn, CANCEL_POLL_INTERVAL);
        }
    }

    /// Ends the turn of the part that has it.
    pub fn pass_on(&self) {
        self.turn.lock().part += 1;
        self.turn_passed.notify_all();
    }
}
