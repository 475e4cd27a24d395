//! The figures of a subtraction.

use serde::Serialize;

use super::judge::Counts;
use crate::compare::SourceSummary;
use crate::schema::Schema;
use crate::source::Tally;
use crate::value::words::{grouped, percent};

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
    /// In the job's order.
    pub sources: Vec<SourceSummary>,
}

impl SubtractSummary {
    pub(super) fn new(schema: &Schema, read: impl Iterator<Item = Tally>, counts: Counts) -> SubtractSummary {
        let sources =
            schema.sides.iter().zip(read).map(|(side, tally)| SourceSummary::new(&side.name, tally)).collect();
        let Counts { result, deleted, kept, only_in_source } = counts;
        SubtractSummary { result, deleted, kept, only_in_source, sources }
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
