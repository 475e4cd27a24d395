//! A durable log that is only ever appended to, after Drip, the stream store of *The dRuby Book*.
//!
//! Reading consumes nothing and each reader keeps its own position, so writers and readers know
//! nothing of each other.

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
use sql::Start;

/// A reader is woken at once by its own process, and looks this often for what others wrote.
const POLL: Duration = Duration::from_millis(100);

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
}

impl Journal {
    /// Opens the file, or creates it so that only its owner can read it.
    pub fn open(path: impl AsRef<Path>) -> Result<Journal> {
        let path = path.as_ref();
        platform::create_private_file(path).map_err(Error::io("open", path))?;
        let connection = sql::connect(path).map_err(failure(path))?;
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
        })
    }

    /// Appends an item and returns its key. The item is on disk when this returns.
    pub fn write(&self, value: &[u8], tags: &[&str]) -> Result<u64> {
        let key =
            sql::append(&mut self.connection.lock(), value, tags).map_err(failure(&self.path))?;
        self.written.notify_all();
        Ok(key)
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
        sql::erase(&self.connection.lock()).map_err(failure(&self.path))
    }

    fn select(&self, start: Start, tag: Option<&str>, n: usize) -> Result<Vec<Item>> {
        sql::select(&self.connection.lock(), start, tag, n).map_err(failure(&self.path))
    }

    fn wait_for(&self, after: u64, tag: Option<&str>, n: usize, wait: &Wait) -> Result<Vec<Item>> {
        let started = Instant::now();
        // The lock is given up only in the wait, so no write can slip in between a look and that.
        let mut connection = self.connection.lock();
        let mut items: Vec<Item> = Vec::new();
        loop {
            let start = Start::After(items.last().map_or(after, |item| item.key));
            let more = sql::select(&connection, start, tag, n - items.len());
            items.extend(more.map_err(failure(&self.path))?);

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

fn failure(path: &Path) -> impl Fn(rusqlite::Error) -> Error {
    move |error| Error::io("use", path)(std::io::Error::other(error.to_string()))
}
