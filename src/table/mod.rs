//! The typed table that every task consumes.

mod examine;
mod inspect;
pub mod open;
pub mod scan;
mod summary;

pub(crate) use examine::WholeFileEvidence;
pub use inspect::{ColumnReport, Inspection, Preview, PreviewLine};
pub(crate) use inspect::{inspect, preview};
pub(crate) use open::Table;
pub(crate) use scan::{LineCounts, Scan};
pub use scan::{SkipReason, Skipped};
pub use summary::SourceSummary;
