//! Formats a result's pages on all workers, and writes them in order.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::budget::KIB;
use crate::engine::{Group, View};
use crate::error::{Error, Result};
use crate::format::Splitter;
use crate::workers::WorkerPool;

/// Where bytes go, and what to call that in a message.
pub struct Destination<'a> {
    pub out: &'a mut (dyn Write + Send),
    pub path: &'a Path,
}

impl Destination<'_> {
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.out
            .write_all(bytes)
            .map_err(Error::io("write", self.path))
    }
}

struct Queue<'a, 'd> {
    /// The part whose turn it is.
    state: Mutex<(usize, &'a mut Destination<'d>)>,
    turned: Condvar,
    pool: &'a WorkerPool,
}

/// One part's bytes on their way out.
pub struct Turn<'q, 'a, 'd> {
    pub bytes: Vec<u8>,
    part: usize,
    queue: &'q Queue<'a, 'd>,
}

impl Turn<'_, '_, '_> {
    /// Call this often: it keeps a huge group from piling up in memory.
    #[inline]
    pub fn relieve(&mut self) -> Result<()> {
        if self.bytes.len() > 32 * self.queue.pool.page_bytes().min(64 * KIB) {
            self.write(0)
        } else {
            Ok(())
        }
    }

    fn write(&mut self, step: usize) -> Result<()> {
        let mut state = self.queue.state.lock();
        while self.queue.pool.check().map(|()| state.0 != self.part)? {
            self.queue
                .turned
                .wait_for(&mut state, Duration::from_millis(20));
        }
        state.1.write(&self.bytes)?;
        state.0 += step;
        self.bytes.clear();
        self.queue.turned.notify_all();
        Ok(())
    }
}

pub fn write_in_order(
    view: &View,
    destination: &mut Destination,
    pool: &WorkerPool,
    format: impl Fn(&Group, &mut Splitter, &mut Turn) -> Result<()> + Sync,
) -> Result<()> {
    const PAGES_PER_PART: usize = 4;
    let pages = view.store.page_count();
    pool.control.begin("Writing", pages as u64, 0.0..1.0);
    let queue = Queue {
        state: Mutex::new((0, destination)),
        turned: Condvar::new(),
        pool,
    };
    let start = |_| {
        (
            Turn {
                bytes: Vec::new(),
                part: 0,
                queue: &queue,
            },
            Splitter::default(),
            Vec::new(),
        )
    };
    pool.deal(
        0..pages.div_ceil(PAGES_PER_PART),
        start,
        |(turn, splitter, buffer), part| {
            turn.part = part;
            for page in (part * PAGES_PER_PART..pages).take(PAGES_PER_PART) {
                view.store
                    .each_on_page(page, view.classes, buffer, |group| {
                        format(group, splitter, turn)
                    })?;
                pool.control.advance(1);
            }
            turn.write(1)
        },
    )?;
    Ok(())
}
