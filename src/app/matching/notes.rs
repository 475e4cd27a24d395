//! The fields that give rows a category and a note.

use egui::Ui;

use super::result::Shown;
use crate::app::parts::widgets;
use crate::task::matching::browse::ItemRow;
use crate::task::matching::{Decisions, Note};

/// The parts of a note that the user has just edited.
pub struct NoteEdit {
    pub category: Option<String>,
    note: Option<String>,
}

impl NoteEdit {
    /// Draws the two fields from left to right.
    pub fn ui(ui: &mut Ui, current: &Note) -> NoteEdit {
        NoteEdit {
            category: widgets::committed_field(ui, "Category", &current.category, "Category"),
            note: widgets::committed_field(ui, "Note", &current.note, "Note"),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.category.is_none() && self.note.is_none()
    }

    /// Returns the decisions with this edit made to each row, unless it changes nothing.
    pub fn made_to(&self, rows: &[ItemRow], shown: &Shown) -> Option<Decisions> {
        if self.is_empty() || rows.is_empty() {
            return None;
        }
        let mut decisions = shown.decisions.clone();
        for row in rows {
            let Note { category, note } = shown.note_of(row);
            let edited = Note {
                category: self.category.clone().unwrap_or(category),
                note: self.note.clone().unwrap_or(note),
            };
            decisions.set_note(row.name.clone(), edited);
        }
        Some(decisions)
    }
}

/// Returns the parts of their notes that all rows share. Any other part is empty.
pub fn shared_note(rows: &[ItemRow], shown: &Shown) -> Note {
    let mut notes = rows.iter().map(|row| shown.note_of(row));
    let mut shared = notes.next().unwrap_or_default();
    for other in notes {
        if other.category != shared.category {
            shared.category.clear();
        }
        if other.note != shared.note {
            shared.note.clear();
        }
        if shared == Note::default() {
            break;
        }
    }
    shared
}
