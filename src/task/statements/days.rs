//! Takes the sorted rows one day of one account at a time, and finds those that several entries have.

use std::collections::BTreeMap;

use super::entries::Account;
use super::rows::{Record, day_part, split_key};
use crate::engine::{KeyRange, RecordList, Sink, Sorted, SpillFile};
use crate::error::Result;
use crate::workers::WorkerPool;

pub struct Day<'a> {
    pub name: &'a str,
    pub account: &'a Account,
    pub day: i32,
    pub owner: Option<usize>,
    /// How many rows each entry has, and how many of them the owner has too.
    rows: BTreeMap<usize, (u64, u64)>,
}

/// Equal rows of one day, each under its entry, and how many of them each entry has.
pub struct Alike<'a> {
    pub rows: RecordList<'a>,
    pub copies: Vec<(usize, u64)>,
}

impl Alike<'_> {
    pub fn copies_of(&self, entry: Option<usize>) -> u64 {
        self.copies
            .iter()
            .find(|(own, _)| Some(*own) == entry)
            .map_or(0, |(_, copies)| *copies)
    }
}

impl Day<'_> {
    pub fn of(&self, entry: usize) -> (u64, u64) {
        self.rows.get(&entry).copied().unwrap_or_default()
    }

    /// The older entry that keeps a day of which the owner has only a part.
    fn keeper(&self, owner: usize) -> Option<usize> {
        let (entries, own_rows, mut keeper) = (&self.account.entries, self.of(owner).0, owner);
        let covers =
            |entry: usize| entries[entry].is_complete && entries[entry].days.contains(&self.day);
        for (entry, (rows, shared)) in self
            .rows
            .range(..owner)
            .rev()
            .filter(|(entry, _)| covers(**entry))
        {
            if own_rows > 0 && *shared == own_rows && *rows > self.of(keeper).0 {
                keeper = *entry;
            }
            if !entries[*entry].is_edge(self.day) {
                break;
            }
        }
        Some(keeper).filter(|keeper| *keeper != owner)
    }

    /// Counts the day's rows afresh, and visits each set of equal ones.
    fn walk(
        &mut self,
        records: &RecordList,
        alike: &mut Alike,
        mut visit: impl FnMut(&Day, &Alike) -> Result<()>,
    ) -> Result<()> {
        self.rows.clear();
        let (account, mut content) = (self.account, Vec::new());
        let mut close = |alike: &mut Alike| {
            let owned = alike.copies_of(self.owner);
            for (entry, copies) in &alike.copies {
                let (all, shared) = self.rows.entry(*entry).or_default();
                (*all, *shared) = (*all + copies, *shared + owned.min(*copies));
            }
            visit(self, alike)?;
            alike.rows.clear();
            alike.copies.clear();
            Ok(())
        };
        records.cursor()?.each(|key, value| {
            if key != content {
                close(alike)?;
                key.clone_into(&mut content);
            }
            let entry = account.entry_of(Record::file_of(value));
            match alike.copies.iter_mut().find(|(known, _)| *known == entry) {
                Some((_, copies)) => *copies += 1,
                None => alike.copies.push((entry, 1)),
            }
            alike.rows.push(&entry.to_le_bytes(), value)
        })?;
        close(alike)
    }
}

/// What is done with the days of a range, in their order.
pub trait DayVisitor {
    fn rows(&mut self, day: &Day, alike: &Alike) -> Result<()>;

    /// `is_kept` says that the day's owner is an older entry than the timeline's.
    fn end(&mut self, day: &Day, is_kept: bool);
}

/// Ranges for the workers, which cut no day in two.
pub fn ranges(sorted: &Sorted) -> Result<Vec<KeyRange>> {
    let cut = |bound: Option<Vec<u8>>| bound.map(|key| day_part(&key).to_vec());
    Ok(sorted
        .ranges()?
        .into_iter()
        .map(|(from, to)| (cut(from), cut(to)))
        .collect())
}

pub fn each_day(
    sorted: &Sorted,
    range: &KeyRange,
    accounts: &BTreeMap<String, Account>,
    visitor: &mut impl DayVisitor,
    pool: &WorkerPool,
) -> Result<()> {
    let spill = SpillFile::on_disk(pool);
    let [mut records, rows] = [(); 2].map(|()| RecordList::new(&spill, pool.page_bytes()));
    let (mut alike, mut start) = (
        Alike {
            rows,
            copies: Vec::new(),
        },
        Vec::new(),
    );
    let mut close = |start: &[u8], records: &mut RecordList| {
        if records.count() > 0 {
            let (name, day) = split_key(start);
            let account = &accounts[name];
            let mut day = Day {
                name,
                account,
                day,
                owner: account.owner(day),
                rows: BTreeMap::new(),
            };
            let mut keeper = None;
            if let Some(owner) = day
                .owner
                .filter(|owner| account.entries[*owner].is_edge(day.day))
            {
                day.walk(records, &mut alike, |_, _| Ok(()))?;
                keeper = day.keeper(owner);
            }
            day.owner = keeper.or(day.owner);
            day.walk(records, &mut alike, |day, alike| visitor.rows(day, alike))?;
            visitor.end(&day, keeper.is_some());
            records.clear();
        }
        Ok(())
    };
    sorted.each_in(range, |key, value| {
        if start.is_empty() || !key.starts_with(&start) {
            close(&start, &mut records)?;
            day_part(key).clone_into(&mut start);
        }
        records.push(key, value)
    })?;
    close(&start, &mut records)
}
