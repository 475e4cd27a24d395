//! Tests on short texts that look at eight or sixteen bytes at a time.
//!
//! Keys and amounts are mostly 8 to 16 bytes long. A loop over their bytes ends at a point that the
//! processor cannot predict, whereas two overlapping loads cover them with no loop at all.

use std::cmp::Ordering;

use wide::u8x16;

/// The highest bit of each of eight bytes.
pub const HIGH_BITS: u64 = u64::from_ne_bytes([0x80; 8]);

/// Eight times the digit `0`. An exclusive or with it turns each digit into its value.
const ZERO_DIGITS: u64 = u64::from_ne_bytes([b'0'; 8]);

/// Returns whether the text is ASCII, faster than the standard library does for a short text.
#[inline]
pub fn is_ascii(text: &[u8]) -> bool {
    !any_byte_flagged(text, |word| word)
}

/// Returns whether every byte is a digit, which is true of an empty text.
#[inline]
pub fn is_digits(text: &[u8]) -> bool {
    !any_byte_flagged(text, |word| flag_above_nine(word ^ ZERO_DIGITS))
}

/// Returns a word that has one of its [`HIGH_BITS`] set if and only if some byte is above nine.
///
/// Adding 0x76 takes a byte of 10 or more to at least 0x80. A byte large enough to overflow has its
/// high bit set already, so the carry into its neighbour does not change the answer.
#[inline]
pub fn flag_above_nine(values: u64) -> u64 {
    values | values.wrapping_add(u64::from_ne_bytes([0x80 - 10; 8]))
}

/// Passes the text to `flag` eight bytes at a time, and returns whether any high bit came back set.
///
/// The last eight bytes may overlap those before them. A text of under eight bytes is padded with
/// the digit `0`, which `flag` must accept.
#[inline]
fn any_byte_flagged(text: &[u8], flag: impl Fn(u64) -> u64) -> bool {
    let flag_chunk = |chunk: &[u8; 8]| flag(u64::from_le_bytes(*chunk));
    let flags = match (text.first_chunk(), text.last_chunk()) {
        (Some(first), Some(last)) if text.len() <= 16 => flag_chunk(first) | flag_chunk(last),
        (_, Some(last)) => {
            let (chunks, _) = text.as_chunks();
            let mut flags = flag_chunk(last);
            for chunk in chunks {
                flags |= flag_chunk(chunk);
            }
            flags
        }
        _ => {
            let mut padded = ZERO_DIGITS;
            for byte in text {
                padded = (padded << 8) | u64::from(*byte);
            }
            flag(padded)
        }
    };
    flags & HIGH_BITS != 0
}

/// Makes a table that says for each byte whether it fits a pattern.
///
/// A test of several ranges takes a branch for each, which the processor cannot predict where
/// digits and letters mix.
macro_rules! byte_table {
    ($pattern:pat) => {{
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < table.len() {
            table[byte] = matches!(byte as u8, $pattern);
            byte += 1;
        }
        table
    }};
}
pub(crate) use byte_table;

/// Sixteen bytes of a text. Each test gives a mask, and masks are joined with `|`.
#[derive(Clone, Copy)]
pub struct Lanes(u8x16);

impl Lanes {
    #[inline(always)]
    pub fn among<const N: usize>(self, wanted: &[u8; N]) -> u8x16 {
        let mut found = u8x16::splat(0);
        for byte in wanted {
            found |= self.0.simd_eq(u8x16::splat(*byte));
        }
        found
    }

    #[inline(always)]
    pub fn within(self, lowest: u8, highest: u8) -> u8x16 {
        let clamped = self.0.max(u8x16::splat(lowest)).min(u8x16::splat(highest));
        clamped.simd_eq(self.0)
    }
}

/// Returns whether some byte of the text passes a test. It sees some bytes more than once.
#[inline(always)]
pub fn has_byte(text: &[u8], test: impl Fn(Lanes) -> u8x16) -> bool {
    let test = |chunk: [u8; 16]| test(Lanes(u8x16::from_array(chunk)));
    let join = |first: u64, last: u64| (u128::from(first) << 64 | u128::from(last)).to_ne_bytes();
    let found = if let Some(last) = text.last_chunk() {
        let mut found = test(*last);
        for chunk in text[..text.len() - 1].as_chunks().0 {
            found |= test(*chunk);
        }
        found
    } else if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        test(join(u64::from_ne_bytes(*first), u64::from_ne_bytes(*last)))
    } else {
        let (first, last) = match (text.first_chunk(), text.last_chunk(), text) {
            (Some(first), Some(last), _) => (*first, *last),
            (_, _, []) => return false,
            _ => (
                [text[0]; 4],
                [text[text.len() / 2], text[text.len() - 1], text[0], text[0]],
            ),
        };
        let word = u64::from(u32::from_ne_bytes(first)) << 32 | u64::from(u32::from_ne_bytes(last));
        test(join(word, word))
    };
    found.to_bitmask() != 0
}

/// Returns whether the text has one of these bytes.
#[inline(always)]
pub fn has_any_of<const N: usize>(text: &[u8], wanted: &[u8; N]) -> bool {
    has_byte(
        text,
        #[inline(always)]
        |lanes| lanes.among(wanted),
    )
}

#[inline]
pub fn has_digit(text: &[u8]) -> bool {
    has_byte(text, |lanes| lanes.within(b'0', b'9'))
}

/// Orders two keys by their bytes, with no call if the first sixteen decide.
#[inline(always)]
pub fn compare(first: &[u8], second: &[u8]) -> Ordering {
    if let (Some(first), Some(second)) = (first.first_chunk(), second.first_chunk())
        && first != second
    {
        return u128::from_be_bytes(*first).cmp(&u128::from_be_bytes(*second));
    }
    first.cmp(second)
}

/// Returns the eight bytes of `key` from `offset` on, padded with zeros, as a big-endian number.
///
/// Such numbers sort as the bytes do, so comparing them settles most comparisons of keys.
#[inline]
pub fn sort_prefix(key: &[u8], offset: usize) -> u64 {
    let rest = key.get(offset..).unwrap_or_default();
    if let Some(chunk) = rest.first_chunk() {
        return u64::from_be_bytes(*chunk);
    }
    if let Some(last) = key.last_chunk() {
        // Load the key's last eight bytes, and shift out those that stand before `offset`.
        let unwanted_bits = 64 - 8 * rest.len() as u32;
        return u64::from_be_bytes(*last).unbounded_shl(unwanted_bits);
    }
    let mut prefix = 0;
    for (position, byte) in rest.iter().enumerate() {
        prefix |= u64::from(*byte) << (56 - 8 * position);
    }
    prefix
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_bytes_at_a_time_agree_with_one_at_a_time() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..20_000 {
            let mut text: Vec<_> = (0..random.usize(..40))
                .map(|_| random.u8(b'0'..=b'9'))
                .collect();
            if random.bool() {
                text.insert(random.usize(..=text.len()), random.u8(..));
            }
            assert_eq!(is_ascii(&text), text.is_ascii());
            assert_eq!(is_digits(&text), text.iter().all(u8::is_ascii_digit));

            let offset = random.usize(..42);
            let mut padded = text.clone();
            padded.resize(offset + 8, 0);
            assert_eq!(sort_prefix(&text, offset).to_be_bytes(), padded[offset..]);
        }
    }

    #[test]
    fn a_byte_is_found_at_every_position_of_every_length() {
        for length in 0..50 {
            let mut text = vec![b'x'; length];
            assert!(!has_digit(&text) && !has_any_of(&text, b"\0,"));
            for position in 0..length {
                for byte in [0, b',', b'/', b'0', b'9', b':', 0xB5] {
                    text[position] = byte;
                    assert_eq!(has_digit(&text), byte.is_ascii_digit());
                    assert_eq!(has_any_of(&text, b"\0,"), matches!(byte, 0 | b','));
                }
                text[position] = b'x';
            }
        }
    }
}
