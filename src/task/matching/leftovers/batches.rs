//! Proposes the batches whose total is the amount of a row of the other side.

use super::proposals::{Basis, Parts, Proposal};
use super::series::{Series, Way};
use super::sum_search::MOST_PARTS;
use super::window::{RowsByAmount, Window};
use crate::task::matching::side::ItemSide;

/// A batch of one party or one text may span a month and a half, as a supplier's statement does.
const MOST_DAYS_OF_PARTY: i32 = 45;
/// Any other spans a week.
const MOST_DAYS: i32 = 7;
/// The share of batches that are one day's.
const SHARE_OF_ONE_DAY: f64 = 0.6;

/// What it counts for that the whole names one party, and the parts are all those of others.
const RATIO_OF_STRANGERS: f64 = 0.02;

/// All rows of a series on a run of days.
pub struct Batch<'s> {
    pub series: &'s Series,
    pub units: i128,
    pub days: i32,
    /// The share of batches that have as many days.
    pub share: f64,
    rows: std::ops::Range<usize>,
}

/// How much was tried in one way.
#[derive(Clone, Copy)]
pub struct Tries {
    pub series: usize,
    /// The days of all those series.
    pub days: usize,
}

impl Tries {
    pub fn of(all: &[Series]) -> Tries {
        Tries {
            series: all.len(),
            days: all.iter().map(|series| series.days.len()).sum(),
        }
    }

    /// Returns how many days count against a batch of `series`. One of few days, as a payroll's
    /// is, need not pay for the many days of the others.
    fn beside(self, series: &Series) -> usize {
        self.days.min(2 * self.series * series.days.len())
    }
}

impl Batch<'_> {
    pub fn parts(&self) -> Parts {
        Parts::within(self.series.rows.clone(), self.rows.clone())
    }

    pub fn rows(&self) -> &[usize] {
        &self.series.rows[self.rows.clone()]
    }
}

impl Series {
    /// Visits its batches that span no more than `most_days`. Some may have one row.
    pub fn each_batch(&self, most_days: i32, mut visit: impl FnMut(Batch)) {
        for (end, last) in self.days.iter().enumerate() {
            let mut units = 0;
            for (earlier_days, first) in self.days[..=end].iter().rev().enumerate() {
                if last.day - first.day >= most_days {
                    break;
                }
                units += first.units;
                let run = earlier_days as f64;
                visit(Batch {
                    series: self,
                    units,
                    days: last.day - first.day + 1,
                    share: match earlier_days {
                        0 => SHARE_OF_ONE_DAY,
                        _ => (1.0 - SHARE_OF_ONE_DAY) * 2.0 / ((run + 1.0) * (run + 2.0)),
                    },
                    rows: first.rows.start..last.rows.end,
                });
            }
        }
    }
}

impl Window<'_, '_> {
    pub fn equal_batches(&self) -> Vec<Proposal> {
        let by_amount = RowsByAmount::of(self);
        let mut proposals = Vec::new();
        for side in ItemSide::BOTH {
            self.each_way(side, |all| {
                let tries = Tries::of(all);
                for series in all {
                    let most_days = match series.way {
                        Way::Party | Way::Text(_) => MOST_DAYS_OF_PARTY,
                        _ => MOST_DAYS,
                    };
                    series.each_batch(most_days, |batch| {
                        let rows = batch.rows();
                        // A few rows over many days are judged beside the other subsets.
                        let is_subset = batch.days > MOST_DAYS && rows.len() <= MOST_PARTS;
                        if is_subset || (rows.len() < 2 && !series.is_busy()) {
                            return;
                        }
                        for &whole in
                            by_amount.near(self, side.other(), batch.units, self.day_of_parts(rows))
                        {
                            let mut proposal =
                                self.propose(Basis::Batch(series.way), whole, &batch, tries);
                            proposal.fit /= self.chance_of_amount(whole);
                            if !proposal.is_related && !proposal.is_of_till {
                                proposal.fit *= self.ratio_of_round_parts(rows);
                            }
                            proposals.push(proposal);
                        }
                    });
                }
            });
        }
        proposals
    }

    /// Returns a proposal whose fit still lacks the amount's part.
    pub fn propose(&self, basis: Basis, whole: usize, batch: &Batch, tries: Tries) -> Proposal {
        let parts = batch.parts();
        let is_related = |part: &usize| self.parties.relation(whole, *part).is_some();
        let is_related = parts.rows().iter().all(is_related);
        let are_strangers = !is_related
            && self.parties.is_named_across(whole)
            && parts.rows().iter().all(|&part| {
                self.parties.is_named_across(part) && self.parties.relation(whole, part).is_none()
            });
        Proposal {
            basis,
            whole,
            is_related,
            parts,
            series: batch.series.id,
            is_of_till: batch.series.is_busy(),
            delay: self.delay(whole, self.day_of_parts(batch.rows())),
            delay_chance: None,
            fit: batch.share
                * if are_strangers {
                    RATIO_OF_STRANGERS
                } else {
                    1.0
                },
            tries_per_day: tries.beside(batch.series) as f64 / self.span_days,
            tries_per_day_in_series: batch.series.days.len() as f64 / self.span_days,
            shortfall: None,
            odds: 0.0,
            is_habit: false,
        }
    }
}
