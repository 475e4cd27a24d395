//! A list of records of any length: appended to, then read from the start.

use super::encoding::{self, RECORD_HEADER_BYTES};
use super::key_rows::RankedRow;
use super::spill::{PageAddress, SpillFile};
use crate::error::Result;
use crate::workers::WorkerPool;

/// Takes records, each of which is a key and a value.
pub trait Sink {
    /// Takes a record whose value is `start` and then `rest`.
    fn push_joined(&mut self, key: &[u8], start: &[u8], rest: &[u8]) -> Result<()>;

    #[inline(always)]
    fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.push_joined(key, value, &[])
    }
}

/// Holds its last page in memory, so a short list never touches its spill file.
pub struct RecordList<'s> {
    spill: &'s SpillFile,
    page_bytes: usize,
    stored_pages: Vec<PageAddress>,
    last_page: Vec<u8>,
    count: u64,
}

/// Records that were taken off a list, for another list on the same spill file.
pub struct DetachedRecords {
    pub(super) pages: Vec<PageAddress>,
    count: u64,
}

impl<'s> RecordList<'s> {
    pub fn new(spill: &'s SpillFile, page_bytes: usize) -> RecordList<'s> {
        RecordList {
            spill,
            page_bytes,
            stored_pages: Vec::new(),
            last_page: Vec::new(),
            count: 0,
        }
    }

    /// Returns `count` empty lists.
    pub fn several(count: usize, spill: &'s SpillFile, pool: &WorkerPool) -> Vec<RecordList<'s>> {
        (0..count)
            .map(|_| RecordList::new(spill, pool.page_bytes()))
            .collect()
    }

    /// Returns a list of pages that are stored already. It is only for reading, and has no count.
    pub(super) fn of_pages(spill: &'s SpillFile, pages: Vec<PageAddress>) -> RecordList<'s> {
        RecordList {
            stored_pages: pages,
            ..RecordList::new(spill, 0)
        }
    }

    #[inline]
    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn bytes(&self) -> u64 {
        let stored = self.stored_pages.iter().map(|page| u64::from(page.length));
        stored.sum::<u64>() + self.last_page.len() as u64
    }

    #[inline]
    pub fn clear(&mut self) {
        self.stored_pages.clear();
        self.last_page.clear();
        self.count = 0;
    }

    /// Appends a row as [`super::KeyRows::of_lists`] expects it: a record whose key is the rank.
    #[inline]
    pub fn push_row(&mut self, RankedRow { rank, row }: RankedRow) -> Result<()> {
        self.start_record(rank, row.length())?;
        row.write(&mut self.last_page);
        Ok(())
    }

    /// Appends all of a record but its value, on a new page if the last one has no room for it.
    #[inline]
    fn start_record(&mut self, key: &[u8], value_length: usize) -> Result<()> {
        if self.last_page.len() + RECORD_HEADER_BYTES + key.len() + value_length > self.page_bytes {
            self.store_last_page()?;
        }
        encoding::start_record(&mut self.last_page, key, value_length);
        self.count += 1;
        Ok(())
    }

    fn store_last_page(&mut self) -> Result<()> {
        if !self.last_page.is_empty() {
            self.stored_pages.push(self.spill.put(&self.last_page)?);
            self.last_page.clear();
            // One very long record must not keep its memory for good.
            self.last_page.shrink_to(2 * self.page_bytes);
        }
        Ok(())
    }

    #[inline]
    pub fn cursor(&self) -> Result<Cursor<'_>> {
        Cursor::new(self.spill, &self.stored_pages, &self.last_page)
    }

    /// Hands the keys of each page to `visit`, on all workers.
    pub fn visit_keys(
        &self,
        pool: &WorkerPool,
        visit: impl Fn(&mut dyn Iterator<Item = &[u8]>) + Sync,
    ) -> Result<()> {
        let visit_page = |page: &[u8]| visit(&mut encoding::records(page).map(|(key, _)| key));
        visit_page(&self.last_page);
        pool.deal(
            self.stored_pages.iter(),
            |_| Vec::new(),
            |page, address| {
                self.spill.get(*address, page)?;
                visit_page(page);
                Ok(())
            },
        )?;
        Ok(())
    }

    /// Stores all records, and leaves the list empty.
    pub(super) fn detach(&mut self) -> Result<DetachedRecords> {
        self.store_last_page()?;
        Ok(DetachedRecords {
            pages: std::mem::take(&mut self.stored_pages),
            count: std::mem::take(&mut self.count),
        })
    }

    /// Appends detached records, to a list that holds no others than such.
    pub(super) fn attach(&mut self, records: &DetachedRecords) {
        debug_assert!(self.last_page.is_empty());
        self.stored_pages.extend(&records.pages);
        self.count += records.count;
    }
}

impl Sink for RecordList<'_> {
    #[inline(always)]
    fn push_joined(&mut self, key: &[u8], start: &[u8], rest: &[u8]) -> Result<()> {
        self.start_record(key, start.len() + rest.len())?;
        self.last_page.extend_from_slice(start);
        self.last_page.extend_from_slice(rest);
        Ok(())
    }
}

/// Stands on one record of a list, or past the last.
pub struct Cursor<'l> {
    spill: &'l SpillFile,
    later_pages: &'l [PageAddress],
    last_page: &'l [u8],
    /// The stored page that is being read. It is empty once the last page is reached.
    page: Vec<u8>,
    offset: usize,
}

impl<'l> Cursor<'l> {
    #[inline]
    pub(super) fn new(
        spill: &'l SpillFile,
        stored_pages: &'l [PageAddress],
        last_page: &'l [u8],
    ) -> Result<Cursor<'l>> {
        let mut cursor = Cursor {
            spill,
            later_pages: stored_pages,
            last_page,
            page: Vec::new(),
            offset: 0,
        };
        cursor.turn_page()?;
        Ok(cursor)
    }

    #[inline]
    fn rest_of_page(&self) -> &[u8] {
        if self.page.is_empty() {
            &self.last_page[self.offset..]
        } else {
            &self.page[self.offset..]
        }
    }

    /// Returns the current record's key and value.
    #[inline]
    pub fn current(&self) -> Option<(&[u8], &[u8])> {
        match self.rest_of_page() {
            [] => None,
            rest => Some(encoding::record(rest)),
        }
    }

    /// Moves on from the current record, of which there must be one.
    #[inline]
    pub fn advance(&mut self) -> Result<()> {
        let lengths = encoding::record_lengths(self.rest_of_page());
        self.offset += RECORD_HEADER_BYTES + lengths.key + lengths.value;
        if self.offset == self.page.len() {
            self.turn_page()?;
        }
        Ok(())
    }

    #[inline]
    fn turn_page(&mut self) -> Result<()> {
        self.offset = 0;
        match self.later_pages.split_off_first() {
            Some(address) => self.spill.get(*address, &mut self.page)?,
            None => self.page.clear(),
        }
        Ok(())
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
