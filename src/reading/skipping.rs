//! Finds the lines that are no rows by their looks alone: empty ones, repeated headers and notes.

use serde::Serialize;

use super::layout::Layout;
use super::odd_lines::{Scrutiny, is_code};
use super::sample::{self, Record};
use crate::error::LineFault;
use crate::format::bank::LeftOut;
use crate::format::delimited::quoting::with_single_quotes;
use crate::format::printed::stated_rows;
use crate::format::{Block, Row};
use crate::value::text::starts_visible;

/// Why a line is not a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&'static str")]
pub enum SkipReason {
    /// It is a title or an account's details.
    AboveHeader,
    /// It has nothing but delimiters and spaces.
    Empty,
    /// It has the column names again.
    RepeatedHeader,
    /// It is part of another table in the same file.
    OtherTable,
    /// It is the sum of rows above it.
    Total,
    /// It is prose below the table.
    Note,
    /// It gives the account's balance, and is no movement.
    Balance,
    /// It names the rows below it.
    Heading,
    /// It is the first line of a list of IDs, and plainly a column's name.
    GuessedHeader,
    /// It gives the number of rows above it, as a database's client does.
    RowCount,
    /// It is an entry that the bank has not booked yet.
    Pending,
    /// It is an entry of an interim report that the file has again.
    RepeatedEntry,
    /// A filter has dropped it. Only a preview lists such a line.
    Dropped,
    /// The user has said that it is no row.
    ByUser,
}

impl From<SkipReason> for &'static str {
    fn from(reason: SkipReason) -> &'static str {
        match reason {
            SkipReason::AboveHeader => "above the header",
            SkipReason::Empty => "empty",
            SkipReason::RepeatedHeader => "repeats the header",
            SkipReason::OtherTable => "another table",
            SkipReason::Total => "a total",
            SkipReason::Note => "a note below the table",
            SkipReason::Balance => "a balance",
            SkipReason::Heading => "a heading",
            SkipReason::GuessedHeader => "taken for a header",
            SkipReason::RowCount => "the row count",
            SkipReason::Pending => "pending",
            SkipReason::RepeatedEntry => "repeats an entry",
            SkipReason::Dropped => "dropped by a step",
            SkipReason::ByUser => "as chosen",
        }
    }
}

/// A line that is not a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skipped {
    /// The line's number, from 1.
    pub line: u64,
    /// Why it is skipped.
    pub reason: SkipReason,
}

/// A line that is neither a row nor safe to skip.
#[derive(Debug)]
pub struct BadLine {
    pub line: u64,
    pub fault: LineFault,
}

/// A block's records, sorted out.
#[derive(Debug, Default)]
pub struct SortedLines {
    /// The number of records.
    pub records: u64,
    /// The records that are no rows, in order.
    pub skipped: Vec<Skipped>,
    /// The lines of the others that may be totals, balances or headings, in order.
    pub odd: Vec<u64>,
}

impl Layout {
    /// Tells a block's rows from its other records.
    pub fn sort_out(&self, block: &Block, scrutiny: Scrutiny) -> Result<SortedLines, BadLine> {
        if block.may_have_open_quote() {
            for row in block.rows() {
                self.check_quotes(&row)?;
            }
        }
        let mut footer = self.footer(block);
        let header_bytes = self.repeatable_header().map_or(0, <[u8]>::len);
        let seeks_odd_lines = scrutiny != Scrutiny::None && self.may_have_totals();
        let code_column = self.row_marks.code_column.filter(|_| seeks_odd_lines);
        let looks_at_all = block.is_last
            || self.second_table.is_some()
            || self.has_user_choices()
            || (seeks_odd_lines && (scrutiny == Scrutiny::Close || code_column.is_none()));

        let mut lines = SortedLines::default();
        let mut rows = block.rows();
        loop {
            if !looks_at_all {
                lines.records += rows.take_quickly(
                    #[inline(always)]
                    move |row| is_plainly_row(row, header_bytes, code_column),
                );
            }
            let Some(row) = rows.next() else {
                return Ok(lines);
            };
            lines.records += 1;
            if looks_at_all || !is_plainly_row(row, header_bytes, code_column) {
                self.look_closely(row, seeks_odd_lines, &mut footer, &mut lines)?;
            }
        }
    }

    /// Returns whether any line could be a total. In a list every line is an entry.
    pub fn may_have_totals(&self) -> bool {
        self.columns.len() > 1 && !self.keeps_footer
    }

    fn has_user_choices(&self) -> bool {
        !self.user_rows.is_empty() || !self.user_skips.is_empty()
    }

    fn look_closely(
        &self,
        row: Row,
        seeks_odd_lines: bool,
        footer: &mut Vec<Skipped>,
        lines: &mut SortedLines,
    ) -> Result<(), BadLine> {
        let mut reason = self.reason_to_skip(row, footer)?;
        if self.has_user_choices()
            && let Some(record) = Record::of(&row)
        {
            let content = record.content();
            if self.user_rows.contains(&content) {
                return Ok(());
            }
            if self.user_skips.contains(&content) {
                reason = Some(SkipReason::ByUser);
            }
        }
        match reason {
            Some(reason) => lines.skipped.push(Skipped {
                line: row.line,
                reason,
            }),
            None if seeks_odd_lines && self.row_marks.is_odd(&row.cells) => {
                lines.odd.push(row.line)
            }
            None => {}
        }
        Ok(())
    }

    /// `footer` is what is left of the footer, last line first.
    fn reason_to_skip(
        &self,
        row: Row,
        footer: &mut Vec<Skipped>,
    ) -> Result<Option<SkipReason>, BadLine> {
        let has_content = row.bytes.iter().any(|byte| starts_visible(*byte));
        if !has_content && row.cells.used() == 0 {
            return Ok(Some(SkipReason::Empty));
        }
        if self.has_pending_entries
            && let Some(left_out) = LeftOut::of(&row.cells)
        {
            return Ok(Some(match left_out {
                LeftOut::Pending => SkipReason::Pending,
                LeftOut::Balance => SkipReason::Balance,
                LeftOut::Repeated => SkipReason::RepeatedEntry,
            }));
        }
        if row.line < self.data_line {
            return Ok(Some(SkipReason::AboveHeader));
        }
        if self
            .second_table
            .is_some_and(|first_line| row.line >= first_line)
        {
            return Ok(Some(SkipReason::OtherTable));
        }
        if let Some(skipped) = footer.pop_if(|next| next.line == row.line) {
            return Ok(Some(skipped.reason));
        }
        if let Some(header) = self.repeatable_header()
            && self.has_header_names(&row, header)
        {
            if row.bytes.eq_ignore_ascii_case(header) {
                return Ok(Some(SkipReason::RepeatedHeader));
            }
            // The same names in another order would put the cells below in the wrong columns.
            return Err(BadLine {
                line: row.line,
                fault: LineFault::SecondTable,
            });
        }
        Ok(None)
    }

    /// Returns the header's bytes, if it may turn up again where exports have been joined. In a
    /// list that line would be an entry.
    fn repeatable_header(&self) -> Option<&[u8]> {
        let header = self.header.as_ref()?;
        (self.columns.len() > 1 && !self.is_declared).then_some(&header.bytes[..])
    }

    fn has_header_names(&self, row: &Row, header: &[u8]) -> bool {
        // Many rows are as long as the header by chance, and their digits give them away cheaply.
        if row.bytes.len() != header.len() || count_digits(row.bytes) != count_digits(header) {
            return false;
        }
        let names = self.header_cells();
        let is_name = |cell: &String| names.iter().any(|name| name.eq_ignore_ascii_case(cell));
        Record::of(row).is_some_and(|record| record.cells.iter().all(is_name))
    }

    /// Returns the lines of the footer, last first. Only the last block has any.
    fn footer(&self, block: &Block) -> Vec<Skipped> {
        if !block.is_last || self.is_declared || self.is_keep_list {
            return Vec::new();
        }
        if let Some(row_count) = self.row_count_line(block) {
            return vec![row_count];
        }
        if self.keeps_footer || self.columns.len() == 1 {
            return Vec::new();
        }
        let tail: Vec<_> = sample::records(block.tail_rows()).collect();
        self.body.footer(&tail, self.header_cells())
    }

    /// Finds the `(2 rows)` that `psql -A` prints last. Only the right count proves it to be no ID.
    fn row_count_line(&self, block: &Block) -> Option<Skipped> {
        let header = self.header.as_ref()?;
        let last = block
            .tail_rows()
            .filter(|row| !row.bytes.is_empty())
            .last()?;
        let text = str::from_utf8(last.bytes).ok()?;
        let is_right = stated_rows(text)? == last.line.checked_sub(header.line + 1)?;
        (is_right && text.starts_with('(')).then_some(Skipped {
            line: last.line,
            reason: SkipReason::RowCount,
        })
    }

    /// Refuses a quote that was left open. The next one in the file closes it, and so it swallows
    /// the rows between them.
    fn check_quotes(&self, row: &Row) -> Result<(), BadLine> {
        let delimiter = self
            .row_format
            .delimiter()
            .map(|delimiter| delimiter.byte());
        for column in 0..row.cells.count() {
            let cell = row.cells.raw(column);
            let Some(line_break) = memchr::memchr2(b'\n', b'\r', cell) else {
                continue;
            };
            let holds_row = self.columns.len() == 1
                || delimiter.is_some_and(|delimiter| cell[line_break..].contains(&delimiter));
            if holds_row && with_single_quotes(cell.trim_ascii()).is_none() {
                return Err(BadLine {
                    line: row.line,
                    fault: LineFault::UnclosedQuote,
                });
            }
        }
        Ok(())
    }
}

/// This test sees every row of every file, so it goes by a few bytes alone.
#[inline(always)]
fn is_plainly_row(row: Row, header_bytes: usize, code_column: Option<usize>) -> bool {
    let has_code = match code_column {
        Some(column) => is_code(row.cells.raw(column)),
        None => true,
    };
    has_code && starts_with_content(row.bytes) && row.bytes.len() != header_bytes
}

/// Looks at two bytes, since an export that quotes its cells starts each row with a quote.
#[inline]
fn starts_with_content(row: &[u8]) -> bool {
    let is_content = |byte: Option<&u8>| byte.is_some_and(|byte| starts_visible(*byte));
    is_content(row.first()) || is_content(row.get(1))
}

fn count_digits(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| byte.is_ascii_digit()).count()
}
