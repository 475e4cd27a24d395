//! A delete list as the window shows it: typed entries, narrowed, sampled and counted by area.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::areas::areas_of;
use super::{Subtract, Subtraction, Verdict};
use crate::engine::{Classes, Group, View};
use crate::error::Result;
use crate::format::Splitter;
use crate::task::search::TextSearch;
use crate::workers::WorkerPool;

/// Which entries the user has asked to see.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    pub filter: Filter,
    /// Text that an entry's rows must hold, in any case.
    pub search: String,
    pub area: Option<AreaId>,
}

/// Picks entries by what becomes of them.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Filter {
    /// Everything on the list, which includes the near misses unless they are kept.
    #[default]
    ToDelete,
    NearMisses,
    Spared,
}

/// Identifies a host, a folder or a prefix. Two areas may have names that are shown alike.
#[derive(Debug, Clone, PartialEq)]
pub struct AreaId(Vec<u8>);

/// How much one host, folder or prefix loses.
pub struct AreaLoss {
    pub id: AreaId,
    pub name: String,
    /// The number of its entries in the index.
    pub entries: u64,
    /// How many of those are to be deleted.
    pub lost_entries: u64,
}

/// An entry of the index that no longer exists.
pub struct Entry {
    /// The line of its first row in the index.
    pub line: u64,
    /// The entry as that row spells it.
    pub text: String,
    pub status: Status,
    /// What all its spellings have in common under the job's rules.
    key: Vec<u8>,
}

/// What a reviewer needs to know about an entry.
pub enum Status {
    ToDelete,
    /// It nearly equals an entry that still exists.
    NearMiss {
        existing_entry: String,
    },
    /// It was spared by hand, or is on the never-delete list.
    Spared {
        note: String,
    },
}

/// Some of a subtraction's entries, in key order and numbered from 0.
pub struct EntryList {
    subtraction: Arc<Subtraction>,
    view: View,
    /// The only positions of the view that are listed, if this is a random sample.
    sample: Option<Vec<u64>>,
}

impl EntryList {
    /// Returns the entries that pass a filter. It reads none of them, and so takes no time.
    pub fn new(subtraction: Arc<Subtraction>, filter: Filter) -> EntryList {
        let with_verdict =
            |verdict| View::new(subtraction.store.clone(), Classes::only(verdict as u8));
        let view = match filter {
            Filter::ToDelete => subtraction.deleted(),
            Filter::NearMisses => with_verdict(Verdict::NearMiss),
            Filter::Spared => with_verdict(Verdict::Spared),
        };
        EntryList {
            subtraction,
            view,
            sample: None,
        }
    }

    /// Returns the entries that answer a query, which may take a pass over all of them.
    pub fn find(
        subtraction: Arc<Subtraction>,
        query: &Query,
        pool: &WorkerPool,
    ) -> Result<EntryList> {
        let mut list = EntryList::new(subtraction, query.filter);
        if query.search.is_empty() && query.area.is_none() {
            return Ok(list);
        }
        let new_search = || TextSearch::new(&query.search);
        list.view = list.view.select(pool, new_search, |search, group, _rank| {
            if let Some(AreaId(area)) = &query.area
                && !areas_of(group.key).contains(area)
            {
                return Ok(false);
            }
            search.is_in(group)
        })?;
        Ok(list)
    }

    /// Returns `size` of the entries, drawn at random, or all of them if there are no more.
    pub fn random_sample(&self, size: u64) -> EntryList {
        let count = self.view.count();
        let mut positions = BTreeSet::new();
        while (positions.len() as u64) < size.min(count) {
            positions.insert(fastrand::u64(..count));
        }
        EntryList {
            subtraction: self.subtraction.clone(),
            view: self.view.clone(),
            sample: Some(positions.into_iter().collect()),
        }
    }

    pub fn count(&self) -> u64 {
        match &self.sample {
            Some(positions) => positions.len() as u64,
            None => self.view.count(),
        }
    }

    /// Returns the entries with these numbers, as far as there are any.
    pub fn rows(&self, wanted: Range<u64>) -> Result<Vec<Entry>> {
        let read = |positions| self.view.map(positions, |group| self.entry_of(group));
        let Some(sample) = &self.sample else {
            return read(wanted);
        };
        let mut entries = Vec::new();
        for number in wanted.start..wanted.end.min(self.count()) {
            let position = sample[number as usize];
            entries.extend(read(position..position + 1)?);
        }
        Ok(entries)
    }

    fn entry_of(&self, group: &Group) -> Result<Entry> {
        let schema = &self.subtraction.schema;
        let mut splitter = Splitter::default();
        let (line, text) = group.with_first_row(|source, row| {
            let key = schema.written_key(source, row.bytes, &mut splitter);
            Ok((row.line, String::from_utf8_lossy(&key).into_owned()))
        })?;
        let details = String::from_utf8_lossy(group.details).into_owned();
        let status = if group.class == Verdict::NearMiss as u8 {
            Status::NearMiss {
                existing_entry: details,
            }
        } else if group.class == Verdict::Spared as u8 {
            Status::Spared { note: details }
        } else {
            Status::ToDelete
        };
        Ok(Entry {
            line,
            text,
            status,
            key: group.key.to_vec(),
        })
    }
}

impl Subtraction {
    /// Returns the areas that lose the largest share, worst first.
    pub fn worst_areas(&self, most_areas: usize) -> Vec<AreaLoss> {
        let Some(breakdown) = &self.breakdown else {
            return Vec::new();
        };
        let areas = breakdown.areas.iter().take(most_areas);
        areas
            .map(|area| AreaLoss {
                id: AreaId(area.name.clone()),
                name: String::from_utf8_lossy(&area.name).into_owned(),
                entries: area.entries,
                lost_entries: area.lost,
            })
            .collect()
    }

    /// Returns whether `options` spare an entry in any spelling. If they do not, a spared entry
    /// owes that to the never-delete list.
    pub fn is_spared_by_hand(&self, entry: &Entry, options: &Subtract) -> bool {
        let mut spellings = options.spared.keys();
        spellings.any(|spelling| self.is_spelling_of(entry, spelling))
    }

    /// Takes every spelling of an entry off the spared entries of `options`.
    pub fn stop_sparing(&self, entry: &Entry, options: &mut Subtract) {
        options
            .spared
            .retain(|spelling, _note| !self.is_spelling_of(entry, spelling));
    }

    fn is_spelling_of(&self, entry: &Entry, spelling: &str) -> bool {
        self.schema.key_of_entry(spelling) == entry.key
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::MIB;
    use crate::schema::{Purpose, Request};
    use crate::table::Table;
    use crate::task::subtract::{Depth, subtract};

    const INDEX: [&str; 5] = [
        "https://a.example/Émile",
        "https://a.example/kept",
        "https://a.example/near",
        "https://b.example/emil",
        "https://b.example/spared",
    ];
    const STILL_EXISTS: [&str; 2] = ["https://a.example/kept", "https://a.example/near/"];

    fn reviewed(options: &Subtract, pool: &WorkerPool) -> Arc<Subtraction> {
        let table = |ids: &[&str]| Table::of_ids("ids", ids.iter().map(|id| id.as_bytes()), pool);
        let tables = [table(&INDEX).unwrap(), table(&STILL_EXISTS).unwrap()];
        let request = Request {
            purpose: Purpose::Ids,
            ..Request::default()
        };
        Arc::new(subtract(&tables, &request, options, Depth::Review, pool).unwrap())
    }

    fn texts(list: &EntryList) -> Vec<String> {
        let entries = list.rows(0..u64::MAX).unwrap();
        entries.into_iter().map(|entry| entry.text).collect()
    }

    #[test]
    fn a_query_narrows_by_status_text_and_area() {
        let pool = WorkerPool::for_test(4 * MIB, 2);
        let subtraction = reviewed(&Subtract::default(), &pool);
        let found = |query| texts(&EntryList::find(subtraction.clone(), &query, &pool).unwrap());

        let near_misses = Query {
            filter: Filter::NearMisses,
            ..Query::default()
        };
        assert_eq!(found(near_misses), ["https://a.example/near"]);
        let with_text = Query {
            search: " éMIL ".into(),
            ..Query::default()
        };
        assert_eq!(found(with_text), ["https://a.example/Émile"]);
        let worst_area = subtraction.worst_areas(1).remove(0);
        assert_eq!(worst_area.name, "b.example");
        let in_area = Query {
            area: Some(worst_area.id),
            ..Query::default()
        };
        assert_eq!(found(in_area), INDEX[3..]);
    }

    #[test]
    fn a_sample_has_distinct_entries_in_order_and_at_most_all() {
        let pool = WorkerPool::for_test(4 * MIB, 2);
        let list = EntryList::new(reviewed(&Subtract::default(), &pool), Filter::ToDelete);
        let sample = texts(&list.random_sample(3));
        assert_eq!(sample.len(), 3);
        assert!(sample.is_sorted_by(|earlier, later| earlier < later));
        assert_eq!(texts(&list.random_sample(50)), texts(&list));
    }

    #[test]
    fn sparing_is_undone_in_every_spelling() {
        let pool = WorkerPool::for_test(4 * MIB, 2);
        let mut options = Subtract::default()
            .with_spared("https://b.example/spared", "on hold")
            .with_spared(" https://b.example/spared ", "on hold");
        let subtraction = reviewed(&options, &pool);
        let spared = EntryList::new(subtraction.clone(), Filter::Spared);
        let entry = spared.rows(0..1).unwrap().remove(0);
        assert!(matches!(&entry.status, Status::Spared { note } if note == "on hold"));
        assert!(subtraction.is_spared_by_hand(&entry, &options));

        subtraction.stop_sparing(&entry, &mut options);
        assert!(options.spared.is_empty());
    }
}
