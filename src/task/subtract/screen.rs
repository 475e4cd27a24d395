//! Rules out near misses quickly.
//!
//! Finding them means grouping by a loose key, which sorted sources no longer follow and which
//! leaves no row unparsed. Most lists have none, and hashes are enough to show that.

use foldhash::HashSet;

use super::STILL_EXISTS;
use crate::engine::{self, ByteHasher};
use crate::error::Result;
use crate::schema::{self, Schema, Scratch};
use crate::table::Table;
use crate::value::near_spelling::{Spelling, is_plain_between};
use crate::workers::WorkerPool;

/// A hash takes eight bytes in a list that doubles as it grows, and as many again in a set.
const BYTES_PER_HASH: usize = 32;

/// Whether all keys of the index are written the same way around their cores.
///
/// If they are, two of them can differ only in case or zeros, and are then no near miss.
#[derive(Clone, PartialEq)]
enum Trimmings {
    Unseen,
    Same { start: Vec<u8>, end: Vec<u8> },
    Various,
}

/// What one worker has seen of the keys' spellings, or all workers once they are merged.
pub struct Screen<'a> {
    schema: &'a Schema,
    hasher: &'a ByteHasher,
    trimmings: Trimmings,
    /// The loose hashes of the keys that only the index has.
    missing: Vec<u64>,
    /// The loose hashes of the keys that the index lacks.
    unindexed: Vec<u64>,
    /// How many hashes of each kind fit in memory. A full list has lost some.
    most_hashes: usize,
    is_missing_full: bool,
    is_unindexed_full: bool,
    loose_key: Vec<u8>,
    scratch: Scratch,
}

impl<'a> Screen<'a> {
    pub fn new(schema: &'a Schema, hasher: &'a ByteHasher, pool: &WorkerPool) -> Screen<'a> {
        Screen {
            schema,
            hasher,
            // Each part of a key has trimmings of its own.
            trimmings: match schema.key.len() {
                1 => Trimmings::Unseen,
                _ => Trimmings::Various,
            },
            missing: Vec::new(),
            unindexed: Vec::new(),
            most_hashes: pool.shares().delete_list_notes() / BYTES_PER_HASH,
            is_missing_full: false,
            is_unindexed_full: false,
            loose_key: Vec::new(),
            scratch: Scratch::default(),
        }
    }

    /// Notes any key of the index.
    #[inline]
    pub fn see_indexed(&mut self, key: &[u8]) {
        match &self.trimmings {
            Trimmings::Various => {}
            Trimmings::Same { start, end } if is_plain_between(key, start, end) => {}
            _ => self.examine_indexed(key),
        }
    }

    fn examine_indexed(&mut self, key: &[u8]) {
        let spelling = Spelling::of(key);
        if spelling.unescaped_core().is_none() {
            self.trimmings = Trimmings::Various;
            return;
        }
        self.see_trimmings(spelling.start, spelling.end);
    }

    fn see_trimmings(&mut self, new_start: &[u8], new_end: &[u8]) {
        match &self.trimmings {
            Trimmings::Same { start, end } if start == new_start && end == new_end => {}
            Trimmings::Same { .. } | Trimmings::Various => self.trimmings = Trimmings::Various,
            Trimmings::Unseen => {
                self.trimmings = Trimmings::Same {
                    start: new_start.to_vec(),
                    end: new_end.to_vec(),
                };
            }
        }
    }

    /// Notes a key of the index that would be deleted.
    pub fn see_missing(&mut self, key: &[u8]) {
        self.is_missing_full = self.missing.len() >= self.most_hashes;
        if !self.is_missing_full {
            let hash = self.loose_hash(key);
            self.missing.push(hash);
        }
    }

    /// Notes a key that is to be kept, and that the index lacks.
    pub fn see_unindexed(&mut self, key: &[u8]) {
        self.is_unindexed_full = self.unindexed.len() >= self.most_hashes;
        if !self.is_unindexed_full {
            let hash = self.loose_hash(key);
            self.unindexed.push(hash);
        }
    }

    #[inline]
    fn loose_hash(&mut self, key: &[u8]) -> u64 {
        if self.schema.key.len() == 1
            && let Some(loose) = Spelling::of(key).loose_form_in_place()
            && !self.schema.is_blank_key(key)
        {
            return self.hasher.hash(loose);
        }
        key.clone_into(&mut self.loose_key);
        self.schema.loosen(&mut self.loose_key, &mut self.scratch);
        self.hasher.hash(&self.loose_key)
    }

    /// Takes in what another worker has seen.
    pub fn merge(&mut self, other: Screen) {
        match &other.trimmings {
            Trimmings::Unseen => {}
            Trimmings::Same { start, end } => self.see_trimmings(start, end),
            Trimmings::Various => self.trimmings = Trimmings::Various,
        }
        self.missing.extend(other.missing);
        self.unindexed.extend(other.unindexed);
        self.is_missing_full |= other.is_missing_full;
        self.is_unindexed_full |= other.is_unindexed_full;
    }

    /// Returns false only if there is no near miss. It may read what is to be kept once more.
    pub fn may_have_near_misses(self, tables: &[Table], pool: &WorkerPool) -> Result<bool> {
        if self.is_missing_full {
            return Ok(true);
        }
        if self.missing.is_empty() {
            return Ok(false);
        }
        if share_any(&self.missing, &self.unindexed) {
            return Ok(true);
        }
        if self.trimmings != Trimmings::Various && !self.is_unindexed_full {
            return Ok(false);
        }

        let bytes = tables[STILL_EXISTS..].iter().map(Table::bytes).sum();
        pool.control
            .begin("Looking for near misses", bytes, 0.0..1.0);
        let loose_schema = Schema {
            loose_keys: true,
            ..self.schema.clone()
        };
        let missing: HashSet<u64> = self.missing.into_iter().collect();
        let is_near = |key: &[u8]| missing.contains(&self.hasher.hash(key));
        for feed in &schema::feeds(tables, &loose_schema, pool)?[STILL_EXISTS..] {
            if engine::has_key(feed, is_near, pool)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Returns whether two lists share a hash.
///
/// A bit for each of the first list's stays in the processor's cache, as a set of them would not,
/// and leaves few of the second's to look for.
fn share_any(first: &[u64], second: &[u64]) -> bool {
    const HASHES_PER_WORD: usize = 4;
    let mut words = vec![0u64; (first.len() / HASHES_PER_WORD).next_power_of_two()];
    let word_mask = words.len() - 1;
    let word_of = |hash: u64| (hash >> 32) as usize & word_mask;
    let bits_of = |hash: u64| 1 << (hash & 63) | 1 << (hash >> 6 & 63) | 1 << (hash >> 12 & 63);
    for hash in first {
        words[word_of(*hash)] |= bits_of(*hash);
    }
    let may_be_shared = |hash: &&u64| words[word_of(**hash)] & bits_of(**hash) == bits_of(**hash);
    let candidates: HashSet<u64> = second.iter().filter(may_be_shared).copied().collect();
    first.iter().any(|hash| candidates.contains(hash))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_shared_hash_is_found_among_any_number_of_others() {
        let mut random = fastrand::Rng::with_seed(5);
        for count in [1, 2, 7, 100, 20_000] {
            let first: Vec<_> = (0..count).map(|_| random.u64(..)).collect();
            let mut second: Vec<_> = (0..count).map(|_| random.u64(..)).collect();
            assert!(!share_any(&first, &second));
            second[random.usize(..count)] = first[random.usize(..count)];
            assert!(share_any(&first, &second));
        }
    }
}
