//! The passes that work on the rows that references link.
//!
//! They run twice. The first time they take what is beyond doubt. Rows that share a reference and
//! an amount with several others, or differ in amount, first get the chance of a partner by their
//! dates and names.

use super::linked::LinkedRows;
use super::nearest::{Dated, nearest_first};
use super::{Forms, ReferenceKey};
use crate::error::Result;
use crate::task::matching::duplicates::flag_duplicates;
use crate::task::matching::evidence::{Examples, LEAST_SURE_DELAY};
use crate::task::matching::item::{Item, NO_DAY, has_both_sides};
use crate::task::matching::names::Rarity;
use crate::task::matching::reason::{Gap, Reason};
use crate::task::matching::results::{MatchedBy, ResultWriter};
use crate::task::matching::side::ItemSide;
use crate::task::matching::trail::Claim;
use crate::task::matching::{Match, MatchStatus, Pass};

/// A payment that recurs with its reference is not paired across more than half a month.
const MOST_DAYS_IF_RECURRING: u32 = 15;
/// Rows that have more others of their party and amount than this recur.
pub const MOST_LOOKALIKES_IF_SINGLE: u16 = 1;
/// Among more open rows of one reference than this, opposite amounts meet by chance.
const MOST_ROWS_FOR_REVERSAL: usize = 8;

pub struct ReferencePasses<'p, 'r> {
    pub options: &'p Match,
    pub forms: &'p Forms,
    pub rarity: &'p Rarity,
    pub results: &'p mut ResultWriter<'r>,
}

impl ReferencePasses<'_, '_> {
    /// Runs the first time. Returns the open items, with their claims.
    pub fn take_sure<'a>(
        &mut self,
        items: Vec<Item<'a>>,
        examples: &mut Examples,
    ) -> Result<Vec<Item<'a>>> {
        // Nearly all references have one pair of rows, which needs no plan.
        if let [a, b] = items[..]
            && self.runs(Pass::Reference)
            && a.side != b.side
            && a.amount == b.amount
            && !is_next_months(&a, &b)
            && self.forms.shared_reference(&a, &b).is_some()
        {
            examples.offer(a, b);
            self.add_pair(&items)?;
            return Ok(Vec::new());
        }
        let mut rows = LinkedRows::new(items, self.forms);
        let mut is_contested = vec![false; rows.items.len()];
        if self.runs(Pass::Total) {
            self.take_listed(&mut rows, false)?;
        }
        if self.runs(Pass::Reference) {
            self.take_only_pairs(&mut rows, &mut is_contested, examples)?;
        }
        if self.runs(Pass::Total) {
            self.take_totals(&mut rows, &is_contested)?;
        }

        self.mark_claims(&mut rows, &is_contested)?;
        Ok(into_open(rows))
    }

    fn mark_claims(&self, rows: &mut LinkedRows, is_contested: &[bool]) -> Result<()> {
        for row in self.find_reversals(rows).concat() {
            rows.items[row].trail.claim = Claim::Reversal;
        }
        for found in self.find_breaks(rows, false)? {
            let is_near = Gap::of(&rows.items_at(&found))?.is_near();
            for row in found {
                rows.items[row].trail.claim = if is_near {
                    Claim::Partner
                } else {
                    Claim::Break
                };
            }
        }
        for row in (0..rows.items.len()).filter(|&row| is_contested[row]) {
            rows.items[row].trail.claim = Claim::Partner;
        }
        Ok(())
    }

    /// Runs the second time. Returns the open items.
    pub fn take_rest<'a>(&mut self, items: Vec<Item<'a>>) -> Result<Vec<Item<'a>>> {
        if items.len() == 1 {
            return Ok(items);
        }
        let mut rows = LinkedRows::new(items, self.forms);
        if self.runs(Pass::Reference) {
            self.take_nearest_pairs(&mut rows)?;
        }
        if self.runs(Pass::Total) {
            let is_contested = vec![false; rows.items.len()];
            self.take_totals(&mut rows, &is_contested)?;
        }
        if self.runs(Pass::Reversal) {
            for pair in self.find_reversals(&rows) {
                let reason = Reason::new("same reference, opposite amount");
                let by = MatchedBy::Pass(Pass::Reversal);
                self.results
                    .add(MatchStatus::Reversed, by, &reason, &rows.take(&pair))?;
            }
        }
        if self.runs(Pass::Break) {
            for found in self.find_breaks(&rows, true)? {
                let items = rows.take(&found);
                let cause = Gap::of(&items)?.cause();
                let reason = Reason::new("same reference")
                    .and(&cause)
                    .and_delay_of(&items);
                self.results
                    .add_by_difference(MatchedBy::Pass(Pass::Break), &reason, &items)?;
            }
        }
        Ok(into_open(rows))
    }

    pub(super) fn runs(&self, pass: Pass) -> bool {
        !self.options.skip.contains(&pass)
    }

    fn add_pair(&mut self, items: &[Item]) -> Result<()> {
        let reason = Reason::new("same reference and amount").and_delay_of(items);
        let by = MatchedBy::Pass(Pass::Reference);
        self.results.add(MatchStatus::Matched, by, &reason, items)
    }

    /// Takes each two rows that alone have a key and an amount. Marks those that are not alone.
    fn take_only_pairs(
        &mut self,
        rows: &mut LinkedRows,
        is_contested: &mut [bool],
        examples: &mut Examples,
    ) -> Result<()> {
        for key in 0..rows.keys.len() {
            if !rows.keys[key].is_reference {
                continue;
            }
            for equal in by_amount(rows, &rows.keys[key].trusted_rows) {
                let items = rows.items_at(&equal);
                if !has_both_sides(&items) {
                    continue;
                }
                if let [a, b] = items[..]
                    && !is_next_months(&a, &b)
                {
                    examples.offer(a, b);
                    self.add_pair(&rows.take(&equal))?;
                } else {
                    for row in equal {
                        is_contested[row] = true;
                    }
                }
            }
        }
        Ok(())
    }

    fn take_nearest_pairs(&mut self, rows: &mut LinkedRows) -> Result<()> {
        for key in 0..rows.keys.len() {
            let shared = &rows.keys[key];
            if !shared.is_reference {
                continue;
            }
            // Of a number that stands on many rows, just one pair may be left by now.
            let is_named = |row: &usize| {
                shared.is_own_on_both_sides || rows.items[*row].trail.claim == Claim::Partner
            };
            let named: Vec<usize> = shared.rows.iter().copied().filter(is_named).collect();
            for equal in by_amount(rows, &named) {
                for pair in pair_nearest(rows, &equal, |item| item.side == ItemSide::Bank) {
                    let [a, b] = pair.map(|row| rows.items[row]);
                    let lookalikes = a.trail.lookalikes.min(b.trail.lookalikes);
                    let is_another_months = lookalikes > MOST_LOOKALIKES_IF_SINGLE
                        && a.day.abs_diff(b.day) > MOST_DAYS_IF_RECURRING
                        && b.day != NO_DAY;
                    if !is_another_months && !is_next_months(&a, &b) {
                        self.add_pair(&rows.take(&pair))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Returns the pairs of open rows of one side that have a key and opposite amounts.
    fn find_reversals(&self, rows: &LinkedRows) -> Vec<[usize; 2]> {
        let mut is_paired = vec![false; rows.items.len()];
        let mut pairs = Vec::new();
        for key in (0..rows.keys.len()).filter(|&key| rows.keys[key].is_reference) {
            let mut open = rows.open_rows_of(key);
            open.retain(|&row| !is_paired[row]);
            if open.len() > MOST_ROWS_FOR_REVERSAL {
                continue;
            }
            let side_and_size =
                |row: &usize| (rows.items[*row].side, rows.items[*row].amount.abs());
            open.sort_by_key(side_and_size);
            for alike in open.chunk_by(|a, b| side_and_size(a) == side_and_size(b)) {
                for pair in pair_nearest(rows, alike, |item| item.amount.is_negative()) {
                    is_paired[pair[0]] = true;
                    is_paired[pair[1]] = true;
                    pairs.push(pair);
                }
            }
        }
        pairs
    }
}

/// Returns whether the ledger has a payment so long after the bank that it may be the next one of a
/// mandate or a policy. It then takes the delays of the other payments to tell.
fn is_next_months(a: &Item, b: &Item) -> bool {
    let (bank, ledger) = if a.side == ItemSide::Bank {
        (a, b)
    } else {
        (b, a)
    };
    bank.day.max(ledger.day) != NO_DAY
        && bank.day - ledger.day < LEAST_SURE_DELAY
        && (a.reference().is_empty() || a.reference() != b.reference())
        && !a
            .reference_keys()
            .chain(b.reference_keys())
            .any(ReferenceKey::is_of_document)
}

/// Returns those of some rows that are open and share an amount, amount by amount.
pub fn by_amount(rows: &LinkedRows, some: &[usize]) -> Vec<Vec<usize>> {
    let mut open = some.to_vec();
    open.retain(|&row| !rows.is_taken[row]);
    open.sort_by_key(|&row| rows.items[row].amount);
    let equal = open.chunk_by(|&a, &b| rows.items[a].amount == rows.items[b].amount);
    equal
        .filter(|rows| rows.len() > 1)
        .map(<[usize]>::to_vec)
        .collect()
}

fn pair_nearest(
    rows: &LinkedRows,
    some: &[usize],
    is_in_first_half: fn(&Item) -> bool,
) -> Vec<[usize; 2]> {
    let mut dated = Vec::new();
    for &row in some {
        dated.push(Dated {
            day: rows.items[row].day,
            is_in_first_half: is_in_first_half(&rows.items[row]),
        });
    }
    let pairs = nearest_first(&dated).into_iter();
    pairs
        .map(|pair| pair.map(|position| some[position]))
        .collect()
}

fn into_open(mut rows: LinkedRows) -> Vec<Item> {
    flag_duplicates(&mut rows.items, &rows.is_taken);
    let items = rows.items.into_iter().zip(rows.is_taken);
    items
        .filter(|(_, is_taken)| !is_taken)
        .map(|(item, _)| item)
        .collect()
}
