//! tieout's own record of a dataset's releases, beside the manifest.
//!
//! It is written before the manifest, so after a crash it may tell of a release that never
//! happened. Such a release is newer than the manifest, and is left out on reading.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Manifest;
use crate::error::Result;
use crate::value::words::grouped;
use crate::whole_file::{self, Document};

const FILE_NAME: &str = "releases.toml";

/// One change to one entity type of a dataset.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Release {
    /// When it was published.
    pub at: Timestamp,
    /// The manifest's `datasetVersion`. It rises by at least a second with each release.
    pub dataset_version: Timestamp,
    /// The entity type.
    pub entity: String,
    /// The names of the files that it was made from.
    pub sources: Vec<String>,
    /// The number of IDs in the set afterwards.
    pub count: u64,
    /// The number of IDs that it added.
    pub added: u64,
    /// The number of IDs that it took out, as restored or replaced.
    pub removed: u64,
    /// Whether it replaced the earlier set, rather than adding to it.
    pub replaced: bool,
    /// The guards that were overridden.
    pub overridden: Vec<String>,
    /// The set's checksum afterwards.
    pub(crate) checksum: String,
    /// The set's checksum before, which links this release to the one before it.
    pub(crate) previous_checksum: Option<String>,
    /// The file with a set of the IDs that it added. A first release added all, and needs none.
    pub(crate) added_file: Option<String>,
}

impl Release {
    /// Returns a sentence such as `Published user: 5 added, 1 taken out, 1,004 in all`.
    pub fn sentence(&self) -> String {
        format!(
            "Published {}: {} added, {} taken out, {} in all",
            self.entity,
            grouped(self.added),
            grouped(self.removed),
            grouped(self.count)
        )
    }
}

/// The contents of `releases.toml`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Releases {
    /// The releases of all entity types, oldest first.
    #[serde(default, rename = "release")]
    pub all: Vec<Release>,
}

impl Document for Releases {
    const VERSION: u32 = 1;
}

impl Releases {
    /// Reads the releases up to the manifest's. A dataset without the file has none on record.
    pub fn read(folder: &Path, manifest: &Manifest) -> Result<Releases> {
        let mut releases: Releases = whole_file::load_or_default(&folder.join(FILE_NAME))?;
        releases
            .all
            .retain(|release| release.dataset_version <= manifest.version());
        Ok(releases)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        whole_file::save(&folder.join(FILE_NAME), self)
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
}
