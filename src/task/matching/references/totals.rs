//! Matches rows that share references and have equal totals.

use super::ReferencePasses;
use super::linked::LinkedRows;
use super::passes::{MOST_LOOKALIKES_IF_SINGLE, by_amount};
use crate::error::Result;
use crate::task::matching::item::{bank_less_ledger, has_both_sides};
use crate::task::matching::reason::Reason;
use crate::task::matching::results::MatchedBy;
use crate::task::matching::side::ItemSide;
use crate::task::matching::{MatchStatus, Pass};

/// Rows of one reference that are further apart than this are separate payments, unless the
/// options say otherwise.
const USUAL_DAYS_IN_STRETCH: u16 = 3;
/// A payment with more keys than this is not tried without each of them in turn.
const MOST_ROWS_TO_LEAVE_ONE_OUT: usize = 24;

impl ReferencePasses<'_, '_> {
    /// Takes each row that names several others and is their total.
    ///
    /// One of the numbers in a text may be there by chance, so that may be left out.
    pub(super) fn take_listed(
        &mut self,
        rows: &mut LinkedRows,
        may_leave_one_out: bool,
    ) -> Result<()> {
        let mut named = vec![Vec::new(); rows.items.len()];
        for key in rows.keys.iter().filter(|key| key.is_rare) {
            for &row in &key.rows {
                let is_opposite = |other: &&usize| rows.items[**other].side != rows.items[row].side;
                named[row].extend(key.rows.iter().filter(is_opposite).copied());
            }
        }
        for (row, mut all) in named.into_iter().enumerate() {
            all.retain(|&other| !rows.is_taken[other]);
            all.sort_unstable();
            all.dedup();
            if rows.is_taken[row] || all.len() < 2 {
                continue;
            }
            all.push(row);
            let gap = bank_less_ledger(&rows.items_at(&all))?;
            if !gap.is_zero() && may_leave_one_out && all.len() <= MOST_ROWS_TO_LEAVE_ONE_OUT {
                let surplus = if rows.items[row].side == ItemSide::Bank {
                    -gap
                } else {
                    gap
                };
                let is_surplus =
                    |other: &usize| *other != row && rows.items[*other].amount == surplus;
                if all.len() > 3 && all.iter().filter(|other| is_surplus(other)).count() == 1 {
                    all.retain(|other| !is_surplus(other));
                }
            }
            self.take_if_equal(rows, &all)?;
        }
        Ok(())
    }

    /// Takes each stretch of a key whose sides have equal totals, and then its rest if that has.
    pub(super) fn take_totals(
        &mut self,
        rows: &mut LinkedRows,
        is_contested: &[bool],
    ) -> Result<()> {
        for key in 0..rows.keys.len() {
            let mut open = rows.open_rows_of(key);
            open.retain(|&row| !is_contested[row]);
            let has_pair = |equal: &Vec<usize>| has_both_sides(&rows.items_at(equal));
            if rows.keys[key].is_standing && by_amount(rows, &open).iter().any(has_pair) {
                continue;
            }
            let stretches: Vec<&[usize]> = self.stretches(rows, &open).collect();
            // Two rows are a pair, and the business of that pass unless it is turned off.
            let takes_pairs = rows.keys[key].is_reference && !self.runs(Pass::Reference);
            let least_rows = if takes_pairs { 2 } else { 3 };
            for stretch in stretches
                .into_iter()
                .filter(|stretch| stretch.len() >= least_rows)
            {
                self.take_if_equal(rows, stretch)?;
            }
            open.retain(|&row| !rows.is_taken[row]);
            let recurs = open
                .iter()
                .all(|&row| rows.items[row].trail.lookalikes > MOST_LOOKALIKES_IF_SINGLE);
            if open.len() >= least_rows && !recurs {
                self.take_if_equal(rows, &open)?;
            }
        }
        if is_contested.contains(&true) {
            return Ok(());
        }
        self.take_listed(rows, true)?;
        for connected in rows.connected_by(|key| key.is_rare) {
            if connected.len() > 2 {
                self.take_if_equal(rows, &connected)?;
            }
        }
        Ok(())
    }

    fn take_if_equal(&mut self, rows: &mut LinkedRows, some: &[usize]) -> Result<()> {
        let items = rows.items_at(some);
        if !has_both_sides(&items) || !bank_less_ledger(&items)?.is_zero() {
            return Ok(());
        }
        let why = format!("{} rows share references, same total", items.len());
        let reason = Reason::new(why).and_delay_of(&items);
        let by = MatchedBy::Pass(Pass::Total);
        self.results
            .add(MatchStatus::Matched, by, &reason, &rows.take(some))
    }

    /// Cuts rows, which are in order of day, at each long gap.
    pub(super) fn stretches<'s>(
        &self,
        rows: &LinkedRows,
        some: &'s [usize],
    ) -> impl Iterator<Item = &'s [usize]> {
        let days = u32::from(self.options.days.unwrap_or(USUAL_DAYS_IN_STRETCH));
        some.chunk_by(move |&a, &b| rows.items[a].day.abs_diff(rows.items[b].day) <= days)
    }
}
