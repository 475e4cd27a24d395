//! Plans and writes a job's result as a packed set, or as a release of a dataset.

use std::fs::File;
use std::path::Path;

use super::{Outcome, Task};
use crate::control::Control;
use crate::error::{Error, Hold, Result};
use crate::format::sha256;
use crate::packed::{Release, ReleaseKind};
use crate::publish::{self, Change, Provenance, Publish, ReleasePlan};
use crate::reading::Source;
use crate::report::Format;
use crate::table::Table;
use crate::workers::WorkerPool;

impl Outcome {
    /// Returns what a publisher should know of the sets that were written, as sentences.
    pub fn publishing_remarks(&self) -> Vec<String> {
        self.publishing_remarks.lock().clone()
    }

    /// Works out what writing to a `.dat` file or a dataset would do, and which guards would hold
    /// it. Nothing is written, locked or created.
    pub(crate) fn plan_release(
        &self,
        path: &Path,
        options: &Publish,
        pool: &WorkerPool,
    ) -> Result<ReleasePlan> {
        let format = self.job.check_format(path)?;
        self.with_change(pool, |change| match format {
            Format::Set => publish::plan_set_file(path, change, options, pool),
            _ => publish::plan_release(path, change, options, pool),
        })
    }

    /// Returns the holds that keep the job from writing any of its outputs.
    pub(super) fn holds_before_writing(&self, control: &Control) -> Result<Vec<Hold>> {
        let job = &self.job;
        if job.publish.force {
            return Ok(Vec::new());
        }
        let holds = self.holds_for(&job.outputs)?;
        // Each release is checked as it is written, which is enough for a single output. But a
        // person who overrides one hold overrides them all, and so must be shown them all.
        if holds.is_empty() && job.outputs.len() < 2 {
            return Ok(holds);
        }
        self.holds_of_all_outputs(&WorkerPool::new(&job.budget, control)?)
    }

    /// Returns every hold that writing the job's outputs would meet.
    pub(super) fn holds_of_all_outputs(&self, pool: &WorkerPool) -> Result<Vec<Hold>> {
        let job = &self.job;
        let mut holds = self.holds_for(&job.outputs)?;
        for path in &job.outputs {
            if Format::of(path)?.is_packed() {
                holds.extend(self.plan_release(path, &job.publish, pool)?.holds);
            }
        }
        Ok(holds)
    }

    /// Writes one set, or a release of a dataset that records the `overridden` guards.
    pub(super) fn write_packed(
        &self,
        path: &Path,
        format: Format,
        options: &Publish,
        overridden: Vec<Hold>,
        pool: &WorkerPool,
    ) -> Result<Option<Release>> {
        self.with_change(pool, |change| {
            if format == Format::Set {
                self.keep_remarks(&publish::write_set_file(path, change, options, pool)?);
                return Ok(None);
            }
            let provenance = Provenance {
                sources: Source::names(&self.job.inputs()),
                sha256: &|| self.input_checksums(pool),
                overridden,
            };
            let published = publish::publish(path, change, provenance, options, pool)?;
            self.keep_remarks(&published.plan);
            Ok(published.release)
        })
    }

    /// Gathers the result's IDs, and hands them to `work` as a change to a set.
    fn with_change<T>(
        &self,
        pool: &WorkerPool,
        work: impl FnOnce(&Change) -> Result<T>,
    ) -> Result<T> {
        let deletions = self.findings.deletions();
        let deletions = deletions.expect("a task with a packed format finds deletions");
        let deleted = deletions.deleted_ids(pool)?;
        work(&Change {
            kind: match self.job.task {
                Task::Pack => ReleaseKind::Pack,
                _ => ReleaseKind::Subtract,
            },
            deleted: &deleted,
            staleness: deletions.staleness(),
            restored: &|set| deletions.restored_ids(set, pool),
        })
    }

    /// Reads every source again, and returns the SHA-256 of each.
    pub(super) fn source_checksums(&self, pool: &WorkerPool) -> Result<Vec<String>> {
        let bytes = self.tables.iter().map(Table::stored_bytes).sum();
        pool.control
            .begin("Fingerprinting the files", bytes, 0.0..1.0);
        pool.map(self.tables.iter(), |table| table.sha256(pool))
    }

    /// Returns the SHA-256 of the sources, and then of any other input, such as a review.
    pub(super) fn input_checksums(&self, pool: &WorkerPool) -> Result<Vec<String>> {
        let mut checksums = self.source_checksums(pool)?;
        for path in self.job.other_inputs() {
            let mut file = File::open(path).map_err(Error::io("open", path))?;
            checksums.push(sha256(&mut file, path, || pool.check())?);
        }
        Ok(checksums)
    }

    fn keep_remarks(&self, plan: &ReleasePlan) {
        let mut remarks = self.publishing_remarks.lock();
        for remark in plan.remarks() {
            if !remarks.contains(&remark) {
                remarks.push(remark);
            }
        }
    }
}
