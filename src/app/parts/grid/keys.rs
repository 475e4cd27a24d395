//! The grid's keyboard: moving, selecting and copying.

use std::ops::Range;

use egui::{Event, EventFilter, Id, Key, Ui};

use super::{Grid, GridContent, GridEvents, GridRow};
use crate::error::Result;
use crate::report::csv::{end_row, write_cell};

/// More than this belongs in an export, and would hold up the window.
const MOST_ROWS_COPIED: u64 = 10_000;

impl Grid {
    pub(super) fn follow_keys(
        &mut self,
        ui: &Ui,
        id: Id,
        content: GridContent,
        page: u64,
        fetch: impl Fn(Range<u64>) -> Result<Vec<GridRow>>,
        events: &mut GridEvents,
    ) {
        ui.memory_mut(|memory| {
            memory.set_focus_lock_filter(
                id,
                EventFilter {
                    horizontal_arrows: true,
                    vertical_arrows: true,
                    ..EventFilter::default()
                },
            )
        });
        let Some(last) = content.rows.checked_sub(1) else {
            return;
        };
        for event in ui.input(|input| input.events.clone()) {
            let (key, modifiers) = match event {
                Event::Key {
                    key,
                    modifiers,
                    pressed: true,
                    ..
                } => (key, modifiers),
                Event::Copy => {
                    self.copy(ui, content, &fetch);
                    continue;
                }
                _ => continue,
            };
            let row = self.selected.unwrap_or(self.top_row);
            let target = match key {
                Key::ArrowUp if !modifiers.command => row.saturating_sub(1),
                Key::ArrowDown if !modifiers.command => row + u64::from(self.selected.is_some()),
                Key::PageUp => row.saturating_sub(page),
                Key::PageDown => row + page,
                Key::Home | Key::ArrowUp => 0,
                Key::End | Key::ArrowDown => last,
                _ => {
                    match key {
                        Key::ArrowLeft => {
                            self.scrolled_points = self.scrolled_points.saturating_sub(80)
                        }
                        Key::ArrowRight => self.scrolled_points += 80,
                        Key::Space => events.activated = self.selected,
                        Key::A if modifiers.command => {
                            (self.anchor, self.selected) = (Some(last), Some(0))
                        }
                        _ => {}
                    }
                    continue;
                }
            };
            let anchor = self.anchor.or(self.selected).filter(|_| modifiers.shift);
            self.select(target.min(last));
            self.anchor = anchor;
        }
    }

    /// Puts the selected rows on the clipboard under their titles, as a spreadsheet pastes them.
    pub fn copy(
        &self,
        ui: &Ui,
        content: GridContent,
        fetch: impl Fn(Range<u64>) -> Result<Vec<GridRow>>,
    ) {
        let Some((first, last)) = self.selection().map(|selection| selection.into_inner()) else {
            return;
        };
        let Ok(rows) = fetch(first..(last + 1).min(first + MOST_ROWS_COPIED)) else {
            return;
        };
        let mut lines = vec![
            content
                .columns
                .iter()
                .map(|column| column.identity())
                .collect::<Vec<_>>(),
        ];
        lines.extend(
            rows.into_iter()
                .map(|row| row.cells.into_iter().map(|cell| cell.text).collect()),
        );
        if last - first >= MOST_ROWS_COPIED {
            lines.push(vec![format!(
                "{} more rows were not copied. Export them instead.",
                last - first + 1 - MOST_ROWS_COPIED
            )]);
        }
        let mut text = Vec::new();
        for line in lines {
            line.iter()
                .for_each(|cell| write_cell(cell.as_bytes(), b'\t', &mut text));
            end_row(&mut text);
        }
        ui.ctx()
            .copy_text(String::from_utf8_lossy(&text).into_owned());
    }
}
