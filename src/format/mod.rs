//! A file's bytes as rows of cells, with whatever the format itself declares about them.
//!
//! Each format is one module with an entry in [`BINARY_FORMATS`] or [`TEXT_FORMATS`]. A file that
//! none of them recognises is taken for delimited text. What a format leaves open, such as where
//! the header is or what `1.234` means, is for [`crate::reading`] to work out.

mod archive;
pub(crate) mod bank;
mod block;
mod cells;
mod compression;
mod concern_kind;
pub mod delimited;
#[cfg(test)]
mod fuzz_tests;
mod id_set;
mod input;
mod json;
mod parquet;
pub(crate) mod pipe;
pub(crate) mod printed;
mod sitemap;
mod text_reader;
mod typed;
mod typed_writer;
mod user_file;
mod workbook;
mod xml;

use std::path::{Path, PathBuf};

pub(crate) use archive::{Archive, Member, is_enclosure};
pub(crate) use block::{Block, BlockFault, BlockSizes, Row, Rows};
pub(crate) use cells::{CellType, Cells, RowFormat, Splitter};
pub use concern_kind::ConcernKind;
pub use delimited::dialect::Delimiter;
pub(crate) use delimited::dialect::Dialect;
pub(crate) use delimited::quoting::{unquote, write_quoted_if};
pub(crate) use delimited::text::{Text, TextStart};
pub(crate) use id_set::list_of_ids;
pub(crate) use input::{Input, sha256};
pub(crate) use json::Paging;
pub(crate) use sitemap::parts_of_index;
pub(crate) use typed::{TypedBlocks, TypedLines, TypedRow, TypedRows};
pub(crate) use typed_writer::{PieceWriter, TypedRowsWriter};
pub(crate) use workbook::report as report_layout;
pub(crate) use workbook::{Sheets, read_report, rows_sheet};

use crate::budget::KIB;
use crate::error::{Error, FileFault, Result};
use crate::workers::WorkerPool;
use compression::Compression;

/// The most columns that a table can have. It is a spreadsheet's own limit.
pub const MOST_COLUMNS: usize = 16_384;

/// How deep the elements of XML, the tables of a web page and the values of JSON may be nested.
const MOST_DEPTH: usize = 100;
/// How many archives and compressions may be around a file, as gzip in a zip is two.
const MOST_WRAPPINGS: usize = 4;

/// How much of a file's start its layout and notations are first judged from.
pub const SAMPLE_BYTES: usize = 128 * KIB;
/// However long the lines are, that start has this many, so that a header has rows below it.
pub const LEAST_SAMPLE_LINES: usize = 9;

/// The formats that are recognised by their first bytes.
const BINARY_FORMATS: [BinaryFormat; 3] = [workbook::FORMAT, parquet::FORMAT, id_set::FORMAT];

/// The formats that are recognised by the start of their text, in the order in which they are
/// tried.
const TEXT_FORMATS: [TextFormat; 8] = [
    json::FORMAT,
    bank::camt::FORMAT,
    sitemap::FORMAT,
    workbook::spreadsheet_ml::FORMAT,
    workbook::web_page::FORMAT,
    bank::ofx::FORMAT,
    bank::bai2::FORMAT,
    bank::mt940::FORMAT,
];

/// How a format that is not read from start to end is recognised and opened.
struct BinaryFormat {
    has_magic: fn([u8; 4]) -> bool,
    open: fn(&Input, &Choices, &WorkerPool) -> Result<Contents>,
    /// Opening it may take the whole memory share for documents, so few are opened at a time.
    loads_document: bool,
}

/// How a format of text is recognised and opened.
struct TextFormat {
    /// What messages and reports call it, unless it names a version of itself.
    name: &'static str,
    recognises: fn(&TextToRecognise) -> bool,
    open: fn(&Text, &Choices, &WorkerPool) -> Result<Contents>,
}

struct TextToRecognise<'a> {
    /// The first characters.
    start: &'a str,
    /// The ending of the file's name, which settles only what the content leaves open.
    ending: &'a str,
}

/// What the user has chosen about a file, as far as its format needs to know.
#[derive(Debug, Clone, Copy, Default)]
pub struct Choices<'a> {
    /// What messages call the file.
    pub name: &'a str,
    pub encoding: Option<&'a str>,
    /// A workbook's sheet, a zip's file, or one of the arrays in a JSON object.
    pub sheet: Option<&'a str>,
    pub entity: Option<&'a str>,
    /// The user has named a delimiter, so text is read by that, whatever it looks like.
    pub is_delimited: bool,
    /// The only columns that the run looks at, unless this is empty. A format that has them all may
    /// leave out its others.
    pub only_columns: &'a [String],
}

/// An opened file.
#[derive(Debug, Clone)]
pub struct Contents {
    pub records: Records,
    pub layout: DeclaredLayout,
    /// Which sheet the records are from, for a workbook.
    pub sheets: Option<Sheets>,
    pub facts: Facts,
}

/// What a file says beside its rows.
#[derive(Debug, Clone, Default)]
pub struct Facts {
    /// The name of its format, unless that is delimited text, a set or a usual workbook.
    pub format: Option<&'static str>,
    /// The ending of the file that was read, which may have been in a zip.
    pub ending: String,
    /// What may make its rows incomplete, each as a sentence.
    pub concerns: Vec<(ConcernKind, String)>,
    /// Its accounts with their periods and balances, if it has a bank's format.
    pub statement: Option<bank::StatementFacts>,
    /// What it says about further pages, if it is the answer of a web service.
    pub paging: Option<Paging>,
    /// The further files that its rows are from.
    pub other_files: Vec<PathBuf>,
    /// Its numbers are written for people to read, so nothing speaks for a decimal point.
    pub has_local_notation: bool,
}

impl Facts {
    /// Returns the concerns about pages that the file lacks, and that other parts may have.
    pub fn missing_pages(&self) -> Vec<String> {
        let mut messages = Vec::from_iter(self.paging.and_then(Paging::shortfall));
        if let Some(statement) = &self.statement {
            messages.extend(statement.missing_pages().map(str::to_owned));
        }
        messages
    }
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
    /// Every record is a row under these column names, which count as the first line.
    Columns(Vec<String>),
    /// Every record is a row under these column names, which stand on no line.
    Fields(Vec<String>),
}

impl Contents {
    pub fn new(records: Records, layout: DeclaredLayout) -> Contents {
        Contents {
            records,
            layout,
            sheets: None,
            facts: Facts::default(),
        }
    }
}

/// Opens a file as whichever format it has.
pub fn open(input: &Input, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    let mut input = input.clone();
    let mut choices = *choices;
    for _ in 0..=MOST_WRAPPINGS {
        if let Some(archive) = Archive::of(&input, choices.name)? {
            let member = archive.chosen(&choices)?;
            choices.sheet.take_if(|sheet| member.is_named(sheet));
            input = archive.unpack(&member, choices.name, choices.encoding.is_some(), pool)?;
        } else if input.is_compressed() && is_binary_format(input.unpacked_magic()?) {
            input = input.unpacked(choices.name, pool)?;
        } else {
            let mut contents = open_unwrapped(&input, &choices, pool)?;
            contents.facts.ending = ending_of(&input.path);
            return Ok(contents);
        }
    }
    let reason = format!("is packed more than {MOST_WRAPPINGS} times over");
    Err(Error::file(choices.name, reason))
}

fn open_unwrapped(input: &Input, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    if input.is_dataset {
        return (id_set::FORMAT.open)(input, choices, pool);
    }
    if let Some(format) = binary_format(input.magic) {
        return (format.open)(input, choices, pool);
    }
    let text = Text::open(input, choices, pool)?;
    if !choices.is_delimited {
        let start = text.first_characters()?;
        if let Some(format) = text_format(&start, &input.path) {
            let mut contents = (format.open)(&text, choices, pool)?;
            contents.facts.format.get_or_insert(format.name);
            return Ok(contents);
        }
        let is_named_as_workbook = ending_of(&input.path) == "xls";
        let start = start.trim_start();
        if start.starts_with("<?xml") || (start.starts_with('<') && is_named_as_workbook) {
            return Err(Error::file_fault(choices.name, FileFault::UnknownXml));
        }
    }
    Ok(Contents::new(Records::Text(text), DeclaredLayout::Unknown))
}

/// Returns whether opening this file holds much of it in memory.
pub fn loads_document(input: &Input) -> bool {
    let magic = input.unpacked_magic().unwrap_or_default();
    binary_format(magic).is_some_and(|format| format.loads_document)
}

/// Returns whether opening this file can keep all workers busy.
pub fn opens_in_parallel(input: &Input) -> bool {
    let magic = input.unpacked_magic().unwrap_or_default();
    (parquet::FORMAT.has_magic)(magic) || magic.starts_with(b"{")
}

/// Returns whether the file at a path has one of the banks' own formats.
pub fn is_bank_format(path: &Path) -> bool {
    Input::peek(path).is_some_and(|input| has_bank_format(&input))
}

/// Does the same for a file that is open.
pub fn has_bank_format(input: &Input) -> bool {
    let start = || Text::peek(input)?.first_characters().ok();
    let format = start().and_then(|start| text_format(&start, &input.path));
    format.is_some_and(|format| bank::FORMAT_NAMES.contains(&format.name))
}

/// Returns whether [`Facts::format`] names a bank's format, with or without its version.
#[cfg(feature = "gui")]
pub fn is_bank_format_name(name: &str) -> bool {
    name == "MT942" || bank::FORMAT_NAMES.iter().any(|own| name.starts_with(own))
}

/// Returns the ending of a file's name in lower case, from before any `.gz` or `.zst`.
pub fn ending_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    name.rsplit_once('.')
        .map_or("", |(_, ending)| ending)
        .to_owned()
}

/// Returns whether these first bytes are of something that is no text, and can be read.
fn is_binary_format(magic: [u8; 4]) -> bool {
    binary_format(magic).is_some() || Compression::of(magic) != Compression::None
}

fn binary_format(magic: [u8; 4]) -> Option<&'static BinaryFormat> {
    BINARY_FORMATS
        .iter()
        .find(|format| (format.has_magic)(magic))
}

fn text_format(start: &str, path: &Path) -> Option<&'static TextFormat> {
    let ending = &ending_of(path);
    let text = TextToRecognise { start, ending };
    TEXT_FORMATS
        .iter()
        .find(|format| (format.recognises)(&text))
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
