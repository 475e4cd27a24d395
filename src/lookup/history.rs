//! Finds when an ID was added to a set, from the dataset's record of its releases.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jiff::Timestamp;

use crate::packed::{Access, PackedDeletionSet, Release, Releases, checksum_text};

/// The releases that led to one set, as far as they are on record. One that was undone does not
/// count, so an undo gives each ID its earlier date back.
pub struct SetHistory {
    /// The newest comes first.
    releases: Vec<PastRelease>,
    dataset_folder: PathBuf,
    access: Access,
}

struct PastRelease {
    release: Release,
    /// The IDs that the release added. They are opened on first use, and are `None` if that fails.
    added_ids: OnceLock<Option<PackedDeletionSet>>,
}

impl SetHistory {
    pub fn new(
        set: &PackedDeletionSet,
        releases: &Releases,
        dataset_folder: &Path,
        access: &Access,
    ) -> SetHistory {
        let releases = releases
            .in_effect(set.entity_type(), &checksum_text(set.checksum()))
            .into_iter()
            .map(|release| PastRelease {
                release,
                added_ids: OnceLock::new(),
            });
        SetHistory {
            releases: releases.collect(),
            dataset_folder: dataset_folder.to_owned(),
            access: access.clone(),
        }
    }

    /// Returns when an ID that the set holds was last added to it, if that is on record.
    pub fn added_at(&self, id: &str) -> Option<Timestamp> {
        for PastRelease { release, added_ids } in &self.releases {
            let was_added = match &release.added_file {
                Some(file_name) => {
                    // If the file cannot be read, the date of an older release could be wrong.
                    let added_ids = added_ids.get_or_init(|| self.open(file_name)).as_ref()?;
                    added_ids.contains(id)
                }
                // A first release added every ID. Any other without a file added none.
                None => release.began_set(),
            };
            if was_added {
                return Some(release.at);
            }
        }
        None
    }

    fn open(&self, file_name: &str) -> Option<PackedDeletionSet> {
        // Only the last component counts, so that the record cannot point outside the dataset.
        let path = self.dataset_folder.join(Path::new(file_name).file_name()?);
        PackedDeletionSet::open_with(&path, None, &self.access).ok()
    }
}
