//! Writes the files of a release.
//!
//! A lock file makes publishers take turns, each starting from the release before it. New sets get
//! new names, and the manifest is replaced last, so a reader sees one whole release or the other.
//! A crash before that leaves only files that nothing names, which the next release removes.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::Duration;

use foldhash::HashSet;
use jiff::{Timestamp, civil};

use super::draft::Draft;
use super::state::DatasetState;
use super::write_set_to;
use crate::engine::RecordList;
use crate::error::{Error, Result};
use crate::packed::{Entry, MANIFEST, Manifest, Release, ReleaseKind, checksum_text};
use crate::workers::WorkerPool;
use crate::{sharing, whole_file};

const LOCK_FILE: &str = ".lock";

/// The lock is polled at this interval, because a blocking wait could not be cancelled.
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(20);

// A set's file is named with one of these prefixes, the entity type and the release's version.
const DELETED_PREFIX: &str = "deleted-ids-";
const ADDED_PREFIX: &str = "added-ids-";
const REMOVED_PREFIX: &str = "removed-ids-";
const PROTECTED_PREFIX: &str = "protected-ids-";
const PREFIXES: [&str; 4] = [
    DELETED_PREFIX,
    ADDED_PREFIX,
    REMOVED_PREFIX,
    PROTECTED_PREFIX,
];
const VERSION_FORMAT: &str = "%Y%m%dT%H%M%SZ";

/// What is recorded about a release, beside what follows from its IDs.
pub struct Origin<'a> {
    pub kind: ReleaseKind,
    pub entity: &'a str,
    pub sources: Vec<String>,
    pub sha256: Vec<String>,
    pub replaced: bool,
    pub overridden: Vec<String>,
    pub overrules: Vec<Timestamp>,
}

/// A dataset that no other publisher can change until this is dropped.
pub struct LockedDataset<'a> {
    pub state: DatasetState<'a>,
    _lock: File,
}

impl<'a> LockedDataset<'a> {
    /// Waits for the dataset's lock. The folder must exist.
    pub fn open(folder: &'a Path, pool: &WorkerPool) -> Result<LockedDataset<'a>> {
        let lock = wait_for_lock(&folder.join(LOCK_FILE), pool)?;
        Ok(LockedDataset {
            state: DatasetState::read(folder)?,
            _lock: lock,
        })
    }

    /// Publishes a draft as the next release, and tidies the folder.
    pub fn commit(mut self, draft: &Draft, origin: Origin, pool: &WorkerPool) -> Result<Release> {
        let state = &self.state;
        let now = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
        let files = ReleaseFiles {
            state,
            entity: origin.entity,
            version: state.next_version(now),
            pool,
        };
        let entry = files.write(DELETED_PREFIX, &draft.all)?;
        let previous = state.entry(origin.entity);
        let previous_count = previous.map_or(0, |entry| entry.identifier_count);
        let release = Release {
            at: now,
            by: whoami::username().ok(),
            command: Some(origin.kind),
            dataset_version: files.version,
            entity: origin.entity.to_owned(),
            sources: origin.sources,
            sha256: origin.sha256,
            count: entry.identifier_count,
            added: draft.added_count,
            // The draft does not know the IDs of a damaged set that it replaces.
            removed: previous_count + draft.added_count - entry.identifier_count,
            replaced: origin.replaced,
            overridden: origin.overridden,
            protected: Some(draft.protected_count),
            previous_protected: state
                .chain(origin.entity)
                .first()
                .and_then(|last| last.protected),
            checksum: entry.checksum.clone(),
            previous_checksum: previous.map(|entry| entry.checksum.clone()),
            added_file: files.write_unless_empty(ADDED_PREFIX, &draft.added)?,
            removed_file: files.write_unless_empty(REMOVED_PREFIX, &draft.removed)?,
            protected_file: files.write_protected(draft, origin.kind)?,
            overrules: origin.overrules,
            follows_gap: state.has_gap(),
        };
        // This is the last moment at which cancelling leaves the dataset as it was.
        pool.check()?;
        self.state.releases.push(release.clone());
        self.switch_to(entry, release.dataset_version)?;
        Ok(release)
    }

    /// Writes the record, and makes `entry` the current set of its entity type.
    fn switch_to(&self, entry: Entry, version: Timestamp) -> Result<()> {
        let state = &self.state;
        let mut entries = state.entries().to_vec();
        entries.retain(|other| other.entity_type != entry.entity_type);
        entries.push(entry);
        entries.sort_by(|left, right| left.entity_type.cmp(&right.entity_type));

        state.releases.write(state.folder)?;
        Manifest::write(state.folder, version, entries.clone())?;

        // The sets of the release before stay, for readers that have just read its manifest.
        let mut in_use = HashSet::default();
        for entry in entries.iter().chain(state.entries()) {
            in_use.insert(entry.file_name.as_str());
        }
        for named in state.releases.all.iter().flat_map(Release::named_sets) {
            in_use.insert(named.file_name);
        }
        remove_unused_sets(state.folder, &in_use);
        Ok(())
    }
}

/// Writes the sets of one release.
struct ReleaseFiles<'a> {
    state: &'a DatasetState<'a>,
    entity: &'a str,
    version: Timestamp,
    pool: &'a WorkerPool,
}

impl ReleaseFiles<'_> {
    fn write(&self, prefix: &str, ids: &RecordList) -> Result<Entry> {
        let file_name = set_file_name(prefix, self.entity, self.version);
        let folder = self.state.folder;
        let path = folder.join(&file_name);
        // Whoever could read the set before, or else the manifest, can read this one.
        let predecessor = match self.state.entry(self.entity) {
            Some(entry) => folder.join(&entry.file_name),
            None => folder.join(MANIFEST),
        };
        let written = whole_file::write_shared(&path, &predecessor, |file| {
            write_set_to(file, &path, ids, self.entity, self.pool)
        })?;
        Ok(Entry {
            checksum: checksum_text(written.checksum),
            entity_type: self.entity.to_owned(),
            file_name,
            identifier_count: written.id_count,
        })
    }

    fn write_unless_empty(&self, prefix: &str, ids: &RecordList) -> Result<Option<String>> {
        if ids.count() == 0 {
            return Ok(None);
        }
        Ok(Some(self.write(prefix, ids)?.file_name))
    }

    /// Returns the name of the set of protected IDs, which is written only if it has to be.
    fn write_protected(&self, draft: &Draft, kind: ReleaseKind) -> Result<Option<String>> {
        if draft.protected_count == 0 || draft.protected_count == draft.all.count() {
            return Ok(None);
        }
        // A subtraction neither protects an ID nor takes a protected one back.
        if kind == ReleaseKind::Subtract
            && let Some(last) = self.state.chain(self.entity).first()
            && last.protected_file.is_some()
        {
            return Ok(last.protected_file.clone());
        }
        self.write_unless_empty(PROTECTED_PREFIX, &draft.protected_ids(self.pool)?)
    }
}

/// Returns the lock file once it is locked. Closing it releases the lock.
fn wait_for_lock(path: &Path, pool: &WorkerPool) -> Result<File> {
    let file = sharing::open_lock_file(path).map_err(Error::io("write", path))?;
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
    PREFIXES.iter().any(|prefix| start.starts_with(prefix))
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
