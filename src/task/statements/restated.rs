//! Finds the row that has taken the place of a restated one.

use super::browse::{MergedRow, merged_row};
use super::judge::NEW_ROW;
use super::record::DayKey;
use super::{Fate, Merged};
use crate::engine::Group;
use crate::error::Result;
use crate::format::Splitter;

/// Only this many rows of a day are looked at, since the window waits for the answer.
const MOST_ROWS_OF_DAY: u64 = 20_000;

/// The kept rows of one day that some older download lacks.
#[derive(Default)]
pub(super) struct NewRows {
    day_key: Vec<u8>,
    rows: Vec<MergedRow>,
}

impl NewRows {
    /// Returns the new row of its day that has most cells in common with a restated row, if it has
    /// at least half of them, and no other row has as many.
    pub fn successor_of(
        &mut self,
        group: &Group,
        old: &MergedRow,
        merged: &Merged,
    ) -> Result<Option<Vec<String>>> {
        let mut day_key = Vec::new();
        DayKey::read(group.key).write(&mut day_key);
        if day_key != self.day_key {
            self.rows = new_rows(&day_key, merged)?;
            self.day_key = day_key;
        }
        let own_columns = merged.own_column_count();
        let changes = |new: &MergedRow| {
            let cells = old.cells.iter().zip(&new.cells).take(own_columns);
            cells.filter(|(old, new)| old != new).count()
        };
        let Some(nearest) = self.rows.iter().min_by_key(|row| changes(row)) else {
            return Ok(None);
        };
        let fewest = changes(nearest);
        let is_as_near = |row: &&MergedRow| {
            changes(row) == fewest && row.cells[..own_columns] != nearest.cells[..own_columns]
        };
        let is_clear = 2 * fewest <= own_columns && !self.rows.iter().any(|row| is_as_near(&row));
        Ok(is_clear.then(|| nearest.cells.clone()))
    }
}

fn new_rows(day_key: &[u8], merged: &Merged) -> Result<Vec<MergedRow>> {
    let kept = merged.view(Fate::Kept);
    let first_not = |is_before: &dyn Fn(&[u8]) -> bool| -> Result<u64> {
        let mut range = 0..kept.count();
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            if kept.map(middle..middle + 1, |group| Ok(is_before(group.key)))? == [true] {
                range.start = middle + 1;
            } else {
                range.end = middle;
            }
        }
        Ok(range.start)
    };
    let start = first_not(&|key| key < day_key)?;
    let end = first_not(&|key| key < day_key || key.starts_with(day_key))?;

    let mut splitter = Splitter::default();
    let rows = kept.map(start..end.min(start + MOST_ROWS_OF_DAY), |group| {
        let mut is_new = false;
        group.each_line(|line| {
            is_new = line.note == NEW_ROW;
            Ok(())
        })?;
        is_new
            .then(|| merged_row(group, merged, &mut splitter))
            .transpose()
    })?;
    Ok(rows.into_iter().flatten().collect())
}
