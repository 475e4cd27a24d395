//! Turns IDs into a packed set, or into a new release of a dataset.

#[cfg(feature = "gui")]
mod changed_ids;
mod commit;
mod draft;
mod guards;
mod ids;
mod options;
mod plan;
mod protection;
mod release;
mod set_file;
mod state;
#[cfg(test)]
mod tests;
mod undo;

use std::fs::File;
use std::path::Path;

#[cfg(feature = "gui")]
pub(crate) use changed_ids::{Direction, changed_ids};
pub(crate) use ids::Ids;
pub use options::Publish;
pub(crate) use plan::ReleasePlan;
pub(crate) use release::{Change, Provenance, plan_release, publish};
pub(crate) use set_file::{plan_set_file, write_set_file};

use crate::engine::RecordList;
use crate::error::Result;
use crate::packed::{self, PackedDeletionSet, VisitId, WrittenSet};
use crate::workers::WorkerPool;

/// Writes the keys of some records, which must be sorted and distinct, as one set. `path` names
/// the file in errors.
fn write_set_to(
    file: &mut File,
    path: &Path,
    ids: &RecordList,
    entity: &str,
    pool: &WorkerPool,
) -> Result<WrittenSet> {
    // Writing a set goes through its IDs this many times, and each time is one step of progress.
    const PASSES: u64 = 4;
    pool.control.begin("Packing", PASSES, 0.0..1.0);
    let each_id = |visit: VisitId| {
        ids.cursor()?.each(|id, _| {
            pool.check()?;
            visit(id)
        })?;
        pool.control.advance(1);
        Ok(())
    };
    let filter_bytes = pool.shares().set_filter();
    packed::write_set(file, path, entity, filter_bytes, each_id, |visit| {
        ids.visit_keys(pool, visit)
    })
}

/// Packs IDs into a file in the work folder, which is gone once the set is dropped.
fn temporary_set(ids: &Ids, entity: &str, pool: &WorkerPool) -> Result<PackedDeletionSet> {
    let mut file = pool.work.file()?;
    write_set_to(&mut file, pool.work.path(), &ids.records(), entity, pool)?;
    PackedDeletionSet::of(&file, pool.work.path(), None)
}

/// Returns one set with the IDs of all of these, if there are any.
fn union_of(
    mut sets: Vec<PackedDeletionSet>,
    pool: &WorkerPool,
) -> Result<Option<PackedDeletionSet>> {
    if sets.len() <= 1 {
        return Ok(sets.pop());
    }
    let ids = Ids::gather(pool, |new_writer| {
        let mut writer = new_writer();
        for id in sets.iter().flat_map(PackedDeletionSet::iter) {
            pool.check()?;
            writer.push(id)?;
        }
        Ok(vec![writer])
    })?;
    Ok(Some(temporary_set(&ids, sets[0].entity_type(), pool)?))
}
