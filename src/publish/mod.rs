//! Turns IDs into a packed set, or into a new release of a dataset.

mod ids;
mod merge;
mod options;
mod release;

use std::path::Path;

pub(crate) use ids::Ids;
pub use options::Publish;
pub(crate) use release::{Change, publish};

use crate::engine::RecordList;
use crate::error::Result;
use crate::packed::{self, WrittenSet};
use crate::whole_file;
use crate::workers::WorkerPool;

/// Writes one set, whole or not at all.
pub(crate) fn write_ids(ids: &Ids, entity: &str, path: &Path, pool: &WorkerPool) -> Result<()> {
    write_set_file(&ids.records(), entity, path, pool)?;
    Ok(())
}

/// Writes the keys of some records, which must be sorted and distinct, as one set.
fn write_set_file(
    ids: &RecordList,
    entity: &str,
    path: &Path,
    pool: &WorkerPool,
) -> Result<WrittenSet> {
    // Writing a set goes through its IDs this many times, and each time is one step of progress.
    const PASSES: u64 = 4;
    pool.control.begin("Packing", PASSES, 0.0..1.0);
    let each_id = |visit: &mut dyn FnMut(&[u8]) -> Result<()>| {
        ids.cursor()?.each(|id, _| {
            pool.check()?;
            visit(id)
        })?;
        pool.control.advance(1);
        Ok(())
    };
    whole_file::write(path, |file| {
        packed::write_set(
            file,
            path,
            entity,
            pool.shares().set_filter(),
            each_id,
            |visit| ids.visit_keys(pool, visit),
        )
    })
}
