//! Remembers that a watch's last run was held or failed, until someone acts on it.
//!
//! The record is in the journal, so clearing the history releases no hold.

use std::path::{Path, PathBuf};

use super::state::Channel;
use crate::error::Result;
use crate::home::Home;
use crate::job::{Ending, History, Job, Run, Starter};
use crate::journal::{self, Journal};
use crate::paths::{absolute, folder_of};
use crate::report::Format;

const JOURNAL_FILE: &str = "journal.db";

/// The further tag of a stop, by which all jobs that may be stopped are found.
const ANY_STOP_TAG: &str = "first_stop";

/// One job's record of stops. Its newest item is the run that stopped, or `null` once that is over.
pub struct Stops<'a> {
    journal: &'a Journal,
    history: &'a History,
    job: &'a Path,
    tag: String,
}

impl<'a> Stops<'a> {
    pub fn of(channel: &'a Channel, history: &'a History) -> Stops<'a> {
        Stops::new(&channel.journal, history, &channel.job)
    }

    fn new(journal: &'a Journal, history: &'a History, job: &'a Path) -> Stops<'a> {
        Stops {
            journal,
            history,
            job,
            tag: format!("stop:{}", job.display()),
        }
    }

    /// Notes how a run of the watch ended, which begins a stop or ends one.
    pub fn record(&self, run: &Run) -> Result<()> {
        if run.outcome == Ending::Done {
            if self.standing()?.is_some() {
                self.end()?;
            }
            return Ok(());
        }

        let value = serde_json::to_vec(run).unwrap_or_default();
        self.journal.replace(&value, &[&self.tag, ANY_STOP_TAG])?;
        Ok(())
    }

    /// Returns the held or failed run, unless a later run has written the job's outputs.
    pub fn standing(&self) -> Result<Option<Run>> {
        let Some(item) = self.journal.head(1, Some(&self.tag))?.pop() else {
            return Ok(None);
        };
        let Ok(Some(stopped)) = serde_json::from_slice::<Option<Run>>(&item.value) else {
            return Ok(None);
        };
        if let Ok(job) = Job::load(self.job) {
            // The keys of both the journal and the history are times.
            let later_runs = self.history.runs_after(item.key)?;
            if later_runs.iter().any(|run| self.is_ended_by(run, &job)) {
                self.end()?;
                return Ok(None);
            }
        }
        Ok(Some(stopped))
    }

    fn end(&self) -> Result<()> {
        self.journal.replace(b"null", &[&self.tag])?;
        Ok(())
    }

    /// Returns whether a run did the work that the watch could not do.
    fn is_ended_by(&self, run: &Run, job: &Job) -> bool {
        let Some(job_path) = &run.job_path else {
            return false;
        };
        if run.outcome != Ending::Done || real_path(job_path) != self.job {
            return false;
        }
        // A run in the window is only a preview until something is written.
        if job.outputs.is_empty() {
            return run.by != Starter::Window;
        }
        main_outputs(job).into_iter().any(|output| {
            let mut written = run.outputs.iter();
            written.any(|path| is_instance_of(path, output))
        })
    }
}

/// Returns the runs at which this user's watches stand held or failed, wherever they were started.
pub(crate) fn stopped_watches(home: &Home) -> Result<Vec<Run>> {
    if !home.path_of(JOURNAL_FILE).exists() {
        return Ok(Vec::new());
    }
    let journal = open_journal(home)?;
    let history = History::open(home)?;
    let mut stopped = Vec::new();
    for item in journal.head(usize::MAX, Some(ANY_STOP_TAG))? {
        // A job that has been deleted needs no more attention.
        if let Ok(first) = serde_json::from_slice::<Run>(&item.value)
            && let Some(job) = first.job_path
            && job.exists()
        {
            stopped.extend(Stops::new(&journal, &history, &real_path(&job)).standing()?);
        }
    }
    Ok(stopped)
}

pub(super) fn open_journal(home: &Home) -> Result<Journal> {
    Journal::open_own(&home.file(JOURNAL_FILE)?)
}

/// Returns a notice for the history and for the journal, if it has been set aside as damaged and
/// nobody has been told.
pub(crate) fn take_damage_notices(home: &Home) -> Vec<String> {
    let of_journal =
        journal::take_damage_notice(&home.path_of(JOURNAL_FILE), "record of watched files");
    History::take_damage_notice(home)
        .into_iter()
        .chain(of_journal)
        .collect()
}

/// Forgets every run. A stop that one of them has ended is first noted as over.
pub(crate) fn clear_history(home: &Home) -> Result<()> {
    // A journal that cannot be read must not keep a user from erasing the history.
    let _ = stopped_watches(home);
    History::open(home)?.clear()
}

/// Returns the outputs that other programs act on, or all outputs if there are only reports.
/// Sending a workbook for review does not release a held list.
fn main_outputs(job: &Job) -> Vec<&PathBuf> {
    let is_report = |path: &Path| matches!(Format::of(path), Ok(Format::Xlsx | Format::Html));
    let has_only_reports = job.outputs.iter().all(|path| is_report(path));
    let outputs = job.outputs.iter();
    outputs
        .filter(|path| has_only_reports || !is_report(path))
        .collect()
}

/// Returns whether a written file is this output, whose name may hold `{date}` and `{time}`.
fn is_instance_of(written: &Path, output: &Path) -> bool {
    let name = output.file_name().unwrap_or_default().to_string_lossy();
    if !name.contains('{') {
        return real_path(written) == real_path(output);
    }
    let pattern = glob::Pattern::escape(&name)
        .replace("{date}", "????-??-??")
        .replace("{time}", "??????");
    let written_name = written.file_name().unwrap_or_default().to_string_lossy();
    glob::Pattern::new(&pattern).is_ok_and(|pattern| pattern.matches(&written_name))
        && real_path(&folder_of(written)) == real_path(&folder_of(output))
}

fn real_path(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| absolute(path))
}
