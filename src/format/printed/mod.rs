//! A query's result as psql, mysql, sqlite or duckdb print it, read as the table that it shows.
//!
//! Each line becomes one typed row, so that lines keep their numbers. Borders, headers, prompts
//! and row counts become empty rows.

mod frame;
mod lines;

use encoding_rs::UTF_8;

use super::{
    Block, BlockFault, BlockSizes, CellType, Contents, DeclaredLayout, Dialect, Records, Text,
    TypedRow, TypedRowsWriter,
};
use crate::error::{Error, LineFault, Result};
use crate::value::words::{counted, grouped};
use crate::workers::WorkerPool;
use frame::Frame;
pub use frame::Strictness;
pub use lines::stated_rows;
use lines::{is_chatter, is_rule};

/// A printed result that has been read.
pub struct PrintedTable {
    pub contents: Contents,
    /// A sentence on how the print shows that it is not the whole result.
    pub shortfall: Option<String>,
}

/// Reads a text as a printed result, or returns `None` if it does not start like one.
pub fn read(
    text: &Text,
    name: &str,
    strictness: Strictness,
    pool: &WorkerPool,
) -> Result<Option<PrintedTable>> {
    let start = text.start(pool)?;
    let Some(frame) = Frame::find(&String::from_utf8_lossy(&start.bytes), strictness) else {
        return Ok(None);
    };
    let layout = match &frame.names[..] {
        [] if frame.column_count() == 1 => DeclaredLayout::List { name: None },
        [] => DeclaredLayout::Unknown,
        [only] => DeclaredLayout::List {
            name: Some(only.clone()),
        },
        names => DeclaredLayout::Columns(names.to_vec()),
    };
    // Declared names count as the first line.
    let first_line = if frame.names.len() > 1 { 2 } else { 1 };

    let mut reader = Reader::new(frame);
    let mut out = TypedRowsWriter::new(pool);
    let mut row = TypedRow::default();
    each_line(text, name, pool, |number, line| {
        row.clear();
        if let Err(fault) = reader.take_line(number, line, &mut row) {
            return Err(Error::line(name, number, fault));
        }
        if number >= first_line {
            out.push(row.bytes())?;
        }
        Ok(())
    })?;
    let contents = Contents::new(Records::Typed(out.finish(&text.input().path)?), layout);
    Ok(Some(PrintedTable {
        contents,
        shortfall: reader.finish(),
    }))
}

fn each_line(
    text: &Text,
    name: &str,
    pool: &WorkerPool,
    mut visit: impl FnMut(u64, &str) -> Result<()>,
) -> Result<()> {
    let mut text = text.clone();
    if text.known_encoding().is_none() {
        text.detect_encoding()?;
    }
    let encoding = text.known_encoding().unwrap_or(UTF_8).name();
    let sizes = BlockSizes {
        block_bytes: pool.block_bytes(),
        most_record_bytes: pool.record_limit(),
    };
    let to_error = |fault| match fault {
        BlockFault::Io(error) => text.input().read_error(error),
        BlockFault::Line(line, fault) => Error::line(name, line, fault),
    };
    let mut blocks = text.blocks(Dialect::LIST, 0, 1, sizes, None)?;
    let mut block = Block::default();
    while blocks.next(&mut block).map_err(to_error)? {
        block.find_cells();
        for row in block.rows() {
            let Ok(line) = str::from_utf8(row.bytes) else {
                return Err(Error::line(
                    name,
                    row.line,
                    LineFault::Undecodable(encoding),
                ));
            };
            visit(row.line, line)?;
        }
    }
    Ok(())
}

/// Follows a print from line to line. It may hold several results under the same header.
struct Reader {
    frame: Frame,
    /// The rows since the last stated count.
    rows: u64,
    /// The line above was a rule, or a part of the footer that duckdb prints below one.
    is_below_rule: bool,
    /// A further result has begun, and the rule below its header has not come yet.
    is_in_header: bool,
    /// A row has come since the last rule.
    is_open: bool,
    shortfall: Option<String>,
}

impl Reader {
    fn new(frame: Frame) -> Reader {
        Reader {
            frame,
            rows: 0,
            is_below_rule: false,
            is_in_header: false,
            is_open: false,
            shortfall: None,
        }
    }

    /// Puts the line's cells into `row`, if it is a row.
    fn take_line(&mut self, number: u64, line: &str, row: &mut TypedRow) -> Result<(), LineFault> {
        if number <= self.frame.head_lines || line.trim().is_empty() {
            return Ok(());
        }
        if self.frame.is_own_rule(line) {
            self.is_below_rule = true;
            self.is_in_header = false;
            self.is_open = false;
            return Ok(());
        }
        if self.is_in_header || self.take_footer(number, line) {
            return Ok(());
        }
        let may_be_header = self.is_below_rule || self.rows == 0;
        self.is_below_rule = false;

        let cells = self.frame.cells(line)?;
        if may_be_header && cells == self.frame.names {
            self.is_in_header = true;
            return Ok(());
        }
        // duckdb prints dots for the rows that it leaves out, and then says how many there were.
        if cells.iter().all(|cell| *cell == "·") {
            return Ok(());
        }
        if self.frame.cuts_cells && cells.iter().any(|cell| cell.ends_with('…')) {
            self.note(format!("A cell on line {number} is printed cut short."));
        }
        for cell in cells {
            row.push(CellType::Undeclared, cell.as_bytes());
        }
        // A line that somebody has added below the table is an entry, but none that was counted.
        if self.frame.is_inside(line) && !self.frame.goes_on_below(line) {
            self.rows += 1;
            self.is_open = true;
        }
        Ok(())
    }

    /// Returns whether the line is a row count or a prompt, and checks the count.
    fn take_footer(&mut self, number: u64, line: &str) -> bool {
        let is_inside = self.frame.is_inside(line) && self.frame.has_margin();
        let is_in_box_footer = self.is_below_rule && line.contains('│');
        let is_below_box = self.frame.is_boxed && !is_inside;
        if is_inside && !is_in_box_footer {
            return false;
        }
        let words = line.trim().trim_matches('│').trim();
        let Some(stated) = stated_rows(words) else {
            let is_rest_of_count = words.ends_with(" shown)") || words.ends_with(" columns");
            return ((is_inside || is_below_box) && is_rest_of_count)
                || (!is_inside && (is_chatter(words) || (is_below_box && is_rule(words))));
        };
        if stated != self.rows {
            self.note(format!(
                "Line {number} counts {}, but the table above it has {}.",
                counted(stated, "row"),
                grouped(self.rows)
            ));
        }
        self.rows = 0;
        true
    }

    fn note(&mut self, shortfall: String) {
        self.shortfall.get_or_insert(shortfall);
    }

    fn finish(mut self) -> Option<String> {
        if self.is_open && self.frame.has_top_border {
            self.note("The table has no bottom border, so it seems to be cut short.".into());
        }
        self.shortfall
    }
}
