//! Finds the end of the index that an export lacks, because it was cut short or is out of date.

use super::examples::Place;
use crate::engine::View;
use crate::error::Result;
use crate::workers::WorkerPool;

/// The last entry of the index that still exists, in each order that an export may have.
#[derive(Default)]
pub struct LastExisting {
    /// In the order of the index's file.
    line: u64,
    /// Sorted as text.
    key: Vec<u8>,
    /// Sorted as numbers are, the longer after the shorter.
    longest_key: Vec<u8>,
}

/// The entries of a list that come after the last existing one.
#[derive(Default)]
pub struct Tail {
    pub entries: u64,
    pub first: Option<Place>,
}

impl LastExisting {
    #[inline]
    pub fn see(&mut self, key: &[u8], line: u64) {
        self.line = self.line.max(line);
        if key > &self.key[..] {
            key.clone_into(&mut self.key);
        }
        if is_after_as_number(key, &self.longest_key) {
            key.clone_into(&mut self.longest_key);
        }
    }

    /// Takes in what another worker has seen.
    pub fn merge(&mut self, other: &LastExisting) {
        self.see(&other.key, other.line);
        self.see(&other.longest_key, other.line);
    }

    /// Returns the longest tail that `list` has in any of the orders.
    pub fn longest_tail(&self, list: &View, pool: &WorkerPool) -> Result<Tail> {
        let mut in_file = Tail::default();
        let mut as_text = Tail::default();
        let mut as_numbers = Tail::default();
        list.store.each(list.classes, pool, |group| {
            group.with_first_row(|source, row| {
                for (tail, is_in_tail) in [
                    (&mut in_file, row.line > self.line),
                    (&mut as_text, group.key > &self.key[..]),
                    (
                        &mut as_numbers,
                        is_after_as_number(group.key, &self.longest_key),
                    ),
                ] {
                    if is_in_tail {
                        tail.entries += 1;
                        Place::keep_earliest(&mut tail.first, source, row);
                    }
                }
                Ok(())
            })
        })?;
        let tails = [as_numbers, as_text, in_file].into_iter();
        Ok(tails.max_by_key(|tail| tail.entries).unwrap_or_default())
    }
}

#[inline]
fn is_after_as_number(key: &[u8], other: &[u8]) -> bool {
    (key.len(), key) > (other.len(), other)
}
