//! IDs in byte order, exactly as they were written.

use crate::control::Crew;
use crate::engine::{Classes, Group, SortWriter, Sorter, Store, Tape};
use crate::error::Result;

/// It may hold an ID several times.
pub struct Ids(Store);

/// Takes IDs in any order, on one worker.
pub struct IdWriter<'s>(SortWriter<'s>);

impl IdWriter<'_> {
    #[inline]
    pub fn push(&mut self, id: &[u8]) -> Result<()> {
        crate::engine::Sink::push(&mut self.0, id, Group::EMPTY)
    }
}

impl Ids {
    /// `fill` gives each worker that it uses a writer from its argument, and returns them all.
    pub fn gather(
        crew: &Crew,
        fill: impl for<'s> FnOnce(&(dyn Fn() -> IdWriter<'s> + Sync)) -> Result<Vec<IdWriter<'s>>>,
    ) -> Result<Ids> {
        let sorter = Sorter::new(crew);
        crew.map(fill(&|| IdWriter(sorter.writer()))?.into_iter(), |mut writer| writer.0.flush())?;
        Store::from_sorter(sorter, Store::new_shelf(crew), crew).map(Ids)
    }

    pub fn tape(&self) -> Tape<'_> {
        self.0.tape()
    }

    /// Visits each ID once.
    pub fn each(&self, crew: &Crew, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut previous = Vec::new();
        self.0.each(Classes::ALL, crew, |group| {
            if group.key == previous {
                return Ok(());
            }
            group.key.clone_into(&mut previous);
            visit(group.key)
        })
    }
}
