//! Reads the number within an amount: digits, group marks, a decimal mark and an exponent.

use super::{Decimal, Mark, WrittenAmount};
use crate::value::{Amount, Currency};

/// An [`Amount`] holds 38 digits, so this leaves room to add up a hundred million of the largest.
const MAX_DIGITS: u32 = 30;

/// The marks that may separate groups of digits, as in `1.234`, `1,234`, `1'234` and `1 234`.
const GROUP_MARKS: &[u8] = b".,' ";

/// Reads a number without sign or currency. `decimal` matters only if it can be read either way.
pub(super) fn read_number(text: &str, decimal: Decimal) -> Option<WrittenAmount> {
    let (significand, exponent) = split_exponent(text)?;
    let parts = NumberParts::split(significand, exponent, decimal)?;
    let scale = parts.fraction.len() as i32 - i32::from(exponent.unwrap_or(0));
    Some(WrittenAmount {
        amount: scaled_amount(parts.units()?, scale)?,
        currency: Currency::UNSTATED,
        mark: parts.mark,
        leading_zero: parts.integer.len() > 1 && parts.integer.starts_with('0'),
        whole: is_all_digits(text),
        is_credit: false,
    })
}

/// Returns the text before the exponent, and the exponent if there is one.
fn split_exponent(text: &str) -> Option<(&str, Option<i8>)> {
    // A spreadsheet writes `1.2E+04`. Without a sign or a mark, as in `12e3`, it is an ID.
    if let Some((significand, exponent)) = text.split_once(['e', 'E'])
        && (exponent.starts_with(['+', '-']) || significand.contains(['.', ',']))
    {
        return Some((significand, Some(exponent.parse().ok()?)));
    }
    Some((text, None))
}

/// A number, cut at its decimal mark.
struct NumberParts<'a> {
    /// The digits before the decimal mark, with their group marks.
    integer: &'a str,
    fraction: &'a str,
    mark: Mark,
}

impl NumberParts<'_> {
    /// Decides whether the last point or comma separates decimals or thousands.
    fn split(text: &str, exponent: Option<i8>, decimal: Decimal) -> Option<NumberParts<'_>> {
        let as_integer = |mark| NumberParts {
            integer: text,
            fraction: "",
            mark,
        };
        let Some(position) = text.rfind(['.', ',']) else {
            return is_integer(text).then(|| as_integer(Mark::Absent));
        };
        let integer = &text[..position];
        let as_decimal = |mark| NumberParts {
            integer,
            fraction: &text[position + 1..],
            mark,
        };

        let mark_byte = text.as_bytes()[position];
        let last_mark = Decimal::from_byte(mark_byte);
        let may_separate_decimals = is_integer(integer) && !integer.as_bytes().contains(&mark_byte);
        let may_separate_thousands = exponent.is_none() && is_integer(text);
        match (may_separate_decimals, may_separate_thousands) {
            (true, true) if last_mark == decimal => Some(as_decimal(Mark::Either)),
            (true, true) => Some(as_integer(Mark::Either)),
            (true, false) => Some(as_decimal(Mark::Only(last_mark))),
            (false, true) => Some(as_integer(Mark::Only(last_mark.other()))),
            (false, false) => None,
        }
    }

    /// Returns all the digits as one integer, or `None` if there are too many.
    fn units(&self) -> Option<i128> {
        if !is_all_digits(self.fraction) {
            return None;
        }
        let integer_digits = self.integer.bytes().filter(u8::is_ascii_digit);
        let mut units = 0i128;
        for (count, digit) in (1..).zip(integer_digits.chain(self.fraction.bytes())) {
            if count > MAX_DIGITS {
                return None;
            }
            units = units * 10 + i128::from(digit - b'0');
        }
        Some(units)
    }
}

/// Returns `units` divided by ten to the power of `scale`, unless that takes too many digits.
fn scaled_amount(units: i128, scale: i32) -> Option<Amount> {
    if scale > i32::from(Amount::MAX_DECIMALS) {
        return None;
    }
    if scale >= 0 {
        return Some(Amount::new(units, scale as u8));
    }
    let units = units.checked_mul(10i128.checked_pow(scale.unsigned_abs())?)?;
    if units >= 10i128.pow(MAX_DIGITS) {
        return None;
    }
    Some(Amount::new(units, 0))
}

fn is_all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns whether the text is digits, either bare or properly grouped by one kind of mark.
fn is_integer(text: &str) -> bool {
    let Some(mark) = text.bytes().find(|byte| !byte.is_ascii_digit()) else {
        return true;
    };
    // A grouped number never starts with a zero: `0,125` is a fraction, `0171 123` a telephone.
    if !GROUP_MARKS.contains(&mark) || text.starts_with('0') {
        return false;
    }
    if !text
        .bytes()
        .all(|byte| byte == mark || byte.is_ascii_digit())
    {
        return false;
    }
    // In India the groups before the last have two digits, as in `1,23,456`.
    has_groups_of(3, text, mark) || (mark == b',' && has_groups_of(2, text, mark))
}

/// Returns whether the last group has three digits and the others `digits`. The first group may be
/// shorter.
fn has_groups_of(digits: usize, text: &str, mark: u8) -> bool {
    let groups = text.as_bytes().split(|byte| *byte == mark);
    let mut lengths = groups.map(<[u8]>::len);
    let (Some(first), Some(last)) = (lengths.next(), lengths.next_back()) else {
        return false;
    };
    (1..=digits).contains(&first) && last == 3 && lengths.all(|length| length == digits)
}
