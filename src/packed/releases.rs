//! tieout's own record of a dataset's releases, beside the manifest.
//!
//! It is written before the manifest, so after a crash it may tell of a release that never
//! happened. Such a release is newer than the manifest, and is left out on reading.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Manifest, Release, ReleaseKind};
use crate::error::Result;
use crate::whole_file::{self, Document};

pub const RECORD: &str = "releases.toml";

/// How many releases of an entity type keep their set of protected IDs: the current one, the one
/// that an undo returns to, and one more in case a crash keeps the newest from being published.
const PROTECTED_SETS_KEPT: usize = 3;

/// The contents of `releases.toml`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Releases {
    /// The releases of all entity types, oldest first.
    #[serde(default, rename = "release")]
    pub all: Vec<Release>,
}

impl Document for Releases {
    const VERSION: u32 = 2;
}

impl Releases {
    /// Reads the releases up to the manifest's, without checking them against it. A dataset
    /// without the file has none on record.
    pub fn read(folder: &Path, manifest: &Manifest) -> Result<Releases> {
        let mut releases: Releases = whole_file::load_or_default(&folder.join(RECORD))?;
        releases
            .all
            .retain(|release| release.dataset_version <= manifest.version());
        Ok(releases)
    }

    /// Gives each release the number of IDs that were protected in the set that it started from.
    pub(super) fn link_protection(&mut self) {
        for position in 0..self.all.len() {
            let (earlier, later) = self.all.split_at_mut(position);
            let release = &mut later[0];
            if let Some(previous) = earlier.iter().rfind(|other| other.entity == release.entity)
                && release.previous_checksum.as_ref() == Some(&previous.checksum)
            {
                release.previous_protected = previous.protected;
            }
        }
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let path = folder.join(RECORD);
        whole_file::write_shared_bytes(&path, whole_file::as_toml(&path, self)?.as_bytes())
    }

    /// Adds a release, and forgets the sets of protected IDs that nothing can need any more.
    pub fn push(&mut self, release: Release) {
        let earlier = self.all.iter_mut().rev();
        let of_entity = earlier.filter(|earlier| earlier.entity == release.entity);
        for old in of_entity.skip(PROTECTED_SETS_KEPT - 1) {
            old.protected_file = None;
        }
        self.all.push(release);
    }

    /// Returns the releases that led to the set with this checksum, newest first.
    ///
    /// A release by another program is not on record, so the chain ends where one came between.
    pub fn leading_to(&self, entity: &str, checksum: &str) -> Vec<Release> {
        let mut chain = Vec::new();
        let mut expected_checksum = Some(checksum);
        for release in self.all.iter().rev() {
            if release.entity != entity {
                continue;
            }
            if expected_checksum != Some(&release.checksum) {
                break;
            }
            expected_checksum = release.previous_checksum.as_deref();
            chain.push(release.clone());
        }
        chain
    }

    /// Returns [`Releases::leading_to`] without the undos and the releases that they reversed.
    pub fn in_effect(&self, entity: &str, checksum: &str) -> Vec<Release> {
        let mut in_effect = Vec::new();
        let mut chain = self.leading_to(entity, checksum).into_iter();
        while let Some(release) = chain.next() {
            if release.kind() == ReleaseKind::Undo {
                chain.next();
            } else {
                in_effect.push(release);
            }
        }
        in_effect
    }
}
