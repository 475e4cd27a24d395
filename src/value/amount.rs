//! Exact decimal numbers.
//!
//! General decimal crates round a sum that outgrows them. A ledger must refuse instead, and adds
//! millions of amounts of one scale, which here is a single integer addition.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::money::{Decimal, read_amount};
use super::words::grouped_digits;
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
    units: i128,
    scale: u8,
}

impl Amount {
    /// Nothing.
    pub const ZERO: Amount = Amount { units: 0, scale: 0 };
    pub(crate) const MOST_DECIMALS: u8 = 24;

    /// `units` divided by ten to the power of `scale`.
    pub(crate) const fn new(units: i128, scale: u8) -> Amount {
        Amount { units, scale }
    }

    pub(crate) fn parts(self) -> (i128, u8) {
        (self.units, self.scale)
    }

    /// The same number in units of a finer scale, if it fits.
    pub(crate) fn units_at(self, scale: u8) -> Option<i128> {
        self.units
            .checked_mul(10i128.checked_pow(u32::from(scale.checked_sub(self.scale)?))?)
    }

    /// The exact sum, or [`Error::Overflow`] past 38 digits.
    #[inline]
    pub fn plus(self, other: Amount) -> Result<Amount> {
        let scale = self.scale.max(other.scale);
        let units = if self.scale == other.scale {
            self.units.checked_add(other.units)
        } else {
            self.units_at(scale)
                .zip(other.units_at(scale))
                .and_then(|(a, b)| a.checked_add(b))
        };
        match units {
            Some(units) if units != i128::MIN => Ok(Amount { units, scale }),
            _ => Err(Error::Overflow),
        }
    }

    /// The exact difference, or [`Error::Overflow`] past 38 digits.
    pub fn minus(self, other: Amount) -> Result<Amount> {
        self.plus(-other)
    }

    /// The amount without its sign.
    pub fn abs(self) -> Amount {
        Amount {
            units: self.units.abs(),
            ..self
        }
    }

    /// Whether it is zero.
    pub fn is_zero(self) -> bool {
        self.units == 0
    }

    /// Whether it is below zero.
    pub fn is_negative(self) -> bool {
        self.units < 0
    }

    /// An approximation, for drawing charts.
    pub fn to_f64(self) -> f64 {
        self.units as f64 / 10f64.powi(self.scale.into())
    }

    /// With commas between thousands, for people to read.
    pub fn grouped(self) -> String {
        grouped_digits(&self.to_string())
    }

    /// Appends the one spelling that all equal amounts share: no trailing zeros.
    #[inline]
    pub(crate) fn write_canonical(self, out: &mut Vec<u8>) {
        self.write(out);
        if self.scale > 0 {
            while out.pop_if(|byte| *byte == b'0').is_some() {}
            out.pop_if(|byte| *byte == b'.');
        }
    }

    pub(crate) fn write(self, out: &mut Vec<u8>) {
        let mut buffer = itoa::Buffer::new();
        let size = self.units.unsigned_abs();
        let digits = match u64::try_from(size) {
            Ok(small) => buffer.format(small),
            Err(_) => buffer.format(size),
        };
        let scale = usize::from(self.scale);
        let (whole, fraction) = digits
            .as_bytes()
            .split_at(digits.len().saturating_sub(scale));
        if self.units < 0 {
            out.push(b'-');
        }
        out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
        if scale > 0 {
            out.push(b'.');
            out.resize(out.len() + scale - fraction.len(), b'0');
            out.extend_from_slice(fraction);
        }
    }
}

impl std::ops::Neg for Amount {
    type Output = Amount;

    fn neg(self) -> Amount {
        Amount {
            units: -self.units,
            ..self
        }
    }
}

impl Ord for Amount {
    fn cmp(&self, other: &Amount) -> Ordering {
        let scale = self.scale.max(other.scale);
        match (self.units_at(scale), other.units_at(scale)) {
            (Some(a), Some(b)) => a.cmp(&b),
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

    /// Takes every notation that a cell may have. A mark that could be either is a decimal point.
    fn from_str(text: &str) -> Result<Amount> {
        let written = read_amount(text.trim().as_bytes(), Decimal::Point);
        written
            .map(|written| written.amount)
            .ok_or_else(|| Error::Setting(format!("\"{text}\" is not an amount")))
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
        for (text, want) in [
            ("100.00", "100"),
            ("-0.050", "-0.05"),
            ("-0.00", "0"),
            ("1200", "1200"),
        ] {
            let mut out = b"0".to_vec();
            amount(text).write_canonical(&mut out);
            assert_eq!(&out[1..], want.as_bytes());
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
