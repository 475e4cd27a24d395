//! One row's cells, unquoted only when asked for.

use std::borrow::Cow;

use crate::format::RowFormat;
use crate::format::delimited::marks::{Marks, Positions, with_csv};
use crate::value::text::trim;

#[derive(Clone, Copy)]
pub struct Cells<'a> {
    /// The row's block, or just the row. The positions count from its start.
    text: &'a [u8],
    start: u32,
    ends: &'a [u32],
    row_format: RowFormat,
}

impl<'a> Cells<'a> {
    #[inline(always)]
    pub(crate) fn new(
        text: &'a [u8],
        start: usize,
        ends: &'a [u32],
        row_format: RowFormat,
    ) -> Cells<'a> {
        Cells {
            text,
            start: start as u32,
            ends,
            row_format,
        }
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// The whole row.
    #[inline(always)]
    pub fn row(&self) -> &'a [u8] {
        &self.text[self.start as usize..self.ends.last().map_or(self.start, |end| *end) as usize]
    }

    /// The cell with its quotes. One past the row's end is empty.
    #[inline(always)]
    pub fn raw(&self, column: usize) -> &'a [u8] {
        let Some(end) = self.ends.get(column) else {
            return &[];
        };
        let start = column
            .checked_sub(1)
            .map_or(self.start, |before| self.ends[before] + 1);
        &self.text[start as usize..*end as usize]
    }

    /// The sixteen bytes that end with the cell, if there are that many, for reading it in one go.
    #[inline(always)]
    pub fn window(&self, column: usize) -> Option<&'a [u8; 16]> {
        self.text[..*self.ends.get(column)? as usize].last_chunk()
    }

    /// The cell as written, for reports.
    #[inline(always)]
    pub fn get(&self, column: usize) -> Cow<'a, [u8]> {
        match self.raw(column) {
            raw @ [b'"' | b'=' | b' ', ..] if self.row_format.quotes => self.unquote(raw),
            raw => Cow::Borrowed(raw),
        }
    }

    /// The cell without outer spaces, for comparing.
    #[inline(always)]
    pub fn value(&self, column: usize) -> Cow<'a, [u8]> {
        match self.get(column) {
            Cow::Borrowed(cell) => match trim(cell) {
                // A list saved by a spreadsheet has quotes around the entries that hold a comma.
                cell @ [b'"', .., b'"'] if !self.row_format.quotes => self.unquote(cell),
                cell => Cow::Borrowed(cell),
            },
            Cow::Owned(cell) => Cow::Owned(trim(&cell).to_vec()),
        }
    }

    pub fn text(&self, column: usize) -> String {
        String::from_utf8_lossy(&self.get(column)).into_owned()
    }

    pub fn texts(&self) -> Vec<String> {
        (0..self.count()).map(|column| self.text(column)).collect()
    }

    /// The number of cells up to the last that is not blank.
    pub fn used(&self) -> usize {
        (0..self.count())
            .rfind(|column| !self.value(*column).is_empty())
            .map_or(0, |last| last + 1)
    }

    fn unquote(&self, raw: &'a [u8]) -> Cow<'a, [u8]> {
        let unpadded = if self.row_format.padded {
            raw.trim_ascii_start()
        } else {
            raw
        };
        match unpadded {
            [b'"', inner @ .., b'"'] | [b'=', b'"', inner @ .., b'"'] if !inner.contains(&b'"') => {
                Cow::Borrowed(inner)
            }
            [b'"', ..] => {
                let mut cell = vec![0; unpadded.len()];
                let (_, _, written) = with_csv(self.row_format, |reader| {
                    reader.read_field(unpadded, &mut cell)
                });
                Cow::Owned(match &cell[..written] {
                    [b'=', b'"', inner @ .., b'"'] if !inner.contains(&b'"') => inner.to_vec(),
                    cell => cell.to_vec(),
                })
            }
            _ => Cow::Borrowed(raw),
        }
    }
}

/// Splits rows that have left their block.
#[derive(Default)]
pub struct Splitter {
    marks: Marks,
    positions: Positions,
}

impl Splitter {
    #[inline]
    pub fn split<'a>(&'a mut self, row: &'a [u8], row_format: RowFormat) -> Cells<'a> {
        self.marks.scan(row, row_format);
        self.marks.list(row.len(), &mut self.positions);
        let (cells, records) = self.positions.ends();
        Cells::new(row, 0, &cells[..records[0] as usize], row_format)
    }
}

/// Appends a cell behind a prefix, in quotes if it needs them.
#[inline]
pub fn write_quoted_if(needs_quotes: bool, prefix: &[u8], cell: &[u8], out: &mut Vec<u8>) {
    needs_quotes
        .then_some(&b'"')
        .into_iter()
        .chain(prefix)
        .for_each(|byte| out.push(*byte));
    if !needs_quotes {
        return out.extend_from_slice(cell);
    }
    let start = out.len();
    out.resize(start + 2 * cell.len(), 0);
    let (_, _, written) = csv_core::quote(cell, &mut out[start..], b'"', b'"', true);
    out.truncate(start + written);
    out.push(b'"');
}

/// Appends cells as CSV that gives them back exactly, with no line end.
pub fn write_cells(cells: impl Iterator<Item = impl AsRef<[u8]>>, out: &mut Vec<u8>) {
    for (at, cell) in cells.enumerate() {
        let cell = cell.as_ref();
        out.extend((at > 0).then_some(b','));
        let needs_quotes = cell.iter().fold(false, |needs, byte| {
            needs | matches!(byte, b',' | b'"' | b'\r' | b'\n')
        });
        write_quoted_if(needs_quotes, b"", cell, out);
    }
}
