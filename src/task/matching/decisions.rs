//! What a user has decided by hand.
//!
//! A decision names a row by what it holds ([`Item::name`]) and not by its line, so that it still
//! applies when a file is exported again. Equal rows have one name, which may stand several times.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

#[cfg(feature = "gui")]
use super::browse::ItemRow;
use super::item::Item;
use super::lessons::{Lesson, Lessons};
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
}

impl Document for Decisions {
    const VERSION: u32 = 2;

    #[cfg(feature = "gui")]
    fn store(&self, path: &std::path::Path) -> crate::error::Result<()> {
        work_log::store(path, self)
    }
}

impl Work for Decisions {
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

/// What a user has written about an open item.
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
    /// The number of matches that have lost some of their rows, or whose rows are in several books.
    pub broken_matches: u64,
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
            let items = unused.take(names);
            // With none of its rows left, a match belongs to another month, and is not broken.
            let Some(first) = items.first() else {
                continue;
            };
            let is_one_book = items.iter().all(|item| item.book() == first.book());
            if items.len() == names.len() && is_one_book {
                followed.matches.push(items);
            } else {
                followed.broken_matches += 1;
                unused.add(items);
            }
        }
        followed.apart = unused.take(&self.apart);
        followed.undecided = unused.items.into_values().flatten().collect();
        followed
    }
}

/// Only the window makes decisions. A command follows those that were saved.
#[cfg(feature = "gui")]
impl Decisions {
    /// Matches rows by hand, or accepts a suggestion.
    pub fn match_rows(&mut self, rows: &[&ItemRow]) {
        for row in rows {
            self.take_from_apart(row);
        }
        self.matches.push(names_of(rows));
        self.learn_from(rows, true);
    }

    /// Unmatches rows, or rejects a suggestion.
    pub fn keep_apart(&mut self, rows: &[&ItemRow]) {
        let mut names = names_of(rows);
        names.sort();
        let has_these_rows = |matched: &Vec<String>| {
            matched.len() == names.len()
                && matched.iter().all(|name| names.binary_search(name).is_ok())
        };
        if let Some(position) = self.matches.iter().position(has_these_rows) {
            self.matches.remove(position);
        }
        self.apart.extend(names);
        self.learn_from(rows, false);
    }

    fn learn_from(&mut self, rows: &[&ItemRow], is_match: bool) {
        if let Some(lesson) = Lesson::of(rows, is_match) {
            self.lessons.learn(lesson);
        }
    }

    pub fn forget_lesson(&mut self, lesson: &Lesson) {
        self.lessons.forget(lesson);
    }

    /// Gives rows that were kept apart back to the passes, and takes back what that has taught.
    pub fn release(&mut self, rows: &[&ItemRow]) {
        for row in rows {
            if self.take_from_apart(row) {
                self.lessons.forget_rejections_of(row);
            }
        }
    }

    /// Returns whether the row was kept apart.
    fn take_from_apart(&mut self, row: &ItemRow) -> bool {
        let position = self.apart.iter().position(|apart| *apart == row.name);
        if let Some(position) = position {
            self.apart.remove(position);
        }
        position.is_some()
    }

    pub fn is_apart(&self, name: &str) -> bool {
        self.apart.iter().any(|apart| apart == name)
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
fn names_of(rows: &[&ItemRow]) -> Vec<String> {
    rows.iter().map(|row| row.name.clone()).collect()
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

    /// Takes out one item for each name that has any left.
    fn take(&mut self, names: &[String]) -> Vec<Item<'a>> {
        let mut taken = Vec::new();
        for name in names {
            if let Some(item) = self.items.get_mut(name).and_then(Vec::pop) {
                taken.push(item);
            }
        }
        taken
    }
}
