//! A report as CSV that is safe to open in a spreadsheet or to print.

use super::ordered::{Destination, Turn, write_in_order};
use super::report::{Holds, Report, RowWriter};
use super::safe;
use crate::engine::View;
use crate::error::Result;
use crate::format::Cells;
use crate::workers::WorkerPool;

/// `for_file` starts with a byte order mark, without which Excel garbles accents.
pub fn write_csv(
    report: &dyn Report,
    view: &View,
    for_file: bool,
    destination: &mut Destination,
    pool: &WorkerPool,
) -> Result<()> {
    let mut start = if for_file {
        "\u{feff}".into()
    } else {
        Vec::new()
    };
    let header = report.header();
    if !header.is_empty() {
        write_row(&header, &mut start);
    }
    destination.write(&start)?;
    write_in_order(view, destination, pool, |group, splitter, turn| {
        report.rows(group, splitter, turn)
    })
}

impl RowWriter for Turn<'_, '_, '_> {
    fn cell(&mut self, text: &[u8], _: Holds, _: bool) {
        write_cell(text, b',', &mut self.bytes);
    }

    fn count(&mut self, count: u64) {
        self.bytes
            .extend_from_slice(itoa::Buffer::new().format(count).as_bytes());
        self.bytes.push(b',');
    }

    fn whole_row(&mut self, cells: &Cells) -> bool {
        let is_plain = classes_of(cells.row()) & !COMMA == 0
            && !(0..cells.count()).any(|column| is_formula(cells.raw(column)));
        if is_plain {
            self.bytes.extend_from_slice(cells.row());
            self.bytes.push(b',');
        }
        is_plain
    }

    fn end_row(&mut self) -> Result<()> {
        end_row(&mut self.bytes);
        self.relieve()
    }
}

pub fn write_row(cells: &[impl AsRef<str>], out: &mut Vec<u8>) {
    cells
        .iter()
        .for_each(|cell| write_cell(cell.as_ref().as_bytes(), b',', out));
    end_row(out);
}

/// Turns the last cell's delimiter into a line end.
pub fn end_row(out: &mut Vec<u8>) {
    out.pop();
    out.push(b'\n');
}

const NEEDS_QUOTES: u8 = 1;
const MAY_BE_CODE: u8 = 2;
const COMMA: u8 = 4;

const BYTE_CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 256 {
        classes[byte] = match byte as u8 {
            // Where a spreadsheet splits at semicolons or tabs, what follows one could be a formula.
            b'"' | b'\n' | b'\t' | b';' => NEEDS_QUOTES,
            b',' => COMMA,
            b'\r' => NEEDS_QUOTES | MAY_BE_CODE,
            0..0x20 | 0x7F | 0xC2 | 0xE2 => MAY_BE_CODE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
fn classes_of(text: &[u8]) -> u8 {
    text.iter().fold(0, |classes, byte| {
        classes | BYTE_CLASSES[usize::from(*byte)]
    })
}

#[inline(always)]
fn is_formula(cell: &[u8]) -> bool {
    cell.first()
        .is_some_and(|first| !first.is_ascii_alphanumeric())
        && safe::is_formula(cell)
}

/// Appends the cell and a delimiter.
#[inline]
pub fn write_cell(cell: &[u8], delimiter: u8, out: &mut Vec<u8>) {
    match (classes_of(cell), is_formula(cell)) {
        (0, false) => out.extend_from_slice(cell),
        (classes, is_formula) => {
            let shown = (classes & MAY_BE_CODE != 0)
                .then(|| safe::visible(&String::from_utf8_lossy(cell)).into_owned());
            let cell = shown.as_ref().map_or(cell, String::as_bytes);
            crate::format::write_quoted_if(
                classes & (NEEDS_QUOTES | COMMA) != 0,
                if is_formula { b"'" } else { b"" },
                cell,
                out,
            );
        }
    }
    out.push(delimiter);
}
