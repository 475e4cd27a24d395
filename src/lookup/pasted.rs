//! Finds the IDs in a text that was pasted from a ticket or a chat.

use super::cleaning::{BULLETS, cleaned};
use super::likeness::{Likeness, has_digit_or_symbol};

/// The IDs in a pasted text, and the words that were taken for prose.
#[derive(Default)]
pub struct Pasted<'a> {
    pub ids: Vec<&'a str>,
    pub prose: Vec<&'a str>,
}

impl<'a> Pasted<'a> {
    fn add(&mut self, word: &'a str, is_id: bool) {
        if cleaned(word).is_empty() {
            return;
        }
        if is_id {
            self.ids.push(word);
        } else {
            self.prose.push(word);
        }
    }
}

/// Splits a text into IDs and prose. The IDs may stand one on a line, or among other words.
///
/// A line or a word that `is_in_a_set` stays whole, since an ID may itself hold any mark. Any other
/// word is prose unless it fits one of the `likenesses`.
pub fn split_pasted<'a>(
    text: &'a str,
    is_in_a_set: impl Fn(&str) -> bool,
    likenesses: &[Likeness],
) -> Pasted<'a> {
    let finder = IdFinder {
        is_in_a_set: &is_in_a_set,
        likenesses,
    };
    let mut pasted = Pasted::default();
    for line in text.split(['\n', '\r']) {
        finder.add_line(line, &mut pasted);
    }
    // If nothing looks like an ID, every word is looked up, so that the user still gets an answer.
    if pasted.ids.is_empty() {
        pasted.ids.append(&mut pasted.prose);
    }
    pasted
}

/// Tells IDs from prose, by what the open sets hold.
struct IdFinder<'s> {
    is_in_a_set: &'s dyn Fn(&str) -> bool,
    likenesses: &'s [Likeness],
}

impl IdFinder<'_> {
    fn add_line<'a>(&self, line: &'a str, pasted: &mut Pasted<'a>) {
        if self.is_known(line) {
            pasted.add(line, true);
            return;
        }
        let words = split_words(line);
        let is_alone = words.len() == 1;
        for mut word in words {
            if BULLETS.contains(&word) {
                continue;
            }
            if !is_alone && !self.is_known(word) {
                word = without_punctuation(word);
            }
            if let Some(pieces) = self.split_joined(word) {
                for piece in pieces {
                    pasted.add(piece, self.is_likely(piece));
                }
                continue;
            }
            // Whatever has a line to itself may be a mistyped ID, unless it is plainly a word.
            let may_be_mistyped = is_alone && has_digit_or_symbol(word);
            pasted.add(word, may_be_mistyped || self.is_likely(word));
        }
    }

    /// Returns the pieces of a word such as `ID:100204` or `100206/100208`, if one is a likely ID.
    fn split_joined<'a>(&self, word: &'a str) -> Option<Vec<&'a str>> {
        if is_address(word) || self.is_known(word) {
            return None;
        }
        for likeness in self.likenesses {
            let pieces = likeness.split(word);
            if pieces.len() > 1 && pieces.iter().any(|piece| self.is_likely(piece)) {
                return Some(pieces);
            }
        }
        None
    }

    /// Returns whether a set holds the text, as it stands or cleaned.
    fn is_known(&self, text: &str) -> bool {
        (self.is_in_a_set)(text) || (self.is_in_a_set)(&cleaned(text))
    }

    /// Returns whether a set holds the word, or holds IDs that look like it.
    fn is_likely(&self, word: &str) -> bool {
        if self.is_known(word) {
            return true;
        }
        let word = cleaned(word);
        self.likenesses.iter().any(|likeness| likeness.fits(&word))
    }
}

/// Splits a line at spaces, commas and semicolons, and in the middle of a Markdown link.
fn split_words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for word in line.split_whitespace().flat_map(|word| word.split("](")) {
        // A web address may have commas and semicolons of its own.
        if is_address(word) {
            words.push(word);
        } else {
            words.extend(word.split([',', ';']));
        }
    }
    words
}

fn is_address(word: &str) -> bool {
    word.contains("://")
}

/// Drops the full stop or the brackets that touch a word in a sentence.
fn without_punctuation(word: &str) -> &str {
    let word = word
        .trim_end_matches(['.', ':', '!', '?'])
        .trim_start_matches(['(', '[']);
    // An address may end in a bracket that it has opened itself.
    if word.contains(['(', '[']) {
        word
    } else {
        word.trim_end_matches([')', ']'])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids_in(ticket: &str, set: &[&str]) -> Vec<String> {
        let likenesses = [Likeness::of_examples(set)];
        let pasted = split_pasted(ticket, |id| set.contains(&id), &likenesses);
        pasted.ids.into_iter().map(cleaned).collect()
    }

    #[test]
    fn a_list_gives_its_ids() {
        let ticket = "\u{feff}“u-1”,\r\n\n\
                      - u\u{200b}-2\n\
                      'u-3', u-4;u-5\n\
                      my file, v2\n\
                      <http://x.example/a,b> \u{a0}";
        let ids = [
            "u-1",
            "u-2",
            "u-3",
            "u-4",
            "u-5",
            "my file, v2",
            "http://x.example/a,b",
        ];
        assert_eq!(ids_in(ticket, &["my file, v2", "u-9"]), ids);
        assert_eq!(ids_in("ann bob", &["u-1"]), ["ann", "bob"]);
        assert_eq!(ids_in("ann bob u-1", &["cleo"]), ["ann", "bob", "u-1"]);
    }

    #[test]
    fn the_sentences_of_a_ticket_are_no_ids() {
        assert_eq!(
            ids_in("Hello,\nis u-1 gone (and u-2)?\n1. u-3.\nu-4.", &["u-9"]),
            ["u-1", "u-2", "u-3", "u-4."]
        );
        let numbers = "On 03/11/26, see #100202, ID:100204 and 100206/100208.\n#100300\n77";
        assert_eq!(
            ids_in(numbers, &["100202"]),
            ["100202", "100204", "100206", "100208", "100300", "77"]
        );
        let pages = "Is [this page](https://a.example/1) or https://a.example/x_(y)?q=2#z gone? \
                     Call 555-0100.";
        assert_eq!(
            ids_in(pages, &["https://a.example/9"]),
            ["https://a.example/1", "https://a.example/x_(y)?q=2#z"]
        );
    }
}
