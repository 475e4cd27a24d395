//! The engine's shortcut: recognises a key whose rows are the same bytes in every source.
//!
//! Most keys are like that, and so are counted without ever being split into cells.

use super::hash::ByteHasher;
use super::key_rows::SourceRow;

/// Ends a chain of rows.
const NO_ROW: u32 = u32::MAX;
/// So many chains for each row leave most rows alone in theirs, and the branches easy to predict.
const CHAINS_PER_ROW: usize = 8;

/// A hash table of one source's rows of a key. The next key uses the buffers again.
#[derive(Default)]
pub struct IdenticalRows {
    hasher: ByteHasher,
    /// The position of the first row in each chain.
    chains: Vec<u32>,
    /// For each row, the position of the next one in its chain.
    next_in_chain: Vec<u32>,
}

impl IdenticalRows {
    /// Whether every source has the same rows, in any order. The rows come source by source.
    #[inline]
    pub fn in_every_source(&mut self, rows: &[SourceRow], sources: usize) -> bool {
        match rows {
            [a, b] if sources == 2 => a.source != b.source && a.bytes == b.bytes,
            _ => self.many_in_every_source(rows, sources),
        }
    }

    fn many_in_every_source(&mut self, rows: &[SourceRow], sources: usize) -> bool {
        let Some(count) = rows_in_each_source(rows, sources) else {
            return false;
        };
        let (first, others) = rows.split_at(count);
        others
            .chunks(count)
            .all(|other| self.are_the_same(first, other))
    }

    /// Whether two lists of one length hold the same rows, in any order.
    fn are_the_same(&mut self, ours: &[SourceRow], theirs: &[SourceRow]) -> bool {
        let pairs = ours.iter().zip(theirs);
        let in_order = pairs.take_while(|(a, b)| a.bytes == b.bytes).count();
        let (ours, theirs) = (&ours[in_order..], &theirs[in_order..]);
        if ours.len() <= 1 {
            return ours.is_empty();
        }
        self.fill(theirs);
        ours.iter().all(|row| self.take(row.bytes, theirs))
    }

    fn fill(&mut self, rows: &[SourceRow]) {
        self.chains.clear();
        self.chains
            .resize((CHAINS_PER_ROW * rows.len()).next_power_of_two(), NO_ROW);
        self.next_in_chain.clear();
        for (position, row) in rows.iter().enumerate() {
            let chain = self.chain_of(row.bytes);
            self.next_in_chain.push(self.chains[chain]);
            self.chains[chain] = position as u32;
        }
    }

    /// Takes a row with these bytes out of the table of `rows`, and returns whether there was one.
    #[inline]
    fn take(&mut self, bytes: &[u8], rows: &[SourceRow]) -> bool {
        let chain = self.chain_of(bytes);
        let mut previous = NO_ROW;
        let mut position = self.chains[chain];
        while position != NO_ROW {
            let next = self.next_in_chain[position as usize];
            if rows[position as usize].bytes == bytes {
                if previous == NO_ROW {
                    self.chains[chain] = next;
                } else {
                    self.next_in_chain[previous as usize] = next;
                }
                return true;
            }
            previous = position;
            position = next;
        }
        false
    }

    #[inline]
    fn chain_of(&self, bytes: &[u8]) -> usize {
        self.hasher.hash(bytes) as usize & (self.chains.len() - 1)
    }
}

/// Returns how many rows each source has, if all have equally many. They come source by source.
#[inline]
pub fn rows_in_each_source(rows: &[SourceRow], sources: usize) -> Option<usize> {
    let count = rows.len() / sources;
    if count == 0 || count * sources != rows.len() {
        return None;
    }
    for source in 0..sources {
        let own = &rows[source * count..][..count];
        if own[0].source != source || own[count - 1].source != source {
            return None;
        }
    }
    Some(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each source is a string, and each of its letters a row.
    fn are_identical(sources: &[&str]) -> bool {
        let mut rows = Vec::new();
        for (source, letters) in sources.iter().enumerate() {
            for bytes in letters.as_bytes().chunks(1) {
                rows.push(SourceRow {
                    source,
                    line: 1,
                    bytes,
                });
            }
        }
        IdenticalRows::default().in_every_source(&rows, sources.len())
    }

    #[test]
    fn every_copy_of_a_row_needs_its_own_partner_in_every_source() {
        assert!(are_identical(&["a", "a"]));
        assert!(are_identical(&["abca", "caab", "aabc"]));
        assert!(!are_identical(&["aa", ""]));
        assert!(!are_identical(&["aaa", "a"]));
        assert!(!are_identical(&["aab", "bab"]));
        assert!(!are_identical(&["ab", "ba", "bb"]));
        assert!(!are_identical(&["a", "a", ""]));
    }
}
