//! Keeps a user's text from acting as a formula or a control code.

use std::borrow::Cow;

use crate::value::text::{is_nothing, trim};
use crate::value::{Decimal, read_amount};

/// Whether a spreadsheet would run this cell. A signed amount is only a number.
#[inline]
pub fn is_formula(cell: &[u8]) -> bool {
    let cell = trim(cell);
    matches!(cell, [b'=' | b'+' | b'-' | b'@', _, ..])
        && !is_nothing(cell)
        && read_amount(cell, Decimal::Point).is_none()
}

/// The text with each control code as its visible symbol, so that a terminal only shows it. Tabs
/// and line breaks stay, but not a lone carriage return, which would overwrite its line.
pub fn visible(text: &str) -> Cow<'_, str> {
    let is_code = |character: char| {
        (character.is_control() && !matches!(character, '\t' | '\n'))
            || matches!(character, '\u{202d}' | '\u{202e}')
    };
    if !text.contains(is_code) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for (at, character) in text.char_indices() {
        match character {
            _ if !is_code(character) || text[at..].starts_with("\r\n") => shown.push(character),
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + u32::from(character))),
            _ => shown.extend(character.escape_unicode()),
        }
    }
    Cow::Owned(shown)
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
    fn control_codes_become_visible() {
        assert_eq!(visible("\x1b[2Ja\rb\r\n\u{9b}\t"), "␛[2Ja␍b\r\n\\u{9b}\t");
    }
}
