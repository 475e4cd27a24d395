//! A few records with each cell's class, from which layouts are judged.

use std::ops::Range;

use crate::format::delimited::blocks::Row;
use crate::reading::vocabulary::is_total_label;
use crate::value::text::is_nothing;
use crate::value::{Decimal, read_amount, read_date};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Class {
    Blank,
    Text,
    Number,
    Date,
}

impl Class {
    fn of(cell: &[u8]) -> Class {
        let date = read_date(cell);
        match read_amount(cell, Decimal::Point) {
            _ if cell.is_empty() => Class::Blank,
            // A compact date may as well be a number.
            Some(_) => Class::Number,
            None if date.is_some() => Class::Date,
            None => Class::Text,
        }
    }

    pub fn is_value(self) -> bool {
        matches!(self, Class::Number | Class::Date)
    }
}

#[derive(Debug, Clone)]
pub struct Record {
    pub line: u64,
    pub bytes: Range<usize>,
    /// Trimmed.
    pub cells: Vec<String>,
    pub classes: Vec<Class>,
    /// The number of cells that are not blank.
    pub filled: usize,
    /// An empty row stands right above it.
    pub after_gap: bool,
}

impl Record {
    pub fn class(&self, column: usize) -> Class {
        self.classes.get(column).copied().unwrap_or(Class::Blank)
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The columns that are not blank.
    pub fn columns(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.classes.len()).filter(|column| self.classes[*column] != Class::Blank)
    }

    /// The number of cells up to the last that is not blank.
    pub fn used(&self) -> usize {
        self.columns().next_back().map_or(0, |last| last + 1)
    }

    /// The column of a first text cell that reads `Total` or the like.
    pub fn total_label(&self) -> Option<usize> {
        self.columns()
            .find(|column| self.class(*column) == Class::Text)
            .filter(|column| is_total_label(self.cell(*column)))
    }
}

/// The records among `rows` that are not blank.
pub fn records<'a>(rows: impl Iterator<Item = Row<'a>>) -> impl Iterator<Item = Record> {
    let mut gap = false;
    rows.filter_map(move |row| {
        let values = (0..row.cells.count().min(crate::table::open::MOST_COLUMNS + 1))
            .map(|column| row.cells.value(column));
        let (cells, classes): (Vec<_>, Vec<_>) = values
            .map(|cell| {
                (
                    String::from_utf8_lossy(&cell).into_owned(),
                    Class::of(&cell),
                )
            })
            .unzip();
        let filled = classes
            .iter()
            .filter(|class| **class != Class::Blank)
            .count();
        let after_gap = std::mem::replace(&mut gap, filled == 0);
        (filled > 0).then_some(Record {
            line: row.line,
            bytes: row.start..row.start + row.bytes.len(),
            cells,
            classes,
            filled,
            after_gap,
        })
    })
}

/// What the data rows of one column look like.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    /// What most of its cells are.
    pub class: Class,
    /// The share of rows that fill it.
    pub fill: f32,
    pub has_spaces: bool,
    pub always_digits: bool,
    pub has_fractions: bool,
}

/// The shape of each column, judged from the fuller of `rows`.
pub fn shapes(rows: &[Record]) -> Vec<Shape> {
    let fullest = rows.iter().map(|row| row.filled).max().unwrap_or(0);
    let rows: Vec<_> = rows.iter().filter(|row| row.filled * 2 > fullest).collect();
    let shape = |column| {
        let cells = || {
            rows.iter()
                .filter(move |row| !is_nothing(row.cell(column).as_bytes()))
        };
        let count = |class| cells().filter(|row| row.class(column) == class).count();
        let class = [Class::Text, Class::Number, Class::Date]
            .into_iter()
            .max_by_key(|class| count(*class))
            .filter(|class| count(*class) > 0);
        Shape {
            class: class.unwrap_or(Class::Blank),
            fill: rows
                .iter()
                .filter(|row| row.class(column) != Class::Blank)
                .count() as f32
                / rows.len() as f32,
            has_fractions: class == Some(Class::Number)
                && cells().any(|row| row.cell(column).contains(['.', ','])),
            has_spaces: cells().any(|row| row.cell(column).contains(' ')),
            always_digits: class.is_some()
                && cells().all(|row| {
                    row.cell(column)
                        .contains(|character: char| character.is_ascii_digit())
                }),
        }
    };
    (0..rows.iter().map(|row| row.used()).max().unwrap_or(0))
        .map(shape)
        .collect()
}
