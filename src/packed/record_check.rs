//! Checks a dataset's record of releases against itself, the manifest and the sets that it names.

use std::io::ErrorKind;
use std::path::Path;

use foldhash::HashMap;

use super::manifest::is_bare_file_name;
use super::{Access, Dataset, MANIFEST, Manifest, NamedSet, PackedDeletionSet};
use super::{RECORD, Release, Releases};
use crate::error::{Error, Result, SetFault};
use crate::whole_file;

impl Dataset {
    /// Returns the releases of the dataset in `folder`, oldest first. A dataset that only other
    /// programs have written has none on record.
    ///
    /// ```
    /// let releases = tieout::Dataset::releases("fixtures/frozen/dataset")?;
    /// assert_eq!(releases[2].sentence(), "Published user: 3 added, 0 taken back, 5 in all");
    /// # Ok::<(), tieout::Error>(())
    /// ```
    pub fn releases(folder: impl AsRef<Path>) -> Result<Vec<Release>> {
        let folder = folder.as_ref();
        Manifest::with_current(folder, |manifest| {
            Ok(Releases::read_checked(folder, Some(manifest))?.all)
        })
    }

    /// Checks the record of releases, and every ID of the sets that it names for this entity type
    /// or for all. Returns the number of those releases.
    pub fn verify_releases(folder: impl AsRef<Path>, entity_type: Option<&str>) -> Result<usize> {
        let folder = folder.as_ref();
        Manifest::with_current(folder, |manifest| {
            let mut releases = Releases::read_checked(folder, Some(manifest))?.all;
            if let Some(entity_type) = entity_type {
                releases.retain(|release| release.entity == entity_type);
            }
            for named in releases.iter().flat_map(Release::named_sets) {
                let set = named.open(folder, &Access::Direct)?;
                set.verify().map_err(|error| unusable_set(folder, &error))?;
            }
            Ok(releases.len())
        })
    }
}

impl NamedSet<'_> {
    /// Opens the set, and checks that it is the one that the record describes.
    pub fn open(&self, folder: &Path, access: &Access) -> Result<PackedDeletionSet> {
        let path = folder.join(self.file_name);
        let set = PackedDeletionSet::open_with(&path, Some(self.entity), access)
            .map_err(|error| unusable_set(folder, &error))?;
        if set.identifier_count() as u64 != self.id_count {
            let reason = format!("{} has another number of IDs than it says", self.file_name);
            return Err(damaged(folder, reason));
        }
        Ok(set)
    }
}

impl Releases {
    /// Reads the record, and fails if it disagrees with itself or with the manifest.
    pub fn read_checked(folder: &Path, manifest: Option<&Manifest>) -> Result<Releases> {
        let mut releases: Releases = match whole_file::load(&folder.join(RECORD)) {
            Ok(releases) => releases,
            Err(Error::Io { source, .. }) => {
                return match source.kind() {
                    ErrorKind::NotFound => Ok(Releases::default()),
                    ErrorKind::InvalidData => Err(damaged(folder, "it is not text".into())),
                    _ => Err(Error::io("read", &folder.join(RECORD))(source)),
                };
            }
            Err(Error::File { reason, .. }) => return Err(damaged(folder, format!("it {reason}"))),
            Err(error) => return Err(error),
        };
        if releases.all.is_empty() {
            return Err(damaged(folder, "it lists no release".into()));
        }
        releases.drop_unpublished(manifest);
        releases.link_protection();
        match check(&releases.all, manifest) {
            Ok(()) => Ok(releases),
            Err(reason) => Err(damaged(folder, reason)),
        }
    }

    /// Drops the release that a crash kept from being published. There can only be one, since
    /// the next publisher drops it too.
    fn drop_unpublished(&mut self, manifest: Option<&Manifest>) {
        let is_newer = |release: &&Release| {
            manifest.is_none_or(|manifest| release.dataset_version > manifest.version())
        };
        if self.all.iter().rev().take_while(is_newer).count() == 1 {
            self.all.pop();
        }
    }
}

/// Returns a clause that says what is wrong with the releases, if anything is.
fn check(releases: &[Release], manifest: Option<&Manifest>) -> Result<(), String> {
    let Some(last) = releases.last() else {
        return Ok(());
    };
    let Some(manifest) = manifest else {
        return Err(format!("it lists releases, and {MANIFEST} is gone"));
    };
    let mut latest: HashMap<&str, &Release> = HashMap::default();
    let mut has_gap = false;
    for (index, release) in releases.iter().enumerate() {
        // Version 1 did not mark where another program had published in between.
        if release.follows_gap || release.command.is_none() {
            latest
                .retain(|_, earlier| release.previous_checksum.as_ref() == Some(&earlier.checksum));
            has_gap = true;
        }
        let before = latest.insert(&release.entity, release);
        if let Some(fault) = fault_of(release, before, has_gap) {
            return Err(format!("release {} {fault}", index + 1));
        }
    }
    // What another program has published since is not on record, and that is no damage.
    if !manifest.is_by_tieout() {
        return Ok(());
    }
    if last.dataset_version != manifest.version() {
        return Err(format!("its last release is not the one in {MANIFEST}"));
    }
    check_against_entries(&latest, has_gap, manifest)
}

/// Returns what is wrong with a release, given the one `before` it of the same entity type.
fn fault_of(release: &Release, before: Option<&Release>, has_gap: bool) -> Option<&'static str> {
    let sets = release.named_sets();
    if !sets.iter().all(|set| is_bare_file_name(set.file_name)) {
        return Some("names a file outside the dataset");
    }
    if release.protected > Some(release.count) {
        return Some("protects more IDs than it has");
    }
    let count_before = match before {
        Some(before) if release.previous_checksum.as_ref() == Some(&before.checksum) => {
            before.count
        }
        None if release.previous_checksum.is_none() => 0,
        None if has_gap => return None,
        _ => return Some("does not follow from the one before it"),
    };
    if count_before.checked_add(release.added) != release.count.checked_add(release.removed) {
        return Some("has counts that do not add up");
    }
    None
}

/// Checks that each entity type's latest release gave the set that the manifest names.
fn check_against_entries(
    latest: &HashMap<&str, &Release>,
    has_gap: bool,
    manifest: &Manifest,
) -> Result<(), String> {
    for (entity, release) in latest {
        let agrees = manifest.entry(entity).is_some_and(|entry| {
            entry.checksum == release.checksum && entry.identifier_count == release.count
        });
        if !agrees {
            return Err(format!(
                "its last release of {entity} disagrees with {MANIFEST}"
            ));
        }
    }
    for entity in manifest.entity_type_names() {
        if !has_gap && !latest.contains_key(entity) {
            return Err(format!("it lists no release of {entity}"));
        }
    }
    Ok(())
}

fn unusable_set(folder: &Path, error: &Error) -> Error {
    damaged(folder, format!("a set that it names is unusable ({error})"))
}

fn damaged(folder: &Path, reason: String) -> Error {
    Error::Set {
        file: folder.join(RECORD).display().to_string(),
        fault: SetFault::DamagedRecord(reason.into()),
    }
}
