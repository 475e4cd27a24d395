//! Routes rows into buckets by the hash of their key.
//!
//! Each worker fills one small buffer for each bucket. A full buffer becomes a chunk on that worker's
//! shelf. Every chunk ends in the slot of the bucket's previous one, so the memory that lists them does
//! not grow with the input.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use memmap2::MmapMut;

use super::batch::{Batch, Row};
use super::record::Record;
use super::shelf::{Shelf, Slot};
use super::wire::{Reader, prefetch_row};
use crate::budget::{KIB, MIB};
use crate::control::Crew;
use crate::error::{Error, Result};
use crate::platform;

const BUFFER_PERCENT: usize = 20;
const LEAST_CHUNK: usize = 4 * KIB;
/// Larger writes need larger stretches of free memory for the file cache, which can be slow to find.
const MOST_CHUNK: usize = 32 * KIB;
/// The slot of the chunk before, and the length of its records.
const LINK_BYTES: usize = Slot::BYTES + 4;

#[inline(always)]
pub fn hash_of(state: &RandomState, bytes: &[u8]) -> u64 {
    let mut hasher = state.build_hasher();
    hasher.write(bytes);
    hasher.finish()
}

/// For a hash table, which looks at both ends of a hash.
#[inline(always)]
pub fn doubled(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// What the workers of one scattering agree on.
#[derive(Clone)]
pub struct Routing {
    hasher: RandomState,
    pub buckets: usize,
}

impl Routing {
    /// For about `bytes` of rows. The buckets must be small enough to settle, and are as near to the
    /// size of the cache as the room for whole chunks allows.
    pub fn new(bytes: u64, bucket_limit: usize, crew: &Crew) -> Routing {
        let (room, buckets_of) = (crew.share(BUFFER_PERCENT), |size: usize| (bytes / size.max(1) as u64) as usize);
        let wanted = buckets_of(4 * MIB).min(room / MOST_CHUNK).min(1024).max(buckets_of(bucket_limit / 5));
        let buckets = wanted.min(room / LEAST_CHUNK).clamp(4, 8192);
        Routing { hasher: RandomState::default(), buckets }
    }
}

/// A chunk, and how many of its bytes are records: none at the end of a bucket.
#[derive(Clone, Copy, Default)]
struct Link {
    slot: Slot,
    used: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Bucket {
    last: Link,
    pub bytes: u64,
    pub rows: u64,
}

/// One worker's buckets while they fill.
pub struct Scatter {
    hasher: RandomState,
    /// A power of two, since the system caches a file fastest in round pieces.
    chunk_bytes: usize,
    buffers: MmapMut,
    /// The bytes and rows in each buffer.
    filled: Vec<(u32, u32)>,
    done: Scattered,
}

impl Scatter {
    /// For one writer that does not know how much is coming.
    pub fn alone(crew: &Crew) -> Result<Scatter> {
        Scatter::new(&Routing::new(256 * MIB as u64, MIB * 12, crew), crew)
    }

    pub fn new(routing: &Routing, crew: &Crew) -> Result<Scatter> {
        let chunk_bytes = 1 << (crew.share(BUFFER_PERCENT) / routing.buckets).clamp(LEAST_CHUNK, MOST_CHUNK).ilog2();
        let buffers = platform::touched_memory(routing.buckets * chunk_bytes)
            .map_err(|_| Error::Setting("the system cannot give this much memory. Lower --memory".into()))?;
        let shelf = Shelf::one_of(crew.threads, crew);
        let done = Scattered { buckets: vec![Bucket::default(); routing.buckets], shelf };
        Ok(Scatter {
            hasher: routing.hasher.clone(),
            chunk_bytes,
            buffers,
            filled: vec![(0, 0); routing.buckets],
            done,
        })
    }

    #[inline(never)]
    pub fn push_all(&mut self, batch: &Batch, source: usize) -> Result<()> {
        for entry in &batch.index.entries {
            self.push(batch.key(entry), batch.row(entry, source))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, key: &[u8], row: Row) -> Result<()> {
        let hash = hash_of(&self.hasher, key);
        let index = (((hash >> 32) * self.filled.len() as u64) >> 32) as usize;
        let record = Record::new(key, hash as u32, row);
        if self.filled[index].0 as usize + record.length() + LINK_BYTES > self.chunk_bytes {
            return self.push_past_the_end(index, key, hash as u32, row);
        }
        self.buffer(index, &record);
        Ok(())
    }

    #[inline(always)]
    fn buffer(&mut self, index: usize, record: &Record) {
        let (bytes, rows) = &mut self.filled[index];
        let room = &mut self.buffers[index * self.chunk_bytes + *bytes as usize..];
        record.write(room);
        // By the bucket's next turn, its next lines will be at hand.
        prefetch_row(room, record.length() + 64);
        (*bytes, *rows) = (*bytes + record.length() as u32, *rows + 1);
    }

    #[inline(never)]
    fn push_past_the_end(&mut self, index: usize, key: &[u8], hash: u32, row: Row) -> Result<()> {
        let record = Record::new(key, hash, row);
        if record.length() + LINK_BYTES > self.chunk_bytes {
            let mut alone = vec![0; record.length() + LINK_BYTES];
            record.write(&mut alone);
            return self.done.store(index, &mut alone, (record.length() as u32, 1));
        }
        self.flush(index, self.chunk_bytes).map(|()| self.buffer(index, &record))
    }

    fn flush(&mut self, index: usize, length: usize) -> Result<()> {
        let chunk = &mut self.buffers[index * self.chunk_bytes..][..length];
        self.done.store(index, chunk, std::mem::take(&mut self.filled[index]))
    }

    pub fn finish(mut self) -> Result<Scattered> {
        (0..self.filled.len()).try_for_each(|index| self.flush(index, self.filled[index].0 as usize + LINK_BYTES))?;
        Ok(self.done)
    }
}

/// One worker's buckets, stored.
pub struct Scattered {
    pub buckets: Vec<Bucket>,
    shelf: Shelf,
}

impl Scattered {
    /// `chunk` has room for a link after its records.
    fn store(&mut self, index: usize, chunk: &mut [u8], (used, rows): (u32, u32)) -> Result<()> {
        if rows > 0 {
            let Bucket { last, bytes, rows: all_rows } = &mut self.buckets[index];
            let (slot, length) = chunk[used as usize..][..LINK_BYTES].split_at_mut(Slot::BYTES);
            slot.copy_from_slice(&last.slot.to_bytes());
            length.copy_from_slice(&last.used.to_le_bytes());
            *last = Link { slot: self.shelf.put(chunk)?, used };
            (*bytes, *all_rows) = (*bytes + u64::from(used), *all_rows + u64::from(rows));
        }
        Ok(())
    }

    pub fn chunks(&self, bucket: usize) -> Chunks<'_> {
        Chunks { shelf: &self.shelf, next: self.buckets[bucket].last }
    }
}

/// A bucket's chunks, last first.
pub struct Chunks<'s> {
    shelf: &'s Shelf,
    next: Link,
}

impl Chunks<'_> {
    /// Puts the next chunk's records into `buffer` from `at` on, and returns where they end.
    pub fn read(&mut self, buffer: &mut Vec<u8>, at: usize) -> Result<Option<usize>> {
        if self.next.used == 0 {
            return Ok(None);
        }
        let end = at + self.next.used as usize;
        buffer.resize(buffer.len().max(end + LINK_BYTES), 0);
        self.shelf.read_start(self.next.slot, &mut buffer[at..end + LINK_BYTES])?;
        let mut link = Reader(&buffer[end..]);
        self.next = Link { slot: Slot::read(&mut link), used: u32::from_le_bytes(link.array()) };
        Ok(Some(end))
    }
}
