//! Decides which days one download clearly takes from another, and asks if that is in doubt.

use super::account::Account;
use super::day::Day;
use super::download::{Download, UnsureDay};
use super::folder::Folder;
use crate::error::{Overlap, Question, Result};
use crate::value::date_of_day;

/// A correction can cancel the only row of one day. To empty more days than this is suspect.
const MOST_EMPTIED_DAYS: u64 = 1;

/// Most charges are booked within this many days of their date.
pub const USUAL_DELAY_DAYS: i32 = 7;

/// A few, such as a hotel's, take longer. This many may stand before a download's real start.
const MOST_VERY_LATE_ROWS: u64 = 3;

/// Rows that two downloads share on just one day may be late charges, which show nothing about the
/// days after it.
const FEWEST_SHARED_DAYS_BEFORE: usize = 2;

/// Among busy days, one row in this many may resemble another statement's by chance.
const ROWS_PER_CHANCE_LIKENESS: u64 = 4;

/// Two downloads of one account, of which the first owns days that the other covers too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Overlapping {
    /// The account's position among the folder's.
    pub account: usize,
    pub owner: usize,
    pub other: usize,
}

/// A day on which two downloads have rows, but no amount in common.
#[derive(Clone, Copy)]
struct UnlikeDay {
    day: i32,
    owner_rows: u64,
    /// The other's rows, but for those that the owner seems to have corrected.
    other_rows: u64,
}

/// One of a download's first days, of which it may have only the rows that were booked late.
#[derive(Clone, Copy)]
struct EarlyDay {
    day: i32,
    owner_rows: u64,
    /// The other's rows that the owner has not got in any form.
    lacking_rows: u64,
    has_correction: bool,
    has_shared_row: bool,
}

/// What the days that one download takes from another show about the two.
#[derive(Default)]
pub struct Conflict {
    owner_rows: u64,
    other_rows: u64,
    shared_rows: u64,
    /// The shared rows, and those that the owner seems to have corrected.
    alike_rows: u64,
    /// The first day on which they have an amount in common.
    first_common_day: Option<i32>,
    last_common_day: Option<i32>,
    unlike_days: Vec<UnlikeDay>,
    early_days: Vec<EarlyDay>,
    /// They differ in a way that a download cut in mid-day does not explain.
    disagree: bool,
    /// Some of the days were asked for.
    pub is_wanted: bool,
}

/// A day before which a download has only late charges.
pub struct RealStart {
    pub download: usize,
    pub day: i32,
    /// The days before it on which a row may have been cancelled instead.
    pub unsure_days: Vec<UnsureDay>,
}

impl Conflict {
    /// Returns what one day shows, once all its rows are counted.
    pub fn on(day: &Day, owner: usize, other: usize) -> Conflict {
        let owner_rows = day.rows_of(owner).all;
        let other_rows = day.rows_of(other);
        let owner_lacks_rows = other_rows.shared < other_rows.all;
        let other_lacks_rows = other_rows.shared < owner_rows;
        let other_may_be_cut = day.account.downloads[other].may_be_cut_on(day.day);
        let mut conflict = Conflict {
            owner_rows,
            other_rows: other_rows.all,
            shared_rows: other_rows.shared,
            alike_rows: other_rows.shared + day.corrected_rows(other),
            disagree: owner_lacks_rows || (other_lacks_rows && !other_may_be_cut),
            ..Conflict::default()
        };
        if is_early(day.day, &day.account.downloads[owner]) {
            conflict.early_days.push(EarlyDay {
                day: day.day,
                owner_rows,
                lacking_rows: other_rows.all - conflict.alike_rows,
                has_correction: conflict.alike_rows > other_rows.shared,
                has_shared_row: other_rows.shared > 0,
            });
        }
        if other_rows.shared + day.reworded_rows(other) > 0 {
            conflict.first_common_day = Some(day.day);
            conflict.last_common_day = Some(day.day);
        } else if owner_rows + other_rows.all > 0 {
            conflict.unlike_days.push(UnlikeDay {
                day: day.day,
                owner_rows,
                other_rows: other_rows.all - conflict.alike_rows,
            });
        }
        conflict
    }

    /// Returns what a day shows that was given back from `newer` to `older`. Neither loses a row.
    pub fn on_day_given_back(day: &Day, older: usize, newer: usize) -> Conflict {
        let shared_rows = day.rows_of(newer).shared;
        let mut early_days = Vec::new();
        if is_early(day.day, &day.account.downloads[newer]) {
            early_days.push(EarlyDay {
                day: day.day,
                owner_rows: day.rows_of(newer).all,
                lacking_rows: day.rows_of(older).all - shared_rows,
                has_correction: false,
                has_shared_row: shared_rows > 0,
            });
        }
        Conflict {
            early_days,
            owner_rows: shared_rows,
            other_rows: shared_rows,
            shared_rows,
            alike_rows: shared_rows,
            first_common_day: (shared_rows > 0).then_some(day.day),
            last_common_day: (shared_rows > 0).then_some(day.day),
            ..Conflict::default()
        }
    }

    /// Adds what other days show, whether they are earlier or later.
    pub fn add(&mut self, more: Conflict) {
        self.owner_rows += more.owner_rows;
        self.other_rows += more.other_rows;
        self.shared_rows += more.shared_rows;
        self.alike_rows += more.alike_rows;
        let first_days = [self.first_common_day, more.first_common_day];
        self.first_common_day = first_days.into_iter().flatten().min();
        self.last_common_day = self.last_common_day.max(more.last_common_day);
        self.unlike_days.extend(more.unlike_days);
        self.early_days.extend(more.early_days);
        self.disagree |= more.disagree;
        self.is_wanted |= more.is_wanted;
    }

    /// Finds that one of the two only seems to reach back into the other, through late charges.
    pub fn real_start(
        &self,
        downloads: Overlapping,
        folder: &Folder,
        account: &Account,
    ) -> Option<RealStart> {
        let owner = &account.downloads[downloads.owner];
        let other = &account.downloads[downloads.other];
        let all_rows = self.owner_rows + self.other_rows;
        if self.shared_rows > 0 || self.alike_rows * ROWS_PER_CHANCE_LIKENESS > all_rows {
            let first_common_day = self.first_common_day?;
            let mut start = self.end_of_thin_start(owner, other);
            if self.starts_late(owner, other, first_common_day) {
                start = start.max(Some(first_common_day));
            }
            let mut unsure_days = Vec::new();
            if start.is_none() && !is_said_to_replace(owner, other, folder) {
                for day in self.unproven_days(owner, other) {
                    start = Some(day + 1);
                    unsure_days.push(UnsureDay {
                        day,
                        older: downloads.other,
                    });
                }
            }
            let download = downloads.owner;
            return start.map(|day| RealStart {
                download,
                day,
                unsure_days,
            });
        }
        // Statements that are cut by posting date share no row, whichever file is the newer.
        if follows_on(owner, self.owner_rows, other) {
            Some(RealStart {
                download: downloads.owner,
                day: other.days.end,
                unsure_days: Vec::new(),
            })
        } else if follows_on(other, self.other_rows, owner) {
            Some(RealStart {
                download: downloads.other,
                day: owner.days.end,
                unsure_days: Vec::new(),
            })
        } else {
            None
        }
    }

    /// Returns whether the owner's rows before the first day in common are late charges.
    fn starts_late(&self, owner: &Download, other: &Download, first_common_day: i32) -> bool {
        let mut late_rows = 0;
        let mut threatened_rows = 0;
        for unlike in self
            .unlike_days
            .iter()
            .filter(|unlike| unlike.day < first_common_day)
        {
            late_rows += unlike.owner_rows;
            threatened_rows += unlike.other_rows;
        }
        let days_before = owner
            .days_with_rows
            .partition_point(|day| *day < first_common_day);
        // A reissue starts with the original, and a longer download well before it.
        let is_stretched = other.days.start < owner.days.start
            || (owner.days.start < other.days.start && days_before == 1);
        let delay_days = first_common_day - owner.days.start;
        let may_be_late = delay_days <= USUAL_DELAY_DAYS || late_rows <= MOST_VERY_LATE_ROWS;
        // Two cards' statements for one month end together, and have little in common.
        let days_beyond = owner.days.end - other.days.end;
        let is_next_download = days_beyond >= delay_days.min(USUAL_DELAY_DAYS);
        let is_same_account = is_next_download || self.alike_rows > threatened_rows;
        threatened_rows > 0 && is_stretched && may_be_late && is_same_account
    }

    /// Returns the day after the owner's first days, if it has only a part of their rows. A card's
    /// download starts so, since it is cut by posting date and each row bears its day of purchase.
    fn end_of_thin_start(&self, owner: &Download, other: &Download) -> Option<i32> {
        if owner.days.start <= other.days.start || owner.days.end <= other.days.end {
            return None;
        }
        let mut early_days = self.early_days.clone();
        early_days.sort_by_key(|early| early.day);
        let mut lacking_rows = 0;
        let mut owner_rows = 0;
        let mut end = None;
        for early in early_days.iter().take_while(|early| !early.has_correction) {
            lacking_rows += early.lacking_rows;
            // One row that is gone from otherwise full days has been cancelled, unless the order
            // of the rows shows that this bank books some of them late.
            let is_thin = lacking_rows > 1 && lacking_rows * 2 >= owner_rows;
            if early.lacking_rows > 0 && (is_thin || owner.is_out_of_date_order) {
                end = Some(early.day + 1);
            }
            owner_rows += early.owner_rows;
        }
        let is_next_download = owner.days.end - other.days.end >= USUAL_DELAY_DAYS;
        if is_next_download || self.alike_rows > lacking_rows {
            end
        } else {
            None
        }
    }

    /// Returns those of the owner's first days on which it lacks a row, and which nothing shows it
    /// to cover. The row may have been cancelled, or booked before the owner was cut.
    fn unproven_days(&self, owner: &Download, other: &Download) -> Vec<i32> {
        let mut days = Vec::new();
        if owner.days.start <= other.days.start || owner.days.end <= other.days.end {
            return days;
        }
        let mut early_days = self.early_days.clone();
        early_days.sort_by_key(|early| early.day);
        let mut shared_days = 0;
        for early in early_days.iter().take_while(|early| !early.has_correction) {
            let is_between_shared_rows =
                shared_days >= FEWEST_SHARED_DAYS_BEFORE && self.last_common_day >= Some(early.day);
            let is_proven = is_between_shared_rows
                || owner.proven_start.is_some_and(|start| start <= early.day);
            // On its very first day, a download removes no row anyway.
            if early.lacking_rows > 0 && early.day > owner.days.start && !is_proven {
                days.push(early.day);
            }
            shared_days += usize::from(early.has_shared_row);
        }
        // Files that have this little in common are a question instead.
        if self.doubt(owner, other).is_some() {
            days.clear();
        }
        days
    }

    /// Returns the days on which only the other has rows.
    fn emptied_days(&self) -> impl Iterator<Item = i32> {
        let emptied = self.unlike_days.iter().filter(|day| day.owner_rows == 0);
        emptied.map(|unlike| unlike.day)
    }

    fn doubt(&self, owner: &Download, other: &Download) -> Option<Overlap> {
        let emptied_days = self.emptied_days().count() as u64;
        let empties_days = emptied_days > MOST_EMPTIED_DAYS;
        // One back-dated row stretches a download over days that it knows nothing about.
        let is_stretched_by_one_row = empties_days && self.owner_rows == 1;
        let removed_rows = self.other_rows - self.alike_rows;
        if self.shared_rows == 0
            && self.owner_rows + self.other_rows > 0
            && !is_stretched_by_one_row
        {
            Some(Overlap::NothingShared)
        } else if self.shared_rows > 0
            && removed_rows >= self.alike_rows
            && self.owner_rows > self.alike_rows
        {
            Some(Overlap::LittleShared)
        } else if empties_days {
            let last_emptied = self.emptied_days().max();
            let resumes = owner
                .days_with_rows
                .iter()
                .find(|day| Some(**day) > last_emptied);
            Some(Overlap::TakesDays {
                days: emptied_days,
                resumes: resumes.map(|day| date_of_day(other.days.end.min(*day))),
            })
        } else if self.disagree && owner.is_as_old_as(other) {
            Some(Overlap::SameTime)
        } else {
            None
        }
    }

    /// Fails with a question unless the owner can safely supersede the other download, or the user
    /// has said that it does.
    pub fn check(&self, downloads: Overlapping, folder: &Folder, account: &Account) -> Result<()> {
        let owner = &account.downloads[downloads.owner];
        let other = &account.downloads[downloads.other];
        let older = folder.file_name(other.first_file()).to_owned();
        if !self.is_wanted
            || is_said_to_replace(owner, other, folder)
            || owner.states_same_as(other)
        {
            return Ok(());
        }
        let Some(reason) = self.doubt(owner, other) else {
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
}

/// Returns whether the user has said that one download replaces another.
fn is_said_to_replace(newer: &Download, older: &Download, folder: &Folder) -> bool {
    let older_name = folder.file_name(older.first_file());
    let correction = folder.correction(newer.first_file());
    correction.is_some_and(|correction| correction.replaces.iter().any(|name| name == older_name))
}

/// Returns whether a day is among a download's first. The very first may be far before the others.
fn is_early(day: i32, download: &Download) -> bool {
    let second_day = download.days_with_rows.get(1);
    second_day.is_some_and(|second_day| day < second_day + USUAL_DELAY_DAYS)
}

/// Returns whether `later` is the statement after `earlier`, with `early_rows` dated back into it.
fn follows_on(later: &Download, early_rows: u64, earlier: &Download) -> bool {
    let overlap_days = earlier.days.end - later.days.start;
    let days_before = later.days.start - earlier.days.start;
    let days_beyond = later.days.end - earlier.days.end;
    let is_usual_delay = overlap_days <= USUAL_DELAY_DAYS.min(days_before).min(days_beyond);
    let is_one_very_late_row = early_rows == 1 && later.rows > MOST_VERY_LATE_ROWS;
    overlap_days > 0
        && days_before > 0
        && days_beyond > 0
        && (is_usual_delay || is_one_very_late_row)
}
