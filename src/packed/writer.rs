//! Writes a set of format version 2.
//!
//! The IDs need not fit in memory: they are read once more for each section that depends on them.

use std::io::{BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

use crc32c::Crc32cWriter;
use parking_lot::Mutex;

use super::bloom::{self, BLOCK_BYTES, Block};
use super::layout::{
    CHECKSUM, ENTITY_TYPE_BYTES, MAGIC, MAX_FILE_BYTES, NUMBER_BYTES, V2_HEADER_BYTES,
    bucket_starts, buckets_needed, check_entity_type,
};
use crate::budget::KIB;
use crate::error::{Error, Result};

const FORMAT_VERSION: usize = 2;

/// The number of IDs in a bucket. The format allows any.
const BUCKET_SIZE: usize = 128;

const BUFFER_BYTES: usize = 256 * KIB;

/// A function that takes one ID.
pub type VisitId<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// A function that takes some IDs, on any thread.
pub type VisitBatch<'a> = &'a (dyn Fn(&mut dyn Iterator<Item = &[u8]>) + Sync);

/// What a manifest records about a set that has been written.
pub struct WrittenSet {
    pub id_count: u64,
    pub checksum: u32,
}

/// Writes a set to `out`.
///
/// Each call of `each_id` must visit all IDs in order and without repeats. Each call of
/// `each_batch` must visit the same IDs in any order. The filter is built in parts of at most
/// `filter_memory_bytes`. `path` names the output in errors.
pub fn write_set(
    out: &mut (impl Write + Seek),
    path: &Path,
    entity_type: &str,
    filter_memory_bytes: usize,
    each_id: impl Fn(VisitId) -> Result<()>,
    each_batch: impl Fn(VisitBatch) -> Result<()>,
) -> Result<WrittenSet> {
    check_entity_type(entity_type)?;
    let sizes = Sizes::measure(&each_id)?;
    if sizes.file_bytes() as u64 > MAX_FILE_BYTES {
        return Err(Error::file(
            path.display(),
            "would be over 2 GiB, the limit of a packed set. \
             Split the IDs over several entity types",
        ));
    }

    let mut writer = SetWriter::new(&mut *out, path);
    writer.write_header(entity_type, &sizes)?;
    writer.write_numbers(bucket_starts(sizes.id_count, BUCKET_SIZE))?;
    writer.write_numbers(sizes.separator_offsets.iter().copied())?;
    writer.write_separators(&each_id)?;
    writer.write_filter(sizes.filter_blocks(), filter_memory_bytes, &each_batch)?;
    writer.write_id_offsets(&each_id)?;
    each_id(&mut |id| writer.write(id))?;
    let checksum = writer.finish()?;

    let write_error = Error::io("write", path);
    let checksum_field = SeekFrom::Start(CHECKSUM.start as u64);
    out.seek(checksum_field).map_err(&write_error)?;
    out.write_all(&checksum.to_le_bytes())
        .map_err(&write_error)?;
    Ok(WrittenSet {
        id_count: sizes.id_count as u64,
        checksum,
    })
}

/// What has to be known about the IDs before the header can be written.
struct Sizes {
    id_count: usize,
    id_bytes: usize,
    separator_bytes: usize,
    /// Where each bucket's separator starts, and then where the last one ends.
    separator_offsets: Vec<usize>,
}

impl Sizes {
    fn measure(each_id: impl Fn(VisitId) -> Result<()>) -> Result<Sizes> {
        let mut sizes = Sizes {
            id_count: 0,
            id_bytes: 0,
            separator_bytes: 0,
            separator_offsets: vec![0],
        };
        each_id(&mut |id| {
            if sizes.id_count.is_multiple_of(BUCKET_SIZE) {
                sizes.separator_bytes += id.len();
                sizes.separator_offsets.push(sizes.separator_bytes);
            }
            sizes.id_count += 1;
            sizes.id_bytes += id.len();
            Ok(())
        })?;
        // An empty set still has one bucket, whose separator is empty.
        if sizes.id_count == 0 {
            sizes.separator_offsets.push(0);
        }
        Ok(sizes)
    }

    fn bucket_count(&self) -> usize {
        buckets_needed(self.id_count, BUCKET_SIZE)
    }

    fn filter_blocks(&self) -> usize {
        bloom::block_count(self.id_count)
    }

    fn file_bytes(&self) -> usize {
        let bucket_starts = self.bucket_count() + 1;
        let id_offsets = self.id_count + 1;
        let numbers = bucket_starts + self.separator_offsets.len() + id_offsets;
        V2_HEADER_BYTES
            + numbers * NUMBER_BYTES
            + self.separator_bytes
            + self.filter_blocks() * BLOCK_BYTES
            + self.id_bytes
    }
}

/// Writes the parts of a set one after another, and keeps their checksum.
struct SetWriter<'a, W: Write> {
    out: BufWriter<Crc32cWriter<W>>,
    path: &'a Path,
}

impl<'a, W: Write> SetWriter<'a, W> {
    fn new(out: W, path: &'a Path) -> Self {
        SetWriter {
            out: BufWriter::with_capacity(BUFFER_BYTES, Crc32cWriter::new(out)),
            path,
        }
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.out
            .write_all(bytes)
            .map_err(Error::io("write", self.path))
    }

    fn write_number(&mut self, number: usize) -> Result<()> {
        self.write(&(number as u32).to_le_bytes())
    }

    fn write_numbers(&mut self, numbers: impl Iterator<Item = usize>) -> Result<()> {
        for number in numbers {
            self.write_number(number)?;
        }
        Ok(())
    }

    fn write_header(&mut self, entity_type: &str, sizes: &Sizes) -> Result<()> {
        let mut entity_field = [0; ENTITY_TYPE_BYTES];
        entity_field[..entity_type.len()].copy_from_slice(entity_type.as_bytes());
        self.write(&MAGIC)?;
        self.write_number(FORMAT_VERSION)?;
        self.write_number(entity_type.len())?;
        self.write(&entity_field)?;
        self.write_number(sizes.id_count)?;
        self.write_number(BUCKET_SIZE)?;
        self.write_number(sizes.bucket_count())?;
        // The checksum is computed with its own field as zero, and is filled in last.
        self.write_number(0)?;
        self.write_number(sizes.filter_blocks())
    }

    fn write_separators(&mut self, each_id: impl Fn(VisitId) -> Result<()>) -> Result<()> {
        let mut position = 0usize;
        each_id(&mut |id| {
            if position.is_multiple_of(BUCKET_SIZE) {
                self.write(id)?;
            }
            position += 1;
            Ok(())
        })
    }

    /// Builds the filter in parts that fit in `memory_bytes`, with one pass over the IDs for each.
    fn write_filter(
        &mut self,
        block_count: usize,
        memory_bytes: usize,
        each_batch: impl Fn(VisitBatch) -> Result<()>,
    ) -> Result<()> {
        let blocks_per_part = (memory_bytes / BLOCK_BYTES).max(1);
        for start in (0..block_count).step_by(blocks_per_part) {
            let part = start..block_count.min(start + blocks_per_part);
            let blocks: Mutex<Vec<Block>> = Mutex::new(vec![[0; BLOCK_BYTES]; part.len()]);
            each_batch(&|ids| {
                // Hashing is most of the work, so it is done before the lock is taken.
                let hashes: Vec<_> = ids.map(bloom::hash).collect();
                let mut blocks = blocks.lock();
                for hash in hashes {
                    let block = bloom::block_of(hash, block_count);
                    if part.contains(&block) {
                        bloom::insert(&mut blocks[block - part.start], hash);
                    }
                }
            })?;
            self.write(blocks.into_inner().as_flattened())?;
        }
        Ok(())
    }

    fn write_id_offsets(&mut self, each_id: impl Fn(VisitId) -> Result<()>) -> Result<()> {
        let mut offset = 0;
        self.write_number(offset)?;
        each_id(&mut |id| {
            offset += id.len();
            self.write_number(offset)
        })
    }

    /// Flushes the buffer, and returns the checksum of all that was written.
    fn finish(self) -> Result<u32> {
        match self.out.into_inner() {
            Ok(out) => Ok(out.crc32c()),
            Err(error) => Err(Error::io("write", self.path)(error.into_error())),
        }
    }
}
