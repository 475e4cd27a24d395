//! The last stage: batches, subsets, near amounts and suggestions, among the rows that are left.
//!
//! It reads each book in order of day, through a window of fixed size. What it leaves is open.

mod batches;
mod close;
mod large;
mod neighbours;
mod parties;
mod proposals;
mod returns;
mod scores;
mod series;
mod subsets;
mod suggestions;
mod sum_search;
#[cfg(test)]
mod tests;
mod window;

pub use sum_search::subsets_with_sum;

use self::large::LargeBatches;
use self::window::Window;
use super::evidence::Evidence;
use super::groups::{ItemBuffer, read_handed_on};
use super::item::{Item, NO_DAY};
use super::results::ResultWriter;
use crate::budget::MIB;
use crate::engine::{Sorted, SpillFile};
use crate::error::Result;
use crate::workers::WorkerPool;

/// The rows that are held at one time. It does not depend on the budget, as the result must not.
const WINDOW_ROWS: usize = 8_000;
const WINDOW_BYTES: usize = 3 * MIB;
/// The open rows of this many days stay for the next window, as their partners may be still to
/// come. They fill no more than a third of it.
const OVERLAP_DAYS: i32 = 75;
const WINDOW_PER_OVERLAP: usize = 3;

/// Adds each item of `by_day`, which is sorted by book and day, to a match or as an open item.
pub fn match_or_leave_open(
    by_day: &Sorted,
    evidence: &Evidence,
    results: &mut ResultWriter,
    pool: &WorkerPool,
) -> Result<()> {
    let spill = SpillFile::new(pool);
    let mut large = LargeBatches::find(by_day, evidence, &spill, pool)?;
    let mut held = HeldRows::default();
    let mut book = Vec::new();
    by_day.each(|_, value| {
        let item = read_handed_on(value);
        if item.day == NO_DAY {
            return results.add_open(item);
        }
        if large.take(item, evidence)? {
            return Ok(());
        }
        if item.book() != book {
            held = held.settle(false, evidence, results, pool)?;
            item.book().clone_into(&mut book);
        } else if held.buffer.count() >= WINDOW_ROWS || held.bytes >= WINDOW_BYTES {
            held = held.settle(true, evidence, results, pool)?;
        }
        held.push(item);
        Ok(())
    })?;
    held.settle(false, evidence, results, pool)?;
    large.add_to(results)
}

/// Some items of one book, in order of day.
#[derive(Default)]
struct HeldRows {
    buffer: ItemBuffer,
    bytes: usize,
}

impl HeldRows {
    /// Returns an item's size, as far as that does not depend on its line.
    fn bytes_of(item: &Item) -> usize {
        item.sort_key().len() + item.row().bytes.len()
    }

    fn push(&mut self, item: Item) {
        self.bytes += HeldRows::bytes_of(&item);
        self.buffer.push(item);
    }

    /// Adds its items to the results, but for the last open ones if `has_more`, which it returns.
    fn settle(
        &self,
        has_more: bool,
        evidence: &Evidence,
        results: &mut ResultWriter,
        pool: &WorkerPool,
    ) -> Result<HeldRows> {
        let items = self.buffer.items();
        if items.is_empty() {
            return Ok(HeldRows::default());
        }
        let settled_rows = items.len()
            - if has_more {
                overlap(&items, evidence)
            } else {
                0
            };
        let mut window = Window::new(&items, evidence, results, pool)?;
        window.match_rows(settled_rows)?;
        let is_taken = window.is_taken;
        let mut next = HeldRows::default();
        for (position, item) in items.iter().enumerate().filter(|(row, _)| !is_taken[*row]) {
            if position < settled_rows {
                results.add_open(*item)?;
            } else {
                next.push(*item);
            }
        }
        Ok(next)
    }
}

/// Returns how many of the last items may stay for the next window.
fn overlap(items: &[Item], evidence: &Evidence) -> usize {
    let first_day = items
        .last()
        .map_or(0, |last| evidence.day_of(last) - OVERLAP_DAYS);
    let mut bytes = 0;
    let last = items.iter().rev().take(WINDOW_ROWS / WINDOW_PER_OVERLAP);
    let staying = last.take_while(|item| {
        bytes += HeldRows::bytes_of(item);
        evidence.day_of(item) >= first_day && bytes <= WINDOW_BYTES / WINDOW_PER_OVERLAP
    });
    staying.count()
}
