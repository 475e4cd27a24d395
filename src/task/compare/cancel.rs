//! Takes out the rows of a key that every source has.

use std::cmp::Ordering;

use super::Status;
use super::rank::canonical_part;
use crate::engine::{KeyRows, Output, RankedRow, RecordList, RowCursor, SpillFile, StoredRow};
use crate::error::Result;
use crate::workers::WorkerPool;

/// Returns what a row must share with another to cancel it. Ranked rows are in its order.
type Compared = fn(RankedRow<'_>) -> (&[u8], &[u8]);

/// Divides a key's rows into those that cancel and those that are left over.
pub struct Cancellation<'a> {
    pool: &'a WorkerPool,
    /// One list for each source.
    left_over: Vec<RecordList<'a>>,
    /// One list for each source, all of one length. `None` if cancelled rows are not shown.
    cancelled: Option<Vec<RecordList<'a>>>,
    /// The rounds before the last, in which rows that share more than they must cancel first.
    preferences: Vec<Compared>,
    /// What is left between two rounds.
    undecided: Vec<RecordList<'a>>,
    /// Some rows of the last key have cancelled although their bytes differ.
    pub equated_spellings: bool,
}

impl<'a> Cancellation<'a> {
    pub fn new(sources: usize, spill: &'a SpillFile, pool: &'a WorkerPool) -> Cancellation<'a> {
        Cancellation {
            pool,
            left_over: RecordList::several(sources, spill, pool),
            cancelled: None,
            preferences: Vec::new(),
            undecided: RecordList::several(sources, spill, pool),
            equated_spellings: false,
        }
    }

    /// Lets rows with the same bytes cancel first. What is left over is then the same, whether or
    /// not the engine has taken such rows out.
    pub fn prefer_identical(&mut self) {
        self.preferences.insert(0, |row| (row.rank, row.row.bytes));
    }

    pub fn prefer_equal_tie_breaks(&mut self) {
        self.preferences.push(|row| (row.rank, &[]));
    }

    /// Keeps the cancelled rows from now on, for [`Cancellation::write_cancelled`].
    pub fn keep_cancelled(&mut self, spill: &'a SpillFile) {
        let sources = self.left_over.len();
        self.cancelled = Some(RecordList::several(sources, spill, self.pool));
    }

    /// Divides ranked rows.
    pub fn cancel(&mut self, rows: &KeyRows) -> Result<()> {
        for list in self.cancelled.iter_mut().flatten() {
            list.clear();
        }
        self.equated_spellings = false;
        let last: Compared = |row| (canonical_part(row.rank), &[]);
        if self.preferences.is_empty() || rows.as_one_line().is_some() {
            return self.merge(rows, last);
        }
        self.merge(rows, self.preferences[0])?;
        for round in 1..=self.preferences.len() {
            if self.left_over.iter().any(|list| list.count() == 0) {
                break;
            }
            let compared = self.preferences.get(round).copied().unwrap_or(last);
            let mut rest = std::mem::take(&mut self.undecided);
            std::mem::swap(&mut rest, &mut self.left_over);
            self.merge(&KeyRows::of_lists(&rest), compared)?;
            self.undecided = rest;
        }
        Ok(())
    }

    /// Cancels the rows that are equal in what `compared` returns. They are in its order.
    fn merge(&mut self, rows: &KeyRows, compared: Compared) -> Result<()> {
        for list in &mut self.left_over {
            list.clear();
        }
        let mut cursors = rows.cursors()?;
        while let Some(holders) = Holders::of_least(&cursors, compared) {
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

    /// Writes the lines of the sets that the engine has taken out, if cancelled rows are kept.
    pub fn write_sets(&self, rows: &KeyRows, out: &mut Output) -> Result<()> {
        rows.cancelled.each_set(|set| {
            let copies = set.len() / rows.sources();
            for copy in 0..copies {
                let line = set[copy..].iter().step_by(copies);
                out.line(
                    Status::Equal as u8,
                    &[],
                    line.map(|row| (row.source, row.stored())),
                )?;
            }
            self.pool.check()
        })
    }

    /// Writes the lines of the last key's other rows that cancelled, if they were kept.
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
        Some(line) => are_all_equal(line.map(|(_, row)| canonical_part(row.rank))),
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
    fn of_least(cursors: &[RowCursor], compared: Compared) -> Option<Holders> {
        let mut least = None;
        let mut sources = 0;
        for (source, cursor) in cursors.iter().enumerate() {
            let Some(row) = cursor.current() else {
                continue;
            };
            match least.map(|least| compared(row).cmp(&least)) {
                None | Some(Ordering::Less) => {
                    least = Some(compared(row));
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
