//! A user's notes and "reviewed" marks, by key.
//!
//! A saved file names each key by [`saved_name`], which must keep its spelling to the byte: any
//! change would detach the notes that users have stored. `fixtures/frozen/compare-v1.notes.toml`
//! is a sample.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::fingerprint::Fingerprint;
use super::{Comparison, Status};
use crate::engine::Group;
use crate::error::Result;
use crate::format::Splitter;
use crate::schema::Schema;
use crate::value::text::trim;
use crate::whole_file::Document;
use crate::work_log::{Item, Kind, Work};
use crate::workers::WorkerPool;

/// All notes on a comparison, in the form in which they are saved. A copy is cheap.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    #[serde(default, with = "shared")]
    keys: Arc<BTreeMap<String, SavedNote>>,
}

/// Saves a shared value as the value itself.
mod shared {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize, S: Serializer>(
        value: &Arc<T>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        T::serialize(value, serializer)
    }

    pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Arc<T>, D::Error> {
        T::deserialize(deserializer).map(Arc::new)
    }
}

impl Document for Notes {
    const VERSION: u32 = 1;

    #[cfg(feature = "gui")]
    fn store(&self, path: &std::path::Path) -> Result<()> {
        crate::work_log::store(path, self)
    }
}

impl Work for Notes {
    fn items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for (key, SavedNote { note, reviewed }) in self.keys.iter() {
            if !note.is_empty() {
                items.push(Item::new(Kind::Note, key, note));
            }
            if let Some(fingerprint) = reviewed {
                items.push(Item::new(Kind::Review, key, "").in_state(fingerprint));
            }
        }
        items
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct SavedNote {
    #[serde(skip_serializing_if = "String::is_empty")]
    note: String,
    /// The fingerprint of the rows that were reviewed.
    reviewed: Option<String>,
}

/// What the user has said about one key.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Note {
    pub text: String,
    /// Whether the key is marked as reviewed, and its rows have not changed since.
    pub is_reviewed: bool,
}

/// How far the review of a comparison has come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ReviewProgress {
    /// The keys that are not equal.
    pub keys: u64,
    /// Those among them that have a mark which still holds.
    pub reviewed: u64,
}

impl Notes {
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// Returns a key's note, which is blank if it has none.
    pub(super) fn get(&self, comparison: &Comparison, group: &Group) -> Result<Note> {
        if self.is_empty() {
            return Ok(Note::default());
        }
        let Some(saved) = self.keys.get(&saved_name(&comparison.schema, group)?) else {
            return Ok(Note::default());
        };
        let is_reviewed = match &saved.reviewed {
            Some(reviewed) => Fingerprint::of(comparison, group)?.matches(reviewed),
            None => false,
        };
        Ok(Note {
            text: saved.note.clone(),
            is_reviewed,
        })
    }

    /// Replaces a key's note. A blank one is removed.
    #[cfg(feature = "gui")]
    pub(super) fn set(
        &mut self,
        comparison: &Comparison,
        group: &Group,
        note: &Note,
    ) -> Result<()> {
        let name = saved_name(&comparison.schema, group)?;
        if *note == Note::default() {
            Arc::make_mut(&mut self.keys).remove(&name);
            return Ok(());
        }
        let mut saved = SavedNote {
            note: note.text.clone(),
            reviewed: None,
        };
        if note.is_reviewed {
            saved.reviewed = Some(Fingerprint::of(comparison, group)?.whole);
        }
        Arc::make_mut(&mut self.keys).insert(name, saved);
        Ok(())
    }

    /// Marks a key as reviewed, and adds `text` to what its note says already.
    #[cfg(feature = "gui")]
    pub(super) fn mark(&mut self, name: String, fingerprint: String, text: &str) {
        let saved = Arc::make_mut(&mut self.keys).entry(name).or_default();
        saved.reviewed = Some(fingerprint);
        if text.is_empty() || saved.note.split("; ").any(|part| part == text) {
            return;
        }
        if !saved.note.is_empty() {
            saved.note += "; ";
        }
        saved.note += text;
    }

    /// Clears a key's mark, and keeps its note.
    #[cfg(feature = "gui")]
    pub(super) fn clear_mark(&mut self, name: &str) {
        let keys = Arc::make_mut(&mut self.keys);
        let Some(saved) = keys.get_mut(name) else {
            return;
        };
        saved.reviewed = None;
        if saved.note.is_empty() {
            keys.remove(name);
        }
    }

    /// Counts the reviewed keys. This reads the whole result, if there are any marks.
    pub fn progress(&self, comparison: &Comparison, pool: &WorkerPool) -> Result<ReviewProgress> {
        let store = &comparison.store;
        let mut progress = ReviewProgress {
            keys: store.count_of(Status::NOT_EQUAL),
            reviewed: 0,
        };
        if self.keys.values().all(|saved| saved.reviewed.is_none()) {
            return Ok(progress);
        }
        let pages = store.page_count() as u64;
        pool.control.begin("Counting marks", pages, 0.0..1.0);
        let count_if_reviewed = |count: &mut u64, group: &Group| {
            *count += u64::from(self.get(comparison, group)?.is_reviewed);
            Ok(())
        };
        let counts = store.visit(Status::NOT_EQUAL, pool, || 0, count_if_reviewed)?;
        progress.reviewed = counts.into_iter().sum();
        Ok(progress)
    }
}

/// Returns the name under which a key's note is saved. It is the key as its first row spells it,
/// so that notes outlast a change of rules. A row with a blank key goes by all of its text.
pub(super) fn saved_name(schema: &Schema, group: &Group) -> Result<String> {
    let mut splitter = Splitter::default();
    group.with_first_row(|source, row| {
        let name = if schema.is_blank_key(group.key) {
            let cells = splitter.split(row.bytes, schema.sides[source].row_format);
            cells.as_line()
        } else {
            schema.written_key(source, row.bytes, &mut splitter)
        };
        Ok(String::from_utf8_lossy(trim(&name)).into_owned())
    })
}
