//! A list of records of any length: appended to, then read from the start.

use super::shelf::{Shelf, Slot};
use super::wire::{self, RECORD_HEAD};
use crate::control::Crew;
use crate::error::Result;

/// Takes records.
pub trait Sink {
    fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()>;
}

/// Holds one page in memory. A short tape, which nearly every one is, never touches its shelf.
pub struct Tape<'s> {
    shelf: &'s Shelf,
    page_bytes: usize,
    pages: Vec<Slot>,
    tail: Vec<u8>,
    count: u64,
}

/// Records that were taken off a tape, for another on the same shelf.
pub struct Reel {
    pub(super) pages: Vec<Slot>,
    count: u64,
}

impl<'s> Tape<'s> {
    pub fn new(shelf: &'s Shelf, page_bytes: usize) -> Tape<'s> {
        Tape {
            shelf,
            page_bytes,
            pages: Vec::new(),
            tail: Vec::new(),
            count: 0,
        }
    }

    /// For reading only.
    pub(super) fn of_pages(shelf: &'s Shelf, pages: Vec<Slot>) -> Tape<'s> {
        Tape {
            pages,
            ..Tape::new(shelf, 0)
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
        Cursor::new(self.shelf, &self.pages, &self.tail)
    }

    /// Hands the keys of each page to `visit`, on all workers.
    pub fn visit_keys(
        &self,
        crew: &Crew,
        visit: impl Fn(&mut dyn Iterator<Item = &[u8]>) + Sync,
    ) -> Result<()> {
        let visit = |page: &[u8]| visit(&mut wire::records(page).map(|(key, _)| key));
        visit(&self.tail);
        crew.deal(
            self.pages.iter(),
            |_| Vec::new(),
            |page, slot| self.shelf.get(*slot, page).map(|()| visit(page)),
        )
        .map(drop)
    }

    /// Takes all records off.
    pub(super) fn cut(&mut self) -> Result<Reel> {
        if !self.tail.is_empty() {
            self.pages.push(self.shelf.put(&self.tail)?);
        }
        self.tail.clear();
        Ok(Reel {
            pages: std::mem::take(&mut self.pages),
            count: std::mem::take(&mut self.count),
        })
    }

    /// Appends to a tape that holds nothing but other reels.
    pub(super) fn splice(&mut self, reel: &Reel) {
        self.pages.extend(&reel.pages);
        self.count += reel.count;
    }
}

impl Sink for Tape<'_> {
    #[inline]
    fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        if self.tail.len() + RECORD_HEAD + key.len() + value.len() > self.page_bytes
            && !self.tail.is_empty()
        {
            self.pages.push(self.shelf.put(&self.tail)?);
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
    shelf: &'t Shelf,
    pages: &'t [Slot],
    tail: &'t [u8],
    /// The page being read; empty once the tail is reached.
    page: Vec<u8>,
    at: usize,
}

impl<'t> Cursor<'t> {
    #[inline]
    pub(super) fn new(shelf: &'t Shelf, pages: &'t [Slot], tail: &'t [u8]) -> Result<Cursor<'t>> {
        let mut cursor = Cursor {
            shelf,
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
            Some(slot) => self.shelf.get(*slot, &mut self.page),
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
