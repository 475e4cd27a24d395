//! Tells notes below a table from its last rows.
//!
//! The records are judged from the last upwards, and the first that may be a row ends the notes.
//! Totals among them are passed over: whether those are rows depends on the sums above them.

use super::sample::{Class, Record, Shape, shapes};
use super::skipping::{SkipReason, Skipped};

/// How many of the first rows give the columns their shapes.
const ROWS_JUDGED: usize = 50;

/// What a table's rows look like.
#[derive(Debug, Clone, Default)]
pub struct Body {
    pub shapes: Vec<Shape>,
}

impl Body {
    pub fn of(records: &[Record]) -> Body {
        let first_records = records.iter().take(ROWS_JUDGED);
        let rows: Vec<_> = first_records
            .filter(|row| !row.has_label())
            .cloned()
            .collect();
        Body {
            shapes: shapes(&rows),
        }
    }

    pub fn has_fractions(&self) -> bool {
        self.shapes.iter().any(|shape| shape.has_fractions)
    }

    /// Returns the notes and repeated headers among the file's last records, last first.
    pub fn footer(&self, tail: &[Record], header: &[String]) -> Vec<Skipped> {
        let mut footer = Vec::new();
        if self.shapes.len() < 2 {
            return footer;
        }
        for (position, record) in tail.iter().enumerate().rev() {
            let reason = if record.cells == header {
                SkipReason::RepeatedHeader
            } else if record.has_label() {
                continue;
            } else if self.is_note(record, self.is_set_apart(&tail[..=position])) {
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

    /// Returns whether the last of `records` is among short lines below a gap or a total.
    fn is_set_apart(&self, records: &[Record]) -> bool {
        for record in records.iter().rev() {
            let is_short = record.filled * 2 <= self.shapes.len() || record.cell(0).ends_with(':');
            if record.has_label() && record.filled < self.shapes.len() {
                return true;
            }
            if !is_short {
                return false;
            }
            if record.after_gap {
                return true;
            }
        }
        false
    }

    /// Returns whether it is prose where the table has none, or a `label: value` line set apart.
    fn is_note(&self, record: &Record, is_apart: bool) -> bool {
        let column = record.first_filled_column();
        if record.class(column) != Class::Text {
            return false;
        }
        let cell = record.cell(column);
        let class = self
            .shapes
            .get(column)
            .map_or(Class::Blank, |shape| shape.class);
        let starts_with_digit = cell.starts_with(|character: char| character.is_ascii_digit());
        let is_among_values = class.is_value() && !starts_with_digit;
        match record.filled {
            1 => {
                let is_prose = cell.contains([' ', '：', '。'])
                    || cell.ends_with(':')
                    || !cell.contains(char::is_alphanumeric);
                // A row that only lacks its other values still has its delimiters.
                let lacks_delimiters = record.cells.len() == 1;
                let is_among_codes = self
                    .shapes
                    .get(column)
                    .is_some_and(|shape| shape.always_digits && !shape.has_spaces);
                let lacks_values = self
                    .shapes
                    .iter()
                    .any(|shape| shape.class.is_value() && shape.fill == 1.0);
                let is_out_of_place = (is_among_values && class == Class::Date)
                    || (is_among_codes && lacks_delimiters);
                (is_prose && is_out_of_place)
                    || (is_apart && is_prose && (lacks_delimiters || lacks_values))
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
