//! The tables of a web page, which many banks send under a workbook's name.
//!
//! It is laid out as a spreadsheet would show it: one table below the other, and each paragraph
//! between them on a row of its own. A table within a cell of a row of data is that cell's text.

use std::cell::RefCell;

use html5gum::{DefaultEmitter, IoReader, StartTag, Token, Tokenizer};

use super::cell::SheetCell;
use super::sheet_writer::SheetWriter;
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
            Token::String(piece) if !page.is_in_code => {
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
        }
    }

    fn start(&mut self, tag: &StartTag<()>) -> Result<()> {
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
            b"td" | b"th" => self.start_cell(span(tag, b"colspan"), span(tag, b"rowspan"))?,
            b"script" | b"style" | b"title" | b"xml" => self.is_in_code = !tag.self_closing,
            name => self.break_text_at(name)?,
        }
        Ok(())
    }

    fn end(&mut self, name: &[u8]) -> Result<()> {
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

    fn is_within_row_of_data(&self) -> bool {
        self.texts_in_row > 0 && self.tables.last().is_some_and(|table| table.holds_data)
    }

    /// A line break or a paragraph is a space within a cell, and a new row anywhere else.
    fn break_text_at(&mut self, name: &[u8]) -> Result<()> {
        if !matches!(name, b"br" | b"p" | b"div" | b"li" | [b'h', b'1'..=b'6']) {
            return Ok(());
        }
        if self.tables.is_empty() {
            return self.end_row();
        }
        self.text.push(' ');
        Ok(())
    }

    /// A merged cell has its text in its first column and row alone, so that no amount counts twice.
    fn start_cell(&mut self, columns: u32, rows: u32) -> Result<()> {
        self.end_cell()?;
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
        if !text.is_empty() {
            self.texts_in_row += 1;
            self.out
                .put(self.row, self.column as u32, SheetCell::undeclared(text))?;
        }
        // Text between two cells must not replace the first.
        self.column = self.next_column;
        Ok(())
    }

    fn end_row(&mut self) -> Result<()> {
        self.end_cell()?;
        let texts = std::mem::take(&mut self.texts_in_row);
        if let Some(table) = self.tables.last_mut() {
            table.holds_data |= texts >= LEAST_COLUMNS_OF_DATA;
        }
        self.row += u32::from(texts > 0);
        self.column = 0;
        self.next_column = 0;
        Ok(())
    }
}

fn span(tag: &StartTag<()>, attribute: &[u8]) -> u32 {
    let value = tag.attributes.get(attribute);
    let count = value.and_then(|value| str::from_utf8(value).ok()?.trim().parse::<u16>().ok());
    count.unwrap_or(1).max(1).into()
}
