//! A table of any length. It holds only the rows in sight, and its position as a `u64`.

mod body;
mod cell;
mod header;
mod keys;
mod scattered;
mod text;
mod widths;

use std::ops::{Range, RangeInclusive};

use egui::{Id, Key, Rect, Role, Sense, StrokeKind, Ui, WidgetInfo, vec2};

pub use body::GridRow;
pub use cell::Cell;
pub use header::{Column, Fit, HeaderMenu};

use super::scroll_bar::{Axis, ScrollBar};
use crate::app::theme::sizes::grid::{LEAST_WIDTH, ROW_HEIGHT};
use crate::app::theme::sizes::{BORDER_WIDTH, scroll_bar};
use crate::app::theme::{self, RADIUS, palette};
use crate::error::Result;
use widths::{ColumnLayout, ColumnSpan, ColumnWidths};

/// Rows move this much faster than the wheel would move a page of text.
const WHEEL_SPEED: f32 = 1.5;

/// What a grid shows.
#[derive(Clone, Copy)]
pub struct GridContent<'a> {
    /// The grid's name for screen readers.
    pub name: &'a str,
    pub columns: &'a [Column],
    /// How many of the first columns stay put when the rest scroll.
    pub pinned: usize,
    /// How many rows there are in all.
    pub rows: u64,
    /// What to say when there are no rows.
    pub empty: &'a str,
}

/// What the user did in a grid in one frame.
#[derive(Default)]
pub struct GridEvents {
    /// The column whose header was clicked.
    pub header_clicked: Option<usize>,
    /// The menus of the columns in sight that have one.
    pub header_menus: Vec<HeaderMenu>,
    /// The row that was clicked, or on which Space was pressed.
    pub activated: Option<u64>,
    /// The same, but a click counts only in the first column, where a row may have a tick box.
    pub ticked: Option<u64>,
    /// The rows that have just been selected with Shift, or with Ctrl+A.
    pub range: Option<Range<u64>>,
    pub was_entered: bool,
}

/// What a grid remembers between frames. Rows are counted from 0.
#[derive(Default)]
pub struct Grid {
    /// The first row in sight.
    pub top_row: u64,
    /// How far the columns are scrolled sideways.
    pub scrolled_points: u64,
    pub selected: Option<u64>,
    /// The other end of a selection of several rows.
    anchor: Option<u64>,
    /// The rows that were selected before the last click with Ctrl, and still are.
    earlier_ranges: Vec<Range<u64>>,
    scatters_selection: bool,
    widths: ColumnWidths,
    owner: Option<Id>,
    fetched: Option<Fetched>,
    /// Movement of the wheel that has not yet added up to a whole row.
    wheel_rows: f32,
    must_reveal_selection: bool,
    has_new_range: bool,
    column_to_reveal: Option<usize>,
}

/// The rows in sight, or why they could not be read.
struct Fetched {
    range: Range<u64>,
    rows: Result<Vec<GridRow>>,
}

/// What the header and the body both need to draw themselves in one frame.
struct Drawing<'a> {
    ui: &'a Ui,
    id: Id,
    content: GridContent<'a>,
    /// Where each column is.
    spans: Vec<ColumnSpan>,
}

impl Drawing<'_> {
    fn is_pointer_in_first_column(&self) -> bool {
        match (self.ui.ctx().pointer_interact_pos(), self.spans.first()) {
            (Some(pointer), Some(span)) => span.visible.contains(pointer.x),
            _ => false,
        }
    }
}

impl Grid {
    /// Fetches the rows in sight again, for when they have changed in place.
    pub fn refresh(&mut self) {
        self.fetched = None;
    }

    /// Goes back to the top and drops the selection, for when the grid shows other rows.
    pub fn restart(&mut self) {
        self.top_row = 0;
        self.selected = None;
        self.anchor = None;
        self.earlier_ranges.clear();
        self.fetched = None;
    }

    /// Says whose rows it shows. Another owner's columns start with widths of their own.
    pub fn belongs_to(&mut self, owner: Id) {
        if self.owner != Some(owner) {
            self.owner = Some(owner);
            self.widths = ColumnWidths::default();
            self.scrolled_points = 0;
            self.restart();
        }
    }

    /// Selects one row, and scrolls it into sight.
    pub fn select(&mut self, row: u64) {
        self.selected = Some(row);
        self.anchor = None;
        self.earlier_ranges.clear();
        self.must_reveal_selection = true;
    }

    /// Keeps only the first of the selected rows, for when they have been dealt with.
    pub fn collapse_selection(&mut self) {
        self.selected = self.selected_ranges().first().map(|rows| rows.start);
        self.anchor = None;
        self.earlier_ranges.clear();
    }

    /// Scrolls a column into sight.
    pub fn reveal_column(&mut self, column: usize) {
        self.column_to_reveal = Some(column);
    }

    /// Returns the selected rows, from the first to the last.
    pub fn selection(&self) -> Option<RangeInclusive<u64>> {
        let selected = self.selected?;
        let anchor = self.anchor.unwrap_or(selected);
        Some(selected.min(anchor)..=selected.max(anchor))
    }

    /// Makes the selection reach from where it began to `row`.
    fn extend_selection(&mut self, row: u64) {
        self.has_new_range = true;
        self.anchor = self.anchor.or(self.selected);
        self.selected = Some(row);
        self.must_reveal_selection = true;
    }

    /// Draws the grid in all the space that is left. `fetch` returns the rows of a range.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        content: GridContent,
        fetch: impl Fn(Range<u64>) -> Result<Vec<GridRow>>,
    ) -> GridEvents {
        let id = ui.scope_id().with(content.name);
        let size = ui.available_size().max(vec2(LEAST_WIDTH, 2.0 * ROW_HEIGHT));
        let (frame, _) = ui.allocate_exact_size(size, Sense::hover());
        let response = ui.interact(frame, id, Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Table, true, content.name));
        let (header, body) = frame
            .shrink(BORDER_WIDTH)
            .split_top_bottom_at_y(frame.top() + header::height(content.columns));
        let body = self.beside_scroll_bars(body, content);
        let page_rows = whole_rows_in(body);

        let mut events = GridEvents::default();
        if response.has_focus() {
            keys::keep_arrow_keys(ui, id);
            events.activated = self.follow_keys(ui, content, page_rows, &fetch);
            events.ticked = events.activated;
            events.was_entered = ui.input(|input| input.key_pressed(Key::Enter));
        }
        if ui.rect_contains_pointer(frame) {
            self.follow_wheel(ui);
        }
        self.settle_rows(content.rows, page_rows);
        self.fetch_rows(ui, content, page_rows, &fetch);
        let layout = self.widths.lay_out(content, body.x_range());
        self.settle_columns(&layout);

        let spans = layout.spans(self.scrolled_points);
        let drawing = Drawing {
            ui,
            id,
            content,
            spans,
        };
        ui.painter().rect_filled(frame, RADIUS, palette(ui).card);
        if let Some(row) = self.body_ui(&drawing, body) {
            self.click_row(&drawing, row);
            events.activated = Some(row);
            if drawing.is_pointer_in_first_column() {
                events.ticked = Some(row);
            }
        }
        if std::mem::take(&mut self.has_new_range) {
            events.range = self.selection().map(|rows| *rows.start()..rows.end() + 1);
        }
        header::ui(&drawing, header, &mut self.widths, &mut events);
        self.scroll_bars_ui(&drawing, body, &layout);
        let border = if response.has_focus() {
            palette(ui).accent
        } else {
            palette(ui).line
        };
        ui.painter()
            .rect_stroke(frame, RADIUS, theme::border(border), StrokeKind::Inside);

        // What the screen has drawn before the grid may depend on the activated row.
        if events.activated.is_some() || events.range.is_some() || events.was_entered {
            ui.ctx().request_repaint();
        }
        events
    }

    /// Returns the part of an area that the scroll bars leave to the cells.
    fn beside_scroll_bars(&self, mut area: Rect, content: GridContent) -> Rect {
        // The room on the right is always kept, so that no column moves when a search ends.
        area.max.x -= scroll_bar::THICKNESS;
        if self
            .widths
            .lay_out(content, area.x_range())
            .most_scrolled_points()
            > 0
        {
            area.max.y -= scroll_bar::THICKNESS;
        }
        area
    }

    fn follow_wheel(&mut self, ui: &Ui) {
        // The movement is taken, so that a scroll area around the grid does not follow it too.
        let moved = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta));
        self.wheel_rows -= moved.y / ROW_HEIGHT * WHEEL_SPEED;
        let whole_rows = self.wheel_rows.trunc() as i64;
        self.wheel_rows = self.wheel_rows.fract();
        self.top_row = self.top_row.saturating_add_signed(whole_rows);
        let points = -moved.x.round() as i64;
        self.scrolled_points = self.scrolled_points.saturating_add_signed(points);
    }

    /// Keeps the selection and the top row within the rows that there are.
    fn settle_rows(&mut self, row_count: u64, page_rows: u64) {
        self.selected = self.selected.filter(|row| *row < row_count);
        if self.must_reveal_selection
            && let Some(row) = self.selected
        {
            self.must_reveal_selection = false;
            self.top_row = self.top_row.clamp(row.saturating_sub(page_rows - 1), row);
        }
        self.top_row = self.top_row.min(row_count.saturating_sub(page_rows));
    }

    /// Keeps the sideways position within the columns that there are.
    fn settle_columns(&mut self, layout: &ColumnLayout) {
        if let Some(column) = self.column_to_reveal.take() {
            self.scrolled_points = layout.scroll_to_reveal(column, self.scrolled_points);
        }
        self.scrolled_points = self.scrolled_points.min(layout.most_scrolled_points());
    }

    /// Fetches the rows in sight unless they are in hand, and widens the columns for them.
    fn fetch_rows(
        &mut self,
        ui: &Ui,
        content: GridContent,
        page_rows: u64,
        fetch: impl Fn(Range<u64>) -> Result<Vec<GridRow>>,
    ) {
        // Part of one more row shows below the last whole one.
        let range = self.top_row..(self.top_row + page_rows + 1).min(content.rows);
        if self
            .fetched
            .as_ref()
            .is_some_and(|fetched| fetched.range == range)
        {
            return;
        }
        let rows = fetch(range.clone());
        self.widths
            .widen_for(ui, content, rows.as_deref().unwrap_or_default());
        self.fetched = Some(Fetched { range, rows });
    }

    fn click_row(&mut self, drawing: &Drawing, row: u64) {
        if drawing.ui.input(|input| input.modifiers.shift) {
            self.extend_selection(row);
        } else if self.scatters_selection && drawing.ui.input(|input| input.modifiers.command) {
            self.toggle_selected(row);
        } else {
            self.select(row);
        }
        // A row that is only partly in sight must not move away from under the pointer.
        self.must_reveal_selection = false;
        drawing
            .ui
            .memory_mut(|memory| memory.request_focus(drawing.id));
    }

    fn scroll_bars_ui(&mut self, drawing: &Drawing, body: Rect, layout: &ColumnLayout) {
        let page_rows = whole_rows_in(body);

        let vertical = ScrollBar {
            id: drawing.id.with("down"),
            axis: Axis::Vertical,
            track: body
                .with_min_x(body.right())
                .with_max_x(body.right() + scroll_bar::THICKNESS),
            last_position: drawing.content.rows.saturating_sub(page_rows),
            in_sight: page_rows,
        };
        vertical.show(drawing.ui, &mut self.top_row);
        let horizontal = ScrollBar {
            id: drawing.id.with("across"),
            axis: Axis::Horizontal,
            track: body
                .with_min_y(body.bottom())
                .with_max_y(body.bottom() + scroll_bar::THICKNESS),
            last_position: layout.most_scrolled_points(),
            in_sight: body.width() as u64,
        };
        horizontal.show(drawing.ui, &mut self.scrolled_points);
    }
}

/// Returns how many rows fit in the body.
fn whole_rows_in(body: Rect) -> u64 {
    ((body.height() / ROW_HEIGHT) as u64).max(1)
}
