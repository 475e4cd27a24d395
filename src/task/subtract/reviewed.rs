//! Reads back a workbook in which a reviewer has marked what to keep.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::INDEX;
use super::summary::TO_DELETE;
use crate::error::{Error, Guard, Result};
use crate::format::Cells;
use crate::format::report_layout::{ENTRY, KEEP, NOTE, REMARK, SUMMARY_SHEET, heading_of};
use crate::reading::{Expectation, Header, Source};

use crate::schema::Schema;
use crate::table::Table;
use crate::value::text::{fold_name, trim};
use crate::value::words::excerpt;
use crate::workers::WorkerPool;

/// What an entry takes in a hash table, beyond its own bytes.
pub const BYTES_PER_ENTRY: usize = 64;

/// A note with one of these keeps its entry as a mark does. One that says the opposite, as in
/// `no need to keep`, errs on the safe side.
const KEEPING_WORDS: [&str; 8] = [
    "keep",
    "hold",
    "retain",
    "spare",
    "not delete",
    "n't delete",
    "n’t delete",
    "never delete",
];

/// How many of the entries with a loose note are remembered.
const MOST_NOTED_EXAMPLES: usize = 5;

/// What a workbook said about an entry that it listed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Listed {
    AsMissing,
    AsNearMiss,
}

/// A delete list that has come back from its reviewer.
#[derive(Default)]
pub struct Reviewed {
    /// The file's name.
    pub name: String,
    /// The entries with a mark under `Keep`, each with a note.
    pub kept: BTreeMap<String, String>,
    /// The other entries, by key.
    listed: HashMap<Vec<u8>, Listed>,
    /// Their cells in the column that the job lists, if it has one.
    listed_ids: HashSet<Vec<u8>>,
    /// The labels on its summary, among which are the titles of its holds.
    labels: HashSet<String>,
    /// How many entries have a note but are not kept, so that their note is nowhere else.
    pub loose_notes: u64,
    /// The first of them, each with its note.
    pub loose_note_examples: Vec<String>,
    /// How many entries its summary says that it was sent with.
    sent_entries: Option<u64>,
    memory_bytes: usize,
}

/// The index for which a workbook is read.
pub struct ReviewedIndex<'a> {
    pub table: &'a Table,
    pub schema: &'a Schema,
    pub listed_column: Option<usize>,
}

impl Reviewed {
    pub fn read(path: &Path, index: &ReviewedIndex, pool: &WorkerPool) -> Result<Reviewed> {
        let mut source = Source::new(path);
        // A delete list has no totals below its rows, so no row may be skipped as one.
        source.reading.keep_footer = true;
        let mut reviewed = Reviewed {
            name: source.name(),
            ..Reviewed::default()
        };
        let expectation = Expectation {
            names: vec![KEEP.to_owned()],
            ..Expectation::default()
        };
        let fullest = open(&source, &expectation, pool)?;
        let sheets = fullest.sheets.clone().map(|sheets| sheets.names);
        let sheets = sheets.unwrap_or_default();
        if sheets.len() < 2 {
            reviewed.read_rows(&fullest, index, pool)?;
            return Ok(reviewed);
        }
        drop(fullest);
        // A reviewer may have renamed a sheet, or marked a copy of it.
        let mut has_rows = false;
        for sheet in sheets.iter().filter(|sheet| *sheet != SUMMARY_SHEET) {
            source.reading.sheet = Some(sheet.clone());
            let table = open(&source, &expectation, pool)?;
            if table.find(KEEP).is_some() {
                reviewed.read_rows(&table, index, pool)?;
                has_rows = true;
            }
        }
        if !has_rows {
            return Err(without_keep_column(&reviewed.name));
        }
        for entry in reviewed.kept.keys() {
            reviewed.listed.remove(&index.schema.key_of_entry(entry));
        }
        if sheets.iter().any(|sheet| sheet == SUMMARY_SHEET) {
            source.reading.sheet = Some(SUMMARY_SHEET.to_owned());
            source.reading.header = Some(Header::None);
            reviewed.read_labels(&open(&source, &Expectation::default(), pool)?, pool)?;
        }
        Ok(reviewed)
    }

    pub fn listing_of(&self, key: &[u8]) -> Option<Listed> {
        self.listed.get(key).copied()
    }

    pub fn lists_id(&self, id: &[u8]) -> bool {
        self.listed_ids.contains(id)
    }

    pub fn listed_count(&self) -> u64 {
        self.listed.len() as u64
    }

    /// Returns how many entries the reviewer has taken out of the workbook, as far as that shows.
    pub fn removed_count(&self) -> u64 {
        let left = self.listed_count() + self.kept.len() as u64;
        self.sent_entries.unwrap_or(0).saturating_sub(left)
    }

    /// Returns whether the reviewer was told that this guard held the list.
    pub fn showed(&self, guard: Guard) -> bool {
        self.labels.contains(guard.title())
    }

    fn read_rows(&mut self, sheet: &Table, index: &ReviewedIndex, pool: &WorkerPool) -> Result<()> {
        let columns = Columns::find(sheet, index)?;
        sheet.scan(pool)?.each_row(pool, |row| {
            let bytes = self.add_row(&row.cells, &columns, index.schema);
            self.memory_bytes += bytes + BYTES_PER_ENTRY;
            if self.memory_bytes > pool.shares().reviewed_entries() {
                return Err(Error::OverBudget(format!("the list in {}", self.name)));
            }
            Ok(())
        })
    }

    /// Returns the bytes that it has kept.
    fn add_row(&mut self, cells: &Cells, columns: &Columns, schema: &Schema) -> usize {
        let parts: Vec<String> = columns
            .key
            .iter()
            .map(|part| text_in(cells, *part))
            .collect();
        let entry = parts.join("\t");
        let is_filled = |column: usize| !text_in(cells, column).is_empty();
        let note = columns
            .note
            .map(|column| text_in(cells, column))
            .filter(|note| !note.is_empty());
        if columns.keep.iter().any(|column| is_filled(*column))
            || note.as_deref().is_some_and(says_to_keep)
        {
            let note = note.unwrap_or_else(|| format!("Kept in {}", self.name));
            let bytes = entry.len() + note.len();
            self.kept.insert(entry, note);
            return bytes;
        }
        if let Some(note) = note {
            self.loose_notes += 1;
            if self.loose_note_examples.len() < MOST_NOTED_EXAMPLES {
                self.loose_note_examples
                    .push(format!("{entry} (\"{}\")", excerpt(note.as_bytes())));
            }
        }
        let is_near_miss = columns.remark.is_some_and(is_filled);
        let listed = if is_near_miss {
            Listed::AsNearMiss
        } else {
            Listed::AsMissing
        };
        self.listed.insert(schema.key_of_entry(&entry), listed);
        let Some(column) = columns.listed else {
            return entry.len();
        };
        let id = text_in(cells, column);
        let bytes = entry.len() + id.len() + BYTES_PER_ENTRY;
        self.listed_ids.insert(id.into_bytes());
        bytes
    }

    fn read_labels(&mut self, summary: &Table, pool: &WorkerPool) -> Result<()> {
        summary.scan(pool)?.each_row(pool, |row| {
            let label = text_in(&row.cells, 0);
            if label == TO_DELETE {
                self.sent_entries = text_in(&row.cells, 1).replace(',', "").parse().ok();
            }
            self.labels.insert(label);
            Ok(())
        })
    }
}

fn says_to_keep(note: &str) -> bool {
    let note = note.to_lowercase();
    KEEPING_WORDS.iter().any(|word| note.contains(word))
}

fn open(source: &Source, expectation: &Expectation, pool: &WorkerPool) -> Result<Table> {
    let mut table = Table::open(source, expectation, pool)?;
    table.examine_all_rows(pool)?;
    Ok(table)
}

/// Where a sheet has what is read from it. A reviewer may have moved or added columns.
struct Columns {
    /// Each of several reviewers may have added one.
    keep: Vec<usize>,
    note: Option<usize>,
    remark: Option<usize>,
    key: Vec<usize>,
    listed: Option<usize>,
}

impl Columns {
    fn find(sheet: &Table, index: &ReviewedIndex) -> Result<Columns> {
        let mut keep = Vec::new();
        for (position, column) in sheet.columns.iter().enumerate() {
            let is_own = index
                .table
                .columns
                .iter()
                .any(|own| heading_of(&own.name) == column.name);
            if !is_own && fold_name(&column.name).starts_with(&fold_name(KEEP)) {
                keep.push(position);
            }
        }
        if keep.is_empty() {
            return Err(without_keep_column(&sheet.name));
        }
        let find_own = |column: usize| {
            let heading = if index.table.is_list() {
                ENTRY.to_owned()
            } else {
                heading_of(&index.table.columns[column].name)
            };
            sheet.find(&heading).ok_or_else(|| {
                let reason = format!(
                    "has no column \"{heading}\", so it was not made from {}",
                    index.table.name
                );
                Error::file(&sheet.name, reason)
            })
        };
        Ok(Columns {
            keep,
            note: sheet.find(NOTE),
            remark: sheet.find(REMARK),
            key: index
                .schema
                .key_cells(INDEX)
                .map(find_own)
                .collect::<Result<_>>()?,
            listed: index.listed_column.map(find_own).transpose()?,
        })
    }
}

fn without_keep_column(name: &str) -> Error {
    let reason = format!("has no column \"{KEEP}\", so it is no reviewed delete list");
    Error::file(name, reason)
}

fn text_in(cells: &Cells, column: usize) -> String {
    String::from_utf8_lossy(trim(&cells.get(column))).into_owned()
}
