//! The journal's tables, and every statement that is run on them.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, Result, TransactionBehavior};

use super::Item;

/// The version of the tables below. SQLite gives a new file the version 0.
pub const VERSION: i64 = 1;
/// How long to wait for another process that has the file locked.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const RECONNECT_AFTER: Duration = Duration::from_millis(2);

/// Where a selection starts, and which way it goes. The key itself is never selected.
#[derive(Clone, Copy)]
pub enum Start {
    After(u64),
    Before(u64),
}

/// Opens the file, and creates the tables if it is new.
pub fn connect(path: &Path) -> Result<Connection> {
    // Two processes that both find the file new can be refused at once, without the usual wait.
    let started = Instant::now();
    loop {
        match try_to_connect(path) {
            Err(error) if is_busy(&error) && started.elapsed() < BUSY_TIMEOUT => {
                std::thread::sleep(RECONNECT_AFTER);
            }
            result => return result,
        }
    }
}

fn is_busy(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
}

pub fn is_damage(error: &rusqlite::Error) -> bool {
    // SQLite has no code of its own for this.
    let lacks_table = error.to_string().starts_with("no such table");
    lacks_table
        || matches!(
            error.sqlite_error_code(),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
        )
}

fn try_to_connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // Folding the log into the file at every close would double what a short command spends here.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.execute_batch("PRAGMA synchronous = FULL")?;
    if version(&connection)? == 0 {
        connection.execute_batch(&format!(
            "PRAGMA journal_mode = WAL;
             BEGIN IMMEDIATE;
             CREATE TABLE IF NOT EXISTS items (key INTEGER PRIMARY KEY, value BLOB NOT NULL);
             CREATE TABLE IF NOT EXISTS tags (
                 tag TEXT NOT NULL, key INTEGER NOT NULL, PRIMARY KEY (tag, key)
             ) WITHOUT ROWID;
             CREATE INDEX IF NOT EXISTS tags_by_key ON tags (key);
             PRAGMA user_version = {VERSION};
             COMMIT;"
        ))?;
    }
    Ok(connection)
}

pub fn version(connection: &Connection) -> Result<i64> {
    connection.query_row("PRAGMA user_version", [], |row| row.get(0))
}

/// Adds an item with its tags in one transaction, and returns its key. Earlier items with
/// `replaced_tag` are deleted.
pub fn append(
    connection: &mut Connection,
    value: &[u8],
    tags: &[&str],
    replaced_tag: Option<&str>,
) -> Result<u64> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // The key is the time, unless the clock has not passed the newest key.
    let key: i64 = transaction.query_row(
        "INSERT INTO items SELECT max(?1, coalesce(max(key), 0) + 1), ?2 FROM items RETURNING key",
        (jiff::Timestamp::now().as_microsecond(), value),
        |row| row.get(0),
    )?;
    for tag in tags {
        transaction.execute("INSERT OR IGNORE INTO tags VALUES (?1, ?2)", (tag, key))?;
    }
    if let Some(tag) = replaced_tag {
        delete_before(&transaction, key, tag)?;
    }
    transaction.commit()?;
    Ok(key as u64)
}

pub fn forget_before(connection: &mut Connection, key: u64, tag: &str) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    delete_before(&transaction, as_integer(key), tag)?;
    transaction.commit()
}

fn delete_before(connection: &Connection, key: i64, tag: &str) -> Result<()> {
    for table in ["items", "tags"] {
        let keys = "SELECT key FROM tags WHERE tag = ?1 AND key < ?2";
        connection.execute(
            &format!("DELETE FROM {table} WHERE key IN ({keys})"),
            (tag, key),
        )?;
    }
    Ok(())
}

/// Writes what the log holds into the file, and empties the log.
pub fn fold_log(connection: &Connection) -> Result<()> {
    connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
}

/// Returns up to `n` items, the nearest to the start first.
pub fn select(
    connection: &Connection,
    start: Start,
    tag: Option<&str>,
    n: usize,
) -> Result<Vec<Item>> {
    let tagged = match tag {
        Some(_) => "tags JOIN items USING (key) WHERE tag = ?1",
        None => "items WHERE ?1 IS NULL",
    };
    let (start_key, range) = match start {
        Start::After(key) => (key, "key > ?2 ORDER BY key ASC"),
        Start::Before(key) => (key, "key < ?2 ORDER BY key DESC"),
    };
    let query = format!("SELECT key, value FROM {tagged} AND {range} LIMIT ?3");
    let mut statement = connection.prepare_cached(&query)?;
    let mut rows = statement.query((tag, as_integer(start_key), as_integer(n as u64)))?;
    let mut items = Vec::new();
    while let Some(row) = rows.next()? {
        let key: i64 = row.get(0)?;
        items.push(Item {
            key: key as u64,
            value: row.get(1)?,
            tags: tags_of(connection, key)?,
        });
    }
    Ok(items)
}

fn tags_of(connection: &Connection, key: i64) -> Result<Vec<String>> {
    let mut statement =
        connection.prepare_cached("SELECT tag FROM tags WHERE key = ?1 ORDER BY tag")?;
    statement.query_map([key], |row| row.get(0))?.collect()
}

/// SQLite's integers are signed, so a greater number becomes the greatest that it has.
fn as_integer(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}

/// Deletes every item, and leaves none of its bytes in the file or in the log.
pub fn erase(connection: &Connection) -> Result<()> {
    connection.execute_batch(
        "PRAGMA secure_delete = ON;
         BEGIN IMMEDIATE;
         DELETE FROM tags;
         DELETE FROM items;
         COMMIT;",
    )?;
    fold_log(connection)
}
