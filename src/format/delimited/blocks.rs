//! Cuts a stream into blocks of whole records.

use std::io;

use crate::budget::{KIB, MIB};
use crate::error::LineFault;
use crate::format::RowFormat;
use crate::format::cells::Cells;
use crate::format::delimited::marks::{Marks, Positions};
use crate::format::input::{Stream, fill};

/// The last block always holds this much of the end of the text, where a footer may be.
pub const TAIL_BYTES: usize = 4 * KIB;

/// Whole records, in a buffer that is used again and again.
#[derive(Default)]
pub struct Block {
    buffer: Vec<u8>,
    length: usize,
    pub(crate) marks: Marks,
    positions: Positions,
    pub(crate) is_utf8: bool,
    squeezed: Vec<u8>,
    pub(crate) last: bool,
    pub first_line: u64,
    /// Its position among the source's blocks, from 0.
    pub sequence: u64,
}

/// A record inside its block.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// Without its line end.
    pub bytes: &'a [u8],
    /// Its offset in the block.
    pub start: usize,
    pub line: u64,
    pub cells: Cells<'a>,
}

impl Block {
    /// The whole records of `text`, which starts at line 1.
    pub(crate) fn of(text: &[u8], row_format: RowFormat, last: bool) -> Block {
        let mut block = Block {
            buffer: text.to_vec(),
            length: text.len(),
            last,
            first_line: 1,
            ..Block::default()
        };
        block.marks.scan(text, row_format);
        if !last || block.marks.open_quote {
            block.length = block
                .marks
                .last_end(text.len())
                .map_or(0, |end| after_break(text, end));
        }
        block.find_rows();
        block
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    /// The memory that it holds.
    pub fn weight(&self) -> usize {
        self.buffer.len()
            + self.buffer.len() / 2
            + self.positions.bytes()
            + self.squeezed.capacity()
    }

    pub fn is_ascii(&self) -> bool {
        self.marks.ascii
    }

    /// Must come before [`Block::rows`]. It is a step of its own so that it needs no lock.
    pub(crate) fn find_rows(&mut self) {
        self.marks.list(self.length, &mut self.positions);
        self.is_utf8 = self.marks.ascii
            || crate::format::delimited::marks::is_utf8(
                &self.buffer[..self.length],
                &mut self.squeezed,
            );
    }

    /// Every record, empty ones too.
    #[inline(always)]
    pub(crate) fn rows(&self, row_format: RowFormat) -> Rows<'_> {
        let (cell_ends, record_ends) = self.positions.ends();
        let marks = Some(&self.marks).filter(|marks| marks.inner_breaks);
        Rows {
            text: self.bytes(),
            cell_ends,
            record_ends: record_ends.iter(),
            marks,
            row_format,
            cell: 0,
            start: 0,
            line: self.first_line,
        }
    }

    /// Where the text ends, short of any empty rows.
    pub(crate) fn content_end(bytes: &[u8], row_format: RowFormat) -> usize {
        let content = |byte: &u8| {
            !byte.is_ascii_whitespace() && *byte != b'"' && *byte != row_format.delimiter.byte()
        };
        bytes.iter().rposition(content).map_or(0, |last| last + 1)
    }
}

#[derive(Clone)]
pub struct Rows<'a> {
    text: &'a [u8],
    cell_ends: &'a [u32],
    record_ends: std::slice::Iter<'a, u32>,
    /// Only if some record has several lines.
    marks: Option<&'a Marks>,
    row_format: RowFormat,
    /// These three are the next record's.
    cell: usize,
    start: usize,
    line: u64,
}

impl Rows<'_> {
    /// Goes on to the first row that `take` refuses, and returns how many it took. With no call in it,
    /// this loop stays in registers.
    #[inline(never)]
    pub fn take_quickly(&mut self, mut take: impl FnMut(Row) -> bool) -> u64 {
        let (mut rows, mut taken) = (
            Rows {
                marks: None,
                ..self.clone()
            },
            0,
        );
        while self.marks.is_none() {
            let before = rows.clone();
            match rows.next() {
                Some(row) if take(row) => taken += 1,
                _ => {
                    *self = before;
                    break;
                }
            }
        }
        taken
    }
}

impl<'a> Iterator for Rows<'a> {
    type Item = Row<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Row<'a>> {
        let (text, start, line) = (self.text, self.start, self.line);
        let next_cell = *self.record_ends.next().filter(|_| start < text.len())? as usize;
        let ends = &self.cell_ends[std::mem::replace(&mut self.cell, next_cell)..next_cell];
        let end = *ends.last()? as usize;
        self.line += 1 + self.marks.map_or(0, |marks| marks.lines(start, end));
        self.start = after_break(text, end);
        Some(Row {
            bytes: &text[start..end],
            start,
            line,
            cells: Cells::new(text, start, ends, self.row_format),
        })
    }
}

#[inline(always)]
fn after_break(bytes: &[u8], end: usize) -> usize {
    end + if bytes.get(end..end + 2) == Some(b"\r\n") {
        2
    } else {
        1
    }
}

#[derive(Debug)]
pub enum Fault {
    Io(io::Error),
    Line(u64, LineFault),
}

pub struct Blocks {
    stream: Option<Stream>,
    row_format: RowFormat,
    carry: Vec<u8>,
    line: u64,
    sequence: u64,
    block_bytes: usize,
    record_limit: usize,
}

impl Blocks {
    /// `stream` starts at the start of a record, on `line`.
    pub fn new(
        stream: Stream,
        row_format: RowFormat,
        line: u64,
        block_bytes: usize,
        record_limit: usize,
    ) -> Blocks {
        Blocks {
            stream: Some(stream),
            row_format,
            carry: Vec::new(),
            line,
            sequence: 0,
            block_bytes,
            record_limit,
        }
    }

    /// Fills `block`, unless the last one has been given.
    pub fn next(&mut self, block: &mut Block) -> Result<bool, Fault> {
        let Some(mut stream) = self.stream.take() else {
            return Ok(false);
        };
        let mut filled = self.carry.len();
        let mut size = self.block_bytes.max(filled + self.block_bytes / 2);
        block.buffer.resize(size, 0);
        block.buffer.shrink_to(2 * size);
        block.buffer[..filled].copy_from_slice(&self.carry);
        block.length = loop {
            filled += fill(&mut stream, &mut block.buffer[filled..]).map_err(Fault::Io)?;
            let bytes = &block.buffer[..filled];
            block.marks.scan(bytes, self.row_format);
            block.last = filled < size;
            if block.marks.first_end().unwrap_or(filled) > self.record_limit {
                return Err(Fault::Line(
                    self.line,
                    LineFault::TooLong(self.record_limit / MIB),
                ));
            }
            if block.last && block.marks.open_quote {
                let start = block.marks.last_end(filled).map_or(0, |end| end + 1);
                return Err(Fault::Line(
                    self.line + block.marks.lines(0, start),
                    LineFault::UnclosedQuote,
                ));
            }
            if block.last {
                break filled;
            }
            // Past a megabyte of empty rows, the search for a footer above them is given up.
            let text_end = if filled > MIB {
                filled
            } else {
                Block::content_end(bytes, self.row_format)
            };
            if let Some(end) = block
                .marks
                .last_end(text_end.saturating_sub(TAIL_BYTES + 2))
            {
                self.stream = Some(stream);
                break after_break(bytes, end);
            }
            size += size / 2;
            block.buffer.resize(size, 0);
        };
        self.carry.clear();
        self.carry
            .extend_from_slice(&block.buffer[block.length..filled]);
        (block.first_line, block.sequence) = (self.line, self.sequence);
        self.line += block.marks.breaks - block.marks.lines(block.length, filled);
        self.sequence += 1;
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{Delimiter, Splitter};

    const DIALECT: RowFormat = RowFormat::table(Delimiter::Comma);

    /// Each record's line and cells, split both in its block and alone.
    fn split(text: &[u8], block_bytes: usize) -> Result<Vec<(u64, Vec<String>)>, Fault> {
        let mut blocks = Blocks::new(
            Box::new(io::Cursor::new(text.to_vec())),
            DIALECT,
            1,
            block_bytes,
            MIB,
        );
        let (mut block, mut records) = (Block::default(), Vec::new());
        while blocks.next(&mut block)? {
            block.find_rows();
            for row in block.rows(DIALECT).filter(|row| !row.bytes.is_empty()) {
                assert_eq!(
                    row.cells.texts(),
                    Splitter::default().split(row.bytes, DIALECT).texts()
                );
                records.push((row.line, row.cells.texts()));
            }
        }
        Ok(records)
    }

    fn split_with_csv(text: &[u8]) -> Vec<(u64, Vec<String>)> {
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .from_reader(text);
        let (mut counted, mut line) = (0, 1);
        let record = |record: csv::Result<csv::StringRecord>| {
            let record = record.unwrap();
            let from = record.position().unwrap().byte() as usize;
            let start = from
                + text[from..]
                    .iter()
                    .take_while(|byte| b"\r\n".contains(byte))
                    .count();
            line += (counted..start)
                .filter(|at| text[*at] == b'\n' || (text[*at] == b'\r' && text[at + 1] != b'\n'))
                .count() as u64;
            counted = start;
            (line, record.iter().map(str::to_owned).collect())
        };
        reader.records().map(record).collect()
    }

    #[test]
    fn the_splitter_equals_csv_across_block_edges() {
        let pieces = [
            ",",
            ",",
            "\n",
            "\r\n",
            "\r",
            "abc",
            "é",
            " ",
            ",\"a,b\"",
            ",\"x\"\"\r\n\"",
            "\n\"\"",
            "5\" pipe",
            "\"",
        ];
        for seed in 0..150 {
            let mut random = fastrand::Rng::with_seed(seed);
            // Two thirds of the files have no stray quote, and so stay on the fast path.
            let kinds = pieces.len() - if seed % 3 == 0 { 0 } else { 2 };
            let text: String = (0..random.usize(..12_000))
                .map(|_| pieces[random.usize(..kinds)])
                .collect();
            let want = split_with_csv(text.as_bytes());
            match split(text.as_bytes(), random.usize(64..9000)) {
                Ok(got) => assert_eq!(got, want, "seed {seed}"),
                Err(Fault::Line(line, LineFault::UnclosedQuote)) => {
                    let swallowed = split_with_csv(format!("{text}\nz").as_bytes());
                    assert_eq!(
                        (swallowed.len(), want.last().unwrap().0),
                        (want.len(), line),
                        "seed {seed}"
                    );
                }
                Err(other) => panic!("{other:?}"),
            }
        }
    }

    #[test]
    fn a_record_over_the_limit_is_refused_with_its_line() {
        let text = format!("a\nb\n\"{}", "x\n".repeat(MIB));
        assert!(matches!(
            split(text.as_bytes(), 32 * KIB),
            Err(Fault::Line(3, LineFault::TooLong(1)))
        ));
    }
}
