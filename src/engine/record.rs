//! How a row is kept in a bucket.
//!
//! A record is a header, the row's bytes, and then the key unless that lies within the row. The
//! header starts with four bytes of the key's hash. Little-endian words follow, whose fields are
//! listed here from the lowest bit, with their widths:
//!
//! ```text
//! short: [0 (1), source (6), line (30), row length (9), key start (9), key length (9)]
//! long:  [1 (1), source (6), line (57)] [row length (32), key start (32)] [key length (64)]
//! ```

use super::encoding::word;
use super::key_rows::SourceRow;

const HASH_BYTES: usize = 4;
const LONG_HEADER_BYTES: usize = HASH_BYTES + 3 * 8;
const LONG_FLAG: u64 = 1;
const SOURCE_SHIFT: u32 = 1;
const SOURCE_BITS: u32 = 6;
const LINE_SHIFT: u32 = SOURCE_SHIFT + SOURCE_BITS;

// The fields of a short header.
const LINE_BITS: u32 = 30;
const LENGTH_BITS: u32 = 9;
const ROW_LENGTH_SHIFT: u32 = LINE_SHIFT + LINE_BITS;
const KEY_START_SHIFT: u32 = ROW_LENGTH_SHIFT + LENGTH_BITS;
const KEY_LENGTH_SHIFT: u32 = KEY_START_SHIFT + LENGTH_BITS;

/// A row with its key.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub key: &'a [u8],
    pub row: SourceRow<'a>,
    /// The half of the key's hash that did not choose the bucket.
    pub hash: u32,
    layout: Layout,
}

/// Where the parts of a record are.
#[derive(Clone, Copy)]
pub struct Layout {
    pub header_bytes: usize,
    row_length: usize,
    /// Counted from the start of the row.
    key_start: usize,
    key_length: usize,
}

impl Layout {
    #[inline]
    pub fn record_bytes(self) -> usize {
        self.header_bytes + self.row_length.max(self.key_start + self.key_length)
    }

    #[inline]
    fn is_short(self) -> bool {
        self.header_bytes == Record::SHORT_HEADER_BYTES
    }
}

impl<'a> Record<'a> {
    /// The header of the usual row.
    pub const SHORT_HEADER_BYTES: usize = HASH_BYTES + 8;

    #[inline]
    pub fn new(key: &'a [u8], hash: u32, row: SourceRow<'a>) -> Record<'a> {
        let row_length = row.bytes.len();
        let is_short = (row_length | key.len()) < 1 << LENGTH_BITS && row.line < 1 << LINE_BITS;
        let layout = Layout {
            header_bytes: if is_short {
                Record::SHORT_HEADER_BYTES
            } else {
                LONG_HEADER_BYTES
            },
            row_length,
            key_start: offset_within(row.bytes, key).unwrap_or(row_length),
            key_length: key.len(),
        };
        Record {
            key,
            row,
            hash,
            layout,
        }
    }

    #[inline]
    pub fn length(&self) -> usize {
        self.layout.record_bytes()
    }

    /// Writes the record but for the first `skipped` bytes of its row. Returns the bytes written.
    #[inline(always)]
    pub fn write(&self, skipped: usize, out: &mut [u8]) -> usize {
        let (header, body) = out.split_at_mut(self.layout.header_bytes);
        self.write_header(header);
        let row = &self.row.bytes[skipped..];
        body[..row.len()].copy_from_slice(row);
        if self.layout.key_start == self.layout.row_length {
            body[row.len()..][..self.key.len()].copy_from_slice(self.key);
        }
        self.length() - skipped
    }

    #[inline]
    fn write_header(&self, header: &mut [u8]) {
        let row_length = self.layout.row_length as u64;
        let key_start = self.layout.key_start as u64;
        let key_length = self.layout.key_length as u64;
        let origin = (self.row.source as u64) << SOURCE_SHIFT | self.row.line << LINE_SHIFT;
        let (hash, words) = header.split_at_mut(HASH_BYTES);
        hash.copy_from_slice(&self.hash.to_le_bytes());
        if self.layout.is_short() {
            let lengths = row_length << ROW_LENGTH_SHIFT
                | key_start << KEY_START_SHIFT
                | key_length << KEY_LENGTH_SHIFT;
            words.copy_from_slice(&(origin | lengths).to_le_bytes());
        } else {
            let long = [origin | LONG_FLAG, row_length | key_start << 32, key_length];
            words.copy_from_slice(long.map(u64::to_le_bytes).as_flattened());
        }
    }

    /// Returns the layout of the record that starts `bytes`, going by its header alone.
    #[inline]
    pub fn layout(bytes: &[u8]) -> Layout {
        let first = word(&bytes[HASH_BYTES..]);
        if first & LONG_FLAG == 0 {
            return Layout {
                header_bytes: Record::SHORT_HEADER_BYTES,
                row_length: field(first, ROW_LENGTH_SHIFT, LENGTH_BITS) as usize,
                key_start: field(first, KEY_START_SHIFT, LENGTH_BITS) as usize,
                key_length: field(first, KEY_LENGTH_SHIFT, LENGTH_BITS) as usize,
            };
        }
        let second = word(&bytes[HASH_BYTES + 8..]);
        Layout {
            header_bytes: LONG_HEADER_BYTES,
            row_length: field(second, 0, 32) as usize,
            key_start: field(second, 32, 32) as usize,
            key_length: word(&bytes[HASH_BYTES + 16..]) as usize,
        }
    }

    /// Reads the record that starts `bytes`.
    #[inline(always)]
    pub fn read(bytes: &'a [u8]) -> Record<'a> {
        let layout = Record::layout(bytes);
        let first = word(&bytes[HASH_BYTES..]);
        let body = &bytes[layout.header_bytes..];
        let row = SourceRow {
            source: field(first, SOURCE_SHIFT, SOURCE_BITS) as usize,
            line: if layout.is_short() {
                field(first, LINE_SHIFT, LINE_BITS)
            } else {
                first >> LINE_SHIFT
            },
            bytes: &body[..layout.row_length],
        };
        Record {
            key: &body[layout.key_start..][..layout.key_length],
            row,
            hash: word(bytes) as u32,
            layout,
        }
    }

    /// Reads records that stand end to end.
    pub fn all(mut bytes: &'a [u8]) -> impl Iterator<Item = Record<'a>> {
        std::iter::from_fn(move || {
            if bytes.is_empty() {
                return None;
            }
            let record = Record::read(bytes);
            bytes = &bytes[record.length()..];
            Some(record)
        })
    }
}

#[inline]
fn field(word: u64, shift: u32, bits: u32) -> u64 {
    word >> shift & ((1 << bits) - 1)
}

/// Returns where `part` starts in `whole`, if it is a slice of it.
#[inline]
fn offset_within(whole: &[u8], part: &[u8]) -> Option<usize> {
    let offset = part.as_ptr().addr().wrapping_sub(whole.as_ptr().addr());
    (offset <= whole.len() && part.len() <= whole.len() - offset).then_some(offset)
}
