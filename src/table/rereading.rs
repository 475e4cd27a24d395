//! Starts a run again when a row contradicts what the start of its file suggested.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Table;
use crate::error::{Error, Result};
use crate::format::Records;
use crate::workers::WorkerPool;

/// Records that a table has turned out to be otherwise than its start. Clones share the record.
///
/// The pass that finds this out is stopped like a cancelled one. Only [`with_rereading`] learns
/// why, so that callers of the library never see an error for it.
#[derive(Debug, Clone, Default)]
pub(super) struct Surprise(Arc<Causes>);

#[derive(Debug, Default)]
struct Causes {
    encoding: AtomicBool,
    value: AtomicBool,
}

impl Surprise {
    /// Records bytes that are not UTF-8 in a file that began as ASCII, and returns what stops the
    /// pass.
    #[cold]
    pub fn of_encoding(&self) -> Error {
        self.0.encoding.store(true, Relaxed);
        Error::Cancelled
    }

    /// Records a cell that may change how its column is read, and returns what stops the pass.
    #[cold]
    pub fn of_value(&self) -> Error {
        self.0.value.store(true, Relaxed);
        Error::Cancelled
    }
}

/// It is no part of what a column means, so it never makes two fields differ.
impl PartialEq for Surprise {
    fn eq(&self, _: &Surprise) -> bool {
        true
    }
}

/// Runs `work`, and runs it again with better knowledge for as long as the tables surprise it.
///
/// Each table can do so at most twice: once with its encoding, and once with its values.
pub fn with_rereading<T>(
    tables: &mut [Table],
    pool: &WorkerPool,
    mut work: impl FnMut(&[Table]) -> Result<T>,
) -> Result<T> {
    for table in tables.iter_mut().filter(|table| table.needs_examining()) {
        table.examine_all_rows(pool)?;
    }
    loop {
        // Any error may come of the wrong reading, and not only the one that a surprise returns.
        let error = match work(tables) {
            Ok(result) => return Ok(result),
            Err(error) => error,
        };
        pool.control.check()?;
        if !learn_from_surprises(tables, pool)? {
            return Err(error);
        }
    }
}

impl Table {
    /// Settles the encoding if that has surprised a pass, and returns whether it has.
    pub(super) fn learn_encoding(&mut self) -> Result<bool> {
        let is_surprised = self.surprise.0.encoding.swap(false, Relaxed);
        match &mut self.records {
            Records::Text(text) if is_surprised && text.known_encoding().is_none() => {
                text.detect_encoding()?;
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    /// Returns the error that has a run start again once every row has been examined.
    pub fn needs_all_rows(&self) -> Error {
        self.surprise.of_value()
    }
}

/// Returns whether there was anything to learn.
fn learn_from_surprises(tables: &mut [Table], pool: &WorkerPool) -> Result<bool> {
    let mut has_learnt = false;
    let mut has_odd_value = false;
    for table in tables.iter_mut() {
        has_odd_value |= table.surprise.0.value.swap(false, Relaxed);
        has_learnt |= table.learn_encoding()?;
    }
    // Paired columns get their kind together, so one table's values bear on all.
    if has_odd_value {
        for table in tables.iter_mut().filter(|table| !table.is_fully_examined) {
            table.examine_all_rows(pool)?;
            has_learnt = true;
        }
    }
    Ok(has_learnt)
}
