//! The figures of one source.

use serde::Serialize;

use super::{Concern, Preparation, Table};
use crate::reading::{SkipReason, Skipped};
use crate::value::words::counted;
use crate::value::{Amount, Totals, totals_fields};

/// Past this many, skipped lines are only counted.
const MOST_SKIPPED_LISTED: usize = 1000;
/// A sentence names this many stretches of skipped lines.
const MOST_STRETCHES_NAMED: usize = 4;

/// What was read from one source.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct SourceSummary {
    /// The file's name.
    pub name: String,
    /// The number of its data rows.
    pub rows: u64,
    /// The number of rows that did not cancel, and so are reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unmatched_rows: Option<u64>,
    /// The control total, taken as the rows were read.
    #[serde(flatten, serialize_with = "as_sum")]
    pub sum: Option<Totals>,
    /// The total of the reported rows.
    #[serde(flatten, serialize_with = "as_unmatched_sum")]
    pub unmatched_sum: Option<Totals>,
    /// The number of lines that are not rows.
    pub skipped_lines: u64,
    /// The first thousand of those lines.
    pub skipped: Vec<Skipped>,
    /// The account's balance before the first row, if the file gives it.
    pub opening_balance: Option<Amount>,
    /// Its balance after the last row, if the file gives it.
    pub closing_balance: Option<Amount>,
    /// What its steps have done. The rows that they drop count in none of the figures above.
    #[serde(flatten)]
    pub prepared: Preparation,
    /// What may make a result from this source incomplete, whether accepted or not.
    #[serde(skip)]
    pub concerns: Vec<Concern>,
}

totals_fields!(as_sum: "sum", as_unmatched_sum: "unmatched_sum");

impl SourceSummary {
    /// Starts the summary of a table of which nothing has been read yet.
    pub(super) fn of(table: &Table) -> SourceSummary {
        SourceSummary {
            name: table.name.clone(),
            concerns: table.concerns(),
            opening_balance: table.balances.opening,
            closing_balance: table.balances.closing,
            prepared: table
                .traces()
                .map(|traces| traces.figures.clone())
                .unwrap_or_default(),
            ..SourceSummary::default()
        }
    }

    /// Counts more skipped lines. Workers bring theirs in any order.
    pub(super) fn add_skipped(&mut self, skipped: &[Skipped]) {
        if skipped.is_empty() {
            return;
        }
        self.skipped_lines += skipped.len() as u64;
        self.skipped
            .extend(skipped.iter().take(MOST_SKIPPED_LISTED));
        self.skipped.sort();
        self.skipped.truncate(MOST_SKIPPED_LISTED);
    }

    /// Returns the figures in words, as in `a.csv: 12 rows; skipped line 1 (above the header)`.
    pub fn sentence(&self) -> String {
        let mut sentence = format!("{}: {}", self.name, counted(self.rows, "row"));
        if let Some(sum) = &self.sum {
            sentence += &format!(", total {sum}");
        }
        if let Some(dropped) = self.prepared.dropped_clause() {
            sentence += &format!("; {dropped}");
        }
        if let Some(skipped) = self.skipped_sentence() {
            sentence += &format!("; skipped {skipped}");
        }
        sentence
    }

    /// Names the skipped lines that were not empty, if there are any.
    pub(crate) fn skipped_sentence(&self) -> Option<String> {
        let mut lines = self.skipped.clone();
        lines.retain(|skipped| skipped.reason != SkipReason::Empty);
        if lines.is_empty() {
            return None;
        }
        let mut stretches = Vec::new();
        for stretch in lines
            .chunk_by(|a, b| a.reason == b.reason)
            .take(MOST_STRETCHES_NAMED)
        {
            let reason: &str = stretch[0].reason.into();
            stretches.push(match stretch {
                [first, last] => format!("lines {} and {} ({reason})", first.line, last.line),
                [first, .., last] if last.line - first.line < stretch.len() as u64 => {
                    format!("lines {} to {} ({reason})", first.line, last.line)
                }
                [first, .., last] => format!(
                    "{} lines from {} to {} ({reason})",
                    stretch.len(),
                    first.line,
                    last.line
                ),
                _ => format!("line {} ({reason})", stretch[0].line),
            });
        }
        Some(stretches.join(", "))
    }
}
