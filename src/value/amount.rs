//! Exact decimal numbers.
//!
//! General decimal crates round a sum that outgrows them. A ledger must refuse instead, and adds
//! millions of amounts of one scale, which here is a single integer addition.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::money::{Decimal, read_amount};
use super::words::group_thousands;
use crate::error::{Error, Result};

/// An exact decimal number. `1.50` equals `1.5`, and each prints as it was made.
///
/// ```
/// use tieout::Amount;
/// let total = "0.10".parse::<Amount>()?.plus("0.2".parse()?)?;
/// assert_eq!(total.to_string(), "0.30");
/// # Ok::<(), tieout::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Amount {
    /// The digits as one integer: 150 for `1.50`. It is never `i128::MIN`, so it can be negated.
    units: i128,
    /// The number of decimals: 2 for `1.50`.
    scale: u8,
}

impl Amount {
    /// Zero, with no decimals.
    pub const ZERO: Amount = Amount { units: 0, scale: 0 };

    /// The most decimals that an amount is read with. A total still has 14 digits before them.
    pub(crate) const MAX_DECIMALS: u8 = 24;

    /// Returns `units` divided by ten to the power of `scale`.
    pub(crate) const fn new(units: i128, scale: u8) -> Amount {
        Amount { units, scale }
    }

    /// Returns the digits as one integer: 150 for `1.50`.
    pub(crate) fn units(self) -> i128 {
        self.units
    }

    /// Returns the number of decimals: 2 for `1.50`.
    pub(crate) fn scale(self) -> u8 {
        self.scale
    }

    /// Returns the units that the amount has with `scale` decimals. Returns `None` if that is fewer
    /// decimals than it has now, or if the units overflow.
    pub(crate) fn units_at(self, scale: u8) -> Option<i128> {
        let extra_decimals = scale.checked_sub(self.scale)?;
        let factor = 10i128.checked_pow(extra_decimals.into())?;
        self.units.checked_mul(factor)
    }

    /// Returns the same number in its shortest spelling: `1.5` for `1.50`.
    pub(crate) fn without_trailing_zeros(mut self) -> Amount {
        while self.scale > 0 && self.units % 10 == 0 {
            self.units /= 10;
            self.scale -= 1;
        }
        self
    }

    /// Returns the exact sum, or [`Error::Overflow`] past 38 digits.
    #[inline]
    pub fn plus(self, other: Amount) -> Result<Amount> {
        let scale = self.scale.max(other.scale);
        let units = if self.scale == other.scale {
            self.units.checked_add(other.units)
        } else {
            self.sum_of_units_at(other, scale)
        };
        match units {
            Some(units) if units != i128::MIN => Ok(Amount { units, scale }),
            _ => Err(Error::Overflow),
        }
    }

    fn sum_of_units_at(self, other: Amount, scale: u8) -> Option<i128> {
        self.units_at(scale)?.checked_add(other.units_at(scale)?)
    }

    /// Returns the exact difference, or [`Error::Overflow`] past 38 digits.
    pub fn minus(self, other: Amount) -> Result<Amount> {
        self.plus(-other)
    }

    /// Returns the exact product, or [`Error::Overflow`] past 38 digits or 24 decimals. A factor
    /// such as 100 moves the decimal point, so `10.50` becomes `1050`.
    #[inline]
    pub fn times(self, factor: Amount) -> Result<Amount> {
        let mut multiplier = factor.units;
        let mut scale = self.scale + factor.scale;
        while scale > 0 && multiplier.abs() >= 10 && multiplier % 10 == 0 {
            multiplier /= 10;
            scale -= 1;
        }
        match self.units.checked_mul(multiplier) {
            Some(units) if units != i128::MIN && scale <= Amount::MAX_DECIMALS => {
                Ok(Amount { units, scale })
            }
            _ => Err(Error::Overflow),
        }
    }

    /// Returns the amount without its sign.
    pub fn abs(self) -> Amount {
        Amount::new(self.units.abs(), self.scale)
    }

    /// Returns whether the amount is zero.
    pub fn is_zero(self) -> bool {
        self.units == 0
    }

    /// Returns whether the amount is below zero.
    pub fn is_negative(self) -> bool {
        self.units < 0
    }

    /// Returns an approximation, for drawing charts.
    pub fn to_f64(self) -> f64 {
        match (i64::try_from(self.units), self.scale) {
            // The usual amount needs neither of two slow calls.
            (Ok(cents), 2) => cents as f64 / 100.0,
            _ => self.units as f64 / 10f64.powi(self.scale.into()),
        }
    }

    /// Returns the amount with commas between thousands, for people to read.
    pub fn grouped(self) -> String {
        group_thousands(&self.to_string())
    }

    /// Appends the one spelling that all equal amounts share, which has no trailing zeros.
    #[inline]
    pub(crate) fn write_canonical(self, out: &mut Vec<u8>) {
        self.write(out);
        if self.scale == 0 {
            return;
        }
        while out.last() == Some(&b'0') {
            out.pop();
        }
        if out.last() == Some(&b'.') {
            out.pop();
        }
    }

    /// Appends the amount with a decimal point and all of its decimals, as in `-1234.50`.
    pub(crate) fn write(self, out: &mut Vec<u8>) {
        let mut buffer = itoa::Buffer::new();
        let magnitude = self.units.unsigned_abs();
        // Nearly every amount fits in 64 bits, which are quicker to format than 128.
        let digits = match u64::try_from(magnitude) {
            Ok(small) => buffer.format(small),
            Err(_) => buffer.format(magnitude),
        };
        let scale = usize::from(self.scale);
        let integer_digits = digits.len().saturating_sub(scale);
        let (integer, fraction) = digits.as_bytes().split_at(integer_digits);
        if self.is_negative() {
            out.push(b'-');
        }
        if integer.is_empty() {
            out.push(b'0');
        } else {
            out.extend_from_slice(integer);
        }
        if scale > 0 {
            out.push(b'.');
            let leading_zeros = scale - fraction.len();
            out.resize(out.len() + leading_zeros, b'0');
            out.extend_from_slice(fraction);
        }
    }
}

impl std::ops::Neg for Amount {
    type Output = Amount;

    fn neg(self) -> Amount {
        Amount::new(-self.units, self.scale)
    }
}

impl Ord for Amount {
    #[inline]
    fn cmp(&self, other: &Amount) -> Ordering {
        if self.scale == other.scale {
            return self.units.cmp(&other.units);
        }
        let scale = self.scale.max(other.scale);
        match (self.units_at(scale), other.units_at(scale)) {
            (Some(left), Some(right)) => left.cmp(&right),
            // The one that cannot be rescaled is the larger in size, so its sign decides.
            (None, _) => self.units.cmp(&0),
            (_, None) => 0.cmp(&other.units),
        }
    }
}

impl PartialOrd for Amount {
    fn partial_cmp(&self, other: &Amount) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Amount {
    fn eq(&self, other: &Amount) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Amount {}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        self.write(&mut text);
        f.pad(&String::from_utf8_lossy(&text))
    }
}

impl FromStr for Amount {
    type Err = Error;

    /// Accepts every notation that a cell may have. `1.234` is read with a decimal point.
    fn from_str(text: &str) -> Result<Amount> {
        match read_amount(text.trim().as_bytes(), Decimal::Point) {
            Some(written) => Ok(written.amount),
            None => Err(Error::Setting(format!("\"{text}\" is not an amount"))),
        }
    }
}

impl TryFrom<String> for Amount {
    type Error = Error;

    fn try_from(text: String) -> Result<Amount> {
        text.parse()
    }
}

impl From<Amount> for String {
    fn from(amount: Amount) -> String {
        amount.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn amount(text: &str) -> Amount {
        text.parse().unwrap()
    }

    #[test]
    fn equal_amounts_have_one_spelling() {
        for (text, expected) in [
            ("100.00", "100"),
            ("-0.050", "-0.05"),
            ("-0.00", "0"),
            ("1200", "1200"),
        ] {
            // A zero that is in the buffer already must not be trimmed.
            let mut out = b"0".to_vec();
            amount(text).write_canonical(&mut out);
            assert_eq!(&out[1..], expected.as_bytes());
        }
    }

    #[test]
    fn a_sum_is_exact_or_refused() {
        let large = amount("90000000000000000000000000");
        assert_eq!(
            large.plus(amount("0.01")).unwrap().to_string(),
            "90000000000000000000000000.01"
        );
        let tiny = amount("0.00000000000000000001");
        assert!(matches!(large.plus(tiny), Err(Error::Overflow)));
        assert!(-large < tiny && tiny < large);
    }
}
