//! How rare each word and each trigram is on each side.
//!
//! The counts stand in tables of a fixed size. A word counts in two places, and the lesser of the
//! two is taken, so that others which share a place seldom matter (a count-min sketch).

use super::name::{Name, Word};
use super::words::WordClass;
use crate::budget::MIB;
use crate::task::matching::hashes::long_hash;
use crate::task::matching::item::ItemValues;
use crate::task::matching::side::{ItemSide, PerSide};

const PLACES: usize = 1 << 18;
/// About as many rows are counted as this many bytes of the sources have.
const SAMPLED_BYTES: u64 = 3 * MIB as u64;
/// A side counts as having this many more rows. In a short file, even a word that every row has
/// would be rare in a longer one.
const UNSEEN_ROWS: f32 = 100.0;

struct Sketch(Vec<u16>);

impl Sketch {
    fn places(hash: u32) -> [usize; 2] {
        let mixed = hash.wrapping_mul(0x9E37_79B9);
        [
            hash as usize % PLACES,
            (mixed >> (32 - PLACES.ilog2())) as usize,
        ]
    }

    fn add(&mut self, hash: u32) {
        for place in Sketch::places(hash) {
            self.0[place] = self.0[place].saturating_add(1);
        }
    }

    fn count(&self, hash: u32) -> u16 {
        let [first, second] = Sketch::places(hash);
        self.0[first].min(self.0[second])
    }

    fn add_all(&mut self, other: &Sketch) {
        for (count, more) in self.0.iter_mut().zip(&other.0) {
            *count = count.saturating_add(*more);
        }
    }
}

/// In how many rows of one side each word stands.
pub struct WordCounts {
    /// One row in this many is counted.
    one_in: u64,
    rows: u64,
    letters: Sketch,
    /// Numbers are counted apart, since serial numbers would fill the table.
    numbers: Sketch,
}

impl WordCounts {
    pub fn new(source_bytes: u64) -> WordCounts {
        WordCounts {
            one_in: 1 + source_bytes / SAMPLED_BYTES,
            rows: 0,
            letters: Sketch(vec![0; PLACES]),
            numbers: Sketch(vec![0; PLACES]),
        }
    }

    /// Counts a row if it is in the sample, which does not depend on the order of the rows.
    pub fn count(&mut self, values: &ItemValues) {
        let amount = values.amount.to_f64().to_bits();
        let content = (values.day, amount, &values.description, &values.other_texts);
        if long_hash(content).is_multiple_of(self.one_in) {
            self.count_name(&Name::of(values.texts()));
        }
    }

    pub(super) fn count_name(&mut self, name: &Name) {
        self.rows += 1;
        for (position, word) in name.words.iter().enumerate() {
            if name.is_repeat(position) {
                continue;
            }
            if word.class == WordClass::Number {
                self.numbers.add(word.hash);
            } else {
                self.letters.add(word.hash);
            }
            for trigram in name.trigrams_of(word) {
                self.letters.add(*trigram);
            }
        }
    }

    /// Adds what another reader of the same side has counted.
    pub fn add_all(&mut self, other: &WordCounts) {
        self.rows += other.rows;
        self.letters.add_all(&other.letters);
        self.numbers.add_all(&other.numbers);
    }

    fn rows_with(&self, word: &Word) -> u16 {
        if word.class == WordClass::Number {
            self.numbers.count(word.hash)
        } else {
            self.letters.count(word.hash)
        }
    }

    fn share(&self, rows: u16) -> f32 {
        (f32::from(rows.max(1)) / (self.rows as f32 + UNSEEN_ROWS)).min(1.0)
    }
}

/// The counts of both sides.
///
/// Rarity is the natural logarithm of the number of rows among which one has the word. Agreeing
/// on a word of rarity 2 makes two rows about seven times likelier to belong together.
pub struct Rarity(pub PerSide<WordCounts>);

impl Rarity {
    /// Returns a word's rarity on one side, or else on the side where it is commoner.
    pub(super) fn of_word(&self, word: &Word, side: Option<ItemSide>) -> f32 {
        self.by(side, |counts| counts.rows_with(word))
    }

    pub(super) fn of_trigram(&self, trigram: u32, side: Option<ItemSide>) -> f32 {
        self.by(side, |counts| counts.letters.count(trigram))
    }

    fn by(&self, side: Option<ItemSide>, rows_in: impl Fn(&WordCounts) -> u16) -> f32 {
        let share = |counts: &WordCounts| counts.share(rows_in(counts));
        match side {
            Some(side) => -share(&self.0[side]).ln(),
            None => -share(&self.0.bank).max(share(&self.0.ledger)).ln(),
        }
    }

    pub fn is_used_by(&self, word: &Word, side: ItemSide) -> bool {
        self.0[side].rows_with(word) > 0
    }

    /// Returns whether a word is on many rows of one side and none of the other, as `Zelle` is.
    pub(super) fn is_boilerplate(&self, word: &Word) -> bool {
        const LEAST_ROWS: u16 = 3;
        const LEAST_SHARE: f32 = 0.025;
        ItemSide::BOTH.into_iter().any(|side| {
            let rows = self.0[side].rows_with(word);
            rows >= LEAST_ROWS
                && self.0[side].share(rows) >= LEAST_SHARE
                && !self.is_used_by(word, side.other())
        })
    }

    /// Returns whether nearly every row of a side has a word, as in a column that says `Cleared`.
    pub fn is_everywhere(&self, word: &Word, side: ItemSide) -> bool {
        const LEAST_ROWS: u64 = 8;
        let counts = &self.0[side];
        counts.rows >= LEAST_ROWS && 10 * u64::from(counts.rows_with(word)) >= 9 * counts.rows
    }

    /// Returns whether several rows of a side have a word.
    pub fn recurs(&self, word: &Word, side: ItemSide) -> bool {
        let counts = &self.0[side];
        // The fuller the table, the more often serial numbers share both their places.
        let by_chance = match word.class {
            WordClass::Number => 24 * counts.rows / PLACES as u64,
            _ => 0,
        };
        u64::from(counts.rows_with(word)) > 1 + by_chance
    }
}
