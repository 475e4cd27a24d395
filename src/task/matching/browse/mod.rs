//! A match's result as the window sees it: a board that decisions change, and lists of its rows.

mod board;
mod candidates;
mod list;
mod query;
mod rows;
#[cfg(test)]
mod tests;

pub use board::{Board, Decision};
pub use candidates::Candidate;
pub use list::{Entry, ResultList};
pub use query::{Filter, ItemField, Order, Query};
pub use rows::{ItemRow, MatchRow, difference_if_matched};

use std::sync::OnceLock;

use super::books::BookSample;
use super::intake::SourceFigures;
use super::names::Rarity;
use super::tally::Tally;
use super::{Decisions, ItemSide, MatchStatus, Matching, Note, PerSide};
use crate::task::Extras;
use crate::value::Amount;

/// What a run leaves for the window, so that it can decide and rank without another.
pub(super) struct Basis {
    pub figures: SourceFigures,
    pub tally: Tally,
    pub rarity: Rarity,
    pub tolerance: Amount,
    /// It is filled in only for an unsaved job.
    pub books: OnceLock<BookSample>,
    pub source_columns: PerSide<Vec<String>>,
}

/// How much of a result an export holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ExportScope {
    Whole,
    /// The open items, the suggestions, and the matches whose sides differ.
    OpenItems,
}

impl Matching {
    /// Returns what an export takes beyond the result. `decisions` has the newest notes.
    pub fn export_extras(&self, scope: ExportScope, decisions: &Decisions) -> Extras {
        let mut extras = Extras {
            decisions: decisions.clone(),
            ..Extras::default()
        };
        if scope == ExportScope::OpenItems {
            let view = self.view(MatchStatus::classes(&MatchStatus::OUTSTANDING));
            extras.part = Some((view, "what is outstanding".to_owned()));
        }
        extras
    }

    /// Returns a row's note in `newer`, or else the one that it was carried with, or else a rule's.
    pub fn note_of(&self, row: &ItemRow, newer: &Decisions) -> Note {
        let note = newer.note(&row.name).or(self.decisions.note(&row.name));
        note.cloned().unwrap_or_else(|| Note {
            category: self.category_by_rule(&row.item(), row.status).to_owned(),
            note: String::new(),
        })
    }

    /// Returns the names of all columns of a side's source.
    pub fn source_columns(&self, side: ItemSide) -> &[String] {
        &self.basis.source_columns[side]
    }
}
