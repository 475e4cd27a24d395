//! Tells the days that are missing from a folder from those on which nothing happened.

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::civil::Weekday;

use super::account::{Account, Piece};
use super::balance::BalanceCheck;
use super::download::Download;
use super::folder::Folder;
use crate::value::{date_of_day, day_of};

/// Only an account that has been quiet this long may have had a whole month without a row.
const DAYS_IN_LONGEST_MONTH: i32 = 31;

/// A file with rows on more days than this has a pace. If at that pace it lacks as many again, it
/// is not the whole month.
const MOST_DAYS_OF_SPARSE_FILE: i32 = 7;

/// Returns the gaps between the pieces, and those before and after them that were asked for.
pub fn find_gaps(
    account: &Account,
    pieces: &[Piece],
    check: &BalanceCheck,
    folder: &Folder,
) -> Vec<Range<i32>> {
    // A notification comes only when something has happened.
    if account.downloads.iter().all(Download::is_interim) {
        return Vec::new();
    }
    let habits = Habits::of(account);
    let explains = |days: &Range<i32>, next: usize| {
        let beside = &pieces[next.saturating_sub(1)..pieces.len().min(next + 1)];
        let is_stated = |piece: &Piece| {
            let owner = &account.downloads[piece.owner];
            !owner.is_interim() && owner.stated.iter().any(|file| file.days().is_some())
        };
        if !beside.is_empty() && beside.iter().all(is_stated) {
            days.clone()
                .all(|day| is_weekend(day) && !habits.has_weekend_rows)
        } else {
            habits.explain(days)
        }
    };
    let wanted = folder.wanted_days();
    let mut gaps = Vec::new();
    // Without a first day that was asked for, nothing is missing before the first piece.
    let mut next_start = folder.options().from.map(|_| wanted.start);
    for (position, piece) in pieces.iter().enumerate() {
        if let Some(start) = next_start {
            let days = start..piece.days.start;
            let is_explained = match check.carries_into.get(&position) {
                Some(carries_over) => *carries_over,
                None => explains(&days, position),
            };
            if !is_explained {
                gaps.push(days);
            }
        }
        next_start = Some(piece.days.end);
    }
    if let Some(start) = next_start
        && folder.options().to.is_some()
        && !explains(&(start..wanted.end), pieces.len())
    {
        gaps.push(start..wanted.end);
    }
    gaps
}

/// When an account is quiet, as its own files show.
#[derive(Default)]
struct Habits {
    /// The longest run of days without a row inside any download.
    quiet_days: i32,
    has_weekend_rows: bool,
    /// The first days of the months that have a statement of their own.
    months: BTreeSet<i32>,
}

impl Habits {
    fn of(account: &Account) -> Habits {
        let mut habits = Habits::default();
        for download in &account.downloads {
            for pair in download.days_with_rows.windows(2) {
                if download.covers(pair[0]) {
                    habits.quiet_days = habits.quiet_days.max(pair[1] - pair[0] - 1);
                }
            }
            habits.has_weekend_rows |= download.days_with_rows.iter().copied().any(is_weekend);
            if is_monthly_statement(download, account) {
                habits.months.insert(start_of_month(download.days.start));
            }
        }
        habits
    }

    /// Returns whether the account may well have had no row on these days.
    fn explain(&self, days: &Range<i32>) -> bool {
        if days.clone().all(|day| self.is_in_run_of_months(day)) {
            return true;
        }
        let next_month = start_of_next_month(days.start - 1);
        if start_of_next_month(next_month) <= days.end {
            return self.quiet_days >= DAYS_IN_LONGEST_MONTH && self.is_quiet_spell(days.clone());
        }
        if next_month < days.end {
            // One monthly statement may end with a quiet spell, and the next begin with another.
            return self.is_quiet_spell(days.start..next_month)
                && self.is_quiet_spell(next_month..days.end);
        }
        self.is_quiet_spell(days.clone())
    }

    /// Returns whether a day's month has a statement, and so has the month before or after it.
    fn is_in_run_of_months(&self, day: i32) -> bool {
        let month = start_of_month(day);
        self.months.contains(&month)
            && (self.months.contains(&start_of_month(month - 1))
                || self.months.contains(&start_of_next_month(month)))
    }

    fn is_quiet_spell(&self, mut days: Range<i32>) -> bool {
        if !self.has_weekend_rows {
            while !days.is_empty() && is_weekend(days.start) {
                days.start += 1;
            }
            while !days.is_empty() && is_weekend(days.end - 1) {
                days.end -= 1;
            }
        }
        days.end - days.start <= self.quiet_days
    }
}

/// Returns whether a download lies within one month, and has all that the folder has of that month.
fn is_monthly_statement(download: &Download, account: &Account) -> bool {
    let days = &download.days;
    let month = start_of_month(days.start)..start_of_next_month(days.start);
    if !download.can_own_days() || days.is_empty() || days.end > month.end {
        return false;
    }
    let days_with_rows = download.days_with_rows.len() as i32;
    let silent_days = (month.len() - days.len()) as i32;
    let lacking_days = days_with_rows * silent_days / days.len() as i32;
    if days_with_rows.min(lacking_days) > MOST_DAYS_OF_SPARSE_FILE {
        return false;
    }
    account.downloads.iter().all(|other| {
        let is_outside = other.days.end <= month.start || month.end <= other.days.start;
        let is_inside = days.start <= other.days.start && other.days.end <= days.end;
        is_outside || is_inside || !other.can_own_days()
    })
}

fn start_of_month(day: i32) -> i32 {
    day_of(date_of_day(day).first_of_month())
}

fn is_weekend(day: i32) -> bool {
    let weekday = date_of_day(day).weekday();
    weekday == Weekday::Saturday || weekday == Weekday::Sunday
}

fn start_of_next_month(day: i32) -> i32 {
    day_of(date_of_day(day).last_of_month()) + 1
}
