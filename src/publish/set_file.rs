//! Writes a list as one `.dat` file, in place of any that is there.

use std::path::Path;

use super::draft::{Draft, Fate, Presence, seek};
use super::plan::count_long_ids;
use super::{Change, Ids, Publish, ReleasePlan, guards, write_set_to};
use crate::engine::{RecordList, Sink, SpillFile};
use crate::error::{Hold, Result};
use crate::packed::{PackedDeletionSet, ReleaseKind};
use crate::reading::Source;
use crate::whole_file;
use crate::workers::WorkerPool;

/// Writes one set, whole or not at all, unless a guard holds it.
pub fn write_set_file(
    path: &Path,
    change: &Change,
    options: &Publish,
    pool: &WorkerPool,
) -> Result<ReleasePlan> {
    let plan = plan_set_file(path, change, options, pool)?;
    plan.check(options.force)?;
    let ids = change.deleted.records();
    whole_file::write(path, |file| {
        write_set_to(file, path, &ids, options.entity()?, pool)
    })?;
    Ok(plan)
}

/// Works out what writing the set would do to the one that is at `path` now.
pub fn plan_set_file(
    path: &Path,
    change: &Change,
    options: &Publish,
    pool: &WorkerPool,
) -> Result<ReleasePlan> {
    let entity = options.entity()?;
    let mut plan = ReleasePlan {
        adds: change.deleted.count(),
        count: change.deleted.count(),
        long_ids: count_long_ids(&change.deleted.records())?,
        ..ReleasePlan::default()
    };
    // No service can load a file that is not a sound set, so replacing it loses nothing.
    if !path.is_file() {
        return Ok(plan);
    }
    let Ok(current) = PackedDeletionSet::open(path, None) else {
        return Ok(plan);
    };
    let spill = SpillFile::new(pool);
    let draft = draft_replacement(&current, change.deleted, &spill, pool)?;
    plan.adds = draft.added_count;
    plan.takes_back = draft.removed.count();

    let name = Source::new(path).name();
    let id_count = current.identifier_count() as u64;
    let hold = if change.kind == ReleaseKind::Subtract && current.entity_type() == entity {
        hold_for_restored(&current, &draft.removed, change, &name, pool)?
    } else {
        guards::takes_back("drop", &draft.removed, id_count, &name)?
    };
    plan.holds.extend(hold);
    Ok(plan)
}

fn draft_replacement<'s>(
    current: &PackedDeletionSet,
    deleted: &Ids,
    spill: &'s SpillFile,
    pool: &WorkerPool,
) -> Result<Draft<'s>> {
    let decide = |_: &[u8], presence| match presence {
        Presence::OnlyCurrent => Ok(Fate::TakenBack),
        _ => Ok(Fate::Deleted),
    };
    Draft::merge(
        Some(current),
        |visit| deleted.each(pool, visit),
        decide,
        spill,
        pool,
    )
}

/// Holds a delete list that brings too many IDs of the last one back to life.
///
/// Each night's list drops all of the night before's, since those IDs have left the index. Only
/// the dropped IDs that exist again are a sign of a stale export.
fn hold_for_restored(
    current: &PackedDeletionSet,
    dropped: &RecordList,
    change: &Change,
    name: &str,
    pool: &WorkerPool,
) -> Result<Option<Hold>> {
    let id_count = current.identifier_count() as u64;
    // Finding the restored IDs reads the sources again, which is spared where it cannot matter.
    if !guards::is_too_many(dropped.count(), id_count) {
        return Ok(None);
    }
    let Some(restored) = (change.restored)(current)? else {
        return Ok(None);
    };
    let spill = SpillFile::new(pool);
    let mut taken_back = RecordList::new(&spill, pool.page_bytes());
    let mut dropped = dropped.cursor()?;
    restored.each(pool, |id| {
        if seek(&mut dropped, id)? {
            taken_back.push(id, &[])?;
        }
        Ok(())
    })?;
    guards::takes_back("take back", &taken_back, id_count, name)
}
