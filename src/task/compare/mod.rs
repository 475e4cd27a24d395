//! Compares the rows that two or more sources have for each key.

mod balances;
#[cfg(feature = "gui")]
pub(crate) mod browse;
mod cancel;
#[cfg(feature = "gui")]
pub(crate) mod choices;
mod counts;
mod cover;
mod definition;
mod details;
mod doubts;
mod equality;
mod findings;
mod fingerprint;
mod fix;
mod judge;
mod key_totals;
mod key_writer;
mod layout;
mod lines;
mod notes;
mod options;
mod pairs;
mod rank;
mod readable_rows;
mod report_rows;
pub(crate) mod roll_forward;
mod run;
mod set_tally;
mod spellings;
#[cfg(any(test, feature = "gui"))]
mod split_line;
mod status;
mod summary;
mod verdict;

use std::sync::Arc;

pub(crate) use details::{Details, changed_columns};
pub(crate) use fix::Fix;
pub(crate) use notes::Notes;
#[cfg(feature = "gui")]
pub(crate) use notes::ReviewProgress;
pub use options::Compare;
pub use roll_forward::RollForwardTotals;
pub(crate) use run::compare;
#[cfg(any(test, feature = "gui"))]
pub(crate) use split_line::SplitLine;
pub use status::{KeyCounts, Status};
pub use summary::CompareSummary;

use crate::engine::{Classes, Store, View};
use crate::schema::Schema;
use counts::Counts;
use fingerprint::KnownFingerprints;

/// A finished comparison.
pub(crate) struct Comparison {
    pub schema: Schema,
    /// One group for each key that was kept. Its class is its [`Status`].
    pub store: Arc<Store>,
    pub summary: CompareSummary,
    pub options: Compare,
    /// Whether a report has the keys that are equal. The window may keep them only to show them.
    reports_equal_keys: bool,
    /// The most cells that any kept row has beyond its source's columns.
    pub overflow: usize,
    counts: Counts,
    fingerprints: KnownFingerprints,
}

impl Comparison {
    /// Returns whether some source is known to have more rows than keys.
    pub fn has_repeated_keys(&self) -> bool {
        let keys = self.summary.keys;
        for (position, source) in self.summary.sources.iter().enumerate() {
            // With three sources or more, a later one may lack other keys besides these.
            let keys_lacked = if position == 0 {
                keys.only_right
            } else {
                keys.only_left
            };
            if source.rows > keys.total() - keys_lacked {
                return true;
            }
        }
        false
    }

    /// Returns the keys that belong in a report of the whole result.
    fn reported_keys(&self) -> View {
        let classes = if self.reports_equal_keys {
            Classes::ALL
        } else {
            Status::NOT_EQUAL
        };
        View::new(self.store.clone(), classes)
    }
}
