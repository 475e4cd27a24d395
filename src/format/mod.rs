//! A file's bytes as rows of cells, with whatever the format itself declares about them.
//!
//! Each format is one module with an entry in [`FORMATS`]. A file that none of them recognises is
//! taken for delimited text. What a format leaves open, such as where the header is or what `1.234`
//! means, is for [`crate::reading`] to work out.

mod block;
mod cells;
pub mod delimited;
mod id_set;
mod input;
pub(crate) mod printed;
mod typed;
mod workbook;

pub(crate) use block::{Block, BlockFault, BlockSizes, Row, Rows};
pub(crate) use cells::{CellType, Cells, RowFormat, Splitter};
pub use delimited::dialect::Delimiter;
pub(crate) use delimited::dialect::Dialect;
pub(crate) use delimited::quoting::{unquote, write_quoted_if};
pub(crate) use delimited::text::{Text, TextStart};
pub(crate) use id_set::list_of_ids;
pub(crate) use input::{Input, sha256};
pub(crate) use typed::{TypedBlocks, TypedRow, TypedRows, TypedRowsWriter};
pub(crate) use workbook::report as report_layout;
pub(crate) use workbook::{Sheets, read_report, rows_sheet};

use crate::budget::KIB;
use crate::error::Result;
use crate::workers::WorkerPool;

/// The most columns that a table can have. It is a spreadsheet's own limit.
pub const MOST_COLUMNS: usize = 16_384;

/// How much of a file's start its layout and notations are first judged from.
pub const SAMPLE_BYTES: usize = 128 * KIB;
/// However long the lines are, that start has this many, so that a header has rows below it.
const LEAST_SAMPLE_LINES: usize = 9;

/// The formats that are recognised by their content, in the order in which they are tried.
const FORMATS: [FileFormat; 2] = [workbook::FORMAT, id_set::FORMAT];

/// How one format is recognised and opened.
struct FileFormat {
    recognises: fn(&Input) -> bool,
    open: fn(&Input, &Choices, &WorkerPool) -> Result<Contents>,
    /// Opening it may take the whole memory share for documents, so few are opened at a time.
    loads_document: bool,
}

/// What the user has chosen about a file, as far as its format needs to know.
#[derive(Debug, Clone, Copy, Default)]
pub struct Choices<'a> {
    /// What messages call the file.
    pub name: &'a str,
    pub encoding: Option<&'a str>,
    pub sheet: Option<&'a str>,
    pub entity: Option<&'a str>,
}

/// An opened file.
#[derive(Debug, Clone)]
pub struct Contents {
    pub records: Records,
    pub layout: DeclaredLayout,
    /// Which sheet the records are from, for a workbook.
    pub sheets: Option<Sheets>,
}

/// A file's records, which can be read as often as a run needs them.
#[derive(Debug, Clone)]
pub enum Records {
    /// Text, to be split by a [`Dialect`].
    Text(Text),
    /// Cells that the format has already told apart.
    Typed(TypedRows),
}

/// What a format says about which of its records are rows.
#[derive(Debug, Clone, PartialEq)]
pub enum DeclaredLayout {
    /// Nothing: there may be titles, a header and totals.
    Unknown,
    /// Every record is one entry. Their column may have a name, which is then no header.
    List { name: Option<String> },
    /// Every record is a row under these column names.
    Columns(Vec<String>),
}

/// Opens a file as whichever format it has.
pub fn open(input: &Input, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    match format_of(input) {
        Some(format) => (format.open)(input, choices, pool),
        None => delimited::text::open(input, choices, pool),
    }
}

/// Returns whether opening this file holds much of it in memory.
pub fn loads_document(input: &Input) -> bool {
    format_of(input).is_some_and(|format| format.loads_document)
}

fn format_of(input: &Input) -> Option<&'static FileFormat> {
    FORMATS.iter().find(|format| (format.recognises)(input))
}

impl Records {
    /// Returns the bytes that a pass over the records reads, which is what its progress counts.
    pub fn input(&self) -> &Input {
        match self {
            Records::Text(text) => text.input(),
            Records::Typed(rows) => rows.input(),
        }
    }
}
