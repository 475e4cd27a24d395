//! IDs in byte order, exactly as they were written.

use crate::engine::{Classes, Group, RecordList, Sink, SortWriter, Sorter, Store};
use crate::error::Result;
use crate::workers::WorkerPool;

/// Each ID is there once.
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
    /// `fill` gives each worker that it uses a writer from its argument, and returns them all.
    pub fn gather(
        pool: &WorkerPool,
        fill: impl for<'s> FnOnce(&(dyn Fn() -> IdWriter<'s> + Sync)) -> Result<Vec<IdWriter<'s>>>,
    ) -> Result<Ids> {
        let sorter = Sorter::new(pool);
        pool.map(
            fill(&|| IdWriter(sorter.writer()))?.into_iter(),
            |mut writer| writer.0.flush(),
        )?;
        let sorted = sorter.finish()?;
        pool.control.begin("Sorting", sorted.bytes(), 0.9..1.0);
        let ranges = sorted.ranges()?;
        let store = Store::in_parts(
            Store::new_spill_file(pool),
            ranges.len(),
            pool,
            |part, writer| {
                let mut previous = Vec::new();
                sorted.each_in(&ranges[part], |id, value| {
                    if id == previous {
                        return Ok(());
                    }
                    id.clone_into(&mut previous);
                    writer.push(id, value)
                })
            },
        );
        store.map(Ids)
    }

    pub fn tape(&self) -> RecordList<'_> {
        self.0.tape()
    }

    pub fn count(&self) -> u64 {
        self.0.count()
    }

    pub fn each(
        &self,
        pool: &WorkerPool,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        self.0.each(Classes::ALL, pool, |group| visit(group.key))
    }
}
