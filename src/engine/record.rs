//! How a row is kept in a bucket.

use super::batch::{SourceRow, offset_within};
use super::wire::word;

/// A row in a bucket: a hash, a head, the row's bytes, and then its key unless that lies within them.
///
/// The head is one word for the usual row, and three for a long one. From its lowest bit: long (1),
/// source (6), then line (30), row length, key start and key length (9 each) or just the line.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub key: &'a [u8],
    pub row: SourceRow<'a>,
    /// The half of the key's hash that did not choose the bucket.
    pub hash: u32,
    key_start: usize,
    long: bool,
}

impl<'a> Record<'a> {
    #[inline(always)]
    pub fn new(key: &'a [u8], hash: u32, row: SourceRow<'a>) -> Record<'a> {
        let key_start = offset_within(row.bytes, key).unwrap_or(row.bytes.len());
        Record {
            key,
            row,
            hash,
            key_start,
            long: (row.bytes.len() | key.len()) >> 9 != 0 || row.line >> 30 != 0,
        }
    }

    #[inline(always)]
    pub fn length(&self) -> usize {
        Record::prefix(self.long) + self.row.bytes.len().max(self.key_start + self.key.len())
    }

    /// Leaves out the first `skipped` bytes of the row, and returns how many bytes it wrote.
    #[inline(always)]
    pub fn write(&self, skipped: usize, out: &mut [u8]) -> usize {
        let [row_length, key_start, key_length] =
            [self.row.bytes.len(), self.key_start, self.key.len()].map(|size| size as u64);
        let head = (self.row.source as u64) << 1 | self.row.line << 7;
        let (hash, out) = out.split_at_mut(4);
        hash.copy_from_slice(&self.hash.to_le_bytes());
        let body = if self.long {
            out[..24].copy_from_slice(
                [head | 1, row_length | key_start << 32, key_length]
                    .map(u64::to_le_bytes)
                    .as_flattened(),
            );
            &mut out[24..]
        } else {
            out[..8].copy_from_slice(
                &(head | row_length << 37 | key_start << 46 | key_length << 55).to_le_bytes(),
            );
            &mut out[8..]
        };
        let row = &self.row.bytes[skipped..];
        body[..row.len()].copy_from_slice(row);
        if key_start == row_length {
            body[row.len()..][..self.key.len()].copy_from_slice(self.key);
        }
        self.length() - skipped
    }

    /// The bytes before the row.
    #[inline(always)]
    fn prefix(long: bool) -> usize {
        if long { 28 } else { 12 }
    }

    /// Whether it is long, its line, and its row length, key start and key length.
    #[inline(always)]
    fn read_head(bytes: &[u8]) -> (bool, u64, [usize; 3]) {
        let head = word(&bytes[4..]);
        let (line, sizes) = if head & 1 == 1 {
            let sizes = word(&bytes[12..]);
            (
                head >> 7,
                [sizes & 0xFFFF_FFFF, sizes >> 32, word(&bytes[20..])],
            )
        } else {
            (
                head >> 7 & 0x3FFF_FFFF,
                [head >> 37 & 511, head >> 46 & 511, head >> 55],
            )
        };
        (head & 1 == 1, line, sizes.map(|size| size as usize))
    }

    /// The bytes before the row and those of the whole record, going by its start alone.
    #[inline(always)]
    pub fn measure(bytes: &[u8]) -> (usize, usize) {
        let (long, _, [row_length, key_start, key_length]) = Record::read_head(bytes);
        (
            Record::prefix(long),
            Record::prefix(long) + row_length.max(key_start + key_length),
        )
    }

    #[inline(always)]
    pub fn read(bytes: &'a [u8]) -> Record<'a> {
        let (long, line, [row_length, key_start, key_length]) = Record::read_head(bytes);
        let body = &bytes[Record::prefix(long)..];
        let row = SourceRow {
            source: usize::from(bytes[4] >> 1 & 63),
            line,
            bytes: &body[..row_length],
        };
        Record {
            key: &body[key_start..][..key_length],
            row,
            hash: word(bytes) as u32,
            key_start,
            long,
        }
    }

    #[inline(always)]
    pub fn all(mut bytes: &'a [u8]) -> impl Iterator<Item = Record<'a>> {
        std::iter::from_fn(move || {
            (!bytes.is_empty())
                .then(|| Record::read(bytes))
                .inspect(|record| bytes = &bytes[record.length()..])
        })
    }
}
