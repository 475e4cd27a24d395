//! A result: groups in order, on a spill, reachable by `u64` position.

use std::ops::Range;
use std::sync::Arc;

use super::group::Group;
use super::record_list::{RecordList, Sink};
use super::sorter::{SortWriter, Sorter};
use super::spill::{PageAddress, SpillFile};
use super::wire;
use crate::error::Result;
use crate::workers::WorkerPool;

/// A group's class is below this.
pub const CLASSES: usize = 6;

/// A set of classes, one bit each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Classes(pub u8);

impl Classes {
    pub const ALL: Classes = Classes(u8::MAX);

    pub const fn only(class: u8) -> Classes {
        Classes(1 << class)
    }

    #[inline]
    pub fn has(self, class: u8) -> bool {
        self.0 >> class & 1 == 1
    }
}

#[derive(Clone, Copy)]
pub struct Page {
    slot: PageAddress,
    /// Pages are written out of order, and sorted by this.
    part: u32,
    counts: [u16; CLASSES],
}

impl Page {
    fn count(&self, classes: Classes) -> u64 {
        (0..)
            .zip(self.counts)
            .filter(|(class, _)| classes.has(*class))
            .map(|(_, count)| u64::from(count))
            .sum()
    }
}

pub struct Store {
    spill: Arc<SpillFile>,
    /// Holds the lines of large groups. A store made from another shares that one's.
    lines: Arc<SpillFile>,
    pages: Vec<Page>,
    /// The bytes before each key that only served to order it.
    rank_bytes: usize,
}

/// Takes the groups of a derived store.
pub struct Ranked<'s> {
    writer: SortWriter<'s>,
    /// Of the groups that come next.
    pub rank: u64,
    key: Vec<u8>,
}

impl Sink for Ranked<'_> {
    fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.key.clear();
        self.key.extend(self.rank.to_be_bytes());
        self.key.extend_from_slice(key);
        self.writer.push(&self.key, value)
    }
}

impl Store {
    pub fn new_spill_file(pool: &WorkerPool) -> Arc<SpillFile> {
        Arc::new(SpillFile::new(pool))
    }

    pub fn from_pages(spill: Arc<SpillFile>, pages: impl IntoIterator<Item = Vec<Page>>) -> Store {
        let mut pages: Vec<_> = pages.into_iter().flatten().collect();
        pages.sort_by_key(|page| page.part);
        Store {
            lines: Arc::clone(&spill),
            spill,
            pages,
            rank_bytes: 0,
        }
    }

    /// Puts the groups of `sorter`, whose lines are on `spill`, in order.
    pub fn from_sorter(sorter: Sorter, spill: Arc<SpillFile>, pool: &WorkerPool) -> Result<Store> {
        let sorted = sorter.finish()?;
        pool.control.begin("Sorting", sorted.bytes(), 0.9..1.0);
        let ranges = sorted.ranges()?;
        Store::in_parts(spill, ranges.len(), pool, |part, writer| {
            sorted.each_in(&ranges[part], |key, value| writer.push(key, value))
        })
    }

    /// A store of the groups that `write` gives in order for each part, whose lines are on `spill`.
    pub fn in_parts(
        spill: Arc<SpillFile>,
        parts: usize,
        pool: &WorkerPool,
        write: impl Fn(usize, &mut PageWriter) -> Result<()> + Sync,
    ) -> Result<Store> {
        let start = |_| PageWriter::new(&spill, pool);
        let writers = pool.deal(0..parts, start, |writer, part| {
            write(part, writer).and_then(|()| writer.end_part(part as u32))
        })?;
        let pages: Vec<_> = writers.into_iter().map(PageWriter::into_pages).collect();
        Ok(Store::from_pages(spill, pages))
    }

    /// A new store of the groups that `choose` passes on, each with the rank that orders it before its key.
    pub fn derive<S: Send>(
        &self,
        classes: Classes,
        pool: &WorkerPool,
        start: impl Fn() -> S + Sync,
        choose: impl Fn(&mut S, &Group, &mut Ranked) -> Result<()> + Sync,
    ) -> Result<Store> {
        pool.control
            .begin("Searching", self.page_count() as u64, 0.0..0.9);
        let sorter = Sorter::new(pool);
        let start = || {
            (
                start(),
                Ranked {
                    writer: sorter.writer(),
                    rank: 0,
                    key: Vec::new(),
                },
            )
        };
        let writers = self.visit(classes, pool, start, |(state, ranked), group| {
            choose(state, group, ranked)
        })?;
        pool.map(writers.into_iter(), |(_, mut ranked)| ranked.writer.flush())?;
        Ok(Store {
            lines: Arc::clone(&self.lines),
            rank_bytes: size_of::<u64>(),
            ..Store::from_sorter(sorter, Store::new_spill_file(pool), pool)?
        })
    }

    /// For a store whose judge wrote other keys than it was given.
    pub fn in_key_order(&self, pool: &WorkerPool) -> Result<Store> {
        self.derive(
            Classes::ALL,
            pool,
            || (),
            |(), group, ranked| ranked.push(group.key, group.value),
        )
    }

    pub fn count(&self) -> u64 {
        self.pages.iter().map(|page| page.count(Classes::ALL)).sum()
    }

    /// Every group's record, in order.
    pub fn tape(&self) -> RecordList<'_> {
        RecordList::of_pages(
            &self.spill,
            self.pages.iter().map(|page| page.slot).collect(),
        )
    }

    /// Visits the groups on all workers, in no order, and returns the workers' states.
    pub fn visit<S: Send>(
        &self,
        classes: Classes,
        pool: &WorkerPool,
        start: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Group) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let states = pool.deal(
            0..self.page_count(),
            |_| (start(), Vec::new()),
            |(state, buffer), page| {
                pool.control.advance(1);
                self.each_on_page(page, classes, buffer, |group| visit(state, group))
            },
        )?;
        Ok(states.into_iter().map(|(state, _)| state).collect())
    }

    /// Visits the groups in order, on this thread.
    pub fn each(
        &self,
        classes: Classes,
        pool: &WorkerPool,
        mut visit: impl FnMut(&Group) -> Result<()>,
    ) -> Result<()> {
        let mut buffer = Vec::new();
        (0..self.page_count()).try_for_each(|page| {
            pool.check()?;
            pool.control.advance(1);
            self.each_on_page(page, classes, &mut buffer, &mut visit)
        })
    }

    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    #[inline]
    pub fn each_on_page(
        &self,
        page: usize,
        classes: Classes,
        buffer: &mut Vec<u8>,
        mut visit: impl FnMut(&Group) -> Result<()>,
    ) -> Result<()> {
        if self.pages[page].count(classes) == 0 {
            return Ok(());
        }
        self.spill.get(self.pages[page].slot, buffer)?;
        wire::records(buffer)
            .filter(|(_, value)| classes.has(value[0]))
            .try_for_each(|(key, value)| {
                visit(&Group::read(&key[self.rank_bytes..], value, &self.lines))
            })
    }
}

/// The groups of some classes, numbered from 0.
#[derive(Clone)]
pub struct View {
    pub store: Arc<Store>,
    pub classes: Classes,
    /// The number of groups up to the end of each page.
    ends: Arc<[u64]>,
}

impl View {
    pub fn new(store: Arc<Store>, classes: Classes) -> View {
        let mut total = 0;
        let ends = store.pages.iter().map(|page| {
            total += page.count(classes);
            total
        });
        View {
            ends: ends.collect(),
            store,
            classes,
        }
    }

    pub fn count(&self) -> u64 {
        self.ends.last().copied().unwrap_or(0)
    }

    /// The groups for which `choose` gives true, ordered by the rank that it sets and then by key.
    pub fn select<S: Send>(
        &self,
        pool: &WorkerPool,
        start: impl Fn() -> S + Sync,
        choose: impl Fn(&mut S, &Group, &mut u64) -> Result<bool> + Sync,
    ) -> Result<View> {
        let store = self
            .store
            .derive(self.classes, pool, start, |state, group, ranked| {
                if choose(state, group, &mut ranked.rank)? {
                    ranked.push(group.key, group.value)
                } else {
                    Ok(())
                }
            })?;
        Ok(View::new(Arc::new(store), self.classes))
    }

    /// Converts the groups at these positions, reading only their pages.
    pub fn map<T>(
        &self,
        wanted: Range<u64>,
        mut convert: impl FnMut(&Group) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut converted = Vec::new();
        let first_page = self.ends.partition_point(|end| *end <= wanted.start);
        let mut position = first_page
            .checked_sub(1)
            .map_or(0, |before| self.ends[before]);
        let mut buffer = Vec::new();
        for page in first_page..self.ends.len() {
            if position >= wanted.end {
                break;
            }
            self.store
                .each_on_page(page, self.classes, &mut buffer, |group| {
                    position += 1;
                    if wanted.contains(&(position - 1)) {
                        converted.push(convert(group)?);
                    }
                    Ok(())
                })?;
        }
        Ok(converted)
    }
}

/// Takes groups in order, for one part of a store after another.
pub struct PageWriter<'s> {
    spill: &'s SpillFile,
    page_bytes: usize,
    bytes: Vec<u8>,
    counts: [u16; CLASSES],
    pages: Vec<Page>,
    part_start: usize,
}

impl<'s> PageWriter<'s> {
    pub fn new(spill: &'s SpillFile, pool: &WorkerPool) -> PageWriter<'s> {
        PageWriter {
            spill,
            page_bytes: pool.page_bytes(),
            bytes: Vec::new(),
            counts: [0; CLASSES],
            pages: Vec::new(),
            part_start: 0,
        }
    }

    /// Gives what was pushed since the last call its place among all writers' parts.
    pub fn end_part(&mut self, part: u32) -> Result<()> {
        self.end_page()?;
        self.pages[self.part_start..]
            .iter_mut()
            .for_each(|page| page.part = part);
        self.part_start = self.pages.len();
        Ok(())
    }

    pub fn into_pages(self) -> Vec<Page> {
        self.pages
    }

    fn end_page(&mut self) -> Result<()> {
        if !self.bytes.is_empty() {
            self.pages.push(Page {
                slot: self.spill.put(&self.bytes)?,
                part: 0,
                counts: std::mem::take(&mut self.counts),
            });
            self.bytes.clear();
        }
        Ok(())
    }
}

impl Sink for PageWriter<'_> {
    /// A record takes over 8 bytes and a page about 128 KiB at most, so the counts fit.
    #[inline]
    fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        wire::put_record(&mut self.bytes, key, value);
        self.counts[usize::from(value[0])] += 1;
        if self.bytes.len() >= self.page_bytes {
            self.end_page()
        } else {
            Ok(())
        }
    }
}
