//! The figures of a match.

use std::collections::BTreeMap;

use serde::Serialize;

use super::closing::SideBalances;
use super::intake::SourceFigures;
use super::proof::Proof;
use super::side::{ItemSide, PerSide};
use super::tally::{AGE_RANGES, Tally};
use super::{LostDecision, MatchStatus};
use crate::error::Result;
use crate::table::{Concern, ConcernKind, SourceSummary};
use crate::value::{Amount, Currency, Totals, date_of_day, totals_fields};

/// The bank's or the ledger's figures.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct MatchSide {
    /// Its file's own rows, their control total, and the balances as the file has them.
    #[serde(flatten)]
    pub read: SourceSummary,
    /// Its open and suggested rows.
    pub open_rows: u64,
    /// Their net total.
    #[serde(flatten, serialize_with = "as_open_sum")]
    pub open_sum: Totals,
    /// The total of those above zero.
    #[serde(flatten, serialize_with = "as_open_in")]
    pub open_in: Totals,
    /// The total of those below zero.
    #[serde(flatten, serialize_with = "as_open_out")]
    pub open_out: Totals,
    /// The items that were carried from an earlier match.
    pub carried_rows: u64,
    /// Their total.
    #[serde(flatten, serialize_with = "as_carried_sum")]
    pub carried_sum: Totals,
    /// The outstanding rows of the earlier match that its file holds again, and that count once.
    pub repeated_rows: u64,
    /// The rows of its file that the earlier match has reconciled already, and that are set aside.
    pub reconciled_rows: u64,
    /// Their total.
    #[serde(flatten, serialize_with = "as_reconciled_sum")]
    pub reconciled_sum: Totals,
    /// The column that was taken for each of date, amount, reference, description and account.
    pub columns: BTreeMap<&'static str, String>,
}

/// The open items of some age.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct AgeBand {
    /// Such as `8 to 30 days`.
    pub age: &'static str,
    /// Of both sides.
    pub rows: u64,
    /// Their total without regard to sign.
    #[serde(flatten, serialize_with = "as_gross")]
    pub gross: Totals,
}

/// The closing balances, in the currencies in which both are known. Money in raises them.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Closing {
    /// On the bank's statement.
    #[serde(flatten, serialize_with = "as_bank")]
    pub bank: Totals,
    /// In the ledger.
    #[serde(flatten, serialize_with = "as_ledger")]
    pub ledger: Totals,
    /// The bank's less the ledger's, less all that is outstanding. Anything but zero is a concern.
    #[serde(flatten, serialize_with = "as_unreconciled")]
    pub unreconciled: Totals,
}

/// The figures of a match, with its proof.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MatchSummary {
    /// The bank, and the ledger.
    pub sources: Vec<MatchSide>,
    /// The number of rows with each status.
    pub rows: BTreeMap<MatchStatus, u64>,
    /// The bank's total less the ledger's, each with its carried items, and without its rows
    /// that were reconciled already.
    #[serde(flatten, serialize_with = "as_difference")]
    pub difference: Totals,
    /// What the sides differ by within matches.
    #[serde(flatten, serialize_with = "as_within_matches")]
    pub within_matches: Totals,
    /// What open items and matches leave of the difference: zero, as a proof.
    #[serde(flatten, serialize_with = "as_unexplained")]
    pub unexplained: Totals,
    /// It is there if both closing balances are known in some currency.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closing: Option<Closing>,
    /// The period's end, or else the last date of either source. Ages are counted from it.
    pub as_of: Option<jiff::civil::Date>,
    /// Youngest first. An item without a date counts as new.
    pub ages: Vec<AgeBand>,
    /// The files agree far better with one side's signs flipped.
    pub agrees_better_flipped: bool,
    /// Matches by hand that were not made, as one of their rows is gone.
    pub broken_decisions: u64,
    /// Those matches, and the other decisions and notes whose rows are gone.
    pub lost_decisions: Vec<LostDecision>,
    /// The number of suggested matches, each of which has several rows.
    #[serde(skip)]
    pub(crate) suggestions: u64,
    /// The number of matches that differ beyond the tolerance.
    #[serde(skip)]
    pub(crate) amount_breaks: u64,
    /// The last date of either source.
    #[serde(skip)]
    pub(super) last_date: Option<jiff::civil::Date>,
    /// One for each currency, and at least one.
    #[serde(skip)]
    pub(crate) proofs: Vec<Proof>,
}

totals_fields!(
    as_bank: "bank",
    as_ledger: "ledger",
    as_unreconciled: "unreconciled",
    as_open_sum: "open_sum",
    as_open_in: "open_in",
    as_open_out: "open_out",
    as_carried_sum: "carried_sum",
    as_reconciled_sum: "reconciled_sum",
    as_gross: "gross",
    as_difference: "difference",
    as_within_matches: "within_matches",
    as_unexplained: "unexplained"
);

impl MatchSummary {
    pub(super) fn new(
        read: SourceFigures,
        tally: &Tally,
        lost_decisions: Vec<LostDecision>,
    ) -> Result<MatchSummary> {
        let mut sides = read.sides;
        let difference = sides
            .bank
            .sum_with_carried()?
            .minus(&sides.ledger.sum_with_carried()?)?
            .minus(
                &tally
                    .reconciled
                    .bank
                    .sum
                    .minus(&tally.reconciled.ledger.sum)?,
            )?;
        // Adding each figure to this gives it every currency of the match, with its decimals.
        let zero = difference.minus(&difference)?;

        for side in ItemSide::BOTH {
            let open = &tally.open[side];
            let figures = &mut sides[side];
            figures.open_rows = open.rows;
            figures.open_in = sum_of(&zero, &open.money_in)?;
            figures.open_out = sum_of(&zero, &open.money_out)?;
            figures.open_sum = sum_of(&figures.open_in, &figures.open_out)?;
            figures.carried_sum = sum_of(&zero, &figures.carried_sum)?;
            figures.reconciled_rows = tally.reconciled[side].rows;
            figures.reconciled_sum = sum_of(&zero, &tally.reconciled[side].sum)?;
        }
        let proofs = proofs_of(&zero, &sides, &tally.within_matches, &read.balances)?;
        let closing = Closing::of(&proofs)?;
        let PerSide { bank, mut ledger } = sides;
        ledger.raise_unreconciled(&proofs, &read.balances)?;
        let open_difference = bank.open_sum.minus(&ledger.open_sum)?;
        let unexplained = difference
            .minus(&open_difference)?
            .minus(&tally.within_matches)?;

        let mut ages = Vec::new();
        for (range, open) in AGE_RANGES.iter().zip(&tally.ages) {
            ages.push(AgeBand {
                age: range.name,
                rows: open.rows,
                gross: sum_of(&zero, &open.gross)?,
            });
        }
        let rows = MatchStatus::ALL.map(|status| (status, tally.of_status(status).rows));
        Ok(MatchSummary {
            sources: vec![bank, ledger],
            rows: rows.into(),
            difference,
            within_matches: sum_of(&zero, &tally.within_matches)?,
            unexplained,
            closing,
            as_of: read.end_day.map(date_of_day),
            ages,
            agrees_better_flipped: read.agrees_better_flipped,
            broken_decisions: lost_decisions.iter().filter(|lost| lost.is_match()).count() as u64,
            lost_decisions,
            suggestions: tally.of_status(MatchStatus::Suggested).groups,
            amount_breaks: tally.of_status(MatchStatus::AmountBreak).groups,
            last_date: read.last_day.map(date_of_day),
            proofs,
        })
    }

    /// Returns the number of open and suggested rows of both sides.
    pub fn open_rows(&self) -> u64 {
        self.sources.iter().map(|side| side.open_rows).sum()
    }

    /// Returns the number of open rows, and of matches that differ beyond the tolerance.
    pub fn differences(&self) -> u64 {
        self.open_rows() + self.amount_breaks
    }

    pub(super) fn side(&self, side: ItemSide) -> &MatchSide {
        &self.sources[side.source()]
    }
}

impl MatchSide {
    /// Returns the control total of its file.
    pub(super) fn own_sum(&self) -> Totals {
        self.read.sum.clone().unwrap_or_default()
    }

    pub(super) fn sum_with_carried(&self) -> Result<Totals> {
        sum_of(&self.own_sum(), &self.carried_sum)
    }

    /// Replaces its concerns about the currencies whose balances do not reconcile.
    fn raise_unreconciled(
        &mut self,
        proofs: &[Proof],
        balances: &PerSide<SideBalances>,
    ) -> Result<()> {
        let kind = ConcernKind::Unreconciled;
        self.read.concerns.retain(|concern| concern.kind != kind);
        for proof in proofs {
            if let Some(message) = proof.failure(balances)? {
                let mut concern = Concern::new(kind, &self.read.name, message);
                concern.is_accepted = balances.ledger.accepts_unreconciled;
                self.read.concerns.push(concern);
            }
        }
        Ok(())
    }
}

impl Closing {
    fn of(proofs: &[Proof]) -> Result<Option<Closing>> {
        let mut closing: Option<Closing> = None;
        for proof in proofs {
            if let (Some(bank), Some(ledger)) = (proof.closing.bank, proof.closing.ledger) {
                let closing = closing.get_or_insert_default();
                closing.bank.add(proof.currency, bank)?;
                closing.ledger.add(proof.currency, ledger)?;
                let left = proof.remainder.amount;
                closing.unreconciled.add(proof.currency, left)?;
            }
        }
        Ok(closing)
    }
}

/// Returns a proof for each currency that has rows or a balance.
fn proofs_of(
    zero: &Totals,
    sides: &PerSide<MatchSide>,
    within_matches: &Totals,
    balances: &PerSide<SideBalances>,
) -> Result<Vec<Proof>> {
    let mut zero = zero.clone();
    for side in [&balances.bank, &balances.ledger] {
        for closing in [&side.closing_in_file, &side.closing_typed] {
            zero.add_all(&closing.minus(closing)?)?;
        }
    }
    if zero.iter().len() == 0 {
        zero.add(Currency::UNSTATED, Amount::ZERO)?;
    }
    let proof_of = |zero| Proof::new(zero, sides, within_matches, balances);
    zero.iter().map(proof_of).collect()
}

fn sum_of(a: &Totals, b: &Totals) -> Result<Totals> {
    let mut sum = a.clone();
    sum.add_all(b)?;
    Ok(sum)
}
