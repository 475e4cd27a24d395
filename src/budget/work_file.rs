//! Temporary bytes: in memory while the budget has room, and in an unnamed file after that.

use std::fmt;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::RwLock;

use super::row_memory::{Slab, SlabSupply};
use super::{MIB, WorkFolder};
use crate::control::Control;
use crate::error::Result;
use crate::platform;

/// Disk space is reserved ahead of the writes by half the file's size, up to this much.
const MOST_RESERVED_AHEAD: u64 = 32 * MIB as u64;

/// Bytes that any number of workers append to and read at once.
pub(crate) struct WorkFile {
    storage: RwLock<Storage>,
    length: AtomicU64,
    /// How much disk space has been set aside.
    reserved_bytes: AtomicU64,
    supply: Arc<SlabSupply>,
    folder: WorkFolder,
    this: Weak<WorkFile>,
}

/// A file is in one place as a whole, so a move to disk leaves every offset as it is.
enum Storage {
    Memory(Vec<RwLock<Slab>>),
    Disk(File),
    Discarded,
}

impl WorkFile {
    pub fn new(supply: &Arc<SlabSupply>, folder: &WorkFolder) -> Arc<WorkFile> {
        Arc::new_cyclic(|this| WorkFile {
            storage: RwLock::new(Storage::Memory(Vec::new())),
            length: AtomicU64::new(0),
            reserved_bytes: AtomicU64::new(0),
            supply: Arc::clone(supply),
            folder: folder.clone(),
            this: this.clone(),
        })
    }

    pub fn length(&self) -> u64 {
        self.length.load(Relaxed)
    }

    /// Adds bytes, and returns their offset.
    pub fn append(&self, bytes: &[u8]) -> Result<u64> {
        // The bytes have their own part of the file now, so other workers need not wait for them.
        let offset = self.length.fetch_add(bytes.len() as u64, Relaxed);
        let end = offset + bytes.len() as u64;
        loop {
            match &*self.storage.read() {
                Storage::Memory(slabs) if end <= self.capacity_of(slabs) => {
                    for piece in self.pieces(offset, bytes.len()) {
                        let slab = &mut slabs[piece.slab].write().bytes;
                        slab[piece.in_slab].copy_from_slice(&bytes[piece.in_bytes]);
                    }
                    return Ok(offset);
                }
                Storage::Memory(_) => {}
                Storage::Discarded => unreachable!("a discarded file is not written"),
                Storage::Disk(file) => {
                    self.reserve(file, offset..end);
                    platform::write_all_at(file, bytes, offset).map_err(self.folder.failure())?;
                    return Ok(offset);
                }
            }
            if !self.grow_in_memory(end) {
                self.move_to_disk(&self.supply.control)?;
            }
        }
    }

    /// Fills `buffer` with bytes that have been appended.
    pub fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        match &*self.storage.read() {
            Storage::Memory(slabs) => {
                for piece in self.pieces(offset, buffer.len()) {
                    let slab = &slabs[piece.slab].read().bytes;
                    buffer[piece.in_bytes].copy_from_slice(&slab[piece.in_slab]);
                }
                Ok(())
            }
            Storage::Discarded => unreachable!("a discarded file is not read"),
            Storage::Disk(file) => {
                platform::read_exact_at(file, buffer, offset).map_err(self.folder.failure())
            }
        }
    }

    /// Reads as a file does, up to the end. No worker may still be appending.
    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let rest = self.length().saturating_sub(offset);
        let length = rest.min(buffer.len() as u64) as usize;
        self.read_exact_at(&mut buffer[..length], offset)
            .map_err(io::Error::other)?;
        Ok(length)
    }

    /// Gives back its memory or its disk space. It must not be read or written after that.
    pub fn discard(&self) {
        let mut storage = self.storage.write();
        if let Storage::Memory(slabs) = &mut *storage {
            self.give_back(slabs);
        }
        *storage = Storage::Discarded;
    }

    /// Moves it to the work folder, unless it is there already.
    pub(super) fn move_to_disk(&self, control: &Control) -> Result<()> {
        let mut storage = self.storage.write();
        let Storage::Memory(slabs) = &mut *storage else {
            return Ok(());
        };
        let file = self.folder.file()?;
        let length = self.length().min(self.capacity_of(slabs));
        for piece in self.pieces(0, length as usize) {
            control.check()?;
            let bytes = &slabs[piece.slab].get_mut().bytes[piece.in_slab];
            platform::write_all_at(&file, bytes, piece.in_bytes.start as u64)
                .map_err(self.folder.failure())?;
        }
        self.give_back(slabs);
        *storage = Storage::Disk(file);
        Ok(())
    }

    /// Takes slabs until they reach `end`. Returns false if there are not enough.
    fn grow_in_memory(&self, end: u64) -> bool {
        let Storage::Memory(slabs) = &mut *self.storage.write() else {
            return true;
        };
        while self.capacity_of(slabs) < end {
            let Some(slab) = self.supply.take() else {
                return false;
            };
            if slabs.is_empty() {
                self.supply.register(self.this.clone());
            }
            slabs.push(RwLock::new(slab));
        }
        true
    }

    fn give_back(&self, slabs: &mut Vec<RwLock<Slab>>) {
        for slab in slabs.drain(..) {
            self.supply.give_back(slab.into_inner());
        }
    }

    fn capacity_of(&self, slabs: &[RwLock<Slab>]) -> u64 {
        (slabs.len() * self.supply.slab_bytes) as u64
    }

    fn reserve(&self, file: &File, written: Range<u64>) {
        if written.end > self.reserved_bytes.load(Relaxed) {
            let end = written.end + (written.end / 2).min(MOST_RESERVED_AHEAD);
            self.reserved_bytes.fetch_max(end, Relaxed);
            platform::reserve(file, written.start, end - written.start);
        }
    }

    /// Cuts `length` bytes from `offset` on wherever a slab ends.
    fn pieces(&self, offset: u64, length: usize) -> impl Iterator<Item = Piece> {
        let slab_bytes = self.supply.slab_bytes;
        let mut done = 0;
        std::iter::from_fn(move || {
            if done == length {
                return None;
            }
            let position = offset as usize + done;
            let start = position % slab_bytes;
            let bytes = (slab_bytes - start).min(length - done);
            done += bytes;
            Some(Piece {
                slab: position / slab_bytes,
                in_slab: start..start + bytes,
                in_bytes: done - bytes..done,
            })
        })
    }
}

/// The part of some bytes that one slab holds.
struct Piece {
    slab: usize,
    in_slab: Range<usize>,
    in_bytes: Range<usize>,
}

impl Drop for WorkFile {
    fn drop(&mut self) {
        self.discard();
    }
}

impl fmt::Debug for WorkFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "WorkFile({} bytes)", self.length())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workers::WorkerPool;

    fn is_in_memory(file: &WorkFile) -> bool {
        matches!(*file.storage.read(), Storage::Memory(_))
    }

    #[test]
    fn what_workers_append_at_once_reads_back_wherever_it_ends_up() {
        for (memory, stays_in_memory) in [(200 * MIB, true), (60 * MIB, true), (MIB, false)] {
            let pool = WorkerPool::for_test(memory, 4);
            let file = pool.work_file();
            let appended = pool.map(0..200, |seed| {
                let mut random = fastrand::Rng::with_seed(seed);
                let mut bytes = vec![0; random.usize(..100_000)];
                random.fill(&mut bytes);
                Ok((file.append(&bytes)?, bytes))
            });
            assert_eq!(is_in_memory(&file), stays_in_memory);
            for (offset, bytes) in appended.unwrap() {
                let mut read = vec![0; bytes.len()];
                file.read_exact_at(&mut read, offset).unwrap();
                assert!(read == bytes);
            }
        }
    }

    #[test]
    fn a_large_share_moves_rows_to_disk_and_keeps_them_out_only_while_it_lasts() {
        let pool = WorkerPool::for_test(128 * MIB, 1);
        let rows = vec![7; 40 * MIB];
        let filled = || {
            let file = pool.work_file();
            file.append(&rows).unwrap();
            file
        };
        let earlier = filled();
        assert!(is_in_memory(&earlier));

        let share = pool.large_share().unwrap();
        assert!(!is_in_memory(&earlier) && !is_in_memory(&filled()));
        let mut end = [0; 8];
        assert_eq!(earlier.read_at(&mut end, rows.len() as u64 - 3).unwrap(), 3);
        assert_eq!(end, [7, 7, 7, 0, 0, 0, 0, 0]);

        drop(share);
        assert!(is_in_memory(&filled()));
    }
}
