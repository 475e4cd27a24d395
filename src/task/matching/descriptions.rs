//! Settles a tie by the words that descriptions share, as in "Card Fuel" and "van fuel".
//!
//! The rows with a claim in the tie are its rivals. A word is *telling* if just one rival in each
//! half has it, so that words such as "payment" count for nothing. Two rows pair if each shares
//! more telling words with the other than with any third.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::assign::{Half, Link};
use super::item::Item;
use super::pairs::{Plan, RowPair, are_interchangeable};
use super::ties::possible_partners;

/// Among more rows of one amount and day than this, descriptions are not asked: it would be slow.
const MOST_RIVALS_IN_NODE: usize = 2000;
/// Shorter words, such as "to" and "of", are shared by chance. Numbers count at any length.
const LEAST_WORD_BYTES: usize = 3;

/// One row, or several that are interchangeable and so count as one.
struct Rival {
    node: usize,
    rows: Range<usize>,
}

/// Returns the pairs that the descriptions decide in the tie of `link`.
pub fn settle_tie(link: &Link, plan: &Plan, items: &[Item]) -> Vec<RowPair> {
    let Some(rivals) = rivals_in(link, plan, items) else {
        return Vec::new();
    };
    let shared_words = count_telling_words(&rivals, plan, items);
    let mut best = vec![BestCount::default(); rivals.len()];
    for (pair, &words) in &shared_words {
        best[pair.first].offer(words);
        best[pair.second].offer(words);
    }

    let mut pairs = Vec::new();
    for (pair, &words) in &shared_words {
        let first = &rivals[pair.first];
        let second = &rivals[pair.second];
        let is_decisive = best[pair.first].is_only(words) && best[pair.second].is_only(words);
        if is_decisive && can_stand_for(link, first, second, plan) {
            for (first, second) in first.rows.clone().zip(second.rows.clone()) {
                pairs.push(RowPair { first, second });
            }
        }
    }
    pairs
}

/// Returns whether two rivals make a pair that is as good as the link's, and has a node of it.
fn can_stand_for(link: &Link, first: &Rival, second: &Rival, plan: &Plan) -> bool {
    let first_node = &plan.nodes[first.node];
    let second_node = &plan.nodes[second.node];
    first_node.can_pair_with(second_node)
        && first_node.days_from(second_node) == link.days_apart(&plan.nodes)
        && (first.node == link.first || second.node == link.second)
}

/// Returns the rivals of each half in the order of their rows, or `None` if there are too many.
fn rivals_in(link: &Link, plan: &Plan, items: &[Item]) -> Option<Vec<Rival>> {
    let mut rivals = Vec::new();
    for half in Half::BOTH {
        // The rivals are the nodes that the link's other end could pair with just as well, and
        // those that it does pair with.
        let other_end = link.end(half.other());
        let days_apart = link.days_apart(&plan.nodes);
        let mut nodes: BTreeSet<usize> =
            possible_partners(&plan.nodes, other_end, days_apart).collect();
        for &position in &plan.contents[other_end].links {
            nodes.insert(plan.links[position].end(half));
        }
        for node in nodes {
            let rows = plan.contents[node].rows.clone();
            if rows.len() > MOST_RIVALS_IN_NODE {
                return None;
            }
            let mut start = rows.start;
            for alike in items[rows].chunk_by(are_interchangeable) {
                let rows = start..start + alike.len();
                start = rows.end;
                rivals.push(Rival { node, rows });
            }
        }
    }
    Some(rivals)
}

/// Which rivals of one half have a word.
#[derive(Clone, Copy, Default, PartialEq)]
enum Holder {
    #[default]
    Nobody,
    One(usize),
    Several,
}

impl Holder {
    fn add(&mut self, rival: usize) {
        *self = if *self == Holder::Nobody || *self == Holder::One(rival) {
            Holder::One(rival)
        } else {
            Holder::Several
        };
    }
}

#[derive(Default)]
struct Holders {
    first: Holder,
    second: Holder,
}

/// The positions of one rival from each half.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RivalPair {
    first: usize,
    second: usize,
}

/// Returns the number of telling words of any two rivals that share some.
fn count_telling_words(rivals: &[Rival], plan: &Plan, items: &[Item]) -> BTreeMap<RivalPair, u32> {
    let mut holders_by_word = BTreeMap::<String, Holders>::new();
    for (position, rival) in rivals.iter().enumerate() {
        for word in words_of(items[rival.rows.start].description()) {
            let holders = holders_by_word.entry(word).or_default();
            match plan.nodes[rival.node].half {
                Half::First => holders.first.add(position),
                Half::Second => holders.second.add(position),
            }
        }
    }
    let mut counts = BTreeMap::new();
    for holders in holders_by_word.into_values() {
        if let (Holder::One(first), Holder::One(second)) = (holders.first, holders.second) {
            *counts.entry(RivalPair { first, second }).or_default() += 1;
        }
    }
    counts
}

/// The most telling words that one rival shares with any other.
#[derive(Clone, Copy, Default)]
struct BestCount {
    words: u32,
    /// It shares that many with more than one.
    is_drawn: bool,
}

impl BestCount {
    fn offer(&mut self, words: u32) {
        if words > self.words {
            self.words = words;
            self.is_drawn = false;
        } else if words == self.words {
            self.is_drawn = true;
        }
    }

    fn is_only(self, words: u32) -> bool {
        self.words == words && !self.is_drawn
    }
}

/// Returns the words of a description, in lower case.
fn words_of(description: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(description).to_lowercase();
    let mut words = Vec::new();
    for word in text.split(|character: char| !character.is_alphanumeric()) {
        let is_number = word.starts_with(|first: char| first.is_ascii_digit());
        if word.len() >= LEAST_WORD_BYTES || is_number {
            words.push(word.to_owned());
        }
    }
    // The whole text counts as one more word, so that equal descriptions tell even if each of
    // their words is common. The space keeps it apart from a real word.
    if !text.is_empty() {
        words.push(format!(" {text}"));
    }
    words
}
