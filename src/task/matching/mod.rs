//! Matches a bank statement to a ledger that shares no key with it.
//!
//! Each stage sorts the rows that are still open by what its passes need to see together (the
//! reference, the amount, the day), so only one such group at a time has to fit in memory.

mod assign;
mod carry;
mod columns;
mod decisions;
mod definition;
mod fields;
mod findings;
mod item;
mod options;
mod pairs;
mod passes;
mod proof;
mod query;
mod read;
mod report_rows;
mod results;
mod run;
mod stages;
mod subsets;
mod summary;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use columns::MatchColumns;
pub(crate) use columns::Role;
pub(crate) use decisions::{Decisions, Note};
pub(crate) use item::Item;
pub(crate) use options::MOST_DAYS;
pub use options::{Match, Pass};
pub(crate) use query::Query;
pub(crate) use results::{Found, SIDES};
pub use summary::{AgeBand, MatchSide, MatchStatus, MatchSummary};

use crate::engine::Store;
use crate::reading::ValueCells;
use crate::schema::Schema;

/// A finished match.
pub(crate) struct Matching {
    pub schema: Schema,
    /// Each match, and each open item, is one group. What needs a look comes first.
    pub store: Arc<Store>,
    pub summary: MatchSummary,
    /// The decisions that this run has followed.
    pub decisions: Decisions,
    /// The most cells that any row has beyond its source's columns.
    pub overflow: usize,
    /// The cells that hold each value, by source and [`Role`].
    places: [[Option<ValueCells>; 5]; 2],
}
