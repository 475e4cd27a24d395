//! What the policy for doubtful notations needs to know about a comparison.

use super::Comparison;
use crate::schema::doubt::{Figures, Trials, Use, UsedColumn};

impl Comparison {
    /// Plans the runs that test its guessed notations.
    pub(super) fn trials(&self) -> Trials<'_> {
        let schema = &self.schema;
        let all_have_unmatched_rows = self
            .summary
            .sources
            .iter()
            .all(|source| source.unmatched_rows > Some(0));
        let mut used = Vec::new();
        for position in schema.used_columns() {
            let is_key = schema.key.contains(&position);
            let is_measured =
                schema.sum == Some(position) || schema.columns[position].tolerance.is_some();
            // Rows that are only grouped are never compared.
            if self.options.group && !is_key && !is_measured {
                continue;
            }
            used.push(UsedColumn {
                position,
                how: if is_measured {
                    Use::Measured
                } else {
                    Use::Compared
                },
                may_explain_differences: self.counts.changed[position] > 0
                    || (is_key && all_have_unmatched_rows)
                    || (self.options.rolls_forward() && self.summary.keys.differing() > 0),
            });
        }
        Trials::plan(schema, &used)
    }

    /// Counts the rows that did not cancel, and the cells that differ in them.
    fn disagreements(&self) -> u64 {
        let rows: u64 = self
            .summary
            .sources
            .iter()
            .filter_map(|source| source.unmatched_rows)
            .sum();
        rows + self.counts.changed.iter().sum::<u64>()
    }
}

impl Figures for Comparison {
    fn differ_from(&self, other: &Comparison) -> bool {
        self.summary.keys != other.summary.keys
            || self.summary.sources != other.summary.sources
            || self.counts.changed != other.counts.changed
    }

    fn agree_better_than(&self, other: &Comparison) -> bool {
        self.summary.keys.equal > other.summary.keys.equal
            || self.disagreements() < other.disagreements()
    }
}
