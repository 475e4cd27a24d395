//! Finds the IDs of a set that differ from a given one only in spelling, without scanning the set.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use unicode_normalization::UnicodeNormalization;

use super::any_case::AnyCaseSearch;
use crate::packed::PackedDeletionSet;
use crate::value::text::without_web_trimmings;

/// The most similar IDs that one set gives.
const MAX_SIMILAR_IDS: usize = 5;

/// A number is tried with leading zeros up to this width, which is that of the largest `u64`.
const ZEROS: &str = "00000000000000000000";

/// What a browser encodes in an address that is copied from it, besides all that is not ASCII.
const ENCODED_BY_BROWSERS: &AsciiSet = &CONTROLS.add(b' ');

/// Returns the first few IDs of the set that are other spellings of `id`, which it must not hold.
pub fn similar_ids(set: &PackedDeletionSet, search: &AnyCaseSearch, id: &str) -> Vec<String> {
    let mut found = Vec::new();
    let outline = search.outline(set).filter(|_| id.is_ascii());
    let mut joined = String::new();
    each_spelling(id, |parts| {
        if outline.is_some_and(|outline| !outline.may_hold(parts)) {
            return;
        }
        if let [whole] = parts {
            search.find(set, whole, id, &mut found);
            return;
        }
        joined.clear();
        joined.reserve(id.len() + ZEROS.len());
        joined.extend(parts.iter().copied());
        search.find(set, &joined, id, &mut found);
    });
    found.sort();
    found.dedup();
    found.truncate(MAX_SIMILAR_IDS);
    found
}

/// Visits the spellings that a set may have for an ID. Each comes as parts that have to be joined.
fn each_spelling(id: &str, mut visit: impl FnMut(&[&str])) {
    visit(&[id]);

    // A list is packed exactly as it is written, with any padding and quotes.
    visit(&[id, " "]);
    visit(&[" ", id]);
    visit(&["\"", id, "\""]);

    if !id.is_ascii() {
        visit(&[&id.nfc().collect::<String>()]);
        visit(&[&id.nfd().collect::<String>()]);
    }

    // A sentence's full stop or bracket is easily copied along.
    let bare = id.trim_matches(['.', '(', ')', '[', ']', '{', '}', ':', '#']);
    if bare != id {
        visit(&[bare]);
    }

    // Spreadsheets drop leading zeros, and fixed-width exports add them.
    if id.bytes().all(|byte| byte.is_ascii_digit()) {
        let number = id.trim_start_matches('0');
        for zeros in 0..=ZEROS.len().saturating_sub(number.len()) {
            visit(&[&ZEROS[..zeros], number]);
        }
    }

    if id.contains('/') {
        let address = String::from_utf8_lossy(without_web_trimmings(id.as_bytes()));
        let decoded = percent_decode_str(&address).decode_utf8_lossy();
        let encoded = Cow::from(utf8_percent_encode(&address, ENCODED_BY_BROWSERS));
        let respelled = [&decoded, &encoded]
            .into_iter()
            .filter(|other| **other != address);
        for address in [&address].into_iter().chain(respelled) {
            for prefix in ["https://", "http://", "https://www.", "http://www.", ""] {
                visit(&[prefix, address]);
                visit(&[prefix, address, "/"]);
            }
        }
    }
}

/// Returns whether a web address and an ID lead to the same page, on nearly any site.
pub fn is_same_page(address: &str, id: &str) -> bool {
    let page = |text: &str| -> Vec<u8> {
        percent_encoding::percent_decode(without_web_trimmings(text.as_bytes())).collect()
    };
    address.starts_with("http") && address.contains("://") && page(address) == page(id)
}
