//! What a saved job remembers of its runs, by which two guards tell an ordinary night.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::file::relative_to;
use super::{Companion, Job};
use crate::error::{Guard, Hold, Result};
use crate::home::Home;
use crate::packed::MANIFEST;
use crate::paths::absolute;
use crate::reading::Source;
use crate::report::Format;
use crate::task::subtract::EarlierLists;
use crate::whole_file::{self, Document};

/// The contents of the file `JOB.runs.toml`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RunRecord {
    /// The datasets that the job has published to, as its file spells them.
    datasets: BTreeSet<PathBuf>,
    pub lists: EarlierLists,
}

impl Document for RunRecord {
    const VERSION: u32 = 1;
}

impl Job {
    /// Returns the record of a saved job that can delete, and `None` for any other job.
    pub(super) fn load_record(&self) -> Result<Option<RunRecord>> {
        let Some(path) = self.stored_record_path() else {
            return Ok(None);
        };
        whole_file::load_or_default(&path).map(Some)
    }

    /// Adds a list that was written, and those of `outputs` that are datasets by now.
    pub(super) fn add_to_record(
        &self,
        lists: Option<&EarlierLists>,
        outputs: &[PathBuf],
    ) -> Result<()> {
        let Some(before) = self.load_record()? else {
            return Ok(());
        };
        let mut record = before.clone();
        if let Some(lists) = lists {
            record.lists = lists.clone();
        }
        // A name with a date in it is new each day, and would only pile up.
        for output in outputs
            .iter()
            .filter(|output| self.outputs.contains(output))
        {
            if output.join(MANIFEST).is_file() {
                record.datasets.extend(self.spelt_in_record(output));
            }
        }
        if record == before {
            return Ok(());
        }
        self.save_record(&record)
    }

    /// A job may stand in a folder that its user cannot write to. Its record then goes to the
    /// user's own folder, and stays there.
    fn save_record(&self, record: &RunRecord) -> Result<()> {
        let Some(path) = self.stored_record_path() else {
            return Ok(());
        };
        whole_file::save(&path, record).or_else(|error| {
            let name = self.record_name_at_home().ok_or(error)?;
            whole_file::save(&Home::of_user().file(&name)?, record)
        })
    }

    /// Returns a hold if `output` is a dataset that the job has published to, and that is gone.
    /// A new one would tell every service that nothing was ever deleted.
    pub(crate) fn hold_on_vanished(&self, output: &Path) -> Result<Option<Hold>> {
        if !matches!(Format::of(output), Ok(Format::Dataset)) || output.join(MANIFEST).is_file() {
            return Ok(None);
        }
        let (Some(record), Some(spelling)) = (self.load_record()?, self.spelt_in_record(output))
        else {
            return Ok(None);
        };
        if !record.datasets.contains(&spelling) {
            return Ok(None);
        }
        let cause = format!(
            "the dataset {} that this job publishes to has vanished, \
             and a new one would lack its earlier deletions",
            Source::new(output).name()
        );
        Ok(Some(Hold::new(Guard::VanishedDataset, cause)))
    }

    /// Returns the record's file while a dataset of the job has vanished. A watch counts it among
    /// the job's files for that long, and so notices both the loss and the return.
    pub(crate) fn sign_of_vanished_dataset(&self) -> Option<PathBuf> {
        let has_vanished = |output: &PathBuf| matches!(self.hold_on_vanished(output), Ok(Some(_)));
        if self.outputs.iter().any(has_vanished) {
            self.stored_record_path()
        } else {
            None
        }
    }

    fn stored_record_path(&self) -> Option<PathBuf> {
        let beside_job = self.record_path()?;
        match self.record_path_at_home() {
            Some(at_home) if at_home.is_file() => Some(at_home),
            _ => Some(beside_job),
        }
    }

    fn record_path(&self) -> Option<PathBuf> {
        let formats = self.task.definition().formats();
        if !formats.contains(&Format::Dataset) {
            return None;
        }
        self.saved_companion_path(Companion::Runs)
    }

    fn record_name_at_home(&self) -> Option<String> {
        let job_file = self.location.as_ref()?;
        Some(Companion::Runs.name_at_home([job_file]))
    }

    fn record_path_at_home(&self) -> Option<PathBuf> {
        Some(Home::of_user().path_of(&self.record_name_at_home()?))
    }

    fn spelt_in_record(&self, dataset: &Path) -> Option<PathBuf> {
        let job_file = absolute(self.location.as_ref()?);
        relative_to(job_file.parent()?, dataset).ok()
    }
}
