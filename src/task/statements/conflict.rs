//! Decides whether it is safe for one download to supersede another, and asks if it is not.

use super::Fate;
use super::account::Account;
use super::day::Day;
use super::folder::Folder;
use super::record::{DayKey, RowPlace};
use crate::engine::Store;
use crate::error::{Overlap, Question, Result};
use crate::value::date_of_day;
use crate::workers::WorkerPool;

/// A correction can cancel the only row of one day. To empty more days than this is suspect.
const MOST_EMPTIED_DAYS: u64 = 1;

/// Two downloads of one account, of which the first owns days that the other covers too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Overlapping {
    /// The account's position among the folder's.
    pub account: usize,
    pub owner: usize,
    pub other: usize,
}

/// What the days that one download takes from another show about the two.
#[derive(Default)]
pub struct Conflict {
    owner_rows: u64,
    other_rows: u64,
    shared_rows: u64,
    /// The number of days on which only the other has rows.
    emptied_days: u64,
    last_emptied_day: Option<i32>,
    /// They differ in a way that a download cut in mid-day does not explain.
    disagree: bool,
}

impl Conflict {
    /// Returns what one day shows, once all its rows are counted.
    pub fn on(day: &Day, owner: usize, other: usize) -> Conflict {
        let owner_rows = day.rows_of(owner).all;
        let other_rows = day.rows_of(other);
        let is_emptied = owner_rows == 0 && other_rows.all > 0;
        let owner_lacks_rows = other_rows.shared < other_rows.all;
        let other_lacks_rows = other_rows.shared < owner_rows;
        let other_may_be_cut = day.account.downloads[other].may_be_cut_on(day.day);
        Conflict {
            owner_rows,
            other_rows: other_rows.all,
            shared_rows: other_rows.shared,
            emptied_days: u64::from(is_emptied),
            last_emptied_day: is_emptied.then_some(day.day),
            disagree: owner_lacks_rows || (other_lacks_rows && !other_may_be_cut),
        }
    }

    /// Adds what other days show, whether they are earlier or later.
    pub fn add(&mut self, more: Conflict) {
        self.owner_rows += more.owner_rows;
        self.other_rows += more.other_rows;
        self.shared_rows += more.shared_rows;
        self.emptied_days += more.emptied_days;
        self.last_emptied_day = self.last_emptied_day.max(more.last_emptied_day);
        self.disagree |= more.disagree;
    }

    fn empties_days(&self) -> bool {
        self.emptied_days > MOST_EMPTIED_DAYS
    }

    /// Returns whether the two look like downloads of different accounts.
    fn shares_nothing(&self) -> bool {
        // One back-dated row stretches a download over days that it knows nothing about.
        let is_stretched_by_one_row = self.empties_days() && self.owner_rows == 1;
        self.shared_rows == 0 && self.owner_rows + self.other_rows > 0 && !is_stretched_by_one_row
    }

    /// Fails with a question unless the owner can safely supersede the other download, or the user
    /// has said that it does. `store` has the merged rows.
    pub fn check(
        &self,
        downloads: Overlapping,
        folder: &Folder,
        account: &Account,
        store: &Store,
        pool: &WorkerPool,
    ) -> Result<()> {
        let owner = &account.downloads[downloads.owner];
        let other = &account.downloads[downloads.other];
        let older = folder.file_name(other.first_file()).to_owned();
        let correction = folder.correction(owner.first_file());
        if correction.is_some_and(|correction| correction.replaces.contains(&older)) {
            return Ok(());
        }
        let reason = if self.shares_nothing() {
            Overlap::NothingShared
        } else if self.empties_days() {
            let resumes = self.day_owner_resumes(downloads, account, store, pool)?;
            Overlap::TakesDays {
                days: self.emptied_days,
                resumes: (resumes < owner.days.end).then(|| date_of_day(resumes)),
            }
        } else if self.disagree && owner.is_as_old_as(other) {
            Overlap::SameTime
        } else {
            return Ok(());
        };
        let question = Question::Overlap {
            folder: 0,
            newer: folder.file_name(owner.first_file()).to_owned(),
            older,
            reason,
        };
        Err(question.into())
    }

    /// Returns the first day after the emptied ones on which the owner has rows, or else the day
    /// after the other download's last.
    ///
    /// Days are judged in no order, so this is looked up in the result. Only a question needs it.
    fn day_owner_resumes(
        &self,
        downloads: Overlapping,
        account: &Account,
        store: &Store,
        pool: &WorkerPool,
    ) -> Result<i32> {
        let mut resumes = account.downloads[downloads.other].days.end;
        store.each(Fate::Kept.classes(), pool, |group| {
            let key = DayKey::read(group.key);
            if Some(key.day) > self.last_emptied_day && key.account == account.name {
                let file = RowPlace::of_details(group.details).file;
                if account.part(file).download == downloads.owner {
                    resumes = resumes.min(key.day);
                }
            }
            Ok(())
        })?;
        Ok(resumes)
    }
}
