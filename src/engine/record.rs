//! How a row is kept in a bucket.

use super::batch::{Row, offset_within};
use super::wire::word;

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
    pub fn new(key: &'a [u8], hash: u32, row: Row<'a>) -> Record<'a> {
        let key_start = offset_within(row.bytes, key).unwrap_or(row.bytes.len());
        Record { key, row, hash, key_start, long: (row.bytes.len() | key.len()) >> 9 != 0 || row.line >> 30 != 0 }
    }

    #[inline(always)]
    pub fn length(&self) -> usize {
        (if self.long { 28 } else { 12 }) + self.row.bytes.len().max(self.key_start + self.key.len())
    }

    #[inline(always)]
    pub fn write(&self, out: &mut [u8]) {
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

    #[inline(always)]
    pub fn all(mut bytes: &'a [u8]) -> impl Iterator<Item = Record<'a>> {
        std::iter::from_fn(move || {
            (!bytes.is_empty()).then(|| Record::read(bytes)).inspect(|record| bytes = &bytes[record.length()..])
        })
    }
}
