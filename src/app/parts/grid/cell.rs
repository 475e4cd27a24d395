//! What a grid is made of, and how each piece is drawn.

use std::ops::Range;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Color32, FontId, Painter, Rect, TextFormat, Ui, pos2};

use crate::app::theme::{self, BODY_SIZE, Palette, SMALL_SIZE};

const PADDING: f32 = 8.0;
/// No column is wide enough for more, and laying out a megabyte would hold up the frame.
const MOST_BYTES_DRAWN: usize = 400;

#[derive(Debug, Clone, Default)]
pub struct Column {
    pub title: String,
    pub subtitle: String,
    pub numeric: bool,
    /// It is the key, or the order in force.
    pub marked: bool,
    /// What a click on the header does, if anything.
    pub action: Option<String>,
}

impl Column {
    pub fn text(title: impl Into<String>) -> Column {
        Column {
            title: title.into(),
            ..Column::default()
        }
    }

    pub fn number(title: impl Into<String>) -> Column {
        Column {
            numeric: true,
            ..Column::text(title)
        }
    }

    pub(super) fn identity(&self) -> String {
        if self.subtitle.is_empty() {
            self.title.clone()
        } else {
            format!("{} ({})", self.title, self.subtitle)
        }
    }

    pub(super) fn natural_width(&self, ui: &Ui) -> f32 {
        let title = width_of(ui, &self.title, theme::strong(BODY_SIZE));
        title
            .max(width_of(ui, &self.subtitle, FontId::proportional(SMALL_SIZE)).min(150.0))
            .min(240.0)
    }

    pub(super) fn paint(&self, painter: &Painter, rect: Rect, is_hot: bool, palette: &Palette) {
        if self.marked || is_hot {
            painter.rect_filled(
                rect,
                0,
                if self.marked {
                    palette.selected
                } else {
                    palette.tint(palette.weak)
                },
            );
        }
        let line = |text: &str, font, colour, y: f32| {
            draw(
                painter,
                LayoutJob::simple_singleline(one_line(text), font, colour),
                rect.with_min_y(y).with_max_y(y),
                self.numeric,
            );
        };
        let has_two_lines = rect.height() > 30.0;
        line(
            &self.title,
            theme::strong(BODY_SIZE),
            if self.marked {
                palette.accent
            } else {
                palette.text
            },
            rect.top() + if has_two_lines { 12.0 } else { 13.0 },
        );
        line(
            &self.subtitle,
            FontId::proportional(SMALL_SIZE),
            if self.marked {
                palette.accent
            } else {
                palette.weak
            },
            rect.top() + 27.0,
        );
    }
}

#[derive(Debug, Clone, Default)]
pub struct GridRow {
    pub cells: Vec<Cell>,
    /// Stands across the row, in place of all cells but the first.
    pub banner: Option<Cell>,
}

impl GridRow {
    pub(super) fn spoken(&self) -> String {
        let cells = self
            .cells
            .iter()
            .chain(&self.banner)
            .filter(|cell| !cell.text.is_empty());
        cells
            .take(30)
            .map(|cell| one_line(&cell.text))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

impl FromIterator<Cell> for GridRow {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> GridRow {
        GridRow {
            cells: cells.into_iter().collect(),
            banner: None,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Cell {
    pub text: String,
    /// Picks its colour, so that fetched rows outlast a change of theme.
    pub colour: Option<fn(&Palette) -> Color32>,
    pub changed: bool,
    /// The bytes that differ from the cell it is compared with.
    pub marks: Vec<Range<usize>>,
    /// It is drawn as a box, which may be ticked.
    pub tick: Option<bool>,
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

    pub fn tick(is_ticked: bool) -> Cell {
        Cell {
            tick: Some(is_ticked),
            ..Cell::new(if is_ticked { "ticked" } else { "" })
        }
    }

    /// A changed cell. In a long one, what lies between the start and end shared with `other` is marked.
    pub fn changed_from(text: &str, other: &str) -> Cell {
        let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| {
            pairs
                .take_while(|(a, b)| a == b)
                .map(|(a, _)| a.len_utf8())
                .sum::<usize>()
        };
        let start = shared(&mut text.chars().zip(other.chars()));
        let end = text.len()
            - shared(
                &mut text[start..]
                    .chars()
                    .rev()
                    .zip(other[start..].chars().rev()),
            );
        let is_worth_marking =
            text.len().max(other.len()) > 12 && end - start < text.len() && end > start;
        Cell {
            changed: true,
            marks: is_worth_marking.then_some(start..end).into_iter().collect(),
            ..Cell::new(text)
        }
    }

    /// Two cells in one, with an arrow between them.
    pub fn followed_by(mut self, next: Cell) -> Cell {
        self.text += if self.text.is_empty() {
            "(blank) › "
        } else {
            " › "
        };
        self.marks.extend(
            next.marks
                .iter()
                .map(|mark| mark.start + self.text.len()..mark.end + self.text.len()),
        );
        self.text += if next.text.is_empty() {
            "(blank)"
        } else {
            &next.text
        };
        self
    }

    pub(super) fn natural_width(&self, ui: &Ui) -> f32 {
        if self.tick.is_some() {
            14.0 + 2.0 * PADDING
        } else {
            width_of(ui, &self.text, theme::body())
        }
    }

    /// The text from byte `from` on, with its marks.
    fn layout(&self, from: usize, most_bytes: usize, palette: &Palette) -> LayoutJob {
        let plain = TextFormat::simple(
            theme::body(),
            self.colour.map_or(palette.text, |colour| colour(palette)),
        );
        let marked = TextFormat {
            background: palette.changed.gamma_multiply(0.4),
            ..plain.clone()
        };
        let (mut job, mut at, end) = (
            LayoutJob::default(),
            from,
            self.text.floor_char_boundary(from + most_bytes),
        );
        job.append(if from > 0 { "…" } else { "" }, 0.0, plain.clone());
        for (upto, format) in self
            .marks
            .iter()
            .flat_map(|mark| [(mark.start, &plain), (mark.end, &marked)])
            .chain([(end, &plain)])
        {
            let upto = upto.clamp(at, end);
            job.append(&one_line(&self.text[at..upto]), 0.0, format.clone());
            at = upto;
        }
        job
    }

    /// Returns whether the text was cut short.
    pub(super) fn paint(
        &self,
        painter: &Painter,
        rect: Rect,
        column: &Column,
        palette: &Palette,
    ) -> bool {
        if let Some(is_ticked) = self.tick {
            let (square, stroke) = (
                Rect::from_center_size(rect.center(), egui::Vec2::splat(14.0)),
                egui::Stroke::new,
            );
            let (fill, edge) = if is_ticked {
                (palette.accent, palette.accent)
            } else {
                (palette.card, palette.weak)
            };
            painter.rect(square, 3, fill, stroke(1.0, edge), egui::StrokeKind::Inside);
            let mark = [(0.22, 0.52), (0.43, 0.73), (0.78, 0.3)]
                .map(|(x, y)| square.lerp_inside(egui::vec2(x, y)));
            painter.line(
                mark.into(),
                stroke(1.8, if is_ticked { palette.on_accent } else { fill }),
            );
            return false;
        }
        if self.changed {
            painter.rect_filled(rect.shrink(1.0), 3, palette.changed_cell);
        }
        // A difference far into a long cell is brought into sight.
        let fitting = (rect.width() / 7.5) as usize;
        let is_long = !self.marks.is_empty()
            && painter
                .layout_job(self.layout(0, MOST_BYTES_DRAWN, palette))
                .size()
                .x
                > rect.width() - 2.0 * PADDING + 2.0;
        let from = self
            .marks
            .first()
            .filter(|mark| is_long && mark.start + 4 > fitting)
            .map_or(0, |mark| {
                self.text
                    .floor_char_boundary(mark.start.saturating_sub(fitting / 4))
            });
        !self.text.is_empty()
            && (draw(
                painter,
                self.layout(from, MOST_BYTES_DRAWN, palette),
                rect,
                column.numeric,
            ) || from > 0)
    }

    pub(super) fn show_whole(&self, ui: &mut Ui) {
        ui.set_max_width(520.0);
        ui.label(self.layout(0, 10 * MOST_BYTES_DRAWN, theme::palette(ui)));
    }
}

/// Draws on one line in the middle of `rect`, and returns whether the text was cut short.
fn draw(painter: &Painter, mut job: LayoutJob, rect: Rect, to_the_right: bool) -> bool {
    job.wrap = TextWrapping::truncate_at_width(rect.width() - 2.0 * PADDING + 2.0);
    let galley = painter.layout_job(job);
    let x = if to_the_right {
        rect.right() - PADDING - galley.size().x
    } else {
        rect.left() + PADDING
    };
    let is_cut = galley.elided;
    painter.galley(
        pos2(x, rect.center().y - galley.size().y / 2.0),
        galley,
        Color32::PLACEHOLDER,
    );
    is_cut
}

fn width_of(ui: &Ui, text: &str, font: FontId) -> f32 {
    let text = one_line(&text[..text.floor_char_boundary(MOST_BYTES_DRAWN)]);
    ui.painter()
        .layout_no_wrap(text, font, Color32::PLACEHOLDER)
        .size()
        .x
        .ceil()
        + 2.0 * PADDING
        + 2.0
}

fn one_line(text: &str) -> String {
    let shown = |character: char| match character {
        '\n' => '¶',
        '\t' | '\r' => ' ',
        _ if character.is_control() || matches!(character, '\u{202a}'..='\u{202e}') => '·',
        _ => character,
    };
    text.chars().map(shown).collect()
}
