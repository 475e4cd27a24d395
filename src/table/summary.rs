//! The figures of one source.

use serde::Serialize;

use crate::table::{LineCounts, SkipReason, Skipped};
use crate::value::words::counted;
use crate::value::{Totals, totals_fields};

/// What was read from one source.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct SourceSummary {
    /// The file's name.
    pub name: String,
    /// Its data rows.
    pub rows: u64,
    /// Those that are reported, as they did not cancel.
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
    /// The first thousand of them.
    pub skipped: Vec<Skipped>,
}

impl SourceSummary {
    pub(crate) fn new(name: &str, tally: LineCounts) -> SourceSummary {
        SourceSummary {
            name: name.to_owned(),
            rows: tally.rows,
            skipped_lines: tally.skipped_count,
            skipped: tally.skipped,
            ..SourceSummary::default()
        }
    }

    /// As `a.csv: 12 rows; skipped line 1 (above the header)`.
    pub fn sentence(&self) -> String {
        let mut text = format!("{}: {}", self.name, counted(self.rows, "row"));
        if let Some(sum) = &self.sum {
            text += &format!(", total {sum}");
        }
        text + &self
            .skipped_sentence()
            .map_or(String::new(), |skipped| format!("; skipped {skipped}"))
    }

    /// The lines that were skipped and were not empty.
    pub(crate) fn skipped_sentence(&self) -> Option<String> {
        let telling = self
            .skipped
            .iter()
            .filter(|skipped| skipped.reason != SkipReason::Empty)
            .collect::<Vec<_>>();
        let runs = telling
            .chunk_by(|a, b| a.reason == b.reason)
            .take(4)
            .map(|run| match run {
                [first, .., last] => format!(
                    "lines {} to {} ({})",
                    first.line,
                    last.line,
                    <&str>::from(first.reason)
                ),
                _ => format!("line {} ({})", run[0].line, <&str>::from(run[0].reason)),
            });
        let runs: Vec<_> = runs.collect();
        (!runs.is_empty()).then(|| runs.join(", "))
    }
}

totals_fields!(as_sum: "sum", as_unmatched_sum: "unmatched_sum");
