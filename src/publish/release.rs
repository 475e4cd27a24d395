//! Publishes a release of a dataset.
//!
//! A lock file keeps publishers in turn, each starting from the release before it. New sets get
//! new names, and the manifest is replaced last, so a reader sees one whole release or the other.
//! A crash before that leaves only files that nothing names, which the next release clears away.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp, civil};

use super::{Ids, Publish, write_tape};
use crate::engine::{RecordList, Sink, SpillFile};
use crate::error::{Error, Result};
use crate::packed::{
    Access, Entry, MANIFEST, Manifest, PackedDeletionSet, Release, Releases, checksum_text,
};
use crate::workers::WorkerPool;

const STAMP: &str = "%Y%m%dT%H%M%SZ";

pub struct Change<'a> {
    pub deleted: &'a Ids,
    /// Finds the IDs of the present set that are no longer deleted.
    pub restored: &'a dyn Fn(&PackedDeletionSet) -> Result<Option<Ids>>,
    pub sources: Vec<String>,
    pub overridden: Vec<String>,
}

/// Returns `None` if the dataset already holds exactly these IDs.
pub fn publish(
    folder: &Path,
    change: Change,
    options: &Publish,
    pool: &WorkerPool,
) -> Result<Option<Release>> {
    let entity = options.entity()?;
    fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
    let _lock = lock(&folder.join(".lock"), pool)?;
    let manifest = folder
        .join(MANIFEST)
        .exists()
        .then(|| Manifest::read(folder))
        .transpose()?;
    let mut releases = manifest
        .as_ref()
        .map(|manifest| Releases::read(folder, manifest))
        .transpose()?
        .unwrap_or_default();
    let before = manifest
        .as_ref()
        .and_then(|manifest| manifest.entry(entity));
    let present = match before
        .map(|entry| entry.open(folder, &Access::Direct))
        .transpose()
    {
        // Starting afresh is the way out of a damaged set.
        Err(_) if options.replace => None,
        opened => opened?,
    };
    let restored = present
        .as_ref()
        .filter(|_| !options.replace)
        .map(change.restored)
        .transpose()?
        .flatten();

    let spill = SpillFile::new(pool);
    let (mut all, mut added) = (
        RecordList::new(&spill, pool.page_bytes()),
        RecordList::new(&spill, pool.page_bytes()),
    );
    merge(
        present.as_ref(),
        change.deleted,
        restored.as_ref(),
        options.replace,
        [&mut all, &mut added],
        pool,
    )?;
    let added_count = if present.is_some() {
        added.count()
    } else {
        all.count()
    };
    let removed = present
        .as_ref()
        .map_or(0, |set| set.identifier_count() as u64)
        + added_count
        - all.count();
    if present.is_some() && (added_count, removed) == (0, 0) {
        return Ok(None);
    }

    let at = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
    let next = manifest.as_ref().and_then(|manifest| {
        manifest
            .version()
            .checked_add(SignedDuration::from_secs(1))
            .ok()
    });
    let version = next.map_or(at, |next| next.max(at));
    let slug = entity.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    let name = |kind: &str| format!("{kind}-ids-{slug}-{}.dat", version.strftime(STAMP));
    let (count, checksum) = write_tape(&all, entity, &folder.join(name("deleted")), pool)?;
    let added_file = (added.count() > 0)
        .then(|| {
            write_tape(&added, entity, &folder.join(name("added")), pool).map(|_| name("added"))
        })
        .transpose()?;
    let entry = Entry {
        checksum: checksum_text(checksum),
        entity_type: entity.into(),
        file_name: name("deleted"),
        identifier_count: count,
    };
    let release = Release {
        at,
        dataset_version: version,
        entity: entity.into(),
        sources: change.sources,
        count,
        added: added_count,
        removed,
        replaced: options.replace,
        overridden: change.overridden,
        checksum: entry.checksum.clone(),
        previous_checksum: present.map(|set| checksum_text(set.checksum())),
        added_file,
    };
    releases.all.push(release.clone());

    let previous = manifest
        .map(|manifest| manifest.entity_types)
        .unwrap_or_default();
    let mut entries = previous.clone();
    entries.retain(|other| other.entity_type != entity);
    entries.push(entry);
    entries.sort_by(|a, b| a.entity_type.cmp(&b.entity_type));
    pool.check()?;
    releases.write(folder)?;
    Manifest::write(folder, version, entries.clone())?;
    // The release before stays, for readers that have just read its manifest.
    let sets = entries
        .iter()
        .chain(&previous)
        .map(|entry| &entry.file_name);
    clear_away(
        folder,
        &sets
            .chain(releases.all.iter().flat_map(|release| &release.added_file))
            .collect::<Vec<_>>(),
    );
    Ok(Some(release))
}

fn lock(path: &Path, pool: &WorkerPool) -> Result<File> {
    let file = File::options()
        .create(true)
        .append(true)
        .open(path)
        .map_err(Error::io("write", path))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(Error::io("lock", path)(error)),
            Err(TryLockError::WouldBlock) => {
                pool.control
                    .begin("Waiting for another publisher", 1, 0.0..0.0)
            }
        }
        std::thread::sleep(Duration::from_millis(20));
        pool.check()?;
    }
}

/// Fills `all` with the new set, and `added` with the IDs that a present set lacks.
fn merge(
    present: Option<&PackedDeletionSet>,
    deleted: &Ids,
    restored: Option<&Ids>,
    replace: bool,
    [all, added]: [&mut RecordList; 2],
    pool: &WorkerPool,
) -> Result<()> {
    let restored = restored.map(Ids::tape);
    let mut restored = restored.as_ref().map(RecordList::cursor).transpose()?;
    let mut keep = |old: &[u8], all: &mut RecordList| {
        if let Some(restored) = &mut restored {
            while restored.current().is_some_and(|(id, _)| id < old) {
                restored.advance()?;
            }
        }
        let is_restored = restored
            .as_ref()
            .and_then(|restored| restored.current())
            .is_some_and(|(id, _)| id == old);
        if replace || is_restored {
            Ok(())
        } else {
            all.push(old, &[])
        }
    };
    let mut old = present
        .into_iter()
        .flat_map(PackedDeletionSet::iter)
        .peekable();
    deleted.each(pool, |id| {
        while let Some(earlier) = old.next_if(|old| *old < id) {
            keep(earlier, all)?;
        }
        if old.next_if_eq(&id).is_none() && present.is_some() {
            added.push(id, &[])?;
        }
        all.push(id, &[])
    })?;
    old.try_for_each(|later| keep(later, all))
}

/// Removes the sets that are named as tieout names them, but for `wanted`.
fn clear_away(folder: &Path, wanted: &[&String]) {
    for name in fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
    {
        let stamp = name
            .strip_suffix(".dat")
            .and_then(|stem| stem.rsplit_once('-'))
            .filter(|(start, _)| {
                start.starts_with("deleted-ids-") || start.starts_with("added-ids-")
            });
        if stamp.is_some_and(|(_, stamp)| civil::DateTime::strptime(STAMP, stamp).is_ok())
            && !wanted.contains(&&name)
        {
            // On Windows a reader may still hold it. The next release tries again.
            let _ = fs::remove_file(folder.join(name));
        }
    }
}
