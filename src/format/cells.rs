//! One row's cells, as offsets into its bytes. Nothing is copied or unquoted until it is asked for.

use std::borrow::Cow;
use std::ops::Range;

use super::delimited::dialect::Dialect;
use super::delimited::marks::{Marks, Pieces, Positions};
use super::delimited::quoting::{unquote, write_cells};
use super::{Delimiter, typed};
use crate::value::text::trim;
use crate::value::{DateOrder, Decimal};

/// How a row's bytes hold its cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowFormat {
    /// As the row stands in a text file.
    Delimited(Dialect),
    /// Each cell after a byte that gives its [`CellType`], as [`super::TypedRow`] writes them.
    Typed,
}

impl RowFormat {
    /// One entry a line, taken as it is.
    pub const LIST: RowFormat = RowFormat::Delimited(Dialect::LIST);
    /// Plain CSV.
    pub const COMMAS: RowFormat = RowFormat::Delimited(Dialect::table(Delimiter::Comma));

    /// Returns what separates the cells, unless the rows are typed.
    pub fn delimiter(self) -> Option<Delimiter> {
        match self {
            RowFormat::Delimited(dialect) => Some(dialect.delimiter),
            RowFormat::Typed => None,
        }
    }

    /// Returns whether an apostrophe before a formula is the format's, and not a part of the cell.
    pub fn escapes_formulas(self) -> bool {
        matches!(self, RowFormat::Delimited(dialect) if dialect.escapes_formulas)
    }

    /// Returns the number of bytes that stand before a row's first cell.
    #[inline]
    pub(super) fn lead_bytes(self) -> usize {
        usize::from(self == RowFormat::Typed)
    }
}

/// What a format declares about a cell. A declared notation is never in doubt, and never
/// overridden.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CellType {
    /// It means whatever the reading of its column says, as every cell of a text file does.
    Undeclared,
    /// It is neither an amount nor a date, whatever it looks like.
    Text,
    /// If it is an amount, it has this decimal mark.
    Amount(Decimal),
    /// If it is a date, it has this order.
    Date(DateOrder),
}

/// The cells of one row.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    /// The row's whole block, or just the row. The offsets count from its start.
    text: &'a [u8],
    first_cell_start: u32,
    /// Where each cell ends. The next one starts a byte later.
    ends: &'a [u32],
    format: RowFormat,
}

impl<'a> Cells<'a> {
    #[inline]
    pub(super) fn new(
        text: &'a [u8],
        row_start: usize,
        ends: &'a [u32],
        format: RowFormat,
    ) -> Self {
        Cells {
            text,
            first_cell_start: (row_start + format.lead_bytes()) as u32,
            ends,
            format,
        }
    }

    /// Returns the number of cells, blank ones included.
    #[inline]
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// Returns the number of cells up to the last that is not blank.
    pub fn used(&self) -> usize {
        let last = (0..self.count()).rfind(|column| !self.value(*column).is_empty());
        last.map_or(0, |last| last + 1)
    }

    /// Returns whether quotes around a cell are the format's, and not a part of the cell.
    #[inline]
    pub fn may_be_quoted(&self) -> bool {
        self.format != RowFormat::Typed
    }

    /// Returns the bytes from the start of the first cell to the end of the last.
    #[inline]
    pub fn row(&self) -> &'a [u8] {
        let end = self.ends.last().copied().unwrap_or(self.first_cell_start);
        &self.text[self.first_cell_start as usize..end as usize]
    }

    /// Returns the row as a line of text: as it stands in its file, or as CSV if it is typed.
    pub fn as_line(&self) -> Cow<'a, [u8]> {
        match self.format {
            RowFormat::Delimited(_) => Cow::Borrowed(self.row()),
            RowFormat::Typed => {
                let mut line = Vec::new();
                write_cells((0..self.count()).map(|column| self.raw(column)), &mut line);
                Cow::Owned(line)
            }
        }
    }

    /// Returns a cell with its quotes. A cell past the row's end is empty.
    #[inline]
    pub fn raw(&self, column: usize) -> &'a [u8] {
        match self.ends.get(column) {
            Some(end) => &self.text[self.start_of(column)..*end as usize],
            None => &[],
        }
    }

    /// Returns the sixteen bytes that end with a cell, if there are that many, to parse it in one
    /// go.
    #[inline]
    pub fn window(&self, column: usize) -> Option<&'a [u8; 16]> {
        self.text[..*self.ends.get(column)? as usize].last_chunk()
    }

    /// Returns a cell as it was written, for reports.
    #[inline(always)]
    pub fn get(&self, column: usize) -> Cow<'a, [u8]> {
        let raw = self.raw(column);
        match self.format {
            RowFormat::Delimited(dialect) if may_be_marked(raw) && dialect.quotes => {
                unquote(raw, dialect)
            }
            _ => Cow::Borrowed(raw),
        }
    }

    /// Returns whether a cell has the same text as one of another row.
    #[inline(always)]
    pub fn is_same(&self, column: usize, other: &Cells, other_column: usize) -> bool {
        // Equal bytes need no unquoting.
        (self.raw(column) == other.raw(other_column) && self.format == other.format)
            || self.get(column) == other.get(other_column)
    }

    /// Appends some cells as typed ones. Most rows are copied at once, and get tags in place of
    /// their delimiters.
    #[inline]
    pub(super) fn write_typed(&self, columns: Range<usize>, out: &mut Vec<u8>) {
        let is_marked = |column| self.may_be_quoted() && may_be_marked(self.raw(column));
        if self.format == RowFormat::LIST
            || columns.end > self.count()
            || columns.clone().any(is_marked)
        {
            for column in columns {
                out.push(typed::tag_of_type(self.cell_type(column)));
                let is_entry = self.format == RowFormat::LIST;
                out.extend_from_slice(&if is_entry {
                    self.value(column)
                } else {
                    self.get(column)
                });
            }
            return;
        }
        let start = self.start_of(columns.start);
        out.push(typed::tag_of_type(self.cell_type(columns.start)));
        let written_start = out.len();
        out.extend_from_slice(&self.text[start..self.ends[columns.end - 1] as usize]);
        if self.format != RowFormat::Typed {
            for end in &self.ends[columns.start..columns.end - 1] {
                out[written_start + *end as usize - start] =
                    typed::tag_of_type(CellType::Undeclared);
            }
        }
    }

    /// Returns a cell without its outer spaces, for comparing.
    #[inline(always)]
    pub fn value(&self, column: usize) -> Cow<'a, [u8]> {
        match self.get(column) {
            Cow::Borrowed(cell) => match trim(cell) {
                // A list saved by a spreadsheet has quotes around the entries that hold a comma.
                quoted @ [b'"', .., b'"'] if self.format == RowFormat::LIST => {
                    unquote(quoted, Dialect::LIST)
                }
                trimmed => Cow::Borrowed(trimmed),
            },
            Cow::Owned(cell) if trim(&cell).len() == cell.len() => Cow::Owned(cell),
            Cow::Owned(cell) => Cow::Owned(trim(&cell).to_vec()),
        }
    }

    /// Returns what the format declares about a cell.
    #[inline]
    pub fn cell_type(&self, column: usize) -> CellType {
        if self.format == RowFormat::Typed && column < self.count() {
            typed::type_of_tag(self.text[self.start_of(column) - 1])
        } else {
            CellType::Undeclared
        }
    }

    /// Returns a cell as it was written, as a string.
    pub fn text(&self, column: usize) -> String {
        String::from_utf8_lossy(&self.get(column)).into_owned()
    }

    pub fn texts(&self) -> Vec<String> {
        (0..self.count()).map(|column| self.text(column)).collect()
    }

    #[inline]
    fn start_of(&self, column: usize) -> usize {
        match column {
            0 => self.first_cell_start as usize,
            _ => self.ends[column - 1] as usize + 1,
        }
    }
}

/// Returns whether a delimited cell starts as one does that has quotes or an apostrophe around it.
#[inline(always)]
fn may_be_marked(raw: &[u8]) -> bool {
    matches!(raw, [b'"' | b'=' | b' ' | b'\'', ..])
}

/// Finds the cells of rows that have left their block, in buffers that it uses again.
#[derive(Default)]
pub struct Splitter {
    marks: Marks,
    positions: Positions,
    typed_ends: typed::Ends,
    entry_end: [u32; 1],
}

impl Splitter {
    #[inline]
    pub fn split<'a>(&'a mut self, row: &'a [u8], format: RowFormat) -> Cells<'a> {
        let ends = match format {
            RowFormat::LIST => {
                self.entry_end = [row.len() as u32];
                &self.entry_end
            }
            RowFormat::Delimited(dialect) => {
                self.marks.scan(row, dialect);
                self.marks
                    .list(Pieces::Cells, row.len(), &mut self.positions);
                let (cell_ends, record_ends) = self.positions.ends();
                &cell_ends[..record_ends[0] as usize]
            }
            RowFormat::Typed => self.typed_ends.of_row(row),
        };
        Cells::new(row, 0, ends, format)
    }
}
