//! What the engine takes in: blocks of rows with their keys.

use super::key_rows::SourceRow;
use crate::error::Result;
use crate::format::Block;

/// A source of batches, which several workers may draw on at once.
pub trait Feed: Sync {
    /// Fills a cleared batch from the next block, unless the source has ended.
    fn fill(&self, batch: &mut KeyedBatch) -> Result<bool>;

    /// The progress that a whole pass makes, and about how many bytes of rows it gives.
    fn size(&self) -> (u64, u64);
}

#[derive(Default)]
pub struct KeyedBatch {
    pub block: Block,
    pub index: Index,
}

#[derive(Default)]
pub struct Index {
    pub(super) entries: Vec<Entry>,
    /// The keys that are not simply a part of their row.
    built_keys: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    start: u32,
    length: u32,
    key_start: u32,
    key_length: u32,
    lines_in: u32,
    key_is_built: bool,
    /// The row above has the same key. Only the merge sets this.
    pub repeats_key: bool,
}

impl Index {
    /// Adds a row of `block`, whose key is a slice of it.
    #[inline(always)]
    pub fn push_plain(&mut self, block: &Block, row: &crate::format::Row, key: &[u8]) {
        self.push(
            block,
            row,
            row.start + (key.as_ptr().addr() - row.bytes.as_ptr().addr()),
            key.len(),
            false,
        );
    }

    pub fn push_built(&mut self, block: &Block, row: &crate::format::Row, key: &[u8]) {
        self.push(block, row, self.built_keys.len(), key.len(), true);
        self.built_keys.extend_from_slice(key);
    }

    #[inline(always)]
    fn push(
        &mut self,
        block: &Block,
        row: &crate::format::Row,
        key_start: usize,
        key_length: usize,
        key_is_built: bool,
    ) {
        // Another core may have had this batch last.
        crate::platform::prefetch(&self.entries, self.entries.len() + 40);
        self.entries.push(Entry {
            start: row.start as u32,
            length: row.bytes.len() as u32,
            key_start: key_start as u32,
            key_length: key_length as u32,
            lines_in: (row.line - block.first_line) as u32,
            key_is_built,
            repeats_key: false,
        });
    }
}

impl KeyedBatch {
    pub(super) fn refill(&mut self, feed: &impl Feed) -> Result<bool> {
        self.index.entries.clear();
        self.index.built_keys.clear();
        feed.fill(self)
    }

    #[inline(always)]
    pub(super) fn key(&self, entry: &Entry) -> &[u8] {
        let bytes = if entry.key_is_built {
            &self.index.built_keys
        } else {
            self.block.bytes()
        };
        &bytes[entry.key_start as usize..][..entry.key_length as usize]
    }

    #[inline(always)]
    pub(super) fn bytes(&self, entry: &Entry) -> &[u8] {
        &self.block.bytes()[entry.start as usize..][..entry.length as usize]
    }

    #[inline(always)]
    pub(super) fn row(&self, entry: &Entry, source: usize) -> SourceRow<'_> {
        SourceRow {
            source,
            line: self.block.first_line + u64::from(entry.lines_in),
            bytes: self.bytes(entry),
        }
    }

    /// The memory that it holds.
    pub(super) fn weight(&self) -> usize {
        self.block.weight() + self.index.built_keys.len() + size_of_val(&self.index.entries[..])
    }
}
