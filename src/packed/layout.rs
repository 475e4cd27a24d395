//! Where the header's fields and the sections of a set are. `docs/formats.md` describes them.

use std::ops::Range;

use super::bloom::BLOCK_BYTES;
use crate::error::{Result, SetFault, SettingFault};

pub const MAGIC: [u8; 4] = [0x89, 0x44, 0x43, 0x53];

/// Every number in a set takes four bytes, and is little-endian.
pub const NUMBER_BYTES: usize = 4;

/// The size of the header's field for the entity type.
pub const ENTITY_TYPE_BYTES: usize = 64;

/// The size of the largest set. The Java implementation reads every number as signed.
pub const MAX_FILE_BYTES: u64 = i32::MAX as u64;

// The positions of the header's fields.
const VERSION_AT: usize = 4;
const ENTITY_TYPE_LENGTH_AT: usize = 8;
const ENTITY_TYPE_AT: usize = 12;
const ID_COUNT_AT: usize = 76;
const BUCKET_SIZE_AT: usize = 80;
const BUCKET_COUNT_AT: usize = 84;
pub const CHECKSUM: Range<usize> = 88..92;
const FILTER_BLOCKS_AT: usize = 92;

/// Version 1 has no filter, so its header ends with the checksum.
const V1_HEADER_BYTES: usize = CHECKSUM.end;
pub const V2_HEADER_BYTES: usize = FILTER_BLOCKS_AT + NUMBER_BYTES;

/// Refuses an entity type that the header cannot hold, or that a manifest would have to escape.
pub fn check_entity_type(name: &str) -> Result<()> {
    let is_allowed = |byte: u8| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\';
    if (1..=ENTITY_TYPE_BYTES).contains(&name.len()) && name.bytes().all(is_allowed) {
        return Ok(());
    }
    let fault = SettingFault::BadEntityType {
        most_characters: ENTITY_TYPE_BYTES,
    };
    Err(fault.into())
}

/// Returns the number at a byte offset, or `None` if the file ends before it does.
#[inline]
pub fn number_at(file: &[u8], offset: usize) -> Option<usize> {
    let bytes = file.get(offset..)?.first_chunk()?;
    Some(u32::from_le_bytes(*bytes) as usize)
}

/// Returns the numbers of which a section consists.
pub fn numbers_in(file: &[u8], section: &Range<usize>) -> impl Iterator<Item = u32> {
    let (numbers, _) = file[section.clone()].as_chunks();
    numbers.iter().map(|bytes| u32::from_le_bytes(*bytes))
}

/// Checks the magic bytes, and returns the format's version if it is a known one.
pub fn read_version(file: &[u8]) -> Result<u32, SetFault> {
    // A file that ends within the magic bytes is truncated, rather than of another kind.
    let start = &file[..file.len().min(MAGIC.len())];
    if !MAGIC.starts_with(start) {
        return Err(SetFault::WrongMagic);
    }
    let version = number_at(file, VERSION_AT).ok_or(SetFault::Truncated)? as u32;
    match version {
        1 | 2 => Ok(version),
        _ => Err(SetFault::UnknownVersion(version)),
    }
}

/// Returns the entity type from the header, or `None` if it is not 1 to 64 ASCII characters.
pub fn read_entity_type(file: &[u8]) -> Option<&str> {
    let length = number_at(file, ENTITY_TYPE_LENGTH_AT)?;
    let field = file.get(ENTITY_TYPE_AT..ENTITY_TYPE_AT + ENTITY_TYPE_BYTES)?;
    let name = field.get(..length)?;
    if name.is_empty() || !name.is_ascii() {
        return None;
    }
    str::from_utf8(name).ok()
}

/// The counts in a set's header, and the bytes of the file that each section takes.
#[derive(Debug, Clone)]
pub struct Layout {
    pub version: u32,
    pub id_count: usize,
    /// The number of IDs in each bucket but the last.
    pub bucket_size: usize,
    pub bucket_count: usize,
    pub bucket_starts: Range<usize>,
    pub separator_offsets: Range<usize>,
    /// A separator is a copy of a bucket's first ID.
    pub separators: Range<usize>,
    pub filter: Range<usize>,
    pub id_offsets: Range<usize>,
    pub ids: Range<usize>,
}

impl Layout {
    /// Returns `None` if a section would end past the end of the file.
    pub fn read(file: &[u8], version: u32) -> Option<Layout> {
        let id_count = number_at(file, ID_COUNT_AT)?;
        let bucket_size = number_at(file, BUCKET_SIZE_AT)?;
        let bucket_count = number_at(file, BUCKET_COUNT_AT)?;
        let (header_bytes, filter_blocks) = match version {
            1 => (V1_HEADER_BYTES, 0),
            _ => (V2_HEADER_BYTES, number_at(file, FILTER_BLOCKS_AT)?),
        };
        let mut sections = Sections {
            file,
            next_start: header_bytes,
        };
        let bucket_starts = sections.take_offsets(bucket_count)?;
        let separator_offsets = sections.take_offsets(bucket_count)?;
        let separators = sections.take_texts(&separator_offsets)?;
        let filter = sections.take(filter_blocks.checked_mul(BLOCK_BYTES)?)?;
        let id_offsets = sections.take_offsets(id_count)?;
        let ids = sections.take_texts(&id_offsets)?;
        Some(Layout {
            version,
            id_count,
            bucket_size,
            bucket_count,
            bucket_starts,
            separator_offsets,
            separators,
            filter,
            id_offsets,
            ids,
        })
    }

    /// Checks all that a lookup relies on to stay within the file.
    pub fn check(&self, file: &[u8]) -> Result<(), SetFault> {
        let malformed = |reason| Err(SetFault::Malformed(reason));
        if self.ids.end != file.len() {
            return malformed("it has bytes after its last ID");
        }
        if self.bucket_size == 0
            || self.bucket_count != buckets_needed(self.id_count, self.bucket_size)
        {
            return malformed("its number of buckets does not fit its IDs");
        }
        let stored_starts = numbers_in(file, &self.bucket_starts).map(|start| start as usize);
        if !stored_starts.eq(bucket_starts(self.id_count, self.bucket_size)) {
            return malformed("its buckets are out of step");
        }
        if !self.has_ordered_separators(file) {
            return malformed("its separators are out of order");
        }
        if !rises_from_zero(file, &self.id_offsets) {
            return malformed("the offsets of its IDs are out of order");
        }
        Ok(())
    }

    fn has_ordered_separators(&self, file: &[u8]) -> bool {
        // An empty set still has one bucket, whose separator may be empty.
        let mut offsets = numbers_in(file, &self.separator_offsets);
        if self.id_count == 0 && offsets.all(|offset| offset == 0) {
            return true;
        }
        rises_from_zero(file, &self.separator_offsets)
    }
}

/// Returns how many buckets hold this many IDs. Even an empty set has one.
pub fn buckets_needed(id_count: usize, bucket_size: usize) -> usize {
    id_count.div_ceil(bucket_size).max(1)
}

/// Returns the position of each bucket's first ID, and then the number of IDs.
pub fn bucket_starts(id_count: usize, bucket_size: usize) -> impl Iterator<Item = usize> {
    (0..=buckets_needed(id_count, bucket_size))
        .map(move |bucket| bucket.saturating_mul(bucket_size).min(id_count))
}

/// Returns whether a section's numbers start at zero, and each is above the one before.
fn rises_from_zero(file: &[u8], section: &Range<usize>) -> bool {
    if numbers_in(file, section).next() != Some(0) {
        return false;
    }
    // With no early exit, the compiler can turn this loop into vector instructions.
    let mut rises = true;
    for (number, next) in numbers_in(file, section).zip(numbers_in(file, section).skip(1)) {
        rises &= number < next;
    }
    rises
}

/// Hands out the sections of a file in order. Each method returns `None` if the file is too short.
struct Sections<'a> {
    file: &'a [u8],
    next_start: usize,
}

impl Sections<'_> {
    fn take(&mut self, bytes: usize) -> Option<Range<usize>> {
        let start = self.next_start;
        let end = start.checked_add(bytes)?;
        if end > self.file.len() {
            return None;
        }
        self.next_start = end;
        Some(start..end)
    }

    /// Takes a section of numbers: where each item starts, and then where the last one ends.
    fn take_offsets(&mut self, items: usize) -> Option<Range<usize>> {
        self.take(items.checked_add(1)?.checked_mul(NUMBER_BYTES)?)
    }

    /// Takes the texts that a section of offsets points into. The last offset is their length.
    fn take_texts(&mut self, offsets: &Range<usize>) -> Option<Range<usize>> {
        self.take(number_at(self.file, offsets.end - NUMBER_BYTES)?)
    }
}
