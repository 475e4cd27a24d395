//! The figures of a subtraction.

use serde::Serialize;

use super::areas::MOST_UNGUARDED;
use super::judge::Counts;

use crate::table::SourceSummary;
use crate::value::words::{counted, first_few, grouped, percent};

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
    /// In the job's order.
    pub sources: Vec<SourceSummary>,
}

impl SubtractSummary {
    pub(super) fn new(
        read: impl Iterator<Item = SourceSummary>,
        counts: Counts,
        loose: bool,
        needlessly_spared: Vec<String>,
    ) -> SubtractSummary {
        let sources = read.collect();
        let Counts {
            result,
            deleted,
            kept,
            only_in_source,
            near_misses,
            spared,
        } = counts;
        SubtractSummary {
            result,
            deleted,
            kept,
            only_in_source,
            near_misses: loose.then_some(near_misses),
            spared,
            needlessly_spared,
            sources,
        }
    }

    /// The guards that the counts alone can trip.
    pub(super) fn holds(&self, strict: bool, each: bool) -> Vec<String> {
        let (index, source, all) = (&self.sources[0], &self.sources[1], self.deleted + self.kept);
        let basis = format!("and {} has {}", source.name, counted(source.rows, "entry"));
        // What is spared says nothing about whether the source is sound.
        if self.deleted > 0
            && self.kept == self.spared
            && (self.result == index.rows || source.rows == 0 || !each)
        {
            let but = if self.spared > 0 {
                " that is not spared"
            } else {
                ""
            };
            vec![format!(
                "it would delete everything in {}{but}, {basis}",
                index.name
            )]
        } else if strict && self.deleted > MOST_UNGUARDED && self.deleted * 10 > all {
            vec![format!(
                "it would delete {} of {}, {} of {}, {basis}",
                percent(self.deleted, all),
                index.name,
                grouped(self.deleted),
                counted(all, "entry")
            )]
        } else {
            Vec::new()
        }
    }

    pub(crate) fn warning(&self) -> Option<String> {
        let entries = Some(&self.needlessly_spared).filter(|entries| !entries.is_empty())?;
        Some(format!(
            "Spared, but not on the list: {}.",
            first_few(entries, entries.len() as u64)
        ))
    }

    /// As `Delete 5 of 10,000 (0.1%), keep 9,995; 2 only in source.txt`.
    pub fn headline(&self) -> String {
        let all = self.deleted + self.kept;
        let [deleted, kept, only] = [self.deleted, self.kept, self.only_in_source].map(grouped);
        format!(
            "Delete {deleted} of {} ({}), keep {kept}; {only} only in {}",
            grouped(all),
            percent(self.deleted, all),
            self.sources[1].name
        )
    }
}
