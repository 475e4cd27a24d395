//! Finds a ticket's signature, whose numbers are the sender's own and no IDs.

use super::judge::is_bare;
use super::labels::is_id_word;
use super::tokens::{Line, Token};
use super::vocabulary as words;
use crate::lookup::likeness::has_digit_or_symbol;

/// A longer line that starts with `Thanks` is a sentence.
const MOST_SIGN_OFF_WORDS: usize = 3;

/// A person's or a company's name has at most this many words.
const MOST_NAME_WORDS: usize = 4;

/// A shorter line without an ID may be a greeting, after which a name is not yet a signature.
const LEAST_MESSAGE_WORDS: usize = 4;

/// The part of a ticket that is being read.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Opening,
    Message,
    /// A sign-off or a name has been read, and no sentence since.
    Signature,
}

impl Part {
    /// Returns the part in which the ticket is after a line, which may hold or announce IDs.
    pub fn after(self, line: &Line, is_about_ids: bool) -> Part {
        let word_count = line.tokens.len();
        let mut texts = line.tokens.iter().map(|token| token.text.as_str());
        let starts_with_sign_off = texts.next().is_some_and(|word| words::SIGN_OFFS.has(word));
        let is_sentence = texts.any(|word| words::COMMON.has(word));
        let is_message =
            !is_bare(line) && (word_count >= LEAST_MESSAGE_WORDS || is_about_ids && word_count > 1);
        if starts_with_sign_off && word_count <= MOST_SIGN_OFF_WORDS || ends_in_name(line) {
            return Part::Signature;
        }
        match self {
            Part::Opening if is_message => Part::Message,
            Part::Message if !is_about_ids && is_name(line) => Part::Signature,
            Part::Signature if is_sentence => Part::Message,
            unchanged => unchanged,
        }
    }
}

/// Returns whether a line announces values, as `Order number` does and `Head of Orders` does not.
pub fn announces_values(line: &Line) -> bool {
    line.end.contains([':', '?']) || is_id_word(line.word_before(line.tokens.len(), 1))
}

/// Returns whether a number ends a line, with only a name before it in its sentence.
pub fn ends_signed_line(line: &Line, index: usize) -> bool {
    let start = line.sentence_start(index);
    let is_last = index + 1 == line.tokens.len() && !line.end.contains('?');
    is_last && is_signed_name(&line.tokens[start..index])
}

/// Returns whether a line is signed after its last sentence, as in `Is it gone? Thanks, Ann`.
fn ends_in_name(line: &Line) -> bool {
    let end = line.tokens.len();
    let start = line.sentence_start(end.saturating_sub(1));
    start > 0 && !announces_values(line) && is_signed_name(&line.tokens[start..])
}

/// Returns whether words within a line are a sign-off or a name, which only capitals show there.
fn is_signed_name(tokens: &[Token]) -> bool {
    (1..=MOST_NAME_WORDS).contains(&tokens.len())
        && tokens.iter().all(|Token { text, .. }| {
            words::SIGN_OFFS.has(text) || text.starts_with(char::is_uppercase) && may_be_name(text)
        })
}

fn is_name(line: &Line) -> bool {
    (1..=MOST_NAME_WORDS).contains(&line.tokens.len())
        && !announces_values(line)
        && line.tokens.iter().all(|token| may_be_name(&token.text))
}

fn may_be_name(word: &str) -> bool {
    let is_common_name = word.starts_with(char::is_uppercase) && words::ALSO_NAMES.has(word);
    !has_digit_or_symbol(word)
        && (!words::COMMON.has(word) || is_common_name)
        && !words::CONJUNCTIONS.has(word)
        && !words::INTRODUCTIONS.has(word)
}
