//! The start of a source as it is read, for the window to show.

use super::scan::Stage;
use super::{Inspection, Table};
use crate::error::Result;
use crate::format::{Block, BlockSizes, SAMPLE_BYTES};
use crate::reading::{SkipReason, Skipped};
use crate::workers::WorkerPool;

/// The start of a source, as it is read.
#[derive(Debug, Clone)]
pub struct Preview {
    /// How it is read. This has no sums, and unless `complete` its counts cover only the start.
    pub inspection: Inspection,
    /// The whole source was read.
    pub complete: bool,
    /// The source's size.
    pub bytes: u64,
    /// The records from line 1 on, without the header.
    pub lines: Vec<PreviewLine>,
}

/// One record of a [`Preview`].
#[derive(Debug, Clone)]
pub struct PreviewLine {
    /// The line's number, from 1.
    pub line: u64,
    /// Its cells, as written.
    pub cells: Vec<String>,
    /// Why it is not a row, if it is not.
    pub skipped: Option<SkipReason>,
}

impl PreviewLine {
    /// Returns what [`Reading::rows`](crate::Reading::rows) and its opposite know this line by.
    pub fn content(&self) -> String {
        crate::reading::content_of(&self.cells)
    }
}

/// Reads the start of an opened source.
pub(crate) fn preview(table: &Table, pool: &WorkerPool) -> Result<Preview> {
    let scan = table.scan_at(Stage::Previewing, SAMPLE_BYTES, None, pool)?;
    let mut block = Block::default();
    scan.next_batch(&mut block)?;
    let read = scan.summary();

    let mut lines = lines_above(table, &read.skipped, pool)?;
    let header_line = table.layout.header.as_ref().map(|header| header.line);
    lines.extend(lines_of(&block, &read.skipped).filter(|line| Some(line.line) != header_line));
    Ok(Preview {
        inspection: Inspection::of(table, read),
        complete: block.is_last,
        bytes: table.stored_bytes(),
        lines,
    })
}

/// Returns the titles and empty lines above the table, which a scan passes over.
fn lines_above(table: &Table, skipped: &[Skipped], pool: &WorkerPool) -> Result<Vec<PreviewLine>> {
    let layout = &table.layout;
    let table_line = layout.table_line();
    let sizes = BlockSizes {
        block_bytes: layout.data_offset + SAMPLE_BYTES,
        most_record_bytes: pool.record_limit(),
    };
    let mut block = Block::default();
    // A fault further down is for the run to report.
    if table_line == 1
        || layout.is_scanned_from_top
        || table.blocks(0, 1, sizes, None)?.next(&mut block).is_err()
    {
        return Ok(Vec::new());
    }
    block.find_cells();
    Ok(lines_of(&block, skipped)
        .take_while(|line| line.line < table_line)
        .collect())
}

fn lines_of(block: &Block, skipped: &[Skipped]) -> impl Iterator<Item = PreviewLine> {
    block.rows().map(|row| {
        let position = skipped.binary_search_by_key(&row.line, |skipped| skipped.line);
        PreviewLine {
            line: row.line,
            cells: row.cells.texts(),
            skipped: position.ok().map(|position| skipped[position].reason),
        }
    })
}
