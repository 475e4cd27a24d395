//! The sorts of concern that a source can raise, and that its reading can accept.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// The sorts of [`Concern`](crate::Concern).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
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
    /// The rows of two files agree, but the opening or closing balances that they state do not.
    BalanceMismatch,
    /// What is outstanding in a match does not explain what its closing balances differ by.
    Unreconciled,
}

impl ConcernKind {
    /// Returns what is wrong in a few words, which quote nothing from any file.
    pub(crate) fn in_words(self) -> &'static str {
        match self {
            ConcernKind::Gap => "days that no file covers",
            ConcernKind::Incomplete => "missing parts",
            ConcernKind::NotRead => "a file or sheet that was not read",
            ConcernKind::BalanceBreak => "a balance that breaks",
            ConcernKind::TotalMismatch => "a total that does not add up",
            ConcernKind::BalanceMismatch => "another balance than the first file",
            ConcernKind::Unreconciled => "closing balances that do not reconcile",
        }
    }
}
