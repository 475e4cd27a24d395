//! The grid's keyboard: moving, selecting and copying.

use std::ops::Range;

use egui::{Event, EventFilter, Id, Key, Modifiers, Ui};

use super::{Column, Grid, GridContent, GridRow};
use crate::error::Result;
use crate::report::csv::{end_row, write_cell};

/// More than this belongs in an export, and would hold up the window.
const MOST_ROWS_COPIED: u64 = 10_000;
/// How far the left and right arrows scroll.
const SIDEWAYS_STEP_POINTS: u64 = 80;

/// Stops egui from moving the focus to another widget when an arrow key is pressed in this grid.
pub(super) fn keep_arrow_keys(ui: &Ui, id: Id) {
    let filter = EventFilter {
        horizontal_arrows: true,
        vertical_arrows: true,
        ..EventFilter::default()
    };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(id, filter));
}

impl Grid {
    /// Acts on this frame's keys, and returns the row on which Space was pressed.
    pub(super) fn follow_keys(
        &mut self,
        ui: &Ui,
        content: GridContent,
        page_rows: u64,
        fetch: impl Fn(Range<u64>) -> Result<Vec<GridRow>>,
    ) -> Option<u64> {
        let last_row = content.rows.checked_sub(1)?;
        let mut activated = None;
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::Copy => self.copy_selection(ui, content.columns, &fetch),
                Event::Key {
                    key: Key::Space,
                    pressed: true,
                    ..
                } => activated = self.selected,
                Event::Key {
                    key,
                    modifiers,
                    pressed: true,
                    ..
                } => {
                    self.follow_key(key, modifiers, page_rows, last_row);
                }
                _ => {}
            }
        }
        activated
    }

    fn follow_key(&mut self, key: Key, modifiers: Modifiers, page_rows: u64, last_row: u64) {
        if let Some(row) = self.row_reached_by(key, modifiers, page_rows) {
            if modifiers.shift {
                self.extend_selection(row.min(last_row));
            } else {
                self.select(row.min(last_row));
            }
            return;
        }
        match key {
            Key::ArrowLeft => {
                self.scrolled_points = self.scrolled_points.saturating_sub(SIDEWAYS_STEP_POINTS);
            }
            Key::ArrowRight => self.scrolled_points += SIDEWAYS_STEP_POINTS,
            Key::A if modifiers.command => {
                self.selected = Some(0);
                self.anchor = Some(last_row);
                self.has_new_range = true;
            }
            _ => {}
        }
    }

    /// Returns the row that a key moves to, if it is a key that moves. It may be past the end.
    fn row_reached_by(&self, key: Key, modifiers: Modifiers, page_rows: u64) -> Option<u64> {
        let row = self.selected.unwrap_or(self.top_row);
        match key {
            Key::Home => Some(0),
            Key::End => Some(u64::MAX),
            Key::ArrowUp if modifiers.command => Some(0),
            Key::ArrowDown if modifiers.command => Some(u64::MAX),
            Key::ArrowUp => Some(row.saturating_sub(1)),
            Key::ArrowDown if self.selected.is_none() => Some(self.top_row),
            Key::ArrowDown => Some(row + 1),
            Key::PageUp => Some(row.saturating_sub(page_rows)),
            Key::PageDown => Some(row + page_rows),
            _ => None,
        }
    }

    /// Puts the selected rows on the clipboard below their titles, as a spreadsheet pastes them.
    fn copy_selection(
        &self,
        ui: &Ui,
        columns: &[Column],
        fetch: impl Fn(Range<u64>) -> Result<Vec<GridRow>>,
    ) {
        let mut rows = Vec::new();
        let mut selected_rows = 0;
        let mut copied_rows = 0;
        for range in self.selected_ranges() {
            selected_rows += range.end - range.start;
            let count = (range.end - range.start).min(MOST_ROWS_COPIED - copied_rows);
            let Ok(fetched) = fetch(range.start..range.start + count) else {
                return;
            };
            rows.extend(fetched);
            copied_rows += count;
        }
        if selected_rows == 0 {
            return;
        }

        let mut text = Vec::new();
        write_line(columns.iter().map(Column::full_title), &mut text);
        for row in rows {
            write_line(row.cells.into_iter().map(|cell| cell.text), &mut text);
        }
        if copied_rows < selected_rows {
            let left_out = selected_rows - copied_rows;
            let remark = format!("{left_out} more rows were not copied. Export them instead.");
            write_line([remark], &mut text);
        }
        ui.ctx()
            .copy_text(String::from_utf8_lossy(&text).into_owned());
    }
}

/// Appends a line of cells with tabs between them.
fn write_line(cells: impl IntoIterator<Item = String>, text: &mut Vec<u8>) {
    for cell in cells {
        write_cell(cell.as_bytes(), b'\t', text);
    }
    end_row(text);
}
