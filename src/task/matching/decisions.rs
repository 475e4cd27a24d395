//! What a user has decided by hand.
//!
//! A decision names a row by what it holds ([`Item::name`]) and not by its line, so that it still
//! applies when a file is exported again. Equal rows have one name, which may stand several times.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::books::BookSample;
#[cfg(feature = "gui")]
use super::browse::ItemRow;
use super::item::Item;
use super::lessons::{Lesson, Lessons};
#[cfg(feature = "gui")]
use super::lost::{LostDecision, Subject};
use crate::whole_file::Document;
use crate::work_log::{self, Kind, Work};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Decisions {
    /// The names of the rows of each match by hand.
    matches: Vec<Vec<String>>,
    /// The names of the rows that no pass may touch.
    apart: Vec<String>,
    /// By the name of the row.
    notes: BTreeMap<String, Note>,
    /// Unlike the rest, these apply to the rows of any month.
    #[serde(skip_serializing_if = "Lessons::is_empty")]
    lessons: Lessons,
    /// The rows that these were made on, by which an unsaved job finds them again.
    #[serde(skip_serializing_if = "BookSample::is_empty")]
    pub books: BookSample,
}

impl Document for Decisions {
    const VERSION: u32 = 2;

    #[cfg(feature = "gui")]
    fn store(&self, path: &std::path::Path) -> crate::error::Result<()> {
        work_log::store(path, self)
    }
}

impl Work for Decisions {
    const BOOKKEEPING: &[&str] = &["books"];

    fn items(&self) -> Vec<work_log::Item> {
        use work_log::Item;
        let mut items = Vec::new();
        for names in &self.matches {
            let rows: Vec<_> = names.iter().map(|name| name_in_log(name)).collect();
            items.push(Item::new(Kind::Match, rows.join(" with "), ""));
        }
        for name in &self.apart {
            items.push(Item::new(Kind::Apart, name_in_log(name), ""));
        }
        for (name, Note { category, note }) in &self.notes {
            let text = match (category.is_empty(), note.is_empty()) {
                (false, false) => format!("{category}. {note}"),
                _ => format!("{category}{note}"),
            };
            items.push(Item::new(Kind::Note, name_in_log(name), text));
        }
        for lesson in self.lessons() {
            let verb = if lesson.is_match {
                "goes"
            } else {
                "does not go"
            };
            let taught = format!("\"{}\" {verb} with \"{}\"", lesson.bank, lesson.ledger);
            items.push(Item::new(Kind::Lesson, taught, ""));
        }
        items
    }
}

/// Returns a row's name for people to read, as in `bank 2026-03-31 4.12 interest earned`.
fn name_in_log(name: &str) -> String {
    let parts: Vec<_> = name.split('|').filter(|part| !part.is_empty()).collect();
    parts.join(" ")
}

/// What a user has written about an open item, or about the rows of an amount break.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Note {
    pub category: String,
    pub note: String,
}

/// What becomes of the items that decisions name.
#[derive(Default)]
pub(super) struct Followed<'a> {
    pub matches: Vec<Vec<Item<'a>>>,
    pub apart: Vec<Item<'a>>,
    /// The items that go to the passes after all, such as the rest of a broken match.
    pub undecided: Vec<Item<'a>>,
    pub unmade: Vec<UnmadeMatch>,
}

/// A match by hand that has lost some of its rows, or whose rows are in several books.
pub(super) struct UnmadeMatch {
    pub names: Vec<String>,
    /// Those of the names that no row has.
    pub gone: Vec<String>,
}

impl Decisions {
    pub fn lessons(&self) -> &[Lesson] {
        &self.lessons.0
    }

    pub fn has_notes(&self) -> bool {
        !self.notes.is_empty()
    }

    pub fn note(&self, name: &str) -> Option<&Note> {
        self.notes.get(name)
    }

    /// Returns each note with the name of its row.
    pub(super) fn notes(&self) -> impl Iterator<Item = (&str, &Note)> {
        self.notes.iter().map(|(name, note)| (name.as_str(), note))
    }

    /// Returns the names of the rows that are kept apart.
    pub fn apart(&self) -> impl Iterator<Item = &str> {
        self.apart.iter().map(String::as_str)
    }

    /// Adds the note that a carried item brings along, unless the item has a newer one.
    pub(super) fn carry_note(&mut self, name: String, note: Note) {
        self.notes.entry(name).or_insert(note);
    }

    /// Returns a copy that has the notes of `newer` over its own.
    pub(super) fn with_notes_of(&self, newer: &Decisions) -> Decisions {
        let mut all = self.clone();
        all.notes.extend(newer.notes.clone());
        all
    }

    /// Returns how often each name stands among the matches and the rows kept apart.
    pub(super) fn named_rows(&self) -> HashMap<&str, usize> {
        let mut counts = HashMap::new();
        for name in self.matches.iter().flatten().chain(&self.apart) {
            *counts.entry(name.as_str()).or_default() += 1;
        }
        counts
    }

    /// Gives each decision its items. The earlier decision wins if there are too few of a name.
    pub(super) fn follow<'a>(&self, items: impl Iterator<Item = Item<'a>>) -> Followed<'a> {
        let mut unused = ItemsByName::default();
        unused.add(items);
        let mut followed = Followed::default();
        for names in &self.matches {
            let (items, gone) = unused.take(names);
            let is_one_book = items.iter().all(|item| item.book() == items[0].book());
            if gone.is_empty() && is_one_book && !items.is_empty() {
                followed.matches.push(items);
            } else if !names.is_empty() {
                let names = names.clone();
                followed.unmade.push(UnmadeMatch { names, gone });
                unused.add(items);
            }
        }
        (followed.apart, _) = unused.take(&self.apart);
        followed.undecided = unused.items.into_values().flatten().collect();
        followed
    }
}

/// Only the window makes decisions. A command follows those that were saved.
#[cfg(feature = "gui")]
impl Decisions {
    /// Makes each group of rows a match by hand.
    pub(super) fn match_rows(&mut self, groups: &[Vec<ItemRow>]) {
        let names = groups.iter().flatten().map(|row| row.name.clone());
        remove_once_each(&mut self.apart, names, String::clone);
        self.matches
            .extend(groups.iter().map(|rows| names_of(rows)));
    }

    /// Unmatches each group of rows, or rejects it as a suggestion.
    pub(super) fn keep_apart(&mut self, groups: &[Vec<ItemRow>]) {
        let sorted = |mut names: Vec<String>| {
            names.sort();
            names
        };
        let unmatched = groups.iter().map(|rows| sorted(names_of(rows)));
        remove_once_each(&mut self.matches, unmatched, |names| sorted(names.clone()));
        for rows in groups {
            self.apart.extend(names_of(rows));
        }
    }

    pub fn learn(&mut self, lessons: impl IntoIterator<Item = Lesson>) {
        self.lessons.learn(lessons);
    }

    /// Drops decisions that can no longer be applied.
    pub fn forget_lost(&mut self, lost: &[LostDecision]) {
        let mut matches = Vec::new();
        let mut apart = Vec::new();
        for decision in lost {
            match &decision.subject {
                Subject::Match(names) => matches.push(names.clone()),
                Subject::Apart(name) => apart.push(name.clone()),
                Subject::Note(name) => drop(self.notes.remove(name)),
            }
        }
        remove_once_each(&mut self.matches, matches, Vec::clone);
        remove_once_each(&mut self.apart, apart, String::clone);
    }

    pub fn forget_lesson(&mut self, lesson: &Lesson) {
        self.lessons.forget(lesson);
    }

    /// Gives rows that were kept apart back to the passes, and takes back what that has taught.
    pub fn release(&mut self, rows: &[ItemRow]) {
        let apart: std::collections::HashSet<&String> = self.apart.iter().collect();
        let released = rows.iter().filter(|row| apart.contains(&row.name));
        self.lessons.forget_rejections_of(released);
        remove_once_each(&mut self.apart, names_of(rows), String::clone);
    }

    pub fn set_note(&mut self, name: String, note: Note) {
        self.notes.insert(name, note);
    }

    /// Drops a row's note if it is only a category, so that a rule can give that instead.
    pub fn leave_category_to_rules(&mut self, name: &str) {
        if self.note(name).is_some_and(|own| own.note.is_empty()) {
            self.notes.remove(name);
        }
    }

    /// Returns whether both would give the same matches, whatever their notes.
    pub fn matches_like(&self, other: &Decisions) -> bool {
        self.matches == other.matches && self.apart == other.apart && self.lessons == other.lessons
    }
}

#[cfg(feature = "gui")]
fn names_of(rows: &[ItemRow]) -> Vec<String> {
    rows.iter().map(|row| row.name.clone()).collect()
}

/// Removes one element for each of `keys` that has one, in a single pass.
#[cfg(feature = "gui")]
fn remove_once_each<T, K: Eq + std::hash::Hash>(
    elements: &mut Vec<T>,
    keys: impl IntoIterator<Item = K>,
    key_of: impl Fn(&T) -> K,
) {
    let mut wanted = HashMap::<K, usize>::new();
    for key in keys {
        *wanted.entry(key).or_default() += 1;
    }
    elements.retain(|element| match wanted.get_mut(&key_of(element)) {
        Some(count) if *count > 0 => {
            *count -= 1;
            false
        }
        _ => true,
    });
}

#[derive(Default)]
struct ItemsByName<'a> {
    items: BTreeMap<String, Vec<Item<'a>>>,
}

impl<'a> ItemsByName<'a> {
    fn add(&mut self, items: impl IntoIterator<Item = Item<'a>>) {
        for item in items {
            self.items.entry(item.name()).or_default().push(item);
        }
    }

    /// Takes out one item for each name. Returns those, and the names that had none left.
    fn take(&mut self, names: &[String]) -> (Vec<Item<'a>>, Vec<String>) {
        let mut taken = Vec::new();
        let mut gone = Vec::new();
        for name in names {
            match self.items.get_mut(name).and_then(Vec::pop) {
                Some(item) => taken.push(item),
                None => gone.push(name.clone()),
            }
        }
        (taken, gone)
    }
}
