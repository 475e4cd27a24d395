//! A sorter's records, which are merged from its runs as they are read.
//!
//! The runs can all be cut at the same keys, so that workers merge separate ranges in parallel.

use super::encoding::{self, RECORD_HEADER_BYTES};
use super::record_list::{Cursor, RecordList, Sink};
use super::spill::{PageAddress, SpillFile};
use super::tournament::Tournament;
use crate::budget::MIB;
use crate::error::Result;
use crate::workers::WorkerPool;

/// Several ranges for each worker even out their differences in size.
const RANGES_PER_WORKER: usize = 4;
/// A smaller range would not repay finding its start in every run.
const LEAST_PAGES_PER_RANGE: usize = 4;
/// How many pages' first keys are looked at to place one bound.
const SAMPLES_PER_RANGE: usize = 16;
/// Any start of a key serves as a bound, so long keys are cut to this.
const MOST_BOUND_BYTES: usize = 1024;
/// How often a merge reports its progress, and checks for a cancelled job.
const BYTES_BETWEEN_CHECKS: usize = MIB;

/// Pages of records that are in order.
pub type Run = Vec<PageAddress>;

/// The keys from one bound up to, but without, another. `None` is no bound.
pub struct KeyRange {
    from: Option<Vec<u8>>,
    to: Option<Vec<u8>>,
}

const ALL_KEYS: &KeyRange = &KeyRange {
    from: None,
    to: None,
};

pub struct Sorted<'p> {
    pool: &'p WorkerPool,
    spill: SpillFile,
    runs: Vec<Run>,
}

impl<'p> Sorted<'p> {
    /// Merges runs until so few are left that every worker can hold a page of each.
    pub(super) fn new(runs: Vec<Run>, spill: SpillFile, pool: &'p WorkerPool) -> Result<Self> {
        let mut sorted = Sorted { pool, spill, runs };
        loop {
            let largest_page = sorted.pages().map(|page| page.length).max().unwrap_or(1);
            let most_runs = (pool.shares().sort_merge_pages() / largest_page as usize).max(2);
            if sorted.runs.len() <= most_runs {
                return Ok(sorted);
            }
            let spill = SpillFile::new(pool);
            let runs = pool.map(sorted.runs.chunks(most_runs), |runs| {
                let mut list = RecordList::new(&spill, pool.page_bytes());
                sorted.merge(runs, ALL_KEYS, |key, value| list.push(key, value))?;
                Ok(list.detach()?.pages)
            })?;
            sorted = Sorted { pool, spill, runs };
        }
    }

    fn pages(&self) -> impl Iterator<Item = &PageAddress> {
        self.runs.iter().flatten()
    }

    /// The size of all records. Visiting them advances the progress by about this much.
    pub fn bytes(&self) -> u64 {
        self.pages().map(|page| u64::from(page.length)).sum()
    }

    /// Visits every record in order, on this thread.
    pub fn each(&self, visit: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        self.merge(&self.runs, ALL_KEYS, visit)
    }

    /// Visits the first records in order, on this thread, until `visit` returns `false`.
    pub fn each_while(&self, visit: impl FnMut(&[u8], &[u8]) -> Result<bool>) -> Result<()> {
        self.merge_while(&self.runs, ALL_KEYS, visit)
    }

    /// Visits one range's records in order.
    pub fn each_in(
        &self,
        range: &KeyRange,
        visit: impl FnMut(&[u8], &[u8]) -> Result<()>,
    ) -> Result<()> {
        self.merge(&self.runs, range, visit)
    }

    /// Visits one range's records run by run, which is faster than merging them.
    pub fn each_in_any_order(
        &self,
        range: &KeyRange,
        mut visit: impl FnMut(&[u8], &[u8]),
    ) -> Result<()> {
        for run in &self.runs {
            self.merge(std::slice::from_ref(run), range, |key, value| {
                visit(key, value);
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Returns ranges of about equal size that cover all keys, in order.
    pub fn ranges(&self) -> Result<Vec<KeyRange>> {
        let pages = self.pages().count();
        let count = (pages / LEAST_PAGES_PER_RANGE).clamp(1, RANGES_PER_WORKER * self.pool.threads);
        let step = (pages / (SAMPLES_PER_RANGE * count)).max(1);
        let mut samples = Vec::new();
        for page in self.pages().step_by(step) {
            samples.push(self.first_key(*page, MOST_BOUND_BYTES)?);
        }
        samples.sort();

        let mut ranges = Vec::new();
        let mut from = None;
        for number in 1..count {
            let to = Some(samples[number * samples.len() / count].clone());
            ranges.push(KeyRange {
                from,
                to: to.clone(),
            });
            from = to;
        }
        ranges.push(KeyRange { from, to: None });
        Ok(ranges)
    }

    /// Returns up to `most_bytes` of the first key on a page.
    fn first_key(&self, page: PageAddress, most_bytes: usize) -> Result<Vec<u8>> {
        let mut start = vec![0; (RECORD_HEADER_BYTES + most_bytes).min(page.length as usize)];
        self.spill.read_start(page, &mut start)?;
        let key_length = encoding::record_lengths(&start).key.min(most_bytes);
        Ok(start[RECORD_HEADER_BYTES..][..key_length].to_vec())
    }

    /// Returns a cursor on a run's first record whose key is not below `from`.
    fn seek<'r>(&'r self, run: &'r Run, from: Option<&[u8]>) -> Result<Cursor<'r>> {
        let Some(from) = from else {
            return Cursor::new(&self.spill, run, &[]);
        };
        // Finds the last page that starts below `from`, or else the first page.
        let mut low = 0;
        let mut high = run.len();
        while high - low > 1 {
            let middle = low.midpoint(high);
            if self.first_key(run[middle], from.len())?.as_slice() < from {
                low = middle;
            } else {
                high = middle;
            }
        }
        let mut cursor = Cursor::new(&self.spill, &run[low..], &[])?;
        while cursor.current().is_some_and(|(key, _)| key < from) {
            cursor.advance()?;
        }
        Ok(cursor)
    }

    fn merge(
        &self,
        runs: &[Run],
        range: &KeyRange,
        mut visit: impl FnMut(&[u8], &[u8]) -> Result<()>,
    ) -> Result<()> {
        self.merge_while(runs, range, |key, value| visit(key, value).map(|()| true))
    }

    fn merge_while(
        &self,
        runs: &[Run],
        range: &KeyRange,
        mut visit: impl FnMut(&[u8], &[u8]) -> Result<bool>,
    ) -> Result<()> {
        let from = range.from.as_deref();
        let to = range.to.as_deref();
        let cursors = runs.iter().map(|run| self.seek(run, from));
        let mut tournament = Tournament::new(cursors.collect::<Result<_>>()?, from, to);
        let mut unreported_bytes = 0;
        while let Some((key, value)) = tournament.least() {
            unreported_bytes += RECORD_HEADER_BYTES + key.len() + value.len();
            if unreported_bytes > BYTES_BETWEEN_CHECKS {
                self.pool.control.advance(unreported_bytes as u64);
                self.pool.check()?;
                unreported_bytes = 0;
            }
            if !visit(key, value)? {
                break;
            }
            tournament.advance()?;
        }
        Ok(())
    }
}
