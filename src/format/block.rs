//! A buffer of whole records with the offsets of their cells: the unit in which files are read.

use std::io;

use super::cells::{CellType, Cells, RowFormat};
use super::delimited::dialect::Dialect;
use super::delimited::marks::{self, Marks, Pieces, Positions};
use super::typed;
use crate::budget::{KIB, MIB};
use crate::error::LineFault;

/// The last block always holds this much of the end of the records, where a footer may be.
pub(super) const TAIL_BYTES: usize = 4 * KIB;

/// How large the blocks of a pass are.
#[derive(Debug, Clone, Copy)]
pub struct BlockSizes {
    /// The usual size. A block grows to hold a longer record.
    pub block_bytes: usize,
    pub most_record_bytes: usize,
}

/// Why the next block could not be read.
#[derive(Debug)]
pub enum BlockFault {
    Io(io::Error),
    Line(u64, LineFault),
}

/// Whole records, in buffers that the next block uses again.
pub struct Block {
    pub(super) buffer: Vec<u8>,
    /// How much of the buffer is this block's.
    pub(super) length: usize,
    format: RowFormat,
    /// For text: where its delimiters and line breaks are, as bits and then as offsets.
    pub(super) marks: Marks,
    positions: Positions,
    /// The same for its lines, if some record has several.
    line_positions: Positions,
    typed_ends: typed::Ends,
    is_utf8: bool,
    utf8_scratch: Vec<u8>,
    pub is_last: bool,
    pub first_line: u64,
    /// Its position among the source's blocks, from 0.
    pub sequence: u64,
}

/// A record inside its block.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// The record without its line end. A [`super::Splitter`] finds the cells in these again.
    pub bytes: &'a [u8],
    /// Its offset in the block.
    pub start: usize,
    pub line: u64,
    pub cells: Cells<'a>,
}

impl Default for Block {
    fn default() -> Block {
        Block {
            buffer: Vec::new(),
            length: 0,
            format: RowFormat::LIST,
            marks: Marks::default(),
            positions: Positions::default(),
            line_positions: Positions::default(),
            typed_ends: typed::Ends::default(),
            is_utf8: true,
            utf8_scratch: Vec::new(),
            is_last: false,
            first_line: 1,
            sequence: 0,
        }
    }
}

impl Block {
    /// Makes a block of the whole records in the start of a text, or in all of it if `is_whole`.
    pub fn of_text(text: &[u8], dialect: Dialect, is_whole: bool) -> Block {
        let mut block = Block {
            buffer: text.to_vec(),
            length: text.len(),
            format: RowFormat::Delimited(dialect),
            is_last: is_whole,
            ..Block::default()
        };
        block.marks.scan(text, dialect);
        if !is_whole || block.marks.open_quote {
            let last_end = block.marks.last_end(text.len());
            block.length = last_end.map_or(0, |end| after_line_break(text, end));
        }
        block.find_cells();
        block
    }

    /// Makes room for the next records, and starts them with what the previous block left over.
    pub(super) fn start(&mut self, format: RowFormat, rest: &[u8], sizes: BlockSizes) {
        let size = sizes.block_bytes.max(rest.len() + sizes.block_bytes / 2);
        self.format = format;
        self.buffer.resize(size, 0);
        // One long record must not leave a large buffer behind.
        self.buffer.shrink_to(2 * size);
        self.buffer[..rest.len()].copy_from_slice(rest);
    }

    pub(super) fn grow(&mut self) {
        let size = self.buffer.len();
        self.buffer.resize(size + size / 2, 0);
    }

    /// Lists the cells, for [`Block::rows`]. It is apart from reading so that it needs no lock.
    pub fn find_cells(&mut self) {
        let bytes = &self.buffer[..self.length];
        match self.format {
            RowFormat::Delimited(_) => {
                self.marks
                    .list(Pieces::Cells, self.length, &mut self.positions);
                if self.marks.inner_breaks {
                    self.marks
                        .list(Pieces::Lines, self.length, &mut self.line_positions);
                }
                self.is_utf8 = self.marks.ascii || marks::is_utf8(bytes, &mut self.utf8_scratch);
            }
            RowFormat::Typed => {
                self.typed_ends.find_in_block(bytes);
                self.is_utf8 = true;
            }
        }
    }

    /// Returns every record, empty ones too.
    #[inline]
    pub fn rows(&self) -> Rows<'_> {
        let (cell_ends, record_ends) = match self.format {
            RowFormat::Delimited(_) => self.positions.ends(),
            RowFormat::Typed => (&self.typed_ends.cells[..], &self.typed_ends.records[..]),
        };
        let mut rows = Rows {
            text: self.bytes(),
            format: self.format,
            cell_ends,
            record_ends: record_ends.iter(),
            lines_so_far: if self.has_multiline_rows() {
                self.line_positions.ends().1
            } else {
                &[]
            },
            first_line: self.first_line,
            has_gaps: self.format == RowFormat::Typed && self.typed_ends.gaps > 0,
            next_cell: 0,
            next_start: 0,
            next_line: self.first_line,
        };
        rows.pass_gaps();
        rows
    }

    /// Returns the last records that have any content, which is where a footer may be.
    pub fn tail_rows(&self) -> impl Iterator<Item = Row<'_>> {
        let tail_start = self.content_end(self.length).saturating_sub(TAIL_BYTES);
        self.rows().filter(move |row| row.start >= tail_start)
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    pub fn format(&self) -> RowFormat {
        self.format
    }

    /// Returns whether its format declares this type for any cell.
    pub fn has_cell_of(&self, cell_type: CellType) -> bool {
        self.format == RowFormat::Typed
            && memchr::memchr(typed::tag_of_type(cell_type), self.bytes()).is_some()
    }

    /// Returns the bytes of memory that it holds.
    pub fn weight(&self) -> usize {
        // The marks take three bits for each byte.
        let marks = self.buffer.len() / 2;
        let offsets =
            self.positions.bytes() + self.line_positions.bytes() + self.typed_ends.bytes();
        self.buffer.len() + marks + offsets + self.utf8_scratch.capacity()
    }

    /// Returns true only if every cell is known to be ASCII.
    pub fn is_ascii(&self) -> bool {
        match self.format {
            RowFormat::Delimited(_) => self.marks.ascii,
            RowFormat::Typed => self.typed_ends.is_ascii,
        }
    }

    /// Returns whether some quoted cell holds a line break. Typed rows are one line each.
    fn has_multiline_rows(&self) -> bool {
        self.format != RowFormat::Typed && self.marks.inner_breaks
    }

    /// Returns false only if no quote that was left open can have swallowed other rows.
    pub fn may_have_open_quote(&self) -> bool {
        self.has_multiline_rows() && (self.marks.has_loose_quotes || self.is_last)
    }

    /// Returns the line of the first bytes that are not UTF-8, if there are any.
    pub fn undecodable_line(&self) -> Option<u64> {
        if self.is_utf8 {
            return None;
        }
        let error = simdutf8::compat::from_utf8(self.bytes()).err()?;
        Some(self.first_line + self.marks.lines(0, error.valid_up_to()))
    }

    /// Returns the line on which the next block starts.
    pub fn end_line(&self) -> u64 {
        match self.format {
            RowFormat::Delimited(_) => self.first_line + self.marks.lines(0, self.length),
            RowFormat::Typed => {
                self.first_line + self.typed_ends.records.len() as u64 + self.typed_ends.gaps
            }
        }
    }

    /// Returns where the tail would end if the source had nothing but empty rows after `filled`.
    pub(super) fn tail_end(&self, filled: usize) -> usize {
        // Past a megabyte of empty rows, the search for a footer above them is given up.
        if filled > MIB {
            filled
        } else {
            self.content_end(filled)
        }
    }

    /// Returns where the first `filled` bytes end, short of any empty rows.
    fn content_end(&self, filled: usize) -> usize {
        let is_content = |byte: &u8| match self.format {
            _ if byte.is_ascii_whitespace() => false,
            RowFormat::Delimited(dialect) => *byte != b'"' && *byte != dialect.delimiter.byte(),
            RowFormat::Typed => !typed::is_structure(*byte),
        };
        let last = self.buffer[..filled].iter().rposition(is_content);
        last.map_or(0, |last| last + 1)
    }
}

/// The records of a block, in order.
#[derive(Clone)]
pub struct Rows<'a> {
    text: &'a [u8],
    format: RowFormat,
    cell_ends: &'a [u32],
    /// For each record, the number of cells up to its end.
    record_ends: std::slice::Iter<'a, u32>,
    /// For each record, the number of lines up to its end. It is empty if each has one line.
    lines_so_far: &'a [u32],
    first_line: u64,
    /// Some lines between typed rows hold no record.
    has_gaps: bool,
    next_cell: usize,
    next_start: usize,
    next_line: u64,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    fn pass_gaps(&mut self) {
        while self.has_gaps && self.text.get(self.next_start) == Some(&typed::ROW_END) {
            self.next_start += 1;
            self.next_line += 1;
        }
    }

    /// Hands records to `take` until it refuses one, which then is still the next. Returns how
    /// many it took.
    ///
    /// Every row of a file passes through such loops. If `take` makes no call, this one stays in
    /// registers, which saves a run on sorted files a sixth of its time.
    #[inline(never)]
    pub fn take_quickly(&mut self, take: impl FnMut(Row<'a>) -> bool) -> u64 {
        if self.lines_so_far.is_empty() {
            // Given a constant, the compiler drops the counting of lines from this copy.
            self.take_from(
                Rows {
                    lines_so_far: &[],
                    ..self.clone()
                },
                take,
            )
        } else {
            self.take_from(self.clone(), take)
        }
    }

    #[inline(always)]
    fn take_from(&mut self, mut rows: Rows<'a>, mut take: impl FnMut(Row<'a>) -> bool) -> u64 {
        let mut taken = 0;
        loop {
            let before = rows.clone();
            match rows.next() {
                Some(row) if take(row) => taken += 1,
                _ => {
                    *self = before;
                    return taken;
                }
            }
        }
    }
}

impl<'a> Iterator for Rows<'a> {
    type Item = Row<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Row<'a>> {
        let start = self.next_start;
        if start >= self.text.len() {
            return None;
        }
        let record_end = *self.record_ends.next()? as usize;
        let cell_ends = &self.cell_ends[self.next_cell..record_end];
        let end = *cell_ends.last()? as usize;
        let row = Row {
            bytes: &self.text[start..end],
            start,
            line: self.next_line,
            cells: Cells::new(self.text, start, cell_ends, self.format),
        };
        self.next_cell = record_end;
        self.next_start = after_line_break(self.text, end);
        self.next_line = match self.lines_so_far.split_off_first() {
            Some(lines) => self.first_line + u64::from(*lines),
            None => self.next_line + 1,
        };
        self.pass_gaps();
        Some(row)
    }
}

/// Returns where the next record starts, given where one ends.
#[inline]
pub(super) fn after_line_break(bytes: &[u8], end: usize) -> usize {
    if bytes.get(end..end + 2) == Some(b"\r\n") {
        end + 2
    } else {
        end + 1
    }
}
