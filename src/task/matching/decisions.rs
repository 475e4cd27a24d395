//! What a user has decided by hand. Rows go by what they hold, so that a file may be exported again.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::item::Item;
use crate::error::Result;
use crate::value::Amount;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Decisions {
    /// The rows of each match by hand, by [`Item::name`].
    matches: Vec<Vec<String>>,
    /// Rows that no pass may touch. Of identical rows, as many as are listed.
    apart: Vec<String>,
    notes: BTreeMap<String, Note>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Note {
    pub category: String,
    pub note: String,
}

/// The rows that decisions name, sorted out.
#[derive(Default)]
pub(super) struct Followed<'a> {
    pub matches: Vec<Vec<Item<'a>>>,
    pub apart: Vec<Item<'a>>,
    /// Twins of decided rows, and the rest of a match that has lost a row.
    pub free: Vec<Item<'a>>,
    /// The matches that have some of their rows, but not all.
    pub broken: u64,
}

impl Decisions {
    pub fn match_rows(&mut self, rows: Vec<String>) {
        self.release(&rows);
        self.matches.push(rows);
    }

    /// Unmatches rows, or rejects a suggestion.
    pub fn keep_apart(&mut self, mut rows: Vec<String>) {
        rows.sort();
        let is_it = |own: &Vec<String>| {
            own.len() == rows.len() && own.iter().all(|row| rows.binary_search(row).is_ok())
        };
        if let Some(at) = self.matches.iter().position(is_it) {
            self.matches.remove(at);
        }
        self.apart.extend(rows);
    }

    /// Gives rows that were kept apart back to the passes.
    pub fn release(&mut self, rows: &[String]) {
        for row in rows {
            if let Some(at) = self.apart.iter().position(|own| own == row) {
                self.apart.remove(at);
            }
        }
    }

    pub fn is_apart(&self, row: &str) -> bool {
        self.apart.iter().any(|own| own == row)
    }

    pub fn has_notes(&self) -> bool {
        !self.notes.is_empty()
    }

    pub fn note(&self, row: &str) -> Option<&Note> {
        self.notes.get(row)
    }

    pub fn set_note(&mut self, row: String, note: Note) {
        self.notes.insert(row, note);
    }

    /// A carried item brings its note along, unless it has a newer one.
    pub(super) fn carry_note(&mut self, row: String, note: Note) {
        self.notes.entry(row).or_insert(note);
    }

    /// Whether both would give the same matches.
    pub fn matches_like(&self, other: &Decisions) -> bool {
        (&self.matches, &self.apart) == (&other.matches, &other.apart)
    }

    /// With the notes of `newer` over its own.
    pub fn with_notes_of(&self, newer: &Decisions) -> Decisions {
        let mut all = self.clone();
        all.notes.extend(newer.notes.clone());
        all
    }

    /// How often each row is named.
    pub(super) fn named(&self) -> HashMap<&str, usize> {
        let mut counts = HashMap::new();
        self.matches
            .iter()
            .flatten()
            .chain(&self.apart)
            .for_each(|row| *counts.entry(&row[..]).or_default() += 1);
        counts
    }

    pub(super) fn follow<'a>(&self, items: impl Iterator<Item = Item<'a>>) -> Followed<'a> {
        let mut rows = BTreeMap::<String, Vec<Item>>::new();
        items.for_each(|item| rows.entry(item.name()).or_default().push(item));
        let mut followed = Followed::default();
        for names in &self.matches {
            let found: Vec<_> = names
                .iter()
                .filter_map(|name| rows.get_mut(name)?.pop())
                .collect();
            if found.len() == names.len() && found.iter().all(|item| item.book() == found[0].book())
            {
                followed
                    .matches
                    .extend(Some(found).filter(|found| !found.is_empty()));
            } else {
                followed.broken += u64::from(!found.is_empty());
                found
                    .into_iter()
                    .for_each(|item| rows.entry(item.name()).or_default().push(item));
            }
        }
        followed.apart.extend(
            self.apart
                .iter()
                .filter_map(|name| rows.get_mut(name)?.pop()),
        );
        followed.free.extend(rows.into_values().flatten());
        followed
    }
}

impl Item<'_> {
    /// The bank's total less the ledger's.
    pub fn net(items: &[Item]) -> Result<Amount> {
        items.iter().try_fold(Amount::ZERO, |net, item| {
            net.plus(if item.side == 0 {
                item.amount
            } else {
                -item.amount
            })
        })
    }
}
