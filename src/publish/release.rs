//! Publishes a release of a dataset.
//!
//! A lock file makes publishers take turns, each starting from the release before it. New sets get
//! new names, and the manifest is replaced last, so a reader sees one whole release or the other.
//! A crash before that leaves only files that nothing names, which the next release removes.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::Duration;

use foldhash::HashSet;
use jiff::{SignedDuration, Timestamp, civil};

use super::merge::{MergedIds, OldIds, merge};
use super::{Ids, Publish, write_set_file};
use crate::engine::SpillFile;
use crate::error::{Error, Result};
use crate::packed::{
    Access, Entry, MANIFEST, Manifest, PackedDeletionSet, Release, Releases, checksum_text,
};
use crate::workers::WorkerPool;

const LOCK_FILE: &str = ".lock";

/// The lock is polled at this interval, because a blocking wait could not be cancelled.
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(20);

// A set's file is named with one of these prefixes, the entity type and the release's version.
const DELETED_PREFIX: &str = "deleted-ids-";
const ADDED_PREFIX: &str = "added-ids-";
const VERSION_FORMAT: &str = "%Y%m%dT%H%M%SZ";

/// What a release changes, and what is recorded about it.
pub struct Change<'a> {
    /// The IDs to add to the set.
    pub deleted: &'a Ids,
    /// Finds the IDs of the current set that are no longer deleted.
    pub restored: &'a dyn Fn(&PackedDeletionSet) -> Result<Option<Ids>>,
    /// The names of the files that the IDs came from.
    pub sources: Vec<String>,
    /// The delete guards that were overridden.
    pub overridden: Vec<String>,
}

/// Applies a change to the dataset in `folder`, and creates the dataset if there is none.
///
/// Returns `None`, and publishes nothing, if the change leaves the set as it is.
pub fn publish(
    folder: &Path,
    change: Change,
    options: &Publish,
    pool: &WorkerPool,
) -> Result<Option<Release>> {
    let entity = options.entity()?;
    let dataset = LockedDataset::open(folder, pool)?;
    let current = match dataset.open_set(entity) {
        // Starting afresh is the way out of a damaged set.
        Err(_) if options.replace => None,
        opened => opened?,
    };
    let old_ids = match &current {
        Some(set) if !options.replace => OldIds::Keep {
            restored: (change.restored)(set)?,
        },
        _ => OldIds::Discard,
    };
    let spill = SpillFile::new(pool);
    let ids = merge(current.as_ref(), change.deleted, &old_ids, &spill, pool)?;
    if current.is_some() && ids.added_count == 0 && ids.removed_count == 0 {
        return Ok(None);
    }

    let now = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
    let version = dataset.next_version(now);
    let entry = dataset.write_set(&ids, entity, version, pool)?;
    let added_file = dataset.write_added_set(&ids, entity, version, pool)?;
    let release = Release {
        at: now,
        dataset_version: version,
        entity: entity.into(),
        sources: change.sources,
        count: entry.identifier_count,
        added: ids.added_count,
        removed: ids.removed_count,
        replaced: options.replace,
        overridden: change.overridden,
        checksum: entry.checksum.clone(),
        previous_checksum: current.map(|set| checksum_text(set.checksum())),
        added_file,
    };
    // This is the last moment at which cancelling leaves the dataset as it was.
    pool.check()?;
    dataset.commit(entry, release.clone())?;
    Ok(Some(release))
}

/// A dataset that no other publisher can change until this is dropped.
struct LockedDataset<'a> {
    folder: &'a Path,
    /// This is `None` before the first release.
    manifest: Option<Manifest>,
    releases: Releases,
    _lock: File,
}

impl<'a> LockedDataset<'a> {
    fn open(folder: &'a Path, pool: &WorkerPool) -> Result<LockedDataset<'a>> {
        fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        let mut dataset = LockedDataset {
            folder,
            manifest: None,
            releases: Releases::default(),
            _lock: wait_for_lock(&folder.join(LOCK_FILE), pool)?,
        };
        if folder.join(MANIFEST).exists() {
            let manifest = Manifest::read(folder)?;
            dataset.releases = Releases::read(folder, &manifest)?;
            dataset.manifest = Some(manifest);
        }
        Ok(dataset)
    }

    /// Opens the current set of an entity type, if it has one.
    fn open_set(&self, entity: &str) -> Result<Option<PackedDeletionSet>> {
        let Some(manifest) = &self.manifest else {
            return Ok(None);
        };
        match manifest.entry(entity) {
            Some(entry) => Ok(Some(entry.open(self.folder, &Access::Direct)?)),
            None => Ok(None),
        }
    }

    /// Returns the version for a release made `now`. It is at least a second after the last one,
    /// even if the clock has gone back, so that no two releases share a file name.
    fn next_version(&self, now: Timestamp) -> Timestamp {
        if let Some(manifest) = &self.manifest
            && let Ok(earliest) = manifest.version().checked_add(SignedDuration::from_secs(1))
        {
            return now.max(earliest);
        }
        now
    }

    /// Writes the set of all IDs, and returns its entry for the manifest.
    fn write_set(
        &self,
        ids: &MergedIds,
        entity: &str,
        version: Timestamp,
        pool: &WorkerPool,
    ) -> Result<Entry> {
        let file_name = set_file_name(DELETED_PREFIX, entity, version);
        let written = write_set_file(&ids.all, entity, &self.folder.join(&file_name), pool)?;
        Ok(Entry {
            checksum: checksum_text(written.checksum),
            entity_type: entity.into(),
            file_name,
            identifier_count: written.id_count,
        })
    }

    /// Writes the set of added IDs if there are any, and returns its file name.
    fn write_added_set(
        &self,
        ids: &MergedIds,
        entity: &str,
        version: Timestamp,
        pool: &WorkerPool,
    ) -> Result<Option<String>> {
        if ids.added.count() == 0 {
            return Ok(None);
        }
        let file_name = set_file_name(ADDED_PREFIX, entity, version);
        write_set_file(&ids.added, entity, &self.folder.join(&file_name), pool)?;
        Ok(Some(file_name))
    }

    /// Records a release, makes `entry` the current set of its entity type, and tidies the folder.
    fn commit(mut self, entry: Entry, release: Release) -> Result<()> {
        let previous_entries = match self.manifest {
            Some(manifest) => manifest.entity_types,
            None => Vec::new(),
        };
        let mut entries = previous_entries.clone();
        entries.retain(|other| other.entity_type != entry.entity_type);
        entries.push(entry);
        entries.sort_by(|left, right| left.entity_type.cmp(&right.entity_type));

        let version = release.dataset_version;
        self.releases.all.push(release);
        self.releases.write(self.folder)?;
        Manifest::write(self.folder, version, entries.clone())?;

        // The sets of the release before stay, for readers that have just read its manifest.
        let mut in_use = HashSet::default();
        for entry in entries.iter().chain(&previous_entries) {
            in_use.insert(entry.file_name.as_str());
        }
        for release in &self.releases.all {
            if let Some(file_name) = &release.added_file {
                in_use.insert(file_name.as_str());
            }
        }
        remove_unused_sets(self.folder, &in_use);
        Ok(())
    }
}

/// Returns the lock file once it is locked. Closing it releases the lock.
fn wait_for_lock(path: &Path, pool: &WorkerPool) -> Result<File> {
    let file = File::options()
        .create(true)
        .append(true)
        .open(path)
        .map_err(Error::io("write", path))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(Error::io("lock", path)(error)),
            Err(TryLockError::WouldBlock) => {}
        }
        pool.control
            .begin("Waiting for another publisher", 1, 0.0..0.0);
        std::thread::sleep(LOCK_POLL_INTERVAL);
        pool.check()?;
    }
}

fn set_file_name(prefix: &str, entity: &str, version: Timestamp) -> String {
    let entity = entity.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    format!("{prefix}{entity}-{}.dat", version.strftime(VERSION_FORMAT))
}

/// Returns whether [`set_file_name`] could have made this name. Other files are not ours to remove.
fn is_set_file_name(name: &str) -> bool {
    let Some(stem) = name.strip_suffix(".dat") else {
        return false;
    };
    let Some((start, version)) = stem.rsplit_once('-') else {
        return false;
    };
    (start.starts_with(DELETED_PREFIX) || start.starts_with(ADDED_PREFIX))
        && civil::DateTime::strptime(VERSION_FORMAT, version).is_ok()
}

/// Removes the sets that are not in use. The release is published by now, so nothing here is an
/// error: on Windows a reader may still hold a file, and the next release tries again.
fn remove_unused_sets(folder: &Path, in_use: &HashSet<&str>) {
    let Ok(files) = fs::read_dir(folder) else {
        return;
    };
    for file in files.flatten() {
        if let Some(name) = file.file_name().to_str()
            && is_set_file_name(name)
            && !in_use.contains(name)
        {
            let _ = fs::remove_file(file.path());
        }
    }
}
