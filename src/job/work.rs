//! Where a job's decisions, notes or spares are kept, and its log of them.

#[cfg(feature = "gui")]
use std::path::Path;

use super::Outcome;
#[cfg(feature = "gui")]
use super::{Companion, Job, Task};
use crate::error::Result;
#[cfg(feature = "gui")]
use crate::home::Home;
use crate::report::{Section, time_in_words};
use crate::task::fact;
#[cfg(feature = "gui")]
use crate::task::{compare::Notes, matching::Decisions, subtract::Spares};
use crate::work_log::Log;
#[cfg(feature = "gui")]
use crate::work_log::carry_over;

/// A cover with more would be longer than the rows that it stands before.
const MOST_ENTRIES_ON_COVER: usize = 200;

#[cfg(feature = "gui")]
impl Job {
    /// Returns the companion that holds a person's work on this task's result, if it takes any.
    fn work_companion(&self) -> Option<Companion> {
        match self.task {
            Task::Compare(_) => Some(Companion::Notes),
            Task::Match(_) => Some(Companion::Decisions),
            Task::Subtract(_) => Some(Companion::Spares),
            Task::Pack | Task::Statements(_) => None,
        }
    }

    /// Returns the job's log, which is in the user's folder until the job is saved.
    pub(crate) fn log(&self, home: &Home) -> Result<Option<Log>> {
        match (&self.location, self.work_companion()) {
            (Some(job_file), _) => Ok(Some(Log::of_job(job_file))),
            (None, Some(work)) => Ok(Some(Log::of_work(&self.companion_path(work, home)?))),
            (None, None) => Ok(None),
        }
    }

    /// Saves the job, and beside it the work on its result with the log of that work.
    pub(crate) fn save_with_work(&self, path: &Path, home: &Home) -> Result<()> {
        self.save(path)?;
        let Some(companion) = self.work_companion() else {
            return Ok(());
        };
        let from = &self.companion_path(companion, home)?;
        let to = &Job::load(path)?.companion_path(companion, home)?;
        if same_file::is_same_file(from, to).unwrap_or(false) {
            return Ok(());
        }
        match companion {
            Companion::Notes => carry_over(from, to, |there: &mut Notes, work| *there = work),
            Companion::Decisions => {
                carry_over(from, to, |there: &mut Decisions, work| *there = work)
            }
            // Dropping a spare that is there already could delete something.
            _ => carry_over(from, to, |there: &mut Spares, work| {
                there.spared.extend(work.spared)
            }),
        }
    }
}

impl Outcome {
    fn log(&self) -> Result<Option<Log>> {
        if let Some(job_file) = self.job_file() {
            return Ok(Some(Log::of_job(&job_file)));
        }
        #[cfg(feature = "gui")]
        if let Some(home) = &self.home {
            return self.job.log(home);
        }
        Ok(None)
    }

    /// Returns the end of the log, for a report's cover.
    pub(super) fn log_section(&self) -> Result<Section> {
        let mut facts = Vec::new();
        if let Some(log) = self.log()? {
            let recent = log.recent(MOST_ENTRIES_ON_COVER)?;
            for sentence in recent.omissions() {
                facts.push(fact("Not shown", sentence));
            }
            for entry in &recent.entries {
                let done = format!("{}: {}", entry.by, entry.in_words());
                facts.push(fact(time_in_words(entry.at), done));
            }
        }
        Ok(Section {
            title: "Log".to_owned(),
            facts,
        })
    }
}
