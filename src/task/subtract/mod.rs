//! What one source has and another lacks: the delete list.
//!
//! The first source is the index, the second what still exists, and an optional third what must
//! never be deleted.

mod areas;
#[cfg(feature = "gui")]
pub(crate) mod browse;
mod definition;
mod findings;
mod guards;
mod judge;
mod options;
mod report_rows;
mod restore;
mod run;
mod subtractor;
mod summary;
mod survivor;

use std::sync::Arc;

pub use options::Subtract;
pub(crate) use run::subtract;
pub use subtractor::{Difference, Subtractor};
pub use summary::SubtractSummary;

use crate::engine::{Classes, Store, View};
use crate::schema::{Request, Schema};
use crate::table::Table;
use areas::Breakdown;

// The positions of a subtraction's sources.
const INDEX: usize = 0;
const STILL_EXISTS: usize = 1;

/// What becomes of a key that only the index has. It is the class of its group.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// It goes on the list.
    Delete,
    /// It nearly equals an entry that still exists, which the group's details hold.
    NearMiss,
    /// The user has spared it. The group's details hold the note.
    Spared,
}

/// How much more than the list is worked out.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Depth {
    /// Only the list.
    List,
    /// The share that each host or folder loses.
    Areas,
    /// That, and the near misses.
    Review,
}

/// A finished subtraction. Each group is a key, with one line for each entry to write.
pub(crate) struct Subtraction {
    pub schema: Schema,
    pub store: Arc<Store>,
    pub summary: SubtractSummary,
    /// The share that each host or folder loses, from [`Depth::Areas`] on.
    pub breakdown: Option<Breakdown>,
    /// The index's header row, unless the index is a list.
    pub header: Option<Vec<u8>>,
    /// Each row of the index is one entry, with no cells to tell apart.
    pub is_list: bool,
    pub options: Subtract,
    /// The sources and the request are kept for a second pass, which the guards may need.
    tables: Vec<Table>,
    request: Request,
}

impl Subtraction {
    /// Returns the groups that are to be deleted.
    fn deleted(&self) -> View {
        let mut classes = Classes::only(Verdict::Delete as u8);
        if !self.options.keep_near_misses {
            classes.0 |= Classes::only(Verdict::NearMiss as u8).0;
        }
        View::new(self.store.clone(), classes)
    }
}
