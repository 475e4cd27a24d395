//! tieout's own record of a dataset's releases, beside the manifest.
//!
//! It is written before the manifest, so after a crash it may tell of a release that never
//! happened. Such a one is newer than the manifest, and is left out on reading.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Manifest;
use crate::error::Result;
use crate::whole_file;

const FILE: &str = "releases.toml";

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
    /// The IDs in the set afterwards.
    pub count: u64,
    /// The IDs that it added.
    pub added: u64,
    /// The IDs that it took out, as restored or replaced.
    pub removed: u64,
    /// It started afresh.
    pub replaced: bool,
    /// The guards that were overridden.
    pub overridden: Vec<String>,
    /// The set's checksum afterwards and before, which chain the releases together.
    pub(crate) checksum: String,
    pub(crate) previous_checksum: Option<String>,
    /// A set of the IDs that it added. The first release needs none, as it added all.
    pub(crate) added_file: Option<String>,
}

impl Release {
    /// As `Published user: 5 added, 1 taken out, 1,004 in all`.
    pub fn sentence(&self) -> String {
        let [added, removed, count] =
            [self.added, self.removed, self.count].map(crate::value::words::grouped);
        format!(
            "Published {}: {added} added, {removed} taken out, {count} in all",
            self.entity
        )
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Releases {
    /// Oldest first.
    #[serde(default, rename = "release")]
    pub all: Vec<Release>,
}

impl Releases {
    pub fn read(folder: &Path, manifest: &Manifest) -> Result<Releases> {
        let mut releases: Releases = whole_file::load_or_default(&folder.join(FILE))?;
        releases
            .all
            .retain(|release| release.dataset_version <= manifest.version());
        Ok(releases)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        whole_file::save(&folder.join(FILE), self)
    }

    /// The releases that led to a set, newest first. Another program's release ends the chain.
    pub fn leading_to(&self, entity: &str, checksum: &str) -> Vec<Release> {
        let mut wanted = Some(checksum.to_owned());
        let links = |release: &&Release| {
            std::mem::replace(&mut wanted, release.previous_checksum.clone()).as_ref()
                == Some(&release.checksum)
        };
        self.all
            .iter()
            .rev()
            .filter(|release| release.entity == entity)
            .take_while(links)
            .cloned()
            .collect()
    }
}
