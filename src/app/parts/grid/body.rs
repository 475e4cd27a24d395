//! A grid's rows, and how those in sight are drawn.

use egui::{Align, Align2, Color32, Painter, Rect, Response, Role, Sense, WidgetInfo, pos2, vec2};

use super::{Cell, Drawing, Grid, text};
use crate::app::theme::sizes::grid::{MESSAGE_Y, ROW_HEIGHT};
use crate::app::theme::{self, palette};

/// A screen reader is given no more of a row than this, since its name is built in every frame.
const MOST_CELLS_SPOKEN: usize = 30;

/// The cells of one row of a grid.
#[derive(Debug, Clone, Default)]
pub struct GridRow {
    pub cells: Vec<Cell>,
    /// A text that stands across the row, in place of all cells but the pinned ones.
    pub banner: Option<Cell>,
}

impl FromIterator<Cell> for GridRow {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> GridRow {
        GridRow {
            cells: cells.into_iter().collect(),
            banner: None,
        }
    }
}

impl GridRow {
    /// Returns the row's name for screen readers.
    fn spoken(&self) -> String {
        let cells = self.cells.iter().chain(&self.banner);
        let texts: Vec<_> = cells
            .filter(|cell| !cell.text.is_empty())
            .take(MOST_CELLS_SPOKEN)
            .map(|cell| text::on_one_line(&cell.text))
            .collect();
        texts.join(", ")
    }

    /// Paints the cells in `rect`. A cell that is cut short gets a tooltip on `response`.
    fn paint(&self, drawing: &Drawing, painter: &Painter, rect: Rect, response: &Response) {
        let palette = palette(drawing.ui);
        let cell_count = if self.banner.is_some() {
            drawing.content.pinned
        } else {
            drawing.spans.len()
        };
        for (index, (cell, span)) in self.cells.iter().zip(&drawing.spans).enumerate() {
            if index >= cell_count || !span.is_in_sight() {
                continue;
            }
            let whole = Rect::from_x_y_ranges(span.whole, rect.y_range());
            let visible = Rect::from_x_y_ranges(span.visible, rect.y_range());
            let alignment = drawing.content.columns[index].alignment();
            let is_cut = cell.paint(&painter.with_clip_rect(visible), whole, alignment, palette);
            if is_cut
                && response
                    .hover_pos()
                    .is_some_and(|pointer| visible.contains(pointer))
            {
                response
                    .clone()
                    .on_hover_ui_at_pointer(|ui| cell.tooltip_ui(ui));
            }
        }
        if let Some(banner) = &self.banner
            && let Some(last_pinned) = drawing.spans.iter().take(cell_count).next_back()
        {
            banner.paint(
                painter,
                rect.with_min_x(last_pinned.whole.max),
                Align::LEFT,
                palette,
            );
        }
    }
}

impl Grid {
    /// Draws the fetched rows in `area`, and returns the number of the one that was clicked.
    pub(super) fn body_ui(&self, drawing: &Drawing, area: Rect) -> Option<u64> {
        let palette = palette(drawing.ui);
        let painter = drawing.ui.painter_at(area);
        let fetched = self.fetched.as_ref()?;
        let rows = match &fetched.rows {
            Ok(rows) => rows,
            Err(error) => {
                paint_message(&painter, area, &error.to_string(), palette.loss);
                return None;
            }
        };
        if rows.is_empty() {
            paint_message(&painter, area, drawing.content.empty, palette.weak);
        }

        let selection = self.selected_ranges();
        let mut clicked = None;
        for (number, row) in fetched.range.clone().zip(rows) {
            let rows_above = number - self.top_row;
            let top_left = pos2(area.left(), area.top() + rows_above as f32 * ROW_HEIGHT);
            let rect = Rect::from_min_size(top_left, vec2(area.width(), ROW_HEIGHT));
            let is_selected = selection.iter().any(|rows| rows.contains(&number));

            let id = drawing.id.with(rows_above);
            let response = drawing.ui.interact(rect.intersect(area), id, Sense::CLICK);
            response
                .widget_info(|| WidgetInfo::selected(Role::Row, true, is_selected, row.spoken()));
            if response.clicked() {
                clicked = Some(number);
            }

            if is_selected {
                painter.rect_filled(rect, 0, palette.selected);
            } else if number % 2 == 1 {
                painter.rect_filled(rect, 0, palette.stripe);
            }
            row.paint(drawing, &painter, rect, &response);
        }
        clicked
    }
}

/// Paints a message where the first rows would be.
fn paint_message(painter: &Painter, area: Rect, message: &str, colour: Color32) {
    let centre = area.center_top() + vec2(0.0, MESSAGE_Y);
    painter.text(
        centre,
        Align2::CENTER_CENTER,
        message,
        theme::body(),
        colour,
    );
}
