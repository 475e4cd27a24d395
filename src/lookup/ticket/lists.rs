//! Tells whether a number after an ID is the next ID of a list.

use super::labels::Label;
use super::tokens::Line;
use super::{context, vocabulary as words};
use crate::lookup::likeness::{has_digit_or_symbol, is_number};

/// A number with this many digits fewer than the ID before it is more likely a quantity.
const DIGITS_FEWER_OF_QUANTITY: usize = 2;

/// This many numbers in a row are a list, whatever their lengths.
pub const LEAST_NUMBERS_OF_RUN: usize = 3;

/// Returns whether a word is the next item of a list, as in `orders 10 and 45`, rather than the
/// start of something new, as in `order 45, 10 Downing Street`.
pub fn continues(line: &Line, index: usize, label: Label) -> bool {
    let token = &line.tokens[index];
    let marks = token
        .gap
        .trim_matches([' ', '\t', '"', '\'', '#', '*', '`']);
    let follows_conjunction = words::CONJUNCTIONS.has(line.word_before(index, 1));
    let is_joined = match marks {
        "," => true,
        "&" | "/" | ";" => !token.is_inner,
        "" if index == 0 || follows_conjunction => true,
        // In a log, other fields follow the ID: `GET /orders/100 200 512`.
        "" if line.gap(index - 1).ends_with(['/', '=']) => false,
        "" => label.is_plural() || is_in_run(line, index),
        _ => false,
    };
    if !is_joined || token.figure.is_none() || token.gap.ends_with('#') {
        return is_joined;
    }
    let next = line.word_after(index);
    let ends_item = next.is_empty()
        || has_digit_or_symbol(next)
        || words::COMMON.has(next)
        || words::UNCOUNTED.has(next)
        || words::CONJUNCTIONS.has(next);
    let is_last_of_several = label.is_plural() && follows_conjunction;
    let is_count = context::counts_next_word(line, index) && !completes_plural(line, index, label);
    let is_new_subject = matches!(label, Label::Id { .. }) && starts_clause(line, index, label);
    (ends_item || is_last_of_several)
        && !is_count
        && !is_new_subject
        && context::by_unit(line, index).is_none()
        && !context::is_in_phone_number(line, index)
}

/// Returns whether a number is one of several with only spaces between them: `order 45 46 47`.
fn is_in_run(line: &Line, index: usize) -> bool {
    let joins_previous = |position: usize| {
        line.gap(position) == " "
            && is_number(line.word_before(position, 1))
            && line
                .tokens
                .get(position)
                .is_some_and(|token| is_number(&token.text))
    };
    if !joins_previous(index) {
        return false;
    }
    let is_as_long = line.tokens[index].text.len() == line.word_before(index, 1).len();
    let has_third = joins_previous(index - 1) || joins_previous(index + 1);
    is_as_long || has_third && !is_much_shorter(line, index)
}

/// Returns whether a number is the second ID that a plural needs: `orders 10 and 45 refunds`.
fn completes_plural(line: &Line, index: usize, label: Label) -> bool {
    let Some(previous) = previous_item(line, index) else {
        return false;
    };
    let next = line.word_after(index);
    label.is_plural()
        && previous > 0
        && previous_item(line, previous).is_none()
        && words::CONJUNCTIONS.has(line.word_before(index, 1))
        && !is_much_shorter(line, index)
        && !words::COUNTED.has_noun(next)
}

/// Returns whether a number is the subject of a new clause: `order 4500 and 2 is too many`.
fn starts_clause(line: &Line, index: usize, label: Label) -> bool {
    let Some(previous) = previous_item(line, index) else {
        return false;
    };
    let next = line.word_after(index);
    let is_followed_by_prose = next.starts_with(char::is_alphabetic)
        && !words::CONJUNCTIONS.has(next)
        && !words::UNCOUNTED.has(next)
        && !next.eq_ignore_ascii_case("please");
    let is_asked_about =
        words::QUESTION_ENDS.has(next) || words::QUESTION_ENDS.has(line.word_after(index + 1));
    if !is_followed_by_prose || is_asked_about {
        return false;
    }
    // After `or`, a list too takes a singular verb.
    let is_own_subject =
        words::SINGULAR_VERBS.has(next) && !line.word_before(index, 1).eq_ignore_ascii_case("or");
    if label.is_plural() {
        let has_list_ended = words::CONJUNCTIONS.has(line.word_before(previous, 1));
        is_own_subject && (has_list_ended || is_much_shorter(line, index))
    } else {
        is_own_subject || is_much_shorter(line, index)
    }
}

fn is_much_shorter(line: &Line, index: usize) -> bool {
    let digits = line.tokens[index].text.len();
    previous_item(line, index)
        .is_some_and(|item| digits + DIGITS_FEWER_OF_QUANTITY <= line.tokens[item].text.len())
}

/// Returns the position of the figure just before a word, or before its conjunction.
fn previous_item(line: &Line, index: usize) -> Option<usize> {
    let mut previous = index.checked_sub(1)?;
    if words::CONJUNCTIONS.has(&line.tokens[previous].text) {
        previous = previous.checked_sub(1)?;
    }
    line.tokens[previous].figure.map(|_| previous)
}

/// Returns whether a figure such as `45/46` is several IDs, given what the ticket calls it.
pub fn is_slashed(text: &str, label: Label) -> bool {
    let Some(numbers) = slashed_numbers(text) else {
        return false;
    };
    let is_consecutive = numbers.windows(2).all(|pair| pair[0] + 1 == pair[1]);
    if may_be_day_and_month(numbers[0], numbers[1]) {
        label.is_plural() && is_consecutive
    } else {
        label.is_plural() || is_consecutive
    }
}

/// Returns whether a figure is written like a date that no calendar has, such as `45/46`.
pub fn is_impossible_date(text: &str) -> bool {
    slashed_numbers(text).is_some_and(|numbers| !may_be_day_and_month(numbers[0], numbers[1]))
}

/// Returns the two or more numbers of `45/46`, unless a leading zero or a year shows a date.
fn slashed_numbers(text: &str) -> Option<Vec<u32>> {
    let mut numbers = Vec::new();
    for part in text.split('/') {
        if part.starts_with('0') || part.len() >= "YYYY".len() {
            return None;
        }
        numbers.push(part.parse().ok()?);
    }
    (numbers.len() > 1).then_some(numbers)
}

fn may_be_day_and_month(first: u32, second: u32) -> bool {
    const LAST_MONTH: u32 = 12;
    first.min(second) <= LAST_MONTH && first.max(second) <= context::LAST_DAY_OF_MONTH
}
