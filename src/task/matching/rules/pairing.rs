//! Pairs the rows that share a rule's key, wherever there is just one way to.
//!
//! Two entries *fit* if their dates and amounts are as close as the rule asks, and are a pair if
//! neither fits any other. Entries are visited in order of day, beside the set of the other side's
//! that are near enough in time. That set is ordered by amount, so those that fit are a range of
//! it, and no more than two of them need a look.

use std::collections::BTreeSet;
use std::ops::Range;

use super::MatchRule;
use super::rule::PERCENT_DECIMALS;
use crate::task::matching::item::Item;
use crate::task::matching::side::{ItemSide, PerSide};

/// Larger amounts are left alone, so that no allowance can overflow.
const MOST_UNITS: i128 = 1 << 96;
/// A hundred percent, with [`PERCENT_DECIMALS`].
const WHOLE: i128 = 100 * 10i128.pow(PERCENT_DECIMALS as u32);

/// One row, or the rows that the rule adds up.
struct Entry {
    /// Positions among the rows of its side.
    rows: Range<usize>,
    /// That of its last row.
    day: i32,
    units: i128,
}

/// Returns the rows of each match, as ranges of each side's `rows`, which are in order of day.
pub fn pair_up(rule: &MatchRule, rows: PerSide<&[Item]>) -> Vec<PerSide<Range<usize>>> {
    let scales = rows.bank.iter().chain(rows.ledger);
    let scale = scales.fold(rule.tolerance.scale(), |scale, item| {
        scale.max(item.amount.scale())
    });
    let pairing = Pairing {
        entries: PerSide::from_fn(|side| entries_of(rule, side, rows[side], scale)),
        days: rule.days.map_or(i64::from(u32::MAX), i64::from),
        tolerance_units: rule.tolerance.units_at(scale).unwrap_or(i128::MAX),
        percent_units: rule.percent.units_at(PERCENT_DECIMALS).unwrap_or(0),
    };
    let partners = PerSide::from_fn(|side| pairing.only_partners(side));
    let mut pairs = Vec::new();
    for (bank, partner) in partners.bank.iter().enumerate() {
        if let Some(ledger) = *partner
            && partners.ledger[ledger] == Some(bank)
        {
            pairs.push(PerSide {
                bank: pairing.entries.bank[bank].rows.clone(),
                ledger: pairing.entries.ledger[ledger].rows.clone(),
            });
        }
    }
    pairs
}

/// Returns a side's entries in order of amount.
fn entries_of(rule: &MatchRule, side: ItemSide, rows: &[Item], scale: u8) -> Vec<Entry> {
    let adds_up = rule.group.adds_up(side);
    let mut entries = Vec::new();
    let mut start = 0;
    for together in rows.chunk_by(|a, b| adds_up && (!rule.per_day || a.day == b.day)) {
        let end = start + together.len();
        if let Some(units) = total_units(together, scale) {
            entries.push(Entry {
                rows: start..end,
                day: rows[end - 1].day,
                units,
            });
        }
        start = end;
    }
    entries.sort_by_key(|entry| entry.units);
    entries
}

fn total_units(rows: &[Item], scale: u8) -> Option<i128> {
    let mut total: i128 = 0;
    for row in rows {
        total = total.checked_add(row.amount.units_at(scale)?)?;
    }
    (-MOST_UNITS..MOST_UNITS).contains(&total).then_some(total)
}

struct Pairing {
    /// In order of amount.
    entries: PerSide<Vec<Entry>>,
    days: i64,
    tolerance_units: i128,
    percent_units: i128,
}

impl Pairing {
    /// Returns, for each entry of a side, the other side's entry that fits it, if just one does.
    fn only_partners(&self, side: ItemSide) -> Vec<Option<usize>> {
        let own = &self.entries[side];
        let others = &self.entries[side.other()];
        let others_by_day = positions_by_day(others);
        let mut to_enter = others_by_day.iter().copied().peekable();
        let mut to_leave = others_by_day.iter().copied().peekable();
        let mut near_in_time = BTreeSet::new();
        let mut partners = vec![None; own.len()];
        for position in positions_by_day(own) {
            let entry = &own[position];
            let days_later = |other: usize| i64::from(others[other].day) - i64::from(entry.day);
            while let Some(other) = to_enter.next_if(|other| days_later(*other) <= self.days) {
                near_in_time.insert(other);
            }
            while let Some(other) = to_leave.next_if(|other| days_later(*other) < -self.days) {
                near_in_time.remove(&other);
            }
            let mut fitting = near_in_time.range(self.near_in_amount(side, entry.units));
            if let (Some(only), None) = (fitting.next(), fitting.next()) {
                partners[position] = Some(*only);
            }
        }
        partners
    }

    /// Returns the positions of the other side's entries whose amounts fit one of `side`.
    fn near_in_amount(&self, side: ItemSide, units: i128) -> Range<usize> {
        let others = &self.entries[side.other()];
        let is_far = |other: &Entry| match side {
            ItemSide::Bank => !self.allows(units, other.units),
            ItemSide::Ledger => !self.allows(other.units, units),
        };
        // An allowance is below 100%, so those that fit lie together around the amount itself.
        let start = others.partition_point(|other| other.units < units && is_far(other));
        let end = others.partition_point(|other| other.units <= units || !is_far(other));
        start..end
    }

    fn allows(&self, bank_units: i128, ledger_units: i128) -> bool {
        let difference = (bank_units - ledger_units).abs();
        // However small, money in is never money out.
        let is_same_direction = bank_units.signum() * ledger_units.signum() >= 0;
        is_same_direction
            && (difference <= self.tolerance_units
                || difference * WHOLE <= ledger_units.abs() * self.percent_units)
    }
}

fn positions_by_day(entries: &[Entry]) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..entries.len()).collect();
    positions.sort_by_key(|&position| entries[position].day);
    positions
}
