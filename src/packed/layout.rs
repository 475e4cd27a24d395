//! Where each section of a set is.

use std::ops::Range;

use crate::error::{Error, Result, SetFault};

pub const MAGIC: [u8; 4] = [0x89, 0x44, 0x43, 0x53];
pub const BUCKET_SIZE: usize = 128;
pub const ENTITY_BYTES: usize = 64;
pub const CHECKSUM: Range<usize> = 88..92;
/// Java reads every number as signed.
pub const MOST_BYTES: u64 = i32::MAX as u64;

pub fn check_entity_type(name: &str) -> Result<()> {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\';
    if (1..=ENTITY_BYTES).contains(&name.len()) && name.bytes().all(is_plain) {
        return Ok(());
    }
    Err(Error::Setting(format!(
        "a packed set needs an entity type (--entity) of 1 to {ENTITY_BYTES} ASCII characters, without quotes or backslashes"
    )))
}

#[inline(always)]
pub fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

#[derive(Debug, Clone)]
pub struct Layout {
    pub version: u32,
    pub count: usize,
    pub bucket_size: usize,
    pub buckets: usize,
    pub bucket_starts: Range<usize>,
    pub separator_offsets: Range<usize>,
    pub separators: Range<usize>,
    pub bloom: Range<usize>,
    pub offsets: Range<usize>,
    pub ids: Range<usize>,
}

impl Layout {
    /// The format's version, from the first eight bytes.
    pub fn version(bytes: &[u8]) -> Result<u32, SetFault> {
        if !MAGIC.starts_with(&bytes[..bytes.len().min(4)]) {
            return Err(SetFault::WrongMagic);
        }
        match word(bytes, 4).ok_or(SetFault::Truncated)? as u32 {
            version @ (1 | 2) => Ok(version),
            version => Err(SetFault::UnknownVersion(version)),
        }
    }

    /// `None` if a section would end past the end of the file.
    pub fn read(bytes: &[u8], version: u32) -> Option<Layout> {
        let (count, bucket_size, buckets) = (word(bytes, 76)?, word(bytes, 80)?, word(bytes, 84)?);
        let (blocks, mut at) = if version == 1 {
            (0, CHECKSUM.end)
        } else {
            (word(bytes, CHECKSUM.end)?, CHECKSUM.end + 4)
        };
        let mut section = |items: usize, size: usize| {
            let end = items
                .checked_mul(size)?
                .checked_add(at)
                .filter(|end| *end <= bytes.len())?;
            Some(std::mem::replace(&mut at, end)..end)
        };
        let (bucket_starts, separator_offsets) = (
            section(buckets.checked_add(1)?, 4)?,
            section(buckets + 1, 4)?,
        );
        let separators = section(word(bytes, separator_offsets.end - 4)?, 1)?;
        let (bloom, offsets) = (section(blocks, 32)?, section(count.checked_add(1)?, 4)?);
        let ids = section(word(bytes, offsets.end - 4)?, 1)?;
        Some(Layout {
            version,
            count,
            bucket_size,
            buckets,
            bucket_starts,
            separator_offsets,
            separators,
            bloom,
            offsets,
            ids,
        })
    }

    /// Checks all that a lookup relies on to stay within the file.
    pub fn check(&self, bytes: &[u8]) -> Result<(), SetFault> {
        let words = |section: &Range<usize>| {
            bytes[section.clone()]
                .as_chunks()
                .0
                .iter()
                .map(|word| u32::from_le_bytes(*word) as usize)
        };
        let rises = |section| {
            words(section).next() == Some(0)
                && words(section)
                    .zip(words(section).skip(1))
                    .fold(true, |rises, (a, b)| rises & (a < b))
        };
        let require = |holds: bool, what| {
            if holds {
                Ok(())
            } else {
                Err(SetFault::Malformed(what))
            }
        };
        require(
            self.ids.end == bytes.len(),
            "it has bytes after its last ID",
        )?;
        require(
            self.bucket_size > 0 && self.buckets == self.count.div_ceil(self.bucket_size).max(1),
            "its number of buckets does not fit its IDs",
        )?;
        require(
            words(&self.bucket_starts)
                .eq((0..=self.buckets)
                    .map(|at| at.saturating_mul(self.bucket_size).min(self.count))),
            "its buckets are out of step",
        )?;
        require(
            rises(&self.separator_offsets)
                || (self.count == 0 && words(&self.separator_offsets).all(|at| at == 0)),
            "its separators are out of order",
        )?;
        require(
            rises(&self.offsets),
            "the offsets of its IDs are out of order",
        )
    }
}
