//! The figures of a merged folder, as the library and the JSON give them.

use std::fmt;
use std::ops::Range;

use jiff::civil::Date;
use serde::Serialize;

use crate::table::{Balances, Concern, Preparation};
use crate::value::{Amount, date_of_day};

/// Some days, with both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Period {
    /// The first day.
    pub from: Date,
    /// The last day.
    pub to: Date,
}

impl Period {
    pub(crate) fn of(days: &Range<i32>) -> Period {
        Period {
            from: date_of_day(days.start),
            to: date_of_day(days.end - 1),
        }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.from == self.to {
            self.from.fmt(f)
        } else {
            write!(f, "{} to {}", self.from, self.to)
        }
    }
}

/// Days whose rows come from one download.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StatementPiece {
    /// The days.
    #[serde(flatten)]
    pub period: Period,
    /// The download's file, or all its parts.
    pub files: Vec<String>,
}

/// One download of one account, whether or not it owns any day.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StatementFile {
    /// What it covers, and its file or parts.
    #[serde(flatten)]
    pub covers: StatementPiece,
    /// Its rows of this account.
    pub rows: u64,
    /// Whether all its parts are there.
    pub complete: bool,
}

/// A place where the running balance does not carry over from one file to the next.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct BalanceBreak {
    /// The date of the first balance after the break.
    pub date: Date,
    /// That balance's file.
    pub file: String,
    /// That balance's line.
    pub line: u64,
    /// What the rows before it add up to.
    pub expected: Amount,
    /// The balance that the file states.
    pub found: Amount,
}

/// One account's timeline.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AccountSummary {
    /// The account's name, which is empty if nothing names it.
    pub name: String,
    /// Which download each run of days comes from, in time order.
    pub pieces: Vec<StatementPiece>,
    /// The days between pieces that no file covers.
    pub gaps: Vec<Period>,
    /// The breaks in its running balance, in time order.
    pub balance_breaks: Vec<BalanceBreak>,
    /// The account's downloads, oldest first.
    pub exports: Vec<StatementFile>,
}

/// The figures of a folder of statements. Files go by their paths within it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StatementsSummary {
    /// The number of merged rows.
    pub rows: u64,
    /// The number of superseded rows that have no equal in the file that owns their day.
    pub restated_rows: u64,
    /// The file and line of the first thousand of those.
    pub restated: Vec<(String, u64)>,
    /// The files that own no day.
    pub overshadowed: Vec<String>,
    /// The parts of downloads that lack other parts. Their rows are not used.
    pub incomplete: Vec<String>,
    /// The files that are no tables, or have no rows.
    pub not_read: Vec<String>,
    /// The file and line of each entry that a bank's format gives as not booked yet. None is a row.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pending: Vec<(String, u64)>,
    /// What the folder's steps have done to the merged rows.
    #[serde(flatten)]
    pub prepared: Preparation,
    /// The accounts, in order of name.
    pub accounts: Vec<AccountSummary>,
    /// What may make the merged rows incomplete. [`crate::Summary`] serialises them for any task.
    #[serde(skip)]
    pub concerns: Vec<Concern>,
    /// The balances before the first row and after the last, if there is one account.
    #[serde(skip)]
    pub(crate) balances: Balances,
}
