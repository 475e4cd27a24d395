//! What can be wrong with one line of a source.

/// What is wrong with a line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LineFault {
    /// A quoted cell swallows the rows below it.
    #[error("a quote opens here and is never closed")]
    UnclosedQuote,
    /// A record is over the limit, which is given in MiB.
    #[error("this record is longer than {0} MiB. Look for a quote that is never closed")]
    TooLong(usize),
    /// The bytes are not text in the named encoding.
    #[error("these bytes are not valid {0}")]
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
    /// A step that prepares the source cannot take a cell.
    #[error("\"{cell}\" in column {column} {reason}, so step {step} cannot take it")]
    RefusedByStep {
        /// The step's number, from 1.
        step: u32,
        /// The column's name.
        column: Box<str>,
        /// The cell as the step has found it.
        cell: Box<str>,
        /// Words such as `is not an amount`.
        reason: Box<str>,
    },
    /// A table to translate by gives a code a second meaning.
    #[error("\"{cell}\" already has another meaning further up")]
    TwoMeanings {
        /// The code.
        cell: Box<str>,
    },
    /// A row's cells may have moved to other columns, where that would do harm.
    #[error(
        "this row has more cells than the header has names. \
         Look for a delimiter that lacks its quotes"
    )]
    TooManyCells,
    /// Column names stand among the rows.
    #[error("another table starts here, with other columns. Save the tables apart")]
    SecondTable,
    /// A workbook was saved by a program that does not calculate.
    #[error(
        "a formula here has no stored result. Open the workbook in a spreadsheet and save it again"
    )]
    Uncalculated,
    /// An ID has been through a spreadsheet as a number, and has lost its last digits.
    #[error(
        "\"{cell}\" is an ID that a spreadsheet has rounded. \
         Export the IDs again, and keep their column as text"
    )]
    RoundedId {
        /// The cell as written.
        cell: Box<str>,
    },
    /// Far down among IDs that are whole numbers, one is written as a float.
    #[error(
        "\"{cell}\" has a decimal point, but the IDs above it are whole numbers. \
         Export the IDs again, and keep their column as text"
    )]
    FloatId {
        /// The cell as written.
        cell: Box<str>,
    },
    /// A line of a database's printed result does not keep to its columns.
    #[error("this line does not fit the columns of the printed table. Export it as CSV")]
    OutsidePrintedTable,
    /// An ID would read back from a list as two.
    #[error(
        "this ID holds a line break, so it cannot be written to a list. Export to .csv instead"
    )]
    BreakInId,
    /// The file breaks the rules of its format.
    #[error("this {format} cannot be read: {reason}")]
    Malformed {
        /// What the file was taken for, such as `MT940`.
        format: &'static str,
        /// What is wrong. It quotes none of the file's values.
        reason: Box<str>,
    },
    /// The file ends too early. This says before what.
    #[error("the file is cut short: it ends before {0}")]
    CutShort(Box<str>),
    /// Elements, values or files lie within each other more often than this limit allows.
    #[error("this is nested more than {0} levels deep")]
    TooDeep(usize),
    /// A sitemap index names a file that has not been downloaded.
    #[error("the part {file} is missing. Download it into the folder of the index")]
    MissingPart {
        /// The end of its address.
        file: Box<str>,
    },
}

impl LineFault {
    pub(crate) fn malformed(format: &'static str, reason: impl Into<Box<str>>) -> LineFault {
        let reason = reason.into();
        LineFault::Malformed { format, reason }
    }
}
