//! Writes a report's rows to a workbook, and starts another sheet whenever one is full.

use std::path::Path;

use foldhash::HashMap;
use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Workbook, XlsxError};

use super::cell::{CellStyle, NumberCell, NumberFormat, fit_text};
use super::measure::{fit_row, line_count, text_width, words};
use super::storage::CellStorage;
use super::{last_sheet, page, workbook_error};
use crate::error::Result;
use crate::format::rows_sheet;
use crate::report::{Holds, RowWriter};
use crate::value::text::trim;
use crate::workers::WorkerPool;

/// The number of rows that Excel allows on a sheet.
pub const MAX_SHEET_ROWS: u32 = 1_048_576;

pub const HEADER_COLOUR: u32 = 0xE8EBF0;

// A column is as wide as its longest cell plus a margin, up to a limit past which text wraps. A
// name also needs room for its filter button. All of these are in characters.
const MAX_CONTENT_WIDTH: usize = 44;
const MARGIN_WIDTH: usize = 1;
const FILTER_BUTTON_WIDTH: usize = 2;

/// A longer word of a heading, such as a file's name, is broken rather than widen its column.
const MAX_HEADING_WIDTH: usize = 18;
/// The headings stay on the screen, so a column is widened rather than let them take more lines.
const MAX_HEADING_LINES: usize = 5;

/// The library keeps each row's height in memory, so any further rows are left for the spreadsheet
/// to fit.
const MAX_FITTED_ROWS: u32 = 20_000;

/// Pinned columns that were any wider in all would leave too little of a screen for the others.
const MAX_PINNED_WIDTH: usize = 80;

/// From its first fraction on, a column's amounts are padded to this many decimals, and no more.
/// One exchange rate must not give a whole column six decimals.
const PADDED_DECIMALS: u8 = 2;

/// The sheets that hold the rows. They are the last of their workbook.
pub struct RowSheets<'a> {
    storage: CellStorage,
    book: &'a mut Workbook,
    header: Vec<String>,
    /// How many of the first columns should stay in sight.
    pinned_columns: usize,
    /// The number of sheets of rows so far. The last is being written.
    sheet: usize,
    next_row: u32,
    next_column: u16,
    /// The most lines that a cell of the current row takes.
    row_lines: usize,
    /// The number of rows that have been given a height.
    fitted_rows: u32,
    /// The width of each column's widest cell on this sheet.
    widths: Vec<usize>,
    /// The decimals to which each column's amounts are padded.
    decimals_by_column: HashMap<u16, u8>,
    formats: HashMap<CellStyle, Format>,
    /// [`RowWriter::cell`] cannot fail, so its error waits here for the end of the row.
    pending_error: Option<XlsxError>,
    path: &'a Path,
    pool: &'a WorkerPool,
}

impl<'a> RowSheets<'a> {
    /// Starts the first sheet of rows. `path` names the workbook in errors.
    pub fn new(
        book: &'a mut Workbook,
        header: Vec<String>,
        storage: CellStorage,
        path: &'a Path,
        pool: &'a WorkerPool,
    ) -> Result<RowSheets<'a>, XlsxError> {
        let mut sheets = RowSheets {
            book,
            header,
            storage,
            pinned_columns: 0,
            sheet: 0,
            next_row: 0,
            next_column: 0,
            row_lines: 1,
            fitted_rows: 0,
            widths: Vec::new(),
            decimals_by_column: HashMap::default(),
            formats: HashMap::default(),
            pending_error: None,
            path,
            pool,
        };
        sheets.start_sheet()?;
        Ok(sheets)
    }

    /// Keeps the first columns in sight on the screen, and repeats them on each printed page.
    pub fn pin_columns(&mut self, count: usize) {
        self.pinned_columns = count;
    }

    /// Finishes the last sheet, and returns the number of sheets of rows.
    pub fn finish(mut self) -> Result<usize, XlsxError> {
        self.finish_sheet()?;
        Ok(self.sheet)
    }

    /// Adds a sheet whose header stays in view on the screen, and repeats on each printed page.
    fn start_sheet(&mut self) -> Result<(), XlsxError> {
        self.sheet += 1;
        let header_rows = if self.header.is_empty() { 0 } else { 1 };
        let header_format = Format::new()
            .set_bold()
            .set_text_wrap()
            .set_align(FormatAlign::Top)
            .set_background_color(HEADER_COLOUR)
            .set_border_bottom(FormatBorder::Thin);
        let names = self.header.iter().map(|name| fit_text(name));

        let sheet = self.storage.add_sheet(self.book)?;
        sheet.set_name(rows_sheet(self.sheet))?;
        sheet.write_row_with_format(0, 0, names, &header_format)?;
        if header_rows > 0 {
            sheet.set_repeat_rows(0, 0)?;
        }

        self.next_row = header_rows;
        self.widths = self.header.iter().map(|name| heading_width(name)).collect();
        // The heading is stored before the columns reach their full width, which can only help it.
        let headings = self.header.iter().zip(&self.widths);
        let lines = headings.map(|(name, width)| line_count(name, width + MARGIN_WIDTH));
        fit_row(sheet, 0, lines.max().unwrap_or(1))
    }

    /// Sets what is known only after the last row: the filter's range, and all that follows from
    /// the columns' widths.
    fn finish_sheet(&mut self) -> Result<(), XlsxError> {
        let sheet = last_sheet(self.book);
        if !self.header.is_empty() {
            let last_column = self.header.len() - 1;
            sheet.autofilter(0, 0, self.next_row - 1, last_column as u16)?;
        }
        let mut whole_width = 0;
        let mut pinned_columns = 0;
        for (column, &width) in (0..).zip(&self.widths) {
            let width = width.min(MAX_CONTENT_WIDTH) + MARGIN_WIDTH;
            sheet.set_column_width(column, width as u8)?;
            whole_width += width;
            if usize::from(column) < self.pinned_columns && whole_width <= MAX_PINNED_WIDTH {
                pinned_columns += 1;
            }
        }
        let header_rows = if self.header.is_empty() { 0 } else { 1 };
        sheet.set_freeze_panes(header_rows, pinned_columns)?;
        page::print_table(sheet, whole_width, pinned_columns)
    }

    fn write_cell(&mut self, text: &[u8], holds: Holds, is_changed: bool) -> Result<(), XlsxError> {
        if self.next_row == MAX_SHEET_ROWS {
            self.finish_sheet()?;
            self.start_sheet()?;
        }
        let row = self.next_row;
        let column = self.next_column;
        self.next_column += 1;
        // An empty cell is written only to show its colour.
        if text.is_empty() && !is_changed {
            return Ok(());
        }

        let mut number = NumberCell::read(trim(text), holds);
        let (number_format, mut width) = match &mut number {
            Some(number) => {
                number.format = self.pad_decimals(column, number.format);
                (number.format, number.width())
            }
            None => (NumberFormat::Text, text_width(text)),
        };
        // A changed cell is bold, which is about a tenth wider.
        if is_changed {
            width += width.div_ceil(10);
        }
        self.widen_column(column.into(), width);
        let style = CellStyle {
            number_format,
            is_changed,
            wraps: width > MAX_CONTENT_WIDTH || text.contains(&b'\n'),
        };
        let format = self
            .formats
            .entry(style)
            .or_insert_with(|| style.to_format());
        let sheet = last_sheet(self.book);
        if let Some(number) = number {
            sheet.write_number_with_format(row, column, number.value, format)?;
        } else {
            let text = fit_text(&String::from_utf8_lossy(text));
            if style.wraps {
                let width = self.widths[usize::from(column)].min(MAX_CONTENT_WIDTH);
                self.row_lines = self.row_lines.max(line_count(&text, width + MARGIN_WIDTH));
            }
            sheet.write_string_with_format(row, column, text, format)?;
        }
        Ok(())
    }

    fn fit_current_row(&mut self) -> Result<(), XlsxError> {
        let lines = std::mem::replace(&mut self.row_lines, 1);
        if lines == 1 || self.fitted_rows == MAX_FITTED_ROWS {
            return Ok(());
        }
        self.fitted_rows += 1;
        let sheet = last_sheet(self.book);
        fit_row(sheet, self.next_row, lines)
    }

    fn widen_column(&mut self, column: usize, width: usize) {
        if self.widths.len() <= column {
            self.widths.resize(column + 1, 0);
        }
        self.widths[column] = self.widths[column].max(width);
    }

    /// Gives an amount the decimals of those above it, so that `12` below `3.50` shows as `12.00`.
    fn pad_decimals(&mut self, column: u16, format: NumberFormat) -> NumberFormat {
        let NumberFormat::Money { decimals, currency } = format else {
            return format;
        };
        let padded = self.decimals_by_column.entry(column).or_default();
        if decimals > 0 {
            *padded = PADDED_DECIMALS;
        }
        NumberFormat::Money {
            decimals: decimals.max(*padded),
            currency,
        }
    }
}

/// Returns the width that a heading needs, given that it can wrap after a space or a hyphen.
fn heading_width(name: &str) -> usize {
    let mut widest = 0;
    let mut last = 0;
    for word in words(name) {
        last = text_width(word.trim_end().as_bytes());
        widest = widest.max(last);
    }
    // The filter's button stands at the end of the last line.
    let mut width = MAX_HEADING_WIDTH.min(widest.max(last + FILTER_BUTTON_WIDTH));
    while width < MAX_CONTENT_WIDTH && line_count(name, width + MARGIN_WIDTH) > MAX_HEADING_LINES {
        width += 1;
    }
    width
}

impl RowWriter for RowSheets<'_> {
    fn cell(&mut self, text: &[u8], holds: Holds, changed: bool) {
        if let Err(error) = self.write_cell(text, holds, changed) {
            self.pending_error = Some(error);
        }
    }

    fn end_row(&mut self) -> Result<()> {
        self.fit_current_row()
            .map_err(|error| workbook_error(self.path, error))?;
        self.next_row += 1;
        self.next_column = 0;
        match self.pending_error.take() {
            Some(error) => Err(workbook_error(self.path, error)),
            None => self.pool.check(),
        }
    }
}
