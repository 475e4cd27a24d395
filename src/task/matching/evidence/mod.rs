//! Weighs whether a bank row and a ledger row belong together, by what this run has learned.
//!
//! The weight of a pair is how much likelier it is that its rows are one payment than that both
//! have no partner and agree by chance. It is a product of such ratios: for the amount, the delay,
//! the names, the references, and how often rows of their kinds have a partner at all. Weights only
//! rank and rate pairs. No amount of the result passes through a float.

mod amounts;
mod companions;
mod dates;
mod delays;
mod examples;
mod history;
mod learning;
mod profile;
mod rates;
mod taught;
mod weights;

use std::ops::RangeInclusive;

pub use amounts::{Commonness, SPREAD_OF_SIZES, chance_of_amount};
pub use examples::Examples;
pub use learning::learn;
pub use profile::{Context, Profile};
pub use taught::Taught;
pub use weights::{LEAST_USUAL_DELAY_CHANCE, Objection, Tie};

use self::history::History;
use self::rates::MatchRates;

use super::item::{Item, NO_DAY};
use super::names::Rarity;
use super::references::Forms;
use super::side::{ItemSide, PerSide};

use super::{Match, Pass};

/// Without `--days`, the bank may have a payment this many days after the ledger.
const DELAYS: RangeInclusive<i32> = -62..=120;
/// A monthly payment at the two ends of a month looks like one that the bank has earlier than this.
pub const LEAST_SURE_DELAY: i32 = -20;

/// What is known before any pair has been learned from.
#[derive(Clone, Copy)]
pub struct Background<'a> {
    pub options: &'a Match,
    pub rarity: &'a Rarity,
    pub forms: &'a Forms,
    pub taught: &'a Taught,
    /// The position, among a row's texts, of the column that holds the other party.
    pub party_texts: PerSide<Option<usize>>,
}

pub struct Evidence<'a> {
    pub background: Background<'a>,
    /// Whether a side goes by its value date or due date.
    uses_other_day: PerSide<bool>,
    history: History,
    rates: MatchRates,
}

impl Evidence<'_> {
    /// Returns the day by which a row is compared.
    pub fn day_of(&self, item: &Item) -> i32 {
        if self.uses_other_day[item.side] && item.day != NO_DAY {
            item.other_day()
        } else {
            item.day
        }
    }

    /// Returns how many days after the ledger the bank may have a payment.
    pub fn delays(&self) -> RangeInclusive<i32> {
        match self.background.options.days {
            Some(days) => -i32::from(days)..=i32::from(days),
            None => DELAYS,
        }
    }

    pub fn runs(&self, pass: Pass) -> bool {
        !self.background.options.skip.contains(&pass)
    }

    pub fn profile<'i>(&self, item: Item<'i>) -> Profile<'i> {
        Profile::of(item, &self.background)
    }

    /// Returns the delay that rows like this one of the bank most often have.
    pub fn usual_delay(&self, bank: &Profile) -> i32 {
        self.history.usual_delay(bank)
    }

    /// Returns the share of batches that have a delay, which may be unlike that of single payments.
    pub fn chance_of_batch_delay(&self, days: i32) -> f64 {
        self.with_days_option(
            self.history
                .chance_of_any_delay(days)
                .midpoint(delays::usual_chance(days)),
        )
    }

    /// Returns the share of payments like these rows that have a delay.
    pub fn chance_of_delay(&self, rows: PerSide<&Profile>, days: i32) -> f64 {
        self.with_days_option(self.history.of_pair(rows).chance_of_delay(days))
    }

    /// Every delay that the user allows is a usual one.
    fn with_days_option(&self, chance: f64) -> f64 {
        match self.background.options.days {
            Some(days) => 0.7 * chance + 0.3 / (2.0 * f64::from(days) + 1.0),
            None => chance,
        }
    }

    /// Returns the words of the other side that have gone with those of a row.
    pub fn companions_of(&self, row: &Profile) -> Vec<u32> {
        let mut words = self.history.companions_of(row);
        words.extend(self.background.taught.companions_of(row));
        words
    }

    /// Returns the share of rows like this one that have no partner of their amount.
    pub fn share_without_partner(&self, side: ItemSide, context: Context) -> f64 {
        1.0 / (1.0 + self.rates.odds(side, context))
    }

    /// Says how common an amount is that `rows` rows have.
    pub fn commonness(&self, item: &Item, rows: usize) -> Commonness {
        self.rates.commonness(item.amount, rows)
    }
}
