//! Routes rows into buckets by the hash of their key.
//!
//! Each worker fills one small buffer for each bucket. A full buffer becomes a chunk in that
//! worker's arena while it lasts, and in its file after that. Every chunk ends in a link to the
//! bucket's previous one, so the memory that lists them does not grow with the input.

use std::fs::File;
use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use memmap2::MmapMut;

use super::batch::{Row, offset_within};
use super::wire::word;
use crate::budget::{KIB, MIB};
use crate::control::Crew;
use crate::error::{Error, Result};
use crate::platform;

const BUFFER_PERCENT: usize = 12;
const LEAST_CHUNK: usize = 4 * KIB;
/// Beyond this, the system's file cache takes the rows as fast as fresh memory does.
const MOST_ARENA: usize = 32 * MIB;
const LINK_BYTES: usize = 16;

/// What the workers of one scattering agree on.
#[derive(Clone)]
pub struct Routing {
    hasher: RandomState,
    pub buckets: usize,
    arena_bytes: usize,
}

impl Routing {
    /// Aims at buckets that fit the cache, for about `bytes` of rows.
    pub fn new(bytes: u64, bucket_limit: usize, arena_bytes: usize, crew: &Crew) -> Routing {
        let most = (crew.share(BUFFER_PERCENT) / LEAST_CHUNK).clamp(4, 2048);
        let buckets = (bytes / (bucket_limit / 8).clamp(1, 3 * MIB) as u64).clamp(4, most as u64) as usize;
        Routing { hasher: RandomState::default(), buckets, arena_bytes }
    }
}

/// A chunk's address and length, with its link. Addresses past the arena are in the file.
#[derive(Clone, Copy, Default)]
struct Link {
    at: u64,
    length: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Bucket {
    last: Link,
    buffered: usize,
    pub bytes: u64,
    pub rows: u64,
}

/// One worker's buckets while they fill.
pub struct Scatter<'c> {
    hasher: RandomState,
    chunk_bytes: usize,
    buffers: Vec<u8>,
    done: Scattered<'c>,
}

impl<'c> Scatter<'c> {
    /// For one writer that has the whole arena to itself, and does not know how much is coming.
    pub fn alone(crew: &'c Crew) -> Result<Scatter<'c>> {
        Scatter::new(
            &Routing::new(512 * MIB as u64, MIB * 12, crew.memory / 100 * super::partition::ARENA_PERCENT, crew),
            crew,
        )
    }

    pub fn new(routing: &Routing, crew: &'c Crew) -> Result<Scatter<'c>> {
        let chunk_bytes = (crew.share(BUFFER_PERCENT) / routing.buckets).clamp(LEAST_CHUNK, 16 * KIB);
        let arena = platform::arena(routing.arena_bytes.min(MOST_ARENA))
            .map_err(|_| Error::Setting("the system cannot give this much memory. Lower --memory".into()))?;
        let buckets = vec![Bucket::default(); routing.buckets];
        let done = Scattered { crew, buckets, arena, arena_used: 0, file: None, file_bytes: 0, staged: Vec::new() };
        Ok(Scatter {
            hasher: routing.hasher.clone(),
            chunk_bytes,
            buffers: vec![0; routing.buckets * chunk_bytes],
            done,
        })
    }

    #[inline(always)]
    pub fn push(&mut self, key: &[u8], row: Row) -> Result<()> {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(key);
        let hash = hasher.finish();
        let index = (((hash >> 32) * self.done.buckets.len() as u64) >> 32) as usize;
        let record = Record::new(key, hash as u32, row);
        let buffer = &mut self.buffers[index * self.chunk_bytes..][..self.chunk_bytes];
        let mut at = self.done.buckets[index].buffered;
        if at + record.length() > buffer.len() {
            self.done.store(index, &buffer[..at])?;
            at = 0;
        }
        self.done.buckets[index].rows += 1;
        if record.length() > buffer.len() {
            let mut alone = vec![0; record.length()];
            record.write(&mut alone);
            return self.done.store(index, &alone);
        }
        record.write(&mut buffer[at..]);
        self.done.buckets[index].buffered = at + record.length();
        Ok(())
    }

    pub fn finish(mut self) -> Result<Scattered<'c>> {
        for (index, buffer) in self.buffers.chunks(self.chunk_bytes).enumerate() {
            self.done.store(index, &buffer[..self.done.buckets[index].buffered])?;
        }
        self.done.write_staged(self.done.staged.len())?;
        self.done.staged = Vec::new();
        Ok(self.done)
    }
}

/// One worker's buckets, stored.
pub struct Scattered<'c> {
    crew: &'c Crew,
    pub buckets: Vec<Bucket>,
    arena: MmapMut,
    arena_used: usize,
    file: Option<File>,
    file_bytes: u64,
    /// Chunks on their way to the file: one large write costs far less than many small ones.
    staged: Vec<u8>,
}

impl Scattered<'_> {
    #[inline(never)]
    fn store(&mut self, index: usize, records: &[u8]) -> Result<()> {
        let bucket = &mut self.buckets[index];
        bucket.buffered = 0;
        if records.is_empty() {
            return Ok(());
        }
        let link = (u128::from(bucket.last.at) | (bucket.last.length as u128) << 64).to_le_bytes();
        let length = records.len() + LINK_BYTES;
        bucket.bytes += records.len() as u64;
        if let Some(room) = self.arena.get_mut(self.arena_used..self.arena_used + length) {
            room[..records.len()].copy_from_slice(records);
            room[records.len()..].copy_from_slice(&link);
            bucket.last = Link { at: self.arena_used as u64, length };
            self.arena_used += length;
            return Ok(());
        }
        bucket.last = Link { at: (self.arena.len() + self.staged.len()) as u64 + self.file_bytes, length };
        self.staged.extend_from_slice(records);
        self.staged.extend_from_slice(&link);
        // Writes of a round size let the system cache them in large pages.
        let round = 2 << self.crew.block_bytes().ilog2();
        if self.staged.len() >= round { self.write_staged(self.staged.len() / round * round) } else { Ok(()) }
    }

    fn write_staged(&mut self, length: usize) -> Result<()> {
        if length > 0 {
            let file = match &self.file {
                Some(file) => file,
                None => self.file.insert(self.crew.work.file()?),
            };
            platform::write_all_at(file, &self.staged[..length], self.file_bytes).map_err(self.crew.work.failure())?;
            self.file_bytes += length as u64;
            self.staged.drain(..length);
        }
        Ok(())
    }

    pub fn chunks(&self, bucket: usize) -> Chunks<'_> {
        Chunks { scattered: self, next: self.buckets[bucket].last }
    }
}

/// A bucket's chunks, last first.
pub struct Chunks<'s> {
    scattered: &'s Scattered<'s>,
    next: Link,
}

impl Chunks<'_> {
    /// Puts the next chunk's records into `buffer` from `at` on, and returns where they end.
    pub fn read(&mut self, buffer: &mut Vec<u8>, at: usize) -> Result<Option<usize>> {
        let (Link { at: address, length }, from) = (self.next, self.scattered);
        if length == 0 {
            return Ok(None);
        }
        buffer.resize(buffer.len().max(at + length), 0);
        let chunk = &mut buffer[at..at + length];
        match (address.checked_sub(from.arena.len() as u64), &from.file) {
            (Some(offset), Some(file)) => {
                platform::read_exact_at(file, chunk, offset).map_err(from.crew.work.failure())?
            }
            _ => chunk.copy_from_slice(&from.arena[address as usize..][..length]),
        }
        let link = &chunk[length - LINK_BYTES..];
        self.next = Link { at: word(link), length: word(&link[8..]) as usize };
        Ok(Some(at + length - LINK_BYTES))
    }
}

/// A row in a bucket: a hash, a head, the row's bytes, and then its key unless that lies within them.
///
/// The head is one word for the usual row, and three for a long one. From its lowest bit: long (1),
/// source (6), then line (30), row length, key start and key length (9 each) or just the line.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub key: &'a [u8],
    pub row: Row<'a>,
    /// The half of the key's hash that did not choose the bucket.
    pub hash: u32,
    key_start: usize,
    long: bool,
}

impl<'a> Record<'a> {
    #[inline(always)]
    fn new(key: &'a [u8], hash: u32, row: Row<'a>) -> Record<'a> {
        let key_start = offset_within(row.bytes, key).unwrap_or(row.bytes.len());
        Record { key, row, hash, key_start, long: (row.bytes.len() | key.len()) >> 9 != 0 || row.line >> 30 != 0 }
    }

    #[inline(always)]
    pub fn length(&self) -> usize {
        (if self.long { 28 } else { 12 }) + self.row.bytes.len().max(self.key_start + self.key.len())
    }

    #[inline(always)]
    fn write(&self, out: &mut [u8]) {
        let [row_length, key_start, key_length] =
            [self.row.bytes.len(), self.key_start, self.key.len()].map(|size| size as u64);
        let head = (self.row.source as u64) << 1 | self.row.line << 7;
        let (hash, out) = out.split_at_mut(4);
        hash.copy_from_slice(&self.hash.to_le_bytes());
        let body = if self.long {
            out[..24].copy_from_slice(
                [head | 1, row_length | key_start << 32, key_length].map(u64::to_le_bytes).as_flattened(),
            );
            &mut out[24..]
        } else {
            out[..8].copy_from_slice(&(head | row_length << 37 | key_start << 46 | key_length << 55).to_le_bytes());
            &mut out[8..]
        };
        body[..self.row.bytes.len()].copy_from_slice(self.row.bytes);
        if key_start == row_length {
            body[self.key_start..][..self.key.len()].copy_from_slice(self.key);
        }
    }

    #[inline(always)]
    pub fn read(bytes: &'a [u8]) -> Record<'a> {
        let (hash, bytes) = (word(bytes) as u32, &bytes[4..]);
        let head = word(bytes);
        let long = head & 1 == 1;
        let (line, sizes, body) = if long {
            let sizes = word(&bytes[8..]);
            (head >> 7, [sizes & 0xFFFF_FFFF, sizes >> 32, word(&bytes[16..])], &bytes[24..])
        } else {
            (head >> 7 & 0x3FFF_FFFF, [head >> 37 & 511, head >> 46 & 511, head >> 55], &bytes[8..])
        };
        let [row_length, key_start, key_length] = sizes.map(|size| size as usize);
        let row = Row { source: (head >> 1 & 63) as usize, line, bytes: &body[..row_length] };
        Record { key: &body[key_start..][..key_length], row, hash, key_start, long }
    }

    /// Each record with its offset.
    #[inline(always)]
    pub fn all(bytes: &'a [u8]) -> impl Iterator<Item = (usize, Record<'a>)> {
        let mut at = 0;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let record = (at < bytes.len()).then(|| Record::read(&bytes[at..]))?;
                at += record.length();
                Some((at - record.length(), record))
            },
        )
    }
}
