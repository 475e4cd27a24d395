//! Finds the IDs of a set that differ from a given one only in spelling, without scanning the set.

use unicode_normalization::UnicodeNormalization;

use crate::packed::PackedDeletionSet;

/// Later in a batch, only all-lower and all-upper case are tried, which is a hundred times quicker.
pub const MOST_SEARCHED_THOROUGHLY: u64 = 10_000;
const MOST_FOUND: usize = 5;

pub fn similar(set: &PackedDeletionSet, id: &str, thorough: bool) -> Vec<String> {
    let mut found = Vec::new();
    let mut other = String::with_capacity(id.len() + 16);
    each_spelling(id, |parts| {
        other.clear();
        other.extend(parts.iter().copied());
        if thorough {
            return in_any_case(set, &other, &mut found);
        }
        let has = |is_case: fn(&u8) -> bool| {
            other
                .bytes()
                .fold(false, |has, byte| has | is_case(&byte) | !byte.is_ascii())
        };
        // Most sets hold nothing that starts with a space or a quote.
        if set.identifier_count() > 0
            && (other.as_bytes().first() >= set.id(0).first()
                || other.starts_with(char::is_alphabetic))
        {
            let lower = has(u8::is_ascii_uppercase).then(|| other.to_lowercase());
            let upper = has(u8::is_ascii_lowercase).then(|| other.to_uppercase());
            let cases = [Some(&other), lower.as_ref(), upper.as_ref()]
                .into_iter()
                .flatten();
            found.extend(
                cases
                    .filter(|other| *other != id && set.contains(other))
                    .cloned(),
            );
        }
    });
    found.sort();
    found.dedup();
    found.truncate(MOST_FOUND);
    found
}

/// Each spelling comes in parts.
fn each_spelling(id: &str, mut visit: impl FnMut(&[&str])) {
    // A list is packed as it is written, padding and all.
    [["", id, ""], ["", id, " "], [" ", id, ""], ["\"", id, "\""]]
        .iter()
        .for_each(|parts| visit(parts));
    if !id.is_ascii() {
        [id.nfc().collect(), id.nfd().collect()]
            .iter()
            .for_each(|form: &String| visit(&[form]));
    }
    // A sentence's full stop or bracket is easily copied along.
    Some(id.trim_matches(['.', '(', ')', '[', ']', '{', '}', ':', '#']))
        .filter(|bare| bare.len() < id.len())
        .inspect(|bare| visit(&[bare]));
    if id.bytes().all(|byte| byte.is_ascii_digit()) {
        const ZEROS: &str = "00000000000000000000";
        let number = id.trim_start_matches('0');
        (0..=ZEROS.len().saturating_sub(number.len()))
            .for_each(|zeros| visit(&[&ZEROS[..zeros], number]));
    }
    if id.contains('/') {
        let place =
            String::from_utf8_lossy(crate::value::text::without_web_trimmings(id.as_bytes()));
        for start in ["https://", "http://", "https://www.", "http://www.", ""] {
            ["", "/"]
                .iter()
                .for_each(|end| visit(&[start, &place, end]));
        }
    }
}

/// The set is sorted, so it can be walked like a trie, trying each letter in both cases.
fn in_any_case(set: &PackedDeletionSet, id: &str, found: &mut Vec<String>) {
    const MOST_PATHS: usize = 64;
    let mut paths = vec![(0..set.identifier_count(), 0)];
    for character in id.chars() {
        let mut forms = vec![
            character.to_string(),
            character.to_lowercase().to_string(),
            character.to_uppercase().to_string(),
        ];
        forms.sort();
        forms.dedup();
        let next = paths.iter().flat_map(|(within, depth)| {
            forms.iter().map(|form| {
                (
                    set.narrow(within.clone(), *depth, form.as_bytes()),
                    depth.to_owned() + form.len(),
                )
            })
        });
        paths = next
            .filter(|(within, _)| !within.is_empty())
            .take(MOST_PATHS)
            .collect();
        if paths.is_empty() {
            return;
        }
    }
    let whole = paths
        .into_iter()
        .filter(|(within, depth)| !within.is_empty() && set.id(within.start).len() == *depth);
    found.extend(
        whole.map(|(within, _)| String::from_utf8_lossy(set.id(within.start)).into_owned()),
    );
}
