//! Compares the rows that two or more sources have for each key.

mod cancel;
mod counts;
mod definition;
mod details;
mod doubts;
mod equality;
mod findings;
mod insight;
mod judge;
mod key_totals;
mod key_writer;
mod lines;
mod notes;
mod options;
mod pairs;
mod query;
mod report_rows;
mod run;
mod split_line;
mod summary;

use std::sync::Arc;

pub(crate) use details::{Details, changed_columns};
pub(crate) use insight::{Fix, Insight};
pub(crate) use notes::Notes;
pub use options::Compare;
pub(crate) use query::{Order, Query};
pub(crate) use run::compare;
pub(crate) use split_line::SplitLine;
pub use summary::{CompareSummary, KeyCounts, Status};

use crate::engine::Store;
use crate::schema::Schema;
use judge::Counts;

/// A finished comparison.
pub(crate) struct Comparison {
    pub schema: Schema,
    pub store: Arc<Store>,
    pub summary: CompareSummary,
    pub options: Compare,
    /// Whether a report has the keys that are equal. The window may keep them only to show them.
    reports_equal_keys: bool,
    /// The most cells that any kept row has beyond its source's columns.
    pub overflow: usize,
    counts: Counts,
}
