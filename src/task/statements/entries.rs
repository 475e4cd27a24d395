//! Makes each account's timeline: which files are one entry, which is newer, and what they cover.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use regex_lite::Regex;

use super::files::Folder;
use super::rows::Span;
use crate::error::{Error, Result};
use crate::timeline::{Slot, Timeline};
use crate::value::day_of;

/// Copying a folder scrambles its times by about this much.
const SAME_TIME: Duration = Duration::from_secs(60);

/// One export: a file, or all the parts of one.
pub struct Entry {
    /// Its parts, in order.
    pub spans: Vec<Span>,
    pub days: Range<i32>,
    pub time: SystemTime,
    pub is_complete: bool,
    slots: Vec<Slot>,
}

impl Entry {
    pub fn is_as_old_as(&self, other: &Entry) -> bool {
        self.time
            .max(other.time)
            .duration_since(self.time.min(other.time))
            .is_ok_and(|gap| gap <= SAME_TIME)
    }

    /// A download may have been cut on its first or last day.
    pub fn is_edge(&self, day: i32) -> bool {
        day == self.days.start || day == self.days.end - 1
    }
}

pub struct Account {
    /// Oldest first.
    pub entries: Vec<Entry>,
    /// An entry's version is its position. A day that an older entry keeps has a version above all.
    timeline: Timeline<i32, (bool, usize), ()>,
    entry_of_file: foldhash::HashMap<usize, usize>,
}

impl Account {
    pub fn entry_of(&self, file: usize) -> usize {
        self.entry_of_file[&file]
    }

    pub fn owner(&self, day: i32) -> Option<usize> {
        self.timeline
            .lookup(day..day + 1)
            .first()
            .map(|piece| piece.version.1)
    }

    pub fn give_day(&mut self, day: i32, entry: usize) {
        self.timeline
            .add(day..day + 1, (true, entry), Slot::WHOLE, ())
            .expect("each day is given once");
    }

    /// The stretches of days, each with the entry that owns it.
    pub fn pieces(&self) -> Vec<(Range<i32>, usize)> {
        let pieces = self.timeline.lookup(i32::MIN..i32::MAX);
        let runs = pieces
            .chunk_by(|a, b| a.version.1 == b.version.1 && a.interval.end == b.interval.start);
        runs.map(|run| {
            (
                run[0].interval.start..run[run.len() - 1].interval.end,
                run[0].version.1,
            )
        })
        .collect()
    }
}

/// A name without its `part 2 of 3`, and the slot that this gives.
fn part_of(name: &str) -> (String, Slot) {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(\d{1,4})[ _.-]?(?:of|von)[ _.-]?(\d{1,4})").expect("the pattern is valid")
    });
    let start = name.rfind('/').map_or(0, |slash| slash + 1);
    let found = PART.captures_iter(&name[start..]).last().and_then(|found| {
        let (number, count, whole) = (
            found[1].parse::<u32>().ok()?,
            found[2].parse().ok()?,
            found.get(0)?.range(),
        );
        // In `12 of 2026` the second number is a year.
        ((1..=count).contains(&number) && count < 1000).then(|| {
            (
                format!(
                    "{}*{count}{}",
                    &name[..start + whole.start],
                    &name[start + whole.end..]
                ),
                Slot {
                    index: number - 1,
                    count,
                },
            )
        })
    });
    found.unwrap_or((name.to_owned(), Slot::WHOLE))
}

/// Each file's time, moved on where the user says that it replaces another.
fn times(folder: &Folder) -> Result<Vec<SystemTime>> {
    let mut times: Vec<_> = folder
        .files
        .iter()
        .map(|file| file.listed.modified)
        .collect();
    let position = |name: &String| {
        folder
            .files
            .binary_search_by(|file| file.listed.name.cmp(name))
            .ok()
    };
    let pairs = folder
        .options()
        .files
        .iter()
        .flat_map(|(name, correction)| {
            correction
                .replaces
                .iter()
                .filter_map(|older| position(name).zip(position(older)))
        });
    let pairs: Vec<_> = pairs.collect();
    for _ in 0..=pairs.len() {
        let before = times.clone();
        pairs.iter().for_each(|(newer, older)| {
            times[*newer] = times[*newer].max(times[*older] + 2 * SAME_TIME)
        });
        if times == before {
            return Ok(times);
        }
    }
    Err(Error::Setting(
        "the corrections say that some files replace each other".into(),
    ))
}

pub fn accounts(folder: &Folder, spans: Vec<Span>) -> Result<BTreeMap<String, Account>> {
    let (times, parts) = (
        times(folder)?,
        folder
            .files
            .iter()
            .map(|file| part_of(&file.listed.name))
            .collect::<Vec<_>>(),
    );
    let mut exports = BTreeMap::<&str, Vec<usize>>::new();
    parts
        .iter()
        .enumerate()
        .for_each(|(file, (stem, _))| exports.entry(stem).or_default().push(file));
    let mut grouped = BTreeMap::<String, BTreeMap<&str, Vec<Span>>>::new();
    spans.into_iter().for_each(|span| {
        grouped
            .entry(span.account.clone())
            .or_default()
            .entry(&parts[span.file].0)
            .or_default()
            .push(span)
    });

    let entry = |(stem, mut spans): (&str, Vec<Span>)| {
        spans.sort_by_key(|span| parts[span.file].1.index);
        let corrections = || {
            spans.iter().filter_map(|span| {
                folder
                    .options()
                    .files
                    .get(&folder.files[span.file].listed.name)
            })
        };
        let first = corrections()
            .find_map(|correction| correction.from.map(day_of))
            .or(spans.iter().map(|span| span.first).min())
            .unwrap_or(0);
        let last = corrections()
            .find_map(|correction| correction.to.map(day_of))
            .or(spans.iter().map(|span| span.last).max())
            .unwrap_or(0);
        // A part that has no rows of this account still counts towards the export.
        let (files, time) = (
            &exports[stem],
            exports[stem]
                .iter()
                .map(|file| times[*file])
                .max()
                .unwrap_or(SystemTime::UNIX_EPOCH),
        );
        Entry {
            days: first..last + 1,
            time,
            is_complete: files.len() == parts[files[0]].1.count as usize,
            slots: files.iter().map(|file| parts[*file].1).collect(),
            spans,
        }
    };
    let account = |exports: BTreeMap<&str, Vec<Span>>| {
        let mut entries: Vec<_> = exports.into_iter().map(entry).collect();
        entries.sort_by_key(|entry| entry.time);
        let mut rest = &mut entries[..];
        while let Some(oldest) = rest.first() {
            let alike;
            (alike, rest) = {
                let count = rest.partition_point(|entry| entry.is_as_old_as(oldest));
                rest.split_at_mut(count)
            };
            alike.sort_by_key(|entry| entry.spans[0].file);
        }
        let mut timeline = Timeline::new();
        for (version, entry) in entries.iter().enumerate() {
            let name = &folder.files[entry.spans[0].file].listed.name;
            let added = entry
                .slots
                .iter()
                .try_for_each(|slot| timeline.add(entry.days.clone(), (false, version), *slot, ()));
            added
                .map_err(|error| Error::file(name, format!("cannot be placed in time: {error}")))?;
        }
        let files = entries
            .iter()
            .enumerate()
            .flat_map(|(at, entry)| entry.spans.iter().map(move |span| (span.file, at)));
        Ok::<_, Error>(Account {
            entry_of_file: files.collect(),
            entries,
            timeline,
        })
    };
    grouped
        .into_iter()
        .map(|(name, exports)| Ok((name, account(exports)?)))
        .collect()
}
