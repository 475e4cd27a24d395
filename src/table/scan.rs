//! One pass over a table's rows, shared by any number of workers.

use parking_lot::Mutex;
use serde::Serialize;

use crate::error::{Error, LineFault, Restart, Result};
use crate::format::delimited::blocks::{Block, Blocks, Fault, Row, TAIL_BYTES};
use crate::reading::sample;
use crate::table::Table;

/// Past this many, skipped lines are only counted.
const MOST_LISTED: usize = 1000;

/// The bytes that start a letter or digit. No row that holds one is empty.
const STARTS_CONTENT: [bool; 256] = {
    let (mut starts, mut byte) = ([false; 256], 0);
    while byte < 256 {
        // The invisible characters start with 0xC2, 0xE1 to 0xE3, or 0xEF.
        starts[byte] =
            (byte as u8).is_ascii_alphanumeric() || matches!(byte, 0xC3..=0xE0 | 0xE4..=0xEE);
        byte += 1;
    }
    starts
};

#[inline(always)]
fn starts_with_letter(row: &[u8]) -> bool {
    row.get(usize::from(row.starts_with(b"\"")))
        .is_some_and(|byte| *byte >= b'A' && *byte != b'|')
}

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
    /// Part of another table in the same file.
    OtherTable,
    /// A total or balance below some rows.
    Total,
    /// Prose below the table.
    Note,
}

impl From<SkipReason> for &'static str {
    fn from(reason: SkipReason) -> &'static str {
        [
            "above the header",
            "empty",
            "repeats the header",
            "another table",
            "a total",
            "a note below the table",
        ][reason as usize]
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
pub struct LineCounts {
    pub rows: u64,
    pub skipped_count: u64,
    /// The first skipped lines.
    pub skipped: Vec<Skipped>,
}

impl LineCounts {
    fn skip(&mut self, line: u64, reason: SkipReason) {
        self.skipped_count += 1;
        if self.skipped.len() < MOST_LISTED {
            self.skipped.push(Skipped { line, reason });
        }
    }

    fn merge(&mut self, other: LineCounts) {
        self.rows += other.rows;
        self.skipped_count += other.skipped_count;
        if !other.skipped.is_empty() {
            self.skipped.extend(other.skipped);
            self.skipped.sort();

            self.skipped.truncate(MOST_LISTED);
        }
    }
}

pub struct Scan<'t> {
    table: &'t Table,
    blocks: Mutex<Blocks>,
    tally: Mutex<LineCounts>,
}

impl<'t> Scan<'t> {
    pub(crate) fn new(table: &'t Table, blocks: Blocks) -> Scan<'t> {
        let layout = &table.layout;
        let mut tally = LineCounts::default();
        let above = layout.header_line.unwrap_or(layout.data_start.1);
        for line in 1..above {
            let filled = layout.above.iter().any(|record| record.line == line);
            tally.skip(
                line,
                if filled {
                    SkipReason::AboveHeader
                } else {
                    SkipReason::Empty
                },
            );
        }
        Scan {
            table,
            blocks: Mutex::new(blocks),
            tally: Mutex::new(tally),
        }
    }

    /// Takes the next block, unless the source has ended. Only this step is one worker at a time.
    pub fn read(&self, block: &mut Block) -> Result<bool> {
        let more = self
            .blocks
            .lock()
            .next(block)
            .map_err(|fault| match fault {
                Fault::Io(error) => self.table.text.failure()(error),
                Fault::Line(line, fault) => Error::line(&self.table.name, line, fault),
            })?;
        if more {
            block.find_rows();
        }
        Ok(more)
    }

    /// Visits the data rows of a block, and accounts for its other records.
    #[inline(always)]
    pub fn rows(&self, block: &Block, mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
        self.rows_with(
            block,
            &mut (),
            None::<fn(&mut (), Row) -> bool>,
            |(), row| visit(row),
        )
    }

    /// `quick` gets most rows first, and leaves to `visit` those that it refuses.
    #[inline(always)]
    pub fn rows_with<S>(
        &self,
        block: &Block,
        state: &mut S,
        quick: Option<impl Fn(&mut S, Row) -> bool>,
        mut visit: impl FnMut(&mut S, Row) -> Result<()>,
    ) -> Result<()> {
        self.check_text(block)?;
        let header_bytes = if self.table.columns.len() > 1 {
            self.table.header().len()
        } else {
            0
        };
        let (mut footer, mut tally, mut rows) = (self.footer(block), LineCounts::default(), 0);
        let (has_subtotals, checks_all) = (
            self.table.layout.body.starts_with_digits,
            block.last || self.table.layout.second_table.is_some(),
        );
        if block.marks.inner_breaks {
            let has_break =
                |row: &Row| block.marks.lines(row.start, row.start + row.bytes.len()) > 0;
            block
                .rows(self.table.row_format())
                .filter(has_break)
                .try_for_each(|row| self.check_quotes(row))?;
        }
        let may_be_other = move |row: &[u8]| {
            // Every export that quotes its cells starts each row with a quote.
            let shows = |at: usize| {
                row.get(at)
                    .is_some_and(|byte| STARTS_CONTENT[usize::from(*byte)])
            };
            !(shows(0) || shows(1))
                || row.len() == header_bytes
                || (has_subtotals && starts_with_letter(row))
        };
        let (mut all, quick) = (
            block.rows(self.table.row_format()),
            quick.filter(|_| !checks_all),
        );
        loop {
            if let Some(quick) = &quick {
                rows += all.take_quickly(
                    #[inline(always)]
                    |row| !may_be_other(row.bytes) && quick(state, row),
                );
            }
            let Some(row) = all.next() else { break };
            if (may_be_other(row.bytes) || checks_all)
                && let Some(reason) = self.reason_to_skip(row, &mut footer)?
            {
                tally.skip(row.line, reason);
            } else {
                rows += 1;
                visit(state, row)?;
            }
        }
        self.tally.lock().merge(LineCounts { rows, ..tally });
        Ok(())
    }

    #[inline(never)]
    fn reason_to_skip(
        &self,
        row: Row,
        footer: &mut Vec<(u64, SkipReason)>,
    ) -> Result<Option<SkipReason>> {
        let layout = &self.table.layout;
        if !row
            .bytes
            .iter()
            .any(|byte| STARTS_CONTENT[usize::from(*byte)])
            && row.cells.used() == 0
        {
            return Ok(Some(SkipReason::Empty));
        }
        if layout.second_table.is_some_and(|line| row.line >= line) {
            return Ok(Some(SkipReason::OtherTable));
        }
        if let Some((_, reason)) = footer.pop_if(|(first, _)| *first == row.line) {
            return Ok(Some(reason));
        }
        // Both a header and a subtotal start with a word, and a header holds no more digits than the first.
        let digits = |bytes: &[u8]| bytes.iter().filter(|byte| byte.is_ascii_digit()).count();
        let may_be_header = row.bytes.len() == layout.header.0.len()
            && digits(row.bytes) == digits(&layout.header.0);
        let has_gap = || {
            (0..self.table.columns.len())
                .any(|column| crate::value::text::is_nothing(&row.cells.value(column)))
        };
        let may_be_subtotal =
            layout.body.starts_with_digits && starts_with_letter(row.bytes) && has_gap();
        if self.table.columns.len() == 1 || !(may_be_header || may_be_subtotal) {
            return Ok(None);
        }
        let Some(record) = sample::records([row].into_iter()).next() else {
            return Ok(None);
        };
        let is_named = |cell: &String| {
            layout
                .header
                .1
                .iter()
                .any(|name| name.eq_ignore_ascii_case(cell))
        };
        match may_be_header && record.cells.iter().all(is_named) {
            true if row.bytes.eq_ignore_ascii_case(&layout.header.0) => {
                Ok(Some(SkipReason::RepeatedHeader))
            }
            true => Err(Error::line(
                &self.table.name,
                row.line,
                LineFault::SecondTable,
            )),
            false => Ok(
                (!self.table.reading.keep_footer && layout.body.is_subtotal(&record))
                    .then_some(SkipReason::Total),
            ),
        }
    }

    /// Visits every remaining row on this thread.
    pub fn each_row(
        &self,
        pool: &crate::workers::WorkerPool,
        mut visit: impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        let mut block = Block::default();
        while self.read(&mut block)? {
            pool.check()?;
            self.rows(&block, &mut visit)?;
        }
        Ok(())
    }

    pub fn line_counts(&self) -> LineCounts {
        self.tally.lock().clone()
    }

    fn check_text(&self, block: &Block) -> Result<()> {
        if block.is_utf8 {
            return Ok(());
        }
        match simdutf8::compat::from_utf8(block.bytes()) {
            Ok(_) => Ok(()),
            Err(_) if self.table.encoding.is_none() => Err(Error::Restart(Restart::Surprise)),
            Err(error) => {
                let line = block.first_line + block.marks.lines(0, error.valid_up_to());
                Err(Error::line(
                    &self.table.name,
                    line,
                    LineFault::Undecodable(self.table.encoding_name()),
                ))
            }
        }
    }

    /// A quote that was left open is closed by the next one in the file, and takes rows with it.
    fn check_quotes(&self, Row { cells, line, .. }: Row) -> Result<()> {
        let row_format = self.table.row_format();
        let swallows = |raw: &[u8]| {
            let Some(line_end) = memchr::memchr2(b'\n', b'\r', raw) else {
                return false;
            };
            let is_sound = matches!(raw.trim_ascii(), [b'"', inner @ .., b'"'] if inner.chunk_by(u8::eq).all(|run| run[0] != b'"' || run.len() % 2 == 0));
            !is_sound
                && (self.table.columns.len() == 1
                    || raw[line_end..].contains(&row_format.delimiter.byte()))
        };
        if (0..cells.count()).any(|column| swallows(cells.raw(column))) {
            return Err(Error::line(
                &self.table.name,
                line,
                LineFault::UnclosedQuote,
            ));
        }
        Ok(())
    }

    fn footer(&self, block: &Block) -> Vec<(u64, SkipReason)> {
        if !block.last || self.table.reading.keep_footer || self.table.columns.len() == 1 {
            return Vec::new();
        }
        let (layout, row_format) = (&self.table.layout, self.table.row_format());
        let from = Block::content_end(block.bytes(), row_format).saturating_sub(TAIL_BYTES);
        let tail: Vec<_> =
            sample::records(block.rows(row_format).filter(|row| row.start >= from)).collect();
        layout.body.footer(&tail, &layout.header.1)
    }
}
