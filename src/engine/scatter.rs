//! Routes rows into buckets by the hash of their key.
//!
//! Each worker fills one small buffer for each bucket. A full buffer becomes a chunk on that worker's
//! spill. Every chunk ends in the slot of the bucket's previous one, so the memory that lists them does
//! not grow with the input.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use memmap2::MmapMut;

use super::batch::{KeyedBatch, SourceRow};
use super::heads::Heads;
use super::record::Record;
use super::spill::{Slot, SpillFile};
use super::wire::{Reader, prefetch_row};
use crate::budget::{KIB, MIB};
use crate::error::{Error, Result};
use crate::platform;
use crate::workers::WorkerPool;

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
    pub fn new(bytes: u64, bucket_limit: usize, pool: &WorkerPool) -> Routing {
        let (room, buckets_of) = (pool.share(BUFFER_PERCENT), |size: usize| {
            (bytes / size.max(1) as u64) as usize
        });
        let wanted = buckets_of(4 * MIB)
            .min(room / MOST_CHUNK)
            .min(1024)
            .max(buckets_of(bucket_limit / 5));
        let buckets = wanted.min(room / LEAST_CHUNK).clamp(4, 8192);
        Routing {
            hasher: RandomState::default(),
            buckets,
        }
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
    buffered: usize,
    pub bytes: u64,
    pub rows: u64,
}

/// One worker's buckets while they fill.
pub struct Scatter {
    hasher: RandomState,
    /// A power of two, since the system caches a file fastest in round pieces.
    chunk_bytes: usize,
    buffers: MmapMut,
    done: Scattered,
}

impl Scatter {
    /// For one writer that does not know how much is coming.
    pub fn alone(pool: &WorkerPool) -> Result<Scatter> {
        Scatter::new(&Routing::new(256 * MIB as u64, MIB * 12, pool), pool)
    }

    pub fn new(routing: &Routing, pool: &WorkerPool) -> Result<Scatter> {
        let chunk_bytes = 1
            << (pool.share(BUFFER_PERCENT) / routing.buckets)
                .clamp(LEAST_CHUNK, MOST_CHUNK)
                .ilog2();
        let buffers = platform::touched_memory(routing.buckets * chunk_bytes).map_err(|_| {
            Error::Setting("the system cannot give this much memory. Lower --memory".into())
        })?;
        let spill = SpillFile::one_of(pool.threads, pool);
        let done = Scattered {
            buckets: vec![Bucket::default(); routing.buckets],
            spill,
            heads: None,
        };
        Ok(Scatter {
            hasher: routing.hasher.clone(),
            chunk_bytes,
            buffers,
            done,
        })
    }

    #[inline(never)]
    pub fn push_all(&mut self, batch: &KeyedBatch, source: usize) -> Result<()> {
        if self.done.buckets.iter().all(|bucket| bucket.rows == 0) {
            self.done.heads =
                Heads::suiting(batch.index.entries.iter().map(|entry| batch.bytes(entry)));
        }
        for entry in &batch.index.entries {
            self.push(batch.key(entry), batch.row(entry, source))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, key: &[u8], row: SourceRow) -> Result<()> {
        let hash = hash_of(&self.hasher, key);
        let index = (((hash >> 32) * self.done.buckets.len() as u64) >> 32) as usize;
        let record = Record::new(key, hash as u32, row);
        if self.done.buckets[index].buffered + record.length() + LINK_BYTES >= self.chunk_bytes {
            return self.push_past_the_end(index, key, hash as u32, row);
        }
        self.buffer(index, &record);
        Ok(())
    }

    #[inline(always)]
    fn buffer(&mut self, index: usize, record: &Record) {
        let room =
            &mut self.buffers[index * self.chunk_bytes + self.done.buckets[index].buffered..];
        let written = self.done.write(index, record, room);
        // By the bucket's next turn, its next lines will be at hand.
        prefetch_row(room, written + 64);
    }

    #[inline(never)]
    fn push_past_the_end(
        &mut self,
        index: usize,
        key: &[u8],
        hash: u32,
        row: SourceRow,
    ) -> Result<()> {
        let record = Record::new(key, hash, row);
        let fits = record.length() + LINK_BYTES < self.chunk_bytes;
        self.flush(
            index,
            if fits {
                self.chunk_bytes
            } else {
                self.done.buckets[index].buffered + LINK_BYTES
            },
        )?;
        if fits {
            self.buffer(index, &record);
            return Ok(());
        }
        let mut alone = vec![0; 1 + record.length() + LINK_BYTES];
        self.done.write(index, &record, &mut alone);
        self.done.store(index, &mut alone)
    }

    fn flush(&mut self, index: usize, length: usize) -> Result<()> {
        self.done.store(
            index,
            &mut self.buffers[index * self.chunk_bytes..][..length],
        )
    }

    pub fn finish(mut self) -> Result<Scattered> {
        (0..self.done.buckets.len()).try_for_each(|index| {
            self.flush(index, self.done.buckets[index].buffered + LINK_BYTES)
        })?;
        Ok(self.done)
    }
}

/// One worker's buckets, stored.
pub struct Scattered {
    pub buckets: Vec<Bucket>,
    spill: SpillFile,
    heads: Option<Heads>,
}

impl Scattered {
    /// Counts a record as buffered, and returns how much of `room` it took.
    #[inline(always)]
    fn write(&mut self, index: usize, record: &Record, room: &mut [u8]) -> usize {
        let written = match &mut self.heads {
            Some(heads) => heads.write(record, room),
            None => record.write(0, room),
        };
        let Bucket {
            buffered,
            bytes,
            rows,
            ..
        } = &mut self.buckets[index];
        (*buffered, *bytes, *rows) = (
            *buffered + written,
            *bytes + record.length() as u64,
            *rows + 1,
        );
        written
    }

    /// `chunk` holds the bucket's buffered records, and has room for a link after them.
    fn store(&mut self, index: usize, chunk: &mut [u8]) -> Result<()> {
        let Bucket { last, buffered, .. } = &mut self.buckets[index];
        if *buffered > 0 {
            let (slot, length) = chunk[*buffered..][..LINK_BYTES].split_at_mut(Slot::BYTES);
            slot.copy_from_slice(&last.slot.to_bytes());
            length.copy_from_slice(&last.used.to_le_bytes());
            *last = Link {
                slot: self.spill.put(chunk)?,
                used: std::mem::take(buffered) as u32,
            };
        }
        Ok(())
    }

    pub fn chunks(&self, bucket: usize) -> Chunks<'_> {
        Chunks {
            scattered: self,
            next: self.buckets[bucket].last,
            stored: Vec::new(),
        }
    }
}

/// A bucket's chunks, last first.
pub struct Chunks<'s> {
    scattered: &'s Scattered,
    next: Link,
    /// A chunk whose rows lack their heads.
    stored: Vec<u8>,
}

impl Chunks<'_> {
    /// Puts the next chunk's records into `buffer` from `at` on, and returns where they end.
    pub fn read(&mut self, buffer: &mut Vec<u8>, at: usize) -> Result<Option<usize>> {
        let (Scattered { spill, heads, .. }, used) = (self.scattered, self.next.used as usize);
        if used == 0 {
            return Ok(None);
        }
        let (chunk, start) = if heads.is_some() {
            (&mut self.stored, 0)
        } else {
            (&mut *buffer, at)
        };
        chunk.resize(chunk.len().max(start + used + LINK_BYTES), 0);
        spill.read_start(self.next.slot, &mut chunk[start..][..used + LINK_BYTES])?;
        let mut link = Reader(&chunk[start + used..]);
        self.next = Link {
            slot: Slot::read(&mut link),
            used: u32::from_le_bytes(link.array()),
        };
        Ok(Some(heads.as_ref().map_or(at + used, |heads| {
            heads.restore(&self.stored[..used], buffer, at)
        })))
    }
}
