//! A merged folder as the window sees it: plain rows, narrowed to what the user has asked for.

use std::ops::Range;
use std::sync::Arc;

use super::folder::file_source;
use super::record::DayKey;
use super::restated::NewRows;
use super::{AccountSummary, Fate, Merged, Period, StatementPiece};
use crate::engine::{Group, View};
use crate::error::Result;
use crate::format::Splitter;
use crate::reading::{Kind, Source, Step, zip_around};
use crate::task::Extras;
use crate::task::search::TextSearch;
use crate::value::day_of;
use crate::workers::WorkerPool;

/// Which rows the user wants to see.
#[derive(Debug, Clone, PartialEq)]
pub struct Query {
    pub fate: Fate,
    /// The account's position in the summary.
    pub account: usize,
    /// `None` stands for all days.
    pub period: Option<Period>,
    /// Text that a row must hold, in any case.
    pub search: String,
}

impl Default for Query {
    fn default() -> Query {
        Query {
            fate: Fate::Kept,
            account: 0,
            period: None,
            search: String::new(),
        }
    }
}

impl Query {
    /// Returns in words how it narrows the merged rows, unless it shows them all.
    pub fn description(&self, merged: &Merged) -> Option<String> {
        let mut phrases = Vec::new();
        if self.fate == Fate::Restated {
            phrases.push("restated rows".to_owned());
        }
        if let Some(account) = self.account_among_several(merged) {
            phrases.push(account.to_owned());
        }
        if !self.search.trim().is_empty() {
            phrases.push(format!("holding \"{}\"", self.search.trim()));
        }
        if let Some(period) = self.period {
            phrases.push(period.to_string());
        }
        (!phrases.is_empty()).then(|| phrases.join(", "))
    }

    /// Returns the folder as a source for another task, with only this account and these days.
    pub fn as_source(&self, folder: &Source, merged: &Merged) -> Source {
        let mut source = folder.clone();
        let options = &mut source.reading.folder;
        if let Some(period) = self.period {
            options.from = Some(period.from);
            options.to = Some(period.to);
        }
        if let Some(account) = self.account_among_several(merged) {
            options.only_account = Some(account.to_owned());
        }
        source
    }

    /// Returns the name of the chosen account, if there are others to choose from.
    fn account_among_several<'m>(&self, merged: &'m Merged) -> Option<&'m str> {
        let accounts = &merged.summary.accounts;
        (accounts.len() > 1).then(|| accounts[self.account].name.as_str())
    }
}

/// One column of the merged rows.
pub struct MergedColumn<'a> {
    pub name: &'a str,
    pub holds_amounts: bool,
}

/// One row, with a cell for each column, spelled as in a report.
pub struct MergedRow {
    pub cells: Vec<String>,
    /// For a restated row, the cells of the row that has taken its place, if one plainly has.
    pub successor: Option<Vec<String>>,
}

/// The two files that disagree about a restated row.
pub struct Restatement {
    /// The file that has the row.
    pub older: Source,
    /// The file that owns the row's day.
    pub newer: Source,
}

/// Some rows of a merged folder, in order.
pub struct RowList {
    merged: Arc<Merged>,
    view: View,
}

impl RowList {
    /// Returns the rows of one fate, of all accounts.
    pub fn all(merged: Arc<Merged>, fate: Fate) -> RowList {
        let view = merged.view(fate);
        RowList { merged, view }
    }

    /// Finds the rows that a query asks for.
    pub fn find(merged: Arc<Merged>, query: &Query, pool: &WorkerPool) -> Result<RowList> {
        let account = query.account_among_several(&merged);
        if account.is_none() && query.period.is_none() && query.search.is_empty() {
            return Ok(RowList::all(merged, query.fate));
        }
        let days = query.period.map(|period| period.days());
        let view = merged.view(query.fate).select(
            pool,
            || RowSearch::new(&query.search),
            |search, group, _| {
                let key = DayKey::read(group.key);
                Ok(account.is_none_or(|name| name == key.account)
                    && days.as_ref().is_none_or(|days| days.contains(&key.day))
                    && search.finds(group, &merged)?)
            },
        )?;
        Ok(RowList { merged, view })
    }

    pub fn columns(&self) -> Vec<MergedColumn<'_>> {
        let mut columns = Vec::new();
        for column in &self.merged.columns {
            columns.push(MergedColumn {
                name: &column.name,
                holds_amounts: column.kind == Kind::Amount,
            });
        }
        columns
    }

    pub fn count(&self) -> u64 {
        self.view.count()
    }

    /// Returns the rows at these positions.
    pub fn rows(&self, positions: Range<u64>) -> Result<Vec<MergedRow>> {
        let mut splitter = Splitter::default();
        let mut new_rows = NewRows::default();
        self.view.map(positions, |group| {
            let mut row = merged_row(group, &self.merged, &mut splitter)?;
            if group.class == Fate::Restated.class() {
                row.successor = new_rows.successor_of(group, &row, &self.merged)?;
            }
            Ok(row)
        })
    }

    /// Returns the position of the row that is from this line of a file, if it is among the first.
    pub fn position_of(&self, file: &str, line: u64) -> Result<Option<u64>> {
        const MOST_ROWS_SEARCHED: u64 = 20_000;
        let place = [file.to_owned(), line.to_string()];
        let rows = self.rows(0..MOST_ROWS_SEARCHED)?;
        Ok(rows
            .iter()
            .position(|row| row.cells.ends_with(&place))
            .map(|position| position as u64))
    }

    /// Returns the files behind a restated row, if there is such a row and its day has an owner.
    pub fn restatement(&self, position: u64, folder: &Source) -> Result<Option<Restatement>> {
        let source = |name: &str| match zip_around(&folder.path, name) {
            Some((zip, inner)) => {
                let mut source = file_source(zip, &folder.reading);
                source.reading.sheet = Some(inner);
                source
            }
            None => file_source(folder.path.join(name), &folder.reading),
        };
        let found = self.view.map(position..position + 1, |group| {
            let Some(newer) = self.file_that_owns(DayKey::read(group.key)) else {
                return Ok(None);
            };
            let row = merged_row(group, &self.merged, &mut Splitter::default())?;
            let [.., older, _line] = row.cells.as_slice() else {
                unreachable!("a merged row ends with its file and its line");
            };
            let older = older.as_str();
            let cut_off = self.step_to_shared_days(DayKey::read(group.key), [older, newer]);
            let [older, newer] = [older, newer].map(|name| {
                let mut file = source(name);
                file.prepare.extend(cut_off.clone());
                file
            });
            Ok(Some(Restatement { older, newer }))
        })?;
        Ok(found.into_iter().flatten().next())
    }

    /// Returns the step that leaves two files only the days that both cover, unless those are all.
    fn step_to_shared_days(&self, key: DayKey, files: [&str; 2]) -> Option<Step> {
        let downloads = &self.account_of(key)?.exports;
        let period_of = |file: &str| {
            let mut covers = downloads.iter().map(|download| &download.covers);
            covers
                .find(|covers| covers.files.iter().any(|own| own == file))
                .map(|covers| covers.period)
        };
        let (one, other) = (period_of(files[0])?, period_of(files[1])?);
        if one == other {
            return None;
        }
        Step::of_period(Some(one.from.max(other.from)), Some(one.to.min(other.to)))
    }

    fn account_of(&self, key: DayKey) -> Option<&AccountSummary> {
        let mut accounts = self.merged.summary.accounts.iter();
        accounts.find(|account| account.name == key.account)
    }

    fn file_that_owns(&self, key: DayKey) -> Option<&str> {
        let piece = self.account_of(key)?.piece_on(key.day)?;
        piece.files.first().map(String::as_str)
    }

    /// Returns what makes an export write only these rows, which its cover calls `description`.
    pub fn export_extras(&self, description: String) -> Extras {
        Extras {
            part: Some((self.view.clone(), description)),
            ..Extras::default()
        }
    }
}

impl AccountSummary {
    /// Returns the piece that a day belongs to, unless no file covers it.
    pub(crate) fn piece_on(&self, day: i32) -> Option<&StatementPiece> {
        let mut pieces = self.pieces.iter();
        pieces.find(|piece| piece.period.days().contains(&day))
    }
}

impl Period {
    pub(crate) fn days(&self) -> Range<i32> {
        day_of(self.from)..day_of(self.to) + 1
    }
}

pub(super) fn merged_row(
    group: &Group,
    merged: &Merged,
    splitter: &mut Splitter,
) -> Result<MergedRow> {
    let mut cells = Vec::new();
    merged.each_reported_cell(group, splitter, |_, text, _| {
        cells.push(String::from_utf8_lossy(text).into_owned());
    })?;
    Ok(MergedRow {
        cells,
        successor: None,
    })
}

/// One worker's search of the rows, both as they were written and as they are shown.
struct RowSearch {
    as_written: TextSearch,
    lower_case: String,
    splitter: Splitter,
}

impl RowSearch {
    fn new(text: &str) -> RowSearch {
        RowSearch {
            as_written: TextSearch::new(text),
            lower_case: text.trim().to_lowercase(),
            splitter: Splitter::default(),
        }
    }

    fn finds(&mut self, group: &Group, merged: &Merged) -> Result<bool> {
        if self.as_written.is_in(group)? {
            return Ok(true);
        }
        let respelled_columns = merged.respelled_columns_of(group);
        if respelled_columns.is_empty() {
            return Ok(false);
        }
        let row = merged_row(group, merged, &mut self.splitter)?;
        let mut respelled = respelled_columns.iter().map(|column| &row.cells[*column]);
        Ok(respelled.any(|cell| cell.to_lowercase().contains(&self.lower_case)))
    }
}
