//! What the user says about a source. Whatever is left out is worked out from the file.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::parts::MoreParts;
use crate::error::{Error, Result};
use crate::format::Delimiter;
use crate::options::{
    self, Choice, Declaration, Expected, Field, Form, RepeatedChoice, Rule, Value,
};
use crate::reading::{ConcernKind, FolderReading, Step};
use crate::value::words::grouped;
use crate::value::{DateOrder, Decimal};

/// A file or pipe, and how to read it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Source {
    /// `-` is standard input. A name with `*` or `?` stands for the newest file that it matches.
    pub path: PathBuf,
    /// Corrections to the guessed reading.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reading: Reading,
    /// What is done to its rows before the task sees them, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prepare: Vec<Step>,
}

impl Source {
    /// Returns a source whose reading is worked out from the file.
    pub fn new(path: impl Into<PathBuf>) -> Source {
        Source {
            path: path.into(),
            ..Source::default()
        }
    }

    /// Sets the corrections to the guessed reading.
    #[must_use]
    pub fn with_reading(mut self, reading: Reading) -> Source {
        self.reading = reading;
        self
    }

    /// Adds a step after those that it has.
    #[must_use]
    pub fn with_step(mut self, step: Step) -> Source {
        self.prepare.push(step);
        self
    }

    /// Returns the file's name without its folder, and says so if further parts follow it.
    pub fn name(&self) -> String {
        self.with_more_parts(self.file_name())
    }

    fn with_more_parts(&self, name: String) -> String {
        match self.reading.more_parts.len() {
            0 => name,
            more => format!("{name} and {} more", grouped(more as u64)),
        }
    }

    fn file_name(&self) -> String {
        if self.is_standard_input() {
            return "standard input".into();
        }
        match self.path.file_name() {
            // The last part of `/dev/fd/63` would tell nobody anything.
            Some(name) if !self.path.starts_with("/dev") => name.to_string_lossy().into_owned(),
            _ => self.path.display().to_string(),
        }
    }

    /// Returns a name for each source, with as many folders as it takes to tell them apart.
    pub fn names(sources: &[Source]) -> Vec<String> {
        sources
            .iter()
            .map(|source| source.name_among(sources))
            .collect()
    }

    fn name_among(&self, sources: &[Source]) -> String {
        let is_ambiguous = |parts: usize| {
            let own = last_parts(&self.path, parts);
            sources
                .iter()
                .any(|other| other.path != self.path && last_parts(&other.path, parts) == own)
        };
        let mut parts = 1;
        while is_ambiguous(parts) {
            parts += 1;
        }
        if parts == 1 {
            self.name()
        } else {
            self.with_more_parts(last_parts(&self.path, parts).display().to_string())
        }
    }

    /// Returns whether it can be read only once.
    pub(crate) fn is_pipe(&self) -> bool {
        let path = &self.path;
        self.is_standard_input() || (path.exists() && !path.is_file() && !path.is_dir())
    }

    pub(crate) fn is_standard_input(&self) -> bool {
        self.path == Path::new("-")
    }
}

fn last_parts(path: &Path, count: usize) -> PathBuf {
    let skipped = path.iter().count().saturating_sub(count);
    path.iter().skip(skipped).collect()
}

/// Corrections to how a source is read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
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
    /// Lines that are rows, whatever they look like. Each is given by its cells, with `|` between
    /// them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<String>,
    /// Lines that are to be skipped, given in the same way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_rows: Vec<String>,
    /// The kinds of concern that are only notes for this source.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accept: Vec<ConcernKind>,
    /// For a pattern: the file before the newest.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub previous: bool,
    /// The source is an export in parts: all files that fit its pattern, or that are in its folder
    /// or its zip.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub parts: bool,
    /// For a pattern: the newest file, even if the files look like the parts of one export.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub newest: bool,
    /// The files in which the table goes on. A relative path starts from the first file's folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub more_parts: Vec<String>,
    /// For a folder of statements. The other settings apply to each of its files.
    #[serde(skip_serializing_if = "is_default")]
    pub folder: FolderReading,
}

impl Reading {
    /// Sets what separates the cells.
    #[must_use]
    pub fn with_delimiter(mut self, delimiter: Delimiter) -> Reading {
        self.delimiter = Some(delimiter);
        self
    }

    /// Sets where the column names are.
    #[must_use]
    pub fn with_header(mut self, header: Header) -> Reading {
        self.header = Some(header);
        self
    }

    /// Sets the decimal mark of amounts that could have either.
    #[must_use]
    pub fn with_decimal(mut self, decimal: Decimal) -> Reading {
        self.decimal = Some(decimal);
        self
    }

    /// Sets the order of dates that could have several.
    #[must_use]
    pub fn with_date_order(mut self, order: DateOrder) -> Reading {
        self.date_order = Some(order);
        self
    }

    /// Sets a workbook's sheet, by name or by position from 1.
    #[must_use]
    pub fn with_sheet(mut self, sheet: impl Into<String>) -> Reading {
        self.sheet = Some(sheet.into());
        self
    }

    /// Makes concerns of this kind notes, which stand in the way of no all-clear.
    #[must_use]
    pub fn with_accepted(mut self, kind: ConcernKind) -> Reading {
        self.accept.push(kind);
        self
    }

    /// Declares the options that a command can give to one source by its number. A switch with a
    /// value name needs that number, and one without applies to all sources unless it has one.
    #[deny(unused_variables)]
    pub(crate) fn declare(&mut self) -> Vec<Declaration<'_>> {
        let Reading {
            delimiter,
            encoding,
            header,
            decimal,
            date_order,
            sheet,
            flip_sign,
            previous,
            parts,
            newest,
            more_parts,
            keep_footer,
            rows,
            not_rows,
            accept,
            // A command gives these to all sources that they suit: see `declare_dataset_entity`
            // and `FolderReading::declare`.
            entity: _,
            folder: _,
        } = self;
        vec![
            Declaration {
                flag: "delimiter",
                value_name: "MARK",
                help: "comma, semicolon, tab, bar, or none for a list",
                rule: Rule::Values("delimiter"),
                field: Box::new(Choice(delimiter)),
            },
            Declaration {
                flag: "encoding",
                value_name: "NAME",
                help: "Such as utf-8 or windows-1252",
                rule: Rule::Values("encoding"),
                field: Box::new(encoding),
            },
            Declaration {
                flag: "header",
                value_name: "LINE",
                help: "The line with the column names, or none",
                rule: Rule::Values("header line"),
                field: Box::new(header),
            },
            Declaration {
                flag: "decimal",
                value_name: "MARK",
                help: "point or comma, for amounts that could have either",
                rule: Rule::Values("decimal mark"),
                field: Box::new(Choice(decimal)),
            },
            Declaration {
                flag: "date-order",
                value_name: "ORDER",
                help: "dmy, mdy or ymd, for dates that could have several",
                rule: Rule::Values("date order"),
                field: Box::new(Choice(date_order)),
            },
            Declaration {
                flag: "sheet",
                value_name: "SHEET",
                help: "A workbook's sheet, a file in a zip, or an array in JSON",
                rule: Rule::Values("sheet"),
                field: Box::new(sheet),
            },
            Declaration {
                flag: "flip-sign",
                value_name: "SOURCE",
                help: "Reverse the sign of the amount in this source, counted from 1",
                rule: Rule::IfSet {
                    label: "sign",
                    words: "reversed",
                },
                field: Box::new(flip_sign),
            },
            Declaration {
                flag: "previous",
                value_name: "SOURCE",
                help: "Take the file before the newest for this source, whose name is a pattern",
                rule: Rule::IfSet {
                    label: "file",
                    words: "the one before the newest",
                },
                field: Box::new(previous),
            },
            Declaration {
                flag: "parts",
                value_name: "SOURCE",
                help: "Read all files of this source's pattern, folder or zip as one table",
                rule: Rule::IfSet {
                    label: "files",
                    words: "the parts of one export",
                },
                field: Box::new(parts),
            },
            Declaration {
                flag: "newest",
                value_name: "SOURCE",
                help: "Take the newest file for this source, though the files look like parts",
                rule: Rule::IfSet {
                    label: "file",
                    words: "only the newest",
                },
                field: Box::new(newest),
            },
            Declaration {
                flag: "part",
                value_name: "FILE",
                help: "A further part of a source, from the folder of its first, as in 2=b.csv",
                rule: Rule::Values("further parts"),
                field: Box::new(MoreParts(more_parts)),
            },
            Declaration {
                flag: "keep-footer",
                value_name: "",
                help: "Read totals and notes below the table as rows",
                rule: Rule::IfSet {
                    label: "totals and notes",
                    words: "read as rows",
                },
                field: Box::new(keep_footer),
            },
            Declaration {
                flag: "row",
                value_name: "CELLS",
                help: "Read the line with these cells as a row, as in \"Total|70.00\"",
                rule: Rule::Values("read as rows"),
                field: Box::new(rows),
            },
            Declaration {
                flag: "not-row",
                value_name: "CELLS",
                help: "Skip the line with these cells",
                rule: Rule::Values("not read as rows"),
                field: Box::new(not_rows),
            },
            Declaration {
                flag: "accept",
                value_name: "KIND",
                help: "Take concerns of this kind, such as gap, as notes",
                rule: Rule::Values("accepted concerns"),
                field: Box::new(RepeatedChoice(accept)),
            },
        ]
    }
}

/// Declares the entity type to read from those of these sources that are datasets.
pub(crate) fn declare_dataset_entity(sources: &mut [Source]) -> Declaration<'_> {
    Declaration {
        flag: "entity",
        value_name: "NAME",
        help: "The entity type to read from a source that is a dataset",
        rule: Rule::Values("Entity type"),
        field: Box::new(DatasetEntity(sources)),
    }
}

/// The entity type of the sources that are datasets.
pub(crate) struct DatasetEntity<'a>(pub &'a mut [Source]);

impl Field for DatasetEntity<'_> {
    fn form(&self) -> Form {
        Form::Single
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        let entity = options::text_of(value)?;
        for source in self.0.iter_mut() {
            if source.path.is_dir() && !source.is_statements() {
                source.reading.entity = Some(entity.to_owned());
            }
        }
        Ok(())
    }

    /// A command has one entity type for all its sources.
    fn values(&self) -> Vec<String> {
        let mut entities = self.in_words();
        entities.truncate(1);
        entities
    }

    fn in_words(&self) -> Vec<String> {
        let sources = self.0.iter();
        let mut entities: Vec<String> = sources
            .filter_map(|source| source.reading.entity.clone())
            .collect();
        entities.dedup();
        entities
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
        match line {
            0 => Header::None,
            _ => Header::Line(line),
        }
    }
}

impl From<Header> for u64 {
    fn from(header: Header) -> u64 {
        match header {
            Header::None => 0,
            Header::Line(line) => line,
        }
    }
}

impl FromStr for Header {
    type Err = Error;

    fn from_str(text: &str) -> Result<Header> {
        if matches!(text, "none" | "no") {
            return Ok(Header::None);
        }
        match text.parse::<u64>() {
            Ok(line) => Ok(Header::from(line)),
            Err(_) => Err(Error::Setting(format!(
                "\"{text}\" is neither a line number nor \"none\""
            ))),
        }
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Header::None => write!(f, "none"),
            Header::Line(line) => write!(f, "{line}"),
        }
    }
}

impl Value for Header {
    const EXPECTED: &'static str = "a line number, or none";
}
