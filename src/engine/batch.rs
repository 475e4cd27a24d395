//! What the engine takes in from sources: blocks of rows with their keys.

use super::key_rows::SourceRow;
use crate::error::Result;
use crate::format::{Block, Row};
use crate::workers::WorkerPool;

/// How many entries ahead the index is fetched into the cache.
const PREFETCH_DISTANCE: usize = 40;

/// A source of batches, which several workers may draw on at once.
pub trait Feed: Sync {
    /// Fills a cleared batch from the next block. Returns false if the source has ended.
    fn fill(&self, batch: &mut KeyedBatch) -> Result<bool>;

    fn size(&self) -> FeedSize;
}

/// Returns whether any key of a feed passes a test. It reads to the end, on all workers.
pub fn has_key(
    feed: &impl Feed,
    test: impl Fn(&[u8]) -> bool + Sync,
    pool: &WorkerPool,
) -> Result<bool> {
    let found = pool.each(|_| {
        let mut batch = KeyedBatch::default();
        let mut has_key = false;
        while batch.refill(feed)? {
            pool.check()?;
            has_key |= batch
                .index
                .entries
                .iter()
                .any(|entry| test(batch.key(entry)));
        }
        Ok(has_key)
    })?;
    Ok(found.contains(&true))
}

/// How large a [`Feed`] is.
pub struct FeedSize {
    /// The size of its file, by which a whole pass advances the progress.
    pub stored_bytes: u64,
    /// About how many bytes of rows it gives, which is more if the file is compressed.
    pub row_bytes: u64,
}

/// A block, and where its rows and their keys are.
#[derive(Default)]
pub struct KeyedBatch {
    pub block: Block,
    pub index: Index,
}

/// Where a block's rows and their keys are.
#[derive(Default)]
pub struct Index {
    pub(super) entries: Vec<Entry>,
    /// The keys that are not simply a part of their row.
    built_keys: Vec<u8>,
}

/// Where one row and its key are.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    row: Span,
    /// In the index's built keys if `is_key_built`, and otherwise in the block.
    key: Span,
    /// The row's line, counted from the block's first.
    line_offset: u32,
    is_key_built: bool,
    /// The row above has the same key. Only the merge sets this.
    pub repeats_key: bool,
}

/// A part of a buffer, in half the room that a range takes.
#[derive(Clone, Copy)]
struct Span {
    start: u32,
    length: u32,
}

impl Span {
    #[inline]
    fn new(start: usize, length: usize) -> Span {
        Span {
            start: start as u32,
            length: length as u32,
        }
    }

    #[inline]
    fn of(self, buffer: &[u8]) -> &[u8] {
        &buffer[self.start as usize..][..self.length as usize]
    }
}

impl Entry {
    #[inline]
    fn new(block: &Block, row: &Row, key: Span) -> Entry {
        Entry {
            row: Span::new(row.start, row.bytes.len()),
            key,
            line_offset: (row.line - block.first_line) as u32,
            is_key_built: false,
            repeats_key: false,
        }
    }
}

impl Index {
    /// Adds a row of `block`, whose key is a slice of the row's bytes.
    #[inline]
    pub fn push_plain(&mut self, block: &Block, row: &Row, key: &[u8]) {
        let offset_in_row = key.as_ptr().addr() - row.bytes.as_ptr().addr();
        let key = Span::new(row.start + offset_in_row, key.len());
        self.push(Entry::new(block, row, key));
    }

    /// Adds a row of `block`, and keeps a copy of its key.
    pub fn push_built(&mut self, block: &Block, row: &Row, key: &[u8]) {
        let mut entry = Entry::new(block, row, Span::new(self.built_keys.len(), key.len()));
        entry.is_key_built = true;
        self.built_keys.extend_from_slice(key);
        self.push(entry);
    }

    #[inline]
    fn push(&mut self, entry: Entry) {
        // Another core may have had this batch last, and then its memory is slow to reach.
        crate::platform::prefetch(&self.entries, self.entries.len() + PREFETCH_DISTANCE);
        self.entries.push(entry);
    }
}

impl KeyedBatch {
    /// Replaces the batch with the feed's next one. Returns false if the source has ended.
    pub(super) fn refill(&mut self, feed: &impl Feed) -> Result<bool> {
        self.clear();
        feed.fill(self)
    }

    pub fn clear(&mut self) {
        self.index.entries.clear();
        self.index.built_keys.clear();
    }

    /// Returns the key of each row, in order.
    #[inline]
    pub fn keys(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.index.entries.iter().map(|entry| self.key(entry))
    }

    /// Leaves only the rows whose keys pass a test.
    #[inline]
    pub fn retain_keys(&mut self, test: impl Fn(&[u8]) -> bool) {
        let mut entries = std::mem::take(&mut self.index.entries);
        entries.retain(|entry| test(self.key(entry)));
        self.index.entries = entries;
    }

    #[inline(always)]
    pub(super) fn key(&self, entry: &Entry) -> &[u8] {
        if entry.is_key_built {
            entry.key.of(&self.index.built_keys)
        } else {
            entry.key.of(self.block.bytes())
        }
    }

    /// Returns the bytes of a row.
    #[inline]
    pub(super) fn bytes(&self, entry: &Entry) -> &[u8] {
        entry.row.of(self.block.bytes())
    }

    #[inline]
    pub(super) fn line(&self, entry: &Entry) -> u64 {
        self.block.first_line + u64::from(entry.line_offset)
    }

    #[inline]
    pub(super) fn row(&self, entry: &Entry, source: usize) -> SourceRow<'_> {
        SourceRow {
            source,
            line: self.line(entry),
            bytes: self.bytes(entry),
        }
    }

    /// Returns the memory that the batch holds, in bytes.
    pub(super) fn weight(&self) -> usize {
        self.block.weight() + self.index.built_keys.len() + size_of_val(&self.index.entries[..])
    }
}
