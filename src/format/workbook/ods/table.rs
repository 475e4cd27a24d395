//! Reads the rows of one sheet of an `.ods`.

use std::collections::HashMap;

use jiff::SignedDuration;

use super::xml::{Element, Xml};
use crate::error::Result;
use crate::format::MOST_COLUMNS;
use crate::format::workbook::cell::{SheetCell, time_text};
use crate::format::workbook::number_format::NumberFormat;
use crate::format::workbook::{SheetReader, over_budget, unreadable};

const DEFAULT_CELL_STYLE: &str = "table:default-cell-style-name";
const COLUMN_REPEATS: &str = "table:number-columns-repeated";

/// Equal cells side by side, which the file holds once.
struct Run {
    first_column: u32,
    columns: u32,
    cell: SheetCell,
}

pub struct TableReader<'a> {
    format_of_style: &'a HashMap<String, NumberFormat>,
    /// The format of each column's cells that have no style of their own.
    column_formats: Vec<Option<&'a NumberFormat>>,
    general: NumberFormat,
    /// What repeats may still add to the sheet.
    budget_bytes: u64,
    row_index: u32,
}

impl<'a> TableReader<'a> {
    pub fn new(
        format_of_style: &'a HashMap<String, NumberFormat>,
        budget_bytes: usize,
    ) -> TableReader<'a> {
        TableReader {
            format_of_style,
            column_formats: Vec::new(),
            general: NumberFormat::default(),
            budget_bytes: budget_bytes as u64,
            row_index: 0,
        }
    }

    /// Reads the `table:table` that has just started.
    pub fn read(mut self, xml: &mut Xml, out: &mut SheetReader) -> Result<()> {
        let depth = xml.depth();
        while let Some(element) = xml.next_element_within(depth)? {
            match element.name() {
                _ if out.has_enough() => xml.skip()?,
                "table:table-column" => self.add_columns(&element),
                "table:table-row" => {
                    let runs = self.read_row(&element, xml, out)?;
                    let rows = element.count("table:number-rows-repeated").unwrap_or(1);
                    self.put_rows(&runs, rows, out)?;
                    self.row_index = self.row_index.saturating_add(rows);
                }
                // A drawing may hold a table of its own.
                "table:shapes" => xml.skip()?,
                _ => {}
            }
        }
        Ok(())
    }

    fn add_columns(&mut self, element: &Element) {
        let style = element.attribute(DEFAULT_CELL_STYLE);
        let format = style.and_then(|style| self.format_of_style.get(&style));
        let columns = element.count(COLUMN_REPEATS).unwrap_or(1) as usize;
        let width = self.column_formats.len().saturating_add(columns);
        self.column_formats.resize(width.min(MOST_COLUMNS), format);
    }

    /// Returns the cells that are not blank, so that blank ones cost nothing however many they are.
    fn read_row(&self, row: &Element, xml: &mut Xml, out: &SheetReader) -> Result<Vec<Run>> {
        let depth = xml.depth();
        let mut runs = Vec::new();
        let mut next_column = 0u32;
        while let Some(element) = xml.next_element_within(depth)? {
            if !matches!(
                element.name(),
                "table:table-cell" | "table:covered-table-cell"
            ) {
                continue;
            }
            let first_column = next_column;
            let columns = element.count(COLUMN_REPEATS).unwrap_or(1);
            next_column = next_column.saturating_add(columns);
            let shown = read_paragraphs(xml)?;
            let format = self.format_of(&element, row, first_column);
            let cell = match self.stored_value(&element, format) {
                Some(cell) => cell,
                None if shown.is_none() && element.attribute("table:formula").is_some() => {
                    out.put_uncalculated(self.row_index)?;
                    continue;
                }
                None => SheetCell::BLANK,
            };
            // Text is in the paragraphs, and so is the name of a formula's error.
            let cell = match shown {
                Some(text) if cell.text.is_empty() => SheetCell::undeclared(text),
                // LibreOffice may store a formula's truth value as the number 1 or 0.
                Some(text) if text == "TRUE" || text == "FALSE" => SheetCell::undeclared(text),
                _ => cell,
            };
            if cell.text.is_empty() {
                continue;
            }
            if next_column as usize > MOST_COLUMNS {
                return Err(unreadable(out.file_name, "a row has too many columns"));
            }
            runs.push(Run {
                first_column,
                columns,
                cell,
            });
        }
        Ok(runs)
    }

    fn format_of(&self, cell: &Element, row: &Element, column: u32) -> Option<&'a NumberFormat> {
        let own_style = cell.attribute("table:style-name");
        match own_style.or_else(|| row.attribute(DEFAULT_CELL_STYLE)) {
            Some(style) => self.format_of_style.get(&style),
            None => *self.column_formats.get(column as usize)?,
        }
    }

    /// Returns the value that a cell's attributes hold.
    fn stored_value(&self, cell: &Element, format: Option<&NumberFormat>) -> Option<SheetCell> {
        if let Some(value) = cell.attribute("office:value") {
            let Ok(number) = value.trim().parse() else {
                return Some(SheetCell::undeclared(value));
            };
            return Some(match format {
                Some(format) => format.show(number),
                None => match implied_format(cell) {
                    Some(format) => format.show(number),
                    None => self.general.show(number),
                },
            });
        }
        if let Some(moment) = cell.attribute("office:date-value") {
            let moment = moment.strip_suffix("T00:00:00").unwrap_or(&moment);
            return Some(SheetCell::date(moment.replace('T', " ")));
        }
        if let Some(time) = cell.attribute("office:time-value") {
            return Some(SheetCell::undeclared(
                match time.parse::<SignedDuration>() {
                    Ok(duration) => time_text(duration.as_secs_f64()),
                    Err(_) => time,
                },
            ));
        }
        if let Some(truth) = cell.attribute("office:boolean-value") {
            return Some(SheetCell::undeclared(truth.to_uppercase()));
        }
        cell.attribute("office:string-value")
            .map(SheetCell::undeclared)
    }

    /// Counts a repeated row against the budget, and only then expands it.
    fn put_rows(&mut self, runs: &[Run], rows: u32, out: &mut SheetReader) -> Result<()> {
        if runs.is_empty() {
            return Ok(());
        }
        if out.is_reading() {
            let left = self.budget_bytes.checked_sub(bytes_of_repeats(runs, rows));
            self.budget_bytes = left.ok_or_else(|| over_budget(out.file_name))?;
        }
        for row_index in self.row_index..self.row_index.saturating_add(rows) {
            if out.has_enough() {
                break;
            }
            for run in runs {
                for column in run.first_column..run.first_column + run.columns {
                    out.put(row_index, column, run.cell.clone())?;
                }
            }
        }
        Ok(())
    }
}

/// Returns the format that the type of a cell without a number style calls for.
fn implied_format(cell: &Element) -> Option<NumberFormat> {
    let code = match cell.attribute("office:value-type")?.as_str() {
        "percentage" => "0%".to_owned(),
        "currency" => format!("0.00 [${}]", cell.attribute("office:currency")?),
        _ => return None,
    };
    Some(NumberFormat::parse(&code))
}

/// Returns the text of the cell that has just started, or `None` if it has no paragraph.
fn read_paragraphs(xml: &mut Xml) -> Result<Option<String>> {
    let depth = xml.depth();
    let mut paragraphs = Vec::new();
    while let Some(element) = xml.next_element_within(depth)? {
        match element.name() {
            "text:p" | "text:h" => paragraphs.push(xml.text()?),
            // Comments and drawings are no part of the value.
            _ => xml.skip()?,
        }
    }
    if paragraphs.is_empty() {
        return Ok(None);
    }
    Ok(Some(paragraphs.join("\n")))
}

/// Returns the size of the cells that a row's repeats add to those that the file spells out.
fn bytes_of_repeats(runs: &[Run], rows: u32) -> u64 {
    let mut written_bytes = 0;
    let mut row_bytes = 0;
    for run in runs {
        let cell_bytes = (size_of::<SheetCell>() + run.cell.text.len()) as u64;
        written_bytes += cell_bytes;
        row_bytes += cell_bytes * u64::from(run.columns);
    }
    // Each copy of the row also takes a byte for each blank cell to the left of its last.
    let blank_bytes = runs.last().map_or(0, |run| u64::from(run.first_column));
    let all_bytes = (row_bytes + blank_bytes).saturating_mul(rows.into());
    all_bytes.saturating_sub(written_bytes + blank_bytes)
}
