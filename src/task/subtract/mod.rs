//! What one source has and another lacks: the delete list.
//!
//! The first source is the index, the second what still exists, and an optional third what must
//! never be deleted.

mod areas;
mod definition;
mod findings;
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
use crate::error::{Result, SettingFault};
use crate::schema::{Request, Schema};
use crate::table::Table;
use crate::task::search::TextSearch;
use crate::workers::WorkerPool;
use areas::{Breakdown, areas_of};

// The positions of a subtraction's sources.
const INDEX: usize = 0;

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

impl Verdict {
    pub const ALL: [Verdict; 3] = [Verdict::Delete, Verdict::NearMiss, Verdict::Spared];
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
    pub breakdown: Option<Breakdown>,
    /// The first source's header as it stands in the file, unless that source is a list.
    pub header: Option<Vec<u8>>,
    pub is_list: bool,
    pub options: Subtract,
    /// The sources and the request are kept for a second pass, which the guards may need.
    tables: Vec<Table>,
    request: Request,
}

impl Subtraction {
    /// Returns the groups that are to be deleted.
    pub fn deleted(&self) -> View {
        let mut classes = Classes::only(Verdict::Delete as u8);
        if !self.options.keep_near_misses {
            classes.0 |= Classes::only(Verdict::NearMiss as u8).0;
        }
        View::new(self.store.clone(), classes)
    }

    /// Returns the reasons why the list must not be written unasked. `strict` adds the guards on
    /// the share that is deleted and on whole areas.
    pub fn holds(&self, strict: bool, pool: &WorkerPool) -> Result<Vec<String>> {
        let needs_areas = strict && self.summary.deleted > areas::MOST_UNGUARDED;
        if needs_areas && self.breakdown.is_none() {
            let with_areas = subtract(
                &self.tables,
                &self.request,
                &self.options,
                Depth::Areas,
                pool,
            )?;
            return Ok(with_areas.known_holds(strict));
        }
        Ok(self.known_holds(strict))
    }

    /// Returns the reasons that are known without another pass, which is all of them from
    /// [`Depth::Areas`] on.
    pub fn known_holds(&self, strict: bool) -> Vec<String> {
        let mut holds = self.summary.holds(strict, self.options.each);
        // If nothing still exists, every area is emptied, and the summary has said so once.
        let something_exists = self.summary.kept > self.summary.spared;
        if strict
            && something_exists
            && let Some(breakdown) = &self.breakdown
        {
            holds.extend(breakdown.holds());
        }
        holds
    }

    /// Returns the groups of `view` that hold some text, and lie in some area.
    pub fn narrow(
        view: &View,
        search: &str,
        area: Option<&[u8]>,
        pool: &WorkerPool,
    ) -> Result<View> {
        view.select(
            pool,
            || TextSearch::new(search),
            |needle, group, _| {
                if area.is_some_and(|area| !areas_of(group.key).contains(area)) {
                    return Ok(false);
                }
                needle.is_in(group)
            },
        )
    }

    /// Fails unless the result is single IDs, since a packed set says only whether an ID is gone.
    pub fn check_packable(&self) -> Result<()> {
        if self.options.each || self.schema.key.len() > 1 {
            return Err(SettingFault::PackedSetNeedsSingleIds.into());
        }
        Ok(())
    }
}
