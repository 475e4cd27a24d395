//! Checks a table's IDs for what a spreadsheet or a data frame has done to them.

use std::ops::ControlFlow;

use super::scan::Stage;
use super::{Batch, Table};
use crate::error::{Error, LineFault, Question, Result};
use crate::format::{Block, CellType, Row, RowFormat, TypedRow, TypedRowsWriter};
use crate::reading::content_of;
use crate::value::{Decimal, is_long_number, is_rounded_number, whole_part_of_float};
use crate::workers::WorkerPool;

/// How much of a table [`Table::each_id`] reads.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reach {
    Start,
    Whole,
}

impl Table {
    /// Has every later pass stop at a rounded number in these columns.
    pub fn refuse_rounded_ids(&mut self, columns: Vec<usize>) {
        // The IDs of a packed set are what they are.
        let is_packed_set = self.layout.is_declared && self.row_format() == RowFormat::LIST;
        if !is_packed_set {
            self.id_columns = columns;
        }
    }

    /// Has every later pass stop at an ID such as `49.0` in this column.
    pub fn refuse_floats(&mut self, column: usize) {
        self.whole_number_columns.push(column);
    }

    /// Fails with a question if its first line was taken for a header on a guess.
    pub fn ask_about_guessed_header(&self, column: usize) -> Result<()> {
        if !self.layout.is_header_guessed {
            return Ok(());
        }
        let cell = self.layout.header_cells().get(column);
        let question = Question::Header {
            file: self.name.clone(),
            line: self.layout.table_line(),
            cell: cell.cloned().unwrap_or_default(),
        };
        Err(question.into())
    }

    /// Visits the cells of a column that are not blank, each with its line, until `visit` breaks.
    pub fn each_id(
        &self,
        column: usize,
        reach: Reach,
        pool: &WorkerPool,
        mut visit: impl FnMut(&[u8], u64) -> ControlFlow<()>,
    ) -> Result<()> {
        let scan = self.scan_start(pool)?;
        let mut block = Block::default();
        while let Some(batch) = scan.next_batch(&mut block)? {
            pool.check()?;
            for row in batch.rows() {
                let id = row.cells.value(column);
                if !id.is_empty() && visit(&id, row.line).is_break() {
                    return Ok(());
                }
            }
            if reach == Reach::Start {
                break;
            }
        }
        Ok(())
    }

    /// Reads each `49.0` in a column as `49` from now on.
    pub fn read_floats_as_whole(&mut self, column: usize, pool: &WorkerPool) -> Result<()> {
        self.examine_all_rows(pool)?;
        let mut out = TypedRowsWriter::new(pool);
        let mut typed = TypedRow::default();

        let scan = self.scan_at(Stage::Previewing, pool.block_bytes(), None, pool)?;
        scan.each_row(pool, |row| {
            typed.clear();
            for position in 0..row.cells.count() {
                let cell = row.cells.get(position);
                let whole = whole_part_of_float(&cell).filter(|_| position == column);
                typed.push(row.cells.cell_type(position), whole.unwrap_or(&cell));
            }
            out.push_on_line(typed.bytes(), row.line)
        })?;
        drop(scan);

        let rewritten =
            self.with_rows(out.finish(&self.source.path)?, &self.column_names(), pool)?;
        self.layout = rewritten.layout;
        self.records = rewritten.records;
        self.odd_lines = Default::default();
        Ok(())
    }

    /// Makes the error for an ID that a spreadsheet has rounded.
    pub fn rounded_id(&self, id: &[u8], line: u64) -> Error {
        let cell = String::from_utf8_lossy(id).into();
        self.places()
            .fault_on_line(line, LineFault::RoundedId { cell })
    }

    /// Fails at the first damaged ID of a batch.
    pub(super) fn check_ids(&self, batch: &Batch) -> Result<()> {
        if self.id_columns.is_empty() {
            return Ok(());
        }
        let block = batch.block();
        let may_hold_float = !self.whole_number_columns.is_empty() && has_point_and_zero(block);
        if !may_hold_float && !may_hold_rounded_number(block) {
            return Ok(());
        }
        for row in batch.rows() {
            for column in self.id_columns.iter().copied() {
                let id = row.cells.value(column);
                let is_number_cell = matches!(row.cells.cell_type(column), CellType::Amount(_));
                let is_rounded = is_rounded_number(&id) || (is_number_cell && is_long_number(&id));
                if is_rounded && !self.is_chosen_as_row(&row) {
                    return Err(self.rounded_id(&id, row.line));
                }
                let is_float = whole_part_of_float(&id).is_some()
                    && self.whole_number_columns.contains(&column);
                if is_float && !self.is_chosen_as_row(&row) {
                    let cell = String::from_utf8_lossy(&id).into();
                    return Err(self
                        .places()
                        .fault_on_line(row.line, LineFault::FloatId { cell }));
                }
            }
        }
        Ok(())
    }

    fn is_chosen_as_row(&self, row: &Row) -> bool {
        let content = content_of(&row.cells.texts());
        self.source.reading.rows.contains(&content)
    }
}

/// Spares nearly every block of text a look at its rows: finding no `E+` in it costs one `memchr`.
///
/// The first block is always looked at. A program that writes `1.2E11` does so throughout.
fn may_hold_rounded_number(block: &Block) -> bool {
    if block.sequence == 0 || block.has_cell_of(CellType::Amount(Decimal::Point)) {
        return true;
    }
    let bytes = block.bytes();
    memchr::memchr_iter(b'+', bytes)
        .any(|plus| matches!(bytes[..plus], [.., b'0'..=b'9', b'E' | b'e']))
}

fn has_point_and_zero(block: &Block) -> bool {
    memchr::memmem::find(block.bytes(), b".0").is_some()
}
