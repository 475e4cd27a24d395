//! Finds the IDs of a set that differ from a given one only in spelling, without scanning the set.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use crate::packed::PackedDeletionSet;
use crate::value::text::without_web_trimmings;

/// This many IDs at the start of a batch are tried in every mix of upper and lower case.
const THOROUGH_LOOKUPS: u64 = 10_000;

/// The most similar IDs that one set gives.
const MAX_SIMILAR_IDS: usize = 5;

/// The most mixes of case that are followed at once. It bounds the work in a set that has many.
const MAX_BRANCHES: usize = 64;

/// A number is tried with leading zeros up to this width, which is that of the largest `u64`.
const ZEROS: &str = "00000000000000000000";

/// Which mixes of upper and lower case a search tries.
#[derive(Clone, Copy)]
pub enum Cases {
    Every,
    /// Only the ID as given, all lower and all upper case, which is a hundred times quicker.
    Uniform,
}

impl Cases {
    /// Returns what to try for the ID at this position in its batch.
    pub fn for_position(position: u64) -> Cases {
        if position < THOROUGH_LOOKUPS {
            Cases::Every
        } else {
            Cases::Uniform
        }
    }
}

/// Returns the first few IDs of the set that are other spellings of `id`, which it must not hold.
pub fn similar_ids(set: &PackedDeletionSet, id: &str, cases: Cases) -> Vec<String> {
    let mut found = Vec::new();
    let mut spelling = String::with_capacity(id.len() + ZEROS.len());
    each_spelling(id, |parts| {
        spelling.clear();
        spelling.extend(parts.iter().copied());
        match cases {
            Cases::Every => find_in_every_case(set, &spelling, &mut found),
            Cases::Uniform => find_in_uniform_case(set, id, &spelling, &mut found),
        }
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
        for prefix in ["https://", "http://", "https://www.", "http://www.", ""] {
            visit(&[prefix, &address]);
            visit(&[prefix, &address, "/"]);
        }
    }
}

/// Looks for one spelling of `id` as it is, in lower case and in upper case.
fn find_in_uniform_case(
    set: &PackedDeletionSet,
    id: &str,
    spelling: &str,
    found: &mut Vec<String>,
) {
    let Some(lowest_id) = set.iter().next() else {
        return;
    };
    // Most sets hold nothing that starts with a space or a quote, and their lowest ID shows that.
    let sorts_before_all = spelling.as_bytes().first() < lowest_id.first();
    if sorts_before_all && !spelling.starts_with(char::is_alphabetic) {
        return;
    }
    let mut look_for = |candidate: &str| {
        if candidate != id && set.contains(candidate) {
            found.push(candidate.to_owned());
        }
    };
    look_for(spelling);
    if may_have_letter(spelling, u8::is_ascii_uppercase) {
        look_for(&spelling.to_lowercase());
    }
    if may_have_letter(spelling, u8::is_ascii_lowercase) {
        look_for(&spelling.to_uppercase());
    }
}

/// Returns whether the text has an ASCII letter of one case, or any character beyond ASCII.
fn may_have_letter(text: &str, is_in_case: impl Fn(&u8) -> bool) -> bool {
    // With no early exit, the compiler can turn this loop into vector instructions.
    let mut may_have = false;
    for byte in text.as_bytes() {
        may_have |= is_in_case(byte) | !byte.is_ascii();
    }
    may_have
}

/// The IDs of a set that start with one mix of case of the characters tried so far.
struct Branch {
    positions: Range<usize>,
    matched_bytes: usize,
}

/// Looks for a spelling in every mix of case. The set is sorted, so it can be walked like a trie.
fn find_in_every_case(set: &PackedDeletionSet, spelling: &str, found: &mut Vec<String>) {
    let mut branches = vec![Branch {
        positions: 0..set.identifier_count(),
        matched_bytes: 0,
    }];
    for character in spelling.chars() {
        branches = follow(set, &branches, character);
        if branches.is_empty() {
            return;
        }
    }
    // An ID that ends where the spelling ends sorts before those that go on.
    for mut branch in branches {
        if let Some(first) = branch.positions.next()
            && set.id(first).len() == branch.matched_bytes
        {
            found.push(String::from_utf8_lossy(set.id(first)).into_owned());
        }
    }
}

/// Returns the branches that go on from these with `character` in either case.
fn follow(set: &PackedDeletionSet, branches: &[Branch], character: char) -> Vec<Branch> {
    let mut forms = vec![
        character.to_string(),
        character.to_lowercase().to_string(),
        character.to_uppercase().to_string(),
    ];
    forms.sort();
    forms.dedup();
    let mut next = Vec::new();
    for branch in branches {
        for form in &forms {
            let positions = branch.positions.clone();
            let positions = set.narrow(positions, branch.matched_bytes, form.as_bytes());
            if positions.is_empty() {
                continue;
            }
            next.push(Branch {
                positions,
                matched_bytes: branch.matched_bytes + form.len(),
            });
            if next.len() == MAX_BRANCHES {
                return next;
            }
        }
    }
    next
}
