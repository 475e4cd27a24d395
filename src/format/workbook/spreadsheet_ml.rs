//! SpreadsheetML: the workbook in one XML file that Excel 2003 wrote, and many banks still do.

use std::collections::HashMap;

use calamine::Data;

use super::cell::SheetCell;
use super::number_format::NumberFormat;
use super::{Book, SheetEntry, SheetReader, read_book};
use crate::error::Result;
use crate::format::text_reader::TextReader;
use crate::format::xml::{self, Tag, Xml};
use crate::format::{Choices, Contents, Text, TextFormat, TextToRecognise};
use crate::value::is_long_number;
use crate::workers::WorkerPool;

const NAME: &str = "SpreadsheetML";

pub const FORMAT: TextFormat = TextFormat {
    name: NAME,
    recognises,
    open,
};

const SHEET: &str = "/Workbook/Worksheet";
const COLUMN: &str = "/Workbook/Worksheet/Table/Column";
const ROW: &str = "/Workbook/Worksheet/Table/Row";
const CELL: &str = "/Workbook/Worksheet/Table/Row/Cell";
const DATA: &str = "/Workbook/Worksheet/Table/Row/Cell/Data";

/// Excel itself allows about as many. The styles after them show their numbers plainly.
const MOST_STYLES: usize = 65_536;

fn recognises(text: &TextToRecognise) -> bool {
    xml::has_root(text.start, &["Workbook"])
}

fn open(text: &Text, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    let mut book = XmlBook {
        text: &text.with_known_encoding(choices)?,
        name: choices.name,
        pool,
        sheets: Vec::new(),
        formats: HashMap::new(),
    };
    book.read_sheets_and_styles()?;
    read_book(&mut book, &text.input().path, choices, pool)
}

struct XmlBook<'a> {
    text: &'a Text,
    name: &'a str,
    pool: &'a WorkerPool,
    sheets: Vec<SheetEntry>,
    /// By the ID of their style.
    formats: HashMap<String, NumberFormat>,
}

impl<'a> XmlBook<'a> {
    fn xml(&self) -> Result<Xml<'a>> {
        Ok(Xml::new(TextReader::new(
            self.text, self.name, NAME, self.pool,
        )?))
    }

    /// It takes a pass of its own, since a sheet says only after its cells that it is hidden.
    fn read_sheets_and_styles(&mut self) -> Result<()> {
        let mut xml = self.xml()?;
        let mut style = String::new();
        while let Some(tag) = xml.next_tag()? {
            match (tag, xml.path()) {
                (Tag::Start, "/Workbook/Styles/Style") => {
                    style = xml.attribute("ID").unwrap_or_default();
                }
                (Tag::Start, "/Workbook/Styles/Style/NumberFormat") => {
                    if let Some(code) = xml.attribute("Format")
                        && self.formats.len() < MOST_STYLES
                    {
                        self.formats.insert(style.clone(), number_format(&code));
                    }
                }
                (Tag::Start, SHEET) => self.sheets.push(SheetEntry {
                    name: xml.attribute("Name").unwrap_or_default(),
                    is_visible: true,
                }),
                (Tag::End, "/Workbook/Worksheet/WorksheetOptions/Visible") => {
                    if let Some(sheet) = self.sheets.last_mut() {
                        sheet.is_visible = !xml.text().contains("Hidden");
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads up to the end of the sheet that has just started.
    fn read_sheet(&self, xml: &mut Xml, out: &mut SheetReader) -> Result<()> {
        let general = NumberFormat::default();
        let format_of = |xml: &Xml| self.formats.get(&xml.attribute("StyleID")?);
        let mut column_formats = HashMap::new();
        let mut rows = Position::default();
        let mut columns = Position::default();
        let mut format = &general;
        let mut data_type = None;
        let mut has_formula = false;
        let mut text = String::new();
        while let Some(tag) = xml.next_tag()? {
            // The text of a cell may be broken up by fonts.
            if xml.path().starts_with(DATA) && (tag, xml.path()) != (Tag::Start, DATA) {
                text.push_str(xml.text());
            }
            match (tag, xml.path()) {
                (Tag::Start, COLUMN) => {
                    columns.advance(xml, "Span");
                    column_formats.extend(format_of(xml).map(|format| (columns.index, format)));
                }
                (Tag::Start, ROW) => {
                    rows.advance(xml, "Span");
                    columns = Position::default();
                }
                (Tag::Start, CELL) => {
                    columns.advance(xml, "MergeAcross");
                    let of_column = column_formats.get(&columns.index).copied();
                    format = format_of(xml).or(of_column).unwrap_or(&general);
                    has_formula = xml.attribute("Formula").is_some();
                }
                (Tag::Start, DATA) => data_type = Some(xml.attribute("Type").unwrap_or_default()),
                (Tag::End, CELL) => match data_type.take() {
                    Some(data_type) => {
                        let cell = cell_of(&data_type, std::mem::take(&mut text), format);
                        out.put(rows.index, columns.index, cell)?;
                    }
                    None if has_formula => out.put_uncalculated(rows.index)?,
                    None => {}
                },
                (Tag::End, SHEET) => break,
                _ => {}
            }
            if out.has_enough() {
                break;
            }
        }
        Ok(())
    }
}

impl Book for XmlBook<'_> {
    fn sheets(&self) -> Vec<SheetEntry> {
        self.sheets.clone()
    }

    fn read(&mut self, out: &mut SheetReader) -> Result<()> {
        let mut xml = self.xml()?;
        while let Some(tag) = xml.next_tag()? {
            if (tag, xml.path()) == (Tag::Start, SHEET)
                && out.begin_sheet(&xml.attribute("Name").unwrap_or_default())
            {
                self.read_sheet(&mut xml, out)?;
            }
        }
        Ok(())
    }
}

/// Where the present row or cell stands, counted from 0.
#[derive(Default)]
struct Position {
    index: u32,
    next: u32,
}

impl Position {
    /// Moves to the element that has just started. `span` names how many further places it takes.
    fn advance(&mut self, xml: &Xml, span: &str) {
        let number = |name| xml.attribute(name)?.trim().parse::<u32>().ok();
        self.index = number("Index").map_or(self.next, |from_one| from_one.saturating_sub(1));
        let further = number(span).unwrap_or(0);
        self.next = self.index.saturating_add(further).saturating_add(1);
    }
}

/// Some formats go by a name, and not by their code.
fn number_format(code: &str) -> NumberFormat {
    match code {
        "Fixed" | "Standard" | "Currency" | "Euro Currency" => NumberFormat::parse("0.00"),
        "Percent" => NumberFormat::parse("0.00%"),
        _ if code.contains(['0', '#']) => NumberFormat::parse(code),
        _ => NumberFormat::default(),
    }
}

fn cell_of(data_type: &str, text: String, format: &NumberFormat) -> SheetCell {
    let value = text.trim();
    match data_type {
        // A bank's program writes all digits of an account's number, which a float would lose.
        "Number" if !is_long_number(value.as_bytes()) => match value.parse::<f64>() {
            Ok(number) if number.is_finite() => format.show(number),
            _ => SheetCell::undeclared(text),
        },
        "DateTime" => {
            let moment = value.trim_end_matches(".000").trim_end_matches("T00:00:00");
            // A time without a date stands on the day before the calendar starts.
            match moment.strip_prefix("1899-12-31T") {
                Some(time) => SheetCell::undeclared(time.to_owned()),
                None => SheetCell::date(moment.replace('T', " ")),
            }
        }
        "Boolean" => SheetCell::of(Data::Bool(value == "1"), format),
        _ => SheetCell::undeclared(text),
    }
}
