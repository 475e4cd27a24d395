//! An opened source: its bytes, its layout, and what is known about its columns.
//!
//! Opening reads only the start of a large file. A run that meets a row which contradicts that
//! start calls [`Table::examine_all_rows`] and begins again.

use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8};

use crate::budget::KIB;
use crate::control::Control;
use crate::error::{Error, Restart, Result};
use crate::format::RowFormat;
use crate::format::delimited::blocks::Blocks;
use crate::format::delimited::decode;
use crate::format::input::{Container, Input, Stream};
use crate::format::workbook::{self, SheetChoice};
use crate::format::{Delimiter, id_set as ids};
use crate::reading::layout::{Expectation, Layout};
use crate::reading::{Column, Header, Kind, Listed, Reading, Source, ValueCells, signed};
use crate::table::scan::Scan;
use crate::value::text::fold_name;
use crate::workers::WorkerPool;

/// A spreadsheet's own limit.
pub const MOST_COLUMNS: usize = 16_384;
pub(crate) const SAMPLE_BYTES: usize = 128 * KIB;

#[derive(Debug, Clone)]
pub struct Table {
    pub name: String,
    pub source: Source,
    pub columns: Vec<Column>,
    /// The evidence covers every row.
    pub complete: bool,
    /// The rows that the evidence covers.
    pub rows_seen: u64,
    pub sheets: Option<SheetChoice>,
    /// The file as the user gave it.
    pub(crate) stored: Input,
    /// The file as text. For a workbook that is a conversion.
    pub(crate) text: Input,
    /// `None` while all that was read is ASCII.
    pub(crate) encoding: Option<&'static Encoding>,
    pub(crate) layout: Layout,
    /// The length of the byte order mark, as UTF-8.
    mark_bytes: usize,
    /// For merged statements: how many of the last columns say where a row is from, and the folder's files.
    folder: Option<(usize, Vec<Listed>)>,
    /// How the text is read, which for a set or a folder is not what the user has said.
    pub(crate) reading: Reading,
    /// Found once, as every column asks for it.
    pub(crate) signed: std::sync::OnceLock<Option<ValueCells>>,
}

impl Table {
    /// Opens all sources at once, since one program may be feeding several pipes.
    pub fn open_all(
        sources: &[Source],
        expect: impl Fn(usize) -> Expectation + Sync,
        pool: &WorkerPool,
    ) -> Result<Vec<Table>> {
        if sources
            .iter()
            .filter(|source| source.is_standard_input())
            .count()
            > 1
        {
            return Err(Error::Setting(
                "standard input can be only one of the sources".into(),
            ));
        }
        pool.control.begin("Opening", 1, 0.0..0.0);
        let origins = std::thread::scope(|scope| {
            let opening: Vec<_> = sources
                .iter()
                .map(|source| {
                    (!source.path.is_file()).then(|| scope.spawn(|| Input::open(source, pool)))
                })
                .collect();
            let finish =
                |(source, thread): (_, Option<std::thread::ScopedJoinHandle<_>>)| match thread {
                    Some(thread) => thread
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                    None => Input::open(source, pool),
                };
            sources
                .iter()
                .zip(opening)
                .map(finish)
                .collect::<Result<Vec<_>>>()
        })?;
        let names = Source::names(sources);
        let open = |(at, origin): (usize, Input)| {
            Table::of(origin, &sources[at], &names[at], &expect(at), pool)
        };
        // Workbooks take turns, as each may need half of the memory.
        if origins
            .iter()
            .filter(|origin| origin.container == Container::Workbook)
            .count()
            > 2
        {
            return origins.into_iter().enumerate().map(open).collect();
        }
        let tables = pool.map(origins.into_iter().enumerate(), |item| Ok(open(item)))?;
        tables.into_iter().collect()
    }

    pub fn open(source: &Source, expect: &Expectation, pool: &WorkerPool) -> Result<Table> {
        Table::open_as(&source.name(), source, expect, pool)
    }

    pub fn open_as(
        name: &str,
        source: &Source,
        expect: &Expectation,
        pool: &WorkerPool,
    ) -> Result<Table> {
        Table::of(Input::open(source, pool)?, source, name, expect, pool)
    }

    /// The merged rows of a folder, which `write` gives as CSV under a header.
    pub fn of_folder(
        source: &Source,
        notation: &Reading,
        origin_columns: usize,
        listing: Vec<Listed>,
        write: impl FnOnce(&mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>,
        pool: &WorkerPool,
    ) -> Result<Table> {
        let reading = Reading {
            delimiter: Some(Delimiter::Comma),
            encoding: Some("utf-8".into()),
            header: Some(Header::Line(1)),
            keep_footer: true,
            ..notation.clone()
        };
        let (origin, rows) = (
            Input::of_lines(&source.path, pool, write)?,
            Source {
                path: source.path.clone(),
                reading,
            },
        );
        Ok(Table {
            source: source.clone(),
            folder: Some((origin_columns, listing)),
            ..Table::of(origin, &rows, &source.name(), &Expectation::default(), pool)?
        })
    }

    /// A list of these IDs.
    pub fn of_ids<'a>(
        name: &str,
        ids: impl Iterator<Item = &'a [u8]>,
        pool: &WorkerPool,
    ) -> Result<Table> {
        let source = Source {
            path: name.into(),
            reading: Reading::of_ids(),
        };
        Table::of(
            ids::list(ids, &source.path, pool)?,
            &source,
            name,
            &Expectation::default(),
            pool,
        )
    }

    fn of(
        stored: Input,
        source: &Source,
        name: &str,
        expect: &Expectation,
        pool: &WorkerPool,
    ) -> Result<Table> {
        let (text, sheets) = match stored.container {
            Container::Workbook => {
                let (text, sheets) =
                    workbook::convert(&stored, name, source.reading.sheet.as_deref(), pool)?;
                (text, Some(sheets))
            }
            Container::Set | Container::Dataset => {
                let list = Source {
                    path: source.path.clone(),
                    reading: Reading::of_ids(),
                };
                let table = Table::of(
                    ids::convert(&stored, source, pool)?,
                    &list,
                    name,
                    expect,
                    pool,
                )?;
                return Ok(Table {
                    stored,
                    source: source.clone(),
                    ..table
                });
            }
            _ => (stored.clone(), None),
        };
        let (start, _) = read_start(text.stream(None)?, pool).map_err(text.failure())?;
        let mark = Encoding::for_bom(&start).map(|(encoding, _)| encoding);
        let encoding = match (mark, &source.reading.encoding) {
            _ if sheets.is_some() => Some(UTF_8),
            (Some(encoding), _) => Some(encoding),
            (None, Some(label)) => {
                let unknown = || {
                    Error::Setting(format!(
                        "\"{label}\" is not an encoding such as utf-8 or windows-1252"
                    ))
                };
                Some(Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)?)
            }
            (None, None) if is_binary(&start) => {
                return Err(Error::file(
                    name,
                    "is not text: line 1 starts a binary file. Give a CSV file, a list or a workbook. If it is UTF-16, say --encoding utf-16le",
                ));
            }
            (None, None)
                if source.ending() == "xls" && start.trim_ascii_start().starts_with(b"<") =>
            {
                return Err(Error::file(
                    name,
                    "is a web page or XML under a workbook's name. Open it in a spreadsheet, and save it as .xlsx or .csv",
                ));
            }
            (None, None) => decode::detect(&start[..]).map_err(text.failure())?,
        };
        let (start, whole) = read_start(
            decode::to_utf8(text.stream(None)?, encoding.unwrap_or(UTF_8)),
            pool,
        )
        .map_err(text.failure())?;
        let mark_bytes = if mark.is_some() {
            '\u{feff}'.len_utf8()
        } else {
            0
        };
        let layout = Layout::detect(
            &start[mark_bytes..],
            whole,
            source,
            expect,
            sheets.is_some(),
        )?;
        if layout.names.len() > MOST_COLUMNS {
            return Err(Error::file(
                name,
                format!("has more than {MOST_COLUMNS} columns"),
            ));
        }
        let columns = layout
            .names
            .iter()
            .map(|(name, named)| Column {
                name: name.clone(),
                named: *named,
                ..Column::default()
            })
            .collect();
        if let Some(sheets) = sheets.as_ref().filter(|sheets| {
            expect.keep_list && source.reading.sheet.is_none() && !sheets.unread.is_empty()
        }) {
            return Err(Error::file(
                name,
                format!(
                    "has rows on several sheets, and what the others list would be deleted. Pick one with --sheet: {}",
                    sheets.names.join(", ")
                ),
            ));
        }
        let (name, source, mut reading) = (name.to_owned(), source.clone(), source.reading.clone());
        // An entry of a keep list may read like a total.
        reading.keep_footer |= expect.keep_list && !layout.body.has_fractions();
        let mut table = Table {
            name,
            source,
            columns,
            complete: false,
            rows_seen: 0,
            sheets,
            stored,
            text,
            encoding,
            layout,
            mark_bytes,
            folder: None,
            reading,
            signed: Default::default(),
        };
        match table.learn_start(pool) {
            Err(Error::Restart(Restart::Surprise)) => table
                .learn_encoding()
                .and_then(|()| table.learn_start(pool))?,
            other => other?,
        }
        Ok(table)
    }

    /// Starts a pass over the rows, which advances the job's progress by [`Table::bytes`].
    pub fn scan(&self, pool: &WorkerPool) -> Result<Scan<'_>> {
        self.scan_in(pool.block_bytes(), Some(pool.control.clone()), pool)
    }

    pub(crate) fn scan_in(
        &self,
        block_bytes: usize,
        progress: Option<Control>,
        pool: &WorkerPool,
    ) -> Result<Scan<'_>> {
        let (offset, line) = self.layout.data_start;
        let blocks = Blocks::new(
            self.stream_from(offset, progress)?,
            self.row_format(),
            line,
            block_bytes,
            pool.record_limit(),
        );
        Ok(Scan::new(self, blocks))
    }

    pub(crate) fn stream_from(&self, offset: usize, progress: Option<Control>) -> Result<Stream> {
        let mut stream =
            decode::to_utf8(self.text.stream(progress)?, self.encoding.unwrap_or(UTF_8));
        io::copy(
            &mut stream.by_ref().take((self.mark_bytes + offset) as u64),
            &mut io::sink(),
        )
        .map_err(self.text.failure())?;
        Ok(stream)
    }

    pub fn named(self, name: String) -> Table {
        Table { name, ..self }
    }

    /// Whether its path now holds something else than was opened.
    pub fn has_changed(&self) -> bool {
        self.folder.as_ref().map_or_else(
            || self.stored.has_changed(),
            |(_, listing)| crate::reading::has_changed(&self.source.path, listing),
        )
    }

    /// The size of the file as it was given.
    pub fn stored_bytes(&self) -> u64 {
        self.stored.bytes
    }

    pub fn sha256(&self, pool: &WorkerPool) -> Result<String> {
        self.stored.sha256(pool)
    }

    /// The size of what a scan reads.
    pub fn bytes(&self) -> u64 {
        self.text.bytes
    }

    /// About how large the text is, unpacked.
    pub fn text_bytes(&self) -> u64 {
        self.text.bytes
            * if self.text.container == Container::Plain {
                1
            } else {
                6
            }
    }

    #[inline]
    pub fn row_format(&self) -> RowFormat {
        self.layout.row_format
    }

    pub fn has_header(&self) -> bool {
        self.layout.header_line.is_some()
    }

    /// The header as it stands in the file.
    pub fn header(&self) -> &[u8] {
        &self.layout.header.0
    }

    pub fn encoding_name(&self) -> &'static str {
        self.encoding.unwrap_or(UTF_8).name()
    }

    pub fn column_names(&self) -> Vec<String> {
        self.columns
            .iter()
            .map(|column| column.name.clone())
            .collect()
    }

    /// The column with this name, whatever its case or spacing, or else at this position from 1.
    pub fn find(&self, name: &str) -> Option<usize> {
        let folded = fold_name(name);
        let by_position = || {
            name.trim()
                .parse::<usize>()
                .ok()?
                .checked_sub(1)
                .filter(|at| *at < self.columns.len())
        };
        let exactly = self.columns.iter().position(|column| column.name == name);
        exactly
            .or_else(|| {
                self.columns
                    .iter()
                    .position(|column| fold_name(&column.name) == folded)
            })
            .or_else(by_position)
    }

    /// The one column that holds IDs: that of a list, or the one that `key` names.
    pub fn id_column(&self, key: &[String]) -> Result<usize> {
        match key {
            _ if self.columns.len() == 1 => Ok(0),
            [name] => self.find(name).ok_or_else(|| self.unknown_column(name)),
            _ => Err(Error::file(
                &self.name,
                format!(
                    "has several columns. Name the one with the IDs with --key: {}",
                    self.column_names().join(", ")
                ),
            )),
        }
    }

    pub fn unknown_column(&self, name: &str) -> Error {
        if self.complete
            && !self.has_header()
            && self
                .columns
                .iter()
                .all(|column| column.evidence.filled == 0)
        {
            return Error::file(
                &self.name,
                format!("is empty, so it has no column \"{}\"", name.trim()),
            );
        }
        Error::UnknownColumn {
            file: self.name.clone(),
            name: name.trim().to_owned(),
            columns: self.column_names(),
        }
    }

    /// The sheets that have rows and were not read, unless the user chose.
    pub fn unread_sheets(&self) -> &[String] {
        self.sheets.as_ref().map_or(&[], |sheets| &sheets.unread)
    }

    pub fn is_origin_column(&self, column: usize) -> bool {
        self.folder.as_ref().is_some_and(|(count, _)| {
            (self.columns.len() - count..self.columns.len()).contains(&column)
        })
    }

    /// The trimmed cells of each line above the header.
    pub fn lines_above(&self) -> impl Iterator<Item = &[String]> {
        self.layout.above.iter().map(|record| &record.cells[..])
    }

    /// The column with the day on which each row was booked: the first of the fullest.
    pub fn date_column(&self) -> Option<usize> {
        let dates = || {
            self.columns
                .iter()
                .enumerate()
                .filter(|(_, column)| column.kind() == Kind::Date)
        };
        let Some(most) = dates().map(|(_, column)| column.evidence.dates).max() else {
            // A spreadsheet's day numbers count only under a name that says so.
            let has_serials = |column: &Column| {
                column.evidence.serials > 0 && column.evidence.serials == column.evidence.filled
            };
            return self.columns.iter().position(|column| {
                has_serials(column) && crate::reading::vocabulary::DATE.in_name(&column.name)
            });
        };
        dates()
            .min_by_key(|(_, column)| {
                (
                    column.evidence.dates * 2 <= most,
                    crate::reading::vocabulary::is_value_date(&column.name),
                )
            })
            .map(|(at, _)| at)
    }

    /// A debit and credit pair.
    pub fn net(&self) -> Option<ValueCells> {
        signed::find_net(&self.columns)
    }

    /// Where the one signed amount of a row is.
    pub fn signed_amount(&self) -> Option<ValueCells> {
        *self.signed.get_or_init(|| self.find_signed_amount())
    }

    fn find_signed_amount(&self) -> Option<ValueCells> {
        let amount = signed::find_amount(&self.columns);
        let net = self.net().filter(|net| {
            amount.is_none_or(|at| {
                net.columns().contains(&at)
                    || !crate::reading::vocabulary::AMOUNT.is(&self.columns[at].name)
            })
        });
        net.or_else(|| signed::find_directed(&self.columns))
            .or(amount.map(ValueCells::Cell))
    }

    /// The column that gives the currency of the amounts in `column`.
    pub fn currency_of(&self, column: usize) -> Option<usize> {
        signed::find_currency(&self.columns, column)
    }

    /// The running balance, if it has one beside its amount.
    pub fn balance(&self) -> Option<ValueCells> {
        let is_balance = |column: &Column| {
            column.kind() == crate::reading::Kind::Amount
                && crate::reading::vocabulary::BALANCE.in_name(&column.name)
        };
        self.columns
            .iter()
            .position(is_balance)
            .map(ValueCells::Cell)
            .filter(|place| Some(*place) != self.signed_amount())
    }

    pub fn name_of(&self, place: ValueCells) -> String {
        let [first, second] = place.columns().map(|at| &self.columns[at].name);
        if first == second {
            first.clone()
        } else {
            format!("{first} and {second}")
        }
    }
}

/// The first bytes, with a few lines among them, and whether they are all.
fn read_start(mut stream: Stream, pool: &WorkerPool) -> io::Result<(Vec<u8>, bool)> {
    let mut start = Vec::new();
    loop {
        let whole = stream
            .by_ref()
            .take(SAMPLE_BYTES as u64)
            .read_to_end(&mut start)?
            < SAMPLE_BYTES;
        if whole
            || start.len() > 2 * pool.record_limit()
            || memchr::memchr2_iter(b'\n', b'\r', &start).nth(8).is_some()
        {
            return Ok((start, whole));
        }
    }
}

/// Text may hold the odd control code, but not this many.
fn is_binary(start: &[u8]) -> bool {
    let controls = start
        .iter()
        .filter(|byte| matches!(byte, 0..=8 | 14..=25 | 28..=31))
        .count();
    start.starts_with(b"%PDF-")
        || controls * 25 > start.len()
        || (start.contains(&0) && controls * 200 > start.len() && str::from_utf8(start).is_err())
}
