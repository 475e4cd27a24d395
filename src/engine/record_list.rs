//! A list of records of any length: appended to, then read from the start.

use super::spill::{Slot, SpillFile};
use super::wire::{self, RECORD_HEAD};
use crate::error::Result;
use crate::workers::WorkerPool;

/// Takes records.
pub trait Sink {
    fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()>;
}

/// Holds one page in memory. A short tape, which nearly every one is, never touches its spill.
pub struct RecordList<'s> {
    spill: &'s SpillFile,
    page_bytes: usize,
    pages: Vec<Slot>,
    tail: Vec<u8>,
    count: u64,
}

/// Records that were taken off a tape, for another on the same spill.
pub struct DetachedRecords {
    pub(super) pages: Vec<Slot>,
    count: u64,
}

impl<'s> RecordList<'s> {
    pub fn new(spill: &'s SpillFile, page_bytes: usize) -> RecordList<'s> {
        RecordList {
            spill,
            page_bytes,
            pages: Vec::new(),
            tail: Vec::new(),
            count: 0,
        }
    }

    /// For reading only.
    pub(super) fn of_pages(spill: &'s SpillFile, pages: Vec<Slot>) -> RecordList<'s> {
        RecordList {
            pages,
            ..RecordList::new(spill, 0)
        }
    }

    #[inline]
    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn bytes(&self) -> u64 {
        self.pages
            .iter()
            .map(|slot| u64::from(slot.length))
            .sum::<u64>()
            + self.tail.len() as u64
    }

    #[inline]
    pub fn clear(&mut self) {
        self.pages.clear();
        self.tail.clear();
        self.count = 0;
    }

    #[inline]
    pub fn cursor(&self) -> Result<Cursor<'_>> {
        Cursor::new(self.spill, &self.pages, &self.tail)
    }

    /// Hands the keys of each page to `visit`, on all workers.
    pub fn visit_keys(
        &self,
        pool: &WorkerPool,
        visit: impl Fn(&mut dyn Iterator<Item = &[u8]>) + Sync,
    ) -> Result<()> {
        let visit = |page: &[u8]| visit(&mut wire::records(page).map(|(key, _)| key));
        visit(&self.tail);
        pool.deal(
            self.pages.iter(),
            |_| Vec::new(),
            |page, slot| self.spill.get(*slot, page).map(|()| visit(page)),
        )
        .map(drop)
    }

    /// Takes all records off.
    pub(super) fn cut(&mut self) -> Result<DetachedRecords> {
        if !self.tail.is_empty() {
            self.pages.push(self.spill.put(&self.tail)?);
        }
        self.tail.clear();
        Ok(DetachedRecords {
            pages: std::mem::take(&mut self.pages),
            count: std::mem::take(&mut self.count),
        })
    }

    /// Appends to a tape that holds nothing but other reels.
    pub(super) fn splice(&mut self, reel: &DetachedRecords) {
        self.pages.extend(&reel.pages);
        self.count += reel.count;
    }
}

impl Sink for RecordList<'_> {
    #[inline]
    fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        if self.tail.len() + RECORD_HEAD + key.len() + value.len() > self.page_bytes
            && !self.tail.is_empty()
        {
            self.pages.push(self.spill.put(&self.tail)?);
            self.tail.clear();
            self.tail.shrink_to(2 * self.page_bytes);
        }
        wire::put_record(&mut self.tail, key, value);
        self.count += 1;
        Ok(())
    }
}

/// Stands on one record of a tape, or past the last.
pub struct Cursor<'t> {
    spill: &'t SpillFile,
    pages: &'t [Slot],
    tail: &'t [u8],
    /// The page being read; empty once the tail is reached.
    page: Vec<u8>,
    at: usize,
}

impl<'t> Cursor<'t> {
    #[inline]
    pub(super) fn new(
        spill: &'t SpillFile,
        pages: &'t [Slot],
        tail: &'t [u8],
    ) -> Result<Cursor<'t>> {
        let mut cursor = Cursor {
            spill,
            pages,
            tail,
            page: Vec::new(),
            at: 0,
        };
        cursor.turn_page()?;
        Ok(cursor)
    }

    #[inline]
    fn rest(&self) -> &[u8] {
        &(if self.page.is_empty() {
            self.tail
        } else {
            &self.page
        })[self.at..]
    }

    /// The key and the value.
    #[inline]
    pub fn current(&self) -> Option<(&[u8], &[u8])> {
        Some(self.rest())
            .filter(|rest| !rest.is_empty())
            .map(wire::record)
    }

    #[inline]
    pub fn advance(&mut self) -> Result<()> {
        let (key, value) = wire::record_lengths(self.rest());
        self.at += RECORD_HEAD + key + value;
        if self.at == self.page.len() {
            self.turn_page()
        } else {
            Ok(())
        }
    }

    #[inline]
    fn turn_page(&mut self) -> Result<()> {
        self.at = 0;
        match self.pages.split_off_first() {
            Some(slot) => self.spill.get(*slot, &mut self.page),
            None => {
                self.page.clear();
                Ok(())
            }
        }
    }

    /// Visits the remaining records.
    #[inline]
    pub fn each(mut self, mut visit: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        while let Some((key, value)) = self.current() {
            visit(key, value)?;
            self.advance()?;
        }
        Ok(())
    }
}
