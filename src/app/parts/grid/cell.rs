//! One cell of a grid: a text whose differences can be highlighted, or a tick box.

use std::ops::Range;

use egui::text::LayoutJob;
use egui::{Align, Color32, Painter, Rect, Stroke, StrokeKind, TextFormat, Ui, Vec2, vec2};

use super::text::{self, MOST_BYTES_DRAWN};
use crate::app::parts::direction::{ARROW, has_right_to_left};
use crate::app::theme::sizes::{BORDER_WIDTH, SMALL_RADIUS, grid};
use crate::app::theme::{self, Palette};

/// In texts no longer than this a difference is seen at a glance, and is not highlighted.
const MOST_BYTES_UNHIGHLIGHTED: usize = 12;
/// A difference counts as in sight if this many of its characters are.
const FEWEST_CHARACTERS_IN_SIGHT: usize = 4;
const MOST_BYTES_IN_TOOLTIP: usize = 10 * MOST_BYTES_DRAWN;
/// The three points of a tick, as shares of its box.
const TICK_POINTS: [Vec2; 3] = [vec2(0.22, 0.52), vec2(0.43, 0.73), vec2(0.78, 0.3)];

#[derive(Debug, Clone, Default)]
pub struct Cell {
    pub text: String,
    /// Picks the text's colour. It is a function so that fetched rows follow a change of theme.
    pub colour: Option<fn(&Palette) -> Color32>,
    /// Whether it has the background of a changed cell.
    pub changed: bool,
    /// The bytes of `text` that are highlighted as different, in order.
    pub differences: Vec<Range<usize>>,
    /// If this is set, the cell is drawn as a box, which is ticked or not.
    pub is_ticked: Option<bool>,
}

impl Cell {
    pub fn new(text: impl Into<String>) -> Cell {
        Cell {
            text: text.into(),
            ..Cell::default()
        }
    }

    pub fn weak(text: impl Into<String>) -> Cell {
        Cell::coloured(text, |palette| palette.weak)
    }

    pub fn coloured(text: impl Into<String>, colour: fn(&Palette) -> Color32) -> Cell {
        Cell {
            colour: Some(colour),
            ..Cell::new(text)
        }
    }

    /// Returns a tick box. Its text is for screen readers and the clipboard.
    pub fn tick(is_ticked: bool) -> Cell {
        Cell {
            is_ticked: Some(is_ticked),
            ..Cell::new(if is_ticked { "ticked" } else { "" })
        }
    }

    /// Returns a changed cell. In a long one, the part that differs from `other` is highlighted.
    pub fn changed_from(text: &str, other: &str) -> Cell {
        let mut cell = Cell::new(text);
        cell.changed = true;
        let difference = differing_bytes(text, other);
        let is_long = text.len().max(other.len()) > MOST_BYTES_UNHIGHLIGHTED;
        if is_long && !difference.is_empty() && difference.len() < text.len() {
            cell.differences.push(difference);
        }
        cell
    }

    /// Joins two cells into one, with an arrow between them.
    pub fn followed_by(mut self, next: Cell) -> Cell {
        if self.text.is_empty() {
            self.text += "(blank)";
        }
        self.text += ARROW;
        let offset = self.text.len();
        for bytes in next.differences {
            self.differences
                .push(bytes.start + offset..bytes.end + offset);
        }
        self.text += if next.text.is_empty() {
            "(blank)"
        } else {
            &next.text
        };
        self
    }

    /// Returns the width at which the cell shows whole.
    pub(super) fn natural_width(&self, ui: &Ui) -> f32 {
        if self.is_ticked.is_some() {
            grid::TICK_BOX_WIDTH + 2.0 * grid::CELL_PADDING
        } else {
            text::padded_width(ui, &self.text, theme::body())
        }
    }

    /// Paints the cell in `rect`, and returns whether its text had to be cut short.
    pub(super) fn paint(
        &self,
        painter: &Painter,
        rect: Rect,
        alignment: Align,
        palette: &Palette,
    ) -> bool {
        if let Some(is_ticked) = self.is_ticked {
            paint_tick_box(painter, rect, is_ticked, palette);
            return false;
        }
        if self.changed {
            painter.rect_filled(
                rect.shrink(BORDER_WIDTH),
                SMALL_RADIUS,
                palette.changed_cell,
            );
        }
        if self.text.is_empty() {
            return false;
        }
        let first_byte = self.first_byte_to_paint(painter, rect, palette);
        let job = self.layout(first_byte, MOST_BYTES_DRAWN, palette);
        let is_end_cut = text::paint(painter, job, rect, alignment);
        is_end_cut || first_byte > 0
    }

    /// Draws the text for a tooltip, which has room for much more of it than a cell.
    pub(super) fn tooltip_ui(&self, ui: &mut Ui) {
        ui.set_max_width(grid::TOOLTIP_WIDTH);
        ui.label(self.layout(0, MOST_BYTES_IN_TOOLTIP, theme::palette(ui)));
    }

    /// Text that runs from right to left has none, since its pieces are not drawn in their order.
    fn highlights(&self) -> &[Range<usize>] {
        if has_right_to_left(&self.text) {
            &[]
        } else {
            &self.differences
        }
    }

    /// Returns where to start the text so that its first difference is in sight.
    fn first_byte_to_paint(&self, painter: &Painter, rect: Rect, palette: &Palette) -> usize {
        let Some(difference) = self.highlights().first() else {
            return 0;
        };
        let characters_in_sight = (rect.width() / grid::AVERAGE_CHARACTER_WIDTH) as usize;
        if difference.start + FEWEST_CHARACTERS_IN_SIGHT <= characters_in_sight {
            return 0;
        }
        let whole = painter.layout_job(self.layout(0, MOST_BYTES_DRAWN, palette));
        if whole.size().x <= text::room_in(rect) {
            return 0;
        }
        // A quarter of the cell shows what leads up to the difference.
        let start = difference.start.saturating_sub(characters_in_sight / 4);
        self.text.floor_char_boundary(start)
    }

    /// Lays out at most `most_bytes` of the text from `first_byte` on, with its highlights.
    fn layout(&self, first_byte: usize, most_bytes: usize, palette: &Palette) -> LayoutJob {
        let colour = self.colour.map_or(palette.text, |pick| pick(palette));
        let plain = TextFormat::simple(theme::body(), colour);
        let highlighted = TextFormat {
            background: palette.changed_characters(),
            ..plain.clone()
        };
        let mut job = LayoutJob::default();
        if first_byte > 0 {
            job.append("…", 0.0, plain.clone());
        }
        let end = self.text.floor_char_boundary(first_byte + most_bytes);
        let mut next_byte = first_byte;
        let mut append_up_to = |byte: usize, format: &TextFormat| {
            let byte = byte.clamp(next_byte, end);
            let piece = text::as_drawn(&self.text[next_byte..byte]);
            job.append(&piece, 0.0, format.clone());
            next_byte = byte;
        };
        for difference in self.highlights() {
            append_up_to(difference.start, &plain);
            append_up_to(difference.end, &highlighted);
        }
        append_up_to(end, &plain);
        job
    }
}

/// Returns the bytes of `text` that lie between the start and the end that it shares with `other`.
fn differing_bytes(text: &str, other: &str) -> Range<usize> {
    let start = shared_bytes(text.chars(), other.chars());
    let shared_end = shared_bytes(text[start..].chars().rev(), other[start..].chars().rev());
    start..text.len() - shared_end
}

/// Returns the length in bytes of the characters with which both sequences begin.
fn shared_bytes(first: impl Iterator<Item = char>, second: impl Iterator<Item = char>) -> usize {
    first
        .zip(second)
        .take_while(|(one, other)| one == other)
        .map(|(character, _)| character.len_utf8())
        .sum()
}

fn paint_tick_box(painter: &Painter, cell: Rect, is_ticked: bool, palette: &Palette) {
    let square = Rect::from_center_size(cell.center(), Vec2::splat(grid::TICK_BOX_WIDTH));
    let fill = if is_ticked {
        palette.accent
    } else {
        palette.card
    };
    let edge = if is_ticked {
        palette.accent
    } else {
        palette.weak
    };
    painter.rect(
        square,
        SMALL_RADIUS,
        fill,
        theme::border(edge),
        StrokeKind::Inside,
    );
    if is_ticked {
        let points = TICK_POINTS.map(|shares| square.lerp_inside(shares));
        painter.line(
            points.into(),
            Stroke::new(grid::TICK_STROKE_WIDTH, palette.on_accent),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_difference_lies_between_the_shared_start_and_end() {
        assert_eq!(differing_bytes("Café Nord Ltd", "Café Süd Ltd"), 6..9);
        assert_eq!(differing_bytes("aaa", "aa"), 2..3);
        assert!(differing_bytes("aa", "aaa").is_empty());
    }
}
