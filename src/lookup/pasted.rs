//! IDs as they come out of a ticket or a chat.

use crate::value::text::is_invisible;

/// The ID without invisible characters, and without the spaces, quotes and commas around it.
pub fn cleaned(id: &str) -> String {
    let ends = [id.bytes().next(), id.bytes().next_back()];
    if id
        .bytes()
        .fold(true, |shows, byte| shows & byte.is_ascii_graphic())
        && ends.iter().flatten().all(u8::is_ascii_alphanumeric)
    {
        return id.to_owned();
    }
    let is_wrapping =
        |character: char| is_invisible(character) || "\"'`“”‘’„«»<>,;".contains(character);
    let id = id.trim_matches(is_wrapping);
    let id = ["- ", "* ", "• "]
        .iter()
        .find_map(|bullet| id.strip_prefix(bullet))
        .unwrap_or(id)
        .trim_matches(is_wrapping);
    id.chars()
        .filter(|character| character.is_whitespace() || !is_invisible(*character))
        .collect()
}

/// What the IDs of a set look like, going by some of them.
pub struct Likeness {
    /// The features that all of them have.
    features: [bool; 4],
    least_length: usize,
    /// The marks that stand between words in a ticket, and in none of them.
    separators: Vec<char>,
}

/// A digit or another sign of no ordinary word, a letter, a slash, and nothing but digits.
fn features(id: &str) -> [bool; 4] {
    [
        id.contains(|character: char| character.is_numeric() || "/\\@_".contains(character)),
        id.contains(char::is_alphabetic),
        id.contains('/'),
        id.bytes().all(|byte| byte.is_ascii_digit()),
    ]
}

impl Likeness {
    pub fn of(examples: &[impl AsRef<str>]) -> Likeness {
        let ids = || examples.iter().map(AsRef::as_ref);
        let features =
            std::array::from_fn(|at| !examples.is_empty() && ids().all(|id| features(id)[at]));
        let marks = if ids().any(|id| id.contains('/')) {
            ""
        } else {
            "#:/|="
        };
        Likeness {
            features,
            least_length: ids()
                .map(|id| id.trim_start_matches('0').len() * 2 / 3)
                .min()
                .unwrap_or(0)
                .min(12),
            separators: marks
                .chars()
                .filter(|mark| !ids().any(|id| id.contains(*mark)))
                .collect(),
        }
    }

    fn fits(&self, word: &str) -> bool {
        word.len() >= self.least_length
            && self
                .features
                .iter()
                .zip(features(word))
                .all(|(wanted, has)| has || !wanted)
    }
}

/// The IDs in a pasted text, and the words that were taken for prose.
#[derive(Default)]
pub struct Pasted<'a> {
    pub ids: Vec<&'a str>,
    pub prose: Vec<&'a str>,
}

/// IDs stand one a line, or among other words. A line or a word that `is_known` stays whole, since an
/// ID may itself hold any mark. Of the others, those that are like no set's IDs are set aside.
pub fn split_pasted<'a>(
    text: &'a str,
    is_known: impl Fn(&str) -> bool,
    sets: &[Likeness],
) -> Pasted<'a> {
    let is_known = |id: &str| is_known(id) || is_known(&cleaned(id));
    let is_likely = |id: &str| is_known(id) || sets.iter().any(|set| set.fits(&cleaned(id)));
    let mut words = Vec::new();
    for line in text.split(['\n', '\r']) {
        let parts = line
            .split_whitespace()
            .flat_map(|word| word.split("]("))
            .flat_map(|word| {
                word.split(move |character| matches!(character, ',' | ';') && !word.contains("://"))
            });
        let is_alone = parts.clone().nth(1).is_none();
        for word in if is_known(line) {
            vec![line]
        } else {
            parts
                .filter(|word| !matches!(*word, "-" | "*" | "•"))
                .collect()
        } {
            let bare = if is_alone || is_known(word) {
                word
            } else {
                without_punctuation(word)
            };
            let pieces = sets
                .iter()
                .map(|set| bare.split(&set.separators[..]))
                .find(|pieces| {
                    !is_known(bare)
                        && !bare.contains("://")
                        && pieces
                            .clone()
                            .any(|piece| piece != bare && is_likely(piece))
                });
            match pieces {
                Some(pieces) => words.extend(pieces.map(|piece| (piece, is_likely(piece)))),
                // Whatever has a line to itself may be a mistyped ID, unless it is plainly a word.
                None => words.push((bare, is_likely(bare) || (is_alone && features(bare)[0]))),
            }
        }
    }
    words.retain(|(word, _)| !cleaned(word).is_empty());
    let (has_ids, mut pasted) = (words.iter().any(|(_, is_id)| *is_id), Pasted::default());
    for (word, is_id) in words {
        if is_id || !has_ids {
            &mut pasted.ids
        } else {
            &mut pasted.prose
        }
        .push(word);
    }
    pasted
}

/// In a sentence, a full stop or a bracket is not part of the ID that it touches.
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
        split_pasted(ticket, |id| set.contains(&id), &[Likeness::of(set)])
            .ids
            .into_iter()
            .map(cleaned)
            .collect()
    }

    #[test]
    fn a_list_gives_its_ids() {
        let ticket = "\u{feff}“u-1”,\r\n\n- u\u{200b}-2\n'u-3', u-4;u-5\nmy file, v2\n<http://x.example/a,b> \u{a0}";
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
        let pages = "Is [this page](https://a.example/1) or https://a.example/x_(y)?q=2#z gone? Call 555-0100.";
        assert_eq!(
            ids_in(pages, &["https://a.example/9"]),
            ["https://a.example/1", "https://a.example/x_(y)?q=2#z"]
        );
    }
}
