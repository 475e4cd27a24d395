//! Tells whether two pairs of files are the same books, whatever the files are called.

use serde::{Deserialize, Serialize};

/// The lowest hashes of each side's rows: a sample that any export of those rows gives again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct BookSample {
    bank: Vec<u32>,
    ledger: Vec<u32>,
}

impl BookSample {
    pub fn is_empty(&self) -> bool {
        self.bank.is_empty() && self.ledger.is_empty()
    }
}

#[cfg(feature = "gui")]
mod sampling {
    use super::BookSample;
    use crate::engine::Classes;
    use crate::error::Result;
    use crate::task::matching::item::Item;
    use crate::task::matching::results::ResultGroup;
    use crate::task::matching::{ItemSide, Matching};
    use crate::workers::WorkerPool;

    const MOST_HASHES: usize = 24;

    impl Matching {
        /// Returns the sample of its books, if one has been taken.
        pub fn sampled_books(&self) -> Option<&BookSample> {
            self.basis.books.get()
        }

        pub fn sample_books(&self, pool: &WorkerPool) -> Result<&BookSample> {
            let mut sample = BookSample::default();
            let mut buffer = Vec::new();
            self.store.each(Classes::ALL, pool, |group| {
                ResultGroup::new(group).each_item(|item| {
                    // Carried items are another month's.
                    if !item.is_carried() {
                        sample.add(item.side, hash_of(&item, &mut buffer));
                    }
                    Ok(())
                })
            })?;
            Ok(self.basis.books.get_or_init(|| sample))
        }
    }

    impl BookSample {
        fn add(&mut self, side: ItemSide, hash: u32) {
            let hashes = match side {
                ItemSide::Bank => &mut self.bank,
                ItemSide::Ledger => &mut self.ledger,
            };
            if let Err(position @ ..MOST_HASHES) = hashes.binary_search(&hash) {
                hashes.insert(position, hash);
                hashes.truncate(MOST_HASHES);
            }
        }

        /// Returns whether, on both sides, most rows of this sample are in a later one.
        pub fn is_found_in(&self, later: &BookSample) -> bool {
            is_mostly_in(&self.bank, &later.bank) && is_mostly_in(&self.ledger, &later.ledger)
        }
    }

    fn is_mostly_in(hashes: &[u32], later: &[u32]) -> bool {
        // A full sample says nothing about the hashes beyond its last.
        let limit = later.get(MOST_HASHES - 1).unwrap_or(&u32::MAX);
        let comparable = &hashes[..hashes.partition_point(|hash| hash <= limit)];
        let shared = comparable.iter().filter(|hash| later.contains(hash));
        2 * shared.count() > comparable.len()
    }

    /// Saved decisions hold these hashes: never change how they are made.
    fn hash_of(item: &Item, buffer: &mut Vec<u8>) -> u32 {
        buffer.clear();
        buffer.extend(item.day.to_be_bytes());
        item.amount.write_canonical(buffer);
        buffer.extend(item.description().iter().map(u8::to_ascii_lowercase));
        crc32c::crc32c(buffer)
    }
}
