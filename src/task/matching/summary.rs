//! The figures of a match.

use std::collections::BTreeMap;

use serde::Serialize;

use super::columns::{Layout, Role};
use super::item::Item;
use crate::engine::Classes;
use crate::error::Result;
use crate::table::SourceSummary;
use crate::table::Table;
use crate::value::totals_fields;
use crate::value::{Amount, Totals};

/// Each band's name and its greatest age in days.
const BANDS: [(&str, i32); 5] = [
    ("0 to 7 days", 7),
    ("8 to 30 days", 30),
    ("31 to 60 days", 60),
    ("61 to 90 days", 90),
    ("Over 90 days", i32::MAX),
];

/// What has become of a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchStatus {
    /// Both sides agree.
    Matched,
    /// They differ by no more than the tolerance.
    Tolerated,
    /// They differ by more.
    AmountBreak,
    /// It cancels against a row of its own side.
    Reversed,
    /// It may match. It counts as open until someone accepts that.
    Suggested,
    /// Nothing matches it.
    Open,
}

impl MatchStatus {
    pub(crate) const ALL: [MatchStatus; 6] = {
        use MatchStatus::*;
        [Matched, Tolerated, AmountBreak, Reversed, Suggested, Open]
    };
    pub(crate) const UNSETTLED: Classes =
        Classes(1 << MatchStatus::Suggested as u8 | 1 << MatchStatus::Open as u8);

    /// As reports spell it.
    pub fn as_str(self) -> &'static str {
        [
            "matched",
            "tolerated",
            "amount_break",
            "reversed",
            "suggested",
            "open",
        ][self as usize]
    }

    /// What needs a look is lowest.
    pub(crate) fn urgency(self) -> u8 {
        [4, 3, 2, 5, 1, 0][self as usize]
    }

    pub(crate) fn label(self) -> &'static str {
        [
            "Matched",
            "Within tolerance",
            "Amount break",
            "Reversed",
            "Suggested",
            "Open",
        ][self as usize]
    }
}

/// The bank's or the ledger's figures. Carried items count among its rows.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct MatchSide {
    /// Its rows, and their control total.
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
    /// Known if the file has a running balance that agrees with its rows.
    pub opening_balance: Option<Amount>,
    /// Known when the opening balance is.
    pub closing_balance: Option<Amount>,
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

/// The figures of a match, with its proof.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MatchSummary {
    /// The bank, and the ledger.
    pub sources: Vec<MatchSide>,
    /// The number of rows with each status.
    pub rows: BTreeMap<MatchStatus, u64>,
    /// The bank's total less the ledger's.
    #[serde(flatten, serialize_with = "as_difference")]
    pub difference: Totals,
    /// What the sides differ by within matches.
    #[serde(flatten, serialize_with = "as_within_matches")]
    pub within_matches: Totals,
    /// What open items and matches leave of the difference: zero, as a proof.
    #[serde(flatten, serialize_with = "as_unexplained")]
    pub unexplained: Totals,
    /// The last date of either source, from which ages are counted.
    pub as_of: Option<jiff::civil::Date>,
    /// Youngest first. An item without a date counts as new.
    pub ages: Vec<AgeBand>,
    /// The files agree far better with one side's signs flipped.
    pub agrees_better_flipped: bool,
    /// Matches by hand that were not made, as one of their rows is gone.
    pub broken_decisions: u64,
    #[serde(skip)]
    pub(crate) groups: [u64; 6],
}

totals_fields!(as_open_sum: "open_sum", as_open_in: "open_in", as_open_out: "open_out", as_carried_sum: "carried_sum",
    as_gross: "gross", as_difference: "difference", as_within_matches: "within_matches", as_unexplained: "unexplained");

/// What some of the groups add up to.
#[derive(Default)]
pub(super) struct Tally {
    rows: [u64; 6],
    groups: [u64; 6],
    /// By side, and then by sign.
    open: [[(u64, Totals); 2]; 2],
    ages: [(u64, Totals); 5],
    within: Totals,
}

impl Tally {
    pub fn count(
        &mut self,
        status: MatchStatus,
        items: &[Item],
        last_day: Option<i32>,
    ) -> Result<()> {
        self.rows[status as usize] += items.len() as u64;
        self.groups[status as usize] += 1;
        if !MatchStatus::UNSETTLED.has(status as u8) {
            let net = Item::net(items)?;
            return if net.is_zero() {
                Ok(())
            } else {
                self.within.add(items[0].currency(), net)
            };
        }
        for item in items {
            let open =
                &mut self.open[usize::from(item.side)][usize::from(item.amount.is_negative())];
            for ((rows, total), amount) in [
                (open, item.amount),
                (&mut self.ages[item.age_band(last_day)], item.amount.abs()),
            ] {
                *rows += 1;
                total.add(item.currency(), amount)?;
            }
        }
        Ok(())
    }

    pub fn add(&mut self, other: Tally) -> Result<()> {
        let counts = self.rows.iter_mut().chain(&mut self.groups);
        counts
            .zip(other.rows.iter().chain(&other.groups))
            .for_each(|(count, more)| *count += more);
        let ours = self.open.iter_mut().flatten().chain(&mut self.ages);
        for ((rows, total), more) in ours.zip(other.open.iter().flatten().chain(&other.ages)) {
            *rows += more.0;
            total.add_all(&more.1)?;
        }
        self.within.add_all(&other.within)
    }
}

impl Item<'_> {
    /// Its position in [`MatchSummary::ages`].
    pub fn age_band(&self, last_day: Option<i32>) -> usize {
        let age = last_day.map_or(0, |last| last.saturating_sub(self.day));
        BANDS.partition_point(|(_, oldest)| *oldest < age)
    }
}

impl MatchSummary {
    pub(super) fn new(
        mut sources: Vec<MatchSide>,
        tally: Tally,
        is_flipped: bool,
        broken_decisions: u64,
    ) -> Result<MatchSummary> {
        let sums: Vec<_> = sources
            .iter()
            .map(|side| side.read.sum.clone().unwrap_or_default())
            .collect();
        let difference = sums[0].minus(&sums[1])?;
        // Every figure has every currency, with its decimals.
        let zero = difference.minus(&difference)?;
        let full = |totals: &Totals| zero.minus(&Totals::default().minus(totals)?);
        for (side, [(rows_in, money_in), (rows_out, money_out)]) in
            sources.iter_mut().zip(&tally.open)
        {
            (side.open_rows, side.open_in, side.open_out) =
                (rows_in + rows_out, full(money_in)?, full(money_out)?);
            (side.open_sum, side.carried_sum) = (full(money_in)?, full(&side.carried_sum)?);
            side.open_sum.add_all(money_out)?;
        }
        let unexplained = difference
            .minus(&sources[0].open_sum.minus(&sources[1].open_sum)?)?
            .minus(&tally.within)?;
        let band = |((age, _), (rows, gross)): ((_, _), &(u64, Totals))| {
            Ok(AgeBand {
                age,
                rows: *rows,
                gross: full(gross)?,
            })
        };
        Ok(MatchSummary {
            sources,
            rows: MatchStatus::ALL.into_iter().zip(tally.rows).collect(),
            difference,
            within_matches: full(&tally.within)?,
            unexplained,
            as_of: None,
            ages: BANDS
                .into_iter()
                .zip(&tally.ages)
                .map(band)
                .collect::<Result<_>>()?,
            agrees_better_flipped: is_flipped,
            broken_decisions,
            groups: tally.groups,
        })
    }

    pub(super) fn name_columns(
        &mut self,
        tables: &[Table],
        layout: &Layout,
        last_day: Option<i32>,
    ) {
        self.as_of = last_day.map(crate::value::date_of_day);
        for ((side, table), places) in self.sources.iter_mut().zip(tables).zip(layout.places) {
            let named = Role::ALL
                .into_iter()
                .zip(places)
                .filter_map(|(role, place)| Some((role.name(), table.name_of(place?))));
            side.columns = named.collect();
        }
    }

    /// The open and suggested rows of both sides.
    pub fn open_rows(&self) -> u64 {
        self.sources.iter().map(|side| side.open_rows).sum()
    }

    /// The open items, and the matches that differ beyond the tolerance.
    pub fn differences(&self) -> u64 {
        self.open_rows() + self.groups[MatchStatus::AmountBreak as usize]
    }
}
