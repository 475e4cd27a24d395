//! The figures of a subtraction.

use serde::Serialize;

use super::STILL_EXISTS;
use crate::table::SourceSummary;
use crate::task::Figures;
use crate::value::words::{first_few, grouped, percent};

/// The figures of a subtraction. The first source is the index, and the second what still exists.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SubtractSummary {
    /// The entries or rows in the result.
    pub result: u64,
    /// The index's distinct keys that are in the result.
    pub deleted: u64,
    /// The index's distinct keys that are not.
    pub kept: u64,
    /// The distinct keys that the index lacks.
    pub only_in_source: u64,
    /// The keys that a looser rule would keep, where that was looked into.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub near_misses: Option<u64>,
    /// The kept keys that were spared by hand, or are on the never-delete list.
    pub spared: u64,
    /// The entries that were spared by hand but are not on the list, as a mistyped one is not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needlessly_spared: Vec<String>,
    /// What was read from each source, in the job's order.
    pub sources: Vec<SourceSummary>,
}

impl SubtractSummary {
    /// Returns a line such as `Delete 5 of 10,000 (0.1%), keep 9,995; 2 only in source.txt`.
    pub fn headline(&self) -> String {
        format!(
            "Delete {} of {} ({}), keep {}; {} only in {}",
            grouped(self.deleted),
            grouped(self.keys_in_index()),
            percent(self.deleted, self.keys_in_index()),
            grouped(self.kept),
            grouped(self.only_in_source),
            self.sources[STILL_EXISTS].name
        )
    }

    pub(super) fn keys_in_index(&self) -> u64 {
        self.deleted + self.kept
    }
}

impl Figures for SubtractSummary {
    fn headline(&self) -> String {
        SubtractSummary::headline(self)
    }

    fn sources(&self) -> Vec<&SourceSummary> {
        self.sources.iter().collect()
    }

    fn main_figure(&self) -> u64 {
        self.deleted
    }

    fn remarks(&self) -> Vec<String> {
        let entries = &self.needlessly_spared;
        if entries.is_empty() {
            return Vec::new();
        }
        let named = first_few(entries, entries.len() as u64);
        vec![format!("Spared, but not on the list: {named}.")]
    }

    #[cfg(feature = "gui")]
    fn has_warnings(&self) -> bool {
        !self.needlessly_spared.is_empty()
    }
}
