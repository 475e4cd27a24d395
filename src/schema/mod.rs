//! How the columns of several tables correspond, and the form in which their rows are compared.
//!
//! A row's *canonical form* is what equal rows share however they are spelled: `1.234,50` and
//! `1234.5` have the same. Rows are grouped and compared in that form, and reported as written.

mod build;
mod canonical;
mod dated;
pub(crate) mod doubt;
mod feed;
mod habits;
mod ids;
mod keys;
mod likeness;
mod notes;
mod offers;
mod paired;
mod pairing;
mod plain_key;
mod report_columns;
mod roll_forward;
#[cfg(feature = "gui")]
mod suggest;
mod unpaired;

pub(crate) use canonical::{CELL_END, Scratch};
pub(crate) use feed::{TableFeed, feeds};
pub(crate) use ids::prepare_ids;
#[cfg(feature = "gui")]
pub(crate) use likeness::shape_of;
#[cfg(feature = "gui")]
pub(crate) use offers::NET_NAME;
pub(crate) use paired::PairedColumn;
#[cfg(feature = "gui")]
pub(crate) use roll_forward::{Part, amount_cells};
#[cfg(feature = "gui")]
pub(crate) use suggest::{likely_key, likely_link, likely_sum};
#[cfg(feature = "gui")]
pub(crate) use unpaired::ColumnsOfTwo;

use std::collections::BTreeMap;

use crate::error::Result;
use crate::format::RowFormat;
use crate::table::Table;
use crate::value::{Amount, TextRules};

/// What the sources are lined up for.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    /// Rows are compared, so a column without a partner matters.
    #[default]
    Rows,
    /// Only the totals of each key are compared.
    Totals,
    /// Each key's totals must add up to that of the last source.
    RollForward,
    /// Rows are only gathered by key.
    Groups,
    /// Only keys matter, and they are text.
    Ids,
}

/// The user's settings that bear on the schema, with columns by name.
#[derive(Debug, Clone, Default)]
pub struct Request {
    pub purpose: Purpose,
    pub key: Vec<String>,
    pub rules: TextRules,
    pub map: BTreeMap<String, String>,
    pub also_map: BTreeMap<String, Vec<String>>,
    pub ignore: Vec<String>,
    pub text: Vec<String>,
    pub tolerance: BTreeMap<String, Amount>,
    pub sum: Option<String>,
    /// For a roll-forward, the amount column of each source.
    pub amounts: Vec<String>,
}

/// Lists every column that the user has paired, once with each of its partners.
pub fn mapped_pairs<'a>(
    map: &'a BTreeMap<String, String>,
    also_map: &'a BTreeMap<String, Vec<String>>,
) -> impl Iterator<Item = (&'a String, &'a String)> {
    let further = also_map
        .iter()
        .flat_map(|(first, others)| others.iter().map(move |other| (first, other)));
    map.iter().chain(further)
}

/// One source's part in a [`Schema`].
#[derive(Debug, Clone, PartialEq)]
pub struct Side {
    pub name: String,
    pub row_format: RowFormat,
    /// The number of its columns. A row's cells beyond these are its *overflow*: they belong to no
    /// column, yet are compared and reported.
    pub width: usize,
    /// What the source itself calls its columns.
    pub column_names: Vec<String>,
}

impl Side {
    fn of(table: &Table) -> Side {
        Side {
            name: table.name.clone(),
            row_format: table.row_format(),
            width: table.columns.len(),
            column_names: table.column_names(),
        }
    }
}

/// A column of a report: the same column of each source that has it.
#[derive(Debug, Clone, PartialEq)]
pub struct ReportColumn {
    pub name: String,
    /// Its position in each source.
    pub cells: Vec<Option<usize>>,
    /// The paired column that it is, or is a part of.
    pub paired: Option<usize>,
}

/// The columns of all of a job's sources, lined up.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Schema {
    pub sides: Vec<Side>,
    pub columns: Vec<PairedColumn>,
    /// The columns that a report shows.
    pub shown: Vec<ReportColumn>,
    /// The positions in `columns` of the key, of what is compared, and of what is added up.
    pub key: Vec<usize>,
    pub compared: Vec<usize>,
    pub sum: Option<usize>,
    /// No key was named, so the whole row is the key.
    pub whole_row: bool,
    /// Rows with a blank key each stand alone.
    pub blank_keys_apart: bool,
    /// The later sources say what must not be deleted.
    pub guards_keys: bool,
    /// The engine groups by what a key shares with its near misses.
    pub loose_keys: bool,
    /// What the user should know about how the columns were paired.
    pub notes: Vec<String>,
}

impl Schema {
    /// Returns the positions of the columns that bear on the result.
    pub fn used_columns(&self) -> impl Iterator<Item = usize> {
        self.key
            .iter()
            .chain(&self.compared)
            .chain(&self.sum)
            .copied()
    }

    /// Fails so that the run starts again, if the start of some table is not enough to go by.
    pub fn check_examined(&self, tables: &[Table]) -> Result<()> {
        let needs_all_rows = self
            .used_columns()
            .any(|position| self.columns[position].needs_all_rows);
        match tables.iter().find(|table| !table.is_fully_examined) {
            Some(table) if needs_all_rows => Err(table.needs_all_rows()),
            _ => Ok(()),
        }
    }

    /// Returns whether rows with equal bytes are equal, whichever sources they are from.
    pub fn reads_alike(&self) -> bool {
        let first = &self.sides[0];
        for (source, side) in self.sides.iter().enumerate().skip(1) {
            if side.row_format != first.row_format || side.width != first.width {
                return false;
            }
            for column in self.used_columns().map(|position| &self.columns[position]) {
                if !column.has_same_reading(source)
                    || column.value_cells(source) != column.value_cells(0)
                {
                    return false;
                }
            }
        }
        true
    }

    /// Returns the columns that a report shows, and that are neither in the key nor compared.
    pub fn ignored_columns(&self) -> impl Iterator<Item = &ReportColumn> {
        let is_used = |paired: usize| self.key.contains(&paired) || self.compared.contains(&paired);
        self.shown
            .iter()
            .filter(move |column| !column.paired.is_some_and(is_used))
    }

    /// Returns how many of the compared columns have no tolerance. They stand before the others.
    pub fn exact_column_count(&self) -> usize {
        self.compared
            .partition_point(|position| self.columns[*position].tolerance.is_none())
    }

    /// Returns whether every cell means the same under both.
    pub fn means_the_same(&self, other: &Schema) -> bool {
        self.without_doubts() == other.without_doubts()
    }

    fn without_doubts(&self) -> Schema {
        let mut schema = self.clone();
        for column in &mut schema.columns {
            column.forget_doubts();
        }
        schema
    }

    /// Stops checking cells against the starts of their files. A finished result is read again to
    /// be shown and exported, and by then there is no run to start again.
    pub fn stop_checking(&mut self) {
        for column in &mut self.columns {
            column.stop_checking();
        }
    }

    pub fn names(&self, columns: impl IntoIterator<Item = usize>) -> Vec<String> {
        columns
            .into_iter()
            .map(|position| self.column_name(position).to_owned())
            .collect()
    }

    /// Returns a paired column's name. The position past the last stands for the overflow.
    pub fn column_name(&self, position: usize) -> &str {
        self.columns
            .get(position)
            .map_or("extra cells", |column| &column.name)
    }
}
