//! Reads an amount in any notation: a number, with a sign and a currency around it.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::number::read_number;
use super::{Decimal, Mark, WrittenAmount};
use crate::value::{Amount, Currency};

/// No amount is longer than this, even with group marks, a sign and a currency.
const MAX_CELL_BYTES: usize = 80;

/// These currencies have no minor unit, so in `1,234 JPY` the mark can only separate thousands.
const CURRENCIES_WITHOUT_DECIMALS: [&str; 2] = ["JPY", "KRW"];

/// Reads a trimmed cell. `decimal` matters only if the cell can be read either way.
pub(super) fn read(cell: &[u8], decimal: Decimal) -> Option<WrittenAmount> {
    if !could_be_amount(cell) {
        return None;
    }
    let text = to_keyboard_text(str::from_utf8(cell).ok()?);
    let Some(parts) = CellParts::split(&text) else {
        return read_accounting_zero(&text);
    };
    let mut written = read_number(parts.number, decimal)?;
    let suffix = standard_suffix(parts.suffix, written.amount);
    let affixes = Affixes::read(parts.prefix, suffix)?;
    let currency = affixes.currency.unwrap_or(Currency::UNSTATED);
    if written.mark == Mark::Either && CURRENCIES_WITHOUT_DECIMALS.contains(&currency.as_str()) {
        written = read_number(&parts.number.replace(['.', ','], ""), decimal)?;
    }

    written.currency = currency;
    written.is_credit = suffix.split(' ').any(is_credit_word);
    if affixes.sign == Some(Sign::Minus) {
        written.amount = -written.amount;
    }
    if !matches!(parts.prefix, "" | "-" | "+") || !parts.suffix.is_empty() {
        written.whole = false;
    }
    // Fixed-width exports pad amounts with zeros, so `-000012.50` is not a code.
    let looks_padded = !parts.prefix.is_empty() || parts.number.starts_with("00");
    if written.mark != Mark::Absent && looks_padded {
        written.leading_zero = false;
    }
    Some(written)
}

/// Rules out most text cheaply, before it is decoded and taken apart.
fn could_be_amount(cell: &[u8]) -> bool {
    if cell.len() > MAX_CELL_BYTES {
        return false;
    }

    // Text beyond ASCII may hold full-width digits, so it has to be decoded.
    !cell.is_ascii() || cell.iter().any(|byte| matches!(byte, b'0'..=b'9' | b'-'))
}

/// Replaces typographic and full-width characters with those on a keyboard.
fn to_keyboard_text(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.chars().filter_map(to_keyboard_character).collect())
}

fn to_keyboard_character(character: char) -> Option<char> {
    match character {
        '−' | '–' | '‐' | '‑' => Some('-'),
        '’' | 'ʼ' => Some('\''),
        // The left-to-right and right-to-left marks only affect how the text is shown.
        '\u{200e}' | '\u{200f}' => None,
        // Full-width and half-width forms.
        '\u{ff01}'..='\u{ffee}' => character.nfkc().next(),
        _ if character.is_whitespace() => Some(' '),
        _ => Some(character),
    }
}

/// Reads `$ -`, which is how a spreadsheet's accounting format shows zero.
fn read_accounting_zero(text: &str) -> Option<WrittenAmount> {
    let currency = text.strip_suffix('-').or(text.strip_prefix('-'))?;
    Some(WrittenAmount {
        amount: Amount::ZERO,
        currency: Currency::known(currency.trim())?,
        mark: Mark::Absent,
        leading_zero: false,
        whole: false,
        is_credit: false,
    })
}

/// A cell, cut before its first digit and after its last.
struct CellParts<'a> {
    prefix: &'a str,
    number: &'a str,
    suffix: &'a str,
}

impl CellParts<'_> {
    /// Returns `None` if the text has no digit.
    fn split(text: &str) -> Option<CellParts<'_>> {
        let mut start = text.find(|character: char| character.is_ascii_digit())?;
        let end = text.rfind(|character: char| character.is_ascii_digit())? + 1;
        // The mark of `.50` belongs to the number, and that of `Fr.50` to the currency.
        if let Some(before_mark) = text[..start].strip_suffix(['.', ','])
            && !before_mark.ends_with(char::is_alphabetic)
        {
            start -= 1;
        }
        Some(CellParts {
            prefix: &text[..start],
            number: &text[start..end],
            suffix: &text[end..],
        })
    }
}

/// Rewrites the regional endings of an amount as ones that [`Affixes`] understands.
fn standard_suffix(suffix: &str, amount: Amount) -> &str {
    // In `12.-` the dash stands for "no cents", and is not a minus sign.
    let suffix = [".--", ",--", ".-", ",-"]
        .iter()
        .find_map(|no_cents| suffix.strip_prefix(no_cents))
        .unwrap_or(suffix);
    // A single letter is a direction only after cents: `12 C` could be anything.
    if amount.scale() != 2 {
        return suffix;
    }
    // `S` and `H` are the German Soll and Haben, and `OD` is an overdraft.
    match suffix.trim_start() {
        "S" | "D" | "OD" => "DR",
        "H" | "C" => "CR",
        _ => suffix,
    }
}

fn is_credit_word(word: &str) -> bool {
    word.trim_end_matches('.').eq_ignore_ascii_case("cr")
}

fn is_debit_word(word: &str) -> bool {
    let word = word.trim_end_matches('.');
    word.eq_ignore_ascii_case("dr") || word.eq_ignore_ascii_case("db")
}

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Plus,
    Minus,
}

/// The sign and the currency that stand around a number, in any order.
#[derive(Default)]
struct Affixes {
    sign: Option<Sign>,
    currency: Option<Currency>,
}

impl Affixes {
    /// Returns `None` if there is an unknown word, a second sign or a second currency.
    fn read(prefix: &str, suffix: &str) -> Option<Affixes> {
        let mut affixes = Affixes::default();

        // Accountants write a negative amount in one pair of brackets.
        let opening_brackets = prefix.matches('(').count();
        let closing_brackets = suffix.matches(')').count();
        if prefix.contains(')') || opening_brackets != closing_brackets || opening_brackets > 1 {
            return None;
        }
        if opening_brackets == 1 {
            affixes.add_sign(Sign::Minus)?;
        }

        for byte in prefix.bytes().chain(suffix.bytes()) {
            match byte {
                b'+' => affixes.add_sign(Sign::Plus)?,
                b'-' => affixes.add_sign(Sign::Minus)?,
                _ => {}
            }
        }
        for word in words(prefix, '(') {
            affixes.add_currency(Currency::known(word)?)?;
        }
        for word in words(suffix, ')') {
            if is_credit_word(word) {
                affixes.add_sign(Sign::Plus)?;
            } else if is_debit_word(word) {
                affixes.add_sign(Sign::Minus)?;
            } else {
                affixes.add_currency(Currency::known(word)?)?;
            }
        }
        Some(affixes)
    }

    /// Returns `None` if there already is a sign, as in `--5` or `(-5)`.
    fn add_sign(&mut self, sign: Sign) -> Option<()> {
        if self.sign.is_some() {
            return None;
        }
        self.sign = Some(sign);
        Some(())
    }

    /// Keeps the more exact of two names for one currency, as in `$5 CAD`. Returns `None` if they
    /// are different currencies.
    fn add_currency(&mut self, currency: Currency) -> Option<()> {
        match self.currency {
            None => self.currency = Some(currency),
            Some(earlier) if currency == earlier || currency.can_mean(earlier) => {}
            Some(earlier) if earlier.can_mean(currency) => self.currency = Some(currency),
            Some(_) => return None,
        }
        Some(())
    }
}

/// Returns what stands between the spaces, the signs and the bracket of a prefix or a suffix.
fn words(affix: &str, bracket: char) -> impl Iterator<Item = &str> {
    affix
        .split([' ', '-', '+', bracket])
        .filter(|word| !word.is_empty())
}
