//! Decides whether the first line of a source of IDs is a header or an entry.
//!
//! An entry that is taken for a header is lost, and if it was to be kept, something live is
//! deleted. So a source that says what to keep has a header only if the user names it. Any other
//! source may have one on a guess, but only a plain one.

use super::candidate::Candidate;
use super::header::{Start, holds_names, is_wordy};
use super::layout::Expectation;
use super::sample::Record;
use crate::value::vocabulary::{IDENTIFIER, Words, has_digit, is_column_name, words_of};

/// Words that name a column of IDs, alone or as the last of a few, and are hardly ever an ID.
const ID_WORDS: Words = Words::new("id ids url urls uri uris uuid uuids guid guids identifier");
/// Further such names, which count only alone.
const ID_NAMES: Words =
    Words::new("userid docid objectid username usernames filename slug sku isin email emails");
const MOST_WORDS_IN_NAME: usize = 3;

/// Returns where the entries start, for a source whose header the user has not placed.
pub fn start_of_ids(candidate: &Candidate, expectation: &Expectation) -> Start {
    let top = candidate.declarations;
    let position = candidate.start.position();
    let records = &candidate.records;
    let is_named = is_header_named(candidate, expectation);

    if candidate.is_one_column() {
        if is_named {
            return candidate.start;
        }
        let has_header = !expectation.keep_list && is_plain_header(&records[top..], 0);
        return if has_header {
            Start::Header(top)
        } else {
            Start::Data(top)
        };
    }

    let key_column = expectation.first_key_position();
    if matches!(candidate.start, Start::Data(_)) {
        return if expectation.keep_list {
            Start::Data(top)
        } else {
            candidate.start
        };
    }
    // The header is kept also if it lacks the key's name, since that has to end in an error.
    if is_named || (key_column.is_none() && !expectation.names.is_empty()) {
        return match candidate.start {
            Start::DoubtfulHeader(_) if expectation.keep_list => Start::Data(top),
            _ => Start::Header(position),
        };
    }
    // Without any key the job ends in a question, for which the names are of use.
    let may_guess = !expectation.keep_list || key_column.is_none();
    if may_guess && is_table_header(&records[position..], key_column.unwrap_or(0)) {
        Start::Header(position)
    } else {
        Start::Data(top)
    }
}

/// Returns whether the candidate has a header that holds the names of the key.
pub fn is_header_named(candidate: &Candidate, expectation: &Expectation) -> bool {
    match candidate.start {
        Start::Header(position) => holds_names(&candidate.records[position], &expectation.names),
        Start::DoubtfulHeader(_) | Start::Data(_) => false,
    }
}

/// Returns whether the first of these records plainly names the columns of the others.
pub fn is_table_header(records: &[Record], key_column: usize) -> bool {
    let Some((first, rows)) = records.split_first() else {
        return false;
    };
    let names = first.filled_columns().map(|column| first.cell(column));
    let usual_names = names.clone().filter(|name| is_usual_name(name)).count();
    let key_name = first.cell(key_column);
    let is_word_above_codes = is_wordy(key_name)
        && !key_name.contains('-')
        && !rows.is_empty()
        && rows.iter().all(|row| has_digit(row.cell(key_column)));
    let is_mostly_names = usual_names * 2 > first.filled
        || (usual_names * 2 == first.filled && is_usual_name(key_name));
    is_mostly_names
        || names.clone().any(is_name_of_ids)
        || is_word_above_codes
        || is_plain_header(records, key_column)
}

/// Returns whether the first of these records has a plain header in this column.
///
/// `id` and `Document URL` always are one. `name` and `Order number` are one only above entries
/// that are no words themselves.
fn is_plain_header(records: &[Record], column: usize) -> bool {
    let Some((first, entries)) = records.split_first() else {
        return false;
    };
    let name = first.cell(column);
    if is_name_of_ids(name) {
        return true;
    }
    let wordy_entries = entries.iter().filter(|entry| is_wordy(entry.cell(column)));
    let stands_out = !entries.is_empty() && wordy_entries.count() * 10 <= entries.len();
    let is_header_word = match &words_of(name)[..] {
        [_] => true,
        words @ [.., last] => words.len() <= MOST_WORDS_IN_NAME && IDENTIFIER.has(last),
        [] => false,
    };
    stands_out && is_wordy(name) && is_usual_name(name) && is_header_word
}

/// Returns whether a cell is a name such as `id`, `user_id` or `Document URL`.
pub fn is_name_of_ids(cell: &str) -> bool {
    // Words with hyphens between them are how slugs are spelt, as in `voter-id`.
    if !is_wordy(cell) || cell.contains('-') {
        return false;
    }
    match &words_of(cell)[..] {
        [word] if ID_NAMES.has(word) => true,
        words @ [.., last] => {
            // A random ID of letters may end in `Id` by chance, after words of a letter or two.
            let are_words = words[..words.len() - 1].iter().all(|word| word.len() > 2);
            words.len() <= MOST_WORDS_IN_NAME && are_words && ID_WORDS.has(last)
        }
        [] => false,
    }
}

fn is_usual_name(cell: &str) -> bool {
    is_column_name(cell) && !cell.contains(['-', '/', '.'])
}
