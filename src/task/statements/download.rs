//! Finds which files are parts of one download, which days it covers, and which download is newer.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use regex::Regex;

use super::chain::chain;
use super::coverage::{Coverage, OrderVotes};
use super::folder::Folder;
use super::pending::{Payment, PendingPayment};
use super::stated::{Stated, extend_to_stated_days};
use crate::error::{Result, SettingFault};
use crate::timeline::Slot;
use crate::value::day_of;

/// Copying a folder scrambles its files' times by about this much.
const SAME_TIME: Duration = Duration::from_secs(60);

/// A larger number after `of` is a year, as in `12 of 2026`.
const MOST_PARTS: u32 = 999;

/// A day on which an older download has a row that a newer one lacks, for no clear reason.
#[derive(Clone, Copy)]
pub struct UnsureDay {
    pub day: i32,
    pub older: usize,
}

/// What a bank gave at one time for one account: a file, or all the parts of one.
pub struct Download {
    /// The files that have rows of the account, in the order of their part numbers.
    pub files: Vec<usize>,
    pub days: Range<i32>,
    /// The days with booked rows, in order.
    pub days_with_rows: Vec<i32>,
    pub rows: u64,
    pub pending_rows: u64,
    pub pending: Vec<PendingPayment>,
    /// The booked rows that may be copies of the folder's pending ones.
    pub booked_like_pending: Vec<Payment>,
    /// Its balances, its posting dates or its name show that it has all rows from this day on.
    pub proven_start: Option<i32>,
    /// The days among its first that were left to an older download for want of proof.
    pub unsure_days: Vec<UnsureDay>,
    /// Whether all its parts are in the folder.
    pub is_complete: bool,
    /// What each of its files states, if all have a bank's format. Otherwise it is empty.
    pub stated: Vec<Stated>,
    pub is_newest_first: bool,
    pub is_out_of_date_order: bool,
    /// One for each part in the folder, even one that has no rows of the account.
    pub slots: Vec<Slot>,
    time: SystemTime,
}

impl Download {
    /// Returns the file by which messages name it.
    pub fn first_file(&self) -> usize {
        self.files[0]
    }

    /// Returns whether the two files' times are too close to say which is newer.
    pub fn is_as_old_as(&self, other: &Download) -> bool {
        let earlier = self.time.min(other.time);
        let later = self.time.max(other.time);
        later
            .duration_since(earlier)
            .is_ok_and(|between| between <= SAME_TIME)
    }

    /// Returns whether it has a say on a day. A download that lacks a part has none.
    pub fn covers(&self, day: i32) -> bool {
        self.days.contains(&day) && self.can_own_days()
    }

    /// Returns whether it is whole and has all the booked rows of some days.
    pub fn can_own_days(&self) -> bool {
        self.is_complete && !self.days_with_rows.is_empty() && !self.is_interim()
    }

    pub fn is_interim(&self) -> bool {
        self.stated.iter().any(|stated| stated.facts.is_interim)
    }

    /// Returns whether it is a statement without any entry.
    pub fn is_quiet(&self) -> bool {
        self.rows == 0
    }

    /// Returns whether another opens with the balance that this one closes with.
    pub fn leads_to(&self, next: &Download) -> bool {
        let ends = self.stated.last().zip(next.stated.first());
        ends.is_some_and(|(last, first)| last.leads_to(first))
    }

    /// Returns whether both are the same statements, perhaps in other words or another format.
    pub fn states_same_as(&self, other: &Download) -> bool {
        let is_same = |(own, others): (&Stated, &Stated)| {
            own.facts.closing.is_some() && own.has_balances_of(others)
        };
        self.rows == other.rows
            && self.days_with_rows == other.days_with_rows
            && !self.stated.is_empty()
            && self.stated.len() == other.stated.len()
            && self.stated.iter().zip(&other.stated).all(is_same)
    }

    /// Returns whether it says anything about which rows are pending.
    pub fn shows_state(&self) -> bool {
        self.is_complete && !self.is_interim() && !self.is_quiet()
    }

    /// Returns whether a day is its first or its last, of which it may have only some rows.
    pub fn may_be_cut_on(&self, day: i32) -> bool {
        day == self.days.start || day == self.days.end - 1
    }
}

/// Returns each account's downloads, oldest first, by the account's name.
pub fn downloads_by_account(
    folder: &Folder,
    coverages: Vec<Coverage>,
) -> Result<BTreeMap<String, Vec<Download>>> {
    let parts = Parts::of(folder)?;
    let mut by_account_and_stem: BTreeMap<String, BTreeMap<&str, Vec<Coverage>>> = BTreeMap::new();
    for coverage in coverages {
        let by_stem = by_account_and_stem
            .entry(coverage.account.clone())
            .or_default();
        let stem = &parts.names[coverage.file].stem;
        by_stem.entry(stem).or_default().push(coverage);
    }

    let mut by_account = BTreeMap::new();
    for (account, by_stem) in by_account_and_stem {
        let mut downloads = Vec::new();
        let mut whole_files = Vec::new();
        for coverages in by_stem.into_values() {
            if parts.names[coverages[0].file].slot == Slot::WHOLE {
                whole_files.extend(coverages);
            } else {
                downloads.push(parts.download(coverages, folder));
            }
        }
        for coverages in chain(whole_files, folder) {
            downloads.push(parts.download(coverages, folder));
        }
        extend_to_stated_days(&mut downloads, folder);
        sort_oldest_first(&mut downloads);
        by_account.insert(account, downloads);
    }
    Ok(by_account)
}

/// Sorts by time, and downloads that are as old as each other by name.
fn sort_oldest_first(downloads: &mut [Download]) {
    downloads.sort_by_key(|download| download.time);
    let mut start = 0;
    while let Some(oldest) = downloads.get(start) {
        let count = downloads[start..].partition_point(|later| later.is_as_old_as(oldest));
        downloads[start..start + count].sort_by_key(Download::first_file);
        start += count;
    }
}

/// What the names and the times of a folder's files say about them as parts of downloads.
struct Parts {
    /// By file.
    names: Vec<PartName>,
    /// By file.
    times: Vec<SystemTime>,
    files_by_stem: BTreeMap<String, Vec<usize>>,
}

impl Parts {
    fn of(folder: &Folder) -> Result<Parts> {
        let mut names = Vec::new();
        let mut files_by_stem: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for file in 0..folder.files.len() {
            let name = PartName::of(folder.file_name(file));
            files_by_stem
                .entry(name.stem.clone())
                .or_default()
                .push(file);
            names.push(name);
        }
        Ok(Parts {
            names,
            times: corrected_times(folder)?,
            files_by_stem,
        })
    }

    /// Makes a download of what some files have of one account. They have one stem, or are a chain.
    fn download(&self, mut coverages: Vec<Coverage>, folder: &Folder) -> Download {
        coverages.sort_by_key(|coverage| self.names[coverage.file].slot.index);
        let mut order = OrderVotes::default();
        let mut days_with_rows = BTreeSet::new();
        let mut pending = Vec::new();
        let mut booked_like_pending = Vec::new();
        for coverage in &mut coverages {
            pending.append(&mut coverage.pending);
            booked_like_pending.append(&mut coverage.booked_like_pending);
            days_with_rows.extend(&coverage.days_with_rows);
            order.add(coverage.order);
        }
        let all_parts = &self.files_by_stem[&self.names[coverages[0].file].stem];
        let slots: Vec<_> = all_parts
            .iter()
            .map(|file| self.names[*file].slot)
            .collect();
        let files: Vec<_> = coverages.iter().map(|coverage| coverage.file).collect();
        let time = all_parts
            .iter()
            .chain(&files)
            .map(|file| self.times[*file])
            .max();
        let stated: Option<Vec<_>> = coverages
            .iter_mut()
            .map(|coverage| coverage.stated.take())
            .collect();
        let first_file = coverages[0].file;
        let has_posting_dates = folder.files[first_file].layout.posting_date.is_some();
        let proven_start = if has_posting_dates || order.follows_balance() {
            days_with_rows.first().copied()
        } else {
            start_in_name(folder.file_name(first_file))
        };
        Download {
            pending,
            booked_like_pending,
            proven_start,
            unsure_days: Vec::new(),
            files,
            stated: stated.unwrap_or_default(),
            days: covered_days(&coverages, &days_with_rows, folder),
            days_with_rows: days_with_rows.into_iter().collect(),
            pending_rows: coverages.iter().map(|coverage| coverage.pending_rows).sum(),
            rows: coverages.iter().map(|coverage| coverage.rows).sum(),
            is_complete: slots.len() == slots[0].count as usize,
            is_newest_first: order.is_newest_first(),
            is_out_of_date_order: order.is_out_of_date_order(),
            slots,
            time: time.unwrap_or(SystemTime::UNIX_EPOCH),
        }
    }
}

/// Returns the days from the parts' first date to their last, unless the user has said otherwise.
fn covered_days(
    coverages: &[Coverage],
    days_with_rows: &BTreeSet<i32>,
    folder: &Folder,
) -> Range<i32> {
    let pending_day = coverages[0].first_row_day;
    let first_day = days_with_rows.first().copied().unwrap_or(pending_day);
    let last_day = days_with_rows.last().copied().unwrap_or(pending_day);
    let mut corrected_first = None;
    let mut corrected_last = None;
    for coverage in coverages {
        if let Some(correction) = folder.correction(coverage.file) {
            corrected_first = corrected_first.or(correction.from);
            corrected_last = corrected_last.or(correction.to);
        }
    }
    corrected_first.map_or(first_day, day_of)..corrected_last.map_or(last_day, day_of) + 1
}

/// Returns the first day of a period in a name, such as `2026-01-10 to 2026-02-09` or
/// `20260110_20260209`.
fn start_in_name(name: &str) -> Option<i32> {
    static PERIOD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(20\d\d)[_.-]?(\d\d)[_.-]?(\d\d)[^\d/]{1,5}20\d\d[_.-]?\d\d[_.-]?\d\d")
            .expect("the pattern is valid")
    });
    let found = PERIOD.captures(name)?;
    let start = format!("{}-{}-{}", &found[1], &found[2], &found[3]);
    start.parse().ok().map(day_of)
}

/// A file's name, taken apart at its `2 of 3`.
struct PartName {
    /// The name without the part's number. All parts of a download have the same.
    stem: String,
    slot: Slot,
}

impl PartName {
    fn of(name: &str) -> PartName {
        PartName::with_number(name).unwrap_or_else(|| PartName {
            stem: name.to_owned(),
            slot: Slot::WHOLE,
        })
    }

    fn with_number(path: &str) -> Option<PartName> {
        static NUMBER_OF_COUNT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)(\d{1,4})[ _.-]?(?:of|von)[ _.-]?(\d{1,4})")
                .expect("the pattern is valid")
        });
        let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
        let (folders, name) = path.split_at(name_start);
        let found = NUMBER_OF_COUNT.captures_iter(name).last()?;
        let number: u32 = found[1].parse().ok()?;
        let count: u32 = found[2].parse().ok()?;
        if !(1..=count).contains(&number) || count > MOST_PARTS {
            return None;
        }
        let whole = found.get(0)?;
        let before = &name[..whole.start()];
        let after = &name[whole.end()..];
        Some(PartName {
            stem: format!("{folders}{before}*{count}{after}"),
            slot: Slot {
                index: number - 1,
                count,
            },
        })
    }
}

/// The user's word that one file is a newer version of another.
struct Replacement {
    newer: usize,
    older: usize,
}

fn replacements(folder: &Folder) -> Vec<Replacement> {
    let mut replacements = Vec::new();
    for (name, correction) in &folder.options().files {
        for older_name in &correction.replaces {
            // Either file may have been archived since.
            if let Some(newer) = folder.find_file(name)
                && let Some(older) = folder.find_file(older_name)
            {
                replacements.push(Replacement { newer, older });
            }
        }
    }
    replacements
}

/// Returns each file's time, moved on until it is clearly after that of any file that it replaces.
fn corrected_times(folder: &Folder) -> Result<Vec<SystemTime>> {
    let mut times: Vec<_> = folder
        .files
        .iter()
        .map(|file| file.entry.listed.modified)
        .collect();
    let replacements = replacements(folder);
    // Each round settles one more link of every chain, so only a circle outlasts these rounds.
    for _ in 0..=replacements.len() {
        let mut has_moved = false;
        for &Replacement { newer, older } in &replacements {
            let clearly_later = times[older] + 2 * SAME_TIME;
            if times[newer] < clearly_later {
                times[newer] = clearly_later;
                has_moved = true;
            }
        }
        if !has_moved {
            return Ok(times);
        }
    }
    Err(SettingFault::FilesReplaceEachOther.into())
}
