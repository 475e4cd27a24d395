//! Rules a spelling out of a set by its length and its ends, without a search.

use crate::packed::PackedDeletionSet;

/// Longer IDs all count as this long.
const LONGEST: usize = 255;

/// The lengths that a set's IDs have, and the bytes with which they start and end, in lower case.
pub struct Outline {
    lengths: [bool; LONGEST + 1],
    first_bytes: [bool; 256],
    last_bytes: [bool; 256],
}

impl Outline {
    pub fn of(set: &PackedDeletionSet) -> Outline {
        let mut outline = Outline {
            lengths: [false; LONGEST + 1],
            first_bytes: [false; 256],
            last_bytes: [false; 256],
        };
        for id in set.iter() {
            outline.lengths[id.len().min(LONGEST)] = true;
            outline.first_bytes[position_of(id.first())] = true;
            outline.last_bytes[position_of(id.last())] = true;
        }
        outline
    }

    /// Returns false only if the set lacks these parts, joined, in every case. They must be ASCII,
    /// since the cases of other letters differ in more than one bit.
    #[inline]
    pub fn may_hold(&self, parts: &[&str]) -> bool {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        let bytes = || parts.iter().flat_map(|part| part.as_bytes());
        self.lengths[length.min(LONGEST)]
            && self.first_bytes[position_of(bytes().next())]
            && self.last_bytes[position_of(bytes().next_back())]
    }
}

#[inline]
fn position_of(byte: Option<&u8>) -> usize {
    byte.map_or(0, |byte| byte.to_ascii_lowercase().into())
}
