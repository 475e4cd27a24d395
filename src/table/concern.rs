//! What may make a result incomplete. Concerns travel with their table into every summary.

use serde::Serialize;

/// Something about a source that may make any result from it incomplete.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Concern {
    /// What sort of thing it is.
    pub kind: ConcernKind,
    /// The name of the source that it is about.
    pub source: String,
    /// What is wrong, as a whole sentence.
    pub message: String,
}

/// The sorts of [`Concern`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ConcernKind {
    /// No file covers some days.
    Gap,
    /// Some parts of an export are missing.
    Incomplete,
    /// A file or a sheet was not read.
    NotRead,
    /// A running balance does not follow from the rows.
    BalanceBreak,
    /// A line that is labelled as a total is not the sum of the rows above it.
    TotalMismatch,
}

impl Concern {
    pub(crate) fn new(kind: ConcernKind, source: &str, message: String) -> Concern {
        Concern {
            kind,
            source: source.to_owned(),
            message,
        }
    }

    /// Returns the concern in words, with its source.
    pub fn sentence(&self) -> String {
        format!("{}: {}", self.source, self.message)
    }
}
