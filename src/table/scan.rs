//! One pass over a table's rows, which any number of workers can share.

use encoding_rs::UTF_8;
use parking_lot::Mutex;

use super::{Batch, Origin, SourceSummary, Table};
use crate::control::Control;
use crate::error::{Error, LineFault, Result};
use crate::format::delimited::blocks::TextBlocks;
use crate::format::{
    Block, BlockFault, BlockSizes, Records, Row, RowFormat, SAMPLE_BYTES, TypedBlocks,
};
use crate::reading::{Scrutiny, SkipReason, Skipped, SortedLines};
use crate::workers::WorkerPool;

/// Gives a table's rows batch by batch, and accounts for every record on the way.
pub struct Scan<'t> {
    table: &'t Table,
    stage: Stage,
    blocks: Mutex<Blocks>,
    summary: Mutex<SourceSummary>,
}

/// What a scan is for, which decides what it does with lines that may be totals.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// It gives them as rows, marked as odd.
    Examining,
    /// It skips those that have been judged so far.
    Previewing,
    /// It does the same, and is surprised by any that has not been judged.
    Running,
}

/// The blocks of either kind of records.
pub(super) enum Blocks {
    Text(TextBlocks),
    Typed(TypedBlocks),
}

impl Blocks {
    pub fn next(&mut self, block: &mut Block) -> Result<bool, BlockFault> {
        match self {
            Blocks::Text(blocks) => blocks.next(block),
            Blocks::Typed(blocks) => blocks.next(block),
        }
    }
}

impl Table {
    /// Starts a pass over the rows, which advances the job's progress by [`Table::bytes`].
    pub fn scan(&self, pool: &WorkerPool) -> Result<Scan<'_>> {
        self.scan_at(
            Stage::Running,
            pool.block_bytes(),
            Some(pool.control.clone()),
            pool,
        )
    }

    /// Starts a pass whose first batch is the start that the table was judged by.
    pub fn scan_start(&self, pool: &WorkerPool) -> Result<Scan<'_>> {
        self.scan_at(Stage::Previewing, SAMPLE_BYTES, None, pool)
    }

    /// Starts a pass that makes no progress.
    pub fn scan_quietly(&self, pool: &WorkerPool) -> Result<Scan<'_>> {
        self.scan_at(Stage::Running, pool.block_bytes(), None, pool)
    }

    pub(super) fn scan_at(
        &self,
        stage: Stage,
        block_bytes: usize,
        progress: Option<Control>,
        pool: &WorkerPool,
    ) -> Result<Scan<'_>> {
        let sizes = BlockSizes {
            block_bytes,
            most_record_bytes: pool.record_limit(),
        };
        self.scan_in_sizes(stage, sizes, progress)
    }

    pub(super) fn scan_in_sizes(
        &self,
        stage: Stage,
        sizes: BlockSizes,
        progress: Option<Control>,
    ) -> Result<Scan<'_>> {
        let mut summary = SourceSummary::of(self);
        if let Origin::Folder { pending, .. } = &self.origin {
            summary.add_skipped(pending);
        }
        let of_steps = self.prepared.as_ref().map(|prepared| &prepared.read);
        let blocks = if let Some(read) = of_steps.or(self.parts().map(|parts| &parts.read)) {
            summary.skipped.clone_from(&read.skipped);
            summary.skipped_lines = read.skipped_lines;
            self.blocks(0, 1, sizes, progress)?
        } else if self.layout.is_scanned_from_top {
            self.blocks(0, 1, sizes, progress)?
        } else {
            summary.add_skipped(&self.skipped_above());
            self.blocks(
                self.layout.data_offset,
                self.layout.data_line,
                sizes,
                progress,
            )?
        };
        Ok(Scan {
            table: self,
            stage,
            blocks: Mutex::new(blocks),
            summary: Mutex::new(summary),
        })
    }

    /// Starts to read at the record that has this byte offset, and is on `first_line`.
    pub(super) fn blocks(
        &self,
        offset: usize,
        first_line: u64,
        sizes: BlockSizes,
        progress: Option<Control>,
    ) -> Result<Blocks> {
        match (&self.records, self.row_format()) {
            (Records::Text(text), RowFormat::Delimited(dialect)) => text
                .blocks(dialect, offset, first_line, sizes, progress)
                .map(Blocks::Text),
            (Records::Typed(rows), _) => rows
                .blocks(offset, first_line, sizes, progress)
                .map(Blocks::Typed),
            (Records::Text(_), RowFormat::Typed) => unreachable!("text always has a dialect"),
        }
    }

    /// Returns the name of its encoding. Typed rows and plain ASCII count as UTF-8.
    pub(super) fn encoding_name(&self) -> &'static str {
        match &self.as_read().records {
            Records::Text(text) => text.encoding_name(),
            Records::Typed(_) => self
                .parts()
                .map_or(UTF_8.name(), |parts| parts.encoding_name),
        }
    }

    /// Returns the lines above the header, or above the first row if there is none.
    fn skipped_above(&self) -> Vec<Skipped> {
        let layout = &self.layout;
        let table_line = layout.table_line();
        let mut records = layout.above.iter().peekable();
        let mut skipped = Vec::new();
        for line in 1..table_line {
            let reason = match records.next_if(|record| record.line == line) {
                Some(_) => SkipReason::AboveHeader,
                None => SkipReason::Empty,
            };
            skipped.push(Skipped { line, reason });
        }
        if layout.is_header_guessed {
            skipped.push(Skipped {
                line: table_line,
                reason: SkipReason::GuessedHeader,
            });
        }
        skipped
    }
}

impl<'t> Scan<'t> {
    pub fn table(&self) -> &'t Table {
        self.table
    }

    /// Reads the next rows into `block`, and returns them unless the table has ended.
    pub fn next_batch<'b>(&self, block: &'b mut Block) -> Result<Option<Batch<'b>>> {
        if self.read(block)? {
            self.batch(block).map(Some)
        } else {
            Ok(None)
        }
    }

    /// Does the first half of [`Scan::next_batch`], for a caller that shares the blocks out itself.
    pub fn read(&self, block: &mut Block) -> Result<bool> {
        // Only this step is one worker at a time.
        let has_block = self
            .blocks
            .lock()
            .next(block)
            .map_err(|fault| match fault {
                BlockFault::Io(error) => self.table.records.input().read_error(error),
                BlockFault::Line(line, fault) => self.table.places().fault_on_line(line, fault),
            })?;
        if has_block {
            block.find_cells();
        }
        Ok(has_block)
    }

    /// Does the second half: it checks a block that has been read, and accounts for its records.
    pub fn batch<'b>(&self, block: &'b Block) -> Result<Batch<'b>> {
        if let Some(line) = block.undecodable_line() {
            return Err(self.undecodable(line));
        }
        let table = self.table;
        let scrutiny = match self.stage {
            Stage::Examining => Scrutiny::Close,
            Stage::Running if !table.is_fully_examined => Scrutiny::Glance,
            Stage::Running | Stage::Previewing => Scrutiny::None,
        };
        let lines = table.layout.sort_out(block, scrutiny);
        let mut lines = lines.map_err(|bad| table.places().fault_on_line(bad.line, bad.fault))?;
        if self.stage != Stage::Examining {
            if !lines.odd.is_empty() {
                return Err(table.surprise.of_value());
            }
            if !table.layout.is_keep_list {
                lines.skipped.extend(table.odd_lines.skipped_in(block));
                lines.skipped.sort();
            }
        }
        self.account_for(&lines);
        let batch = Batch::new(block, lines.skipped, lines.odd);
        table.check_ids(&batch)?;
        Ok(batch)
    }

    /// Visits batches on this thread until the table ends.
    pub fn each_batch(
        &self,
        pool: &WorkerPool,
        mut visit: impl FnMut(&Batch) -> Result<()>,
    ) -> Result<()> {
        let mut block = Block::default();
        while let Some(batch) = self.next_batch(&mut block)? {
            pool.check()?;
            visit(&batch)?;
        }
        Ok(())
    }

    /// Visits rows on this thread until the table ends.
    pub fn each_row(
        &self,
        pool: &WorkerPool,
        mut visit: impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        self.each_batch(pool, |batch| batch.rows().try_for_each(&mut visit))
    }

    /// Returns what has been read so far.
    pub fn summary(&self) -> SourceSummary {
        self.summary.lock().clone()
    }

    fn account_for(&self, lines: &SortedLines) {
        // The header is no skipped line, even where the scan has started above it.
        let header_line = self.table.layout.header.as_ref().map(|header| header.line);
        let mut skipped = lines.skipped.clone();
        skipped.retain(|skipped| Some(skipped.line) != header_line);
        let mut summary = self.summary.lock();
        summary.rows += lines.records - lines.skipped.len() as u64;
        summary.add_skipped(&skipped);
    }

    fn undecodable(&self, line: u64) -> Error {
        match &self.table.records {
            Records::Text(text) if text.known_encoding().is_none() => {
                self.table.surprise.of_encoding()
            }
            _ => {
                let fault = LineFault::Undecodable(self.table.encoding_name());
                self.table.places().fault_on_line(line, fault)
            }
        }
    }
}
