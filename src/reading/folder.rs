//! A folder of statements: what the user says about it, and which files it holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::packed::MANIFEST;
use crate::reading::Source;

/// Where overshadowed files are moved. It is not read.
pub const ARCHIVE: &str = "archive";
const MOST_FILES: usize = 200_000;
const MOST_DEPTH: usize = 8;

/// How a folder of statements is read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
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

/// What the user knows better than a statement's file does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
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

#[derive(Debug, Clone, PartialEq)]
pub struct Listed {
    /// Its path within the folder, with `/` between the parts.
    pub name: String,
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: SystemTime,
}

impl Listed {
    /// Whether its ending is that of a table.
    pub fn is_statement(&self) -> bool {
        matches!(
            Source::new(&self.path).ending().as_str(),
            "csv" | "tsv" | "txt" | "xlsx" | "xlsm" | "xls" | "ods"
        )
    }
}

impl Source {
    /// Whether it is a folder of statements, and not a file or a dataset.
    pub(crate) fn is_statements(&self) -> bool {
        self.path.is_dir() && !self.path.join(MANIFEST).exists()
    }
}

/// Every file below a folder by name, but for hidden ones, a spreadsheet's lock files and the archive.
pub fn list(folder: &Path) -> Result<Vec<Listed>> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.')
                || name.starts_with("~$")
                || name.eq_ignore_ascii_case(ARCHIVE))
    };
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder)
        .follow_links(true)
        .into_iter()
        .filter_entry(is_wanted)
    {
        let (metadata, entry) = entry
            .and_then(|entry| Ok((entry.metadata()?, entry)))
            .map_err(|error| {
                let path = error.path().unwrap_or(folder).to_owned();
                Error::io("read", &path)(error.into())
            })?;
        if files.len() == MOST_FILES || entry.depth() > MOST_DEPTH {
            return Err(Error::file(
                folder.display(),
                format!(
                    "has over {MOST_FILES} files or {MOST_DEPTH} levels, which is too many for a folder of statements"
                ),
            ));
        }
        if metadata.is_file() {
            let parts: Vec<_> = entry
                .path()
                .strip_prefix(folder)
                .unwrap_or(entry.path())
                .iter()
                .map(|part| part.to_string_lossy())
                .collect();
            files.push(Listed {
                name: parts.join("/"),
                path: entry.path().to_owned(),
                bytes: metadata.len(),
                modified: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
            });
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

pub fn has_changed(folder: &Path, listing: &[Listed]) -> bool {
    !list(folder).is_ok_and(|now| now == listing)
}
