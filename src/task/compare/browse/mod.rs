//! A comparison's result as the window sees it: lists of keys with typed rows, and their patterns.

mod band;
mod hints;
mod insight;
mod key_reader;
mod marks;
mod near_misses;
mod query;
mod samples;
mod search;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

pub use super::notes::Note;
pub use band::Band;
pub use insight::Insight;
pub use marks::{Marking, Marks};
pub use query::{Order, Query, days_in_words};
pub use samples::ResultSample;

use super::{Comparison, Details, Notes, RollForwardTotals, SplitLine, Status};
use crate::budget::Budget;
use crate::control::Control;
use crate::engine::{Group, View};
use crate::error::Result;
use crate::task::Extras;
use crate::value::Totals;
use crate::workers::WorkerPool;
use key_reader::KeyReader;

/// The keys that answer a [`Query`], numbered from 0. It reads only those that are asked for.
#[derive(Clone)]
pub struct KeyList {
    comparison: Arc<Comparison>,
    view: View,
    /// Whether each entry is one line of a key, and not the whole key.
    has_single_lines: bool,
}

/// One entry of a [`KeyList`].
pub struct KeyRow {
    /// The key as its first row spells it. A tab joins its parts.
    pub key: String,
    pub status: Status,
    pub details: Details,
    /// The first source's total less the second's, if a column is added up.
    pub difference: Option<Totals>,
    /// Its figures, in a roll-forward.
    pub roll_forward: Option<RollForwardTotals>,
    /// What may explain why it does not roll forward.
    pub hint: String,
    pub line_count: u64,
    /// A line that differs, if the key has any.
    pub first_line: SplitLine,
    pub note: Note,
}

/// A column that differs somewhere.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ChangedColumn {
    /// Its position among the schema's columns.
    pub position: usize,
    /// The number of keys in which it differs.
    pub keys: u64,
}

impl KeyList {
    /// Returns the answer to the default query, which takes no work: every key that is not equal.
    pub fn of_differences(comparison: Arc<Comparison>) -> KeyList {
        KeyList {
            view: View::new(comparison.store.clone(), Status::NOT_EQUAL),
            comparison,
            has_single_lines: false,
        }
    }

    /// Returns the answer to a query. This may read the whole result.
    pub fn find(
        comparison: Arc<Comparison>,
        query: &Query,
        notes: &Notes,
        pool: &WorkerPool,
    ) -> Result<KeyList> {
        Ok(KeyList {
            view: search::find(&comparison, query, notes, pool)?,
            comparison,
            has_single_lines: query.each_line,
        })
    }

    pub fn comparison(&self) -> &Arc<Comparison> {
        &self.comparison
    }

    pub fn count(&self) -> u64 {
        self.view.count()
    }

    /// Returns the entries at these positions, each with its note.
    pub fn rows(&self, wanted: Range<u64>, notes: &Notes) -> Result<Vec<KeyRow>> {
        let mut reader = KeyReader::new(&self.comparison.schema);
        self.view
            .map(wanted, |group| self.row(group, notes, &mut reader))
    }

    fn row(&self, group: &Group, notes: &Notes, reader: &mut KeyReader) -> Result<KeyRow> {
        let schema = &self.comparison.schema;
        let first_line = SplitLine::all_in(schema, group, 0..1)?.pop();
        let first_line = first_line.expect("a stored key has a line");
        let status = if self.has_single_lines {
            first_line.status
        } else {
            Status::of_class(group.class)
        };
        let details = Details::read(group.details);
        let mut roll_forward = None;
        let mut hint = String::new();
        if details.rolls_forward {
            roll_forward = Some(RollForwardTotals::of(&details.totals)?);
            if status != Status::Equal {
                hint = self.comparison.roll_forward_hint(group.key, &details);
            }
        }
        Ok(KeyRow {
            roll_forward,
            hint,
            key: reader.written_key(group)?,
            status,
            difference: details.difference()?,
            details,
            line_count: group.line_count,
            first_line,
            note: notes.get(&self.comparison, group)?,
        })
    }

    /// Returns some of the lines of the entry at `position`.
    pub fn lines(&self, position: u64, wanted: Range<u64>) -> Result<Vec<SplitLine>> {
        let mut entries = self.view.map(position..position + 1, |group| {
            SplitLine::all_in(&self.comparison.schema, group, wanted.clone())
        })?;
        Ok(entries.pop().unwrap_or_default())
    }

    /// Replaces the note that `notes` has for the key at `position`.
    pub fn set_note(&self, position: u64, note: &Note, notes: &mut Notes) -> Result<()> {
        self.view.map(position..position + 1, |group| {
            notes.set(&self.comparison, group, note)
        })?;
        Ok(())
    }
}

impl Comparison {
    /// Returns the columns that differ somewhere, the most changed first.
    pub fn changed_columns(&self) -> Vec<ChangedColumn> {
        let mut columns = Vec::new();
        for (position, &keys) in self.counts.changed.iter().enumerate() {
            if keys > 0 {
                columns.push(ChangedColumn { position, keys });
            }
        }
        columns.sort_by_key(|column| Reverse(column.keys));
        columns
    }

    /// Returns whether the equal keys were kept. If not, showing them takes another run.
    pub fn has_equal_keys(&self) -> bool {
        self.options.all
    }

    /// Returns the number of keys in an export of the whole result.
    pub fn reported_key_count(&self) -> u64 {
        self.reported_keys().count()
    }

    /// Returns what narrows an export to the keys that answer a query.
    pub fn extras_for_part(
        &self,
        query: &Query,
        notes: &Notes,
        budget: &Budget,
        control: &Control,
    ) -> Result<Extras> {
        // A report of single lines would repeat a key's totals on each, so it gets whole keys.
        let query = Query {
            each_line: false,
            ..query.clone()
        };
        let view = search::find(self, &query, notes, &WorkerPool::new(budget, control)?)?;
        Ok(Extras {
            part: Some((view, query.in_words(self))),
            ..Extras::default()
        })
    }
}
