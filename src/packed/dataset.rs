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
        Manifest::with_current(folder, |manifest| {
            let mut sets = Vec::new();
            for entry in wanted_entries(manifest, entity_types, folder)? {
                sets.push(entry.open(folder, access)?);
            }
            let manifest = manifest.clone();
            Ok(Dataset { manifest, sets })
        })
    }

    /// Returns the manifest's `datasetVersion`.
    pub fn version(&self) -> Timestamp {
        self.manifest.version()
    }

    /// Returns the sets that were opened.
    pub fn sets(&self) -> &[PackedDeletionSet] {
        &self.sets
    }

    /// Returns the set of one entity type, if it was opened.
    pub fn set(&self, entity_type: &str) -> Option<&PackedDeletionSet> {
        self.sets
            .iter()
            .find(|set| set.entity_type() == entity_type)
    }
}

/// Returns the manifest's entries for these entity types, or all of them if none is named.
fn wanted_entries<'a>(
    manifest: &'a Manifest,
    entity_types: &[&str],
    folder: &Path,
) -> Result<Vec<&'a Entry>> {
    if entity_types.is_empty() {
        return Ok(manifest.entity_types.iter().collect());
    }
    let mut entries = Vec::new();
    for &entity_type in entity_types {
        entries.push(manifest.required_entry(entity_type, folder)?);
    }
    Ok(entries)
}

impl Entry {
    /// Opens the set that this entry names, and checks that it is the one that the entry describes.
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
