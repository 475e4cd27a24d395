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

/// The IDs in a pasted text: one a line, or several with spaces, commas or semicolons between
/// them. A line that `is_known` stays whole, since an ID may itself hold any of those.
pub fn split_pasted(text: &str, is_known: impl Fn(&str) -> bool) -> Vec<&str> {
    let mut ids = Vec::new();
    for line in text.split(['\n', '\r']) {
        let words = || {
            line.split_whitespace()
                .flat_map(|word| word.split(move |character| matches!(character, ',' | ';') && !word.contains("://")))
        };
        match words().nth(1).is_none() || is_known(line) || is_known(&cleaned(line)) {
            true => ids.push(line),
            false => ids.extend(words().filter(|word| !matches!(*word, "-" | "*" | "•"))),
        }
    }
    ids.retain(|id| !cleaned(id).is_empty());
    ids
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_gives_its_ids() {
        let ticket = "\u{feff}“u-1”,\r\n\n- u\u{200b}-2\n'u-3', u-4;u-5\nmy file, v2\n<http://x.example/a,b> \u{a0}";
        let ids: Vec<_> = split_pasted(ticket, |line| line == "my file, v2").into_iter().map(cleaned).collect();
        assert_eq!(ids, ["u-1", "u-2", "u-3", "u-4", "u-5", "my file, v2", "http://x.example/a,b"]);
    }
}
