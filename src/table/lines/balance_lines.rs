//! Judges the lines that may be an account's balances.

use super::LineJudge;
use super::guesses::BalanceGuess;
use super::looks::Looks;
use crate::error::Result;
use crate::format::{Cells, Row};
use crate::reading::SkipReason;
use crate::table::AmountCell;
use crate::value::{Amount, Label};

/// A line that gives the account's balance before or after the rows.
#[derive(Debug, Clone)]
pub(in crate::table) struct BalanceLine {
    pub line: u64,
    pub is_opening: bool,
    /// It stands right below a heading, so the rows after it are another account's.
    pub follows_heading: bool,
    /// The record, which is read once it is known how the table's amounts get their signs.
    pub bytes: Vec<u8>,
}

/// The last opening balance, and the sum of the rows above it.
#[derive(Clone, Copy)]
pub(super) struct Opening {
    amount: Amount,
    sum_above: Amount,
}

impl LineJudge<'_> {
    pub(super) fn judge_balance(
        &mut self,
        row: &Row,
        mut label: Label,
        label_column: usize,
    ) -> Result<Option<SkipReason>> {
        let cells = &row.cells;
        let looks = Looks::of(self.table, cells, Some(label_column));
        let amount = self.signed_amount(cells)?;
        let running_balance = self.running_balance(cells)?;
        if label == Label::PossibleBalance {
            if !self.follows_from_opening(amount)? {
                let is_bare = running_balance.is_some() && amount.is_none();
                let is_anonymous = !looks.is_dated && !looks.has_identity() && !looks.could_be_row;
                return Ok((is_bare || is_anonymous).then_some(SkipReason::Balance));
            }
            label = Label::ClosingBalance;
        }
        // Where rows have no dates, as in a roll-forward, an opening balance is one item among
        // others.
        let is_statement = self.date_column.is_some() || self.table.balance().is_some();
        if looks.could_be_row && !is_statement {
            return Ok(None);
        }

        let restates_balance = running_balance.map(Amount::abs) == amount.map(Amount::abs);
        let is_row_like = looks.could_be_row || (looks.is_dated && !looks.code_columns.is_empty());
        if is_row_like && amount.is_some_and(|amount| !amount.is_zero()) && !restates_balance {
            self.balance_guesses.push(BalanceGuess {
                line: row.line,
                rows_above: self.sums.rows(),
                is_too_late: label == Label::OpeningBalance
                    && self.first_date.is_some()
                    && self.table.sure_date(cells) > self.first_date,
                naming_columns: looks.naming_columns,
                code_columns: looks.code_columns,
            });
        }
        let is_opening = label == Label::OpeningBalance;
        if is_opening
            && let Some(amount) = amount.or(running_balance)
            && let Some(field) = self.signed_field
        {
            self.opening = Some(Opening {
                amount,
                sum_above: self.sums.total(field)?,
            });
        }
        for (field, sum) in self.sums.fields.iter().zip(&mut self.balance_sums) {
            if let AmountCell::Amount(money) = field.read_amount(cells)? {
                *sum = sum.plus(money.amount)?;
            }
        }
        self.decided.balances.push(BalanceLine {
            line: row.line,
            is_opening,
            follows_heading: self.last_skip == Some(SkipReason::Heading),
            bytes: row.bytes.to_vec(),
        });
        Ok(Some(SkipReason::Balance))
    }

    /// Returns whether the opening balance and the rows since lead to this amount. That tells a
    /// statement's `New balance` from a purchase at `New Balance`.
    fn follows_from_opening(&self, amount: Option<Amount>) -> Result<bool> {
        let (Some(amount), Some(opening), Some(field)) = (amount, self.opening, self.signed_field)
        else {
            return Ok(false);
        };
        let movement = self.sums.total(field)?.minus(opening.sum_above)?;
        Ok(!movement.is_zero() && amount.minus(opening.amount)?.abs() == movement.abs())
    }

    fn signed_amount(&self, cells: &Cells) -> Result<Option<Amount>> {
        match self.signed_field {
            Some(field) => Ok(amount_in(self.sums.fields[field].read_amount(cells)?)),
            None => Ok(None),
        }
    }

    fn running_balance(&self, cells: &Cells) -> Result<Option<Amount>> {
        match &self.balance_field {
            Some(field) => Ok(amount_in(field.read_amount(cells)?)),
            None => Ok(None),
        }
    }
}

fn amount_in(cell: AmountCell) -> Option<Amount> {
    match cell {
        AmountCell::Amount(money) => Some(money.amount),
        AmountCell::Blank | AmountCell::Unreadable { .. } => None,
    }
}
