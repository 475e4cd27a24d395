//! One pass over a table's rows, shared by any number of workers.

use parking_lot::Mutex;
use serde::Serialize;

use super::blocks::{Block, Blocks, Fault, Span, TAIL_BYTES};
use super::cells::{Cells, Splitter};
use super::{Table, sample};
use crate::error::{Error, LineFault, Restart, Result};

/// Past this many, skipped lines are only counted.
const MOST_LISTED: usize = 1000;

/// Why a line is not a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&'static str")]
pub enum SkipReason {
    /// A title or an account's details.
    AboveHeader,
    /// Nothing but delimiters and spaces.
    Empty,
    /// The column names again.
    RepeatedHeader,
    /// A total or balance below the table.
    Total,
    /// Prose below the table.
    Note,
}

impl From<SkipReason> for &'static str {
    fn from(reason: SkipReason) -> &'static str {
        ["above the header", "empty", "repeats the header", "a total", "a note below the table"][reason as usize]
    }
}

/// A line that is not a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skipped {
    /// Counted from 1.
    pub line: u64,
    /// Why.
    pub reason: SkipReason,
}

/// Accounts for every record of a source.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tally {
    pub rows: u64,
    pub skipped_count: u64,
    /// The first skipped lines, and always those of the footer.
    pub skipped: Vec<Skipped>,
}

impl Tally {
    fn skip(&mut self, line: u64, reason: SkipReason) {
        self.skipped_count += 1;
        if self.skipped.len() < MOST_LISTED || reason >= SkipReason::Total {
            self.skipped.push(Skipped { line, reason });
        }
    }

    fn merge(&mut self, other: Tally) {
        self.rows += other.rows;
        self.skipped_count += other.skipped_count;
        if !other.skipped.is_empty() {
            self.skipped.extend(other.skipped);
            self.skipped.sort();
            let mut position = 0..;
            self.skipped.retain(|skipped| position.next() < Some(MOST_LISTED) || skipped.reason >= SkipReason::Total);
        }
    }
}

/// A row inside its block.
pub struct Row<'a> {
    pub bytes: &'a [u8],
    /// Its offset in the block.
    pub start: usize,
    pub line: u64,
    /// As many cells as were asked for.
    pub cells: Cells<'a>,
    /// The whole block is ASCII.
    pub ascii: bool,
}

pub struct Scan<'t> {
    table: &'t Table,
    blocks: Mutex<Blocks>,
    tally: Mutex<Tally>,
}

impl<'t> Scan<'t> {
    pub(super) fn new(table: &'t Table, blocks: Blocks) -> Scan<'t> {
        let layout = &table.layout;
        let mut tally = Tally::default();
        let above = layout.header_line.unwrap_or(layout.data_start.1);
        for line in 1..above {
            let filled = layout.above.iter().any(|record| record.line == line);
            tally.skip(line, if filled { SkipReason::AboveHeader } else { SkipReason::Empty });
        }
        Scan { table, blocks: Mutex::new(blocks), tally: Mutex::new(tally) }
    }

    /// Takes the next block, unless the source has ended. Only this step is one worker at a time.
    pub fn read(&self, block: &mut Block) -> Result<bool> {
        self.blocks.lock().next(block).map_err(|fault| match fault {
            Fault::Io(error) => self.table.text.failure()(error),
            Fault::Line(line, fault) => Error::line(&self.table.name, line, fault),
        })
    }

    /// Visits the rows of a block, with their first `most_cells` cells.
    #[inline]
    pub fn rows(&self, block: &Block, most_cells: usize, mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
        self.check_text(block)?;
        let (dialect, header) = (self.table.dialect(), &self.table.layout.header.0[..]);
        let has_header = !header.is_empty() && self.table.columns.len() > 1;
        let mut footer = self.footer(block);
        let (mut tally, mut ends) = (Tally::default(), Vec::new());
        for Span { bytes: span, line } in block.spans() {
            let (start, bytes) = (span.start, &block.bytes()[span.clone()]);
            if !bytes.first().is_some_and(u8::is_ascii_alphanumeric) && self.is_empty(bytes) {
                tally.skip(line, SkipReason::Empty);
            } else if let Some((_, reason)) = footer.pop_if(|(first, _)| *first == line) {
                tally.skip(line, reason);
            } else if has_header && bytes.len() == header.len() && bytes == header {
                tally.skip(line, SkipReason::RepeatedHeader);
            } else {
                if block.marks.inner_breaks {
                    self.check_quotes(block, &span, line, &mut ends)?;
                }
                block.marks.cell_ends(start, span.end, most_cells, &mut ends);
                tally.rows += 1;
                visit(Row { bytes, start, line, cells: Cells::new(bytes, &ends, dialect), ascii: block.marks.ascii })?;
            }
        }
        self.tally.lock().merge(tally);
        Ok(())
    }

    /// Visits every remaining row on this thread, with all its cells.
    pub fn each_row(&self, crew: &crate::control::Crew, mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let mut block = Block::default();
        while self.read(&mut block)? {
            crew.check()?;
            self.rows(&block, usize::MAX, &mut visit)?;
        }
        Ok(())
    }

    pub fn tally(&self) -> Tally {
        self.tally.lock().clone()
    }

    fn check_text(&self, block: &Block) -> Result<()> {
        if block.marks.ascii {
            return Ok(());
        }
        match simdutf8::compat::from_utf8(block.bytes()) {
            Ok(_) => Ok(()),
            Err(_) if self.table.encoding.is_none() => Err(Error::Restart(Restart::Surprise)),
            Err(error) => {
                let line = block.first_line + block.marks.lines(0, error.valid_up_to());
                Err(Error::line(&self.table.name, line, LineFault::Undecodable(self.table.encoding_name())))
            }
        }
    }

    fn is_empty(&self, row: &[u8]) -> bool {
        let dialect = self.table.dialect();
        // The first bytes of the invisible characters are 0xC2 and 0xE1 to 0xEF.
        let shows = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, 0xC3..=0xE0 | 0xE4..=0xEE);
        row.is_empty() || (!row.iter().any(shows) && Splitter::default().split(row, dialect).used() == 0)
    }

    /// A quote that was left open is closed by the next one in the file, and takes rows with it.
    fn check_quotes(&self, block: &Block, span: &std::ops::Range<usize>, line: u64, ends: &mut Vec<u32>) -> Result<()> {
        if block.marks.lines(span.start, span.end) == 0 {
            return Ok(());
        }
        let dialect = self.table.dialect();
        block.marks.cell_ends(span.start, span.end, usize::MAX, ends);
        let cells = Cells::new(&block.bytes()[span.clone()], ends, dialect);
        let swallows = |raw: &[u8]| {
            let Some(line_end) = memchr::memchr2(b'\n', b'\r', raw) else { return false };
            let is_sound = matches!(raw.trim_ascii(), [b'"', inner @ .., b'"'] if inner.chunk_by(u8::eq).all(|run| run[0] != b'"' || run.len() % 2 == 0));
            !is_sound && (self.table.columns.len() == 1 || raw[line_end..].contains(&dialect.delimiter.byte()))
        };
        if (0..cells.count()).any(|column| swallows(cells.raw(column))) {
            return Err(Error::line(&self.table.name, line, LineFault::UnclosedQuote));
        }
        Ok(())
    }

    fn footer(&self, block: &Block) -> Vec<(u64, SkipReason)> {
        if !block.last || self.table.source.reading.keep_footer || self.table.columns.len() == 1 {
            return Vec::new();
        }
        let (layout, dialect) = (&self.table.layout, self.table.dialect());
        let from = Block::content_end(block.bytes(), dialect).saturating_sub(TAIL_BYTES);
        let tail: Vec<_> =
            sample::records(block, block.spans().filter(|span| span.bytes.start >= from), dialect).collect();
        layout.body.footer(&tail, &layout.header.1)
    }
}
