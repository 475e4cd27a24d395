//! Takes each day's rows from the download that owns it, and finds the rows that were restated.

use std::collections::{BTreeMap, BTreeSet};

use super::Fate;
use super::account::{Account, Part};
use super::agreed::agreed_rows;
use super::conflict::{Conflict, Overlapping};
use super::day::{Day, EqualRows, EqualRowsCounter};
use super::folder::Folder;
use super::merged::OriginColumns;
use super::read::ONLY_SOURCE;
use super::record::{DayKey, Record};
use crate::engine::{Judge, KeyRows, Output, RowCursor, SourceRow, StoredRow};
use crate::error::Result;
use crate::format::TypedRow;
use crate::workers::WorkerPool;

/// The note on the line of a kept row that some other download of its day lacks.
pub const NEW_ROW: &[u8] = &[1];

/// A day that goes to an older download, because the newest was cut on it.
pub struct GivenBackDay {
    /// The account's position among the folder's.
    pub account: usize,
    pub day: i32,
    pub owner: usize,
}

/// What judging some days has shown. It adds up in any order.
#[derive(Default)]
pub struct Tally {
    pub kept_rows: u64,
    pub restated_rows: u64,
    pub files_with_kept_rows: BTreeSet<usize>,
    /// The files that give late charges or pending rows, on days that they do not own.
    pub files_with_extra_rows: BTreeSet<usize>,
    pub given_back_days: Vec<GivenBackDay>,
    pub conflicts: BTreeMap<Overlapping, Conflict>,
}

impl Tally {
    pub fn add(&mut self, other: Tally) {
        self.kept_rows += other.kept_rows;
        self.restated_rows += other.restated_rows;
        self.files_with_kept_rows.extend(other.files_with_kept_rows);
        self.files_with_extra_rows
            .extend(other.files_with_extra_rows);
        self.given_back_days.extend(other.given_back_days);
        for (downloads, conflict) in other.conflicts {
            self.conflicts.entry(downloads).or_default().add(conflict);
        }
    }
}

/// Judges one day of one account at a time. Each row that it keeps becomes a group of its own.
pub struct DayJudge<'a> {
    folder: &'a Folder,
    /// In order of name.
    accounts: &'a [Account],
    origin_columns: OriginColumns,
    allows_shortcut: bool,
    pub tally: Tally,
    key: Vec<u8>,
    cells: TypedRow,
}

impl Judge for DayJudge<'_> {
    fn judge(&mut self, key: &[u8], rows: &mut KeyRows, out: &mut Output) -> Result<()> {
        let key = DayKey::read(key);
        let accounts = self.accounts;
        let account = accounts.partition_point(|account| account.name.as_str() < key.account);
        // What is done with one day may rest on others, so all of them are counted.
        let is_wanted =
            self.folder.wants_account(key.account) && self.folder.wanted_days().contains(&key.day);
        let day = match self.take_agreed_day(&accounts[account], key.day, rows, is_wanted, out)? {
            Some(day) => day,
            None => self.take_any_day(&accounts[account], key.day, rows, is_wanted, out)?,
        };
        // Even a day that was not asked for can keep a file from being overshadowed.
        if let Some(owner) = day.owner
            && day.is_given_back
        {
            self.tally.given_back_days.push(GivenBackDay {
                account,
                day: key.day,
                owner,
            });
        }
        for (downloads, mut conflict) in conflicts_on(account, &day) {
            conflict.is_wanted = is_wanted;
            self.tally
                .conflicts
                .entry(downloads)
                .or_default()
                .add(conflict);
        }
        Ok(())
    }

    fn rank(&mut self, row: SourceRow, out: &mut Vec<u8>) -> Result<()> {
        out.extend_from_slice(Record::read(row.bytes).identity);
        Ok(())
    }
}

impl<'a> DayJudge<'a> {
    pub fn new(
        folder: &'a Folder,
        accounts: &'a [Account],
        origin_columns: OriginColumns,
        pool: &WorkerPool,
    ) -> Self {
        DayJudge {
            allows_shortcut: pool.allows_shortcut,
            folder,
            accounts,
            origin_columns,
            tally: Tally::default(),
            key: Vec::new(),
            cells: TypedRow::default(),
        }
    }

    /// Takes the shortcut of [`agreed_rows`], or returns `None` and does nothing.
    fn take_agreed_day(
        &mut self,
        account: &'a Account,
        day: i32,
        rows: &KeyRows,
        is_wanted: bool,
        out: &mut Output,
    ) -> Result<Option<Day<'a>>> {
        let mut day = Day::owned_by(account.owner(day), account, day);
        let (Some(owner), Some(rows), true) = (day.owner, rows.as_slice(), self.allows_shortcut)
        else {
            return Ok(None);
        };
        let Some(kept) = agreed_rows(rows, account, owner, day.others()) else {
            return Ok(None);
        };
        day.add_agreed(kept.len() as u64);
        if !is_wanted {
            return Ok(Some(day));
        }
        self.tally.kept_rows += kept.len() as u64;
        for of_file in kept.chunk_by(|a, b| a.part.position == b.part.position) {
            self.tally
                .files_with_kept_rows
                .insert(of_file[0].record.place().file);
        }
        for row in kept {
            let details = self.start_row(&day, row.part, row.record, Fate::Kept, &[], out)?;
            out.finish_in_series(&self.key, Fate::Kept.class(), details)?;
        }
        out.end_series()?;
        Ok(Some(day))
    }

    fn take_any_day(
        &mut self,
        account: &'a Account,
        day: i32,
        rows: &mut KeyRows,
        is_wanted: bool,
        out: &mut Output,
    ) -> Result<Day<'a>> {
        rows.rank(self)?;
        let mut day = Day::new(account, day, rows)?;
        let mut counter = EqualRowsCounter::new(account, rows)?;
        let mut cursor = rows.cursor(ONLY_SOURCE)?;
        while let Some(equal_rows) = counter.count_next()? {
            day.add(equal_rows);
            let sources = Sources::of(equal_rows, &day);
            if let Some(download) = sources.adding {
                let files = &account.downloads[download].files;
                self.tally.files_with_extra_rows.extend(files);
            }
            if is_wanted {
                self.take_equal_rows(&day, equal_rows, sources, &mut cursor, out)?;
            }
        }
        Ok(day)
    }

    /// Moves the cursor past the rows of one identity, and writes those that are kept or restated.
    fn take_equal_rows(
        &mut self,
        day: &Day,
        equal_rows: &EqualRows,
        sources: Sources,
        cursor: &mut RowCursor,
        out: &mut Output,
    ) -> Result<()> {
        let mut copies_before_added = equal_rows.copies_in(sources.owner);
        let mut copies_before_restated =
            copies_before_added.max(equal_rows.copies_in(sources.adding));
        for _ in 0..equal_rows.count() {
            let ranked = cursor.current().expect("the row has been counted");
            let record = Record::read(ranked.row.bytes);
            let part = day.account.part(record.place().file);
            let download = Some(part.download);
            if download == sources.adding && copies_before_added > 0 {
                copies_before_added -= 1;
            } else if download == sources.adding
                && day.account.superseded_rows.contains(&record.place())
            {
                self.tally.restated_rows += 1;
                self.write_restated(day, part, record, out)?;
            } else if download == sources.owner || download == sources.adding {
                self.tally.kept_rows += 1;
                self.tally.files_with_kept_rows.insert(record.place().file);
                let lacks_it = |other: &usize| {
                    equal_rows.copies_in(Some(*other)) < equal_rows.copies_in(download)
                };
                let note = if day.others().iter().any(lacks_it) {
                    NEW_ROW
                } else {
                    &[]
                };
                let details = self.start_row(day, part, record, Fate::Kept, note, out)?;
                out.finish(&self.key, Fate::Kept.class(), details)?;
            } else if download == sources.restating {
                if copies_before_restated > 0 {
                    copies_before_restated -= 1;
                } else {
                    self.tally.restated_rows += 1;
                    self.write_restated(day, part, record, out)?;
                }
            }
            cursor.advance()?;
        }
        Ok(())
    }

    fn write_restated(
        &mut self,
        day: &Day,
        part: Part,
        record: Record,
        out: &mut Output,
    ) -> Result<()> {
        let details = self.start_row(day, part, record, Fate::Restated, &[], out)?;
        out.finish(&self.key, Fate::Restated.class(), details)
    }

    /// Writes a row's line, puts its group's key in `self.key`, and returns that group's details.
    #[inline]
    fn start_row<'r>(
        &mut self,
        day: &Day,
        part: Part,
        record: Record<'r>,
        fate: Fate,
        note: &[u8],
        out: &mut Output,
    ) -> Result<&'r [u8]> {
        let place = record.place();
        let body = record.body();
        self.cells.clear();
        self.cells.push_all(body.cells);
        let file_name = self.folder.file_name(place.file);
        self.origin_columns
            .write_cells(&day.account.name, file_name, place.line, &mut self.cells);
        let row = StoredRow {
            line: place.line,
            bytes: self.cells.bytes(),
        };
        out.line(fate.class(), note, [(ONLY_SOURCE, row)])?;

        self.key.clear();
        write_order_key(day, part, place.line, &mut self.key);
        Ok(body.details)
    }
}

/// Sets the day's owner against every other download that covers it.
fn conflicts_on(account: usize, day: &Day) -> Vec<(Overlapping, Conflict)> {
    let mut conflicts = Vec::new();
    let Some(owner) = day.owner else {
        return conflicts;
    };
    for &other in day.others() {
        let downloads = Overlapping {
            account,
            owner: owner.max(other),
            other: owner.min(other),
        };
        if other < owner {
            conflicts.push((downloads, Conflict::on(day, owner, other)));
        } else {
            conflicts.push((downloads, Conflict::on_day_given_back(day, owner, other)));
        }
    }
    conflicts
}

/// The downloads whose copies of one row are written.
#[derive(Clone, Copy)]
struct Sources {
    /// All its copies are kept.
    owner: Option<usize>,
    /// Its copies beyond the owner's number are kept too.
    adding: Option<usize>,
    /// Its copies beyond the kept number are restated. Several downloads may have them.
    restating: Option<usize>,
}

impl Sources {
    fn of(equal_rows: &EqualRows, day: &Day) -> Sources {
        let account = day.account;
        let restating = with_most_copies(equal_rows, |download| {
            account.downloads[download].shows_state()
        });
        if equal_rows.is_pending() {
            return Sources {
                owner: None,
                adding: with_most_copies(equal_rows, |download| {
                    account.counts_pending_rows(download, day.day)
                }),
                restating,
            };
        }
        let mut adding = with_most_copies(equal_rows, |download| day.takes_extra_rows_of(download));
        if equal_rows.copies_in(adding) <= equal_rows.copies_in(day.owner) {
            adding = None;
        }
        Sources {
            owner: day.owner,
            adding,
            restating,
        }
    }
}

/// Returns the download that has a row most often, and of several such the newest.
fn with_most_copies(equal_rows: &EqualRows, may_be: impl Fn(usize) -> bool) -> Option<usize> {
    equal_rows
        .by_download
        .iter()
        .filter(|copies| may_be(copies.download))
        .max_by_key(|copies| (copies.count, copies.download))
        .map(|copies| copies.download)
}

/// Writes a key that puts a row where it stood among those of its day, with the oldest first.
fn write_order_key(day: &Day, part: Part, line: u64, out: &mut Vec<u8>) {
    let day_key = DayKey {
        account: &day.account.name,
        day: day.day,
    };
    day_key.write(out);
    out.extend_from_slice(&(part.download as u32).to_be_bytes());
    let start = out.len();
    out.extend_from_slice(&(part.position as u16).to_be_bytes());
    out.extend_from_slice(&line.to_be_bytes());
    // Inverted, the part and the line sort backwards.
    if day.account.downloads[part.download].is_newest_first {
        for byte in &mut out[start..] {
            *byte = !*byte;
        }
    }
}
