//! Works out a file's delimiter, header and columns from its first lines.

use crate::error::{Error, LineFault, Result};
use crate::format::Delimiter;
use crate::format::RowFormat;
use crate::format::delimited::blocks::Block;
use crate::reading::footer::Body;
use crate::reading::header::{self, Start};
use crate::reading::sample::{self, Class, Record};
use crate::reading::{Header, Source};
use crate::value::text::fold_name;

const RECORDS_JUDGED: usize = 160;
/// Keeps the judging quick on very wide tables.
const CELLS_JUDGED: usize = 20_000;

/// What the job knows about a source before it is opened.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Expectation {
    /// Columns that the user has named.
    pub names: Vec<String>,
    /// It is a list, unless its ending names a table format or `names` need it to be a table.
    pub list: bool,
    /// It says what must not be deleted, so a doubtful header counts as an entry.
    pub keep_list: bool,
}

#[derive(Debug, Clone)]
pub struct Layout {
    pub row_format: RowFormat,
    pub header_line: Option<u64>,
    /// The header as it stands in the file, and its trimmed cells.
    pub header: (Vec<u8>, Vec<String>),
    /// Distinct, and never blank. The flag tells a name from the file from a made-up one.
    pub names: Vec<(String, bool)>,
    /// The first byte and line below the header.
    pub data_start: (usize, u64),
    /// The lines above the data, as records.
    pub above: Vec<Record>,
    pub body: Body,
    /// The line from which all belongs to other tables.
    pub second_table: Option<u64>,
}

struct Candidate {
    row_format: RowFormat,
    block: Block,
    records: Vec<Record>,
    /// The records are all that the file has.
    complete: bool,
    start: Start,
    /// The user has named a column by its position, and so expects a table.
    has_numbered_key: bool,
}

impl Layout {
    /// `text` is the start of the source, or all of it if `whole`.
    pub fn detect(
        text: &[u8],
        whole: bool,
        source: &Source,
        expect: &Expectation,
        sheet: bool,
    ) -> Result<Layout> {
        let is_table = sheet || matches!(source.ending().as_str(), "csv" | "tsv");
        let try_out = |row_format| Candidate::new(text, whole, row_format, source, expect);
        let mut chosen = match source
            .reading
            .delimiter
            .or_else(|| declared_delimiter(text))
        {
            _ if sheet => try_out(RowFormat {
                sheet,
                ..RowFormat::COMMAS
            }),
            Some(Delimiter::None) => try_out(RowFormat::LIST),
            Some(delimiter) => Candidate::best(dialects(text, delimiter).map(try_out), f32::MIN)
                .unwrap_or_else(|| try_out(RowFormat::table(delimiter))),
            None if expect.list && expect.names.is_empty() && !is_table => try_out(RowFormat::LIST),
            None => {
                let candidates = Delimiter::MARKS
                    .into_iter()
                    .filter(|mark| text.contains(&mark.byte()))
                    .flat_map(|mark| dialects(text, mark));
                let one_column = if is_table {
                    RowFormat::table(Delimiter::None)
                } else {
                    RowFormat::LIST
                };
                // A key's name can only mean a column under a header.
                let needs_header = expect.list
                    && !is_table
                    && expect
                        .names
                        .iter()
                        .all(|name| name.parse::<usize>().is_err());
                let candidates = candidates
                    .map(try_out)
                    .filter(|table| !needs_header || matches!(table.start, Start::Header(_)));
                Candidate::best(candidates, 0.0).unwrap_or_else(|| try_out(one_column))
            }
        };
        if let Start::DoubtfulHeader(at) = chosen.start {
            let is_entry =
                expect.keep_list || (chosen.is_one_column() && (expect.list || !is_table));
            chosen.start = if is_entry {
                Start::Data(usize::from(declared_delimiter(text).is_some()))
            } else {
                Start::Header(at)
            };
        }
        if let Some(Header::Line(line)) = source.reading.header
            && !matches!(chosen.start, Start::Header(_))
        {
            return Err(Error::file(
                source.name(),
                format!("has no row that starts on line {line} to take as its header"),
            ));
        }
        let second_table = chosen.second_table();
        if let Some(line) = second_table.filter(|_| source.reading.header.is_none()) {
            return Err(Error::line(&source.name(), line, LineFault::SecondTable));
        }
        chosen
            .records
            .retain(|record| second_table.is_none_or(|line| record.line < line));
        Ok(Layout {
            second_table,
            ..chosen.into_layout()
        })
    }
}

/// The delimiter that a first line such as `sep=;` declares.
fn declared_delimiter(text: &[u8]) -> Option<Delimiter> {
    let (word, rest) = text
        .strip_prefix(b"\"")
        .unwrap_or(text)
        .split_at_checked(4)?;
    Delimiter::MARKS
        .into_iter()
        .find(|mark| word.eq_ignore_ascii_case(b"sep=") && rest.first() == Some(&mark.byte()))
}

/// The plain row_format, after the padded one if some quote follows a delimiter and a space.
fn dialects(text: &[u8], delimiter: Delimiter) -> impl Iterator<Item = RowFormat> {
    let after_delimiters = || {
        memchr::memchr_iter(delimiter.byte(), text)
            .take(2000)
            .map(|at| &text[at + 1..])
    };
    let spaced = after_delimiters()
        .filter(|rest| rest.starts_with(b" "))
        .count();
    let quoted = after_delimiters()
        .any(|rest| rest.starts_with(b" ") && rest.trim_ascii_start().starts_with(b"\""));
    let padded = quoted || spaced * 10 >= after_delimiters().count() * 9;
    [true, false]
        .into_iter()
        .filter(move |variant| padded || !variant)
        .map(move |padded| RowFormat {
            padded,
            ..RowFormat::table(delimiter)
        })
}

impl Candidate {
    fn new(
        text: &[u8],
        whole: bool,
        row_format: RowFormat,
        source: &Source,
        expect: &Expectation,
    ) -> Candidate {
        let block = Block::of(text, row_format, whole);
        let header_line = source.reading.header.map_or(0, u64::from);
        let (mut cells, mut count, mut complete) = (0, 0, whole);
        let wanted = |record: &Record| {
            if record.line > header_line {
                (cells, count) = (cells + record.cells.len(), count + 1);
            }
            let wanted = count <= 8 || (count <= RECORDS_JUDGED && cells <= CELLS_JUDGED);
            complete &= wanted;
            wanted
        };
        let records: Vec<_> = sample::records(block.rows(row_format))
            .take_while(wanted)
            .collect();
        let has_numbered_key = expect
            .names
            .iter()
            .any(|name| name.parse::<usize>().is_ok());
        let mut candidate = Candidate {
            row_format,
            block,
            records,
            complete,
            start: Start::Data(0),
            has_numbered_key,
        };
        let declared = usize::from(declared_delimiter(text).is_some()).min(candidate.records.len());
        let records = &candidate.records[declared..];
        let start = match source.reading.header {
            Some(Header::None) => Start::Data(0),
            Some(Header::Line(line)) => records
                .iter()
                .position(|record| record.line == line)
                .map_or(Start::Data(0), Start::Header),
            None if candidate.is_one_column() => header::find_in_list(records, &expect.names),
            None => header::find_in_table(records, &expect.names),
        };
        candidate.start = match start {
            Start::Header(at) => Start::Header(at + declared),
            Start::DoubtfulHeader(at) => Start::DoubtfulHeader(at + declared),
            Start::Data(at) => Start::Data(at + declared),
        };
        candidate
    }

    fn is_one_column(&self) -> bool {
        self.records.iter().all(|record| record.used() == 1)
    }

    /// The line of a second header with other names, or of the title right above it.
    fn second_table(&self) -> Option<u64> {
        let Start::Header(at) = self.start else {
            return None;
        };
        let (header, rows) = (&self.records[at], self.records.get(at + 2..)?);
        let found = rows
            .iter()
            .position(|row| header::is_another_header(row, header))
            .filter(|found| found + 1 < rows.len())?;
        Some(
            found
                .checked_sub(1)
                .map(|above| &rows[above])
                .filter(|above| above.filled == 1 && above.after_gap)
                .unwrap_or(&rows[found])
                .line,
        )
    }

    /// The first of those with the highest score above `least`.
    fn best(candidates: impl Iterator<Item = Candidate>, least: f32) -> Option<Candidate> {
        let scored = candidates
            .map(|candidate| (candidate.score(), candidate))
            .filter(|(score, _)| *score > least);
        scored
            .reduce(|best, next| if next.0 > best.0 { next } else { best })
            .map(|(_, candidate)| candidate)
    }

    /// The right delimiter gives a header, rows of one width, and cells free of the other marks.
    fn score(&self) -> f32 {
        let (at, header) = match self.start {
            Start::Header(at) => (at, 1.0),
            Start::DoubtfulHeader(at) => (at, 0.5),
            Start::Data(at) => (at, 0.0),
        };
        let table = &self.records[at..];
        let Some(first) = table.first() else {
            return 0.0;
        };
        let share = |count: usize, of: usize| count as f32 / of as f32;
        let split = share(
            table.iter().filter(|record| record.cells.len() > 1).count(),
            table.len(),
        );
        let even = share(
            table
                .iter()
                .filter(|record| record.cells.len() == first.cells.len())
                .count(),
            table.len(),
        );
        let cells = || {
            table.iter().flat_map(|record| {
                record
                    .columns()
                    .map(move |column| (record.class(column), record.cell(column)))
            })
        };
        let is_clean = |(class, cell): &(Class, &str)| {
            class.is_value() || !cell.contains(['\t', ';', '|', ',', '"'])
        };
        let has_values = cells().any(|(class, _)| class.is_value());
        // URIs hold commas and semicolons, and so do sentences.
        let is_list = header < 1.0
            && (table
                .iter()
                .all(|record| record.cell(0).contains("://") && !record.cell(0).contains(' '))
                && self.row_format.delimiter != Delimiter::Tab
                || (even < 0.8 && !has_values));
        if split == 0.0
            || (!self.has_numbered_key
                && (first.cells.len() < 2 || (split < 0.5 && header < 1.0) || is_list))
        {
            return 0.0;
        }
        header + even + share(cells().filter(is_clean).count(), cells().count())
            - if at > 0 { 0.3 } else { 0.0 }
    }

    fn into_layout(mut self) -> Layout {
        let (header, first_row) = match self.start {
            Start::Header(at) => (Some(self.records[at].clone()), at + 1),
            Start::DoubtfulHeader(at) | Start::Data(at) => (None, at),
        };
        let rows = self.records.split_off(first_row);
        let last_above = self.records.last().map_or(0, |record| record.line);
        let data_start = match self
            .block
            .rows(self.row_format)
            .find(|row| row.line > last_above)
        {
            Some(row) => (row.start, row.line),
            None => (
                self.block.bytes().len(),
                self.block.first_line + self.block.marks.lines(0, self.block.bytes().len()),
            ),
        };
        self.records
            .truncate(first_row - usize::from(header.is_some()));
        let used = rows.iter().map(Record::used).max().unwrap_or(0);
        // Cells past the header's end belong to no column, unless most rows have them.
        let usual = |column: &usize| {
            rows.iter().filter(|row| row.used() > *column).count() * 2 > rows.len()
        };
        let width = header.as_ref().map_or(used, |header| {
            header
                .used()
                .max(used.min(header.cells.len()))
                .max((0..used).take_while(usual).count())
        });
        let cells = header
            .as_ref()
            .map(|header| header.cells.clone())
            .unwrap_or_default();
        Layout {
            row_format: self.row_format,
            header_line: header.as_ref().map(|header| header.line),
            names: distinct_names(&cells, width.max(1)),
            header: (
                header
                    .map(|header| self.block.bytes()[header.bytes].to_vec())
                    .unwrap_or_default(),
                cells,
            ),
            data_start,
            body: Body::of(&rows, self.complete),
            above: self.records,
            second_table: None,
        }
    }
}

/// Blank names become `column 4`, and repeated ones `Amount (2)`.
fn distinct_names(cells: &[String], width: usize) -> Vec<(String, bool)> {
    let mut taken = std::collections::HashMap::new();
    let name = |column: usize| {
        let given = cells.get(column).filter(|cell| !cell.is_empty());
        let base = given
            .cloned()
            .unwrap_or_else(|| format!("column {}", column + 1));
        let mut name = base.clone();
        while taken.contains_key(&fold_name(&name)) {
            let copies = taken
                .entry(fold_name(&base))
                .and_modify(|copies| *copies += 1)
                .or_insert(2);
            name = format!("{base} ({copies})");
        }
        taken.insert(fold_name(&name), 1);
        (name, given.is_some())
    };
    (0..width).map(name).collect()
}
