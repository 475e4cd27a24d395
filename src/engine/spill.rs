//! Pages that stay in memory while an allowance lasts, and go to an unnamed file after that.

use std::fs::File;
use std::sync::Arc;

use parking_lot::Mutex;

use super::encoding::Reader;
use crate::budget::{MIB, WorkFolder};
use crate::error::Result;
use crate::platform;
use crate::workers::WorkerPool;

/// What a page in memory costs beyond its bytes.
const PAGE_OVERHEAD_BYTES: usize = 64;
/// Disk space is reserved ahead of the writes by half the file's size, up to this much.
const MOST_RESERVED_AHEAD: u64 = 32 * MIB as u64;

/// Where a page is in its [`SpillFile`].
#[derive(Debug, Clone, Copy, Default)]
pub struct PageAddress {
    /// An offset in the file, or a position among the pages in memory.
    position: u64,
    pub length: u32,
    is_in_memory: bool,
}

impl PageAddress {
    pub const BYTES: usize = 12;

    pub fn to_bytes(self) -> [u8; PageAddress::BYTES] {
        let flagged_position = self.position << 1 | u64::from(self.is_in_memory);
        let mut bytes = [0; PageAddress::BYTES];
        bytes[..8].copy_from_slice(&flagged_position.to_le_bytes());
        bytes[8..].copy_from_slice(&self.length.to_le_bytes());
        bytes
    }

    pub fn read(reader: &mut Reader) -> PageAddress {
        let flagged_position = u64::from_le_bytes(reader.array());
        PageAddress {
            position: flagged_position >> 1,
            is_in_memory: flagged_position & 1 == 1,
            length: u32::from_le_bytes(reader.array()),
        }
    }
}

/// Temporary storage for pages of any length, which several workers may use at once.
pub struct SpillFile {
    work: WorkFolder,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// How many more bytes may stay in memory.
    allowance: usize,
    pages_in_memory: Vec<Arc<[u8]>>,
    /// Made when the first page needs it.
    file: Option<Arc<File>>,
    file_bytes: u64,
    reserved_bytes: u64,
}

impl SpillFile {
    /// Returns one whose first pages stay in memory, so that a small job never touches the disk.
    pub fn new(pool: &WorkerPool) -> SpillFile {
        SpillFile::with_allowance(pool.shares().spill_in_memory(), pool)
    }

    /// Returns one that shares its allowance with those of the other workers.
    pub fn for_one_worker(pool: &WorkerPool) -> SpillFile {
        SpillFile::with_allowance(pool.shares().spill_in_memory_per_worker(), pool)
    }

    /// Returns one for the pages of something that is too large for memory anyway.
    pub fn on_disk(pool: &WorkerPool) -> SpillFile {
        SpillFile::with_allowance(0, pool)
    }

    fn with_allowance(allowance: usize, pool: &WorkerPool) -> SpillFile {
        SpillFile {
            work: pool.work.clone(),
            state: Mutex::new(State {
                allowance,
                ..State::default()
            }),
        }
    }

    /// Stores a page.
    pub fn put(&self, page: &[u8]) -> Result<PageAddress> {
        let is_in_memory = self.take_from_allowance(page.len() + PAGE_OVERHEAD_BYTES);
        let position = if is_in_memory {
            self.put_in_memory(page)
        } else {
            self.put_in_file(page)?
        };
        Ok(PageAddress {
            position,
            length: page.len() as u32,
            is_in_memory,
        })
    }

    fn take_from_allowance(&self, bytes: usize) -> bool {
        let mut state = self.state.lock();
        if state.allowance < bytes {
            return false;
        }
        state.allowance -= bytes;
        true
    }

    fn put_in_memory(&self, page: &[u8]) -> u64 {
        let copy = Arc::from(page);
        let pages = &mut self.state.lock().pages_in_memory;
        pages.push(copy);
        pages.len() as u64 - 1
    }

    fn put_in_file(&self, page: &[u8]) -> Result<u64> {
        let mut state = self.state.lock();
        let file = match &state.file {
            Some(file) => Arc::clone(file),
            None => Arc::clone(state.file.insert(Arc::new(self.work.file()?))),
        };
        let offset = state.file_bytes;
        state.file_bytes += page.len() as u64;
        if state.file_bytes > state.reserved_bytes {
            let bytes = page.len() as u64 + (state.file_bytes / 2).min(MOST_RESERVED_AHEAD);
            platform::reserve(&file, offset, bytes);
            state.reserved_bytes = offset + bytes;
        }
        // The page has its own part of the file now, so other workers need not wait for the write.
        drop(state);
        platform::write_all_at(&file, page, offset).map_err(self.work.failure())?;
        Ok(offset)
    }

    /// Replaces the contents of `page` with a stored page.
    pub fn get(&self, address: PageAddress, page: &mut Vec<u8>) -> Result<()> {
        page.resize(address.length as usize, 0);
        self.read_start(address, page)
    }

    /// Fills `start` with the first bytes of a stored page.
    pub fn read_start(&self, address: PageAddress, start: &mut [u8]) -> Result<()> {
        if address.is_in_memory {
            let page = Arc::clone(&self.state.lock().pages_in_memory[address.position as usize]);
            start.copy_from_slice(&page[..start.len()]);
            return Ok(());
        }
        let file = self.state.lock().file.clone();
        let file = file.expect("a page on disk comes from a spill file that has a file");
        platform::read_exact_at(&file, start, address.position).map_err(self.work.failure())
    }
}
