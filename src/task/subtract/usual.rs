//! How much a saved job usually deletes.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::guards::MOST_UNGUARDED;
use crate::engine::View;
use crate::error::Result;
use crate::workers::WorkerPool;

/// A month of nights, so that every weekday has its say.
const RUNS_KEPT: usize = 31;
/// A Monday may bring three days' deletions. The usual number is only estimated, so this stays
/// clear of five times, which must not pass.
const MOST_TIMES_USUAL: u64 = 4;
/// Enough to tell within a few percent how much of one list is still on the next.
const SAMPLE_ENTRIES: usize = 256;

/// The delete lists that a saved job has written.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EarlierLists {
    /// How many entries of each were not on the one before, oldest first. An index may keep an
    /// entry
    /// for many nights after it was listed.
    new_entries: Vec<u64>,
    /// The length of the last one.
    last_entries: u64,
    /// The least checksums of the last one's entries.
    sample: BTreeSet<u32>,
}

/// A list, as it compares with the earlier ones.
pub(super) struct NewList {
    deleted: u64,
    sample: BTreeSet<u32>,
    /// About how many of its entries were not on the last list, which has passed the guards or been
    /// confirmed.
    pub new_entries: u64,
}

impl EarlierLists {
    /// Compares the groups of `list` with the last list.
    pub(super) fn compare(&self, list: &View, pool: &WorkerPool) -> Result<NewList> {
        let mut deleted = 0;
        let mut sample = BTreeSet::new();
        let mut still_listed = BTreeSet::new();
        list.store.each(list.classes, pool, |group| {
            deleted += 1;
            let checksum = crc32c::crc32c(group.key);
            if self.sample.contains(&checksum) {
                still_listed.insert(checksum);
            }
            if sample.len() < SAMPLE_ENTRIES || Some(&checksum) < sample.last() {
                sample.insert(checksum);
            }
            if sample.len() > SAMPLE_ENTRIES {
                sample.pop_last();
            }
            Ok(())
        })?;
        let carried_over = self.last_entries.saturating_mul(still_listed.len() as u64)
            / self.sample.len().max(1) as u64;
        Ok(NewList {
            deleted,
            sample,
            new_entries: u64::saturating_sub(deleted, carried_over),
        })
    }

    /// Returns the usual number, if `list` is many times as long.
    pub(super) fn exceeded_by(&self, list: &NewList) -> Option<u64> {
        let usual = median_length(&self.new_entries)?;
        is_unusual(list.new_entries, usual).then_some(usual)
    }

    /// Returns the lists as they stand once `list` has been written.
    pub(super) fn followed_by(&self, list: NewList) -> EarlierLists {
        // Running a job again on the same files says nothing new about it.
        if self.last_entries == list.deleted
            && self.sample == list.sample
            && !self.new_entries.is_empty()
        {
            return self.clone();
        }
        let mut lengths = self.new_entries.clone();
        lengths.push(list.new_entries);
        // Two unusual lists in a row were both confirmed, so this is what the job does now.
        let (before, last_two) = lengths.split_at(lengths.len().saturating_sub(2));
        let has_changed = median_length(before)
            .is_some_and(|usual| last_two.iter().all(|length| is_unusual(*length, usual)));
        let runs_kept = if has_changed { 2 } else { RUNS_KEPT };
        lengths.drain(..lengths.len().saturating_sub(runs_kept));
        EarlierLists {
            new_entries: lengths,
            last_entries: list.deleted,
            sample: list.sample,
        }
    }
}

fn is_unusual(length: u64, usual: u64) -> bool {
    length > MOST_UNGUARDED && length > usual.saturating_mul(MOST_TIMES_USUAL)
}

/// Empty lists count only if there are no others: a job may run more often than its data changes.
fn median_length(lengths: &[u64]) -> Option<u64> {
    if lengths.is_empty() {
        return None;
    }
    let mut lengths = lengths.to_vec();
    lengths.retain(|length| *length > 0);
    lengths.sort_unstable();
    let middle = lengths.len().saturating_sub(1) / 2;
    Some(lengths.get(middle).copied().unwrap_or(0))
}
