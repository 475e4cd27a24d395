//! One sheet of a workbook as CSV, so that everything after this has one kind of input.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::sync::Arc;

use calamine::{Data, DataRef, Reader, SheetType, SheetVisible, Sheets};

use crate::budget::MIB;
use crate::error::{Error, LineFault, Result};
use crate::format::input::Input;
use crate::value::text::fold_name;
use crate::value::words::listed;
use crate::workers::WorkerPool;

/// A workbook's visible sheets, and the one that is read.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SheetChoice {
    pub names: Vec<String>,
    pub chosen: String,
    /// The other sheets that hold anything, unless the user chose.
    pub unread: Vec<String>,
}

/// The name of a report's sheet of rows, counted from 1.
pub fn rows_sheet(number: usize) -> String {
    if number == 1 {
        "Rows".into()
    } else {
        format!("Rows {number}")
    }
}

/// Without `wanted`, the first visible sheet that holds anything is read.
pub fn convert(
    origin: &Input,
    name: &str,
    wanted: Option<&str>,
    pool: &WorkerPool,
) -> Result<(Input, SheetChoice)> {
    let unreadable = |error: &dyn std::fmt::Display| {
        Error::file(
            name,
            format!("is not a workbook that can be read ({error})"),
        )
    };
    if memory_needed(origin) > (pool.memory / 2 + 8 * MIB) as u64 {
        return Err(Error::OverBudget(format!("the workbook {name}")));
    }
    let mut file = Arc::clone(&origin.file);
    file.rewind().map_err(origin.failure())?;
    let mut book = calamine::open_workbook_auto_from_rs(Rereadable(BufReader::new(file)))
        .map_err(|error| unreadable(&error))?;
    let sheets = book
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<_> = sheets
        .filter(|sheet| sheet.visible == SheetVisible::Visible)
        .map(|sheet| sheet.name.clone())
        .collect();
    let candidates = match wanted {
        None => names.clone(),
        Some(wanted) => {
            let by_position = || {
                names
                    .get(wanted.parse::<usize>().ok()?.checked_sub(1)?)
                    .cloned()
            };
            let found = book
                .sheet_names()
                .into_iter()
                .find(|name| fold_name(name) == fold_name(wanted))
                .or_else(by_position);
            vec![found.ok_or_else(|| {
                Error::file(
                    name,
                    format!(
                        "has no sheet \"{wanted}\". Its sheets are: {}",
                        listed(&names)
                    ),
                )
            })?]
        }
    };
    let mut out = SheetWriter::new(pool)?;
    let (mut chosen, mut unread) = (String::new(), Vec::new());
    for sheet in candidates {
        if !out.is_empty() {
            unread.extend(has_cells(&mut book, &sheet).then_some(sheet));
            continue;
        }
        chosen = sheet;
        if let Sheets::Xlsx(book) = &mut book {
            let mut cells = book
                .worksheet_cells_reader(&chosen)
                .map_err(|error| unreadable(&error))?;
            let padding: Vec<_> = cells
                .styles()
                .iter()
                .map(|style| zero_padding(style.number_format.as_ref()))
                .collect();
            let mut has_blanks = false;
            while let Some((cell, style)) = cells
                .next_cell_with_style_id()
                .map_err(|error| unreadable(&error))?
            {
                let text = cell_text(
                    cell.get_value().clone().into(),
                    padding.get(style).copied().unwrap_or(0),
                );
                has_blanks |= *cell.get_value() == DataRef::Empty;
                out.put(cell.get_position(), text, name)?;
            }
            drop(cells);
            let mut cells = book
                .worksheet_cells_reader(&chosen)
                .map_err(|error| unreadable(&error))?;
            while has_blanks
                && let Some(cell) = cells
                    .next_cell_with_formula()
                    .map_err(|error| unreadable(&error))?
            {
                if cell.formula.is_some() && cell.value == DataRef::Empty {
                    return Err(Error::line(
                        name,
                        u64::from(cell.pos.0) + 1,
                        LineFault::Uncalculated,
                    ));
                }
            }
        } else {
            let range = book
                .worksheet_range(&chosen)
                .map_err(|error| unreadable(&error))?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                out.put(
                    (top + row as u32, left + column as u32),
                    cell_text(value.clone(), 0),
                    name,
                )?;
            }
        }
    }
    Ok((
        Input::of(out.finish()?, &origin.path, pool)?,
        SheetChoice {
            names,
            chosen,
            unread,
        },
    ))
}

fn has_cells(book: &mut Sheets<Rereadable>, sheet: &str) -> bool {
    let Sheets::Xlsx(book) = book else {
        return book
            .worksheet_range(sheet)
            .is_ok_and(|range| !range.is_empty());
    };
    book.worksheet_cells_reader(sheet).is_ok_and(|mut cells| {
        std::iter::from_fn(|| cells.next_cell().ok()?)
            .any(|cell| *cell.get_value() != DataRef::Empty)
    })
}

/// An `.xlsx` sheet is streamed, and only its shared strings and styles are held. The other
/// formats are held whole.
fn memory_needed(origin: &Input) -> u64 {
    let Ok(mut archive) = zip::ZipArchive::new(BufReader::new(Arc::clone(&origin.file))) else {
        return origin.bytes * 8;
    };
    let entries = 0..archive.len();
    let held = |index| {
        let entry = archive.by_index_raw(index).ok()?;
        let name = String::from_utf8_lossy(entry.name_raw()).to_lowercase();
        let factor = if name.ends_with(".bin") { 6 } else { 2 };
        (name.ends_with(".bin")
            || ["sharedstrings.xml", "styles.xml", "content.xml"]
                .iter()
                .any(|part| name.ends_with(part)))
        .then(|| entry.size().saturating_mul(factor))
    };
    entries.filter_map(held).fold(0, u64::saturating_add)
}

/// The digits that a format such as `000000` shows, which is how spreadsheets hold many IDs.
fn zero_padding(format: Option<&calamine::NumberFormat>) -> usize {
    format
        .map(|format| &format.format_code)
        .filter(|code| code.bytes().all(|byte| byte == b'0'))
        .map_or(0, String::len)
}

fn cell_text(value: Data, padding: usize) -> String {
    match value {
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => text,
        Data::Bool(truth) => truth.to_string().to_uppercase(),
        Data::Int(number) => format!("{number:0padding$}"),
        // A spreadsheet keeps 15 digits. The rest is the noise of binary fractions.
        Data::Float(number) if number.fract() != 0.0 => format!("{number:.14e}")
            .parse()
            .unwrap_or(number)
            .to_string(),
        Data::Float(number) => format!("{number:0padding$}"),
        Data::DateTime(moment) if moment.is_duration() || moment.as_f64() < 1.0 => {
            let seconds = (moment.as_f64() * 86_400.0).round() as i64;
            let (sign, seconds) = (if seconds < 0 { "-" } else { "" }, seconds.abs());
            format!(
                "{sign}{:02}:{:02}:{:02}",
                seconds / 3600,
                seconds / 60 % 60,
                seconds % 60
            )
        }
        Data::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (y, m, d, 0, 0, 0, 0) => format!("{y:04}-{m:02}-{d:02}"),
            (y, m, d, hour, minute, second, 0) => {
                format!("{y:04}-{m:02}-{d:02} {hour:02}:{minute:02}:{second:02}")
            }
            (y, m, d, hour, minute, second, milli) => {
                format!("{y:04}-{m:02}-{d:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
            }
        },
        other => other.to_string(),
    }
}

/// Writes one record for each row of the sheet, empty ones too, so that lines are row numbers.
struct SheetWriter<'a> {
    out: csv::Writer<File>,
    row: u32,
    cells: Vec<String>,
    pool: &'a WorkerPool,
}

impl<'a> SheetWriter<'a> {
    const MOST_ROWS: u32 = 1 << 24;
    const MOST_COLUMNS: u32 = 1 << 14;

    fn new(pool: &'a WorkerPool) -> Result<SheetWriter<'a>> {
        let out = csv::WriterBuilder::new()
            .flexible(true)
            .from_writer(pool.work.file()?);
        Ok(SheetWriter {
            out,
            row: 0,
            cells: Vec::new(),
            pool,
        })
    }

    fn is_empty(&self) -> bool {
        self.row == 0 && self.cells.is_empty()
    }

    fn put(&mut self, (row, column): (u32, u32), text: String, name: &str) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        if row < self.row || row >= Self::MOST_ROWS || column >= Self::MOST_COLUMNS {
            return Err(Error::file(
                name,
                format!(
                    "is damaged: a cell of row {} is out of place",
                    u64::from(row) + 1
                ),
            ));
        }
        while self.row < row {
            self.end_row()?;
        }
        self.cells
            .resize(self.cells.len().max(column as usize + 1), String::new());
        self.cells[column as usize] = text;
        Ok(())
    }

    fn end_row(&mut self) -> Result<()> {
        self.row += 1;
        self.out
            .write_record(self.cells.drain(..))
            .map_err(|error| self.pool.work.failure()(error.into()))?;
        self.pool.check()
    }

    fn finish(mut self) -> Result<File> {
        self.end_row()?;
        self.out
            .into_inner()
            .map_err(|error| self.pool.work.failure()(error.into_error()))
    }
}

/// calamine clones its reader to try each format from the start.
struct Rereadable(BufReader<Arc<File>>);

impl Clone for Rereadable {
    fn clone(&self) -> Rereadable {
        let mut file = Arc::clone(self.0.get_ref());
        let _ = file.rewind();
        Rereadable(BufReader::new(file))
    }
}

impl std::io::Read for Rereadable {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Rereadable {
    fn seek(&mut self, to: std::io::SeekFrom) -> std::io::Result<u64> {
        self.0.seek(to)
    }
}
