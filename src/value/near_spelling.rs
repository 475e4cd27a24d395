//! What the spellings of one entry have in common, as `/Guide/index.html` and `/guide/` have.
//!
//! These are guesses. They point out near misses, and never make two IDs equal.

use std::borrow::Cow;

use super::TextRules;
use super::bytes::{byte_table, has_any_of, has_byte};
use super::text::{trim, without_leading_zeros};
use super::web_address::without_web_trimmings;

/// An address that passes through several systems may be encoded by each of them.
const MOST_DECODINGS: usize = 3;

/// An entry, divided into its core and what people add around that.
pub struct Spelling<'a> {
    /// Such as `https://www.`
    pub start: &'a [u8],
    pub core: &'a [u8],
    /// Such as `/index.html#top`
    pub end: &'a [u8],
}

impl<'a> Spelling<'a> {
    #[inline]
    pub fn of(entry: &'a [u8]) -> Spelling<'a> {
        let core = core_of(entry);
        let core_start = core.as_ptr().addr() - entry.as_ptr().addr();
        Spelling {
            start: &entry[..core_start],
            core,
            end: &entry[core_start + core.len()..],
        }
    }

    /// Returns the loose form but for its letter case, or `None` if it has escapes or parameters to
    /// look into.
    #[inline]
    pub fn unescaped_core(&self) -> Option<&'a [u8]> {
        if has_any_of(self.core, b"%+&") {
            return None;
        }
        Some(self.core_without_zeros())
    }

    /// Returns the loose form if that is a part of the entry, as it usually is.
    #[inline]
    pub fn loose_form_in_place(&self) -> Option<&'a [u8]> {
        self.unescaped_core()
            .filter(|core| is_lower_case_ascii(core))
    }

    /// A host's name may well start with a zero, and no spreadsheet drops that one.
    #[inline]
    fn core_without_zeros(&self) -> &'a [u8] {
        if self.start.is_empty() {
            without_leading_zeros(self.core)
        } else {
            self.core
        }
    }
}

/// Returns true only if `entry` is `start`, a core without escapes, and `end`, both of which are
/// those of another entry. It is a quick test, and says false of some such entries too.
#[inline]
pub fn is_plain_between(entry: &[u8], start: &[u8], end: &[u8]) -> bool {
    let Some(core_end) = entry.len().checked_sub(end.len()) else {
        return false;
    };
    let Some(core @ [first, second, .., third_last, before_last, last]) =
        entry.get(start.len()..core_end)
    else {
        return false;
    };
    // These loops are shorter than a call to compare memory.
    let mut is_plain = true;
    for (byte, expected) in entry.iter().zip(start) {
        is_plain &= byte == expected;
    }
    for (byte, expected) in entry[core_end..].iter().zip(end) {
        is_plain &= byte == expected;
    }
    let may_have_longer_start = matches!(
        [*first, *second].map(|byte| byte.to_ascii_lowercase()),
        [b'h', b't'] | [b'w', b'w'] | [b'"' | b'\'' | b'{', _]
    );
    static ENDS_PAGE: [bool; 256] = byte_table!(b'/' | b'l' | b'L' | b'm' | b'M' | b'x' | b'X');
    let may_have_longer_end = ENDS_PAGE[usize::from(*last)]
        || ([*third_last, *before_last].contains(&b'.') && *last == b'0');
    // These start an escape, a section or a query.
    let has_mark = has_any_of(core, b"%+#?&");
    is_plain && !may_have_longer_start && !may_have_longer_end && !has_mark
}

#[inline]
pub fn is_lower_case_ascii(text: &[u8]) -> bool {
    !has_byte(text, |lanes| {
        lanes.within(b'A', b'Z') | lanes.within(0x80, 0xFF)
    })
}

/// Returns what an entry shares with all its near misses. It may be built in `scratch`.
#[inline]
pub fn loose_form<'a>(entry: &[u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    let spelling = Spelling::of(entry);
    match spelling.unescaped_core() {
        Some(core) => write_in_lower_case(core, scratch),
        None => {
            // The section is cut off first, since an escaped `#` starts none.
            let decoded = decode(&without_tracking(spelling.core));
            write_in_lower_case(Spelling::of(trim(&decoded)).core_without_zeros(), scratch);
        }
    }
    scratch
}

/// Returns whether two entries are the same but for letter case and leading zeros.
pub fn differ_only_in_case_or_zeros(first: &[u8], second: &[u8]) -> bool {
    let rules = TextRules {
        ignore_case: true,
        ignore_zeros: true,
        ..TextRules::default()
    };
    rules.normalise(first, &mut Vec::new()) == rules.normalise(second, &mut Vec::new())
}

#[inline]
fn write_in_lower_case(text: &[u8], out: &mut Vec<u8>) {
    let any_case = TextRules {
        ignore_case: true,
        ..TextRules::default()
    };
    // Ignoring case always builds its result in the buffer.
    any_case.normalise(text, out);
}

/// Returns a part of the entry, which is empty only if the entry is.
#[inline]
fn core_of(entry: &[u8]) -> &[u8] {
    // A list drops the quotes around an entry, whereas a table's cell may hold them. Windows
    // writes a UUID in braces.
    let unquoted = match entry {
        [b'"', inner @ .., b'"'] | [b'{', inner @ .., b'}'] => inner,
        // A spreadsheet may have kept the apostrophe that stopped it from running a formula.
        [b'\'', b'=' | b'+' | b'-' | b'@', ..] => &entry[1..],
        _ => entry,
    };
    let core = without_ending(without_web_trimmings(unquoted));
    if core.is_empty() { entry } else { core }
}

/// Drops a page's `.html` and `/index`, or the `.0` that a whole number got as a decimal one.
#[inline]
fn without_ending(text: &[u8]) -> &[u8] {
    match text {
        [number @ .., b'.', b'0'] | [number @ .., b'.', b'0', b'0']
            if number.iter().all(u8::is_ascii_digit) =>
        {
            number
        }
        [.., b'l' | b'L' | b'm' | b'M' | b'x' | b'X'] => {
            let page = without_suffix(text, b".html")
                .or_else(|| without_suffix(text, b".htm"))
                .unwrap_or(text);
            match without_suffix(page, b"/index") {
                Some([]) => &page[..1],
                Some(folder) => folder,
                None => page,
            }
        }
        _ => text,
    }
}

fn without_suffix<'a>(text: &'a [u8], suffix: &[u8]) -> Option<&'a [u8]> {
    let (rest, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(rest)
}

/// Drops the `utm_` parameters of a query, and reads `&amp;` as `&`, as a sitemap writes it.
fn without_tracking(address: &[u8]) -> Vec<u8> {
    let Some(query_start) = memchr::memchr(b'?', address) else {
        return address.to_vec();
    };
    let mut bare = address[..query_start].to_vec();
    let mut separator = b'?';
    for parameter in address[query_start + 1..].split(|byte| *byte == b'&') {
        let parameter = parameter.strip_prefix(b"amp;").unwrap_or(parameter);
        if !parameter.starts_with(b"utm_") {
            bare.push(separator);
            bare.extend_from_slice(parameter);
            separator = b'&';
        }
    }
    bare
}

/// Decodes percent escapes, and takes every `+` for a space.
fn decode(text: &[u8]) -> Vec<u8> {
    let mut decoded = text.to_vec();
    for _ in 0..MOST_DECODINGS {
        match Cow::from(percent_encoding::percent_decode(&decoded)) {
            Cow::Owned(bytes) => decoded = bytes,
            Cow::Borrowed(_) => break,
        }
    }
    for byte in &mut decoded {
        if *byte == b'+' {
            *byte = b' ';
        }
    }
    // Older sites escape the bytes of Latin-1, as in `caf%E9`.
    if str::from_utf8(&decoded).is_err() {
        return encoding_rs::mem::decode_latin1(&decoded)
            .as_bytes()
            .to_vec();
    }
    decoded
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_near(first: &str, second: &str) -> bool {
        loose_form(first.as_bytes(), &mut Vec::new())
            == loose_form(second.as_bytes(), &mut Vec::new())
    }

    #[test]
    fn spellings_of_one_entry_are_near() {
        for (first, second) in [
            ("https://x.example/a/index.html", "http://www.X.example/a/"),
            ("https://x.example/a.HTM#top", "https://x.example/a"),
            ("/index.html", "/"),
            ("https://x.example/Caf%C3%A9", "https://x.example/café"),
            ("https://x.example/caf%E9", "https://x.example/café"),
            ("https%3A%2F%2Fx.example%2Fa%2F", "https://x.example/a"),
            ("files/a%2520b.pdf", "files/a+b.pdf"),
            ("C%2B%2B notes", "C++ notes"),
            ("000417", "417"),
            ("417.00", "417"),
            ("{AB-12}", "ab-12"),
            (
                "https://x.example/p?utm_id=2&a=1&amp;b=2",
                "https://x.example/p?a=1&b=2",
            ),
            ("417.0", "0417"),
            ("\"q\"", "q"),
            ("'@alice", "@alice"),
        ] {
            assert!(are_near(first, second), "{first} and {second}");
        }
    }

    #[test]
    fn other_entries_are_not() {
        for (first, second) in [
            ("https://x.example/no%2312", "https://x.example/no%2313"),
            ("https://x.example/a?page=1", "https://x.example/a?page=2"),
            ("https://x.example/a.pdf", "https://x.example/a"),
            ("https://0x.example", "https://x.example"),
            ("issue#1", "issue#2"),
            ("v1.0", "v1"),
            ("410", "41"),
            (".html", ".htm"),
        ] {
            assert!(!are_near(first, second), "{first} and {second}");
        }
    }
}
