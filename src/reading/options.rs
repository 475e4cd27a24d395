//! What the user says about a source. Whatever is left out is worked out from the file.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::format::Delimiter;
use crate::reading::FolderReading;
use crate::value::{DateOrder, Decimal};

/// A file or pipe, and how to read it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// `-` is standard input. A name with `*` or `?` stands for the newest file that it matches.
    pub path: PathBuf,
    /// Corrections to the guessed reading.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reading: Reading,
}

impl Source {
    /// A source whose reading is worked out from the file.
    pub fn new(path: impl Into<PathBuf>) -> Source {
        Source {
            path: path.into(),
            ..Source::default()
        }
    }

    /// The file's name without its folder.
    pub fn name(&self) -> String {
        match self.path.file_name() {
            _ if self.is_standard_input() => "standard input".into(),
            Some(name) if !self.path.starts_with("/dev") => name.to_string_lossy().into_owned(),
            _ => self.path.display().to_string(),
        }
    }

    /// A name for each source, with as many folders as it takes to tell them apart.
    pub fn names(sources: &[Source]) -> Vec<String> {
        let tail = |path: &Path, parts: usize| {
            path.iter()
                .skip(path.iter().count().saturating_sub(parts))
                .collect::<PathBuf>()
        };
        let name = |source: &Source| {
            let clashes = |parts| {
                sources.iter().any(|other| {
                    other.path != source.path
                        && tail(&other.path, parts) == tail(&source.path, parts)
                })
            };
            match (1..).find(|parts| !clashes(*parts)) {
                Some(parts @ 2..) => tail(&source.path, parts).display().to_string(),
                _ => source.name(),
            }
        };
        sources.iter().map(name).collect()
    }

    pub(crate) fn is_standard_input(&self) -> bool {
        self.path == Path::new("-")
    }

    /// The ending in lower case, from before any `.gz` or `.zst`.
    pub(crate) fn ending(&self) -> String {
        let name = self.name().to_lowercase();
        let name = [".gz", ".zst"]
            .iter()
            .find_map(|packed| name.strip_suffix(packed))
            .unwrap_or(&name);
        name.rsplit_once('.')
            .map_or("", |(_, ending)| ending)
            .to_owned()
    }
}

/// Corrections to how a source is read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    /// What separates the cells.
    pub delimiter: Option<Delimiter>,
    /// A label from the Encoding Standard, such as `windows-1252`. A byte order mark overrules it.
    pub encoding: Option<String>,
    /// Where the column names are.
    pub header: Option<Header>,
    /// For amount columns that do not show their own decimal mark.
    pub decimal: Option<Decimal>,
    /// For date columns that do not show their own order.
    pub date_order: Option<DateOrder>,
    /// A workbook's sheet, by name or by position from 1.
    pub sheet: Option<String>,
    /// A dataset's entity type, if it has several.
    pub entity: Option<String>,
    /// Reverses the sign of the source's amount.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub flip_sign: bool,
    /// Reads totals and notes below the table as rows.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_footer: bool,
    /// For a pattern: the file before the newest.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub previous: bool,
    /// For a folder of statements. The other settings apply to each of its files.
    #[serde(skip_serializing_if = "is_default")]
    pub folder: FolderReading,
}

impl Reading {
    pub(crate) fn of_ids() -> Reading {
        Reading {
            delimiter: Some(Delimiter::None),
            encoding: Some("utf-8".into()),
            header: Some(Header::None),
            ..Reading::default()
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Where a source's column names are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "u64", into = "u64")]
pub enum Header {
    /// Every line is data. Saved as line 0.
    None,
    /// On this line, counted from 1. The lines above it are skipped.
    Line(u64),
}

impl From<u64> for Header {
    fn from(line: u64) -> Header {
        if line == 0 {
            Header::None
        } else {
            Header::Line(line)
        }
    }
}

impl From<Header> for u64 {
    fn from(header: Header) -> u64 {
        if let Header::Line(line) = header {
            line
        } else {
            0
        }
    }
}

impl FromStr for Header {
    type Err = Error;

    fn from_str(text: &str) -> Result<Header> {
        let line = if matches!(text, "none" | "no") {
            Ok(0)
        } else {
            text.parse::<u64>()
        };
        line.map(Header::from).map_err(|_| {
            Error::Setting(format!("\"{text}\" is neither a line number nor \"none\""))
        })
    }
}
