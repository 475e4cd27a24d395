//! IDs as they come out of a ticket or a chat.

use crate::value::text::is_invisible;

/// The ID without invisible characters, and without the spaces, quotes and commas around it.
pub fn cleaned(id: &str) -> String {
    let ends = [id.bytes().next(), id.bytes().next_back()];
    if id.bytes().fold(true, |shows, byte| shows & byte.is_ascii_graphic())
        && ends.iter().flatten().all(u8::is_ascii_alphanumeric)
    {
        return id.to_owned();
    }
    let is_wrapping = |character: char| is_invisible(character) || "\"'`“”‘’„«»<>,;".contains(character);
    let id = id.trim_matches(is_wrapping);
    let id =
        ["- ", "* ", "• "].iter().find_map(|bullet| id.strip_prefix(bullet)).unwrap_or(id).trim_matches(is_wrapping);
    id.chars().filter(|character| character.is_whitespace() || !is_invisible(*character)).collect()
}

/// The IDs in a pasted text, and the words that were taken for prose.
#[derive(Default)]
pub struct Pasted<'a> {
    pub ids: Vec<&'a str>,
    pub prose: Vec<&'a str>,
}

/// Whether it could be a word of a sentence, which most kinds of ID could not.
pub fn is_wordlike(text: &str) -> bool {
    !text.contains(|character: char| character.is_numeric() || "/\\@_".contains(character))
}

/// IDs stand one a line, or with spaces, commas or semicolons between them. A line that `is_known`
/// stays whole, since an ID may itself hold any of those. Where no ID is like a word, `drops_prose`
/// sets the words of the ticket aside.
pub fn split_pasted(text: &str, is_known: impl Fn(&str) -> bool, drops_prose: bool) -> Pasted<'_> {
    let (mut ids, is_known) = (Vec::new(), |id: &str| is_known(id) || is_known(&cleaned(id)));
    for line in text.split(['\n', '\r']) {
        let words = || {
            line.split_whitespace()
                .flat_map(|word| word.split(move |character| matches!(character, ',' | ';') && !word.contains("://")))
        };
        // In a sentence, a full stop or a bracket is not part of the ID that it touches.
        let bare = |word| if is_known(word) { word } else { without_punctuation(word) };
        match words().nth(1).is_none() || is_known(line) {
            true => ids.push(line),
            false => ids.extend(words().filter(|word| !matches!(*word, "-" | "*" | "•")).map(bare)),
        }
    }
    ids.retain(|id| !cleaned(id).is_empty());
    let has_others = drops_prose && !ids.iter().all(|id| is_wordlike(id));
    let (prose, ids) = ids.into_iter().partition(|id| has_others && is_wordlike(id) && !is_known(id));
    Pasted { ids, prose }
}

fn without_punctuation(word: &str) -> &str {
    let word = word.trim_end_matches(['.', ':', '!', '?']).trim_start_matches(['(', '[']);
    // An address may end in a bracket that it has opened itself.
    if word.contains(['(', '[']) { word } else { word.trim_end_matches([')', ']']) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_gives_its_ids() {
        let ticket = "\u{feff}“u-1”,\r\n\n- u\u{200b}-2\n'u-3', u-4;u-5\nmy file, v2\n<http://x.example/a,b> \u{a0}";
        let ids: Vec<_> =
            split_pasted(ticket, |line| line == "my file, v2", false).ids.into_iter().map(cleaned).collect();
        assert_eq!(ids, ["u-1", "u-2", "u-3", "u-4", "u-5", "my file, v2", "http://x.example/a,b"]);
    }

    #[test]
    fn the_sentences_of_a_ticket_are_no_ids() {
        let ticket = "Hello,\nis u-1 gone (and u-2)? Also root, x/a_(b) and u-3.\nu-4.";
        let Pasted { ids, prose } = split_pasted(ticket, |id| id == "root", true);
        assert_eq!(ids, ["u-1", "u-2", "root", "x/a_(b)", "u-3", "u-4."]);
        assert_eq!(prose, ["Hello", "is", "gone", "and", "Also", "and"]);
        assert_eq!(split_pasted("ann bob", |_| false, true).ids, ["ann", "bob"]);
    }
}
