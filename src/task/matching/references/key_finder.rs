//! Finds what might be a reference in a row's texts.
//!
//! The *core* of a reference is what is left without letters before it and leading zeros, so that
//! `INV-0042`, `inv0042` and `/RFB/0042/` have one key.

use super::key::{
    CHEQUE_FLAG, INVOICE_FLAG, LISTED_FLAG, OWN_FLAG, ReferenceKey, WHOLE_FLAG, read_keys,
};
use crate::task::matching::hashes::{long_hash, short_hash};
use crate::task::matching::item::{NO_DAY, REFERENCE_TEXT};
use crate::value::bytes::{byte_table, has_digit, is_digits, sort_prefix};
use crate::value::{date_of_day, month_number};

/// Shorter numbers are days, counts and house numbers.
const LEAST_DIGITS: usize = 3;
/// One payment may name this many invoices.
const MOST_KEYS: usize = 1000;
/// A longer word is no reference that anyone has typed.
const MOST_WORD_BYTES: usize = 64;
/// A number is a date if it reads as one within about this many days of its row's.
const MOST_DAYS_TO_DATE: i32 = 62;
/// What ends a word of a text. Hyphens, slashes and dots are common within references.
static ENDS_WORD: [bool; 256] =
    byte_table!(b' ' | b'\t' | b'\r' | b'\n' | b';' | b':' | b'(' | b')' | b'#' | b'"');
/// What the number of a cheque, of an invoice and of any other document may stand after.
const CHEQUE_LABELS: [&[u8]; 6] = [b"cheque", b"check", b"chq", b"chk", b"ck", b"scheck"];
const INVOICE_LABELS: [&[u8]; 5] = [b"invoice", b"inv", b"rechnung", b"facture", b"factura"];
const OTHER_LABELS: [&[u8]; 4] = [b"ref", b"no", b"nr", b"order"];

/// Puts the keys of a row's texts in `out`. `source` is the position of the row's side.
pub fn write_keys<'t>(
    texts: impl Iterator<Item = &'t [u8]>,
    source: usize,
    day: i32,
    out: &mut Vec<u8>,
) {
    out.clear();
    let mut finder = KeyFinder {
        out,
        source,
        day,
        text: 0,
        label: &[],
        cores: 0,
        prefix: 0,
    };
    for (position, text) in texts.enumerate() {
        finder.text = position;
        finder.read_text(text);
    }
}

struct KeyFinder<'o, 't> {
    out: &'o mut Vec<u8>,
    source: usize,
    day: i32,
    /// The position of the text that is being read.
    text: usize,
    /// The letters that came last, such as `INV` or `Cheque`.
    label: &'t [u8],
    /// How many cores the text has had.
    cores: usize,
    /// As [`ReferenceKey::prefix`].
    prefix: u8,
}

impl<'t> KeyFinder<'_, 't> {
    fn read_text(&mut self, text: &'t [u8]) {
        let start = self.out.len();
        self.cores = 0;
        self.prefix = prefix_of_id(text);
        if self.text == REFERENCE_TEXT && !text.is_empty() {
            self.label = &text[..letters_at_start(text)];
            self.add(text, WHOLE_FLAG, 0);
        }
        self.label = &[];
        if !has_digit(text) {
            return;
        }
        for word in text.split(|byte| ENDS_WORD[usize::from(*byte)]) {
            self.read_word(word);
        }
        if self.cores > 1 {
            for key in self.out[start..].chunks_exact_mut(ReferenceKey::BYTES) {
                key[ReferenceKey::BYTES - 1] |= LISTED_FLAG;
            }
        }
    }

    fn read_word(&mut self, word: &'t [u8]) {
        if is_amount(word) {
            return;
        }
        let cores_before = self.cores;
        let mut numbers = 0;
        for token in word.split(|byte| !byte.is_ascii_alphanumeric()) {
            let (letters, rest) = token.split_at(letters_at_start(token));
            if !letters.is_empty() {
                self.label = letters;
            }
            if !rest.is_empty() {
                numbers += 1;
                self.read_number(rest);
            }
        }
        let has_core = self.cores > cores_before;
        if numbers == 0 || word.len() > MOST_WORD_BYTES {
            return;
        }
        if has_core && numbers > 1 {
            // `2026-0042` is also written `20260042`.
            let first_digit = word.iter().position(|byte| matches!(byte, b'1'..=b'9'));
            self.add(&word[first_digit.unwrap_or(0)..], 0, 0);
        } else if !has_core && self.text != REFERENCE_TEXT {
            for part in word.split(|byte| *byte == b',') {
                if part.iter().any(u8::is_ascii_alphabetic) && part.iter().any(u8::is_ascii_digit) {
                    self.add(part, WHOLE_FLAG, 0);
                }
            }
        }
    }

    /// Takes a token from its first digit on.
    fn read_number(&mut self, number: &[u8]) {
        let digits = number.iter().take_while(|byte| byte.is_ascii_digit());
        let (digits, ending) = number.split_at(digits.count());
        let letters = &ending[..letters_at_start(ending)];
        let written = if letters.len() == ending.len() {
            if self.is_year(digits) || self.is_date(digits) {
                return;
            }
            digits
        } else {
            let is_date = digits.len() <= 2
                && str::from_utf8(letters).is_ok_and(|word| month_number(word).is_some());
            if is_date {
                return;
            }
            number
        };
        let zeros = written.iter().take_while(|byte| **byte == b'0').count();
        let digit_count = digits.len()
            + written[digits.len()..]
                .iter()
                .filter(|byte| byte.is_ascii_digit())
                .count();
        if digit_count >= LEAST_DIGITS && zeros < written.len() {
            self.cores += 1;
            self.add(&written[zeros..], 0, written.len());
        }
    }

    fn is_year(&self, digits: &[u8]) -> bool {
        if digits.len() != 4 || !digits.starts_with(b"20") || self.day == NO_DAY {
            return false;
        }
        let is_near = value_of(digits).abs_diff(date_of_day(self.day).year().into()) <= 1;
        is_near
            && ![&CHEQUE_LABELS[..], &INVOICE_LABELS, &OTHER_LABELS]
                .iter()
                .any(|labels| self.follows(labels))
    }

    fn follows(&self, labels: &[&[u8]]) -> bool {
        labels
            .iter()
            .any(|label| label.eq_ignore_ascii_case(self.label))
    }

    /// Returns whether six or eight digits read as a day near the row's, in any usual order.
    fn is_date(&self, digits: &[u8]) -> bool {
        if !matches!(digits.len(), 6 | 8) || self.day == NO_DAY {
            return false;
        }
        let own = date_of_day(self.day);
        let rough_day = |year: i32, month: i32, day: i32| year * 372 + month * 31 + day;
        let own_day = rough_day(own.year().into(), own.month().into(), own.day().into());
        let is_near = |year: &[u8], month: &[u8], day: &[u8]| {
            let century = if year.len() == 2 { 2000 } else { 0 };
            let [year, month, day] = [year, month, day].map(value_of);
            (1..=12).contains(&month)
                && (1..=31).contains(&day)
                && (rough_day(century + year, month, day) - own_day).abs() <= MOST_DAYS_TO_DATE
        };
        let (first_year, month_and_day) = digits.split_at(digits.len() - 4);
        is_near(first_year, &month_and_day[..2], &month_and_day[2..])
            || is_near(&digits[4..], &digits[2..4], &digits[..2])
            || is_near(&digits[4..], &digits[..2], &digits[2..4])
            || (digits.len() == 6 && is_near(&digits[..4], &digits[4..], b"15"))
    }

    /// Adds a key, unless the row has it already. Case and punctuation do not count.
    fn add(&mut self, written: &[u8], mut flags: u8, digits: usize) {
        if self.text == REFERENCE_TEXT {
            flags |= OWN_FLAG;
        }
        if self.follows(&CHEQUE_LABELS) {
            flags |= CHEQUE_FLAG;
        } else if self.follows(&INVOICE_LABELS) {
            flags |= INVOICE_FLAG;
        }
        let is_number = is_digits(written);
        let key = ReferenceKey {
            digits: if is_number { written.len() as u8 } else { 0 },
            text: self.text as u8,
            prefix: self.prefix,
            hash: hash_of_letters(written),
            form: short_hash((
                self.source,
                self.text,
                flags,
                digits,
                hash_of_letters(self.label),
            )) as u16,
            flags,
        };
        let same = read_keys(self.out).position(|other| other.hash == key.hash);
        match same {
            Some(position) if key.is_own_reference() => {
                let stored = &mut self.out[position * ReferenceKey::BYTES..];
                stored[..ReferenceKey::BYTES].copy_from_slice(&key.to_bytes());
            }
            None if self.out.len() < MOST_KEYS * ReferenceKey::BYTES => {
                self.out.extend(key.to_bytes());
            }
            _ => {}
        }
    }
}

fn hash_of_letters(written: &[u8]) -> u64 {
    // The usual key is a number, of which no byte is left out or changed.
    if is_digits(written) {
        let (words, rest) = written[..written.len().saturating_sub(1)].as_chunks();
        let hash = words.iter().fold(0u64, |hash, word| {
            long_hash((hash, u64::from_be_bytes(*word)))
        });
        let last_bytes = written.len().min(rest.len() + 1);
        let last = sort_prefix(written, 8 * words.len()).unbounded_shr(64 - 8 * last_bytes as u32);
        return long_hash((hash, last));
    }
    let mut hash = 0;
    let mut pending = 0u64;
    for byte in written {
        if byte.is_ascii_alphanumeric() || !byte.is_ascii() {
            if pending >> 56 != 0 {
                hash = long_hash((hash, pending));
                pending = 0;
            }
            pending = pending << 8 | u64::from(byte.to_ascii_lowercase());
        }
    }
    long_hash((hash, pending))
}

fn prefix_of_id(text: &[u8]) -> u8 {
    let (letters, rest) = text.split_at(letters_at_start(text));
    let digits = rest.strip_prefix(b"-").unwrap_or(rest);
    if letters.is_empty() || digits.is_empty() || !is_digits(digits) {
        return 0;
    }
    (hash_of_letters(letters) as u8).max(1)
}

fn letters_at_start(text: &[u8]) -> usize {
    text.iter()
        .take_while(|byte| byte.is_ascii_alphabetic())
        .count()
}

fn value_of(digits: &[u8]) -> i32 {
    digits
        .iter()
        .fold(0, |value, digit| value * 10 + i32::from(digit - b'0'))
}

/// Returns whether a word is an amount with two decimals, such as `EUR1,234.50`.
fn is_amount(word: &[u8]) -> bool {
    let word = word.strip_suffix(b",").unwrap_or(word);
    let [whole @ .., b'.' | b',', b'0'..=b'9', b'0'..=b'9'] = word else {
        return false;
    };
    let mut digits = whole.iter().skip_while(|byte| !byte.is_ascii_digit());
    whole.last().is_some_and(u8::is_ascii_digit)
        && digits.all(|byte| byte.is_ascii_digit() || b".,'".contains(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_has_the_same_hash_with_and_without_punctuation() {
        let digits = "1234567890123456789012345";
        for length in 0..=digits.len() {
            let number = &digits[..length];
            assert_eq!(
                hash_of_letters(number.as_bytes()),
                hash_of_letters(format!("-{number}").as_bytes())
            );
        }
    }
}
