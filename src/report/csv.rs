//! Writes a report as CSV that is safe to open in a spreadsheet or to print.

use super::ordered::{Destination, PartWriter, write_in_order};
use super::rows::{Holds, Report, RowWriter};
use super::safe;
use crate::engine::View;
use crate::error::Result;
use crate::format::{Cells, write_quoted_if};
use crate::value::needs_apostrophe;
use crate::workers::WorkerPool;

/// Without this at the start of a file, Excel garbles accents.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Where CSV goes, which decides how it starts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CsvTarget {
    /// A file, which a spreadsheet may open. It starts with a [`BYTE_ORDER_MARK`].
    File,
    /// A terminal or another program, which would take the mark for text.
    Stream,
}

/// Writes the header and the rows.
pub fn write_csv(
    report: &dyn Report,
    view: &View,
    target: CsvTarget,
    destination: &mut Destination,
    pool: &WorkerPool,
) -> Result<()> {
    let mut start = Vec::new();
    if target == CsvTarget::File {
        start.extend_from_slice(BYTE_ORDER_MARK);
    }
    let header = report.header();
    if !header.is_empty() {
        write_row(&header, &mut start);
    }
    destination.write(&start)?;
    write_in_order(view, destination, pool, |group, splitter, out| {
        report.rows(group, splitter, out)
    })
}

impl RowWriter for PartWriter<'_, '_, '_> {
    fn cell(&mut self, text: &[u8], _holds: Holds, _changed: bool) {
        write_cell(text, b',', &mut self.bytes);
    }

    fn count(&mut self, count: u64) {
        let mut digits = itoa::Buffer::new();
        self.bytes
            .extend_from_slice(digits.format(count).as_bytes());
        self.bytes.push(b',');
    }

    fn whole_row(&mut self, cells: &Cells) -> bool {
        // A row without quotes has no comma within a cell, so its commas need no care.
        if classes_in(cells.row()) & !COMMA != 0 {
            return false;
        }
        if (0..cells.count()).any(|column| is_formula(cells.raw(column))) {
            return false;
        }
        self.bytes.extend_from_slice(cells.row());
        self.bytes.push(b',');
        true
    }

    fn end_row(&mut self) -> Result<()> {
        end_row(&mut self.bytes);
        self.flush_if_full()
    }
}

/// Appends a whole row, with commas and a line end.
pub fn write_row(cells: &[impl AsRef<str>], out: &mut Vec<u8>) {
    for cell in cells {
        write_cell(cell.as_ref().as_bytes(), b',', out);
    }
    end_row(out);
}

/// Turns the delimiter that [`write_cell`] put after the last cell into a line end.
pub fn end_row(out: &mut Vec<u8>) {
    out.pop();
    out.push(b'\n');
}

/// Appends a cell, quoted and made safe as need be, and a delimiter.
#[inline]
pub fn write_cell(cell: &[u8], delimiter: u8, out: &mut Vec<u8>) {
    let classes = classes_in(cell);
    let is_formula = is_formula(cell);
    if classes == 0 && !is_formula {
        out.extend_from_slice(cell);
    } else {
        let needs_quotes = classes & (NEEDS_QUOTES | COMMA) != 0;
        // A spreadsheet takes a cell that starts with an apostrophe for text.
        let prefix: &[u8] = if is_formula { b"'" } else { b"" };
        if classes & MAY_BE_CONTROL != 0 {
            let text = String::from_utf8_lossy(cell);
            write_quoted_if(needs_quotes, prefix, safe::visible(&text).as_bytes(), out);
        } else {
            write_quoted_if(needs_quotes, prefix, cell, out);
        }
    }
    out.push(delimiter);
}

/// Answers as [`needs_apostrophe`] does, but at once if the cell starts with a letter or digit.
#[inline]
fn is_formula(cell: &[u8]) -> bool {
    match cell.first() {
        Some(first) if !first.is_ascii_alphanumeric() => needs_apostrophe(cell),
        _ => false,
    }
}

// The classes of bytes that keep a cell from being copied as it is. Each class is one bit.
const NEEDS_QUOTES: u8 = 1 << 0;
const MAY_BE_CONTROL: u8 = 1 << 1;
const COMMA: u8 = 1 << 2;

const fn classes_of_byte(byte: u8) -> u8 {
    match byte {
        b',' => COMMA,
        b'"' | b'\n' => NEEDS_QUOTES,
        // Where a spreadsheet splits at semicolons or tabs, what follows one could be a formula.
        b'\t' | b';' => NEEDS_QUOTES,
        b'\r' => NEEDS_QUOTES | MAY_BE_CONTROL,
        0..0x20 | 0x7F => MAY_BE_CONTROL,
        // In UTF-8 these start the C1 control codes and the overrides of a text's direction.
        0xC2 | 0xE2 => MAY_BE_CONTROL,
        _ => 0,
    }
}

/// [`classes_of_byte`] as a table, so that a cell is checked without a branch for each byte.
const CLASSES_BY_BYTE: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = classes_of_byte(byte as u8);
        byte += 1;
    }
    table
};

/// Returns the classes of all the bytes in a text.
#[inline]
fn classes_in(text: &[u8]) -> u8 {
    let mut classes = 0;
    for byte in text {
        classes |= CLASSES_BY_BYTE[usize::from(*byte)];
    }
    classes
}
