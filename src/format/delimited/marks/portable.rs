//! Scans a block in ordinary registers, eight bytes at a time, on a processor without vectors.

use super::counting::ByteMasks;
use super::{CHUNK_BYTES, Marks};
use crate::format::delimited::dialect::Dialect;
use crate::value::bytes::HIGH_BITS;

impl Marks {
    /// Marks `bytes` as [`Marks::scan_by_counting`] does.
    pub(super) fn scan_portably(&mut self, bytes: &[u8], dialect: Dialect) -> bool {
        self.scan_by_counting(bytes, dialect, classify, prefix_xor)
    }
}

/// Returns the first chunk of some bytes, padded with zeros if they are too few.
#[inline]
pub fn padded_chunk(bytes: &[u8]) -> [u8; CHUNK_BYTES] {
    if let Some(chunk) = bytes.first_chunk() {
        return *chunk;
    }
    let mut chunk = [0; CHUNK_BYTES];
    chunk[..bytes.len()].copy_from_slice(bytes);
    chunk
}

#[inline]
fn classify(bytes: &[u8], delimiter: u8) -> ByteMasks {
    let chunk = padded_chunk(bytes);
    // A byte beyond ASCII has its high bit set as it is.
    let non_ascii = gather_high_bits(&chunk, |word| word);
    ByteMasks::new(delimiter, non_ascii, |byte| {
        gather_high_bits(&chunk, |word| flag_equal_bytes(word, byte))
    })
}

/// Returns a word in which a byte has its high bit set if and only if it equals `byte` in `word`.
#[inline]
fn flag_equal_bytes(word: u64, byte: u8) -> u64 {
    const LOW_BITS: u64 = !HIGH_BITS;
    let differences = word ^ u64::from_ne_bytes([byte; 8]);
    // Adding 0x7F to a byte's lower seven bits sets its high bit unless they are all zero, and
    // never carries into the next byte.
    let is_different = ((differences & LOW_BITS) + LOW_BITS) | differences;
    !is_different
}

/// Passes a chunk to `flag` eight bytes at a time, and returns a mask of the resulting high bits.
#[inline]
fn gather_high_bits(chunk: &[u8; CHUNK_BYTES], flag: impl Fn(u64) -> u64) -> u64 {
    // Every seventh bit of this factor is set. It shifts the high bit of each byte by a different
    // distance, so that all eight arrive side by side in the top byte of the product.
    const GATHER: u64 = 0x0002_0408_1020_4081;
    let (words, _) = chunk.as_chunks::<8>();
    let mut mask = 0;
    for (index, word) in words.iter().enumerate() {
        let high_bits = flag(u64::from_le_bytes(*word)) & HIGH_BITS;
        mask |= (high_bits.wrapping_mul(GATHER) >> 56) << (8 * index);
    }
    mask
}

/// Sets each bit that has an odd number of set bits at or below it.
#[inline]
fn prefix_xor(mut bits: u64) -> u64 {
    // Each step doubles the number of lower bits that every bit has taken in.
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    bits
}
