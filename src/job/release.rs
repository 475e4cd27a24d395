//! Writes a job's result as a packed set, or as a release of a dataset.

use std::path::Path;

use super::Outcome;
use crate::error::{Hold, Result};
use crate::packed::Release;
use crate::publish::{self, Change, Publish};
use crate::reading::Source;
use crate::report::Format;
use crate::workers::WorkerPool;

impl Outcome {
    /// Writes one set, or a release of a dataset that records the `overridden` guards.
    pub(super) fn write_packed(
        &self,
        path: &Path,
        format: Format,
        options: &Publish,
        overridden: Vec<Hold>,
        pool: &WorkerPool,
    ) -> Result<Option<Release>> {
        let deletions = self.findings.deletions();
        let deletions = deletions.expect("a task with a packed format finds deletions");
        let deleted = deletions.deleted_ids(pool)?;
        if format == Format::Set {
            publish::write_ids(&deleted, options.entity()?, path, pool)?;
            return Ok(None);
        }
        let change = Change {
            deleted: &deleted,
            restored: &|set| deletions.restored_ids(set, pool),
            sources: Source::names(&self.job.sources),
            overridden: overridden.into_iter().map(|hold| hold.cause).collect(),
        };
        publish::publish(path, change, options, pool)
    }
}
