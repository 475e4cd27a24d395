//! A merged folder: its rows, as a report shows them and as a table for other tasks.

use std::sync::Arc;

use super::columns::FolderColumn;
use super::folder::MergedNotation;
use super::record::RowPlace;
use super::respell::respell;
use super::{Statements, StatementsSummary};
use crate::engine::{Classes, Group, Store, View};
use crate::error::Result;
use crate::format::{CellType, RowFormat, Splitter, TypedRow, TypedRowsWriter};
use crate::reading::{Kind, Listed, Reading, SkipReason, Skipped, Source};
use crate::table::{MergedRows, Table};
use crate::value::text::fold_name;
use crate::workers::WorkerPool;

/// What becomes of a row. One that is superseded by its equal has no fate, and is not stored.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    /// It is in the merged result.
    Kept,
    /// It is superseded, and has no equal in the download that owns its day.
    Restated,
}

impl Fate {
    /// Returns the class of the groups that hold such rows.
    pub(super) fn class(self) -> u8 {
        self as u8
    }

    pub(super) fn classes(self) -> Classes {
        Classes::only(self.class())
    }
}

/// The columns that are added after the files' own, to say where each row is from.
#[derive(Debug, Clone, Copy)]
pub(super) struct OriginColumns {
    /// There are several accounts, and no column of the files tells them apart.
    pub has_account: bool,
}

impl OriginColumns {
    fn names(self) -> &'static [&'static str] {
        if self.has_account {
            &["account", "file", "line"]
        } else {
            &["file", "line"]
        }
    }

    /// Returns the files' own columns and then these, which keep their names in a clash.
    pub fn after(self, own_columns: &[FolderColumn]) -> Vec<FolderColumn> {
        let mut columns = own_columns.to_vec();
        for column in &mut columns {
            if self.names().contains(&fold_name(&column.name).as_str()) {
                column.name.push_str(" (source)");
            }
        }
        for name in self.names() {
            columns.push(FolderColumn {
                name: name.to_string(),
                kind: Kind::Text,
            });
        }
        columns
    }

    #[inline]
    pub fn write_cells(self, account: &str, file_name: &str, line: u64, out: &mut TypedRow) {
        if self.has_account {
            out.push(CellType::Text, account.as_bytes());
        }
        out.push(CellType::Text, file_name.as_bytes());
        out.push(CellType::Text, itoa::Buffer::new().format(line).as_bytes());
    }
}

/// A folder of statements that has been merged.
pub(crate) struct Merged {
    pub summary: StatementsSummary,
    /// One group for each row, in order of account and time. Each is a typed row under `columns`.
    pub(super) store: Arc<Store>,
    pub(super) columns: Vec<FolderColumn>,
    /// The names of the columns before any step.
    pub names_as_read: Vec<String>,
    pub(super) origin_columns: OriginColumns,
    pub(super) notation: MergedNotation,
    /// For each file, the columns in which a report must respell its cells.
    pub(super) respelled_columns: Vec<Vec<usize>>,
    /// The folder's files, as they were when it was read.
    pub(super) listing: Vec<Listed>,
    /// What the job does with it. A folder that is another task's source has the defaults.
    pub(super) options: Statements,
}

impl Merged {
    pub(super) fn view(&self, fate: Fate) -> View {
        View::new(self.store.clone(), fate.classes())
    }

    /// Returns how many columns stand before those that say where a row is from.
    #[cfg(feature = "gui")]
    pub(crate) fn own_column_count(&self) -> usize {
        self.columns.len() - self.origin_columns.names().len()
    }

    pub(super) fn column_names(&self) -> Vec<String> {
        let names = self.columns.iter().map(|column| column.name.clone());
        names.collect()
    }

    /// Returns the columns in which a report must respell a group's row.
    pub(super) fn respelled_columns_of(&self, group: &Group) -> &[usize] {
        &self.respelled_columns[RowPlace::of_details(group.details).file]
    }

    /// Visits the column, the text and the type of each cell of a group's row, as a report has it.
    #[inline]
    pub(super) fn each_reported_cell(
        &self,
        group: &Group,
        splitter: &mut Splitter,
        mut visit: impl FnMut(usize, &[u8], CellType),
    ) -> Result<()> {
        let respelled_columns = self.respelled_columns_of(group);
        group.with_first_row(|_, row| {
            let cells = splitter.split(row.bytes, RowFormat::Typed);
            for column in 0..cells.count() {
                let cell_type = cells.cell_type(column);
                if respelled_columns.contains(&column) {
                    let text = respell(&cells.value(column), cell_type, self.notation);
                    visit(column, &text, cell_type);
                } else {
                    visit(column, cells.raw(column), cell_type);
                }
            }
            Ok(())
        })
    }

    /// Returns the kept rows as a table like any other, with the folder's concerns.
    pub fn table(&self, source: &Source, pool: &WorkerPool) -> Result<Table> {
        self.table_of(Fate::Kept, source, pool)
    }

    pub(super) fn table_of(&self, fate: Fate, source: &Source, pool: &WorkerPool) -> Result<Table> {
        let mut rows = TypedRowsWriter::new(pool);
        self.store.each(fate.classes(), pool, |group| {
            group.with_first_row(|_, row| rows.push(row.bytes))
        })?;
        let merged = MergedRows {
            rows: rows.finish(&source.path)?,
            column_names: self.column_names(),
            origin_columns: self.origin_columns.names().len(),
            reading: Reading {
                decimal: Some(self.notation.decimal),
                date_order: Some(self.notation.order),
                flip_sign: source.reading.flip_sign,
                ..Reading::default()
            },
            listing: self.listing.clone(),
            concerns: self.summary.concerns.clone(),
            pending: self
                .summary
                .pending
                .iter()
                .map(|&(_, line)| Skipped {
                    line,
                    reason: SkipReason::Pending,
                })
                .collect(),
        };
        let mut table = Table::of_folder(source, merged, pool)?;
        table.balances = self.summary.balances;
        // They were followed through the rows.
        table.balances.has_known_direction |= table.balances.opening.is_some();
        Ok(table)
    }
}
