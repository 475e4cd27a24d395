//! Parquet. Each leaf of its schema is a column, and a row's number is its line.

mod column;
mod spelling;
mod zones;

use std::io::{BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use bytes::Bytes;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};

use super::input::StoredBytes;
use super::{
    BinaryFormat, Choices, Contents, DeclaredLayout, Input, MOST_COLUMNS, PieceWriter, Records,
    TypedLines, TypedRow,
};
use crate::budget::MIB;
use crate::error::{Error, LineFault, Result};
use crate::workers::{WorkerPool, without_panic};
use column::{ColumnCells, OVER_BUDGET, PageBudget, name_of};

pub(super) const FORMAT: BinaryFormat = BinaryFormat {
    has_magic: |magic| matches!(&magic, b"PAR1" | b"PARE"),
    open,
    loads_document: true,
};

/// So many cells are decoded at a time.
const CELLS_IN_A_STEP: usize = 4096;

fn open(input: &Input, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    // The library panics at some kinds of damage.
    without_panic(|| read(input, choices.name, pool)).map_err(|error| match error {
        Error::Panic(reason) => unreadable(choices.name, ParquetError::General(reason)),
        error => error,
    })
}

fn unreadable(name: &str, error: ParquetError) -> Error {
    if error.to_string().contains(OVER_BUDGET) {
        return Error::OverBudget(format!("a row group of {name}"));
    }
    if let ParquetError::NYI(what) = &error {
        return Error::file(
            name,
            format!("has something that tieout cannot read: {what}"),
        );
    }
    Error::file(
        name,
        format!("is cut short, damaged or encrypted, and cannot be read ({error})"),
    )
}

fn read(input: &Input, name: &str, pool: &WorkerPool) -> Result<Contents> {
    let _room = pool.large_share()?;
    let budget_bytes = pool.shares().workbook();
    let chunks = Chunks {
        input: input.clone(),
        most_bytes: budget_bytes,
    };
    let file = SerializedFileReader::new(chunks).map_err(|error| unreadable(name, error))?;
    let schema = file.metadata().file_metadata().schema_descr();
    if schema.num_columns() > MOST_COLUMNS {
        return Err(Error::file(
            name,
            format!("has more than {MOST_COLUMNS} columns"),
        ));
    }
    let names = (0..schema.num_columns())
        .map(|column| name_of(schema, column))
        .collect();

    // A writer may make one page of a column's whole chunk, so only so many groups surely fit.
    let groups = file.metadata().row_groups();
    let largest = groups
        .iter()
        .map(|group| group.total_byte_size().max(1) as usize)
        .max();
    let workers = (budget_bytes / 2 / largest.unwrap_or(1)).clamp(1, pool.threads);
    let converter = Converter {
        file: &file,
        zones: zones_of(&file, name)?,
        name,
        out: PieceWriter::new(pool),
        budget: PageBudget {
            held_bytes: Arc::new(AtomicUsize::new(0)),
            most_bytes: budget_bytes,
        },
        pool,
    };
    let waiting = Mutex::new(0..groups.len());
    pool.map(0..workers, |_| {
        let next_group = || waiting.lock().next();
        while let Some(group) = next_group() {
            converter.convert(group)?;
            pool.control
                .advance(groups[group].compressed_size().max(0) as u64);
        }
        Ok(())
    })?;
    // This is where a file that has changed meanwhile is noticed.
    let mut end = input.stored(None);
    let ended = end.seek(SeekFrom::End(0)).and_then(|_| end.read(&mut [0]));
    ended.map_err(|error| input.read_error(error))?;

    let rows = Records::Typed(converter.out.finish(&input.path)?);
    let mut contents = Contents::new(rows, DeclaredLayout::Fields(names));
    contents.facts.format = Some("Parquet");
    Ok(contents)
}

/// Returns the time zone of each column, which is UTC unless the file names another.
fn zones_of(file: &SerializedFileReader<Chunks>, name: &str) -> Result<Vec<TimeZone>> {
    let zone_of = |zone: Option<String>| match zone.as_deref() {
        None | Some("UTC") => Ok(TimeZone::UTC),
        Some(zone) => DateTimeParser::new().parse_time_zone(zone).map_err(|_| {
            Error::file(
                name,
                format!("has times in the zone {zone:?}, which this computer does not know"),
            )
        }),
    };
    zones::names(file.metadata().file_metadata())
        .into_iter()
        .map(zone_of)
        .collect()
}

struct Converter<'a> {
    zones: Vec<TimeZone>,
    file: &'a SerializedFileReader<Chunks>,
    name: &'a str,
    out: PieceWriter<'a>,
    budget: PageBudget,
    pool: &'a WorkerPool,
}

impl Converter<'_> {
    fn convert(&self, position: usize) -> Result<()> {
        let failure = |error| unreadable(self.name, error);
        let group = self.file.get_row_group(position).map_err(failure)?;
        let mut columns = Vec::new();
        for (column, zone) in self.zones.iter().enumerate() {
            columns.push(ColumnCells::new(&*group, column, zone, &self.budget).map_err(failure)?);
        }
        let rows_in_a_step = (CELLS_IN_A_STEP / columns.len().max(1)).max(1);
        let mut rows_left = if columns.is_empty() {
            0
        } else {
            group.metadata().num_rows().max(0) as usize
        };
        let mut lines = TypedLines::default();
        let mut row = TypedRow::default();
        while rows_left > 0 {
            let rows = rows_left.min(rows_in_a_step);
            rows_left -= rows;
            for column in &mut columns {
                column.decode(rows).map_err(failure)?;
            }
            for _ in 0..rows {
                row.clear();
                for column in &mut columns {
                    column.write_next(&mut row);
                }
                lines.push_row(row.bytes());
                if row.bytes().len() > self.pool.record_limit() {
                    let fault = LineFault::TooLong(self.pool.record_limit() / MIB);
                    return Err(Error::line(
                        self.name,
                        self.rows_before(position) + 1,
                        fault,
                    ));
                }
                if lines.bytes().len() >= self.pool.block_bytes() {
                    self.out.write((position, 0), &mut lines)?;
                }
            }
        }
        self.out.write((position, 0), &mut lines)
    }

    fn rows_before(&self, group: usize) -> u64 {
        let earlier = &self.file.metadata().row_groups()[..group];
        earlier
            .iter()
            .map(|group| group.num_rows().max(0) as u64)
            .sum()
    }
}

/// The file, for workers that read at their own offsets. The library's own reader of files moves
/// one offset that they would all share.
struct Chunks {
    input: Input,
    most_bytes: usize,
}

impl Length for Chunks {
    fn len(&self) -> u64 {
        self.input.bytes
    }
}

impl ChunkReader for Chunks {
    type T = BufReader<StoredBytes>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        let mut stored = self.input.stored(None);
        stored.seek(SeekFrom::Start(start))?;
        Ok(BufReader::new(stored))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        if start.saturating_add(length as u64) > self.input.bytes {
            return Err(ParquetError::EOF("a page lies beyond the end".into()));
        }
        if length > self.most_bytes {
            return Err(ParquetError::General(OVER_BUDGET.into()));
        }
        let mut bytes = vec![0; length];
        self.get_read(start)?.into_inner().read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
