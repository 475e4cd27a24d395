//! A first pass that proves most keys equal, so that their rows need not go through the engine.
//!
//! It only adds up each key's amounts, with the closing balance taken off. A key that nets to zero
//! is counted. Every other key is *open*, and is left to the judge: also one that has several
//! currencies, or an amount that is too fine or too large for the table.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use super::net_table::{Net, NetTable};
use crate::engine::{Feed, FeedSize, KeyedBatch};
use crate::error::Result;
use crate::schema::{self, Schema, TableFeed};
use crate::table::{Currencies, Money, SourceSummary, Table};
use crate::workers::WorkerPool;

/// The table counts in millionths, since positions often have more decimals than money.
const UNIT_SCALE: u8 = 6;
const UNITS_PER_CENT: i64 = 10_i64.pow(UNIT_SCALE as u32 - 2);

/// What the first pass has found.
pub struct Shortcut {
    /// What was read, with the control totals.
    pub sources: Vec<SourceSummary>,
    pub equal_keys: u64,
    open_keys: NetTable,
}

impl Shortcut {
    /// Reads all sources. Returns `None` as soon as their keys outgrow their share of the budget.
    pub fn take(tables: &[Table], schema: &Schema, pool: &WorkerPool) -> Result<Option<Shortcut>> {
        let bytes = tables.iter().map(Table::bytes).sum();
        pool.control.begin("Adding up", bytes, 0.0..0.6);
        let adding = Adding {
            feeds: schema::feeds(tables, schema, pool)?,
            pool,
            all_nets: Mutex::default(),
            has_outgrown: AtomicBool::new(false),
        };
        pool.each(|worker| adding.work(worker))?;
        if adding.has_outgrown.into_inner() {
            return Ok(None);
        }
        let all_nets = adding.all_nets.into_inner();
        let key_count = all_nets.key_count();
        let open_keys = all_nets.without_zeros();
        Ok(Some(Shortcut {
            sources: adding.feeds.into_iter().map(TableFeed::finish).collect(),
            equal_keys: (key_count - open_keys.key_count()) as u64,
            open_keys,
        }))
    }

    /// Starts a second pass over every source.
    pub fn feeds_of_open_keys<'a>(
        &'a self,
        tables: &'a [Table],
        schema: &'a Schema,
        pool: &WorkerPool,
    ) -> Result<Vec<OpenKeyFeed<'a>>> {
        let mut feeds = Vec::new();
        for feed in schema::feeds(tables, schema, pool)? {
            feeds.push(OpenKeyFeed {
                all_rows: feed.without_total(),
                open_keys: &self.open_keys,
            });
        }
        Ok(feeds)
    }
}

/// What the workers of the first pass share.
struct Adding<'a> {
    feeds: Vec<TableFeed<'a>>,
    pool: &'a WorkerPool,
    all_nets: Mutex<NetTable>,
    has_outgrown: AtomicBool,
}

impl Adding<'_> {
    /// A worker adds to a table of its own, which it hands in when that is full and at the end.
    fn work(&self, worker: usize) -> Result<()> {
        let most_bytes = self.pool.shares().nets_per_worker();
        let mut own_nets = NetTable::default();
        let mut batch = KeyedBatch::default();
        let mut nets = Vec::new();
        for step in 0..self.feeds.len() {
            // Workers start on different sources, so that they seldom wait to read.
            let source = (worker + step) % self.feeds.len();
            while !self.has_outgrown.load(Relaxed) && self.read(source, &mut batch, &mut nets)? {
                self.pool.check()?;
                own_nets.add_batch(batch.keys(), &nets);
                if own_nets.most_bytes() > most_bytes {
                    self.hand_in(std::mem::take(&mut own_nets));
                }
            }
        }
        self.hand_in(own_nets);
        Ok(())
    }

    /// Reads a source's next batch, with a net for each row. Returns false if it has ended.
    fn read(&self, source: usize, batch: &mut KeyedBatch, nets: &mut Vec<Net>) -> Result<bool> {
        let feed = &self.feeds[source];
        let currencies = feed.currencies();
        let is_closing = source == self.feeds.len() - 1;
        let sign = if is_closing { -1 } else { 1 };
        batch.clear();
        nets.clear();
        feed.fill_with_amounts(
            batch,
            #[inline(always)]
            |money| nets.push(net_of(money, sign, &currencies).unwrap_or(Net::UNKNOWN)),
        )
    }

    fn hand_in(&self, nets: NetTable) {
        let mut all_nets = self.all_nets.lock();
        if !self.has_outgrown.load(Relaxed) && !all_nets.absorb(nets, self.pool.shares().nets()) {
            self.has_outgrown.store(true, Relaxed);
        }
    }
}

#[inline(always)]
fn net_of(money: Money, sign: i64, currencies: &Currencies) -> Option<Net> {
    let amount = money.amount;
    let units = match amount.scale() {
        2 => i64::try_from(amount.units())
            .ok()?
            .checked_mul(sign * UNITS_PER_CENT)?,
        ..=UNIT_SCALE => i64::try_from(amount.units_at(UNIT_SCALE)?)
            .ok()?
            .checked_mul(sign)?,
        _ => return None,
    };
    let currency = u16::try_from(currencies.number_of(money.currency)?).ok()?;
    Some(Net { units, currency })
}

/// Gives only the rows of the open keys.
pub struct OpenKeyFeed<'a> {
    all_rows: TableFeed<'a>,
    open_keys: &'a NetTable,
}

impl Feed for OpenKeyFeed<'_> {
    fn fill(&self, batch: &mut KeyedBatch) -> Result<bool> {
        if self.open_keys.key_count() == 0 || !self.all_rows.fill(batch)? {
            return Ok(false);
        }
        batch.retain_keys(|key| self.open_keys.contains(key));
        Ok(true)
    }

    fn size(&self) -> FeedSize {
        self.all_rows.size()
    }
}
