//! Works out an amount from some cells of a row, each with its factor.

use super::Wanted;
use crate::error::Result;
use crate::format::{CellType, Cells};
use crate::table::{AmountCell, Field, Money};
use crate::value::{Amount, Currency, read_cents};

pub struct Term {
    field: Field,
    factor: Amount,
    /// A cell of digits means just that number, with no currency and no other sign.
    is_plain: bool,
}

impl Term {
    pub fn new(field: Field, factor: Amount) -> Term {
        let is_plain = !field.notation.credit_is_negative
            && field.currency_in_name == Currency::UNSTATED
            && field.currencies.meaning(Currency::UNSTATED) == Some(Currency::UNSTATED);
        Term {
            field,
            factor,
            is_plain,
        }
    }

    fn column(&self) -> usize {
        self.field.value_cells.first()
    }

    /// This is the fast path, for a whole number or one with two decimals.
    #[inline(always)]
    fn plain_amount(&self, cells: &Cells) -> Option<Amount> {
        let column = self.column();
        if !self.is_plain || cells.cell_type(column) == CellType::Text {
            return None;
        }
        let cell = cells.raw(column);
        if let Some(cents) = cells
            .window(column)
            .and_then(|window| read_cents(cell, window, self.field.notation.decimal))
        {
            return Some(Amount::new(cents.into(), 2));
        }
        let ([b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..]) = cell else {
            return None;
        };
        let whole: i64 = str::from_utf8(cell).ok()?.parse().ok()?;
        Some(Amount::new(whole.into(), 0))
    }
}

/// Appends the sum, or nothing if all cells are blank. The inner error names the column in the way.
#[inline]
pub(super) fn write(
    terms: &[Term],
    cells: &Cells,
    out: &mut Vec<u8>,
) -> Result<Result<(), (usize, Wanted)>> {
    let mut sum: Option<Amount> = None;
    let mut currency = Currency::UNSTATED;
    for term in terms {
        let amount = match term.plain_amount(cells) {
            Some(amount) => amount,
            None => match term.field.read_amount(cells)? {
                AmountCell::Blank => continue,
                AmountCell::Unreadable { .. } => return Ok(Err((term.column(), Wanted::Amount))),
                AmountCell::Amount(money) if !joins(&mut currency, money) => {
                    return Ok(Err((term.column(), Wanted::SameCurrency)));
                }
                AmountCell::Amount(money) => money.amount,
            },
        };
        sum = match (amount.times(term.factor), sum) {
            (Ok(product), None) => Some(product),
            (Ok(product), Some(so_far)) if let Ok(total) = so_far.plus(product) => Some(total),
            _ => return Ok(Err((term.column(), Wanted::ShorterResult))),
        };
    }
    if let Some(sum) = sum {
        sum.write(out);
        if currency != Currency::UNSTATED {
            out.push(b' ');
            out.extend_from_slice(currency.as_bytes());
        }
    }
    Ok(Ok(()))
}

/// Returns whether money can go into a sum in this currency, which it names if nothing has yet.
fn joins(currency: &mut Currency, money: Money) -> bool {
    if *currency == Currency::UNSTATED {
        *currency = money.currency;
    }
    money.currency == *currency || money.currency == Currency::UNSTATED
}
