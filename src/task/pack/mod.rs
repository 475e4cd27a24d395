//! Reads a list, or one column of a table, to write it as a packed set.

mod definition;
mod findings;
mod run;

use std::sync::Arc;

use serde::Serialize;

use crate::publish::Ids;
use crate::table::SourceSummary;
use crate::value::words::counted;

/// The task of packing a list. It has no options of its own.
#[derive(Default)]
pub(crate) struct Pack;

/// A list that has been read.
pub(crate) struct Packing {
    ids: Arc<Ids>,
    summary: PackSummary,
}

/// The figures of packing a list.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PackSummary {
    /// The distinct IDs in the list.
    pub result: u64,
    /// The one source.
    pub sources: Vec<SourceSummary>,
}

impl PackSummary {
    /// Returns the result in one sentence, such as `Packed 1,000 IDs`.
    pub fn headline(&self) -> String {
        format!("Packed {}", counted(self.result, "ID"))
    }
}
