//! The entries to post, which a match writes beside its outputs.

use std::path::{Path, PathBuf};

use super::{Extras, Job, Outcome};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::paths::absolute;
use crate::report::{self, Format};
use crate::task::Export;
use crate::workers::{WorkerPool, without_panic};

impl Job {
    /// Returns every file that a run writes.
    pub(crate) fn written_paths(&self) -> Vec<PathBuf> {
        let mut paths = self.outputs.clone();
        paths.extend(self.task.definition().journal().map(Path::to_owned));
        paths
    }

    /// Refuses a path for the entries that is not CSV, or is an input or one of `reports`.
    pub(crate) fn check_journal(&self, path: &Path, reports: &[PathBuf]) -> Result<()> {
        let refuse = |reason| Err(Error::file(path.display(), reason));
        report::check_output(path, &self.inputs())?;
        if !matches!(Format::of(path), Ok(Format::Csv | Format::Stream)) {
            return refuse("must end in .csv, to take the entries to post");
        }
        let is_same = |report: &PathBuf| {
            absolute(report) == absolute(path)
                || (path.is_file() && same_file::is_same_file(report, path).unwrap_or(false))
        };
        if reports.iter().any(is_same) {
            return refuse("cannot take both the report and the entries to post");
        }
        Ok(())
    }
}

impl Outcome {
    /// Writes the entries to post, whole or not at all. The path must have been checked.
    pub(crate) fn export_journal(
        &self,
        extras: &Extras,
        path: &Path,
        control: &Control,
    ) -> Result<()> {
        let pool = WorkerPool::new(&self.job.budget, control)?;
        let export = self.export_of(extras, &pool);
        without_panic(|| {
            report::write_whole(path, |destination| {
                self.findings.write_journal(&export, destination)
            })
        })
    }

    pub(super) fn export_of<'a>(&'a self, extras: &'a Extras, pool: &'a WorkerPool) -> Export<'a> {
        Export {
            task: &self.job.task,
            tables: &self.tables,
            extras,
            pool,
        }
    }
}
