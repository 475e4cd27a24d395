//! What the merge has read of each source and not yet merged.
//!
//! Workers finish batches in any order. The window puts them back in sequence, checks that each
//! follows on from the one before, and gives up the rows whose keys no later batch can have.

use std::cmp::Ordering;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use super::batch::{Entry, KeyedBatch};
use crate::value::bytes::compare;

/// A batch that is still being read is expected to weigh this many blocks, with its index.
const BLOCKS_PER_BATCH: usize = 3;

/// A key is below the one before it.
pub struct OutOfOrder;

/// Consecutive rows of a batch. There is at least one.
pub struct BatchRows {
    pub batch: Arc<KeyedBatch>,
    positions: Range<usize>,
}

impl BatchRows {
    #[inline]
    pub fn entries(&self) -> &[Entry] {
        &self.batch.index.entries[self.positions.clone()]
    }

    /// Returns these rows' part of the batch's memory.
    fn weight(&self) -> usize {
        self.batch.weight() * self.positions.len() / self.batch.index.entries.len()
    }
}

/// All rows of some consecutive keys, which one worker can merge on its own.
pub struct Part {
    /// Parts are numbered in the order of their keys.
    pub number: u32,
    /// One list for each source.
    pub rows: Vec<Vec<BatchRows>>,
}

/// One source's share of the window.
#[derive(Default)]
struct SourceQueue {
    in_sequence: VecDeque<BatchRows>,
    /// Batches that were finished before their turn, by their sequence number.
    early: BTreeMap<u64, KeyedBatch>,
    next_sequence: u64,
    /// The key of the last row in sequence.
    last_key: Option<Vec<u8>>,
    /// How many workers are reading a batch of this source.
    readers: usize,
    has_ended: bool,
}

impl SourceQueue {
    fn add(&mut self, batch: KeyedBatch) -> Result<(), OutOfOrder> {
        self.early.insert(batch.block.sequence, batch);
        while let Some(batch) = self.early.remove(&self.next_sequence) {
            self.next_sequence += 1;
            self.append(batch)?;
        }
        Ok(())
    }

    fn append(&mut self, mut batch: KeyedBatch) -> Result<(), OutOfOrder> {
        let entries = &batch.index.entries;
        let (Some(&first), Some(&last)) = (entries.first(), entries.last()) else {
            return Ok(());
        };
        let positions = 0..entries.len();
        if let Some(last_key) = &self.last_key {
            batch.index.entries[0].repeats_key = repeats(last_key, batch.key(&first))?;
        }
        self.last_key = Some(batch.key(&last).to_vec());
        let batch = Arc::new(batch);
        self.in_sequence.push_back(BatchRows { batch, positions });
        Ok(())
    }

    /// Gives up the rows with keys below `bound`, or all rows if there is none.
    fn take_below(&mut self, bound: Option<&[u8]>) -> Vec<BatchRows> {
        let Some(bound) = bound else {
            return self.in_sequence.drain(..).collect();
        };
        let mut taken = Vec::new();
        while let Some(rows) = self.in_sequence.front_mut() {
            let is_below = |entry: &Entry| rows.batch.key(entry) < bound;
            let start = rows.positions.start;
            let cut = start + rows.entries().partition_point(is_below);
            if cut > start {
                taken.push(BatchRows {
                    batch: Arc::clone(&rows.batch),
                    positions: start..cut,
                });
                rows.positions.start = cut;
            }
            if !rows.positions.is_empty() {
                break;
            }
            self.in_sequence.pop_front();
        }
        taken
    }

    fn weight(&self) -> usize {
        let in_sequence: usize = self.in_sequence.iter().map(BatchRows::weight).sum();
        let early: usize = self.early.values().map(KeyedBatch::weight).sum();
        in_sequence + early
    }

    fn may_get_more(&self) -> bool {
        !self.has_ended || self.readers > 0
    }
}

pub struct MergeWindow {
    queues: Vec<SourceQueue>,
    parts_taken: u32,
}

impl MergeWindow {
    pub fn new(sources: usize) -> MergeWindow {
        MergeWindow {
            queues: (0..sources).map(|_| SourceQueue::default()).collect(),
            parts_taken: 0,
        }
    }

    /// Returns the memory that the waiting rows hold, in bytes.
    pub fn weight(&self) -> usize {
        self.queues.iter().map(SourceQueue::weight).sum()
    }

    pub fn has_readers(&self) -> bool {
        self.queues.iter().any(|queue| queue.readers > 0)
    }

    /// Returns the source to read next, which has the least in hand, or `None` if all have ended.
    pub fn start_reading(&mut self, block_bytes: usize) -> Option<usize> {
        let queues = self.queues.iter_mut().enumerate();
        let (source, queue) =
            queues
                .filter(|(_, queue)| !queue.has_ended)
                .min_by_key(|(_, queue)| {
                    queue.weight() + queue.readers * BLOCKS_PER_BATCH * block_bytes
                })?;
        queue.readers += 1;
        Some(source)
    }

    /// Takes the batch that was read, or `None` if the source has ended.
    pub fn finish_reading(
        &mut self,
        source: usize,
        batch: Option<KeyedBatch>,
    ) -> Result<(), OutOfOrder> {
        let queue = &mut self.queues[source];
        queue.readers -= 1;
        match batch {
            Some(batch) => queue.add(batch)?,
            None => queue.has_ended = true,
        }
        Ok(())
    }

    /// Gives up the complete keys: those below the last key of every source that may get more rows.
    pub fn take_complete(&mut self) -> Option<Part> {
        let mut bound: Option<&[u8]> = None;
        for queue in self.queues.iter().filter(|queue| queue.may_get_more()) {
            // A source of which nothing has been read may yet have any key.
            let last_key = queue.last_key.as_deref()?;
            if bound.is_none_or(|bound| last_key < bound) {
                bound = Some(last_key);
            }
        }
        let bound = bound.map(<[u8]>::to_vec);
        let mut rows = Vec::new();
        for queue in &mut self.queues {
            rows.push(queue.take_below(bound.as_deref()));
        }
        self.parts_taken += 1;
        Some(Part {
            number: self.parts_taken,
            rows,
        })
    }
}

/// Checks the order within a batch, and marks the rows that have the key of the row above.
pub fn mark_repeated_keys(batch: &mut KeyedBatch) -> Result<(), OutOfOrder> {
    let mut entries = std::mem::take(&mut batch.index.entries);
    if let Some((first, others)) = entries.split_first_mut() {
        let mut key_above = batch.key(first);
        for entry in others {
            let key = batch.key(entry);
            entry.repeats_key = repeats(key_above, key)?;
            key_above = key;
        }
    }
    batch.index.entries = entries;
    Ok(())
}

#[inline]
fn repeats(key_above: &[u8], key: &[u8]) -> Result<bool, OutOfOrder> {
    match compare(key_above, key) {
        Ordering::Less => Ok(false),
        Ordering::Equal => Ok(true),
        Ordering::Greater => Err(OutOfOrder),
    }
}
