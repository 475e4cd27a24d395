//! Finds the IDs of a published set that are no longer deleted.

use super::Subtraction;
use super::survivor::Survivor;
use crate::engine::{self, Store};
use crate::error::Result;
use crate::packed::PackedDeletionSet;
use crate::schema::{self, Schema};
use crate::table::Table;
use crate::workers::WorkerPool;

impl Subtraction {
    /// The IDs of `set` that still exist, are spared or must never be deleted, by this job's own
    /// rules. Each is the row of a line, as the set spells it.
    pub fn restored_in(&self, set: &PackedDeletionSet, pool: &WorkerPool) -> Result<Store> {
        // An ID with a line break can be in no list, so leaving it out restores nothing wrongly.
        let listed = set
            .iter()
            .filter(|id| memchr::memchr2(b'\n', b'\r', id).is_none());
        let mut tables = self.tables.clone();
        tables.push(Table::of_ids(
            "the spared entries",
            super::run::spared_entries(&self.tables, &self.options)
                .iter()
                .map(|(entry, _)| entry.as_bytes()),
            pool,
        )?);
        tables.push(Table::of_ids("the published set", listed, pool)?);
        let schema = Schema {
            loose_keys: self.options.keep_near_misses,
            ..Schema::new(&tables, &self.request)?
        };
        // The index only lends its columns. Last to first, the published set leads.
        let open = || {
            Ok(schema::feeds(&tables, &schema, pool)?
                .into_iter()
                .skip(1)
                .rev()
                .collect::<Vec<_>>())
        };
        Ok(engine::correlate(open, || Survivor { if_shared: true }, pool)?.store)
    }
}
