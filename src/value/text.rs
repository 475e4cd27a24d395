//! The rules by which two texts are the same.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::bytes::{byte_table, has_byte};
pub use super::bytes::{is_ascii, sort_prefix as digits};
use super::uri;
pub use super::web_address::without_web_trimmings;
use crate::options::{Declaration, Rule};

/// Differences that do not count. Outer spaces and the Unicode form never do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TextRules {
    /// `ab` is `AB`.
    pub ignore_case: bool,
    /// `007` is `7`.
    pub ignore_zeros: bool,
    /// URIs that RFC 3986 calls equivalent are the same.
    pub uri: bool,
}

impl TextRules {
    #[deny(unused_variables)]
    pub(crate) fn declare(&mut self) -> Vec<Declaration<'_>> {
        let TextRules {
            ignore_case,
            ignore_zeros,
            uri,
        } = self;
        vec![
            Declaration {
                flag: "ignore-case",
                value_name: "",
                help: "Take \"ab\" and \"AB\" as the same",
                rule: Rule::IfSet {
                    label: "Taken as the same",
                    words: "upper and lower case",
                },
                field: Box::new(ignore_case),
            },
            Declaration {
                flag: "ignore-zeros",
                value_name: "",
                help: "Take \"007\" and \"7\" as the same",
                rule: Rule::IfSet {
                    label: "Taken as the same",
                    words: "with and without leading zeros",
                },
                field: Box::new(ignore_zeros),
            },
            Declaration {
                flag: "uri",
                value_name: "",
                help: "Take URIs as the same where RFC 3986 does",
                rule: Rule::IfSet {
                    label: "Taken as the same",
                    words: "equivalent URIs",
                },
                field: Box::new(uri),
            },
        ]
    }

    /// Returns the spelling that a trimmed text shares with all texts that equal it by these rules.
    ///
    /// The result is a part of `text` where that is possible, and is otherwise built in `scratch`.
    #[inline]
    pub(crate) fn normalise<'a>(&self, text: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
        if *self == TextRules::default() && is_ascii(text) {
            text
        } else {
            self.normalise_fully(text, scratch)
        }
    }

    fn normalise_fully<'a>(&self, mut text: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
        if self.ignore_zeros {
            text = without_leading_zeros(text);
        }
        let mut text = Cow::Borrowed(text);
        if self.uri
            && let Some(normal) = uri::normalise(&text)
        {
            text = Cow::Owned(normal);
        }
        if !text.is_ascii() {
            if self.ignore_case {
                text = Cow::Owned(fold_case(&text));
            }
            if let Some(composed) = compose(&text) {
                text = Cow::Owned(composed);
            }
        }
        if let Cow::Borrowed(unchanged) = text
            && !self.ignore_case
        {
            return unchanged;
        }
        scratch.clear();
        scratch.extend_from_slice(&text);
        if self.ignore_case {
            scratch.make_ascii_lowercase();
        }
        scratch
    }
}

/// Drops the zeros that stand before a digit or a letter, so that `0` and `0.5` keep theirs.
#[inline]
pub(super) fn without_leading_zeros(mut text: &[u8]) -> &[u8] {
    while let [b'0', next, ..] = text
        && next.is_ascii_alphanumeric()
    {
        text = &text[1..];
    }
    text
}

/// Returns the text in lower case. Going through upper case makes `ß` equal to `SS`, and a final
/// sigma equal to an ordinary one.
fn fold_case(text: &[u8]) -> Vec<u8> {
    let upper = String::from_utf8_lossy(text).to_uppercase();
    let lower: String = upper.chars().flat_map(char::to_lowercase).collect();
    lower.into_bytes()
}

/// Returns the text in Unicode's composed form (NFC), or `None` if it is plainly in it already.
fn compose(text: &[u8]) -> Option<Vec<u8>> {
    if is_plain_script(text) {
        return None;
    }
    let text = String::from_utf8_lossy(text);
    if is_nfc_quick(text.chars()) == IsNormalized::Yes {
        return None;
    }
    Some(text.nfc().collect::<String>().into_bytes())
}

/// Returns whether a character shows as nothing, or as a gap.
pub fn is_invisible(character: char) -> bool {
    match character {
        // Padding, the end-of-file mark of DOS, the soft hyphen and the byte order mark.
        '\0' | '\u{1a}' | '\u{ad}' | '\u{feff}' => true,
        // Zero-width spaces and joiners, and the marks that set the direction of text.
        '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => true,
        _ => character.is_whitespace(),
    }
}

/// Returns whether a byte starts a letter or a digit, or some other character that is not
/// invisible. Left out are 0xC2, 0xE1 to 0xE3, and 0xEF, which start the invisible ones.
#[inline]
pub fn starts_visible(byte: u8) -> bool {
    static STARTS: [bool; 256] =
        byte_table!(b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | 0xC3..=0xE0 | 0xE4..=0xEE);
    STARTS[usize::from(byte)]
}

/// Returns the text without the spaces and other invisible characters at its ends.
#[inline]
pub fn trim(text: &[u8]) -> &[u8] {
    match text {
        // Most cells start and end with visible ASCII, and need no decoding.
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => trim_fully(text),
    }
}

fn trim_fully(text: &[u8]) -> &[u8] {
    let text = text.trim_ascii();
    let is_visible = |byte: &u8| byte.is_ascii_graphic() || starts_visible(*byte);
    let last_start = text.iter().rfind(|byte| !matches!(byte, 0x80..=0xBF));
    if text.first().is_some_and(is_visible) && last_start.is_some_and(is_visible) {
        return text;
    }
    match simdutf8::basic::from_utf8(text) {
        Ok(text) => text.trim_matches(is_invisible).as_bytes(),
        Err(_) => text,
    }
}

/// Returns whether a trimmed cell is empty, or holds a dash that stands for nothing.
#[inline]
pub fn is_nothing(cell: &[u8]) -> bool {
    const EN_DASH: &[u8] = "–".as_bytes();
    const EM_DASH: &[u8] = "—".as_bytes();
    matches!(cell, b"" | b"-" | b"--" | b"---" | EN_DASH | EM_DASH)
}

/// Returns whether UTF-8 text keeps to ASCII and to those parts of other scripts in which no
/// character is invisible, combines with another or has a second form.
#[inline]
pub fn is_plain_script(text: &[u8]) -> bool {
    // The first byte of a character tells which part of Unicode it is from.
    !has_byte(text, |lanes| {
        let plain = lanes.within(0x00, 0xBF) // ASCII, and the later bytes of any character
            | lanes.within(0xC3, 0xCB) // Latin letters with accents
            | lanes.within(0xD0, 0xD1) // Cyrillic
            | lanes.within(0xE4, 0xE9) // Chinese
            | lanes.within(0xEB, 0xEC); // Korean
        !plain
    })
}

/// Returns a column's name without its case, spaces, underscores and Unicode form.
pub fn fold_name(name: &str) -> String {
    name.to_lowercase()
        .nfc()
        .filter(|character| !is_invisible(*character) && *character != '_')
        .collect()
}

#[cfg(test)]
mod tests {
    use unicode_normalization::char::canonical_combining_class;

    use super::*;

    fn same(rules: TextRules, left: &str, right: &str) -> bool {
        rules.normalise(trim(left.as_bytes()), &mut Vec::new())
            == rules.normalise(trim(right.as_bytes()), &mut Vec::new())
    }

    #[test]
    fn only_outer_spaces_and_unicode_form_are_ignored_unasked() {
        let rules = TextRules::default();
        assert!(same(rules, "\u{a0} Zoe\u{308}\t", "Zoë"));
        assert!(!same(rules, "a b", "a  b"));
        assert!(!same(rules, "a", "A"));
        assert!(!same(rules, "007", "7"));
    }

    #[test]
    fn case_and_zeros_are_ignored_when_asked() {
        let rules = TextRules {
            ignore_case: true,
            ignore_zeros: true,
            uri: false,
        };
        assert!(same(rules, "STRASSE", "Straße"));
        assert!(same(rules, "ÉA", "e\u{301}a"));
        assert!(same(rules, "000", "0"));
        assert!(same(rules, "007", "7"));
        assert!(!same(rules, "0.5", ".5"));
        assert!(!same(rules, "70", "7"));
    }

    #[test]
    fn no_character_of_a_plain_script_needs_trimming_or_composing() {
        for character in '\u{80}'..=char::MAX {
            let text = character.to_string();
            if is_plain_script(text.as_bytes()) {
                assert!(!is_invisible(character), "{text:?}");
                assert_eq!(is_nfc_quick(text.chars()), IsNormalized::Yes, "{text:?}");
                assert_eq!(canonical_combining_class(character), 0, "{text:?}");
            }
        }
    }
}
