//! The last pass: a few nearby rows that add up to one row of the other side.
//!
//! It reads each book in order of day, through a window of bounded size. What it leaves is open.

use super::item::{Item, NO_DAY};
use super::results::{MatchedBy, ResultWriter};
use super::{Match, MatchStatus, Pass};
use crate::engine::{Sorted, encoding};
use crate::error::Result;
use crate::value::Amount;

/// The most rows that may add up to one. With more, nearly any amount can be made by chance.
const MOST_PARTS: usize = 4;
/// Among more possible parts than this, some would add up by chance.
const MOST_CANDIDATES: usize = 16;
/// A row with more open rows than this within reach is not tried, which bounds the time per row.
const MOST_NEARBY_ROWS: usize = 200;
/// The rows that are held at one time.
const WINDOW_ROWS: usize = 2000;

/// Adds each item of `by_day`, which is sorted by book and day, to a suggestion or as an open item.
pub fn suggest_or_leave_open(
    by_day: &Sorted,
    options: &Match,
    results: &mut ResultWriter,
) -> Result<()> {
    let mut window = Window::default();
    let mut book = Vec::new();
    by_day.each(|_, bytes| {
        let item = Item::read(bytes);
        if item.book() != book {
            window = window.settle(0, options, results)?;
            item.book().clone_into(&mut book);
        } else if window.rows == WINDOW_ROWS {
            // The newest rows stay, as their parts may still be to come.
            window = window.settle(MOST_NEARBY_ROWS, options, results)?;
        }
        window.push(item);
        Ok(())
    })?;
    window.settle(0, options, results)?;
    Ok(())
}

/// Some items of one book, in order of day.
#[derive(Default)]
struct Window {
    records: Vec<u8>,
    rows: usize,
}

impl Window {
    fn push(&mut self, item: Item) {
        encoding::put_record(&mut self.records, &[], item.bytes);
        self.rows += 1;
    }

    /// Adds its items to the results, but for the last `kept_rows` open ones, which it returns.
    fn settle(
        &self,
        kept_rows: usize,
        options: &Match,
        results: &mut ResultWriter,
    ) -> Result<Window> {
        let records = encoding::records(&self.records);
        let mut open: Vec<Item> = records.map(|(_, bytes)| Item::read(bytes)).collect();
        if !options.skip.contains(&Pass::Sum) {
            open = suggest_sums(&open, options.days.into(), results)?;
        }
        let (settled, kept) = open.split_at(open.len().saturating_sub(kept_rows));
        for item in settled {
            results.add_open(*item)?;
        }
        let mut next = Window::default();
        for item in kept {
            next.push(*item);
        }
        Ok(next)
    }
}

/// Suggests each item with the parts that add up to it, and returns the items that are left.
fn suggest_sums<'a>(
    items: &[Item<'a>],
    days: u32,
    results: &mut ResultWriter,
) -> Result<Vec<Item<'a>>> {
    let mut is_taken = vec![false; items.len()];
    for (position, whole) in items.iter().enumerate() {
        if is_taken[position] || whole.day == NO_DAY {
            continue;
        }
        let candidates = candidates_for(whole, items, &is_taken, days);
        let mut positions = Vec::new();
        if !find_parts(&candidates, whole.amount.abs(), &mut positions)? {
            continue;
        }
        positions.push(position);
        positions.sort();
        let mut suggested = Vec::new();
        for position in positions {
            is_taken[position] = true;
            suggested.push(items[position]);
        }
        let matched_by = MatchedBy::Pass(Pass::Sum);
        results.add(MatchStatus::Suggested, matched_by, &suggested)?;
    }
    let open = (0..items.len()).filter(|&position| !is_taken[position]);
    Ok(open.map(|position| items[position]).collect())
}

/// An item that could be a part of another.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// Its amount without the sign.
    size: Amount,
    position: usize,
}

/// Returns the possible parts of `whole` in order of size, or none if there are too many to trust.
fn candidates_for(whole: &Item, items: &[Item], is_taken: &[bool], days: u32) -> Vec<Candidate> {
    let start = items.partition_point(|item| item.day < whole.day.saturating_sub_unsigned(days));
    let end = items.partition_point(|item| item.day <= whole.day.saturating_add_unsigned(days));
    if end - start > MOST_NEARBY_ROWS {
        return Vec::new();
    }
    let mut candidates = Vec::new();
    for position in start..end {
        if !is_taken[position] && could_be_part(&items[position], whole) {
            let size = items[position].amount.abs();
            candidates.push(Candidate { size, position });
        }
    }
    if candidates.len() > MOST_CANDIDATES {
        return Vec::new();
    }
    candidates.sort();
    candidates
}

fn could_be_part(part: &Item, whole: &Item) -> bool {
    part.side != whole.side
        && part.amount.is_negative() == whole.amount.is_negative()
        && !part.amount.is_zero()
        && part.amount.abs() < whole.amount.abs()
}

/// Adds to `parts` the first candidates whose sizes make `rest`, and returns whether any do.
fn find_parts(candidates: &[Candidate], rest: Amount, parts: &mut Vec<usize>) -> Result<bool> {
    for (index, candidate) in candidates.iter().enumerate() {
        if candidate.size > rest {
            break;
        }
        parts.push(candidate.position);
        if candidate.size == rest {
            return Ok(true);
        }
        let larger = &candidates[index + 1..];
        if parts.len() < MOST_PARTS && find_parts(larger, rest.minus(candidate.size)?, parts)? {
            return Ok(true);
        }
        parts.pop();
    }
    Ok(false)
}
