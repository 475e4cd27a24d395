//! A report as a workbook: a summary sheet, and then the rows on as many sheets as they need.

use std::io::{self, Write};
use std::path::Path;

use foldhash::HashMap;
use rust_xlsxwriter::{ExcelDateTime, Format, FormatAlign, FormatBorder, Workbook, XlsxError};

use super::report::{Cover, Holds, Report, RowWriter};
use super::{Destination, safe};
use crate::engine::View;
use crate::error::{Error, Result};
use crate::format::{Splitter, rows_sheet};
use crate::value::text::trim;
use crate::value::{Amount, Currency, read_amount, read_date};
use crate::workers::WorkerPool;

const SHEET_ROWS: u32 = 1_048_576;
const MOST_CHARACTERS: usize = 32_767;

pub fn write_xlsx(
    report: &dyn Report,
    view: &View,
    cover: &Cover,
    destination: &mut Destination,
    pool: &WorkerPool,
) -> Result<()> {
    let path = destination.path;
    let mut book = Workbook::new();
    // The library takes an unusable folder for granted later on, so it is tried first.
    pool.work
        .file()
        .and_then(|_| book.set_tempdir(pool.work.path()).map_err(failure(path)))?;
    write_cover(&mut book, cover).map_err(failure(path))?;
    let mut rows = Sheets {
        book,
        header: report.header(),
        sheets: 0,
        row: 0,
        column: 0,
        widths: Vec::new(),
        decimals: HashMap::default(),
        formats: HashMap::default(),
        failed: None,
        path,
        pool,
    };
    rows.next_sheet().map_err(failure(path))?;
    pool.control
        .begin("Writing", view.store.page_count() as u64, 0.0..0.7);
    let mut splitter = Splitter::default();
    view.store.each(view.classes, pool, |group| {
        report.rows(group, &mut splitter, &mut rows)
    })?;
    rows.finish_sheet().map_err(failure(path))?;
    pool.control.begin("Packing the workbook", 1, 0.7..1.0);
    let mut out = Cancellable {
        out: &mut *destination.out,
        pool,
        has_failed: false,
    };
    let saved = rows
        .book
        .use_zip_large_file(rows.sheets > 1)
        .save_to_writer(&mut out);
    let whole = if out.has_failed {
        Err(Error::file(
            path.display(),
            "could not be written to its end",
        ))
    } else {
        Ok(())
    };
    pool.check().and(saved.map_err(failure(path))).and(whole)
}

/// The library packs a workbook in one call, which only a failed write can stop.
struct Cancellable<'a> {
    out: &'a mut (dyn Write + Send),
    pool: &'a WorkerPool,
    /// From then on it takes everything, or the library would complain on standard error as it cleans up.
    has_failed: bool,
}

impl Write for Cancellable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.has_failed {
            let written = self
                .pool
                .check()
                .map_err(io::Error::other)
                .and_then(|()| self.out.write_all(bytes));
            written.inspect_err(|_| self.has_failed = true)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn failure(path: &Path) -> impl Fn(XlsxError) -> Error {
    move |error| match error {
        XlsxError::IoError(error) => Error::io("write", path)(error),
        error => Error::file(
            path.display(),
            format!("cannot be written as a workbook: {error}"),
        ),
    }
}

fn write_cover(book: &mut Workbook, cover: &Cover) -> Result<(), XlsxError> {
    let sheet = book
        .add_worksheet()
        .set_name("Summary")?
        .set_screen_gridlines(false)
        .set_landscape()
        .set_print_fit_to_pages(1, 0);
    sheet
        .set_column_width(0, 32)?
        .set_column_width(1, 90)?
        .write_string_with_format(
            0,
            0,
            &cover.headline,
            &Format::new().set_bold().set_font_size(15),
        )?;
    let (title, value) = (
        Format::new()
            .set_bold()
            .set_border_bottom(FormatBorder::Thin),
        Format::new().set_text_wrap().set_align(FormatAlign::Top),
    );
    let mut row = 0;
    for section in &cover.sections {
        row += 2;
        sheet
            .write_string_with_format(row, 0, &section.title, &title)?
            .write_blank(row, 1, &title)?;
        for (label, text) in &section.facts {
            row += 1;
            sheet
                .write_string_with_format(row, 0, label, &value)?
                .write_string_with_format(row, 1, fitted(text), &value)?;
        }
    }
    Ok(())
}

/// A cell's text within Excel's limit, saying so if it is not all.
fn fitted(text: &str) -> String {
    const NOTICE: &str = "… (cut short; a CSV export has all of it)";
    let text = safe::visible(text);
    if text.len() <= MOST_CHARACTERS {
        text.into_owned()
    } else {
        format!(
            "{}{NOTICE}",
            &text[..text.floor_char_boundary(MOST_CHARACTERS - NOTICE.len())]
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Look {
    Text,
    Count,
    Date,
    /// Its decimals, and its currency.
    Money(u8, Currency),
}

struct Sheets<'a> {
    book: Workbook,
    header: Vec<String>,
    sheets: usize,
    row: u32,
    column: u16,
    widths: Vec<usize>,
    decimals: HashMap<u16, u8>,
    formats: HashMap<(Look, bool), Format>,
    failed: Option<XlsxError>,
    path: &'a Path,
    pool: &'a WorkerPool,
}

impl Sheets<'_> {
    fn next_sheet(&mut self) -> Result<(), XlsxError> {
        self.sheets += 1;
        let name = rows_sheet(self.sheets);
        let sheet = self
            .book
            .add_worksheet_with_constant_memory()?
            .set_name(name)?
            .set_landscape()
            .set_print_fit_to_pages(1, 0);
        self.row = u32::from(!self.header.is_empty());
        let format = Format::new()
            .set_bold()
            .set_background_color(0xE8EBF0)
            .set_border_bottom(FormatBorder::Thin);
        sheet
            .write_row_with_format(0, 0, self.header.iter().map(|name| fitted(name)), &format)?
            .set_freeze_panes(self.row, 0)?
            .set_repeat_rows(0, 0)?;
        self.widths = self.header.iter().map(|name| name.len() + 3).collect();
        Ok(())
    }

    fn finish_sheet(&mut self) -> Result<(), XlsxError> {
        let sheet = self.book.worksheet_from_index(self.sheets)?;
        if let Some(last) = self.header.len().checked_sub(1) {
            sheet.autofilter(0, 0, self.row - 1, last as u16)?;
        }
        (0..).zip(&self.widths).try_for_each(|(column, width)| {
            sheet
                .set_column_width(column, (*width).min(60) as u8 + 2)
                .map(drop)
        })
    }

    fn write(&mut self, text: &[u8], holds: Holds, changed: bool) -> Result<(), XlsxError> {
        if self.row == SHEET_ROWS {
            self.finish_sheet().and_then(|()| self.next_sheet())?;
        }
        let (row, column) = (self.row, self.column);
        self.column += 1;
        self.widths
            .resize(self.widths.len().max(self.column.into()), 0);
        self.widths[usize::from(column)] = self.widths[usize::from(column)]
            .max(text.len() + usize::from(holds != Holds::Text) * 2);
        let number = number_in(trim(text), holds);
        let look = match number.map_or(Look::Text, |(_, look)| look) {
            // A whole amount among cents gets their decimals.
            Look::Money(decimals, currency) => {
                let most = self.decimals.entry(column).or_default();
                *most = decimals.min(2).max(*most);
                Look::Money(decimals.max(*most), currency)
            }
            look => look,
        };
        let format = self
            .formats
            .entry((look, changed))
            .or_insert_with(|| format_of(look, changed));
        let sheet = self.book.worksheet_from_index(self.sheets)?;
        match number {
            Some((number, _)) => sheet.write_number_with_format(row, column, number, format),
            None if text.is_empty() && !changed => return Ok(()),
            None => sheet.write_string_with_format(
                row,
                column,
                fitted(&String::from_utf8_lossy(text)),
                format,
            ),
        }
        .map(drop)
    }
}

/// The number that a cell can be without losing anything. A spreadsheet keeps 15 digits.
fn number_in(cell: &[u8], holds: Holds) -> Option<(f64, Look)> {
    let exactly = |amount: Amount| {
        (amount.parts().0.unsigned_abs() < 10u128.pow(15))
            .then(|| amount.to_string().parse().ok())?
    };
    match holds {
        Holds::Text => None,
        Holds::Count => Some((str::from_utf8(cell).ok()?.parse().ok()?, Look::Count)),
        Holds::Amount(decimal) => {
            let written = read_amount(cell, decimal)
                .filter(|written| !written.leading_zero && !written.is_credit)?;
            Some((
                exactly(written.amount)?,
                Look::Money(written.amount.parts().1, written.currency),
            ))
        }
        Holds::Date(order) => {
            let day = read_date(cell)?.moment(order).plain_date()?;
            Some((
                ExcelDateTime::from_ymd(day.year() as u16, day.month() as u8, day.day() as u8)
                    .ok()?
                    .to_excel(),
                Look::Date,
            ))
        }
    }
}

fn format_of(look: Look, changed: bool) -> Format {
    let code = match look {
        Look::Text => "@".to_owned(),
        Look::Count | Look::Money(0, Currency::UNSTATED) => "0".to_owned(),
        Look::Date => "yyyy-mm-dd".to_owned(),
        Look::Money(decimals, currency) => {
            let unit = if currency == Currency::UNSTATED {
                String::new()
            } else {
                format!("\" {currency}\"")
            };
            format!(
                "#,##0{}{}{unit}",
                if decimals > 0 { "." } else { "" },
                "0".repeat(decimals.into())
            )
        }
    };
    // The space of a bracket keeps a number off the next column's text.
    let format = Format::new().set_num_format(if look == Look::Text {
        code
    } else {
        code + "_)"
    });
    if changed {
        format.set_background_color(0xFFE7B3)
    } else {
        format
    }
}

impl RowWriter for Sheets<'_> {
    fn cell(&mut self, text: &[u8], holds: Holds, changed: bool) {
        if let Err(error) = self.write(text, holds, changed) {
            self.failed = Some(error);
        }
    }

    fn end_row(&mut self) -> Result<()> {
        (self.row, self.column) = (self.row + 1, 0);
        self.failed
            .take()
            .map_or_else(|| self.pool.check(), |error| Err(failure(self.path)(error)))
    }
}
