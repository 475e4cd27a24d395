//! The sure pairs that a run learns from.

use std::collections::BTreeMap;

use super::{Background, Context, Profile};
use crate::task::matching::hashes::long_hash;
use crate::task::matching::item::{Item, NO_DAY};
use crate::task::matching::names::{Agreement, Likeness};
use crate::task::matching::side::{ItemSide, PerSide};

/// This many of the pairs that share a reference are learned from.
const MOST_LINKED_EXAMPLES: usize = 3000;

/// What is kept of one row of a sure pair.
#[derive(Clone)]
pub struct ExampleRow {
    pub fingerprint: u64,
    pub context: Context,
    pub link_words: Vec<u32>,
    day: i32,
    other_day: i32,
}

impl ExampleRow {
    pub fn has_two_dates(&self) -> bool {
        self.day != self.other_day
    }
}

#[derive(Clone)]
pub struct Example {
    pub rows: PerSide<ExampleRow>,
    pub agreement: Option<Agreement>,
    /// Whether they share a reference, or `None` unless both have one.
    pub shares_reference: Option<bool>,
}

impl Example {
    pub fn of(rows: PerSide<&Profile>, background: &Background) -> Example {
        let PerSide { bank, ledger } = rows;
        // A shared reference says nothing about how well names agree without one.
        let names = [bank, ledger].map(|row| row.name.clone().without_numbers());
        let likeness = Likeness::of(&names[0], &names[1], background.rarity, None);
        let have_references = bank.has_known_reference && ledger.has_known_reference;
        let shares_reference = bank.shares_key_with(ledger);
        Example {
            rows: PerSide::from_fn(|side| ExampleRow {
                fingerprint: rows[side].fingerprint,
                context: rows[side].context,
                link_words: rows[side].link_words.clone(),
                day: rows[side].item.day,
                other_day: rows[side].item.other_day(),
            }),
            agreement: likeness.agreement,
            shares_reference: (shares_reference || have_references).then_some(shares_reference),
        }
    }

    pub fn delay(&self, uses_other_day: PerSide<bool>) -> i32 {
        let day_of = |side: ItemSide| match &self.rows[side] {
            row if uses_other_day[side] => row.other_day,
            row => row.day,
        };
        day_of(ItemSide::Bank) - day_of(ItemSide::Ledger)
    }
}

/// A sample of the pairs that share a reference: those with the least hashes, in whatever order
/// they come.
pub struct Examples<'b> {
    background: Background<'b>,
    by_hash: BTreeMap<u64, Example>,
}

impl<'b> Examples<'b> {
    pub fn new(background: Background<'b>) -> Examples<'b> {
        Examples {
            background,
            by_hash: BTreeMap::new(),
        }
    }

    /// Takes a pair, in either order, if it belongs in the sample.
    pub fn offer(&mut self, a: Item, b: Item) {
        let (bank, ledger) = if a.side == ItemSide::Bank {
            (a, b)
        } else {
            (b, a)
        };
        let hash = long_hash((
            bank.sort_key(),
            ledger.sort_key(),
            bank.amount.to_f64().to_bits(),
        ));
        let is_beyond_sample = self.by_hash.len() == MOST_LINKED_EXAMPLES
            && self
                .by_hash
                .last_key_value()
                .is_some_and(|(last, _)| hash > *last);
        if is_beyond_sample || bank.day.max(ledger.day) == NO_DAY {
            return;
        }
        let rows = PerSide {
            bank: &Profile::of(bank, &self.background),
            ledger: &Profile::of(ledger, &self.background),
        };
        self.insert(hash, Example::of(rows, &self.background));
    }

    /// Adds another worker's sample.
    pub fn add_all(&mut self, other: Examples) {
        for (hash, example) in other.by_hash {
            self.insert(hash, example);
        }
    }

    fn insert(&mut self, hash: u64, example: Example) {
        self.by_hash.insert(hash, example);
        if self.by_hash.len() > MOST_LINKED_EXAMPLES {
            self.by_hash.pop_last();
        }
    }

    pub(super) fn into_examples(self) -> Vec<Example> {
        self.by_hash.into_values().collect()
    }
}
