//! Uses what a bank's own formats state: the period of a file, and the balances at its ends.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;

use super::coverage::Coverage;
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

    /// Returns whether two files may both have the same rows, which come to nothing. Their balances
    /// would then chain although they overlap.
    fn is_repeated_by(&self, next: &EdgeDay) -> bool {
        let is_shared = |hash| next.row_hashes.contains(hash);
        (self.sum.is_zero() || next.sum.is_zero()) && self.row_hashes.iter().any(is_shared)
    }
}

impl Stated {
    pub fn new(facts: AccountFacts) -> Stated {
        Stated {
            facts,
            first: None,
            last: None,
        }
    }

    pub fn add_row(&mut self, day: i32, amount: Amount, identity: &[u8]) -> Result<()> {
        if self.first.as_ref().is_none_or(|first| day < first.day) {
            self.first = Some(EdgeDay::new(day));
        }
        if self.last.as_ref().is_none_or(|last| day > last.day) {
            self.last = Some(EdgeDay::new(day));
        }
        let edges = self.first.iter_mut().chain(&mut self.last);
        for edge in edges.filter(|edge| edge.day == day) {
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

    fn is_copy_of(&self, other: &Stated) -> bool {
        self.first == other.first
            && self.last == other.last
            && self.facts.opening == other.facts.opening
            && self.facts.closing == other.facts.closing
    }
}

/// Returns whether `next` has the rows that were booked after those of `file`, on a day of both.
fn goes_on_in(file: &Coverage, next: &Coverage, folder: &Folder) -> bool {
    let (Some(stated), Some(next)) = (&file.stated, &next.stated) else {
        return false;
    };
    let (Some(last), Some(first)) = (&stated.last, &next.first) else {
        return false;
    };
    // The pages of one statement need not be in order of date.
    let is_page = folder.files[file.file].open_end.is_some();
    (last.day == first.day || (is_page && last.day > first.day))
        && !stated.facts.is_interim
        && !next.facts.is_interim
        && stated.leads_to(next)
        && !last.is_repeated_by(first)
}

/// Groups one account's whole files into downloads, each with its files in order of booking.
///
/// Files that share a day are one download if their balances chain.
pub fn chain(files: Vec<Coverage>, folder: &Folder) -> Vec<Vec<Coverage>> {
    let mut downloads = Vec::new();
    let mut unchained: Vec<Coverage> = Vec::new();
    for mut file in files {
        let Some(stated) = file.stated.as_ref().filter(|stated| stated.first.is_some()) else {
            downloads.push(vec![file]);
            continue;
        };
        let copy = unchained.iter_mut().find(|other| {
            let is_same = |other: &Stated| other.is_copy_of(stated);
            other.rows == file.rows && other.stated.as_ref().is_some_and(is_same)
        });
        let Some(copy) = copy else {
            unchained.push(file);
            continue;
        };
        // Of a file that was downloaded twice, the newer copy is a link.
        let time_of = |coverage: &Coverage| folder.files[coverage.file].entry.listed.modified;
        if time_of(&file) > time_of(copy) {
            std::mem::swap(copy, &mut file);
        }
        downloads.push(vec![file]);
    }
    while !unchained.is_empty() {
        let mut links = vec![unchained.remove(0)];
        while let Some(next) =
            (unchained.iter()).position(|next| goes_on_in(&links[links.len() - 1], next, folder))
        {
            links.push(unchained.remove(next));
        }
        while let Some(before) =
            (unchained.iter()).position(|before| goes_on_in(before, &links[0], folder))
        {
            links.insert(0, unchained.remove(before));
        }
        downloads.push(links);
    }
    downloads
}

/// Lets each of an account's downloads cover its stated period, as far as that can be trusted.
pub fn extend_to_stated_days(downloads: &mut [Download], folder: &Folder) {
    for position in 0..downloads.len() {
        let Some(days) = trusted_days(position, downloads) else {
            continue;
        };
        let download = &mut downloads[position];
        let corrections = || {
            download
                .files
                .iter()
                .filter_map(|file| folder.correction(*file))
        };
        if corrections().all(|correction| correction.from.is_none()) {
            download.days.start = days.start;
            download.proven_start = Some(days.start);
        }
        if corrections().all(|correction| correction.to.is_none()) {
            download.days.end = days.end;
        }
    }
}

/// Banks state the day before a period, the day after it, or the day on which the file was made.
/// So beyond its own rows, a period stops short of the rows of its neighbours.
fn trusted_days(position: usize, downloads: &[Download]) -> Option<Range<i32>> {
    let download = &downloads[position];
    let periods = || download.stated.iter().filter_map(Stated::days);
    let stated_start = periods().map(|days| days.start).min()?;
    let stated_end = periods().map(|days| days.end).max()?;
    let rows = &download.days_with_rows;
    let (Some(&first), Some(&last)) = (rows.first(), rows.last()) else {
        return Some(stated_start..stated_end);
    };
    let (mut start, mut end) = (stated_start, stated_end);
    for other in downloads[..position]
        .iter()
        .chain(&downloads[position + 1..])
    {
        let others = &other.days_with_rows;
        if let Some(&before) = others.last().filter(|day| **day <= first) {
            start = start.max(before + 1);
        }
        if let Some(&after) = others.first().filter(|day| **day >= last) {
            end = end.min(after);
        }
        if others.binary_search(&stated_start).is_ok() {
            start = start.max(stated_start + 1);
        }
        if others.binary_search(&(stated_end - 1)).is_ok() {
            end = end.min(stated_end - 1);
        }
    }
    Some(start.min(first)..end.max(last + 1))
}
