//! What can be wrong with a step that prepares a source.

/// Why a step cannot be taken, whatever the rows hold.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StepFault {
    /// It names a column that the source lacks at that point.
    #[error("there is no column \"{name}\". The columns are: {}", columns.join(", "))]
    UnknownColumn {
        /// The column asked for.
        name: String,
        /// The source's own columns, and those that earlier steps have added.
        columns: Vec<String>,
    },
    /// It names no column.
    #[error("it needs a column")]
    NeedsColumn,
    /// A filter has no test.
    #[error("it needs a value to look for")]
    NeedsTest,
    /// A translation has neither a table nor codes of its own.
    #[error("it needs a file with the codes, or the codes themselves")]
    NeedsTable,
    /// A translation has one of its own codes twice, with two meanings.
    #[error("it has a code with two meanings")]
    RepeatedCode,
    /// It has none of these settings, or several.
    #[error("it needs exactly one of {0}")]
    NeedsOneOf(&'static str),
    /// A regular expression is malformed, for this reason.
    #[error("its pattern cannot be read: {0}")]
    BadPattern(String),
    /// A bound for a column of dates is none, or can be read in two ways.
    #[error("\"{0}\" is not a date such as 2026-03-31")]
    NoDate(String),
    /// A range ends before it starts.
    #[error("its range ends before it starts")]
    EmptyRange,
    /// Rows are to be kept by their dates, and no column holds any.
    #[error("there is no column of dates to cut the rows off by")]
    NoDateColumn,
    /// It would add a column beyond the limit.
    #[error("there is no room for another column")]
    TooManyColumns,
}
