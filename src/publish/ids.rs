//! A sorted list of distinct IDs, which may be larger than memory.

use crate::engine::{
    Classes, Group, KeyRange, RecordList, Sink, SortWriter, Sorted, Sorter, Store,
};
use crate::error::Result;
use crate::workers::WorkerPool;

/// Distinct IDs in byte order, exactly as they were written.
pub struct Ids(Store);

/// Takes IDs in any order, on one worker.
pub struct IdWriter<'s>(SortWriter<'s>);

impl IdWriter<'_> {
    #[inline]
    pub fn push(&mut self, id: &[u8]) -> Result<()> {
        self.0.push(id, Group::EMPTY)
    }
}

impl Ids {
    /// Sorts the IDs that `fill` writes, and drops repeats.
    ///
    /// `fill` is given a function that makes a writer. It calls that once for each worker that it
    /// uses, and returns all the writers when it is done.
    pub fn gather(
        pool: &WorkerPool,
        fill: impl for<'s> FnOnce(&(dyn Fn() -> IdWriter<'s> + Sync)) -> Result<Vec<IdWriter<'s>>>,
    ) -> Result<Ids> {
        let sorter = Sorter::new(pool);
        let writers = fill(&|| IdWriter(sorter.writer()))?;
        pool.map(writers.into_iter(), |mut writer| writer.0.flush())?;
        let sorted = sorter.finish()?;

        // The reading in `fill` takes the progress bar up to here.
        pool.control.begin("Sorting", sorted.bytes(), 0.9..1.0);
        let ranges = sorted.ranges()?;
        let spill = Store::new_spill_file(pool);
        let store = Store::in_parts(spill, ranges.len(), pool, |part, writer| {
            copy_distinct(&sorted, &ranges[part], writer)
        })?;
        Ok(Ids(store))
    }

    /// Returns the IDs as the keys of a list of records.
    pub fn records(&self) -> RecordList<'_> {
        self.0.records()
    }

    pub fn count(&self) -> u64 {
        self.0.count()
    }

    /// Visits the IDs in order, on the calling thread.
    pub fn each(
        &self,
        pool: &WorkerPool,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        self.0.each(Classes::ALL, pool, |group| visit(group.key))
    }
}

/// Copies each ID of a range once. An empty ID is left out, since a set cannot hold one.
fn copy_distinct(sorted: &Sorted, range: &KeyRange, out: &mut impl Sink) -> Result<()> {
    let mut previous = Vec::new();
    sorted.each_in(range, |id, value| {
        if id == previous {
            return Ok(());
        }
        id.clone_into(&mut previous);
        out.push(id, value)
    })
}
