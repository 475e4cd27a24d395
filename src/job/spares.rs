//! Stores the entries that people spare, as they spare them.
//!
//! They go beside a saved job, where its next run finds them, whoever starts it.

#[cfg(feature = "gui")]
use std::collections::BTreeMap;
use std::path::Path;

#[cfg(feature = "gui")]
use super::Task;
use super::{Companion, Job, Outcome};
use crate::error::Result;
#[cfg(feature = "gui")]
use crate::home::Home;
use crate::task::subtract::Spares;
#[cfg(feature = "gui")]
use crate::whole_file;
use crate::work_log;

impl Job {
    /// Returns the spares that the window has given the job, or else those beside it.
    pub(super) fn load_spares(&self) -> Result<Spares> {
        match &self.spares {
            Some(spares) => Ok(spares.clone()),
            None => self.load_companion(Companion::Spares),
        }
    }
}

#[cfg(feature = "gui")]
impl Job {
    /// Reads the spares of a delete list, whether or not its job is saved.
    pub(crate) fn stored_spares(&self, home: &Home) -> Result<Spares> {
        if !matches!(self.task, Task::Subtract(_)) {
            return Ok(Spares::default());
        }
        whole_file::load_or_default(&self.companion_path(Companion::Spares, home)?)
    }

    /// Stores more spares, each with its note.
    pub(crate) fn spare(&self, entries: BTreeMap<String, String>, home: &Home) -> Result<()> {
        let path = self.companion_path(Companion::Spares, home)?;
        work_log::edit(&path, |spares: &mut Spares| spares.spared.extend(entries))
    }

    /// Takes back the spares that pass a test, also from the job's own file.
    pub(crate) fn stop_sparing(&self, is_meant: impl Fn(&str) -> bool, home: &Home) -> Result<()> {
        let path = self.companion_path(Companion::Spares, home)?;
        work_log::edit(&path, |spares: &mut Spares| {
            spares.spared.retain(|entry, _| !is_meant(entry))
        })?;
        let Some(job_file) = &self.location else {
            return Ok(());
        };
        // The file is loaded again, since the window may have changed other settings since.
        let mut saved = Job::load(job_file)?;
        if let Task::Subtract(options) = &mut saved.task
            && options.spared.keys().any(|entry| is_meant(entry))
        {
            options.spared.retain(|entry, _| !is_meant(entry));
            saved.save(job_file)?;
        }
        Ok(())
    }

    /// Returns the job with its stored spares among its own, as a command needs them.
    pub(crate) fn with_stored_spares(&self, home: &Home) -> Result<Job> {
        let mut job = self.clone();
        if let Task::Subtract(options) = &mut job.task {
            options.spared.extend(self.stored_spares(home)?.spared);
        }
        Ok(job)
    }
}

impl Outcome {
    /// Stores what the reviewer has kept in this file, so that no later run deletes it.
    pub(super) fn store_reviewers_marks(&self, path: &Path) -> Result<()> {
        match self.findings.kept_by_reviewer() {
            Some(kept) if !kept.is_empty() => work_log::edit(path, |spares: &mut Spares| {
                spares.spared.extend(kept.clone())
            }),
            _ => Ok(()),
        }
    }
}
