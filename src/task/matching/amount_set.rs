//! Picks out the items of some amounts, for a stage that needs to see only those.

use super::groups::ItemWriter;
use super::hashes::long_hash;
use super::item::Item;
use crate::engine::{RecordList, Sink, Sorter, SpillFile};
use crate::error::{Error, Result};
use crate::workers::WorkerPool;

/// The books and amounts of some items.
pub struct AmountSet {
    /// What an error calls it.
    name: &'static str,
    hashes: Vec<u64>,
    most_bytes: usize,
    buffer: Vec<u8>,
}

impl AmountSet {
    pub fn new(name: &'static str, pool: &WorkerPool) -> AmountSet {
        AmountSet {
            name,
            hashes: Vec::new(),
            // The list doubles as it grows.
            most_bytes: pool.shares().match_links() / 4,
            buffer: Vec::new(),
        }
    }

    pub fn add(&mut self, item: &Item) -> Result<()> {
        self.hashes.push(amount_hash(item, &mut self.buffer));
        if size_of_val(&self.hashes[..]) > self.most_bytes {
            return Err(Error::OverBudget(self.name.into()));
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    /// Moves the items of these amounts to `by_amount`, and returns the others.
    pub fn divert<'s>(
        mut self,
        lists: Vec<RecordList>,
        by_amount: &Sorter,
        spill: &'s SpillFile,
        pool: &WorkerPool,
    ) -> Result<Vec<RecordList<'s>>> {
        self.hashes.sort_unstable();
        pool.map(lists.into_iter(), |list| {
            let mut others = RecordList::new(spill, pool.page_bytes());
            let mut writer = ItemWriter::new(by_amount);
            let mut buffer = Vec::new();
            list.cursor()?.each(|_, bytes| {
                let item = Item::read(bytes);
                match self.hashes.binary_search(&amount_hash(&item, &mut buffer)) {
                    Ok(_) => writer.push_by_amount(item),
                    Err(_) => others.push(&[], bytes),
                }
            })?;
            writer.finish()?;
            Ok(others)
        })
    }
}

fn amount_hash(item: &Item, buffer: &mut Vec<u8>) -> u64 {
    buffer.clear();
    item.amount.write_canonical(buffer);
    long_hash((item.book(), &buffer[..]))
}
