//! What spreadsheets do to text: they run it as a formula, or round it as a number.

use super::bytes::is_digits;
use super::text::{is_nothing, trim};
use super::{Decimal, read_amount};

/// A spreadsheet keeps this many digits of a number, and makes zeros of the others.
pub const KEPT_DIGITS: usize = 15;

/// Returns whether a spreadsheet would run this cell as a formula.
#[inline]
pub fn is_formula(cell: &[u8]) -> bool {
    let cell = trim(cell);
    let starts_like_formula = matches!(cell, [b'=' | b'+' | b'-' | b'@', _, ..]);
    // A row of dashes and a signed amount start in the same way, but are harmless.
    starts_like_formula && !is_nothing(cell) && read_amount(cell, Decimal::Point).is_none()
}

/// Returns whether a cell is written to CSV with an apostrophe before it, which keeps it text.
///
/// A cell that already is apostrophes and a formula gets one more, so that it reads back as it was.
#[inline]
pub fn needs_apostrophe(mut cell: &[u8]) -> bool {
    while let [b'\'', rest @ ..] = cell {
        cell = rest;
    }
    is_formula(cell)
}

/// Returns a cell of CSV without the apostrophe that [`needs_apostrophe`] asked for.
pub fn without_apostrophe(cell: &[u8]) -> &[u8] {
    match cell {
        [b'\'', rest @ ..] if needs_apostrophe(rest) => rest,
        _ => cell,
    }
}

/// Returns whether a cell is a large number in scientific notation, such as `1.23457E+11`.
///
/// Hexadecimal IDs such as `12e45678` and `1E5` have neither a plus nor a decimal mark.
pub fn is_rounded_number(cell: &[u8]) -> bool {
    let [b'1'..=b'9', rest @ ..] = cell else {
        return false;
    };
    if !matches!(rest, [b'.' | b',' | b'E' | b'e', ..]) {
        return false;
    }
    let Some(position) = rest.iter().position(|byte| matches!(byte, b'E' | b'e')) else {
        return false;
    };
    let (fraction, exponent) = rest.split_at(position);
    let has_fraction = matches!(fraction, [b'.' | b',', digits @ ..] if is_number(digits));
    let exponent = match exponent {
        [_, b'+', digits @ ..] if has_fraction || fraction.is_empty() => digits,
        [b'E', digits @ ..] if has_fraction => digits,
        _ => return false,
    };
    matches!(exponent.len(), 2 | 3) && is_number(exponent)
}

/// Returns whether a cell is a whole number with more digits than a spreadsheet keeps.
pub fn is_long_number(cell: &[u8]) -> bool {
    cell.len() > KEPT_DIGITS && cell[0] != b'0' && is_digits(cell)
}

/// Returns the `49` of `49.0`, which is how a whole number is written once it has been a float.
pub fn whole_part_of_float(cell: &[u8]) -> Option<&[u8]> {
    cell.strip_suffix(b".0").filter(|whole| is_number(whole))
}

fn is_number(text: &[u8]) -> bool {
    !text.is_empty() && is_digits(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_told_from_amounts() {
        for cell in [
            "=1+2",
            "+A1",
            "-2+3",
            "@SUM(A1)",
            "\t=1",
            " =1",
            "-cmd|' /C calc'!A0",
        ] {
            assert!(is_formula(cell.as_bytes()), "{cell}");
        }
        for cell in ["-5.00", "+1.234,50", "-3 EUR", "-", "--", "a=b"] {
            assert!(!is_formula(cell.as_bytes()), "{cell}");
        }
    }

    #[test]
    fn any_cell_comes_back_from_under_its_apostrophe() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let length = random.usize(..6);
            let cell: Vec<u8> = (0..length)
                .map(|_| *random.choice(b"''=+-@ \ta1").unwrap())
                .collect();
            let prefix: &[u8] = if needs_apostrophe(&cell) { b"'" } else { b"" };
            assert_eq!(without_apostrophe(&[prefix, &cell].concat()), cell);
        }
    }

    #[test]
    fn rounded_numbers_are_told_from_ids() {
        for cell in "1.23457E+11 1,23457E+11 1E+15 1e+05 1.2E+011 1.23457E11".split(' ') {
            assert!(is_rounded_number(cell.as_bytes()), "{cell}");
        }
        for cell in "12e45678 1E5 1E10 1.2e10 1.E+11 12E+11 1E+1 1.5E+11x aE+11 1E+".split(' ') {
            assert!(!is_rounded_number(cell.as_bytes()), "{cell}");
        }
    }
}
