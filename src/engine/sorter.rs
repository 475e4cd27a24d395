//! Sorts any number of records by key, then by value, in byte order.
//!
//! Each worker sorts its own buffer, and stores it as a run. [`Sorted`] merges the runs.

use parking_lot::Mutex;

use super::encoding::{self, RECORD_HEADER_BYTES};
use super::record_list::{RecordList, Sink};
use super::sorted::{Run, Sorted};
use super::spill::SpillFile;
use crate::budget::MIB;
use crate::error::Result;
use crate::value::text::digits;
use crate::workers::WorkerPool;

/// A buffer of this size sorts in the cache, and takes little fresh memory.
const FIRST_BUFFER_BYTES: usize = 4 * MIB;
/// Buffers grow by this much with every run, which keeps the runs of a large input few.
const BUFFER_GROWTH_BYTES: usize = MIB / 2;
/// Larger buffers sort no faster, and this keeps their offsets within 32 bits.
const MOST_BUFFER_BYTES: usize = 64 * MIB;
/// How many records before its turn a record is fetched into the cache.
const PREFETCH_DISTANCE: usize = 8;
/// Fewer records than this are sorted faster by comparing them whole.
const LEAST_SORTED_BY_WORD: usize = 8;
/// Keys that are alike for longer than this are compared whole, which bounds the recursion.
const MOST_BYTES_SORTED_BY_WORD: usize = 512;

pub struct Sorter<'p> {
    pool: &'p WorkerPool,
    spill: SpillFile,
    runs: Mutex<Vec<Run>>,
    most_buffer_bytes: usize,
}

impl<'p> Sorter<'p> {
    /// Returns a sorter that fills alone.
    pub fn new(pool: &'p WorkerPool) -> Sorter<'p> {
        Sorter::with_buffer(pool.shares().sort_buffer(), pool)
    }

    /// Returns a sorter whose writers each hold `buffer_bytes`, which is a share of the budget.
    pub fn with_buffer(buffer_bytes: usize, pool: &'p WorkerPool) -> Sorter<'p> {
        Sorter {
            pool,
            spill: SpillFile::new(pool),
            runs: Mutex::default(),
            most_buffer_bytes: buffer_bytes.min(MOST_BUFFER_BYTES),
        }
    }

    /// Forgets what has been flushed.
    pub fn clear(&self) {
        self.runs.lock().clear();
    }

    /// Returns a writer for one worker. It must be flushed before [`Sorter::finish`].
    pub fn writer(&self) -> SortWriter<'_> {
        SortWriter {
            sorter: self,
            limit_bytes: self.next_buffer_bytes(),
            records: Vec::new(),
            entries: Vec::new(),
        }
    }

    fn next_buffer_bytes(&self) -> usize {
        let grown = FIRST_BUFFER_BYTES + self.runs.lock().len() * BUFFER_GROWTH_BYTES;
        grown.min(self.most_buffer_bytes)
    }

    pub fn finish(self) -> Result<Sorted<'p>> {
        Sorted::new(self.runs.into_inner(), self.spill, self.pool)
    }
}

/// Points to a record in a writer's buffer.
#[derive(Clone, Copy)]
struct SortEntry {
    /// The eight bytes of the key that are being compared, as a number that sorts as they do.
    key_word: u64,
    offset: u32,
    key_length: u32,
}

impl SortEntry {
    #[inline]
    fn key(self, records: &[u8]) -> &[u8] {
        &records[self.offset as usize + RECORD_HEADER_BYTES..][..self.key_length as usize]
    }

    #[inline]
    fn key_and_value(self, records: &[u8]) -> (&[u8], &[u8]) {
        encoding::record(&records[self.offset as usize..])
    }
}

/// Takes one worker's records for a [`Sorter`].
pub struct SortWriter<'s> {
    sorter: &'s Sorter<'s>,
    limit_bytes: usize,
    records: Vec<u8>,
    entries: Vec<SortEntry>,
}

impl Sink for SortWriter<'_> {
    #[inline]
    fn push_joined(&mut self, key: &[u8], start: &[u8], rest: &[u8]) -> Result<()> {
        let held = self.records.len() + size_of_val(&self.entries[..]);
        let added =
            RECORD_HEADER_BYTES + key.len() + start.len() + rest.len() + size_of::<SortEntry>();
        if held + added > self.limit_bytes {
            self.flush()?;
        }
        if self.records.capacity() == 0 {
            self.reserve();
        }
        self.entries.push(SortEntry {
            key_word: digits(key, 0),
            offset: self.records.len() as u32,
            key_length: key.len() as u32,
        });
        encoding::put_record(&mut self.records, key, start, rest);
        Ok(())
    }
}

impl SortWriter<'_> {
    /// Untouched memory costs nothing, and a buffer that never moves leaves no holes behind.
    fn reserve(&mut self) {
        let bytes = self.sorter.most_buffer_bytes;
        self.records.reserve(bytes);
        // Unless the records are tiny, their entries take less than half of the buffer.
        self.entries.reserve(bytes / 2 / size_of::<SortEntry>());
    }

    /// Sorts the buffer, and stores it as a run.
    pub fn flush(&mut self) -> Result<()> {
        if self.entries.is_empty() {
            return Ok(());
        }
        let sorter = self.sorter;
        sort_by_words(&mut self.entries, &self.records, 0);
        let mut list = RecordList::new(&sorter.spill, sorter.pool.page_bytes());
        for (position, entry) in self.entries.iter().enumerate() {
            if let Some(later) = self.entries.get(position + PREFETCH_DISTANCE) {
                encoding::prefetch_row(&self.records, later.offset as usize);
            }
            let (key, value) = entry.key_and_value(&self.records);
            list.push(key, value)?;
        }
        self.entries.clear();
        self.records.clear();
        let run = list.detach()?.pages;
        sorter.runs.lock().push(run);
        self.limit_bytes = sorter.next_buffer_bytes();
        sorter.pool.check()
    }
}

/// Sorts entries whose keys agree in their first `depth` bytes.
///
/// It goes eight bytes at a time, so that the long shared start of URIs is passed only once.
fn sort(entries: &mut [SortEntry], records: &[u8], depth: usize) {
    let has_ended = |entry: &SortEntry| entry.key_length as usize <= depth;
    if entries.len() < LEAST_SORTED_BY_WORD
        || depth > MOST_BYTES_SORTED_BY_WORD
        || entries.iter().all(has_ended)
    {
        entries.sort_unstable_by_key(|entry| entry.key_and_value(records));
        return;
    }
    for entry in entries.iter_mut() {
        entry.key_word = digits(entry.key(records), depth);
    }
    sort_by_words(entries, records, depth);
}

/// Sorts entries that hold the eight bytes of their keys from `depth` on.
fn sort_by_words(entries: &mut [SortEntry], records: &[u8], depth: usize) {
    entries.sort_unstable_by_key(|entry| entry.key_word);
    let mut start = 0;
    let mut fetched = 0;
    while let Some(first) = entries.get(start) {
        let alike = entries[start..]
            .iter()
            .take_while(|entry| entry.key_word == first.key_word)
            .count();
        let end = start + alike;
        if alike > 1 {
            // Where some keys are alike, the next ones tend to be too.
            let ahead = entries.len().min(end + PREFETCH_DISTANCE);
            for entry in &entries[fetched.max(end)..ahead] {
                encoding::prefetch_row(records, entry.offset as usize);
            }
            fetched = ahead;
            sort(&mut entries[start..end], records, depth + size_of::<u64>());
        }
        start = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_bytes(random: &mut fastrand::Rng, most: usize) -> Vec<u8> {
        (0..random.usize(..most))
            .map(|_| random.choice([0, 1, b'a', 0xFF]).unwrap())
            .collect()
    }

    #[test]
    fn sorting_in_ranges_equals_sorting_in_memory() {
        for seed in 0..30 {
            let mut random = fastrand::Rng::with_seed(seed);
            let pool = WorkerPool::for_test(random.usize(50_000..3 * MIB), random.usize(1..4));
            let prefix = vec![b'x'; random.usize(..40)];
            let mut records = Vec::new();
            for _ in 0..seed * 400 {
                let key = [&prefix[..], &random_bytes(&mut random, 12)].concat();
                records.push((key, random_bytes(&mut random, 5)));
            }
            let sorter = Sorter::new(&pool);
            let writers = pool.deal(
                records.iter(),
                |_| sorter.writer(),
                |writer, (key, value)| writer.push(key, value),
            );
            for mut writer in writers.unwrap() {
                writer.flush().unwrap();
            }
            let sorted = sorter.finish().unwrap();
            let mut got = Vec::new();
            for range in sorted.ranges().unwrap() {
                let keep = |key: &[u8], value: &[u8]| {
                    got.push((key.to_vec(), value.to_vec()));
                    Ok(())
                };
                sorted.each_in(&range, keep).unwrap();
            }
            records.sort();
            assert!(got == records, "seed {seed}");
        }
    }
}
