//! The words of all texts of one row.

use std::ops::Range;

use super::rarity::Rarity;
use super::words::{SplitWord, WordClass, each_word};
use crate::task::matching::hashes::{long_hash, short_hash};

/// A set of words is the bits of a `u32`, so a row has no more than this.
const MOST_WORDS: usize = 32;
/// One text leaves room for the words of the others.
const MOST_WORDS_OF_TEXT: usize = 18;
/// Words that start with this many equal letters may be one word, cut off.
const STEM_LETTERS: usize = 4;
const LEAST_SKELETON_LETTERS: usize = 3;
const MOST_TRIGRAMS_OF_WORD: usize = 24;
/// A reason quotes this many words at most.
const MOST_WORDS_SPELLED: usize = 3;

#[derive(Debug, Clone)]
pub struct Word {
    pub hash: u32,
    /// The hash of its first letters.
    pub stem: u32,
    /// The hash of its first letter and its consonants, or 0 if those are too few to tell.
    pub skeleton: u32,
    pub initial: char,
    pub class: WordClass,
    pub letter_count: u8,
    /// The set of its letters, of which several share each bit.
    letter_set: u32,
    has_vowels: bool,
    /// The position of its text among the row's.
    pub text: u8,
    follows_directly: bool,
    trigrams: Range<u16>,
}

impl Word {
    /// Returns whether one of the two is the other without its vowels, as `AMZN` is `Amazon`.
    pub(super) fn is_contraction_with(&self, other: &Word) -> bool {
        self.skeleton != 0 && self.skeleton == other.skeleton && self.has_vowels != other.has_vowels
    }

    /// Returns whether it could be `other` with one letter missing, added or mistyped.
    pub(super) fn is_slip_for(&self, other: &Word) -> bool {
        let unlike_letters = (self.letter_set ^ other.letter_set).count_ones();
        let longer = self.letter_count.max(other.letter_count);
        match self.letter_count.abs_diff(other.letter_count) {
            // Short names that differ in one letter are different names.
            0 => unlike_letters == 0 || (unlike_letters <= 2 && longer >= 5),
            1 => unlike_letters <= 1 && longer >= 4,
            _ => false,
        }
    }
}

/// The words of a row, in their order.
#[derive(Debug, Clone, Default)]
pub struct Name {
    pub words: Vec<Word>,
    /// Each three neighbouring letters of the words that are names. A word's start counts as one.
    pub(super) trigrams: Vec<u32>,
}

impl Name {
    pub fn of<'t>(texts: impl Iterator<Item = &'t [u8]>) -> Name {
        let mut name = Name {
            words: Vec::with_capacity(6),
            trigrams: Vec::with_capacity(24),
        };
        each_kept_word(texts, |text, word| name.push(text, &word));
        name
    }

    fn push(&mut self, text: usize, word: &SplitWord) {
        let letters = word.letters;
        let start = self.trigrams.len() as u16;
        if word.class == WordClass::Name && letters.len() > 1 {
            self.trigrams
                .push(short_hash([' ', letters[0], letters[1]]));
            let trigrams = letters.array_windows::<3>().take(MOST_TRIGRAMS_OF_WORD);
            self.trigrams.extend(trigrams.map(short_hash));
        }
        // The length sets a word's hash apart from that of its only trigram.
        let hash_of = |letters: &[char]| short_hash((letters.len(), letters));
        let is_vowel = |letter: &char| "aeiou".contains(*letter);
        let mut skeleton = 0u32;
        let mut skeleton_letters = 0;
        for (position, letter) in letters.iter().enumerate() {
            if position == 0 || !(is_vowel(letter) || *letter == letters[position - 1]) {
                skeleton = skeleton.wrapping_mul(0x0100_0193) ^ *letter as u32;
                skeleton_letters += 1;
            }
        }
        let is_telling =
            word.class == WordClass::Name && skeleton_letters >= LEAST_SKELETON_LETTERS;
        self.words.push(Word {
            skeleton: if is_telling { skeleton } else { 0 },
            has_vowels: letters[1..].iter().any(is_vowel),
            hash: hash_of(letters),
            stem: hash_of(&letters[..letters.len().min(STEM_LETTERS)]),
            initial: letters[0],
            class: word.class,
            letter_count: letters.len().min(u8::MAX.into()) as u8,
            letter_set: letters
                .iter()
                .fold(0, |set, letter| set | 1 << (*letter as u32 % 32)),
            text: text as u8,
            follows_directly: word.follows_directly,
            trigrams: start..self.trigrams.len() as u16,
        });
    }

    pub(super) fn trigrams_of(&self, word: &Word) -> &[u32] {
        &self.trigrams[word.trigrams.start.into()..word.trigrams.end.into()]
    }

    /// Takes all meaning from the words for which `is_ignored` holds. The others keep their places.
    pub fn ignore(&mut self, is_ignored: impl Fn(&Word) -> bool) {
        for word in self.words.iter_mut().filter(|word| is_ignored(word)) {
            word.class = WordClass::Ignored;
            word.hash = 0;
            word.skeleton = 0;
            self.trigrams[word.trigrams.start.into()..word.trigrams.end.into()].fill(0);
        }
    }

    /// Does what [`Name::ignore`] does, for numbers only.
    pub fn ignore_numbers(&mut self, is_ignored: impl Fn(&Word) -> bool) {
        self.ignore(|word| word.class == WordClass::Number && is_ignored(word));
    }

    /// Returns it without the words that could be references.
    pub fn without_numbers(mut self) -> Name {
        self.words.retain(|word| word.class != WordClass::Number);
        self
    }

    /// Returns a hash of its names in any order, if it has several and none is just an initial.
    pub fn full_name(&self, rarity: &Rarity) -> Option<u64> {
        let mut names = Vec::new();
        for word in self
            .words
            .iter()
            .filter(|word| !rarity.is_boilerplate(word))
        {
            match word.class {
                WordClass::Name => names.push(word.hash),
                WordClass::Initial => return None,
                _ => {}
            }
        }
        names.sort_unstable();
        names.dedup();
        (names.len() > 1).then(|| long_hash(names))
    }

    pub fn has(&self, hash: u32) -> bool {
        self.words.iter().any(|word| word.hash == hash)
    }

    /// Returns whether the same word stands earlier.
    pub fn is_repeat(&self, position: usize) -> bool {
        let hash = self.words[position].hash;
        self.words[..position].iter().any(|word| word.hash == hash)
    }

    /// Returns the positions of the words directly before and after one.
    pub(super) fn neighbours(&self, position: usize) -> impl Iterator<Item = usize> {
        let is_joined = |later: usize| {
            self.words
                .get(later)
                .is_some_and(|word| word.follows_directly)
        };
        let before = position.checked_sub(1).filter(|_| is_joined(position));
        before
            .into_iter()
            .chain(is_joined(position + 1).then_some(position + 1))
    }
}

fn each_kept_word<'t>(
    texts: impl Iterator<Item = &'t [u8]>,
    mut visit: impl FnMut(usize, SplitWord),
) {
    let mut letters = Vec::with_capacity(32);
    let mut count = 0;
    for (position, text) in texts.enumerate() {
        let most = MOST_WORDS.min(count + MOST_WORDS_OF_TEXT);
        each_word(text, &mut letters, |word| {
            if count < most {
                count += 1;
                visit(position, word);
            }
        });
    }
}

/// Returns the first few of a set of a row's words, as they are written.
pub fn spell_words<'t>(texts: impl Iterator<Item = &'t [u8]>, set: u32) -> String {
    let mut spelled = String::new();
    let mut position = 0;
    let mut count = 0;
    if set == 0 {
        return spelled;
    }
    each_kept_word(texts, |_, word| {
        if set >> position & 1 == 1 {
            // The pieces of an unspaced script overlap by one character.
            let overlap = spelled
                .chars()
                .next_back()
                .filter(|last| *last >= '\u{3000}');
            match overlap.and_then(|last| word.spelled.strip_prefix(last)) {
                Some(rest) => spelled.push_str(rest),
                None if count < MOST_WORDS_SPELLED => {
                    spelled.extend([if count == 0 { "" } else { " " }, word.spelled]);
                    count += 1;
                }
                None => {}
            }
        }
        position += 1;
    });
    spelled
}
