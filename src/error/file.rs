//! What can be wrong with a file as a whole.

/// What is wrong with a file. Each message is the rest of a sentence that starts with its name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FileFault {
    /// A source starts with bytes that no text has, and no encoding was named.
    #[error("is not text: line 1 starts a binary file. Give a CSV file, a list or a workbook")]
    NotText,
    /// A source is XML of a kind that has no known rows.
    #[error("is XML, but not a camt statement, OFX, a sitemap or a workbook")]
    UnknownXml,
    /// A zip holds several tables, and nothing says whether one or all are meant.
    #[error("holds several files: {}", crate::value::words::first_of_all(files))]
    SeveralFiles {
        /// Their paths within it.
        files: Vec<String>,
    },
    /// A JSON object holds several arrays of objects, and none was picked.
    #[error("holds several arrays: {}", crate::value::words::first_of_all(arrays))]
    SeveralArrays {
        /// Their fields' names.
        arrays: Vec<String>,
    },
    /// The files that fit a pattern are numbered, and nothing says whether one or all are meant.
    #[error(
        "fits files that look like the parts of one export: {}",
        crate::value::words::first_of_all(files)
    )]
    NumberedParts {
        /// Their names.
        files: Vec<String>,
    },
    /// A source was written to while it was being read.
    #[error("has changed since it was opened. Run again once it is complete")]
    Changed,
    /// The header was said to be on a line where no row starts.
    #[error("has no row that starts on line {line} to take as its header")]
    NoHeaderOnLine {
        /// Counted from 1.
        line: u64,
    },
    /// A workbook is encrypted.
    #[error("is encrypted. Open it in a spreadsheet and save a copy without a password")]
    Encrypted,
    /// A workbook lacks the sheet that was asked for.
    #[error(
        "has no sheet \"{wanted}\". Its sheets are: {}",
        crate::value::words::listed(sheets)
    )]
    NoSuchSheet {
        /// The name or position asked for.
        wanted: String,
        /// Its visible sheets.
        sheets: Vec<String>,
    },
    /// A workbook that says what to keep has rows on several sheets, and none was picked.
    #[error(
        "has rows on several sheets, and what the others list would be deleted. Its sheets are: {}",
        crate::value::words::listed(sheets)
    )]
    SeveralSheets {
        /// Its visible sheets.
        sheets: Vec<String>,
    },
    /// A dataset has a set for each of several entity types, and none was picked.
    #[error("holds several entity types: {}", entity_types.join(", "))]
    SeveralEntityTypes {
        /// The types it holds.
        entity_types: Vec<String>,
    },
    /// A table is to be read as a list of IDs, and the key does not name exactly one column.
    #[error("has several columns, and one must be named as the IDs: {}", columns.join(", "))]
    NeedsIdColumn {
        /// The columns it has.
        columns: Vec<String>,
    },
    /// A workbook for review is to be packed whole, though a reviewer has marked rows to keep.
    #[error(
        "has {} marked under Keep, which packing would delete too. \
         Only subtract takes a reviewed workbook",
        crate::value::words::counted(*marked_rows, "row")
    )]
    Reviewed {
        /// How many rows are marked.
        marked_rows: u64,
    },
    /// A plain list is set against a table, and the key does not name exactly one column.
    #[error("is a list, and can go with only one column of {table}: {}", columns.join(", "))]
    ListNeedsKey {
        /// The name of the source that has several columns.
        table: String,
        /// That source's columns.
        columns: Vec<String>,
    },
    /// A column of directions, such as `DR` and `CR`, signs the amounts in one source, and may
    /// not in this one.
    #[error(
        "has negative amounts or unknown words in {direction}, \
         so it is unclear whether {direction} gives {amount} its sign"
    )]
    UnclearSign {
        /// The column of directions.
        direction: String,
        /// The column of amounts.
        amount: String,
    },
    /// A source does not state the currency of the column to add up, and another has several.
    #[error(
        "does not say which currency each {column} is in, while another file has several. \
         They cannot be added up"
    )]
    UnstatedCurrency {
        /// The column to add up.
        column: String,
    },
    /// A file in a folder of statements has no column that reads as dates.
    #[error("has no column of dates, so it is no statement. Move it out of the folder")]
    NoDateColumn,
    /// The column taken to tell a statement's accounts apart has too many values for that.
    #[error("has over {limit} accounts")]
    TooManyAccounts {
        /// The most that a folder may have.
        limit: usize,
    },
    /// A folder of statements lacks the one account that was asked for.
    #[error(
        "has no account \"{wanted}\". Its accounts are: {}",
        crate::value::words::listed(accounts)
    )]
    NoSuchAccount {
        /// The account asked for.
        wanted: String,
        /// The accounts it has.
        accounts: Vec<String>,
    },
    /// A correction names a file that the folder of statements lacks.
    #[error("has no file {name} to correct")]
    NoFileToCorrect {
        /// The file's path within the folder.
        name: String,
    },
    /// One side of a match has no column for a role that it must have.
    #[error("has no column of {role}s")]
    NoMatchColumn {
        /// `bank` or `ledger`.
        side: &'static str,
        /// `date` or `amount`.
        role: &'static str,
    },
    /// An output is one of the job's inputs, perhaps under another name.
    #[error("is the input {input}, and an output never replaces an input")]
    OutputIsInput {
        /// The input's name.
        input: String,
    },
    /// An output lies in a source's folder, or matches a source's pattern.
    #[error("is inside {input}, so the next run would take it for an input")]
    OutputInsideInput {
        /// The source's name.
        input: String,
    },
    /// An output's folder does not exist.
    #[error("cannot be written: there is no folder {folder}")]
    NoFolder {
        /// The missing folder.
        folder: String,
    },
    /// An output's ending is not that of any format.
    #[error(
        "has no ending that picks a format. Use .csv, .xlsx, .html, .txt, .dat, or / for a dataset"
    )]
    UnknownEnding,
    /// A job would be saved over a file that is something else.
    #[error("is not a job file, so it is not replaced. Choose another name")]
    NotAJob,
    /// A workbook that would be replaced has a reviewer's marks, which the job does not know.
    #[error(
        "has a reviewer's marks or notes, which would be lost. Move it, or choose another name"
    )]
    UntakenMarks,
    /// A file that would be replaced is marked read-only.
    #[error("is read-only")]
    ReadOnly,
    /// A file that would be replaced is held open, as a spreadsheet on Windows does.
    #[error("is open in another program. Close it there, or choose another name")]
    InUse,
    /// A job, a journal or another document of ours was written by a newer program.
    #[error("has format version {version}, which needs a newer tieout")]
    NewerVersion {
        /// The version that the file states.
        version: i64,
    },
}
