//! Counts and adds up the groups of a result as they are found.

use super::MatchStatus;
use super::item::{Item, bank_less_ledger};
use super::side::{ItemSide, PerSide};
use crate::error::Result;
use crate::value::Totals;

/// A range of ages for open items. It starts where the one before it ends.
pub struct AgeRange {
    pub name: &'static str,
    most_days: i32,
}

pub const AGE_RANGES: [AgeRange; 5] = [
    AgeRange::new("0 to 7 days", 7),
    AgeRange::new("8 to 30 days", 30),
    AgeRange::new("31 to 60 days", 60),
    AgeRange::new("61 to 90 days", 90),
    AgeRange::new("Over 90 days", i32::MAX),
];

impl AgeRange {
    const fn new(name: &'static str, most_days: i32) -> AgeRange {
        AgeRange { name, most_days }
    }
}

/// Returns the position in [`AGE_RANGES`] of an item's age. One without a date counts as new.
pub fn age_range_of(item: &Item, last_day: Option<i32>) -> usize {
    age_range_of_days(last_day.map_or(0, |last_day| last_day.saturating_sub(item.day)))
}

pub fn age_range_of_days(age_days: i32) -> usize {
    AGE_RANGES.partition_point(|range| range.most_days < age_days)
}

#[derive(Clone, Copy, Default)]
pub struct StatusCount {
    pub rows: u64,
    pub groups: u64,
}

/// One side's open and suggested rows.
#[derive(Clone, Default)]
pub struct OpenTally {
    pub rows: u64,
    pub money_in: Totals,
    pub money_out: Totals,
}

/// The open and suggested rows of one age.
#[derive(Clone, Default)]
pub struct AgeTally {
    pub rows: u64,
    /// Their total without regard to sign.
    pub gross: Totals,
}

/// The rows of one file that an earlier match has reconciled already.
#[derive(Clone, Default)]
pub struct ReconciledTally {
    pub rows: u64,
    pub sum: Totals,
}

/// What some of the groups add up to.
#[derive(Clone, Default)]
pub struct Tally {
    /// By the status's class.
    counts: [StatusCount; MatchStatus::ALL.len()],
    pub open: PerSide<OpenTally>,
    /// One for each of [`AGE_RANGES`].
    pub ages: [AgeTally; AGE_RANGES.len()],
    /// What the sides differ by within matches.
    pub within_matches: Totals,
    pub reconciled: PerSide<ReconciledTally>,
}

impl Tally {
    pub fn of_status(&self, status: MatchStatus) -> StatusCount {
        self.counts[usize::from(status.class())]
    }

    /// Counts one group.
    pub fn count(
        &mut self,
        status: MatchStatus,
        items: &[Item],
        last_day: Option<i32>,
    ) -> Result<()> {
        let count = &mut self.counts[usize::from(status.class())];
        count.rows += items.len() as u64;
        count.groups += 1;
        if status.counts_as_open() {
            for item in items {
                self.count_open(item, last_day)?;
            }
            return Ok(());
        }
        // A row that is matched without a partner had that in an earlier match.
        if let (MatchStatus::Matched, [item]) = (status, items)
            && !item.amount.is_zero()
        {
            let reconciled = &mut self.reconciled[item.side];
            reconciled.rows += 1;
            return reconciled.sum.add(item.currency(), item.amount);
        }
        let difference = bank_less_ledger(items)?;
        if !difference.is_zero() {
            self.within_matches.add(items[0].currency(), difference)?;
        }
        Ok(())
    }

    /// Counts a match of `rows` rows whose sides have equal totals.
    pub fn count_equal(&mut self, rows: u64) {
        let count = &mut self.counts[usize::from(MatchStatus::Matched.class())];
        count.rows += rows;
        count.groups += 1;
    }

    fn count_open(&mut self, item: &Item, last_day: Option<i32>) -> Result<()> {
        let currency = item.currency();
        let open = &mut self.open[item.side];
        open.rows += 1;
        if item.amount.is_negative() {
            open.money_out.add(currency, item.amount)?;
        } else {
            open.money_in.add(currency, item.amount)?;
        }
        let age = &mut self.ages[age_range_of(item, last_day)];
        age.rows += 1;
        age.gross.add(currency, item.amount.abs())
    }

    /// Takes out groups that have been counted.
    #[cfg(feature = "gui")]
    pub fn take(&mut self, other: &Tally) -> Result<()> {
        for (count, less) in self.counts.iter_mut().zip(&other.counts) {
            count.rows -= less.rows;
            count.groups -= less.groups;
        }
        for side in ItemSide::BOTH {
            let open = &mut self.open[side];
            let less = &other.open[side];
            open.rows -= less.rows;
            open.money_in.take_all(&less.money_in)?;
            open.money_out.take_all(&less.money_out)?;
            let reconciled = &mut self.reconciled[side];
            reconciled.rows -= other.reconciled[side].rows;
            reconciled.sum.take_all(&other.reconciled[side].sum)?;
        }
        for (age, less) in self.ages.iter_mut().zip(&other.ages) {
            age.rows -= less.rows;
            age.gross.take_all(&less.gross)?;
        }
        self.within_matches.take_all(&other.within_matches)
    }

    pub fn add(&mut self, other: &Tally) -> Result<()> {
        for (count, more) in self.counts.iter_mut().zip(&other.counts) {
            count.rows += more.rows;
            count.groups += more.groups;
        }
        for side in ItemSide::BOTH {
            let open = &mut self.open[side];
            let more = &other.open[side];
            open.rows += more.rows;
            open.money_in.add_all(&more.money_in)?;
            open.money_out.add_all(&more.money_out)?;
            let reconciled = &mut self.reconciled[side];
            reconciled.rows += other.reconciled[side].rows;
            reconciled.sum.add_all(&other.reconciled[side].sum)?;
        }
        for (age, more) in self.ages.iter_mut().zip(&other.ages) {
            age.rows += more.rows;
            age.gross.add_all(&more.gross)?;
        }
        self.within_matches.add_all(&other.within_matches)
    }
}
