//! Decides whether a workbook's cells wait in memory or in temporary files until it is saved.

use rust_xlsxwriter::{Workbook, Worksheet, XlsxError};

use crate::budget::LargeShare;
use crate::engine::View;
use crate::error::Result;
use crate::format::Splitter;
use crate::report::{Holds, Report, RowWriter};
use crate::workers::WorkerPool;

/// What the library holds for a cell and for a row in memory, beside the text.
const BYTES_PER_CELL: usize = 200;
const BYTES_PER_ROW: usize = 600;

/// A text is held in its cell, and again while its part of the file is put together.
const COPIES_OF_TEXT: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum CellStorage {
    Memory,
    /// Each finished row moves to a temporary file.
    Disk,
}

impl CellStorage {
    /// Chooses for a workbook that holds a report's rows up to `copies` times. The share is to be
    /// held until the workbook has been written.
    pub fn choose(
        report: &dyn Report,
        view: &View,
        copies: usize,
        pool: &WorkerPool,
    ) -> Result<(CellStorage, Option<LargeShare>)> {
        let most_bytes = pool.shares().large_workbook_to_write() / copies;
        let mut size = SizeInMemory(0);
        let mut splitter = Splitter::default();
        let mut buffer = Vec::new();
        for page in 0..view.store.page_count() {
            pool.check()?;
            view.store
                .each_on_page(page, view.classes, &mut buffer, |group| {
                    report.rows(group, &mut splitter, &mut size)
                })?;
            if size.0 > most_bytes {
                return Ok((CellStorage::Disk, None));
            }
        }
        let is_large = size.0 > pool.shares().workbook_to_write() / copies;
        Ok((CellStorage::Memory, pool.large_share_if(is_large)?))
    }

    pub fn add_sheet(self, book: &mut Workbook) -> Result<&mut Worksheet, XlsxError> {
        match self {
            CellStorage::Memory => Ok(book.add_worksheet()),
            CellStorage::Disk => book.add_worksheet_with_constant_memory(),
        }
    }
}

struct SizeInMemory(usize);

impl RowWriter for SizeInMemory {
    fn cell(&mut self, text: &[u8], _holds: Holds, _changed: bool) {
        self.0 += BYTES_PER_CELL + COPIES_OF_TEXT * text.len();
    }

    fn end_row(&mut self) -> Result<()> {
        self.0 += BYTES_PER_ROW;
        Ok(())
    }
}
