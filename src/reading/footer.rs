//! Tells totals and notes below a table from its last rows.
//!
//! The records are judged from the last upwards, and the first that may be data ends the footer.

use super::sample::{Class, Record, Shape, shapes};
use super::skipping::{SkipReason, Skipped};
use super::vocabulary::is_total_label;
use crate::value::{Amount, Decimal, read_amount};

/// How many of the first rows give the columns their shapes.
const ROWS_JUDGED: usize = 50;

/// What a table's rows look like.
#[derive(Debug, Clone, Default)]
pub struct Body {
    shapes: Vec<Shape>,
    /// The first cell is a date, a number or blank, so a row that starts with a word stands out.
    pub starts_with_digits: bool,
    /// The number of records in the sample.
    records: usize,
    /// Each column's sum, any total line included. It is empty unless the sample is the whole file.
    sums: Vec<Option<Amount>>,
}

impl Body {
    pub fn of(records: &[Record], is_whole_file: bool) -> Body {
        let first_records = records.iter().take(ROWS_JUDGED);
        let rows: Vec<_> = first_records
            .filter(|row| row.total_label().is_none())
            .cloned()
            .collect();
        let shapes = shapes(&rows);
        let rows_without_word = rows
            .iter()
            .filter(|row| !row.cell(0).starts_with(char::is_alphabetic))
            .count();
        let summed_columns = if is_whole_file { shapes.len() } else { 0 };
        Body {
            starts_with_digits: shapes.len() > 2 && rows_without_word * 2 > rows.len(),
            records: records.len(),
            sums: (0..summed_columns)
                .map(|column| column_sum(records, column))
                .collect(),
            shapes,
        }
    }

    pub fn has_fractions(&self) -> bool {
        self.shapes.iter().any(|shape| shape.has_fractions)
    }

    /// Returns the lines of the footer among the file's last records, last first.
    pub fn footer(&self, tail: &[Record], header: &[String]) -> Vec<Skipped> {
        let mut footer = Vec::new();
        if self.shapes.len() < 2 {
            return footer;
        }
        for (position, record) in tail.iter().enumerate().rev() {
            let is_apart = self.is_set_apart(&tail[..=position]);
            let reason = if record.cells == header {
                SkipReason::RepeatedHeader
            } else if self.is_total(record, is_apart) {
                SkipReason::Total
            } else if self.is_note(record, is_apart) {
                SkipReason::Note
            } else {
                break;
            };
            footer.push(Skipped {
                line: record.line,
                reason,
            });
        }
        footer
    }

    /// Returns whether it is a line such as `Subtotal March,,495.50` among rows that start with digits.
    pub fn is_subtotal(&self, record: &Record) -> bool {
        let first_word = record.cell(0).split(' ').next().unwrap_or_default();
        self.starts_with_digits
            && record.class(0) == Class::Text
            && is_total_label(first_word)
            && !record.classes.contains(&Class::Date)
            && record.filled < self.shapes.len()
    }

    /// Returns whether the last of `records` is among short lines below a gap or a total.
    fn is_set_apart(&self, records: &[Record]) -> bool {
        for (lines_up, record) in records.iter().rev().enumerate() {
            if !self.is_short(record) && record.total_label().is_none() {
                return false;
            }
            if record.after_gap || (lines_up > 0 && self.is_total(record, false)) {
                return true;
            }
        }
        false
    }

    fn is_short(&self, record: &Record) -> bool {
        record.filled * 2 <= self.shapes.len()
    }

    fn is_total(&self, record: &Record, is_apart: bool) -> bool {
        let texts = record
            .classes
            .iter()
            .filter(|class| **class == Class::Text)
            .count();
        let is_dated = self.is_dated(record);
        let adds_up = self.adds_up(record);
        // With one row above it, a second row of the same amount would add up too.
        let proves_itself = adds_up && self.records > 2;

        let Some(label_column) = record.total_label() else {
            let has_dates = self.shapes.iter().any(|shape| shape.class == Class::Date);
            let lacks_its_date = proves_itself && has_dates && record.filled < self.shapes.len();
            let is_bare_sum = adds_up
                && texts == 0
                && record.class(0) == Class::Blank
                && self.leaves_gap(record)
                && record.line > 3;
            return !is_dated && (lacks_its_date || is_bare_sum);
        };

        // A payee may be called Total too, so a label needs more to go with it.
        if proves_itself && (texts == 1 || !is_dated) {
            return true;
        }
        let is_out_of_place = match self.shapes.get(label_column) {
            Some(shape) => shape.class != Class::Text || shape.always_digits,
            None => true,
        };
        let is_label_alone = texts == 1 || self.is_short(record);
        !is_dated
            && is_label_alone
            && (is_out_of_place || self.leaves_gap(record) || adds_up || is_apart)
    }

    /// Returns whether it has a date where the rows have theirs.
    fn is_dated(&self, record: &Record) -> bool {
        let mut columns = self.shapes.iter().enumerate();
        columns.any(|(column, shape)| {
            shape.class == Class::Date && record.class(column) == Class::Date
        })
    }

    /// Returns whether it lacks a text or a date that every row has.
    fn leaves_gap(&self, record: &Record) -> bool {
        self.shapes.iter().enumerate().any(|(column, shape)| {
            shape.fill == 1.0
                && shape.class != Class::Number
                && record.class(column) == Class::Blank
        })
    }

    /// Returns whether one of its amounts is the sum of the others in that column.
    fn adds_up(&self, record: &Record) -> bool {
        self.sums
            .iter()
            .enumerate()
            .any(|(column, sum)| match (amount(record, column), sum) {
                // The column's sum includes this record, and so is twice a true total.
                (Some(own), Some(sum)) => !own.is_zero() && own.plus(own).ok() == Some(*sum),
                _ => false,
            })
    }

    /// Returns whether it is prose where the table has none, or a `label: value` line set apart.
    fn is_note(&self, record: &Record, is_apart: bool) -> bool {
        let column = record.first_filled_column();
        if record.class(column) != Class::Text {
            return false;
        }
        let cell = record.cell(column);
        let shape = self.shapes.get(column);
        let is_among_values = shape.is_some_and(|shape| shape.class.is_value())
            && !cell.starts_with(|character: char| character.is_ascii_digit());
        match record.filled {
            1 => {
                let is_prose = cell.contains([' ', '：', '。'])
                    || cell.ends_with(':')
                    || !cell.contains(char::is_alphanumeric);
                let is_among_codes = shape.is_some_and(|shape| {
                    shape.class == Class::Text && !shape.has_spaces && shape.always_digits
                });
                (is_prose && (is_apart || is_among_values || is_among_codes))
                    || (is_apart && is_among_values)
            }
            2 => {
                let is_pair = is_among_values && record.used() == 2 && self.shapes.len() > 2;
                is_apart && (cell.ends_with(':') || is_pair)
            }
            _ => false,
        }
    }
}

/// Returns `None` if the sum is too large to keep.
fn column_sum(records: &[Record], column: usize) -> Option<Amount> {
    let mut sum = Amount::ZERO;
    for amount in records.iter().filter_map(|record| amount(record, column)) {
        sum = sum.plus(amount).ok()?;
    }
    Some(sum)
}

fn amount(record: &Record, column: usize) -> Option<Amount> {
    let written = read_amount(record.cell(column).as_bytes(), Decimal::Point)?;
    Some(written.amount)
}
