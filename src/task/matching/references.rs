//! Finds one side's references in the other side's descriptions, as in "paid INV-7".
//!
//! Only the references' hashes are kept. A word that shares a hash by chance is grouped by its own
//! text afterwards, and so finds no partner by it.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::fast::FixedState;

use super::reading_plan::ReadingPlan;
use crate::error::{Error, Result};
use crate::workers::WorkerPool;

/// Readers claim room for this many hashes at a time, so that they seldom touch the shared count.
const HASHES_PER_CLAIM: usize = 1024;

/// What ends a word of a description. Hyphens, slashes and dots are common within references.
const WORD_ENDS: &[u8] = b" ,;:()#\"";

fn hash(reference: &[u8]) -> u64 {
    FixedState::default().hash_one(reference)
}

/// The memory for the references of one side. Its readers each hold a clone.
#[derive(Clone)]
pub struct ReferenceRoom {
    most_hashes: usize,
    claimed_hashes: Arc<AtomicUsize>,
}

impl ReferenceRoom {
    pub fn new(pool: &WorkerPool) -> ReferenceRoom {
        ReferenceRoom {
            most_hashes: pool.shares().match_references() / size_of::<u64>(),
            claimed_hashes: Arc::default(),
        }
    }

    /// Claims room for more hashes, and returns whether there was any.
    fn claim(&self) -> bool {
        let claimed = &self.claimed_hashes;
        claimed.fetch_add(HASHES_PER_CLAIM, Ordering::Relaxed) + HASHES_PER_CLAIM
            <= self.most_hashes
    }
}

/// Collects one side's references while it is read.
pub struct ReferenceCollector {
    /// `None` once they have outgrown their room. That is an error only if they are needed.
    hashes: Option<Vec<u64>>,
    room: ReferenceRoom,
}

impl ReferenceCollector {
    pub fn new(room: &ReferenceRoom) -> ReferenceCollector {
        ReferenceCollector {
            hashes: Some(Vec::new()),
            room: room.clone(),
        }
    }

    pub fn add(&mut self, reference: &[u8]) {
        let Some(hashes) = &mut self.hashes else {
            return;
        };
        hashes.push(hash(reference));
        if hashes.len().is_multiple_of(HASHES_PER_CLAIM) && !self.room.claim() {
            self.hashes = None;
        }
    }

    /// Adds what another reader of the same side has collected.
    pub fn add_all(&mut self, other: ReferenceCollector) {
        match (&mut self.hashes, other.hashes) {
            (Some(ours), Some(theirs)) => ours.extend(theirs),
            _ => self.hashes = None,
        }
    }

    /// Moves what it has collected into a new collector.
    pub fn take(&mut self) -> ReferenceCollector {
        ReferenceCollector {
            hashes: self.hashes.take(),
            room: self.room.clone(),
        }
    }

    /// Makes the references searchable, or fails if they did not fit.
    pub fn into_set(self) -> Result<ReferenceSet> {
        match self.hashes {
            Some(mut hashes) if hashes.len() <= self.room.most_hashes => {
                hashes.sort_unstable();
                Ok(ReferenceSet {
                    sorted_hashes: hashes,
                })
            }
            _ => {
                let what = "the list of references to look for in descriptions";
                Err(Error::OverBudget(what.into()))
            }
        }
    }
}

/// All references of one side.
#[derive(Default)]
pub struct ReferenceSet {
    sorted_hashes: Vec<u64>,
}

impl ReferenceSet {
    /// Returns whether a word of `description` is one of these references, and puts it in `found`.
    ///
    /// Of several, it takes the longest, which is the least likely to be there by chance.
    pub fn find_in(&self, description: &[u8], plan: &ReadingPlan, found: &mut Vec<u8>) -> bool {
        if self.sorted_hashes.is_empty() {
            return false;
        }
        let mut longest: Option<&[u8]> = None;
        for word in description.split(|byte| WORD_ENDS.contains(byte)) {
            let word = word.strip_suffix(b".").unwrap_or(word);
            if longest.is_some_and(|longest| word.len() < longest.len()) {
                continue;
            }
            plan.normalise_reference(word, found);
            if !found.is_empty() && self.sorted_hashes.binary_search(&hash(found)).is_ok() {
                longest = Some(word);
            }
        }
        let Some(word) = longest else {
            return false;
        };
        plan.normalise_reference(word, found);
        true
    }
}
