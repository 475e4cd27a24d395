//! A folder of overlapping statements as one source.
//!
//! Every file's rows are grouped by account and day, so that all versions of a day come together
//! whatever their number. A timeline says which download should own each day, and the day's rows
//! correct that for a download that was cut in mid-day. [`merge`] lists the steps.
//!
//! These words have one meaning each:
//!
//! - A *download* is what a bank gave at one time for one account: a file, or all parts of one.
//! - A file's *coverage* is what it holds of one account: the days, and the order of its rows.
//! - A day's *owner* is the download whose rows for that day go into the result.
//! - A *piece* is a run of days with one owner.
//! - A *late charge* is a row that is dated before the days that its download covers.
//! - An *interim* file is a notification or a report from within a day, and may lack any row.
//! - A row's *identity* is the cells that make it the same row in another file.

mod account;
mod account_names;
mod agreed;
mod archive;
mod balance;
#[cfg(feature = "gui")]
pub(crate) mod browse;
mod chain;
mod columns;
mod conflict;
mod coverage;
mod day;
mod definition;
mod download;
mod entries;
mod findings;
mod folder;
mod gaps;
mod judge;
mod layout;
mod merged;
mod options;
mod pending;
mod plan;
#[cfg(feature = "gui")]
pub(crate) mod points;
mod prepared;
mod preview;
mod read;
mod record;
mod report_rows;
mod respell;
#[cfg(feature = "gui")]
mod restated;
mod run;
mod sentences;
mod stated;
mod stretch;
mod summarise;
mod summary;
#[cfg(test)]
mod tests;

pub(crate) use archive::archive;
pub(crate) use merged::{Fate, Merged};
pub use options::Statements;
pub(crate) use run::merge;
pub use summary::{
    AccountSummary, BalanceBreak, Period, StatementFile, StatementPiece, StatementsSummary,
};
