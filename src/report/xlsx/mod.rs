//! Writes a report as a workbook: a summary sheet, and the rows on as many sheets as they need.

mod cell;
mod measure;
mod page;
mod papers;
mod rows;
mod storage;

use std::io::{self, Write};
use std::path::Path;

use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Workbook, Worksheet, XlsxError};

use super::{Cover, Destination, EXAMPLE_LABEL, Papers, Report};
use crate::engine::View;
use crate::error::{Error, Result};
use crate::format::Splitter;
use crate::format::report_layout::SUMMARY_SHEET;
use crate::workers::WorkerPool;
use cell::{NumberCell, fit_text};
use measure::{fit_row, line_count};
use rows::RowSheets;
use storage::CellStorage;

/// The share of the progress bar that writing the rows takes. Compressing them takes the rest.
const ROWS_SHARE: f32 = 0.7;

// The summary sheet has a column of labels and a column of values. Widths are in characters.
const LABEL_COLUMN: u16 = 0;
const VALUE_COLUMN: u16 = 1;
const LABEL_WIDTH: u8 = 36;
const VALUE_WIDTH: u8 = 72;
const HEADLINE_POINTS: u8 = 15;
/// How much of the headline fits on a line across both columns, and that line's height in points.
const HEADLINE_LINE_WIDTH: usize = 76;
const HEADLINE_LINE_HEIGHT: f64 = 21.0;

/// What the cover is called where a statement stands before it.
const EVIDENCE_SHEET: &str = "Evidence";

/// Writes any papers, a sheet with the cover, and then the rows on as many sheets as they need.
pub fn write_xlsx(
    report: &dyn Report,
    view: &View,
    cover: &Cover,
    papers: Option<&Papers>,
    destination: &mut Destination,
    pool: &WorkerPool,
) -> Result<()> {
    let path = destination.path;
    let to_error = |error| workbook_error(path, error);
    let mut book = Workbook::new();

    let page_count = view.store.page_count() as u64;
    let lists = papers.map_or(&[][..], |papers| &papers.lists);
    let passes = 1 + lists.len() as u64;
    let (storage, _room) = CellStorage::choose(report, view, 1 + lists.len(), pool)?;
    if storage == CellStorage::Disk {
        // The library assumes that it can create files in this folder, so that is tried first.
        pool.work.file()?;
        book.set_tempdir(pool.work.path()).map_err(to_error)?;
    }
    pool.control
        .begin("Writing", passes * page_count, 0.0..ROWS_SHARE);
    let mut cover_name = SUMMARY_SHEET;
    if let Some(papers) = papers {
        papers::write_statement(book.add_worksheet(), papers).map_err(to_error)?;
        cover_name = EVIDENCE_SHEET;
    }
    for list in lists {
        papers::write_list(&mut book, &**list, storage, path, pool)?;
    }
    write_cover(book.add_worksheet(), cover_name, cover).map_err(to_error)?;

    let mut sheets =
        RowSheets::new(&mut book, report.header(), storage, path, pool).map_err(to_error)?;
    sheets.pin_columns(report.naming_columns());
    let mut splitter = Splitter::default();
    view.store.each(view.classes, pool, |group| {
        report.rows(group, &mut splitter, &mut sheets)
    })?;
    let row_sheet_count = sheets.finish().map_err(to_error)?;
    // After papers the rows are there for programs, and would only double what is printed.
    if papers.is_some() {
        for sheet in book.worksheets_mut().iter_mut().rev().take(row_sheet_count) {
            sheet.set_hidden(true);
        }
    }

    pool.control
        .begin("Packing the workbook", 1, ROWS_SHARE..1.0);
    // Not every program reads ZIP64, so it is used only where the file may well pass 4 GiB.
    book.use_zip_large_file(row_sheet_count > 1);
    save(&mut book, destination, pool)
}

fn last_sheet(book: &mut Workbook) -> &mut Worksheet {
    let sheet = book.worksheets_mut().last_mut();
    sheet.expect("each writer starts by adding a sheet")
}

fn workbook_error(path: &Path, error: XlsxError) -> Error {
    match error {
        XlsxError::IoError(error) => Error::io("write", path)(error),
        error => Error::file(
            path.display(),
            format!("cannot be written as a workbook: {error}"),
        ),
    }
}

fn write_cover(sheet: &mut Worksheet, name: &str, cover: &Cover) -> Result<(), XlsxError> {
    let title_format = Format::new()
        .set_bold()
        .set_border_bottom(FormatBorder::Thin);
    let fact_format = Format::new().set_text_wrap().set_align(FormatAlign::Top);

    sheet.set_name(name)?;
    sheet.set_screen_gridlines(false);
    page::print_upright(sheet);
    sheet.set_column_width(LABEL_COLUMN, LABEL_WIDTH)?;
    sheet.set_column_width(VALUE_COLUMN, VALUE_WIDTH)?;

    let mut row = 0;
    write_headline(sheet, &cover.headline)?;
    for section in &cover.sections {
        // An empty row stands above each section.
        row += 2;
        sheet.write_string_with_format(row, LABEL_COLUMN, &section.title, &title_format)?;
        sheet.write_blank(row, VALUE_COLUMN, &title_format)?;
        for (label, value) in &section.facts {
            row += 1;
            sheet.write_string_with_format(row, LABEL_COLUMN, label, &fact_format)?;
            let label_lines = line_count(label, LABEL_WIDTH.into());
            let value_lines = line_count(value, VALUE_WIDTH.into());
            fit_row(sheet, row, label_lines.max(value_lines))?;
            match NumberCell::of_figure(value).filter(|_| label != EXAMPLE_LABEL) {
                Some(number) => {
                    let format = fact_format.clone().set_align(FormatAlign::Left);
                    let format = format.set_num_format(number.format.grouped_code());
                    sheet.write_number_with_format(row, VALUE_COLUMN, number.value, &format)?
                }
                None => {
                    let text = fit_text(value);
                    sheet.write_string_with_format(row, VALUE_COLUMN, text, &fact_format)?
                }
            };
        }
    }
    Ok(())
}

/// Writes the headline across the first row, on as many lines as it needs.
fn write_headline(sheet: &mut Worksheet, headline: &str) -> Result<(), XlsxError> {
    let format = Format::new()
        .set_bold()
        .set_font_size(HEADLINE_POINTS)
        .set_text_wrap()
        .set_align(FormatAlign::Top);
    sheet.merge_range(0, LABEL_COLUMN, 0, VALUE_COLUMN, headline, &format)?;
    let lines = line_count(headline, HEADLINE_LINE_WIDTH);
    sheet.set_row_height(0, lines as f64 * HEADLINE_LINE_HEIGHT)?;
    Ok(())
}

/// Compresses the workbook into its destination.
fn save(book: &mut Workbook, destination: &mut Destination, pool: &WorkerPool) -> Result<()> {
    let path = destination.path;
    let mut out = CancellableWriter {
        out: &mut *destination.out,
        pool,
        has_failed: false,
    };
    let saved = book.save_to_writer(&mut out);
    // Cancelling also makes the save fail, and is then the error to report.
    pool.check()?;
    saved.map_err(|error| workbook_error(path, error))?;
    if out.has_failed {
        let reason = "could not be written to its end";
        return Err(Error::file(path.display(), reason));
    }
    Ok(())
}

/// A writer that fails once the job is cancelled. The library saves a workbook in one call, which
/// only a failed write can stop.
struct CancellableWriter<'a> {
    out: &'a mut (dyn Write + Send),
    pool: &'a WorkerPool,
    has_failed: bool,
}

impl Write for CancellableWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // The library writes more as it cleans up, and complains on standard error if that fails.
        if self.has_failed {
            return Ok(bytes.len());
        }
        let written = match self.pool.check() {
            Ok(()) => self.out.write_all(bytes),
            Err(cancelled) => Err(io::Error::other(cancelled)),
        };
        self.has_failed = written.is_err();
        written?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
