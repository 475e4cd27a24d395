//! Decodes one column of a row group, some rows at a time.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use jiff::tz::TimeZone;
use parquet::basic::ConvertedType;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor};

use super::spelling::{Meaning, Stored};
use crate::format::{CellType, RowFormat, Splitter, TypedRow};

/// An error of ours can pass through the library only as its text.
pub const OVER_BUDGET: &str = "over the budget";

/// Returns a leaf's path, without the wrappers that a list or a map has in the schema.
pub fn name_of(schema: &SchemaDescriptor, column: usize) -> String {
    let mut names = Vec::new();
    let mut parent = schema.root_schema();
    let mut wrappers_left = 0;
    for name in schema.column(column).path().parts() {
        let Some(field) = parent
            .get_fields()
            .iter()
            .find(|field| field.name() == name)
        else {
            break;
        };
        let is_element = wrappers_left == 1 && parent.get_fields().len() == 1;
        if wrappers_left < 2 && !is_element {
            names.push(name.clone());
        }
        wrappers_left = match field.get_basic_info().converted_type() {
            ConvertedType::LIST | ConvertedType::MAP => 2,
            _ => wrappers_left.max(1) - 1,
        };
        parent = field;
    }
    names.join(".")
}

/// The room that the pages of all open columns share.
#[derive(Clone)]
pub struct PageBudget {
    pub held_bytes: Arc<AtomicUsize>,
    pub most_bytes: usize,
}

/// Counts a column's dictionary and its present page against the budget.
struct CountedPages {
    pages: Box<dyn PageReader>,
    budget: PageBudget,
    dictionary_bytes: usize,
    page_bytes: usize,
}

impl PageReader for CountedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(page) = self.pages.get_next_page()? else {
            return Ok(None);
        };
        let (held, bytes) = match page {
            // Each of its values is also held as a slice of the page.
            Page::DictionaryPage { num_values, .. } => {
                let slices = (num_values as usize).saturating_mul(size_of::<bytes::Bytes>());
                (&mut self.dictionary_bytes, page.buffer().len() + slices)
            }
            _ => (&mut self.page_bytes, page.buffer().len()),
        };
        self.budget
            .held_bytes
            .fetch_sub(std::mem::replace(held, bytes), Relaxed);
        if self.budget.held_bytes.fetch_add(bytes, Relaxed) + bytes > self.budget.most_bytes {
            return Err(ParquetError::General(OVER_BUDGET.into()));
        }
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.pages.at_record_boundary()
    }
}

impl Iterator for CountedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}

impl Drop for CountedPages {
    fn drop(&mut self) {
        self.budget
            .held_bytes
            .fetch_sub(self.dictionary_bytes + self.page_bytes, Relaxed);
    }
}

/// A column of any type.
pub struct ColumnCells(Box<dyn Decode>);

trait Decode {
    fn decode(&mut self, rows: usize) -> Result<()>;
    fn write_next(&mut self, out: &mut TypedRow);
}

impl ColumnCells {
    pub fn new(
        group: &dyn RowGroupReader,
        column: usize,
        zone: &TimeZone,
        budget: &PageBudget,
    ) -> Result<ColumnCells> {
        let descriptor = group.metadata().column(column).column_descr_ptr();
        let pages = CountedPages {
            pages: group.get_column_page_reader(column)?,
            budget: budget.clone(),
            dictionary_bytes: 0,
            page_bytes: 0,
        };
        match get_column_reader(descriptor.clone(), Box::new(pages)) {
            ColumnReader::BoolColumnReader(reader) => Decoder::of(reader, &descriptor, zone),
            ColumnReader::Int32ColumnReader(reader) => Decoder::of(reader, &descriptor, zone),
            ColumnReader::Int64ColumnReader(reader) => Decoder::of(reader, &descriptor, zone),
            ColumnReader::Int96ColumnReader(reader) => Decoder::of(reader, &descriptor, zone),
            ColumnReader::FloatColumnReader(reader) => Decoder::of(reader, &descriptor, zone),
            ColumnReader::DoubleColumnReader(reader) => Decoder::of(reader, &descriptor, zone),
            ColumnReader::ByteArrayColumnReader(reader) => Decoder::of(reader, &descriptor, zone),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                Decoder::of(reader, &descriptor, zone)
            }
        }
    }

    /// Decodes the next rows, in place of those before.
    pub fn decode(&mut self, rows: usize) -> Result<()> {
        self.0.decode(rows)
    }

    /// Writes the cell of the next decoded row.
    #[inline]
    pub fn write_next(&mut self, out: &mut TypedRow) {
        self.0.write_next(out);
    }
}

struct Decoder<T: DataType> {
    reader: ColumnReaderImpl<T>,
    meaning: Meaning,
    /// The definition level of a value, and the least of a list's element, which may be null.
    value_level: i16,
    element_level: Option<i16>,
    /// Nulls have levels, but no place here.
    values: Vec<T::T>,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    next_value: usize,
    next_level: usize,
}

impl<T: DataType<T: Stored>> Decoder<T> {
    fn of(
        reader: ColumnReaderImpl<T>,
        descriptor: &ColumnDescriptor,
        zone: &TimeZone,
    ) -> Result<ColumnCells> {
        let is_repeated = descriptor.max_rep_level() > 0;
        Ok(ColumnCells(Box::new(Decoder {
            reader,
            meaning: Meaning::of(descriptor, zone)?,
            value_level: descriptor.max_def_level(),
            element_level: is_repeated.then(|| descriptor.repeated_ancestor_def_level()),
            values: Vec::new(),
            definitions: Vec::new(),
            repetitions: Vec::new(),
            next_value: 0,
            next_level: 0,
        })))
    }

    /// Writes the value at the next level, or a blank for a null, and returns whether it had one.
    #[inline]
    fn write_value(&mut self, out: &mut TypedRow) -> bool {
        let level = self.definitions.get(self.next_level);
        self.next_level += 1;
        if level.is_some_and(|level| *level < self.value_level) {
            out.push(CellType::Undeclared, b"");
            return false;
        }
        self.values[self.next_value].write(&self.meaning, out);
        self.next_value += 1;
        true
    }

    /// Writes a row's list as JSON, so that it equals the same list in a JSON file.
    fn write_list(&mut self, element_level: i16, out: &mut TypedRow) {
        let is_null = self.definitions[self.next_level] < element_level - 1;
        let mut elements = Vec::new();
        let mut cell = TypedRow::default();
        let mut splitter = Splitter::default();
        loop {
            let is_element = self.definitions[self.next_level] >= element_level;
            cell.clear();
            let has_value = self.write_value(&mut cell);
            let text = splitter.split(cell.bytes(), RowFormat::Typed).text(0);
            match (has_value, T::T::is_number(&self.meaning)) {
                (true, true) => elements.push(text),
                (true, false) => elements.push(serde_json::Value::from(text).to_string()),
                (false, _) => elements.extend(is_element.then(|| "null".to_owned())),
            }
            if self
                .repetitions
                .get(self.next_level)
                .is_none_or(|level| *level == 0)
            {
                break;
            }
        }
        if is_null && elements.is_empty() {
            out.push(CellType::Undeclared, b"");
        } else {
            out.push(
                CellType::Text,
                format!("[{}]", elements.join(",")).as_bytes(),
            );
        }
    }
}

impl<T: DataType<T: Stored>> Decode for Decoder<T> {
    fn decode(&mut self, rows: usize) -> Result<()> {
        self.values.clear();
        self.definitions.clear();
        self.repetitions.clear();
        self.next_value = 0;
        self.next_level = 0;
        let (definitions, repetitions) = (Some(&mut self.definitions), Some(&mut self.repetitions));
        let (read, ..) =
            self.reader
                .read_records(rows, definitions, repetitions, &mut self.values)?;
        if read < rows {
            return Err(ParquetError::EOF(
                "a column has fewer rows than its group".into(),
            ));
        }
        Ok(())
    }

    #[inline]
    fn write_next(&mut self, out: &mut TypedRow) {
        match self.element_level {
            Some(level) => self.write_list(level, out),
            None => {
                self.write_value(out);
            }
        }
    }
}
