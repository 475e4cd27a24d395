//! Measures and paints the one line of text that a cell or a header holds.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align, Color32, FontId, Painter, Rect, Ui, pos2};

use crate::app::parts::direction::in_drawing_order;
use crate::app::theme::sizes::grid::CELL_PADDING;

/// No column is wide enough for more, and laying out a megabyte would hold up the frame.
pub const MOST_BYTES_DRAWN: usize = 400;
/// Points to spare, so that rounding does not cut short a text that its column was fitted to.
const SLACK: f32 = 2.0;

/// Returns the width of a cell that just holds this text.
pub fn padded_width(ui: &Ui, text: &str, font: FontId) -> f32 {
    let text = on_one_line(&text[..text.floor_char_boundary(MOST_BYTES_DRAWN)]);
    let galley = ui
        .painter()
        .layout_no_wrap(text, font, Color32::PLACEHOLDER);
    galley.size().x.ceil() + 2.0 * CELL_PADDING + SLACK
}

/// Returns the width that text may take in a cell.
pub fn room_in(cell: Rect) -> f32 {
    cell.width() - 2.0 * CELL_PADDING + SLACK
}

/// Paints text halfway up a cell, and returns whether it had to be cut short.
pub fn paint(painter: &Painter, mut job: LayoutJob, cell: Rect, alignment: Align) -> bool {
    job.wrap = TextWrapping::truncate_at_width(room_in(cell));
    let galley = painter.layout_job(job);
    let left = if alignment == Align::RIGHT {
        cell.right() - CELL_PADDING - galley.size().x
    } else {
        cell.left() + CELL_PADDING
    };
    let top = cell.center().y - galley.size().y / 2.0;
    let is_cut = galley.elided;
    painter.galley(pos2(left, top), galley, Color32::PLACEHOLDER);
    is_cut
}

/// Returns [`on_one_line`] in the order in which it is drawn.
pub fn as_drawn(text: &str) -> String {
    in_drawing_order(&on_one_line(text)).into_owned()
}

/// Replaces the characters that would break a line, be invisible or reverse the text after them.
pub fn on_one_line(text: &str) -> String {
    text.chars().map(stand_in).collect()
}

fn stand_in(character: char) -> char {
    let sets_direction = matches!(character, '\u{202a}'..='\u{202e}');
    match character {
        '\n' => '¶',
        '\t' | '\r' => ' ',
        _ if character.is_control() || sets_direction => '·',
        _ => character,
    }
}
