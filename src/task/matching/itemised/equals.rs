//! Pairs the payments of one amount with the ledger's rows, the best fits first.
//!
//! The bank's other rows of that amount take part, so that a payment does not get their partners.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::is_payment;
use crate::task::matching::Match;
use crate::task::matching::item::{Item, NO_DAY};
use crate::task::matching::names::{Agreement, Likeness, Name, Rarity};
use crate::task::matching::references::ReferenceKey;
use crate::task::matching::side::ItemSide;

/// A row this close to a payment needs no name or reference, unless the options say otherwise.
const USUAL_NEAR_DAYS: u16 = 10;
/// No name or reference reaches further.
const MOST_DAYS: u16 = 120;
/// Neither a word nor a date picks a row out of more than this many.
const MOST_CANDIDATES: usize = 64;

/// What the names of two rows say, from the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Names {
    Strangers,
    Unknown,
    Partial,
    Same,
}

/// What their references say, from the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum References {
    OtherDocuments,
    Unknown,
    Shared,
    /// They name one invoice or cheque, which never recurs.
    SameDocument,
}

/// How well the texts of two rows fit. The greater is the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    references: References,
    names: Names,
}

impl Fit {
    pub fn agrees(self) -> bool {
        self.references >= References::Shared || self.names == Names::Same
    }

    pub fn is_of_strangers(self) -> bool {
        !self.agrees() && self.names != Names::Unknown
    }
}

/// A bank's item and a ledger's, by their positions.
#[derive(Clone, Copy)]
pub struct Pair {
    pub bank: usize,
    pub ledger: usize,
    pub fit: Fit,
    days_apart: u32,
    pub is_doubtful: bool,
    /// A row that one of the two could as well have had.
    pub rival: Option<usize>,
}

impl Pair {
    fn clearly_beats(&self, other: &Pair) -> bool {
        self.fit > other.fit
            || (self.fit == other.fit && other.days_apart > 2 * self.days_apart + 2)
    }
}

/// Pairs the items of one book and amount, which are in order of day.
pub fn pair_up(items: &[Item], options: &Match, rarity: &Rarity) -> Vec<Pair> {
    let mut candidates = Equals::new(items, options, rarity).candidates();
    candidates.sort_by_key(|pair| (Reverse(pair.fit), pair.days_apart));
    let mut pairs = Vec::new();
    let mut passed_over = Vec::new();
    let mut pair_of_item = vec![None; items.len()];
    for candidate in candidates {
        let taken = [candidate.bank, candidate.ledger].map(|item| pair_of_item[item]);
        if taken == [None, None] {
            pair_of_item[candidate.bank] = Some(pairs.len());
            pair_of_item[candidate.ledger] = Some(pairs.len());
            pairs.push(candidate);
        } else {
            passed_over.push(candidate);
        }
    }
    for candidate in passed_over {
        let taken = [candidate.bank, candidate.ledger].map(|item| pair_of_item[item]);
        let [of_bank, of_ledger] = taken.map(|pair| pair.map(|pair| pairs[pair]));
        if !is_alternative(&candidate, of_bank, of_ledger, items) {
            continue;
        }
        for (pair, rival) in taken.into_iter().zip([candidate.ledger, candidate.bank]) {
            if let Some(pair) = pair {
                pairs[pair].is_doubtful = true;
                let row = Some(rival).filter(|rival| !is_payment(&items[*rival]));
                pairs[pair].rival = pairs[pair].rival.or(row);
            }
        }
    }
    pairs
}

/// Returns whether a candidate is as good as the pairs that have its items, and would give another
/// result.
fn is_alternative(
    candidate: &Pair,
    of_bank: Option<Pair>,
    of_ledger: Option<Pair>,
    items: &[Item],
) -> bool {
    let is_beaten = |pair: Pair| pair.clearly_beats(candidate);
    let has_equal_row =
        |pair: Pair| items[pair.ledger].sort_key() == items[candidate.ledger].sort_key();
    let is_in_same_batch =
        |pair: Pair| items[pair.bank].trail.link == items[candidate.bank].trail.link;
    !(of_bank.is_some_and(|pair| is_beaten(pair) || has_equal_row(pair))
        || of_ledger.is_some_and(|pair| is_beaten(pair) || is_in_same_batch(pair)))
}

/// The items of one book and amount, in order of day.
struct Equals<'a> {
    items: &'a [Item<'a>],
    names: Vec<Name>,
    ledger_rows: Vec<usize>,
    /// By the hash of a word or a reference.
    ledger_rows_by_term: HashMap<u64, Vec<usize>>,
    near_days: u16,
    has_day_limit: bool,
    rarity: &'a Rarity,
}

impl<'a> Equals<'a> {
    fn new(items: &'a [Item<'a>], options: &Match, rarity: &'a Rarity) -> Equals<'a> {
        let mut equals = Equals {
            items,
            names: items.iter().map(|item| Name::of(item.texts())).collect(),
            ledger_rows: Vec::new(),
            ledger_rows_by_term: HashMap::default(),
            near_days: options.days.unwrap_or(USUAL_NEAR_DAYS),
            has_day_limit: options.days.is_some(),
            rarity,
        };
        for row in dated_rows(items, ItemSide::Ledger) {
            equals.ledger_rows.push(row);
            for term in equals.terms(row) {
                equals
                    .ledger_rows_by_term
                    .entry(term)
                    .or_default()
                    .push(row);
            }
        }
        equals
    }

    fn terms(&self, row: usize) -> Vec<u64> {
        let words = self.names[row].words.iter().map(|word| word.hash.into());
        let references = self.items[row].reference_keys().map(|key| key.hash);
        let mut terms: Vec<u64> = words.chain(references).collect();
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    fn candidates(&self) -> Vec<Pair> {
        let mut candidates = Vec::new();
        for bank in dated_rows(self.items, ItemSide::Bank) {
            let near = self.few_around(bank, &self.ledger_rows, self.near_days);
            let mut rows = near.to_vec();
            for term in self.terms(bank) {
                if let Some(with_term) = self.ledger_rows_by_term.get(&term) {
                    rows.extend(self.few_around(bank, with_term, MOST_DAYS));
                }
            }
            rows.sort_unstable();
            rows.dedup();
            for ledger in rows {
                let pair = self.pair(bank, ledger);
                if near.contains(&ledger) || self.is_named_within_reach(&pair) {
                    candidates.push(pair);
                }
            }
        }
        candidates
    }

    /// Returns those of some rows that lie within `days` of an item, or none if they are too many.
    fn few_around<'r>(&self, item: usize, rows: &'r [usize], days: u16) -> &'r [usize] {
        let (day, days) = (self.items[item].day, i32::from(days));
        let start = rows.partition_point(|row| self.items[*row].day < day - days);
        let end = rows.partition_point(|row| self.items[*row].day <= day + days);
        if end - start > MOST_CANDIDATES {
            return &[];
        }
        &rows[start..end]
    }

    fn is_named_within_reach(&self, pair: &Pair) -> bool {
        let is_too_far = self.has_day_limit && pair.days_apart > self.near_days.into();
        pair.fit.references >= References::Shared || (pair.fit.agrees() && !is_too_far)
    }

    fn pair(&self, bank: usize, ledger: usize) -> Pair {
        let likeness = Likeness::of(&self.names[bank], &self.names[ledger], self.rarity, None);
        let names = match likeness.agreement {
            Some(Agreement::Strangers) => Names::Strangers,
            None => Names::Unknown,
            Some(Agreement::Partial) => Names::Partial,
            Some(Agreement::Full) => Names::Same,
        };
        let references = compare_references(&self.items[bank], &self.items[ledger]);
        let days_apart = self.items[bank].day.abs_diff(self.items[ledger].day);
        // A name or a customer's number may as well be that of another month's payment.
        let is_far = days_apart > self.near_days.into() && references != References::SameDocument;
        Pair {
            bank,
            ledger,
            fit: Fit { references, names },
            days_apart,
            is_doubtful: is_far || references == References::OtherDocuments,
            rival: None,
        }
    }
}

fn dated_rows(items: &[Item], side: ItemSide) -> impl Iterator<Item = usize> {
    (0..items.len()).filter(move |row| items[*row].side == side && items[*row].day != NO_DAY)
}

fn compare_references(bank: &Item, ledger: &Item) -> References {
    let any_two = |holds: fn(ReferenceKey, ReferenceKey) -> bool| {
        let mut keys = bank.reference_keys();
        keys.any(|key| ledger.reference_keys().any(|other| holds(key, other)))
    };
    if any_two(|a, b| a.hash == b.hash && (a.is_of_document() || b.is_of_document())) {
        References::SameDocument
    } else if any_two(|a, b| a.hash == b.hash) {
        References::Shared
    } else if any_two(ReferenceKey::is_of_one_series_with) {
        References::OtherDocuments
    } else {
        References::Unknown
    }
}
