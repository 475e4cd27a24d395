//! What an odd line has, or lacks, of all that makes a row.

use crate::format::Cells;
use crate::reading::Kind;
use crate::table::Table;
use crate::value::bytes::has_digit;
use crate::value::vocabulary::{Direction, NumberMeaning};
use crate::value::{Currency, read_date};

/// One line, held against the evidence of the table's plain rows.
pub(super) struct Looks {
    pub is_dated: bool,
    /// The columns in which it has a text or a code of its own, beside its label.
    pub naming_columns: Vec<usize>,
    /// Those of them in which it has a code, such as `INV-17`.
    pub code_columns: Vec<usize>,
    /// Its label stands where rows have text, and it has all that every row has.
    pub could_be_row: bool,
}

impl Looks {
    pub fn of(table: &Table, cells: &Cells, label_column: Option<usize>) -> Looks {
        let mut looks = Looks {
            is_dated: false,
            naming_columns: Vec::new(),
            code_columns: Vec::new(),
            could_be_row: label_column.is_some_and(|column| could_be_row(table, cells, column)),
        };
        for (position, column) in table.columns.iter().enumerate() {
            let cell = cells.value(position);
            if column.kind() == Kind::Date {
                looks.is_dated |= read_date(&cell).is_some();
            } else if Some(position) != label_column && is_name(table, position, &cell) {
                looks.naming_columns.push(position);
                if has_digit(&cell) && !cell.contains(&b' ') {
                    looks.code_columns.push(position);
                }
            }
        }
        looks
    }

    pub fn has_identity(&self) -> bool {
        !self.naming_columns.is_empty()
    }
}

/// A word where the rows have numbers names nothing, and nor does a currency or a direction.
fn is_name(table: &Table, position: usize, cell: &[u8]) -> bool {
    let column = &table.columns[position];
    let is_misplaced_word = column.kind() == Kind::Amount && !has_digit(cell);
    let is_unit = Direction::of_cell(cell).is_some()
        || column
            .evidence
            .currencies
            .contains(&Currency::of_cell(cell));
    !cell.is_empty() && !holds_quantities(table, position) && !is_misplaced_word && !is_unit
}

fn could_be_row(table: &Table, cells: &Cells, label_column: usize) -> bool {
    let is_label_in_place = table
        .columns
        .get(label_column)
        .is_some_and(|column| column.kind() == Kind::Text);
    let lacks = |position: usize| {
        let is_needed = is_always_filled(table, position) || Some(position) == table.date_column();
        is_needed && table.rows_examined > 0 && cells.value(position).is_empty()
    };
    is_label_in_place && !(0..table.columns.len()).any(lacks)
}

fn is_always_filled(table: &Table, position: usize) -> bool {
    table.columns[position].evidence.filled == table.rows_examined
}

/// Returns whether a line is one cell of words, among dated rows that start with no such cell.
/// In a first column of names it could be a row that lacks all else.
pub(super) fn is_heading(table: &Table, cells: &Cells) -> bool {
    let Some(date_column) = table.date_column() else {
        return false;
    };
    let cell = cells.value(0);
    let is_words = cells.text(0).trim_start().starts_with(char::is_alphabetic)
        && (cell.contains(&b' ') || !has_digit(&cell));
    if cells.used() != 1 || !is_words || read_date(&cell).is_some() {
        return false;
    }
    let has_codes_first = table.layout.starts_with_code() && is_always_filled(table, date_column);
    date_column == 0 || has_codes_first || table.columns[0].evidence.filled == 0
}

/// Returns whether a column's numbers can be added up, which those of IDs cannot.
pub(super) fn holds_quantities(table: &Table, position: usize) -> bool {
    let column = &table.columns[position];
    if table
        .signed_amount()
        .is_some_and(|signed| signed.is_net() && signed.contains(position))
    {
        return true;
    }
    match NumberMeaning::of_name(&column.name) {
        _ if column.kind() != Kind::Amount => false,
        NumberMeaning::Quantity => true,
        NumberMeaning::Code => false,
        NumberMeaning::Unknown => position > 0 || column.evidence.has_more_than_whole_numbers(),
    }
}
