//! A durable log that is only ever appended to, after Drip, the stream store of *The dRuby Book*.
//!
//! Reading consumes nothing and each reader keeps its own position, so writers and readers know
//! nothing of each other.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use crate::control::Control;
use crate::error::{Error, FileFault, Result};
use crate::platform;

const VERSION: i64 = 1;
/// A reader is woken at once by its own process, and looks this often for what others wrote.
const POLL: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_secs(30);

/// Something that was written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    /// Microseconds since 1970, or one more than the key before if that is greater.
    pub key: u64,
    /// As it was written.
    pub value: Vec<u8>,
    /// In byte order.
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
        // Two processes that both find the file new can be refused at once, without the usual wait.
        let started = Instant::now();
        let (connection, version) = loop {
            match connect(path) {
                Err(error)
                    if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                        && started.elapsed() < PATIENCE =>
                {
                    std::thread::sleep(Duration::from_millis(2))
                }
                connected => break connected.map_err(failure(path))?,
            }
        };
        if version > VERSION {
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
        let append = |connection: &mut Connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let insert = "INSERT INTO items SELECT max(?1, coalesce(max(key), 0) + 1), ?2 FROM items RETURNING key";
            let key: i64 = transaction.query_row(
                insert,
                (jiff::Timestamp::now().as_microsecond(), value),
                |row| row.get(0),
            )?;
            tags.iter().try_for_each(|tag| {
                transaction
                    .execute("INSERT OR IGNORE INTO tags VALUES (?1, ?2)", (tag, key))
                    .map(drop)
            })?;
            transaction.commit().map(|()| key as u64)
        };
        let key = append(&mut self.connection.lock()).map_err(failure(&self.path))?;
        self.written.notify_all();
        Ok(key)
    }

    /// Up to `n` items with keys above `after`, oldest first.
    pub fn read(&self, after: u64, n: usize, wait: &Wait) -> Result<Vec<Item>> {
        self.wait_for(after, None, n, wait)
    }

    /// The same for one tag.
    pub fn read_tag(&self, after: u64, tag: &str, n: usize, wait: &Wait) -> Result<Vec<Item>> {
        self.wait_for(after, Some(tag), n, wait)
    }

    /// The newest `n` items, oldest first.
    pub fn head(&self, n: usize, tag: Option<&str>) -> Result<Vec<Item>> {
        Ok(self
            .select(&self.connection.lock(), false, u64::MAX, tag, n)?
            .into_iter()
            .rev()
            .collect())
    }

    /// The item before this key.
    pub fn older(&self, key: u64, tag: Option<&str>) -> Result<Option<Item>> {
        Ok(self
            .select(&self.connection.lock(), false, key, tag, 1)?
            .pop())
    }

    /// The item after this key.
    pub fn newer(&self, key: u64, tag: Option<&str>) -> Result<Option<Item>> {
        Ok(self
            .select(&self.connection.lock(), true, key, tag, 1)?
            .pop())
    }

    /// Forgets every item and overwrites it on disk, for a journal that no reader has a position in.
    pub(crate) fn erase(&self) -> Result<()> {
        let erase = "PRAGMA secure_delete = ON; BEGIN IMMEDIATE; DELETE FROM tags; DELETE FROM items; COMMIT; PRAGMA wal_checkpoint(TRUNCATE);";
        self.connection
            .lock()
            .execute_batch(erase)
            .map_err(failure(&self.path))
    }

    fn wait_for(&self, after: u64, tag: Option<&str>, n: usize, wait: &Wait) -> Result<Vec<Item>> {
        let (started, mut connection, mut items) =
            (Instant::now(), self.connection.lock(), Vec::<Item>::new());
        loop {
            items.extend(self.select(
                &connection,
                true,
                items.last().map_or(after, |item| item.key),
                tag,
                n - items.len(),
            )?);
            let left = wait
                .timeout
                .map_or(POLL, |timeout| timeout.saturating_sub(started.elapsed()));
            if items.len() >= wait.at_least.min(n) || left.is_zero() || wait.control.is_cancelled()
            {
                return Ok(items);
            }
            self.written.wait_for(&mut connection, left.min(POLL));
        }
    }

    /// Up to `n` items from a key on, but without it, nearest first.
    fn select(
        &self,
        connection: &Connection,
        forwards: bool,
        key: u64,
        tag: Option<&str>,
        n: usize,
    ) -> Result<Vec<Item>> {
        let (side, order) = if forwards {
            (">", "ASC")
        } else {
            ("<", "DESC")
        };
        let from = if tag.is_some() {
            "tags JOIN items USING (key) WHERE tag = ?1"
        } else {
            "items WHERE ?1 IS NULL"
        };
        let query = || {
            let mut tags =
                connection.prepare_cached("SELECT tag FROM tags WHERE key = ?1 ORDER BY tag")?;
            let mut items = connection.prepare_cached(&format!(
                "SELECT key, value FROM {from} AND key {side} ?2 ORDER BY key {order} LIMIT ?3"
            ))?;
            let [key, n] = [key, n as u64].map(|number| i64::try_from(number).unwrap_or(i64::MAX));
            let item = |row: &rusqlite::Row| {
                let key: i64 = row.get(0)?;
                Ok(Item {
                    key: key as u64,
                    value: row.get(1)?,
                    tags: tags
                        .query_map([key], |row| row.get(0))?
                        .collect::<Result<_, _>>()?,
                })
            };
            items
                .query_map((tag, key, n), item)?
                .collect::<Result<_, _>>()
        };
        query().map_err(failure(&self.path))
    }
}

fn connect(path: &Path) -> rusqlite::Result<(Connection, i64)> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(PATIENCE)?;
    // Folding the log into the file at every close would double what a short command spends here.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 64;")?;
    let version = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    if version == 0 {
        connection.execute_batch(&format!(
            "PRAGMA journal_mode = WAL;
             BEGIN IMMEDIATE;
             CREATE TABLE IF NOT EXISTS items (key INTEGER PRIMARY KEY, value BLOB NOT NULL);
             CREATE TABLE IF NOT EXISTS tags (tag TEXT NOT NULL, key INTEGER NOT NULL, PRIMARY KEY (tag, key)) WITHOUT ROWID;
             CREATE INDEX IF NOT EXISTS tags_by_key ON tags (key);
             PRAGMA user_version = {VERSION};
             COMMIT;"
        ))?;
    }
    Ok((connection, version))
}

fn failure(path: &Path) -> impl Fn(rusqlite::Error) -> Error {
    move |error| Error::io("use", path)(std::io::Error::other(error.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_are_found_by_key_and_tag_from_another_connection() {
        let folder = tempfile::tempdir().unwrap();
        let [writer, reader] = [(); 2].map(|()| Journal::open(folder.path().join("j.db")).unwrap());
        let keys: Vec<_> = (0..6u8)
            .map(|n| {
                writer
                    .write(&[n], &[["even", "odd"][usize::from(n % 2)], "all", "all"])
                    .unwrap()
            })
            .collect();
        let values = |items: Result<Vec<Item>>| {
            items
                .unwrap()
                .iter()
                .map(|item| item.value[0])
                .collect::<Vec<_>>()
        };
        assert_eq!(values(reader.read(keys[1], 3, &Wait::default())), [2, 3, 4]);
        assert_eq!(
            values(reader.read_tag(0, "odd", usize::MAX, &Wait::default())),
            [1, 3, 5]
        );
        assert_eq!(values(reader.head(2, Some("even"))), [2, 4]);
        assert_eq!(
            reader.older(keys[2], Some("even")).unwrap(),
            Some(Item {
                key: keys[0],
                value: vec![0],
                tags: vec!["all".into(), "even".into()]
            })
        );
        assert_eq!(
            (
                reader.newer(keys[4], None).unwrap().unwrap().key,
                reader.newer(keys[5], None).unwrap()
            ),
            (keys[5], None)
        );
    }

    #[test]
    fn a_read_sleeps_until_it_has_enough_or_gives_up() {
        let folder = tempfile::tempdir().unwrap();
        let [reader, other] = [(); 2].map(|()| Journal::open(folder.path().join("j.db")).unwrap());
        let wait = |at_least, timeout| Wait {
            at_least,
            timeout,
            ..Wait::default()
        };
        std::thread::scope(|scope| {
            let reading = scope.spawn(|| reader.read(0, 10, &wait(2, None)).unwrap());
            for journal in [&reader, &other] {
                journal.write(b"x", &[]).unwrap();
            }
            assert_eq!(reading.join().unwrap().len(), 2);
        });
        assert_eq!(
            reader
                .read(0, 10, &wait(3, Some(Duration::from_millis(20))))
                .unwrap()
                .len(),
            2
        );
        let cancelled = wait(3, None);
        cancelled.control.cancel();
        assert_eq!(reader.read(0, 10, &cancelled).unwrap().len(), 2);
    }

    #[test]
    fn keys_rise_even_if_the_clock_falls_back() {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal::open(folder.path().join("j.db")).unwrap();
        journal
            .connection
            .lock()
            .execute("INSERT INTO items VALUES (1 << 62, x'')", [])
            .unwrap();
        assert_eq!(journal.write(b"", &[]).unwrap(), (1 << 62) + 1);
    }
}
