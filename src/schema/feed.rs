//! A table's rows with their keys, for the engine. The control totals are taken on the way.

use parking_lot::Mutex;

use super::{Schema, Scratch};
use crate::control::Crew;
use crate::engine::{Batch, Feed};
use crate::error::Result;
use crate::source::{Scan, Splitter, Table, Tally};
use crate::value::Totals;

pub struct TableFeed<'a> {
    source: usize,
    table: &'a Table,
    schema: &'a Schema,
    scan: Scan<'a>,
    totals: Mutex<Totals>,
}

pub fn feeds<'a>(tables: &'a [Table], schema: &'a Schema, crew: &Crew) -> Result<Vec<TableFeed<'a>>> {
    let feed = |(source, table): (usize, &'a Table)| {
        Ok(TableFeed { source, table, schema, scan: table.scan(crew)?, totals: Mutex::default() })
    };
    tables.iter().enumerate().map(feed).collect()
}

impl TableFeed<'_> {
    /// What was read, once the pass is over.
    pub fn finish(self) -> (Tally, Totals) {
        (self.scan.tally(), self.totals.into_inner())
    }
}

impl Feed for TableFeed<'_> {
    fn fill(&self, Batch { block, index }: &mut Batch) -> Result<bool> {
        if !self.scan.read(block)? {
            return Ok(false);
        }
        let (schema, source) = (self.schema, self.source);
        let (side, sum) = (&schema.sides[source], schema.sum.map(|at| &schema.columns[at]));
        let (mut built, mut scratch, mut splitter, mut totals) =
            (Vec::new(), Scratch::default(), Splitter::default(), Totals::default());
        self.scan.rows(block, side.scanned_cells, |row| {
            if let Some(key) = schema.key(source, &row.cells, row.ascii, &mut built, &mut scratch)? {
                index.push(block, row.start, row.bytes, row.line, key);
            } else {
                schema.blank_key(source, &splitter.split(row.bytes, side.dialect), &mut built, &mut scratch)?;
                index.push(block, row.start, row.bytes, row.line, &built);
            }
            if let Some(sum) = sum
                && let Some((currency, amount)) = sum.amount(source, &row.cells, &side.name, row.line)?
            {
                totals.add(currency, amount)?;
            }
            Ok(())
        })?;
        self.totals.lock().add_all(&totals)?;
        Ok(true)
    }

    fn size(&self) -> (u64, u64) {
        (self.table.bytes(), self.table.text_bytes())
    }
}
