//! Keeps a saved job's outputs up to date as its files change.
//!
//! The crawler writes what the files are like into the journal, and the indexer runs the job for
//! what it finds there. Neither knows of the other, so a slow run never delays a look.

mod crawler;
mod indexer;
mod state;
#[cfg(test)]
mod tests;

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::control::Control;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::job::{History, Job, Run};
use crate::journal::Journal;
use crawler::Crawler;
use indexer::Indexer;
use state::Channel;

/// How long a single look waits for files that go on growing.
const PATIENCE: Duration = Duration::from_secs(20);
const NAP: Duration = Duration::from_millis(100);

/// How often a watch looks, and how long it waits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pace {
    /// The time between looks.
    pub interval: Duration,
    /// A file counts as whole once it has not changed for this long.
    pub settle: Duration,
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
    _lock: File,
}

impl Watch {
    /// `None` if the job is being watched already.
    pub fn open(job: impl AsRef<Path>, home: &Home, pace: Pace) -> Result<Option<Watch>> {
        let path = dunce::canonicalize(&job).map_err(Error::io("open", job.as_ref()))?;
        if Job::load(&path)?
            .sources
            .iter()
            .any(|source| source.is_standard_input())
        {
            return Err(Error::file(
                path.display(),
                "reads standard input, which cannot be watched",
            ));
        }
        // Beside the job, the lock also keeps out other users. A folder that is read-only cannot have one.
        let name = format!(".{}.lock", path.file_name().unwrap_or_default().display());
        let open = |path: &Path| {
            File::options()
                .create(true)
                .append(true)
                .open(path)
                .or_else(|_| File::open(path))
                .map_err(Error::io("write", path))
        };
        let lock = open(&path.with_file_name(&name))
            .or_else(|_| open(&home.file(&format!("locks/{name}"))?))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(Error::io("lock", &path)(error)),
            Ok(()) => {}
        }
        let channel = Channel::new(Journal::open(home.file("journal.db")?)?, path);
        Ok(Some(Watch {
            channel,
            history: History::open(home)?,
            pace,
            paused: false.into(),
            _lock: lock,
        }))
    }

    /// Looks once, and catches up. It returns the run, if there was anything to do.
    pub fn once(&self, control: &Control) -> Result<Option<Run>> {
        let (started, mut crawler) = (
            Instant::now(),
            Crawler::new(&self.channel, self.pace.settle)?,
        );
        while !crawler.look(control)?
            && started.elapsed() < PATIENCE.max(2 * self.pace.settle)
            && !control.is_cancelled()
        {
            std::thread::sleep(NAP);
        }
        Indexer::new(&self.channel, &self.history).catch_up(control)
    }

    /// Runs until `control` is cancelled, and tells `report` of each run.
    pub fn run(&self, control: &Control, report: impl Fn(&Run)) -> Result<()> {
        let crawl = || {
            let mut crawler = Crawler::new(&self.channel, self.pace.settle)?;
            loop {
                let next = Instant::now()
                    + if crawler.look(control)? {
                        self.pace.interval
                    } else {
                        self.pace.interval.min(5 * NAP)
                    };
                while let Some(left) = next
                    .checked_duration_since(Instant::now())
                    .filter(|_| !control.is_cancelled())
                {
                    std::thread::sleep(left.min(NAP));
                }
                control.check()?;
            }
        };
        let index = || {
            let mut indexer = Indexer::new(&self.channel, &self.history);
            loop {
                indexer.sleep(control)?;
                while self.paused.load(Relaxed) && !control.is_cancelled() {
                    std::thread::sleep(NAP);
                }
                control.check()?;
                indexer.catch_up(control)?.inspect(&report);
            }
        };
        // Whichever ends first, which only the journal's failing can make it do, ends the other.
        let ending = |result: Result<()>| {
            control.cancel();
            result.or_else(|error| {
                if matches!(error, Error::Cancelled) {
                    Ok(())
                } else {
                    Err(error)
                }
            })
        };
        std::thread::scope(|scope| {
            let crawling = scope.spawn(|| ending(crate::workers::without_panic(crawl)));
            ending(crate::workers::without_panic(index)).and(crawling.join().unwrap_or(Ok(())))
        })
    }

    /// While it is paused, changes are still noted, and wait.
    pub fn set_paused(&self, paused: bool) {
        self.paused.store(paused, Relaxed);
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.paused.load(Relaxed)
    }

    /// The names of the files whose changes no run has taken in yet.
    pub fn waiting(&self) -> Result<Vec<String>> {
        self.channel.waiting()
    }
}
