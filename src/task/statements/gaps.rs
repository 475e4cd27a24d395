//! Tells the days that are missing from a folder from those on which nothing happened.

use std::ops::Range;

use jiff::civil::Weekday;

use super::account::{Account, Piece};
use super::balance::BalanceCheck;
use super::folder::Folder;
use crate::value::{date_of_day, day_of};

/// Only an account that has been quiet this long may have had a whole month without a row.
const DAYS_IN_LONGEST_MONTH: i32 = 31;

/// Returns the gaps between the pieces, and those before and after them that were asked for.
pub fn find_gaps(
    account: &Account,
    pieces: &[Piece],
    check: &BalanceCheck,
    folder: &Folder,
) -> Vec<Range<i32>> {
    let habits = Habits::of(account);
    let wanted = folder.wanted_days();
    let mut gaps = Vec::new();
    // Without a first day that was asked for, nothing is missing before the first piece.
    let mut next_start = folder.options().from.map(|_| wanted.start);
    for (position, piece) in pieces.iter().enumerate() {
        if let Some(start) = next_start {
            let days = start..piece.days.start;
            let is_explained = match check.carries_into.get(&position) {
                Some(carries_over) => *carries_over,
                None => habits.explain(&days),
            };
            if !is_explained {
                gaps.push(days);
            }
        }
        next_start = Some(piece.days.end);
    }
    if let Some(start) = next_start
        && folder.options().to.is_some()
        && !habits.explain(&(start..wanted.end))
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
        }
        habits
    }

    /// Returns whether the account may well have had no row on these days.
    fn explain(&self, days: &Range<i32>) -> bool {
        if days.is_empty() {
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

fn is_weekend(day: i32) -> bool {
    let weekday = date_of_day(day).weekday();
    weekday == Weekday::Saturday || weekday == Weekday::Sunday
}

fn start_of_next_month(day: i32) -> i32 {
    day_of(date_of_day(day).last_of_month()) + 1
}
