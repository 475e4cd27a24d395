//! Finds the rows that share a word with a given one, among too many to compare them all.

use super::name::Name;
use super::words::WordClass;
use crate::task::matching::hashes::short_hash;

/// A row is found by this many of its words at most.
const MOST_WORDS: usize = 8;

/// Returns what a row is found by: its words, their starts, and those of neighbouring names.
///
/// Among very many rows no single name is rare, but `John Smith` and `J Smith` are.
pub fn index_keys(name: &Name) -> Vec<u32> {
    let is_name = |class: WordClass| matches!(class, WordClass::Name | WordClass::Initial);
    let mut keys = Vec::new();
    let words = name.words.iter().enumerate();
    let telling =
        words.filter(|(_, word)| !matches!(word.class, WordClass::Initial | WordClass::Ignored));
    for (position, word) in telling.take(MOST_WORDS) {
        keys.push(word.hash);
        if word.class != WordClass::Name {
            continue;
        }
        keys.push(word.stem);
        keys.extend((word.skeleton != 0).then_some(word.skeleton));
        for neighbour in name.neighbours(position).map(|other| &name.words[other]) {
            if is_name(neighbour.class) {
                keys.push(short_hash((word.stem, neighbour.initial)));
                keys.push(word.stem.wrapping_add(neighbour.stem));
            }
        }
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Posting {
    key: u32,
    pub row: u32,
}

pub struct WordIndex {
    postings: Vec<Posting>,
}

impl WordIndex {
    /// Takes the keys of each row. Rows are numbered in this order.
    pub fn new(keys_of_rows: impl Iterator<Item = Vec<u32>>) -> WordIndex {
        let mut postings = Vec::new();
        for (row, keys) in (0..).zip(keys_of_rows) {
            postings.extend(keys.into_iter().map(|key| Posting { key, row }));
        }
        postings.sort_unstable();
        WordIndex { postings }
    }

    /// Returns the rows that have a key, in order.
    pub fn rows_with(&self, key: u32) -> &[Posting] {
        let rest = &self.postings[self.postings.partition_point(|posting| posting.key < key)..];
        &rest[..rest.partition_point(|posting| posting.key == key)]
    }
}
