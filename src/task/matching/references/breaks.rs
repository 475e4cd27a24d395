//! Finds the rows that share a reference and differ in amount.

use super::ReferencePasses;
use super::linked::{LinkedRows, MOST_ROWS_OF_RARE_KEY, SharedKey};
use crate::error::Result;
use crate::task::matching::evidence::LEAST_SURE_DELAY;
use crate::task::matching::item::{Item, NO_DAY, bank_less_ledger, has_both_sides};
use crate::task::matching::names::{Agreement, Likeness, Name};
use crate::task::matching::reason::Gap;
use crate::task::matching::side::{ItemSide, PerSide};
use crate::task::matching::trail::Claim;
use crate::value::Amount;

/// Beyond this, a number that is not both rows' reference cell has been used again.
const MOST_DELAY: i32 = 120;

impl ReferencePasses<'_, '_> {
    /// Returns the sets of open rows that would be amount breaks.
    pub(super) fn find_breaks(&self, rows: &LinkedRows, is_last: bool) -> Result<Vec<Vec<usize>>> {
        let mut breaks = Vec::new();
        let may_be_meant = |key: &SharedKey| {
            key.is_reference && (key.is_own_on_both_sides || key.trusted_rows.len() > 1)
        };
        for connected in rows.connected_by(may_be_meant) {
            let rows_of = |side| {
                connected
                    .iter()
                    .filter(|&&row| rows.items[row].side == side)
                    .count()
            };
            let fewer_rows = rows_of(ItemSide::Bank).min(rows_of(ItemSide::Ledger));
            // By the last stage, few rows may be left of a reference that recurs.
            let is_rare = if is_last {
                connected
                    .iter()
                    .all(|&row| rows.items[row].trail.claim >= Claim::Break)
            } else {
                fewer_rows <= MOST_ROWS_OF_RARE_KEY
            };
            let mut close: Vec<&[usize]> = self.stretches(rows, &connected).collect();
            close.retain(|stretch| has_both_sides(&rows.items_at(stretch)));
            if is_rare && fewer_rows == 1 && is_one_payment(rows, &connected, &close)? {
                close = vec![&connected];
            }
            for stretch in close {
                if self.is_break(&rows.items_at(stretch), is_rare)? {
                    breaks.push(stretch.to_vec());
                }
            }
        }
        Ok(breaks)
    }

    /// Returns whether there is more to rows of unequal totals than a number shared by chance.
    fn is_break(&self, items: &[Item], is_rare: bool) -> Result<bool> {
        let gap = Gap::of(items)?;
        // Equal totals are the business of earlier passes, which must have been turned off.
        if gap.size().is_zero() {
            return Ok(false);
        }
        let is_near = gap.is_near() || gap.size() <= self.options.tolerance;
        let first = PerSide::from_fn(|side| items.iter().find(|item| item.side == side));
        let (Some(bank), Some(ledger)) = (first.bank, first.ledger) else {
            return Ok(false);
        };
        let names = [bank, ledger].map(|item| Name::of(item.texts()).without_numbers());
        let likeness = Likeness::of(&names[0], &names[1], self.rarity, None);
        let names_agree = likeness.agreement == Some(Agreement::Full);
        let is_same_cell = !bank.reference().is_empty() && bank.reference() == ledger.reference();
        let is_in_reach = bank.day.max(ledger.day) == NO_DAY
            || (LEAST_SURE_DELAY..=MOST_DELAY).contains(&(bank.day - ledger.day));
        if !is_same_cell && !is_in_reach {
            return Ok(false);
        }
        if !is_rare {
            return Ok(is_near);
        }
        let Some(keys) = self.forms.shared_reference(bank, ledger) else {
            return Ok(is_same_cell && (is_near || names_agree));
        };
        let is_whole = keys
            .iter()
            .all(|key| key.is_own_reference() || key.is_mere_word());
        let has_own = keys.iter().any(|key| key.is_own_reference());
        let is_proven = keys.iter().all(|key| self.forms.is_proven(*key));
        let is_same_way = bank.amount.is_negative() == ledger.amount.is_negative();
        let is_cited = has_own || !bank.reference().is_empty() || !ledger.reference().is_empty();
        Ok(is_near || is_whole || (is_same_way && (is_proven || (names_agree && is_cited))))
    }
}

/// Returns whether the rows of a reference are one payment, perhaps in parts, and not one that
/// recurs, such as a rent. `close` are their stretches that have both sides.
///
/// They are if taking all together leaves the smaller difference.
fn is_one_payment(rows: &LinkedRows, all: &[usize], close: &[&[usize]]) -> Result<bool> {
    let difference = |some: &[usize]| Ok(bank_less_ledger(&rows.items_at(some))?.abs());
    let mut difference_by_stretch = Amount::ZERO;
    for stretch in close {
        let of_stretch: Result<Amount> = difference(stretch);
        difference_by_stretch = difference_by_stretch.plus(of_stretch?)?;
    }
    Ok(close.is_empty() || difference(all)? < difference_by_stretch)
}
