//! Uses what a bank's own formats state: the period of a file, and the balances at its ends.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::ops::{Range, RangeInclusive};

use foldhash::fast::FixedState;

use super::download::Download;
use super::folder::Folder;
use crate::error::Result;
use crate::format::bank::AccountFacts;
use crate::value::{Amount, day_of};

/// This many of a day's rows are enough to see that another file repeats it.
const MOST_ROWS_REMEMBERED: usize = 100;

/// What one file states about one account, and the rows next to its two balances.
#[derive(Debug, Clone)]
pub struct Stated {
    pub facts: AccountFacts,
    pub first: Option<EdgeDay>,
    pub last: Option<EdgeDay>,
    /// The first day with rows among those that were asked for.
    pub first_wanted: Option<EdgeDay>,
    pub sum_before_wanted: Amount,
    wanted_start: i32,
}

/// The first or the last day on which a file has rows.
#[derive(Debug, Clone, PartialEq)]
pub struct EdgeDay {
    pub day: i32,
    pub sum: Amount,
    row_hashes: Vec<u64>,
}

impl EdgeDay {
    fn new(day: i32) -> EdgeDay {
        EdgeDay {
            day,
            sum: Amount::ZERO,
            row_hashes: Vec::new(),
        }
    }

    pub fn shares_row_with(&self, other: &EdgeDay) -> bool {
        let is_shared = |hash| other.row_hashes.contains(hash);
        self.day == other.day && self.row_hashes.iter().any(is_shared)
    }
}

impl Stated {
    pub fn new(facts: AccountFacts, wanted_start: i32) -> Stated {
        Stated {
            facts,
            first: None,
            last: None,
            first_wanted: None,
            sum_before_wanted: Amount::ZERO,
            wanted_start,
        }
    }

    pub fn add_row(&mut self, day: i32, amount: Amount, identity: &[u8]) -> Result<()> {
        if self.first.as_ref().is_none_or(|first| day < first.day) {
            self.first = Some(EdgeDay::new(day));
        }
        if self.last.as_ref().is_none_or(|last| day > last.day) {
            self.last = Some(EdgeDay::new(day));
        }
        if day < self.wanted_start {
            self.sum_before_wanted = self.sum_before_wanted.plus(amount)?;
        } else if self
            .first_wanted
            .as_ref()
            .is_none_or(|first| day < first.day)
        {
            self.first_wanted = Some(EdgeDay::new(day));
        }
        let edges = [&mut self.first, &mut self.last, &mut self.first_wanted];
        for edge in edges.into_iter().flatten().filter(|edge| edge.day == day) {
            edge.sum = edge.sum.plus(amount)?;
            if edge.row_hashes.len() < MOST_ROWS_REMEMBERED {
                let hash = FixedState::default().hash_one(identity);
                edge.row_hashes.push(hash);
            }
        }
        Ok(())
    }

    pub fn days(&self) -> Option<Range<i32>> {
        let (first, last) = self.facts.period?;
        Some(day_of(first)..day_of(last) + 1)
    }

    /// Returns whether another file opens with the balance that this one closes with.
    pub fn leads_to(&self, next: &Stated) -> bool {
        self.facts.closing.is_some() && self.facts.closing == next.facts.opening
    }

    pub fn has_balances_of(&self, other: &Stated) -> bool {
        self.facts.opening == other.facts.opening && self.facts.closing == other.facts.closing
    }
}

/// Lets each of an account's downloads cover its stated period, as far as that can be trusted.
pub fn extend_to_stated_days(downloads: &mut [Download], folder: &Folder) {
    if downloads.iter().all(|download| download.stated.is_empty()) {
        return;
    }
    let row_days = RowDays::of(downloads);
    for (position, download) in downloads.iter_mut().enumerate() {
        let Some(days) = trusted_days(download, position, &row_days) else {
            continue;
        };
        let files = &download.files;
        let corrections = || files.iter().filter_map(|file| folder.correction(*file));
        if corrections().all(|correction| correction.from.is_none()) {
            download.days.start = days.start;
            download.proven_start = Some(days.start);
        }
        if corrections().all(|correction| correction.to.is_none()) {
            download.days.end = days.end;
        }
    }
}

/// The days on which an account's downloads have rows, each with the download's position.
#[derive(Default)]
struct RowDays {
    all: BTreeSet<(i32, usize)>,
    firsts: BTreeSet<(i32, usize)>,
    lasts: BTreeSet<(i32, usize)>,
}

impl RowDays {
    fn of(downloads: &[Download]) -> RowDays {
        let mut row_days = RowDays::default();
        for (position, download) in downloads.iter().enumerate() {
            let days = download.days_with_rows.iter().map(|day| (*day, position));
            row_days.firsts.extend(days.clone().next());
            row_days.lasts.extend(days.clone().next_back());
            row_days.all.extend(days);
        }
        row_days
    }
}

/// Returns, in order, the days within a range that any download but one has in a set.
fn days_of_others(
    set: &BTreeSet<(i32, usize)>,
    days: RangeInclusive<i32>,
    own: usize,
) -> impl DoubleEndedIterator<Item = i32> {
    let within = set.range((*days.start(), 0)..=(*days.end(), usize::MAX));
    within.filter_map(move |(day, download)| (*download != own).then_some(*day))
}

/// Banks state the day before a period, the day after it, or the day on which the file was made.
/// So beyond its own rows, a period stops short of the rows of its neighbours.
fn trusted_days(download: &Download, position: usize, row_days: &RowDays) -> Option<Range<i32>> {
    let periods = || download.stated.iter().filter_map(Stated::days);
    let stated_start = periods().map(|days| days.start).min()?;
    let stated_end = periods().map(|days| days.end).max()?;
    let rows = &download.days_with_rows;
    let (Some(&first), Some(&last)) = (rows.first(), rows.last()) else {
        return Some(stated_start..stated_end);
    };
    let others_in = |set, days| days_of_others(set, days, position);
    let is_anothers = |day| others_in(&row_days.all, day..=day).next().is_some();
    let mut start = stated_start + i32::from(is_anothers(stated_start));
    let mut end = stated_end - i32::from(is_anothers(stated_end - 1));
    if let Some(before) = others_in(&row_days.lasts, i32::MIN..=first).next_back() {
        start = start.max(before + 1);
    }
    if let Some(after) = others_in(&row_days.firsts, last..=i32::MAX).next() {
        end = end.min(after);
    }
    Some(start.min(first)..end.max(last + 1))
}
