//! Picks the words of a row that next month's rows will have too: none of its dates and numbers.

use super::item::{DESCRIPTION_TEXT, Item};
use super::names::{Name, WordClass, spell_words};

/// A proposed category rule asks for no more words than this.
const MOST_WORDS_OF_KIND: usize = 5;

/// Returns the first few words that name a row's other party, or none if it names nobody.
///
/// `party_text` is the position of the text that is known to hold the party.
pub fn party_of(item: &Item, party_text: Option<usize>) -> String {
    for position in party_text.into_iter().chain([DESCRIPTION_TEXT]) {
        let words = names_in(item.texts().nth(position).unwrap_or_default());
        if !words.is_empty() {
            return words;
        }
    }
    String::new()
}

fn names_in(text: &[u8]) -> String {
    let mut set = 0;
    for (position, word) in Name::of([text].into_iter()).words.iter().enumerate() {
        if word.class == WordClass::Name {
            set |= 1 << position;
        }
    }
    spell_words([text].into_iter(), set)
}

/// Returns the words by which to know lines like this one, such as `Wire transfer fee`.
pub fn kind_of(item: &Item) -> String {
    for text in item.texts() {
        let spelled = String::from_utf8_lossy(text);
        let tokens = spelled.split(|character: char| !character.is_alphanumeric());
        let lasting = tokens.filter(|token| is_lasting(token));
        let words: Vec<&str> = lasting.take(MOST_WORDS_OF_KIND).collect();
        // Without spaces, as in `FEE0412`, the words have to be cut from their numbers.
        let kind = if words.is_empty() {
            names_in(text)
        } else {
            words.join(" ")
        };
        if !kind.is_empty() {
            return kind;
        }
    }
    String::new()
}

fn is_lasting(token: &str) -> bool {
    let words = Name::of([token.as_bytes()].into_iter()).words;
    let is_word = |class| matches!(class, WordClass::Name | WordClass::Generic);
    !token.contains(char::is_numeric) && words.iter().any(|word| is_word(word.class))
}
