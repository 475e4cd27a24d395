//! Finds the end of the index that an export lacks, because it was cut short or is out of date.

use super::examples::Place;
use crate::engine::{StoredRow, View};
use crate::error::Result;
use crate::workers::WorkerPool;

/// A way in which an export may be sorted.
#[derive(Clone, Copy)]
enum Order {
    Bytes,
    /// As a database sorts text.
    AnyCase,
    /// The longer after the shorter.
    Numbers,
}

impl Order {
    const ALL: [Order; 3] = [Order::Bytes, Order::AnyCase, Order::Numbers];

    #[inline]
    fn is_after(self, key: &[u8], other: &[u8]) -> bool {
        match self {
            Order::Bytes => key > other,
            Order::AnyCase => {
                // Long addresses start alike, and that part is passed over quickly.
                let words = key.as_chunks::<8>().0.iter().zip(other.as_chunks::<8>().0);
                let shared = 8 * words.take_while(|(own, other)| own == other).count();
                let own = key[shared..].iter().map(u8::to_ascii_lowercase);
                own.gt(other[shared..].iter().map(u8::to_ascii_lowercase))
            }
            Order::Numbers => (key.len(), key) > (other.len(), other),
        }
    }
}

/// The last entry of the index that still exists, in each order that an export may have.
#[derive(Default)]
pub struct LastExisting {
    /// In the order of the index's file.
    line: u64,
    /// One for each of [`Order::ALL`].
    keys: [Vec<u8>; Order::ALL.len()],
}

/// The entries of a list that come after the last existing one.
#[derive(Default)]
pub struct Tail {
    pub entries: u64,
    pub first: Option<Place>,
}

impl Tail {
    fn add(&mut self, source: usize, row: StoredRow) {
        self.entries += 1;
        Place::keep_earliest(&mut self.first, source, row);
    }
}

impl LastExisting {
    #[inline]
    pub fn see(&mut self, key: &[u8], line: u64) {
        self.line = self.line.max(line);
        for (order, last_key) in Order::ALL.into_iter().zip(&mut self.keys) {
            if order.is_after(key, last_key) {
                key.clone_into(last_key);
            }
        }
    }

    /// Takes in what another worker has seen.
    pub fn merge(&mut self, other: &LastExisting) {
        for key in &other.keys {
            self.see(key, other.line);
        }
    }

    /// Returns the longest tail that `list` has in any of the orders.
    pub fn longest_tail(&self, list: &View, pool: &WorkerPool) -> Result<Tail> {
        let in_file = Order::ALL.len();
        let start = <[Tail; Order::ALL.len() + 1]>::default;
        let found = list
            .store
            .visit(list.classes, pool, start, |tails, group| {
                group.with_first_row(|source, row| {
                    if row.line > self.line {
                        tails[in_file].add(source, row);
                    }
                    for (position, order) in Order::ALL.into_iter().enumerate() {
                        if order.is_after(group.key, &self.keys[position]) {
                            tails[position].add(source, row);
                        }
                    }
                    Ok(())
                })
            })?;
        let mut tails = start();
        for own_tails in found {
            for (tail, own) in tails.iter_mut().zip(own_tails) {
                tail.entries += own.entries;
                tail.first = Place::earlier(tail.first.take(), own.first);
            }
        }
        Ok(tails
            .into_iter()
            .max_by_key(|tail| tail.entries)
            .unwrap_or_default())
    }
}
