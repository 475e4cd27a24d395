//! The verdict on one key of a subtraction.
//!
//! To find near misses, the engine groups rows by a loose key, which entries share if they differ
//! only in case, a trailing slash and the like. A row's rank is then its exact key, and each exact
//! key within the loose one gets its own verdict.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::areas::Fate;
use super::decided::Decided;
use super::evidence::Collector;
use super::examples::Place;
use super::listing::{IdCollector, IdFate};
use super::near_misses::{NearEntry, NearSpellings, take_least_exact_key};
use super::reviewed::Listed;
use super::{INDEX, NEVER_DELETE, STILL_EXISTS, Subtract, Verdict};
use crate::engine::{Judge, KeyRows, Output, RecordList, RowCursor, SourceRow, SpillFile};
use crate::error::Result;
use crate::format::Splitter;
use crate::schema::{Schema, Scratch};
use crate::workers::WorkerPool;

/// What all workers' judges go by.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub schema: &'a Schema,
    pub options: &'a Subtract,
    pub decided: &'a Decided,
    /// A list gives each spelling of a key once, and a table gives every row.
    pub drops_repeats: bool,
    /// The rows that still exist, but that the index lacks, are stored too.
    pub keeps_unindexed: bool,
}

/// One worker's judge for a subtraction.
pub struct Remover<'a> {
    pub collector: Collector<'a>,
    /// Takes the listed column, if the job has one.
    pub ids: Option<IdCollector<'a>>,
    rules: Rules<'a>,
    reads_alike: bool,
    /// Within a loose key, each source's rows of one exact key.
    exact_rows: Vec<RecordList<'a>>,
    exact_key: Vec<u8>,
    /// The exact key of the row that was last looked at.
    row_key: Vec<u8>,
    last_written_row: Vec<u8>,
    splitter: Splitter,
    scratch: Scratch,
}

/// A verdict, and the details to store with it.
struct Ruling<'a> {
    verdict: Verdict,
    details: Cow<'a, [u8]>,
}

impl<'a> Ruling<'a> {
    fn plain(verdict: Verdict) -> Ruling<'a> {
        Ruling::with_text(verdict, "")
    }

    fn with_text(verdict: Verdict, text: &'a str) -> Ruling<'a> {
        let details = text.as_bytes().into();
        Ruling { verdict, details }
    }
}

impl<'a> Remover<'a> {
    /// `spill` is for large keys.
    pub fn new(
        rules: Rules<'a>,
        collector: Collector<'a>,
        ids: Option<IdCollector<'a>>,
        spill: &'a SpillFile,
        pool: &WorkerPool,
    ) -> Remover<'a> {
        Remover {
            collector,
            ids,
            rules,
            reads_alike: rules.schema.reads_alike(),
            exact_rows: RecordList::several(rules.schema.sides.len(), spill, pool),
            exact_key: Vec::new(),
            row_key: Vec::new(),
            last_written_row: Vec::new(),
            splitter: Splitter::default(),
            scratch: Scratch::default(),
        }
    }

    /// Puts a row's exact key in `self.row_key`.
    fn read_exact_key(&mut self, row: SourceRow) -> Result<()> {
        let row_format = self.rules.schema.sides[row.source].row_format;
        let cells = self.splitter.split(row.bytes, row_format);
        self.rules
            .schema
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
        let near = NearSpellings::among(rows, self.rules.schema)?;
        let mut cursors = rows.cursors()?;
        let mut lists = std::mem::take(&mut self.exact_rows);
        while take_least_exact_key(&mut cursors, key, &mut lists)? {
            let mut exact_rows = KeyRows::of_lists(&lists);
            self.judge_exact_key(key, &mut exact_rows, Some(&near), out)?;
        }
        self.exact_rows = lists;
        Ok(())
    }

    /// `near` has the other spellings of the key, if there are any.
    fn judge_exact_key(
        &mut self,
        key: &[u8],
        rows: &mut KeyRows,
        near: Option<&NearSpellings>,
        out: &mut Output,
    ) -> Result<()> {
        let indexed = rows.count(INDEX);
        if indexed == 0 {
            return self.judge_unindexed(key, rows, out);
        }
        let is_near_protected = self.other_spelling(key, NEVER_DELETE, near).is_some();
        let is_protected = self.is_on_never_delete_list(rows)? || is_near_protected;
        self.collector.evidence.counts.protected += u64::from(is_protected);

        let existing = rows.count(STILL_EXISTS);
        let needed_to_keep = if self.rules.options.each { indexed } else { 1 };
        if existing >= needed_to_keep {
            self.collect_ids(rows, IdFate::Live)?;
            return self.collector.count_existing(key, last_line(rows)?);
        }
        // Where copies are counted, a key may lose one and keep another.
        self.collector.evidence.counts.existing += u64::from(existing > 0);

        let ruling = self.rule_on_missing(key, rows, near)?;
        let lines = if let Some([only]) = rows.as_slice() {
            out.line(0, &[], [(INDEX, only.stored())])?;
            1
        } else {
            rows.rank(self)?;
            self.write_surplus_rows(rows, out)?
        };
        self.count_verdict(key, rows, ruling.verdict, lines)?;
        out.finish(key, ruling.verdict as u8, &ruling.details)
    }

    fn judge_unindexed(&mut self, key: &[u8], rows: &mut KeyRows, out: &mut Output) -> Result<()> {
        if let Some(screen) = &mut self.collector.screen {
            screen.see_unindexed(key);
        }
        for source in STILL_EXISTS..rows.sources() {
            rows.each(source, |row| {
                self.collector.evidence.annotated.see(key, source, row.line);
                Ok(())
            })?;
        }
        if rows.count(STILL_EXISTS) == 0 {
            return Ok(());
        }
        let evidence = &mut self.collector.evidence;
        evidence.counts.only_in_source += 1;
        rows.each(STILL_EXISTS, |row| {
            Place::keep_earliest(&mut evidence.first_unindexed, STILL_EXISTS, row);
            Ok(())
        })?;
        if !self.rules.keeps_unindexed {
            return Ok(());
        }
        rows.rank(self)?;
        if let Some(first) = rows.cursor(STILL_EXISTS)?.current() {
            out.line(0, &[], [(STILL_EXISTS, first.row)])?;
        }
        out.finish(key, Verdict::Unindexed as u8, &[])
    }

    /// Decides about a key that the index has more often than what still exists.
    fn rule_on_missing(
        &mut self,
        key: &[u8],
        rows: &KeyRows,
        near: Option<&NearSpellings>,
    ) -> Result<Ruling<'a>> {
        let decided = self.rules.decided;
        if let Some(note) = decided.note_of(key) {
            return Ok(Ruling::with_text(Verdict::Spared, note));
        }
        let schema = self.rules.schema;
        let is_spared = |id: &[u8]| {
            decided
                .note_of(&schema.key_of_entry(&String::from_utf8_lossy(id)))
                .is_some()
        };
        if self.has_id(rows, is_spared)? {
            return Ok(Ruling::with_text(Verdict::Spared, "Its ID is spared"));
        }
        if self.is_on_never_delete_list(rows)? {
            return Ok(Ruling::with_text(
                Verdict::Spared,
                "On the never-delete list",
            ));
        }
        if let Some(entry) = self.other_spelling(key, NEVER_DELETE, near) {
            return Ok(Ruling {
                verdict: Verdict::Spared,
                details: [b"On the never-delete list as ", &entry.text[..]]
                    .concat()
                    .into(),
            });
        }
        if self.has_id(rows, |id| decided.disputed_ids.contains(id))? {
            let note = "Another entry that stays has the same ID";
            return Ok(Ruling::with_text(Verdict::SharesId, note));
        }
        let near_entry = self
            .other_spelling(key, STILL_EXISTS, near)
            .filter(|_| rows.count(STILL_EXISTS) == 0);
        // A near miss that the job keeps was never sent for review.
        let is_kept = near_entry.is_some() && self.rules.options.keep_near_misses;
        if !is_kept && let Some(reviewed) = &decided.reviewed {
            let listing = reviewed.listing_of(key);
            if listing.is_none() || self.has_id(rows, |id| !reviewed.lists_id(id))? {
                return Ok(Ruling::plain(Verdict::Unreviewed));
            }
            // The reviewer has seen the other spelling, and has let this one go.
            if listing == Some(Listed::AsNearMiss) {
                return Ok(Ruling::plain(Verdict::Delete));
            }
        }
        match near_entry {
            Some(entry) => Ok(Ruling {
                verdict: Verdict::NearMiss,
                details: entry.to_details().into(),
            }),
            None => Ok(Ruling::plain(Verdict::Delete)),
        }
    }

    /// The list may name an entry by its key, or by its ID in the listed column.
    fn is_on_never_delete_list(&mut self, rows: &KeyRows) -> Result<bool> {
        if rows.sources() <= NEVER_DELETE {
            return Ok(false);
        }
        let decided = self.rules.decided;
        Ok(rows.count(NEVER_DELETE) > 0 || self.has_id(rows, |id| decided.protects_id(id))?)
    }

    /// Returns an entry of `source` that is another spelling of a key of the index.
    #[inline]
    fn other_spelling<'n>(
        &self,
        key: &[u8],
        source: usize,
        near: Option<&'n NearSpellings>,
    ) -> Option<&'n NearEntry>
    where
        'a: 'n,
    {
        if let Some(line) = self.rules.decided.annotated.get(key)
            && line.source == source
        {
            return Some(&line.entry);
        }
        match source {
            STILL_EXISTS => near?.existing.near(key),
            _ => near?.protected.near(key),
        }
    }

    /// Returns whether the listed column of some row of the index has an ID that passes a test.
    fn has_id(&mut self, rows: &KeyRows, test: impl Fn(&[u8]) -> bool) -> Result<bool> {
        let Some(ids) = &mut self.ids else {
            return Ok(false);
        };
        let mut has_id = false;
        rows.each(INDEX, |row| {
            has_id |= test(ids.reader.id_of(row));
            Ok(())
        })?;
        Ok(has_id)
    }

    fn collect_ids(&mut self, rows: &KeyRows, fate: IdFate) -> Result<()> {
        match &mut self.ids {
            Some(ids) => rows.each(INDEX, |row| ids.add(row, fate)),
            None => Ok(()),
        }
    }

    fn count_verdict(
        &mut self,
        key: &[u8],
        rows: &KeyRows,
        verdict: Verdict,
        lines: u64,
    ) -> Result<()> {
        let counts = &mut self.collector.evidence.counts;
        match verdict {
            Verdict::Delete | Verdict::Unindexed => {}
            Verdict::NearMiss => counts.near_misses += 1,
            Verdict::Spared | Verdict::SharesId => counts.spared += 1,
            Verdict::Unreviewed => counts.unreviewed += 1,
        }
        let options = self.rules.options;
        if options.deleted_classes().has(verdict as u8) {
            counts.result += lines;
            self.collect_ids(rows, IdFate::Deleted)?;
            return self.collector.count_missing(key, Fate::Deleted);
        }
        if options.live_classes().has(verdict as u8) {
            self.collect_ids(rows, IdFate::Live)?;
        } else {
            self.collect_ids(rows, IdFate::Undecided)?;
        }
        self.collector.count_missing(key, Fate::Kept)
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
            if self.rules.drops_repeats && lines > 0 && self.last_written_row == row.bytes {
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
        if !self.rules.schema.loose_keys {
            return self.judge_exact_key(key, rows, None, out);
        }
        let mut exact_key = std::mem::take(&mut self.exact_key);
        self.judge_loose_key(rows, &mut exact_key, out)?;
        self.exact_key = exact_key;
        Ok(())
    }

    fn rank(&mut self, row: SourceRow, out: &mut Vec<u8>) -> Result<()> {
        if self.rules.schema.loose_keys {
            self.read_exact_key(row)?;
            out.extend_from_slice(&self.row_key);
        }
        Ok(())
    }

    /// A loose key may stand for several exact ones, so it cannot be counted unseen. Nor can a row
    /// whose listed column must be read.
    fn skips_identical(&self) -> bool {
        self.reads_alike && !self.rules.schema.loose_keys && self.ids.is_none()
    }

    #[inline]
    fn count_identical(&mut self, key: &[u8], line: u64) -> Result<()> {
        let is_protected = self.rules.schema.sides.len() > NEVER_DELETE;
        self.collector.evidence.counts.protected += u64::from(is_protected);
        self.collector.count_existing(key, line)
    }
}

/// Returns the last line on which the index has the key.
fn last_line(rows: &KeyRows) -> Result<u64> {
    let mut line = 0;
    rows.each(INDEX, |row| {
        line = line.max(row.line);
        Ok(())
    })?;
    Ok(line)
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
