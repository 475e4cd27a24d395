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
        if *self == TextRules::default() && is_ascii(text) {
            text
        } else {
            self.normalise_fully(text, scratch)
        }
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
        if !ascii && !is_plain_script(&text) {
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
    matches!(
        cell,
        b"" | b"-" | b"--" | b"---" | b"\xe2\x80\x93" | b"\xe2\x80\x94"
    )
}

/// Each eight bytes of a text, or'ed together after `convert`. A short text is padded with `0`.
#[inline(always)]
fn fold_eights(text: &[u8], convert: impl Fn(u64) -> u64) -> u64 {
    let eight = |bytes: &[u8; 8]| convert(u64::from_le_bytes(*bytes));
    match (text.first_chunk(), text.last_chunk()) {
        (Some(first), Some(last)) if text.len() <= 16 => eight(first) | eight(last),
        (_, Some(last)) => text
            .as_chunks()
            .0
            .iter()
            .fold(eight(last), |all, bytes| all | eight(bytes)),
        _ => convert(text.iter().fold(0x3030_3030_3030_3030, |word, byte| {
            word << 8 | u64::from(*byte)
        })),
    }
}

const HIGH_BITS: u64 = 0x8080_8080_8080_8080;

/// Like the standard library's, but with no loop for the usual key.
#[inline(always)]
pub fn is_ascii(text: &[u8]) -> bool {
    fold_eights(text, |eight| eight) & HIGH_BITS == 0
}

#[inline(always)]
pub fn is_digits(text: &[u8]) -> bool {
    let strays = |eight: u64| {
        let values = eight ^ 0x3030_3030_3030_3030;
        values | values.wrapping_add(0x7676_7676_7676_7676)
    };
    fold_eights(text, strays) & HIGH_BITS == 0
}

/// Whether UTF-8 keeps to the parts of Latin, Cyrillic, Chinese and Korean in which no character is
/// invisible, combines with another or has a second form.
#[inline]
pub fn is_plain_script(text: &[u8]) -> bool {
    text.iter().fold(true, |plain, byte| {
        plain & matches!(byte, 0..=0xBF | 0xC3..=0xCB | 0xD0 | 0xD1 | 0xE4..=0xE9 | 0xEB | 0xEC)
    })
}

/// Eight bytes of a key from `depth` on, padded with zeros, as a number of the same order.
#[inline]
pub fn digits(key: &[u8], depth: usize) -> u64 {
    let rest = key.get(depth..).unwrap_or_default();
    match (rest.first_chunk(), key.last_chunk()) {
        (Some(eight), _) => u64::from_be_bytes(*eight),
        (None, Some(last)) => u64::from_be_bytes(*last).unbounded_shl(64 - 8 * rest.len() as u32),
        (None, None) => rest.iter().enumerate().fold(0, |digits, (at, byte)| {
            digits | u64::from(*byte) << (56 - 8 * at)
        }),
    }
}

/// A web address without `http://` or `https://`, `www.`, a `#section`, `?utm_` tracking and trailing slashes.
pub fn without_web_trimmings(mut text: &[u8]) -> &[u8] {
    let whole = text.len();
    for start in [&b"https://"[..], b"http://", b"www."] {
        text = text
            .split_at_checked(start.len())
            .filter(|(own, _)| own.eq_ignore_ascii_case(start))
            .map_or(text, |(_, rest)| rest);
    }
    // After `#/` and `#!` comes the address of a page within an application.
    let is_extra = |at: &usize| match &text[*at..] {
        [b'#', rest @ ..] => !matches!(rest, [b'/' | b'!', ..]),
        query => query[1..]
            .split(|byte| *byte == b'&')
            .all(|part| part.starts_with(b"utm_")),
    };
    if text.len() < whole
        && let Some(end) = memchr::memchr2_iter(b'#', b'?', text)
            .take(2)
            .find(is_extra)
    {
        text = &text[..end];
    }
    &text[..text
        .iter()
        .rposition(|byte| *byte != b'/')
        .map_or(text.len(), |last| last + 1)]
}

/// A column's name without case, spacing or Unicode form.
pub fn fold_name(name: &str) -> String {
    name.to_lowercase()
        .nfc()
        .filter(|character| !is_invisible(*character) && *character != '_')
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(rules: TextRules, a: &str, b: &str) -> bool {
        rules.normalise(trim(a.as_bytes()), &mut Vec::new())
            == rules.normalise(trim(b.as_bytes()), &mut Vec::new())
    }

    #[test]
    fn only_outer_spaces_and_unicode_form_are_ignored_unasked() {
        let rules = TextRules::default();
        assert!(same(rules, "\u{a0} Zoe\u{308}\t", "Zoë"));
        assert!(!same(rules, "a b", "a  b") && !same(rules, "a", "A") && !same(rules, "007", "7"));
    }

    #[test]
    fn case_and_zeros_are_ignored_when_asked() {
        let rules = TextRules {
            ignore_case: true,
            ignore_zeros: true,
            uri: false,
        };
        assert!(
            same(rules, "STRASSE", "Straße")
                && same(rules, "ÉA", "e\u{301}a")
                && same(rules, "000", "0")
        );
        assert!(same(rules, "007", "7") && !same(rules, "0.5", ".5") && !same(rules, "70", "7"));
    }

    #[test]
    fn no_character_of_a_plain_script_needs_trimming_or_composing() {
        for character in ('\u{80}'..=char::MAX)
            .filter(|character| is_plain_script(character.to_string().as_bytes()))
        {
            assert!(
                !is_invisible(character)
                    && is_nfc_quick([character].into_iter()) == IsNormalized::Yes,
                "{character:?}"
            );
            assert_eq!(
                unicode_normalization::char::canonical_combining_class(character),
                0,
                "{character:?}"
            );
        }
    }

    #[test]
    fn eight_bytes_at_a_time_agree_with_one_at_a_time() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..20_000 {
            let mut text: Vec<_> = (0..random.usize(..40))
                .map(|_| random.u8(b'0'..=b'9'))
                .collect();
            if random.bool() {
                text.insert(random.usize(..=text.len()), random.u8(..));
            }
            assert_eq!(
                (is_ascii(&text), is_digits(&text)),
                (text.is_ascii(), text.iter().all(u8::is_ascii_digit))
            );
            let depth = random.usize(..42);
            assert_eq!(
                digits(&text, depth).to_be_bytes(),
                std::array::from_fn(|at| text.get(depth + at).copied().unwrap_or(0))
            );
        }
    }
}
