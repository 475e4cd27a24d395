//! A selection of rows that need not be neighbours, as clicks with Ctrl make it.

use std::ops::Range;

use super::Grid;

impl Grid {
    /// Returns a grid in which a click with Ctrl adds a row to the selection, or takes it out. Its
    /// screen must act on [`Grid::selected_ranges`].
    pub fn with_scattered_selection() -> Grid {
        Grid {
            scatters_selection: true,
            ..Grid::default()
        }
    }

    /// Returns all selected rows, as ranges that are in order and do not touch.
    pub fn selected_ranges(&self) -> Vec<Range<u64>> {
        let Some(latest) = self.selection() else {
            return Vec::new();
        };
        let mut ranges = self.earlier_ranges.clone();
        ranges.push(*latest.start()..latest.end() + 1);
        ranges.sort_by_key(|range| range.start);

        let mut merged: Vec<Range<u64>> = Vec::new();
        for range in ranges {
            match merged.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => merged.push(range),
            }
        }
        merged
    }

    /// Adds a row to the selection, or takes it out if it is there.
    pub(super) fn toggle_selected(&mut self, row: u64) {
        let mut ranges = self.selected_ranges();
        self.anchor = None;
        self.selected = Some(row);
        if let Some(index) = ranges.iter().position(|range| range.contains(&row)) {
            let around = ranges.remove(index);
            ranges.extend([around.start..row, row + 1..around.end]);
            ranges.retain(|range| !range.is_empty());
            // The current row is always a selected one.
            self.selected = ranges.last().map(|range| range.start);
        }
        self.earlier_ranges = ranges;
    }
}
