//! The pages of a store. Each knows how many groups of each class it holds.

use super::encoding;
use super::group::{Group, SERIES};
use super::record_list::Sink;
use super::spill::{PageAddress, SpillFile};
use crate::error::Result;
use crate::workers::WorkerPool;

/// A group's class is below this.
const CLASS_COUNT: usize = 6;

/// A set of classes, one bit each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Classes(pub u8);

impl Classes {
    pub const ALL: Classes = Classes(u8::MAX);

    pub const fn only(class: u8) -> Classes {
        Classes(1 << class)
    }

    pub const fn with(self, other: Classes) -> Classes {
        Classes(self.0 | other.0)
    }

    #[inline]
    pub fn has(self, class: u8) -> bool {
        self.0 >> class & 1 == 1
    }
}

#[derive(Clone, Copy)]
pub struct Page {
    pub(super) address: PageAddress,
    /// Workers write the parts of a store in any order, and the pages are then sorted by this.
    pub(super) part: u32,
    /// A record takes over 8 bytes, and a page ends after 128 KiB at most, so these fit.
    groups_by_class: [u16; CLASS_COUNT],
}

impl Page {
    /// Returns the number of its groups that have one of these classes.
    pub(super) fn count(&self, classes: Classes) -> u64 {
        let mut count = 0;
        for (class, groups) in self.groups_by_class.iter().enumerate() {
            if classes.has(class as u8) {
                count += u64::from(*groups);
            }
        }
        count
    }
}

/// Takes groups in order, for one part of a store after another.
pub struct PageWriter<'s> {
    spill: &'s SpillFile,
    page_bytes: usize,
    /// The page that is being filled.
    records: Vec<u8>,
    groups_by_class: [u16; CLASS_COUNT],
    pages: Vec<Page>,
    /// The position in `pages` at which the current part starts.
    part_start: usize,
}

impl<'s> PageWriter<'s> {
    pub fn new(spill: &'s SpillFile, pool: &WorkerPool) -> PageWriter<'s> {
        PageWriter {
            spill,
            page_bytes: pool.page_bytes(),
            records: Vec::new(),
            groups_by_class: [0; CLASS_COUNT],
            pages: Vec::new(),
            part_start: 0,
        }
    }

    /// Gives what was pushed since the last call its number among all writers' parts.
    pub fn end_part(&mut self, part: u32) -> Result<()> {
        self.end_page()?;
        for page in &mut self.pages[self.part_start..] {
            page.part = part;
        }
        self.part_start = self.pages.len();
        Ok(())
    }

    pub fn into_pages(self) -> Vec<Page> {
        self.pages
    }

    fn end_page(&mut self) -> Result<()> {
        if self.records.is_empty() {
            return Ok(());
        }
        self.pages.push(Page {
            address: self.spill.put(&self.records)?,
            part: 0,
            groups_by_class: std::mem::take(&mut self.groups_by_class),
        });
        self.records.clear();
        Ok(())
    }
}

impl Sink for PageWriter<'_> {
    #[inline]
    fn push_joined(&mut self, key: &[u8], start: &[u8], rest: &[u8]) -> Result<()> {
        if let [SERIES, records @ ..] = start {
            for (key, value) in encoding::records(records).chain(encoding::records(rest)) {
                self.push_group(key, value, &[])?;
            }
            return Ok(());
        }
        self.push_group(key, start, rest)
    }
}

impl PageWriter<'_> {
    #[inline]
    fn push_group(&mut self, key: &[u8], start: &[u8], rest: &[u8]) -> Result<()> {
        encoding::put_record(&mut self.records, key, start, rest);
        self.groups_by_class[usize::from(Group::class_of(start))] += 1;
        if self.records.len() >= self.page_bytes {
            self.end_page()?;
        }
        Ok(())
    }
}
