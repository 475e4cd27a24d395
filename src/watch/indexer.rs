//! Runs a job once for all the changes that are waiting.
//!
//! It writes the outputs, records the run, and only then moves its position. Killed in between, it
//! runs again, which is harmless: files are replaced whole, and a dataset that already holds the
//! result gets no new release.

use std::io::ErrorKind;
use std::time::Duration;

use super::state::{Channel, State, stamps};
use super::stop::Stops;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::job::{History, Job, Outcome, ResultUse, Run, Starter};
use crate::journal::Wait;
use crate::report::check_output;

/// Long enough for a person to close a workbook, without filling the history with failures.
const RETRY_AFTER: Duration = Duration::from_secs(300);

pub struct Indexer<'a> {
    channel: &'a Channel,
    history: &'a History,
    /// The key of the newest state that it has looked at.
    looked_at: u64,
    /// Whether its last run failed for a reason that may pass by itself.
    will_retry: bool,
}

impl<'a> Indexer<'a> {
    pub fn new(channel: &'a Channel, history: &'a History) -> Indexer<'a> {
        Indexer {
            channel,
            history,
            looked_at: 0,
            will_retry: false,
        }
    }

    /// Sleeps until there is a state that it has not looked at, or it is time to try again.
    pub fn sleep(&self, control: &Control) -> Result<()> {
        let wait = Wait {
            at_least: 1,
            timeout: self.will_retry.then_some(RETRY_AFTER),
            control: control.clone(),
        };
        let Channel {
            journal, state_tag, ..
        } = self.channel;
        journal.read_tag(self.looked_at, state_tag, 1, &wait)?;
        Ok(())
    }

    /// Runs the job if changes are waiting, and returns the run.
    pub fn catch_up(&mut self, control: &Control) -> Result<Option<Run>> {
        let (key, state) = self.channel.newest()?;
        self.looked_at = key;
        if !self.is_due(key)? {
            // Files that are touched and never change would otherwise fill the journal.
            self.channel.forget_before(key)?;
            return Ok(None);
        }
        if self.check_current(&state).is_err() {
            return Ok(None);
        }
        let Some(run) = self.run_job(&state, control) else {
            return Ok(None);
        };
        self.history.record(&run)?;
        Stops::of(self.channel, self.history).record(&run)?;
        if !self.will_retry {
            self.channel.move_to(key)?;
        }
        Ok(Some(run))
    }

    /// Returns whether the state with this key, which is the newest, calls for a run.
    fn is_due(&self, key: u64) -> Result<bool> {
        if !self.channel.changes(1)?.is_empty() {
            return Ok(true);
        }
        // The same bytes may pass where they were stopped before: one guard looks at files' ages,
        // and a file may have been made readable.
        let is_touched = key > self.channel.position()?;
        Ok(is_touched && Stops::of(self.channel, self.history).standing()?.is_some())
    }

    /// Runs the job on this state of its files. It returns `None` if it was cancelled or they have
    /// changed again, since a failure on a half-written file is not worth a record.
    fn run_job(&mut self, state: &State, control: &Control) -> Option<Run> {
        let job = match Job::load(&self.channel.job) {
            Ok(job) => job,
            Err(error) => {
                self.check_current(state).ok()?;
                self.will_retry = may_pass(&error);
                return Some(Run::of_unreadable_job(
                    &self.channel.job,
                    Starter::Watch,
                    &error,
                ));
            }
        };
        let attempt = job.attempt(Starter::Watch, || self.run_if_current(&job, state, control));
        let run = attempt.run?;
        let has_blocked_output = job
            .written_paths()
            .iter()
            .any(|path| check_output(path, &[]).is_err());
        self.will_retry = has_blocked_output || attempt.result.is_err_and(|error| may_pass(&error));
        Some(run)
    }

    fn run_if_current(&self, job: &Job, state: &State, control: &Control) -> Result<Outcome> {
        let result = job.run_for(ResultUse::OwnOutputs, control, || self.check_current(state));
        if result.is_err() {
            control.check()?;
            self.check_current(state)?;
        }
        result
    }

    /// Fails as cancelled if a file has changed since this state. It may then be half written, and
    /// its next state will come.
    fn check_current(&self, state: &State) -> Result<()> {
        if stamps(&self.channel.job) == state.stamps {
            Ok(())
        } else {
            Err(Error::Cancelled)
        }
    }
}

/// Returns whether the cause may go away without any source changing, as a full disk may. A missing
/// file that comes back is a change, which starts a run by itself.
fn may_pass(error: &Error) -> bool {
    match error {
        Error::Io { source, .. } | Error::WorkFolder { source, .. } => {
            source.kind() != ErrorKind::NotFound
        }
        _ => false,
    }
}
