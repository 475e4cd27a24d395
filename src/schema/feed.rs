//! A table's rows with their keys, for the engine. The control totals are taken on the way.

use parking_lot::Mutex;

use super::adder::Adder;
use super::{Schema, Scratch};
use crate::engine::{Feed, Index, KeyedBatch};
use crate::error::{Error, LineFault, Result};
use crate::format::{Delimiter, Row};
use crate::table::{LineCounts, Scan, Table};
use crate::value::Totals;
use crate::workers::WorkerPool;

pub struct TableFeed<'a> {
    source: usize,
    table: &'a Table,
    schema: &'a Schema,
    scan: Scan<'a>,
    totals: Mutex<Totals>,
}

pub fn feeds<'a>(
    tables: &'a [Table],
    schema: &'a Schema,
    pool: &WorkerPool,
) -> Result<Vec<TableFeed<'a>>> {
    let feed = |(source, table): (usize, &'a Table)| {
        Ok(TableFeed {
            source,
            table,
            schema,
            scan: table.scan(pool)?,
            totals: Mutex::default(),
        })
    };
    tables.iter().enumerate().map(feed).collect()
}

impl TableFeed<'_> {
    /// An unquoted delimiter moves the cells after it. That is refused where it would put a live
    /// entry on a delete list, or has cut an amount that is added up in two.
    #[inline(never)]
    fn check_shift(&self, row: Row) -> Result<()> {
        let (schema, source, digits) = (self.schema, self.source, |cell: &[u8]| {
            cell.iter().take_while(|byte| byte.is_ascii_digit()).count()
        });
        let moves_key =
            schema.guards_keys && source > 0 && schema.key_cells(source).any(|cell| cell > 0);
        let is_cut = |cell: usize| {
            row.cells.raw(cell).last().is_some_and(u8::is_ascii_digit)
                && matches!(digits(row.cells.raw(cell + 1)), 2 | 3)
        };
        let cuts_amount = self.table.row_format().delimiter == Delimiter::Comma
            && schema
                .sum
                .and_then(|at| schema.columns[at].value_cells(source))
                .is_some_and(|place| place.columns().into_iter().any(is_cut));
        if (moves_key || cuts_amount) && row.cells.used() > schema.sides[source].width {
            return Err(Error::line(
                &self.table.name,
                row.line,
                LineFault::TooManyCells,
            ));
        }
        Ok(())
    }

    #[inline(never)]
    fn build_key<'k>(
        &self,
        row: Row,
        built: &'k mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<&'k [u8]> {
        self.schema.key(self.source, &row.cells, built, scratch)?;
        Ok(built)
    }

    /// What was read, once the pass is over.
    pub fn finish(self) -> (LineCounts, Totals) {
        (self.scan.line_counts(), self.totals.into_inner())
    }
}

impl Feed for TableFeed<'_> {
    fn fill(&self, KeyedBatch { block, index }: &mut KeyedBatch) -> Result<bool> {
        if !self.scan.read(block)? {
            return Ok(false);
        }
        let (schema, source) = (self.schema, self.source);
        let (plain_key, ascii, width) = (
            schema.plain_key(source),
            block.is_ascii(),
            schema.sides[source].width,
        );
        let (mut built, mut scratch, block) = (Vec::new(), Scratch::default(), &*block);
        let mut state = (index, Adder::new(schema, source));
        let quick = plain_key.map(|plain| {
            #[inline(always)]
            move |(index, adder): &mut (&mut Index, Option<Adder>), row: Row| {
                let Some(key) = plain
                    .find(&row.cells, ascii)
                    .filter(|_| row.cells.count() <= width)
                else {
                    return false;
                };
                if let Some(adder) = adder
                    && !adder.add_quickly(&row)
                {
                    return false;
                }
                index.push_plain(block, &row, key);
                true
            }
        });
        self.scan
            .rows_with(block, &mut state, quick, |(index, adder), row| {
                if row.cells.count() > width {
                    self.check_shift(row)?;
                }
                match plain_key.and_then(|plain| plain.find(&row.cells, ascii)) {
                    Some(key) => index.push_plain(block, &row, key),
                    None => index.push_built(
                        block,
                        &row,
                        self.build_key(row, &mut built, &mut scratch)?,
                    ),
                }
                adder.as_mut().map_or(Ok(()), |adder| adder.add(row))
            })?;
        if let Some(adder) = state.1 {
            self.totals.lock().add_all(&adder.finish()?)?;
        }
        Ok(true)
    }

    fn size(&self) -> (u64, u64) {
        (self.table.bytes(), self.table.text_bytes())
    }
}
