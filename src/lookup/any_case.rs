//! Finds a spelling in a set in every mix of upper and lower case.
//!
//! The set is sorted, so it can be walked like a trie. A walk is a hundred times slower than an
//! exact lookup, so a large batch earns a shortcut. The shortcut never changes an answer.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::outline::Outline;
use crate::budget::MIB;
use crate::packed::PackedDeletionSet;

/// The most mixes of case that are followed at once. It bounds the work in a set that has many.
const MAX_BRANCHES: usize = 64;

/// One walk takes about as long as reading this many IDs to make the shortcut.
const IDS_READ_PER_WALK: usize = 4000;

/// With three bits set for each ID, this lets under 1% of needless walks through.
const FILTER_IDS_PER_WORD: usize = 4;

/// The filter stays within what the memory budget allows for the program itself.
const MAX_FILTER_WORDS: usize = 8 * MIB / size_of::<u64>();

/// The search of one set. It must always be given the same set.
#[derive(Default)]
pub struct AnyCaseSearch {
    walk_count: AtomicUsize,
    shortcut: OnceLock<Shortcut>,
    outline: OnceLock<Outline>,
}

enum Shortcut {
    /// No ID has an upper-case ASCII letter, so an ASCII spelling can only be there in lower case.
    OnlyLower,
    OnlyUpper,
    Mixed(FoldedFilter),
}

impl AnyCaseSearch {
    /// Returns the set's outline, once there have been enough searches to repay making it.
    pub fn outline(&self, set: &PackedDeletionSet) -> Option<&Outline> {
        self.shortcut.get()?;
        Some(self.outline.get_or_init(|| Outline::of(set)))
    }

    /// Adds the set's IDs that are `spelling` in some mix of case. The set must not hold `missing`.
    pub fn find(
        &self,
        set: &PackedDeletionSet,
        spelling: &str,
        missing: &str,
        found: &mut Vec<String>,
    ) {
        let mut look_for = |candidate: &str| {
            if candidate != missing && set.contains(candidate) {
                found.push(candidate.to_owned());
            }
        };
        let cases = LetterCases::of(spelling.as_bytes());
        match self.shortcut(set) {
            Some(Shortcut::OnlyLower) if spelling.is_ascii() && cases.has_upper => {
                look_for(&spelling.to_ascii_lowercase());
            }
            Some(Shortcut::OnlyUpper) if spelling.is_ascii() && cases.has_lower => {
                look_for(&spelling.to_ascii_uppercase());
            }
            Some(Shortcut::OnlyLower | Shortcut::OnlyUpper) if spelling.is_ascii() => {
                look_for(spelling);
            }
            Some(Shortcut::Mixed(filter)) if !filter.may_hold(spelling) => {}
            _ => walk(set, spelling, found),
        }
    }

    /// Returns the shortcut, once the walks so far have cost as much as making it does.
    fn shortcut(&self, set: &PackedDeletionSet) -> Option<&Shortcut> {
        if let Some(shortcut) = self.shortcut.get() {
            return Some(shortcut);
        }
        if self.walk_count.fetch_add(1, Relaxed) <= set.identifier_count() / IDS_READ_PER_WALK {
            return None;
        }
        Some(self.shortcut.get_or_init(|| Shortcut::of(set)))
    }
}

impl Shortcut {
    fn of(set: &PackedDeletionSet) -> Shortcut {
        let bytes = set.id_bytes();
        let cases = LetterCases::of(bytes);
        if !bytes.is_ascii() || cases.has_lower && cases.has_upper {
            Shortcut::Mixed(FoldedFilter::of(set))
        } else if cases.has_upper {
            Shortcut::OnlyUpper
        } else {
            Shortcut::OnlyLower
        }
    }
}

/// Which cases of ASCII letters a text has.
struct LetterCases {
    has_lower: bool,
    has_upper: bool,
}

impl LetterCases {
    fn of(text: &[u8]) -> LetterCases {
        // With no early exit, the compiler can turn this loop into vector instructions.
        let mut has_lower = false;
        let mut has_upper = false;
        for byte in text {
            has_lower |= byte.is_ascii_lowercase();
            has_upper |= byte.is_ascii_uppercase();
        }
        LetterCases {
            has_lower,
            has_upper,
        }
    }
}

/// A Bloom filter of a set's IDs without their case. All bits of one ID are in one word.
struct FoldedFilter {
    words: Vec<u64>,
}

impl FoldedFilter {
    fn of(set: &PackedDeletionSet) -> FoldedFilter {
        let word_count = (set.identifier_count() / FILTER_IDS_PER_WORD).clamp(1, MAX_FILTER_WORDS);
        let mut filter = FoldedFilter {
            words: vec![0; word_count],
        };
        for id in set.iter() {
            let hash = folded_hash(id);
            let index = filter.word_index(hash);
            filter.words[index] |= bits_of(hash);
        }
        filter
    }

    fn may_hold(&self, spelling: &str) -> bool {
        let hash = folded_hash(spelling.as_bytes());
        self.words[self.word_index(hash)] & bits_of(hash) == bits_of(hash)
    }

    fn word_index(&self, hash: u64) -> usize {
        (((hash >> 32) * self.words.len() as u64) >> 32) as usize
    }
}

fn bits_of(hash: u64) -> u64 {
    1 << (hash & 63) | 1 << (hash >> 6 & 63) | 1 << (hash >> 12 & 63)
}

/// Returns a hash that is the same for every mix of case.
fn folded_hash(text: &[u8]) -> u64 {
    if text.is_ascii() {
        return hash_without_ascii_case(text);
    }
    let folded: String = String::from_utf8_lossy(text)
        .chars()
        .flat_map(fold)
        .collect();
    hash_without_ascii_case(folded.as_bytes())
}

fn hash_without_ascii_case(text: &[u8]) -> u64 {
    // The two cases of an ASCII letter differ in this bit of its byte only.
    const CASE_BITS: u64 = u64::from_ne_bytes([0x20; 8]);
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    let (words, rest) = text.as_chunks();
    for word in words {
        hasher.write_u64(u64::from_le_bytes(*word) | CASE_BITS);
    }
    let mut last_word = 0;
    for byte in rest {
        last_word = last_word << 8 | u64::from(*byte);
    }
    hasher.write_u64(last_word | CASE_BITS);
    hasher.finish()
}

/// Returns what a character has in common with its other cases. It takes three steps to bring
/// `ẞ`, `ß` and `SS` together.
fn fold(character: char) -> impl Iterator<Item = char> {
    let upper = character.to_lowercase().flat_map(char::to_uppercase);
    upper.flat_map(char::to_lowercase)
}

/// The IDs of a set that start with one mix of case of the characters tried so far.
struct Branch {
    positions: Range<usize>,
    matched_bytes: usize,
}

/// Follows a spelling through the set, one character at a time.
fn walk(set: &PackedDeletionSet, spelling: &str, found: &mut Vec<String>) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_case_that_a_walk_tries_has_the_same_hash() {
        for character in ('\0'..=char::MAX).filter(|character| character.is_alphabetic()) {
            let hash = folded_hash(character.to_string().as_bytes());
            let lower = character.to_lowercase().to_string();
            let upper = character.to_uppercase().to_string();
            assert_eq!(folded_hash(lower.as_bytes()), hash, "{character}");
            assert_eq!(folded_hash(upper.as_bytes()), hash, "{character}");
        }
    }
}
