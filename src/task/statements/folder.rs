//! Looks at every file of a folder, and settles what they must agree on before rows are read.

use std::ops::Range;
use std::path::PathBuf;

use super::account_names::{StatedAccount, account_column, accounts_of_files, stated_accounts};
use super::columns::FolderColumns;
use super::entries::{Entry, Opener, entries_of};
use super::layout::FileLayout;
use super::preview::{FilePreview, Style};
use crate::error::{Error, FileFault, Result};
use crate::reading::{self, ARCHIVE, Correction, FolderReading, Listed, Reading, Source, agreed};
use crate::schema::doubt::refuse_guesses;
use crate::table::{Balances, Concern, Currencies, Table, WholeFileEvidence};
use crate::value::{DateOrder, Decimal, day_of};
use crate::workers::WorkerPool;

/// A statement that has rows, or states that there are none.
pub struct File {
    pub entry: Entry,
    /// The account of all its rows. An account column divides that further.
    pub account: String,
    /// The accounts that it states, if it has a bank's format.
    pub stated: Vec<StatedAccount>,
    /// The concern that its last statement goes on in another file.
    pub open_end: Option<String>,
    /// Files in a bank's format that have the same one here name an entry alike.
    pub naming: Option<&'static str>,
    pub layout: FileLayout,
    /// What the files of its style show.
    shown: ShownNotation,
    pub balances: Balances,
    /// What its own totals, balances and sheets give cause for.
    pub concerns: Vec<Concern>,
    evidence: WholeFileEvidence,
}

impl File {
    pub fn is_interim(&self) -> bool {
        !self.stated.is_empty() && self.stated.iter().all(|stated| stated.facts.is_interim)
    }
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
    /// These and all other files that are no statements.
    pub not_read: Vec<String>,
    pub columns: FolderColumns,
    /// The currencies that stand beside any amount.
    pub currencies: Currencies,
    pub account_column: Option<String>,
    /// All files give the time of day, which then tells rows apart.
    pub has_times: bool,
    shown: ShownNotation,
    opener: Opener,
}

impl Folder {
    pub fn open(source: &Source, pool: &WorkerPool) -> Result<Folder> {
        let options = &source.reading.folder;
        let listing = reading::list(&source.path)?;
        let entries = entries_of(&source.path, &listing)?;
        check_corrected_files_exist(source, &entries)?;
        let opener = Opener::default();
        let Previews {
            with_rows,
            mut previews,
            unread,
            not_read,
        } = preview_statements(&entries, &opener, &source.reading, pool)?;
        check_zip_has_statements(source, &previews)?;
        if previews.is_empty() {
            return Err(Error::file(
                source.path.display(),
                "holds no statements: no bank file, CSV file or workbook with any rows",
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
            not_read,
            opener,
            columns,
            currencies: Currencies::of(currencies.copied().collect()),
            has_times: previews.iter().all(|file| file.has_times),
            account_column: account_column(&previews, options),
            shown: ShownNotation::of(previews.iter()),
        };
        let accounts = accounts_of_files(&previews, options);
        let stated = stated_accounts(
            &previews,
            &accounts,
            folder.account_column.as_deref(),
            options,
        );
        let shown_by_style = notations_by_style(&previews);
        let files = with_rows.into_iter().zip(previews);
        for ((entry, preview), (account, stated)) in files.zip(accounts.into_iter().zip(stated)) {
            let of_style = shown_by_style
                .iter()
                .find(|(style, _)| *style == preview.style);
            folder.files.push(File {
                shown: of_style.map_or(folder.shown, |(_, shown)| *shown),
                layout: preview.layout,
                naming: preview.naming,
                entry,
                account,
                stated,
                open_end: preview.statement.and_then(|statement| statement.open_end),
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
        &self.files[file].entry.listed.name
    }

    /// Returns the position of the statement that has this path within the folder.
    pub fn find_file(&self, name: &str) -> Option<usize> {
        self.files
            .binary_search_by(|file| file.entry.listed.name.as_str().cmp(name))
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
        let changed = || Error::file_fault(&file.entry.listed.name, FileFault::Changed);
        let mut table = self
            .opener
            .open(&file.entry, &reading, pool)?
            .ok_or_else(changed)?;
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
    Source::new(path).with_reading(reading)
}

/// Fails for a zip of several tables that are no statements, since one of them has to be picked.
fn check_zip_has_statements(source: &Source, previews: &[FilePreview]) -> Result<()> {
    let is_statement =
        |file: &FilePreview| file.layout.date.is_some() && file.layout.amount.is_some();
    if !previews.is_empty() && previews.iter().all(is_statement) {
        return Ok(());
    }
    let tables = reading::tables_in_zip(&source.path).into_iter();
    let files: Vec<_> = tables.map(|table| table.name).collect();
    if files.len() > 1 {
        return Err(Error::file_fault(
            source.name(),
            FileFault::SeveralFiles { files },
        ));
    }
    Ok(())
}

fn check_corrected_files_exist(source: &Source, entries: &[Entry]) -> Result<()> {
    for name in source.reading.folder.files.keys() {
        let is_listed = entries.iter().any(|entry| entry.listed.name == *name);
        // A saved job must still run once it has archived a file that it corrects.
        let is_archived = || reading::has_file(&source.path.join(ARCHIVE), name);
        if !is_listed && !source.path.join(name).exists() && !is_archived() {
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
    with_rows: Vec<Entry>,
    /// One for each file with rows.
    previews: Vec<FilePreview>,
    unread: Vec<String>,
    not_read: Vec<String>,
}

/// What the first look at one file has found.
enum Look {
    Statement(Box<FilePreview>),
    /// It may be a statement, but no table was found in it.
    Unread,
    Other,
}

fn preview_statements(
    entries: &[Entry],
    opener: &Opener,
    reading: &Reading,
    pool: &WorkerPool,
) -> Result<Previews> {
    pool.control
        .begin("Opening the statements", entries.len() as u64, 0.0..0.3);
    let looks = pool.map(entries.iter(), |entry| {
        let look = look_at(entry, opener, reading, pool);
        pool.control.advance(1);
        if !entry.is_data_file() {
            return look;
        }
        match look {
            Ok(Look::Statement(file)) if file.layout.date.is_some() => Ok(Look::Statement(file)),
            // A damaged file may have been a statement, but a sound one without a table is none.
            Err(Error::Line { .. }) => Ok(Look::Unread),
            Ok(_) | Err(Error::File { .. }) => Ok(Look::Other),
            Err(error) => Err(error),
        }
    })?;
    let has_amounts =
        |look: &Look| matches!(look, Look::Statement(file) if file.layout.amount.is_some());
    let needs_amounts = looks.iter().any(has_amounts);
    let mut found = Previews::default();
    for (entry, look) in entries.iter().zip(looks) {
        let is_stray = entry.is_data_file() && needs_amounts && !has_amounts(&look);
        match look {
            Look::Statement(preview) if !is_stray => {
                found.with_rows.push(entry.clone());
                found.previews.push(*preview);
                continue;
            }
            Look::Unread => found.unread.push(entry.listed.name.clone()),
            _ => {}
        }
        found.not_read.push(entry.listed.name.clone());
    }
    Ok(found)
}

fn look_at(entry: &Entry, opener: &Opener, reading: &Reading, pool: &WorkerPool) -> Result<Look> {
    let Some(mut table) = opener.open(entry, reading, pool)? else {
        return Ok(Look::Other);
    };
    table.examine_all_rows_alone(pool)?;
    // A header without rows is the whole statement of a quiet month.
    let is_read = table.has_header() && table.columns.len() > 1 && table.concerns().is_empty();
    Ok(match FilePreview::of(&table, &reading.folder) {
        Some(preview) => Look::Statement(Box::new(preview)),
        None if is_read => Look::Other,
        None => Look::Unread,
    })
}
