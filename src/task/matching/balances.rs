//! Finds a file's opening and closing balance from its running balance.

use crate::value::{Amount, Totals};

#[derive(Clone, Copy)]
pub struct Balances {
    pub opening: Amount,
    pub closing: Amount,
}

#[derive(Clone, Copy)]
struct EndRow {
    line: u64,
    amount: Amount,
    balance_after: Option<Amount>,
}

/// The top and the bottom row of a file that has a running balance.
#[derive(Default)]
pub struct BalanceEnds {
    top: Option<EndRow>,
    bottom: Option<EndRow>,
}

impl BalanceEnds {
    /// Takes note of a row. Rows may come in any order.
    #[inline]
    pub fn note_row(&mut self, line: u64, amount: Amount, balance_after: Option<Amount>) {
        let row = EndRow {
            line,
            amount,
            balance_after,
        };
        if self.top.is_none_or(|top| line < top.line) {
            self.top = Some(row);
        }
        if self.bottom.is_none_or(|bottom| line > bottom.line) {
            self.bottom = Some(row);
        }
    }

    /// Takes note of the rows that another reader has seen.
    pub fn add(&mut self, other: &BalanceEnds) {
        for row in [other.top, other.bottom].into_iter().flatten() {
            self.note_row(row.line, row.amount, row.balance_after);
        }
    }

    /// Returns the balances, if the file's rows, which add up to `sum`, lead from one to the other.
    pub fn balances(&self, sum: &Totals) -> Option<Balances> {
        let top = self.top?;
        let bottom = self.bottom?;
        let sum = sum.single()?;
        // The file may have its oldest or its newest row at the top.
        balances_between(top, bottom, sum).or_else(|| balances_between(bottom, top, sum))
    }
}

fn balances_between(oldest: EndRow, newest: EndRow, sum: Amount) -> Option<Balances> {
    let opening = oldest.balance_after?.minus(oldest.amount).ok()?;
    let closing = newest.balance_after?;
    (opening.plus(sum).ok()? == closing).then_some(Balances { opening, closing })
}
