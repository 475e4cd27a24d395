//! Every way a job can fail.
//!
//! A message states the cause, and names no flag and no button. The command adds advice from the
//! error's `Need`, and the window offers its remedies as buttons.

mod file;
mod hold;
mod line;
mod need;
mod question;
mod rule;
mod set;
mod setting;
mod sign;
mod step;
mod without_cells;

use std::io;
use std::path::Path;

pub use file::FileFault;
pub use hold::{Example, Guard, Hold};
pub use line::LineFault;
pub(crate) use need::Need;
pub use question::{Doubt, Overlap, Question};
pub use rule::RuleFault;
pub use set::{SetFault, UndoFault};
pub use setting::SettingFault;
pub use sign::SignFault;
pub use step::StepFault;

use crate::value::Totals;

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
    /// The folder that takes what does not fit in memory cannot be written or read.
    #[error("cannot use the work folder {path}: {}", without_code(source))]
    WorkFolder {
        /// The folder.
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
    /// A file as a whole cannot be used, for a reason that a caller can act on.
    #[error("{file} {fault}")]
    #[non_exhaustive]
    FileFault {
        /// The file's name.
        file: String,
        /// Its position among the job's sources, from 0, if it failed as it was opened.
        position: Option<usize>,
        /// What is wrong with it.
        fault: Box<FileFault>,
    },
    /// A file as a whole cannot be used, for any other reason, such as damage.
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
    /// One of the steps that prepare a source cannot be taken.
    #[error("{file}, step {}: {fault}", step + 1)]
    #[non_exhaustive]
    Step {
        /// The source's name.
        file: String,
        /// Its position among the job's sources, from 0.
        position: usize,
        /// The step's position among the source's steps, from 0.
        step: usize,
        /// What is wrong with it.
        fault: Box<StepFault>,
    },
    /// A packed set or a manifest cannot be trusted.
    #[error("{file} {fault}")]
    Set {
        /// Its path.
        file: String,
        /// What is wrong with it.
        fault: SetFault,
    },
    /// The reported rows do not account for the difference between the sources' totals.
    #[error("the rows leave {0} of the difference unexplained, so no result can be given")]
    Unexplained(Totals),
    /// A delete guard held the result, for these reasons. Only a workbook or a web page, which
    /// are for review, may have been written.
    #[error("held, and nothing was released: {}", Hold::causes(.0))]
    Held(Vec<Hold>),
    /// The sources can be understood in two ways, with different results.
    #[error("{0}")]
    Question(Box<Question>),
    /// A setting is missing, out of range, or contradicts another.
    #[error("{0}")]
    SettingFault(SettingFault),
    /// A setting's text is malformed, or a setting is wrong in a way that has no variant.
    #[error("{0}")]
    Setting(String),
    /// A job cannot be signed.
    #[error(transparent)]
    Sign(#[from] SignFault),
    /// Something cannot be done within the memory budget.
    #[error("{0} does not fit in the memory budget")]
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
}

/// Returns the system's words, without the number that means nothing to a user.
fn without_code(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error")
        .next()
        .unwrap_or(&text)
        .trim_end_matches('.')
        .to_owned()
}

impl Error {
    /// Returns a function for `map_err` that names what was being done, and to which file.
    pub(crate) fn io<'a>(action: &'static str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
        // A reader or writer of ours can only fail with an `io::Error`, so it wraps ours in one.
        move |source| match source.downcast::<Error>() {
            Ok(ours) => ours,
            Err(source) => Error::Io {
                action,
                path: path.display().to_string(),
                source,
            },
        }
    }

    /// Returns a function for `map_err` that blames the work folder at `path`.
    pub(crate) fn work_folder(path: &Path) -> impl Fn(io::Error) -> Error + '_ {
        move |source| match source.downcast::<Error>() {
            Ok(ours) => ours,
            Err(source) => Error::WorkFolder {
                path: path.display().to_string(),
                source,
            },
        }
    }

    /// Makes an error about a file that no caller can act on. Otherwise use [`Error::file_fault`].
    pub(crate) fn file(file: impl ToString, reason: impl Into<String>) -> Error {
        Error::File {
            file: file.to_string(),
            reason: reason.into(),
        }
    }

    pub(crate) fn file_fault(file: impl ToString, fault: FileFault) -> Error {
        Error::FileFault {
            file: file.to_string(),
            position: None,
            fault: Box::new(fault),
        }
    }

    pub(crate) fn line(file: &str, line: u64, fault: LineFault) -> Error {
        Error::Line {
            file: file.to_owned(),
            line,
            fault,
        }
    }

    pub(crate) fn step(file: &str, step: usize, fault: StepFault) -> Error {
        Error::Step {
            file: file.to_owned(),
            position: 0,
            step,
            fault: Box::new(fault),
        }
    }

    /// Notes which of the job's sources was being opened, so that a remedy changes the right one.
    pub(crate) fn of_source(mut self, source: usize) -> Error {
        match &mut self {
            Error::FileFault { position, .. } => *position = Some(source),
            Error::Step { position, .. } => *position = source,
            Error::Question(question) => match &mut **question {
                Question::Decimal(doubt) | Question::DateOrder(doubt) => doubt.source = source,
                Question::Overlap { folder, .. } => *folder = source,
                Question::Header { .. } | Question::Key { .. } | Question::Unpaired { .. } => {}
            },
            _ => {}
        }
        self
    }

    /// Returns the message with a capital and a full stop. A file's name keeps its own case.
    #[cfg(feature = "gui")]
    pub(crate) fn sentence(&self) -> String {
        let starts_with_file = match self {
            Error::Line { .. }
            | Error::File { .. }
            | Error::FileFault { .. }
            | Error::UnknownColumn { .. }
            | Error::Step { .. }
            | Error::Set { .. } => true,
            Error::Question(question) => !matches!(**question, Question::Unpaired { .. }),
            _ => false,
        };
        let mut text = format!("{self}.");
        if !starts_with_file && let Some(initial) = text.get_mut(..1) {
            initial.make_ascii_uppercase();
        }
        text
    }
}

impl From<Question> for Error {
    fn from(question: Question) -> Error {
        Error::Question(Box::new(question))
    }
}

impl From<SettingFault> for Error {
    fn from(fault: SettingFault) -> Error {
        Error::SettingFault(fault)
    }
}
