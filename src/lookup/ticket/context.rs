//! Tells from its neighbours that a number is a count, an amount, a date or a phone number.

use super::Reason;
use super::figures::Figure;
use super::labels::is_id_word;
use super::tokens::{Line, Token};
use super::verbs::follows_verb;
use super::vocabulary as words;
use crate::lookup::likeness::{has_digit_or_symbol, is_number};

/// A phone number is written in at most this many groups, and has at least this many digits.
const MOST_PHONE_GROUPS: usize = 6;
pub const LEAST_PHONE_DIGITS: usize = 7;

/// Groups of this many digits in a row are more likely a list of IDs than a phone number.
const LEAST_DIGITS_OF_LISTED_IDS: usize = 5;

/// A word such as `call` speaks of a number up to this many words on: `call me back on 555…`.
const PHONE_WORD_REACH: usize = 4;
const MONEY_WORD_REACH: usize = 2;

pub const LAST_DAY_OF_MONTH: u32 = 31;
const ZIP_CODE_DIGITS: usize = 5;

/// Returns why a number is no ID although an entity type stands before it, as in `my order 3 weeks
/// ago`, `to order 3 shirts`, `orders (3)`, `order 2 of 3` or `your #1 fan`.
pub fn against_label(line: &Line, index: usize, is_plural: bool) -> Option<Reason> {
    let gap = line.gap(index);
    let is_rank = line.tokens[index].text == "1" && words::OWNERS.has(line.word_before(index, 1));
    if is_rank {
        return Some(Reason::Count);
    }
    let is_marked_as_id = gap.contains(['#', '=', '/']) || is_id_word(line.word_before(index, 1));
    if is_marked_as_id {
        return None;
    }
    let lead = line.word_before(index, 2);
    let is_verb =
        follows_verb(line, index) || words::VERB_LEADS.has(lead) && counts_next_word(line, index);
    let is_in_brackets = gap.ends_with('(') && line.gap(index + 1).starts_with(')');
    let is_number_of = lead == "of" && words::NUMBER.has(line.word_before(index, 3));
    let is_tally = is_plural && (is_in_brackets || is_number_of || words::TALLY_LEADS.has(lead));
    let is_part = line.word_after(index) == "of"
        && is_number(line.word_after(index + 1))
        && by_unit(line, index + 2).is_none();
    if is_verb || is_tally || is_part {
        return Some(Reason::Count);
    }
    by_unit(line, index)
}

/// Returns what a number without a label is, if its neighbours show that.
pub fn without_label(line: &Line, index: usize) -> Option<Reason> {
    let before = line.word_before(index, 1);
    let number = &line.tokens[index].text;
    if let Some(reason) = by_unit(line, index) {
        Some(reason)
    } else if words::CURRENCIES.has(before) || is_near(line, index, &words::MONEY, MONEY_WORD_REACH)
    {
        Some(Reason::Amount)
    } else if counts_next_word(line, index) || words::ESTIMATES.has(before) {
        Some(Reason::Count)
    } else if is_introduced_as_phone(line, index, PHONE_WORD_REACH)
        || may_be_phone(&digit_groups(line, index))
        || number.len() >= LEAST_PHONE_DIGITS && is_in_sentence_about_phones(line, index)
    {
        Some(Reason::Phone)
    } else if is_compact_date(number) {
        Some(Reason::Date)
    } else if number.len() == ZIP_CODE_DIGITS && is_state_code(before) {
        Some(Reason::OtherKind)
    } else {
        None
    }
}

fn is_near(line: &Line, index: usize, list: &words::Words, reach: usize) -> bool {
    (1..=reach).any(|distance| list.has(line.word_before(index, distance)))
}

/// Returns whether the words before a position lead to a phone number, as `call me on` does.
fn is_introduced_as_phone(line: &Line, index: usize, reach: usize) -> bool {
    is_near(line, index, &words::PHONE, reach)
        || is_near(line, index, &words::NUMBER, 2) && is_near(line, index, &words::OWNERS, 3)
        || is_near(line, index, &words::CALLED_AT, 1) && is_near(line, index, &words::CALLED, 2)
}

/// Returns whether the sentence around a position has a word such as `mobile`, or a phone number.
pub fn is_in_sentence_about_phones(line: &Line, index: usize) -> bool {
    for position in line.sentence_start(index)..line.sentence_end(index) {
        let token = &line.tokens[position];
        let is_about_phones = match token.figure {
            None => words::PHONE.has(&token.text),
            Some(Figure::Number) => {
                may_be_phone(&digit_groups(line, position))
                    || token.text.len() >= LEAST_PHONE_DIGITS
                        && is_introduced_as_phone(line, position, 1)
            }
            Some(figure) => figure == Figure::Evident(Reason::Phone),
        };
        if is_about_phones {
            return true;
        }
    }
    false
}

/// Returns why a number with only `#` before it is no ID: `reminder #2`, `my #2 complaint`.
pub fn against_mark(line: &Line, index: usize) -> Option<Reason> {
    let is_noun = |word: &str| {
        word.starts_with(char::is_alphabetic)
            && !has_digit_or_symbol(word)
            && !is_id_word(word)
            && !words::COMMON.has(word)
            && !words::CONJUNCTIONS.has(word)
            && !words::INTRODUCTIONS.has(word)
    };
    let before = line.word_before(index, 1);
    if line.gap(index).trim() != "#" {
        None
    } else if words::OWNERS.has(before) || words::ARTICLES.has(before) {
        is_noun(line.word_after(index)).then_some(Reason::Count)
    } else {
        is_noun(before).then_some(Reason::OtherKind)
    }
}

/// Returns what a number is by the unit, currency or month that follows it.
pub fn by_unit(line: &Line, index: usize) -> Option<Reason> {
    let next = line.word_after(index);
    let is_day = line.tokens[index]
        .text
        .parse()
        .is_ok_and(|day: u32| day <= LAST_DAY_OF_MONTH);
    let after_next = line.word_after(index + 1);
    let unit = if words::KINDS_OF_DAY.has(next) {
        after_next
    } else {
        next
    };
    let is_unit = words::DURATIONS.has_noun(&unit.to_lowercase()) || words::UNITS.has(unit);
    if words::CURRENCIES.has(next) {
        Some(Reason::Amount)
    } else if is_unit && !is_key(line, index + 1) {
        Some(Reason::Count)
    } else if is_day && words::CLOCK.has(next) {
        Some(Reason::Time)
    } else if is_day && (words::MONTHS.has(next) || next == "May") {
        Some(Reason::Date)
    } else {
        None
    }
}

/// Returns whether the word after a number is what it counts, as in `45 records` or `3 of them`.
pub fn counts_next_word(line: &Line, index: usize) -> bool {
    let next = line.word_after(index);
    let is_plural = next.ends_with('s') && next.chars().all(char::is_lowercase);
    let is_uncounted =
        words::COMMON.has(next) || words::CONJUNCTIONS.has(next) || words::UNCOUNTED.has(next);
    (words::COUNTED.has(next) || is_plural && !is_uncounted) && !is_key(line, index + 1)
}

/// Returns whether a number is a group of what can only be a phone number, even with no words
/// around it: `+44 20 7946 0958`, `(555) 010 4477`, `555 010 4477` or `020 7946 0958`.
pub fn is_in_phone_number(line: &Line, index: usize) -> bool {
    let groups = digit_groups(line, index);
    let [first, second, ..] = groups[..] else {
        return false;
    };
    let lengths: Vec<usize> = groups.iter().map(|group| group.text.len()).collect();
    // IDs with leading zeros are all of one width.
    let is_fixed_width = lengths[0] > 2 && lengths.iter().all(|length| *length == lengths[0]);
    let has_dialling_prefix = first.text.starts_with('+')
        || first.text.starts_with('0') && !is_fixed_width
        || second.gap.starts_with(')');
    lengths == [3, 3, 4] || has_dialling_prefix && digit_count(&groups) >= LEAST_PHONE_DIGITS
}

fn may_be_phone(groups: &[&Token]) -> bool {
    let is_short = |group: &&Token| group.text.len() < LEAST_DIGITS_OF_LISTED_IDS;
    groups.len() > 1 && groups.iter().any(is_short) && digit_count(groups) >= LEAST_PHONE_DIGITS
}

/// Returns the run of digit groups in which a number stands, or none if it is too long to dial.
fn digit_groups(line: &Line, index: usize) -> Vec<&Token> {
    let tokens = &line.tokens;
    let is_group = |token: &Token| {
        token
            .text
            .chars()
            .all(|c| c.is_ascii_digit() || "+-".contains(c))
    };
    let joins_previous = |position: usize| {
        let token = &tokens[position];
        is_group(token)
            && is_group(&tokens[position - 1])
            && token.gap.chars().all(|mark| " ()".contains(mark))
    };
    let mut first = index;
    while first > 0 && index - first < MOST_PHONE_GROUPS && joins_previous(first) {
        first -= 1;
    }
    let mut end = index + 1;
    while end < tokens.len() && end - first <= MOST_PHONE_GROUPS && joins_previous(end) {
        end += 1;
    }
    if end - first > MOST_PHONE_GROUPS {
        return Vec::new();
    }
    tokens[first..end].iter().collect()
}

fn digit_count(groups: &[&Token]) -> usize {
    let bytes = groups.iter().flat_map(|group| group.text.bytes());
    bytes.filter(u8::is_ascii_digit).count()
}

/// Returns whether the word at `index` is the key of a log's next field, as in `status=200`.
fn is_key(line: &Line, index: usize) -> bool {
    line.gap(index + 1).starts_with('=')
}

/// Returns whether a number reads as a day of this century, such as `20260302`.
fn is_compact_date(number: &str) -> bool {
    number.len() == "YYYYMMDD".len()
        && number.starts_with("20")
        && jiff::civil::Date::strptime("%Y%m%d", number).is_ok()
}

/// Returns whether a word could be the state in a postal address, as in `IL 62704`.
fn is_state_code(word: &str) -> bool {
    word.len() == 2 && word.bytes().all(|byte| byte.is_ascii_uppercase())
}
