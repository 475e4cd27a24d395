//! Sorts records of any number by key, then value, in byte order.
//!
//! Workers sort their own buffers into runs. The runs are cut at common keys, so that the last
//! merge is parallel too.

use parking_lot::Mutex;

use super::record_list::{Cursor, RecordList, Sink};
use super::spill::{PageAddress, SpillFile};
use super::wire::{self, RECORD_HEAD};
use crate::budget::MIB;
use crate::error::Result;
use crate::value::text::digits;
use crate::workers::WorkerPool;

const MOST_BUFFER_BYTES: usize = 64 * MIB;

type Run = Vec<PageAddress>;

pub struct Sorter<'c> {
    pool: &'c WorkerPool,
    spill: SpillFile,
    runs: Mutex<Vec<Run>>,
    most_buffer_bytes: usize,
}

impl<'c> Sorter<'c> {
    pub fn new(pool: &'c WorkerPool) -> Sorter<'c> {
        Sorter::with_buffer(pool.shares().sort_buffer(), pool)
    }

    /// For a sorter that works beside another, with buffers of this share of the budget.
    pub fn within(pool: &'c WorkerPool, percent: usize) -> Sorter<'c> {
        Sorter::with_buffer(pool.share(percent), pool)
    }

    /// For a sorter whose writers each hold `buffer_bytes`, a share of the budget.
    pub fn with_buffer(buffer_bytes: usize, pool: &'c WorkerPool) -> Sorter<'c> {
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

    /// One for each worker. It must be flushed before [`Sorter::finish`].
    pub fn writer(&self) -> SortWriter<'_> {
        SortWriter {
            sorter: self,
            limit: self.buffer_bytes(),
            bytes: Vec::new(),
            items: Vec::new(),
        }
    }

    /// A small buffer sorts in the cache, and takes little fresh memory. It grows only to keep the runs few.
    fn buffer_bytes(&self) -> usize {
        self.most_buffer_bytes
            .min((4 + self.runs.lock().len() / 2) * MIB)
    }

    /// Merges until so few runs are left that every worker can hold a page of each.
    pub fn finish(self) -> Result<Sorted<'c>> {
        let mut sorted = Sorted {
            pool: self.pool,
            spill: self.spill,
            runs: self.runs.into_inner(),
        };
        let pool = self.pool;
        loop {
            let largest = sorted
                .runs
                .iter()
                .flatten()
                .map(|slot| slot.length as usize)
                .max()
                .unwrap_or(1);
            let fan_in = (pool.shares().sort_merge_pages() / largest).max(2);
            if sorted.runs.len() <= fan_in {
                return Ok(sorted);
            }
            let spill = SpillFile::on_disk(pool);
            let runs = pool.map(sorted.runs.chunks(fan_in), |runs| {
                let mut tape = RecordList::new(&spill, pool.page_bytes());
                sorted.merge(runs, None, None, |key, value| tape.push(key, value))?;
                Ok(tape.detach()?.pages)
            })?;
            sorted = Sorted { pool, spill, runs };
        }
    }
}

/// A record in a buffer, with eight bytes of its key at hand.
#[derive(Clone, Copy)]
struct Item {
    digits: u64,
    key_at: u32,
    key_length: u32,
}

pub struct SortWriter<'s> {
    sorter: &'s Sorter<'s>,
    limit: usize,
    bytes: Vec<u8>,
    items: Vec<Item>,
}

impl Sink for SortWriter<'_> {
    #[inline]
    fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        if self.bytes.len() + key.len() + value.len() + (self.items.len() + 2) * size_of::<Item>()
            > self.limit
        {
            self.flush()?;
        }
        if self.bytes.capacity() == 0 {
            // Untouched memory costs nothing, and a buffer that never moves leaves no holes behind.
            let most = self.sorter.most_buffer_bytes;
            self.bytes.reserve(most);
            self.items.reserve(most / 32);
        }
        self.items.push(Item {
            digits: 0,
            key_at: (self.bytes.len() + RECORD_HEAD) as u32,
            key_length: key.len() as u32,
        });
        wire::put_record(&mut self.bytes, key, value);
        Ok(())
    }
}

impl SortWriter<'_> {
    pub fn flush(&mut self) -> Result<()> {
        if self.items.is_empty() {
            return Ok(());
        }
        sort(&mut self.items, &self.bytes, 0, 0);
        let mut tape = RecordList::new(&self.sorter.spill, self.sorter.pool.page_bytes());
        for (at, item) in self.items.iter().enumerate() {
            if let Some(later) = self.items.get(at + 8) {
                wire::prefetch_row(&self.bytes, later.key_at as usize - RECORD_HEAD);
            }
            let (key, value) = item.record(&self.bytes);
            tape.push(key, value)?;
        }
        self.items.clear();
        self.bytes.clear();
        let run = tape.detach()?.pages;
        self.sorter.runs.lock().push(run);
        self.limit = self.sorter.buffer_bytes();
        self.sorter.pool.check()
    }
}

impl Item {
    #[inline]
    fn key(self, bytes: &[u8]) -> &[u8] {
        &bytes[self.key_at as usize..][..self.key_length as usize]
    }

    #[inline]
    fn record(self, bytes: &[u8]) -> (&[u8], &[u8]) {
        wire::record(&bytes[self.key_at as usize - RECORD_HEAD..])
    }
}

/// Sorts eight bytes at a time, so that the long shared start of URIs is passed only once.
fn sort(items: &mut [Item], bytes: &[u8], depth: usize, level: usize) {
    if items.len() < 8 || level > 64 || items.iter().all(|item| item.key_length as usize <= depth) {
        return items.sort_unstable_by(|a, b| a.record(bytes).cmp(&b.record(bytes)));
    }
    items
        .iter_mut()
        .for_each(|item| item.digits = digits(item.key(bytes), depth));
    items.sort_unstable_by_key(|item| item.digits);
    for alike in items
        .chunk_by_mut(|a, b| a.digits == b.digits)
        .filter(|alike| alike.len() > 1)
    {
        sort(alike, bytes, depth + 8, level + 1);
    }
}

pub struct Sorted<'c> {
    pool: &'c WorkerPool,
    spill: SpillFile,
    runs: Vec<Run>,
}

/// The keys from one bound up to, but without, another. `None` is no bound.
pub type KeyRange = (Option<Vec<u8>>, Option<Vec<u8>>);

impl Sorted<'_> {
    pub fn bytes(&self) -> u64 {
        self.runs
            .iter()
            .flatten()
            .map(|slot| u64::from(slot.length))
            .sum()
    }

    /// Visits every record in order, on this thread.
    pub fn each(&self, visit: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        self.merge(&self.runs, None, None, visit)
    }

    /// Visits one range's records in order.
    pub fn each_in(
        &self,
        (from, to): &KeyRange,
        visit: impl FnMut(&[u8], &[u8]) -> Result<()>,
    ) -> Result<()> {
        self.merge(&self.runs, from.as_deref(), to.as_deref(), visit)
    }

    pub fn each_in_any_order(
        &self,
        (from, to): &KeyRange,
        mut visit: impl FnMut(&[u8], &[u8]),
    ) -> Result<()> {
        self.runs.chunks(1).try_for_each(|run| {
            self.merge(run, from.as_deref(), to.as_deref(), |key, value| {
                visit(key, value);
                Ok(())
            })
        })
    }

    /// Ranges of about equal size that cover all keys, in order: a few for each worker.
    pub fn ranges(&self) -> Result<Vec<KeyRange>> {
        let pages: Vec<_> = self.runs.iter().flatten().collect();
        let wanted = (pages.len() / 4).clamp(1, 4 * self.pool.threads);
        let mut samples = Vec::new();
        for slot in pages.iter().step_by((pages.len() / (16 * wanted)).max(1)) {
            // Any start of a key serves as a bound.
            samples.push(self.first_key(**slot, 1024)?);
        }
        samples.sort();
        let bounds: Vec<_> = (1..wanted)
            .map(|cut| Some(samples[cut * samples.len() / wanted].clone()))
            .collect();
        Ok([None]
            .into_iter()
            .chain(bounds.clone())
            .zip(bounds.into_iter().chain([None]))
            .collect())
    }

    fn first_key(&self, slot: PageAddress, most_bytes: usize) -> Result<Vec<u8>> {
        let mut start = vec![0; (RECORD_HEAD + most_bytes).min(slot.length as usize)];
        self.spill.read_start(slot, &mut start)?;
        Ok(start[RECORD_HEAD..][..wire::record_lengths(&start).0.min(most_bytes)].to_vec())
    }

    /// A cursor on the first record whose key is not below `from`.
    fn seek<'r>(&'r self, run: &'r Run, from: &[u8]) -> Result<Cursor<'r>> {
        let (mut low, mut high) = (0, if from.is_empty() { 0 } else { run.len() });
        while high - low > 1 {
            let middle = low.midpoint(high);
            *if self.first_key(run[middle], from.len())?[..] < *from {
                &mut low
            } else {
                &mut high
            } = middle;
        }
        let mut cursor = Cursor::new(&self.spill, &run[low..], &[])?;
        while cursor.current().is_some_and(|(key, _)| key < from) {
            cursor.advance()?;
        }
        Ok(cursor)
    }

    /// A tournament: `tree[0]` is the run with the least record, and each other node its match's loser.
    fn merge(
        &self,
        runs: &[Run],
        from: Option<&[u8]>,
        to: Option<&[u8]>,
        mut visit: impl FnMut(&[u8], &[u8]) -> Result<()>,
    ) -> Result<()> {
        const ENDED: u128 = u128::MAX;
        let mut cursors = runs
            .iter()
            .map(|run| self.seek(run, from.unwrap_or_default()))
            .collect::<Result<Vec<_>>>()?;
        // Most matches are decided by sixteen bytes of the keys, past the start that all in the range share.
        let shared = from.zip(to).map_or(0, |(from, to)| {
            from.iter().zip(to).take_while(|(a, b)| a == b).count()
        });
        let lead = |cursor: &Cursor| match cursor
            .current()
            .filter(|(key, _)| to.is_none_or(|to| *key < to))
        {
            Some((key, _)) => (u128::from(digits(key, shared)) << 64
                | u128::from(digits(key, shared + 8)))
            .min(ENDED - 1),
            None => ENDED,
        };
        let mut leads: Vec<_> = cursors.iter().map(lead).collect();
        let count = cursors.len();
        let mut tree = vec![usize::MAX; count];
        let replay = |tree: &mut [usize], leads: &[u128], cursors: &[Cursor], mut winner: usize| {
            let mut node = (winner + count) / 2;
            while node > 0 && winner != usize::MAX {
                let rival = tree[node];
                let loses = match leads.get(rival) {
                    None => true,
                    Some(lead) if *lead == leads[winner] => {
                        cursors[rival].current() < cursors[winner].current()
                    }
                    Some(lead) => *lead < leads[winner],
                };
                (tree[node], winner) =
                    std::hint::select_unpredictable(loses, (winner, rival), (rival, winner));
                node /= 2;
            }
            tree[0] = winner;
        };
        (0..count).for_each(|run| replay(&mut tree, &leads, &cursors, run));
        let mut unchecked_bytes = 0;
        while let Some(&least) = tree.first()
            && leads[least] != ENDED
            && let Some((key, value)) = cursors[least].current()
        {
            unchecked_bytes += RECORD_HEAD + key.len() + value.len();
            if unchecked_bytes > MIB {
                self.pool
                    .control
                    .advance(std::mem::take(&mut unchecked_bytes) as u64);
                self.pool.check()?;
            }
            visit(key, value)?;
            cursors[least].advance()?;
            leads[least] = lead(&cursors[least]);
            replay(&mut tree, &leads, &cursors, least);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_in_ranges_equals_sorting_in_memory() {
        for seed in 0..30 {
            let mut random = fastrand::Rng::with_seed(seed);
            let pool = WorkerPool::for_test(random.usize(50_000..3 * MIB), random.usize(1..4));
            let stem = vec![b'x'; random.usize(..40)];
            let mut bytes = |most| {
                (0..random.usize(..most))
                    .map(|_| [0, 1, b'a', 0xFF][random.usize(..4)])
                    .collect::<Vec<u8>>()
            };
            let mut records: Vec<_> = (0..seed * 400)
                .map(|_| ([&stem[..], &bytes(12)].concat(), bytes(5)))
                .collect();
            let sorter = Sorter::new(&pool);
            let writers = pool.deal(
                records.iter(),
                |_| sorter.writer(),
                |writer, (key, value)| writer.push(key, value),
            );
            writers
                .unwrap()
                .into_iter()
                .for_each(|mut writer| writer.flush().unwrap());
            let (sorted, mut got) = (sorter.finish().unwrap(), Vec::new());
            for range in sorted.ranges().unwrap() {
                let mut keep = |key: &[u8], value: &[u8]| got.push((key.to_vec(), value.to_vec()));
                sorted
                    .each_in(&range, |key, value| {
                        keep(key, value);
                        Ok(())
                    })
                    .unwrap();
            }
            records.sort();
            assert!(got == records, "seed {seed}");
        }
    }
}
