//! Decides for each word of a line whether it is an ID.
//!
//! Whether a set holds a number is no evidence that the ticket means it as an ID, since a set of
//! orders may hold most small numbers. So a number is judged by how the ticket uses it.

use super::figures::Figure;
use super::known::Known;
use super::labels::{Label, is_after_key, label_at};
use super::tokens::{Line, Token};
use super::{Reason, Style, context, vocabulary as words};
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
    /// Several IDs with commas between them.
    Ids(Option<&'a str>),
    Aside(Reason),
}

pub struct Judge<'j, 'a> {
    pub line: &'j Line,
    pub known: &'j Known<'a>,
    pub style: Style,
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
            && (is_bare || self.continues_list(index, label))
        {
            return Labelled::ByList(label);
        }
        own.map_or(Labelled::Not, Labelled::Directly)
    }

    /// Returns whether a word is the next item of a list, as in `orders 10 and 45`, rather than the
    /// start of something new, as in `order 45, 10 Downing Street`.
    fn continues_list(&self, index: usize, label: Label) -> bool {
        let token = &self.line.tokens[index];
        let marks = token
            .gap
            .trim_matches([' ', '\t', '"', '\'', '#', '*', '`']);
        let follows_conjunction = words::CONJUNCTIONS.has(self.line.word_before(index, 1));
        let is_joined = match marks {
            "," => true,
            "&" | "/" | ";" => !token.is_inner,
            "" => index == 0 || follows_conjunction || label.is_plural(),
            _ => false,
        };
        if !is_joined || token.figure.is_none() || token.gap.ends_with('#') {
            return is_joined;
        }
        let next = self.line.word_after(index);
        let ends_item = next.is_empty()
            || has_digit_or_symbol(next)
            || words::COMMON.has(next)
            || words::CONJUNCTIONS.has(next);
        let is_last_of_several = label.is_plural() && follows_conjunction;
        (ends_item || is_last_of_several)
            && !context::counts_next_word(self.line, index)
            && context::by_unit(self.line, index).is_none()
            && !context::is_in_phone_number(self.line, index)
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
            Figure::Evident(reason) => Verdict::Aside(reason),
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
            (_, Figure::Evident(reason)) => Verdict::Aside(reason),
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
            Figure::Evident(reason) => Verdict::Aside(reason),
        }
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
