//! A folder of statements: what the user says about it, and which files it holds.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::error::{Error, Result};
use crate::format::{Archive, Member, ending_of, is_bank_format, is_enclosure};
use crate::options::{self, Declaration, Expected, Field, Form, Rule};
use crate::packed::MANIFEST;
use crate::reading::Source;

/// Where overshadowed files are moved. It is not read.
pub const ARCHIVE: &str = "archive";

// A folder beyond these limits was picked by mistake, as a home folder or a whole disk might be.
const MOST_FILES: usize = 200_000;
const MOST_DEPTH: usize = 8;

/// How a folder of statements is read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FolderReading {
    /// The first day to take.
    pub from: Option<Date>,
    /// The last day to take.
    pub to: Option<Date>,
    /// The column with each row's date, if it is not the one guessed.
    pub date_column: Option<String>,
    /// The column that tells accounts apart, or `none`.
    pub account_column: Option<String>,
    /// Takes only the rows of this account.
    pub only_account: Option<String>,
    /// By each file's path within the folder, with `/` between its parts.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, Correction>,
}

impl FolderReading {
    #[deny(unused_variables)]
    pub(crate) fn declare(&mut self) -> Vec<Declaration<'_>> {
        let FolderReading {
            date_column,
            account_column,
            only_account,
            // These are the filters of a command, which any source takes.
            from: _,
            to: _,
            // Each correction declares itself.
            files: _,
        } = self;
        vec![
            Declaration {
                flag: "date-column",
                value_name: "COL",
                help: "The column with each row's date",
                rule: Rule::Values("date column"),
                field: Box::new(date_column),
            },
            Declaration {
                flag: "account-column",
                value_name: "COL",
                help: "The column that tells accounts apart, or none",
                rule: Rule::Values("account column"),
                field: Box::new(account_column),
            },
            Declaration {
                flag: "only-account",
                value_name: "NAME",
                help: "Take only this account",
                rule: Rule::Values("only the account"),
                field: Box::new(only_account),
            },
        ]
    }
}

/// What the user knows better than a statement's file does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Correction {
    /// The first day that it covers.
    pub from: Option<Date>,
    /// The last day that it covers.
    pub to: Option<Date>,
    /// Its account.
    pub account: Option<String>,
    /// The files that it is a newer version of, whatever their times say.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<String>,
}

impl Correction {
    /// Declares the options that a command gives to one file, as `FILE=VALUE`.
    #[deny(unused_variables)]
    pub(crate) fn declare(&mut self) -> Vec<Declaration<'_>> {
        let Correction {
            replaces,
            account,
            from,
            to,
        } = self;
        vec![
            Declaration {
                flag: "replaces",
                value_name: "NEW=OLD",
                help: "Say that one file is a newer version of another",
                rule: Rule::Values("replaces"),
                field: Box::new(replaces),
            },
            Declaration {
                flag: "account",
                value_name: "FILE=NAME",
                help: "Say which account a file is of",
                rule: Rule::Values("is of the account"),
                field: Box::new(account),
            },
            Declaration {
                flag: "period",
                value_name: "FILE=FROM..TO",
                help: "Say which days a file covers; either end may be left out",
                rule: Rule::Values("covers"),
                field: Box::new(Period { from, to }),
            },
        ]
    }
}

/// Two days as `FROM..TO`, either of which may be left out.
struct Period<'a> {
    from: &'a mut Option<Date>,
    to: &'a mut Option<Date>,
}

impl Field for Period<'_> {
    fn form(&self) -> Form {
        Form::Single
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        let Some((from, to)) = options::text_of(value)?.split_once("..") else {
            return Err(Expected("a period such as 2026-01-01..2026-01-31".into()));
        };
        *self.from = optional_day(from)?;
        *self.to = optional_day(to)?;
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        match (*self.from, *self.to) {
            (Some(from), Some(to)) => vec![format!("{from}..{to}")],
            (Some(from), None) => vec![format!("{from}..")],
            (None, Some(to)) => vec![format!("..{to}")],
            (None, None) => Vec::new(),
        }
    }
}

fn optional_day(text: &str) -> Result<Option<Date>, Expected> {
    if text.is_empty() {
        return Ok(None);
    }
    Ok(Some(options::parse(text)?))
}

/// The ending of the log beside a job, which may be kept among the statements.
pub const LOG_ENDING: &str = "log.jsonl";

/// A file below a folder of statements.
#[derive(Debug, Clone, PartialEq)]
pub struct Listed {
    /// Its path within the folder, with `/` between the parts.
    pub name: String,
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: SystemTime,
}

impl Listed {
    /// Returns whether it may hold statements, by its ending or else by its content.
    pub fn is_statement(&self) -> bool {
        Listed::is_table_name(&self.path)
            || (!is_enclosure(&self.name) && is_bank_format(&self.path))
    }

    /// Returns whether a name's ending is that of a table, or of a zip.
    pub fn is_table_name(path: &Path) -> bool {
        const ENDINGS: [&str; 8] = ["csv", "tsv", "txt", "xlsx", "xlsm", "xls", "ods", "zip"];
        ENDINGS.contains(&ending_of(path).as_str()) || Listed::is_data_name(path)
    }

    /// Returns whether a name's ending is that of JSON or Parquet.
    pub fn is_data_name(path: &Path) -> bool {
        matches!(
            ending_of(path).as_str(),
            "json" | "jsonl" | "ndjson" | "parquet"
        )
    }
}

impl Source {
    /// Returns whether it is merged as a folder of statements. So is a zip of several files, and a
    /// bank's file of which only some days or one account are wanted.
    pub(crate) fn is_statements(&self) -> bool {
        if self.is_in_parts() {
            return false;
        }
        if self.path.is_dir() {
            return !self.path.join(MANIFEST).exists();
        }
        let tables = tables_in_zip(&self.path);
        let sheet = self.reading.sheet.as_deref();
        let is_picked = |table: &Member| sheet.is_some_and(|name| table.is_named(name));
        if tables.len() > 1 {
            return !tables.iter().any(is_picked);
        }
        self.reading.folder != FolderReading::default() && self.can_be_merged()
    }

    /// Returns whether it is a folder of statements, a zip or a file in a bank's format.
    pub(crate) fn can_be_merged(&self) -> bool {
        if self.path.is_dir() {
            return self.is_statements();
        }
        !tables_in_zip(&self.path).is_empty() || is_bank_format(&self.path)
    }

    /// Returns the files that change when it does, each with its name within the source. A folder
    /// that cannot be listed has none.
    pub(crate) fn files(&self) -> Vec<(String, PathBuf)> {
        if !self.path.is_dir() {
            return self.files_of_parts();
        }
        // A dataset's manifest is written last, and names the checksum of every set.
        if !self.is_statements() {
            return vec![(MANIFEST.to_owned(), self.path.join(MANIFEST))];
        }
        let listing = list(&self.path).unwrap_or_default().into_iter();
        let statements = listing.filter(Listed::is_statement);
        statements.map(|file| (file.name, file.path)).collect()
    }
}

/// Returns the files with tables in a zip. Anything else has none, and so has a damaged zip.
pub fn tables_in_zip(path: &Path) -> Vec<Member> {
    let archive = Archive::at(path, "").ok().flatten();
    let tables = archive.and_then(|archive| archive.tables().ok());
    tables.unwrap_or_default()
}

/// Returns the zip that a name within a folder leads into, and the name within that zip.
pub fn zip_around(folder: &Path, name: &str) -> Option<(PathBuf, String)> {
    let path = folder.join(name);
    let zip = path.ancestors().skip(1).find(|outer| outer.is_file())?;
    Some((zip.to_owned(), name_within(zip, &path)))
}

/// Returns whether a folder or one of its zips has a file of this name.
pub fn has_file(folder: &Path, name: &str) -> bool {
    let is_in_zip = |(zip, inner): (PathBuf, String)| {
        tables_in_zip(&zip).iter().any(|table| table.name == inner)
    };
    folder.join(name).exists() || zip_around(folder, name).is_some_and(is_in_zip)
}

/// Lists every file below a folder, in order of name. A file in place of the folder lists itself.
pub fn list(folder: &Path) -> Result<Vec<Listed>> {
    let walk = WalkDir::new(folder).follow_links(true).into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !is_passed_over(entry)) {
        let entry = entry.map_err(|error| walk_failure(error, folder))?;
        let metadata = entry
            .metadata()
            .map_err(|error| walk_failure(error, folder))?;
        if files.len() == MOST_FILES || entry.depth() > MOST_DEPTH {
            let reason = format!(
                "has over {MOST_FILES} files or {MOST_DEPTH} levels, \
                 which is too many for a folder of statements"
            );
            return Err(Error::file(folder.display(), reason));
        }
        if metadata.is_file() {
            files.push(Listed {
                name: name_within(folder, entry.path()),
                path: entry.path().to_owned(),
                bytes: metadata.len(),
                modified: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
            });
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

/// Returns whether an entry is hidden, a spreadsheet's lock file, a log or the archive. The folder
/// that the user chose is read whatever its name.
fn is_passed_over(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_hidden = name.starts_with('.') || name.starts_with("~$");
    let is_ours = name.eq_ignore_ascii_case(ARCHIVE) || name.ends_with(LOG_ENDING);
    entry.depth() > 0 && (is_hidden || is_ours)
}

fn walk_failure(error: walkdir::Error, folder: &Path) -> Error {
    let path = error.path().unwrap_or(folder).to_owned();
    Error::io("read", &path)(error.into())
}

fn name_within(folder: &Path, file: &Path) -> String {
    let above = if file == folder {
        file.parent()
    } else {
        Some(folder)
    };
    let relative = above
        .and_then(|above| file.strip_prefix(above).ok())
        .unwrap_or(file);
    let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}

/// Returns whether a folder's files are no longer those of `listing`, or cannot be listed.
#[cfg(feature = "gui")]
pub fn has_changed(folder: &Path, listing: &[Listed]) -> bool {
    !list(folder).is_ok_and(|now| now == listing)
}
