//! Looks at every file of a folder, and settles what they must agree on before rows are read.

use std::ops::Range;
use std::path::PathBuf;

use super::account_names::{account_column, accounts_of_files};
use super::columns::FolderColumns;
use super::layout::FileLayout;
use super::preview::{FilePreview, Style};
use crate::error::{Error, FileFault, Result};
use crate::reading::{
    self, ARCHIVE, Correction, Expectation, FolderReading, Listed, Reading, Source, agreed,
};
use crate::schema::doubt::refuse_guesses;
use crate::table::{Balances, Concern, Currencies, Table, WholeFileEvidence};
use crate::value::{DateOrder, Decimal, day_of};
use crate::workers::WorkerPool;

/// A statement that has rows.
pub struct File {
    pub listed: Listed,
    /// The account of all its rows. An account column divides that further.
    pub account: String,
    pub layout: FileLayout,
    /// What the files of its style show.
    shown: ShownNotation,
    pub balances: Balances,
    /// What its own totals, balances and sheets give cause for.
    pub concerns: Vec<Concern>,
    evidence: WholeFileEvidence,
}

/// The notation that some files show. A part is `None` if they show none, or disagree.
#[derive(Clone, Copy)]
struct ShownNotation {
    decimal: Option<Decimal>,
    order: Option<DateOrder>,
}

impl ShownNotation {
    fn of<'a>(files: impl Iterator<Item = &'a FilePreview> + Clone) -> ShownNotation {
        ShownNotation {
            decimal: agreed(files.clone().flat_map(|file| &file.decimals)).copied(),
            order: agreed(files.flat_map(|file| &file.orders)).copied(),
        }
    }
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
    /// The files that may be statements, but in which no table was found.
    pub unread: Vec<String>,
    pub columns: FolderColumns,
    /// The currencies that stand beside any amount.
    pub currencies: Currencies,
    pub account_column: Option<String>,
    /// All files give the time of day, which then tells rows apart.
    pub has_times: bool,
    shown: ShownNotation,
}

impl Folder {
    pub fn open(source: &Source, pool: &WorkerPool) -> Result<Folder> {
        let options = &source.reading.folder;
        let listing = reading::list(&source.path)?;
        check_corrected_files_exist(source)?;
        let Previews {
            with_rows,
            mut previews,
            unread,
        } = preview_statements(&listing, &source.reading, pool)?;
        if previews.is_empty() {
            return Err(Error::file(
                source.path.display(),
                "holds no statements: no CSV file or workbook with any rows",
            ));
        }

        let columns = FolderColumns::of(&mut previews);
        // A row must have the same day in every file.
        if previews
            .iter()
            .any(|file| file.layout.posting_date.is_none())
        {
            for preview in &mut previews {
                preview.layout.posting_date = None;
            }
        }
        let currencies = previews.iter().flat_map(|file| &file.currencies);
        let mut folder = Folder {
            source: source.clone(),
            listing,
            files: Vec::new(),
            unread,
            columns,
            currencies: Currencies::of(currencies.copied().collect()),
            has_times: previews.iter().all(|file| file.has_times),
            account_column: account_column(&previews, options),
            shown: ShownNotation::of(previews.iter()),
        };
        let accounts = accounts_of_files(&previews, options);
        let shown_by_style = notations_by_style(&previews);
        for ((listed, preview), account) in with_rows.into_iter().zip(previews).zip(accounts) {
            let of_style = shown_by_style
                .iter()
                .find(|(style, _)| *style == preview.style);
            folder.files.push(File {
                shown: of_style.map_or(folder.shown, |(_, shown)| *shown),
                layout: preview.layout,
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
        reading.decimal = reading.decimal.or(file.shown.decimal);
        reading.date_order = reading.date_order.or(file.shown.order);
        // The merged table reverses the signs, once.
        reading.flip_sign = false;
        let mut table = open_file(&file.listed, &reading, pool)?;
        table.recall(&file.evidence);
        table.examine_all_rows_alone(pool)?;
        refuse_guesses(&table)?;
        if let Some(amount) = &file.layout.amount {
            let notation = &mut table.columns[amount.cells.first()].notation;
            notation.marks.clone_from(&amount.marks);
        }
        Ok(table)
    }

    /// Returns the notation that the files agree on, or else the user's, or else the usual one.
    pub fn merged_notation(&self) -> MergedNotation {
        let chosen = &self.source.reading;
        let decimal = self.shown.decimal.or(chosen.decimal);
        let order = self.shown.order.or(chosen.date_order);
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

fn notations_by_style(previews: &[FilePreview]) -> Vec<(Style, ShownNotation)> {
    let mut by_style: Vec<(Style, ShownNotation)> = Vec::new();
    for FilePreview { style, .. } in previews {
        if by_style.iter().all(|(known, _)| known != style) {
            let alike = previews.iter().filter(|file| file.style == *style);
            by_style.push((style.clone(), ShownNotation::of(alike)));
        }
    }
    by_style
}

/// What the first look at a folder's statements has found.
#[derive(Default)]
struct Previews {
    with_rows: Vec<Listed>,
    /// One for each file with rows.
    previews: Vec<FilePreview>,
    unread: Vec<String>,
}

fn preview_statements(
    listing: &[Listed],
    reading: &Reading,
    pool: &WorkerPool,
) -> Result<Previews> {
    let statements: Vec<_> = listing.iter().filter(|file| file.is_statement()).collect();
    pool.control
        .begin("Opening the statements", statements.len() as u64, 0.0..0.3);
    let opened = pool.map(statements.into_iter(), |listed| {
        let mut table = open_file(listed, reading, pool)?;
        table.examine_all_rows_alone(pool)?;
        pool.control.advance(1);
        // A header without rows is the whole statement of a quiet month.
        let is_read = table.has_header() && table.columns.len() > 1 && table.concerns().is_empty();
        Ok((listed, FilePreview::of(&table, &reading.folder), is_read))
    })?;
    let mut found = Previews::default();
    for (listed, preview, is_read) in opened {
        if let Some(preview) = preview {
            found.with_rows.push(listed.clone());
            found.previews.push(preview);
        } else if !is_read {
            found.unread.push(listed.name.clone());
        }
    }
    Ok(found)
}
