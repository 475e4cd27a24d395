//! Reads amounts as banks and spreadsheets write them.
//!
//! [`full`] defines what an amount is. Nearly all cells look like `-1234.50`, and [`quick`] gives
//! the same answers for those in a fraction of the time.

mod full;
mod number;
mod quick;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use quick::{canonical_cents, read_cents};

use super::{Amount, Currency, is_iso_day};

/// The mark between whole units and fractions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    /// `1,234.50`
    #[default]
    #[value(alias = ".", alias = "dot")]
    Point,
    /// `1.234,50`
    #[value(alias = ",")]
    Comma,
}

impl Decimal {
    /// Returns the notation whose decimal mark is `mark`, which must be a point or a comma.
    fn from_byte(mark: u8) -> Decimal {
        match mark {
            b'.' => Decimal::Point,
            _ => Decimal::Comma,
        }
    }

    fn byte(self) -> u8 {
        match self {
            Decimal::Point => b'.',
            Decimal::Comma => b',',
        }
    }

    pub(crate) fn other(self) -> Decimal {
        match self {
            Decimal::Point => Decimal::Comma,
            Decimal::Comma => Decimal::Point,
        }
    }
}

/// What one cell shows of its column's decimal mark.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mark {
    /// The cell has neither a point nor a comma, as in `1200`.
    Absent,
    /// The cell's mark may separate decimals or thousands, as in `1.200`.
    Either,
    /// The cell can only be read with this decimal mark, as in `1.20` or `1,200,000`.
    Only(Decimal),
}

/// An amount, with what its spelling reveals about its column.
#[derive(Debug, Clone, Copy)]
pub struct WrittenAmount {
    pub amount: Amount,
    pub currency: Currency,
    pub mark: Mark,
    /// The cell starts with a zero as `007` does, which suggests a code and not a quantity.
    pub leading_zero: bool,
    /// The cell is digits alone, after a sign at most.
    pub whole: bool,
    /// The cell is marked `CR`.
    pub is_credit: bool,
}

/// Reads a trimmed cell as an amount. `decimal` matters only if the cell can be read either way.
#[inline(always)]
pub fn read_amount(cell: &[u8], decimal: Decimal) -> Option<WrittenAmount> {
    // Most words are ruled out by their first letters.
    if cell.first().is_some_and(u8::is_ascii_alphabetic) && !Currency::may_start(cell) {
        return None;
    }
    if let Some(written) = quick::read(cell) {
        return Some(written);
    }
    // Dates are common, and the full reader would be slow to find that they are not amounts.
    if is_iso_day(cell) {
        return None;
    }
    full::read(cell, decimal)
}
