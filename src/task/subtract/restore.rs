//! Finds the IDs of a published set that are no longer deleted.
//!
//! An ID comes back only if it is known to be live. That a near spelling of it exists is not
//! enough once it has left the index: `xAb3` must not return because `xaB3` was always there.

use super::Subtraction;
use super::listing::IdFate;
use super::survivor::Survivor;
use crate::engine::{self, Classes, Store};
use crate::error::Result;
use crate::format::{RowFormat, Splitter};
use crate::packed::PackedDeletionSet;
use crate::publish::Ids;
use crate::report::Entries;
use crate::schema::{self, Schema};
use crate::table::Table;
use crate::workers::WorkerPool;

/// Some groups of a store, and how to get IDs from them.
pub(super) struct IdSource<'a> {
    pub store: &'a Store,
    pub classes: Classes,
    pub entries: Entries<'a>,
}

impl Subtraction {
    /// Returns IDs that exist, are spared or must never be deleted. All such IDs of `set` are
    /// among them, as the set spells them.
    pub(super) fn live_ids(&self, set: &PackedDeletionSet, pool: &WorkerPool) -> Result<Ids> {
        let is_published = |id: &[u8]| set.contains(id);
        if let Some(store) = &self.listed_ids {
            let listed = IdSource {
                store,
                classes: IdFate::Live.classes(),
                entries: Entries::GroupKeys,
            };
            return gather_ids(&[listed], is_published, pool);
        }
        let named = IdSource {
            store: &self.published_and_named(set, pool)?,
            classes: Classes::ALL,
            entries: Entries::Rows {
                header: None,
                format: RowFormat::LIST,
            },
        };
        let kept_in_index = IdSource {
            store: &self.store,
            classes: self.options.live_classes(),
            entries: Entries::EveryKey(&self.schema),
        };
        gather_ids(&[named, kept_in_index], is_published, pool)
    }

    /// Returns the IDs of `set` that a source or a spare names, by this job's own rules. Each is
    /// stored as a row of a plain list.
    fn published_and_named(&self, set: &PackedDeletionSet, pool: &WorkerPool) -> Result<Store> {
        let spared = self.decided.spared_entries().map(str::as_bytes);
        let mut tables = self.tables.clone();
        tables.push(table_of_ids("the spared entries", spared, pool)?);
        tables.push(table_of_ids("the published set", set.iter(), pool)?);
        let schema = Schema::new(&tables, &self.request)?;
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
}

fn table_of_ids<'a>(
    name: &str,
    ids: impl Iterator<Item = &'a [u8]>,
    pool: &WorkerPool,
) -> Result<Table> {
    // An ID with a line break can be in no list, so leaving it out restores nothing wrongly.
    let ids = ids.filter(|id| memchr::memchr2(b'\n', b'\r', id).is_none());
    Table::of_ids(name, ids, pool)
}

/// Collects the entries that are wanted as IDs, without repeats.
pub(super) fn gather_ids(
    sources: &[IdSource],
    is_wanted: impl Fn(&[u8]) -> bool + Sync,
    pool: &WorkerPool,
) -> Result<Ids> {
    Ids::gather(pool, |new_writer| {
        let mut writers = Vec::new();
        for source in sources {
            let start = || (new_writer(), Splitter::default());
            let workers =
                source
                    .store
                    .visit(source.classes, pool, start, |(writer, splitter), group| {
                        source.entries.each(group, splitter, |id| {
                            if is_wanted(id.text) {
                                writer.push(id.text)?;
                            }
                            Ok(())
                        })
                    })?;
            writers.extend(workers.into_iter().map(|(writer, _)| writer));
        }
        Ok(writers)
    })
}
