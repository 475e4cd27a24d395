//! Finds the record ends and delimiters of a block, 64 bytes at a time.
//!
//! The `csv` crate defines what a file means. Counting quotes gives the same answer much faster, as
//! long as every opening quote starts a cell, which is checked on the way. A block where one does
//! not, as in `5" pipe`, goes through `csv` itself.
//!
//! Either way the result is masks: each `u64` stands for a chunk of 64 bytes, and its lowest bit
//! for the first of them. So `mask << 1` marks the bytes that follow those of `mask`.

mod counting;
mod fallback;
mod portable;
mod positions;
#[cfg(test)]
mod tests;

pub use fallback::with_csv;
pub use positions::Positions;
#[cfg(target_arch = "x86_64")]
pub(super) use {counting::ByteMasks, portable::padded_chunk, positions::Slots};

use super::dialect::Dialect;
use super::vector::Vectors;

/// The number of bytes that one mask stands for.
pub(super) const CHUNK_BYTES: usize = 64;

/// The masks of one chunk. A line break of two bytes is marked at its first.
#[derive(Debug, Clone, Copy, Default)]
struct ChunkMarks {
    /// The line breaks outside quotes.
    record_ends: u64,
    /// The delimiters outside quotes.
    delimiters: u64,
    /// All line breaks, inside quotes or not.
    line_breaks: u64,
}

/// What a record is divided into.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pieces {
    Cells,
    Lines,
}

/// Where the records, cells and lines of some bytes end.
#[derive(Debug, Default)]
pub struct Marks {
    /// The last chunk is never full, so the position just past the bytes has a bit too.
    chunks: Vec<ChunkMarks>,
    /// Whether the bytes end inside quotes.
    pub open_quote: bool,
    /// Whether some line break is inside quotes.
    pub inner_breaks: bool,
    /// Whether some quote neither starts a cell, nor ends one, nor is doubled within one.
    pub has_loose_quotes: bool,
    /// Whether all the bytes are ASCII.
    pub ascii: bool,
    /// The number of line breaks.
    pub breaks: u64,
}

impl Marks {
    /// Marks `bytes`, which must start at the start of a record.
    pub fn scan(&mut self, bytes: &[u8], dialect: Dialect) {
        let has_regular_quotes = match Vectors::fastest() {
            Some(vectors) => vectors.scan(self, bytes, dialect),
            None => self.scan_portably(bytes, dialect),
        };
        if !has_regular_quotes {
            self.rescan_with_csv(bytes, dialect);
        }
    }

    /// Lists the ends of the records in the first `length` bytes, and of their pieces. The last
    /// record is taken to end at `length`.
    #[inline]
    pub fn list(&self, pieces: Pieces, length: usize, out: &mut Positions) {
        match Vectors::fastest() {
            Some(vectors) => vectors.list(self, pieces, length, out),
            None => self.list_portably(pieces, length, out),
        }
    }

    /// Returns the position of the first record end.
    pub fn first_end(&self) -> Option<usize> {
        for (index, chunk) in self.chunks.iter().enumerate() {
            if chunk.record_ends != 0 {
                return Some(index * CHUNK_BYTES + chunk.record_ends.trailing_zeros() as usize);
            }
        }
        None
    }

    /// Returns the position of the last record end before `limit`.
    pub fn last_end(&self, limit: usize) -> Option<usize> {
        let last_index = limit / CHUNK_BYTES;
        for index in (0..=last_index).rev() {
            let mut record_ends = self.chunks[index].record_ends;
            if index == last_index {
                record_ends &= bits_before(limit);
            }
            if let Some(highest_bit) = record_ends.checked_ilog2() {
                return Some(index * CHUNK_BYTES + highest_bit as usize);
            }
        }
        None
    }

    /// Returns the number of line breaks in `start..end`.
    #[inline]
    pub fn lines(&self, start: usize, end: usize) -> u64 {
        // Count from the beginning of `start`'s chunk to that of `end`'s, and correct both sides.
        let mut count = 0;
        for chunk in &self.chunks[start / CHUNK_BYTES..end / CHUNK_BYTES] {
            count += u64::from(chunk.line_breaks.count_ones());
        }
        count + self.breaks_in_chunk_before(end) - self.breaks_in_chunk_before(start)
    }

    #[inline]
    fn breaks_in_chunk_before(&self, position: usize) -> u64 {
        let line_breaks = self.chunks[position / CHUNK_BYTES].line_breaks;
        u64::from((line_breaks & bits_before(position)).count_ones())
    }
}

/// Returns the bit that stands for a byte in the masks of its chunk.
#[inline]
fn bit_of(position: usize) -> u64 {
    1 << (position % CHUNK_BYTES)
}

/// Returns the bits that stand for the earlier bytes of the same chunk.
#[inline]
fn bits_before(position: usize) -> u64 {
    bit_of(position) - 1
}

/// Returns whether the text is valid UTF-8.
///
/// The validator has a shortcut for ASCII, and mispredicts it all the time in text with a few
/// accents. Where the processor can, most of the ASCII is therefore dropped first.
pub fn is_utf8(text: &[u8], scratch: &mut Vec<u8>) -> bool {
    let text = match Vectors::fastest() {
        Some(vectors) => vectors.shorten_ascii_runs(text, scratch),
        None => text,
    };
    simdutf8::basic::from_utf8(text).is_ok()
}
