//! Judges whether a word looks like the IDs of a set, so that a ticket's prose can be left out.

use std::collections::BTreeSet;

use crate::packed::PackedDeletionSet;

/// A set's likeness is taken from up to this many of its IDs, evenly spread.
const SAMPLE_IDS: usize = 100;

/// A word of this length is long enough to be an ID, however long the set's own IDs are.
const ALWAYS_LONG_ENOUGH_BYTES: usize = 12;

/// What the IDs of a set look like, going by some of them.
pub struct Likeness {
    /// The features that all of the examples have, or `None` if there are no examples.
    required: Option<Features>,
    min_bytes: usize,
    /// The letters with which all examples start, such as `usr` in `usr_1039`, in lower case.
    prefix: Option<String>,
    /// The punctuation that occurs in the examples.
    marks: BTreeSet<char>,
    /// The length of the longest example that is a number, if any is.
    most_digits: Option<usize>,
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

        // A mistyped ID may be somewhat shorter than the real ones, and may lack leading zeros.
        let shortest_bytes = ids().map(|id| id.trim_start_matches('0').len()).min();
        let min_bytes = shortest_bytes.unwrap_or(0) * 2 / 3;

        let mut prefixes: BTreeSet<_> = ids().map(prefix_of).collect();
        let prefix = match prefixes.len() {
            1 => prefixes.pop_first().flatten(),
            _ => None,
        };
        let characters = ids().flat_map(str::chars);
        Likeness {
            required: ids().map(Features::of).reduce(Features::shared_with),
            min_bytes: min_bytes.min(ALWAYS_LONG_ENOUGH_BYTES),
            prefix,
            marks: characters.filter(char::is_ascii_punctuation).collect(),
            most_digits: ids().filter(|id| is_number(id)).map(str::len).max(),
        }
    }

    /// Returns whether a word could be one of the set's IDs.
    pub fn fits(&self, word: &str) -> bool {
        let Some(required) = self.required else {
            return has_digit_or_symbol(word);
        };
        let is_foreign_address = ['/', '@']
            .iter()
            .any(|mark| word.contains(*mark) && !self.uses(*mark));
        !is_foreign_address
            && word.len() >= self.min_bytes
            && Features::of(word).shared_with(required) == required
            && (self.prefix.is_none() || self.prefix == prefix_of(word))
    }

    /// Returns whether some of the set's IDs are numbers. Those of an empty set might be.
    pub fn has_numbers(&self) -> bool {
        self.most_digits.is_some() || self.required.is_none()
    }

    /// Returns whether a number is at most one digit longer than the set's own.
    pub fn is_in_range(&self, number: &str) -> bool {
        let digits = number.trim_start_matches('0').len();
        self.most_digits.is_some_and(|most| digits <= most + 1)
    }

    /// Returns whether the set's IDs contain this mark.
    pub fn uses(&self, mark: char) -> bool {
        self.marks.contains(&mark)
    }
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns whether the text has a digit, or another character that no word of prose has.
pub fn has_digit_or_symbol(text: &str) -> bool {
    text.contains(|character: char| character.is_numeric() || "/\\@_".contains(character))
}

/// Returns the letters that name an ID's type, as in `usr_1039`, `U-17` or `A100`, in lower case.
fn prefix_of(id: &str) -> Option<String> {
    let rest = id.trim_start_matches(char::is_alphabetic);
    let letters = &id[..id.len() - rest.len()];
    let is_address = rest.contains(['/', '@']);
    let is_set_off = rest.starts_with(['_', '-', ':', '|']) || is_number(rest);
    if letters.is_empty() || is_address || !is_set_off {
        return None;
    }
    Some(letters.to_lowercase())
}

/// The features by which a set's IDs may differ from words.
#[derive(Clone, Copy, PartialEq)]
struct Features {
    has_digit_or_symbol: bool,
    has_letter: bool,
    has_slash: bool,
    has_dot: bool,
    has_at_sign: bool,
    is_number: bool,
}

impl Features {
    fn of(text: &str) -> Features {
        Features {
            has_digit_or_symbol: has_digit_or_symbol(text),
            has_letter: text.contains(char::is_alphabetic),
            has_slash: text.contains('/'),
            has_dot: text.contains('.'),
            has_at_sign: text.contains('@'),
            is_number: is_number(text),
        }
    }

    fn shared_with(self, other: Features) -> Features {
        Features {
            has_digit_or_symbol: self.has_digit_or_symbol && other.has_digit_or_symbol,
            has_letter: self.has_letter && other.has_letter,
            has_slash: self.has_slash && other.has_slash,
            has_dot: self.has_dot && other.has_dot,
            has_at_sign: self.has_at_sign && other.has_at_sign,
            is_number: self.is_number && other.is_number,
        }
    }
}
