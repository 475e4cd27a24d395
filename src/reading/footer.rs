//! Tells totals and notes below a table from its last rows.
//!
//! The records are judged from the last upwards, and the first that may be data ends the footer.

use crate::reading::sample::{Class, Record, Shape, shapes};
use crate::reading::vocabulary::is_total_label;
use crate::table::scan::SkipReason;
use crate::value::{Amount, Decimal, read_amount};

/// What a table's rows look like.
#[derive(Debug, Clone, Default)]
pub struct Body {
    shapes: Vec<Shape>,
    /// The first cell is a date, a number or blank, so a row that starts with a word stands out.
    pub starts_with_digits: bool,
    rows: usize,
    /// Each column's sum over the whole file, totals included, if the file is that short.
    sums: Vec<Option<Amount>>,
}

impl Body {
    pub fn of(rows: &[Record], whole_file: bool) -> Body {
        let plain: Vec<_> = rows
            .iter()
            .take(50)
            .filter(|row| row.total_label().is_none())
            .cloned()
            .collect();
        let shapes = shapes(&plain);
        let digits_first = plain
            .iter()
            .filter(|row| !row.cell(0).starts_with(char::is_alphabetic))
            .count();
        let starts_with_digits = shapes.len() > 2 && digits_first * 2 > plain.len();
        let sum = |column| {
            rows.iter()
                .filter_map(|row| amount(row, column))
                .try_fold(Amount::ZERO, |sum, amount| sum.plus(amount).ok())
        };
        Body {
            sums: (0..shapes.len())
                .map(|column| sum(column).filter(|_| whole_file))
                .collect(),
            starts_with_digits,
            rows: rows.len(),
            shapes,
        }
    }

    pub fn has_fractions(&self) -> bool {
        self.shapes.iter().any(|shape| shape.has_fractions)
    }

    /// The lines of the footer among the file's last records, each with its reason, last first.
    pub fn footer(&self, tail: &[Record], header: &[String]) -> Vec<(u64, SkipReason)> {
        let mut footer = Vec::new();
        if self.shapes.len() < 2 {
            return footer;
        }
        for (at, record) in tail.iter().enumerate().rev() {
            // A gap or a total sets apart the short lines below it.
            let is_short = |record: &&Record| {
                record.filled * 2 <= self.shapes.len() || record.total_label().is_some()
            };
            let mut block = tail[..=at].iter().rev().take_while(is_short);
            let apart = block.any(|above| {
                above.after_gap || (above.line != record.line && self.is_total(above, false))
            });
            let reason = match () {
                () if record.cells == header => SkipReason::RepeatedHeader,
                () if self.is_total(record, apart) => SkipReason::Total,
                () if self.is_note(record, apart) => SkipReason::Note,
                () => break,
            };
            footer.push((record.line, reason));
        }
        footer
    }

    /// A line such as `Subtotal March,,495.50` among rows that start with digits.
    pub fn is_subtotal(&self, record: &Record) -> bool {
        let label = record.cell(0).split(' ').next().unwrap_or_default();
        let has_date = record.classes.contains(&Class::Date);
        self.starts_with_digits
            && record.class(0) == Class::Text
            && is_total_label(label)
            && !has_date
            && record.filled < self.shapes.len()
    }

    fn is_total(&self, record: &Record, apart: bool) -> bool {
        let columns = || self.shapes.iter().enumerate();
        let is_dated = columns().any(|(column, shape)| {
            shape.class == Class::Date && record.class(column) == Class::Date
        });
        let leaves_gap = columns().any(|(column, shape)| {
            shape.fill == 1.0
                && shape.class != Class::Number
                && record.class(column) == Class::Blank
        });
        let is_sum = |column: usize| {
            let (value, sum) = (amount(record, column)?, (*self.sums.get(column)?)?);
            Some(!value.is_zero() && value.plus(value).ok()? == sum)
        };
        let adds_up = record.columns().any(|column| is_sum(column) == Some(true));
        let texts = record
            .columns()
            .filter(|column| record.class(*column) == Class::Text)
            .count();
        match record.total_label() {
            Some(_) if adds_up && (texts == 1 || !is_dated) && self.rows > 2 => true,
            _ if is_dated => false,
            None if adds_up
                && record.filled < self.shapes.len()
                && self.rows > 2
                && self.shapes.iter().any(|shape| shape.class == Class::Date) =>
            {
                true
            }
            Some(label) => {
                let out_of_place = self
                    .shapes
                    .get(label)
                    .is_none_or(|shape| shape.class != Class::Text || shape.always_digits);
                let is_alone = texts == 1 || record.filled * 2 <= self.shapes.len();
                is_alone && (out_of_place || leaves_gap || adds_up || apart)
            }
            None => {
                texts == 0
                    && adds_up
                    && leaves_gap
                    && record.class(0) == Class::Blank
                    && record.line > 3
            }
        }
    }

    /// Prose where the table has none, or a short `label: value` line set apart from it.
    fn is_note(&self, record: &Record, apart: bool) -> bool {
        let Some(first) = record
            .columns()
            .next()
            .filter(|first| record.class(*first) == Class::Text)
        else {
            return false;
        };
        let (cell, shape) = (record.cell(first), self.shapes.get(first));
        let is_prose = cell.contains([' ', '：', '。'])
            || cell.ends_with(':')
            || !cell.contains(char::is_alphanumeric);
        let in_value_column = shape.is_some_and(|shape| shape.class.is_value())
            && !cell.starts_with(|character: char| character.is_ascii_digit());
        let out_of_place = in_value_column
            || shape.is_some_and(|shape| {
                shape.class == Class::Text && !shape.has_spaces && shape.always_digits
            });
        match record.filled {
            1 => (is_prose && (apart || out_of_place)) || (apart && in_value_column),
            2 => {
                apart
                    && (cell.ends_with(':')
                        || (in_value_column && record.used() == 2 && self.shapes.len() > 2))
            }
            _ => false,
        }
    }
}

fn amount(record: &Record, column: usize) -> Option<Amount> {
    read_amount(record.cell(column).as_bytes(), Decimal::Point).map(|written| written.amount)
}
