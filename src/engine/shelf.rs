//! Pages that stay in memory while an allowance lasts, and go to an unnamed file after that.

use std::fs::File;
use std::sync::Arc;

use parking_lot::Mutex;

use super::wire::{self, Reader};
use crate::budget::WorkFolder;
use crate::control::Crew;
use crate::error::Result;
use crate::platform;

/// Where a page is on its shelf.
#[derive(Debug, Clone, Copy)]
pub struct Slot {
    /// An offset in the file, or a position among the pages in memory.
    at: u64,
    pub length: u32,
    in_memory: bool,
}

impl Slot {
    pub fn write(self, out: &mut Vec<u8>) {
        wire::put_number(out, self.at << 1 | u64::from(self.in_memory));
        wire::put_number(out, self.length.into());
    }

    pub fn read(reader: &mut Reader) -> Slot {
        let at = reader.number();
        Slot { at: at >> 1, in_memory: at & 1 == 1, length: reader.number() as u32 }
    }
}

pub struct Shelf {
    work: WorkFolder,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    allowance: usize,
    pages: Vec<Arc<[u8]>>,
    file: Option<Arc<File>>,
    file_bytes: u64,
}

impl Shelf {
    /// Holds up to `percent` of the memory budget.
    pub fn new(crew: &Crew, percent: usize) -> Shelf {
        Shelf {
            work: crew.work.clone(),
            state: Mutex::new(State { allowance: crew.share(percent) * crew.threads, ..State::default() }),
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
            return Ok(Slot { at: state.pages.len() as u64 - 1, length, in_memory: true });
        }
        let file = match &state.file {
            Some(file) => Arc::clone(file),
            None => Arc::clone(state.file.insert(Arc::new(self.work.file()?))),
        };
        let at = state.file_bytes;
        state.file_bytes += u64::from(length);
        drop(state);
        platform::write_all_at(&file, page, at).map_err(self.work.failure())?;
        Ok(Slot { at, length, in_memory: false })
    }

    /// Replaces the contents of `page`.
    pub fn get(&self, slot: Slot, page: &mut Vec<u8>) -> Result<()> {
        self.get_start(slot, slot.length as usize, page)
    }

    pub fn get_start(&self, slot: Slot, length: usize, page: &mut Vec<u8>) -> Result<()> {
        page.resize(length, 0);
        if slot.in_memory {
            let held = Arc::clone(&self.state.lock().pages[slot.at as usize]);
            page.copy_from_slice(&held[..length]);
            return Ok(());
        }
        let file = self.state.lock().file.clone().expect("a slot on disk comes from a shelf with a file");
        platform::read_exact_at(&file, page, slot.at).map_err(self.work.failure())
    }
}
