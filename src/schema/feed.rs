//! Hands the engine a table's rows with their keys, and takes the control total on the way.

use parking_lot::Mutex;

use super::plain_key::PlainKey;
use super::{Schema, Scratch};
use crate::engine::{Feed, FeedSize, Index, KeyedBatch};
use crate::error::{LineFault, Result};
use crate::format::{Cells, Delimiter, Row};
use crate::table::{Batch, Currencies, Field, Money, RunningTotal, Scan, SourceSummary, Table};
use crate::value::Totals;
use crate::value::text::is_nothing;
use crate::workers::WorkerPool;

/// One pass over one source.
pub struct TableFeed<'a> {
    source: usize,
    schema: &'a Schema,
    scan: Scan<'a>,
    /// How the column that is added up is read, if there is one.
    summed: Option<&'a Field>,
    total: Mutex<Totals>,
}

/// Starts a pass over every source.
pub fn feeds<'a>(
    tables: &'a [Table],
    schema: &'a Schema,
    pool: &WorkerPool,
) -> Result<Vec<TableFeed<'a>>> {
    schema.check_examined(tables)?;
    let mut feeds = Vec::new();
    for (source, table) in tables.iter().enumerate() {
        feeds.push(TableFeed {
            source,
            schema,
            scan: table.scan(pool)?,
            summed: schema
                .sum
                .and_then(|position| schema.columns[position].fields[source].as_ref()),
            total: Mutex::default(),
        });
    }
    Ok(feeds)
}

impl Feed for TableFeed<'_> {
    fn fill(&self, keyed: &mut KeyedBatch) -> Result<bool> {
        self.fill_with_amounts(keyed, |_| ())
    }

    fn size(&self) -> FeedSize {
        let table = self.scan.table();
        FeedSize {
            stored_bytes: table.bytes(),
            row_bytes: table.text_bytes(),
        }
    }
}

impl TableFeed<'_> {
    /// Does what [`Feed::fill`] does, and shows `visit` each row's amount. A blank is zero.
    pub fn fill_with_amounts(
        &self,
        keyed: &mut KeyedBatch,
        visit: impl FnMut(Money),
    ) -> Result<bool> {
        let Some(batch) = self.scan.next_batch(&mut keyed.block)? else {
            return Ok(false);
        };
        let Some(field) = self.summed else {
            self.index_keys(&batch, &mut keyed.index, None, visit)?;
            return Ok(true);
        };
        self.check_blank_columns(&batch)?;
        let mut total = RunningTotal::new(field);
        self.index_keys(&batch, &mut keyed.index, Some(&mut total), visit)?;
        self.total.lock().add_all(&total.finish()?)?;
        Ok(true)
    }

    /// Reads no amounts, for a source whose control total an earlier pass has taken.
    pub fn without_total(mut self) -> Self {
        self.summed = None;
        self
    }

    /// Returns the currencies that the amounts of all sources have shown.
    pub fn currencies(&self) -> Currencies {
        let currencies = self.summed.map(|field| field.currencies.clone());
        currencies.unwrap_or_default()
    }

    /// Returns what was read, once the pass is over.
    pub fn finish(self) -> SourceSummary {
        let mut summary = self.scan.summary();
        if self.summed.is_some() {
            summary.sum = Some(self.total.into_inner());
        }
        summary
    }

    /// A column that is blank at the start of a file may hold currencies or directions further
    /// down, which change what the amounts add up to.
    fn check_blank_columns(&self, batch: &Batch) -> Result<()> {
        let table = self.scan.table();
        if table.is_fully_examined {
            return Ok(());
        }
        for (position, column) in table.columns.iter().enumerate() {
            if column.evidence.filled == 0
                && batch
                    .rows()
                    .any(|row| !is_nothing(&row.cells.value(position)))
            {
                return Err(table.needs_all_rows());
            }
        }
        Ok(())
    }

    /// It adds up the rows in the same loop, which is faster than going through them twice.
    fn index_keys(
        &self,
        batch: &Batch,
        index: &mut Index,
        mut total: Option<&mut RunningTotal>,
        mut visit: impl FnMut(Money),
    ) -> Result<()> {
        let block = batch.block();
        let plain_key = PlainKey::new(self.schema, self.source, block.is_ascii());
        let mut built = Vec::new();
        let mut scratch = Scratch::default();
        let mut rows = batch.rows();
        loop {
            if let Some(plain_key) = plain_key {
                rows.take_quickly(
                    #[inline(always)]
                    |row| {
                        let Some(key) = plain_key.find(&row.cells) else {
                            return false;
                        };
                        if let Some(total) = &mut total {
                            let Some(money) = total.add_quickly(&row.cells) else {
                                return false;
                            };
                            visit(money);
                        }
                        index.push_plain(block, &row, key);
                        true
                    },
                );
            }
            let Some(row) = rows.next() else {
                return Ok(());
            };
            match plain_key.and_then(|plain_key| plain_key.find(&row.cells)) {
                Some(key) => index.push_plain(block, &row, key),
                None => {
                    self.build_key(row, &mut built, &mut scratch)?;
                    index.push_built(block, &row, &built);
                }
            }
            if let Some(total) = &mut total {
                visit(total.add(&row)?.unwrap_or_default());
            }
        }
    }

    fn build_key(&self, row: Row, built: &mut Vec<u8>, scratch: &mut Scratch) -> Result<()> {
        let width = self.schema.sides[self.source].width;
        if row.cells.count() > width
            && row.cells.used() > width
            && self.is_shift_harmful(&row.cells)
        {
            let places = self.scan.table().places();
            return Err(places.fault_in_row(&row.cells, row.line, LineFault::TooManyCells));
        }
        self.schema.key(self.source, &row.cells, built, scratch)
    }

    /// A delimiter without its quotes moves the cells after it. Returns whether that may have moved
    /// a keep list's key, which would delete a live entry, or cut in two an amount that is added
    /// up.
    fn is_shift_harmful(&self, cells: &Cells) -> bool {
        let is_keep_list = self.schema.guards_keys && self.source > 0;
        if is_keep_list && self.schema.key_cells(self.source).any(|column| column > 0) {
            return true;
        }
        // In a list, what follows the delimiter may be the rest of the ID.
        if self.schema.guards_keys && self.scan.table().is_list() {
            return true;
        }
        let has_commas = self.scan.table().row_format().delimiter() == Some(Delimiter::Comma);
        match self.summed {
            Some(field) if has_commas => field
                .value_cells
                .columns()
                .any(|column| is_cut_amount(cells, column)),
            _ => false,
        }
    }
}

/// Returns whether a cell and the next may be the halves of `1,234.50` or of `12,50`.
fn is_cut_amount(cells: &Cells, column: usize) -> bool {
    let digits_after = cells
        .raw(column + 1)
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    cells.raw(column).last().is_some_and(u8::is_ascii_digit) && matches!(digits_after, 2 | 3)
}
