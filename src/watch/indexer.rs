//! Runs a job once for all the changes that are waiting.
//!
//! It writes the outputs, records the run, and only then moves its position. Killed in between, it
//! runs again, which is harmless: files are replaced whole, and a dataset that already holds the
//! result gets no new release.

use super::state::{Channel, stamps};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::job::{History, Job, Run, Starter, Task};
use crate::journal::Wait;

const RETRY_AFTER: std::time::Duration = std::time::Duration::from_secs(300);

pub struct Indexer<'a> {
    channel: &'a Channel,
    history: &'a History,
    /// The newest state that it has looked at.
    looked_at: u64,
    /// Its last run failed for a reason that may pass, such as a full disk or an output that is open.
    retries: bool,
}

impl<'a> Indexer<'a> {
    pub fn new(channel: &'a Channel, history: &'a History) -> Indexer<'a> {
        Indexer {
            channel,
            history,
            looked_at: 0,
            retries: false,
        }
    }

    /// Until there is a state that it has not looked at, or it is time to try again.
    pub fn sleep(&self, control: &Control) -> Result<()> {
        let wait = Wait {
            at_least: 1,
            timeout: self.retries.then_some(RETRY_AFTER),
            control: control.clone(),
        };
        self.channel
            .journal
            .read_tag(self.looked_at, &self.channel.state_tag, 1, &wait)
            .map(drop)
    }

    pub fn catch_up(&mut self, control: &Control) -> Result<Option<Run>> {
        let (key, state) = self.channel.newest()?;
        self.looked_at = key;
        // A file that has moved on since then may be half written. Its next state will come.
        let is_current = || stamps(&self.channel.job) == state.stamps;
        if self.channel.changes(1)?.is_empty() || !is_current() {
            return Ok(None);
        }
        let (at, mut is_stale) = (jiff::Timestamp::now(), false);
        let (job, result) = match Job::load(&self.channel.job) {
            Ok(job) => {
                let result = job.run_guarded(true, control, || {
                    is_stale = !is_current();
                    if is_stale {
                        Err(Error::Cancelled)
                    } else {
                        Ok(())
                    }
                });
                (job, result)
            }
            Err(error) => (
                Job {
                    location: Some(self.channel.job.clone()),
                    ..Job::new(Task::Pack, [""; 0])
                },
                Err(error),
            ),
        };
        if result.is_err() && (is_stale || control.is_cancelled() || !is_current()) {
            return Ok(None);
        }
        let run = Run::of(
            &job,
            Starter::Watch,
            at,
            result.as_ref(),
            result.as_ref().map_or(&[], |outcome| &outcome.job.outputs),
        );
        self.history.record(&run)?;
        self.retries = matches!(&result, Err(Error::Io { source, .. } | Error::WorkFolder { source, .. }) if source.kind() != std::io::ErrorKind::NotFound)
            || job
                .outputs
                .iter()
                .any(|path| crate::report::check_output(path, &[]).is_err());
        if !self.retries {
            self.channel.move_to(key)?;
        }
        Ok(Some(run))
    }
}
