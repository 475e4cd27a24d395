//! One day of one account: which rows its downloads have in common, and which download owns it.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::account::Account;
use super::read::ONLY_SOURCE;
use super::record::{Identity, Record, Status};
use crate::engine::{KeyRows, RowCursor};
use crate::error::Result;

/// Only this many of a day's differing rows are searched for corrections.
const MOST_LONE_ROWS: usize = 20_000;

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
    identity: Vec<u8>,
    pub by_download: Vec<Copies>,
}

impl EqualRows {
    pub fn is_pending(&self) -> bool {
        self.identity[0] == Status::Pending as u8
    }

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
    equal_rows: EqualRows,
}

impl<'a> EqualRowsCounter<'a> {
    pub fn new(account: &'a Account, rows: &'a KeyRows) -> Result<EqualRowsCounter<'a>> {
        Ok(EqualRowsCounter {
            account,
            cursor: rows.cursor(ONLY_SOURCE)?,
            equal_rows: EqualRows::default(),
        })
    }

    /// Counts the rows of the next identity, unless the day has no more.
    pub fn count_next(&mut self) -> Result<Option<&EqualRows>> {
        let Some(first) = self.cursor.current() else {
            return Ok(None);
        };
        first.rank.clone_into(&mut self.equal_rows.identity);
        self.equal_rows.by_download.clear();
        while let Some(ranked) = self.cursor.current()
            && ranked.rank == self.equal_rows.identity
        {
            let file = Record::read(ranked.row.bytes).place().file;
            self.equal_rows.add(self.account.part(file).download);
            self.cursor.advance()?;
        }
        Ok(Some(&self.equal_rows))
    }
}

/// A row that the owner has and another download lacks, or the other way round.
struct LoneRow {
    other: usize,
    is_owners: bool,
    copies: u64,
    amount_hash: u64,
    /// `None` if the files have nothing but dates and amounts to tell rows by.
    other_cells_hash: Option<u64>,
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
    /// The downloads that cover the day, but for its owner.
    others: Vec<usize>,
    lone_rows: Vec<LoneRow>,
}

impl<'a> Day<'a> {
    /// Settles the day's owner, for which it may go through the ranked rows. None is counted yet.
    pub fn new(account: &'a Account, day: i32, rows: &KeyRows) -> Result<Day<'a>> {
        let mut new = Day::owned_by(account.owner(day), account, day);
        if let Some(newest) = new.owner
            && account.downloads[newest].can_own_days()
            && account.downloads[newest].may_be_cut_on(day)
        {
            let mut counter = EqualRowsCounter::new(account, rows)?;
            while let Some(equal_rows) = counter.count_next()? {
                new.add(equal_rows);
            }
            let mut owner = new.fullest_version(newest);
            if owner == newest {
                owner = new.adjoining_download(newest).unwrap_or(newest);
            }
            new = Day::owned_by(Some(owner), account, day);
            new.is_given_back = owner != newest;
        }
        Ok(new)
    }

    pub fn owned_by(owner: Option<usize>, account: &'a Account, day: i32) -> Day<'a> {
        let mut others: Vec<_> = (0..account.downloads.len()).collect();
        others.retain(|other| Some(*other) != owner && account.downloads[*other].covers(day));
        Day {
            account,
            day,
            owner,
            is_given_back: false,
            counts: BTreeMap::new(),
            others,
            lone_rows: Vec::new(),
        }
    }

    /// Returns the downloads that cover the day, but for its owner.
    pub fn others(&self) -> &[usize] {
        &self.others
    }

    /// Counts this many booked rows that the owner and each of the others have.
    pub fn add_agreed(&mut self, rows: u64) {
        for download in self.owner.iter().chain(&self.others) {
            self.counts.insert(
                *download,
                RowCounts {
                    all: rows,
                    shared: rows,
                },
            );
        }
    }

    /// Counts the rows of one identity. Pending rows have no say in who owns a day.
    pub fn add(&mut self, equal_rows: &EqualRows) {
        if equal_rows.is_pending() {
            return;
        }
        let owner_copies = equal_rows.copies_in(self.owner);
        for copies in &equal_rows.by_download {
            let counts = self.counts.entry(copies.download).or_default();
            counts.all += copies.count;
            counts.shared += copies.count.min(owner_copies);
        }
        for &other in &self.others {
            let other_copies = equal_rows.copies_in(Some(other));
            if other_copies != owner_copies && self.lone_rows.len() < MOST_LONE_ROWS {
                let identity = Identity::read(&equal_rows.identity);
                let hash = |bytes: &[u8]| FixedState::default().hash_one(bytes);
                let other_cells = identity.other_cells;
                self.lone_rows.push(LoneRow {
                    other,
                    is_owners: owner_copies > other_copies,
                    copies: owner_copies.abs_diff(other_copies),
                    amount_hash: hash(identity.amount),
                    other_cells_hash: (!other_cells.is_empty()).then(|| hash(other_cells)),
                });
            }
        }
    }

    /// Returns how many rows of another download the owner has with only the amount changed, or
    /// with the amount unchanged.
    pub fn corrected_rows(&self, other: usize) -> u64 {
        let with_other_amount = self.count_lone_pairs(other, |row| row.other_cells_hash);
        with_other_amount.max(self.reworded_rows(other))
    }

    /// Returns how many rows of another download the owner has with the same amount in other words.
    pub fn reworded_rows(&self, other: usize) -> u64 {
        self.count_lone_pairs(other, |row| Some(row.amount_hash))
    }

    fn count_lone_pairs(&self, other: usize, hash_of: impl Fn(&LoneRow) -> Option<u64>) -> u64 {
        let lone_rows = self.lone_rows.iter().filter(|row| row.other == other);
        let (owners, others): (Vec<_>, Vec<_>) = lone_rows.partition(|row| row.is_owners);
        let mut unpaired: HashMap<u64, u64> = HashMap::default();
        for row in owners {
            if let Some(hash) = hash_of(row) {
                *unpaired.entry(hash).or_default() += row.copies;
            }
        }
        let mut pairs = 0;
        for row in others {
            if let Some(left) = hash_of(row).and_then(|hash| unpaired.get_mut(&hash)) {
                let paired = row.copies.min(*left);
                *left -= paired;
                pairs += paired;
            }
        }
        pairs
    }

    /// Returns whether a download's rows count beside the owner's, as far as the owner lacks them.
    /// They do if they are late charges, or if the download was cut on this day. An interim
    /// file's rows count only while no statement has the day.
    pub fn takes_extra_rows_of(&self, position: usize) -> bool {
        let download = &self.account.downloads[position];
        if !download.is_complete || Some(position) == self.owner {
            return false;
        }
        let statement = self
            .owner
            .filter(|owner| self.account.downloads[*owner].can_own_days());
        if download.is_interim() {
            return statement.is_none() && !self.account.is_settled(self.day);
        }
        let is_late = self.day < download.days.start;
        match statement {
            None => is_late,
            Some(owner) if owner < position => is_late || download.may_be_cut_on(self.day),
            Some(owner) => is_late && self.account.downloads[owner].days.end <= download.days.start,
        }
    }

    /// Finds an older download that meets the newest on this day, with rows of its own that the
    /// newest has not corrected. Each of the two then has a part of the day.
    fn adjoining_download(&self, newest: usize) -> Option<usize> {
        let newest_days = &self.account.downloads[newest].days;
        for &older in self.others.iter().rev() {
            let days = &self.account.downloads[older].days;
            let comes_before = self.day == newest_days.start
                && days.start < self.day
                && days.end < newest_days.end;
            let comes_after = self.day == newest_days.end - 1
                && self.day == days.start
                && newest_days.start < self.day
                && newest_days.end < days.end;
            let rows = self.rows_of(older);
            if (comes_before || comes_after) && rows.all > rows.shared {
                return (self.corrected_rows(older) == 0).then_some(older);
            }
        }
        None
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
