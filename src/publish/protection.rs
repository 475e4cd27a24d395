//! Finds the IDs of a set that no subtraction may take back: those that were packed.
//!
//! A takedown must stay deleted although the page still exists, so the nightly subtraction must
//! not restore it. An ID of unknown origin may be such a takedown, and is protected too.

use std::path::Path;

use super::draft::OrderedSearch;
use super::union_of;
use crate::error::Result;
use crate::packed::{Access, PackedDeletionSet, Release, ReleaseKind};
use crate::workers::WorkerPool;

/// Which IDs of a set are protected. The default protects none.
#[derive(Default)]
pub struct Protection {
    protected: Option<PackedDeletionSet>,
    /// IDs that are not protected, unless they are also in `protected`.
    unprotected: Option<PackedDeletionSet>,
    /// Whether the IDs that are in neither set are protected.
    covers_others: bool,
}

impl Protection {
    /// Returns the protection of the set to which `chain` led. Its newest release comes first.
    pub fn after(chain: &[Release], folder: &Path, pool: &WorkerPool) -> Result<Protection> {
        let Some(release) = chain.first().filter(|last| last.protected.is_some()) else {
            return Protection::inferred(chain, folder, pool);
        };
        let mut protection = Protection::default();
        match release.protected_set() {
            Some(named) => protection.protected = Some(named.open(folder, &Access::Direct)?),
            None => protection.covers_others = release.protected != Some(0),
        }
        Ok(protection)
    }

    /// Works the protection out from what each release added, for a record of version 1 or none.
    fn inferred(chain: &[Release], folder: &Path, pool: &WorkerPool) -> Result<Protection> {
        let mut packed = Vec::new();
        let mut subtracted = Vec::new();
        let mut covers_others = true;
        for release in chain {
            // The IDs that no later release added are all this one's.
            if release.replaced || release.began_set() {
                covers_others = release.kind() == ReleaseKind::Pack;
                break;
            }
            let Some(named) = release.added_set() else {
                continue;
            };
            match named.open(folder, &Access::Direct) {
                Ok(added) if release.kind() == ReleaseKind::Pack => packed.push(added),
                Ok(added) => subtracted.push(added),
                // Without this set, the origin of all older IDs is unknown.
                Err(_) => break,
            }
        }
        Ok(Protection {
            protected: union_of(packed, pool)?,
            unprotected: union_of(subtracted, pool)?,
            covers_others,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.protected.is_none() && !self.covers_others
    }

    /// Returns a test of whether an ID of the set is protected. IDs must be asked about in order.
    pub fn ordered_test(&self) -> impl FnMut(&[u8]) -> bool {
        let mut protected = OrderedSearch::new(self.protected.as_ref());
        let mut unprotected = OrderedSearch::new(self.unprotected.as_ref());
        move |id| protected.finds(id) || (self.covers_others && !unprotected.finds(id))
    }
}
