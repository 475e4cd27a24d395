//! Writes a statement and its lists as sheets.

use std::path::Path;

use foldhash::HashMap;
use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Formula, Workbook, Worksheet, XlsxError};

use super::cell::{NumberCell, fit_text};
use super::measure::line_count;
use super::rows::{HEADER_COLOUR, MAX_SHEET_ROWS};
use super::storage::CellStorage;
use super::{last_sheet, page, workbook_error};
use crate::error::Result;
use crate::report::Holds;
use crate::report::papers::{Line, LineStyle, LineWriter, ListColumn, Listing, Papers, Value};
use crate::value::{Amount, DateOrder, Decimal};
use crate::workers::WorkerPool;

const STATEMENT_SHEET: &str = "Statement";

const RULE_COLOUR: u32 = 0xD6DAE1;
const REMARK_COLOUR: u32 = 0x4A5565;
const ALERT_COLOUR: u32 = 0xB3261E;

/// Columns are measured in characters of this size.
const USUAL_POINTS: usize = 11;
/// The height of a line of text, for each point of its size.
const LINE_SPACING: f64 = 1.35;
const SIGNING_HEIGHT_POINTS: f64 = 40.0;
const HEADINGS_HEIGHT_POINTS: f64 = 30.0;
/// The library keeps each row's height in memory, so a list's further rows are left for the
/// spreadsheet to fit. This is more than a statement has.
const MAX_FITTED_ROWS: u32 = 7_000;
const MAX_HEIGHT_POINTS: f64 = 409.0;

pub fn write_statement(sheet: &mut Worksheet, papers: &Papers) -> Result<(), XlsxError> {
    let statement = &papers.statement;
    sheet.set_name(STATEMENT_SHEET)?;
    sheet.set_screen_gridlines(false);
    page::print_upright(sheet);
    page::name_each_page(sheet, &papers.title);
    let mut entries = statement.lines.iter().flat_map(|line| &line.entries);
    let mut cells = CellWriter::new(statement.column_widths.to_vec());
    // A formula would pass over an amount that has to stay text, and so give another total.
    cells.writes_formulas = entries.all(|entry| match entry.value {
        Value::Amount(amount) | Value::Formula { result: amount, .. } => {
            number_of(amount).is_some()
        }
        _ => true,
    });
    cells.set_widths(sheet)?;
    for (row, line) in (0..).zip(&statement.lines) {
        cells.write_line(sheet, row, line)?;
    }
    Ok(())
}

/// Adds a list on as many sheets as it needs. `path` names the workbook in errors.
pub fn write_list(
    book: &mut Workbook,
    list: &dyn Listing,
    storage: CellStorage,
    path: &Path,
    pool: &WorkerPool,
) -> Result<()> {
    let columns = list.columns();
    let mut sheets = ListSheets {
        book,
        storage,
        name: list.name(),
        cells: CellWriter::new(columns.iter().map(|column| column.width).collect()),
        columns,
        sheet_count: 0,
        next_row: 0,
        path,
    };
    let to_error = |error| workbook_error(path, error);
    sheets.start_sheet().map_err(to_error)?;
    list.write(&mut sheets, pool)?;
    sheets.finish_sheet().map_err(to_error)
}

struct ListSheets<'a> {
    /// Its last sheet is the one that is being written.
    book: &'a mut Workbook,
    storage: CellStorage,
    name: &'static str,
    columns: Vec<ListColumn>,
    cells: CellWriter,
    sheet_count: usize,
    next_row: u32,
    path: &'a Path,
}

impl ListSheets<'_> {
    fn start_sheet(&mut self) -> Result<(), XlsxError> {
        self.sheet_count += 1;
        let sheet = self.storage.add_sheet(self.book)?;
        match self.sheet_count {
            1 => sheet.set_name(self.name)?,
            number => sheet.set_name(format!("{} {number}", self.name))?,
        };
        let width = self.columns.iter().map(|column| usize::from(column.width));
        page::print_table(sheet, width.sum(), 0)?;
        sheet.set_screen_gridlines(false).set_print_gridlines(false);
        sheet.set_freeze_panes(1, 0)?.set_repeat_rows(0, 0)?;
        self.cells.set_widths(sheet)?;
        let headings = Line {
            style: LineStyle::Headings,
            entries: self.columns.iter().map(ListColumn::heading).collect(),
        };
        self.next_row = 1;
        self.cells.write_line(sheet, 0, &headings)?;
        // The headings stand above their filter buttons, which would hide the end of each.
        sheet.set_row_height(0, HEADINGS_HEIGHT_POINTS)?;
        Ok(())
    }

    fn finish_sheet(&mut self) -> Result<(), XlsxError> {
        let last_column = self.columns.len() as u16 - 1;
        last_sheet(self.book).autofilter(0, 0, self.next_row - 1, last_column)?;
        Ok(())
    }

    fn write_line(&mut self, line: &Line) -> Result<(), XlsxError> {
        if self.next_row == MAX_SHEET_ROWS {
            self.finish_sheet()?;
            self.start_sheet()?;
        }
        let row = self.next_row;
        self.next_row += 1;
        self.cells.write_line(last_sheet(self.book), row, line)
    }
}

impl LineWriter for ListSheets<'_> {
    fn line(&mut self, line: &Line) -> Result<()> {
        self.write_line(line)
            .map_err(|error| workbook_error(self.path, error))
    }
}

/// How a cell shows its value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    Text,
    TextAtRight,
    Date,
    Number,
    Amount { decimals: u8 },
}

struct CellWriter {
    column_widths: Vec<u8>,
    formats: HashMap<(LineStyle, Shape), Format>,
    writes_formulas: bool,
    fitted_rows: u32,
}

impl CellWriter {
    fn new(column_widths: Vec<u8>) -> CellWriter {
        CellWriter {
            column_widths,
            formats: HashMap::default(),
            writes_formulas: false,
            fitted_rows: 0,
        }
    }

    fn set_widths(&self, sheet: &mut Worksheet) -> Result<(), XlsxError> {
        for (column, &width) in (0..).zip(&self.column_widths) {
            sheet.set_column_width(column, width)?;
        }
        Ok(())
    }

    fn write_line(
        &mut self,
        sheet: &mut Worksheet,
        row: u32,
        line: &Line,
    ) -> Result<(), XlsxError> {
        if self.fitted_rows < MAX_FITTED_ROWS && !line.entries.is_empty() {
            self.fitted_rows += 1;
            sheet.set_row_height(row, self.height_of(line))?;
        }
        let mut column = 0;
        for entry in &line.entries {
            let (shape, number) = shape_and_number(&entry.value);
            let format = self.formats.entry((line.style, shape));
            let format = &*format.or_insert_with(|| format_of(line.style, shape));
            if entry.span > 1 {
                sheet.merge_range(row, column, row, column + entry.span - 1, "", format)?;
            }
            match (&entry.value, number) {
                (Value::Formula { result, formula }, _) if self.writes_formulas => {
                    let formula = Formula::new(formula).set_result(result.to_string());
                    sheet.write_formula_with_format(row, column, formula, format)?
                }
                (_, Some(number)) => sheet.write_number_with_format(row, column, number, format)?,
                (value, None) => sheet.write_string_with_format(
                    row,
                    column,
                    fit_text(&value.to_text()),
                    format,
                )?,
            };
            column += entry.span;
        }
        Ok(())
    }

    /// Returns the height that a line needs. No spreadsheet fits a row to merged cells by itself.
    fn height_of(&self, line: &Line) -> f64 {
        if line.style == LineStyle::ToSign {
            return SIGNING_HEIGHT_POINTS;
        }
        let points = points_of(line.style);
        let mut widths = self.column_widths.iter().map(|width| usize::from(*width));
        let mut text_lines = 1;
        for entry in &line.entries {
            let width: usize = widths.by_ref().take(entry.span.into()).sum();
            let room = (width * USUAL_POINTS / points).max(1);
            if let Value::Text(text) = &entry.value {
                text_lines = text_lines.max(line_count(text, room));
            }
        }
        let height = (text_lines * points) as f64 * LINE_SPACING + 2.0;
        height.min(MAX_HEIGHT_POINTS)
    }
}

fn number_of(amount: Amount) -> Option<f64> {
    let holds = Holds::Amount(Decimal::Point);
    Some(NumberCell::read(amount.to_string().as_bytes(), holds)?.value)
}

/// Returns no number for a value that a spreadsheet cannot hold as one without loss.
fn shape_and_number(value: &Value) -> (Shape, Option<f64>) {
    let (shape, number) = match value {
        Value::Blank | Value::Text(_) | Value::NumberHeading(_) => (Shape::Text, None),
        Value::Date(date) => {
            let cell = NumberCell::read(date.to_string().as_bytes(), Holds::Date(DateOrder::Ymd));
            (Shape::Date, cell.map(|cell| cell.value))
        }
        Value::Number(number) => (Shape::Number, Some(*number as f64)),
        Value::Amount(amount) | Value::Formula { result: amount, .. } => {
            let decimals = amount.scale();
            (Shape::Amount { decimals }, number_of(*amount))
        }
    };
    match number {
        Some(_) => (shape, number),
        None if value.stands_right() => (Shape::TextAtRight, None),
        None => (Shape::Text, None),
    }
}

fn points_of(style: LineStyle) -> usize {
    match style {
        LineStyle::Title => 16,
        LineStyle::Section => 12,
        LineStyle::Plain | LineStyle::Total | LineStyle::Alert => 10,
        LineStyle::Headings
        | LineStyle::Item
        | LineStyle::ItemContinued
        | LineStyle::Remark
        | LineStyle::ToSign => 9,
    }
}

fn format_of(style: LineStyle, shape: Shape) -> Format {
    let format = Format::new()
        .set_font_size(points_of(style) as f64)
        .set_align(FormatAlign::Top);
    // `_W` adds a space as wide as that letter, which keeps a number off the next column's text.
    let format = match shape {
        Shape::Text => format.set_text_wrap(),
        Shape::TextAtRight => format.set_num_format("@_W").set_align(FormatAlign::Right),
        Shape::Date => format
            .set_num_format("yyyy-mm-dd")
            .set_align(FormatAlign::Left),
        Shape::Number => format.set_num_format("0_W"),
        // An amount that is too wide for its column gets smaller, where it would show as `###`.
        Shape::Amount { decimals: 0 } => format.set_num_format("#,##0_W").set_shrink(),
        Shape::Amount { decimals } => format
            .set_num_format(format!("#,##0.{}_W", "0".repeat(decimals.into())))
            .set_shrink(),
    };
    match style {
        LineStyle::Plain => format.set_align(FormatAlign::VerticalCenter),
        LineStyle::ItemContinued => format,
        LineStyle::Title => format.set_bold(),
        LineStyle::Section => format.set_bold().set_border_bottom(FormatBorder::Thin),
        LineStyle::Headings => format.set_bold().set_background_color(HEADER_COLOUR),
        LineStyle::Item => format
            .set_border_top(FormatBorder::Thin)
            .set_border_top_color(RULE_COLOUR),
        LineStyle::Total => format
            .set_bold()
            .set_align(FormatAlign::VerticalCenter)
            .set_border_top(FormatBorder::Thin),
        LineStyle::Remark => format.set_font_color(REMARK_COLOUR),
        LineStyle::Alert => format.set_bold().set_font_color(ALERT_COLOUR),
        LineStyle::ToSign => format
            .set_align(FormatAlign::Bottom)
            .set_border_bottom(FormatBorder::Thin),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_goes_on_past_the_last_row_of_a_sheet() {
        let mut book = Workbook::new();
        let mut sheets = ListSheets {
            book: &mut book,
            storage: CellStorage::Disk,
            name: "Matches",
            columns: vec![ListColumn::number("Match", 7)],
            cells: CellWriter::new(vec![7]),
            sheet_count: 0,
            next_row: 0,
            path: Path::new("out.xlsx"),
        };
        sheets.start_sheet().unwrap();
        sheets.next_row = MAX_SHEET_ROWS - 1;
        for number in 0..2 {
            let entries = vec![Value::count(number).into()];
            let style = LineStyle::Item;
            sheets.write_line(&Line { style, entries }).unwrap();
        }
        assert_eq!(sheets.next_row, 2);
        assert_eq!(last_sheet(&mut book).name(), "Matches 2");
    }
}
