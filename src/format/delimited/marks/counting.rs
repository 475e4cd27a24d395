//! Tells the bytes inside quotes from those outside by counting quotes, with no branch on the data.

use super::{CHUNK_BYTES, ChunkMarks, Marks};
use crate::format::delimited::dialect::{Delimiter, Dialect};

/// Where in one chunk the bytes stand that matter to the splitter.
pub struct ByteMasks {
    quotes: u64,
    delimiters: u64,
    carriage_returns: u64,
    line_feeds: u64,
    non_ascii: u64,
}

impl ByteMasks {
    /// Builds the masks with `find`, which returns the mask of the bytes that equal a given one.
    // Always inlined, so that `find` is compiled inside the caller's `#[target_feature]` function.
    #[inline(always)]
    pub fn new(delimiter: u8, non_ascii: u64, find: impl Fn(u8) -> u64) -> ByteMasks {
        ByteMasks {
            quotes: find(b'"'),
            delimiters: find(delimiter),
            carriage_returns: find(b'\r'),
            line_feeds: find(b'\n'),
            non_ascii,
        }
    }
}

/// What a chunk has to know about the last byte before it. Each field is a mask for the new chunk.
struct Carry {
    /// All bits are set if that byte was inside quotes.
    inside_quotes: u64,
    /// The lowest bit is set if that byte was a carriage return.
    after_return: u64,
    /// The lowest bit is set if a quote may open after that byte.
    may_open_quote: u64,
    /// The lowest bit is set if that byte was a closing quote.
    after_closing: u64,
}

impl Marks {
    /// Marks `bytes` by counting quotes, and returns whether every opening quote starts a cell. If
    /// one does not, only the line breaks and [`Marks::ascii`] can be trusted.
    ///
    /// `classify` takes some bytes and the delimiter, and returns the masks of the first chunk.
    /// `prefix_xor` sets each bit of a mask that has an odd number of set bits at or below it.
    // Always inlined, so that the loop and both closures are compiled inside the caller's
    // `#[target_feature]` function.
    #[inline(always)]
    pub fn scan_by_counting(
        &mut self,
        bytes: &[u8],
        dialect: Dialect,
        classify: impl Fn(&[u8], u8) -> ByteMasks,
        prefix_xor: impl Fn(u64) -> u64,
    ) -> bool {
        let chunk_count = bytes.len() / CHUNK_BYTES + 1;
        self.chunks.resize(chunk_count, ChunkMarks::default());
        let delimiter = dialect.delimiter.byte();
        let wanted_quotes = all_bits_if(dialect.quotes);
        let wanted_delimiters = all_bits_if(dialect.delimiter != Delimiter::None);

        let mut carry = Carry {
            inside_quotes: 0,
            after_return: 0,
            may_open_quote: 1,
            after_closing: 0,
        };
        // These gather the bits of all chunks. Only whether they end up as zero matters.
        let mut stray_quotes = 0;
        let mut glued_to_quotes = 0;
        let mut quoted_breaks = 0;
        let mut non_ascii = 0;
        let mut break_count = 0;
        let mut rest = bytes;
        for chunk in &mut self.chunks {
            let masks = classify(rest, delimiter);
            rest = rest.get(CHUNK_BYTES..).unwrap_or_default();
            let quotes = masks.quotes & wanted_quotes;
            let delimiters = masks.delimiters & wanted_delimiters;

            // A byte is inside quotes if the number of quotes up to it is odd. An opening quote
            // thus counts as inside, and a closing one as outside.
            let inside = prefix_xor(quotes) ^ carry.inside_quotes;
            // A line feed right after a carriage return is part of the same line break.
            let after_return = (masks.carriage_returns << 1) | carry.after_return;
            let line_breaks = masks.carriage_returns | (masks.line_feeds & !after_return);
            *chunk = ChunkMarks {
                record_ends: line_breaks & !inside,
                delimiters: delimiters & !inside,
                line_breaks,
            };

            // A quote may open at the start of a cell, or after another quote as in `"a""b"`.
            let boundaries = quotes | delimiters | masks.carriage_returns | masks.line_feeds;
            let may_open_quote = (boundaries << 1) | carry.may_open_quote;
            stray_quotes |= quotes & inside & !may_open_quote;
            let closing_quotes = quotes & !inside;
            glued_to_quotes |= ((closing_quotes << 1) | carry.after_closing) & !boundaries;
            quoted_breaks |= line_breaks & inside;
            non_ascii |= masks.non_ascii;
            break_count += u64::from(line_breaks.count_ones());

            carry = Carry {
                // A signed shift copies the highest bit into all the others.
                inside_quotes: (inside.cast_signed() >> 63).cast_unsigned(),
                after_return: masks.carriage_returns >> 63,
                may_open_quote: boundaries >> 63,
                after_closing: closing_quotes >> 63,
            };
        }
        self.breaks = break_count;
        self.open_quote = carry.inside_quotes != 0;
        self.inner_breaks = quoted_breaks != 0;
        self.has_loose_quotes = (stray_quotes | glued_to_quotes) != 0;
        self.ascii = non_ascii == 0;
        stray_quotes == 0
    }
}

#[inline]
fn all_bits_if(condition: bool) -> u64 {
    if condition { u64::MAX } else { 0 }
}
