//! Reads JSON Lines on all workers.
//!
//! Columns must come in the order in which their fields first appear, however many workers there
//! are. So workers only read the fields. One that meets a new field stops them all, and the blocks
//! that they could not finish are then gone through in order, by one.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use super::fields::Fields;
use super::row::DocumentCells;
use super::value::without_nan;
use super::whole::contents_of;
use crate::error::{Error, LineFault, Result};
use crate::format::{
    Block, BlockFault, BlockSizes, Choices, Contents, Dialect, PieceWriter, Text, TypedLines,
    TypedRow,
};
use crate::workers::WorkerPool;

pub fn read(text: &Text, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    let sizes = BlockSizes {
        block_bytes: pool.block_bytes(),
        most_record_bytes: pool.record_limit(),
    };
    let progress = Some(pool.control.clone());
    let blocks = Mutex::new(text.blocks(Dialect::LIST, 0, 1, sizes, progress)?);
    let next_block = |block: &mut Block| {
        pool.check()?;
        blocks.lock().next(block).map_err(|fault| match fault {
            BlockFault::Io(error) => text.input().read_error(error),
            BlockFault::Line(line, fault) => Error::line(choices.name, line, fault),
        })
    };
    let converter = Converter {
        text,
        name: choices.name,
        out: PieceWriter::new(pool),
        piece_bytes: 2 * pool.block_bytes(),
    };

    let mut fields = Fields::only(choices.only_columns);
    loop {
        let is_stopped = AtomicBool::new(false);
        let unfinished = pool.each(|_| {
            let mut block = Block::default();
            let mut lines = TypedLines::default();
            while !is_stopped.load(Relaxed) && next_block(&mut block)? {
                block.find_cells();
                let known = Knowledge::Fixed(&fields);
                if let Some(line) =
                    converter.convert(&block, block.first_line, known, &mut lines)?
                {
                    is_stopped.store(true, Relaxed);
                    return Ok(Some((block, line)));
                }
            }
            Ok(None)
        })?;
        let mut unfinished: Vec<_> = unfinished.into_iter().flatten().collect();
        if unfinished.is_empty() && !fields.has_all_wanted() {
            // The name is a position, or a mistake whose message lists all columns.
            let only_columns = &[];
            return read(
                text,
                &Choices {
                    only_columns,
                    ..*choices
                },
                pool,
            );
        }
        if unfinished.is_empty() {
            let rows = converter.out.finish(&text.input().path)?;
            return Ok(contents_of(rows, fields));
        }
        unfinished.sort_by_key(|(_, line)| *line);
        for (block, line) in unfinished {
            let known = Knowledge::Growing(&mut fields);
            converter.convert(&block, line, known, &mut TypedLines::default())?;
        }
    }
}

enum Knowledge<'f> {
    Fixed(&'f Fields),
    Growing(&'f mut Fields),
}

struct Converter<'a> {
    text: &'a Text,
    name: &'a str,
    out: PieceWriter<'a>,
    /// Among many columns, the rows of a block are far larger than its documents.
    piece_bytes: usize,
}

impl Converter<'_> {
    /// Writes a block's rows from `first_line` on. With fixed fields it stops at a document that
    /// does not fit them, and returns its line.
    fn convert(
        &self,
        block: &Block,
        first_line: u64,
        mut known: Knowledge,
        lines: &mut TypedLines,
    ) -> Result<Option<u64>> {
        let Ok(text) = simdutf8::basic::from_utf8(block.bytes()) else {
            let line = block.undecodable_line().unwrap_or(first_line);
            return Err(Error::line(
                self.name,
                line,
                LineFault::Undecodable(self.text.encoding_name()),
            ));
        };
        let mut cells = DocumentCells::default();
        let mut row = TypedRow::default();
        let mut stop = None;
        for record in block.rows().filter(|record| record.line >= first_line) {
            let document = &text[record.start..record.start + record.bytes.len()];
            if record.bytes.trim_ascii().is_empty() {
                lines.push_gap();
                continue;
            }
            match &mut known {
                Knowledge::Fixed(fields) if !cells.write(document, fields, &mut row) => {
                    let is_written = without_nan(document).is_some_and(|repaired| {
                        DocumentCells::default().write(&repaired, fields, &mut row)
                    });
                    if !is_written {
                        stop = Some(record.line);
                        break;
                    }
                }
                Knowledge::Fixed(_) => {}
                Knowledge::Growing(fields) => cells
                    .learn_and_write(document, fields, &mut row)
                    .or_else(|fault| {
                        let repaired = without_nan(document).ok_or(fault)?;
                        DocumentCells::default().learn_and_write(&repaired, fields, &mut row)
                    })
                    .map_err(|fault| Error::line(self.name, record.line, fault))?,
            }
            lines.push_row(row.bytes());
            if lines.bytes().len() > self.piece_bytes {
                self.out.write((0, block.sequence), lines)?;
            }
        }
        self.out.write((0, block.sequence), lines)?;
        Ok(stop)
    }
}
