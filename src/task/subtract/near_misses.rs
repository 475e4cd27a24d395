//! Tells which of the spellings within one loose key are near misses of each other.

use super::{INDEX, NEVER_DELETE, STILL_EXISTS};
use crate::engine::encoding::{self, Reader};
use crate::engine::{KeyRows, RecordList, RowCursor, StoredRow};
use crate::error::Result;
use crate::format::Splitter;
use crate::schema::Schema;
use crate::value::near_spelling::differ_only_in_case_or_zeros;

/// An entry that is to be kept, as its source spells it.
pub struct NearEntry {
    pub line: u64,
    pub text: Vec<u8>,
}

impl NearEntry {
    /// Returns the entry as the details of a near miss's group.
    pub fn to_details(&self) -> Vec<u8> {
        let mut details = Vec::new();
        encoding::put_number(&mut details, self.line);
        details.extend_from_slice(&self.text);
        details
    }

    pub fn of_details(details: &[u8]) -> NearEntry {
        let mut reader = Reader(details);
        NearEntry {
            line: reader.number(),
            text: reader.0.to_vec(),
        }
    }
}

/// As many of one source's spellings of a loose key as it takes to judge all of the index's.
///
/// An index that has both `xAb3` and `xaB3` shows that case matters, so neither is a near miss of
/// the other. The same goes for leading zeros, and for nothing else: a crawler often finds one page
/// both with and without its slash.
#[derive(Default)]
pub struct KeptSpellings {
    /// One that the index lacks, of which every other spelling is a near miss.
    unindexed: Option<NearEntry>,
    /// Two that the index has, with their keys. They differ by more than case and zeros, so no
    /// spelling is told apart from both.
    indexed: Vec<(Vec<u8>, NearEntry)>,
}

impl KeptSpellings {
    fn add(&mut self, key: &[u8], is_indexed: bool, entry: impl FnOnce() -> NearEntry) {
        if !is_indexed {
            self.unindexed.get_or_insert_with(entry);
            return;
        }
        let is_needed = match &self.indexed[..] {
            [] => true,
            [(first, _)] => !differ_only_in_case_or_zeros(first, key),
            _ => false,
        };
        if is_needed {
            self.indexed.push((key.to_vec(), entry()));
        }
    }

    /// Returns an entry of which the index's `key` is a near miss.
    pub fn near(&self, key: &[u8]) -> Option<&NearEntry> {
        if self.unindexed.is_some() {
            return self.unindexed.as_ref();
        }
        let mut indexed = self.indexed.iter();
        let (_, entry) = indexed.find(|(other, _)| !differ_only_in_case_or_zeros(other, key))?;
        Some(entry)
    }
}

/// The spellings of one loose key in the sources that say what to keep.
#[derive(Default)]
pub struct NearSpellings {
    pub existing: KeptSpellings,
    pub protected: KeptSpellings,
}

impl NearSpellings {
    /// `rows` must be ranked by their exact keys.
    pub fn among(rows: &KeyRows, schema: &Schema) -> Result<NearSpellings> {
        let mut spellings = NearSpellings::default();
        collect(rows, STILL_EXISTS, schema, &mut spellings.existing)?;
        if rows.sources() > NEVER_DELETE {
            collect(rows, NEVER_DELETE, schema, &mut spellings.protected)?;
        }
        Ok(spellings)
    }
}

fn collect(
    rows: &KeyRows,
    source: usize,
    schema: &Schema,
    spellings: &mut KeptSpellings,
) -> Result<()> {
    let mut indexed = rows.cursor(INDEX)?;
    rows.cursor(source)?.each(|ranked| {
        while indexed.current().is_some_and(|row| row.rank < ranked.rank) {
            indexed.advance()?;
        }
        let is_indexed = indexed.current().is_some_and(|row| row.rank == ranked.rank);
        spellings.add(ranked.rank, is_indexed, || {
            entry_of(source, ranked.row, schema)
        });
        Ok(())
    })
}

fn entry_of(source: usize, row: StoredRow, schema: &Schema) -> NearEntry {
    let mut splitter = Splitter::default();
    NearEntry {
        line: row.line,
        text: schema
            .written_key(source, row.bytes, &mut splitter)
            .into_owned(),
    }
}

/// Puts the least exact key in `key`, and moves its rows to `lists`. Returns false at the end.
pub fn take_least_exact_key(
    cursors: &mut [RowCursor],
    key: &mut Vec<u8>,
    lists: &mut [RecordList],
) -> Result<bool> {
    let rows = cursors.iter().filter_map(RowCursor::current);
    let Some(least) = rows.map(|row| row.rank).min() else {
        return Ok(false);
    };
    least.clone_into(key);
    for (cursor, list) in cursors.iter_mut().zip(lists) {
        list.clear();
        while let Some(row) = cursor.current()
            && row.rank == key
        {
            list.push_row(row)?;
            cursor.advance()?;
        }
    }
    Ok(true)
}
