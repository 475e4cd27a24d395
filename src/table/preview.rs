//! The start of a source, or the lines that it skips, for the window to show.

use std::collections::{HashMap, VecDeque};

use super::{Inspection, Table};
use crate::error::Result;
use crate::format::{Block, BlockSizes, SAMPLE_BYTES};
use crate::reading::{Reading, SkipReason, Skipped};
use crate::workers::WorkerPool;

/// Of more skipped lines than twice this, only the first and the last are listed, to bound memory.
const MOST_SKIPPED_AT_EACH_END: usize = 2500;

/// Some lines of a source, as they are read: its first ones, or those that are skipped.
#[derive(Debug, Clone)]
pub struct Preview {
    /// How it is read. This has no sums, and unless `complete` its counts cover only the start.
    pub inspection: Inspection,
    /// The whole source was read.
    pub complete: bool,
    /// The source's size.
    pub bytes: u64,
    /// The records in order, without the header.
    pub lines: Vec<PreviewLine>,
    /// Its lines are a file's own, so that the user can say which of them are rows.
    pub takes_choices: bool,
}

impl Preview {
    /// Returns a column's trimmed cells in all rows, the dropped ones too, before the steps or
    /// after.
    pub fn cells_of(&self, column: usize, is_as_read: bool) -> impl Iterator<Item = &str> {
        let lines = self.lines.iter();
        let rows = lines.filter(|line| matches!(line.skipped, None | Some(SkipReason::Dropped)));
        rows.map(move |line| {
            let cells = line
                .cells_as_read
                .as_ref()
                .filter(|_| is_as_read)
                .unwrap_or(&line.cells);
            cells.get(column).map_or("", |cell| cell.trim())
        })
    }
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
    /// Its cells before any step, if a step has seen it.
    cells_as_read: Option<Vec<String>>,
}

impl PreviewLine {
    /// Returns what [`Reading::rows`](crate::Reading::rows) and its opposite know this line by.
    pub fn content(&self) -> String {
        crate::reading::content_of(self.cells_as_read.as_ref().unwrap_or(&self.cells))
    }

    /// Makes it a row if it is skipped, and the reverse. If an earlier choice made it what it is,
    /// that choice is forgotten instead.
    pub fn toggle_in(&self, reading: &mut Reading) {
        let (earlier, wanted) = match self.skipped {
            None | Some(SkipReason::Dropped) => (&mut reading.rows, &mut reading.not_rows),
            Some(_) => (&mut reading.not_rows, &mut reading.rows),
        };
        let content = self.content();
        if earlier.contains(&content) {
            earlier.retain(|chosen| *chosen != content);
        } else if !wanted.contains(&content) {
            wanted.push(content);
        }
    }
}

/// Reads the start of an opened source. Its steps must not have gone beyond that start.
pub(crate) fn preview(table: &Table, pool: &WorkerPool) -> Result<Preview> {
    let mut preview = preview_as_read(table.as_read(), pool)?;
    if table.traces().is_none() {
        return Ok(preview);
    }
    let mut prepared_cells = HashMap::new();
    let scan = table.scan_quietly(pool)?;
    scan.each_row(pool, |row| {
        prepared_cells.insert(row.line, row.cells.texts());
        Ok(())
    })?;
    for line in preview
        .lines
        .iter_mut()
        .filter(|line| line.skipped.is_none())
    {
        match prepared_cells.remove(&line.line) {
            Some(cells) => line.cells_as_read = Some(std::mem::replace(&mut line.cells, cells)),
            None => line.skipped = Some(SkipReason::Dropped),
        }
    }
    preview.inspection = Inspection::of(table, scan.summary());
    Ok(preview)
}

fn preview_as_read(table: &Table, pool: &WorkerPool) -> Result<Preview> {
    let scan = table.scan_start(pool)?;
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
        takes_choices: !table.layout.is_declared,
    })
}

/// Reads a whole source, and keeps only the lines that are skipped or that the user has made rows.
/// Empty lines are left out.
pub(crate) fn preview_skipped(table: &Table, pool: &WorkerPool) -> Result<Preview> {
    let mut table = table.as_read().clone();
    table.examine_all_rows(pool)?;
    pool.control
        .begin("Finding skipped lines", table.bytes(), 0.0..1.0);
    let scan = table.scan(pool)?;
    let header_line = table.layout.header.as_ref().map(|header| header.line);
    let chosen_rows = &table.source.reading.rows;
    let is_listed = |line: &PreviewLine| match line.skipped {
        Some(reason) => reason != SkipReason::Empty && Some(line.line) != header_line,
        None => chosen_rows.contains(&line.content()),
    };

    let mut lines = VecDeque::from(lines_above(&table, &scan.summary().skipped, pool)?);
    lines.retain(is_listed);
    scan.each_batch(pool, |batch| {
        if batch.skipped().is_empty() && chosen_rows.is_empty() {
            return Ok(());
        }
        for line in lines_of(batch.block(), batch.skipped()).filter(is_listed) {
            if lines.len() >= 2 * MOST_SKIPPED_AT_EACH_END {
                lines.remove(MOST_SKIPPED_AT_EACH_END);
            }
            lines.push_back(line);
        }
        Ok(())
    })?;
    Ok(Preview {
        inspection: Inspection::of(&table, scan.summary()),
        complete: true,
        bytes: table.stored_bytes(),
        lines: lines.into(),
        takes_choices: !table.layout.is_declared,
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
    if table_line <= 1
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
            cells_as_read: None,
            skipped: position.ok().map(|position| skipped[position].reason),
        }
    })
}
