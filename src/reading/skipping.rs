//! Finds the lines below the header that are no rows: empty ones, repeated headers, totals and notes.

use serde::Serialize;

use super::layout::Layout;
use super::sample::{self, Record};
use crate::error::LineFault;
use crate::format::{Block, Row};
use crate::value::text::is_nothing;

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
    /// It is a total or a balance below some rows.
    Total,
    /// It is prose below the table.
    Note,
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
    pub rows: u64,
    /// The records that are no rows, in order.
    pub skipped: Vec<Skipped>,
}

/// For each byte, whether it starts a letter or a digit. No row that holds such a byte is empty.
const STARTS_CONTENT: [bool; 256] = {
    let mut starts = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        // Of the bytes that start a longer character, those of invisible ones are left out: 0xC2,
        // 0xE1 to 0xE3, and 0xEF.
        starts[byte] =
            (byte as u8).is_ascii_alphanumeric() || matches!(byte, 0xC3..=0xE0 | 0xE4..=0xEE);
        byte += 1;
    }
    starts
};

impl Layout {
    /// Tells a block's rows from its other records.
    pub fn sort_out(&self, block: &Block) -> Result<SortedLines, BadLine> {
        if block.has_multiline_rows() {
            for row in block.rows() {
                self.check_quotes(&row)?;
            }
        }
        let mut footer = self.footer(block);
        let header_bytes = self.repeatable_header().map_or(0, <[u8]>::len);
        let may_have_subtotals = self.may_have_subtotals();
        let looks_at_all = block.is_last || self.second_table.is_some();

        let mut lines = SortedLines::default();
        for row in block.rows() {
            // This test sees every row of every file, so it goes by a few bytes alone.
            let is_plainly_row = starts_with_content(row.bytes)
                && row.bytes.len() != header_bytes
                && !(may_have_subtotals && starts_with_letter(&row));
            if is_plainly_row && !looks_at_all {
                lines.rows += 1;
                continue;
            }
            match self.reason_to_skip(row, &mut footer)? {
                Some(reason) => lines.skipped.push(Skipped {
                    line: row.line,
                    reason,
                }),
                None => lines.rows += 1,
            }
        }
        Ok(lines)
    }

    /// `footer` is what is left of the footer, last line first.
    #[inline(never)]
    fn reason_to_skip(
        &self,
        row: Row,
        footer: &mut Vec<Skipped>,
    ) -> Result<Option<SkipReason>, BadLine> {
        let has_content = row
            .bytes
            .iter()
            .any(|byte| STARTS_CONTENT[usize::from(*byte)]);
        if !has_content && row.cells.used() == 0 {
            return Ok(Some(SkipReason::Empty));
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
        Ok(self.is_subtotal(&row).then_some(SkipReason::Total))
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

    fn may_have_subtotals(&self) -> bool {
        self.body.starts_with_digits && !self.keeps_footer
    }

    fn is_subtotal(&self, row: &Row) -> bool {
        self.may_have_subtotals()
            && starts_with_letter(row)
            && (0..self.columns.len()).any(|column| is_nothing(&row.cells.value(column)))
            && Record::of(row).is_some_and(|record| self.body.is_subtotal(&record))
    }

    /// Returns the lines of the footer, last first. Only the last block has any.
    fn footer(&self, block: &Block) -> Vec<Skipped> {
        if !block.is_last || self.keeps_footer || self.columns.len() == 1 {
            return Vec::new();
        }
        let tail: Vec<_> = sample::records(block.tail_rows()).collect();
        self.body.footer(&tail, self.header_cells())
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
            if holds_row && !is_soundly_quoted(cell) {
                return Err(BadLine {
                    line: row.line,
                    fault: LineFault::UnclosedQuote,
                });
            }
        }
        Ok(())
    }
}

/// Looks at two bytes, since an export that quotes its cells starts each row with a quote.
#[inline]
fn starts_with_content(row: &[u8]) -> bool {
    let is_content =
        |byte: Option<&u8>| byte.is_some_and(|byte| STARTS_CONTENT[usize::from(*byte)]);
    is_content(row.first()) || is_content(row.get(1))
}

/// Returns true for a row that starts with a letter of any script, and for a few others.
#[inline]
fn starts_with_letter(row: &Row) -> bool {
    match row.cells.row() {
        [b'"', first, ..] | [first, ..] => *first >= b'A' && *first != b'|',
        [] => false,
    }
}

fn count_digits(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| byte.is_ascii_digit()).count()
}

/// Returns whether a cell is in quotes, and every quote inside it is doubled.
fn is_soundly_quoted(cell: &[u8]) -> bool {
    let [b'"', inner @ .., b'"'] = cell.trim_ascii() else {
        return false;
    };
    inner
        .chunk_by(u8::eq)
        .all(|run| run[0] != b'"' || run.len() % 2 == 0)
}
