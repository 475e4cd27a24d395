//! Tests one reading of a table's amounts against the balances that its file gives.

mod chain;
mod stated;

use std::hash::{BuildHasher, Hasher};

use jiff::civil::Date;

use super::lines::BalanceLine;
use super::{AmountCell, Concern, ConcernKind, Field, Table};
use crate::error::Result;
use crate::format::bank::AccountFacts;
use crate::format::{Block, Cells};
use crate::reading::{Kind, ValueCells};
use crate::value::vocabulary::names_own_account;
use crate::value::{Amount, Currency, Label, read_date};
use crate::workers::WorkerPool;
use chain::{Chain, ChainResult, Step};
use stated::{StatedBalance, is_marked, stated_above_header};

/// A file with more breaks than this gets one concern for the rest.
const MOST_BREAKS_NAMED: usize = 5;

/// An account's balance before its first row and after its last, as far as its file gives them.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Balances {
    pub opening: Option<Amount>,
    pub closing: Option<Amount>,
    /// They fall when money comes in, as what is owed on a card does.
    pub is_debt: bool,
    /// The file shows which way they go with its amounts: they follow from the rows, or the closing
    /// one is marked as a debit or a credit.
    pub has_known_direction: bool,
    /// The opening one is only worked back from the file's one balance, and so shows nothing.
    pub is_opening_assumed: bool,
}

impl Balances {
    /// Takes those that a bank's format states.
    pub(super) fn stated(account: &AccountFacts) -> Balances {
        Balances {
            opening: account.opening.filter(|_| !account.is_opening_derived),
            closing: account.closing,
            has_known_direction: true,
            ..Balances::default()
        }
    }
}

/// How a balance goes with the amounts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Convention {
    /// It falls when money comes in, as what is owed on a card does.
    pub is_debt: bool,
    /// Rows without a balance count towards the one above them, since the newest row comes first.
    pub is_newest_first: bool,
}

/// How well a reading fits the file's balances.
#[derive(Debug, Clone, Default)]
pub(super) struct Fit {
    /// The number of rows that the balances bear out, and of places where they do not.
    pub proven_rows: u64,
    pub failures: u64,
    pub balances: Balances,
    /// Money goes both in and out, as it does not in a list of invoices.
    has_both_signs: bool,
    /// What fails, in words.
    messages: Vec<String>,
}

impl Fit {
    /// Returns whether the balances plainly follow from the rows. In a table of invoices with a
    /// `Balance` column they do not, and that is no fault.
    pub fn is_convincing(&self) -> bool {
        let is_short_statement = self.has_both_signs && self.failures == 1;
        self.proven_rows > 0 && (self.proven_rows >= 2 * self.failures || is_short_statement)
    }

    pub fn concerns(&self, source: &str) -> Vec<Concern> {
        let concern =
            |message: &String| Concern::new(ConcernKind::BalanceBreak, source, message.clone());
        self.messages.iter().map(concern).collect()
    }

    fn fail(&mut self, message: String) {
        self.failures += 1;
        self.messages.push(message);
    }
}

/// Goes through all rows with one reading of their amounts.
pub(super) fn test(
    table: &Table,
    amounts: &Field,
    convention: Convention,
    pool: &WorkerPool,
) -> Result<Fit> {
    let mut walk = Walk::new(table, amounts, convention);
    let scan = table.scan_quietly(pool)?;
    let mut block = Block::default();
    while let Some(batch) = scan.next_batch(&mut block)? {
        pool.check()?;
        for row in batch.rows() {
            walk.take_row(&row.cells, row.line)?;
        }
        if walk.chain.has_overflowed() && table.odd_lines.balances.is_empty() {
            break;
        }
    }
    walk.finish()
}

struct Walk<'t> {
    table: &'t Table,
    amounts: &'t Field,
    convention: Convention,
    running_balance: Option<Field>,
    account_column: Option<usize>,
    /// The column of dates, unless their order of day and month is in doubt.
    date_column: Option<usize>,
    chain: Chain,
    /// The step that rows without a balance are added to, if the newest comes first.
    open_step: Option<Step>,
    /// The sum of the rows without a balance since the last that had one, if the oldest does.
    carried: Amount,
    rows: u64,
    sum: Amount,
    has_money_in: bool,
    has_money_out: bool,
    /// The number of headings so far that an opening balance follows. Each starts an account.
    sections: u64,
    currency: Option<Currency>,
    has_several_currencies: bool,
    lines_ahead: &'t [BalanceLine],
    stated: Vec<StatedBalance>,
    /// The last account that a balance line has named.
    stated_account: Option<String>,
    /// The first running balance is marked as a debit or a credit.
    is_balance_marked: bool,
}

impl<'t> Walk<'t> {
    fn new(table: &'t Table, amounts: &'t Field, convention: Convention) -> Walk<'t> {
        let running_balance = table
            .running_balance_column()
            .filter(|cells| !amounts.value_cells.contains(cells.first()));
        Walk {
            table,
            amounts,
            convention,
            running_balance: running_balance.map(|cells| table.settled_amounts(cells)),
            account_column: table
                .columns
                .iter()
                .position(|column| names_own_account(&column.name)),
            date_column: table.sure_date_column(),
            chain: Chain::default(),
            open_step: None,
            carried: Amount::ZERO,
            rows: 0,
            sum: Amount::ZERO,
            has_money_in: false,
            has_money_out: false,
            sections: 0,
            currency: None,
            has_several_currencies: false,
            lines_ahead: &table.odd_lines.balances,
            stated: stated_above_header(table, amounts),
            stated_account: None,
            is_balance_marked: false,
        }
    }

    fn take_row(&mut self, cells: &Cells, line: u64) -> Result<()> {
        self.take_balance_lines_above(line)?;
        let AmountCell::Amount(money) = self.amounts.read_amount(cells)? else {
            return Ok(());
        };
        let change = if self.convention.is_debt {
            -money.amount
        } else {
            money.amount
        };
        self.rows += 1;
        self.has_money_in |= change > Amount::ZERO;
        self.has_money_out |= change.is_negative();
        self.sum = self.sum.plus(change)?;
        self.has_several_currencies |=
            *self.currency.get_or_insert(money.currency) != money.currency;

        let Some(field) = &self.running_balance else {
            return Ok(());
        };
        let AmountCell::Amount(balance) = field.read_amount(cells)? else {
            match &mut self.open_step {
                Some(step) => step.before = step.before.minus(change)?,
                None if self.convention.is_newest_first => {}
                None => self.carried = self.carried.plus(change)?,
            }
            return Ok(());
        };
        if self.chain.is_empty() {
            self.is_balance_marked = is_marked(field, cells);
        }
        let before = balance
            .amount
            .minus(change.plus(std::mem::take(&mut self.carried))?)?;
        let step = Step {
            account: self.account_of(cells, balance.currency),
            line,
            date: self
                .date_column
                .and_then(|column| self.table.date_in(cells, column)),
            before,
            after: balance.amount,
        };
        let finished = if self.convention.is_newest_first {
            self.open_step.replace(step)
        } else {
            Some(step)
        };
        if let Some(step) = finished {
            self.chain.add(step);
        }
        Ok(())
    }

    fn account_of(&self, cells: &Cells, currency: Currency) -> u64 {
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        hasher.write(currency.as_bytes());
        hasher.write_u64(self.sections);
        if let Some(column) = self
            .account_column
            .filter(|_| self.table.balance_is_by_account)
        {
            hasher.write(&cells.value(column));
        }
        hasher.finish()
    }

    fn finish(mut self) -> Result<Fit> {
        self.take_balance_lines_above(u64::MAX)?;
        if let Some(step) = self.open_step {
            self.chain.add(step);
        }
        let chain = std::mem::take(&mut self.chain).finish();
        let mut fit = fit_of_chain(&chain);
        fit.balances.is_debt = self.convention.is_debt;
        fit.balances.has_known_direction = self.is_balance_marked;
        fit.balances.is_opening_assumed = chain.links == 0;
        fit.has_both_signs = self.has_money_in && self.has_money_out;
        // A column that does not run shows nothing, either way.
        if !fit.is_convincing() {
            fit.messages.clear();
        }
        if !self.has_several_currencies {
            self.drop_page_breaks();
            self.balance_off_closings()?;
            self.check_stated(&chain, &mut fit)?;
        }
        fit.balances.has_known_direction |= fit.is_convincing();
        Ok(fit)
    }
}

fn fit_of_chain(chain: &ChainResult) -> Fit {
    let mut fit = Fit {
        proven_rows: chain.links,
        failures: chain.breaks.len() as u64,
        ..Fit::default()
    };
    if let Some((opening, closing)) = chain.ends {
        fit.balances.opening = Some(opening);
        fit.balances.closing = Some(closing);
    }
    for found in chain.breaks.iter().take(MOST_BREAKS_NAMED) {
        fit.messages.push(format!(
            "The balance breaks at line {}: that row starts from {}, but the rows before it \
             lead to {}.",
            found.line,
            found.found.grouped(),
            found.expected.grouped(),
        ));
    }
    if let Some(next) = chain.breaks.get(MOST_BREAKS_NAMED) {
        let more = chain.breaks.len() - MOST_BREAKS_NAMED;
        fit.messages.push(format!(
            "The balance breaks at {more} more, from line {} on.",
            next.line
        ));
    }
    fit
}

impl Table {
    /// Returns whether its file gives any balance to test the rows against.
    pub(super) fn has_balances(&self) -> bool {
        let is_balance_label =
            |cell: &String| Label::of(cell.as_bytes()) == Some(Label::ClosingBalance);
        !self.layout.is_declared
            && self.signed_amount().is_some()
            && (self.running_balance_column().is_some()
                || !self.odd_lines.balances.is_empty()
                || self.lines_above().flatten().any(is_balance_label))
    }

    /// Returns whether its balances stand on lines of their own, and not only in a column.
    pub fn states_balances(&self) -> bool {
        !self.odd_lines.balances.is_empty() || self.running_balance_column().is_none()
    }

    /// Finds the column of the rows' dates, unless their order of day and month is in doubt.
    fn sure_date_column(&self) -> Option<usize> {
        self.date_column()
            .filter(|column| self.columns[*column].doubtful_cell(Kind::Date).is_none())
    }

    /// Returns a line's date, if it has one beyond doubt.
    pub(super) fn sure_date(&self, cells: &Cells) -> Option<Date> {
        self.date_in(cells, self.sure_date_column()?)
    }

    fn date_in(&self, cells: &Cells, column: usize) -> Option<Date> {
        read_date(&cells.value(column))?.in_order(self.columns[column].notation.order)
    }

    /// Finds the column that may be a running balance. Only dated rows have one.
    pub(super) fn running_balance_column(&self) -> Option<ValueCells> {
        self.date_column().and(self.balance())
    }
}
