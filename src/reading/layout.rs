//! Where a file's table is: its header, its columns, and the line on which its rows start.

use std::collections::HashMap;

use super::candidate::Candidate;
use super::delimiter::split_text;
use super::footer::Body;
use super::header::Start;
use super::id_header::{is_header_named, start_of_ids};
use super::odd_lines::RowMarks;
use super::options::{Header, Reading, Source};
use super::sample::Record;
use crate::error::{Error, FileFault, LineFault, Result};
use crate::format::{CellType, Contents, DeclaredLayout, Delimiter, Records, RowFormat, TypedRow};
use crate::value::Decimal;
use crate::value::text::fold_name;
use crate::workers::WorkerPool;

/// What the job knows about a source before it is opened.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Expectation {
    /// The columns that the user has named.
    pub names: Vec<String>,
    /// It is a list, unless its ending names a table format or `names` need it to be a table.
    pub list: bool,
    /// It says what must not be deleted, so a line that may be an entry counts as one.
    pub keep_list: bool,
    /// The only columns that the run looks at, unless this is empty.
    pub only_columns: Vec<String>,
}

impl Expectation {
    /// Returns whether the user has named some column by its position.
    pub(super) fn names_a_position(&self) -> bool {
        self.names.iter().any(|name| name.parse::<usize>().is_ok())
    }

    /// Returns the first column that is named by its position, as `2` or `column 2`, counted from
    /// 0.
    pub(super) fn first_key_position(&self) -> Option<usize> {
        self.names.iter().find_map(|name| {
            let number = name.strip_prefix("column ").unwrap_or(name);
            number.trim().parse::<usize>().ok()?.checked_sub(1)
        })
    }
}

/// How a file's records make a table.
#[derive(Debug, Clone)]
pub struct Layout {
    pub row_format: RowFormat,
    pub header: Option<HeaderLine>,
    pub columns: Vec<ColumnName>,
    /// The byte offset and the line of the first record below the header.
    pub data_offset: usize,
    pub data_line: u64,
    /// The records above the header, or above the rows if there is none.
    pub above: Vec<Record>,
    pub(super) body: Body,
    pub(super) row_marks: RowMarks,
    /// The contents of the lines that the user has said are rows, and of those that are not.
    pub(super) user_rows: Vec<String>,
    pub(super) user_skips: Vec<String>,
    /// The user has made a row of a line above the header, so a scan starts on the first line.
    pub is_scanned_from_top: bool,
    /// The line from which on all records belong to other tables.
    pub(super) second_table: Option<u64>,
    /// Lines that look like totals or notes are rows.
    pub keeps_footer: bool,
    /// The format has declared the layout, so that nothing about it is a guess.
    pub is_declared: bool,
    /// It is a source of IDs, and nobody has said that its first line is a header.
    pub is_header_guessed: bool,
    /// It says what must not be deleted, so no line with cells is skipped as a total or a note.
    pub is_keep_list: bool,
    /// It has a bank's format, in which an entry without a booking date is pending.
    pub(super) has_pending_entries: bool,
    /// The decimal mark that such files have by convention, if there is one.
    pub usual_decimal: Option<Decimal>,
}

/// The line with the column names.
#[derive(Debug, Clone)]
pub struct HeaderLine {
    pub line: u64,
    /// The record, in the layout's row format.
    pub bytes: Vec<u8>,
    pub cells: Vec<String>,
}

/// A column's name, which is never blank and differs from all others in its table.
#[derive(Debug, Clone)]
pub struct ColumnName {
    pub name: String,
    /// It comes from the file, and is not made up.
    pub is_given: bool,
}

impl Layout {
    /// Takes the layout that the format declares, or else works it out from the first records.
    pub fn of(
        contents: &Contents,
        source: &Source,
        expectation: &Expectation,
        pool: &WorkerPool,
    ) -> Result<Layout> {
        let mut layout = match &contents.layout {
            DeclaredLayout::List { name } => {
                let row_format = match contents.records {
                    Records::Text(_) => RowFormat::LIST,
                    Records::Typed(_) => RowFormat::Typed,
                };
                let mut layout = Layout::declared(row_format, None);
                layout.columns = distinct_names(name.as_slice(), 1);
                layout
            }
            DeclaredLayout::Columns(names) => Layout::of_names(names, 1),
            DeclaredLayout::Fields(names) => Layout::of_names(names, 0),
            DeclaredLayout::Unknown => Layout::detect(contents, source, expectation, pool)?,
        };
        layout.has_pending_entries = contents.facts.statement.is_some();
        // Where commas part the cells, and in a spreadsheet, decimals have a point by convention.
        let has_point = matches!(layout.row_format.delimiter(), Some(Delimiter::Comma) | None);
        if has_point && !contents.facts.has_local_notation {
            layout.usual_decimal = Some(Decimal::Point);
        }
        Ok(layout)
    }

    /// A declared header is no record. It counts as standing on `line`, which is 0 for none.
    fn of_names(names: &[String], line: u64) -> Layout {
        let mut row = TypedRow::default();
        for name in names {
            row.push(CellType::Text, name.as_bytes());
        }
        let header = HeaderLine {
            line,
            bytes: row.bytes().to_vec(),
            cells: names.to_vec(),
        };
        Layout::declared(RowFormat::Typed, Some(header))
    }

    /// Returns the header's cells. There are none without a header.
    pub fn header_cells(&self) -> &[String] {
        self.header.as_ref().map_or(&[], |header| &header.cells)
    }

    /// Returns the line of the header, or of the first row if there is no header.
    pub fn table_line(&self) -> u64 {
        self.header
            .as_ref()
            .map_or(self.data_line, |header| header.line)
    }

    /// Returns whether every row has a code or a whole number in its first cell.
    pub fn starts_with_code(&self) -> bool {
        self.row_marks.code_column == Some(0)
    }

    /// Returns the columns with these names or positions, or all if no key is named.
    fn key_columns(&self, names: &[String]) -> Vec<usize> {
        let mut columns: Vec<_> = (0..self.columns.len()).collect();
        columns.retain(|position| {
            let own_name = fold_name(&self.columns[*position].name);
            let is_named =
                |name: &String| fold_name(name) == own_name || name.parse() == Ok(position + 1);
            names.is_empty() || names.iter().any(is_named)
        });
        columns
    }

    /// Takes in the lines that the user has turned into rows, or the reverse.
    fn follow_choices(&mut self, reading: &Reading) {
        self.user_rows.clone_from(&reading.rows);
        self.user_skips.clone_from(&reading.not_rows);
        self.is_scanned_from_top = self
            .above
            .iter()
            .any(|record| reading.rows.contains(&record.content()));
    }

    fn declared(row_format: RowFormat, header: Option<HeaderLine>) -> Layout {
        let names = header.as_ref().map_or(&[][..], |header| &header.cells);
        Layout {
            row_format,
            columns: distinct_names(names, names.len().max(1)),
            data_offset: 0,
            data_line: header.as_ref().map_or(1, |header| header.line + 1),
            header,
            above: Vec::new(),
            body: Body::default(),
            row_marks: RowMarks::default(),
            user_rows: Vec::new(),
            user_skips: Vec::new(),
            is_scanned_from_top: false,
            second_table: None,
            keeps_footer: true,
            is_declared: true,
            has_pending_entries: false,
            usual_decimal: None,
            is_header_guessed: false,
            is_keep_list: false,
        }
    }

    fn detect(
        contents: &Contents,
        source: &Source,
        expectation: &Expectation,
        pool: &WorkerPool,
    ) -> Result<Layout> {
        let reading = &source.reading;
        let records = &contents.records;
        let is_named_as_table = matches!(records, Records::Typed(_))
            || matches!(contents.facts.ending.as_str(), "csv" | "tsv");
        let mut chosen = match records {
            Records::Text(text) => {
                split_text(&text.start(pool)?, reading, expectation, is_named_as_table)
            }
            Records::Typed(rows) => {
                Candidate::new(rows.start(pool)?, 0, reading.header, expectation)
            }
        };

        let mut is_header_guessed = false;
        if expectation.list && reading.header.is_none() {
            chosen.start = start_of_ids(&chosen, expectation);
            // A table without a key gives no result, so nothing rests on its header yet.
            let awaits_key = !chosen.is_one_column() && expectation.names.is_empty();
            is_header_guessed = matches!(chosen.start, Start::Header(_))
                && !is_header_named(&chosen, expectation)
                && !awaits_key;
        } else if let Start::DoubtfulHeader(position) = chosen.start {
            // Taking an entry for a header loses it, which in a list does more harm than the
            // reverse.
            chosen.start = if chosen.is_one_column() && !is_named_as_table {
                Start::Data(chosen.declarations)
            } else {
                Start::Header(position)
            };
        }
        if let Some(Header::Line(line)) = reading.header
            && !matches!(chosen.start, Start::Header(_))
        {
            return Err(Error::file_fault(
                source.name(),
                FileFault::NoHeaderOnLine { line },
            ));
        }

        let second_table = chosen.second_table();
        if let Some(line) = second_table {
            if reading.header.is_none() {
                return Err(Error::line(&source.name(), line, LineFault::SecondTable));
            }
            chosen.records.retain(|record| record.line < line);
        }
        let mut layout = Layout::of_candidate(chosen);
        layout.second_table = second_table;
        layout.is_header_guessed = is_header_guessed;
        layout.is_keep_list = expectation.keep_list;
        // A keep list's totals are still tested if they have cents, since they may show it is
        // short.
        layout.keeps_footer =
            reading.keep_footer || (expectation.keep_list && !layout.body.has_fractions());
        if expectation.keep_list {
            layout.row_marks.entry_columns = layout.key_columns(&expectation.names);
        }
        layout.follow_choices(reading);
        Ok(layout)
    }

    fn of_candidate(candidate: Candidate) -> Layout {
        let Candidate {
            block,
            records,
            start,
            ..
        } = &candidate;
        let (above, table) = records.split_at(start.position());
        let (header, rows) = match start {
            Start::Header(_) => (Some(&table[0]), &table[1..]),
            Start::DoubtfulHeader(_) | Start::Data(_) => (None, table),
        };

        let last_line_above = header.or(above.last()).map_or(0, |record| record.line);
        let (data_offset, data_line) = match block.rows().find(|row| row.line > last_line_above) {
            Some(row) => (row.start, row.line),
            None => (block.bytes().len(), block.end_line()),
        };
        let names = header.map_or(&[][..], |header| &header.cells);
        let body = Body::of(rows);
        let row_marks = RowMarks::of(&body.shapes);
        Layout {
            row_format: block.format(),
            columns: distinct_names(names, table_width(header, rows)),
            header: header.and_then(|header| {
                let row = block.rows().find(|row| row.line == header.line)?;
                Some(HeaderLine {
                    line: row.line,
                    bytes: row.bytes.to_vec(),
                    cells: names.to_vec(),
                })
            }),
            data_offset,
            data_line,
            above: above.to_vec(),
            body,
            row_marks,
            user_rows: Vec::new(),
            user_skips: Vec::new(),
            is_scanned_from_top: false,
            second_table: None,
            keeps_footer: false,
            is_declared: false,
            has_pending_entries: false,
            usual_decimal: None,
            is_header_guessed: false,
            is_keep_list: false,
        }
    }
}

/// Counts a table's columns. Cells past the header's end belong to none, unless most rows have
/// them.
fn table_width(header: Option<&Record>, rows: &[Record]) -> usize {
    let widest_row = rows.iter().map(Record::used).max().unwrap_or(0);
    let Some(header) = header else {
        return widest_row.max(1);
    };
    let most_rows_have =
        |column: &usize| rows.iter().filter(|row| row.used() > *column).count() * 2 > rows.len();
    let usual_row = (0..widest_row).take_while(most_rows_have).count();
    let under_blank_names = widest_row.min(header.cells.len());
    header.used().max(under_blank_names).max(usual_row)
}

/// Turns a blank name into `column 4`, and a repeated one into `Amount (2)`.
fn distinct_names(cells: &[String], width: usize) -> Vec<ColumnName> {
    // For each name that is taken, the number of its last copy.
    let mut taken = HashMap::new();
    let mut names = Vec::new();
    for column in 0..width {
        let given = cells.get(column).filter(|cell| !cell.is_empty());
        let base = given
            .cloned()
            .unwrap_or_else(|| format!("column {}", column + 1));
        let mut name = base.clone();
        while taken.contains_key(&fold_name(&name)) {
            let copy = taken.entry(fold_name(&base)).or_insert(1);
            *copy += 1;
            name = format!("{base} ({copy})");
        }
        taken.insert(fold_name(&name), 1);
        names.push(ColumnName {
            name,
            is_given: given.is_some(),
        });
    }
    names
}
