//! The path for sorted sources: no row is copied unless it is kept.
//!
//! Each worker reads a block of whichever source has the least in hand, and checks its order. It
//! then takes from all sources the rows whose keys are known to be complete, and merges those on
//! its own. Disorder, even in the last line, abandons the whole attempt.

use std::cmp::Ordering;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::batch::{Entry, Feed, KeyedBatch};
use super::judge::{Judge, JudgeRunner};
use super::key_rows::{SourceRow, bytes_to_judge};
use super::merge_window::{BatchRows, MergeWindow, OutOfOrder, Part, mark_repeated_keys};
use super::pages::PageWriter;
use super::store::Store;
use crate::error::{Error, Result};
use crate::value::bytes::compare;
use crate::workers::WorkerPool;

/// How long a worker waits for room in the window before it checks for a cancelled job.
const WAIT_FOR_ROOM: Duration = Duration::from_millis(20);

pub struct Merged<J> {
    pub store: Store,
    pub judges: Vec<J>,
}

/// Why a worker stopped early.
enum Stop {
    /// The sources are not sorted, or have a key that is too large for memory.
    NeedsGrouping,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Failed(error)
    }
}

impl From<OutOfOrder> for Stop {
    fn from(_: OutOfOrder) -> Stop {
        Stop::NeedsGrouping
    }
}

/// Shows every key to a judge, or returns `None` if the sources must be grouped instead.
pub fn merge_if_sorted<J: Judge>(
    feeds: &[impl Feed],
    new_judge: &(impl Fn() -> J + Sync),
    pool: &WorkerPool,
) -> Result<Option<Merged<J>>> {
    let spill = Store::new_spill_file(pool);
    let merge = Merge {
        feeds,
        pool,
        window: Mutex::new(MergeWindow::new(feeds.len())),
        window_changed: Condvar::new(),
        unused_batches: Mutex::default(),
    };
    let needs_grouping = AtomicBool::new(false);
    let workers = pool.each(|_| {
        let mut runner = JudgeRunner::new(new_judge(), feeds.len(), &spill, pool);
        let mut pages = PageWriter::new(&spill, pool);
        match merge.work(&mut runner, &mut pages) {
            Ok(()) => Ok((runner.judge, pages.into_pages())),
            Err(Stop::Failed(error)) => Err(error),
            Err(Stop::NeedsGrouping) => {
                needs_grouping.store(true, Relaxed);
                // Any error makes the pool stop the other workers.
                Err(Error::Cancelled)
            }
        }
    });
    // Other errors may stem from incomplete keys. The grouping meets any real one again.
    if needs_grouping.into_inner() {
        return Ok(None);
    }
    let (judges, pages): (Vec<_>, Vec<_>) = workers?.into_iter().unzip();
    let store = Store::from_pages(spill, pages);
    Ok(Some(Merged { store, judges }))
}

/// What the workers of a merge share.
struct Merge<'a, F> {
    feeds: &'a [F],
    pool: &'a WorkerPool,
    window: Mutex<MergeWindow>,
    window_changed: Condvar,
    unused_batches: Mutex<Vec<KeyedBatch>>,
}

impl<F: Feed> Merge<'_, F> {
    fn work(
        &self,
        runner: &mut JudgeRunner<impl Judge>,
        pages: &mut PageWriter,
    ) -> Result<(), Stop> {
        while let Some(source) = self.next_source()? {
            if let Some(part) = self.read_batch(source)? {
                merge_part(&part, self.pool.shares().key_in_memory(), runner, pages)?;
                pages.end_part(part.number)?;
                self.recycle(part);
            }
        }
        Ok(())
    }

    /// Waits for room in the window. Returns the source to read, or `None` if all have ended.
    fn next_source(&self) -> Result<Option<usize>, Stop> {
        let most_weight = self.pool.shares().merge_window(self.feeds.len());
        let mut window = self.window.lock();
        loop {
            self.pool.check()?;
            if window.weight() <= most_weight {
                return Ok(window.start_reading(self.pool.block_bytes()));
            }
            // Either a slow worker holds up the rest, or one key fills the window.
            if !window.has_readers() {
                return Err(Stop::NeedsGrouping);
            }
            self.window_changed.wait_for(&mut window, WAIT_FOR_ROOM);
        }
    }

    /// Reads a batch into the window, and returns the keys that are complete after it.
    fn read_batch(&self, source: usize) -> Result<Option<Part>, Stop> {
        let mut batch = self.unused_batches.lock().pop().unwrap_or_default();
        let is_filled = batch.refill(&self.feeds[source])?;
        mark_repeated_keys(&mut batch)?;

        let mut window = self.window.lock();
        window.finish_reading(source, is_filled.then_some(batch))?;
        let part = window.take_complete();
        drop(window);
        self.window_changed.notify_all();
        Ok(part)
    }

    /// Keeps the buffers of the batches that no other part still uses.
    fn recycle(&self, part: Part) {
        for rows in part.rows.into_iter().flatten() {
            if let Some(batch) = Arc::into_inner(rows.batch) {
                self.unused_batches.lock().push(batch);
            }
        }
    }
}

/// Stands on one source's next row in a part.
struct SourceCursor<'a> {
    source: usize,
    key: &'a [u8],
    batch: &'a KeyedBatch,
    /// The next row and those after it in its batch. Never empty.
    entries: &'a [Entry],
    later: &'a [BatchRows],
}

impl<'a> SourceCursor<'a> {
    fn new(source: usize, rows: &'a [BatchRows]) -> Option<SourceCursor<'a>> {
        let (first, later) = rows.split_first()?;
        let entries = first.entries();
        Some(SourceCursor {
            source,
            key: first.batch.key(&entries[0]),
            batch: &first.batch,
            entries,
            later,
        })
    }

    /// Moves the rows of its key to `rows`, and returns whether another key follows.
    #[inline]
    fn take_key(&mut self, rows: &mut Vec<SourceRow<'a>>) -> bool {
        loop {
            rows.push(self.batch.row(&self.entries[0], self.source));
            self.entries = &self.entries[1..];
            if self.entries.is_empty() {
                let Some(next) = SourceCursor::new(self.source, self.later) else {
                    return false;
                };
                *self = next;
            }
            if !self.entries[0].repeats_key {
                self.key = self.batch.key(&self.entries[0]);
                return true;
            }
        }
    }

    #[inline]
    fn row_ahead(&self, rows: usize) -> &'a [u8] {
        self.batch.bytes(&self.entries[rows])
    }
}

fn merge_part(
    part: &Part,
    most_key_bytes: usize,
    runner: &mut JudgeRunner<impl Judge>,
    pages: &mut PageWriter,
) -> Result<(), Stop> {
    let mut cursors = Vec::new();
    for (source, rows) in part.rows.iter().enumerate() {
        cursors.extend(SourceCursor::new(source, rows));
    }
    let mut rows = Vec::new();
    while let Some(key) = take_least_key(&mut cursors, &mut rows) {
        // The rows' own bytes are limited by the size of the window.
        if bytes_to_judge(rows.len(), 0) > most_key_bytes {
            return Err(Stop::NeedsGrouping);
        }
        runner.judge_in_memory(key, &rows, pages)?;
        if runner.skips_identical && cursors.len() == runner.sources {
            skip_identical_keys(&mut cursors, &mut runner.judge)?;
        }
    }
    Ok(())
}

/// Returns the least key, and puts its rows in `rows`. Cursors that reach their end are removed.
#[inline]
fn take_least_key<'a>(
    cursors: &mut Vec<SourceCursor<'a>>,
    rows: &mut Vec<SourceRow<'a>>,
) -> Option<&'a [u8]> {
    let mut least = cursors.first()?.key;
    // One bit for each cursor that stands on the least key, so that no key is compared twice.
    let mut holders = 1u64;
    for (position, cursor) in cursors.iter().enumerate().skip(1) {
        match compare(cursor.key, least) {
            Ordering::Less => {
                least = cursor.key;
                holders = 1 << position;
            }
            Ordering::Equal => holders |= 1 << position,
            Ordering::Greater => {}
        }
    }
    rows.clear();
    let mut position = 0;
    while holders != 0 {
        let has_ended = holders & 1 == 1 && !cursors[position].take_key(rows);
        if has_ended {
            cursors.remove(position);
        } else {
            position += 1;
        }
        holders >>= 1;
    }
    Some(least)
}

/// Takes the shortcut for a whole run of keys whose rows stand in the same order in every source.
#[inline]
fn skip_identical_keys(cursors: &mut [SourceCursor], judge: &mut impl Judge) -> Result<()> {
    let Some((first, others)) = cursors.split_first() else {
        return Ok(());
    };
    // Each cursor keeps a row to stand on, which also shows whether the key before it has ended.
    let spare_rows = cursors.iter().map(|cursor| cursor.entries.len() - 1);
    let most_rows = spare_rows.min().unwrap_or(0);
    let mut rows = 0;
    while rows < most_rows {
        let row = first.row_ahead(rows);
        if others.iter().any(|other| other.row_ahead(rows) != row) {
            break;
        }
        rows += 1;
    }
    // Go back to the start of a key that is not identical to its end.
    while rows > 0 && cursors.iter().any(|own| own.entries[rows].repeats_key) {
        rows -= 1;
    }
    for entry in &first.entries[..rows] {
        if !entry.repeats_key {
            judge.count_identical(first.batch.key(entry), first.batch.line(entry))?;
        }
    }
    for cursor in cursors {
        cursor.entries = &cursor.entries[rows..];
        cursor.key = cursor.batch.key(&cursor.entries[0]);
    }
    Ok(())
}
