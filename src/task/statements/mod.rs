//! A folder of overlapping statements as one source.
//!
//! Every file's rows are sorted by account, day and content, so that all versions of a day come
//! together whatever their number. A timeline says which file should own each day, and the day's
//! rows correct that for a download that was cut in mid-day.

mod archive;
mod conflict;
mod days;
mod definition;
mod entries;
mod files;
mod findings;
mod merge;
mod options;
mod report_rows;
mod rows;
mod run;
mod summary;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::sync::Arc;

pub(crate) use archive::archive;
pub use options::Statements;
pub(crate) use run::merge;
pub use summary::{
    AccountSummary, BalanceBreak, Period, StatementFile, StatementPiece, StatementsSummary,
};

use crate::engine::{Classes, Group, Store, View};
use crate::error::Result;
use crate::format::{RowFormat, Splitter};
use crate::reading::{Kind, Reading, Source};
use crate::table::Table;
use crate::task::search::TextSearch;
use crate::workers::WorkerPool;

/// What becomes of a row. It is the class of its group, which holds just that row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    /// It is in the merged result.
    Kept,
    /// Superseded, with no equal in the file that owns its day.
    Restated,
}

/// A folder of statements that has been merged.
pub(crate) struct Merged {
    /// In order of account and time. Each row is CSV under `columns`.
    pub store: Arc<Store>,
    pub columns: Vec<(String, Kind)>,
    pub summary: StatementsSummary,
    /// How the rows are to be read again.
    pub reading: Reading,
    /// What the job does with it. A folder that is another task's source has the defaults.
    options: Statements,
    /// How many of the last columns say where a row is from.
    added: usize,
    listing: Vec<crate::reading::Listed>,
}

impl Merged {
    pub fn view(&self, fate: Fate) -> View {
        View::new(self.store.clone(), Classes::only(fate as u8))
    }

    /// Returns the rows of one account, and perhaps of only some days, that hold some text.
    pub fn narrow(
        &self,
        fate: Fate,
        account: usize,
        days: Option<RangeInclusive<i32>>,
        search: &str,
        pool: &WorkerPool,
    ) -> Result<View> {
        if self.summary.accounts.len() == 1 && days.is_none() && search.is_empty() {
            return Ok(self.view(fate));
        }
        self.view(fate).select(
            pool,
            || TextSearch::new(search),
            |needle, group, _| {
                let (own, day) = rows::split_key(group.key);
                Ok(own == self.summary.accounts[account].name
                    && days.as_ref().is_none_or(|days| days.contains(&day))
                    && needle.is_in(group)?)
            },
        )
    }

    /// Returns a restated row's file, and the file that owns its day.
    pub fn rivals(&self, group: &Group) -> Option<[String; 2]> {
        let (account, day) = rows::split_key(group.key);
        let accounts = &self.summary.accounts;
        let pieces = &accounts.iter().find(|own| own.name == account)?.pieces;
        let owner = pieces
            .iter()
            .find(|piece| piece.period.days().contains(&day))?;
        let row = group.first_row().ok()?;
        let cells = Splitter::default().split(&row, RowFormat::COMMAS).texts();
        // A merged row ends with its file and its line.
        let [.., file, _line] = cells.as_slice() else {
            return None;
        };
        Some([file.clone(), owner.files.first()?.clone()])
    }

    pub fn has_changed(&self, folder: &Source) -> bool {
        crate::reading::has_changed(&folder.path, &self.listing)
    }

    /// Returns the merged rows as a table like any other.
    pub fn table(&self, source: &Source, pool: &WorkerPool) -> Result<Table> {
        let mut rows = crate::format::TypedRowsWriter::new(pool)?;
        let mut typed = crate::format::TypedRow::default();
        let mut splitter = Splitter::default();
        self.store
            .each(Classes::only(Fate::Kept as u8), pool, |group| {
                let row = group.first_row()?;
                let cells = splitter.split(&row, RowFormat::COMMAS);
                typed.clear();
                for column in 0..cells.count() {
                    typed.push(crate::format::CellType::Undeclared, &cells.get(column));
                }
                rows.push(typed.bytes())
            })?;
        let merged = crate::table::MergedRows {
            rows: rows.finish(&source.path)?,
            column_names: self.columns.iter().map(|(name, _)| name.clone()).collect(),
            origin_columns: self.added,
            reading: self.reading.clone(),
            listing: self.listing.clone(),
            concerns: Vec::new(),
        };
        Table::of_folder(source, merged, pool)
    }
}
