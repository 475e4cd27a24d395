//! The typed table that every task consumes.
//!
//! A [`Table`] is an opened source: its format's records, the layout and notations that
//! [`crate::reading`] has worked out, and the places and concerns that go with them. A [`Scan`]
//! gives its rows in [`Batch`]es, and a [`Field`] reads one of its columns as amounts or dates.
//!
//! Opening judges only the start of a large file. That reading is a claim about every row, and a
//! run that meets a row which contradicts it starts again: see [`with_rereading`].

mod balances;
mod batch;

mod concern;
mod currencies;
mod examine;
mod field;
mod files;
mod ids;
mod inspect;
mod lines;
mod open;
mod parts;
mod place;
mod preparation;
mod prepared;
#[cfg(feature = "gui")]
mod preview;
mod proof;
mod rereading;
mod sample;
mod scan;
mod summary;

mod total;

pub(crate) use balances::Balances;
pub(crate) use batch::Batch;
pub use concern::{Concern, ConcernKind};
pub(crate) use concern::{mark_accepted, standing_clause};
pub(crate) use currencies::Currencies;
pub(crate) use examine::WholeFileEvidence;
pub(crate) use field::{AmountCell, Field, Money};
pub(crate) use ids::Reach;
pub(crate) use inspect::inspect;
pub use inspect::{ColumnReport, Inspection};
pub(crate) use open::MergedRows;
pub(crate) use place::Places;
pub use preparation::{Preparation, StepSummary};
pub(crate) use prepared::{PreparedRows, Product, Traces};
#[cfg(feature = "gui")]
pub use preview::{Preview, PreviewLine};
#[cfg(feature = "gui")]
pub(crate) use preview::{preview, preview_skipped};
pub(crate) use rereading::with_rereading;
pub(crate) use sample::{ColumnSample, RowSample};
pub(crate) use scan::Scan;
pub use summary::SourceSummary;
pub(crate) use total::{AmountReader, RunningTotal};

use std::sync::{Arc, OnceLock};

use crate::error::{Error, FileFault, Result};
use crate::format::{Facts, Input, Records, RowFormat, Sheets};
use crate::reading::{self, Column, Kind, Layout, Listed, Reading, Source, ValueCells};
use crate::value::Decimal;
use crate::value::text::fold_name;
use crate::value::vocabulary::{BALANCE, DATE, is_value_date};
use files::OtherFile;
use lines::OddLines;
use parts::Parts;
use prepared::Prepared;
use proof::Signs;
use rereading::Surprise;

/// An opened source.
#[derive(Debug, Clone)]
pub struct Table {
    /// What messages and reports call it.
    pub name: String,
    pub source: Source,
    pub columns: Vec<Column>,
    /// The columns' evidence covers every row, and not just the first.
    pub is_fully_examined: bool,
    /// The number of rows that the evidence covers.
    pub rows_examined: u64,
    pub sheets: Option<Sheets>,
    /// What its format says beside the rows.
    pub facts: Facts,
    /// The account's balances, if its file gives them.
    pub balances: Balances,
    /// The number of rows that a reviewer has marked under `Keep`, in a workbook for review.
    pub marked_rows: u64,
    /// The columns in which a pass stops at a rounded number.
    id_columns: Vec<usize>,
    /// The columns in which it also stops at `49.0`, since the IDs are whole numbers.
    whole_number_columns: Vec<usize>,
    /// The concerns that come from its format or its folder, and those that its rows raise.
    source_concerns: Vec<Concern>,
    row_concerns: Vec<Concern>,
    /// Some examined line may be a total, a balance or a heading, and this is what became of those.
    has_odd_lines: bool,
    odd_lines: OddLines,
    /// What its totals and balances have settled.
    proven_decimal: Option<Decimal>,
    proven_signs: Option<Signs>,
    /// Each value of its account column has a running balance of its own.
    balance_is_by_account: bool,
    origin: Origin,
    /// Its further parts, and the files that a sitemap index names.
    other_files: Vec<OtherFile>,
    /// The tables that its steps translate by.
    inputs_of_steps: Vec<OtherFile>,
    prepared: Option<Arc<Prepared>>,
    records: Records,
    layout: Layout,
    /// The user's overrides, or for a folder the notation that its files have.
    reading: Reading,
    surprise: Surprise,
    /// It is found once, since every column asks for it.
    signed_amount: OnceLock<Option<ValueCells>>,
}

/// What a table was made from.
#[derive(Debug, Clone)]
enum Origin {
    File(Input),
    Parts(Arc<Parts>),
    Folder {
        #[cfg_attr(not(feature = "gui"), expect(dead_code))]
        listing: Vec<Listed>,
        /// How many of the last columns say where a row is from.
        origin_columns: usize,
        pending: Vec<reading::Skipped>,
    },
}

impl Table {
    pub fn named(self, name: String) -> Table {
        Table { name, ..self }
    }

    /// Returns what may make a result from this table incomplete.
    pub fn concerns(&self) -> Vec<Concern> {
        let mut concerns = [&self.source_concerns[..], &self.row_concerns].concat();
        // A job may have renamed the table, to tell it from another source.
        for concern in &mut concerns {
            concern.source.clone_from(&self.name);
        }
        mark_accepted(&mut concerns, &self.source.reading.accept);
        concerns
    }

    /// Returns whether its balances bear out the way in which its amounts get their signs.
    pub fn has_proven_signs(&self) -> bool {
        self.as_read().proven_signs.is_some()
    }

    /// Returns the progress that a whole scan makes.
    pub fn bytes(&self) -> u64 {
        self.records.input().bytes
    }

    /// Estimates the size of all its rows, unpacked.
    pub fn text_bytes(&self) -> u64 {
        self.records.input().unpacked_bytes()
    }

    #[inline]
    pub fn row_format(&self) -> RowFormat {
        self.layout.row_format
    }

    fn has_byte_order_mark(&self) -> bool {
        matches!(&self.records, Records::Text(text) if text.has_byte_order_mark())
    }

    pub fn has_header(&self) -> bool {
        self.layout.header.is_some()
    }

    /// Returns the header as a record in the table's row format. It is empty if there is none.
    pub fn header(&self) -> &[u8] {
        self.layout
            .header
            .as_ref()
            .map_or(&[], |header| &header.bytes)
    }

    /// Returns the trimmed cells of each line above the header.
    pub fn lines_above(&self) -> impl Iterator<Item = &[String]> {
        self.layout.above.iter().map(|record| &record.cells[..])
    }

    /// Returns whether each row is one entry, with no name above it and no cells to tell apart.
    pub fn is_list(&self) -> bool {
        self.columns.len() == 1 && (self.written_format() == RowFormat::LIST || !self.has_header())
    }

    pub fn column_names(&self) -> Vec<String> {
        self.columns
            .iter()
            .map(|column| column.name.clone())
            .collect()
    }

    /// Finds the column with this name, whatever its case or spacing, or else at this position from
    /// 1.
    pub fn find(&self, name: &str) -> Option<usize> {
        if let Some(exact) = self.columns.iter().position(|column| column.name == name) {
            return Some(exact);
        }
        let folded = fold_name(name);
        if let Some(alike) = self
            .columns
            .iter()
            .position(|column| fold_name(&column.name) == folded)
        {
            return Some(alike);
        }
        let number: usize = name.trim().parse().ok()?;
        (1..=self.columns.len())
            .contains(&number)
            .then(|| number - 1)
    }

    /// Finds a column that a setting names, or says that there is none.
    pub fn require(&self, name: &str) -> Result<usize> {
        self.find(name).ok_or_else(|| self.unknown_column(name))
    }

    pub fn unknown_column(&self, name: &str) -> Error {
        let name = name.trim().to_owned();
        let has_cells = self.columns.iter().any(|column| column.evidence.filled > 0);
        if self.is_fully_examined && !self.has_header() && !has_cells {
            return Error::file(
                &self.name,
                format!("is empty, so it has no column \"{name}\""),
            );
        }
        Error::UnknownColumn {
            file: self.name.clone(),
            name,
            columns: self.column_names(),
        }
    }

    /// Returns the one column that holds IDs: that of a list, or the one that `key` names.
    pub fn id_column(&self, key: &[String]) -> Result<usize> {
        if self.columns.len() == 1 {
            return Ok(0);
        }
        match key {
            [name] => self.require(name),
            _ => {
                let fault = FileFault::NeedsIdColumn {
                    columns: self.column_names(),
                };
                Err(Error::file_fault(&self.name, fault))
            }
        }
    }

    /// Returns the number of its columns, less those that only say where a row is from.
    pub fn own_columns(&self) -> usize {
        (0..self.columns.len())
            .filter(|column| !self.is_origin_column(*column))
            .count()
    }

    /// Returns whether a column only says where a row of merged statements is from.
    pub fn is_origin_column(&self, column: usize) -> bool {
        match self.origin {
            Origin::File(_) | Origin::Parts(_) => false,
            Origin::Folder { origin_columns, .. } => {
                (self.columns.len() - origin_columns..self.columns.len()).contains(&column)
            }
        }
    }

    /// Finds the column with the day on which each row was booked. That is the first column of
    /// dates that is mostly filled and is not named as a value date, as far as there is one.
    pub fn date_column(&self) -> Option<usize> {
        let dates_in = |position: usize| self.columns[position].evidence.dates;
        let date_columns =
            (0..self.columns.len()).filter(|position| self.columns[*position].kind() == Kind::Date);
        let Some(most_dates) = date_columns.clone().map(dates_in).max() else {
            // A spreadsheet's day numbers count only under a name that says so.
            return self.columns.iter().position(|column| {
                let seen = &column.evidence;
                seen.serials > 0 && seen.serials == seen.filled && DATE.in_name(&column.name)
            });
        };
        date_columns.min_by_key(|position| {
            let is_sparse = dates_in(*position) * 2 <= most_dates;
            (is_sparse, is_value_date(&self.columns[*position].name))
        })
    }

    /// Finds a debit column with its credit column.
    pub fn net(&self) -> Option<ValueCells> {
        self.signed_amount()
            .filter(|cells| cells.is_net())
            .or_else(|| reading::find_net(&self.columns))
    }

    /// Finds where each row has its one signed amount.
    pub fn signed_amount(&self) -> Option<ValueCells> {
        if let Some(signs) = &self.proven_signs {
            return Some(signs.cells);
        }
        *self
            .signed_amount
            .get_or_init(|| reading::find_signed_amount(&self.columns))
    }

    /// Finds the column that gives the currency of the amounts in `column`.
    pub fn currency_of(&self, column: usize) -> Option<usize> {
        reading::find_currency(&self.columns, column)
    }

    /// Finds the running balance, if there is one beside the amount.
    pub fn balance(&self) -> Option<ValueCells> {
        let is_balance =
            |column: &Column| column.kind() == Kind::Amount && BALANCE.in_name(&column.name);
        let balance = ValueCells::Cell(self.columns.iter().position(is_balance)?);
        (Some(balance) != self.signed_amount()).then_some(balance)
    }

    /// Returns the column that speaks for a value: of a debit and a credit column, the one with a
    /// doubtful cell, or else the fuller. A column past the table's last has none.
    pub fn main_column(&self, cells: ValueCells) -> Option<&Column> {
        let ValueCells::Net { debit, credit, .. } = cells else {
            return self.columns.get(cells.first());
        };
        [&self.columns[debit], &self.columns[credit]]
            .into_iter()
            .max_by_key(|column| {
                (
                    column.doubtful_cell(Kind::Amount).is_some(),
                    column.evidence.filled,
                )
            })
    }

    /// Names the columns of a value, as in `Debit and Credit`.
    pub fn name_of(&self, cells: ValueCells) -> String {
        let names: Vec<_> = cells
            .columns()
            .map(|column| &self.columns[column].name[..])
            .collect();
        names.join(" and ")
    }
}
