//! What one file holds of one account, as its rows show while they are read.

use std::collections::BTreeSet;

use super::pending::{Payment, PendingPayment};
use super::record::RowAmounts;
use super::stated::Stated;
use crate::value::Amount;

/// The days and the rows that one file has of one account.
#[derive(Debug, Clone)]
pub struct Coverage {
    /// The file's position among the folder's statements.
    pub file: usize,
    pub account: String,
    /// The days with booked rows. A pending row says nothing about what a file covers.
    pub days_with_rows: BTreeSet<i32>,
    /// The day of its first row, booked or not.
    pub first_row_day: i32,
    pub pending_rows: u64,
    pub pending: Vec<PendingPayment>,
    /// The booked rows that may be copies of the folder's pending ones.
    pub booked_like_pending: Vec<Payment>,
    pub rows: u64,
    pub order: OrderVotes,
    /// It is `None` unless the file has a bank's format.
    pub stated: Option<Stated>,
    previous_day: i32,
    previous_amounts: RowAmounts,
}

/// What neighbouring rows say about their order.
#[derive(Debug, Clone, Copy, Default)]
pub struct OrderVotes {
    rising_dates: u64,
    falling_dates: u64,
    /// Each pair adds 1 for oldest first, or takes 1 off.
    by_balance: i64,
}

impl OrderVotes {
    pub fn add(&mut self, other: OrderVotes) {
        self.rising_dates += other.rising_dates;
        self.falling_dates += other.falling_dates;
        self.by_balance += other.by_balance;
    }

    /// Returns whether the newest row comes first. The balances decide only if the dates do not.
    pub fn is_newest_first(self) -> bool {
        if self.rising_dates == self.falling_dates {
            self.by_balance < 0
        } else {
            self.rising_dates < self.falling_dates
        }
    }

    /// Returns whether a running balance leads from row to row.
    pub fn follows_balance(self) -> bool {
        self.by_balance != 0
    }

    /// Returns whether the dates go both ways, as they do where rows stand in the order of posting.
    pub fn is_out_of_date_order(self) -> bool {
        self.rising_dates > 0 && self.falling_dates > 0
    }
}

impl Coverage {
    /// Starts a coverage whose first row, still to be added, is on `day`.
    pub fn new(file: usize, account: String, day: i32) -> Coverage {
        Coverage {
            file,
            account,
            first_row_day: day,
            pending_rows: 0,
            pending: Vec::new(),
            booked_like_pending: Vec::new(),
            days_with_rows: BTreeSet::new(),
            rows: 0,
            order: OrderVotes::default(),
            stated: None,
            previous_day: day,
            previous_amounts: RowAmounts::default(),
        }
    }

    pub fn add_pending_row(&mut self) {
        self.rows += 1;
        self.pending_rows += 1;
    }

    #[inline]
    pub fn add_row(&mut self, day: i32, amounts: RowAmounts) {
        if day != self.previous_day || self.days_with_rows.is_empty() {
            self.days_with_rows.insert(day);
        }
        self.rows += 1;

        self.order.rising_dates += u64::from(day > self.previous_day);
        self.order.falling_dates += u64::from(day < self.previous_day);
        if follows_from(amounts, self.previous_amounts.balance) {
            self.order.by_balance += 1;
        }
        if follows_from(self.previous_amounts, amounts.balance) {
            self.order.by_balance -= 1;
        }
        self.previous_day = day;
        self.previous_amounts = amounts;
    }
}

/// Returns whether a row's amount leads from `balance_before` to the row's own balance.
#[inline]
fn follows_from(row: RowAmounts, balance_before: Option<Amount>) -> bool {
    match (balance_before, row.amount, row.balance) {
        (Some(before), Some(amount), Some(after)) => {
            before.plus(amount).is_ok_and(|sum| sum == after)
        }
        _ => false,
    }
}
