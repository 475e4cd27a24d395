//! How wide a grid's columns are, and where they lie when the grid is scrolled sideways.

use std::collections::HashMap;

use egui::{Rangef, Ui};

use super::{Cell, Column, Fit, GridContent, GridRow};
use crate::app::theme::sizes::grid;

/// Measuring text is slow, so these limit what is measured each time that rows are fetched.
const MOST_COLUMNS_MEASURED: usize = 400;
const MOST_CELLS_MEASURED: usize = 600;
/// Letters differ in width, so any cell with this share of the longest one's bytes may be widest.
const NEARLY_LONGEST_PERCENT: usize = 80;
/// A grid with no more columns than this has room for wider ones.
const FEW_COLUMNS: usize = 3;
/// A column that shares the room is not narrowed below this. The grid scrolls instead.
const LEAST_SHARED_WIDTH: f32 = 180.0;
/// Columns are pinned only as far as they leave room for the ones that scroll.
const MOST_PINNED_SHARE: f32 = 0.6;

/// The widths of a grid's columns. They are kept by title, to outlast a change of columns.
#[derive(Default)]
pub struct ColumnWidths {
    by_title: HashMap<String, Width>,
}

struct Width {
    points: f32,
    is_set_by_hand: bool,
}

impl ColumnWidths {
    pub fn set_by_hand(&mut self, column: &Column, points: f32) {
        let width = Width {
            points: points.max(grid::LEAST_COLUMN_WIDTH),
            is_set_by_hand: true,
        };
        self.by_title.insert(column.full_title(), width);
    }

    /// Widens the columns for rows that have come into sight. They never narrow by themselves,
    /// which would make them jump about while the user scrolls.
    pub fn widen_for(&mut self, ui: &Ui, content: GridContent, rows: &[GridRow]) {
        let columns = content.columns;
        let most_points = if columns.len() <= FEW_COLUMNS {
            grid::MOST_WIDTH_FOR_CELLS_OF_FEW_COLUMNS
        } else {
            grid::MOST_WIDTH_FOR_CELLS
        };
        for (index, column) in columns.iter().enumerate().take(MOST_COLUMNS_MEASURED) {
            let width = self
                .by_title
                .entry(column.full_title())
                .or_insert_with(|| Width {
                    points: column.natural_width(ui),
                    is_set_by_hand: false,
                });
            if width.is_set_by_hand {
                continue;
            }
            let cells: Vec<&Cell> = rows
                .iter()
                .filter(|row| row.banner.is_none() || index < content.pinned)
                .filter_map(|row| row.cells.get(index))
                .collect();
            let widest = widest_of(ui, &cells, MOST_CELLS_MEASURED / columns.len() + 1);
            let most_points = match column.fit {
                Fit::Whole => f32::INFINITY,
                Fit::Limited | Fit::Rest => most_points,
            };
            width.points = width.points.max(widest.min(most_points));
        }
    }

    /// Lays out the columns in the part of the screen's width that the grid has.
    pub fn lay_out(&self, content: GridContent, within: Rangef) -> ColumnLayout {
        let mut widths = Vec::with_capacity(content.columns.len());
        for column in content.columns {
            widths.push(match self.by_title.get(&column.full_title()) {
                Some(width) => width.points,
                None => grid::UNMEASURED_COLUMN_WIDTH,
            });
        }
        self.share_room(content.columns, &mut widths, within.span());
        let mut layout = ColumnLayout {
            widths,
            within,
            pinned: content.pinned,
        };
        let most_pinned_width = within.span() * MOST_PINNED_SHARE;
        while layout.pinned > 0 && layout.pinned_width() >= most_pinned_width {
            layout.pinned -= 1;
        }
        layout
    }

    /// Narrows the columns that would show whole, the widest first, until they fit the grid.
    fn share_room(&self, columns: &[Column], widths: &mut [f32], grid_width: f32) {
        let mut room = grid_width;
        let mut sharing = Vec::new();
        for (index, column) in columns.iter().enumerate() {
            let is_set_by_hand = || {
                let width = self.by_title.get(&column.full_title());
                width.is_some_and(|width| width.is_set_by_hand)
            };
            match column.fit {
                Fit::Whole if !is_set_by_hand() => sharing.push(index),
                Fit::Rest => room -= grid::UNMEASURED_COLUMN_WIDTH,
                _ => room -= widths[index],
            }
        }
        sharing.sort_by(|a, b| widths[*a].total_cmp(&widths[*b]));
        for (done, &index) in sharing.iter().enumerate() {
            let share = room / (sharing.len() - done) as f32;
            widths[index] = widths[index].min(share.max(LEAST_SHARED_WIDTH));
            room -= widths[index];
        }
    }
}

/// Returns the width of the widest cell, of which at most `most_measured` are measured.
fn widest_of(ui: &Ui, cells: &[&Cell], most_measured: usize) -> f32 {
    let most_bytes = cells.iter().map(|cell| cell.text.len()).max().unwrap_or(0);
    cells
        .iter()
        .filter(|cell| cell.text.len() * 100 >= most_bytes * NEARLY_LONGEST_PERCENT)
        .take(most_measured)
        .map(|cell| cell.natural_width(ui))
        .fold(0.0, f32::max)
}

/// The columns of a grid side by side, in one frame.
pub struct ColumnLayout {
    widths: Vec<f32>,
    within: Rangef,
    /// How many of the first columns stay put.
    pinned: usize,
}

/// Where a column lies across the screen.
#[derive(Clone, Copy)]
pub struct ColumnSpan {
    pub whole: Rangef,
    /// The part that is neither outside the grid nor under the pinned columns.
    pub visible: Rangef,
}

impl ColumnSpan {
    pub fn is_in_sight(&self) -> bool {
        self.visible.span() > 0.0
    }
}

impl ColumnLayout {
    pub fn most_scrolled_points(&self) -> u64 {
        self.scroll_to_end_of(self.widths.len()).max(0.0) as u64
    }

    /// Returns the position nearest to `scrolled_points` at which a column is in sight.
    pub fn scroll_to_reveal(&self, column: usize, scrolled_points: u64) -> u64 {
        if column < self.pinned {
            return scrolled_points;
        }
        let showing_its_end = self.scroll_to_end_of(column + 1);
        let showing_its_start = self.width_of_first(column) - self.pinned_width();
        // The start comes last, so that it wins if the column is too wide to show whole.
        (scrolled_points as f32)
            .max(showing_its_end)
            .min(showing_its_start) as u64
    }

    /// Returns where each column lies at this position.
    pub fn spans(&self, scrolled_points: u64) -> Vec<ColumnSpan> {
        let beside_pinned = Rangef::new(self.within.min + self.pinned_width(), self.within.max);
        let mut spans = Vec::with_capacity(self.widths.len());
        let mut unscrolled_left = self.within.min;
        for (index, width) in self.widths.iter().enumerate() {
            let (left, room) = if index < self.pinned {
                (unscrolled_left, self.within)
            } else {
                (unscrolled_left - scrolled_points as f32, beside_pinned)
            };
            let whole = Rangef::new(left, left + width);
            let visible = whole.intersection(room);
            spans.push(ColumnSpan { whole, visible });
            unscrolled_left += width;
        }
        spans
    }

    /// Returns the position at which the first `count` columns end at the right edge.
    fn scroll_to_end_of(&self, count: usize) -> f32 {
        self.width_of_first(count) - self.within.span()
    }

    fn pinned_width(&self) -> f32 {
        self.width_of_first(self.pinned)
    }

    fn width_of_first(&self, count: usize) -> f32 {
        self.widths.iter().take(count).sum()
    }
}
