//! Gathers a sheet's cells, which come one at a time, into rows.

use std::path::Path;

use super::cell::SheetCell;
use crate::error::{Error, Result};
use crate::format::{MOST_COLUMNS, TypedRow, TypedRows, TypedRowsWriter};
use crate::workers::WorkerPool;

/// Sixteen times what Excel allows. A cell further down would only mean endless empty rows.
const MOST_ROWS: u32 = 1 << 24;

/// Writes one typed row for each row of the sheet, empty ones too, so that lines are row numbers.
pub struct SheetWriter<'a> {
    file_name: &'a str,
    out: TypedRowsWriter<'a>,
    /// The row that is being gathered, counted from 0.
    row_index: u32,
    cells: Vec<SheetCell>,
    row: TypedRow,
}

impl<'a> SheetWriter<'a> {
    pub fn new(file_name: &'a str, pool: &'a WorkerPool) -> Result<SheetWriter<'a>> {
        Ok(SheetWriter {
            file_name,
            out: TypedRowsWriter::new(pool),
            row_index: 0,
            cells: Vec::new(),
            row: TypedRow::default(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.row_index == 0 && self.cells.is_empty()
    }

    /// Takes a cell. Rows must come in order, and the cells within a row need not.
    pub fn put(&mut self, row_index: u32, column: u32, cell: SheetCell) -> Result<()> {
        if cell.text.is_empty() {
            return Ok(());
        }
        let column = column as usize;
        if !(self.row_index..MOST_ROWS).contains(&row_index) || column >= MOST_COLUMNS {
            let line = u64::from(row_index) + 1;
            let reason = format!("is damaged: a cell of row {line} is out of place");
            return Err(Error::file(self.file_name, reason));
        }
        while self.row_index < row_index {
            self.end_row()?;
        }
        if self.cells.len() <= column {
            self.cells.resize(column + 1, SheetCell::BLANK);
        }
        self.cells[column] = cell;
        Ok(())
    }

    pub fn finish(mut self, path: &Path) -> Result<TypedRows> {
        self.end_row()?;
        self.out.finish(path)
    }

    fn end_row(&mut self) -> Result<()> {
        self.row.clear();
        for cell in self.cells.drain(..) {
            self.row.push(cell.cell_type, cell.text.as_bytes());
        }
        self.row_index += 1;
        self.out.push(self.row.bytes())
    }
}
