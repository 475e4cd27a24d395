//! Finds, among the rows of two sources, those that have a twin: the same bytes in the other source.
//!
//! Rows are paired by hash first, and their bytes compared afterwards in one sweep, which can
//! fetch them ahead.

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::record::Record;
use super::scatter::{doubled, hash_of};
use super::wire::prefetch_row;

/// The rows of one chain that have the same hash.
struct Copies {
    hash: u32,
    chain: u32,
    /// The offset of the first one's record.
    at: u32,
    /// How many more the first source has than the second.
    surplus: i32,
}

#[derive(Default)]
pub struct Twins {
    copies: HashTable<Copies>,
    hasher: RandomState,
    /// A chain, and the offsets of two of its records that were taken for equal.
    assumed: Vec<(u32, [u32; 2])>,
}

/// What a row seems to be.
pub enum Met {
    /// No row so far has had its bytes.
    Nothing,
    /// Rows with its bytes, of which none was waiting for it.
    Copy,
    Twin,
}

impl Twins {
    pub fn clear(&mut self) {
        self.copies.clear();
        self.assumed.clear();
    }

    /// Takes the record at `at` in its bucket.
    #[inline(always)]
    pub fn add(&mut self, chain: u32, at: u32, record: &Record) -> Met {
        let (hash, step) = (
            hash_of(&self.hasher, record.row.bytes) as u32,
            if record.row.source == 0 { 1 } else { -1 },
        );
        let is_copy = |copies: &Copies| (copies.hash, copies.chain) == (hash, chain);
        match self
            .copies
            .entry(doubled(hash), is_copy, |copies| doubled(copies.hash))
        {
            Entry::Vacant(entry) => {
                entry.insert(Copies {
                    hash,
                    chain,
                    at,
                    surplus: step,
                });
                Met::Nothing
            }
            Entry::Occupied(entry) => {
                let copies = entry.into_mut();
                self.assumed.push((chain, [copies.at, at]));
                copies.surplus += step;
                if copies.surplus * step <= 0 {
                    Met::Twin
                } else {
                    Met::Copy
                }
            }
        }
    }

    /// The chains in which rows with different bytes were taken for equal.
    pub fn mistaken(&self, bucket: &[u8]) -> impl Iterator<Item = u32> {
        let bytes = |at: u32| Record::read(&bucket[at as usize..]).row.bytes;
        self.assumed
            .iter()
            .enumerate()
            .filter_map(move |(position, (chain, [first, other]))| {
                if let Some((_, [later, _])) = self.assumed.get(position + 12) {
                    prefetch_row(bucket, *later as usize);
                }
                (bytes(*first) != bytes(*other)).then_some(*chain)
            })
    }
}
