//! Finds the IDs in free text: a ticket, a chat, a log or a pasted column.
//!
//! Each line is cut into words (`tokens`). Each word is then judged (`judge`) by its own form
//! (`figures`), by what the ticket calls it (`labels`), and by its neighbours (`context`, `lists`,
//! `verbs`, `signature`).

mod context;
mod figures;
mod judge;
mod known;
mod labels;
mod lists;
mod signature;
#[cfg(test)]
mod tests;
mod tokens;
mod verbs;
mod vocabulary;

use foldhash::HashSet;
use serde::Serialize;

use super::cleaning::{BULLETS, cleaned};
use super::likeness::{has_digit_or_symbol, is_number};
use figures::Figure;
use judge::{Judge, Verdict, is_bare};
pub use known::{Known, KnownSet};
use labels::{Label, heading_of};
use signature::Part;
use tokens::Line;

/// A list's own numbers, as in `12. usr_7`, have at most this many digits.
const MOST_LIST_NUMBER_DIGITS: usize = 3;

/// The head of a column has at most this many words. A longer text is a part of a sentence.
const MOST_HEADER_WORDS: usize = 3;

const CELL_SEPARATORS: [char; 4] = ['\t', '|', ',', ';'];

/// An ID to look up.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Mention {
    pub id: String,
    /// The only entity type to ask, if the text names one.
    pub entity: Option<String>,
}

impl Mention {
    pub fn of_any_entity(id: impl Into<String>) -> Mention {
        Mention {
            id: id.into(),
            entity: None,
        }
    }
}

/// A part of a text that was not taken for an ID.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct SetAside {
    pub text: String,
    pub reason: Reason,
}

/// Why a part of a text was not taken for an ID.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Time,
    Date,
    Amount,
    Count,
    Version,
    Phone,
    ListNumber,
    /// The text calls it something that is not asked about, such as an invoice.
    OtherKind,
    /// It is a number, and the IDs are none, or are much shorter.
    Unlike,
    /// It is a short number that nothing calls an ID.
    Unclear,
    Word,
}

impl SetAside {
    /// Returns the text with the reason, as in `10:45 (a time)`. A word needs no reason.
    pub fn description(&self) -> String {
        let reason = match self.reason {
            Reason::Time => "a time",
            Reason::Date => "a date",
            Reason::Amount => "an amount",
            Reason::Count => "a count",
            Reason::Version => "a version",
            Reason::Phone => "a phone number",
            Reason::ListNumber => "a list number",
            Reason::OtherKind => "the number of something else",
            Reason::Unlike => "unlike the IDs",
            Reason::Unclear => "not called an ID",
            Reason::Word => return self.text.clone(),
        };
        format!("{} ({reason})", self.text)
    }
}

/// What a text holds.
#[derive(Default)]
pub struct Ticket {
    /// The IDs, in the text's order. Only a list repeats one, so that its answers line up with it.
    pub mentions: Vec<Mention>,
    /// The rest, each once. The figures come first, since they are the likeliest to be missed IDs.
    pub set_aside: Vec<SetAside>,
}

/// How a whole text is written.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Sentences,
    /// It has none of the words that every sentence has, so all of it may be IDs.
    List,
}

impl Ticket {
    pub fn read(text: &str, known: &Known) -> Ticket {
        let mut reader = Reader {
            known,
            style: style_of(text, known),
            heading: None,
            columns: Vec::new(),
            part: Part::Opening,
            ticket: Ticket::default(),
            seen: HashSet::default(),
        };
        let lines = text.split(['\n', '\r']).filter(|line| !line.is_empty());
        let lines: Vec<&str> = lines.collect();
        for (position, line) in lines.iter().enumerate() {
            // No signature has a whole column of numbers.
            if reader.part == Part::Signature && starts_with_column(&lines[position..]) {
                reader.part = Part::Message;
            }
            reader.read_line(line);
        }
        reader.finish()
    }
}

fn starts_with_column(lines: &[&str]) -> bool {
    let first_lines = lines.get(..lists::LEAST_NUMBERS_OF_RUN);
    first_lines.is_some_and(|lines| lines.iter().all(|line| is_number(&cleaned(line))))
}

fn style_of(text: &str, known: &Known) -> Style {
    for line in text.lines().filter(|line| !known.holds(&cleaned(line))) {
        for word in line.split_whitespace() {
            let word = word.trim_matches([',', '.', '?', '!', ':']);
            if !has_digit_or_symbol(word) && vocabulary::COMMON.has(word) && word != line.trim() {
                return Style::Sentences;
            }
        }
    }
    Style::List
}

struct Reader<'r, 'a> {
    known: &'r Known<'a>,
    style: Style,
    /// What the last line without IDs calls the values below it.
    heading: Option<Label<'a>>,
    /// Within a pasted table, what its header calls each column.
    columns: Vec<Label<'a>>,
    part: Part,
    ticket: Ticket,
    seen: HashSet<Mention>,
}

impl<'a> Reader<'_, 'a> {
    fn read_line(&mut self, text: &str) {
        let whole = cleaned(text).into_owned();
        if whole.is_empty() {
            return;
        }
        let is_word_of_sentence = self.style == Style::Sentences && !has_digit_or_symbol(&whole);
        if !is_word_of_sentence
            && Figure::of(&whole).is_none()
            && let Some(id) = [text, &whole].into_iter().find(|id| self.known.holds(id))
            && self.heading.and_then(Label::entity).is_none()
        {
            self.add_listed(Mention::of_any_entity(id));
            return;
        }
        let cells = cells_of(text);
        if cells.len() > 1 && cells.len() == self.columns.len() {
            for (column, cell) in cells.into_iter().enumerate() {
                let line = Line::of(cell.trim(), self.known);
                self.read_words(&line, Some(self.columns[column]));
            }
            return;
        }
        self.columns = self.header_labels(&cells);
        let item = self.without_list_marker(text);
        self.read_item(item);
    }

    /// Reads a line that is no row of a table.
    fn read_item(&mut self, text: &str) {
        let line = Line::of(text, self.known);
        let verdicts = self.read_words(&line, self.heading);
        let has_id = verdicts
            .iter()
            .any(|verdict| !matches!(verdict, Verdict::Aside(_)));
        let own_heading = self.heading_given_by(&line);
        let is_about_ids = has_id || matches!(own_heading, Some(Label::Id { .. }));
        self.part = self.part.after(&line, is_about_ids);
        let has_figure = line.tokens.iter().any(|token| token.figure.is_some());

        // In a list, whatever has a line to itself may be a mistyped ID, unless it is a word.
        let whole = cleaned(text).into_owned();
        if self.style == Style::List
            && !has_id
            && !has_figure
            && own_heading.is_none()
            && has_digit_or_symbol(&whole)
            && !whole.contains(char::is_whitespace)
        {
            self.add_listed(Mention::of_any_entity(whole));
            return;
        }
        let starts_with_id = matches!(verdicts.first(), Some(Verdict::Id(_) | Verdict::Ids(_)));
        if own_heading.is_some() || !(starts_with_id || is_bare(&line)) {
            self.heading = own_heading;
        }
    }

    /// Returns what a line calls the values that start the next one.
    fn heading_given_by(&self, line: &Line) -> Option<Label<'a>> {
        let end = line.tokens.len();
        let last_word = line.word_before(end, 1);
        let breaks_off = vocabulary::CALLED_AT.has(last_word) || last_word == "or";
        if breaks_off && context::is_in_sentence_about_phones(line, end) {
            return Some(Label::Other(Reason::Phone));
        }
        let heading = heading_of(line, self.known)?;
        let is_job_title = self.part == Part::Signature
            && end > 1
            && matches!(heading, Label::Id { .. })
            && !signature::announces_values(line)
            && line.tokens[0].text.starts_with(char::is_uppercase)
            && last_word.starts_with(char::is_uppercase);
        if is_job_title || verbs::follows_verb(line, end) {
            return None;
        }
        Some(heading)
    }

    /// Adds each word of a line to the IDs or to what is set aside, and returns the verdicts.
    fn read_words(&mut self, line: &Line, heading: Option<Label<'a>>) -> Vec<Verdict<'a>> {
        let judge = Judge {
            line,
            known: self.known,
            style: self.style,
            part: self.part,
            heading,
        };
        let verdicts = judge.verdicts();
        let is_listed = line.tokens.len() == 1;
        for (token, verdict) in line.tokens.iter().zip(&verdicts) {
            let mention = |id: &str, entity: Option<&str>| Mention {
                id: id.to_owned(),
                entity: entity.map(str::to_owned),
            };
            match *verdict {
                Verdict::Id(entity) if is_listed => self.add_listed(mention(&token.text, entity)),
                Verdict::Id(entity) => self.add_once(mention(&token.text, entity)),
                Verdict::Ids(entity) => {
                    for id in token.text.split([',', '/']) {
                        self.add_once(mention(id, entity));
                    }
                }
                // The address that it is a part of is shown whole.
                Verdict::Aside(_) if token.is_inner && !self.known.holds(&token.text) => {}
                Verdict::Aside(reason) => self.set_aside(&token.text, reason),
            }
        }
        verdicts
    }

    /// Returns what each cell calls its column, or nothing if the cells are no header with an ID.
    fn header_labels(&self, cells: &[&str]) -> Vec<Label<'a>> {
        let is_name = |cell: &&str| {
            !cell.contains(|character: char| character.is_numeric() || ":?!".contains(character))
                && cell.split_whitespace().count() <= MOST_HEADER_WORDS
                && !cell
                    .split_whitespace()
                    .any(|word| vocabulary::COMMON.has(word))
        };
        if cells.len() < 2 || !cells.iter().all(is_name) {
            return Vec::new();
        }
        let mut labels = Vec::new();
        for cell in cells {
            let label = heading_of(&Line::of(cell.trim(), self.known), self.known);
            labels.push(label.unwrap_or(Label::Other(Reason::OtherKind)));
        }
        if !labels.iter().any(|label| matches!(label, Label::Id { .. })) {
            labels.clear();
        }
        labels
    }

    /// Returns a line without its quotation marks, and the bullet or number of a list's item.
    fn without_list_marker<'t>(&mut self, line: &'t str) -> &'t str {
        let line = line.trim_start_matches(['>', ' ', '\t']).trim_end();
        let Some((marker, item)) = line.split_once([' ', '\t']) else {
            return line;
        };
        if BULLETS.contains(&marker) {
            return item.trim_start();
        }
        // In `#2 usr_7` the mark numbers a list, but in `#2 is late` it marks an ID.
        if let Some(number) = marker.strip_prefix('#')
            && is_number(number)
            && number.len() == 1
            && item.starts_with(char::is_alphabetic)
            && item.split(' ').next().is_some_and(has_digit_or_symbol)
        {
            self.set_aside(number, Reason::ListNumber);
            return item;
        }
        if let Some(number) = marker.trim_start_matches(['(', '[']).strip_suffix(['.', ')', ']'])
            && is_number(number)
            && number.len() <= MOST_LIST_NUMBER_DIGITS
            // A bracket and more digits are an area code and the rest of a phone number.
            && !(marker.starts_with('(') && number.len() == MOST_LIST_NUMBER_DIGITS)
        {
            self.set_aside(number, Reason::ListNumber);
            return item.trim_start();
        }
        line
    }

    fn add_listed(&mut self, mention: Mention) {
        self.seen.insert(mention.clone());
        self.ticket.mentions.push(mention);
    }

    fn add_once(&mut self, mention: Mention) {
        if self.seen.insert(mention.clone()) {
            self.ticket.mentions.push(mention);
        }
    }

    fn set_aside(&mut self, text: &str, reason: Reason) {
        if text.contains(char::is_alphanumeric) {
            let text = text.to_owned();
            self.ticket.set_aside.push(SetAside { text, reason });
        }
    }

    fn finish(self) -> Ticket {
        let Ticket {
            mut mentions,
            mut set_aside,
        } = self.ticket;

        // Once a ticket has said `order 45`, its `#45` is that order too.
        let typed = self.seen.iter().filter(|mention| mention.entity.is_some());
        let typed_ids: HashSet<&str> = typed.map(|mention| mention.id.as_str()).collect();
        mentions.retain(|mention| mention.entity.is_some() || !typed_ids.contains(&*mention.id));

        let mut shown: HashSet<String> = self.seen.iter().map(|seen| seen.id.clone()).collect();
        set_aside.retain(|part| shown.insert(part.text.clone()));
        set_aside.sort_by_key(|part| {
            (
                part.reason == Reason::Word,
                !has_digit_or_symbol(&part.text),
            )
        });

        // Someone who types a name or two wants an answer, whatever the set's IDs look like.
        let has_only_words = set_aside.iter().all(|part| part.reason == Reason::Word);
        if self.style == Style::List && mentions.is_empty() && has_only_words {
            mentions.extend(
                set_aside
                    .drain(..)
                    .map(|part| Mention::of_any_entity(part.text)),
            );
        }
        Ticket {
            mentions,
            set_aside,
        }
    }
}

/// Splits a line as a row of a table, at the first kind of separator that it has.
fn cells_of(line: &str) -> Vec<&str> {
    let row = line.trim_matches([' ', '|']);
    match CELL_SEPARATORS.into_iter().find(|mark| row.contains(*mark)) {
        Some(separator) => row.split(separator).collect(),
        None => vec![row],
    }
}
