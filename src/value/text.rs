//! The rules by which two texts are the same.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::uri;

/// Differences that do not count. Outer spaces and the Unicode form never do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TextRules {
    /// `ab` is `AB`.
    pub ignore_case: bool,
    /// `007` is `7`.
    pub ignore_zeros: bool,
    /// URIs that RFC 3986 calls equivalent are the same.
    pub uri: bool,
}

impl TextRules {
    /// The spelling that a trimmed text shares with its equals: a part of it, or built in `scratch`.
    #[inline]
    pub(crate) fn normalise<'a>(&self, text: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
        if *self == TextRules::default() && text.is_ascii() { text } else { self.normalise_fully(text, scratch) }
    }

    fn normalise_fully<'a>(&self, mut text: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
        if self.ignore_zeros {
            while let [b'0', next, ..] = text
                && next.is_ascii_alphanumeric()
            {
                text = &text[1..];
            }
        }
        let mut text = Cow::Borrowed(text);
        if self.uri
            && let Some(normal) = uri::normalise(&text)
        {
            text = Cow::Owned(normal);
        }
        let ascii = text.is_ascii();
        if !ascii && self.ignore_case {
            // Through upper case, so that `ß` meets `SS` and a final sigma its plain form.
            text = Cow::Owned(
                String::from_utf8_lossy(&text)
                    .to_uppercase()
                    .chars()
                    .flat_map(char::to_lowercase)
                    .collect::<String>()
                    .into(),
            );
        }
        // Combining marks start at U+0300, whose first byte is 0xCC.
        if !ascii && text.iter().any(|byte| *byte >= 0xCC) {
            let unicode = String::from_utf8_lossy(&text);
            if is_nfc_quick(unicode.chars()) != IsNormalized::Yes {
                text = Cow::Owned(unicode.nfc().collect::<String>().into());
            }
        }
        match text {
            Cow::Borrowed(text) if !self.ignore_case => text,
            _ => {
                scratch.clear();
                scratch.extend_from_slice(&text);
                if self.ignore_case {
                    scratch.make_ascii_lowercase();
                }
                scratch
            }
        }
    }
}

/// Whether a character shows as nothing, or as a gap.
pub fn is_invisible(character: char) -> bool {
    character.is_whitespace()
        || matches!(character, '\0' | '\u{1a}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// The text without outer spaces, visible or not.
#[inline]
pub fn trim(text: &[u8]) -> &[u8] {
    match text {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => trim_fully(text),
    }
}

fn trim_fully(text: &[u8]) -> &[u8] {
    let text = text.trim_ascii();
    simdutf8::basic::from_utf8(text).map_or(text, |text| text.trim_matches(is_invisible).as_bytes())
}

/// Whether a trimmed cell is empty, or holds the dash that stands for nothing.
#[inline]
pub fn is_nothing(cell: &[u8]) -> bool {
    matches!(cell, b"" | b"-" | b"--" | b"---" | b"\xe2\x80\x93" | b"\xe2\x80\x94")
}

/// Eight bytes of a key from `depth` on, padded with zeros, as a number of the same order.
#[inline]
pub fn digits(key: &[u8], depth: usize) -> u64 {
    let rest = key.get(depth..).unwrap_or_default();
    match rest.first_chunk() {
        Some(eight) => u64::from_be_bytes(*eight),
        None => rest.iter().enumerate().fold(0, |digits, (at, byte)| digits | u64::from(*byte) << (56 - 8 * at)),
    }
}

/// A web address without `http://` or `https://`, `www.` and trailing slashes.
pub fn without_web_trimmings(mut text: &[u8]) -> &[u8] {
    for start in [&b"https://"[..], b"http://", b"www."] {
        text = text
            .split_at_checked(start.len())
            .filter(|(own, _)| own.eq_ignore_ascii_case(start))
            .map_or(text, |(_, rest)| rest);
    }
    &text[..text.iter().rposition(|byte| *byte != b'/').map_or(text.len(), |last| last + 1)]
}

/// A column's name without case, spacing or Unicode form.
pub fn fold_name(name: &str) -> String {
    name.to_lowercase().nfc().filter(|character| !is_invisible(*character) && *character != '_').collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(rules: TextRules, a: &str, b: &str) -> bool {
        rules.normalise(trim(a.as_bytes()), &mut Vec::new()) == rules.normalise(trim(b.as_bytes()), &mut Vec::new())
    }

    #[test]
    fn only_outer_spaces_and_unicode_form_are_ignored_unasked() {
        let rules = TextRules::default();
        assert!(same(rules, "\u{a0} Zoe\u{308}\t", "Zoë"));
        assert!(!same(rules, "a b", "a  b") && !same(rules, "a", "A") && !same(rules, "007", "7"));
    }

    #[test]
    fn case_and_zeros_are_ignored_when_asked() {
        let rules = TextRules { ignore_case: true, ignore_zeros: true, uri: false };
        assert!(same(rules, "STRASSE", "Straße") && same(rules, "ÉA", "e\u{301}a") && same(rules, "000", "0"));
        assert!(same(rules, "007", "7") && !same(rules, "0.5", ".5") && !same(rules, "70", "7"));
    }
}
