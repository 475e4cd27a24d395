//! A finished job: its figures, and its rows for any number of exports.

#[cfg(feature = "gui")]
use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::sign_off::InputsRead;
use super::{Job, Summary};
use crate::engine::View;
use crate::error::{Hold, Result};
use crate::home::Home;
use crate::packed::Release;
use crate::report::Signature;
#[cfg(feature = "gui")]
use crate::table::Concern;
use crate::table::Table;
use crate::task::Findings;

/// The result of a [`Job`]. A large one lives in unnamed files, which go when it is dropped.
pub struct Outcome {
    /// The job as it ran, with its patterns and dates filled in.
    pub(crate) job: Job,
    pub(super) findings: Arc<dyn Findings>,
    /// The sources that the job opened for its task.
    pub(super) tables: Vec<Table>,
    pub(super) started_at: jiff::Timestamp,
    pub(super) releases: Vec<Release>,
    pub(super) publishing_remarks: Mutex<Vec<String>>,
    /// Whose history its exports go into, for a result that stays open in the window.
    pub(crate) home: Option<Home>,
    /// Why the last export is not in that history, until the window has said so.
    pub(crate) history_warning: Mutex<Option<String>>,
    pub(super) inputs_read: Arc<InputsRead>,
    /// The digest of the decisions or spares that the task followed, if it takes any.
    pub(super) followed_work: Option<String>,
    /// The file in which the window has saved the job.
    pub(super) saved_as: Mutex<Option<PathBuf>>,
    pub(super) signatures: Vec<Signature>,
}

impl Outcome {
    /// Returns the figures.
    pub fn summary(&self) -> Summary<'_> {
        self.findings.summary()
    }

    /// Returns the releases that [`Job::run`] published. A dataset that needed no change has none.
    pub fn releases(&self) -> &[Release] {
        &self.releases
    }

    /// Returns each source's concerns, accepted or not, in the job's order.
    #[cfg(feature = "gui")]
    pub(crate) fn concerns_by_source(&self) -> Vec<Vec<Concern>> {
        let figures = self.summary().figures();
        // A task with one source may open it by itself, and then has no figures for it.
        if self.job.sources.len() == 1 {
            return vec![figures.concerns().into_iter().cloned().collect()];
        }
        let sources = figures.sources().into_iter();
        sources.map(|source| source.concerns.clone()).collect()
    }

    /// Returns the task's own result, if it is of this type.
    #[cfg(feature = "gui")]
    pub(crate) fn findings<T: Findings>(&self) -> Option<Arc<T>> {
        let findings: Arc<dyn Any + Send + Sync> = self.findings.clone();
        findings.downcast().ok()
    }

    /// Returns every group that belongs in a report or a list.
    pub(crate) fn whole(&self) -> Option<View> {
        self.findings.whole()
    }

    /// Returns the names of the sources that have changed since the run.
    #[cfg(feature = "gui")]
    pub(crate) fn changed_sources(&self) -> Vec<String> {
        let mut names = Vec::new();
        for table in &self.tables {
            if table.has_changed() {
                names.push(table.name.clone());
            }
        }
        for source in &self.job.sources {
            if self.findings.is_stale(source) {
                names.push(source.name());
            }
        }
        names
    }

    /// Returns the reasons why the delete guards hold the result, wherever it is written.
    pub(crate) fn holds(&self) -> &[Hold] {
        self.findings.holds()
    }

    /// Returns those reasons, and any that come from writing it to these outputs.
    pub(super) fn holds_for(&self, outputs: &[PathBuf]) -> Result<Vec<Hold>> {
        let mut holds = self.holds().to_vec();
        for output in outputs {
            holds.extend(self.job.hold_on_vanished(output)?);
        }
        Ok(holds)
    }
}
