//! Running a job and keeping a record of it, for a command, the window or a watch.

use jiff::Timestamp;

use super::{History, Job, Outcome, Run, Starter};
use crate::error::{Error, Result};
use crate::home::Home;

/// What came of running a job.
pub(crate) struct Attempt {
    pub result: Result<Outcome>,
    /// What the history is to say of it. A run that was cancelled leaves no record.
    pub run: Option<Run>,
}

impl Attempt {
    /// Adds the run to the history. A run by hand succeeds without its record, so a failure to
    /// record is returned as a warning.
    pub fn record(&self, home: &Home) -> Option<String> {
        History::try_to_record(home, self.run.as_ref()?)
    }
}

impl Job {
    /// Times `work`, which runs this job, and describes how it went.
    pub(crate) fn attempt(&self, by: Starter, work: impl FnOnce() -> Result<Outcome>) -> Attempt {
        let at = Timestamp::now();
        let result = work();
        let run = match &result {
            Err(Error::Cancelled) => None,
            // In the window, these are part of setting a job up.
            Err(Error::Question(_) | Error::SettingFault(_)) if by == Starter::Window => None,
            Err(error) => Some(Run::of(self, by, at, Err(error), &[])),
            // The window writes nothing yet. It shows a held list, which is recorded as held.
            Ok(outcome) if by == Starter::Window => Some(match outcome.holds() {
                [] => Run::of(self, by, at, Ok(outcome), &[]),
                holds => Run::of(self, by, at, Err(&Error::Held(holds.to_vec())), &[]),
            }),
            Ok(outcome) => Some(Run::of(
                self,
                by,
                at,
                Ok(outcome),
                &outcome.job.written_paths(),
            )),
        };
        Attempt { result, run }
    }
}
