//! A result: groups in order, in pages on a spill file.

use std::sync::Arc;

use super::encoding;
use super::group::Group;
use super::pages::{Classes, Page, PageWriter};
use super::record_list::{RecordList, Sink};
use super::sorter::{SortWriter, Sorter};
use super::spill::SpillFile;
use crate::error::Result;
use crate::workers::WorkerPool;

pub struct Store {
    spill: Arc<SpillFile>,
    /// Holds the lines of large groups. A store that is derived from another shares that one's.
    lines: Arc<SpillFile>,
    pages: Vec<Page>,
    /// The bytes before each key that only served to order it.
    rank_bytes: usize,
}

/// Takes the groups of a derived store, which is ordered by rank and then by key.
pub struct RankedSink<'s> {
    writer: SortWriter<'s>,
    /// The rank of the groups that are pushed next.
    pub rank: u64,
    ranked_key: Vec<u8>,
}

impl<'s> RankedSink<'s> {
    fn new(sorter: &'s Sorter) -> RankedSink<'s> {
        RankedSink {
            writer: sorter.writer(),
            rank: 0,
            ranked_key: Vec::new(),
        }
    }
}

impl Sink for RankedSink<'_> {
    fn push_joined(&mut self, key: &[u8], start: &[u8], rest: &[u8]) -> Result<()> {
        self.ranked_key.clear();
        self.ranked_key.extend(self.rank.to_be_bytes());
        self.ranked_key.extend_from_slice(key);
        self.writer.push_joined(&self.ranked_key, start, rest)
    }
}

impl Store {
    /// Returns a spill file for a store to come, which takes the lines of its large groups.
    pub fn new_spill_file(pool: &WorkerPool) -> Arc<SpillFile> {
        Arc::new(SpillFile::lasting(pool))
    }

    /// Makes a store of the pages that several writers have put on `spill`.
    pub(super) fn from_pages(spill: Arc<SpillFile>, pages_by_writer: Vec<Vec<Page>>) -> Store {
        let mut pages = pages_by_writer.concat();
        // The sort is stable, so the pages of one part stay in order.
        pages.sort_by_key(|page| page.part);
        Store {
            lines: Arc::clone(&spill),
            spill,
            pages,
            rank_bytes: 0,
        }
    }

    /// Makes a store of the groups in `sorter`, whose lines are on `spill`.
    pub fn from_sorter(sorter: Sorter, spill: Arc<SpillFile>, pool: &WorkerPool) -> Result<Store> {
        let sorted = sorter.finish()?;
        pool.control.begin("Sorting", sorted.bytes(), 0.9..1.0);
        let ranges = sorted.ranges()?;
        Store::in_parts(spill, ranges.len(), pool, |part, writer| {
            sorted.each_in(&ranges[part], |key, value| writer.push(key, value))
        })
    }

    /// Makes a store in parallel: `write` gives each part's groups in order.
    pub fn in_parts(
        spill: Arc<SpillFile>,
        parts: usize,
        pool: &WorkerPool,
        write: impl Fn(usize, &mut PageWriter) -> Result<()> + Sync,
    ) -> Result<Store> {
        let start = |_| PageWriter::new(&spill, pool);
        let writers = pool.deal(0..parts, start, |writer, part| {
            write(part, writer)?;
            writer.end_part(part as u32)
        })?;
        let pages = writers.into_iter().map(PageWriter::into_pages).collect();
        Ok(Store::from_pages(spill, pages))
    }

    /// Makes a new store of the groups that `choose` passes on.
    ///
    /// `choose` sees the groups of these classes, and a state that `start` makes for each worker.
    pub fn derive<S: Send>(
        &self,
        classes: Classes,
        pool: &WorkerPool,
        start: impl Fn() -> S + Sync,
        choose: impl Fn(&mut S, &Group, &mut RankedSink) -> Result<()> + Sync,
    ) -> Result<Store> {
        let pages = self.page_count() as u64;
        pool.control.begin("Searching", pages, 0.0..0.9);
        let sorter = Sorter::new(pool);
        let workers = self.visit(
            classes,
            pool,
            || (start(), RankedSink::new(&sorter)),
            |(state, sink), group| choose(state, group, sink),
        )?;
        pool.map(workers.into_iter(), |(_, mut sink)| sink.writer.flush())?;
        let mut derived = Store::from_sorter(sorter, Store::new_spill_file(pool), pool)?;
        derived.lines = Arc::clone(&self.lines);
        derived.rank_bytes = size_of::<u64>();
        Ok(derived)
    }

    /// Sorts a store whose judge wrote other keys than it was given.
    pub fn in_key_order(&self, pool: &WorkerPool) -> Result<Store> {
        let keep =
            |_: &mut (), group: &Group, sink: &mut RankedSink| sink.push(group.key, group.value);
        self.derive(Classes::ALL, pool, || (), keep)
    }

    /// Returns the number of groups.
    pub fn count(&self) -> u64 {
        self.count_of(Classes::ALL)
    }

    pub fn count_of(&self, classes: Classes) -> u64 {
        self.counts_by_page(classes).sum()
    }

    /// Returns how many groups of these classes each page has.
    pub(super) fn counts_by_page(&self, classes: Classes) -> impl Iterator<Item = u64> {
        self.pages.iter().map(move |page| page.count(classes))
    }

    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    /// Returns every group's record, in order.
    pub fn records(&self) -> RecordList<'_> {
        let pages = self.pages.iter().map(|page| page.address).collect();
        RecordList::of_pages(&self.spill, pages)
    }

    /// Visits the groups on all workers, in no order, and returns the workers' states.
    ///
    /// Each page advances the progress by one.
    pub fn visit<S: Send>(
        &self,
        classes: Classes,
        pool: &WorkerPool,
        start: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Group) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let workers = pool.deal(
            0..self.page_count(),
            |_| (start(), Vec::new()),
            |(state, buffer), page| {
                pool.control.advance(1);
                self.each_on_page(page, classes, buffer, |group| visit(state, group))
            },
        )?;
        Ok(workers.into_iter().map(|(state, _)| state).collect())
    }

    /// Visits the groups in order, on this thread. Each page advances the progress by one.
    pub fn each(
        &self,
        classes: Classes,
        pool: &WorkerPool,
        mut visit: impl FnMut(&Group) -> Result<()>,
    ) -> Result<()> {
        let mut buffer = Vec::new();
        for page in 0..self.page_count() {
            pool.check()?;
            pool.control.advance(1);
            self.each_on_page(page, classes, &mut buffer, &mut visit)?;
        }
        Ok(())
    }

    /// Visits one page's groups in order, reading the page into `buffer` if it has any.
    #[inline]
    pub fn each_on_page(
        &self,
        page: usize,
        classes: Classes,
        buffer: &mut Vec<u8>,
        mut visit: impl FnMut(&Group) -> Result<()>,
    ) -> Result<()> {
        let page = &self.pages[page];
        if page.count(classes) == 0 {
            return Ok(());
        }
        self.spill.get(page.address, buffer)?;
        for (key, value) in encoding::records(buffer) {
            if classes.has(Group::class_of(value)) {
                visit(&Group::read(&key[self.rank_bytes..], value, &self.lines))?;
            }
        }
        Ok(())
    }
}
