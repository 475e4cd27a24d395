//! The part of the budget that holds rows, so that a job that fits writes none to disk.
//!
//! It is handed out in slabs of one size. Fresh memory is slow to get from the system, so a slab
//! that one step has given back serves the next.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use std::{fmt, io};

use memmap2::MmapMut;
use parking_lot::Mutex;

use super::MIB;
use super::work_file::WorkFile;
use crate::control::Control;
use crate::error::Result;
use crate::platform;

/// The files of a small job are tiny, so its slabs get their pages only as they are written to.
const MOST_LAZY_BYTES: usize = 16 * MIB;

/// A huge page is usually there in a tenth of this time, and ordinary pages in half of it. It takes
/// several times as long once the system has to defragment its memory for one, or a virtual machine
/// has to get it back from its host.
const SLOW_HUGE_PAGE: Duration = Duration::from_millis(1);

/// Counts the rows that are in memory under one budget.
///
/// Clones of a budget share it. A result thus counts against its own exports, and against a run
/// that starts while it is still open.
#[derive(Clone, Default)]
pub(crate) struct RowMemory(Arc<Held>);

#[derive(Default)]
struct Held {
    bytes: AtomicUsize,
    /// How many [`LargeShare`]s there are.
    large_shares: AtomicUsize,
    /// The files that have taken a slab, oldest first.
    files: Mutex<Vec<Weak<WorkFile>>>,
}

/// It is no setting, so it never makes two budgets differ.
impl PartialEq for RowMemory {
    fn eq(&self, _: &RowMemory) -> bool {
        true
    }
}

impl fmt::Debug for RowMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RowMemory")
    }
}

/// While one exists, rows leave room for something that may take half of the budget.
pub(crate) struct LargeShare(RowMemory);

impl Drop for LargeShare {
    fn drop(&mut self) {
        self.0.0.large_shares.fetch_sub(1, Relaxed);
    }
}

/// Memory that counts against the budget until it is dropped.
pub(super) struct Slab {
    pub bytes: MmapMut,
    counted_in: RowMemory,
}

impl Drop for Slab {
    fn drop(&mut self) {
        self.counted_in.0.bytes.fetch_sub(self.bytes.len(), Relaxed);
    }
}

/// How many bytes of rows may be in memory.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct RowLimits {
    pub alone: usize,
    pub beside_large_share: usize,
}

/// Hands slabs to the work files of one run.
pub(crate) struct SlabSupply {
    pub(super) slab_bytes: usize,
    memory: RowMemory,
    limits: Mutex<RowLimits>,
    /// The slabs that have been given back. `None` once the run has ended.
    spare: Mutex<Option<Vec<Slab>>>,
    are_huge_pages_slow: AtomicBool,
    pub(super) control: Control,
}

impl SlabSupply {
    pub fn new(
        memory: &RowMemory,
        slab_bytes: usize,
        limits: RowLimits,
        control: &Control,
    ) -> SlabSupply {
        SlabSupply {
            slab_bytes,
            memory: memory.clone(),
            limits: Mutex::new(limits),
            spare: Mutex::new(Some(Vec::new())),
            are_huge_pages_slow: AtomicBool::new(false),
            control: control.clone(),
        }
    }

    /// Returns a slab, unless the budget or the system has no room for one.
    pub(super) fn take(&self) -> Option<Slab> {
        if let Some(slab) = self.spare.lock().as_mut().and_then(Vec::pop) {
            return Some(slab);
        }
        let bytes = self.fresh_memory().ok()?;
        self.memory.0.bytes.fetch_add(self.slab_bytes, Relaxed);
        let slab = Slab {
            bytes,
            counted_in: self.memory.clone(),
        };
        (!self.is_over_limit()).then_some(slab)
    }

    fn fresh_memory(&self) -> io::Result<MmapMut> {
        if self.memory.0.bytes.load(Relaxed) < MOST_LAZY_BYTES {
            return MmapMut::map_anon(self.slab_bytes);
        }
        if self.are_huge_pages_slow.load(Relaxed) {
            return platform::touched_memory(self.slab_bytes);
        }
        let mut bytes = MmapMut::map_anon(self.slab_bytes)?;
        platform::prefer_huge_pages(&bytes);
        let start = Instant::now();
        bytes[0] = 0;
        black_box(&bytes[0]);
        if start.elapsed() > SLOW_HUGE_PAGE {
            self.are_huge_pages_slow.store(true, Relaxed);
        }
        Ok(bytes)
    }

    pub(super) fn give_back(&self, slab: Slab) {
        if !self.is_over_limit()
            && let Some(spare) = &mut *self.spare.lock()
        {
            spare.push(slab);
        }
    }

    /// Notes a file that can be moved to disk to make room.
    pub(super) fn register(&self, file: Weak<WorkFile>) {
        let mut files = self.memory.0.files.lock();
        // Sweeping only before the list grows keeps the cost for each file constant.
        if files.len() == files.capacity() {
            files.retain(|file| file.strong_count() > 0);
        }
        files.push(file);
    }

    /// Gives up the spare slabs. From now on, one that is given back returns to the system.
    pub fn close(&self) -> Vec<impl Send + use<>> {
        self.spare.lock().take().unwrap_or_default()
    }

    /// Changes the limits, and moves files to disk until they hold.
    pub fn set_limits(&self, limits: RowLimits) -> Result<()> {
        *self.limits.lock() = limits;
        self.make_room()
    }

    /// Moves files to disk until there is room for a large share, and keeps that room free.
    pub fn large_share(&self) -> Result<LargeShare> {
        self.memory.0.large_shares.fetch_add(1, Relaxed);
        let share = LargeShare(self.memory.clone());
        self.make_room()?;
        Ok(share)
    }

    fn make_room(&self) -> Result<()> {
        if !self.is_over_limit() {
            return Ok(());
        }
        if let Some(spare) = &mut *self.spare.lock() {
            spare.clear();
        }
        let files = self.memory.0.files.lock().clone();
        for file in files.iter().filter_map(Weak::upgrade) {
            if self.is_over_limit() {
                file.move_to_disk(&self.control)?;
            }
        }
        Ok(())
    }

    fn is_over_limit(&self) -> bool {
        let held = &self.memory.0;
        let limits = *self.limits.lock();
        let limit = match held.large_shares.load(Relaxed) {
            0 => limits.alone,
            _ => limits.beside_large_share,
        };
        held.bytes.load(Relaxed) > limit
    }
}
