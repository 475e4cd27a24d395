//! Pages that stay in memory while an allowance lasts, and go to an unnamed file after that.

use std::fs::File;
use std::sync::Arc;

use parking_lot::Mutex;

use super::wire::Reader;
use crate::budget::{MIB, WorkFolder};
use crate::error::Result;
use crate::platform;
use crate::workers::WorkerPool;

/// Where a page is on its spill.
#[derive(Debug, Clone, Copy, Default)]
pub struct Slot {
    /// An offset in the file, or a position among the pages in memory.
    at: u64,
    pub length: u32,
    in_memory: bool,
}

impl Slot {
    pub const BYTES: usize = 12;

    pub fn to_bytes(self) -> [u8; Slot::BYTES] {
        let mut bytes = [0; Slot::BYTES];
        bytes[..8].copy_from_slice(&(self.at << 1 | u64::from(self.in_memory)).to_le_bytes());
        bytes[8..].copy_from_slice(&self.length.to_le_bytes());
        bytes
    }

    pub fn read(reader: &mut Reader) -> Slot {
        let at = u64::from_le_bytes(reader.array());
        Slot {
            at: at >> 1,
            in_memory: at & 1 == 1,
            length: u32::from_le_bytes(reader.array()),
        }
    }
}

/// Beyond this, the system's file cache takes pages faster than fresh memory does.
const MOST_IN_MEMORY: usize = 2 * MIB;

pub struct SpillFile {
    work: WorkFolder,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    allowance: usize,
    pages: Vec<Arc<[u8]>>,
    file: Option<Arc<File>>,
    file_bytes: u64,
    reserved_bytes: u64,
}

impl SpillFile {
    /// One whose first pages stay in memory, so that a small job never touches the disk.
    pub fn new(pool: &WorkerPool) -> SpillFile {
        SpillFile::one_of(1, pool)
    }

    /// The same, if the allowance is shared with others.
    pub fn one_of(shelves: usize, pool: &WorkerPool) -> SpillFile {
        let state = State {
            allowance: (pool.memory / 32 / shelves).min(MOST_IN_MEMORY),
            ..State::default()
        };
        SpillFile {
            work: pool.work.clone(),
            state: Mutex::new(state),
        }
    }

    /// For the pages of something that is too large for memory anyway.
    pub fn on_disk(pool: &WorkerPool) -> SpillFile {
        SpillFile {
            work: pool.work.clone(),
            state: Mutex::default(),
        }
    }

    pub fn put(&self, page: &[u8]) -> Result<Slot> {
        let length = page.len() as u32;
        let mut state = self.state.lock();
        if let Some(left) = state.allowance.checked_sub(page.len() + 64) {
            state.allowance = left;
            drop(state);
            let page = page.into();
            let mut state = self.state.lock();
            state.pages.push(page);
            return Ok(Slot {
                at: state.pages.len() as u64 - 1,
                length,
                in_memory: true,
            });
        }
        let file = match &state.file {
            Some(file) => Arc::clone(file),
            None => Arc::clone(state.file.insert(Arc::new(self.work.file()?))),
        };
        let at = state.file_bytes;
        state.file_bytes += u64::from(length);
        if state.file_bytes > state.reserved_bytes {
            let more = (state.file_bytes / 2).min(32 * MIB as u64) + u64::from(length);
            platform::reserve(&file, at, more);
            state.reserved_bytes = at + more;
        }
        drop(state);
        platform::write_all_at(&file, page, at).map_err(self.work.failure())?;
        Ok(Slot {
            at,
            length,
            in_memory: false,
        })
    }

    /// Replaces the contents of `page`.
    pub fn get(&self, slot: Slot, page: &mut Vec<u8>) -> Result<()> {
        self.get_start(slot, slot.length as usize, page)
    }

    pub fn get_start(&self, slot: Slot, length: usize, page: &mut Vec<u8>) -> Result<()> {
        page.resize(length, 0);
        self.read_start(slot, page)
    }

    /// Fills `page`.
    pub fn read_start(&self, slot: Slot, page: &mut [u8]) -> Result<()> {
        if slot.in_memory {
            let held = Arc::clone(&self.state.lock().pages[slot.at as usize]);
            page.copy_from_slice(&held[..page.len()]);
            return Ok(());
        }
        let file = self
            .state
            .lock()
            .file
            .clone()
            .expect("a slot on disk comes from a spill with a file");
        platform::read_exact_at(&file, page, slot.at).map_err(self.work.failure())
    }
}
