//! Takes out the rows of a key that every source has.

use std::cmp::Ordering;

use super::Status;
use crate::engine::{KeyRows, Output, RankedRow, RecordList, RowCursor, SpillFile, StoredRow};
use crate::error::Result;
use crate::workers::WorkerPool;

/// Divides a key's rows into those that cancel and those that are left over.
pub struct Cancellation<'a> {
    pool: &'a WorkerPool,
    /// One list for each source.
    left_over: Vec<RecordList<'a>>,
    /// One list for each source, all of one length. `None` if cancelled rows are not shown.
    cancelled: Option<Vec<RecordList<'a>>>,
    /// Some rows of the last key have cancelled although their bytes differ.
    pub equated_spellings: bool,
}

impl<'a> Cancellation<'a> {
    pub fn new(sources: usize, spill: &'a SpillFile, pool: &'a WorkerPool) -> Cancellation<'a> {
        Cancellation {
            pool,
            left_over: RecordList::several(sources, spill, pool),
            cancelled: None,
            equated_spellings: false,
        }
    }

    /// Keeps the cancelled rows from now on, for [`Cancellation::write_cancelled`].
    pub fn keep_cancelled(&mut self, spill: &'a SpillFile) {
        let sources = self.left_over.len();
        self.cancelled = Some(RecordList::several(sources, spill, self.pool));
    }

    /// Divides ranked rows. Ranks are canonical rows, so this is a merge.
    pub fn cancel(&mut self, rows: &KeyRows) -> Result<()> {
        for list in &mut self.left_over {
            list.clear();
        }
        for list in self.cancelled.iter_mut().flatten() {
            list.clear();
        }
        self.equated_spellings = false;
        let mut cursors = rows.cursors()?;
        while let Some(holders) = Holders::of_least_rank(&cursors) {
            self.pool.check()?;
            let cancels = holders.count() == cursors.len();
            if cancels && !self.equated_spellings {
                let rows = cursors.iter().filter_map(current_row);
                self.equated_spellings = !are_all_equal(rows.map(|row| row.bytes));
            }
            for (source, cursor) in cursors.iter_mut().enumerate() {
                if holders.has(source)
                    && let Some(row) = cursor.current()
                {
                    if !cancels {
                        self.left_over[source].push_row(row)?;
                    } else if let Some(cancelled) = &mut self.cancelled {
                        cancelled[source].push_row(RankedRow { rank: &[], ..row })?;
                    }
                    cursor.advance()?;
                }
            }
        }
        Ok(())
    }

    /// Returns the last key's rows that did not cancel.
    pub fn left_over(&self) -> KeyRows<'_> {
        KeyRows::of_lists(&self.left_over)
    }

    /// Writes a line for each set of the last key's rows that cancelled, if they were kept.
    pub fn write_cancelled(&self, out: &mut Output) -> Result<()> {
        let Some(cancelled) = &self.cancelled else {
            return Ok(());
        };
        let rows = KeyRows::of_lists(cancelled);
        let mut cursors = rows.cursors()?;
        for _ in 0..rows.count(0) {
            let line = cursors.iter().filter_map(current_row).enumerate();
            out.line(Status::Equal as u8, &[], line)?;
            for cursor in &mut cursors {
                cursor.advance()?;
            }
        }
        Ok(())
    }
}

/// Whether some of these ranked rows may cancel. If not, all are left over as they stand.
pub fn any_may_cancel(rows: &KeyRows) -> bool {
    if rows.sources_with_rows() < rows.sources() {
        return false;
    }
    match rows.as_one_line() {
        Some(line) => are_all_equal(line.map(|(_, row)| row.rank)),
        None => true,
    }
}

fn current_row<'c>(cursor: &'c RowCursor) -> Option<StoredRow<'c>> {
    Some(cursor.current()?.row)
}

fn are_all_equal<'a>(mut all: impl Iterator<Item = &'a [u8]>) -> bool {
    let first = all.next();
    all.all(|bytes| Some(bytes) == first)
}

/// The sources whose cursors stand on one rank: a bit for each.
#[derive(Clone, Copy)]
struct Holders(u64);

impl Holders {
    /// Returns `None` once all cursors have ended.
    fn of_least_rank(cursors: &[RowCursor]) -> Option<Holders> {
        let mut least: Option<&[u8]> = None;
        let mut sources = 0;
        for (source, cursor) in cursors.iter().enumerate() {
            let Some(row) = cursor.current() else {
                continue;
            };
            match least.map(|least| row.rank.cmp(least)) {
                None | Some(Ordering::Less) => {
                    least = Some(row.rank);
                    sources = 1 << source;
                }
                Some(Ordering::Equal) => sources |= 1 << source,
                Some(Ordering::Greater) => {}
            }
        }
        (sources != 0).then_some(Holders(sources))
    }

    fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    fn has(self, source: usize) -> bool {
        self.0 >> source & 1 == 1
    }
}
