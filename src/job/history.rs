//! A record of every run: names and counts, and never a row or a cell.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Job, Outcome, Summary, Task};
use crate::error::{Error, Need, Result};
use crate::home::Home;
use crate::journal::Journal;
use crate::paths::absolute;
use crate::reading::Source;

/// How a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    /// It gave its result.
    Done,
    /// A delete guard held it.
    Held,
    /// It stopped with an error.
    Failed,
}

/// What started a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Starter {
    Command,
    Window,
    Watch,
}

/// One run of a job.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// When it started.
    pub at: Timestamp,
    /// The saved job's file name, or else its command and its sources' names.
    pub job: String,
    /// The saved job's path.
    pub job_path: Option<PathBuf>,
    /// What started it.
    pub by: Starter,
    /// How it ended.
    pub outcome: Ending,
    /// Its headline, or why it was held or failed.
    pub message: String,
    /// How long it took.
    pub milliseconds: u64,
    /// The files that it read.
    pub inputs: Vec<PathBuf>,
    /// The files that it wrote.
    pub outputs: Vec<PathBuf>,
    /// `rows` read, and `differences` found: keys that differ, entries to delete, restated rows or open items.
    pub counts: BTreeMap<String, u64>,
    /// What would let a failed run go on, for `tieout history` to word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) need: Option<Need>,
    /// A job that was not saved, as TOML.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) settings: Option<String>,
}

impl Run {
    /// `outputs` are those that were to be written.
    pub(crate) fn of(
        job: &Job,
        by: Starter,
        at: Timestamp,
        result: Result<&Outcome, &Error>,
        outputs: &[PathBuf],
    ) -> Run {
        let (ran, mut unsaved) = (result.map_or(job, |outcome| &outcome.job), job.clone());
        unsaved.paths().for_each(|path| *path = absolute(path));
        if let Task::Subtract(options) = &mut unsaved.task {
            options.spared.clear();
        }
        let summary = result.ok().map(Outcome::summary);
        let counts = |summary: &Summary| {
            [
                ("rows", summary.rows()),
                ("differences", summary.differences()),
            ]
            .map(|(name, count)| (name.to_owned(), count))
        };
        Run {
            at: Timestamp::from_second(at.as_second()).unwrap_or(at),
            job: job.location.as_ref().map_or_else(
                || {
                    format!(
                        "{} {}",
                        job.task.verb(),
                        Source::names(&job.sources).join(" ")
                    )
                },
                |path| Source::new(path).name(),
            ),
            job_path: job.location.as_deref().map(absolute),
            by,
            outcome: match result {
                Ok(_) => Ending::Done,
                Err(Error::Held(_)) => Ending::Held,
                Err(_) => Ending::Failed,
            },
            message: result
                .map_or_else(Error::without_cells, |outcome| outcome.summary().headline()),
            milliseconds: Timestamp::now().duration_since(at).as_millis().max(0) as u64,
            inputs: ran
                .sources
                .iter()
                .map(|source| absolute(&source.path))
                .collect(),
            outputs: outputs
                .iter()
                .filter(|_| result.is_ok())
                .map(|path| absolute(path))
                .collect(),
            counts: summary.iter().flat_map(counts).collect(),
            need: result.err().and_then(Error::need_without_cells),
            settings: toml::to_string(&unsaved)
                .ok()
                .filter(|_| job.location.is_none()),
        }
    }

    /// The job as it is saved now, or else as it was run, but for its spared entries.
    pub fn reopen(&self) -> Result<Job> {
        let as_run = || {
            toml::from_str(self.settings.as_deref().unwrap_or_default())
                .map_err(|_| Error::Setting("this run's settings were not kept".into()))
        };
        self.job_path.as_ref().map_or_else(as_run, Job::load)
    }
}

/// The runs of one user, in a file that only that user can read.
pub struct History(Journal);

impl History {
    /// Opens it, or starts it.
    pub fn open(home: &Home) -> Result<History> {
        Journal::open(home.file("history.db")?).map(History)
    }

    pub(crate) fn record(&self, run: &Run) -> Result<()> {
        let value = serde_json::to_vec(run)
            .map_err(|error| Error::Setting(format!("a path cannot be recorded: {error}")))?;
        self.0.write(&value, &[]).map(drop)
    }

    /// Records a run by hand, which succeeds without its record. This returns what to say if so.
    pub(crate) fn try_to_record(home: &Home, run: &Run) -> Option<String> {
        History::open(home)
            .and_then(|history| history.record(run))
            .err()
            .map(|error| format!("This run is not in the history: {error}."))
    }

    /// The newest `n` runs, oldest first.
    pub fn runs(&self, n: usize) -> Result<Vec<Run>> {
        Ok(self
            .0
            .head(n, None)?
            .iter()
            .filter_map(|item| serde_json::from_slice(&item.value).ok())
            .collect())
    }

    /// Changes whenever the history does.
    pub(crate) fn mark(&self) -> Result<u64> {
        Ok(self.0.head(1, None)?.first().map_or(0, |item| item.key))
    }

    /// Forgets every run.
    pub fn clear(&self) -> Result<()> {
        self.0.erase()
    }
}
