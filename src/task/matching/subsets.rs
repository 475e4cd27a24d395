//! The last pass: a few nearby rows that add up to one. What it leaves is open.

use super::item::{Item, NO_DAY};
use super::results::{Results, Way};
use super::summary::MatchStatus;
use super::{Match, Pass};
use crate::engine::{Sorted, wire};
use crate::error::Result;
use crate::value::Amount;

const MOST_PARTS: usize = 4;
/// Among more rows than these, some would add up by chance.
const MOST_CANDIDATES: usize = 16;
const MOST_NEARBY: usize = 200;
/// The rows that are held at one time.
const WINDOW: usize = 2000;

/// `sorted` is by book and day.
pub(super) fn suggest(sorted: &Sorted, options: &Match, results: &mut Results) -> Result<()> {
    let days = (!options.skip.contains(&Pass::Sum)).then_some(u32::from(options.days));
    let (mut held, mut count, mut book) = (Vec::new(), 0, Vec::new());
    sorted.each(|_, bytes| {
        let item = Item::read(bytes);
        if item.book() != book || count == WINDOW {
            // The newest rows stay, as their parts may still be to come.
            let keep = if item.book() == book { MOST_NEARBY } else { 0 };
            (held, count) = settle(&held, days, keep, results)?;
            item.book().clone_into(&mut book);
        }
        wire::put_record(&mut held, &[], bytes);
        count += 1;
        Ok(())
    })?;
    settle(&held, days, 0, results).map(drop)
}

/// Returns the last `keep` open rows, and their number.
fn settle(
    held: &[u8],
    days: Option<u32>,
    keep: usize,
    results: &mut Results,
) -> Result<(Vec<u8>, usize)> {
    let items: Vec<_> = wire::records(held)
        .map(|(_, bytes)| Item::read(bytes))
        .collect();
    let mut taken = vec![false; items.len()];
    for (at, whole) in items.iter().enumerate() {
        let Some(days) = days.filter(|_| !taken[at] && whole.day != NO_DAY) else {
            continue;
        };
        let nearby = items
            .partition_point(|item| item.day < whole.day.saturating_sub_unsigned(days))
            ..items.partition_point(|item| item.day <= whole.day.saturating_add_unsigned(days));
        if nearby.len() > MOST_NEARBY {
            continue;
        }
        let could_be_part = |part: &usize| {
            let Item { side, amount, .. } = items[*part];
            let is_smaller = !amount.is_zero() && amount.abs() < whole.amount.abs();
            side != whole.side
                && !taken[*part]
                && amount.is_negative() == whole.amount.is_negative()
                && is_smaller
        };
        let mut candidates: Vec<_> = nearby
            .filter(could_be_part)
            .map(|part| (items[part].amount.abs(), part))
            .collect();
        candidates.sort();
        let mut rows = vec![at];
        if candidates.len() <= MOST_CANDIDATES
            && add_up(&candidates, whole.amount.abs(), &mut rows)?
        {
            rows.sort();
            rows.iter().for_each(|row| taken[*row] = true);
            let rows: Vec<_> = rows.into_iter().map(|row| items[row]).collect();
            results.add(MatchStatus::Suggested, Way::Pass(Pass::Sum), &rows)?;
        }
    }
    let open: Vec<_> = items
        .into_iter()
        .zip(taken)
        .filter(|(_, taken)| !taken)
        .map(|(item, _)| item)
        .collect();
    let (done, kept) = open.split_at(open.len().saturating_sub(keep));
    done.iter()
        .try_for_each(|item| results.add(MatchStatus::Open, Way::None, &[*item]))?;
    let mut held = Vec::new();
    kept.iter()
        .for_each(|item| wire::put_record(&mut held, &[], item.bytes));
    Ok((held, kept.len()))
}

/// Adds to `rows` the first candidates that make `rest`. They are in order of size.
fn add_up(candidates: &[(Amount, usize)], rest: Amount, rows: &mut Vec<usize>) -> Result<bool> {
    for (at, (size, row)) in candidates
        .iter()
        .enumerate()
        .take_while(|(_, (size, _))| *size <= rest)
    {
        rows.push(*row);
        if *size == rest
            || (rows.len() <= MOST_PARTS
                && add_up(&candidates[at + 1..], rest.minus(*size)?, rows)?)
        {
            return Ok(true);
        }
        rows.pop();
    }
    Ok(false)
}
