//! Fast readers for the usual amount, such as `-1234.50`.
//!
//! They run once for each cell and never allocate. `None` from one of them does not mean that the
//! cell is no amount, only that the full reader has to decide.

use super::{Decimal, Mark, WrittenAmount};
use crate::value::bytes::{HIGH_BITS, flag_above_nine, is_digits};
use crate::value::{Amount, Currency};

/// With two decimals after them, this many digits still fit in an `i64`.
const MAX_INTEGER_DIGITS: usize = 16;

/// The size of the window that [`read_cents`] loads as one `u128`.
const WINDOW_BYTES: usize = 16;

/// Where the decimal mark stands in a window that ends with two decimals.
const MARK_POSITION: usize = WINDOW_BYTES - 3;

/// The length of the shortest amount with two decimals, such as `0.50`.
const SHORTEST_CENTS_BYTES: usize = 4;

/// Reads an optional minus sign, digits, and up to two decimals.
///
/// Three decimals are left to the full reader, because they may be a group of thousands.
#[inline]
pub(super) fn read(cell: &[u8]) -> Option<WrittenAmount> {
    let unsigned = cell.strip_prefix(b"-").unwrap_or(cell);
    let (integer, fraction, mark) = match *unsigned {
        [ref integer @ .., mark @ (b'.' | b','), _, _]
        | [ref integer @ .., mark @ (b'.' | b','), _] => {
            let fraction = &unsigned[integer.len() + 1..];
            (integer, fraction, Mark::Only(Decimal::from_byte(mark)))
        }
        _ => (unsigned, &[][..], Mark::Absent),
    };
    let has_leading_zero = matches!(integer, [b'0', _, ..]);
    if integer.is_empty() || integer.len() > MAX_INTEGER_DIGITS || has_leading_zero {
        return None;
    }

    let mut units = 0i64;
    for digits in [integer, fraction] {
        for byte in digits {
            let digit = byte.wrapping_sub(b'0');
            if digit > 9 {
                return None;
            }
            units = units * 10 + i64::from(digit);
        }
    }
    let is_negative = unsigned.len() < cell.len();
    if is_negative {
        units = -units;
    }
    Some(WrittenAmount {
        amount: Amount::new(units.into(), fraction.len() as u8),
        currency: Currency::UNSTATED,
        mark,
        leading_zero: false,
        whole: fraction.is_empty(),
        is_credit: false,
    })
}

/// Reads an amount with exactly two decimals as a number of hundredths.
///
/// `window` holds the sixteen bytes that end where `cell` ends. They are converted together, so no
/// branch depends on the amount's length or sign, which the processor cannot predict.
#[inline(always)]
pub fn read_cents(cell: &[u8], window: &[u8; WINDOW_BYTES], decimal: Decimal) -> Option<i64> {
    let is_negative = *cell.first()? == b'-';
    let unsigned_bytes = cell.len() - usize::from(is_negative);
    if !(SHORTEST_CENTS_BYTES..=WINDOW_BYTES).contains(&unsigned_bytes) {
        return None;
    }
    let start = WINDOW_BYTES - unsigned_bytes;

    // Turn each digit into its value, and clear the sign and the bytes before the cell. The load is
    // little-endian, so a shift to the left moves bytes towards the end of the text.
    let values = u128::from_le_bytes(*window) ^ u128::from_ne_bytes([b'0'; WINDOW_BYTES]);
    let values = values & (u128::MAX << (8 * start));

    // Move the integer part one byte on, over the mark. That leaves sixteen digits in a row.
    let decimals_mask = u128::MAX << (8 * (MARK_POSITION + 1));
    let digits = (values & decimals_mask) | ((values << 8) & !decimals_mask);
    let first_eight = digits as u64;
    let last_eight = (digits >> 64) as u64;

    let magnitude = join_digits(first_eight) * 100_000_000 + join_digits(last_eight);
    let sign = 1 - 2 * i64::from(is_negative);

    let non_digits = (flag_above_nine(first_eight) | flag_above_nine(last_eight)) & HIGH_BITS;
    let has_mark = window[MARK_POSITION] == decimal.byte();
    let has_leading_zero = (window[start] == b'0') & (unsigned_bytes > SHORTEST_CENTS_BYTES);
    // `&` in place of `&&` keeps the three tests to one branch.
    if (non_digits == 0) & has_mark & !has_leading_zero {
        Some(sign * magnitude)
    } else {
        None
    }
}

/// Returns the number that eight digit values spell, the first of them in the lowest byte.
///
/// Each multiplication adds every lane, times a power of ten, to the lane after it. The shift and
/// the mask keep every other sum, so eight digits become four pairs, two fours and one number.
#[inline]
fn join_digits(digits: u64) -> i64 {
    let pairs = (digits.wrapping_mul((10 << 8) | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul((100 << 16) | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    (fours.wrapping_mul((10_000 << 32) | 1) >> 32) as i64
}

/// Returns the canonical spelling of an amount with a point and exactly two decimals.
///
/// That spelling only lacks the trailing zeros, so it is a prefix of the cell and needs no copy.
#[inline]
pub fn canonical_cents(cell: &[u8]) -> Option<&[u8]> {
    let [
        signed @ ..,
        b'.',
        tenths @ b'0'..=b'9',
        hundredths @ b'0'..=b'9',
    ] = cell
    else {
        return None;
    };
    let integer = signed.strip_prefix(b"-").unwrap_or(signed);
    if *integer.first()? == b'0' || integer.len() > MAX_INTEGER_DIGITS || !is_digits(integer) {
        return None;
    }
    // `.50` loses one byte and `.00` all three. Adding them up avoids an unpredictable branch.
    let ends_in_zero = *hundredths == b'0';
    let is_integer = [*tenths, *hundredths] == *b"00";
    let dropped_bytes = usize::from(ends_in_zero) + 2 * usize::from(is_integer);
    Some(&cell[..cell.len() - dropped_bytes])
}
