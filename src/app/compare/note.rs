//! The line above the selected key's rows: the key, its "Reviewed" mark and its note.

use egui::{Key, Ui};

use super::key_label;
use crate::app::parts::widgets;
use crate::app::theme::GAP;
use crate::task::compare::browse::{KeyRow, Note};
use crate::value::words::excerpt;

/// Draws the line, and returns the note if the user has just changed it.
pub fn ui(ui: &mut Ui, key: &KeyRow) -> Option<Note> {
    let mut note = key.note.clone();
    if ui.input(|input| input.key_pressed(Key::F4)) {
        note.is_reviewed = !note.is_reviewed;
    }
    ui.horizontal(|ui| {
        widgets::strong(ui, excerpt(key_label(&key.key).as_bytes()));
        ui.checkbox(&mut note.is_reviewed, "Reviewed")
            .on_hover_text("F4. The mark clears if these rows change.");
        let width = ui.available_width() - 2.0 * GAP;
        widgets::text_field(ui, &mut note.text, "Note", "Add a note", width);
    });
    if note == key.note { None } else { Some(note) }
}
