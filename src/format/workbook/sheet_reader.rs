//! Takes a workbook's cells: all of the sheet that is read, and the first rows of the others.

use std::path::Path;

use super::cell::SheetCell;
use super::sheet_writer::SheetWriter;
use super::sheets::{SheetStart, Sheets};
use crate::error::{Error, LineFault, Result};
use crate::format::{Contents, DeclaredLayout, Facts, Records};
use crate::workers::WorkerPool;

/// Reads the first of its candidates that holds anything.
pub struct SheetReader<'a> {
    pub file_name: &'a str,
    candidates: Vec<String>,
    writer: SheetWriter<'a>,
    sheets: Sheets,
    /// The sheet whose cells are coming, if it is not the one that is read.
    other_sheet: Option<String>,
}

impl<'a> SheetReader<'a> {
    pub fn new(
        file_name: &'a str,
        visible: Vec<String>,
        candidates: Vec<String>,
        pool: &'a WorkerPool,
    ) -> Result<SheetReader<'a>> {
        Ok(SheetReader {
            file_name,
            candidates,
            writer: SheetWriter::new(file_name, pool)?,
            sheets: Sheets {
                names: visible,
                ..Sheets::default()
            },
            other_sheet: None,
        })
    }

    /// Starts the next sheet, and returns whether its cells are wanted.
    pub fn begin_sheet(&mut self, name: &str) -> bool {
        if !self.candidates.iter().any(|candidate| candidate == name) {
            return false;
        }
        if self.writer.is_empty() {
            self.sheets.chosen = name.to_owned();
        } else {
            self.other_sheet = Some(name.to_owned());
        }
        true
    }

    /// Returns whether the present sheet is the one that is read.
    pub fn is_reading(&self) -> bool {
        self.other_sheet.is_none()
    }

    /// Returns whether the rest of the present sheet can be skipped.
    pub fn has_enough(&self) -> bool {
        self.other_sheet.as_ref() == self.sheets.unread.last()
            && self
                .sheets
                .unread_starts
                .last()
                .is_some_and(SheetStart::is_full)
    }

    /// Takes a cell. Rows and columns are counted from 0.
    pub fn put(&mut self, row_index: u32, column: u32, cell: SheetCell) -> Result<()> {
        let Some(sheet) = &self.other_sheet else {
            return self.writer.put(row_index, column, cell);
        };
        if cell.text.is_empty() {
            return Ok(());
        }
        if self.sheets.unread.last() != Some(sheet) {
            self.sheets.unread.push(sheet.clone());
            self.sheets.unread_starts.push(SheetStart::default());
        }
        if let Some(start) = self.sheets.unread_starts.last_mut() {
            start.add(row_index, &cell.text);
        }
        Ok(())
    }

    /// Takes a formula that has no stored result, which is an error on the sheet that is read.
    pub fn put_uncalculated(&self, row_index: u32) -> Result<()> {
        if !self.is_reading() {
            return Ok(());
        }
        let place = format!("{}, sheet {}", self.file_name, self.sheets.chosen);
        let line = u64::from(row_index) + 1;
        Err(Error::line(&place, line, LineFault::Uncalculated))
    }

    pub fn finish(self, path: &Path) -> Result<Contents> {
        Ok(Contents {
            records: Records::Typed(self.writer.finish(path)?),
            layout: DeclaredLayout::Unknown,
            sheets: Some(self.sheets),
            facts: Facts::default(),
        })
    }
}
