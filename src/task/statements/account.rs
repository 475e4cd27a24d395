//! One account's downloads on a timeline, which says which of them owns each day.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::conflict::USUAL_DELAY_DAYS;
use super::coverage::Coverage;
use super::download::{Download, downloads_by_account};
use super::folder::Folder;
use super::pending::find_superseded;
use super::record::RowPlace;
use super::stated::Stated;
use crate::error::{Error, FileFault, Result};
use crate::timeline::{Slot, Timeline};
use crate::value::Amount;

/// One account. Elsewhere, a download is named by its position in `downloads`.
pub struct Account {
    pub name: String,
    /// Oldest first.
    pub downloads: Vec<Download>,
    /// The download that shows the account's most recent state.
    pub latest: Option<usize>,
    /// The pending rows that another row stands for.
    pub superseded_rows: HashSet<RowPlace>,
    timeline: Timeline<i32, Version, ()>,
    parts_by_file: HashMap<usize, Part>,
    /// The opening balance that each file states, with the file.
    openings: BTreeSet<(Amount, usize)>,
    /// In order, the runs of days of which the statements have all rows, as their balances prove.
    settled_days: Vec<Range<i32>>,
}

/// What a file is to an account.
#[derive(Clone, Copy)]
pub struct Part {
    pub download: usize,
    /// The file's position among those of its download.
    pub position: usize,
}

/// A run of days with one owner.
pub struct Piece {
    pub days: Range<i32>,
    pub owner: usize,
}

/// A download's claim to some days. The highest one owns them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    rank: Rank,
    download: usize,
}

/// How strong a claim is, whatever its download's time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// A statement without entries only explains the days that nothing else has.
    Quiet,
    Interim,
    Full,
    /// The day was given back to an older download.
    GivenBack,
}

/// Returns the folder's accounts in order of name. It fails if one was asked for that it lacks.
pub fn accounts_of(folder: &Folder, coverages: Vec<Coverage>) -> Result<Vec<Account>> {
    let mut accounts = Vec::new();
    for (name, downloads) in downloads_by_account(folder, coverages)? {
        accounts.push(Account::new(name, downloads, folder)?);
    }
    if let Some(wanted) = &folder.options().only_account
        && !accounts.iter().any(|account| account.name == *wanted)
    {
        let fault = FileFault::NoSuchAccount {
            wanted: wanted.clone(),
            accounts: accounts.into_iter().map(|account| account.name).collect(),
        };
        return Err(Error::file_fault(folder.source.name(), fault));
    }
    Ok(accounts)
}

/// Returns the download that shows the account's most recent state.
fn latest_download(downloads: &[Download]) -> Option<usize> {
    let newest = downloads.iter().rfind(|download| download.shows_state())?;
    let mut latest: Option<usize> = None;
    for (position, download) in downloads.iter().enumerate() {
        // Some banks give the pending rows in a file of their own, along with the booked ones.
        if download.shows_state() && !download.can_own_days() && download.is_as_old_as(newest) {
            return Some(position);
        }
        let is_later = latest.is_none_or(|latest| {
            let latest = &downloads[latest];
            if download.days.end != latest.days.end {
                return download.days.end > latest.days.end;
            }
            // Where the times say nothing, the later download is the one with more rows booked.
            !download.is_as_old_as(latest)
                || download.rows - download.pending_rows >= latest.rows - latest.pending_rows
        });
        if download.can_own_days() && is_later {
            latest = Some(position);
        }
    }
    latest
}

/// Returns the days from each statement to the next, where that opens with its closing balance.
fn settled_days(downloads: &[Download]) -> Vec<Range<i32>> {
    let mut statements: Vec<_> = downloads.iter().collect();
    statements.retain(|download| download.is_complete && !download.is_interim());
    statements.sort_by_key(|download| (download.days.start, download.days.end));
    let chained = statements
        .windows(2)
        .filter(|pair| pair[0].leads_to(pair[1]));
    chained
        .map(|pair| pair[0].days.start..pair[1].days.start)
        .collect()
}

impl Rank {
    fn of(download: &Download) -> Rank {
        if download.is_quiet() {
            Rank::Quiet
        } else if download.is_interim() {
            Rank::Interim
        } else {
            Rank::Full
        }
    }
}

impl Account {
    pub fn new(name: String, downloads: Vec<Download>, folder: &Folder) -> Result<Account> {
        let mut account = Account {
            name,
            latest: latest_download(&downloads),
            settled_days: settled_days(&downloads),
            downloads,
            superseded_rows: HashSet::default(),
            timeline: Timeline::new(),
            parts_by_file: HashMap::default(),
            openings: BTreeSet::new(),
        };
        for download in 0..account.downloads.len() {
            account.claim_days(download, folder)?;
            account.note_files(download);
        }
        account.superseded_rows = find_superseded(&account);
        Ok(account)
    }

    fn claim_days(&mut self, position: usize, folder: &Folder) -> Result<()> {
        let download = &self.downloads[position];
        if download.days_with_rows.is_empty() && !download.is_quiet() {
            return Ok(());
        }
        let version = Version {
            rank: Rank::of(download),
            download: position,
        };
        for days in self.claimed_days(download) {
            for slot in &download.slots {
                if let Err(error) = self.timeline.add(days.clone(), version, *slot, ()) {
                    let file_name = folder.file_name(download.first_file());
                    let reason = format!("cannot be placed in time: {error}");
                    return Err(Error::file(file_name, reason));
                }
            }
        }
        Ok(())
    }

    /// Returns a download's days, but none that are settled if it is interim.
    fn claimed_days(&self, download: &Download) -> Vec<Range<i32>> {
        if !download.is_interim() {
            return vec![download.days.clone()];
        }
        let mut days: Vec<i32> = download.days.clone().collect();
        days.retain(|day| !self.is_settled(*day));
        let runs = days.chunk_by(|day, next| day + 1 == *next);
        runs.map(|run| run[0]..run[run.len() - 1] + 1).collect()
    }

    fn note_files(&mut self, download: usize) {
        let Download { files, stated, .. } = &self.downloads[download];
        for (position, file) in files.iter().enumerate() {
            self.parts_by_file
                .insert(*file, Part { download, position });
            if let Some(opening) = stated.get(position).and_then(|stated| stated.facts.opening) {
                self.openings.insert((opening, *file));
            }
        }
    }

    /// Returns whether the balances prove that the statements have all rows of a day.
    pub fn is_settled(&self, day: i32) -> bool {
        let position = self.settled_days.partition_point(|days| days.end <= day);
        let days = self.settled_days.get(position);
        days.is_some_and(|days| days.contains(&day))
    }

    /// Returns the complete downloads that show a more recent state of the account than this one.
    pub fn downloads_after(&self, position: usize) -> impl Iterator<Item = &Download> {
        let recency = |position: usize| {
            (
                self.latest == Some(position),
                self.downloads[position].days.end,
                position,
            )
        };
        (0..self.downloads.len())
            .filter(move |other| recency(*other) > recency(position))
            .map(|other| &self.downloads[other])
            .filter(|download| download.shows_state())
    }

    /// Returns whether a download's pending rows of a day count, since no later one speaks for it.
    pub fn counts_pending_rows(&self, position: usize, day: i32) -> bool {
        let download = &self.downloads[position];
        let speaks_for_day = |later: &Download| {
            // A file of only pending rows is the whole list of them at its time.
            let is_list = !later.can_own_days() || !download.can_own_days();
            // A pending row may bear the day on which the bank expects to book it.
            is_list || (later.days.start..later.days.end + USUAL_DELAY_DAYS).contains(&day)
        };
        download.is_complete && !self.downloads_after(position).any(speaks_for_day)
    }

    /// Returns what a file is to the account, of which it must have rows.
    #[inline]
    pub fn part(&self, file: usize) -> Part {
        self.parts_by_file[&file]
    }

    /// Returns what a file states about the account, if it has a bank's format.
    pub fn stated_by(&self, file: usize) -> Option<&Stated> {
        let part = self.parts_by_file.get(&file)?;
        self.downloads[part.download].stated.get(part.position)
    }

    /// Returns whether another file opens with the balance that this one closes with.
    pub fn has_file_after(&self, file: usize) -> bool {
        let Some(closing) = self.stated_by(file).and_then(|stated| stated.facts.closing) else {
            return false;
        };
        let mut opening_so = self.openings.range((closing, 0)..=(closing, usize::MAX));
        opening_so.any(|(_, other)| *other != file)
    }

    /// Returns whether another file closes with the balance that this one opens with.
    pub fn has_file_before(&self, file: usize) -> bool {
        let Some(stated) = self.stated_by(file) else {
            return false;
        };
        let others = self.parts_by_file.keys().filter(|other| **other != file);
        others
            .filter_map(|other| self.stated_by(*other))
            .any(|before| before.leads_to(stated))
    }

    pub fn has_file(&self, file: usize) -> bool {
        self.parts_by_file.contains_key(&file)
    }

    /// Returns the download that owns a day, unless no complete one covers it.
    pub fn owner(&self, day: i32) -> Option<usize> {
        let visible = self.timeline.lookup(day..day + 1);
        visible.first().map(|claim| claim.version.download)
    }

    /// Makes an older download the owner of a day on which the newest was cut.
    pub fn give_back(&mut self, day: i32, download: usize) {
        let version = Version {
            rank: Rank::GivenBack,
            download,
        };
        self.timeline
            .add(day..day + 1, version, Slot::WHOLE, ())
            .expect("each day is given back once");
    }

    /// Returns the pieces in time order.
    pub fn pieces(&self) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = Vec::new();
        for claim in self.timeline.lookup(i32::MIN..i32::MAX) {
            let owner = claim.version.download;
            let days = claim.interval.clone();
            match pieces.last_mut() {
                Some(last) if last.owner == owner && last.days.end == days.start => {
                    last.days.end = days.end;
                }
                _ => pieces.push(Piece { days, owner }),
            }
        }
        pieces
    }
}
