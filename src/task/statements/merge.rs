//! Takes each day's rows from the entry that owns it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Fate;
use super::conflict::{Conflict, question};
use super::days::{self, Alike, Day, DayVisitor};
use super::entries::Account;
use super::files::Folder;
use super::rows::{Record, start_key};
use crate::engine::{GroupWriter, SortWriter, Sorted, Sorter, Store, StoredRow, wire};
use crate::error::{Error, Result};
use crate::format::write_cells;
use crate::value::words::listed;
use crate::workers::WorkerPool;

#[derive(Default)]
pub struct Counts {
    pub kept: u64,
    pub restated: u64,
}

/// What one range of days has shown.
#[derive(Default)]
struct Findings {
    counts: Counts,
    /// The account, the day, and the older entry that keeps it.
    kept_days: Vec<(String, i32, usize)>,
    /// By account, owner and other entry.
    conflicts: BTreeMap<(String, usize, usize), Conflict>,
}

struct Taker<'a> {
    folder: &'a Folder,
    days: Range<i32>,
    shows_account: bool,
    sink: SortWriter<'a>,
    out: GroupWriter<'a>,
    key: Vec<u8>,
    cells: Vec<u8>,
    findings: Findings,
}

impl Taker<'_> {
    fn wants(&self, day: &Day) -> bool {
        self.days.contains(&day.day)
            && self
                .folder
                .options()
                .only_account
                .as_ref()
                .is_none_or(|only| only == day.name)
    }

    /// Its key puts the row where it stood among those of its day.
    fn take(&mut self, day: &Day, entry: usize, value: &[u8], fate: Fate) -> Result<()> {
        let (record, spans, counts) = (
            Record::read(value),
            &day.account.entries[entry].spans,
            &mut self.findings.counts,
        );
        *if fate == Fate::Kept {
            &mut counts.kept
        } else {
            &mut counts.restated
        } += 1;
        let place = (spans
            .iter()
            .position(|span| span.file == record.file)
            .unwrap_or(0) as u64)
            << 40
            | record.line;
        let direction = spans.iter().fold([0; 2], |all, span| {
            [all[0] + span.direction[0], all[1] + span.direction[1]]
        });
        start_key(day.name, day.day, &mut self.key);
        self.key.extend((entry as u32).to_be_bytes());
        self.key
            .extend((if direction < [0, 0] { !place } else { place }).to_be_bytes());
        record.cells.clone_into(&mut self.cells);
        let mut line = itoa::Buffer::new();
        let origin = [
            day.name,
            &self.folder.files[record.file].listed.name,
            line.format(record.line),
        ];
        self.cells.push(b',');
        write_cells(
            origin[usize::from(!self.shows_account)..].iter(),
            &mut self.cells,
        );
        self.out.line(
            0,
            &[],
            [(
                0,
                StoredRow {
                    line: record.line,
                    bytes: &self.cells,
                },
            )],
        )?;
        self.out.finish(
            &self.key,
            fate as u8,
            &value[..value.len() - record.cells.len()],
            &mut self.sink,
        )
    }
}

impl DayVisitor for Taker<'_> {
    fn rows(&mut self, day: &Day, alike: &Alike) -> Result<()> {
        if !self.wants(day) {
            return Ok(());
        }
        // A row that several older files have is restated once.
        let complete = alike
            .copies
            .iter()
            .filter(|(entry, _)| day.account.entries[*entry].is_complete);
        let fullest = complete
            .max_by_key(|(entry, copies)| (*copies, *entry))
            .map(|(entry, _)| *entry);
        let (owned, mut seen) = (alike.copies_of(day.owner), 0);
        alike.rows.cursor()?.each(|entry, value| {
            let entry = wire::word(entry) as usize;
            seen += u64::from(Some(entry) == fullest);
            match Some(entry) == day.owner {
                true => self.take(day, entry, value, Fate::Kept),
                false if seen > owned && Some(entry) == fullest => {
                    self.take(day, entry, value, Fate::Restated)
                }
                false => Ok(()),
            }
        })
    }

    fn end(&mut self, day: &Day, is_kept: bool) {
        let Some(owner) = day.owner else { return };
        self.findings
            .kept_days
            .extend(is_kept.then(|| (day.name.to_owned(), day.day, owner)));
        for (other, entry) in day.account.entries.iter().enumerate() {
            if other != owner
                && entry.is_complete
                && entry.days.contains(&day.day)
                && self.wants(day)
            {
                let conflict = self
                    .findings
                    .conflicts
                    .entry((day.name.to_owned(), owner, other))
                    .or_default();
                conflict.add(Conflict::on(day, owner, other));
            }
        }
    }
}

pub fn merge(
    folder: &Folder,
    accounts: &mut BTreeMap<String, Account>,
    sorted: &Sorted,
    shows_account: bool,
    pool: &WorkerPool,
) -> Result<(Store, Counts)> {
    let options = folder.options();
    if let Some(name) = options
        .only_account
        .as_ref()
        .filter(|name| !accounts.contains_key(*name))
    {
        return Err(Error::file(
            folder.source.name(),
            format!(
                "has no account \"{name}\". Its accounts are: {}",
                listed(&accounts.keys().collect::<Vec<_>>())
            ),
        ));
    }
    pool.control.begin("Merging", sorted.bytes(), 0.7..0.9);
    let (spill, sorter) = (Store::new_spill_file(pool), Sorter::new(pool));
    let found = pool.map(days::ranges(sorted)?.into_iter(), |range| {
        let mut taker = Taker {
            folder,
            days: folder.days(),
            shows_account,
            sink: sorter.writer(),
            out: GroupWriter::new(&spill, pool.page_bytes()),
            key: Vec::new(),
            cells: Vec::new(),
            findings: Findings::default(),
        };
        days::each_day(sorted, &range, accounts, &mut taker, pool)?;
        taker.sink.flush().map(|()| taker.findings)
    })?;
    let Findings {
        mut counts,
        mut conflicts,
        ..
    } = Findings::default();
    for findings in found {
        (counts.kept, counts.restated) = (
            counts.kept + findings.counts.kept,
            counts.restated + findings.counts.restated,
        );
        for (account, day, keeper) in findings.kept_days {
            accounts
                .entry(account)
                .and_modify(|account| account.give_day(day, keeper));
        }
        findings
            .conflicts
            .into_iter()
            .for_each(|(rivals, later)| conflicts.entry(rivals).or_default().add(later));
    }
    for ((account, owner, other), conflict) in &conflicts {
        question(folder, &accounts[account], *owner, *other, conflict)?;
    }
    Ok((Store::from_sorter(sorter, spill, pool)?, counts))
}
