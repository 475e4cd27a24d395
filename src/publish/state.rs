//! A dataset as a publisher finds it.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use crate::error::Result;
use crate::packed::{Entry, MANIFEST, Manifest, Release, Releases};

/// A dataset's manifest and its record, which agree with each other.
pub struct DatasetState<'a> {
    pub folder: &'a Path,
    /// This is `None` before the first release.
    pub manifest: Option<Manifest>,
    pub releases: Releases,
}

impl<'a> DatasetState<'a> {
    /// Reads a dataset that no other publisher is changing.
    pub fn read(folder: &'a Path) -> Result<DatasetState<'a>> {
        let mut manifest = None;
        if folder.join(MANIFEST).exists() {
            manifest = Some(Manifest::read(folder)?);
        }
        DatasetState::with_manifest(folder, manifest)
    }

    /// Lets `inspect` look at a dataset without locking it. If that fails because a publisher
    /// came between, it looks again.
    pub fn inspect<T>(folder: &Path, inspect: impl Fn(&DatasetState) -> Result<T>) -> Result<T> {
        if !folder.join(MANIFEST).exists() {
            return inspect(&DatasetState::with_manifest(folder, None)?);
        }
        Manifest::with_current(folder, |manifest| {
            inspect(&DatasetState::with_manifest(
                folder,
                Some(manifest.clone()),
            )?)
        })
    }

    fn with_manifest(folder: &'a Path, manifest: Option<Manifest>) -> Result<DatasetState<'a>> {
        Ok(DatasetState {
            folder,
            releases: Releases::read_checked(folder, manifest.as_ref())?,
            manifest,
        })
    }

    pub fn entries(&self) -> &[Entry] {
        match &self.manifest {
            Some(manifest) => &manifest.entity_types,
            None => &[],
        }
    }

    pub fn entry(&self, entity: &str) -> Option<&Entry> {
        self.manifest.as_ref()?.entry(entity)
    }

    /// Returns the releases that led to an entity type's current set, newest first.
    pub fn chain(&self, entity: &str) -> Vec<Release> {
        match self.entry(entity) {
            Some(entry) => self.releases.leading_to(entity, &entry.checksum),
            None => Vec::new(),
        }
    }

    /// Returns whether the dataset may hold something that is not on record.
    pub fn has_gap(&self) -> bool {
        match &self.manifest {
            Some(manifest) => !manifest.is_by_tieout() || self.releases.all.is_empty(),
            None => false,
        }
    }

    /// Returns the version for a release made `now`. It is at least a second after all others,
    /// even if the clock has gone back, so that no two releases share a file name.
    pub fn next_version(&self, now: Timestamp) -> Timestamp {
        let published = self.manifest.as_ref().map(Manifest::version);
        let recorded = self.releases.all.last().map(|last| last.dataset_version);
        if let Some(latest) = published.max(recorded)
            && let Ok(earliest) = latest.checked_add(SignedDuration::from_secs(1))
        {
            return now.max(earliest);
        }
        now
    }
}
