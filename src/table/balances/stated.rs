//! Tests the rows against the balances that lines of their own state.

use super::chain::ChainResult;
use super::{Fit, Walk};
use crate::error::Result;
use crate::format::{Cells, Splitter};
use crate::reading::ValueCells;
use crate::table::{AmountCell, Field, Table};
use crate::value::vocabulary::{Direction, has_digit};
use crate::value::{Amount, Label, read_amount};

/// A balance that a line of its own states.
#[derive(Debug, Clone, Copy)]
pub(super) struct StatedBalance {
    line: u64,
    is_opening: bool,
    amount: Amount,
    /// It has its sign from being a debit or a credit.
    is_marked: bool,
    /// The line names an account by its number, and the balance line before it names another.
    starts_account: bool,
    /// The number and the sum of the rows above it.
    rows_above: u64,
    sum_above: Amount,
}

impl Walk<'_> {
    pub(super) fn take_balance_lines_above(&mut self, line: u64) -> Result<()> {
        while let [next, later @ ..] = self.lines_ahead
            && next.line < line
        {
            self.lines_ahead = later;
            self.sections += u64::from(next.is_opening && next.follows_heading);
            let mut splitter = Splitter::default();
            let cells = splitter.split(&next.bytes, self.table.row_format());
            let starts_account = self.starts_account(&cells);
            if let Some((amount, is_marked)) = self.stated_amount(&cells)? {
                self.stated.push(StatedBalance {
                    line: next.line,
                    is_opening: next.is_opening,
                    amount,
                    is_marked,
                    starts_account,
                    rows_above: self.rows,
                    sum_above: self.sum,
                });
            }
        }
        Ok(())
    }

    /// Takes note of the account that a balance line names, and returns whether it has changed.
    fn starts_account(&mut self, cells: &Cells) -> bool {
        let account = self.account_column.map(|column| cells.text(column));
        let Some(account) = account.filter(|account| has_digit(account)) else {
            return false;
        };
        let before = self.stated_account.replace(account);
        before.is_some() && before != self.stated_account
    }

    /// Reads a balance line's amount: from the balance column, else as a row's, else its only one.
    /// Also returns whether it is marked as a debit or a credit.
    fn stated_amount(&self, cells: &Cells) -> Result<Option<(Amount, bool)>> {
        for field in self.running_balance.iter().chain([self.amounts]) {
            if let AmountCell::Amount(money) = field.read_amount(cells)? {
                return Ok(Some((money.amount, is_marked(field, cells))));
            }
        }
        Ok(only_amount(&cells.texts(), self.amounts))
    }

    /// A balance that is carried forward and at once brought forward opens and closes nothing.
    pub(super) fn drop_page_breaks(&mut self) {
        let mut kept: Vec<StatedBalance> = Vec::new();
        for stated in std::mem::take(&mut self.stated) {
            let is_among_rows = (1..self.rows).contains(&stated.rows_above);
            let is_its_closing = |last: &mut StatedBalance| {
                !last.is_opening
                    && last.rows_above == stated.rows_above
                    && last.amount.abs() == stated.amount.abs()
            };
            let is_page_break = is_among_rows
                && stated.is_opening
                && !stated.starts_account
                && kept.pop_if(is_its_closing).is_some();
            if !is_page_break {
                kept.push(stated);
            }
        }
        self.stated = kept;
    }

    /// A bookkeeper writes the closing balance on the other side, so that both sides add up alike.
    pub(super) fn balance_off_closings(&mut self) -> Result<()> {
        if !self.amounts.value_cells.is_net() || self.running_balance.is_some() {
            return Ok(());
        }
        for position in 1..self.stated.len() {
            let opening = self.stated[position - 1];
            let closing = &mut self.stated[position];
            let expected = opening
                .amount
                .plus(closing.sum_above.minus(opening.sum_above)?)?;
            if opening.is_opening && !closing.is_opening && closing.amount == -expected {
                closing.amount = expected;
            }
        }
        Ok(())
    }

    pub(super) fn check_stated(&self, chain: &ChainResult, fit: &mut Fit) -> Result<()> {
        let (openings, closings): (Vec<&StatedBalance>, Vec<_>) =
            self.stated.iter().partition(|stated| stated.is_opening);
        match (&openings[..], &closings[..]) {
            // These two cover all rows, wherever they stand.
            ([opening], [closing]) => check_span(opening, closing, self.rows, self.sum, fit)?,
            _ => {
                for pair in self
                    .stated
                    .windows(2)
                    .filter(|pair| pair[0].is_opening != pair[1].is_opening)
                {
                    let (opening, closing) = if pair[0].is_opening {
                        (&pair[0], &pair[1])
                    } else {
                        (&pair[1], &pair[0])
                    };
                    let rows = pair[1].rows_above - pair[0].rows_above;
                    if rows > 0 {
                        check_span(
                            opening,
                            closing,
                            rows,
                            pair[1].sum_above.minus(pair[0].sum_above)?,
                            fit,
                        )?;
                    }
                }
            }
        }
        if let Some((first, last)) = chain
            .ends
            .filter(|_| chain.links > 0 && self.stated.len() == 1)
        {
            let stated = &self.stated[0];
            let running = if stated.is_opening { first } else { last };
            if stated.amount.abs() != running.abs() {
                fit.fail(format!(
                    "Line {} gives a balance of {}, where the rows have {}.",
                    stated.line,
                    stated.amount.grouped(),
                    running.grouped(),
                ));
            }
        }
        if let [opening] = openings[..] {
            fit.balances.opening = Some(opening.amount);
            fit.balances.is_opening_assumed = false;
        }
        if let [closing] = closings[..] {
            fit.balances.closing = Some(closing.amount);
            fit.balances.has_known_direction = closing.is_marked;
        }
        Ok(())
    }
}

/// Checks that some rows, which add up to `sum`, lead from an opening balance to a closing one.
fn check_span(
    opening: &StatedBalance,
    closing: &StatedBalance,
    rows: u64,
    sum: Amount,
    fit: &mut Fit,
) -> Result<()> {
    let expected = opening.amount.plus(sum)?;
    if expected == closing.amount {
        fit.proven_rows += rows;
    } else {
        fit.fail(format!(
            "Line {} gives a closing balance of {}, but the opening balance and the rows \
             lead to {}.",
            closing.line,
            closing.amount.grouped(),
            expected.grouped(),
        ));
    }
    Ok(())
}

/// Returns the opening and the closing balance among an account's details, or the closing alone.
pub(super) fn stated_above_header(table: &Table, amounts: &Field) -> Vec<StatedBalance> {
    let mut stated = Vec::new();
    for record in &table.layout.above {
        let label = record
            .cells
            .iter()
            .find_map(|cell| Label::of(cell.as_bytes()));
        if let Some(label @ (Label::OpeningBalance | Label::ClosingBalance)) = label
            && let Some((amount, is_marked)) = only_amount(&record.cells, amounts)
        {
            let is_opening = label == Label::OpeningBalance;
            stated.push(StatedBalance {
                line: record.line,
                is_opening,
                amount,
                is_marked,
                starts_account: false,
                rows_above: 0,
                sum_above: Amount::ZERO,
            });
        }
    }
    // Lines among the rows say more, since it is known which rows stand between them.
    let is_pair = matches!(stated[..], [first, second] if first.is_opening != second.is_opening);
    // So does a running balance, since one above the header may be that of a later day.
    let is_only_balance = matches!(stated[..], [only] if !only.is_opening)
        && table.running_balance_column().is_none();
    if (is_pair || is_only_balance) && table.odd_lines.balances.is_empty() {
        stated
    } else {
        Vec::new()
    }
}

/// Returns the one amount among some cells, and whether it is marked as a debit or a credit.
fn only_amount(cells: &[String], amounts: &Field) -> Option<(Amount, bool)> {
    let mut found = cells.iter().filter_map(|cell| {
        let cell = cell.trim().as_bytes();
        let written = read_amount(cell, amounts.notation.decimal)?;
        Some((written.amount, ends_in_direction(cell)))
    });
    let first = found.next()?;
    found.next().is_none().then_some(first)
}

/// Returns whether a balance is read as below zero for being a debit, or above for being a credit.
pub(super) fn is_marked(field: &Field, cells: &Cells) -> bool {
    match field.value_cells {
        ValueCells::Net { .. } => true,
        ValueCells::Directed { direction, .. } => !cells.value(direction).is_empty(),
        ValueCells::Cell(amount) | ValueCells::LessFee { amount, .. } => {
            !field.notation.credit_is_negative && ends_in_direction(&cells.value(amount))
        }
    }
}

fn ends_in_direction(cell: &[u8]) -> bool {
    let mut words = cell.rsplit(|byte| !byte.is_ascii_alphabetic());
    let last_word = words.find(|word| !word.is_empty());
    last_word.and_then(Direction::of_cell).is_some()
}
