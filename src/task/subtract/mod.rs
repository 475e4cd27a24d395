//! What one source has and another lacks: the delete list.
//!
//! The first source is the index, the second what still exists, and an optional third what must
//! never be deleted.

mod annotated;
mod areas;
#[cfg(feature = "gui")]
pub(crate) mod browse;
mod decided;
mod definition;
mod evidence;
mod examples;
mod findings;
mod guards;
mod judge;
mod limit;
mod listing;
mod near_misses;
mod options;
mod pass;
mod report_rows;
mod respelled;
mod restore;
mod reviewed;
mod run;
mod screen;
mod spares;
mod subtractor;
mod summary;
mod survivor;
mod tail;
#[cfg(test)]
mod tests;
mod usual;

use std::sync::Arc;

pub use limit::DeleteLimit;
pub use options::Subtract;
#[cfg(test)]
pub(crate) use run::{Settings, subtract};
pub(crate) use spares::Spares;
pub use subtractor::{Difference, Subtractor};
pub use summary::{ListedSummary, ReviewedSummary, SubtractSummary};
pub(crate) use usual::EarlierLists;

use crate::engine::{Classes, Store, View};
use crate::error::Hold;
use crate::schema::{Request, Schema};
use crate::table::Table;
use areas::Breakdown;
use decided::Decided;

// The positions of a subtraction's sources. The last is optional.
const INDEX: usize = 0;
const STILL_EXISTS: usize = 1;
const NEVER_DELETE: usize = 2;

/// What becomes of a key that is not simply in both sources. It is the class of its group.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// It goes on the list.
    Delete,
    /// It nearly equals an entry that still exists, which the group's details hold.
    NearMiss,
    /// A person or the never-delete list has spared it. The group's details hold the note.
    Spared,
    /// In the listed column it has the ID of an entry that stays. The details hold a note too.
    SharesId,
    /// It is missing, but the reviewer has not seen it.
    Unreviewed,
    /// It still exists, and the index lacks it.
    Unindexed,
}

impl Verdict {
    fn classes(self) -> Classes {
        Classes::only(self as u8)
    }

    /// Returns the verdicts that count as spared, and have a note that says why.
    fn spared_classes() -> Classes {
        Verdict::Spared.classes().with(Verdict::SharesId.classes())
    }
}

/// How much more than the list is worked out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depth {
    /// Only the list, for a job that overrides the guards and records nothing of them.
    List,
    /// Enough to show that no guard trips. If that fails, an exact pass follows.
    Quick,
    /// The near misses, and what each host or folder loses.
    Exact,
    /// That, and the entries that the index lacks.
    Review,
}

/// A finished subtraction. Each group is a key, with one line for each entry to write.
pub(crate) struct Subtraction {
    pub schema: Schema,
    /// The same, with the key's cells as the index had them before its steps.
    spelling: Schema,
    pub store: Arc<Store>,
    pub summary: SubtractSummary,
    pub options: Subtract,
    /// The share that each host or folder loses. It is right from [`Depth::Exact`] on.
    breakdown: Breakdown,
    /// The index's header row, unless the index is a list.
    header: Option<Vec<u8>>,
    /// Each row of the index is one entry, with no cells to tell apart.
    is_list: bool,
    holds: Vec<Hold>,
    /// What a saved job is to remember once this list is written.
    later_lists: Option<EarlierLists>,
    /// The IDs of the listed column, if the job has one.
    listed_ids: Option<Arc<Store>>,
    decided: Decided,
    /// The sources and the request are kept to find the IDs that a release takes back.
    tables: Vec<Table>,
    request: Request,
}

impl Subtraction {
    /// Returns the groups that are to be deleted.
    fn deleted(&self) -> View {
        View::new(self.store.clone(), self.options.deleted_classes())
    }
}

impl Subtract {
    /// Returns the verdicts that put a key on the list.
    fn deleted_classes(&self) -> Classes {
        if self.keep_near_misses {
            Verdict::Delete.classes()
        } else {
            Verdict::Delete.classes().with(Verdict::NearMiss.classes())
        }
    }

    /// Returns the verdicts by which a missing key counts as live.
    fn live_classes(&self) -> Classes {
        if self.keep_near_misses {
            Verdict::Spared.classes().with(Verdict::NearMiss.classes())
        } else {
            Verdict::Spared.classes()
        }
    }
}
