//! Hands items to a later stage, under the key by which that stage needs them.

use super::item::Item;
use crate::engine::{Grouping, GroupingWriter, Sink, SortWriter, Sorter, SourceRow, encoding};
use crate::error::Result;

/// What the items of one group have in common, beyond their book.
#[derive(Clone, Copy)]
pub enum GroupedBy {
    Reference,
    Amount,
}

/// Takes one worker's items for a stage that groups them.
pub struct GroupedItemWriter<'g> {
    grouped_by: GroupedBy,
    writer: GroupingWriter<'g>,
    key: Vec<u8>,
}

impl<'g> GroupedItemWriter<'g> {
    pub fn new(grouped_by: GroupedBy, grouping: &'g Grouping) -> Result<GroupedItemWriter<'g>> {
        Ok(GroupedItemWriter {
            grouped_by,
            writer: grouping.writer()?,
            key: Vec::new(),
        })
    }

    pub fn push(&mut self, item: Item) -> Result<()> {
        self.key.clear();
        self.key.extend_from_slice(item.book());
        match self.grouped_by {
            GroupedBy::Reference => self.key.extend_from_slice(item.reference()),
            GroupedBy::Amount => item.amount.write_canonical(&mut self.key),
        }
        let row = SourceRow {
            source: item.side.source(),
            // The item's bytes hold its line.
            line: 0,
            bytes: item.bytes,
        };
        self.writer.push(&self.key, row)
    }

    pub fn finish(self) -> Result<()> {
        self.writer.finish()
    }
}

/// Takes one worker's items for the last pass, which reads each book in order of day.
pub struct SortedItemWriter<'s> {
    writer: SortWriter<'s>,
    key: Vec<u8>,
}

impl<'s> SortedItemWriter<'s> {
    pub fn new(sorter: &'s Sorter) -> SortedItemWriter<'s> {
        SortedItemWriter {
            writer: sorter.writer(),
            key: Vec::new(),
        }
    }

    pub fn push(&mut self, item: Item) -> Result<()> {
        self.key.clear();
        self.key.extend_from_slice(item.book());
        self.key.extend(encoding::day_bytes(item.day));
        self.writer.push(&self.key, item.bytes)
    }

    pub fn finish(mut self) -> Result<()> {
        self.writer.flush()
    }
}
