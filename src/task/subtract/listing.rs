//! Lists another column of the index than the one that is matched, as document IDs for addresses.
//!
//! Several rows may have one ID. It goes only if all of them do.

use foldhash::HashSet;
use parking_lot::Mutex;

use super::INDEX;
use super::reviewed::BYTES_PER_ENTRY;
use crate::engine::{Classes, Group, Sink, SortWriter, Sorter, Store, StoredRow};
use crate::error::{Error, LineFault, Result};
use crate::format::Splitter;
use crate::schema::Schema;
use crate::value::text::trim;
use crate::workers::WorkerPool;

/// What becomes of a row's ID. Of several rows with one ID, the first of these decides.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum IdFate {
    /// The row still exists or is spared, so a published ID is taken back.
    Live,
    /// The row is not on the list, but that does not say that it exists.
    Undecided,
    Deleted,
}

impl IdFate {
    pub fn classes(self) -> Classes {
        Classes::only(self as u8)
    }
}

/// Reads the listed column of the index's rows.
pub struct IdReader<'a> {
    schema: &'a Schema,
    column: usize,
    splitter: Splitter,
    id: Vec<u8>,
}

impl<'a> IdReader<'a> {
    pub fn new(schema: &'a Schema, column: usize) -> IdReader<'a> {
        IdReader {
            schema,
            column,
            splitter: Splitter::default(),
            id: Vec::new(),
        }
    }

    pub fn id_of(&mut self, row: StoredRow) -> &[u8] {
        let cells = self
            .splitter
            .split(row.bytes, self.schema.sides[INDEX].row_format);
        trim(&cells.get(self.column)).clone_into(&mut self.id);
        &self.id
    }
}

/// Takes one worker's rows of the index, each with its fate.
pub struct IdCollector<'a> {
    pub reader: IdReader<'a>,
    writer: SortWriter<'a>,
    rows_without_id: u64,
}

impl<'a> IdCollector<'a> {
    pub fn new(reader: IdReader<'a>, sorter: &'a Sorter) -> IdCollector<'a> {
        IdCollector {
            reader,
            writer: sorter.writer(),
            rows_without_id: 0,
        }
    }

    pub fn add(&mut self, row: StoredRow, fate: IdFate) -> Result<()> {
        let index_name = &self.reader.schema.sides[INDEX].name;
        let id = self.reader.id_of(row);
        if id.is_empty() {
            self.rows_without_id += u64::from(fate == IdFate::Deleted);
            return Ok(());
        }
        // A reader of the list would take such an ID for two others.
        if fate == IdFate::Deleted && memchr::memchr2(b'\n', b'\r', id).is_some() {
            return Err(Error::line(index_name, row.line, LineFault::BreakInId));
        }
        self.writer.push(id, &[fate as u8])
    }

    /// Returns how many rows are to be deleted, but have no ID to list.
    pub fn finish(mut self) -> Result<u64> {
        self.writer.flush()?;
        Ok(self.rows_without_id)
    }
}

/// Every ID of the listed column.
pub struct ListedIds {
    /// Each ID is the key of an empty group, whose class is its [`IdFate`].
    pub store: Store,
    pub deleted: u64,
    /// The IDs that both a deleted row and one that stays have.
    pub disputed: HashSet<Vec<u8>>,
}

impl ListedIds {
    /// Joins what the workers' [`IdCollector`]s gave to a sorter.
    pub fn of(sorter: Sorter, pool: &WorkerPool) -> Result<ListedIds> {
        let sorted = sorter.finish()?;
        let disputed = Mutex::new(HashSet::default());
        let store = Store::in_parts(Store::new_spill_file(pool), 1, pool, |_, writer| {
            let mut disputed = disputed.lock();
            let mut disputed_bytes = 0;
            let mut previous_id = Vec::new();
            let mut stays = false;
            // The rows of one ID come in the order of their fates.
            sorted.each(|id, fate| {
                let is_deleted = fate == [IdFate::Deleted as u8];
                if id != previous_id {
                    id.clone_into(&mut previous_id);
                    stays = !is_deleted;
                    return writer.push(id, &Group::empty(fate[0]));
                }
                if stays && is_deleted && disputed.insert(id.to_vec()) {
                    disputed_bytes += id.len() + BYTES_PER_ENTRY;
                }
                if disputed_bytes > pool.shares().reviewed_entries() {
                    let what = "the list of IDs that both deleted and kept rows have";
                    return Err(Error::OverBudget(what.into()));
                }
                Ok(())
            })
        })?;
        Ok(ListedIds {
            deleted: store.count_of(IdFate::Deleted.classes()),
            store,
            disputed: disputed.into_inner(),
        })
    }
}
