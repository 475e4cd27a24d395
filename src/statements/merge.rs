//! Goes through the days, decides who owns each, and takes its rows.

use std::collections::BTreeMap;

use super::Fate;
use super::entries::Account;
use super::files::Folder;
use super::rows::{Record, split_key, start_key};
use crate::control::Crew;
use crate::engine::{GroupWriter, Shelf, Sink, Sorted, Sorter, Store, StoredRow, Tape};
use crate::error::{Error, Overlap, Question, Result};
use crate::source::write_cells;
use crate::value::words::listed;
use crate::value::{date_of_day, day_of};

/// How many rows each entry has on one day, and how many of them the owner has too.
#[derive(Default)]
struct Day {
    account: String,
    day: i32,
    owner: Option<usize>,
    rows: BTreeMap<usize, (u64, u64)>,
}

impl Day {
    fn of(&self, entry: usize) -> (u64, u64) {
        self.rows.get(&entry).copied().unwrap_or_default()
    }
}

/// Equal rows of one day, and how many of them each entry has.
struct Alike<'a> {
    rows: Tape<'a>,
    copies: Vec<(usize, u64)>,
}

/// Calls `rows` for each set of equal rows, and `day` at the end of each day.
fn walk(
    sorted: &Sorted,
    accounts: &BTreeMap<String, Account>,
    crew: &Crew,
    mut rows: impl FnMut(&Day, &Alike) -> Result<()>,
    mut day: impl FnMut(&Day),
) -> Result<()> {
    let shelf = Shelf::new(crew, 0);
    let (mut today, mut alike, mut key) =
        (None::<Day>, Alike { rows: Tape::new(&shelf, crew.page_bytes()), copies: Vec::new() }, Vec::new());
    let mut entry_of = foldhash::HashMap::default();
    let mut close = |today: &mut Day, alike: &mut Alike| {
        let owned = alike.copies.iter().find(|(entry, _)| Some(*entry) == today.owner).map_or(0, |(_, copies)| *copies);
        for (entry, copies) in &alike.copies {
            let (all, shared) = today.rows.entry(*entry).or_default();
            (*all, *shared) = (*all + copies, *shared + owned.min(*copies));
        }
        rows(today, alike).map(|()| (alike.rows.clear(), alike.copies.clear()))
    };
    sorted.each(|next, value| {
        if next != key {
            today.as_mut().map(|today| close(today, &mut alike)).transpose()?;
            next.clone_into(&mut key);
            let (account, number) = split_key(next);
            if today.as_ref().is_none_or(|today| today.account != account) {
                entry_of = accounts[account]
                    .entries
                    .iter()
                    .enumerate()
                    .flat_map(|(at, entry)| entry.spans.iter().map(move |span| (span.file, at)))
                    .collect();
            }
            if today.as_ref().is_none_or(|today| (today.account.as_str(), today.day) != (account, number)) {
                today
                    .replace(Day {
                        account: account.to_owned(),
                        day: number,
                        owner: accounts[account].owner(number),
                        ..Day::default()
                    })
                    .inspect(&mut day);
            }
        }
        let entry = entry_of[&Record::read(value).file];
        match alike.copies.iter_mut().find(|(known, _)| *known == entry) {
            Some((_, copies)) => *copies += 1,
            None => alike.copies.push((entry, 1)),
        }
        alike.rows.push(&entry.to_le_bytes(), value)
    })?;
    today.map_or(Ok(()), |mut today| close(&mut today, &mut alike).map(|_| day(&today)))
}

/// The older entry that keeps a day of which the owner has only a part.
fn keeper(day: &Day, account: &Account) -> Option<usize> {
    let owner = day.owner.filter(|owner| account.entries[*owner].is_edge(day.day))?;
    let (own_rows, mut keeper) = (day.of(owner).0, owner);
    for (entry, (rows, shared)) in
        day.rows.range(..owner).rev().filter(|(entry, _)| {
            account.entries[**entry].is_complete && account.entries[**entry].days.contains(&day.day)
        })
    {
        if own_rows > 0 && *shared == own_rows && *rows > day.of(keeper).0 {
            keeper = *entry;
        }
        if !account.entries[*entry].is_edge(day.day) {
            break;
        }
    }
    Some(keeper).filter(|keeper| *keeper != owner)
}

/// What the days that one entry takes from another show about the two.
#[derive(Default)]
struct Rivalry {
    /// The rows of the owner, of the other, and those that both have.
    rows: [u64; 3],
    /// The days on which only the other has rows.
    emptied: u64,
    /// The first day after the last of those on which the owner has rows.
    resumes: Option<i32>,
    disagree: bool,
}

#[derive(Default)]
pub struct Counts {
    pub kept: u64,
    pub restated: u64,
}

pub fn merge(
    folder: &Folder,
    accounts: &mut BTreeMap<String, Account>,
    sorted: &Sorted,
    shows_account: bool,
    crew: &Crew,
) -> Result<(Store, Counts)> {
    crew.control.begin("Merging", 2 * sorted.bytes(), 0.7..0.9);
    let mut kept_days = Vec::new();
    walk(
        sorted,
        accounts,
        crew,
        |_, _| Ok(()),
        |day| {
            kept_days.extend(keeper(day, &accounts[&day.account]).map(|keeper| (day.account.clone(), day.day, keeper)))
        },
    )?;
    for (account, day, keeper) in kept_days {
        accounts.entry(account).and_modify(|account| account.give_day(day, keeper));
    }

    let (accounts, options) = (&*accounts, folder.options());
    let wanted = options.from.map_or(i32::MIN, day_of)..=options.to.map_or(i32::MAX, day_of);
    if let Some(name) = options.only_account.as_ref().filter(|name| !accounts.contains_key(*name)) {
        return Err(Error::file(
            folder.source.name(),
            format!("has no account \"{name}\". Its accounts are: {}", listed(&accounts.keys().collect::<Vec<_>>())),
        ));
    }
    let is_wanted =
        |day: &Day| wanted.contains(&day.day) && options.only_account.as_ref().is_none_or(|only| *only == day.account);
    let (shelf, sorter, mut counts) = (Store::new_shelf(crew), Sorter::new(crew), Counts::default());
    let (mut sink, mut out, mut key, mut cells) =
        (sorter.writer(), GroupWriter::new(&shelf, crew.page_bytes()), Vec::new(), Vec::new());
    let take_rows = |day: &Day, alike: &Alike| {
        let entries = &accounts[&day.account].entries;
        let owned = alike.copies.iter().find(|(entry, _)| Some(*entry) == day.owner).map_or(0, |(_, copies)| *copies);
        // A row that several older files have is restated once.
        let fullest = alike
            .copies
            .iter()
            .filter(|(entry, _)| entries[*entry].is_complete)
            .max_by_key(|(entry, copies)| (*copies, *entry));
        let mut seen = 0;
        alike.rows.cursor()?.each(|entry, value| {
            let (entry, record) = (crate::engine::wire::word(entry) as usize, Record::read(value));
            seen += u64::from(fullest.is_some_and(|(fullest, _)| *fullest == entry));
            let fate = match Some(entry) == day.owner {
                _ if !is_wanted(day) => return Ok(()),
                true => Fate::Kept,
                false if seen > owned && fullest.is_some_and(|(fullest, _)| *fullest == entry) => Fate::Restated,
                false => return Ok(()),
            };
            *if fate == Fate::Kept { &mut counts.kept } else { &mut counts.restated } += 1;
            let spans = &entries[entry].spans;
            let place =
                (spans.iter().position(|span| span.file == record.file).unwrap_or(0) as u64) << 40 | record.line;
            let direction =
                spans.iter().fold([0; 2], |all, span| [all[0] + span.direction[0], all[1] + span.direction[1]]);
            start_key(&day.account, day.day, &mut key);
            key.extend(
                (entry as u32)
                    .to_be_bytes()
                    .into_iter()
                    .chain((if direction < [0, 0] { !place } else { place }).to_be_bytes()),
            );
            record.cells.clone_into(&mut cells);
            let origin = ["", &day.account, &folder.files[record.file].listed.name, &record.line.to_string()];
            write_cells(
                origin.into_iter().enumerate().filter(|(at, _)| shows_account || *at != 1).map(|(_, cell)| cell),
                &mut cells,
            );
            out.line(0, &[], [(0, StoredRow { line: record.line, bytes: &cells })])?;
            out.finish(&key, fate as u8, &value[..value.len() - record.cells.len()], &mut sink)
        })
    };
    let mut rivalries = BTreeMap::<(String, usize, usize), Rivalry>::new();
    let weigh_day = |day: &Day| {
        let (Some(owner), entries) = (day.owner.filter(|_| is_wanted(day)), &accounts[&day.account].entries) else {
            return;
        };
        for (other, entry) in entries
            .iter()
            .enumerate()
            .filter(|(other, entry)| *other != owner && entry.is_complete && entry.days.contains(&day.day))
        {
            let (rivalry, own_rows, (rows, shared)) =
                (rivalries.entry((day.account.clone(), owner, other)).or_default(), day.of(owner).0, day.of(other));
            rivalry.rows = [rivalry.rows[0] + own_rows, rivalry.rows[1] + rows, rivalry.rows[2] + shared];
            rivalry.emptied += u64::from(own_rows == 0 && rows > 0);
            rivalry.resumes =
                if own_rows == 0 && rows > 0 { None } else { rivalry.resumes.or((own_rows > 0).then_some(day.day)) };
            rivalry.disagree |= shared < rows || (shared < own_rows && !entry.is_edge(day.day));
        }
    };
    walk(sorted, accounts, crew, take_rows, weigh_day)?;
    rivalries.iter().try_for_each(|((account, owner, other), rivalry)| {
        question(folder, &accounts[account], *owner, *other, rivalry)
    })?;
    sink.flush()?;
    drop((sink, out));
    Ok((Store::from_sorter(sorter, shelf, crew)?, counts))
}

/// Fails if it is not safe for `owner` to supersede `other`, unless the user has said that it does.
fn question(folder: &Folder, account: &Account, owner: usize, other: usize, rivalry: &Rivalry) -> Result<()> {
    let (owner, other) = (&account.entries[owner], &account.entries[other]);
    let [newer, older] = [owner, other].map(|entry| folder.files[entry.spans[0].file].listed.name.clone());
    let reason = match rivalry.rows {
        _ if folder.options().files.get(&newer).is_some_and(|correction| correction.replaces.contains(&older)) => {
            return Ok(());
        }
        [own, others, 0] if own + others > 0 && !(rivalry.emptied > 1 && own == 1) => Overlap::NothingShared,
        _ if rivalry.emptied > 1 => {
            let resumes = rivalry.resumes.unwrap_or(other.days.end);
            Overlap::TakesDays {
                days: rivalry.emptied,
                resumes: (resumes < owner.days.end).then(|| date_of_day(resumes)),
            }
        }
        _ if rivalry.disagree && owner.is_as_old_as(other) => Overlap::SameTime,
        _ => return Ok(()),
    };
    Err(Question::Overlap { folder: 0, newer, older, reason }.into())
}
