//! Turns IDs into a packed set, or into a new release of a dataset.

mod ids;
mod merge;
mod release;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub(crate) use ids::Ids;
pub(crate) use release::{Change, publish};

use crate::engine::RecordList;
use crate::error::Result;
use crate::workers::WorkerPool;
use crate::{packed, whole_file};

/// How a delete list is written.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Publish {
    /// What the IDs identify, such as `user`. A packed set or a dataset needs it.
    pub entity: Option<String>,
    /// Starts a dataset's entity type afresh, where it would be added to.
    pub replace: bool,
    /// Overrides the delete guards. It holds for one run, and is never saved with a job.
    #[serde(skip)]
    pub force: bool,
}

impl Publish {
    pub(crate) fn entity(&self) -> Result<&str> {
        let entity = self.entity.as_deref().unwrap_or_default();
        packed::check_entity_type(entity).map(|()| entity)
    }
}

/// Writes one set, whole or not at all.
pub(crate) fn write_ids(ids: &Ids, entity: &str, path: &Path, pool: &WorkerPool) -> Result<()> {
    write_tape(&ids.tape(), entity, path, pool).map(drop)
}

/// Returns the set's count and checksum.
fn write_tape(
    ids: &RecordList,
    entity: &str,
    path: &Path,
    pool: &WorkerPool,
) -> Result<(u64, u32)> {
    const PASSES: u64 = 4;
    pool.control.begin("Packing", PASSES, 0.0..1.0);
    let each_id = |visit: &mut dyn FnMut(&[u8]) -> Result<()>| {
        ids.cursor()?
            .each(|id, _| pool.check().and_then(|()| visit(id)))?;
        pool.control.advance(1);
        Ok(())
    };
    whole_file::write(path, |file| {
        packed::write_set(file, path, entity, pool.memory / 3, each_id, |visit| {
            ids.visit_keys(pool, visit)
        })
    })
}
