//! Stores a person's work, and logs how it differs from what was stored before.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Entry, Kind, Log};
use crate::error::Result;
use crate::whole_file::{self, Document};

/// A document of decisions, notes or spares.
pub(crate) trait Work: Document + Default + Clone + PartialEq {
    /// Its fields that no person has decided, which a signature does not cover.
    const BOOKKEEPING: &[&str] = &[];

    /// Returns everything that it holds.
    fn items(&self) -> Vec<Item>;
}

/// One decision, note or spare.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Item {
    kind: Kind,
    subject: String,
    text: String,
    /// What it rests on and the log does not show. If this changes, it has been done anew.
    state: String,
}

impl Item {
    pub fn new(kind: Kind, subject: impl Into<String>, text: impl Into<String>) -> Item {
        Item {
            kind,
            subject: subject.into(),
            text: text.into(),
            state: String::new(),
        }
    }

    pub fn in_state(self, state: &str) -> Item {
        Item {
            state: state.to_owned(),
            ..self
        }
    }
}

/// Replaces the document at `path`.
#[cfg(feature = "gui")]
pub(crate) fn store<T: Work>(path: &Path, work: &T) -> Result<()> {
    edit(path, |stored: &mut T| stored.clone_from(work))
}

/// Changes the document at `path` as it is now, since someone else may have changed it too. It is
/// left alone if nothing changes, which would start a watch's next run.
pub(crate) fn edit<T: Work>(path: &Path, change: impl FnOnce(&mut T)) -> Result<()> {
    edit_and_log(path, change, |entries| entries)
}

/// Brings work to a job's new place, with the entries that say who did it and when. `combine`
/// puts it into whatever is there already.
#[cfg(feature = "gui")]
pub(crate) fn carry_over<T: Work>(
    from: &Path,
    to: &Path,
    combine: impl FnOnce(&mut T, T),
) -> Result<()> {
    let work: T = whole_file::load_or_default(from)?;
    if work == T::default() {
        return Ok(());
    }
    let line_of = |entry: &Entry| serde_json::to_string(entry).unwrap_or_default();
    // The same work may have been brought here before.
    let mut known = BTreeSet::new();
    Log::of_work(to).each(|entry| {
        known.insert(line_of(&entry));
    })?;
    let mut brought = Vec::new();
    Log::of_work(from).each(|entry| {
        // A signature is for one job, and not for its copies.
        if entry.signed.is_none() && !known.contains(&line_of(&entry)) {
            brought.push(entry);
        }
    })?;
    let change = |stored: &mut T| combine(stored, work);
    edit_and_log(to, change, |mut entries| {
        // Whoever saves the job has only removed what was there. The rest has its own entries.
        entries.retain(|entry| entry.undone);
        entries.extend(brought);
        entries
    })
}

fn edit_and_log<T: Work>(
    path: &Path,
    change: impl FnOnce(&mut T),
    choose_entries: impl FnOnce(Vec<Entry>) -> Vec<Entry>,
) -> Result<()> {
    let log = Log::of_work(path);
    // The lock covers the document too, so that the entries are in the order of its changes.
    let locked = log.lock();
    let before: T = whole_file::load_or_default(path)?;
    let mut after = before.clone();
    change(&mut after);
    if after == before {
        return Ok(());
    }
    // The work is kept even if the log cannot be written.
    whole_file::save(path, &after)?;
    locked?.append(choose_entries(differences(&before, &after)))
}

/// Returns an entry for each item that is gone, and then for each that is new.
fn differences<T: Work>(before: &T, after: &T) -> Vec<Entry> {
    // Equal rows have one name, so an item may stand several times.
    let mut gained = BTreeMap::<Item, i64>::new();
    for item in before.items() {
        *gained.entry(item).or_default() -= 1;
    }
    for item in after.items() {
        *gained.entry(item).or_default() += 1;
    }
    let mut renewed = BTreeSet::new();
    for (item, _) in gained.iter().filter(|(_, count)| **count > 0) {
        renewed.insert((item.kind, &item.subject));
    }
    // Looking up the account is slow, and one action has one time.
    let blank = Entry::now(Kind::Note);
    let mut entries = Vec::new();
    for (item, count) in &gained {
        let undone = *count < 0;
        // A note that is reworded has not been removed.
        if undone && renewed.contains(&(item.kind, &item.subject)) {
            continue;
        }
        for _ in 0..count.abs() {
            entries.push(Entry {
                kind: item.kind,
                undone,
                subject: item.subject.clone(),
                text: item.text.clone(),
                ..blank.clone()
            });
        }
    }
    entries.sort_by_key(|entry| !entry.undone);
    entries
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::subtract::Spares;

    #[test]
    fn each_change_is_logged_once_and_a_rewording_is_no_removal() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("job.spares.toml");
        let set = |entries: &[(&str, &str)]| {
            let entries = entries.iter();
            let spared = entries.map(|(entry, note)| (entry.to_string(), note.to_string()));
            edit(&path, |spares: &mut Spares| {
                spares.spared = spared.collect()
            })
            .unwrap();
        };
        set(&[("a", ""), ("b", "")]);
        set(&[("a", ""), ("b", "")]);
        set(&[("a", "Legal hold")]);
        let mut words = Vec::new();
        let log = Log::of_work(&path);
        log.each(|entry| words.push(entry.in_words())).unwrap();
        let expected = [
            "Spared a",
            "Spared b",
            "Stopped sparing b",
            "Spared a: Legal hold",
        ];
        assert_eq!(words, expected);
    }
}
