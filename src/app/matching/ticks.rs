//! Which rows of one list are ticked.

use std::collections::HashSet;

use crate::app::parts::grid::GridEvents;
use crate::task::matching::browse::{Entry, ResultList};

/// Rows are known by their identities, so that ticks outlast a search, a sort and another run.
#[derive(Default)]
pub struct Ticks {
    identities: HashSet<u64>,
    /// Those that the current selection with Shift has ticked, which it may give up again.
    of_range: Vec<u64>,
}

impl Ticks {
    pub fn count(&self) -> usize {
        self.identities.len()
    }

    pub fn contains(&self, entry: &Entry) -> bool {
        self.identities.contains(&entry.identity)
    }

    /// Returns the ticked rows that a list has. Only these may be acted on.
    pub fn within<'a>(&'a self, list: &'a ResultList) -> impl Iterator<Item = &'a Entry> {
        list.entries().iter().filter(|entry| self.contains(entry))
    }

    pub fn tick(&mut self, entries: &[Entry]) {
        let identities = entries.iter().map(|entry| entry.identity);
        self.identities.extend(identities);
    }

    pub fn untick(&mut self, entries: &[Entry]) {
        for entry in entries {
            self.identities.remove(&entry.identity);
        }
    }

    /// Follows clicks and keys as a spreadsheet would, and returns whether there were any.
    pub fn follow(&mut self, events: &GridEvents, list: &ResultList, is_ctrl_down: bool) -> bool {
        if let Some(rows) = &events.range {
            for identity in self.of_range.drain(..) {
                self.identities.remove(&identity);
            }
            for entry in list.entries_at(rows.clone()) {
                if self.identities.insert(entry.identity) {
                    self.of_range.push(entry.identity);
                }
            }
            return true;
        }
        let Some(row) = events.activated else {
            return false;
        };
        self.of_range.clear();
        let entries = list.entries_at(row..row + 1);
        let was_ticked = entries.iter().any(|entry| self.contains(entry));
        let toggles = is_ctrl_down || events.ticked.is_some() || (was_ticked && self.count() == 1);
        if !toggles {
            self.identities.clear();
        }
        if toggles && was_ticked {
            self.untick(entries);
        } else {
            self.tick(entries);
        }
        true
    }

    /// Ends a selection with Shift, whose rows then stay ticked whatever is selected next.
    pub fn end_range(&mut self) {
        self.of_range.clear();
    }
}
