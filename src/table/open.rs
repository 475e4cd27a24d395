//! Makes tables of files, of IDs and of a folder's merged rows.

use std::fs::File;
use std::io::{self, Read};
use std::sync::OnceLock;

use super::files::OtherFile;
use super::{Balances, Concern, ConcernKind, Origin, Surprise, Table};
use crate::error::{Error, FileFault, Result};
use crate::format::printed::{self, PrintedTable, Strictness};
use crate::format::{
    self, Choices, Contents, DeclaredLayout, Input, MOST_COLUMNS, Records, TypedRows, pipe,
};
use crate::reading::{Column, Expectation, Layout, Listed, Reading, Skipped, Source};
use crate::value::words::listed;
use crate::workers::WorkerPool;

/// The budget has room for this many files that are loaded whole.
pub(super) const MOST_DOCUMENTS_AT_ONCE: usize = 2;

/// What merging a folder of statements gives. Each cell declares the notation of its own file.
pub struct MergedRows {
    pub rows: TypedRows,
    pub column_names: Vec<String>,
    /// How many of the last columns say where a row is from. The very last are its file and line.
    pub origin_columns: usize,
    /// The notation that most of the files have.
    pub reading: Reading,
    /// The folder's files, as they were when it was read.
    pub listing: Vec<Listed>,
    pub concerns: Vec<Concern>,
    /// The entries that its files have not booked yet, each by its line in its own file.
    pub pending: Vec<Skipped>,
}

impl Table {
    pub fn open(source: &Source, expectation: &Expectation, pool: &WorkerPool) -> Result<Table> {
        Table::open_as(&source.name(), source, expectation, pool)
    }

    /// Opens a file under another name than its own.
    pub fn open_as(
        name: &str,
        source: &Source,
        expectation: &Expectation,
        pool: &WorkerPool,
    ) -> Result<Table> {
        if source.is_in_parts() {
            return Table::of_parts(name, source, expectation, pool);
        }
        Table::of_input(open_input(source, pool)?, name, source, expectation, pool)
    }

    /// Opens several files side by side. `expectation` is given each one's position.
    pub fn open_all(
        sources: &[Source],
        expectation: impl Fn(usize) -> Expectation + Sync,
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
        let inputs = open_inputs(sources, pool)?;
        let bytes = inputs.iter().map(|input| input.bytes).sum();
        pool.control.begin("Opening", bytes, 0.0..1.0);
        let documents = inputs
            .iter()
            .filter(|input| format::loads_document(input))
            .count();
        let names = Source::names(sources);
        let open = |(position, input): (usize, Input)| {
            Table::of_input(
                input,
                &names[position],
                &sources[position],
                &expectation(position),
                pool,
            )
            .map_err(|error| error.of_source(position))
        };
        let keeps_workers_busy =
            pool.threads > inputs.len() && inputs.iter().any(format::opens_in_parallel);
        if documents > MOST_DOCUMENTS_AT_ONCE || keeps_workers_busy {
            return inputs.into_iter().enumerate().map(open).collect();
        }
        // Every file is tried, so that the error is the first file's whichever worker is faster.
        let results = pool.map(inputs.into_iter().enumerate(), |item| Ok(open(item)))?;
        results.into_iter().collect()
    }

    /// Makes a list of these IDs.
    pub fn of_ids<'a>(
        name: &str,
        ids: impl Iterator<Item = &'a [u8]>,
        pool: &WorkerPool,
    ) -> Result<Table> {
        let source = Source::new(name);
        let contents = format::list_of_ids(ids, &source.path, pool)?;
        let origin = Origin::File(contents.records.input().clone());
        let table = Table::new(
            contents,
            origin,
            name,
            &source,
            &Expectation::default(),
            pool,
        )?;
        table.with_start_examined(pool)
    }

    /// Makes a table of a folder's merged rows.
    pub fn of_folder(source: &Source, merged: MergedRows, pool: &WorkerPool) -> Result<Table> {
        let columns = DeclaredLayout::Columns(merged.column_names);
        let contents = Contents::new(Records::Typed(merged.rows), columns);
        let origin = Origin::Folder {
            listing: merged.listing,
            origin_columns: merged.origin_columns,
            pending: merged.pending,
        };
        let expectation = Expectation::default();
        let mut table = Table::new(contents, origin, &source.name(), source, &expectation, pool)?;
        table.reading = merged.reading;
        table.source_concerns = merged.concerns;
        table.with_start_examined(pool)
    }

    /// Opens a file whose bytes are at hand, as those of a zip's file are.
    pub fn of_input(
        input: Input,
        name: &str,
        source: &Source,
        expectation: &Expectation,
        pool: &WorkerPool,
    ) -> Result<Table> {
        let choices = Choices {
            name,
            encoding: source.reading.encoding.as_deref(),
            sheet: source.reading.sheet.as_deref(),
            entity: source.reading.entity.as_deref(),
            is_delimited: source.reading.delimiter.is_some(),
            only_columns: &expectation.only_columns,
        };
        let mut contents = format::open(&input, &choices, pool)?;
        let mut marked_rows = 0;
        if expectation.list
            && let Some(sheets) = &contents.sheets
            && let Some(report) = format::read_report(&input, sheets, &choices, pool)?
        {
            contents = report.contents;
            marked_rows = report.marked_rows;
        }
        let mut shortfall = None;
        if let Some(printed) = read_printed(&contents, name, source, expectation, pool)? {
            contents = printed.contents;
            shortfall = printed.shortfall;
        }
        if let Some(sheets) = &contents.sheets
            && expectation.keep_list
            && !sheets.unread.is_empty()
        {
            let fault = FileFault::SeveralSheets {
                sheets: sheets.names.clone(),
            };
            return Err(Error::file_fault(name, fault));
        }
        let origin = Origin::File(input);
        let mut table = Table::new(contents, origin, name, source, expectation, pool)?;
        table.marked_rows = marked_rows;
        if let Some(message) = shortfall {
            let concern = Concern::new(ConcernKind::Incomplete, name, message);
            table.source_concerns.push(concern);
        }
        table.with_start_examined(pool)
    }

    /// Returns a table whose columns have no evidence yet.
    pub(super) fn new(
        contents: Contents,
        origin: Origin,
        name: &str,
        source: &Source,
        expectation: &Expectation,
        pool: &WorkerPool,
    ) -> Result<Table> {
        let layout = Layout::of(&contents, source, expectation, pool)?;
        if layout.columns.len() > MOST_COLUMNS {
            return Err(Error::file(
                name,
                format!("has more than {MOST_COLUMNS} columns"),
            ));
        }
        let columns = layout.columns.iter().map(|column| Column {
            name: column.name.clone(),
            is_named: column.is_given,
            ..Column::default()
        });
        let mut source_concerns = Vec::from_iter(unread_sheets_concern(name, &contents, &layout));
        for (kind, message) in &contents.facts.concerns {
            source_concerns.push(Concern::new(*kind, name, message.clone()));
        }
        let statement = contents.facts.statement.as_ref();
        for message in contents.facts.missing_pages() {
            source_concerns.push(Concern::new(ConcernKind::Incomplete, name, message));
        }
        let only_account = statement.and_then(|statement| statement.of_account(|_| true));
        let balances = only_account.map(Balances::stated).unwrap_or_default();
        let other_files = contents
            .facts
            .other_files
            .iter()
            .map(|path| OtherFile::at(path));
        Ok(Table {
            other_files: other_files.collect::<Result<_>>()?,
            inputs_of_steps: Vec::new(),
            prepared: None,
            name: name.to_owned(),
            source: source.clone(),
            columns: columns.collect(),
            is_fully_examined: false,
            rows_examined: 0,
            sheets: contents.sheets,
            facts: contents.facts,
            balances,
            marked_rows: 0,
            id_columns: Vec::new(),
            whole_number_columns: Vec::new(),
            source_concerns,
            row_concerns: Vec::new(),
            has_odd_lines: false,
            odd_lines: Default::default(),
            proven_decimal: None,
            proven_signs: None,
            balance_is_by_account: false,
            origin,
            records: contents.records,
            layout,
            reading: source.reading.clone(),
            surprise: Surprise::default(),
            signed_amount: OnceLock::new(),
        })
    }
}

/// Reads text as a database's printed result, if it is one and the user has named no delimiter.
fn read_printed(
    contents: &Contents,
    name: &str,
    source: &Source,
    expectation: &Expectation,
    pool: &WorkerPool,
) -> Result<Option<PrintedTable>> {
    let Records::Text(text) = &contents.records else {
        return Ok(None);
    };
    if contents.layout != DeclaredLayout::Unknown || source.reading.delimiter.is_some() {
        return Ok(None);
    }
    let strictness = if expectation.list {
        Strictness::AlsoPadded
    } else {
        Strictness::Drawn
    };
    printed::read(text, name, strictness, pool)
}

/// Returns a concern if other sheets of a workbook seem to hold more of the same table.
fn unread_sheets_concern(name: &str, contents: &Contents, layout: &Layout) -> Option<Concern> {
    let sheets = contents.sheets.as_ref()?;
    let unread = sheets.unread_with_header(layout.header_cells());
    if unread.is_empty() {
        return None;
    }
    let message = format!(
        "Only the sheet {} is read, but the table seems to go on in {}.",
        sheets.chosen,
        listed(&unread)
    );
    Some(Concern::new(ConcernKind::NotRead, name, message))
}

pub(super) fn open_input(source: &Source, pool: &WorkerPool) -> Result<Input> {
    let path = &source.path;
    let copy = |stream: &mut (dyn Read + Send)| {
        pipe::copy(
            stream,
            path,
            &source.name(),
            source.reading.encoding.is_some(),
            pool,
        )
    };
    if source.is_standard_input() {
        copy(&mut io::stdin())
    } else if source.is_pipe() {
        copy(&mut File::open(path).map_err(Error::io("open", path))?)
    } else {
        Input::open(path, pool)
    }
}

/// Drains each pipe on a thread of its own, since one program may be feeding several in turn.
fn open_inputs(sources: &[Source], pool: &WorkerPool) -> Result<Vec<Input>> {
    std::thread::scope(|scope| {
        let mut threads = Vec::new();
        for source in sources {
            threads.push(
                source
                    .is_pipe()
                    .then(|| scope.spawn(|| open_input(source, pool))),
            );
        }
        let mut inputs = Vec::new();
        for (source, thread) in sources.iter().zip(threads) {
            inputs.push(match thread {
                Some(thread) => thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
                None => open_input(source, pool)?,
            });
        }
        Ok(inputs)
    })
}
