//! Finds the words that a rule asks for in a row's texts.
//!
//! Each word must start a word of the row, so `fee` finds `FEES` and not `COFFEE`. Their order,
//! case and accents do not matter, and neither do the dates and numbers that stand between them.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::value::vocabulary::fold_character;

/// The words that a row must have.
#[derive(Clone, Default, PartialEq)]
pub struct Phrase {
    /// As [`push_folded`] spells them.
    words: Vec<String>,
}

impl Phrase {
    pub fn new(text: &str) -> Phrase {
        let mut words = Vec::new();
        for word in text.split_whitespace() {
            let mut folded = String::new();
            push_folded(word, &mut folded);
            if !folded.is_empty() {
                words.push(folded);
            }
        }
        Phrase { words }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Every row has the empty phrase.
    pub fn is_in(&self, row: &FoldedTexts) -> bool {
        self.words.iter().all(|word| row.0.contains(word))
    }
}

/// All texts of one row, ready to be searched. The next row uses the buffer again.
#[derive(Default)]
pub struct FoldedTexts(String);

impl FoldedTexts {
    pub fn fill<'t>(&mut self, texts: impl Iterator<Item = &'t [u8]>) {
        self.0.clear();
        for text in texts {
            push_folded(&String::from_utf8_lossy(text), &mut self.0);
        }
    }
}

/// Appends the letters and digits without case and accents, with a space before each word.
fn push_folded(text: &str, out: &mut String) {
    if text.is_ascii() {
        push_words(text.chars(), out);
    } else {
        // Banks write Japanese in half-width letters.
        push_words(text.nfkc().filter(|mark| !is_combining_mark(*mark)), out);
    }
}

fn push_words(characters: impl Iterator<Item = char>, out: &mut String) {
    let mut before: Option<char> = None;
    for character in characters {
        if matches!(character, '\'' | '’') {
            continue;
        }
        if !character.is_alphanumeric() {
            before = None;
            continue;
        }
        // Chinese and Japanese have no spaces, so a word may start at any of their characters.
        let continues_word = before.is_some_and(|before| {
            before.is_numeric() == character.is_numeric() && before.max(character) < '\u{3000}'
        });
        if !continues_word {
            out.push(' ');
        }
        match fold_character(character) {
            'ß' => out.push_str("ss"),
            letter => out.push(letter),
        }
        before = Some(character);
    }
}
