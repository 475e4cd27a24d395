//! Reads `.xlsx` workbooks, and their binary form `.xlsb`.

use calamine::{Data, DataRef, Range, Reader, Xlsb, Xlsx};

use super::cell::SheetCell;
use super::number_format::NumberFormat;
use super::{Book, FileReader, SheetEntry, SheetReader, unreadable};
use crate::error::Result;

/// The part that only an `.xlsb` has.
pub const BINARY_WORKBOOK: &str = "xl/workbook.bin";

/// A workbook that is read cell by cell, so that the size of its sheets does not matter.
pub struct XlsxBook(Xlsx<FileReader>);

impl XlsxBook {
    pub fn open(reader: FileReader, name: &str) -> Result<XlsxBook> {
        let book = Xlsx::new(reader).map_err(|error| unreadable(name, error))?;
        Ok(XlsxBook(book))
    }

    fn read_sheet(&mut self, sheet: &str, out: &mut SheetReader) -> Result<()> {
        let name = out.file_name;
        let failure = |error| unreadable(name, error);
        let mut cells = self.0.worksheet_cells_reader(sheet).map_err(failure)?;
        let mut format_of_style = Vec::new();
        for style in cells.styles() {
            format_of_style.push(match &style.number_format {
                Some(format) => NumberFormat::parse(&format.format_code),
                None => NumberFormat::default(),
            });
        }
        let general = NumberFormat::default();
        let mut has_empty_cells = false;
        while !out.has_enough()
            && let Some((cell, style)) = cells.next_cell_with_style_id().map_err(failure)?
        {
            has_empty_cells |= *cell.get_value() == DataRef::Empty;
            let format = format_of_style.get(style).unwrap_or(&general);
            let (row, column) = cell.get_position();
            let value = cell.get_value().clone().into();
            out.put(row, column, SheetCell::of(value, format))?;
        }
        drop(cells);
        if !has_empty_cells || !out.is_reading() {
            return Ok(());
        }

        // A formula that was never calculated looks like an empty cell. Only a second pass tells.
        let mut cells = self.0.worksheet_cells_reader(sheet).map_err(failure)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(failure)? {
            if cell.formula.is_some() && cell.value == DataRef::Empty {
                let (row, _) = cell.pos;
                out.put_uncalculated(row)?;
            }
        }
        Ok(())
    }
}

impl Book for XlsxBook {
    fn sheets(&self) -> Vec<SheetEntry> {
        SheetEntry::list(self.0.sheets_metadata())
    }

    fn read(&mut self, out: &mut SheetReader) -> Result<()> {
        for sheet in self.0.sheet_names() {
            if out.begin_sheet(&sheet) {
                self.read_sheet(&sheet, out)?;
            }
        }
        Ok(())
    }
}

/// A binary workbook. calamine does not give its number formats.
pub struct XlsbBook(Xlsb<FileReader>);

impl XlsbBook {
    pub fn open(reader: FileReader, name: &str) -> Result<XlsbBook> {
        let book = Xlsb::new(reader).map_err(|error| unreadable(name, error))?;
        Ok(XlsbBook(book))
    }
}

impl Book for XlsbBook {
    fn sheets(&self) -> Vec<SheetEntry> {
        SheetEntry::list(self.0.sheets_metadata())
    }

    fn read(&mut self, out: &mut SheetReader) -> Result<()> {
        let general = NumberFormat::default();
        for sheet in self.0.sheet_names() {
            if out.begin_sheet(&sheet) {
                let range = self.0.worksheet_range(&sheet);
                let range = range.map_err(|error| unreadable(out.file_name, error))?;
                put_range(&range, |_, _| &general, out)?;
            }
        }
        Ok(())
    }
}

/// Gives `out` a sheet that was loaded whole. `format_at` takes a row and a column.
pub fn put_range<'f>(
    range: &Range<Data>,
    format_at: impl Fn(u32, u32) -> &'f NumberFormat,
    out: &mut SheetReader,
) -> Result<()> {
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, value) in range.used_cells() {
        if out.has_enough() {
            break;
        }
        let row = top + row as u32;
        let column = left + column as u32;
        let cell = SheetCell::of(value.clone(), format_at(row, column));
        out.put(row, column, cell)?;
    }
    Ok(())
}
