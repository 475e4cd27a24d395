//! Routes rows into buckets by the hash of their key.
//!
//! Each writer fills one small buffer for each bucket. A full buffer becomes a chunk in that
//! writer's spill files. Every chunk ends in a link to the bucket's previous one, so the memory that
//! lists them does not grow with the input.

use memmap2::MmapMut;

use super::batch::KeyedBatch;
use super::encoding::{Reader, prefetch_row};
use super::hash::ByteHasher;
use super::key_rows::SourceRow;
use super::prefixes::Prefixes;
use super::record::Record;
use super::spill::{PageAddress, SpillFile};
use crate::budget::{KIB, MIB};
use crate::error::{Result, SettingFault};
use crate::platform;
use crate::workers::WorkerPool;

/// Smaller writes cost more in system calls than the rows in them do.
const LEAST_CHUNK_BYTES: usize = 4 * KIB;
/// Larger writes need larger stretches of free memory for the file cache, which are slow to find.
const MOST_CHUNK_BYTES: usize = 32 * KIB;
/// A bucket of this size is grouped within the processor's cache.
const CACHED_BUCKET_BYTES: usize = 4 * MIB;
/// Beyond this many buckets, filling them slows down by more than grouping them speeds up.
const MOST_BUCKETS_FOR_SPEED: usize = 1024;
/// Buckets are planned this many times smaller than the budget allows, since grouping adds to the
/// rows' bytes and the expected size is only a guess.
const BUCKET_HEADROOM: usize = 5;
/// With fewer, no bucket could stand out from the mean as swollen by one key.
const LEAST_BUCKETS: usize = 4;
const MOST_BUCKETS: usize = 8192;

/// A writer divides its buckets among several files, so that the room of those that have been
/// judged serves the result. Each file is about this large, if that does not make too many.
const SECTION_BYTES: u64 = 16 * MIB as u64;
const MOST_SECTIONS: usize = 16;
const MOST_FILES: usize = 64;

/// What the writers of one grouping agree on.
pub struct Routing {
    hasher: ByteHasher,
    pub buckets: usize,
    /// How many consecutive buckets share a file.
    pub buckets_per_section: usize,
    /// A power of two, since the system caches a file fastest in round pieces.
    chunk_bytes: usize,
}

impl Routing {
    /// Plans for about `expected_bytes` of rows.
    pub fn new(expected_bytes: u64, pool: &WorkerPool) -> Routing {
        let buffer_bytes = pool.shares().grouping_buffers();
        let buckets_of = |bytes: usize| (expected_bytes / bytes.max(1) as u64) as usize;
        let for_speed = buckets_of(CACHED_BUCKET_BYTES)
            .min(buffer_bytes / MOST_CHUNK_BYTES)
            .min(MOST_BUCKETS_FOR_SPEED);
        let to_fit_in_memory = buckets_of(pool.shares().bucket() / BUCKET_HEADROOM);
        let buckets = for_speed
            .max(to_fit_in_memory)
            .min(buffer_bytes / LEAST_CHUNK_BYTES)
            .clamp(LEAST_BUCKETS, MOST_BUCKETS);
        let chunk_bytes = (buffer_bytes / buckets).clamp(LEAST_CHUNK_BYTES, MOST_CHUNK_BYTES);
        let sections = (expected_bytes / pool.threads as u64 / SECTION_BYTES) as usize;
        let sections = sections
            .min(MOST_SECTIONS)
            .min(MOST_FILES / pool.threads)
            .max(1);
        Routing {
            hasher: ByteHasher::default(),
            buckets,
            buckets_per_section: buckets.div_ceil(sections),
            chunk_bytes: 1 << chunk_bytes.ilog2(),
        }
    }
}

/// Points to a chunk.
#[derive(Clone, Copy, Default)]
struct Link {
    address: PageAddress,
    /// The length of the chunk's records. Zero means that there is no chunk.
    record_bytes: u32,
}

impl Link {
    const BYTES: usize = PageAddress::BYTES + size_of::<u32>();

    fn write(self, out: &mut [u8]) {
        let (address, record_bytes) = out[..Link::BYTES].split_at_mut(PageAddress::BYTES);
        address.copy_from_slice(&self.address.to_bytes());
        record_bytes.copy_from_slice(&self.record_bytes.to_le_bytes());
    }

    fn read(bytes: &[u8]) -> Link {
        let mut reader = Reader(bytes);
        Link {
            address: PageAddress::read(&mut reader),
            record_bytes: u32::from_le_bytes(reader.array()),
        }
    }
}

/// How much a bucket holds once it is read back.
#[derive(Clone, Copy, Default)]
pub struct BucketSize {
    pub bytes: u64,
    pub rows: u64,
}

#[derive(Clone, Copy, Default)]
struct Bucket {
    last_chunk: Link,
    buffered_bytes: usize,
    size: BucketSize,
}

/// One writer's buckets while they fill.
pub struct Scatter {
    hasher: ByteHasher,
    chunk_bytes: usize,
    /// One chunk's worth for each bucket.
    buffers: MmapMut,
    stored: Scattered,
}

impl Scatter {
    pub fn new(routing: &Routing, pool: &WorkerPool) -> Result<Scatter> {
        let buffers = platform::touched_memory(routing.buckets * routing.chunk_bytes);
        let buffers = buffers.map_err(|_| SettingFault::BudgetTooLarge)?;
        Ok(Scatter {
            hasher: routing.hasher.clone(),
            chunk_bytes: routing.chunk_bytes,
            buffers,
            stored: Scattered {
                buckets: vec![Bucket::default(); routing.buckets],
                sections: (0..routing.buckets.div_ceil(routing.buckets_per_section))
                    .map(|_| SpillFile::new(pool))
                    .collect(),
                buckets_per_section: routing.buckets_per_section,
                prefixes: None,
            },
        })
    }

    /// Adds a batch's rows. The first batch decides whether rows are stored without their prefixes.
    pub fn push_batch(&mut self, batch: &KeyedBatch, source: usize) -> Result<()> {
        let entries = &batch.index.entries;
        if self.stored.is_empty() {
            let rows = entries.iter().map(|entry| batch.bytes(entry));
            self.stored.prefixes = Prefixes::if_worthwhile(rows);
        }
        for entry in entries {
            self.push(batch.key(entry), batch.row(entry, source))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, key: &[u8], row: SourceRow) -> Result<()> {
        self.push_hashed(self.hasher.hash(key), key, row)
    }

    /// Adds a row to the bucket of its key and `form`, so that one key's rows spread over many.
    #[inline]
    pub fn push_by_form(&mut self, key: &[u8], form: &[u8], row: SourceRow) -> Result<()> {
        self.push_hashed(
            self.hasher.hash(key) ^ self.hasher.hash(form) << 32,
            key,
            row,
        )
    }

    #[inline(always)]
    fn push_hashed(&mut self, hash: u64, key: &[u8], row: SourceRow) -> Result<()> {
        // The hash's upper half chooses the bucket, and its lower half stays with the row.
        let bucket = (((hash >> 32) * self.stored.buckets.len() as u64) >> 32) as usize;
        let record = Record::new(key, hash as u32, row);
        if !self.fits_in_chunk(self.stored.buckets[bucket].buffered_bytes + record.length()) {
            return self.push_into_new_chunk(bucket, key, hash as u32, row);
        }
        self.buffer(bucket, &record);
        Ok(())
    }

    #[inline]
    fn fits_in_chunk(&self, record_bytes: usize) -> bool {
        record_bytes + Prefixes::MOST_ADDED_BYTES + Link::BYTES <= self.chunk_bytes
    }

    #[inline(always)]
    fn buffer(&mut self, bucket: usize, record: &Record) {
        let start = bucket * self.chunk_bytes + self.stored.buckets[bucket].buffered_bytes;
        let room = &mut self.buffers[start..];
        let written = self.stored.write(bucket, record, room);
        // By the bucket's next turn, the cache lines after this record will be at hand.
        prefetch_row(room, written + 64);
    }

    /// Takes the record's parts, so that the usual case can keep its record in registers.
    #[cold]
    fn push_into_new_chunk(
        &mut self,
        bucket: usize,
        key: &[u8],
        hash: u32,
        row: SourceRow,
    ) -> Result<()> {
        let record = Record::new(key, hash, row);
        if self.fits_in_chunk(record.length()) {
            self.store_buffer(bucket, self.chunk_bytes)?;
            self.buffer(bucket, &record);
            return Ok(());
        }
        self.store_used_part_of_buffer(bucket)?;
        let mut own_chunk = vec![0; record.length() + Prefixes::MOST_ADDED_BYTES + Link::BYTES];
        self.stored.write(bucket, &record, &mut own_chunk);
        self.stored.store_chunk(bucket, &mut own_chunk)
    }

    fn store_buffer(&mut self, bucket: usize, length: usize) -> Result<()> {
        let chunk = &mut self.buffers[bucket * self.chunk_bytes..][..length];
        self.stored.store_chunk(bucket, chunk)
    }

    fn store_used_part_of_buffer(&mut self, bucket: usize) -> Result<()> {
        let length = self.stored.buckets[bucket].buffered_bytes + Link::BYTES;
        self.store_buffer(bucket, length)
    }

    pub fn finish(mut self) -> Result<Scattered> {
        for bucket in 0..self.stored.buckets.len() {
            self.store_used_part_of_buffer(bucket)?;
        }
        Ok(self.stored)
    }
}

/// One writer's buckets, stored.
pub struct Scattered {
    buckets: Vec<Bucket>,
    sections: Vec<SpillFile>,
    buckets_per_section: usize,
    prefixes: Option<Prefixes>,
}

impl Scattered {
    pub fn size(&self, bucket: usize) -> BucketSize {
        self.buckets[bucket].size
    }

    /// Returns the bytes of all buckets.
    pub fn bytes(&self) -> u64 {
        self.buckets.iter().map(|bucket| bucket.size.bytes).sum()
    }

    fn is_empty(&self) -> bool {
        self.buckets.iter().all(|bucket| bucket.size.rows == 0)
    }

    /// Writes a record to the start of `room` and counts it. Returns how many bytes it took.
    #[inline(always)]
    fn write(&mut self, bucket: usize, record: &Record, room: &mut [u8]) -> usize {
        let written = match &mut self.prefixes {
            Some(prefixes) => prefixes.write(record, room),
            None => record.write(0, room),
        };
        let bucket = &mut self.buckets[bucket];
        bucket.buffered_bytes += written;
        bucket.size.bytes += record.length() as u64;
        bucket.size.rows += 1;
        written
    }

    /// `chunk` holds the bucket's buffered records, and has room for a link after them.
    fn store_chunk(&mut self, bucket: usize, chunk: &mut [u8]) -> Result<()> {
        let spill = &self.sections[bucket / self.buckets_per_section];
        let bucket = &mut self.buckets[bucket];
        if bucket.buffered_bytes == 0 {
            return Ok(());
        }
        bucket.last_chunk.write(&mut chunk[bucket.buffered_bytes..]);
        bucket.last_chunk = Link {
            address: spill.put(chunk)?,
            record_bytes: bucket.buffered_bytes as u32,
        };
        bucket.buffered_bytes = 0;
        Ok(())
    }

    pub fn discard_section(&self, section: usize) {
        self.sections[section].discard();
    }

    pub fn chunks(&self, bucket: usize) -> ChunkReader<'_> {
        ChunkReader {
            scattered: self,
            spill: &self.sections[bucket / self.buckets_per_section],
            next: self.buckets[bucket].last_chunk,
            without_prefixes: Vec::new(),
        }
    }
}

/// Reads a bucket's chunks, last first.
pub struct ChunkReader<'s> {
    scattered: &'s Scattered,
    spill: &'s SpillFile,
    next: Link,
    /// Holds a chunk until its rows have their prefixes back.
    without_prefixes: Vec<u8>,
}

impl ChunkReader<'_> {
    /// Puts the next chunk's records into `buffer` from `start` on, and returns where they end.
    pub fn read(&mut self, buffer: &mut Vec<u8>, start: usize) -> Result<Option<usize>> {
        let link = self.next;
        let length = link.record_bytes as usize;
        if length == 0 {
            return Ok(None);
        }
        let spill = self.spill;
        let Some(prefixes) = &self.scattered.prefixes else {
            self.next = read_chunk(spill, link, buffer, start)?;
            return Ok(Some(start + length));
        };
        self.next = read_chunk(spill, link, &mut self.without_prefixes, 0)?;
        let end = prefixes.restore(&self.without_prefixes[..length], buffer, start);
        Ok(Some(end))
    }
}

/// Reads a chunk into `buffer` from `start` on, and returns its link to the chunk before.
fn read_chunk(spill: &SpillFile, link: Link, buffer: &mut Vec<u8>, start: usize) -> Result<Link> {
    let records_end = start + link.record_bytes as usize;
    let end = records_end + Link::BYTES;
    // The buffer never shrinks, so that it is not filled with zeros again for each bucket.
    if buffer.len() < end {
        buffer.resize(end, 0);
    }
    spill.read_start(link.address, &mut buffer[start..end])?;
    Ok(Link::read(&buffer[records_end..]))
}
