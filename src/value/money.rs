//! Reads amounts as banks and spreadsheets write them.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::{Amount, Currency};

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
    fn of(mark: u8) -> Decimal {
        if mark == b'.' {
            Decimal::Point
        } else {
            Decimal::Comma
        }
    }

    pub(crate) fn other(self) -> Decimal {
        if self == Decimal::Point {
            Decimal::Comma
        } else {
            Decimal::Point
        }
    }
}

/// What one cell shows of its column's decimal mark.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mark {
    /// `1200`
    Absent,
    /// `1.200`
    Either,
    /// `1.20` or `1,200,000`
    Only(Decimal),
}

#[derive(Debug, Clone, Copy)]
pub struct WrittenAmount {
    pub amount: Amount,
    pub currency: Currency,
    pub mark: Mark,
    /// As in `007`, which is a code and not a quantity.
    pub leading_zero: bool,
    /// Digits alone, after a sign at most.
    pub whole: bool,
    /// It is marked `CR`.
    pub is_credit: bool,
}

const MOST_DIGITS: usize = 30;

/// Reads a trimmed cell. `decimal` matters only if the cell can be read either way.
#[inline]
pub fn read_amount(cell: &[u8], decimal: Decimal) -> Option<WrittenAmount> {
    read_plain(cell).or_else(|| {
        if super::is_iso_day(cell) {
            None
        } else {
            read_any(cell, decimal)
        }
    })
}

/// Reads `-1234.50` in hundredths, with no branch on its length or sign. `window` ends with `cell`.
#[inline(always)]
pub fn read_cents(cell: &[u8], window: &[u8; 16], decimal: Decimal) -> Option<i64> {
    let negative = *cell.first()? == b'-';
    let length = cell.len() - usize::from(negative);
    if !(4..=16).contains(&length) {
        return None;
    }
    let own = (u128::from_le_bytes(*window) ^ u128::from_ne_bytes([b'0'; 16]))
        & (u128::MAX << (8 * (16 - length)));
    // The whole units move up over the mark, which leaves sixteen digits.
    let digits = (own & (u128::MAX << 112)) | ((own << 8) & (u128::MAX >> 16));
    let halves = [digits as u64, (digits >> 64) as u64];
    let strays = halves.iter().fold(0, |strays, half| {
        strays | half | half.wrapping_add(0x7676_7676_7676_7676)
    }) & 0x8080_8080_8080_8080;
    let [high, low] = halves.map(|eight| {
        let pairs = (eight.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
        let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
        (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64
    });
    let is_plain = (strays == 0)
        & (window[13] == b".,"[decimal as usize])
        & ((window[16 - length] != b'0') | (length == 4));
    is_plain.then_some((high * 100_000_000 + low) * (1 - 2 * i64::from(negative)))
}

/// The canonical form of `-1234.50`, which is its start.
#[inline(always)]
pub fn canonical_cents(cell: &[u8]) -> Option<&[u8]> {
    let [whole @ .., b'.', tenths @ b'0'..=b'9', cents @ b'0'..=b'9'] = cell else {
        return None;
    };
    let digits = whole.strip_prefix(b"-").unwrap_or(whole);
    let zeros = usize::from(*cents == b'0') + 2 * usize::from([*tenths, *cents] == *b"00");
    (*digits.first()? != b'0' && digits.len() <= 16 && super::text::is_digits(digits))
        .then(|| &cell[..cell.len() - zeros])
}

/// The usual `-1234.50`, in one pass.
#[inline]
fn read_plain(cell: &[u8]) -> Option<WrittenAmount> {
    let digits = cell.strip_prefix(b"-").unwrap_or(cell);
    let (whole, fraction, mark) = match *digits {
        [ref whole @ .., mark @ (b'.' | b','), _, _] => (
            whole,
            &digits[whole.len() + 1..],
            Mark::Only(Decimal::of(mark)),
        ),
        [ref whole @ .., mark @ (b'.' | b','), _] => (
            whole,
            &digits[whole.len() + 1..],
            Mark::Only(Decimal::of(mark)),
        ),
        _ => (digits, &[][..], Mark::Absent),
    };
    if whole.is_empty() || whole.len() > 16 || (whole[0] == b'0' && whole.len() > 1) {
        return None;
    }
    let mut units = 0i64;
    for part in [whole, fraction] {
        for byte in part {
            let digit = byte.wrapping_sub(b'0');
            if digit > 9 {
                return None;
            }
            units = units * 10 + i64::from(digit);
        }
    }
    let units = if digits.len() < cell.len() {
        -units
    } else {
        units
    };
    let amount = Amount::new(units.into(), fraction.len() as u8);
    Some(WrittenAmount {
        amount,
        currency: Currency::UNSTATED,
        mark,
        leading_zero: false,
        whole: fraction.is_empty(),
        is_credit: false,
    })
}

fn read_any(cell: &[u8], decimal: Decimal) -> Option<WrittenAmount> {
    let starts_with_other_word =
        cell.first().is_some_and(u8::is_ascii_alphabetic) && !Currency::may_start(cell);
    if cell.len() > 80
        || starts_with_other_word
        || (cell.is_ascii()
            && !cell
                .iter()
                .any(|byte| byte.is_ascii_digit() || *byte == b'-'))
    {
        return None;
    }
    let folded: String;
    let mut text = str::from_utf8(cell).ok()?;
    if !text.is_ascii() {
        folded = text.chars().filter_map(plain_character).collect();
        text = &folded;
    }
    let Some(mut first) = text.find(|c: char| c.is_ascii_digit()) else {
        // The accounting format shows zero as `$ -`.
        let currency = Currency::known(text.strip_suffix('-').or(text.strip_prefix('-'))?.trim())?;
        return Some(WrittenAmount {
            currency,
            whole: false,
            ..read_plain(b"0")?
        });
    };
    let last = text.rfind(|c: char| c.is_ascii_digit())? + 1;
    // The mark of `.50` belongs to the number, and that of `Fr.50` to the currency.
    if text[..first]
        .strip_suffix(['.', ','])
        .is_some_and(|before| !before.ends_with(char::is_alphabetic))
    {
        first -= 1;
    }
    let (before, after) = (&text[..first], &text[last..]);
    // In `12.-` the dash stands for no cents.
    let after = [".--", ",--", ".-", ",-"]
        .iter()
        .find_map(|cents| after.strip_prefix(cents))
        .unwrap_or(after);
    let mut written = read_number(&text[first..last], decimal)?;
    // One letter, as in `12,00 S`, is a direction only after cents: `12 C` could be anything.
    let after = match after.trim_start() {
        "S" | "D" if written.amount.parts().1 == 2 => "DR",
        "H" | "C" if written.amount.parts().1 == 2 => "CR",
        _ => after,
    };
    let (negative, currency) = read_surroundings(before, after)?;
    if written.mark == Mark::Either && ["JPY", "KRW"].contains(&currency.as_str()) {
        written = read_number(&text[first..last].replace(['.', ','], ""), decimal)?;
    }
    written.is_credit = after
        .split(' ')
        .any(|word| word.trim_end_matches('.').eq_ignore_ascii_case("cr"));
    written.whole &= matches!(before, "" | "-" | "+") && last == text.len();
    // Fixed-width exports pad amounts with zeros: `-000012.50` is no code.
    written.leading_zero &=
        written.mark == Mark::Absent || (before.is_empty() && !text[first..].starts_with("00"));
    written.amount = if negative {
        -written.amount
    } else {
        written.amount
    };
    Some(WrittenAmount {
        currency,
        ..written
    })
}

/// Typographic and full-width characters as their keyboard equivalents.
fn plain_character(character: char) -> Option<char> {
    match character {
        '−' | '–' | '‐' | '‑' => Some('-'),
        '’' | 'ʼ' => Some('\''),
        '\u{200e}' | '\u{200f}' => None,
        '\u{ff01}'..='\u{ffee}' => character.nfkc().next(),
        _ if character.is_whitespace() => Some(' '),
        _ => Some(character),
    }
}

/// The sign and currency around the digits: at most one of each, in any order.
fn read_surroundings(before: &str, after: &str) -> Option<(bool, Currency)> {
    let (mut negative, mut currency) = (None, None);
    let brackets = before.contains('(');
    if before.matches(['(', ')']).count() != usize::from(brackets)
        || after.matches(')').count() != usize::from(brackets)
    {
        return None;
    }
    let mut sign = |is_negative: bool| negative.replace(is_negative).is_none().then_some(());
    if brackets {
        sign(true)?;
    }
    for (side, bracket) in [(before, '('), (after, ')')] {
        for mark in side.matches(['-', '+']) {
            sign(mark == "-")?;
        }
        for word in side
            .split([' ', '-', '+', bracket])
            .filter(|word| !word.is_empty())
        {
            let is = |marks: &[&str]| {
                marks
                    .iter()
                    .any(|mark| word.trim_end_matches('.').eq_ignore_ascii_case(mark))
            };
            if bracket == ')' && is(&["dr", "db", "cr"]) {
                sign(!is(&["cr"]))?;
            } else {
                let named = Currency::known(word)?;
                currency = match currency {
                    None => Some(named),
                    Some(other) if named == other || named.can_mean(other) => Some(other),
                    Some(other) if other.can_mean(named) => Some(named),
                    Some(_) => return None,
                };
            }
        }
    }
    Some((negative == Some(true), currency.unwrap_or_default()))
}

/// Digits, grouping marks, a decimal mark and an exponent.
fn read_number(text: &str, decimal: Decimal) -> Option<WrittenAmount> {
    let (text, exponent) = match text.split_once(['e', 'E']) {
        // `12e3` is an ID; a spreadsheet writes `1.2E+04`.
        Some((number, power)) if power.starts_with(['+', '-']) || number.contains(['.', ',']) => {
            (number, Some(power.parse::<i8>().ok()?))
        }
        _ => (text, None),
    };
    let as_decimal = |at: usize| {
        Some((&text[..at], &text[at + 1..]))
            .filter(|(whole, _)| is_grouped(whole, text.as_bytes()[at]))
    };
    let (mark, (whole, fraction)) = match text.rfind(['.', ',']) {
        None => (Mark::Absent, is_grouped(text, 0).then_some((text, ""))?),
        Some(at) => {
            let last = Decimal::of(text.as_bytes()[at]);
            match (as_decimal(at), exponent.is_none() && is_grouped(text, 0)) {
                (Some(parts), true) => (
                    Mark::Either,
                    if last == decimal { parts } else { (text, "") },
                ),
                (Some(parts), false) => (Mark::Only(last), parts),
                (None, true) => (Mark::Only(last.other()), (text, "")),
                (None, false) => return None,
            }
        }
    };
    let digits = whole
        .bytes()
        .filter(u8::is_ascii_digit)
        .chain(fraction.bytes());
    if digits.clone().count() > MOST_DIGITS || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let units = digits.fold(0i128, |units, digit| units * 10 + i128::from(digit - b'0'));
    let amount = match fraction.len() as i32 - i32::from(exponent.unwrap_or(0)) {
        scale @ 0.. => Amount::new(
            units,
            u8::try_from(scale)
                .ok()
                .filter(|scale| *scale <= Amount::MOST_DECIMALS)?,
        ),
        scale => {
            let units = units.checked_mul(10i128.checked_pow(scale.unsigned_abs())?);
            Amount::new(
                units.filter(|units| *units < 10i128.pow(MOST_DIGITS as u32))?,
                0,
            )
        }
    };
    let leading_zero = whole.len() > 1 && whole.starts_with('0');
    let whole = exponent.is_none() && text.bytes().all(|byte| byte.is_ascii_digit());
    Some(WrittenAmount {
        amount,
        currency: Currency::UNSTATED,
        mark,
        leading_zero,
        whole,
        is_credit: false,
    })
}

/// Whether `whole` is digits, bare or grouped in the Western or Indian way by a mark other than `not`.
fn is_grouped(whole: &str, not: u8) -> bool {
    let Some(mark) = whole.bytes().find(|byte| !byte.is_ascii_digit()) else {
        return true;
    };
    if mark == not || !b".,' ".contains(&mark) || whole.starts_with('0') {
        return false;
    }
    let groups = || whole.as_bytes().split(|byte| *byte == mark);
    let fits = |size: usize| {
        let mut sizes = groups().map(<[u8]>::len);
        sizes
            .next()
            .is_some_and(|first| (1..=size).contains(&first))
            && sizes.next_back() == Some(3)
            && sizes.all(|n| n == size)
    };
    groups().flatten().all(u8::is_ascii_digit) && (fits(3) || (mark == b',' && fits(2)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_notation_gives_its_value() {
        #[rustfmt::skip]
        let cases = [
            ("1,234.50", "1234.50"), ("1.234,50", "1234.50"), ("1 234,50", "1234.50"), ("1\u{202f}234,5", "1234.5"),
            ("1'234.50", "1234.50"), ("1’234", "1234"), ("1,23,456.00", "123456.00"), ("(12.00)", "-12.00"),
            ("12.00-", "-12.00"), ("12.00 DR", "-12.00"), ("12.00Cr", "12.00"), ("−12", "-12"), ("+ £1,100.00", "1100.00 GBP"),
            ("($1,234.50)", "-1234.50 $"), ("$(5)", "-5 $"), ("-2.500,00 €", "-2500.00 EUR"), ("CNY 1.99", "1.99 CNY"),
            ("40,00- CHF", "-40.00 CHF"), ("US$ -3", "-3 USD"), ("$5 CAD", "5 CAD"), (".5", "0.5"), ("Fr.50", "50 Fr"),
            ("12.-", "12"), ("0,125", "0.125"), ("1234,567", "1234.567"), ("1.234.567", "1234567"), ("-1.2345E+03", "-1234.5"),
            ("1e-05", "0.00001"), ("１２．５", "12.5"), ("1 234.567", "1234.567"), ("$ -", "0 $"), ("12,00 S", "-12.00"), ("1,234円", "1234 JPY"),
        ];
        for (cell, want) in cases {
            for decimal in [Decimal::Point, Decimal::Comma] {
                let got = read_amount(cell.as_bytes(), decimal)
                    .unwrap_or_else(|| panic!("{cell} was not read"));
                assert_eq!(
                    format!("{} {}", got.amount, got.currency).trim_end(),
                    want,
                    "{cell}"
                );
            }
        }
    }

    #[test]
    fn other_text_is_no_amount() {
        #[rustfmt::skip]
        let cells = [
            "", "-", "12e3", "1,2,3", "12.03.2026", "10.0.0.1", "--5", "(5", "5)", "(-5)", "5 apples", "INV-77", "R1", "1-2",
            "12:30", "5%", "1.234,567.8", "#REF!", "€5 USD", "1 2", "0171 123", "DR5",
        ];
        for cell in cells {
            assert!(
                read_amount(cell.as_bytes(), Decimal::Point).is_none(),
                "{cell}"
            );
        }
    }

    #[test]
    fn three_digits_after_one_mark_go_by_the_column() {
        let read = |decimal| read_amount(b"-4.000", decimal).unwrap();
        assert_eq!(read(Decimal::Point).mark, Mark::Either);
        assert_eq!(read(Decimal::Point).amount.to_string(), "-4.000");
        assert_eq!(read(Decimal::Comma).amount.to_string(), "-4000");
    }

    #[test]
    fn the_quick_reader_agrees_with_the_full_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut quick = 0;
        for _ in 0..100_000 {
            let cell: Vec<u8> = (0..random.usize(..9))
                .map(|_| b"0011234599.,- (e"[random.usize(..16)])
                .collect();
            let full = read_any(&cell, Decimal::Point);
            if let Some(plain) = read_plain(&cell) {
                quick += 1;
                assert_eq!(
                    format!("{:?}", Some(plain)),
                    format!("{full:?}"),
                    "{}",
                    cell.escape_ascii()
                );
            }
        }
        assert!(quick > 10_000);
    }

    #[test]
    fn the_reader_of_cents_agrees_with_the_full_one() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..100_000 {
            let cents = random.i64(..) >> random.u32(8..64);
            let mut text = format!("{:9>16}{}", "-", Amount::new(cents.into(), 2)).into_bytes();
            let is_spoilt = random.bool();
            if is_spoilt {
                let at = random.usize(16..text.len());
                text[at] = b"0-.,:/ \xff"[random.usize(..8)];
            }
            let got = read_cents(&text[16..], text.last_chunk().unwrap(), Decimal::Point);
            let want = read_any(&text[16..], Decimal::Point)
                .filter(|written| !written.leading_zero)
                .and_then(|written| written.amount.units_at(2));
            assert!(
                got.map_or(is_spoilt || cents.abs() >= 10i64.pow(15), |got| Some(
                    got.into()
                ) == want),
                "{}",
                text.escape_ascii()
            );
        }
    }
}
