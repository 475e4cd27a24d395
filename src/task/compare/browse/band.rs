//! Sorts differences by sign and order of magnitude, for a chart of their sizes.

use std::fmt;

use crate::value::Amount;

/// The amounts of one sign that lie between two neighbouring powers of ten.
///
/// Band 1 has what is below 0.1, band 2 what is below 1, band 3 what is below 10, and so on.
/// Negative amounts have the same bands negated, and zero has band 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Band(i32);

/// The band of the amounts from 1 to below 10.
const BAND_OF_ONES: i32 = 3;

impl Band {
    pub fn of(amount: Amount) -> Band {
        if amount.is_zero() {
            return Band(0);
        }
        let exponent = amount.units().unsigned_abs().ilog10() as i32 - i32::from(amount.scale());
        let number = (BAND_OF_ONES + exponent).max(1);
        if amount.is_negative() {
            Band(-number)
        } else {
            Band(number)
        }
    }

    /// Returns the bands from this one to `last`, without that of zero.
    pub fn up_to(self, last: Band) -> Vec<Band> {
        let numbers = (self.0..=last.0).filter(|number| *number != 0);
        numbers.map(Band).collect()
    }

    pub fn is_negative(self) -> bool {
        self.0 < 0
    }

    /// Returns the band's lower end.
    pub fn low(self) -> Amount {
        if self.is_negative() {
            -size_limit(-self.0)
        } else {
            size_limit(self.0 - 1)
        }
    }

    /// Returns the band's upper end.
    pub fn high(self) -> Amount {
        if self.is_negative() {
            -size_limit(-self.0 - 1)
        } else {
            size_limit(self.0)
        }
    }
}

/// Returns the size at which the positive band of this number ends.
fn size_limit(number: i32) -> Amount {
    match number {
        ..=0 => Amount::ZERO,
        1 => Amount::new(1, 1),
        _ => {
            let exponent = number + 1 - BAND_OF_ONES;
            Amount::new(10i128.saturating_pow(exponent as u32), 0)
        }
    }
}

impl fmt::Display for Band {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} to {}", self.low().grouped(), self.high().grouped())
    }
}

#[cfg(test)]
mod tests {
    use super::Band;

    fn band_of(amount: &str) -> Band {
        Band::of(amount.parse().unwrap())
    }

    #[test]
    fn bands_are_signed_powers_of_ten() {
        let bands = ["0.00", "0.001", "0.09", "0.10", "-1", "9.99", "-10.00"].map(band_of);
        assert_eq!(bands, [0, 1, 1, 2, -3, 3, -4].map(Band));
    }

    #[test]
    fn a_band_is_named_by_its_ends() {
        assert_eq!(band_of("0.05").to_string(), "0 to 0.1");
        assert_eq!(band_of("250").to_string(), "100 to 1,000");
        assert_eq!(band_of("-0.5").to_string(), "-1 to -0.1");
    }
}
