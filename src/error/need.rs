//! What a job needs from the user to get past an error.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{Error, FileFault, LineFault, Overlap, Question, SettingFault, StepFault};

/// The setting that the user must give or change. The command words it as advice with a flag.
///
/// An error cannot be stored, but this can: the history keeps it beside a failed run's message.
/// The names of the variants and fields are therefore part of the history's format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "setting", rename_all = "snake_case")]
pub(crate) enum Need {
    /// Leave to write what a delete guard held.
    Force,
    MoreMemory,
    /// More memory, unless a stray quote is what made a record so long.
    MemoryForRecord,
    LessMemory,
    WorkFolder,
    Encoding,
    /// An encoding, if what looks binary is UTF-16 without a byte order mark.
    Utf16Encoding,
    /// The header of one of several tables in a file.
    HeaderOfTable,
    Sheet,
    /// A delimiter, to read text as lines whatever it looks like.
    Delimiter,
    /// Whether all of a pattern's files are meant, or its newest. The source counts from 0.
    PartsOrNewest {
        source: usize,
    },
    /// Whether all of a zip's files are meant, or which one.
    PartsOrFile {
        source: usize,
    },
    /// One of a dataset's entity types, to read.
    EntityToRead,
    /// The entity type of a set that is to be written.
    EntityToWrite,
    Key,
    /// A key, which is likely to be this column, or else all of these.
    KeyOrWholeRows {
        likely: String,
        columns: Vec<String>,
    },
    /// Whether this line is a header.
    HeaderOrNone {
        line: u64,
    },
    /// A subtraction that follows a reviewer's marks.
    Reviewed,
    /// A key of one column, and no counting of copies.
    SingleIds,
    DecimalMark,
    /// The date order of the source at this position, from 0.
    DateOrder {
        source: usize,
    },
    /// Partners for lone columns. The likeliest pairs come first.
    Pairs {
        #[serde(default)]
        suggested: Vec<(String, String)>,
    },
    /// This column read as plain text.
    TextColumn {
        column: String,
    },
    /// A column to add up, and no grouping.
    Sum,
    /// Days and a tolerance for a match that are within their limits.
    MatchLimits,
    MatchColumn {
        side: String,
        role: String,
    },
    DateColumn,
    NoAccountColumn,
    /// Which of two statements replaces the other.
    Replacement {
        newer: String,
        older: String,
    },
    /// The same, or else that they are of different accounts.
    ReplacementOrAccount {
        newer: String,
        older: String,
    },
    /// The same, or else that the newer starts on a later day.
    ReplacementOrStart {
        newer: String,
        older: String,
        start: Date,
    },
    PackedOutput,
    /// A filter that is only for the sources that it suits.
    FilterOfOneSource,

    /// Something that a newer program recorded.
    #[serde(other)]
    Unknown,
}

impl Error {
    /// Returns what would get the job past this error, if a setting can.
    pub(crate) fn need(&self) -> Option<Need> {
        match self {
            Error::Held(_) => Some(Need::Force),
            Error::OverBudget(_) => Some(Need::MoreMemory),
            Error::WorkFolder { .. } => Some(Need::WorkFolder),
            Error::Step { fault, .. } if **fault == StepFault::NoDateColumn => {
                Some(Need::FilterOfOneSource)
            }
            Error::Line { fault, .. } => need_of_line(fault),
            Error::FileFault {
                fault, position, ..
            } => need_of_file(fault, position.unwrap_or(0)),
            Error::SettingFault(fault) => need_of_setting(fault),
            Error::Question(question) => Some(need_of_question(question)),
            _ => None,
        }
    }
}

fn need_of_line(fault: &LineFault) -> Option<Need> {
    match fault {
        LineFault::TooLong(_) => Some(Need::MemoryForRecord),
        LineFault::Undecodable(_) => Some(Need::Encoding),
        LineFault::SecondTable => Some(Need::HeaderOfTable),
        _ => None,
    }
}

fn need_of_file(fault: &FileFault, source: usize) -> Option<Need> {
    match fault {
        FileFault::NotText => Some(Need::Utf16Encoding),
        FileFault::NoSuchSheet { .. }
        | FileFault::SeveralSheets { .. }
        | FileFault::SeveralArrays { .. } => Some(Need::Sheet),
        FileFault::UnknownXml => Some(Need::Delimiter),
        FileFault::NumberedParts { .. } => Some(Need::PartsOrNewest { source }),
        FileFault::SeveralFiles { .. } => Some(Need::PartsOrFile { source }),
        FileFault::SeveralEntityTypes { .. } => Some(Need::EntityToRead),
        FileFault::NeedsIdColumn { .. } | FileFault::ListNeedsKey { .. } => Some(Need::Key),
        FileFault::UnclearSign { direction, .. } => Some(Need::TextColumn {
            column: direction.clone(),
        }),
        FileFault::Reviewed { .. } => Some(Need::Reviewed),

        FileFault::NoDateColumn => Some(Need::DateColumn),
        FileFault::TooManyAccounts { .. } => Some(Need::NoAccountColumn),
        FileFault::NoMatchColumn { side, role } => Some(Need::MatchColumn {
            side: (*side).to_owned(),
            role: (*role).to_owned(),
        }),
        _ => None,
    }
}

fn need_of_setting(fault: &SettingFault) -> Option<Need> {
    match fault {
        SettingFault::BudgetTooSmall { .. } => Some(Need::MoreMemory),
        SettingFault::BudgetTooLarge => Some(Need::LessMemory),
        SettingFault::NoKeyLeft => Some(Need::Key),
        SettingFault::ByTotalNeedsSum => Some(Need::Sum),
        SettingFault::MatchLimits { .. } => Some(Need::MatchLimits),
        SettingFault::PackedSetNeedsSingleIds => Some(Need::SingleIds),
        SettingFault::BadEntityType { .. } => Some(Need::EntityToWrite),
        SettingFault::PackNeedsOutput => Some(Need::PackedOutput),
        _ => None,
    }
}

fn need_of_question(question: &Question) -> Need {
    match question {
        Question::Decimal(_) => Need::DecimalMark,
        Question::DateOrder(doubt) => Need::DateOrder {
            source: doubt.source,
        },
        Question::Header { line, .. } => Need::HeaderOrNone { line: *line },
        Question::Key {
            likely, columns, ..
        } => Need::KeyOrWholeRows {
            likely: likely.clone(),
            columns: columns.clone(),
        },
        Question::Unpaired { suggested, .. } => Need::Pairs {
            suggested: suggested.clone(),
        },
        Question::Overlap {
            newer,
            older,
            reason,
            ..
        } => {
            let newer = newer.clone();
            let older = older.clone();
            match *reason {
                Overlap::NothingShared | Overlap::LittleShared => {
                    Need::ReplacementOrAccount { newer, older }
                }
                Overlap::TakesDays {
                    resumes: Some(start),
                    ..
                } => Need::ReplacementOrStart {
                    newer,
                    older,
                    start,
                },
                Overlap::TakesDays { .. } | Overlap::SameTime => Need::Replacement { newer, older },
            }
        }
    }
}
