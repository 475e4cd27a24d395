//! What the engine takes in: blocks of rows with their keys.

use crate::error::Result;
use crate::source::Block;

/// A source of batches, which several workers may draw on at once.
pub trait Feed: Sync {
    /// Fills a cleared batch from the next block, unless the source has ended.
    fn fill(&self, batch: &mut Batch) -> Result<bool>;

    /// The progress that a whole pass makes, and about how many bytes of rows it gives.
    fn size(&self) -> (u64, u64);
}

#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    pub source: usize,
    pub line: u64,
    pub bytes: &'a [u8],
}

#[derive(Default)]
pub struct Batch {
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
    /// Adds a row of `block`, which starts at `start`.
    #[inline(always)]
    pub fn push(&mut self, block: &Block, start: usize, row: &[u8], line: u64, key: &[u8]) {
        let inside = offset_within(row, key);
        let key_start = inside.map_or(self.built_keys.len(), |offset| start + offset);
        if inside.is_none() {
            self.built_keys.extend_from_slice(key);
        }
        self.entries.push(Entry {
            start: start as u32,
            length: row.len() as u32,
            key_start: key_start as u32,
            key_length: key.len() as u32,
            lines_in: (line - block.first_line) as u32,
            key_is_built: inside.is_none(),
            repeats_key: false,
        });
    }
}

/// Where `part` starts in `whole`, if it is a slice of it.
#[inline(always)]
pub(super) fn offset_within(whole: &[u8], part: &[u8]) -> Option<usize> {
    let offset = part.as_ptr().addr().wrapping_sub(whole.as_ptr().addr());
    (offset <= whole.len() && part.len() <= whole.len() - offset).then_some(offset)
}

impl Batch {
    pub(super) fn refill(&mut self, feed: &impl Feed) -> Result<bool> {
        self.index.entries.clear();
        self.index.built_keys.clear();
        feed.fill(self)
    }

    #[inline(always)]
    pub(super) fn key(&self, entry: &Entry) -> &[u8] {
        let bytes = if entry.key_is_built { &self.index.built_keys } else { self.block.bytes() };
        &bytes[entry.key_start as usize..][..entry.key_length as usize]
    }

    #[inline(always)]
    pub(super) fn row(&self, entry: &Entry, source: usize) -> Row<'_> {
        let bytes = &self.block.bytes()[entry.start as usize..][..entry.length as usize];
        Row { source, line: self.block.first_line + u64::from(entry.lines_in), bytes }
    }

    /// The memory that it holds.
    pub(super) fn weight(&self) -> usize {
        self.block.weight() + self.index.built_keys.len() + size_of_val(&self.index.entries[..])
    }
}
