//! Judges whether a word looks like the IDs of a set, so that a ticket's prose can be left out.

use crate::packed::PackedDeletionSet;

/// A set's likeness is taken from up to this many of its IDs, evenly spread.
const SAMPLE_IDS: usize = 100;

/// A word of this length is long enough to be an ID, however long the set's own IDs are.
const ALWAYS_LONG_ENOUGH_BYTES: usize = 12;

/// The marks that may join an ID to something else in a ticket, as in `ID:100204` or `#100202`.
const JOINING_MARKS: [char; 5] = ['#', ':', '/', '|', '='];

/// What the IDs of a set look like, going by some of them.
pub struct Likeness {
    /// The features that all of the examples have.
    required: Features,
    min_bytes: usize,
    /// The joining marks that none of the examples contains.
    separators: Vec<char>,
}

impl Likeness {
    pub fn of_set(set: &PackedDeletionSet) -> Likeness {
        let id_count = set.identifier_count();
        let examples: Vec<_> = (0..id_count)
            .step_by(id_count / SAMPLE_IDS + 1)
            .map(|position| String::from_utf8_lossy(set.id(position)))
            .collect();
        Likeness::of_examples(&examples)
    }

    pub fn of_examples(examples: &[impl AsRef<str>]) -> Likeness {
        let ids = || examples.iter().map(AsRef::as_ref);
        let required = ids().map(Features::of).reduce(Features::shared_with);

        // A mistyped ID may be somewhat shorter than the real ones, and may lack leading zeros.
        let shortest_bytes = ids().map(|id| id.trim_start_matches('0').len()).min();
        let min_bytes = shortest_bytes.unwrap_or(0) * 2 / 3;

        // IDs with a slash are addresses or paths, which may contain any of the marks.
        let is_used = |mark: char| ids().any(|id| id.contains(mark));
        let mut separators = Vec::new();
        if !is_used('/') {
            separators.extend(JOINING_MARKS.into_iter().filter(|mark| !is_used(*mark)));
        }
        Likeness {
            required: required.unwrap_or_default(),
            min_bytes: min_bytes.min(ALWAYS_LONG_ENOUGH_BYTES),
            separators,
        }
    }

    /// Returns whether a word could be one of the set's IDs.
    pub fn fits(&self, word: &str) -> bool {
        word.len() >= self.min_bytes
            && Features::of(word).shared_with(self.required) == self.required
    }

    /// Splits a word at the joining marks that the set's IDs do not contain.
    pub fn split<'a>(&self, word: &'a str) -> Vec<&'a str> {
        word.split(self.separators.as_slice()).collect()
    }
}

/// Returns whether the text has a digit, or another character that no word of prose has.
pub fn has_digit_or_symbol(text: &str) -> bool {
    text.contains(|character: char| character.is_numeric() || "/\\@_".contains(character))
}

/// The features by which a set's IDs may differ from words.
#[derive(Clone, Copy, Default, PartialEq)]
struct Features {
    has_digit_or_symbol: bool,
    has_letter: bool,
    has_slash: bool,
    is_all_digits: bool,
}

impl Features {
    fn of(text: &str) -> Features {
        Features {
            has_digit_or_symbol: has_digit_or_symbol(text),
            has_letter: text.contains(char::is_alphabetic),
            has_slash: text.contains('/'),
            is_all_digits: text.bytes().all(|byte| byte.is_ascii_digit()),
        }
    }

    fn shared_with(self, other: Features) -> Features {
        Features {
            has_digit_or_symbol: self.has_digit_or_symbol && other.has_digit_or_symbol,
            has_letter: self.has_letter && other.has_letter,
            has_slash: self.has_slash && other.has_slash,
            is_all_digits: self.is_all_digits && other.is_all_digits,
        }
    }
}
