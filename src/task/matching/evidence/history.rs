//! What the sure pairs of a run show: overall, for each kind of row, and for each party.
//!
//! A party with few pairs is expected to be like its kind, and a kind like all rows.

use super::Profile;
use super::companions::{Companions, Habit};
use super::delays::{Delays, usual_chance};
use super::examples::Example;
use crate::task::matching::names::Agreement;
use crate::task::matching::side::{ItemSide, PerSide};

/// How often names are strangers, agree in part and agree fully, before any are seen.
const USUAL_AGREEMENTS: [f64; 3] = [0.25, 0.1, 0.65];
/// How many pairs an expectation counts for, beside those that have been seen.
const STRENGTH_FOR_NAMES: f64 = 2.0;
const STRENGTH_FOR_DELAYS: f64 = 4.0;
/// The share of kinds whose delays are unlike those of the others, as cheques are unlike cards.
const SHARE_OF_UNLIKE_KINDS: f64 = 0.3;
/// How often two references differ by a slip, and how many pairs that counts for.
const USUAL_SHARE_OF_SLIPS: f64 = 0.01;
const STRENGTH_FOR_SLIPS: f64 = 10.0;

/// What some pairs have in common.
#[derive(Default)]
struct Tally {
    pairs: u32,
    /// By [`Agreement`].
    agreements: [u32; 3],
    delays: Delays,
}

impl Tally {
    fn add(&mut self, example: &Example, delay: i32) {
        self.pairs += 1;
        if let Some(agreement) = example.agreement {
            self.agreements[agreement as usize] += 1;
        }
        self.delays.push(delay);
    }
}

#[derive(Default)]
pub struct History {
    examples: Vec<Example>,
    uses_other_day: PerSide<bool>,
    /// The position of the example that a row is in, by the row's fingerprint.
    example_of_row: foldhash::HashMap<u64, usize>,
    overall: Tally,
    /// By the kind or the party of either side.
    by_context: foldhash::HashMap<u32, Tally>,
    companions: PerSide<Companions>,
    /// The pairs whose rows both have a reference, and those of them in which the two differ.
    with_references: u32,
    with_slips: u32,
}

impl History {
    pub fn of(examples: Vec<Example>, uses_other_day: PerSide<bool>) -> History {
        let mut history = History {
            companions: PerSide::from_fn(|side| Companions::of(&examples, side)),
            uses_other_day,
            ..History::default()
        };
        for (position, example) in examples.iter().enumerate() {
            let delay = example.delay(uses_other_day);
            history.overall.add(example, delay);
            for row in [&example.rows.bank, &example.rows.ledger] {
                history.example_of_row.insert(row.fingerprint, position);
                for context in [row.context.kind, row.context.party] {
                    history
                        .by_context
                        .entry(context)
                        .or_default()
                        .add(example, delay);
                }
            }
            history.with_references += u32::from(example.shares_reference.is_some());
            history.with_slips += u32::from(example.shares_reference == Some(false));
        }
        history.overall.delays.sort();
        for tally in history.by_context.values_mut() {
            tally.delays.sort();
        }
        history.examples = examples;
        history
    }

    pub fn pairs(&self) -> usize {
        self.examples.len()
    }

    pub fn usual_delay(&self, bank: &Profile) -> i32 {
        let of_kind = self
            .by_context
            .get(&bank.context.kind)
            .filter(|tally| tally.pairs > 2);
        of_kind
            .unwrap_or(&self.overall)
            .delays
            .median()
            .unwrap_or(0)
    }

    pub fn chance_of_any_delay(&self, days: i32) -> f64 {
        self.overall
            .delays
            .chance(days, None, usual_chance(days), STRENGTH_FOR_DELAYS)
    }

    pub fn companions_of(&self, row: &Profile) -> Vec<u32> {
        let companions = &self.companions[row.item.side];
        row.link_words
            .iter()
            .flat_map(|word| companions.of_word(*word))
            .collect()
    }

    /// Returns what pairs like these two rows have shown, without the rows' own pairs.
    pub fn of_pair<'h>(&'h self, rows: PerSide<&'h Profile>) -> PairHistory<'h> {
        let own = PerSide::from_fn(|side| {
            let position = self.example_of_row.get(&rows[side].fingerprint)?;
            Some(&self.examples[*position])
        });
        let overall = Others {
            tally: &self.overall,
            left_out: own.bank.or(own.ledger),
        };
        // Of the two sides' contexts, the one with fewer pairs says more about this pair.
        let narrower = |context_of: fn(&Profile) -> u32, wider: &Others| {
            let of_sides = ItemSide::BOTH.into_iter().filter_map(|side| {
                let tally = self.by_context.get(&context_of(rows[side]))?;
                let left_out = own[side];
                Some(Others { tally, left_out })
            });
            of_sides
                .filter(|others| (1..wider.pairs()).contains(&others.pairs()))
                .min_by_key(Others::pairs)
        };
        let kind = narrower(|row| row.context.kind, &overall);
        let party = narrower(|row| row.context.party, kind.as_ref().unwrap_or(&overall));
        PairHistory {
            history: self,
            rows,
            own,
            overall,
            narrower: [kind, party],
            is_of_only_kind: ItemSide::BOTH.iter().all(|&side| {
                let of_kind = self.by_context.get(&rows[side].context.kind);
                of_kind.is_some_and(|tally| tally.pairs == self.overall.pairs)
            }),
        }
    }
}

/// A tally, less one pair.
#[derive(Clone, Copy)]
struct Others<'h> {
    tally: &'h Tally,
    left_out: Option<&'h Example>,
}

impl Others<'_> {
    fn pairs(&self) -> u32 {
        self.tally.pairs - u32::from(self.left_out.is_some())
    }

    fn agreements(&self) -> [u32; 3] {
        let mut counts = self.tally.agreements;
        if let Some(agreement) = self.left_out.and_then(|example| example.agreement) {
            counts[agreement as usize] = counts[agreement as usize].saturating_sub(1);
        }
        counts
    }
}

/// How often the two references of a pair have differed.
pub struct Slips {
    pub share: f64,
    pub have_been_seen: bool,
}

pub struct PairHistory<'h> {
    history: &'h History,
    rows: PerSide<&'h Profile<'h>>,
    /// The example that each row is in.
    own: PerSide<Option<&'h Example>>,
    overall: Others<'h>,
    /// The kind, and then the party.
    narrower: [Option<Others<'h>>; 2],
    /// All pairs are of these rows' kinds.
    is_of_only_kind: bool,
}

impl PairHistory<'_> {
    fn wide_to_narrow(&self) -> impl Iterator<Item = &Others<'_>> {
        [&self.overall]
            .into_iter()
            .chain(self.narrower.iter().flatten())
    }

    fn left_out_delay(&self, others: &Others) -> Option<i32> {
        others
            .left_out
            .map(|example| example.delay(self.history.uses_other_day))
    }

    pub fn chance_of_delay(&self, days: i32) -> f64 {
        let mut chance = usual_chance(days);
        let learn_from = |others: &Others, expected: f64| {
            others.tally.delays.chance(
                days,
                self.left_out_delay(others),
                expected,
                STRENGTH_FOR_DELAYS,
            )
        };
        chance = learn_from(&self.overall, chance);
        if !self.is_of_only_kind {
            chance += SHARE_OF_UNLIKE_KINDS * (usual_chance(days) - chance);
        }
        for others in self.narrower.iter().flatten() {
            chance = learn_from(others, chance);
        }
        chance
    }

    /// Returns whether several other pairs have about this delay.
    pub fn has_seen_delay(&self, days: i32) -> bool {
        self.overall
            .tally
            .delays
            .count_near(days, self.left_out_delay(&self.overall))
            >= 2
    }

    /// Returns the share of pairs whose names agree just so well, and of those no better.
    pub fn share_of_agreement(&self, agreement: Agreement) -> (f64, f64) {
        let mut shares = USUAL_AGREEMENTS;
        for others in self.wide_to_narrow() {
            let counts = others.agreements();
            let pairs = f64::from(counts.iter().sum::<u32>());
            for (share, count) in shares.iter_mut().zip(counts) {
                *share =
                    (f64::from(count) + STRENGTH_FOR_NAMES * *share) / (pairs + STRENGTH_FOR_NAMES);
            }
        }
        let level = agreement as usize;
        (shares[level], shares[..=level].iter().sum())
    }

    /// Returns whether no more than one in a hundred other pairs is of strangers.
    pub fn have_names_always_agreed(&self) -> bool {
        let counts = self.overall.agreements();
        100 * counts[Agreement::Strangers as usize] <= counts.iter().sum()
    }

    pub fn habit(&self) -> Habit {
        let mut habit = Habit::NONE;
        for side in ItemSide::BOTH {
            let own_partner = self.own[side].map(|own| &own.rows[side.other()].link_words[..]);
            let words = &self.rows[side].link_words;
            let across = &self.rows[side.other()].link_words;
            self.history.companions[side].weigh(words, across, own_partner, &mut habit);
        }
        habit
    }

    pub fn mistyped_references(&self) -> Slips {
        let own = self
            .overall
            .left_out
            .and_then(|example| example.shares_reference);
        let pairs = self.history.with_references - u32::from(own.is_some());
        let slips = self.history.with_slips - u32::from(own == Some(false));
        Slips {
            share: (f64::from(slips) + STRENGTH_FOR_SLIPS * USUAL_SHARE_OF_SLIPS)
                / (f64::from(pairs) + STRENGTH_FOR_SLIPS),
            have_been_seen: slips > 0,
        }
    }
}
