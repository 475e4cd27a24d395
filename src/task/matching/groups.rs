//! Hands items to a later stage, which reads them in groups.

use parking_lot::{Mutex, MutexGuard};

use super::hashes::long_hash;
use super::item::Item;
use super::trail::Trail;
use crate::budget::LargeShare;
use crate::engine::{Sink, SortWriter, Sorted, Sorter, encoding};
use crate::error::{Error, Result};
use crate::workers::WorkerPool;

/// What a stage needs for an item beyond its bytes: the [`Item`], and its candidates.
const WORKING_BYTES_PER_ITEM: usize = size_of::<Item>() + 128;

/// Takes one worker's items for a later stage.
pub struct ItemWriter<'s> {
    writer: SortWriter<'s>,
    key: Vec<u8>,
    trail: Vec<u8>,
}

impl<'s> ItemWriter<'s> {
    pub fn new(sorter: &'s Sorter) -> ItemWriter<'s> {
        ItemWriter {
            writer: sorter.writer(),
            key: Vec::new(),
            trail: Vec::new(),
        }
    }

    /// Adds an item to the group of those that references link it to.
    pub fn push_by_link(&mut self, item: Item) -> Result<()> {
        self.push_under(item, |key| key.extend(item.trail.link.to_be_bytes()))
    }

    /// Adds an item to the group of its book and amount.
    ///
    /// The groups come in the order of a hash, so that the first of them are a fair sample.
    pub fn push_by_amount(&mut self, item: Item) -> Result<()> {
        self.push_under(item, |key| {
            key.extend([0; size_of::<u64>()]);
            key.extend_from_slice(item.book());
            item.amount.write_canonical(key);
            let hash = long_hash(&key[..]).to_be_bytes();
            key[..hash.len()].copy_from_slice(&hash);
        })
    }

    /// Adds an item for a stage that reads each book in order of day.
    pub fn push_by_day(&mut self, item: Item, day: i32) -> Result<()> {
        self.push_under(item, |key| {
            key.extend_from_slice(item.book());
            key.extend(encoding::day_bytes(day));
        })
    }

    /// Adds an item to the group whose key `write_key` writes.
    pub fn push_under(&mut self, item: Item, write_key: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        self.key.clear();
        write_key(&mut self.key);
        self.trail.clear();
        item.trail.write(&mut self.trail);
        self.writer.push_joined(&self.key, item.bytes, &self.trail)
    }

    pub fn finish(mut self) -> Result<()> {
        self.writer.flush()
    }
}

/// Reads what an [`ItemWriter`] has stored.
#[inline]
pub fn read_handed_on(value: &[u8]) -> Item<'_> {
    let (bytes, trail) = value.split_at(value.len() - Trail::BYTES);
    Item {
        trail: Trail::read(trail),
        ..Item::read(bytes)
    }
}

/// Copies of items that were handed on.
#[derive(Default)]
pub struct ItemBuffer {
    records: Vec<u8>,
    count: usize,
}

impl ItemBuffer {
    pub fn push(&mut self, item: Item) {
        encoding::start_record(&mut self.records, &[], item.bytes.len() + Trail::BYTES);
        self.records.extend_from_slice(item.bytes);
        item.trail.write(&mut self.records);
        self.count += 1;
    }

    fn push_stored(&mut self, value: &[u8]) {
        encoding::put_record(&mut self.records, &[], value, &[]);
        self.count += 1;
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        self.records.len()
    }

    pub fn items(&self) -> Vec<Item<'_>> {
        let mut items = Vec::with_capacity(self.count);
        for (_, value) in encoding::records(&self.records) {
            items.push(read_handed_on(value));
        }
        items
    }
}

/// Shows `judge` the items of each key, on all workers, and returns the workers' states.
///
/// The items of a group are in the order of their bytes, and so in order of day.
pub fn each_group<S: Send>(
    sorted: &Sorted,
    pool: &WorkerPool,
    start: impl Fn() -> S + Sync,
    judge: impl Fn(&mut S, Vec<Item>) -> Result<()> + Sync,
) -> Result<Vec<S>> {
    each_group_in_parts(sorted, usize::MAX, pool, start, |state, items, _| {
        judge(state, items)
    })
}

/// How much of a group some items are.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    Part,
}

/// Does what [`each_group`] does, but shows a group of more than `most_rows` in parts.
pub fn each_group_in_parts<S: Send>(
    sorted: &Sorted,
    most_rows: usize,
    pool: &WorkerPool,
    start: impl Fn() -> S + Sync,
    judge: impl Fn(&mut S, Vec<Item>, Extent) -> Result<()> + Sync,
) -> Result<Vec<S>> {
    let large_group_turn = Mutex::new(());
    pool.deal(
        sorted.ranges()?.into_iter(),
        |_| start(),
        |state, range| {
            let mut group = LoadedGroup::new(&large_group_turn, pool);
            let mut extent = Extent::Whole;
            sorted.each_in(&range, |key, value| {
                if key != group.key {
                    group.judge(|items| judge(state, items, extent))?;
                    key.clone_into(&mut group.key);
                    extent = Extent::Whole;
                } else if group.buffer.count == most_rows {
                    extent = Extent::Part;
                    group.judge(|items| judge(state, items, extent))?;
                }
                group.push(value)
            })?;
            group.judge(|items| judge(state, items, extent))
        },
    )
}

/// The items of one key, as far as they have been read.
struct LoadedGroup<'t> {
    key: Vec<u8>,
    buffer: ItemBuffer,
    usual_bytes: usize,
    most_bytes: usize,
    /// Workers take turns with groups of more than the usual size.
    turn: &'t Mutex<()>,
    held_turn: Option<(MutexGuard<'t, ()>, LargeShare)>,
    pool: &'t WorkerPool,
}

impl<'t> LoadedGroup<'t> {
    fn new(turn: &'t Mutex<()>, pool: &'t WorkerPool) -> LoadedGroup<'t> {
        LoadedGroup {
            key: Vec::new(),
            buffer: ItemBuffer::default(),
            usual_bytes: pool.shares().match_usual_group(),
            most_bytes: pool.shares().match_largest_group(),
            turn,
            held_turn: None,
            pool,
        }
    }

    fn push(&mut self, value: &[u8]) -> Result<()> {
        let needed_bytes = self.buffer.bytes() + self.buffer.count * WORKING_BYTES_PER_ITEM;
        if needed_bytes > self.most_bytes {
            let what = "the set of rows with one amount or one reference";
            return Err(Error::OverBudget(what.into()));
        }
        if needed_bytes > self.usual_bytes && self.held_turn.is_none() {
            self.held_turn = Some((self.turn.lock(), self.pool.large_share()?));
        }
        self.buffer.push_stored(value);
        Ok(())
    }

    /// Gives the items to `judge`, if there are any, and forgets them.
    fn judge(&mut self, judge: impl FnOnce(Vec<Item>) -> Result<()>) -> Result<()> {
        if self.buffer.count > 0 {
            judge(self.buffer.items())?;
        }
        if self.held_turn.is_some() {
            self.buffer.records = Vec::new();
            self.held_turn = None;
        }
        self.buffer.records.clear();
        self.buffer.count = 0;
        Ok(())
    }
}
