//! How often a row has a partner of its own amount: a card payment nearly always, and a till sale
//! or a bank's charge hardly ever.

use super::{Commonness, Context, chance_of_amount};
use crate::task::matching::side::{ItemSide, PerSide};
use crate::value::Amount;

/// The share of rows that have a partner, in books of which nothing is known. It is on the high
/// side, as learning soon sees through rows without a partner, and is slow to find those with one.
const USUAL_SHARE: f64 = 0.88;
/// How many rows an expectation counts for, beside those that have been seen.
const STRENGTH: f64 = 6.0;
/// A payment that recurs is often unlike the party's others, as a retainer is among invoices.
const STRENGTH_FOR_PAYMENT: f64 = 2.0;
/// A kind or a party with fewer rows than this would only repeat the verdict on those rows.
const LEAST_ROWS_OF_CONTEXT: f64 = 4.0;
const LEAST_ODDS: f64 = 0.002;
const MOST_ODDS: f64 = 50.0;
/// Books count as spanning at least a month.
const LEAST_SPAN_DAYS: f64 = 30.0;
/// An amount is common if this share of all amounts is just that, or if this many other pairs
/// would have it.
const LEAST_COMMON_CHANCE: f64 = 5e-4;
const LEAST_COMMON_PAIRS: f64 = 0.2;

#[derive(Clone, Copy, Default)]
struct Count {
    rows: f64,
    /// The sum of the rows' chances to have a partner.
    with_partner: f64,
}

impl Count {
    fn share(self, expected: f64, strength: f64) -> f64 {
        (self.with_partner + strength * expected) / (self.rows + strength)
    }
}

pub struct MatchRates {
    overall: PerSide<Count>,
    by_context: foldhash::HashMap<u32, Count>,
    /// The rows of both sides that are matched by their amounts, sampled or not.
    rows: f64,
    pub span_days: f64,
}

impl MatchRates {
    pub fn new(rows: u64, span_days: f64) -> MatchRates {
        MatchRates {
            overall: PerSide::default(),
            by_context: Default::default(),
            rows: rows as f64,
            span_days: span_days.max(LEAST_SPAN_DAYS),
        }
    }

    /// Counts rows, of which `with_partner` are expected to have a partner.
    pub fn count(&mut self, side: ItemSide, context: Context, rows: f64, with_partner: f64) {
        let add_to = |count: &mut Count| {
            count.rows += rows;
            count.with_partner += with_partner.min(rows);
        };
        add_to(&mut self.overall[side]);
        for context in [context.kind, context.party, context.payment] {
            add_to(self.by_context.entry(context).or_default());
        }
    }

    /// Returns the odds that a row has a partner.
    pub fn odds(&self, side: ItemSide, context: Context) -> f64 {
        let mut share = self.overall[side].share(USUAL_SHARE, STRENGTH);
        let mut wider_rows = self.overall[side].rows;
        for (context, strength) in [
            (context.kind, STRENGTH),
            (context.party, STRENGTH),
            (context.payment, STRENGTH_FOR_PAYMENT),
        ] {
            if let Some(count) = self.by_context.get(&context)
                && (LEAST_ROWS_OF_CONTEXT..wider_rows).contains(&count.rows)
            {
                share = count.share(share, strength);
                wider_rows = count.rows;
            }
        }
        (share / (1.0 - share)).clamp(LEAST_ODDS, MOST_ODDS)
    }

    pub fn commonness(&self, amount: Amount, equal_rows: usize) -> Commonness {
        let PerSide { bank, ledger } = self.overall;
        let both_sides = Count {
            rows: bank.rows + ledger.rows,
            with_partner: bank.with_partner + ledger.with_partner,
        };
        let pairs_per_row = both_sides.share(USUAL_SHARE, STRENGTH) / 2.0;
        let chance = chance_of_amount(amount);
        let other_rows = equal_rows.saturating_sub(2) as f64;
        // One row more is as often a double as a sign that the amount recurs.
        let repeats = if other_rows > 1.0 {
            other_rows
        } else {
            other_rows / 4.0
        };
        let expected_pairs = pairs_per_row * (self.rows * chance + repeats);
        Commonness {
            expected_pairs,
            is_common: chance >= LEAST_COMMON_CHANCE || expected_pairs >= LEAST_COMMON_PAIRS,
        }
    }
}
