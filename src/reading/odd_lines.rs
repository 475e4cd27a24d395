//! Picks out the few lines that may be totals, balances or headings.
//!
//! Being odd decides nothing. It only has a line put to the test against the rows above it, which
//! takes a pass over the whole file in order.

use super::sample::{Class, Shape};
use crate::format::Cells;
use crate::value::Label;
use crate::value::bytes::{has_any_of, has_digit, is_ascii};
use crate::value::text::{starts_visible, trim};
use crate::value::vocabulary::Words;

/// How closely the lines of a block are looked at.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scrutiny {
    /// Not at all, since it is known which of them are rows.
    None,
    /// A line with a code of its own is taken for a row at a glance. A file whose totals have codes
    /// has one at its end too, where every line gets a close look.
    Glance,
    Close,
}

/// What the rows of one table have that its other lines lack.
#[derive(Debug, Clone, Default)]
pub struct RowMarks {
    /// A column in which every row has a code or a whole number.
    pub(super) code_column: Option<usize>,
    /// The columns in which the rows have dates, codes or text, and not amounts.
    naming_columns: Vec<NamingColumn>,
    /// The first column in which most rows have a date.
    date_column: Option<usize>,
    /// The columns whose cells say what a keep list keeps.
    pub(super) entry_columns: Vec<usize>,
}

#[derive(Debug, Clone, Copy)]
struct NamingColumn {
    position: usize,
    /// Its cells are dates or codes, so that one without a digit is out of place.
    has_digits: bool,
}

impl RowMarks {
    pub fn of(shapes: &[Shape]) -> RowMarks {
        let mut marks = RowMarks::default();
        for (position, shape) in shapes.iter().enumerate() {
            // Whole numbers in the first column are taken for IDs, and further on for quantities.
            let is_code = shape.always_digits
                && !shape.has_spaces
                && (shape.class == Class::Text
                    || ((position == 0 || shape.has_leading_zeros) && !shape.has_fractions));
            if is_code && shape.class != Class::Date && shape.fill == 1.0 {
                marks.code_column.get_or_insert(position);
            }
            if shape.class == Class::Date && shape.fill > 0.5 {
                marks.date_column.get_or_insert(position);
            }
            if is_code || shape.class != Class::Number {
                let has_digits = is_code || shape.class == Class::Date;
                marks.naming_columns.push(NamingColumn {
                    position,
                    has_digits,
                });
            }
        }
        marks
    }

    /// Returns whether a line has an entry of a keep list. Skipping it would have that deleted.
    fn has_entry(&self, cells: &Cells) -> bool {
        self.entry_columns.iter().any(|column| {
            let cell = cells.value(*column);
            !cell.is_empty() && Label::of(&cell) != Some(Label::Total)
        })
    }

    /// Returns whether a line has a label, or nothing that names it as a row is named.
    pub fn is_odd(&self, cells: &Cells) -> bool {
        if self.has_entry(cells) {
            return false;
        }
        let has_code = self
            .code_column
            .is_some_and(|column| has_digit(&cells.value(column)));
        let is_undated = self
            .date_column
            .is_some_and(|column| !has_digit(&cells.value(column)));
        let has_name = self.naming_columns.iter().any(|column| {
            let cell = cells.value(column.position);
            if column.has_digits {
                has_digit(&cell)
            } else {
                !cell.is_empty()
            }
        });
        // A heading stands alone in the first cell, even where the rows have their names there.
        let is_nameless = !has_name && !self.naming_columns.is_empty();
        is_nameless || (is_undated && !has_code) || cells.used() == 1 || label_of(cells).is_some()
    }
}

/// Returns whether a cell ends in a digit, before any closing quote, or is one word with a digit.
#[inline(always)]
pub(super) fn is_code(raw: &[u8]) -> bool {
    match raw {
        [.., b'0'..=b'9'] | [.., b'0'..=b'9', b'"'] => true,
        _ => has_digit(raw) && !has_any_of(raw, b" ") && is_ascii(raw),
    }
}

/// Returns whether a line starts with a word such as `Average`, and has no other words.
pub fn is_statistic(cells: &Cells) -> bool {
    const STATISTICS: Words = Words::new(
        "average avg mean median count minimum maximum mittelwert durchschnitt anzahl moyenne \
         promedio gemiddelde",
    );
    let mut texts = cells.texts();
    texts.retain(|cell| cell.trim_start().starts_with(char::is_alphabetic));
    matches!(&texts[..], [label] if STATISTICS.is(label))
}

/// Returns a line's first label, and its column.
pub fn label_of(cells: &Cells) -> Option<(Label, usize)> {
    let may_be_label = |column: &usize| {
        // Unquoting a cell may take a copy, and cannot change a letter at either end.
        match cells.raw(*column) {
            [b'"', inner @ .., b'"']
                if inner.first().is_some_and(|first| starts_visible(*first))
                    && trim(inner) == inner =>
            {
                Label::may_be(inner)
            }
            _ => true,
        }
    };
    (0..cells.count())
        .filter(may_be_label)
        .find_map(|column| Some((Label::of(&cells.value(column))?, column)))
}
