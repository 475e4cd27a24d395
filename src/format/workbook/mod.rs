//! One sheet of a workbook, or of what is sent under a workbook's name, as typed rows.

mod cell;
mod format_code;
mod noise;
mod number_format;
mod ods;
pub(crate) mod report;
mod sheet_reader;
mod sheet_writer;
mod sheets;
pub(super) mod spreadsheet_ml;
mod web_cell;
pub(super) mod web_page;
mod xls;
mod xlsx;

use std::fmt::Display;

use std::io::BufReader;
use std::path::Path;

use calamine::{SheetType, SheetVisible};

use super::input::StoredBytes;
use super::{BinaryFormat, Choices, Contents, Input, archive};
use crate::error::{Error, FileFault, Result};
use crate::value::text::fold_name;
use crate::workers::WorkerPool;
pub(super) use noise::without_noise;
pub use report::read_report;
use sheet_reader::SheetReader;
pub use sheets::Sheets;

pub(super) const FORMAT: BinaryFormat = BinaryFormat {
    has_magic: |magic| magic == archive::MAGIC || magic == XLS_MAGIC,
    open,
    loads_document: true,
};

/// A zip with one of these files is a workbook.
pub(super) const TELLING_PARTS: [&str; 3] =
    ["[Content_Types].xml", "xl/workbook.xml", ods::MANIFEST];

/// That of a compound file, which is what `.xls` is.
const XLS_MAGIC: [u8; 4] = [0xD0, 0xCF, 0x11, 0xE0];

/// Estimates of the bytes of memory that calamine takes for each byte that it loads.
const MEMORY_PER_XLS_BYTE: u64 = 8;
const MEMORY_PER_BINARY_PART_BYTE: u64 = 6;
const MEMORY_PER_XML_PART_BYTE: u64 = 2;

type FileReader = BufReader<StoredBytes>;

/// An opened workbook of any format.
trait Book {
    fn sheets(&self) -> Vec<SheetEntry>;

    /// Offers `out` each sheet in order, and gives it the cells of those that it wants.
    fn read(&mut self, out: &mut SheetReader) -> Result<()>;
}

/// A sheet, as its workbook lists it.
#[derive(Clone)]
struct SheetEntry {
    name: String,
    /// It is a sheet of cells, and not hidden.
    is_visible: bool,
}

impl SheetEntry {
    fn list(sheets: &[calamine::Sheet]) -> Vec<SheetEntry> {
        let entry = |sheet: &calamine::Sheet| SheetEntry {
            name: sheet.name.clone(),
            is_visible: sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible,
        };
        sheets.iter().map(entry).collect()
    }
}

/// Returns the name of a report's sheet of rows, counted from 1.
pub fn rows_sheet(number: usize) -> String {
    if number == 1 {
        "Rows".into()
    } else {
        format!("Rows {number}")
    }
}

fn open(input: &Input, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    let name = choices.name;
    let budget_bytes = pool.shares().workbook();
    if memory_needed(input) > budget_bytes as u64 {
        return Err(over_budget(name));
    }
    let _room = pool.large_share()?;
    let mut book = open_book(input, name, budget_bytes)?;
    read_book(book.as_mut(), &input.path, choices, pool)
}

/// Reads the chosen sheet, or else the first visible one that holds anything.
fn read_book(
    book: &mut dyn Book,
    path: &Path,
    choices: &Choices,
    pool: &WorkerPool,
) -> Result<Contents> {
    let name = choices.name;
    let all = book.sheets();
    let visible = all.iter().filter(|sheet| sheet.is_visible);
    let visible: Vec<_> = visible.map(|sheet| sheet.name.clone()).collect();
    let candidates = match choices.sheet {
        Some(wanted) => vec![find_sheet(&all, &visible, wanted, name)?],
        None => visible.clone(),
    };
    let mut out = SheetReader::new(name, visible, candidates, pool)?;
    book.read(&mut out)?;
    let mut contents = out.finish(path)?;
    if let Some(sheets) = &mut contents.sheets {
        let hidden = all.into_iter().filter(|sheet| !sheet.is_visible);
        sheets.hidden = hidden.map(|sheet| sheet.name).collect();
    }
    Ok(contents)
}

/// Tells the format by the file's content, since exports often have the wrong ending.
fn open_book(input: &Input, name: &str, budget_bytes: usize) -> Result<Box<dyn Book>> {
    let from_start = || BufReader::new(input.stored(None));
    if input.magic == XLS_MAGIC {
        let formats = xls::Formats::read(from_start(), name)?;
        let book = xls::XlsBook::open(from_start(), formats, name, budget_bytes)?;
        return Ok(Box::new(book));
    }
    let archive = zip::ZipArchive::new(from_start()).map_err(|error| unreadable(name, error))?;
    if archive.index_for_name(ods::MANIFEST).is_some() {
        Ok(Box::new(ods::OdsBook::open(archive, name, budget_bytes)?))
    } else if archive.index_for_name(xlsx::BINARY_WORKBOOK).is_some() {
        Ok(Box::new(xlsx::XlsbBook::open(from_start(), name)?))
    } else {
        Ok(Box::new(xlsx::XlsxBook::open(from_start(), name)?))
    }
}

fn unreadable(name: &str, error: impl Display) -> Error {
    Error::file(
        name,
        format!("is not a workbook that can be read ({error})"),
    )
}

fn over_budget(name: &str) -> Error {
    Error::OverBudget(format!("the workbook {name}"))
}

/// Finds any sheet by its name, or a visible one by its position from 1.
fn find_sheet(all: &[SheetEntry], visible: &[String], wanted: &str, name: &str) -> Result<String> {
    for sheet in all {
        if fold_name(&sheet.name) == fold_name(wanted) {
            return Ok(sheet.name.clone());
        }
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

/// Estimates the memory that opening takes. Of an `.xlsx` only the shared strings and the styles
/// are held; the other formats may be held whole.
fn memory_needed(input: &Input) -> u64 {
    let Ok(mut archive) = zip::ZipArchive::new(BufReader::new(input.stored(None))) else {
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
