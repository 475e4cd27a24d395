//! One day of one account: which rows its downloads have in common, and which download owns it.

use std::collections::BTreeMap;

use super::account::Account;
use super::read::ONLY_SOURCE;
use super::record::Record;
use crate::engine::{KeyRows, RowCursor};
use crate::error::Result;

/// How many rows one download has on a day.
#[derive(Debug, Clone, Copy, Default)]
pub struct RowCounts {
    pub all: u64,
    /// Those that have an equal among the owner's rows.
    pub shared: u64,
}

/// How often one download has a row.
#[derive(Clone, Copy)]
pub struct Copies {
    pub download: usize,
    pub count: u64,
}

/// The rows of a day that have one identity, counted by download.
#[derive(Default)]
pub struct EqualRows {
    pub by_download: Vec<Copies>,
}

impl EqualRows {
    /// Returns the number of copies that a download has. No download has none.
    pub fn copies_in(&self, download: Option<usize>) -> u64 {
        let mut all = self.by_download.iter();
        let found = all.find(|copies| Some(copies.download) == download);
        found.map_or(0, |copies| copies.count)
    }

    /// Returns the number of copies in all downloads.
    pub fn count(&self) -> u64 {
        self.by_download.iter().map(|copies| copies.count).sum()
    }

    fn add(&mut self, download: usize) {
        let mut all = self.by_download.iter_mut();
        match all.find(|copies| copies.download == download) {
            Some(copies) => copies.count += 1,
            None => self.by_download.push(Copies { download, count: 1 }),
        }
    }
}

/// Goes through a day's ranked rows, one identity at a time.
///
/// It holds only counts, so any number of rows may be equal. Whoever needs the rows themselves
/// follows it with a cursor of their own.
pub struct EqualRowsCounter<'a> {
    account: &'a Account,
    cursor: RowCursor<'a>,
    identity: Vec<u8>,
    equal_rows: EqualRows,
}

impl<'a> EqualRowsCounter<'a> {
    pub fn new(account: &'a Account, rows: &'a KeyRows) -> Result<EqualRowsCounter<'a>> {
        Ok(EqualRowsCounter {
            account,
            cursor: rows.cursor(ONLY_SOURCE)?,
            identity: Vec::new(),
            equal_rows: EqualRows::default(),
        })
    }

    /// Counts the rows of the next identity, unless the day has no more.
    pub fn count_next(&mut self) -> Result<Option<&EqualRows>> {
        let Some(first) = self.cursor.current() else {
            return Ok(None);
        };
        first.rank.clone_into(&mut self.identity);
        self.equal_rows.by_download.clear();
        while let Some(ranked) = self.cursor.current()
            && ranked.rank == self.identity
        {
            let file = Record::read(ranked.row.bytes).place().file;
            self.equal_rows.add(self.account.part(file).download);
            self.cursor.advance()?;
        }
        Ok(Some(&self.equal_rows))
    }
}

/// One day of one account, with the rows that have been counted so far.
pub struct Day<'a> {
    pub account: &'a Account,
    pub day: i32,
    /// `None` if no complete download covers the day.
    pub owner: Option<usize>,
    /// The owner is not the newest download that covers the day, because that one was cut.
    pub is_given_back: bool,
    /// By download. One without rows is left out.
    counts: BTreeMap<usize, RowCounts>,
}

impl<'a> Day<'a> {
    /// Settles the day's owner, for which it may go through the ranked rows. None is counted yet.
    pub fn new(account: &'a Account, day: i32, rows: &KeyRows) -> Result<Day<'a>> {
        let mut new = Day {
            account,
            day,
            owner: account.owner(day),
            is_given_back: false,
            counts: BTreeMap::new(),
        };
        if let Some(newest) = new.owner
            && account.downloads[newest].may_be_cut_on(day)
        {
            let mut counter = EqualRowsCounter::new(account, rows)?;
            while let Some(equal_rows) = counter.count_next()? {
                new.add(equal_rows);
            }
            let fullest = new.fullest_version(newest);
            new.owner = Some(fullest);
            new.is_given_back = fullest != newest;
            new.counts.clear();
        }
        Ok(new)
    }

    pub fn add(&mut self, equal_rows: &EqualRows) {
        let owner_copies = equal_rows.copies_in(self.owner);
        for copies in &equal_rows.by_download {
            let counts = self.counts.entry(copies.download).or_default();
            counts.all += copies.count;
            counts.shared += copies.count.min(owner_copies);
        }
    }

    pub fn rows_of(&self, download: usize) -> RowCounts {
        self.counts.get(&download).copied().unwrap_or_default()
    }

    /// Returns the download that has all of the newest one's rows and the most rows beside them.
    fn fullest_version(&self, newest: usize) -> usize {
        let newest_rows = self.rows_of(newest).all;
        // A day without rows was not cut: the newest download says that nothing happened on it.
        if newest_rows == 0 {
            return newest;
        }
        let mut fullest = newest;
        for (&older, rows) in self.counts.range(..newest).rev() {
            let download = &self.account.downloads[older];
            if !download.covers(self.day) {
                continue;
            }
            if rows.shared == newest_rows && rows.all > self.rows_of(fullest).all {
                fullest = older;
            }
            // A download that has the whole day supersedes all before it.
            if !download.may_be_cut_on(self.day) {
                break;
            }
        }
        fullest
    }
}
