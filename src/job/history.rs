//! A record of every run: names and counts, and never a row or a cell.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Job, Outcome, Summary};
use crate::error::{Error, Hold, Need, Result};
use crate::home::Home;
use crate::journal::{self, Item, Journal, Wait};
use crate::paths::absolute;
use crate::reading::{ConcernKind, Source, Step};

const HISTORY_FILE: &str = "history.db";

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
pub enum Starter {
    /// A command, typed or in a script.
    Command,
    /// The window.
    Window,
    /// A watch, because a file had changed.
    Watch,
}

/// A concern that stood when a run ended. It lacks the message, which may quote a cell.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunConcern {
    /// What sort of thing it was.
    pub kind: ConcernKind,
    /// The name of the source that it was about.
    pub source: String,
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
    /// `rows` read, and `differences` found: keys that differ, entries to delete, restated rows
    /// or open items.
    pub counts: BTreeMap<String, u64>,
    /// The concerns that stood, one for each kind and source.
    #[serde(default)]
    pub concerns: Vec<RunConcern>,
    /// They kept a comparison or a match from an all-clear. This is not stored.
    #[serde(skip)]
    pub(crate) is_in_doubt: bool,
    /// Why it was held. This is not stored, since a hold's examples quote entries.
    #[serde(skip)]
    pub(crate) holds: Vec<Hold>,
    /// What would let a failed run go on, for `tieout history` to word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) need: Option<Need>,
    /// A job that was not saved, as TOML.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) settings: Option<String>,
}

impl Run {
    /// Describes a run that started `at` and has just ended. `outputs` are those that it was to
    /// write, and are recorded only if it succeeded.
    pub(crate) fn of(
        job: &Job,
        by: Starter,
        at: Timestamp,
        result: Result<&Outcome, &Error>,
        outputs: &[PathBuf],
    ) -> Run {
        let mut run = Run::ending_now(job.location.as_deref(), by, at);
        if job.location.is_none() {
            run.job = format!(
                "{} {}",
                job.task.verb(),
                Source::names(&job.sources).join(" ")
            );
            run.settings = settings_to_keep(job);
        }
        match result {
            Ok(outcome) => {
                let summary = outcome.summary();
                run.message = summary.headline();
                run.counts.insert("rows".into(), summary.rows());
                run.counts
                    .insert("differences".into(), summary.differences());
                run.set_concerns(&summary);
                // The outcome's job has the files that any patterns stood for.
                run.inputs = source_paths(&outcome.job);
                run.outputs = outputs.iter().map(|path| absolute(path)).collect();
            }
            Err(error) => {
                run.set_error(error);
                run.inputs = source_paths(job);
            }
        }
        run
    }

    /// Describes a run that failed because the saved job itself could not be read.
    pub(crate) fn of_unreadable_job(job_path: &Path, by: Starter, error: &Error) -> Run {
        let mut run = Run::ending_now(Some(job_path), by, Timestamp::now());
        run.set_error(error);
        run
    }

    fn ending_now(job_path: Option<&Path>, by: Starter, at: Timestamp) -> Run {
        Run {
            // The history gives times in whole seconds.
            at: Timestamp::from_second(at.as_second()).unwrap_or(at),
            job: job_path
                .map(|path| Source::new(path).name())
                .unwrap_or_default(),
            job_path: job_path.map(absolute),
            by,
            outcome: Ending::Done,
            message: String::new(),
            milliseconds: Timestamp::now().duration_since(at).as_millis().max(0) as u64,
            inputs: Vec::new(),
            outputs: Vec::new(),
            counts: BTreeMap::new(),
            concerns: Vec::new(),
            is_in_doubt: false,
            holds: Vec::new(),
            need: None,
            settings: None,
        }
    }

    fn set_concerns(&mut self, summary: &Summary) {
        self.is_in_doubt = summary.is_in_doubt();
        for concern in summary.concerns() {
            let concern = RunConcern {
                kind: concern.kind,
                source: concern.source.clone(),
            };
            if !self.concerns.contains(&concern) {
                self.concerns.push(concern);
            }
        }
    }

    /// Returns the concerns in words, as in `bank.csv has a balance that breaks`, if any stood.
    pub(crate) fn concerns_clause(&self) -> Option<String> {
        if self.concerns.is_empty() {
            return None;
        }
        let mut clauses = Vec::new();
        for concern in &self.concerns {
            clauses.push(format!(
                "{} has {}",
                concern.source,
                concern.kind.in_words()
            ));
        }
        Some(clauses.join("; "))
    }

    fn set_error(&mut self, error: &Error) {
        self.outcome = match error {
            Error::Held(_) => Ending::Held,
            _ => Ending::Failed,
        };
        if let Error::Held(holds) = error {
            self.holds = holds.clone();
        }
        self.message = error.without_cells();
        self.need = error.need_without_cells();
    }

    /// Returns the job as it is saved now, or else as it was run, but for the settings that quote
    /// cells: its spared entries, the lines that were made rows or skipped by hand, and the codes
    /// in its steps.
    pub fn reopen(&self) -> Result<Job> {
        if let Some(path) = &self.job_path {
            return Job::load(path);
        }
        toml::from_str(self.settings.as_deref().unwrap_or_default())
            .map_err(|_| Error::Setting("this run's settings were not kept".into()))
    }
}

fn source_paths(job: &Job) -> Vec<PathBuf> {
    job.sources
        .iter()
        .map(|source| absolute(&source.path))
        .collect()
}

/// Returns a job that was not saved as TOML, from which it can be reopened in any folder.
fn settings_to_keep(job: &Job) -> Option<String> {
    let mut job = job.clone();
    for path in job.paths() {
        *path = absolute(path);
    }
    job.task.definition_mut().forget_cells();
    for source in &mut job.sources {
        source.reading.rows.clear();
        source.reading.not_rows.clear();
        // Codes are cells too. Their step stays, so that a rerun stops and asks for them.
        for step in &mut source.prepare {
            if let Step::Translate { codes, .. } = step {
                codes.clear();
            }
        }
    }
    toml::to_string(&job).ok()
}

fn runs_in(items: &[Item]) -> Vec<Run> {
    items
        .iter()
        .filter_map(|item| serde_json::from_slice(&item.value).ok())
        .collect()
}

/// The runs of one user, in a file that only that user can read.
pub struct History(Journal);

impl History {
    /// Opens the history, or starts it if there is none. A damaged one is set aside.
    pub fn open(home: &Home) -> Result<History> {
        Journal::open_own(&home.file(HISTORY_FILE)?).map(History)
    }

    /// Returns a notice if the history has been set aside as damaged, and nobody has been told.
    pub(crate) fn take_damage_notice(home: &Home) -> Option<String> {
        journal::take_damage_notice(&home.path_of(HISTORY_FILE), "history")
    }

    pub(crate) fn record(&self, run: &Run) -> Result<()> {
        let value = serde_json::to_vec(run)
            .map_err(|error| Error::Setting(format!("a path cannot be recorded: {error}")))?;
        self.0.write(&value, &[])?;
        Ok(())
    }

    /// Records a run that succeeds even without its record. It returns a warning if that failed.
    pub(crate) fn try_to_record(home: &Home, run: &Run) -> Option<String> {
        match History::open(home).and_then(|history| history.record(run)) {
            Ok(()) => None,
            Err(error) => Some(format!("This run is not in the history: {error}.")),
        }
    }

    /// Returns the newest `n` runs, oldest first. One that cannot be read is left out.
    pub fn runs(&self, n: usize) -> Result<Vec<Run>> {
        Ok(runs_in(&self.0.head(n, None)?))
    }

    /// Returns the runs that were recorded after the time that a journal's key stands for.
    pub(crate) fn runs_after(&self, key: u64) -> Result<Vec<Run>> {
        Ok(runs_in(&self.0.read(key, usize::MAX, &Wait::default())?))
    }

    /// Returns a number that changes whenever the history does.
    #[cfg(feature = "gui")]
    pub(crate) fn mark(&self) -> Result<u64> {
        Ok(self.0.head(1, None)?.first().map_or(0, |item| item.key))
    }

    /// Forgets every run.
    pub fn clear(&self) -> Result<()> {
        self.0.erase()
    }
}
