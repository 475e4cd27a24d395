//! Proposes rows and batches of the ledger that nearly have the amount of a row of the bank.

use super::batches::{Batch, Tries};
use super::proposals::{Basis, Proposal, Shortfall};
use super::series::{Series, Way};
use super::window::{RowsByAmount, Window};
use crate::error::Result;
use crate::task::matching::evidence::SPREAD_OF_SIZES;
use crate::task::matching::reason::{MOST_FEE_SHARE, with_swapped_digits};
use crate::task::matching::side::{ItemSide, PerSide};

/// The bank may also have more than the ledger, by a discount or an exchange rate.
const MOST_GAIN_SHARE: f64 = 0.03;
pub const RANGE_OF_RATES: f64 = MOST_FEE_SHARE;
/// A flat fee is a whole number up to this, and no more than this share of the amount.
const MOST_FLAT_FEE: i128 = 60;
const MOST_FLAT_FEE_SHARE: f64 = 0.25;
/// A payout comes within these days of its batch, which spans no more than a week.
const DELAYS_OF_PAYOUT: [i32; 2] = [-1, 7];
const MOST_DAYS_OF_PAYOUT: i32 = 7;
/// One row is sought within these days.
const DELAYS_OF_ROW: [i32; 2] = [-10, 62];
const MOST_DAYS_OF_WRONG_SIGN: i32 = 4;
/// A row or a batch that is near more rows than this has no partner among them that stands out.
const MOST_NEAR_ROWS: usize = 6;

impl Window<'_, '_> {
    pub fn close_amounts(&self) -> Result<Vec<Proposal>> {
        let mut proposals = Vec::new();
        self.propose_payouts(&mut proposals);
        self.pool.check()?;
        self.propose_single_rows(&mut proposals);
        self.score(&mut proposals);
        Ok(proposals)
    }

    fn propose_payouts(&self, proposals: &mut Vec<Proposal>) {
        let mut wholes = self.open_rows(ItemSide::Bank);
        wholes.sort_by_key(|&row| (self.rows[row].day, self.rows[row].units));
        let allowed = self.evidence.delays();
        let delays =
            DELAYS_OF_PAYOUT[0].max(*allowed.start())..=DELAYS_OF_PAYOUT[1].min(*allowed.end());
        let mut near = Vec::new();
        self.each_way(ItemSide::Ledger, |all| {
            let tries = Tries::of(all);
            // A payout is of a till's many rows, and not of a party that has one now and then.
            for series in all.iter().filter(|series| series.is_busy()) {
                series.each_batch(MOST_DAYS_OF_PAYOUT, |batch| {
                    let least = batch.units - (batch.units.abs() as f64 * MOST_FEE_SHARE) as i128;
                    near.clear();
                    for day in delays
                        .clone()
                        .map(|delay| self.day_of_parts(batch.rows()) + delay)
                    {
                        let before = |units: i128| {
                            wholes.partition_point(|&row| {
                                (self.rows[row].day, self.rows[row].units) < (day, units)
                            })
                        };
                        let of_day = &wholes[before(least)..before(batch.units)];
                        near.extend(of_day.iter().take(MOST_NEAR_ROWS + 1));
                    }
                    if near.len() > MOST_NEAR_ROWS {
                        return;
                    }
                    for &whole in &near {
                        let basis = Basis::BatchLessFee(series.way);
                        let mut proposal = self.propose(basis, whole, &batch, tries);
                        proposal.shortfall = Some(self.shortfall(whole, &batch));
                        proposals.push(proposal);
                    }
                });
            }
        });
    }

    fn shortfall(&self, whole: usize, batch: &Batch) -> Shortfall {
        let size = batch.units.abs() as f64;
        let hundredth = 10f64.powi(i32::from(self.scale) - 2);
        // A fee may be rounded for each row.
        let rounding = hundredth * (1.0 + 0.5 * (batch.rows().len() as f64).sqrt());
        Shortfall {
            rate: (batch.units - self.rows[whole].units) as f64 / size,
            rounding: (rounding / size).max(5e-5),
            // The totals of one till vary less than amounts do at large.
            ratio: SPREAD_OF_SIZES / 2.0 / RANGE_OF_RATES,
        }
    }

    fn propose_single_rows(&self, proposals: &mut Vec<Proposal>) {
        let by_amount = RowsByAmount::of(self);
        let open = self.open_rows(ItemSide::Ledger);
        let mut open_of_party = vec![0usize; self.parties.all.len()];
        for &row in &open {
            open_of_party[self.parties.of_row[row]] += 1;
        }
        let tries = Tries {
            series: open.len(),
            days: open.len(),
        };
        let mut propose = |basis: Basis, whole: usize, part: usize, fit: f64| {
            let party = self.parties.of_row[part];
            let series = Series::new(Way::Party, party as u64, vec![part], self);
            let [bank, ledger] = [whole, part].map(|row| self.evidence.profile(self.items[row]));
            let rows = PerSide {
                bank: &bank,
                ledger: &ledger,
            };
            series.each_batch(1, |batch| {
                let mut proposal = self.propose(basis, whole, &batch, tries);
                proposal.tries_per_day_in_series = open_of_party[party] as f64 / self.span_days;
                proposal.delay_chance = Some(self.evidence.chance_of_delay(rows, proposal.delay));
                proposal.fit *= fit / batch.share * self.evidence.doubt_in_pair(rows);
                proposals.push(proposal);
            });
        };
        for &part in &open {
            let row = self.rows[part];
            let swaps: Vec<i128> = with_swapped_digits(row.units).collect();
            for &units in &swaps {
                for &whole in by_amount.near(self, ItemSide::Bank, units, row.day) {
                    let fit = 1.0 / swaps.len() as f64 / self.chance_of_amount(whole);
                    propose(Basis::SwappedDigits, whole, part, fit);
                }
            }
            for &whole in by_amount.near(self, ItemSide::Bank, -row.units, row.day) {
                // A refund has the opposite amount too, but comes later.
                let is_prompt = (self.rows[whole].day - row.day).abs() <= MOST_DAYS_OF_WRONG_SIGN;
                if is_prompt && self.parties.relation(whole, part).is_some() {
                    propose(
                        Basis::WrongSign,
                        whole,
                        part,
                        1.0 / self.chance_of_amount(whole),
                    );
                }
            }
        }
        for whole in self.open_rows(ItemSide::Bank) {
            let near = self.near_rows_of_party(whole);
            if near.len() <= MOST_NEAR_ROWS {
                for &(part, fit) in &near {
                    propose(Basis::Near, whole, part, fit);
                }
            }
        }
    }

    /// Returns the open rows of a row's party that nearly have its amount, each with its fit.
    fn near_rows_of_party(&self, whole: usize) -> Vec<(usize, f64)> {
        let allowed = self.evidence.delays();
        let delays = DELAYS_OF_ROW[0].max(*allowed.start())..=DELAYS_OF_ROW[1].min(*allowed.end());
        let own = self.rows[whole];
        let mut near = Vec::new();
        for relation in &self.parties.all[self.parties.of_row[whole]].related {
            let open = || {
                self.parties
                    .neighbours(relation.party, whole)
                    .filter(|&row| self.is_open(row))
            };
            // A party whose amounts are all alike, as a utility's are, has near ones by chance.
            let is_alike =
                |row: &usize| (self.rows[*row].units - own.units).abs() <= own.units.abs() / 8;
            let others_alike = open().filter(is_alike).count().saturating_sub(1) as f64;
            let share_alike =
                (others_alike + 0.25 / SPREAD_OF_SIZES) / (open().count() as f64).max(1.0);
            let density = (share_alike / 0.25).max(1.0 / SPREAD_OF_SIZES);
            for row in open().filter(|&row| delays.contains(&(own.day - self.rows[row].day))) {
                if let Some(density_if_meant) = self.density_of_gap(whole, row) {
                    near.push((row, density_if_meant / density));
                }
            }
        }
        near
    }

    /// Returns how densely true pairs lie around this relative gap, or `None` if it is too wide.
    fn density_of_gap(&self, whole: usize, part: usize) -> Option<f64> {
        let ledger = self.rows[part].units;
        let gap = ledger - self.rows[whole].units;
        let size = ledger.abs() as f64;
        let rate = gap as f64 / size;
        let unit = 10i128.pow(self.scale.into());
        let tolerance = self.evidence.background.options.tolerance.to_f64() * unit as f64;
        let mut density = 0.0;
        if (0.0..=MOST_FEE_SHARE).contains(&rate) {
            density += 0.4 / MOST_FEE_SHARE;
        }
        if rate.abs() <= MOST_GAIN_SHARE {
            density += 0.15 / (2.0 * MOST_GAIN_SHARE);
        }
        // A few cents, and a flat fee, are each one of a few values.
        let hundredths = size / (unit / 100) as f64;
        if gap.abs() <= unit / 20 {
            density += 0.15 / 10.0 * hundredths;
        }
        let is_flat = gap % (unit / 2) == 0 && (1..=MOST_FLAT_FEE * unit).contains(&gap);
        if is_flat && rate <= MOST_FLAT_FEE_SHARE {
            let steps = if ledger % (unit / 2) == 0 {
                hundredths / 500.0
            } else {
                hundredths
            };
            density += 0.3 / 30.0 * steps;
        }
        if gap.abs() as f64 <= tolerance {
            density += 0.3 * size / (2.0 * tolerance);
        }
        (gap != 0 && density > 0.0).then_some(density)
    }
}
