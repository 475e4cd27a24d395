//! Finds the odds of proposals.
//!
//! Among many tries, some total will fit by chance. So a proposal's odds are its fit, divided by
//! the number of tries, times the share of rows that are explained on its basis. That share is
//! found from the proposals themselves: a till that is paid out every day shows in all of them.

use std::hash::Hash;

use super::proposals::Proposal;
use super::window::Window;
use crate::task::matching::evidence::SPREAD_OF_SIZES;
use crate::task::matching::hashes::long_hash;
use crate::task::matching::side::{ItemSide, PerSide};

const ROUNDS: usize = 4;
/// The share of rows that one basis is expected to explain, and how many rows that counts for.
const USUAL_SHARE: f64 = 0.08;
const USUAL_SHARE_IF_RELATED: f64 = 0.2;
const STRENGTH: f64 = 3.0;
/// A party and a series are a habit once this many other rows are expected to go together.
const LEAST_PAIRS_OF_HABIT: f64 = 0.9;
/// A fee recurs once this many others have its rate, beyond those that would by chance.
const LEAST_OTHERS_OF_RATE: f64 = 1.5;
/// Proposals with lower odds than this are dropped.
const LEAST_ODDS: f64 = 0.02;

/// Sums of the chances of proposals, by a key, from which one whole's can be left out.
struct Chances<K> {
    of_all: foldhash::HashMap<K, f64>,
    of_whole: foldhash::HashMap<(K, usize), f64>,
}

impl<K: Hash + Eq + Copy> Chances<K> {
    fn of(proposals: &[Proposal], key_of: impl Fn(&Proposal) -> K) -> Chances<K> {
        let mut chances = Chances {
            of_all: Default::default(),
            of_whole: Default::default(),
        };
        for proposal in proposals {
            let key = key_of(proposal);
            let odds: &mut f64 = chances.of_whole.entry((key, proposal.whole)).or_default();
            let before = chance_of(*odds);
            if !proposal.is_batch_of_one() {
                *odds += proposal.odds;
            }
            *chances.of_all.entry(key).or_default() += chance_of(*odds) - before;
        }
        chances
    }

    fn of_others(&self, key: K, whole: usize) -> f64 {
        (self.of_all[&key] - chance_of(self.of_whole[&(key, whole)])).max(0.0)
    }
}

fn chance_of(odds: f64) -> f64 {
    odds / (1.0 + odds)
}

fn odds_of(chance: f64) -> f64 {
    chance / (1.0 - chance)
}

/// Returns the share of `rows` that is explained, if `explained` of the others are.
fn share(explained: f64, rows: usize, expected: f64) -> f64 {
    let share = (explained + STRENGTH * expected) / (rows.saturating_sub(1) as f64 + STRENGTH);
    share.min(0.9)
}

impl Window<'_, '_> {
    /// Sets the odds of each proposal, and leaves the likelier first and no two of the same rows.
    pub fn score(&self, proposals: &mut Vec<Proposal>) {
        let mut open_of_party = vec![0; self.parties.all.len()];
        let mut open = PerSide::<usize>::default();
        let mut open_with_related = PerSide::<usize>::default();
        for row in (0..self.rows.len()).filter(|&row| self.is_open(row)) {
            let party = self.parties.of_row[row];
            open_of_party[party] += 1;
            open[self.rows[row].side] += 1;
            open_with_related[self.rows[row].side] +=
                usize::from(!self.parties.all[party].related.is_empty());
        }
        let side_of = |proposal: &Proposal| self.rows[proposal.whole].side;
        let party_of = |proposal: &Proposal| self.parties.of_row[proposal.whole];
        let basis_key =
            |one: &Proposal| (one.basis, side_of(one) == ItemSide::Bank, one.is_related);
        let party_key = |one: &Proposal| (one.basis, party_of(one));
        let series_key = |one: &Proposal| (one.basis, party_of(one), one.series);
        let delay_key = |one: &Proposal| (series_key(one), one.delay);

        let recurring_fees = self.recurring_fees(proposals);
        for _round in 0..ROUNDS {
            let by_basis = Chances::of(proposals, basis_key);
            let by_party = Chances::of(proposals, party_key);
            let by_series = Chances::of(proposals, series_key);
            let by_delay = Chances::of(proposals, delay_key);
            for (one, recurring_fee) in proposals.iter_mut().zip(&recurring_fees) {
                let side = side_of(one);
                let rows_of_party = open_of_party[party_of(one)];
                let of_basis = by_basis.of_others(basis_key(one), one.whole);
                let of_series = by_series.of_others(series_key(one), one.whole);
                one.is_habit = of_series >= LEAST_PAIRS_OF_HABIT;

                let odds_per_try = if one.is_related {
                    let expected = share(of_basis, open_with_related[side], USUAL_SHARE_IF_RELATED);
                    odds_of(share(of_series, rows_of_party, expected)) / one.tries_per_day_in_series
                } else {
                    let expected = share(of_basis, open[side], USUAL_SHARE);
                    let of_party = by_party.of_others(party_key(one), one.whole);
                    let by_habit = if one.is_habit {
                        share(of_series, rows_of_party, 0.0)
                    } else {
                        0.0
                    };
                    (odds_of(share(of_party, rows_of_party, expected)) / one.tries_per_day)
                        .max(odds_of(by_habit) / one.tries_per_day_in_series)
                };
                let usual = one
                    .delay_chance
                    .unwrap_or(self.evidence.chance_of_batch_delay(one.delay));
                let of_delay = by_delay.of_others(delay_key(one), one.whole);
                let delay_chance = (of_delay + STRENGTH * usual) / (of_series + STRENGTH);
                let mut odds = odds_per_try * one.shortfall.map_or(1.0, |fee| fee.ratio);
                if let Some(fee) = recurring_fee {
                    let of_rate = odds_of(share(fee.others, rows_of_party, 0.0)) * fee.ratio;
                    odds = odds.max(of_rate / one.tries_per_day_in_series);
                }
                let counts = one.is_habit || !one.is_batch_of_one();
                one.odds = if counts {
                    odds * one.fit * delay_chance
                } else {
                    0.0
                };
            }
        }
        proposals.retain(|proposal| proposal.odds >= LEAST_ODDS);
        keep_distinct(proposals);
    }

    /// Returns for each proposal whether other rows of its party fall short by the same rate.
    fn recurring_fees(&self, proposals: &[Proposal]) -> Vec<Option<RecurringFee>> {
        let mut fees = Vec::new();
        for (position, proposal) in proposals.iter().enumerate() {
            if let Some(shortfall) = proposal.shortfall {
                let key = (self.parties.of_row[proposal.whole], proposal.series);
                fees.push((key, shortfall, position));
            }
        }
        fees.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.rate.total_cmp(&b.1.rate)));
        let mut recurring = vec![None; proposals.len()];
        for of_series in fees.chunk_by(|a, b| a.0 == b.0) {
            for (_, fee, position) in of_series {
                let start =
                    of_series.partition_point(|other| other.1.rate < fee.rate - fee.rounding);
                let end =
                    of_series.partition_point(|other| other.1.rate <= fee.rate + fee.rounding);
                let width = 2.0 * fee.rounding;
                let by_chance = of_series.len() as f64 * width / super::close::RANGE_OF_RATES;
                let others = (end - start - 1) as f64 - by_chance - 3.0 * by_chance.sqrt();
                if others >= LEAST_OTHERS_OF_RATE {
                    let ratio = SPREAD_OF_SIZES / 2.0 / width;
                    recurring[*position] = Some(RecurringFee { others, ratio });
                }
            }
        }
        recurring
    }
}

#[derive(Clone, Copy)]
struct RecurringFee {
    /// How many others have its rate, beyond those that would by chance.
    others: f64,
    /// How much likelier that rate is for such a fee than by chance.
    ratio: f64,
}

/// Puts the likelier proposals first, and keeps the likeliest of those with the same rows.
pub fn keep_distinct(proposals: &mut Vec<Proposal>) {
    proposals.sort_by(|a, b| b.odds.total_cmp(&a.odds));
    let mut seen = foldhash::HashSet::default();
    proposals.retain(|one| seen.insert(long_hash((one.whole, one.parts.rows()))));
}
