//! Tests on short texts that look at eight bytes at a time, in one `u64`.
//!
//! Keys and amounts are mostly 8 to 16 bytes long. A loop over their bytes ends at a point that the
//! processor cannot predict, whereas two overlapping loads cover them with no loop at all.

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
}
