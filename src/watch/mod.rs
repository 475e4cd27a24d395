//! Keeps a saved job's outputs up to date as its files change.
//!
//! The crawler writes what the files are like into the journal, and the indexer runs the job for
//! what it finds there. Neither knows of the other, so a slow run never delays a look.

mod crawler;
mod indexer;
mod state;
mod stop;
#[cfg(test)]
mod tests;

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::control::Control;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::job::{History, Job, Run, Starter};

use crate::reading::Source;
use crate::sharing;
use crate::workers::without_panic;
use crawler::Crawler;
use indexer::Indexer;
use state::Channel;
#[cfg(feature = "gui")]
pub(crate) use stop::stopped_watches;
use stop::{Stops, open_journal};
pub(crate) use stop::{clear_history, take_damage_notices};

/// How long [`Watch::once`] waits for files that go on growing.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// The longest that a thread sleeps before it checks whether it was cancelled or resumed.
const TICK: Duration = Duration::from_millis(100);
/// While a file is changing, looks are at most this far apart, so that a run starts soon after.
const INTERVAL_WHILE_CHANGING: Duration = Duration::from_millis(500);

/// How often a watch looks, and how long it waits.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Pace {
    /// The time between looks.
    pub interval: Duration,
    /// A file counts as whole once it has not changed for this long.
    pub settle: Duration,
}

impl Pace {
    /// Sets the time between looks.
    #[must_use]
    pub fn with_interval(self, interval: Duration) -> Pace {
        Pace { interval, ..self }
    }

    /// Sets how long a file must stay unchanged to count as whole.
    #[must_use]
    pub fn with_settle(self, settle: Duration) -> Pace {
        Pace { settle, ..self }
    }
}

impl Default for Pace {
    fn default() -> Pace {
        Pace {
            interval: Duration::from_secs(2),
            settle: Duration::from_secs(3),
        }
    }
}

/// The right to keep one saved job up to date. No other process can have it at the same time.
pub struct Watch {
    channel: Channel,
    history: History,
    pace: Pace,
    paused: AtomicBool,
    /// Held for as long as the watch lives.
    _lock: File,
}

impl Watch {
    /// Takes on a saved job. It returns `None` if the job is being watched already.
    pub fn open(job: impl AsRef<Path>, home: &Home, pace: Pace) -> Result<Option<Watch>> {
        let path = dunce::canonicalize(&job).map_err(Error::io("open", job.as_ref()))?;
        let job = match Job::load(&path) {
            Ok(job) => job,
            Err(error) => {
                // The fault in the job is what the caller must hear of, recorded or not.
                let _ = record_unreadable_job(&path, home, &error);
                return Err(error);
            }
        };
        if job.sources.iter().any(Source::is_standard_input) {
            return Err(Error::file(
                path.display(),
                "reads standard input, which cannot be watched",
            ));
        }
        let Some(lock) = lock_job(&path, home)? else {
            return Ok(None);
        };
        Ok(Some(Watch {
            channel: Channel::new(open_journal(home)?, path),
            history: History::open(home)?,
            pace,
            paused: AtomicBool::new(false),
            _lock: lock,
        }))
    }

    /// Looks once, and catches up. It returns the run, if there was anything to do.
    pub fn once(&self, control: &Control) -> Result<Option<Run>> {
        let started = Instant::now();
        // However long files must stay unchanged, there is time for that to happen.
        let longest_wait = LONGEST_WAIT.max(2 * self.pace.settle);
        let mut crawler = Crawler::new(&self.channel, self.pace.settle)?;
        while !crawler.look(control)? && started.elapsed() < longest_wait && !control.is_cancelled()
        {
            std::thread::sleep(TICK);
        }
        Indexer::new(&self.channel, &self.history).catch_up(control)
    }

    /// Returns the last run if it was held or failed, and nobody has acted since. To act is to
    /// change the job or its files, or to run the job so that it writes its outputs.
    pub fn stopped_at(&self) -> Result<Option<Run>> {
        Stops::of(&self.channel, &self.history).standing()
    }

    /// Runs until `control` is cancelled, and tells `report` of each run.
    pub fn run(&self, control: &Control, report: impl Fn(&Run)) -> Result<()> {
        std::thread::scope(|scope| {
            let crawling = scope.spawn(|| cancel_when_ended(control, || self.crawl(control)));
            let indexed = cancel_when_ended(control, || self.index(control, report));
            let crawled = crawling.join().unwrap_or(Ok(()));
            indexed.and(crawled)
        })
    }

    fn crawl(&self, control: &Control) -> Result<()> {
        let mut crawler = Crawler::new(&self.channel, self.pace.settle)?;
        loop {
            let started = Instant::now();
            let is_settled = crawler.look(control)?;
            let interval = if is_settled {
                self.pace.interval
            } else {
                self.pace.interval.min(INTERVAL_WHILE_CHANGING)
            };
            sleep_until(started + interval, control)?;
        }
    }

    fn index(&self, control: &Control, report: impl Fn(&Run)) -> Result<()> {
        let mut indexer = Indexer::new(&self.channel, &self.history);
        loop {
            indexer.sleep(control)?;
            while self.is_paused() && !control.is_cancelled() {
                std::thread::sleep(TICK);
            }
            control.check()?;
            if let Some(run) = indexer.catch_up(control)? {
                report(&run);
            }
        }
    }

    /// Pauses or resumes it. While it is paused, changes are still noted, and wait.
    pub fn set_paused(&self, paused: bool) {
        self.paused.store(paused, Relaxed);
    }

    /// Returns whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.paused.load(Relaxed)
    }

    /// Returns the names of the files whose changes no run has taken in yet.
    pub fn waiting(&self) -> Result<Vec<String>> {
        self.channel.waiting()
    }
}

/// Records that a watch which has run before can no longer read its job. Under a scheduler, nobody
/// would see the error otherwise.
fn record_unreadable_job(job: &Path, home: &Home, error: &Error) -> Result<()> {
    let channel = Channel::new(open_journal(home)?, job.to_owned());
    if channel.position()? == 0 {
        return Ok(());
    }
    let history = History::open(home)?;
    let stops = Stops::of(&channel, &history);
    let run = Run::of_unreadable_job(job, Starter::Watch, error);
    let standing = stops.standing()?;
    if standing.is_some_and(|known| known.message == run.message) {
        return Ok(());
    }
    history.record(&run)?;
    stops.record(&run)
}

/// Takes the job's lock, unless another watch has it.
fn lock_job(job: &Path, home: &Home) -> Result<Option<File>> {
    let name = format!(".{}.lock", job.file_name().unwrap_or_default().display());
    // Beside the job, the lock also keeps out other users. A read-only folder cannot have one.
    let lock = match open_lock_file(&job.with_file_name(&name)) {
        Ok(lock) => lock,
        Err(_) => open_lock_file(&home.file(&format!("locks/{name}"))?)?,
    };
    match lock.try_lock() {
        Ok(()) => Ok(Some(lock)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(Error::io("lock", job)(error)),
    }
}

fn open_lock_file(path: &Path) -> Result<File> {
    sharing::open_lock_file(path).map_err(Error::io("write", path))
}

/// Runs the crawler's or the indexer's loop. If one fails, the other must end too.
fn cancel_when_ended(control: &Control, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let result = without_panic(work);
    control.cancel();
    match result {
        Err(Error::Cancelled) => Ok(()),
        result => result,
    }
}

fn sleep_until(deadline: Instant, control: &Control) -> Result<()> {
    loop {
        control.check()?;
        let Some(left) = deadline.checked_duration_since(Instant::now()) else {
            return Ok(());
        };
        std::thread::sleep(left.min(TICK));
    }
}
