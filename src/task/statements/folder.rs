//! Looks at every file of a folder, and settles what they must agree on before rows are read.

use std::ops::Range;
use std::path::PathBuf;

use foldhash::HashMap;

use super::account_names::{account_column, accounts_of_files};
use super::preview::FilePreview;
use crate::error::{Error, FileFault, Result};
use crate::reading::vocabulary::BALANCE;
use crate::reading::{
    self, ARCHIVE, Correction, Expectation, FolderReading, Kind, Listed, Reading, Source, agreed,
};
use crate::schema::doubt::refuse_guesses;
use crate::table::{Balances, Concern, Currencies, Table, WholeFileEvidence};
use crate::value::text::fold_name;
use crate::value::{DateOrder, Decimal, day_of};
use crate::workers::WorkerPool;

/// A statement that has rows.
pub struct File {
    pub listed: Listed,
    /// The account of all its rows. An account column divides that further.
    pub account: String,
    pub balances: Balances,
    /// What its own totals, balances and sheets give cause for.
    pub concerns: Vec<Concern>,
    evidence: WholeFileEvidence,
}

/// A column that some of the folder's files have.
#[derive(Debug, Clone)]
pub struct FolderColumn {
    pub name: String,
    pub kind: Kind,
}

/// The decimal mark and the date order in which merged rows are reported.
#[derive(Debug, Clone, Copy)]
pub struct MergedNotation {
    pub decimal: Decimal,
    pub order: DateOrder,
}

/// A folder whose statements have all been looked at once.
pub struct Folder {
    pub source: Source,
    /// Every file in it, statement or not.
    pub listing: Vec<Listed>,
    /// In order of name.
    pub files: Vec<File>,
    /// The columns of all files. Those whose names fold alike are one.
    pub columns: Vec<FolderColumn>,
    /// The columns that tell rows apart.
    pub identity_columns: Vec<FolderColumn>,
    /// The currencies that stand beside any amount.
    pub currencies: Currencies,
    pub account_column: Option<String>,
    /// The decimal mark that the files show, unless they show none or both.
    shown_decimal: Option<Decimal>,
    /// The date order that the files show, unless they show none or several.
    shown_order: Option<DateOrder>,
}

impl Folder {
    pub fn open(source: &Source, pool: &WorkerPool) -> Result<Folder> {
        let options = &source.reading.folder;
        let listing = reading::list(&source.path)?;
        check_corrected_files_exist(source)?;
        let (with_rows, previews) = preview_statements(&listing, &source.reading, pool)?;
        if previews.is_empty() {
            return Err(Error::file(
                source.path.display(),
                "holds no statements: no CSV file or workbook with any rows",
            ));
        }

        let columns = unite_columns(&previews);
        let currencies = previews.iter().flat_map(|file| &file.currencies);
        let mut folder = Folder {
            source: source.clone(),
            listing,
            files: Vec::new(),
            identity_columns: identity_columns(&columns, previews.len()),
            columns: columns.into_iter().map(|united| united.column).collect(),
            currencies: Currencies::of(currencies.copied().collect()),
            account_column: account_column(&previews, options),
            shown_decimal: agreed(previews.iter().flat_map(|file| &file.decimals)).copied(),
            shown_order: agreed(previews.iter().flat_map(|file| &file.orders)).copied(),
        };
        let accounts = accounts_of_files(&previews, options);
        for ((listed, preview), account) in with_rows.into_iter().zip(previews).zip(accounts) {
            folder.files.push(File {
                listed,
                account,
                balances: preview.balances,
                concerns: preview.concerns,
                evidence: preview.evidence,
            });
        }
        Ok(folder)
    }

    pub fn options(&self) -> &FolderReading {
        &self.source.reading.folder
    }

    /// Returns a statement's path within the folder.
    pub fn file_name(&self, file: usize) -> &str {
        &self.files[file].listed.name
    }

    /// Returns the position of the statement that has this path within the folder.
    pub fn find_file(&self, name: &str) -> Option<usize> {
        self.files
            .binary_search_by(|file| file.listed.name.as_str().cmp(name))
            .ok()
    }

    /// Returns what the user has said about a statement.
    pub fn correction(&self, file: usize) -> Option<&Correction> {
        self.options().files.get(self.file_name(file))
    }

    /// Returns the days that were asked for.
    pub fn wanted_days(&self) -> Range<i32> {
        let start = self.options().from.map_or(i32::MIN, day_of);
        let end = self.options().to.map_or(i32::MAX, |last| day_of(last) + 1);
        start..end
    }

    /// Returns whether an account's rows were asked for.
    pub fn wants_account(&self, name: &str) -> bool {
        let only = self.options().only_account.as_ref();
        only.is_none_or(|only| only == name)
    }

    /// Opens a statement with what the other files have shown, and asks if that leaves a doubt.
    pub fn table(&self, file: usize, pool: &WorkerPool) -> Result<Table> {
        let file = &self.files[file];
        let mut reading = self.source.reading.clone();
        reading.decimal = reading.decimal.or(self.shown_decimal);
        reading.date_order = reading.date_order.or(self.shown_order);
        let mut table = open_file(&file.listed, &reading, pool)?;
        table.recall(&file.evidence);
        table.examine_all_rows_alone(pool)?;
        refuse_guesses(&table)?;
        Ok(table)
    }

    /// Returns the notation that the files agree on, or else the user's, or else the usual one.
    pub fn merged_notation(&self) -> MergedNotation {
        let chosen = &self.source.reading;
        let decimal = self.shown_decimal.or(chosen.decimal);
        let order = self.shown_order.or(chosen.date_order);
        MergedNotation {
            decimal: decimal.unwrap_or(Decimal::Point),
            order: order.unwrap_or(DateOrder::Dmy),
        }
    }
}

/// Returns one of a folder's files as a source, to be read as the folder's `reading` says.
pub fn file_source(path: PathBuf, reading: &Reading) -> Source {
    let mut reading = reading.clone();
    reading.folder = FolderReading::default();
    Source { path, reading }
}

fn open_file(listed: &Listed, reading: &Reading, pool: &WorkerPool) -> Result<Table> {
    let source = file_source(listed.path.clone(), reading);
    Table::open_as(&listed.name, &source, &Expectation::default(), pool)
}

fn check_corrected_files_exist(source: &Source) -> Result<()> {
    for name in source.reading.folder.files.keys() {
        // A saved job must still run once it has archived a file that it corrects.
        let archived = source.path.join(ARCHIVE).join(name);
        if !source.path.join(name).exists() && !archived.exists() {
            let fault = FileFault::NoFileToCorrect { name: name.clone() };
            return Err(Error::file_fault(source.name(), fault));
        }
    }
    Ok(())
}

/// Returns the statements that have rows, and a preview of each.
fn preview_statements(
    listing: &[Listed],
    reading: &Reading,
    pool: &WorkerPool,
) -> Result<(Vec<Listed>, Vec<FilePreview>)> {
    let statements: Vec<_> = listing.iter().filter(|file| file.is_statement()).collect();
    pool.control
        .begin("Opening the statements", statements.len() as u64, 0.0..0.3);
    let previews = pool.map(statements.into_iter(), |listed| {
        let mut table = open_file(listed, reading, pool)?;
        table.examine_all_rows_alone(pool)?;
        pool.control.advance(1);
        Ok(FilePreview::of(&table).map(|preview| (listed.clone(), preview)))
    })?;
    Ok(previews.into_iter().flatten().unzip())
}

/// One of the folder's columns, with the number of files that have it.
struct UnitedColumn {
    column: FolderColumn,
    files: usize,
}

/// Returns the columns of all files, in the order in which they are first met.
fn unite_columns(previews: &[FilePreview]) -> Vec<UnitedColumn> {
    let mut united: Vec<UnitedColumn> = Vec::new();
    let mut positions = HashMap::default();
    for column in previews.iter().flat_map(|file| &file.columns) {
        let position = *positions
            .entry(fold_name(&column.name))
            .or_insert(united.len());
        if position == united.len() {
            let column = column.clone();
            united.push(UnitedColumn { column, files: 0 });
        }
        united[position].files += 1;
        // A column of amounts or dates looks like text in a file that leaves it blank.
        if column.kind != Kind::Text {
            united[position].column.kind = column.kind;
        }
    }
    united
}

/// Returns the columns that all files have, but for those in which one row can have two values.
fn identity_columns(columns: &[UnitedColumn], file_count: usize) -> Vec<FolderColumn> {
    let mut identity = Vec::new();
    for UnitedColumn { column, files } in columns {
        // One correction changes the running balance of every later row.
        let is_balance = column.kind == Kind::Amount && BALANCE.in_name(&column.name);
        // A row's number depends on where its download starts.
        let is_row_number = fold_name(&column.name) == "#";
        if *files == file_count && !is_balance && !is_row_number {
            identity.push(column.clone());
        }
    }
    identity
}
