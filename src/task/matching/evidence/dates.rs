//! Finds out which of a side's two dates the other side goes by.

use super::examples::Example;
use crate::task::matching::item::{Item, NO_DAY};
use crate::task::matching::side::{ItemSide, PerSide};

/// Delays of up to this many days, either way, are counted.
const MOST_DAYS: i32 = 45;
/// A side goes by its other date if that makes the delays this much more alike.
const LEAST_GAIN: f64 = 1.05;

/// Returns for each side whether to go by its other date: the one under which rows of one amount,
/// and pairs that share a reference, most often have one delay.
pub fn choose_dates(amounts: &[&[Item]], linked: &[Example]) -> PerSide<bool> {
    let mut best = PerSide::default();
    for side in ItemSide::BOTH {
        let mut other = best;
        other[side] = true;
        let likeness = |uses_other| likeness_of_delays(amounts, linked, side, uses_other);
        if likeness(other) > LEAST_GAIN * likeness(best) {
            best = other;
        }
    }
    best
}

/// Returns the sum of the squares of how many rows each delay fits, beyond the typical delay.
///
/// Of the side that is `on_trial`, only the rows whose two dates differ count.
fn likeness_of_delays(
    amounts: &[&[Item]],
    linked: &[Example],
    on_trial: ItemSide,
    uses_other: PerSide<bool>,
) -> f64 {
    let counts_for_trial = |item: &Item| item.side != on_trial || item.other_day() != item.day;
    let mut counts = [0u32; 2 * MOST_DAYS as usize + 1];
    let mut count = |delay: i32| {
        if delay.abs() <= MOST_DAYS {
            // Where both dates fit alike, the books go by the one that is their own.
            counts[(delay + MOST_DAYS) as usize] += if delay == 0 { 3 } else { 2 };
        }
    };
    for example in linked
        .iter()
        .filter(|example| example.rows[on_trial].has_two_dates())
    {
        count(example.delay(uses_other));
    }
    for items in amounts {
        let days = PerSide::from_fn(|side| {
            let dated = items
                .iter()
                .filter(|item| item.side == side && item.day != NO_DAY && counts_for_trial(item));
            let day_of = |item: &Item| {
                if uses_other[side] {
                    item.other_day()
                } else {
                    item.day
                }
            };
            let mut days: Vec<i32> = dated.map(day_of).collect();
            days.sort_unstable();
            days.dedup();
            days
        });
        for &day in &days.bank {
            let start = days
                .ledger
                .partition_point(|&other| other < day - MOST_DAYS);
            for other in days.ledger[start..]
                .iter()
                .take_while(|&&other| other <= day + MOST_DAYS)
            {
                count(day - other);
            }
        }
    }
    // Amounts that recur fit every delay now and then.
    counts.sort_unstable();
    let typical = counts[counts.len() / 2];
    counts
        .iter()
        .map(|count| f64::from(count.saturating_sub(typical)).powi(2))
        .sum()
}
