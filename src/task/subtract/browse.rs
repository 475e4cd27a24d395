//! A delete list as the window shows it: typed entries, narrowed, sampled and counted by area.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::areas::areas_of;
use super::near_misses::NearEntry;
use super::{INDEX, STILL_EXISTS, Subtraction, Verdict};
use crate::control::Control;
use crate::engine::{Group, View};
use crate::error::{Result, SettingFault};
use crate::format::Splitter;
use crate::task::search::TextSearch;
use crate::workers::WorkerPool;

/// Spares are kept in memory and in a file that people can read. More belong in a never-delete list.
const MOST_SPARED_AT_ONCE: u64 = 250_000;
/// Entries are read this many at a time when they are spared.
const ENTRIES_PER_READ: u64 = 10_000;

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
    /// Missing, but not in the reviewed workbook.
    Unreviewed,
    /// What still exists, and the index lacks.
    Unindexed,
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

/// An entry that only one side has.
pub struct Entry {
    /// The line of its first row.
    pub line: u64,
    /// The entry as that row spells it.
    pub text: String,
    pub status: Status,
    /// That row's other cells, as [`EntryList::other_columns`] names them.
    pub other_cells: Vec<String>,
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
    Unreviewed,
    Unindexed,
}

/// Some of a subtraction's entries, in key order and numbered from 0.
#[derive(Clone)]
pub struct EntryList {
    subtraction: Arc<Subtraction>,
    view: View,
    /// The source that the entries are from.
    source: usize,
    /// The only positions of the view that are listed, if this is a random sample.
    sample: Option<Vec<u64>>,
}

impl EntryList {
    /// Returns the entries that pass a filter. It reads none of them, and so takes no time.
    pub fn new(subtraction: Arc<Subtraction>, filter: Filter) -> EntryList {
        let classes = match filter {
            Filter::ToDelete => subtraction.options.deleted_classes(),
            Filter::NearMisses => Verdict::NearMiss.classes(),
            Filter::Spared => Verdict::spared_classes(),
            Filter::Unreviewed => Verdict::Unreviewed.classes(),
            Filter::Unindexed => Verdict::Unindexed.classes(),
        };
        EntryList {
            view: View::new(subtraction.store.clone(), classes),
            source: if filter == Filter::Unindexed {
                STILL_EXISTS
            } else {
                INDEX
            },
            subtraction,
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
            source: self.source,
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

    /// Returns the entries with these numbers, each with the same note, to be spared.
    pub fn with_note(
        &self,
        wanted: Range<u64>,
        note: &str,
        control: &Control,
    ) -> Result<BTreeMap<String, String>> {
        if wanted.end - wanted.start > MOST_SPARED_AT_ONCE {
            return Err(SettingFault::TooManySpares {
                most: MOST_SPARED_AT_ONCE,
            }
            .into());
        }
        let mut entries = BTreeMap::new();
        for start in wanted.clone().step_by(ENTRIES_PER_READ as usize) {
            control.check()?;
            for entry in self.rows(start..wanted.end.min(start + ENTRIES_PER_READ))? {
                entries.insert(entry.text, note.to_owned());
            }
        }
        Ok(entries)
    }

    /// Returns the names of the source's columns that are not in the key.
    pub fn other_columns(&self) -> Vec<String> {
        let columns = &self.subtraction.tables[self.source].columns;
        self.other_positions()
            .map(|column| columns[column].name.clone())
            .collect()
    }

    fn other_positions(&self) -> impl Iterator<Item = usize> {
        let schema = &self.subtraction.schema;
        let key: Vec<usize> = schema.key_cells(self.source).collect();
        (0..schema.sides[self.source].width).filter(move |column| !key.contains(column))
    }

    fn entry_of(&self, group: &Group) -> Result<Entry> {
        let schema = &self.subtraction.schema;
        let mut splitter = Splitter::default();
        let mut other_cells = Vec::new();
        let (line, text) = group.with_first_row(|source, row| {
            let cells = splitter.split(row.bytes, schema.sides[source].row_format);
            for column in self.other_positions() {
                other_cells.push(String::from_utf8_lossy(&cells.get(column)).into_owned());
            }
            let key = schema.written_key(source, row.bytes, &mut splitter);
            Ok((row.line, String::from_utf8_lossy(&key).into_owned()))
        })?;
        Ok(Entry {
            line,
            text,
            status: status_of(group),
            other_cells,
        })
    }
}

fn status_of(group: &Group) -> Status {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if group.class == Verdict::NearMiss as u8 {
        let existing_entry = text(&NearEntry::of_details(group.details).text);
        Status::NearMiss { existing_entry }
    } else if Verdict::spared_classes().has(group.class) {
        Status::Spared {
            note: text(group.details),
        }
    } else if group.class == Verdict::Unreviewed as u8 {
        Status::Unreviewed
    } else if group.class == Verdict::Unindexed as u8 {
        Status::Unindexed
    } else {
        Status::ToDelete
    }
}

impl Subtraction {
    /// Returns the areas that lose the largest share, worst first.
    pub fn worst_areas(&self, most_areas: usize) -> Vec<AreaLoss> {
        let areas = self.breakdown.areas.iter().take(most_areas);
        areas
            .map(|area| AreaLoss {
                id: AreaId(area.name.clone()),
                name: String::from_utf8_lossy(&area.name).into_owned(),
                entries: area.entries,
                lost_entries: area.lost,
            })
            .collect()
    }

    /// Returns whether a person can take an entry's spare back here. That is not so for one on the
    /// never-delete list, or one that the reviewed workbook keeps.
    pub fn can_stop_sparing(&self, entry: &Entry) -> bool {
        self.decided
            .is_spared_by_hand(&self.schema.key_of_entry(&entry.text))
    }

    /// Returns a test of whether a text is one of these entries, in any spelling that the job's
    /// rules take as the same.
    pub fn spellings_of<'a>(
        &'a self,
        entries: &BTreeMap<String, String>,
    ) -> impl Fn(&str) -> bool + use<'a> {
        let keys: BTreeSet<_> = entries
            .keys()
            .map(|entry| self.schema.key_of_entry(entry))
            .collect();
        move |spelling| keys.contains(&self.schema.key_of_entry(spelling))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::MIB;
    use crate::schema::{Purpose, Request};
    use crate::table::Table;
    use crate::task::subtract::run::{Settings, subtract};
    use crate::task::subtract::{Depth, Spares, Subtract};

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
        let settings = Settings {
            request: &request,
            options,
            spares: &Spares::default(),
            earlier_lists: None,
            depth: Depth::Review,
        };
        Arc::new(subtract(&tables, settings, pool).unwrap())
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
        let options = Subtract::default()
            .with_spared("https://b.example/spared", "on hold")
            .with_spared(" https://b.example/spared ", "on hold");
        let subtraction = reviewed(&options, &pool);
        let spared = EntryList::new(subtraction.clone(), Filter::Spared);
        let entry = spared.rows(0..1).unwrap().remove(0);
        assert!(matches!(&entry.status, Status::Spared { note } if note == "on hold"));
        assert!(subtraction.can_stop_sparing(&entry));

        let is_meant =
            subtraction.spellings_of(&spared.with_note(0..1, "", &pool.control).unwrap());
        assert!(options.spared.keys().all(|spelling| is_meant(spelling)));
        assert!(!is_meant("https://b.example/emil"));
    }
}
