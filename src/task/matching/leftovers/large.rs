//! Finds the batches that have too many rows for a window, such as a large payroll.
//!
//! The rows are read once to add up each day's batches, and once more to find the rows that have
//! those totals. The last stage then sets the rows of each match aside as it meets them.

use std::collections::BTreeMap;

use super::series::hash_of_text;
use super::{WINDOW_BYTES, WINDOW_ROWS};
use crate::engine::{RecordList, Sink, Sorted, SpillFile};
use crate::error::Result;
use crate::task::matching::Pass;
use crate::task::matching::evidence::Evidence;
use crate::task::matching::groups::read_handed_on;
use crate::task::matching::hashes::long_hash;
use crate::task::matching::item::{Item, NO_DAY};
use crate::task::matching::reason::Reason;
use crate::task::matching::results::{MatchedBy, ResultWriter};
use crate::task::matching::side::{ItemSide, PerSide};
use crate::value::Amount;
use crate::value::words::grouped;
use crate::workers::WorkerPool;

/// Smaller batches are left to the windows.
const LEAST_ROWS: u64 = 500;
/// A side's rows of one day are added up under the first this many keys.
const MOST_KEYS_OF_DAY: usize = 30_000;
/// The whole is within this many days of its batch.
const MOST_DAYS_APART: i32 = 7;
/// Each match keeps a page in memory until the last stage ends, so it is a small one.
const PAGE_BYTES: usize = 4096;

/// The rows of one book, side and day.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    book: u64,
    day: i32,
    side: ItemSide,
}

impl Place {
    fn of(item: &Item, evidence: &Evidence) -> Place {
        Place {
            book: long_hash(item.book()),
            day: evidence.day_of(item),
            side: item.side,
        }
    }
}

/// Returns a key for each batch of its day that a row is in: by each text, by sign, and of all.
fn keys_of(item: &Item) -> impl Iterator<Item = u64> {
    let by_text = item.texts().enumerate().flat_map(|(position, text)| {
        let exact = hash_of_text(text, u8::is_ascii_alphanumeric);
        let letters =
            hash_of_text(text, u8::is_ascii_alphabetic).filter(|hash| Some(*hash) != exact);
        let hashes = [exact, letters].into_iter().enumerate();
        hashes.filter_map(move |(way, hash)| Some(long_hash((position, way, hash?))))
    });
    [0, 1 + u64::from(item.amount.is_negative())]
        .into_iter()
        .chain(by_text)
}

#[derive(Clone, Copy)]
struct Batch {
    place: Place,
    key: u64,
    rows: u64,
    total: Amount,
}

/// A row of the other side that has a batch's total.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Whole {
    place: Place,
    amount: Amount,
}

struct LargeMatch<'s> {
    batch: Batch,
    whole: Whole,
    /// The whole, and apart from it the batch's rows.
    whole_row: RecordList<'s>,
    parts: RecordList<'s>,
}

#[derive(Default)]
pub struct LargeBatches<'s> {
    matches: Vec<LargeMatch<'s>>,
    /// The positions of the matches that have rows in each place.
    by_place: BTreeMap<Place, Vec<usize>>,
}

impl<'s> LargeBatches<'s> {
    pub fn find(
        by_day: &Sorted,
        evidence: &Evidence,
        spill: &'s SpillFile,
        pool: &WorkerPool,
    ) -> Result<LargeBatches<'s>> {
        let mut large = LargeBatches::default();
        if !evidence.runs(Pass::Sum) || fits_in_one_window(by_day)? {
            return Ok(large);
        }
        let batches = add_up_days(by_day, evidence)?;
        if batches.is_empty() {
            return Ok(large);
        }
        pool.check()?;
        let pairs = pair_with_wholes(&batches, by_day, evidence)?;
        for (batch, whole) in without_overlaps(pairs, by_day, evidence)? {
            for place in [batch.place, whole.place] {
                large
                    .by_place
                    .entry(place)
                    .or_default()
                    .push(large.matches.len());
            }
            large.matches.push(LargeMatch {
                batch,
                whole,
                whole_row: RecordList::new(spill, PAGE_BYTES),
                parts: RecordList::new(spill, PAGE_BYTES),
            });
        }
        Ok(large)
    }

    /// Sets an item aside if it is in one of the matches, and returns whether it is.
    pub fn take(&mut self, item: Item, evidence: &Evidence) -> Result<bool> {
        if self.matches.is_empty() {
            return Ok(false);
        }
        let place = Place::of(&item, evidence);
        for &position in self.by_place.get(&place).into_iter().flatten() {
            let found = &mut self.matches[position];
            if is_in(&item, place, &found.batch, &found.whole) {
                let is_whole = place == found.whole.place;
                let rows = if is_whole {
                    &mut found.whole_row
                } else {
                    &mut found.parts
                };
                rows.push(&[], item.bytes)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn add_to(self, results: &mut ResultWriter) -> Result<()> {
        for found in &self.matches {
            let Place { day, side, .. } = found.batch.place;
            let (lists, delay) = match side {
                ItemSide::Bank => (
                    [&found.parts, &found.whole_row],
                    day - found.whole.place.day,
                ),
                ItemSide::Ledger => (
                    [&found.whole_row, &found.parts],
                    found.whole.place.day - day,
                ),
            };
            let rows = format!(
                "{} {} rows of one day",
                grouped(found.batch.rows),
                side.name()
            );
            let reason = Reason::new(rows).and("same total").and_delay(delay);
            results.add_equal_lists(MatchedBy::Pass(Pass::Sum), &reason, lists)?;
        }
        Ok(())
    }
}

fn takes_part(item: &Item) -> bool {
    item.day != NO_DAY && !item.trail.has_category
}

fn is_in(item: &Item, place: Place, batch: &Batch, whole: &Whole) -> bool {
    let is_whole = place == whole.place && item.amount == whole.amount;
    takes_part(item)
        && (is_whole || (place == batch.place && keys_of(item).any(|key| key == batch.key)))
}

fn fits_in_one_window(by_day: &Sorted) -> Result<bool> {
    let mut rows = 0;
    let mut bytes = 0;
    by_day.each_while(|_, value| {
        rows += 1;
        bytes += super::HeldRows::bytes_of(&read_handed_on(value));
        Ok(rows <= WINDOW_ROWS && bytes <= WINDOW_BYTES)
    })?;
    Ok(rows <= WINDOW_ROWS && bytes <= WINDOW_BYTES)
}

fn add_up_days(by_day: &Sorted, evidence: &Evidence) -> Result<Vec<Batch>> {
    let mut batches = Vec::new();
    let mut of_day = PerSide::<foldhash::HashMap<u64, Batch>>::default();
    let mut end_day = |of_day: &mut PerSide<foldhash::HashMap<u64, Batch>>| {
        let all = of_day
            .bank
            .drain()
            .chain(of_day.ledger.drain())
            .map(|(_, batch)| batch);
        batches.extend(all.filter(|batch| batch.rows >= LEAST_ROWS && !batch.total.is_zero()));
    };
    let mut current_day = Vec::new();
    by_day.each(|day, value| {
        if day != current_day {
            end_day(&mut of_day);
            day.clone_into(&mut current_day);
        }
        let item = read_handed_on(value);
        let place = Place::of(&item, evidence);
        for key in keys_of(&item).filter(|_| takes_part(&item)) {
            let of_side = &mut of_day[item.side];
            if of_side.len() >= MOST_KEYS_OF_DAY && !of_side.contains_key(&key) {
                continue;
            }
            let batch = of_side.entry(key).or_insert(Batch {
                place,
                key,
                rows: 0,
                total: Amount::ZERO,
            });
            batch.rows += 1;
            batch.total = batch.total.plus(item.amount)?;
        }
        Ok(())
    })?;
    end_day(&mut of_day);
    // Several keys may have the same rows.
    batches.sort_by_key(|batch| (batch.total, batch.place, batch.rows, batch.key));
    batches.dedup_by_key(|batch| (batch.total, batch.place, batch.rows));
    Ok(batches)
}

/// Returns each batch that just one row near it has the total of, and no other batch.
fn pair_with_wholes(
    batches: &[Batch],
    by_day: &Sorted,
    evidence: &Evidence,
) -> Result<Vec<(Batch, Whole)>> {
    let most_days = MOST_DAYS_APART.min(*evidence.delays().end());
    // The first whole of each batch, and whether it is beyond doubt.
    let mut wholes: Vec<Option<(Whole, bool)>> = vec![None; batches.len()];
    by_day.each(|_, value| {
        let item = read_handed_on(value);
        let start = batches.partition_point(|batch| batch.total < item.amount);
        let end = batches.partition_point(|batch| batch.total <= item.amount);
        if start == end || !takes_part(&item) {
            return Ok(());
        }
        let place = Place::of(&item, evidence);
        let fitting: Vec<usize> = (start..end)
            .filter(|&batch| {
                let other = batches[batch].place;
                other.book == place.book
                    && other.side != place.side
                    && (other.day - place.day).abs() <= most_days
            })
            .collect();
        for &batch in &fitting {
            let is_sure = fitting.len() == 1 && wholes[batch].is_none();
            let amount = item.amount;
            wholes[batch] = Some((Whole { place, amount }, is_sure));
        }
        Ok(())
    })?;
    let pairs = batches
        .iter()
        .zip(wholes)
        .filter_map(|(batch, whole)| match whole {
            Some((whole, true)) => Some((*batch, whole)),
            _ => None,
        });
    Ok(pairs.collect())
}

/// Returns the pairs that share no row with another.
fn without_overlaps(
    pairs: Vec<(Batch, Whole)>,
    by_day: &Sorted,
    evidence: &Evidence,
) -> Result<Vec<(Batch, Whole)>> {
    let mut by_place = BTreeMap::<Place, Vec<usize>>::new();
    for (position, (batch, whole)) in pairs.iter().enumerate() {
        for place in [batch.place, whole.place] {
            by_place.entry(place).or_default().push(position);
        }
    }
    by_place.retain(|_, pairs| pairs.len() > 1);
    let mut overlaps = vec![false; pairs.len()];
    by_day.each_while(|_, value| {
        let item = read_handed_on(value);
        let place = Place::of(&item, evidence);
        let mut holders = by_place.get(&place).cloned().unwrap_or_default();
        holders.retain(|&pair| is_in(&item, place, &pairs[pair].0, &pairs[pair].1));
        if holders.len() > 1 {
            for pair in holders {
                overlaps[pair] = true;
            }
        }
        Ok(!by_place.is_empty())
    })?;
    let kept = pairs
        .into_iter()
        .zip(overlaps)
        .filter(|(_, overlaps)| !overlaps);
    Ok(kept.map(|(pair, _)| pair).collect())
}
