//! Reads `.xls` workbooks.
//!
//! calamine gives the values but not their number formats, so those are taken from the file's
//! records, which Microsoft's specification MS-XLS describes.

use std::collections::HashMap;
use std::io::Read;

use calamine::{Data, Range, Reader, Xls, XlsError, XlsOptions};
use encoding_rs::{Encoding, UTF_16LE, WINDOWS_1252};

use super::number_format::NumberFormat;
use super::xlsx::put_range;
use super::{Book, FileReader, SheetEntry, SheetReader, over_budget, unreadable};
use crate::error::{Error, FileFault, Result};

// The types of record.
const FORMULA: u16 = 0x0006;
const END_OF_PART: u16 = 0x000A;
const FILE_PASSWORD: u16 = 0x002F;
const CODE_PAGE: u16 = 0x0042;
const SHEET: u16 = 0x0085;
const SEVERAL_SHORT_NUMBERS: u16 = 0x00BD;
const CELL_STYLE: u16 = 0x00E0;
const NUMBER: u16 = 0x0203;
const SHORT_NUMBER: u16 = 0x027E;
const FORMAT: u16 = 0x041E;
const START_OF_PART: u16 = 0x0809;

/// The version that Excel 97 and later write. Earlier ones have no Unicode.
const UNICODE_VERSION: u16 = 0x0600;

/// Each number in a [`SEVERAL_SHORT_NUMBERS`] record has a style of 2 bytes and a value of 4.
const SHORT_NUMBER_BYTES: usize = 6;

/// The formats that a file need not spell out, as far as they show more than the bare number.
const BUILT_IN_FORMATS: [(u16, &str); 9] = [
    (2, "0.00"),
    (4, "#,##0.00"),
    (7, "#,##0.00"),
    (8, "#,##0.00"),
    (9, "0%"),
    (10, "0.00%"),
    (11, "0.00E+00"),
    (39, "#,##0.00"),
    (40, "#,##0.00"),
];

/// A workbook that is loaded whole.
pub struct XlsBook {
    book: Xls<FileReader>,
    formats: Formats,
}

impl XlsBook {
    pub fn open(
        reader: FileReader,
        formats: Formats,
        name: &str,
        budget_bytes: usize,
    ) -> Result<XlsBook> {
        let mut options = XlsOptions::default();
        options.max_cells = budget_bytes / size_of::<Data>();
        match Xls::new_with_options(reader, options) {
            Ok(book) => Ok(XlsBook { book, formats }),
            Err(XlsError::CellLimitExceeded { .. }) => Err(over_budget(name)),
            Err(error) => Err(unreadable(name, error)),
        }
    }
}

impl Book for XlsBook {
    fn sheets(&self) -> Vec<SheetEntry> {
        SheetEntry::list(self.book.sheets_metadata())
    }

    fn read(&mut self, out: &mut SheetReader) -> Result<()> {
        let name = out.file_name;
        let failure = |error| unreadable(name, error);
        let general = NumberFormat::default();
        for (position, sheet) in self.book.sheet_names().iter().enumerate() {
            if !out.begin_sheet(sheet) {
                continue;
            }
            let values = self.book.worksheet_range(sheet).map_err(failure)?;
            let formulas = self.book.worksheet_formula(sheet).map_err(failure)?;
            if let Some(row) = uncalculated_row(&values, &formulas) {
                out.put_uncalculated(row)?;
            }
            let formats = self.formats.of_sheet(position);
            let format_at = |row, column| match formats.get(&(row, column)) {
                Some(format) => *format,
                None => &general,
            };
            put_range(&values, format_at, out)?;
        }
        Ok(())
    }
}

/// Programs that do not calculate store empty text as each formula's result. That can also be a
/// true result, but hardly of all formulas, unless they have text in them, as `IF(A1,"x","")` has.
fn uncalculated_row(values: &Range<Data>, formulas: &Range<String>) -> Option<u32> {
    let (top, left) = formulas.start()?;
    let mut first_row = None;
    for (row, column, formula) in formulas.used_cells() {
        let row = top + row as u32;
        match values.get_value((row, left + column as u32)) {
            None | Some(Data::Empty) => {}
            Some(Data::String(text)) if text.is_empty() => {}
            Some(_) => return None,
        }
        if first_row.is_none() && !formula.contains('"') {
            first_row = Some(row);
        }
    }
    first_row
}

/// The number formats of a workbook's cells.
#[derive(Default)]
pub struct Formats {
    stream: Vec<u8>,
    sheet_offsets: Vec<usize>,
    format_id_of_style: Vec<u16>,
    format_of_id: HashMap<u16, NumberFormat>,
}

impl Formats {
    /// Fails for an encrypted workbook, and so for an encrypted `.xlsx`, which has this container.
    pub fn read(reader: FileReader, name: &str) -> Result<Formats> {
        let failure = |error| unreadable(name, error);
        let mut file = cfb::CompoundFile::open(reader).map_err(failure)?;
        if file.exists("EncryptedPackage") {
            return Err(Error::file_fault(name, FileFault::Encrypted));
        }
        let stream_name = if file.exists("Workbook") {
            "Workbook"
        } else {
            "Book"
        };
        let mut stream = Vec::new();
        let mut reader = file.open_stream(stream_name).map_err(failure)?;
        reader.read_to_end(&mut stream).map_err(failure)?;
        if records_of_part(&stream).any(|record| record.kind == FILE_PASSWORD) {
            return Err(Error::file_fault(name, FileFault::Encrypted));
        }
        Ok(Formats::of_stream(stream))
    }

    fn of_stream(stream: Vec<u8>) -> Formats {
        let mut formats = Formats::default();
        for (id, code) in BUILT_IN_FORMATS {
            formats.format_of_id.insert(id, NumberFormat::parse(code));
        }
        let mut has_unicode = true;
        let mut encoding = WINDOWS_1252;
        for record in records_of_part(&stream) {
            match record.kind {
                START_OF_PART => has_unicode = record.word(0) >= UNICODE_VERSION,
                CODE_PAGE => encoding = codepage::to_encoding(record.word(0)).unwrap_or(encoding),
                SHEET => {
                    let offset = usize::from(record.word(0)) | usize::from(record.word(2)) << 16;
                    formats.sheet_offsets.push(offset);
                }
                CELL_STYLE => formats.format_id_of_style.push(record.word(2)),
                FORMAT => {
                    let code = if has_unicode {
                        record.unicode_format_code()
                    } else {
                        record.legacy_format_code(encoding)
                    };
                    let format = NumberFormat::parse(&code.unwrap_or_default());
                    formats.format_of_id.insert(record.word(0), format);
                }
                _ => {}
            }
        }
        formats.stream = stream;
        formats
    }

    /// Returns the formats of a sheet's numbers by their row and column.
    fn of_sheet(&self, position: usize) -> HashMap<(u32, u32), &NumberFormat> {
        let offset = self.sheet_offsets.get(position);
        let part = offset.and_then(|offset| self.stream.get(*offset..));
        let mut formats = HashMap::new();
        for record in records_of_part(part.unwrap_or_default()) {
            // Each of these starts with a row, a column and a style.
            let numbers = match record.kind {
                NUMBER | SHORT_NUMBER | FORMULA => 1,
                SEVERAL_SHORT_NUMBERS => record.data.len().saturating_sub(4) / SHORT_NUMBER_BYTES,
                _ => continue,
            };
            for index in 0..numbers {
                let style = record.word(4 + index * SHORT_NUMBER_BYTES);
                if let Some(id) = self.format_id_of_style.get(usize::from(style))
                    && let Some(format) = self.format_of_id.get(id)
                {
                    let column = u32::from(record.word(2)) + index as u32;
                    formats.insert((record.word(0).into(), column), format);
                }
            }
        }
        formats
    }
}

struct Record<'a> {
    kind: u16,
    data: &'a [u8],
}

impl Record<'_> {
    /// Returns the 16 bits at a byte offset, or 0 if the record is too short.
    fn word(&self, offset: usize) -> u16 {
        match self.data.get(offset..) {
            Some([low, high, ..]) => u16::from_le_bytes([*low, *high]),
            _ => 0,
        }
    }

    /// The code follows an ID, its length, and a flag for two bytes to a character.
    fn unicode_format_code(&self) -> Option<String> {
        let length = usize::from(self.word(2));
        let (flags, text) = self.data.get(4..)?.split_first()?;
        if flags & 1 == 0 {
            return Some(encoding_rs::mem::decode_latin1(text.get(..length)?).into_owned());
        }
        let (code, _) = UTF_16LE.decode_without_bom_handling(text.get(..2 * length)?);
        Some(code.into_owned())
    }

    /// The code follows an ID and a byte for its length.
    fn legacy_format_code(&self, encoding: &'static Encoding) -> Option<String> {
        let (code, _) = encoding.decode_without_bom_handling(self.data.get(3..)?);
        Some(code.into_owned())
    }
}

/// Returns the records of the part that starts the stream, without those of charts within it.
fn records_of_part(mut stream: &[u8]) -> impl Iterator<Item = Record<'_>> {
    let mut depth = 0;
    std::iter::from_fn(move || {
        loop {
            let (kind, rest) = stream.split_first_chunk()?;
            let (length, rest) = rest.split_first_chunk()?;
            let (data, rest) = rest.split_at_checked(u16::from_le_bytes(*length).into())?;
            stream = rest;
            let kind = u16::from_le_bytes(*kind);
            match kind {
                START_OF_PART => depth += 1,
                END_OF_PART if depth <= 1 => return None,
                END_OF_PART => depth -= 1,
                _ => {}
            }
            if depth <= 1 {
                return Some(Record { kind, data });
            }
        }
    })
}
