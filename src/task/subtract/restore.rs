//! Finds the IDs of a published set that are no longer deleted.

use super::Subtraction;
use super::run::spared_entries;
use super::survivor::Survivor;
use crate::engine::{self, Store};
use crate::error::Result;
use crate::packed::PackedDeletionSet;
use crate::schema::{self, Schema};
use crate::table::Table;
use crate::workers::WorkerPool;

impl Subtraction {
    /// Returns the IDs of `set` that still exist, are spared or must never be deleted, by this
    /// job's own rules. Each is stored as a row of a plain list, as the set spells it.
    pub(super) fn restored_in(&self, set: &PackedDeletionSet, pool: &WorkerPool) -> Result<Store> {
        let mut tables = self.tables.clone();
        tables.push(self.table_of_spared(pool)?);
        tables.push(table_of_published(set, pool)?);
        let schema = Schema {
            loose_keys: self.options.keep_near_misses,
            ..Schema::new(&tables, &self.request)?
        };
        let open_feeds = || {
            let mut feeds = schema::feeds(&tables, &schema, pool)?;
            // The judge keeps rows of the first feed, which must be the published set's.
            feeds.reverse();
            // The index only lends its columns to the schema: to be in it restores nothing.
            feeds.pop();
            Ok(feeds)
        };
        let new_judge = || Survivor { if_shared: true };
        Ok(engine::correlate(open_feeds, new_judge, pool)?.store)
    }

    fn table_of_spared(&self, pool: &WorkerPool) -> Result<Table> {
        let spared = spared_entries(&self.tables, &self.options);
        let ids = spared.iter().map(|(entry, _note)| entry.as_bytes());
        Table::of_ids("the spared entries", ids, pool)
    }
}

fn table_of_published(set: &PackedDeletionSet, pool: &WorkerPool) -> Result<Table> {
    // An ID with a line break can be in no list, so leaving it out restores nothing wrongly.
    let ids = set
        .iter()
        .filter(|id| memchr::memchr2(b'\n', b'\r', id).is_none());
    Table::of_ids("the published set", ids, pool)
}
