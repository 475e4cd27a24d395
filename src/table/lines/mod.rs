//! Decides which of a table's odd lines are totals, balances or headings, and which are rows.
//!
//! A line is a total only if it is labelled as one or has no identity of its own, and equals the
//! sum of the amounts above it. One that is labelled and does not add up is a concern. Opening and
//! closing lines become the file's balances. Anything else is a row.

mod balance_lines;
mod claims;
mod guesses;
mod looks;
mod sums;
mod totals;

pub(super) use balance_lines::BalanceLine;
pub(super) use guesses::Refuted;

use jiff::civil::Date;

use super::{Concern, ConcernKind, Field, Table};
use crate::error::Result;
use crate::format::{Block, Row};
use crate::reading::{SkipReason, Skipped, ValueCells, is_statistic, label_of};
use crate::value::{Amount, Label};
use balance_lines::Opening;
use claims::Claim;
use guesses::{BalanceGuess, ConstantColumns, TotalGuesses, postings_among};
use looks::holds_quantities;
use sums::{Part, Sums};

/// Only the first columns of amounts are added up, to keep very wide tables quick.
const MOST_SUMMED_COLUMNS: usize = 64;

/// What has been decided about a table's odd lines.
#[derive(Debug, Clone, Default)]
pub(super) struct OddLines {
    /// Those that are no rows, in order.
    pub skipped: Vec<Skipped>,
    pub balances: Vec<BalanceLine>,
    /// The number of totals that add up.
    pub proven_totals: u64,
    /// The labelled totals that do not.
    pub mismatches: Vec<Mismatch>,
}

impl OddLines {
    /// Returns the skipped lines that stand in a block.
    pub fn skipped_in(&self, block: &Block) -> &[Skipped] {
        let first = self
            .skipped
            .partition_point(|skipped| skipped.line < block.first_line);
        let later = &self.skipped[first..];
        if later.is_empty() || block.is_last {
            return later;
        }
        let end_line = block.end_line();
        &later[..later.partition_point(|skipped| skipped.line < end_line)]
    }
}

/// A labelled total that is not the sum of its rows.
#[derive(Debug, Clone)]
pub(super) struct Mismatch {
    line: u64,
    stated: Amount,
    sum: Amount,
    /// It could be a row, and so is read as one.
    is_kept: bool,
}

impl Mismatch {
    pub fn concern(&self, source: &str) -> Concern {
        let reading = if self.is_kept {
            "It is read as a row"
        } else {
            "It is skipped"
        };
        let message = format!(
            "Line {} gives a total of {}, but its rows add up to {}. {reading}.",
            self.line,
            self.stated.grouped(),
            self.sum.grouped(),
        );
        Concern::new(ConcernKind::TotalMismatch, source, message)
    }
}

/// A total that stands above all rows, and so is tested last.
struct TopTotal {
    line: u64,
    claims: Vec<Claim>,
    could_be_row: bool,
}

/// Goes through a table's lines in order.
pub(super) struct LineJudge<'t> {
    table: &'t Table,
    refuted: &'t Refuted,
    sums: Sums,
    /// The columns of amounts that are summed. Each is the field at the same position.
    summed_columns: Vec<usize>,
    /// The field of the signed amount.
    signed_field: Option<usize>,
    balance_field: Option<Field>,
    date_column: Option<usize>,
    /// Why the last line was skipped, unless it was a row.
    last_skip: Option<SkipReason>,
    last_plain_line: u64,
    first_date: Option<Date>,
    constant_columns: ConstantColumns,

    opening: Option<Opening>,
    /// For each field, the sum of the balance lines.
    balance_sums: Vec<Amount>,
    balance_guesses: Vec<BalanceGuess>,

    top_total: Option<TopTotal>,
    unlabelled: TotalGuesses,
    name_like: TotalGuesses,
    /// Lines such as `Travel Total` that do not add up. They are wrong subtotals if others do.
    possible_subtotals: Vec<Mismatch>,
    has_named_subtotals: bool,
    /// A row that would be a wrong total if no further row came.
    last_row_mismatch: Option<Mismatch>,
    decided: OddLines,
}

impl<'t> LineJudge<'t> {
    /// The table's evidence must cover the rows that are not odd.
    pub fn new(table: &'t Table, refuted: &'t Refuted) -> LineJudge<'t> {
        let mut summed_columns: Vec<_> = (0..table.columns.len()).collect();
        summed_columns.retain(|position| holds_quantities(table, *position));
        summed_columns.truncate(MOST_SUMMED_COLUMNS);
        let mut values: Vec<_> = summed_columns
            .iter()
            .copied()
            .map(ValueCells::Cell)
            .collect();
        let signed = table.signed_amount();
        if let Some(signed) = signed.filter(|signed| !signed.is_one_cell()) {
            values.push(signed);
        }
        let fields = values.iter().map(|cells| table.settled_amounts(*cells));
        LineJudge {
            table,
            refuted,
            sums: Sums::new(fields.collect()),
            summed_columns,
            signed_field: values.iter().position(|cells| Some(*cells) == signed),
            balance_field: table.balance().map(|cells| table.settled_amounts(cells)),
            date_column: table.date_column(),
            last_skip: None,
            last_plain_line: 0,
            first_date: None,
            constant_columns: ConstantColumns::default(),
            opening: None,
            balance_sums: vec![Amount::ZERO; values.len()],
            balance_guesses: Vec::new(),
            top_total: None,
            unlabelled: TotalGuesses::default(),
            name_like: TotalGuesses::default(),
            possible_subtotals: Vec::new(),
            has_named_subtotals: false,
            last_row_mismatch: None,
            decided: OddLines::default(),
        }
    }

    /// Takes a line that looks like a row.
    pub fn take_plain_line(&mut self, row: &Row) -> Result<()> {
        if self.skips_as_statistic(row) {
            return Ok(());
        }
        self.last_row_mismatch = None;
        self.last_plain_line = row.line;
        self.take_row(row)
    }

    /// Judges an odd line, and returns whether it is a row.
    pub fn take_odd_line(&mut self, row: &Row) -> Result<bool> {
        if self.skips_as_statistic(row) {
            return Ok(false);
        }
        let earlier_mismatch = self.last_row_mismatch.take();
        let reason = match label_of(&row.cells) {
            _ if self.refuted.lines.binary_search(&row.line).is_ok() => None,
            None => self.judge_unlabelled(row)?,
            Some((
                label @ (Label::OpeningBalance | Label::ClosingBalance | Label::PossibleBalance),
                column,
            )) => self.judge_balance(row, label, column)?,
            Some((label, column)) => self.judge_total(row, label, column)?,
        };
        if let Some(reason) = reason {
            self.last_row_mismatch = earlier_mismatch;
            self.skip(row.line, reason);
            return Ok(false);
        }
        self.take_row(row)?;
        // If it is a wrong subtotal, the next one starts below it.
        if self
            .possible_subtotals
            .last()
            .is_some_and(|last| last.line == row.line)
        {
            self.sums.mark_start();
        }
        Ok(true)
    }

    /// Returns the decisions, and the skipped lines that have turned out to be rows. With any of
    /// those, the decisions are void. `has_ended` says that the file's last line has been taken.
    pub fn finish(mut self, has_ended: bool) -> Result<(OddLines, Refuted)> {
        let mut refuted = Refuted::default();
        if !has_ended {
            return Ok((self.decided, refuted));
        }
        self.decided
            .mismatches
            .extend(self.last_row_mismatch.take());
        if self.has_named_subtotals {
            self.decided.mismatches.append(&mut self.possible_subtotals);
        }
        self.test_top_total(&mut refuted)?;
        for guesses in [&self.unlabelled, &self.name_like] {
            if guesses.are_refuted(self.last_plain_line, self.decided.proven_totals) {
                refuted.guesses_above = self.last_plain_line;
            }
        }
        let balances = &self.decided.balances;
        let has_both_balances = balances.iter().any(|balance| balance.is_opening)
            && balances.iter().any(|balance| !balance.is_opening);
        if !has_both_balances {
            refuted.lines.extend(postings_among(
                &self.balance_guesses,
                &self.constant_columns,
                self.sums.rows(),
            ));
        }
        refuted.lines.sort();
        self.decided
            .mismatches
            .sort_by_key(|mismatch| mismatch.line);
        Ok((self.decided, refuted))
    }

    fn test_top_total(&mut self, refuted: &mut Refuted) -> Result<()> {
        let Some(total) = self.top_total.take() else {
            return Ok(());
        };
        for claim in &total.claims {
            if self.rows_behind(claim, Part::Any)? == Some(self.sums.rows()) {
                self.decided.proven_totals += 1;
                return Ok(());
            }
        }
        if total.could_be_row {
            refuted.lines.push(total.line);
        } else {
            let mismatch = self.mismatch(total.line, &total.claims[0], false)?;
            self.decided.mismatches.push(mismatch);
        }
        Ok(())
    }

    /// Skips a line such as `Average` or `Count` that stands right below a total.
    fn skips_as_statistic(&mut self, row: &Row) -> bool {
        let follows_total = matches!(self.last_skip, Some(SkipReason::Total | SkipReason::Note));
        let is_skipped =
            follows_total && self.decided.proven_totals > 0 && is_statistic(&row.cells);
        if is_skipped {
            self.skip(row.line, SkipReason::Note);
        }
        is_skipped
    }

    fn take_row(&mut self, row: &Row) -> Result<()> {
        self.last_skip = None;
        if self.sums.rows() == 0 {
            self.first_date = self.table.sure_date(&row.cells);
        }
        self.constant_columns
            .take_row(&row.cells, self.table.columns.len());
        self.sums.add_row(&row.cells)
    }

    fn skip(&mut self, line: u64, reason: SkipReason) {
        self.decided.skipped.push(Skipped { line, reason });
        self.last_skip = Some(reason);
        self.sums.mark_start();
    }
}
