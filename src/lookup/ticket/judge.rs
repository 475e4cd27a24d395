//! Decides for each word of a line whether it is an ID.
//!
//! Whether a set holds a number is no evidence that the ticket means it as an ID, since a set of
//! orders may hold most small numbers. So a number is judged by how the ticket uses it.

use super::figures::Figure;
use super::known::Known;
use super::labels::{Label, is_after_key, label_at};
use super::signature::{Part, ends_signed_line};
use super::tokens::{Line, Token};
use super::{Reason, Style, context, lists, vocabulary as words};
use crate::lookup::likeness::has_digit_or_symbol;

/// A number of this many digits needs no label. Counts, years and house numbers are shorter.
const LEAST_DIGITS_WITHOUT_LABEL: usize = 5;

/// A held figure of this length, such as `978-0-14-1`, is too particular to be a coincidence.
const LEAST_BYTES_OF_CODE: usize = 7;

/// What a word is taken for.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict<'a> {
    /// An ID, of this entity type if the ticket names one.
    Id(Option<&'a str>),
    /// Several IDs with commas or slashes between them.
    Ids(Option<&'a str>),
    Aside(Reason),
}

pub struct Judge<'j, 'a> {
    pub line: &'j Line,
    pub known: &'j Known<'a>,
    pub style: Style,
    pub part: Part,
    /// What an earlier line, or the head of a column, calls the values that start this line.
    pub heading: Option<Label<'a>>,
}

/// Where a word's label comes from.
#[derive(Clone, Copy)]
enum Labelled<'a> {
    /// The words just before it.
    Directly(Label<'a>),
    /// A heading, or the item before it in a list.
    ByList(Label<'a>),
    Not,
}

impl<'a> Labelled<'a> {
    fn label(self) -> Option<Label<'a>> {
        match self {
            Labelled::Directly(label) | Labelled::ByList(label) => Some(label),
            Labelled::Not => None,
        }
    }
}

impl<'a> Judge<'_, 'a> {
    /// Returns a verdict for each word of the line.
    pub fn verdicts(&self) -> Vec<Verdict<'a>> {
        let is_bare = is_bare(self.line);
        let mut verdicts = Vec::new();
        // The label that the next item of a list would have.
        let mut list_label = self.heading;
        for (index, token) in self.line.tokens.iter().enumerate() {
            if words::CONJUNCTIONS.has(&token.text) {
                verdicts.push(Verdict::Aside(Reason::Word));
                continue;
            }
            let labelled = self.label_of(index, list_label, is_bare);
            let verdict = match token.figure {
                None => self.judge_word(index, labelled),
                Some(figure) if is_bare => self.judge_bare_figure(index, figure, labelled.label()),
                Some(figure) => self.judge_figure(index, figure, labelled),
            };
            list_label = match (verdict, labelled.label()) {
                (Verdict::Id(_) | Verdict::Ids(_), label) => label,
                (_, other @ Some(Label::Other(_))) if token.figure.is_some() => other,
                _ => None,
            };
            verdicts.push(verdict);
        }
        verdicts
    }

    fn label_of(&self, index: usize, list_label: Option<Label<'a>>, is_bare: bool) -> Labelled<'a> {
        let own = label_at(self.line, index, self.known);
        // In `orders #10 and #45`, the list says more than the mark does.
        let names_nothing = matches!(own, None | Some(Label::Id { entity: None, .. }));
        if names_nothing
            && let Some(label) = list_label
            && (is_bare || lists::continues(self.line, index, label))
        {
            return Labelled::ByList(label);
        }
        own.map_or(Labelled::Not, Labelled::Directly)
    }

    /// Judges a figure on a line that has nothing but figures.
    fn judge_bare_figure(
        &self,
        index: usize,
        figure: Figure,
        label: Option<Label<'a>>,
    ) -> Verdict<'a> {
        let text = &self.line.tokens[index].text;
        if let Some(Label::Other(reason)) = label {
            return Verdict::Aside(reason);
        }
        if context::is_in_phone_number(self.line, index) {
            return Verdict::Aside(Reason::Phone);
        }
        if label.is_none() && figure == Figure::Number && self.part == Part::Signature {
            return Verdict::Aside(reason_in_signature(text));
        }
        let entity = label.and_then(Label::entity);
        let is_list = self.style == Style::List;
        match figure {
            Figure::Number if is_list || self.is_in_range(text, entity) => Verdict::Id(entity),
            Figure::Number => Verdict::Aside(Reason::Unlike),
            _ if self.holds(text, entity) => Verdict::Id(entity),
            Figure::WithCommas if may_be_list(text) && (is_list || label.is_some()) => {
                Verdict::Ids(entity)
            }
            Figure::WithCommas => Verdict::Aside(Reason::Amount),
            Figure::Evident(Reason::Unclear) if is_list => Verdict::Id(entity),
            _ if label.is_some_and(|label| lists::is_slashed(text, label)) => Verdict::Ids(entity),
            Figure::Evident(reason) => aside_as_written(text, reason),
        }
    }

    /// Judges a figure that stands among words.
    fn judge_figure(&self, index: usize, figure: Figure, labelled: Labelled<'a>) -> Verdict<'a> {
        let text = &self.line.tokens[index].text;
        let Some(label) = labelled.label() else {
            return self.judge_unlabelled_figure(index, figure);
        };
        let entity = label.entity();
        if let Labelled::Directly(Label::Id { is_plural, .. }) = labelled
            && let Some(reason) = context::against_label(self.line, index, is_plural)
        {
            return Verdict::Aside(reason);
        }
        if let Labelled::Directly(Label::Id { entity: None, .. }) = labelled
            && text.len() < LEAST_DIGITS_WITHOUT_LABEL
            && let Some(reason) = context::against_mark(self.line, index)
        {
            return Verdict::Aside(reason);
        }
        match (label, figure) {
            (Label::Other(_), Figure::Evident(reason)) => Verdict::Aside(reason),
            (Label::Other(reason), _) => Verdict::Aside(reason),
            _ if self.holds(text, entity) => Verdict::Id(entity),
            (_, Figure::Number) if self.has_numbers(entity) => Verdict::Id(entity),
            (_, Figure::Number) => Verdict::Aside(Reason::Unlike),
            (_, Figure::WithCommas) if label.is_plural() && may_be_list(text) => {
                Verdict::Ids(entity)
            }
            (_, Figure::WithCommas) => Verdict::Aside(Reason::Amount),
            (_, Figure::Evident(Reason::Unclear)) if self.known.fits(text) => Verdict::Id(entity),
            _ if self.has_numbers(entity) && lists::is_slashed(text, label) => Verdict::Ids(entity),
            (_, Figure::Evident(reason)) => aside_as_written(text, reason),
        }
    }

    fn judge_unlabelled_figure(&self, index: usize, figure: Figure) -> Verdict<'a> {
        let text = &self.line.tokens[index].text;
        let by_context = context::without_label(self.line, index);
        match figure {
            Figure::Number => {
                let is_long = text.len() >= LEAST_DIGITS_WITHOUT_LABEL;
                if let Some(reason) = by_context {
                    Verdict::Aside(reason)
                } else if context::is_in_phone_number(self.line, index) {
                    Verdict::Aside(Reason::Phone)
                } else if self.is_signed(index) {
                    Verdict::Aside(reason_in_signature(text))
                } else if !is_long && !self.is_asked_about(index) {
                    Verdict::Aside(Reason::Unclear)
                } else if self.is_in_range(text, None) {
                    Verdict::Id(None)
                } else {
                    Verdict::Aside(Reason::Unlike)
                }
            }
            Figure::WithCommas => Verdict::Aside(by_context.unwrap_or(Reason::Amount)),
            Figure::Evident(Reason::Unclear)
                if by_context.is_none()
                    && text.len() >= LEAST_BYTES_OF_CODE
                    && self.known.holds(text) =>
            {
                Verdict::Id(None)
            }
            Figure::Evident(reason) => aside_as_written(text, reason),
        }
    }

    /// Returns whether a number among words belongs to the sender's signature.
    fn is_signed(&self, index: usize) -> bool {
        let tokens = &self.line.tokens;
        let is_sentence = || {
            let sentence = self.line.sentence_start(index)..self.line.sentence_end(index);
            tokens[sentence].iter().any(|token| {
                words::COMMON.has(&token.text) || words::INTRODUCTIONS.has(&token.text)
            })
        };
        if self.part == Part::Signature && !is_sentence() {
            return true;
        }
        self.style == Style::Sentences
            && tokens[index].text.len() >= context::LEAST_PHONE_DIGITS
            && ends_signed_line(self.line, index)
    }

    /// Judges a word that is no figure.
    fn judge_word(&self, index: usize, labelled: Labelled<'a>) -> Verdict<'a> {
        let label = labelled.label();
        let token = &self.line.tokens[index];
        let text = token.text.as_str();
        let is_labelled = matches!(label, Some(Label::Id { .. }));
        let is_id = if is_after_key(self.line.gap(index + 1)) && !text.contains(char::is_numeric) {
            false
        } else if !has_digit_or_symbol(text) {
            self.is_plain_word_an_id(index, is_labelled)
        } else {
            // In `orders 10 and usr_7`, a word that is like no order has left the list.
            let is_first = index == 0 || matches!(labelled, Labelled::Directly(_));
            let is_called_an_id = is_labelled && is_first && text.contains(char::is_numeric);
            self.known.holds(text) || self.known.fits(text) || is_called_an_id && !is_address(token)
        };
        if !is_id {
            return Verdict::Aside(Reason::Word);
        }
        // In `the order usr_7 placed`, the ID's own form outweighs the word before it.
        let entity = label.and_then(Label::entity).filter(|entity| {
            let mut sets = self.known.sets_of(Some(entity));
            sets.any(|set| (set.holds)(text) || set.likeness.fits(text))
        });
        Verdict::Id(entity)
    }

    /// Returns whether a word of letters only is an ID, as a user's name may be.
    fn is_plain_word_an_id(&self, index: usize, is_labelled: bool) -> bool {
        let token = &self.line.tokens[index];
        let is_held = self.known.holds(&token.text);
        if !is_held && !self.known.fits(&token.text) {
            return false;
        }
        let is_value = is_labelled && token.gap.contains(['=', ':', '/', '"', '\'']);
        if is_value || token.is_inner {
            return is_value;
        }
        if self.style == Style::List {
            return true;
        }
        !words::COMMON.has(&token.text) && (is_held || self.is_asked_about(index))
    }

    fn is_asked_about(&self, index: usize) -> bool {
        words::QUESTION_STARTS.has(self.line.word_before(index, 1))
            && words::QUESTION_ENDS.has(self.line.word_after(index))
    }

    fn holds(&self, text: &str, entity: Option<&str>) -> bool {
        self.known.sets_of(entity).any(|set| (set.holds)(text))
    }

    fn has_numbers(&self, entity: Option<&str>) -> bool {
        let mut sets = self.known.sets_of(entity);
        sets.any(|set| set.likeness.has_numbers())
    }

    fn is_in_range(&self, number: &str, entity: Option<&str>) -> bool {
        let mut sets = self.known.sets_of(entity);
        sets.any(|set| set.likeness.is_in_range(number) || (set.holds)(number))
    }
}

/// Returns whether a line has nothing but one figure, or a list of numbers.
pub fn is_bare(line: &Line) -> bool {
    let is_listed = |token: &Token| match token.figure {
        Some(Figure::Evident(reason)) => matches!(reason, Reason::Unclear | Reason::Phone),
        Some(_) => true,
        None => words::CONJUNCTIONS.has(&token.text),
    };
    match line.tokens.as_slice() {
        [only] => only.figure.is_some(),
        tokens => tokens.iter().all(is_listed),
    }
}

fn reason_in_signature(number: &str) -> Reason {
    if number.len() >= context::LEAST_PHONE_DIGITS {
        Reason::Phone
    } else {
        Reason::Unclear
    }
}

/// Sets a figure aside as what its form shows, but calls nothing a date that cannot be one.
fn aside_as_written(text: &str, reason: Reason) -> Verdict<'static> {
    if lists::is_impossible_date(text) {
        return Verdict::Aside(Reason::Unclear);
    }
    Verdict::Aside(reason)
}

fn is_address(token: &Token) -> bool {
    token.text.contains("://")
}

/// Returns whether digits with commas read as well as a list as they do as an amount. `100,200` and
/// `10,45` do, but `1,200` and `45,00` do not.
fn may_be_list(text: &str) -> bool {
    let groups: Vec<&str> = text.split(',').collect();
    let has_thousands = groups[0].len() < 3 && groups[1].len() == 3;
    !has_thousands && groups.iter().all(|group| !group.starts_with('0'))
}
