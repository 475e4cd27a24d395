//! Second thoughts about lines that were skipped although they could be rows.
//!
//! Any row may equal the sum above it by chance. So such a line stays skipped only if the rest of
//! the file bears that out, and otherwise the lines are judged once more with it as a row.

use crate::format::Cells;

/// With this many rows above it, a last line does not equal their sum by chance.
const ROWS_BEYOND_CHANCE: u64 = 5;

/// The lines that a first judgement has shown to be rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub(in crate::table) struct Refuted {
    /// In order.
    pub(super) lines: Vec<u64>,
    /// No total is guessed above this line.
    pub(super) guesses_above: u64,
}

impl Refuted {
    pub fn is_empty(&self) -> bool {
        *self == Refuted::default()
    }
}

/// The lines of one look, such as all those without a date, that may be totals.
#[derive(Default)]
pub(super) struct TotalGuesses {
    /// The first of those that add up.
    first_line: Option<u64>,
    adding_up: u64,
    /// The number of those that do not, and so are rows.
    failing: u64,
}

impl TotalGuesses {
    /// Takes a line that is the sum of `rows` rows above it, or of none. Returns whether it is a
    /// total for now.
    pub fn take(&mut self, line: u64, rows: Option<u64>) -> bool {
        // Once rows of this look are known, it takes more to make a total of one.
        let is_total =
            rows.is_some_and(|rows| self.failing <= self.adding_up || rows >= ROWS_BEYOND_CHANCE);
        if is_total {
            self.first_line.get_or_insert(line);
            self.adding_up += 1;
        } else {
            self.failing += 1;
        }
        is_total
    }

    pub fn has_total(&self) -> bool {
        self.adding_up > 0
    }

    /// Returns whether some stand among the rows, with too little to show that they are subtotals.
    pub fn are_refuted(&self, last_row_line: u64, proven_totals: u64) -> bool {
        let is_among_rows = self.first_line.is_some_and(|line| line < last_row_line);
        is_among_rows && (proven_totals < 2 || self.failing > self.adding_up)
    }
}

/// A line that is labelled as a balance, but has all that a row has.
pub(super) struct BalanceGuess {
    pub line: u64,
    pub rows_above: u64,
    /// It is an opening balance, but is dated after the first row.
    pub is_too_late: bool,
    pub naming_columns: Vec<usize>,
    pub code_columns: Vec<usize>,
}

/// Finds the columns in which every row has the same cell, as it has its statement's account.
#[derive(Default)]
pub(super) struct ConstantColumns {
    /// Each column's cell, until a row has another.
    cells: Option<Vec<Option<Vec<u8>>>>,
}

impl ConstantColumns {
    pub fn take_row(&mut self, row: &Cells, width: usize) {
        let first_row = || {
            (0..width)
                .map(|column| Some(row.raw(column).to_vec()))
                .collect()
        };
        for (column, cell) in self
            .cells
            .get_or_insert_with(first_row)
            .iter_mut()
            .enumerate()
        {
            cell.take_if(|cell| cell != row.raw(column));
        }
    }

    fn some_varies(&self, columns: &[usize]) -> bool {
        self.cells
            .as_ref()
            .is_some_and(|cells| columns.iter().any(|column| cells[*column].is_none()))
    }
}

/// Returns the lines that are postings, in a file that has not both an opening and a closing line:
/// one with an ID or an account of its own, one among the rows, or several that each have a name.
pub(super) fn postings_among(
    guesses: &[BalanceGuess],
    constant: &ConstantColumns,
    rows: u64,
) -> Vec<u64> {
    let mut lines = Vec::new();
    for guess in guesses {
        let own_columns = if guesses.len() > 1 {
            &guess.naming_columns
        } else {
            &guess.code_columns
        };
        let is_alone_among_rows = guesses.len() == 1 && (1..rows).contains(&guess.rows_above);
        if constant.some_varies(own_columns)
            || is_alone_among_rows
            || (guesses.len() == 1 && guess.is_too_late)
        {
            lines.push(guess.line);
        }
    }
    lines
}
