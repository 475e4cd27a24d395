//! Formats a result on all workers, and writes it in order.
//!
//! The result's pages are handed out in parts. A worker formats a part into its own buffer, and
//! then waits until all earlier parts have been written.

use std::io::Write;
use std::path::Path;

use crate::budget::KIB;
use crate::engine::{Group, View};
use crate::error::{Error, Result};
use crate::format::Splitter;
use crate::turns::Turns;
use crate::workers::WorkerPool;

/// A part has several pages, so that the workers have to take turns less often.
const PAGES_PER_PART: usize = 4;

/// A worker buffers up to this many pages' worth of output. An ordinary part stays well below that.
const MAX_BUFFERED_PAGES: usize = 32;

/// The limit on a worker's buffer, however large the budget makes the pages.
const MAX_BUFFERED_BYTES: usize = 2048 * KIB;

/// Where bytes go, and what to call that place in an error.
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

/// Calls `format` for each group of a view, on all workers, and writes the output in key order.
pub fn write_in_order(
    view: &View,
    destination: &mut Destination,
    pool: &WorkerPool,
    format: impl Fn(&Group, &mut Splitter, &mut PartWriter) -> Result<()> + Sync,
) -> Result<()> {
    let page_count = view.store.page_count();
    pool.control.begin("Writing", page_count as u64, 0.0..1.0);
    let output = Turns::new(destination, pool);
    let parts = 0..page_count.div_ceil(PAGES_PER_PART);
    let new_worker = |_| Worker {
        out: PartWriter::new(&output, pool),
        splitter: Splitter::default(),
        page_buffer: Vec::new(),
    };
    pool.deal(parts, new_worker, |worker, part| {
        worker.out.part = part as u64;
        let first_page = part * PAGES_PER_PART;
        for page in first_page..page_count.min(first_page + PAGES_PER_PART) {
            view.store
                .each_on_page(page, view.classes, &mut worker.page_buffer, |group| {
                    format(group, &mut worker.splitter, &mut worker.out)
                })?;
            pool.control.advance(1);
        }
        worker.out.finish_part()
    })?;
    Ok(())
}

/// The buffers that one worker reuses for all of its parts.
struct Worker<'o, 'a, 'd> {
    out: PartWriter<'o, 'a, 'd>,
    splitter: Splitter,
    page_buffer: Vec<u8>,
}

/// Collects the output of one part, and writes it when that part's turn comes.
pub struct PartWriter<'o, 'a, 'd> {
    /// The output that has not been written yet.
    pub bytes: Vec<u8>,
    max_bytes: usize,
    part: u64,
    output: &'o Turns<'a, &'a mut Destination<'d>>,
}

impl<'o, 'a, 'd> PartWriter<'o, 'a, 'd> {
    fn new(output: &'o Turns<'a, &'a mut Destination<'d>>, pool: &WorkerPool) -> Self {
        PartWriter {
            bytes: Vec::new(),
            max_bytes: MAX_BUFFERED_BYTES.min(MAX_BUFFERED_PAGES * pool.page_bytes()),
            part: 0,
            output,
        }
    }

    /// Writes the buffer if it is full. Call this after each row, so that the output of a huge
    /// group does not pile up in memory.
    #[inline]
    pub fn flush_if_full(&mut self) -> Result<()> {
        if self.bytes.len() > self.max_bytes {
            self.flush()?;
        }
        Ok(())
    }

    /// Waits for this part's turn, and writes the buffer.
    fn flush(&mut self) -> Result<()> {
        self.output.wait_for(self.part)?.write(&self.bytes)?;
        self.bytes.clear();
        Ok(())
    }

    /// Writes the rest of this part, and passes the turn on to the next.
    fn finish_part(&mut self) -> Result<()> {
        self.flush()?;
        self.output.pass_on();
        Ok(())
    }
}
