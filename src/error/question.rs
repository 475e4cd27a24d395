//! What a job asks when its sources can be understood in two ways.

/// Something only the user can settle.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Question {
    /// Is the mark in `1.234` a decimal mark?
    #[error(
        "{}: \"{}\" in column {} can be read with a decimal point or a decimal comma, \
         and the result depends on it",
        .0.place(), .0.cell, .0.column
    )]
    Decimal(Doubt),
    /// Is `01/02/2026` in January or February?
    #[error(
        "{}: \"{}\" in column {} can be read as more than one date, \
         and the result depends on it",
        .0.place(), .0.cell, .0.column
    )]
    DateOrder(Doubt),
    /// One statement would supersede another, and that looks wrong.
    #[error("{}", .reason.sentence(.newer, .older))]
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
    /// The first line of a list that is to be packed may be a header or an ID.
    #[error("{file}, line {line}: \"{cell}\" looks like a header, but may be an ID")]
    Header {
        /// The source's name.
        file: String,
        /// Counted from 1.
        line: u64,
        /// What the line has in the column of IDs.
        cell: String,
    },
    /// Tables are to be subtracted, and nothing says which of their columns identifies a row.
    #[error(
        "{file} has several columns, and without a key an edited row would count as deleted. \
         The IDs seem to be in \"{likely}\""
    )]
    Key {
        /// The name of the first source that has several columns.
        file: String,
        /// The column that most likely holds the IDs.
        likely: String,
        /// The columns that all sources have.
        columns: Vec<String>,
    },
    /// Each side has columns that the other lacks, so "no differences" could be false.
    #[error(
        "these columns have no partner: {} in {}, and {} in {}",
        .left.join(", "), .files[0], .right.join(", "), .files[1]
    )]
    Unpaired {
        /// The two sources' names.
        files: [String; 2],
        /// The first one's lone columns.
        left: Vec<String>,
        /// The second one's lone columns.
        right: Vec<String>,
        /// Likely pairs, best first. There are none if the values are plainly unrelated.
        suggested: Vec<(String, String)>,
    },
}

/// Why two overlapping statements may not be versions of each other.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Overlap {
    /// They have no row in common.
    NothingShared,
    /// They have so few rows in common that those may be a fee or a standing order.
    LittleShared,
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
    /// Says why `newer` may not be a version of `older`, without a full stop.
    pub(crate) fn sentence(&self, newer: &str, older: &str) -> String {
        match self {
            Overlap::NothingShared => format!(
                "{newer} and {older} cover the same days but share no rows, \
                 so they may be of different accounts"
            ),
            Overlap::LittleShared => format!(
                "{newer} and {older} cover the same days but share few rows, \
                 so they may be of different accounts"
            ),
            Overlap::SameTime => format!(
                "{newer} and {older} disagree about the same days, \
                 and their times do not say which is newer"
            ),
            Overlap::TakesDays { days, .. } => format!(
                "{newer} would take {days} days on which it has no rows and {older} has, \
                 as one back-dated row can cause"
            ),
        }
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
