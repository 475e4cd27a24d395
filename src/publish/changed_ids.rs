//! Finds the IDs that a past release added or took back, to show them.

use std::path::Path;

use super::draft::{OrderedSearch, ids_of};
use super::state::DatasetState;
use super::{Ids, temporary_set, union_of};
use crate::error::{Error, Result};
use crate::packed::{Access, NamedSet, PackedDeletionSet, Release};
use crate::workers::WorkerPool;

/// The two ways in which a release changes a set.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Direction {
    #[default]
    Added,
    TakenBack,
}

/// Returns a private copy of the IDs that a release changed in one direction, if it changed any.
pub fn changed_ids(
    folder: &Path,
    release: &Release,
    direction: Direction,
    pool: &WorkerPool,
) -> Result<Option<PackedDeletionSet>> {
    let (id_count, named) = match direction {
        Direction::Added => (release.added, release.added_set()),
        Direction::TakenBack => (release.removed, release.removed_set()),
    };
    match named {
        Some(named) => Ok(Some(named.open(folder, &Access::Copy(pool.work.clone()))?)),
        None if id_count == 0 => Ok(None),
        None if direction == Direction::TakenBack => Err(not_on_record(folder)),
        None => DatasetState::inspect(folder, |state| set_after(release, state, pool).map(Some)),
    }
}

fn not_on_record(folder: &Path) -> Error {
    Error::file(folder.display(), "no longer has these IDs on record")
}

/// Rebuilds the set as a release left it, from the current set and the changes since. The first
/// release's IDs are kept in no file of their own, which would double a dataset's size.
fn set_after(
    release: &Release,
    state: &DatasetState,
    pool: &WorkerPool,
) -> Result<PackedDeletionSet> {
    let folder = state.folder;
    let chain = state.chain(&release.entity);
    let is_same = |other: &Release| other.dataset_version == release.dataset_version;
    let (Some(position), Some(entry)) =
        (chain.iter().position(is_same), state.entry(&release.entity))
    else {
        return Err(not_on_record(folder));
    };
    let current = entry.open(folder, &Access::Direct)?;
    let open = |named: Option<NamedSet>| {
        named
            .map(|named| named.open(folder, &Access::Direct))
            .transpose()
    };

    let ids = Ids::gather(pool, |new_writer| {
        let mut writer = new_writer();
        let mut added_since: Vec<PackedDeletionSet> = Vec::new();
        for later in chain[..position].iter().rev() {
            for id in ids_of(open(later.removed_set())?.as_ref()) {
                pool.check()?;
                if !added_since.iter().any(|added| added.contains(id)) {
                    writer.push(id)?;
                }
            }
            added_since.extend(open(later.added_set())?);
        }
        let added_since = union_of(added_since, pool)?;
        let mut added_since = OrderedSearch::new(added_since.as_ref());
        for id in current.iter() {
            pool.check()?;
            if !added_since.finds(id) {
                writer.push(id)?;
            }
        }
        Ok(vec![writer])
    })?;
    // Version 1 of the record did not keep the IDs that were taken back.
    if ids.count() != release.count {
        return Err(not_on_record(folder));
    }
    temporary_set(&ids, &release.entity, pool)
}
