//! The verdict on one key of a subtraction.
//!
//! To find near misses, the engine groups rows by a loose key, which entries share if they differ
//! only in case, a trailing slash and the like. A row's rank is then its exact key, and each exact
//! key within the loose one gets its own verdict.

use std::cmp::Ordering;

use foldhash::HashMap;

use super::areas::{AreaCounter, Fate};
use super::{Subtract, Verdict};
use crate::engine::{Judge, KeyRows, Output, RecordList, RowCursor, Sorter, SourceRow, SpillFile};
use crate::error::Result;
use crate::format::Splitter;
use crate::schema::{Schema, Scratch};
use crate::workers::WorkerPool;

// The sources of a subtraction. The last is optional.
const INDEX: usize = 0;
const STILL_EXISTS: usize = 1;
const NEVER_DELETE: usize = 2;

/// The counts of one worker, or of all once they are merged.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    /// Lines of the result.
    pub result: u64,
    /// Keys of the index that are in the result.
    pub deleted: u64,
    /// Keys of the index that are not in the result.
    pub kept: u64,
    /// Keys that still exist, but that the index lacks.
    pub only_in_source: u64,
    pub near_misses: u64,
    pub spared: u64,
}

impl Counts {
    pub fn merged(self, other: Counts) -> Counts {
        Counts {
            result: self.result + other.result,
            deleted: self.deleted + other.deleted,
            kept: self.kept + other.kept,
            only_in_source: self.only_in_source + other.only_in_source,
            near_misses: self.near_misses + other.near_misses,
            spared: self.spared + other.spared,
        }
    }
}

/// One worker's judge for a subtraction.
pub struct Remover<'a> {
    counts: Counts,
    schema: &'a Schema,
    options: &'a Subtract,
    /// A list gives each spelling of a key once, and a table gives every row.
    drops_repeats: bool,
    reads_alike: bool,
    /// The notes of the spared entries, by key.
    spared: HashMap<Vec<u8>, &'a str>,
    areas: Option<AreaCounter<'a>>,
    /// Within a loose key, each source's rows of one exact key.
    exact_rows: Vec<RecordList<'a>>,
    exact_key: Vec<u8>,
    /// The exact key of the row that was last looked at.
    row_key: Vec<u8>,
    last_written_row: Vec<u8>,
    splitter: Splitter,
    scratch: Scratch,
}

impl<'a> Remover<'a> {
    /// `spared` holds entries with their notes. `areas` takes the counts by host, folder or prefix,
    /// if they are wanted. `spill` is for large keys.
    pub fn new(
        schema: &'a Schema,
        options: &'a Subtract,
        spared: &'a [(String, String)],
        is_list: bool,
        areas: Option<&'a Sorter>,
        spill: &'a SpillFile,
        pool: &WorkerPool,
    ) -> Remover<'a> {
        Remover {
            counts: Counts::default(),
            schema,
            options,
            drops_repeats: is_list && !options.each,
            reads_alike: schema.reads_alike(),
            spared: spared
                .iter()
                .map(|(entry, note)| (schema.key_of_entry(entry), note.as_str()))
                .collect(),
            areas: areas.map(AreaCounter::new),
            exact_rows: RecordList::several(schema.sides.len(), spill, pool),
            exact_key: Vec::new(),
            row_key: Vec::new(),
            last_written_row: Vec::new(),
            splitter: Splitter::default(),
            scratch: Scratch::default(),
        }
    }

    pub fn finish(self) -> Result<Counts> {
        if let Some(areas) = self.areas {
            areas.finish()?;
        }
        Ok(self.counts)
    }

    /// Counts a key of the index.
    #[inline]
    fn count_key(&mut self, key: &[u8], fate: Fate) -> Result<()> {
        match fate {
            Fate::Kept => self.counts.kept += 1,
            Fate::Deleted => self.counts.deleted += 1,
        }
        match &mut self.areas {
            Some(areas) => areas.count(key, fate),
            None => Ok(()),
        }
    }

    /// Puts a row's exact key in `self.row_key`.
    fn read_exact_key(&mut self, row: SourceRow) -> Result<()> {
        let row_format = self.schema.sides[row.source].row_format;
        let cells = self.splitter.split(row.bytes, row_format);
        self.schema
            .exact_key(row.source, &cells, &mut self.row_key, &mut self.scratch)
    }

    /// Whether the rows are known to have one exact key, which is then put in `key`.
    fn find_only_exact_key(&mut self, rows: &KeyRows, key: &mut Vec<u8>) -> Result<bool> {
        let Some([first, others @ ..]) = rows.as_slice() else {
            return Ok(false);
        };
        self.read_exact_key(*first)?;
        std::mem::swap(key, &mut self.row_key);
        for row in others {
            if self.reads_alike && row.bytes == first.bytes {
                continue;
            }
            self.read_exact_key(*row)?;
            if self.row_key != *key {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Judges each exact key within a loose one. `key` is a buffer for them.
    fn judge_loose_key(
        &mut self,
        rows: &mut KeyRows,
        key: &mut Vec<u8>,
        out: &mut Output,
    ) -> Result<()> {
        if self.find_only_exact_key(rows, key)? {
            return self.judge_exact_key(key, rows, None, out);
        }
        rows.rank(self)?;
        let mut cursors = rows.cursors()?;
        let near_entry = self.first_live_entry(&cursors);
        let mut lists = std::mem::take(&mut self.exact_rows);
        while take_least_exact_key(&mut cursors, key, &mut lists)? {
            let mut exact_rows = KeyRows::of_lists(&lists);
            self.judge_exact_key(key, &mut exact_rows, near_entry.as_deref(), out)?;
        }
        self.exact_rows = lists;
        Ok(())
    }

    /// Returns the first entry, as it is written, that a source other than the index has.
    fn first_live_entry(&mut self, cursors: &[RowCursor]) -> Option<Vec<u8>> {
        for (source, cursor) in cursors.iter().enumerate().skip(STILL_EXISTS) {
            if let Some(ranked) = cursor.current() {
                let splitter = &mut self.splitter;
                let entry = self.schema.written_key(source, ranked.row.bytes, splitter);
                return Some(entry.into_owned());
            }
        }
        None
    }

    /// `near_entry` is an entry that still exists and has the same loose key.
    fn judge_exact_key(
        &mut self,
        key: &[u8],
        rows: &mut KeyRows,
        near_entry: Option<&[u8]>,
        out: &mut Output,
    ) -> Result<()> {
        let indexed = rows.count(INDEX);
        let existing = rows.count(STILL_EXISTS);
        if indexed == 0 {
            self.counts.only_in_source += u64::from(existing > 0);
            return Ok(());
        }
        let needed_to_keep = if self.options.each { indexed } else { 1 };
        if existing >= needed_to_keep {
            return self.count_key(key, Fate::Kept);
        }

        let is_protected = rows.sources() > NEVER_DELETE && rows.count(NEVER_DELETE) > 0;
        let (verdict, details) = match (self.spared.get(key).copied(), near_entry) {
            (Some(note), _) => (Verdict::Spared, note.as_bytes()),
            _ if is_protected => (Verdict::Spared, "On the never-delete list".as_bytes()),
            (None, Some(entry)) if existing == 0 => (Verdict::NearMiss, entry),
            (None, _) => (Verdict::Delete, &[][..]),
        };
        rows.rank(self)?;
        let lines = self.write_surplus_rows(rows, out)?;
        self.count_verdict(key, verdict, lines)?;
        out.finish(key, verdict as u8, details)
    }

    fn count_verdict(&mut self, key: &[u8], verdict: Verdict, lines: u64) -> Result<()> {
        match verdict {
            Verdict::Delete => {}
            Verdict::NearMiss => self.counts.near_misses += 1,
            Verdict::Spared => self.counts.spared += 1,
        }
        let is_kept = verdict == Verdict::Spared
            || (verdict == Verdict::NearMiss && self.options.keep_near_misses);
        if is_kept {
            return self.count_key(key, Fate::Kept);
        }
        self.counts.result += lines;
        self.count_key(key, Fate::Deleted)
    }

    /// Writes the rows of the index that no existing row accounts for, and returns how many.
    ///
    /// Each existing row accounts for an identical row if there is one, and else for the first
    /// other.
    fn write_surplus_rows(&mut self, rows: &KeyRows, out: &mut Output) -> Result<u64> {
        let mut rows_to_skip = rows.count(STILL_EXISTS) - count_identical_pairs(rows)?;
        let mut existing = rows.cursor(STILL_EXISTS)?;
        let mut lines = 0;
        rows.cursor(INDEX)?.each(|ranked| {
            let row = ranked.row;
            if take_identical(&mut existing, row.bytes)? {
                return Ok(());
            }
            if rows_to_skip > 0 {
                rows_to_skip -= 1;
                return Ok(());
            }
            if self.drops_repeats && lines > 0 && self.last_written_row == row.bytes {
                return Ok(());
            }
            row.bytes.clone_into(&mut self.last_written_row);
            lines += 1;
            out.line(0, &[], [(INDEX, row)])
        })?;
        Ok(lines)
    }
}

impl Judge for Remover<'_> {
    fn judge(&mut self, key: &[u8], rows: &mut KeyRows, out: &mut Output) -> Result<()> {
        if !self.schema.loose_keys {
            return self.judge_exact_key(key, rows, None, out);
        }
        let mut exact_key = std::mem::take(&mut self.exact_key);
        self.judge_loose_key(rows, &mut exact_key, out)?;
        self.exact_key = exact_key;
        Ok(())
    }

    fn rank(&mut self, row: SourceRow, out: &mut Vec<u8>) -> Result<()> {
        if self.schema.loose_keys {
            self.read_exact_key(row)?;
            out.extend_from_slice(&self.row_key);
        }
        Ok(())
    }

    /// A loose key may stand for several exact ones, so it cannot be counted unseen.
    fn skips_identical(&self) -> bool {
        self.reads_alike && !self.schema.loose_keys
    }

    #[inline]
    fn count_identical(&mut self, key: &[u8]) -> Result<()> {
        self.count_key(key, Fate::Kept)
    }
}

/// Puts the least exact key in `key`, and moves its rows to `lists`. Returns false at the end.
fn take_least_exact_key(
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

/// Returns how many rows of the index have an identical row that still exists.
fn count_identical_pairs(rows: &KeyRows) -> Result<u64> {
    let mut existing = rows.cursor(STILL_EXISTS)?;
    let mut pairs = 0;
    rows.cursor(INDEX)?.each(|ranked| {
        pairs += u64::from(take_identical(&mut existing, ranked.row.bytes)?);
        Ok(())
    })?;
    Ok(pairs)
}

/// Moves a cursor over rows in byte order past one row with these bytes, if it has any.
fn take_identical(cursor: &mut RowCursor, bytes: &[u8]) -> Result<bool> {
    while let Some(current) = cursor.current() {
        match current.row.bytes.cmp(bytes) {
            Ordering::Less => cursor.advance()?,
            Ordering::Equal => {
                cursor.advance()?;
                return Ok(true);
            }
            Ordering::Greater => break,
        }
    }
    Ok(false)
}
