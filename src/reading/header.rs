//! Finds the line that names the columns, and so where the data starts.
//!
//! Each early record is tried as the header against the rows below it, and the one with the best
//! score wins. Choosing one skips all above it, so a record is ruled out if anything above it looks
//! like one of those rows.

use super::sample::{Class, Record, Shape, shapes};
use crate::value::text::fold_name;
use crate::value::vocabulary::{IDENTIFIER, has_digit, is_column_name, words_of};

const MOST_LINES_ABOVE: usize = 100;
/// How many of the rows below a record it is judged against.
const ROWS_JUDGED: usize = 20;
/// After this many rows of one form in a row, the search is well inside the table.
const MOST_UNIFORM_ROWS: usize = 8;
/// A better header than the best so far is looked for only this far below it.
const MOST_LINES_PAST_BEST: usize = 30;
/// A block of account details may have this many lines that look like rows.
const MOST_DETAIL_LINES: usize = 8;

// A record's score starts as the share of the cells below it that it names, from 0 to 1. That
// outweighs each of the following, since a title or an account's details name few of them.

/// For a record whose every cell is a usual column name, such as `Date`.
const KNOWN_NAMES_WEIGHT: f32 = 0.5;
/// For holding the columns that the user has named.
const USER_NAMES_WEIGHT: f32 = 0.5;
/// For having a word where the rows below have numbers, dates or codes.
const CONTRAST_WEIGHT: f32 = 0.3;
/// For standing below an empty row, which is how exports set their table apart from a title.
const GAP_WEIGHT: f32 = 0.1;
/// For each of its first ten names, so that of two likely lines the fuller wins.
const NAME_WEIGHT: f32 = 0.02;
const MOST_NAMES_WEIGHED: usize = 10;
/// For a later record with nothing below it, which names all of no cells without any merit.
const NO_ROWS_PENALTY: f32 = 0.3;
/// For each record above it. This only breaks ties, in favour of the first.
const POSITION_PENALTY: f32 = 0.001;

/// Where a table starts, as a position among the sample's records.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Start {
    /// At names that stand out from the rows below, or that the user asked for.
    Header(usize),
    /// At words above more words, which may be a header or a row.
    DoubtfulHeader(usize),
    /// At a row.
    Data(usize),
}

impl Start {
    pub fn position(self) -> usize {
        match self {
            Start::Header(position) | Start::DoubtfulHeader(position) | Start::Data(position) => {
                position
            }
        }
    }

    /// Returns the same start, counted with `records` more above it.
    pub fn below(self, records: usize) -> Start {
        match self {
            Start::Header(position) => Start::Header(position + records),
            Start::DoubtfulHeader(position) => Start::DoubtfulHeader(position + records),
            Start::Data(position) => Start::Data(position + records),
        }
    }
}

/// Finds the start of a table of several columns. `user_names` are columns that the user has named.
pub fn find_in_table(records: &[Record], user_names: &[String]) -> Start {
    let mut best: Option<Start> = None;
    let mut best_score = f32::MIN;
    let mut uniform_rows = 0;
    for (position, record) in records.iter().enumerate().take(MOST_LINES_ABOVE) {
        if let Some(candidate) = Candidate::new(records, position, user_names)
            && candidate.is_possible()
            && candidate.score() > best_score
        {
            best = Some(candidate.start());
            best_score = candidate.score();
        }

        let is_like_above = position > 0 && record.classes == records[position - 1].classes;
        uniform_rows = if is_like_above && record.filled > 2 {
            uniform_rows + 1
        } else {
            0
        };
        let is_far_past_best =
            best.is_some_and(|best| position > best.position() + MOST_LINES_PAST_BEST);
        if uniform_rows > MOST_UNIFORM_ROWS || is_far_past_best {
            break;
        }
    }
    best.unwrap_or_else(|| Start::Data(title_lines(records)))
}

/// A record that is tried as the header.
struct Candidate<'a> {
    record: &'a Record,
    above: &'a [Record],
    below: &'a [Record],
    /// The shapes of the columns below it.
    shapes: Vec<Shape>,
    has_user_names: bool,
    /// The share of its cells that are usual column names.
    known_share: f32,
}

impl<'a> Candidate<'a> {
    /// Returns `None` for a record that plainly holds values, which spares judging every row.
    fn new(records: &'a [Record], position: usize, user_names: &[String]) -> Option<Self> {
        let record = &records[position];
        let has_user_names = holds_names(record, user_names);
        if !has_user_names && holds_values(record) {
            return None;
        }
        let below = &records[position + 1..records.len().min(position + 1 + ROWS_JUDGED)];
        let known_names = record
            .filled_columns()
            .filter(|column| is_column_name(record.cell(*column)))
            .count();
        Some(Candidate {
            record,
            above: &records[..position],
            below,
            shapes: shapes(below),
            has_user_names,
            known_share: known_names as f32 / record.filled as f32,
        })
    }

    fn start(&self) -> Start {
        let position = self.above.len();
        if self.is_clear() {
            Start::Header(position)
        } else {
            Start::DoubtfulHeader(position)
        }
    }

    fn score(&self) -> f32 {
        let mut score = self.coverage() + KNOWN_NAMES_WEIGHT * self.known_share;
        if self.has_user_names {
            score += USER_NAMES_WEIGHT;
        }
        if self.has_contrast() {
            score += CONTRAST_WEIGHT;
        }
        if self.record.after_gap {
            score += GAP_WEIGHT;
        }
        score += NAME_WEIGHT * self.record.filled.min(MOST_NAMES_WEIGHED) as f32;
        if self.is_last_of_several() {
            score -= NO_ROWS_PENALTY;
        }
        score - POSITION_PENALTY * self.above.len() as f32
    }

    fn is_possible(&self) -> bool {
        // A data frame's header may have one name, after the blank one of its row numbers.
        let is_users_choice = self.has_user_names && self.record.used() > 1;
        let is_repeat = self
            .above
            .iter()
            .any(|above| above.cells == self.record.cells);
        (is_users_choice || self.looks_like_header())
            && !is_repeat
            && !self.follows_table_of_its_names()
            && !self.would_skip_rows()
    }

    fn looks_like_header(&self) -> bool {
        let width = self.shapes.len();
        let is_title =
            self.record.filled == 1 && (width > 2 || (self.record.cells.len() == 1 && width > 1));
        let may_be_row = self.resembles_rows() || self.is_last_of_several();
        self.coverage() >= 0.5 && !is_title && (self.is_clear() || !may_be_row)
    }

    /// Returns whether something speaks for it beyond its being words.
    fn is_clear(&self) -> bool {
        self.has_user_names
            || self.names_years()
            || self.known_share >= 0.5
            || (self.has_contrast() && (self.known_share > 0.0 || !self.resembles_rows()))
    }

    fn is_last_of_several(&self) -> bool {
        self.below.is_empty() && !self.above.is_empty()
    }

    /// Returns the share of the filled cells below it that stand under one of its names.
    fn coverage(&self) -> f32 {
        if self.below.is_empty() {
            return 1.0;
        }
        let mut named = 0.0;
        let mut all = 0.0;
        for (column, shape) in self.shapes.iter().enumerate() {
            all += shape.fill;
            if self.record.class(column) != Class::Blank {
                named += shape.fill;
            }
        }
        named / all
    }

    /// Returns whether it has a word above a column of numbers, dates or codes.
    fn has_contrast(&self) -> bool {
        self.shapes.iter().enumerate().any(|(column, shape)| {
            let cell = self.record.cell(column);
            let is_word =
                self.record.class(column) == Class::Text && cell.contains(char::is_alphabetic);
            is_word && (shape.class.is_value() || (shape.always_digits && !has_digit(cell)))
        })
    }

    /// Returns whether some cell recurs below it, or is an address or a code like those below.
    fn resembles_rows(&self) -> bool {
        self.record.filled_columns().any(|column| {
            let cell = self.record.cell(column);
            let recurs = self
                .below
                .iter()
                .any(|row| row.cell(column) == cell && row.cells != self.record.cells);
            let is_above_codes = self
                .shapes
                .get(column)
                .is_some_and(|shape| shape.always_digits);
            recurs || cell.contains("://") || (is_above_codes && has_digit(cell))
        })
    }

    /// Returns whether its numbers are years that follow each other, as in `2024, 2025, 2026`.
    fn names_years(&self) -> bool {
        let years: Vec<i32> = value_columns(self.record)
            .filter_map(|column| self.record.cell(column).parse().ok())
            .collect();
        years.len() > 1 && years.windows(2).all(|pair| pair[0].abs_diff(pair[1]) == 1)
    }

    /// Returns whether its names further up start a table of their own, which is no title.
    fn follows_table_of_its_names(&self) -> bool {
        self.above.iter().any(|above| {
            is_another_header(self.record, above)
                && above.filled * 2 > self.record.filled
                && shared_names(above, self.record) == above.filled
        })
    }

    /// Returns whether rows stand above it. A few are an account's details, if a gap sets them
    /// apart from a header that is beyond doubt.
    fn would_skip_rows(&self) -> bool {
        let rows_above = self
            .above
            .iter()
            .filter(|above| above.cells != self.record.cells && self.could_be_row(above))
            .count();
        let are_details = self.record.after_gap
            && rows_above <= MOST_DETAIL_LINES
            && (self.has_user_names || self.known_share >= 0.5);
        rows_above > 0 && !are_details
    }

    /// Returns whether `other` is about as full as the rows below, with values where they have
    /// them.
    fn could_be_row(&self, other: &Record) -> bool {
        let mut value_columns = 0;
        let mut fitting_columns = 0;
        for (column, shape) in self.shapes.iter().enumerate() {
            if shape.class.is_value() && shape.fill > 0.5 {
                value_columns += 1;
                fitting_columns += usize::from(other.class(column) == shape.class);
            }
        }
        // Half of them must fit, but one of two is too easily chance.
        let values_fit = match value_columns {
            2 => fitting_columns == 2,
            _ => fitting_columns * 2 >= value_columns,
        };
        let usual_filled: f32 = if self.shapes.is_empty() {
            self.record.filled as f32
        } else {
            self.shapes.iter().map(|shape| shape.fill).sum()
        };
        let is_label = other.cell(other.first_filled_column()).ends_with(':');
        other.filled as f32 > 0.7 * usual_filled && values_fit && !is_label
    }
}

fn value_columns(record: &Record) -> impl Iterator<Item = usize> {
    record
        .filled_columns()
        .filter(|column| record.class(*column).is_value())
}

/// Returns whether a record has numbers or dates that cannot be names. After a first column with a
/// usual name, a column may be named after a year or a day, but never after an amount.
fn holds_values(record: &Record) -> bool {
    let names_period = |column: usize| {
        record.class(column) == Class::Date
            || matches!(record.cell(column).parse(), Ok(1990..=2100))
    };
    if is_column_name(record.cell(record.first_filled_column())) {
        !value_columns(record).all(names_period)
    } else {
        value_columns(record).next().is_some()
    }
}

/// Returns whether a record has all of these names. Positions such as `2` name no cell.
pub fn holds_names(record: &Record, names: &[String]) -> bool {
    let mut names = names
        .iter()
        .filter(|name| name.trim().parse::<usize>().is_err())
        .peekable();
    names.peek().is_some() && names.all(|name| holds_name(record, name))
}

fn holds_name(record: &Record, name: &str) -> bool {
    let name = fold_name(name);
    record.cells.iter().any(|cell| fold_name(cell) == name)
}

/// Counts the cells of `record` that `other` has too, in any column.
fn shared_names(record: &Record, other: &Record) -> usize {
    record
        .filled_columns()
        .filter(|column| holds_name(other, record.cell(*column)))
        .count()
}

/// Returns whether a row is mostly the header's names, but not in the header's columns.
pub fn is_another_header(row: &Record, header: &Record) -> bool {
    // Comparing every name with every other is too slow for more.
    const MOST_NAMES: usize = 200;
    let is_words = !row.classes.iter().any(|class| class.is_value());
    if !is_words || !(2..=MOST_NAMES).contains(&row.filled) {
        return false;
    }
    let shared = shared_names(row, header);
    let is_same_header = row.used() == header.used()
        && row
            .filled_columns()
            .all(|column| fold_name(row.cell(column)) == fold_name(header.cell(column)));
    shared > 1 && shared * 2 >= row.filled && !is_same_header
}

/// Counts the titles of a table that has no header. With no header to vouch for the choice, only
/// plain ones are passed over: text, in few cells, above dated rows.
fn title_lines(records: &[Record]) -> usize {
    let shapes = shapes(records);
    if !shapes.iter().any(|shape| shape.class == Class::Date) {
        return 0;
    }
    let has_fitting_value = |record: &Record| {
        let mut columns = shapes.iter().enumerate();
        columns.any(|(column, shape)| shape.class.is_value() && shape.class == record.class(column))
    };
    records
        .iter()
        .take_while(|record| record.filled * 2 < shapes.len() && !has_fitting_value(record))
        .count()
}

/// Finds the start of a list. Its first line is a header if the user named it, or if it is a
/// column's name and the entries are not.
pub fn find_in_list(records: &[Record], user_names: &[String]) -> Start {
    let mut early_records = records.iter().take(MOST_LINES_ABOVE);
    if let Some(position) = early_records.position(|record| holds_names(record, user_names))
        && (position == 0 || records[position].after_gap)
    {
        return Start::Header(position);
    }
    let Some((first, entries)) = records.split_first() else {
        return Start::Data(0);
    };
    let name = first.cell(0);
    if !is_wordy(name) {
        return Start::Data(0);
    }

    let wordy_entries = entries
        .iter()
        .filter(|entry| is_wordy(entry.cell(0)))
        .count();
    let stands_out = wordy_entries * 10 <= entries.len();
    let is_above_other_entries = stands_out && !entries.is_empty();
    let words = words_of(name);
    // As in `id` or `Document URL`.
    let names_ids = words.len() <= 3 && words.last().is_some_and(|last| IDENTIFIER.is(last));
    let is_usual_name = words.len() == 1 && is_column_name(name);
    if (stands_out && names_ids) || (is_above_other_entries && is_usual_name) {
        Start::Header(0)
    } else if is_above_other_entries || is_column_name(name) {
        Start::DoubtfulHeader(0)
    } else {
        Start::Data(0)
    }
}

/// Returns whether a cell is nothing but words, as a name is and most IDs are not.
pub fn is_wordy(cell: &str) -> bool {
    cell.chars()
        .all(|character| character.is_alphabetic() || " _-".contains(character))
}
