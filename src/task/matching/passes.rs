//! The passes that work on the items of one reference, or of one amount.
//!
//! Each takes items in order of day, and returns those that it leaves open.

use super::assign::Half;
use super::item::{Item, NO_DAY, bank_less_ledger, has_both_sides};
use super::pairs::{self, PairRule, Reach};
use super::results::{MatchedBy, ResultWriter};
use super::side::{ItemSide, PerSide};
use super::{Match, MatchStatus, Pass};
use crate::error::Result;
use crate::value::Amount;
use crate::workers::WorkerPool;

pub struct Passes<'p, 'r> {
    pub options: &'p Match,
    pub results: &'p mut ResultWriter<'r>,
    pub pool: &'p WorkerPool,
}

impl Passes<'_, '_> {
    /// Matches the items of one reference that have equal amounts, and then equal totals.
    pub fn by_reference<'a>(&mut self, mut open: Vec<Item<'a>>) -> Result<Vec<Item<'a>>> {
        if self.should_run(Pass::Reference, &open) {
            open = self.pair_nearest(Pass::Reference, open, |item| item.amount, half_by_side)?;
        }
        if self.should_run(Pass::Total, &open) {
            open = self.match_totals(&open)?;
        }
        Ok(open)
    }

    /// Matches the items of one amount on the same day, and then on nearby days.
    pub fn by_amount<'a>(
        &mut self,
        mut open: Vec<Item<'a>>,
        references_are_shared: PerSide<bool>,
    ) -> Result<Vec<Item<'a>>> {
        let undated = open.split_off(open.partition_point(|item| item.day != NO_DAY));
        for (pass, days) in [(Pass::Date, 0), (Pass::Near, self.options.days.into())] {
            if self.should_run(pass, &open) {
                let rule = PairRule {
                    reach: Reach::Within {
                        days,
                        references_are_shared,
                    },
                    half_of: half_by_side,
                };
                self.take_pairs(pass, &mut open, rule)?;
            }
        }
        open.extend(undated);
        Ok(open)
    }

    /// Finds reversals among the items of one reference, and then matches them whatever the amount.
    pub fn by_reference_again<'a>(&mut self, mut open: Vec<Item<'a>>) -> Result<Vec<Item<'a>>> {
        if self.should_run(Pass::Reversal, &open) {
            let side_and_size = |item: &Item| (item.side, item.amount.abs());
            open = self.pair_nearest(Pass::Reversal, open, side_and_size, half_by_sign)?;
        }
        if self.should_run(Pass::Break, &open) {
            open = self.match_breaks(&open)?;
        }
        Ok(open)
    }

    fn should_run(&self, pass: Pass, open: &[Item]) -> bool {
        let has_candidates = pass == Pass::Reversal || has_both_sides(open);
        has_candidates && !self.options.skip.contains(&pass)
    }

    /// Matches each stretch of days whose sides have equal totals, and then all the rest if it has.
    fn match_totals<'a>(&mut self, items: &[Item<'a>]) -> Result<Vec<Item<'a>>> {
        let matched_by = MatchedBy::Pass(Pass::Total);
        let mut open = Vec::new();
        for stretch in stretches(items, self.options.days) {
            if has_equal_totals(stretch)? {
                self.results.add_by_difference(matched_by, stretch)?;
            } else {
                open.extend_from_slice(stretch);
            }
        }
        if has_equal_totals(&open)? {
            self.results.add_by_difference(matched_by, &open)?;
            open.clear();
        }
        Ok(open)
    }

    /// Matches items whose totals differ: all of them as one payment, or else stretch by stretch.
    fn match_breaks<'a>(&mut self, items: &[Item<'a>]) -> Result<Vec<Item<'a>>> {
        let mut open = Vec::new();
        let mut breaks = Vec::new();
        for stretch in stretches(items, self.options.days) {
            if has_both_sides(stretch) {
                breaks.push(stretch);
            } else {
                open.extend_from_slice(stretch);
            }
        }
        if is_one_payment(items, &breaks)? {
            open.clear();
            breaks = vec![items];
        }
        for rows in breaks {
            // Equal totals are the business of earlier passes, which must have been turned off.
            if bank_less_ledger(rows)?.is_zero() {
                open.extend_from_slice(rows);
            } else {
                let matched_by = MatchedBy::Pass(Pass::Break);
                self.results.add_by_difference(matched_by, rows)?;
            }
        }
        Ok(open)
    }

    /// Pairs the items that have the same `key_of`, the nearest first.
    fn pair_nearest<'a, K: Ord>(
        &mut self,
        pass: Pass,
        mut items: Vec<Item<'a>>,
        key_of: impl Fn(&Item) -> K,
        half_of: fn(&Item) -> Half,
    ) -> Result<Vec<Item<'a>>> {
        let rule = PairRule {
            reach: Reach::Nearest,
            half_of,
        };
        let mut open = Vec::new();
        items.sort_by_key(&key_of);
        for alike in items.chunk_by(|a, b| key_of(a) == key_of(b)) {
            // Nearly all references have one row or one pair, which need no plan.
            match alike {
                [only] => open.push(*only),
                [a, b] if half_of(a) != half_of(b) => {
                    let matched_by = MatchedBy::Pass(pass);
                    self.results.add(status_if_sure(pass), matched_by, alike)?;
                }
                _ => {
                    let mut unpaired = alike.to_vec();
                    self.take_pairs(pass, &mut unpaired, rule)?;
                    append(&mut open, unpaired);
                }
            }
        }
        open.sort_by_key(|item| item.bytes);
        Ok(open)
    }

    /// Takes the pairs out of `items`, and adds them to the results.
    fn take_pairs(&mut self, pass: Pass, items: &mut Vec<Item>, rule: PairRule) -> Result<()> {
        pairs::take_pairs(items, rule, self.pool, &mut |pair| {
            let status = if pair.is_sure {
                status_if_sure(pass)
            } else {
                MatchStatus::Suggested
            };
            self.results.add(status, MatchedBy::Pass(pass), &pair.items)
        })
    }
}

/// Appends `more`, without a copy if `items` is empty: a group may take half of the budget.
fn append<'a>(items: &mut Vec<Item<'a>>, more: Vec<Item<'a>>) {
    if items.is_empty() {
        *items = more;
    } else {
        items.extend(more);
    }
}

/// Cuts items, which are in order of day, at each gap of more than `days`.
fn stretches<'i, 'a>(items: &'i [Item<'a>], days: u16) -> impl Iterator<Item = &'i [Item<'a>]> {
    items.chunk_by(move |a, b| a.day.abs_diff(b.day) <= u32::from(days))
}

fn has_equal_totals(items: &[Item]) -> Result<bool> {
    Ok(has_both_sides(items) && bank_less_ledger(items)?.is_zero())
}

/// Returns whether the items of a reference are one payment, perhaps in parts, and not one that
/// recurs, such as a rent. `close` are their stretches that have both sides.
///
/// They are if one side has a single row, and taking all together leaves the smaller difference.
fn is_one_payment(items: &[Item], close: &[&[Item]]) -> Result<bool> {
    let mut difference_by_stretch = Amount::ZERO;
    for stretch in close {
        difference_by_stretch = difference_by_stretch.plus(bank_less_ledger(stretch)?.abs())?;
    }
    let rows_of = |side: ItemSide| items.iter().filter(|item| item.side == side).count();
    if rows_of(ItemSide::Bank) != 1 && rows_of(ItemSide::Ledger) != 1 {
        return Ok(false);
    }
    Ok(close.is_empty() || bank_less_ledger(items)?.abs() < difference_by_stretch)
}

fn half_by_side(item: &Item) -> Half {
    match item.side {
        ItemSide::Bank => Half::First,
        ItemSide::Ledger => Half::Second,
    }
}

fn half_by_sign(item: &Item) -> Half {
    if item.amount.is_negative() {
        Half::Second
    } else {
        Half::First
    }
}

fn status_if_sure(pass: Pass) -> MatchStatus {
    if pass == Pass::Reversal {
        MatchStatus::Reversed
    } else {
        MatchStatus::Matched
    }
}
