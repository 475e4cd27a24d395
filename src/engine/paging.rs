//! What the window asks of a view: its length, a page of it, or a narrower one.

use std::ops::Range;
use std::sync::Arc;

use super::View;
use super::group::Group;
use super::record_list::Sink;
use super::store::RankedSink;
use crate::error::Result;
use crate::workers::WorkerPool;

impl View {
    /// Returns the number of groups.
    pub fn count(&self) -> u64 {
        self.page_ends.last().copied().unwrap_or(0)
    }

    /// Returns the groups for which `choose` gives true, by the rank that it sets and then by key.
    pub fn select<S: Send>(
        &self,
        pool: &WorkerPool,
        start: impl Fn() -> S + Sync,
        choose: impl Fn(&mut S, &Group, &mut u64) -> Result<bool> + Sync,
    ) -> Result<View> {
        let keep_if_chosen = |state: &mut S, group: &Group, sink: &mut RankedSink| {
            if choose(state, group, &mut sink.rank)? {
                sink.push(group.key, group.value)?;
            }
            Ok(())
        };
        let store = self
            .store
            .derive(self.classes, pool, start, keep_if_chosen)?;
        Ok(View::new(Arc::new(store), self.classes))
    }

    /// Visits the groups at these positions, which must ascend. No page is read twice.
    pub fn each_at(
        &self,
        mut wanted: &[u64],
        mut visit: impl FnMut(&Group) -> Result<()>,
    ) -> Result<()> {
        let mut buffer = Vec::new();
        while let Some(&next) = wanted.first().filter(|next| **next < self.count()) {
            let page = self.page_ends.partition_point(|end| *end <= next);
            let mut position = self.page_ends[..page].last().copied().unwrap_or(0);
            self.store
                .each_on_page(page, self.classes, &mut buffer, |group| {
                    if wanted.first() == Some(&position) {
                        wanted = &wanted[1..];
                        visit(group)?;
                    }
                    position += 1;
                    Ok(())
                })?;
        }
        Ok(())
    }

    /// Converts the groups at these positions, reading only their pages.
    pub fn map<T>(
        &self,
        wanted: Range<u64>,
        mut convert: impl FnMut(&Group) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut page = self.page_ends.partition_point(|end| *end <= wanted.start);
        let mut position = self.page_ends[..page].last().copied().unwrap_or(0);
        let mut converted = Vec::new();
        let mut buffer = Vec::new();
        while page < self.page_ends.len() && position < wanted.end {
            self.store
                .each_on_page(page, self.classes, &mut buffer, |group| {
                    if wanted.contains(&position) {
                        converted.push(convert(group)?);
                    }
                    position += 1;
                    Ok(())
                })?;
            page += 1;
        }
        Ok(converted)
    }
}
