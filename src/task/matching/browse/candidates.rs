//! Ranks what ticked rows could match on the other side: single rows, and batches.

use std::collections::{BTreeMap, HashSet};

use super::list::ResultList;
use super::rows::ItemRow;
use crate::error::Result;
use crate::task::matching::ItemSide;
use crate::task::matching::item::{Item, NO_DAY, bank_less_ledger};
use crate::task::matching::leftovers::subsets_with_sum;
use crate::task::matching::names::{Agreement, Likeness, Name, Rarity, spell_words};
use crate::task::matching::reason::{Gap, Reason};
use crate::value::Amount;
use crate::value::words::counted;
use crate::workers::WorkerPool;

const MOST_CANDIDATES: usize = 5;
/// Of each kind of row, only this many are weighed: the nearest in date.
const MOST_ROWS_WEIGHED: usize = 2000;
/// The search for a few rows that add up looks among this many of a party's.
const MOST_ROWS_OF_PARTY: usize = 24;
/// The names of this many ticked rows are compared.
const MOST_NAMES: usize = 5;

// Scores are on the scale of a name's rarity, on which 2 is about seven times likelier.
const SCORE_OF_EQUAL_AMOUNT: f32 = 8.0;
const SCORE_OF_WHOLE_BATCH: f32 = 6.0;
const SCORE_OF_FEW_ROWS: f32 = 4.0;
const MOST_SCORE_OF_NAMES: f32 = 8.0;
const SCORE_OF_STRANGERS: f32 = -2.0;
/// The delay that is supposed for a row without a date.
const DAYS_IF_UNDATED: u32 = 30;

/// Rows of the other side that the ticked rows could be matched with.
#[derive(Debug, Clone)]
pub struct Candidate {
    /// The IDs of its open items.
    pub groups: Vec<u64>,
    /// Such as `same amount, Garcia, 2 days later`.
    pub why: String,
    /// Whether the two sides would be equal.
    pub is_exact: bool,
    score: f32,
}

impl ResultList {
    /// Returns the candidates in this list for rows of the other side, the likeliest first.
    /// No row is in two of them.
    pub fn candidates_for(&self, ticked: &[ItemRow], pool: &WorkerPool) -> Result<Vec<Candidate>> {
        if ticked.is_empty() || super::difference_if_matched(ticked).is_none() {
            return Ok(Vec::new());
        }
        let target = Target::new(ticked, &self.board.matching.basis.rarity)?;
        let [equal, near, parts] = self.rows_to_weigh(&target, pool)?;
        let mut candidates = Vec::new();
        for row in &equal {
            candidates.push(target.weigh(&[row], SCORE_OF_EQUAL_AMOUNT, "same amount")?);
        }
        for row in &near {
            // Among many rows, some amount is always near.
            if target.likeness(row).agreement != Some(Agreement::Strangers) {
                let cause = target.gap_to(row.amount)?.cause();
                candidates.push(target.weigh(&[row], 0.0, &cause)?);
            }
        }
        candidates.extend(target.batches(&parts)?);

        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut used = HashSet::new();
        candidates.retain(|candidate| {
            let is_new = !candidate.groups.iter().any(|id| used.contains(id));
            if is_new {
                used.extend(candidate.groups.iter().copied());
            }
            is_new
        });
        candidates.truncate(MOST_CANDIDATES);
        Ok(candidates)
    }

    /// Returns the rows of the target's book with its amount, those near it, and all the others.
    fn rows_to_weigh(&self, target: &Target, pool: &WorkerPool) -> Result<[Vec<ItemRow>; 3]> {
        let mut kinds: [Vec<(u32, u64)>; 3] = Default::default();
        let [equal, near, parts] = &mut kinds;
        let book = target.items[0].book();
        self.board.each_of(&self.groups_at(0..u64::MAX), |group| {
            pool.check()?;
            group.each_item(|item| {
                if item.book() != book {
                    return Ok(());
                }
                let place = (target.days_from(&item), group.id());
                if item.amount == target.total {
                    equal.push(place);
                    return Ok(());
                }
                if target.gap_to(item.amount)?.is_near() || item.amount == -target.total {
                    near.push(place);
                }
                parts.push(place);
                Ok(())
            })
        })?;
        let mut rows: [Vec<ItemRow>; 3] = Default::default();
        for (rows, mut places) in rows.iter_mut().zip(kinds) {
            places.sort_unstable();
            let nearest = places.iter().take(MOST_ROWS_WEIGHED);
            let ids: Vec<u64> = nearest.map(|(_, id)| *id).collect();
            *rows = self.board.open_items(&ids)?;
        }
        Ok(rows)
    }
}

/// The ticked rows, which are of one side and one book.
struct Target<'t> {
    items: Vec<Item<'t>>,
    total: Amount,
    last_day: Option<i32>,
    names: Vec<Name>,
    rarity: &'t Rarity,
}

impl<'t> Target<'t> {
    fn new(rows: &'t [ItemRow], rarity: &'t Rarity) -> Result<Target<'t>> {
        let items: Vec<Item> = rows.iter().map(ItemRow::item).collect();
        let days = items.iter().map(|item| item.day);
        let named = items.iter().take(MOST_NAMES);
        Ok(Target {
            total: total_of(rows.iter())?,
            last_day: days.filter(|day| *day != NO_DAY).max(),
            names: named.map(|item| Name::of(item.texts())).collect(),
            items,
            rarity,
        })
    }

    fn side(&self) -> ItemSide {
        self.items[0].side
    }

    fn days_from(&self, item: &Item) -> u32 {
        match self.last_day {
            Some(day) if item.day != NO_DAY => day.abs_diff(item.day),
            _ => DAYS_IF_UNDATED,
        }
    }

    fn gap_to(&self, amount: Amount) -> Result<Gap> {
        match self.side() {
            ItemSide::Bank => Gap::between(self.total, amount),
            ItemSide::Ledger => Gap::between(amount, self.total),
        }
    }

    /// Returns its items followed by those of `rows`.
    fn with<'a>(&'a self, rows: &[&'a ItemRow]) -> Vec<Item<'a>> {
        let others = rows.iter().map(|row| row.item());
        self.items.iter().copied().chain(others).collect()
    }

    /// Returns how alike a row is to the ticked one that it is most like.
    fn likeness(&self, row: &ItemRow) -> Likeness {
        self.most_alike(row).1
    }

    /// Returns the position of that ticked row too.
    fn most_alike(&self, row: &ItemRow) -> (usize, Likeness) {
        let other = Name::of(row.item().texts());
        let all = self.names.iter().map(|own| match self.side() {
            ItemSide::Bank => Likeness::of(own, &other, self.rarity, None),
            ItemSide::Ledger => Likeness::of(&other, own, self.rarity, None),
        });
        all.enumerate()
            .max_by(|(_, a), (_, b)| a.rarity.total_cmp(&b.rarity))
            .expect("a target has a row")
    }

    /// Scores rows by their names and dates, on top of what their amount is worth.
    fn weigh(&self, rows: &[&ItemRow], score_of_amount: f32, why: &str) -> Result<Candidate> {
        let (position, likeness) = self.most_alike(rows[0]);
        let score_of_names = match likeness.agreement {
            Some(Agreement::Strangers) => SCORE_OF_STRANGERS,
            Some(Agreement::Partial) => likeness.rarity.min(MOST_SCORE_OF_NAMES) / 2.0,
            Some(Agreement::Full) | None => likeness.rarity.min(MOST_SCORE_OF_NAMES),
        };
        let of_ledger = match self.side() {
            ItemSide::Bank => rows[0].item(),
            ItemSide::Ledger => self.items[position],
        };
        let days = rows.iter().map(|row| self.days_from(&row.item())).min();
        let items = self.with(rows);
        let mut reason = Reason::new(why)
            .and(&spell_words(of_ledger.texts(), likeness.shared_words))
            .and_delay_of(&items);
        if likeness.agreement == Some(Agreement::Strangers) {
            reason = reason.and("but the names differ");
        }
        Ok(Candidate {
            groups: rows.iter().map(|row| row.group).collect(),
            why: reason.why,
            is_exact: bank_less_ledger(&items)?.is_zero(),
            score: score_of_amount + score_of_names - (days.unwrap_or(0) as f32).ln_1p(),
        })
    }

    /// Finds the rows of one day, party or reference that add up to the total.
    fn batches(&self, rows: &[ItemRow]) -> Result<Vec<Candidate>> {
        let mut batches: BTreeMap<(i32, String, &[u8]), Vec<&ItemRow>> = BTreeMap::new();
        let mut named_rows = Vec::new();
        for row in rows {
            let item = row.item();
            let party = row.party().to_lowercase();
            let mut join = |day, party: &str, reference| {
                let key = (day, party.to_owned(), reference);
                batches.entry(key).or_default().push(row);
            };
            if item.day != NO_DAY {
                join(item.day, "", b"");
            }
            if !item.reference().is_empty() {
                join(NO_DAY, "", item.reference());
            }
            if !party.is_empty() {
                join(NO_DAY, &party, b"");
            }
            if !party.is_empty() && item.day != NO_DAY {
                join(item.day, &party, b"");
            }
            if self.likeness(row).agreement == Some(Agreement::Full) {
                named_rows.push(row);
            }
        }

        let mut candidates = Vec::new();
        for batch in batches.values().filter(|batch| batch.len() > 1) {
            if total_of(batch.iter().copied())? == self.total {
                candidates.push(self.weigh_batch(batch, SCORE_OF_WHOLE_BATCH)?);
            }
        }
        named_rows.truncate(MOST_ROWS_OF_PARTY);
        for subset in self.subsets_of(&named_rows).unwrap_or_default() {
            let batch: Vec<&ItemRow> = subset.iter().map(|&part| named_rows[part]).collect();
            candidates.push(self.weigh_batch(&batch, SCORE_OF_FEW_ROWS)?);
        }
        Ok(candidates)
    }

    fn weigh_batch(&self, rows: &[&ItemRow], score: f32) -> Result<Candidate> {
        let why = format!("{} add up", counted(rows.len() as u64, "row"));
        self.weigh(rows, score, &why)
    }

    /// Returns `None` if the amounts are too large to search.
    fn subsets_of(&self, rows: &[&ItemRow]) -> Option<Vec<Vec<usize>>> {
        let scales = rows.iter().map(|row| row.amount.scale());
        let scale = scales.fold(self.total.scale(), u8::max);
        let size_of = |amount: Amount| i64::try_from(amount.units_at(scale)?).ok().map(i128::from);
        let sizes: Option<Vec<i128>> = rows.iter().map(|row| size_of(row.amount)).collect();
        Some(subsets_with_sum(&sizes?, size_of(self.total)?))
    }
}

fn total_of<'r>(mut rows: impl Iterator<Item = &'r ItemRow>) -> Result<Amount> {
    rows.try_fold(Amount::ZERO, |total, row| total.plus(row.amount))
}
