//! One sheet of an `.xlsx`, `.xls` or `.ods` workbook, as typed rows.

mod cell;
mod sheet_writer;

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::sync::Arc;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::{Choices, Contents, DeclaredLayout, FileFormat, Input, Records};
use crate::error::{Error, FileFault, LineFault, Result};
use crate::value::text::fold_name;
use crate::workers::WorkerPool;
use cell::SheetCell;
use sheet_writer::SheetWriter;

pub(super) const FORMAT: FileFormat = FileFormat {
    recognises,
    open,
    loads_document: true,
};

const ZIP_MAGIC: [u8; 4] = *b"PK\x03\x04";
/// That of a compound file, which is what `.xls` is.
const XLS_MAGIC: [u8; 4] = [0xD0, 0xCF, 0x11, 0xE0];

/// Estimates of the bytes of memory that calamine takes for each byte that it loads.
const MEMORY_PER_XLS_BYTE: u64 = 8;
const MEMORY_PER_BINARY_PART_BYTE: u64 = 6;
const MEMORY_PER_XML_PART_BYTE: u64 = 2;

type Book = calamine::Sheets<RewindingReader>;

/// A workbook's visible sheets, and the one that is read.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sheets {
    pub names: Vec<String>,
    pub chosen: String,
    /// The other sheets that hold anything. It is empty if the user chose the sheet.
    pub unread: Vec<String>,
}

/// Returns the name of a report's sheet of rows, counted from 1.
pub fn rows_sheet(number: usize) -> String {
    if number == 1 {
        "Rows".into()
    } else {
        format!("Rows {number}")
    }
}

fn recognises(input: &Input) -> bool {
    input.magic == ZIP_MAGIC || input.magic == XLS_MAGIC
}

/// Reads the chosen sheet, or else the first visible one that holds anything.
fn open(input: &Input, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    let name = choices.name;
    if memory_needed(input) > pool.shares().workbook() as u64 {
        return Err(Error::OverBudget(format!("the workbook {name}")));
    }
    let reader = RewindingReader::new(&input.file).map_err(|error| input.read_error(error))?;
    let mut book =
        calamine::open_workbook_auto_from_rs(reader).map_err(|error| unreadable(name, error))?;
    let mut sheets = Sheets {
        names: visible_sheets(&book),
        ..Sheets::default()
    };
    let candidates = match choices.sheet {
        Some(wanted) => vec![find_sheet(&book, &sheets.names, wanted, name)?],
        None => sheets.names.clone(),
    };

    let mut out = SheetWriter::new(name, pool)?;
    for sheet in candidates {
        if out.is_empty() {
            match &mut book {
                Book::Xlsx(book) => stream_sheet(book, &sheet, name, &mut out)?,
                other => load_sheet(other, &sheet, name, &mut out)?,
            }
            sheets.chosen = sheet;
        } else if has_cells(&mut book, &sheet) {
            sheets.unread.push(sheet);
        }
    }
    Ok(Contents {
        records: Records::Typed(out.finish(&input.path)?),
        layout: DeclaredLayout::Unknown,
        sheets: Some(sheets),
    })
}

fn unreadable(name: &str, error: impl Display) -> Error {
    Error::file(
        name,
        format!("is not a workbook that can be read ({error})"),
    )
}

fn visible_sheets(book: &Book) -> Vec<String> {
    book.sheets_metadata()
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible)
        .map(|sheet| sheet.name.clone())
        .collect()
}

/// Finds any sheet by its name, or a visible one by its position from 1.
fn find_sheet(book: &Book, visible: &[String], wanted: &str, name: &str) -> Result<String> {
    let mut all = book.sheet_names().into_iter();
    if let Some(sheet) = all.find(|sheet| fold_name(sheet) == fold_name(wanted)) {
        return Ok(sheet);
    }
    match wanted.parse::<usize>() {
        Ok(number) if (1..=visible.len()).contains(&number) => Ok(visible[number - 1].clone()),
        _ => {
            let fault = FileFault::NoSuchSheet {
                wanted: wanted.to_owned(),
                sheets: visible.to_vec(),
            };
            Err(Error::file_fault(name, fault))
        }
    }
}

/// Reads an `.xlsx` sheet cell by cell, so that its size does not matter.
fn stream_sheet(
    book: &mut Xlsx<RewindingReader>,
    sheet: &str,
    name: &str,
    out: &mut SheetWriter,
) -> Result<()> {
    let failure = |error| unreadable(name, error);
    let mut cells = book.worksheet_cells_reader(sheet).map_err(failure)?;
    let padding_of_style: Vec<_> = cells
        .styles()
        .iter()
        .map(|style| cell::zero_padding(style.number_format.as_ref()))
        .collect();
    let mut has_empty_cells = false;
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(failure)? {
        has_empty_cells |= *cell.get_value() == DataRef::Empty;
        let padding = padding_of_style.get(style).copied().unwrap_or(0);
        let (row, column) = cell.get_position();
        out.put(
            row,
            column,
            SheetCell::of(cell.get_value().clone().into(), padding),
        )?;
    }
    drop(cells);
    if !has_empty_cells {
        return Ok(());
    }

    // A formula that was never calculated looks like an empty cell. Only a second pass tells.
    let mut cells = book.worksheet_cells_reader(sheet).map_err(failure)?;
    while let Some(cell) = cells.next_cell_with_formula().map_err(failure)? {
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            let (row, _) = cell.pos;
            return Err(Error::line(
                name,
                u64::from(row) + 1,
                LineFault::Uncalculated,
            ));
        }
    }
    Ok(())
}

/// Reads a sheet of the formats that calamine can only load whole.
fn load_sheet(book: &mut Book, sheet: &str, name: &str, out: &mut SheetWriter) -> Result<()> {
    let range = book
        .worksheet_range(sheet)
        .map_err(|error| unreadable(name, error))?;
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, value) in range.used_cells() {
        out.put(
            top + row as u32,
            left + column as u32,
            SheetCell::of(value.clone(), 0),
        )?;
    }
    Ok(())
}

fn has_cells(book: &mut Book, sheet: &str) -> bool {
    let Book::Xlsx(book) = book else {
        return book
            .worksheet_range(sheet)
            .is_ok_and(|range| !range.is_empty());
    };
    let Ok(mut cells) = book.worksheet_cells_reader(sheet) else {
        return false;
    };
    while let Ok(Some(cell)) = cells.next_cell() {
        if *cell.get_value() != DataRef::Empty {
            return true;
        }
    }
    false
}

/// Estimates the memory that opening takes. Of an `.xlsx` only the shared strings and the styles
/// are held; the other formats are held whole.
fn memory_needed(input: &Input) -> u64 {
    let Ok(mut archive) = zip::ZipArchive::new(BufReader::new(Arc::clone(&input.file))) else {
        return input.bytes * MEMORY_PER_XLS_BYTE;
    };
    let held_xml_parts = ["sharedstrings.xml", "styles.xml", "content.xml"];
    let mut bytes = 0u64;
    for index in 0..archive.len() {
        let Ok(part) = archive.by_index_raw(index) else {
            continue;
        };
        let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
        let factor = if name.ends_with(".bin") {
            MEMORY_PER_BINARY_PART_BYTE
        } else if held_xml_parts.iter().any(|held| name.ends_with(held)) {
            MEMORY_PER_XML_PART_BYTE
        } else {
            continue;
        };
        bytes = bytes.saturating_add(part.size().saturating_mul(factor));
    }
    bytes
}

/// A reader whose clones start at the file's beginning. calamine clones it to try each format.
struct RewindingReader(BufReader<Arc<File>>);

impl RewindingReader {
    fn new(file: &Arc<File>) -> io::Result<RewindingReader> {
        let mut reader = BufReader::new(Arc::clone(file));
        reader.rewind()?;
        Ok(RewindingReader(reader))
    }
}

impl Clone for RewindingReader {
    fn clone(&self) -> RewindingReader {
        let file = self.0.get_ref();
        // If the file cannot be rewound, the next read fails and says why.
        RewindingReader::new(file)
            .unwrap_or_else(|_| RewindingReader(BufReader::new(Arc::clone(file))))
    }
}

impl Read for RewindingReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for RewindingReader {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
