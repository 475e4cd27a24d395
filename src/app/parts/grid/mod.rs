//! A table of any length. It holds only the rows in sight, and its position as a `u64`.

mod cell;
mod keys;

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use egui::{
    CursorIcon, Id, Rangef, Rect, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2,
};

pub use cell::{Cell, Column, GridRow};

use super::scroll_bar::{THICKNESS, scroll_bar};
use crate::app::theme::{RADIUS, ROW_HEIGHT, palette};
use crate::error::Result;

/// What a grid shows.
#[derive(Clone, Copy)]
pub struct GridContent<'a> {
    /// For screen readers.
    pub name: &'a str,
    pub columns: &'a [Column],
    /// How many of the first columns stay put when the rest scroll.
    pub pinned: usize,
    pub rows: u64,
    /// What to say when there are no rows.
    pub empty: &'a str,
}

#[derive(Default)]
pub struct Grid {
    pub top_row: u64,
    /// In points.
    pub scrolled_points: u64,
    pub selected: Option<u64>,
    /// The other end of a selection of several rows.
    anchor: Option<u64>,
    /// By title, so that they outlast a change of columns. The flag marks a width set by hand.
    widths: HashMap<String, (f32, bool)>,
    fetched: Option<(Range<u64>, Result<Vec<GridRow>>)>,
    /// Wheel movement that has not yet made a whole row.
    wheel: f32,
    reveal_row: bool,
    reveal_column: Option<usize>,
}

/// What the user did in one frame.
#[derive(Default)]
pub struct GridEvents {
    pub header_clicked: Option<usize>,
    /// A row was clicked, or Space was pressed on it.
    pub activated: Option<u64>,
}

impl Grid {
    /// The rows have changed, but it is the same table.
    pub fn refresh(&mut self) {
        self.fetched = None;
    }

    /// It now shows other rows, from the top.
    pub fn restart(&mut self) {
        (self.top_row, self.selected, self.anchor, self.fetched) = (0, None, None, None);
    }

    pub fn select(&mut self, row: u64) {
        (self.selected, self.anchor, self.reveal_row) = (Some(row), None, true);
    }

    pub fn reveal_column(&mut self, column: usize) {
        self.reveal_column = Some(column);
    }

    pub fn selection(&self) -> Option<RangeInclusive<u64>> {
        let (selected, anchor) = (self.selected?, self.anchor.or(self.selected)?);
        Some(selected.min(anchor)..=selected.max(anchor))
    }

    /// Fills the space that is left. `fetch` gives the rows of a range.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        content: GridContent,
        fetch: impl Fn(Range<u64>) -> Result<Vec<GridRow>>,
    ) -> GridEvents {
        let (palette, id) = (palette(ui), ui.scope_id().with(content.name));
        let (frame, _) = ui.allocate_exact_size(
            ui.available_size().max(vec2(60.0, 2.0 * ROW_HEIGHT)),
            Sense::hover(),
        );
        let whole = ui.interact(frame, id, Sense::click());
        whole.widget_info(|| WidgetInfo::labeled(Role::Table, true, content.name));
        ui.painter().rect_filled(frame, RADIUS, palette.card);
        let header_height = if content
            .columns
            .iter()
            .any(|column| !column.subtitle.is_empty())
        {
            38.0
        } else {
            27.0
        };
        let (header, body) = frame
            .shrink(1.0)
            .split_top_bottom_at_y(frame.top() + header_height);
        let page = (((body.height() - THICKNESS / 2.0) / ROW_HEIGHT) as u64).max(1);

        let mut events = GridEvents::default();
        if whole.has_focus() {
            self.follow_keys(ui, id, content, page, &fetch, &mut events);
        }
        if ui.rect_contains_pointer(frame) {
            self.follow_wheel(ui);
        }
        self.selected = self.selected.filter(|row| *row < content.rows);
        if let Some(row) = self
            .selected
            .filter(|_| std::mem::take(&mut self.reveal_row))
        {
            self.top_row = self.top_row.clamp(row.saturating_sub(page - 1), row);
        }
        let last_top = content.rows.saturating_sub(page);
        self.top_row = self.top_row.min(last_top);
        let wanted = self.top_row..(self.top_row + page + 1).min(content.rows);
        if self
            .fetched
            .as_ref()
            .is_none_or(|(range, _)| *range != wanted)
        {
            let rows = fetch(wanted.clone());
            self.fit(ui, content.columns, rows.as_deref().unwrap_or_default());
            self.fetched = Some((wanted, rows));
        }
        let (spans, last_left) = self.place_columns(content, body.x_range());

        self.paint_rows(ui, id, content, body, &spans, &mut events);
        self.paint_header(ui, id, content, header, &spans, &mut events);
        let (top, left) = (self.top_row, self.scrolled_points);
        scroll_bar(
            ui,
            id.with("down"),
            body.with_min_x(body.right() - THICKNESS),
            &mut self.top_row,
            last_top,
            page,
        );
        scroll_bar(
            ui,
            id.with("across"),
            body.with_min_y(body.bottom() - THICKNESS)
                .with_max_x(body.right() - THICKNESS),
            &mut self.scrolled_points,
            last_left,
            body.width() as u64,
        );
        if (top, left) != (self.top_row, self.scrolled_points) || events.activated.is_some() {
            ui.ctx().request_repaint();
        }
        ui.painter().rect_stroke(
            frame,
            RADIUS,
            Stroke::new(
                1.0,
                if whole.has_focus() {
                    palette.accent
                } else {
                    palette.line
                },
            ),
            StrokeKind::Inside,
        );
        events
    }

    fn follow_wheel(&mut self, ui: &Ui) {
        let moved = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta));
        self.wheel -= moved.y / ROW_HEIGHT * 1.5;
        self.top_row = self
            .top_row
            .saturating_add_signed(self.wheel.trunc() as i64);
        self.wheel = self.wheel.fract();
        self.scrolled_points = self
            .scrolled_points
            .saturating_add_signed(-moved.x.round() as i64);
    }

    /// Widens the columns for rows that have come into sight.
    fn fit(&mut self, ui: &Ui, columns: &[Column], rows: &[GridRow]) {
        for (at, column) in columns.iter().enumerate().take(400) {
            let (width, by_hand) = self
                .widths
                .entry(column.identity())
                .or_insert_with(|| (column.natural_width(ui), false));
            let cells = || {
                rows.iter()
                    .filter(|row| row.banner.is_none() && !*by_hand)
                    .filter_map(|row| row.cells.get(at))
            };
            // Letters differ in width, so all that are nearly the longest are measured.
            let longest = cells().map(|cell| cell.text.len()).max().unwrap_or(0);
            let long = cells()
                .filter(|cell| cell.text.len() * 5 >= longest * 4)
                .take(600 / columns.len() + 1);
            let widest = long.map(|cell| cell.natural_width(ui)).fold(0.0, f32::max);
            *width = width.max(widest.min(if columns.len() > 3 { 280.0 } else { 620.0 }));
        }
    }

    /// Each column's extent and the part of that which shows, and how far the columns can scroll.
    fn place_columns(
        &mut self,
        content: GridContent,
        within: Rangef,
    ) -> (Vec<(Rangef, Rangef)>, u64) {
        let widths: Vec<_> = content
            .columns
            .iter()
            .map(|column| {
                self.widths
                    .get(&column.identity())
                    .map_or(110.0, |(width, _)| *width)
            })
            .collect();
        let start_of = |column: usize| widths.iter().take(column).sum::<f32>();
        let pinned = (0..=content.pinned)
            .rfind(|count| start_of(*count) < within.span() * 0.6)
            .unwrap_or(0);
        let last_left = (start_of(widths.len()) + THICKNESS - within.span()).max(0.0) as u64;
        if let Some(column) = self.reveal_column.take().filter(|column| *column >= pinned) {
            let (least, most) = (
                start_of(column + 1) + THICKNESS - within.span(),
                start_of(column) - start_of(pinned),
            );
            self.scrolled_points = (self.scrolled_points as f32).max(least).min(most) as u64;
        }
        self.scrolled_points = self.scrolled_points.min(last_left);
        let (mut x, scrolling) = (
            within.min,
            Rangef::new(within.min + start_of(pinned), within.max),
        );
        let place = |(at, width): (usize, &f32)| {
            let (shift, visible) = if at < pinned {
                (0.0, within)
            } else {
                (self.scrolled_points as f32, scrolling)
            };
            let extent = Rangef::new(x - shift, x - shift + width);
            x += width;
            (extent, extent.intersection(visible))
        };
        (widths.iter().enumerate().map(place).collect(), last_left)
    }

    fn paint_rows(
        &mut self,
        ui: &Ui,
        id: Id,
        content: GridContent,
        body: Rect,
        spans: &[(Rangef, Rangef)],
        events: &mut GridEvents,
    ) {
        let (palette, painter, selection) = (palette(ui), ui.painter_at(body), self.selection());
        let message = |text: &str, colour| {
            painter.text(
                body.center_top() + vec2(0.0, 26.0),
                egui::Align2::CENTER_CENTER,
                text,
                crate::app::theme::body(),
                colour,
            );
        };
        let (range, rows) = match &self.fetched {
            Some((range, Ok(rows))) if !rows.is_empty() => (range.clone(), rows),
            Some((_, Err(error))) => return message(&error.to_string(), palette.loss),
            _ => return message(content.empty, palette.weak),
        };
        for (number, row) in range.zip(rows) {
            let rect = Rect::from_min_size(
                pos2(
                    body.left(),
                    body.top() + (number - self.top_row) as f32 * ROW_HEIGHT,
                ),
                vec2(body.width(), ROW_HEIGHT),
            );
            let response = ui.interact(
                rect.intersect(body),
                id.with(number - self.top_row),
                Sense::CLICK,
            );
            let is_selected = selection
                .as_ref()
                .is_some_and(|selection| selection.contains(&number));
            response
                .widget_info(|| WidgetInfo::selected(Role::Row, true, is_selected, row.spoken()));
            if response.clicked() {
                self.anchor = self
                    .anchor
                    .or(self.selected)
                    .filter(|_| ui.input(|input| input.modifiers.shift));
                (self.selected, events.activated) = (Some(number), Some(number));
                ui.memory_mut(|memory| memory.request_focus(id));
            }
            if is_selected || number % 2 == 1 {
                painter.rect_filled(
                    rect,
                    0,
                    if is_selected {
                        palette.selected
                    } else {
                        palette.stripe
                    },
                );
            }
            let shown = if row.banner.is_some() { 1 } else { spans.len() };
            for ((cell, column), (extent, visible)) in row
                .cells
                .iter()
                .zip(content.columns)
                .zip(spans)
                .take(shown)
                .filter(|(_, (_, visible))| visible.span() > 0.0)
            {
                let clip = Rect::from_x_y_ranges(*visible, rect.y_range());
                let is_cut = cell.paint(
                    &painter.with_clip_rect(clip),
                    Rect::from_x_y_ranges(*extent, rect.y_range()),
                    column,
                    palette,
                );
                if is_cut
                    && response
                        .hover_pos()
                        .is_some_and(|pointer| clip.contains(pointer))
                {
                    response
                        .clone()
                        .on_hover_ui_at_pointer(|ui| cell.show_whole(ui));
                }
            }
            if let Some((banner, (first, _))) = row.banner.as_ref().zip(spans.first()) {
                banner.paint(
                    &painter,
                    rect.with_min_x(first.max),
                    &Column::text(""),
                    palette,
                );
            }
        }
    }

    fn paint_header(
        &mut self,
        ui: &Ui,
        id: Id,
        content: GridContent,
        header: Rect,
        spans: &[(Rangef, Rangef)],
        events: &mut GridEvents,
    ) {
        let (palette, painter) = (palette(ui), ui.painter_at(header));
        painter.rect_filled(
            header,
            egui::CornerRadius {
                nw: RADIUS,
                ne: RADIUS,
                sw: 0,
                se: 0,
            },
            palette.page,
        );
        let in_sight = || {
            content
                .columns
                .iter()
                .zip(spans)
                .enumerate()
                .filter(|(_, (_, (_, visible)))| visible.span() > 0.0)
        };
        for (at, (column, (extent, visible))) in in_sight() {
            let clip = Rect::from_x_y_ranges(*visible, header.y_range());
            let mut is_hot = false;
            if let Some(action) = &column.action {
                let response = ui.interact(clip, id.with(("header", at)), Sense::click());
                response.widget_info(|| {
                    WidgetInfo::selected(
                        Role::ColumnHeader,
                        true,
                        column.marked,
                        format!("{} in {}", column.title, content.name),
                    )
                });
                is_hot = response.hovered() || response.has_focus();
                events.header_clicked = events.header_clicked.or(response
                    .on_hover_cursor(CursorIcon::PointingHand)
                    .on_hover_text(action)
                    .clicked()
                    .then_some(at));
            }
            column.paint(
                &painter.with_clip_rect(clip),
                Rect::from_x_y_ranges(*extent, header.y_range()),
                is_hot,
                palette,
            );
        }
        // The edges come last, so that they are on top of both their neighbours.
        for (at, (column, (extent, _))) in
            in_sight().filter(|(_, (_, (extent, visible)))| extent.max <= visible.max)
        {
            painter.vline(
                extent.max,
                header.y_range().shrink(5.0),
                Stroke::new(1.0, palette.line),
            );
            let edge = ui.interact(
                Rect::from_x_y_ranges(Rangef::point(extent.max).expand(3.0), header.y_range()),
                id.with(("edge", at)),
                Sense::DRAG,
            );
            if let Some(pointer) = edge
                .on_hover_and_drag_cursor(CursorIcon::ResizeColumn)
                .interact_pointer_pos()
            {
                self.widths.insert(
                    column.identity(),
                    ((pointer.x - extent.min).max(30.0), true),
                );
            }
        }
        painter.hline(
            header.x_range(),
            header.bottom() - 0.5,
            Stroke::new(1.0, palette.line),
        );
    }
}
