//! A folder with a manifest and one set for each entity type.

use std::path::Path;

use jiff::Timestamp;

use super::{Access, Entry, Manifest, PackedDeletionSet, checksum_text};
use crate::error::{Error, Result, SetFault};

/// One release of a dataset, with the sets that were asked for.
///
/// ```
/// let dataset = tieout::Dataset::open("fixtures/frozen/dataset", &["user"])?;
/// assert!(dataset.set("user").is_some_and(|set| set.contains("u-17")));
/// assert!(dataset.set("order").is_none());
/// # Ok::<(), tieout::Error>(())
/// ```
pub struct Dataset {
    pub(crate) manifest: Manifest,
    pub(crate) sets: Vec<PackedDeletionSet>,
}

impl Dataset {
    /// Opens these entity types and no others, or all if none is named.
    pub fn open(folder: impl AsRef<Path>, entity_types: &[&str]) -> Result<Dataset> {
        Dataset::open_with(folder.as_ref(), entity_types, &Access::Direct)
    }

    pub(crate) fn open_with(
        folder: &Path,
        entity_types: &[&str],
        access: &Access,
    ) -> Result<Dataset> {
        let mut manifest = Manifest::read(folder)?;
        loop {
            let find = |name: &&str| {
                let found = manifest
                    .entity_types
                    .iter()
                    .map(|entry| entry.entity_type.as_str())
                    .collect::<Vec<_>>()
                    .join(", ");
                let fault = SetFault::WrongEntityType {
                    expected: (*name).into(),
                    found: found.into(),
                };
                manifest.entry(name).ok_or(Error::Set {
                    file: folder.display().to_string(),
                    fault,
                })
            };
            let entries = if entity_types.is_empty() {
                manifest.entity_types.iter().collect()
            } else {
                entity_types.iter().map(find).collect::<Result<Vec<_>>>()?
            };
            match entries
                .into_iter()
                .map(|entry| entry.open(folder, access))
                .collect()
            {
                Ok(sets) => return Ok(Dataset { manifest, sets }),
                // A publisher may have cleared this release away since its manifest was read.
                Err(error) => {
                    manifest = Some(Manifest::read(folder)?)
                        .filter(|newer| *newer != manifest)
                        .ok_or(error)?
                }
            }
        }
    }

    /// The manifest's `datasetVersion`.
    pub fn version(&self) -> Timestamp {
        self.manifest.version()
    }

    /// The sets that were opened.
    pub fn sets(&self) -> &[PackedDeletionSet] {
        &self.sets
    }

    /// The set of one entity type, if it was opened.
    pub fn set(&self, entity_type: &str) -> Option<&PackedDeletionSet> {
        self.sets
            .iter()
            .find(|set| set.entity_type() == entity_type)
    }
}

impl Entry {
    pub(crate) fn open(&self, folder: &Path, access: &Access) -> Result<PackedDeletionSet> {
        let path = folder.join(&self.file_name);
        let set = PackedDeletionSet::open_with(&path, Some(&self.entity_type), access)?;
        if checksum_text(set.checksum()) != self.checksum
            || set.identifier_count() as u64 != self.identifier_count
        {
            return Err(Error::Set {
                file: path.display().to_string(),
                fault: SetFault::NotInManifest,
            });
        }
        Ok(set)
    }
}
