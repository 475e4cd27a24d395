//! Cuts a line into the words that could be IDs.
//!
//! An ID may itself hold any mark, so a piece is cut further only if no set holds it. The cuts go
//! from the marks that are least often part of an ID to those that most often are.

use std::ops::Range;

use percent_encoding::percent_decode_str;

use super::figures::Figure;
use super::known::Known;
use super::labels::entity_named;
use crate::lookup::likeness::{has_digit_or_symbol, is_number};
use crate::value::text::is_invisible;

const OPENING_MARKS: &str = "\"'`“‘„«‹([{<*_~#¿¡";
const CLOSING_MARKS: &str = "\"'`”’“»›)]}>*_~.,;:!?…。，";
const POSSESSIVES: [&str; 4] = ["'s", "’s", "'S", "’S"];

/// This many marks at either end of a word are tried as part of an ID.
const MOST_MARKS_TRIED: usize = 4;

/// Addresses and percent-encoding are followed this far into each other.
const MOST_NESTING: usize = 4;

/// A sentence is followed this far from a word, so that a huge line takes no quadratic time.
const SENTENCE_REACH_WORDS: usize = 16;

/// A word of a line.
pub struct Token {
    pub text: String,
    pub figure: Option<Figure>,
    /// The spaces and marks between the word before and this one.
    pub gap: String,
    /// Whether it was cut out of an address, or out of a word that is itself taken for an ID.
    pub is_inner: bool,
}

/// The words of a line.
#[derive(Default)]
pub struct Line {
    pub tokens: Vec<Token>,
    /// The spaces and marks after the last word.
    pub end: String,
}

impl Line {
    pub fn of(text: &str, known: &Known) -> Line {
        let mut cutter = Cutter {
            known,
            line: Line::default(),
            nesting: 0,
            is_inner: false,
        };
        cutter.add(&unescaped(text), Cut::Quotes);
        cutter.line
    }

    /// Returns the gap before the word at `index`. Past the last word, that is the line's end.
    pub fn gap(&self, index: usize) -> &str {
        self.tokens.get(index).map_or(&self.end, |token| &token.gap)
    }

    /// Returns the word that stands `distance` words before `index`, or else an empty text.
    pub fn word_before(&self, index: usize, distance: usize) -> &str {
        match index.checked_sub(distance) {
            Some(before) => &self.tokens[before].text,
            None => "",
        }
    }

    /// Returns the position of the first word of the sentence, or of its part within reach.
    pub fn sentence_start(&self, index: usize) -> usize {
        let mut start = index;
        while start > 0 && index - start < SENTENCE_REACH_WORDS && !self.starts_sentence(start) {
            start -= 1;
        }
        start
    }

    /// Returns the position after the last word of the sentence, or of its part within reach.
    pub fn sentence_end(&self, index: usize) -> usize {
        let limit = self.tokens.len().min(index + SENTENCE_REACH_WORDS);
        let next_start = (index + 1..limit).find(|position| self.starts_sentence(*position));
        next_start.unwrap_or(limit)
    }

    /// Returns whether a word starts a sentence. One that starts with `Or` goes on with the last.
    fn starts_sentence(&self, index: usize) -> bool {
        let is_or = |token: &Token| token.text.eq_ignore_ascii_case("or");
        self.gap(index).contains(['.', '!', '?']) && !self.tokens.get(index).is_some_and(is_or)
    }

    /// Returns the next word if only spaces lead to it, or else an empty text.
    pub fn word_after(&self, index: usize) -> &str {
        match self.tokens.get(index + 1) {
            Some(next) if next.gap.trim().is_empty() => &next.text,
            _ => "",
        }
    }
}

/// The marks at which a piece is cut next.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Cut {
    Quotes,
    Spaces,
    Brackets,
    Fields,
    Segments,
    Done,
}

impl Cut {
    fn is_at(self, character: char) -> bool {
        match self {
            Cut::Quotes => "\"`“”„«»\t".contains(character),
            Cut::Spaces => character.is_whitespace(),
            Cut::Brackets => "<>{}—…，。（）".contains(character),
            Cut::Fields => ",;&?!=()[]*".contains(character),
            Cut::Segments => "/:#|\\".contains(character),
            Cut::Done => false,
        }
    }

    fn next(self) -> Cut {
        match self {
            Cut::Quotes => Cut::Spaces,
            Cut::Spaces => Cut::Brackets,
            Cut::Brackets => Cut::Fields,
            Cut::Fields => Cut::Segments,
            Cut::Segments | Cut::Done => Cut::Done,
        }
    }
}

struct Cutter<'a> {
    known: &'a Known<'a>,
    /// The words so far. Its `end` collects the gap before the next one.
    line: Line,
    nesting: usize,
    is_inner: bool,
}

impl Cutter<'_> {
    fn add(&mut self, piece: &str, cut: Cut) {
        if let Some(id) = self.held_part(piece) {
            self.push_part(piece, id);
            return;
        }
        if cut < Cut::Fields {
            self.add_pieces(piece, cut);
            return;
        }
        let core = core_of(piece);
        self.line.end += &piece[..core.start];
        self.add_word(&piece[core.clone()], cut);
        self.push_closing(&piece[core.end..]);
    }

    /// Adds a word that has no punctuation at its ends, and that no set holds unless as a figure.
    fn add_word(&mut self, word: &str, cut: Cut) {
        if word.is_empty() {
            return;
        }
        if Figure::of(word).is_some() {
            self.push(word);
        } else if word.contains("://") && self.nesting < MOST_NESTING {
            self.add_address(word);
        } else if cut == Cut::Done {
            self.add_uncut(word);
        } else if self.looks_whole(word, cut) {
            self.push(word);
            self.add_inner(word, cut);
        } else {
            self.add_pieces(word, cut);
        }
    }

    fn add_pieces(&mut self, text: &str, cut: Cut) {
        let mut start = 0;
        for (position, mark) in text.match_indices(|character| cut.is_at(character)) {
            let is_first_cut = start == 0;
            self.add(&text[start..position], cut.next());
            self.line.end += mark;
            start = position + mark.len();
            // A key's value may hold the same mark again, as in `id:urn:a:1`.
            let is_value = is_first_cut && matches!(mark, "=" | ":");
            if is_value && self.held_part(&text[start..]).is_some() {
                break;
            }
        }
        self.add(&text[start..], cut.next());
    }

    fn add_inner(&mut self, text: &str, cut: Cut) {
        let was_inner = std::mem::replace(&mut self.is_inner, true);
        self.add_pieces(text, cut);
        self.is_inner = was_inner;
    }

    /// Returns whether a word that would be cut here looks, with its marks, like a set's IDs.
    fn looks_whole(&self, word: &str, cut: Cut) -> bool {
        let marks = || word.chars().filter(|character| cut.is_at(*character));
        marks().next().is_some()
            && self
                .known
                .sets
                .iter()
                .any(|set| set.likeness.fits(word) && marks().all(|mark| set.likeness.uses(mark)))
    }

    /// Adds a word with a web address in it: the address itself, and then its path and query.
    fn add_address(&mut self, word: &str) {
        let Range { start, end } = address_in(word);
        self.nesting += 1;
        self.add(&word[..start], Cut::Fields);
        let address = &word[start..end];
        match self.held_part(address) {
            Some(id) => self.push_part(address, id),
            None => {
                let core = core_of(address);
                self.push_part(address, core.clone());
                self.add_inner(after_host(&address[core]), Cut::Fields);
            }
        }
        self.add(&word[end..], Cut::Fields);
        self.nesting -= 1;
    }

    /// Adds a word that has no mark left to cut at.
    fn add_uncut(&mut self, word: &str) {
        if let Some(decoded) = self.decoded(word) {
            self.nesting += 1;
            self.add(&decoded, Cut::Quotes);
            self.nesting -= 1;
        } else if let Some(id) = self.id_within(word) {
            self.push(id);
        } else if let Some(number_start) = self.number_after_entity(word) {
            self.push(word[..number_start].trim_end_matches(['-', '_']));
            self.line.end.push('#');
            self.push(&word[number_start..]);
        } else {
            self.push(word);
        }
    }

    /// Returns a word without its percent-encoding, if it has any.
    fn decoded(&self, word: &str) -> Option<String> {
        // In a query a plus is a space, but in an e-mail address it is itself.
        let has_spaces = self.is_inner && !word.contains('@') && !word.contains("%40");
        let word_with_spaces = if has_spaces {
            &word.replace('+', " ")
        } else {
            word
        };
        let decoded = percent_decode_str(word_with_spaces).decode_utf8().ok()?;
        if decoded == word || self.nesting >= MOST_NESTING {
            return None;
        }
        Some(decoded.into_owned())
    }

    /// Returns the ID in `@usr_7`, `usr_7@mail.example`, `usr_7.json` or `Thanks.usr_7`.
    fn id_within<'w>(&self, word: &'w str) -> Option<&'w str> {
        // Where IDs look like the whole word, it is another ID than its part.
        let is_own_id = |mark| {
            let mut sets = self.known.sets.iter();
            sets.any(|set| set.likeness.uses(mark) && set.likeness.fits(word))
        };
        let part = match word.split_once('@') {
            Some(_) if is_own_id('@') => return None,
            Some(("", name)) => return self.known.holds(name).then_some(name),
            Some((mailbox, _)) => mailbox.rsplit('+').next()?,
            None if is_own_id('.') => return None,
            None => match word.split_once('.')? {
                (stem, ending) if !has_digit_or_symbol(ending) => stem.trim_end_matches('.'),
                (sentence_end, rest) if !has_digit_or_symbol(sentence_end) => rest,
                _ => return None,
            },
        };
        // `bob@mail.example` need not be the user `bob`, nor `45@mail.example` the order.
        let is_distinctive = has_digit_or_symbol(part) && !(is_number(part) && word.contains('@'));
        (is_distinctive && self.known.holds(part)).then_some(part)
    }

    /// Returns where the number starts in a word such as `order-45` that is like no set's IDs.
    fn number_after_entity(&self, word: &str) -> Option<usize> {
        let name = word.trim_end_matches(|character: char| character.is_ascii_digit());
        if name.len() == word.len() || self.known.fits(word) {
            return None;
        }
        entity_named(name, self.known)?;
        Some(name.len())
    }

    /// Returns the longest part of a piece that a set holds, with only punctuation left around it.
    /// A figure does not count, since the marks around it may show that it is no ID.
    fn held_part(&self, piece: &str) -> Option<Range<usize>> {
        let core = core_of(piece);
        if core.is_empty() {
            return None;
        }
        let starts = (0..=core.start)
            .rev()
            .filter(|&at| piece.is_char_boundary(at));
        let starts: Vec<usize> = starts.take(MOST_MARKS_TRIED + 1).collect();
        let ends = (core.end..=piece.len()).filter(|&at| piece.is_char_boundary(at));
        let ends: Vec<usize> = ends.take(MOST_MARKS_TRIED + 1).collect();
        for &start in starts.iter().rev() {
            for &end in ends.iter().rev() {
                let part = &piece[start..end];
                if self.known.holds(part) && Figure::of(part).is_none() {
                    return Some(start..end);
                }
            }
        }
        None
    }

    fn push_part(&mut self, piece: &str, part: Range<usize>) {
        self.line.end += &piece[..part.start];
        self.push(&piece[part.clone()]);
        self.push_closing(&piece[part.end..]);
    }

    /// Adds what follows a word to the gap. A possessive parts `the user's 3` as a comma would.
    fn push_closing(&mut self, closing: &str) {
        self.line.end += &closing.replace(['s', 'S'], ",");
    }

    fn push(&mut self, word: &str) {
        self.line.tokens.push(Token {
            text: word.to_owned(),
            figure: Figure::of(word),
            gap: std::mem::take(&mut self.line.end),
            is_inner: self.is_inner,
        });
    }
}

/// Returns a line without invisible characters and the escapes of JSON, HTML and Markdown.
fn unescaped(line: &str) -> String {
    let mut text = line.to_owned();
    text.retain(|character| character.is_whitespace() || !is_invisible(character));
    text = text.replace('№', " no ");
    if text.contains('"') {
        for (escape, plain) in [("\\\"", "\""), ("\\/", "/"), ("\\n", " "), ("\\u0026", "&")] {
            text = text.replace(escape, plain);
        }
    }
    for (escape, plain) in [("&amp;", "&"), ("&#39;", "'"), ("\\_", "_"), ("](", "] (")] {
        text = text.replace(escape, plain);
    }
    text
}

/// Returns the part of a piece within its quotes, brackets, punctuation and possessive.
fn core_of(piece: &str) -> Range<usize> {
    let mut core = piece.trim_start_matches(|character| OPENING_MARKS.contains(character));
    let start = piece.len() - core.len();
    // A word may end in a bracket that it has opened itself, as in `/wiki/Mercury_(planet)`.
    let opened = core.matches('(').count();
    let mut closed = core.matches(')').count();
    loop {
        if let Some(owner) = POSSESSIVES.iter().find_map(|end| core.strip_suffix(end)) {
            core = owner;
            continue;
        }
        match core.chars().next_back() {
            Some(')') if closed <= opened => break,
            Some(last) if CLOSING_MARKS.contains(last) => {
                closed -= usize::from(last == ')');
                core = &core[..core.len() - last.len_utf8()];
            }
            _ => break,
        }
    }
    start..start + core.len()
}

/// Returns where the first web address stands in a word that has one.
fn address_in(word: &str) -> Range<usize> {
    let scheme_end = word.find("://").unwrap_or(0);
    let is_in_scheme = |character: char| character.is_ascii_alphanumeric();
    let start = word[..scheme_end].trim_end_matches(is_in_scheme).len();
    // A chat program puts a link's text after a bar, and a list may have no spaces.
    let rest = &word[scheme_end..];
    let ends = ["|", ",http", ";http"].map(|mark| rest.find(mark).unwrap_or(rest.len()));
    start..scheme_end + ends.into_iter().min().unwrap_or(0)
}

/// Returns an address's path, query and fragment.
fn after_host(address: &str) -> &str {
    let from_host = address.split_once("://").map_or("", |(_, rest)| rest);
    let host_end = from_host.find(['/', '?', '#']).unwrap_or(from_host.len());
    &from_host[host_end..]
}
