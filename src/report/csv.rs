//! Writes a report as CSV that is safe to open in a spreadsheet or to print.

use wide::u8x16;

use super::ordered::{Destination, PartWriter, write_in_order};
use super::rows::{Holds, Report, RowWriter};
use super::safe;
use crate::engine::View;
use crate::error::Result;
use crate::format::{Cells, write_quoted_if};
use crate::value::bytes::{Lanes, has_any_of, has_byte};
use crate::value::text::starts_visible;
use crate::value::{canonical_cents, needs_apostrophe};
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

    fn csv_cells(&mut self, cells: &Cells, positions: Option<&[Option<usize>]>) -> bool {
        copy_cells(cells, positions, &mut self.bytes)
    }

    fn end_row(&mut self) -> Result<()> {
        end_row(&mut self.bytes);
        self.flush_if_full()
    }
}

/// Does the work of [`RowWriter::csv_cells`].
#[inline]
fn copy_cells(cells: &Cells, positions: Option<&[Option<usize>]>, out: &mut Vec<u8>) -> bool {
    // In any other row, a cell without quotes has nothing that needs them.
    if has_byte(cells.row(), |lanes| {
        may_be_control(lanes) | lanes.among(b"\t;")
    }) {
        return false;
    }
    let has_quotes = has_any_of(cells.row(), b"\"");
    let stands_as_written =
        |cell: &[u8]| !(is_formula(cell) || (has_quotes && has_any_of(cell, b"\"")));
    let write = |column: usize, out: &mut Vec<u8>| {
        let cell = cells.raw(column);
        if stands_as_written(cell) {
            out.extend_from_slice(cell);
            out.push(b',');
        } else {
            write_cell(&cells.get(column), b',', out);
        }
    };
    let columns = 0..cells.count();
    match positions {
        None if !has_quotes && !columns.clone().any(|column| is_formula(cells.raw(column))) => {
            out.extend_from_slice(cells.row());
            out.push(b',');
        }
        None => columns.for_each(|column| write(column, out)),
        Some(positions) => {
            for position in positions {
                match position {
                    Some(column) => write(*column, out),
                    None => out.push(b','),
                }
            }
        }
    }
    true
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
    let is_formula = is_formula(cell);
    if is_formula || has_byte(cell, |lanes| needs_quotes(lanes) | may_be_control(lanes)) {
        write_with_care(cell, is_formula, out);
    } else {
        out.extend_from_slice(cell);
    }
    out.push(delimiter);
}

fn write_with_care(cell: &[u8], is_formula: bool, out: &mut Vec<u8>) {
    let is_quoted = has_byte(cell, needs_quotes);
    // A spreadsheet takes a cell that starts with an apostrophe for text.
    let prefix: &[u8] = if is_formula { b"'" } else { b"" };
    if has_byte(cell, may_be_control) {
        let text = String::from_utf8_lossy(cell);
        write_quoted_if(is_quoted, prefix, safe::visible(&text).as_bytes(), out);
    } else {
        write_quoted_if(is_quoted, prefix, cell, out);
    }
}

/// Answers as [`needs_apostrophe`] does, but at once for a word or the usual amount.
#[inline(always)]
fn is_formula(cell: &[u8]) -> bool {
    match cell.first() {
        Some(first) if !starts_visible(*first) => {
            canonical_cents(cell).is_none() && needs_apostrophe(cell)
        }
        _ => false,
    }
}

/// Where a spreadsheet splits at semicolons or tabs, what follows one could be a formula.
#[inline(always)]
fn needs_quotes(lanes: Lanes) -> u8x16 {
    lanes.among(b",\"\n\r\t;")
}

/// In UTF-8, 0xC2 and 0xE2 start the C1 control codes and the overrides of a text's direction.
#[inline(always)]
fn may_be_control(lanes: Lanes) -> u8x16 {
    lanes.within(0, b'\t' - 1) | lanes.within(b'\n' + 1, 0x1F) | lanes.among(b"\x7F\xC2\xE2")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{RowFormat, Splitter};

    #[test]
    fn copying_a_row_gives_what_writing_each_cell_does() {
        const PIECES: [&str; 16] = [
            ",",
            ",",
            ",",
            "abc",
            "é",
            "12.50",
            "-",
            "\"",
            "\"a,\n\"\"\"",
            "=",
            "@",
            " ",
            "'",
            ";",
            "\u{1b}",
            "\u{202e}",
        ];
        let mut random = fastrand::Rng::with_seed(8);
        let mut splitter = Splitter::default();
        let mut copied_rows = 0;
        for _ in 0..20_000 {
            let row: String = (0..random.usize(..9))
                .map(|_| PIECES[random.usize(..PIECES.len())])
                .collect();
            let cells = splitter.split(row.as_bytes(), RowFormat::COMMAS);
            let mut positions: Vec<_> = (0..cells.count()).map(Some).collect();
            let is_reordered = random.bool();
            if is_reordered {
                positions.extend([None, Some(cells.count())]);
                random.shuffle(&mut positions);
            }
            let mut expected = Vec::new();
            for position in &positions {
                let cell = position.map(|column| cells.get(column)).unwrap_or_default();
                write_cell(&cell, b',', &mut expected);
            }
            let mut copied = Vec::new();
            if copy_cells(&cells, is_reordered.then_some(&positions), &mut copied) {
                assert_eq!(copied, expected, "{row:?}");
                copied_rows += 1;
            } else {
                assert!(copied.is_empty());
            }
        }
        assert!(copied_rows > 5000);
    }
}
