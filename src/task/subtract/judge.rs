//! Settles one key of a subtraction.

use foldhash::HashMap;

use super::areas::AreaCounter;
use super::{Subtract, Verdict};
use crate::engine::{
    Cursor, GroupWriter, Judge, RecordList, Sink, Sorter, SourceRow, SpillFile, StoredRow,
};
use crate::error::Result;
use crate::format::Splitter;
use crate::schema::{Schema, Scratch};
use crate::workers::WorkerPool;

#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    /// Lines of the result.
    pub result: u64,
    /// Keys of the index that are in the result, and that are not.
    pub deleted: u64,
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

pub struct Remover<'a> {
    counts: Counts,
    schema: &'a Schema,
    options: &'a Subtract,
    /// A list gives each spelling once, and a table every row.
    distinct: bool,
    reads_alike: bool,
    /// The notes of the spared entries, by key.
    spared: HashMap<Vec<u8>, &'a str>,
    areas: Option<AreaCounter<'a>>,
    /// Within a loose key, the rows of one exact key.
    exact: Vec<RecordList<'a>>,
    splitter: Splitter,
    scratch: Scratch,
    keys: [Vec<u8>; 2],
}

impl<'a> Remover<'a> {
    pub fn new(
        schema: &'a Schema,
        options: &'a Subtract,
        spared: &'a [(String, String)],
        is_list: bool,
        areas: Option<&'a Sorter>,
        spare: &'a SpillFile,
        pool: &WorkerPool,
    ) -> Remover<'a> {
        Remover {
            counts: Counts::default(),
            schema,
            options,
            reads_alike: schema.reads_alike(),
            distinct: is_list && !options.each,
            spared: spared
                .iter()
                .map(|(entry, note)| (schema.key_of_entry(entry), note.as_str()))
                .collect(),
            areas: areas.map(AreaCounter::new),
            exact: schema
                .sides
                .iter()
                .map(|_| RecordList::new(spare, pool.page_bytes()))
                .collect(),
            splitter: Splitter::default(),
            scratch: Scratch::default(),
            keys: Default::default(),
        }
    }

    pub fn finish(self) -> Result<Counts> {
        self.areas
            .map_or(Ok(()), AreaCounter::finish)
            .map(|()| self.counts)
    }

    /// Counts a key of which nothing is left, if it is one.
    #[inline(always)]
    fn is_settled(&mut self, key: &[u8], ours: u64, theirs: u64) -> Result<bool> {
        if ours == 0 {
            self.counts.only_in_source += u64::from(theirs > 0);
            return Ok(true);
        }
        let is_kept = theirs >= if self.options.each { ours } else { 1 };
        self.counts.kept += u64::from(is_kept);
        self.areas
            .as_mut()
            .filter(|_| is_kept)
            .map_or(Ok(()), |areas| areas.count(key, false))
            .map(|()| is_kept)
    }

    /// Puts a row's exact key in `self.keys[at]`.
    fn exact_key(&mut self, row: SourceRow, at: usize) -> Result<()> {
        let cells = self
            .splitter
            .split(row.bytes, self.schema.sides[row.source].row_format);
        self.schema
            .exact_key(row.source, &cells, &mut self.keys[at], &mut self.scratch)
    }

    #[inline(never)]
    fn dismiss_loose(&mut self, rows: &[SourceRow]) -> Result<bool> {
        let ([first] | [first, _]) = *rows else {
            return Ok(false);
        };
        self.exact_key(first, 0)?;
        if let [_, second] = *rows
            && !(self.reads_alike && first.bytes == second.bytes)
        {
            self.exact_key(second, 1)?;
            if self.keys[0] != self.keys[1] {
                return Ok(false);
            }
        }
        let key = std::mem::take(&mut self.keys[0]);
        let settled = self.dismiss_exact(&key, rows);
        self.keys[0] = key;
        settled
    }

    #[inline(always)]
    fn dismiss_exact(&mut self, key: &[u8], rows: &[SourceRow]) -> Result<bool> {
        let [ours, theirs] =
            [0, 1].map(|source| rows.iter().filter(|row| row.source == source).count() as u64);
        self.is_settled(key, ours, theirs)
    }

    /// `near` is an entry that still exists and has the same loose key.
    fn settle_exact(
        &mut self,
        key: &[u8],
        sides: &[RecordList],
        near: Option<&[u8]>,
        out: &mut GroupWriter,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let (ours, theirs) = (&sides[0], &sides[1]);
        if self.is_settled(key, ours.count(), theirs.count())? {
            return Ok(());
        }
        let protected = sides
            .get(2)
            .is_some_and(|side| side.count() > 0)
            .then_some("On the never-delete list");
        let (verdict, details) = match (
            self.spared.get(key).copied().or(protected),
            near.filter(|_| theirs.count() == 0),
        ) {
            (Some(note), _) => (Verdict::Spared, note.as_bytes()),
            (None, Some(near)) => (Verdict::NearMiss, near),
            (None, None) => (Verdict::Delete, &[][..]),
        };
        // Each copy of theirs takes an identical row if there is one, and else the first other.
        let mut others = theirs.count();
        each_without_twin(ours, theirs, |_| Ok(()), || others -= 1)?;
        let (mut lines, previous) = (0, &mut self.keys[1]);
        let write = |row: StoredRow| {
            if others > 0 {
                others -= 1;
            } else if !(self.distinct && lines > 0 && previous == row.bytes) {
                row.bytes.clone_into(previous);
                lines += 1;
                out.line(0, &[], [(0, row)])?;
            }
            Ok(())
        };
        each_without_twin(ours, theirs, write, || ())?;

        let is_deleted = verdict == Verdict::Delete
            || (verdict == Verdict::NearMiss && !self.options.keep_near_misses);
        let (deleted, near_misses, spared) = (
            is_deleted.into(),
            (verdict == Verdict::NearMiss).into(),
            (verdict == Verdict::Spared).into(),
        );
        self.counts = self.counts.merged(Counts {
            result: lines * deleted,
            deleted,
            kept: 1 - deleted,
            only_in_source: 0,
            near_misses,
            spared,
        });
        self.areas
            .as_mut()
            .map_or(Ok(()), |areas| areas.count(key, is_deleted))?;
        out.finish(key, verdict as u8, details, sink)
    }
}

impl Judge for Remover<'_> {
    fn drops_twins(&self) -> bool {
        self.reads_alike && !self.schema.loose_keys
    }

    #[inline(always)]
    fn count_twins(&mut self, key: &[u8]) -> Result<()> {
        self.is_settled(key, 1, 1).map(drop)
    }

    #[inline(always)]
    fn dismiss(&mut self, key: &[u8], rows: &[SourceRow]) -> Result<bool> {
        if self.schema.loose_keys {
            self.dismiss_loose(rows)
        } else {
            self.dismiss_exact(key, rows)
        }
    }

    fn rank(&mut self, row: SourceRow, out: &mut Vec<u8>) -> Result<()> {
        if self.schema.loose_keys {
            self.exact_key(row, 0)?;
            out.extend_from_slice(&self.keys[0]);
        }
        Ok(())
    }

    fn settle(
        &mut self,
        key: &[u8],
        sides: &[RecordList],
        out: &mut GroupWriter,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        if !self.schema.loose_keys {
            return self.settle_exact(key, sides, None, out, sink);
        }
        let mut cursors = sides
            .iter()
            .map(RecordList::cursor)
            .collect::<Result<Vec<_>>>()?;
        let near = cursors
            .iter()
            .enumerate()
            .skip(1)
            .find_map(|(source, cursor)| Some((source, StoredRow::read(cursor.current()?.1))));
        let near = near.map(|(source, row)| {
            self.schema
                .written_key(source, row.bytes, &mut self.splitter)
                .into_owned()
        });
        let mut exact = std::mem::take(&mut self.exact);
        while let Some(key) = cursors
            .iter()
            .filter_map(Cursor::current)
            .map(|(rank, _)| rank)
            .min()
            .map(<[u8]>::to_vec)
        {
            for (cursor, tape) in cursors.iter_mut().zip(&mut exact) {
                tape.clear();
                while let Some((_, row)) = cursor.current().filter(|(rank, _)| *rank == key) {
                    tape.push(&[], row)?;
                    cursor.advance()?;
                }
            }
            self.settle_exact(&key, &exact, near.as_deref(), out, sink)?;
        }
        self.exact = exact;
        Ok(())
    }
}

/// Visits our rows, but for one for each identical row of theirs.
fn each_without_twin(
    ours: &RecordList,
    theirs: &RecordList,
    mut visit: impl FnMut(StoredRow) -> Result<()>,
    mut twin: impl FnMut(),
) -> Result<()> {
    let mut theirs = theirs.cursor()?;
    ours.cursor()?.each(|_, row| {
        let row = StoredRow::read(row);
        while let Some(order) = theirs
            .current()
            .map(|(_, other)| StoredRow::read(other).bytes.cmp(row.bytes))
            .filter(|order| order.is_le())
        {
            theirs.advance()?;
            if order.is_eq() {
                twin();
                return Ok(());
            }
        }
        visit(row)
    })
}
