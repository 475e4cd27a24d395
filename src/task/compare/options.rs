//! The options of a comparison.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::value::Amount;

/// How rows are compared. Columns go by name, or by position from 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Compare {
    /// The column to add up, for each key and each source.
    pub sum: Option<String>,
    /// Judges a key by its totals alone.
    pub by_total: bool,
    /// Columns that are not compared.
    pub ignore: Vec<String>,
    /// Columns that are compared as text, whatever they hold.
    pub text: Vec<String>,
    /// The largest difference to tolerate in a column: an amount, or a number of days.
    pub tolerance: BTreeMap<String, Amount>,
    /// Keeps the rows that cancel too.
    pub all: bool,
    /// Judges nothing, and keeps every row of every source, key by key.
    pub group: bool,
}

impl Compare {
    /// Drops every setting that names this column.
    pub(crate) fn forget_column(&mut self, name: &str) {
        self.ignore.retain(|column| column.trim() != name);
        self.text.retain(|column| column.trim() != name);
        self.tolerance.remove(name);
        if self.sum.as_deref() == Some(name) {
            self.sum = None;
        }
        if self.sum.is_none() {
            self.by_total = false;
        }
    }
}
