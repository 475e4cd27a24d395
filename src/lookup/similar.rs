//! Finds the IDs of a set that differ from a given one only in spelling, without scanning the set.

use unicode_normalization::UnicodeNormalization;

use crate::packed::PackedDeletionSet;

/// Later in a batch, only all-lower and all-upper case are tried, which is a hundred times quicker.
pub const MOST_SEARCHED_THOROUGHLY: u64 = 10_000;
const MOST_FOUND: usize = 5;

pub fn similar(set: &PackedDeletionSet, id: &str, thorough: bool) -> Vec<String> {
    let mut found = Vec::new();
    for spelling in spellings(id) {
        match thorough {
            true => in_any_case(set, &spelling, &mut found),
            false => found.extend(
                [spelling.to_lowercase(), spelling.to_uppercase(), spelling]
                    .into_iter()
                    .filter(|other| other != id && set.contains(other)),
            ),
        }
    }
    found.sort();
    found.dedup();
    found.truncate(MOST_FOUND);
    found
}

fn spellings(id: &str) -> Vec<String> {
    // A list is packed as it is written, padding and all.
    let mut all = vec![id.to_owned(), format!("{id} "), format!(" {id}"), format!("\"{id}\"")];
    if !id.is_ascii() {
        all.extend([id.nfc().collect(), id.nfd().collect()]);
    }
    // A sentence's full stop or bracket is easily copied along.
    all.extend(
        Some(id.trim_matches(['.', '(', ')', '[', ']', '{', '}', ':'])).filter(|bare| *bare != id).map(str::to_owned),
    );
    if id.bytes().all(|byte| byte.is_ascii_digit()) {
        all.extend((1..=20).map(|width| format!("{:0>width$}", id.trim_start_matches('0'))));
    }
    if id.contains('/') {
        let place = String::from_utf8_lossy(crate::value::text::without_web_trimmings(id.as_bytes()));
        let starts = ["https://", "http://", "https://www.", "http://www.", ""];
        all.extend(starts.iter().flat_map(|start| ["", "/"].map(|end| format!("{start}{place}{end}"))));
    }
    all.sort();
    all.dedup();
    all
}

/// The set is sorted, so it can be walked like a trie, trying each letter in both cases.
fn in_any_case(set: &PackedDeletionSet, id: &str, found: &mut Vec<String>) {
    const MOST_PATHS: usize = 64;
    let mut paths = vec![(0..set.identifier_count(), 0)];
    for character in id.chars() {
        let mut forms =
            vec![character.to_string(), character.to_lowercase().to_string(), character.to_uppercase().to_string()];
        forms.sort();
        forms.dedup();
        let next = paths.iter().flat_map(|(within, depth)| {
            forms
                .iter()
                .map(|form| (set.narrow(within.clone(), *depth, form.as_bytes()), depth.to_owned() + form.len()))
        });
        paths = next.filter(|(within, _)| !within.is_empty()).take(MOST_PATHS).collect();
        if paths.is_empty() {
            return;
        }
    }
    let whole = paths.into_iter().filter(|(within, depth)| !within.is_empty() && set.id(within.start).len() == *depth);
    found.extend(whole.map(|(within, _)| String::from_utf8_lossy(set.id(within.start)).into_owned()));
}
