//! Reverses the last release of a dataset, with a new one.

use std::fs;
use std::path::Path;

use super::commit::{LockedDataset, Origin};
use super::draft::{Draft, Fate, OrderedSearch, Presence, ids_of};
use super::protection::Protection;
use super::state::DatasetState;
use crate::budget::Budget;
use crate::control::Control;
use crate::engine::SpillFile;
use crate::error::{Error, Result, SetFault, UndoFault};
use crate::packed::{Access, Dataset, Manifest, PackedDeletionSet, Release, ReleaseKind};
use crate::packed::{VisitId, checksum_text};
use crate::workers::{WorkerPool, without_panic};

impl Dataset {
    /// Publishes a release that reverses the last one of this entity type, or the last of any.
    /// Undoing an undo makes the release again.
    pub fn undo(
        folder: impl AsRef<Path>,
        entity_type: Option<&str>,
        budget: &Budget,
        control: &Control,
    ) -> Result<Release> {
        let folder = folder.as_ref();
        let pool = WorkerPool::new(budget, control)?;
        without_panic(|| {
            let dataset = lock_existing(folder, &pool)?;
            let last = last_release(&dataset.state, entity_type)?;
            reverse(dataset, &last, &pool)
        })
    }

    /// Reverses this very release. It fails if another of its entity type has followed it, so
    /// that nobody undoes a release that they have not seen.
    pub fn undo_release(
        folder: impl AsRef<Path>,
        release: &Release,
        budget: &Budget,
        control: &Control,
    ) -> Result<Release> {
        let folder = folder.as_ref();
        let pool = WorkerPool::new(budget, control)?;
        without_panic(|| {
            let dataset = lock_existing(folder, &pool)?;
            let last = last_release(&dataset.state, Some(&release.entity))?;
            if last.dataset_version != release.dataset_version {
                return Err(refusal(folder, UndoFault::Superseded));
            }
            reverse(dataset, &last, &pool)
        })
    }
}

fn lock_existing<'a>(folder: &'a Path, pool: &WorkerPool) -> Result<LockedDataset<'a>> {
    // A folder that holds no dataset must not be left with a lock file.
    Manifest::read(folder)?;
    LockedDataset::open(folder, pool)
}

fn refusal(folder: &Path, fault: UndoFault) -> Error {
    Error::Set {
        file: folder.display().to_string(),
        fault: SetFault::CannotUndo(fault),
    }
}

/// Returns the release to reverse, which is the one that made its entity type's current set.
fn last_release(state: &DatasetState, entity: Option<&str>) -> Result<Release> {
    let entity = match (entity, &state.manifest) {
        (Some(entity), Some(manifest)) => {
            &manifest.required_entry(entity, state.folder)?.entity_type
        }
        _ => match state.releases.all.last() {
            Some(last) if !state.has_gap() => &last.entity,
            _ => return Err(refusal(state.folder, UndoFault::NotOnRecord)),
        },
    };
    let last = state.chain(entity).into_iter().next();
    last.ok_or_else(|| refusal(state.folder, UndoFault::NotOnRecord))
}

fn reverse(dataset: LockedDataset, last: &Release, pool: &WorkerPool) -> Result<Release> {
    let state = &dataset.state;
    let folder = state.folder;
    let entry = state.entry(&last.entity);
    let current = entry
        .map(|entry| entry.open(folder, &Access::Direct))
        .transpose()?;
    let reversal = Reversal::of(last, folder)?;
    let protection = Protection::after(&state.chain(&last.entity)[1..], folder, pool)?;

    let mut is_protected = protection.ordered_test();
    let mut added = OrderedSearch::new(reversal.added.as_ref());
    let decide = |id: &[u8], presence| {
        if presence == Presence::OnlyCurrent && (reversal.clears_set || added.finds(id)) {
            return Ok(Fate::TakenBack);
        }
        Ok(Fate::staying(is_protected(id)))
    };
    let each_returning = |visit: VisitId| {
        for id in ids_of(reversal.returning.as_ref()) {
            pool.check()?;
            visit(id)?;
        }
        Ok(())
    };
    let spill = SpillFile::new(pool);
    let draft = Draft::merge(current.as_ref(), each_returning, decide, &spill, pool)?;
    if draft.added_count != last.removed || draft.removed.count() != last.added {
        return Err(refusal(folder, UndoFault::SetsDisagree));
    }
    let origin = Origin {
        kind: ReleaseKind::Undo,
        entity: &last.entity,
        sources: Vec::new(),
        sha256: Vec::new(),
        replaced: false,
        overridden: Vec::new(),
        overrules: Vec::new(),
    };
    dataset.commit(&draft, origin, pool)
}

/// What turns the set after a release into the set before it.
struct Reversal {
    /// IDs that leave the set.
    added: Option<PackedDeletionSet>,
    /// Whether all IDs leave the set, except for the returning ones.
    clears_set: bool,
    /// IDs that are in the set afterwards.
    returning: Option<PackedDeletionSet>,
}

impl Reversal {
    fn of(release: &Release, folder: &Path) -> Result<Reversal> {
        // Version 1 did not keep what was taken back, but the set before may still be there.
        if release.removed > 0 && release.removed_file.is_none() {
            let previous = find_previous_set(release, folder);
            let previous = previous.ok_or_else(|| refusal(folder, UndoFault::TakenBackUnknown))?;
            return Ok(Reversal {
                added: None,
                clears_set: true,
                returning: Some(previous),
            });
        }
        let mut reversal = Reversal {
            added: None,
            clears_set: release.began_set(),
            returning: None,
        };
        if let Some(named) = release.added_set() {
            reversal.added = Some(named.open(folder, &Access::Direct)?);
        }
        if let Some(named) = release.removed_set() {
            reversal.returning = Some(named.open(folder, &Access::Direct)?);
        }
        Ok(reversal)
    }
}

/// Looks through the folder for the set that a release started from.
fn find_previous_set(release: &Release, folder: &Path) -> Option<PackedDeletionSet> {
    let checksum = release.previous_checksum.as_ref()?;
    for file in fs::read_dir(folder).ok()?.flatten() {
        let path = file.path();
        if path.is_file()
            && let Ok(set) = PackedDeletionSet::open(path, release.entity.as_str())
            && checksum_text(set.checksum()) == *checksum
        {
            return Some(set);
        }
    }
    None
}
