//! What writing a set or a release would do, for a person to see first.

use crate::engine::RecordList;
use crate::error::{Error, Hold, Result};
use crate::value::words::counted;
#[cfg(feature = "gui")]
use crate::value::words::grouped;

/// The Java library's `DeletionChecker` refuses to be asked about a longer ID.
const MOST_JAVA_ID_BYTES: usize = 36;

/// The effect of publishing a list, and the guards that would hold it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReleasePlan {
    /// The number of IDs that the set would gain.
    pub adds: u64,
    /// The number of IDs that the set would lose.
    pub takes_back: u64,
    /// The number of IDs in the set afterwards.
    pub count: u64,
    /// The number of IDs that a subtraction would take back, if they were not protected.
    pub kept_as_packed: u64,
    /// The number of IDs in the set afterwards that the Java `DeletionChecker` refuses.
    pub long_ids: u64,
    /// The existing entity type that the one to write may be a slip for.
    pub similar_entity: Option<String>,
    /// Why it would be held.
    pub holds: Vec<Hold>,
}

impl ReleasePlan {
    /// Returns a sentence such as `Adds 5, takes back 1, and leaves 1,004 in all`.
    #[cfg(feature = "gui")]
    pub fn sentence(&self) -> String {
        format!(
            "Adds {}, takes back {}, and leaves {} in all",
            grouped(self.adds),
            grouped(self.takes_back),
            grouped(self.count)
        )
    }

    /// Returns a sentence for each thing that a publisher should know, and that holds nothing.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.kept_as_packed > 0 {
            remarks.push(format!(
                "Not taken back, as published by pack or by another program: {}.",
                counted(self.kept_as_packed, "ID")
            ));
        }
        if self.long_ids > 0 {
            remarks.push(format!(
                "The set has {} of over {MOST_JAVA_ID_BYTES} bytes, \
                 too long for services that use the Java DeletionChecker.",
                counted(self.long_ids, "ID")
            ));
        }
        remarks
    }

    /// Fails if a guard holds the plan, unless `force` overrides it.
    pub(super) fn check(&self, force: bool) -> Result<()> {
        if self.holds.is_empty() || force {
            return Ok(());
        }
        Err(Error::Held(self.holds.clone()))
    }
}

pub(super) fn count_long_ids(ids: &RecordList) -> Result<u64> {
    let mut count = 0;
    ids.cursor()?.each(|id, _| {
        if id.len() > MOST_JAVA_ID_BYTES {
            count += 1;
        }
        Ok(())
    })?;
    Ok(count)
}
