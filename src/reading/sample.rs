//! A few records with the class of each cell, from which layouts are judged.

use crate::format::{MOST_COLUMNS, Row};
use crate::value::Label;
use crate::value::text::{is_nothing, trim};
use crate::value::vocabulary::has_digit;
use crate::value::{Decimal, read_amount, read_date};

/// What one cell looks like on its own.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Class {
    Blank,
    Text,
    Number,
    Date,
}

impl Class {
    fn of(cell: &[u8]) -> Class {
        if cell.is_empty() {
            Class::Blank
        } else if read_amount(cell, Decimal::Point).is_some() {
            // This takes in `20260331`, which may as well be a number as a date.
            Class::Number
        } else if read_date(cell).is_some() {
            Class::Date
        } else {
            Class::Text
        }
    }

    /// Returns whether it is a number or a date.
    pub fn is_value(self) -> bool {
        matches!(self, Class::Number | Class::Date)
    }
}

/// A record that is not blank. It may turn out to be a title, a header, a row or a total.
#[derive(Debug, Clone)]
pub struct Record {
    pub line: u64,
    /// Its cells, without their outer spaces.
    pub cells: Vec<String>,
    pub classes: Vec<Class>,
    /// The number of cells that are not blank.
    pub filled: usize,
    /// An empty row stands right above it.
    pub after_gap: bool,
}

impl Record {
    /// Returns `None` for a blank row.
    pub fn of(row: &Row) -> Option<Record> {
        let mut record = Record {
            line: row.line,
            cells: Vec::new(),
            classes: Vec::new(),
            filled: 0,
            after_gap: false,
        };
        // One cell past the limit is enough to have the file refused.
        for column in 0..row.cells.count().min(MOST_COLUMNS + 1) {
            let cell = row.cells.value(column);
            record
                .cells
                .push(String::from_utf8_lossy(&cell).into_owned());
            record.classes.push(Class::of(&cell));
            record.filled += usize::from(!cell.is_empty());
        }
        (record.filled > 0).then_some(record)
    }

    pub fn class(&self, column: usize) -> Class {
        self.classes.get(column).copied().unwrap_or(Class::Blank)
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// Returns the columns whose cells are not blank.
    pub fn filled_columns(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.classes.len()).filter(|column| self.classes[*column] != Class::Blank)
    }

    pub fn first_filled_column(&self) -> usize {
        self.filled_columns().next().unwrap_or(0)
    }

    /// Returns the number of cells up to the last that is not blank.
    pub fn used(&self) -> usize {
        self.filled_columns().next_back().map_or(0, |last| last + 1)
    }

    /// Returns whether some cell is a label such as `Total`.
    pub fn has_label(&self) -> bool {
        self.cells
            .iter()
            .any(|cell| Label::of(cell.as_bytes()).is_some())
    }

    /// Returns what a user's choice about this line remembers it by: its cells, with bars between
    /// them.
    pub fn content(&self) -> String {
        content_of(&self.cells)
    }
}

/// Returns the records among `rows` that are not blank.
pub fn records<'a>(rows: impl Iterator<Item = Row<'a>>) -> impl Iterator<Item = Record> {
    let mut after_gap = false;
    rows.filter_map(move |row| {
        let Some(mut record) = Record::of(&row) else {
            after_gap = true;
            return None;
        };
        record.after_gap = after_gap;
        after_gap = false;
        Some(record)
    })
}

/// Returns [`Record::content`] for any line's cells.
pub fn content_of(cells: &[String]) -> String {
    let trimmed: Vec<_> = cells
        .iter()
        .map(|cell| String::from_utf8_lossy(trim(cell.as_bytes())))
        .collect();
    trimmed.join("|").trim_end_matches('|').to_owned()
}

/// What the rows look like in one column.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    /// What most of its cells are.
    pub class: Class,
    /// The share of the rows that fill it, from 0 to 1.
    pub fill: f32,
    pub has_spaces: bool,
    /// Every cell holds a digit, as codes do.
    pub always_digits: bool,
    pub has_fractions: bool,
    /// Its numbers are padded with zeros, as no quantity without a fraction is.
    pub has_leading_zeros: bool,
}

impl Shape {
    fn of(rows: &[&Record], column: usize) -> Shape {
        let filling_rows = rows
            .iter()
            .filter(|row| row.class(column) != Class::Blank)
            .count();
        let telling: Vec<&Record> = rows
            .iter()
            .copied()
            .filter(|row| !is_nothing(row.cell(column).as_bytes()))
            .collect();
        let mut cells = telling.iter().map(|row| row.cell(column));

        // In a tie the later class wins, since a stray word among values is usual.
        let mut class = Class::Blank;
        let mut most_cells = 1;
        for candidate in [Class::Text, Class::Number, Class::Date] {
            let count = telling
                .iter()
                .filter(|row| row.class(column) == candidate)
                .count();
            if count >= most_cells {
                class = candidate;
                most_cells = count;
            }
        }
        Shape {
            class,
            fill: filling_rows as f32 / rows.len() as f32,
            has_spaces: cells.clone().any(|cell| cell.contains(' ')),
            has_fractions: class == Class::Number
                && cells.clone().any(|cell| cell.contains(['.', ','])),
            has_leading_zeros: cells
                .clone()
                .any(|cell| cell.len() > 1 && cell.starts_with('0')),
            always_digits: class != Class::Blank && cells.all(has_digit),
        }
    }
}

/// Returns the shape of each column. Titles and notes are short, so only the rows that are more
/// than half as full as the fullest count.
pub fn shapes(rows: &[Record]) -> Vec<Shape> {
    let fullest = rows.iter().map(|row| row.filled).max().unwrap_or(0);
    let rows: Vec<_> = rows.iter().filter(|row| row.filled * 2 > fullest).collect();
    let width = rows.iter().map(|row| row.used()).max().unwrap_or(0);
    (0..width).map(|column| Shape::of(&rows, column)).collect()
}
