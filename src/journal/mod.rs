//! A durable log that is appended to, after Drip, the stream store of *The dRuby Book*.
//!
//! Reading consumes nothing and each reader keeps its own position, so writers and readers know
//! nothing of each other.

mod damage;
mod sql;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use rusqlite::Connection;

use crate::control::Control;
use crate::error::{Error, FileFault, Result};
use crate::platform;
pub(crate) use damage::take_damage_notice;
use sql::Start;

/// A reader is woken at once by its own process, and looks this often for what others wrote.
const POLL: Duration = Duration::from_millis(100);

/// A larger write-ahead log is folded into the file.
const MOST_LOG_BYTES: u64 = 256 << 10;

/// Something that was written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    /// Microseconds since 1970, or one more than the key before if that is greater.
    pub key: u64,
    /// Its bytes, as they were written.
    pub value: Vec<u8>,
    /// Its tags, sorted by their bytes.
    pub tags: Vec<String>,
}

/// How long a read waits for items.
#[derive(Debug, Clone, Default)]
pub struct Wait {
    /// It sleeps until it has this many. The default, 0, does not sleep.
    pub at_least: usize,
    /// After this long it returns what it has. `None` is for ever.
    pub timeout: Option<Duration>,
    /// Cancelling this also makes it return what it has.
    pub control: Control,
}

/// A journal in one SQLite file. Any number of threads and processes may use it at once.
///
/// ```
/// use tieout::journal::{Journal, Wait};
///
/// let folder = tempfile::tempdir()?;
/// let journal = Journal::open(folder.path().join("journal.db"))?;
/// let first = journal.write(b"one", &["file"])?;
/// journal.write(b"two", &[])?;
/// assert_eq!(journal.read(first, 10, &Wait::default())?[0].value, b"two");
/// assert_eq!(journal.head(5, Some("file"))?.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Journal {
    connection: Mutex<Connection>,
    written: Condvar,
    path: PathBuf,
    /// If it turns out to be damaged, it is set aside and starts again empty.
    restarts_if_damaged: bool,
}

impl Journal {
    /// Opens the file, or creates it so that only its owner can read it.
    pub fn open(path: impl AsRef<Path>) -> Result<Journal> {
        Journal::open_with(path.as_ref(), false)
    }

    /// Opens one of tieout's own journals, whose damage must not stop a run.
    pub(crate) fn open_own(path: &Path) -> Result<Journal> {
        Journal::open_with(path, true)
    }

    fn open_with(path: &Path, restarts_if_damaged: bool) -> Result<Journal> {
        platform::create_private_file(path).map_err(Error::io("open", path))?;
        let connection = match sql::connect(path) {
            Err(error) if restarts_if_damaged && sql::is_damage(&error) => restart(path)?,
            connected => connected.map_err(failure(path))?,
        };
        let version = sql::version(&connection).map_err(failure(path))?;
        if version > sql::VERSION {
            return Err(Error::file_fault(
                path.display(),
                FileFault::NewerVersion { version },
            ));
        }
        Ok(Journal {
            connection: Mutex::new(connection),
            written: Condvar::new(),
            path: path.to_owned(),
            restarts_if_damaged,
        })
    }

    /// Appends an item and returns its key. The item is on disk when this returns.
    pub fn write(&self, value: &[u8], tags: &[&str]) -> Result<u64> {
        self.append(value, tags, None)
    }

    /// Appends an item in place of all that have the first of its tags.
    pub(crate) fn replace(&self, value: &[u8], tags: &[&str]) -> Result<u64> {
        self.append(value, tags, tags.first().copied())
    }

    fn append(&self, value: &[u8], tags: &[&str], replaced_tag: Option<&str>) -> Result<u64> {
        let connection = &mut self.connection.lock();
        let key = self.run(connection, |connection| {
            sql::append(connection, value, tags, replaced_tag)
        })?;
        self.written.notify_all();
        // SQLite starts its log afresh only in a write that follows a folding, which a command
        // that writes once never makes. The item is safe, so a failure can wait for the next write.
        let log = std::fs::metadata(damage::with_ending(&self.path, damage::LOG_ENDING));
        if log.is_ok_and(|log| log.len() > MOST_LOG_BYTES) {
            let _ = sql::fold_log(connection);
        }
        Ok(key)
    }

    /// Forgets the items that have this tag and a key below `key`.
    pub(crate) fn forget_before(&self, key: u64, tag: &str) -> Result<()> {
        self.run(&mut self.connection.lock(), |connection| {
            sql::forget_before(connection, key, tag)
        })
    }

    /// Returns up to `n` items with keys above `after`, oldest first.
    pub fn read(&self, after: u64, n: usize, wait: &Wait) -> Result<Vec<Item>> {
        self.wait_for(after, None, n, wait)
    }

    /// Returns up to `n` items with this tag and with keys above `after`, oldest first.
    pub fn read_tag(&self, after: u64, tag: &str, n: usize, wait: &Wait) -> Result<Vec<Item>> {
        self.wait_for(after, Some(tag), n, wait)
    }

    /// Returns the newest `n` items, oldest first.
    pub fn head(&self, n: usize, tag: Option<&str>) -> Result<Vec<Item>> {
        let mut items = self.select(Start::Before(u64::MAX), tag, n)?;
        items.reverse();
        Ok(items)
    }

    /// Returns the item before this key.
    pub fn older(&self, key: u64, tag: Option<&str>) -> Result<Option<Item>> {
        Ok(self.select(Start::Before(key), tag, 1)?.pop())
    }

    /// Returns the item after this key.
    pub fn newer(&self, key: u64, tag: Option<&str>) -> Result<Option<Item>> {
        Ok(self.select(Start::After(key), tag, 1)?.pop())
    }

    /// Forgets every item and overwrites it on disk. No reader may have a position in the journal.
    pub(crate) fn erase(&self) -> Result<()> {
        self.run(&mut self.connection.lock(), |connection| {
            sql::erase(connection)
        })?;
        damage::remove_kept(&self.path).map_err(Error::io("remove", &self.path))
    }

    /// Runs statements, and again on a new journal if they show this one to be damaged.
    fn run<T>(
        &self,
        connection: &mut Connection,
        statements: impl Fn(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        match statements(connection) {
            Err(error) if self.restarts_if_damaged && sql::is_damage(&error) => {
                // Windows cannot move a file that is open.
                *connection = Connection::open_in_memory().map_err(failure(&self.path))?;
                *connection = restart(&self.path)?;
                statements(connection)
            }
            result => result,
        }
        .map_err(failure(&self.path))
    }

    fn select(&self, start: Start, tag: Option<&str>, n: usize) -> Result<Vec<Item>> {
        self.run(&mut self.connection.lock(), |connection| {
            sql::select(connection, start, tag, n)
        })
    }

    fn wait_for(&self, after: u64, tag: Option<&str>, n: usize, wait: &Wait) -> Result<Vec<Item>> {
        let started = Instant::now();
        // The lock is given up only in the wait, so no write can slip in between a look and that.
        let mut connection = self.connection.lock();
        let mut items: Vec<Item> = Vec::new();
        loop {
            let start = Start::After(items.last().map_or(after, |item| item.key));
            let wanted = n - items.len();
            items.extend(self.run(&mut connection, |connection| {
                sql::select(connection, start, tag, wanted)
            })?);

            let time_left = match wait.timeout {
                Some(timeout) => timeout.saturating_sub(started.elapsed()),
                None => Duration::MAX,
            };
            let has_enough = items.len() >= wait.at_least.min(n);
            if has_enough || time_left.is_zero() || wait.control.is_cancelled() {
                return Ok(items);
            }
            self.written.wait_for(&mut connection, time_left.min(POLL));
        }
    }
}

fn restart(path: &Path) -> Result<Connection> {
    damage::set_aside(path).map_err(Error::io("move", path))?;
    platform::create_private_file(path).map_err(Error::io("open", path))?;
    sql::connect(path).map_err(failure(path))
}

fn failure(path: &Path) -> impl Fn(rusqlite::Error) -> Error {
    move |error| Error::io("use", path)(std::io::Error::other(error.to_string()))
}
