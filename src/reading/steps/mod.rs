//! The steps by which the user prepares a source. [`crate::prepare`] carries them out.

mod conditions;
mod filter;
#[cfg(feature = "gui")]
mod kinds;
mod words;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use conditions::Condition;
#[cfg(feature = "gui")]
pub(crate) use conditions::ShortForm;
pub use filter::Filter;
#[cfg(feature = "gui")]
pub(crate) use kinds::StepKind;

use super::Source;
use crate::value::Amount;
use crate::value::text::fold_name;

/// One thing that is done to each row of a source, before its task sees it.
///
/// A step with `into` writes to that column, which is added if the source lacks it. Without, it
/// changes its own column, or the first of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Step {
    /// Drops the rows that do not pass.
    KeepRows(Filter),
    /// Drops the rows that pass.
    DropRows(Filter),
    /// Gives each blank cell the last one above it that is not blank.
    FillDown {
        /// The column.
        column: String,
        /// Where the result goes.
        into: Option<String>,
    },
    /// Makes a cell longer at its start. A blank stays blank.
    Pad {
        /// The column.
        column: String,
        /// The least number of characters.
        width: u8,
        /// What is put in front.
        #[serde(default = "zero")]
        with: char,
        /// Where the result goes.
        into: Option<String>,
    },
    /// Makes one cell of several.
    Join {
        /// The columns, in order.
        columns: Vec<String>,
        /// What stands between any two.
        #[serde(default)]
        with: String,
        /// Where the result goes.
        into: Option<String>,
    },
    /// Takes a part of a cell. One that lacks the part is counted. It stays as it is, or gives a
    /// blank in another column.
    Extract(Extract),
    /// Replaces each occurrence of a text or a pattern.
    Replace {
        /// The column.
        column: String,
        /// The text to find, as it is written.
        text: Option<String>,
        /// Or else a regular expression, whose groups `with` can name as `$1`.
        pattern: Option<String>,
        /// What takes its place.
        #[serde(default)]
        with: String,
        /// Where the result goes.
        into: Option<String>,
    },
    /// Decodes `%20` and the like, and takes `+` for a space.
    DecodeUrl {
        /// The column.
        column: String,
        /// Where the result goes.
        into: Option<String>,
    },
    /// Replaces a code by what a table has for it. One that the table lacks stays, and is counted.
    Translate {
        /// The column.
        column: String,
        /// A file with the codes in its first column, and what they become in its second.
        #[serde(default, skip_serializing_if = "is_unnamed")]
        table: PathBuf,
        /// Or else the codes themselves, each with what it becomes.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        codes: BTreeMap<String, String>,
        /// Where the result goes.
        into: Option<String>,
    },
    /// Multiplies an amount, exactly.
    Multiply {
        /// The column.
        column: String,
        /// The factor, such as `0.01` for cents.
        #[serde(deserialize_with = "filter::number")]
        by: Amount,
        /// Where the result goes.
        into: Option<String>,
    },
    /// Adds up amounts. A blank counts as zero, unless all are blank.
    Add {
        /// The columns that are added.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        plus: Vec<String>,
        /// The columns that are taken off.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        minus: Vec<String>,
        /// Where the result goes.
        into: Option<String>,
    },
}

fn is_unnamed(path: &Path) -> bool {
    path.as_os_str().is_empty()
}

fn zero() -> char {
    '0'
}

/// Which part of a cell to take. Exactly one way to find it must be given.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Extract {
    /// The column.
    pub column: String,
    /// This many characters from its start.
    pub first: Option<usize>,
    /// This many from its end.
    pub last: Option<usize>,
    /// What stands before the first occurrence of this, or all if there is none.
    pub before: Option<String>,
    /// What stands after the first occurrence of this.
    pub after: Option<String>,
    /// What the first group of this regular expression finds, or all of it if it has no group.
    pub pattern: Option<String>,
    /// Where the result goes.
    pub into: Option<String>,
}

impl Step {
    /// Lists the columns that it reads. A filter on the source's date names none.
    pub fn columns(&self) -> Vec<&str> {
        match self {
            Step::KeepRows(filter) | Step::DropRows(filter) => {
                filter.column.as_deref().into_iter().collect()
            }
            Step::FillDown { column, .. }
            | Step::Pad { column, .. }
            | Step::Extract(Extract { column, .. })
            | Step::Replace { column, .. }
            | Step::DecodeUrl { column, .. }
            | Step::Translate { column, .. }
            | Step::Multiply { column, .. } => vec![column],
            Step::Join { columns, .. } => columns.iter().map(String::as_str).collect(),
            Step::Add { plus, minus, .. } => plus.iter().chain(minus).map(String::as_str).collect(),
        }
    }

    /// Returns the column that it is told to write to.
    pub fn target(&self) -> Option<&str> {
        match self {
            Step::KeepRows(_) | Step::DropRows(_) => None,
            Step::FillDown { into, .. }
            | Step::Pad { into, .. }
            | Step::Join { into, .. }
            | Step::Extract(Extract { into, .. })
            | Step::Replace { into, .. }
            | Step::DecodeUrl { into, .. }
            | Step::Translate { into, .. }
            | Step::Multiply { into, .. }
            | Step::Add { into, .. } => into.as_deref().filter(|name| !name.trim().is_empty()),
        }
    }

    /// Returns its setting for that column, which a filter lacks.
    #[cfg(feature = "gui")]
    pub(crate) fn target_mut(&mut self) -> Option<&mut Option<String>> {
        match self {
            Step::KeepRows(_) | Step::DropRows(_) => None,
            Step::FillDown { into, .. }
            | Step::Pad { into, .. }
            | Step::Join { into, .. }
            | Step::Extract(Extract { into, .. })
            | Step::Replace { into, .. }
            | Step::DecodeUrl { into, .. }
            | Step::Translate { into, .. }
            | Step::Multiply { into, .. }
            | Step::Add { into, .. } => Some(into),
        }
    }

    /// Returns whether it keeps or drops rows, and changes no cell.
    pub fn is_filter(&self) -> bool {
        matches!(self, Step::KeepRows(_) | Step::DropRows(_))
    }

    /// Returns the file that it reads, if there is one.
    pub(crate) fn input(&self) -> Option<&PathBuf> {
        match self {
            Step::Translate { table, .. } if !is_unnamed(table) => Some(table),
            _ => None,
        }
    }

    pub(crate) fn input_mut(&mut self) -> Option<&mut PathBuf> {
        match self {
            Step::Translate { table, .. } if !is_unnamed(table) => Some(table),
            _ => None,
        }
    }
}

impl Source {
    /// Returns the columns that its file must have for the steps to yield the `wanted` ones.
    pub(crate) fn columns_behind(&self, mut wanted: Vec<String>) -> Vec<String> {
        for step in self.prepare.iter().rev() {
            if let Some(target) = step.target() {
                wanted.retain(|name| fold_name(name) != fold_name(target));
            }
            for column in step.columns() {
                if !wanted.iter().any(|name| name == column) {
                    wanted.push(column.to_owned());
                }
            }
        }
        wanted
    }
}
