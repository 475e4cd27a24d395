//! Some rows of a table, with their cells found and their typed columns to be had.

use std::borrow::Cow;

use super::AmountReader;
use super::field::{AmountCell, Field, Money};

use crate::error::Result;
use crate::format::{Block, Row, Rows};
use crate::reading::Skipped;

/// The rows of one block. Titles, totals and empty lines are not among them.
///
/// A typed column is parsed when a task asks for it, and has one value for each of [`Batch::rows`].
pub struct Batch<'b> {
    block: &'b Block,
    /// The block's other records, in order.
    skipped: Vec<Skipped>,
    /// While a table is examined: the lines of the rows that may be none, in order.
    odd_lines: Vec<u64>,
}

impl<'b> Batch<'b> {
    pub(super) fn new(block: &'b Block, skipped: Vec<Skipped>, odd_lines: Vec<u64>) -> Batch<'b> {
        Batch {
            block,
            skipped,
            odd_lines,
        }
    }

    pub(super) fn is_odd(&self, row: &Row) -> bool {
        self.odd_lines.binary_search(&row.line).is_ok()
    }

    #[cfg(feature = "gui")]
    pub(super) fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    pub fn block(&self) -> &'b Block {
        self.block
    }

    #[inline]
    pub fn rows(&self) -> BatchRows<'b, '_> {
        BatchRows {
            records: self.block.rows(),
            skipped: &self.skipped,
        }
    }

    /// Returns each row's cell as it was written.
    pub fn texts(&self, column: usize) -> impl Iterator<Item = Cow<'b, str>> {
        // Checking the block once is far quicker than checking each cell.
        let text = simdutf8::basic::from_utf8(self.block.bytes()).ok();
        self.rows()
            .map(move |row| match (row.cells.get(column), text) {
                (Cow::Borrowed(cell), Some(text)) if !cell.is_empty() => {
                    let start = cell.as_ptr().addr() - text.as_ptr().addr();
                    Cow::Borrowed(&text[start..start + cell.len()])
                }
                (Cow::Borrowed(cell), _) => String::from_utf8_lossy(cell),
                (Cow::Owned(cell), _) => String::from_utf8_lossy(&cell).into_owned().into(),
            })
    }

    /// Returns each row's amount, with `None` for a blank. Any other cell is an error.
    pub fn amounts(&self, field: &Field) -> Result<Vec<Option<Money>>> {
        let mut reader = AmountReader::new(field);
        self.rows()
            .map(|row| reader.read(&row.cells, row.line))
            .collect()
    }

    /// Returns each row's amount, with `None` for any cell that is not one.
    pub fn readable_amounts(&self, field: &Field) -> Result<Vec<Option<Money>>> {
        let mut reader = AmountReader::new(field);
        let mut amounts = Vec::new();
        for row in self.rows() {
            amounts.push(
                reader.read_or(&row.cells, || match field.read_amount(&row.cells)? {
                    AmountCell::Amount(money) => Ok(Some(money)),
                    AmountCell::Blank | AmountCell::Unreadable { .. } => Ok(None),
                })?,
            );
        }
        Ok(amounts)
    }

    /// Returns the day on which each row was booked, with `None` for one that is not booked yet.
    ///
    /// Many statements give a date only on the first row of its day. `day_above` carries that date
    /// from row to row, and from one batch to the next.
    pub fn booking_days(
        &self,
        field: &Field,
        day_above: &mut Option<i32>,
    ) -> Result<Vec<Option<i32>>> {
        let column = field.value_cells.first();
        let mut days: Vec<Option<i32>> = Vec::new();
        let mut cell_above = None;
        for row in self.rows() {
            // Most rows have the date of the row above.
            let cell = Some((row.cells.raw(column), row.cells.cell_type(column)));
            days.push(match days.last() {
                Some(day) if cell == cell_above => *day,
                _ => field.booking_day(&row.cells, row.line, day_above)?,
            });
            cell_above = cell;
        }
        Ok(days)
    }
}

/// The rows of a batch, in order.
pub struct BatchRows<'b, 's> {
    records: Rows<'b>,
    /// The skipped lines that are still ahead.
    skipped: &'s [Skipped],
}

impl<'b> BatchRows<'b, '_> {
    /// As [`Rows::take_quickly`]. It also stops at a skipped line.
    #[inline]
    pub fn take_quickly(&mut self, mut take: impl FnMut(Row<'b>) -> bool) {
        let next_skipped = self
            .skipped
            .first()
            .map_or(u64::MAX, |skipped| skipped.line);
        self.records.take_quickly(
            #[inline(always)]
            |row| row.line < next_skipped && take(row),
        );
    }
}

impl<'b> Iterator for BatchRows<'b, '_> {
    type Item = Row<'b>;

    #[inline(always)]
    fn next(&mut self) -> Option<Row<'b>> {
        loop {
            let row = self.records.next()?;
            match self.skipped {
                [next, later @ ..] if next.line == row.line => self.skipped = later,
                _ => return Some(row),
            }
        }
    }
}
