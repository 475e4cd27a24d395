//! Every way a job can fail, each with what the user needs to put it right.

use std::io;
use std::path::Path;

/// The result of anything that can fail in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused to read or write.
    #[error("cannot {action} {path}: {}", without_code(source))]
    Io {
        /// A verb, such as `read`.
        action: &'static str,
        /// The file or folder.
        path: String,
        /// The system's reason.
        source: io::Error,
    },
    /// One line of a source is wrong.
    #[error("{file}, line {line}: {fault}")]
    Line {
        /// The source's name.
        file: String,
        /// Counted from 1.
        line: u64,
        /// What is wrong with it.
        fault: LineFault,
    },
    /// A file as a whole cannot be used.
    #[error("{file} {reason}")]
    File {
        /// The file's name.
        file: String,
        /// The rest of a sentence that starts with that name.
        reason: String,
    },
    /// A setting names a column that a source lacks.
    #[error("{file} has no column \"{name}\". Its columns are: {}", columns.join(", "))]
    UnknownColumn {
        /// The source's name.
        file: String,
        /// The column asked for.
        name: String,
        /// The columns it has.
        columns: Vec<String>,
    },
    /// A packed set or a manifest cannot be trusted.
    #[error("{file} {fault}")]
    Set {
        /// Its path.
        file: String,
        /// What is wrong with it.
        fault: SetFault,
    },
    /// A delete guard held the result, for these reasons. Nothing was written.
    #[error("held, and nothing was written: {}. If that is right, run again with --force", .0.join("; "))]
    Held(Vec<String>),
    /// The sources can be understood in two ways, with different results.
    #[error("{0}")]
    Question(Box<Question>),
    /// The settings contradict each other, or one is malformed.
    #[error("{0}")]
    Setting(String),
    /// Something cannot be done within the memory budget.
    #[error("{0} does not fit in the memory budget. Raise it with --memory")]
    OverBudget(String),
    /// A total has more digits than can be kept exactly.
    #[error("a total has more than 38 digits, and cannot be kept exactly")]
    Overflow,
    /// An iterator given to the library failed.
    #[error("an input failed: {0}")]
    Iterator(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// The job was cancelled through its [`Control`](crate::Control).
    #[error("cancelled")]
    Cancelled,
    /// A worker panicked.
    #[error("tieout hit a fault of its own, and the job stopped: {0}")]
    Panic(String),
    /// Never returned by a public function: the run must start again.
    #[doc(hidden)]
    #[error("the run had to start again ({0:?})")]
    Restart(Restart),
}

/// What is wrong with a line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LineFault {
    /// A quoted cell swallows the rows below it.
    #[error("a quote opens here and is never closed")]
    UnclosedQuote,
    /// A record is over the limit, which is given in MiB.
    #[error(
        "this record is longer than {0} MiB. Look for a quote that is never closed, or raise --memory"
    )]
    TooLong(usize),
    /// The bytes are not text in the named encoding.
    #[error(
        "these bytes are not valid {0}. If the file has another encoding, name it with --encoding"
    )]
    Undecodable(&'static str),
    /// A cell that must be added up is no amount.
    #[error("\"{cell}\" in column {column} is not an amount")]
    NotAnAmount {
        /// The column's name.
        column: Box<str>,
        /// The cell as written.
        cell: Box<str>,
    },
    /// A cell that must be a date is none.
    #[error("\"{cell}\" in column {column} is not a date")]
    NotADate {
        /// The column's name.
        column: Box<str>,
        /// The cell as written.
        cell: Box<str>,
    },
    /// A row's cells may have moved to other columns, where that would do harm.
    #[error(
        "this row has more cells than the header has names. Look for a delimiter that lacks its quotes"
    )]
    TooManyCells,
    /// Column names stand among the rows.
    #[error(
        "another table starts here, with other columns. Save the tables apart, or pick one with --header"
    )]
    SecondTable,
    /// A workbook was saved by a program that does not calculate.
    #[error(
        "a formula here has no stored result. Open the workbook in a spreadsheet and save it again"
    )]
    Uncalculated,
    /// An ID would read back from a list as two.
    #[error(
        "this ID holds a line break, so it cannot be written to a list. Export to .csv instead"
    )]
    BreakInId,
}

/// What is wrong with a packed set or a manifest.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetFault {
    /// It ends before its header says that it does.
    #[error("is truncated: it ends before the data that its header and checksum describe")]
    Truncated,
    /// It does not start as a set does.
    #[error("is not a packed set: it does not start with the magic bytes of one")]
    WrongMagic,
    /// A newer program wrote it.
    #[error("has format version {0}, which this tieout does not know")]
    UnknownVersion(u32),
    /// Its bytes have changed since it was written.
    #[error("is damaged: its checksum does not match")]
    BadChecksum,
    /// It holds something else than was asked for.
    #[error("holds the entity type {found}, not {expected}")]
    WrongEntityType {
        /// What was asked for.
        expected: Box<str>,
        /// What it holds.
        found: Box<str>,
    },
    /// It is sound, but is not the set that the dataset's manifest describes.
    #[error("is not the set that the manifest describes: its checksum or count differs")]
    NotInManifest,
    /// Its checksum is right, and yet it breaks the format in this way.
    #[error("is malformed: {0}")]
    Malformed(&'static str),
}

/// Something only the user can settle.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Question {
    /// Is the mark in `1.234` a decimal mark?
    #[error(
        "{}: \"{}\" in column {} can be read with a decimal point or a decimal comma, and the result depends on it. \
         Settle it with --decimal point or --decimal comma",
        .0.place(), .0.cell, .0.column
    )]
    Decimal(Doubt),
    /// Is `01/02/2026` in January or February?
    #[error(
        "{}: \"{}\" in column {} can be read as more than one date, and the result depends on it. \
         Settle it with --date-order dmy, mdy or ymd (for this file alone, as in --date-order {}=dmy)",
        .0.place(), .0.cell, .0.column, .0.source + 1
    )]
    DateOrder(Doubt),
    /// One statement would supersede another, and that looks wrong.
    #[error("{}. {}", .reason.sentence(.newer, .older), .reason.advice(.newer, .older))]
    Overlap {
        /// The folder's position among the job's sources, from 0.
        folder: usize,
        /// The file that would supersede.
        newer: String,
        /// The file that would be superseded.
        older: String,
        /// Why that is in doubt.
        reason: Overlap,
    },
    /// Each side has columns that the other lacks, so "no differences" could be false.
    #[error(
        "these columns have no partner: {} in {}, and {} in {}. \
         Pair them with --map \"{}={}\", or leave them out with --ignore",
        .left.join(", "), .files[0], .right.join(", "), .files[1], .suggested[0].0, .suggested[0].1
    )]
    Unpaired {
        /// The two sources' names.
        files: [String; 2],
        /// The first one's lone columns.
        left: Vec<String>,
        /// The second one's lone columns.
        right: Vec<String>,
        /// Likely pairs, best first; never empty.
        suggested: Vec<(String, String)>,
    },
}

/// Why two overlapping statements may not be versions of each other.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Overlap {
    /// They have no row in common.
    NothingShared,
    /// They disagree, and neither is the newer.
    SameTime,
    /// The newer would take days on which only the older has rows.
    TakesDays {
        /// How many.
        days: u64,
        /// Where the newer may really start, if one back-dated row is the cause.
        resumes: Option<jiff::civil::Date>,
    },
}

impl Overlap {
    pub(crate) fn sentence(&self, newer: &str, older: &str) -> String {
        match self {
            Overlap::NothingShared => format!(
                "{newer} and {older} cover the same days but share no rows, so they may be of different accounts"
            ),
            Overlap::SameTime => {
                format!(
                    "{newer} and {older} disagree about the same days, and their times do not say which is newer"
                )
            }
            Overlap::TakesDays { days, .. } => format!(
                "{newer} would take {days} days on which it has no rows and {older} has, as one back-dated row can cause"
            ),
        }
    }

    fn advice(&self, newer: &str, older: &str) -> String {
        let otherwise = match self {
            Overlap::NothingShared => {
                format!(", or tell them apart with subfolders or --account \"{newer}=NAME\"")
            }
            Overlap::TakesDays {
                resumes: Some(day), ..
            } => {
                format!(", or give its real start with --period \"{newer}={day}..\"")
            }
            _ => ", or the other way round".to_owned(),
        };
        format!("Settle it with --replaces \"{newer}={older}\"{otherwise}")
    }
}

/// A cell that can be read in two ways.
#[derive(Debug, Clone, PartialEq)]
pub struct Doubt {
    /// The source's position in the job, from 0.
    pub source: usize,
    /// The source's name.
    pub file: String,
    /// The cell's line.
    pub line: u64,
    /// The column's name.
    pub column: String,
    /// The cell as written.
    pub cell: String,
}

impl Doubt {
    fn place(&self) -> String {
        format!("{}, line {}", self.file, self.line)
    }
}

/// Why a run starts again.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Restart {
    /// The merge met disorder, or a key too large for its window.
    Unsorted,
    /// A row contradicts what the first rows suggested about its file.
    Surprise,
}

/// The system's words, without the number that means nothing to a user.
fn without_code(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error")
        .next()
        .unwrap_or(&text)
        .trim_end_matches('.')
        .to_owned()
}

impl Error {
    /// For `map_err`: names what was being done, and to which file.
    pub(crate) fn io<'a>(action: &'static str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
        move |source| match source.downcast::<Error>() {
            Ok(ours) => ours,
            Err(source) => Error::Io {
                action,
                path: path.display().to_string(),
                source,
            },
        }
    }

    pub(crate) fn file(file: impl ToString, reason: impl ToString) -> Error {
        Error::File {
            file: file.to_string(),
            reason: reason.to_string(),
        }
    }

    pub(crate) fn line(file: &str, line: u64, fault: LineFault) -> Error {
        Error::Line {
            file: file.to_owned(),
            line,
            fault,
        }
    }
}

impl From<Question> for Error {
    fn from(question: Question) -> Error {
        Error::Question(Box::new(question))
    }
}
