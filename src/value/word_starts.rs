//! A quick test of whether a text may start with one of some words, for tests that see every cell.

const BITS_PER_LETTER: usize = 5;
const LETTERS: usize = 3;

/// A bit for each way in which some word starts, going by its first three ASCII letters.
pub struct WordStarts([u64; (1 << (BITS_PER_LETTER * LETTERS)) / 64]);

impl WordStarts {
    pub fn of<'w>(words: impl Iterator<Item = &'w str>) -> WordStarts {
        let mut starts = WordStarts([0; _]);
        for word in words {
            let bit = bit_of(word.as_bytes());
            starts.0[bit / 64] |= 1 << (bit % 64);
        }
        starts
    }

    /// Returns whether some word has the same ASCII letters at its start, in any case.
    #[inline]
    pub fn may_start(&self, text: &[u8]) -> bool {
        let bit = bit_of(text);
        self.0[bit / 64] >> (bit % 64) & 1 == 1
    }
}

/// `a` and `A` count as 1, and so on. From the first byte that is no letter on, all count as 0.
#[inline]
fn bit_of(text: &[u8]) -> usize {
    let mut bit = 0;
    let mut is_in_word = true;
    for position in 0..LETTERS {
        let byte = text.get(position).copied().unwrap_or(0);
        is_in_word &= byte.is_ascii_alphabetic();
        bit = bit << BITS_PER_LETTER | (usize::from(byte & 31) * usize::from(is_in_word));
    }
    bit
}
