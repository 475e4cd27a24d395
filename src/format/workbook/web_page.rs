//! The tables of a web page, which many banks send under a workbook's name.
//!
//! It is laid out as a spreadsheet would show it: one table below the other, and each paragraph
//! between them on a row of its own. A table within a cell of a row of data is that cell's text.

use std::cell::RefCell;

use html5gum::{DefaultEmitter, IoReader, StartTag, Token, Tokenizer};

use super::sheet_writer::SheetWriter;
use super::web_cell::{CellTag, WebCell, is_hidden, is_upper_header, join_headers, span};
use crate::error::{Error, LineFault, Result};
use crate::format::text_reader::{SharedReader, TextReader};
use crate::format::{
    Choices, ConcernKind, Contents, DeclaredLayout, MOST_COLUMNS, MOST_DEPTH, Records, Text,
    TextFormat, TextToRecognise,
};
use crate::workers::WorkerPool;

const NAME: &str = "web page";

pub const FORMAT: TextFormat = TextFormat {
    name: NAME,
    recognises,
    open,
};

/// The elements that an export starts with. A list's entry such as `<a@example.org>` is none.
const FIRST_ELEMENTS: [&str; 19] = [
    "html", "head", "meta", "title", "style", "link", "script", "body", "table", "div", "p", "h1",
    "h2", "h3", "br", "center", "font", "b", "form",
];

/// These hide no text within a cell: they have none, or are the table itself.
const NEVER_HIDING: [&str; 15] = [
    "br", "hr", "img", "input", "wbr", "col", "link", "meta", "table", "thead", "tbody", "tfoot",
    "tr", "td", "th",
];

/// A table that has had a row with this many texts holds data, and does not just lay out the page.
const LEAST_COLUMNS_OF_DATA: usize = 3;

fn recognises(text: &TextToRecognise) -> bool {
    if !text.start.trim_start().starts_with('<') {
        return false;
    }
    let first = Tokenizer::new(text.start)
        .flatten()
        .find_map(|token| match token {
            Token::StartTag(tag) => Some(tag.name),
            _ => None,
        });
    first.is_some_and(|name| {
        FIRST_ELEMENTS
            .iter()
            .any(|known| known.as_bytes() == &name[..])
    })
}

fn open(text: &Text, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    let text = text.with_known_encoding(choices)?;
    let reader = RefCell::new(TextReader::new(&text, choices.name, NAME, pool)?);
    let mut emitter = DefaultEmitter::default();
    // Otherwise a `<` in a script would start a tag.
    emitter.naively_switch_states(true);
    let mut page = Page::new(SheetWriter::new(choices.name, pool)?);
    for token in Tokenizer::new_with_emitter(IoReader::new(SharedReader(&reader)), emitter) {
        let mut reader = reader.borrow_mut();
        match token.map_err(|error| reader.malformed(error))? {
            Token::StartTag(tag) => page.start(&tag)?,
            Token::EndTag(tag) => page.end(&tag.name)?,
            Token::String(piece) if !page.is_in_code && page.hidden.is_none() => {
                page.text.push_str(&String::from_utf8_lossy(&piece));
            }
            _ => {}
        }
        if page.tables.len() + page.tables_in_cell > MOST_DEPTH {
            let line = reader.line();
            return Err(reader.fault_on(line, LineFault::TooDeep(MOST_DEPTH)));
        }
        if page.text.is_empty() {
            reader.start_record();
        }
    }
    if !page.tables.is_empty() && !page.has_ended {
        return Err(reader.borrow_mut().cut_short("the end of its table"));
    }
    if !page.has_table {
        return Err(Error::file(choices.name, "is a web page without a table"));
    }
    page.end_row()?;
    page.write_upper_header()?;
    let rows = page.out.finish(&text.input().path)?;
    let mut contents = Contents::new(Records::Typed(rows), DeclaredLayout::Unknown);
    contents.facts.has_local_notation = true;
    // Further tables may be lost, or the page's writer may just have left its last tags out.
    if page.has_body && !page.has_ended {
        let message = "The page lacks its end, so it may be cut short.".into();
        contents
            .facts
            .concerns
            .push((ConcernKind::Incomplete, message));
    }
    Ok(contents)
}

#[derive(Default)]
struct Table {
    /// For each column, the number of rows that a cell still spans.
    rows_left: Vec<u32>,
    holds_data: bool,
}

struct Page<'a> {
    out: SheetWriter<'a>,
    /// The open tables, but for those that are only the text of a cell.
    tables: Vec<Table>,
    tables_in_cell: usize,
    has_table: bool,
    has_body: bool,
    has_ended: bool,
    is_in_code: bool,
    row: u32,
    texts_in_row: usize,
    /// The column that `text` goes to, and the first one after that cell.
    column: usize,
    next_column: usize,
    text: String,
    cell_tag: CellTag,
    cells: Vec<WebCell>,
    /// The row above, while it may be the upper half of a header.
    upper_header: Vec<WebCell>,
    /// The name of the open element that is not shown, and how many of that name are open.
    hidden: Option<(Vec<u8>, usize)>,
}

impl<'a> Page<'a> {
    fn new(out: SheetWriter<'a>) -> Page<'a> {
        Page {
            out,
            tables: Vec::new(),
            tables_in_cell: 0,
            has_table: false,
            has_body: false,
            has_ended: false,
            is_in_code: false,
            row: 0,
            texts_in_row: 0,
            column: 0,
            next_column: 0,
            text: String::new(),
            cell_tag: CellTag::default(),
            cells: Vec::new(),
            upper_header: Vec::new(),
            hidden: None,
        }
    }

    fn start(&mut self, tag: &StartTag<()>) -> Result<()> {
        self.note_hidden(tag);
        match &tag.name[..] {
            b"body" => self.has_body = true,
            b"table" if self.tables_in_cell > 0 || self.is_within_row_of_data() => {
                self.tables_in_cell += 1;
            }
            b"tr" | b"td" | b"th" if self.tables_in_cell > 0 => self.text.push(' '),
            b"table" => {
                self.end_row()?;
                self.tables.push(Table::default());
                self.has_table = true;
            }
            b"tr" => {
                self.end_row()?;
                self.has_ended = false;
                let table = self.tables.last_mut();
                for rows_left in table.into_iter().flat_map(|table| &mut table.rows_left) {
                    *rows_left = rows_left.saturating_sub(1);
                }
            }
            b"td" | b"th" => self.start_cell(tag)?,
            b"script" | b"style" | b"title" | b"xml" => self.is_in_code = !tag.self_closing,
            name => self.break_text_at(name)?,
        }
        Ok(())
    }

    fn end(&mut self, name: &[u8]) -> Result<()> {
        if let Some((_, open)) = self.hidden.as_mut().filter(|(hidden, _)| hidden == name) {
            *open -= 1;
            self.hidden.take_if(|(_, open)| *open == 0);
            return Ok(());
        }
        match name {
            b"body" | b"html" => {
                self.has_ended = true;
                Ok(())
            }
            b"table" | b"tr" | b"caption" | b"td" | b"th" if self.tables_in_cell > 0 => {
                self.tables_in_cell -= usize::from(name == b"table");
                self.text.push(' ');
                Ok(())
            }
            b"table" => {
                self.tables.pop();
                self.end_row()
            }
            b"tr" | b"caption" => self.end_row(),
            b"td" | b"th" => self.end_cell(),
            b"script" | b"style" | b"title" | b"xml" => {
                self.is_in_code = false;
                Ok(())
            }
            _ => self.break_text_at(name),
        }
    }

    /// Pages hide keys for sorting in their cells.
    fn note_hidden(&mut self, tag: &StartTag<()>) {
        let name = &tag.name[..];
        if tag.self_closing || self.tables.is_empty() {
            return;
        }
        if let Some((hidden, open)) = &mut self.hidden {
            *open += usize::from(hidden == name);
        } else if is_hidden(tag) && !NEVER_HIDING.iter().any(|known| known.as_bytes() == name) {
            self.hidden = Some((name.to_vec(), 1));
        }
    }

    fn is_within_row_of_data(&self) -> bool {
        self.texts_in_row > 0 && self.tables.last().is_some_and(|table| table.holds_data)
    }

    /// A line break or a paragraph is a space within a cell, and a new row anywhere else.
    fn break_text_at(&mut self, name: &[u8]) -> Result<()> {
        if self.hidden.is_some()
            || !matches!(name, b"br" | b"p" | b"div" | b"li" | [b'h', b'1'..=b'6'])
        {
            return Ok(());
        }
        if self.tables.is_empty() {
            return self.end_row();
        }
        self.text.push(' ');
        Ok(())
    }

    /// A merged cell has its text in its first column and row alone, so that no amount counts
    /// twice.
    fn start_cell(&mut self, tag: &StartTag<()>) -> Result<()> {
        self.end_cell()?;
        self.cell_tag = CellTag::of(tag);
        let (columns, rows) = (span(tag, b"colspan"), self.cell_tag.rows);
        let Some(Table { rows_left, .. }) = self.tables.last_mut() else {
            return Ok(());
        };
        self.column = self.next_column;
        while rows_left.get(self.column).is_some_and(|rows| *rows > 0) {
            self.column += 1;
        }
        self.next_column = (self.column + columns as usize).min(MOST_COLUMNS);
        if rows > 1 {
            rows_left.resize(rows_left.len().max(self.next_column), 0);
            rows_left[self.column..self.next_column].fill(rows);
        }
        Ok(())
    }

    fn end_cell(&mut self) -> Result<()> {
        let words: Vec<&str> = self.text.split_whitespace().collect();
        let text = words.join(" ");
        self.text.clear();
        self.hidden = None;
        let tag = std::mem::take(&mut self.cell_tag);
        if !text.is_empty() {
            self.texts_in_row += 1;
            self.cells.push(WebCell {
                columns: self.column..self.next_column,
                cell: tag.cell(text),
                tag,
            });
        }
        if self.cells.len() > MOST_COLUMNS {
            self.write_cells()?;
        }
        // Text between two cells must not replace the first.
        self.column = self.next_column;
        Ok(())
    }

    fn end_row(&mut self) -> Result<()> {
        self.end_cell()?;
        let texts = std::mem::take(&mut self.texts_in_row);
        let is_above_data = self.tables.last().is_some_and(|table| !table.holds_data);
        if !self.upper_header.is_empty() && texts > 0 {
            join_headers(&mut self.upper_header, &mut self.cells);
            self.write_cells()?;
        } else if is_above_data && is_upper_header(&self.cells) {
            self.upper_header = std::mem::take(&mut self.cells);
        } else if texts > 0 {
            self.write_cells()?;
        }
        if let Some(table) = self.tables.last_mut() {
            table.holds_data |= texts >= LEAST_COLUMNS_OF_DATA;
        }
        self.row += u32::from(texts > 0);
        self.column = 0;
        self.next_column = 0;
        Ok(())
    }

    fn write_cells(&mut self) -> Result<()> {
        self.write_upper_header()?;
        put_all(&mut self.out, self.row, &mut self.cells)
    }

    fn write_upper_header(&mut self) -> Result<()> {
        put_all(
            &mut self.out,
            self.row.saturating_sub(1),
            &mut self.upper_header,
        )
    }
}

fn put_all(out: &mut SheetWriter, row: u32, cells: &mut Vec<WebCell>) -> Result<()> {
    cells
        .drain(..)
        .try_for_each(|web| out.put(row, web.columns.start as u32, web.cell))
}
