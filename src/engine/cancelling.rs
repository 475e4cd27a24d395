//! Takes the rows that cancel out of a key by hashing, so that only the rest have to be sorted.
//!
//! A *set* is all rows of a key that are the same, if every source has equally many of them. A row
//! that some source has more often than another stays among the rest with all its copies. Which of
//! those cancel is thus always for the verdict to say, whether or not the sets were taken out.

use std::ops::Range;

use hashbrown::HashTable;

use super::encoding::{self, Reader};
use super::hash::ByteHasher;
use super::judge::Judge;
use super::key_rows::SourceRow;
use super::record_list::RecordList;
use crate::error::Result;

/// Ends a list of rows.
const NO_ROW: u32 = u32::MAX;
/// Ranks take long to build, and a key of fewer rows is sorted as fast as it is hashed.
const LEAST_ROWS_BY_RANK: usize = 64;

/// What rows have in common that are the same.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sameness {
    Bytes,
    /// The [`Judge::deciding_part`] of their ranks.
    Rank,
}

/// How a judge wants the sets taken out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cancelling {
    pub by: Sameness,
    /// It wants their rows, in the order of their lines in the first source, besides its tallies.
    pub keeps_rows: bool,
}

impl Cancelling {
    /// Returns whether it pays for a key in memory that has this many rows.
    pub(super) fn is_worthwhile(self, rows: usize, sources: usize) -> bool {
        rows > sources && (self.by == Sameness::Bytes || rows >= LEAST_ROWS_BY_RANK)
    }

    /// Returns the bytes that a row shares with those that are the same.
    #[inline]
    pub(super) fn form_of<'f>(
        self,
        row: SourceRow<'f>,
        judge: &mut impl Judge,
        buffer: &'f mut Vec<u8>,
    ) -> Result<&'f [u8]> {
        if self.by == Sameness::Bytes {
            return Ok(row.bytes);
        }
        buffer.clear();
        judge.rank(row, buffer)?;
        Ok(judge.deciding_part(buffer))
    }
}

/// The rows so far that are the same as one row of the first source.
struct Copies {
    /// The position of that row, and of the copy that was met last.
    first: u32,
    last: u32,
    /// Where its rank is, if that is what counts.
    rank: Range<u32>,
    in_first_source: u32,
    /// How many rows the sources have in all.
    in_all: u32,
    /// A source has fewer or more than the first.
    is_uneven: bool,
}

impl Copies {
    /// Counts a row. The rows come source by source.
    #[inline]
    fn count(&mut self, source: usize) {
        if source == 0 {
            self.in_first_source += 1;
        } else {
            // This holds only if the sources before have had just their share, and this one not yet.
            let start = source as u32 * self.in_first_source;
            self.is_uneven |= !(start..start + self.in_first_source).contains(&self.in_all);
        }
        self.in_all += 1;
    }

    fn are_a_set(&self, sources: usize) -> bool {
        !self.is_uneven && self.in_all == self.in_first_source * sources as u32
    }
}

/// Divides one key's rows into sets and the rest. The next key uses the buffers again.
#[derive(Default)]
pub(super) struct Divider {
    hasher: ByteHasher,
    /// Positions in `copies`.
    table: HashTable<u32>,
    copies: Vec<Copies>,
    /// For each row, the position of its next copy.
    next_copy: Vec<u32>,
    is_in_set: Vec<bool>,
    ranks: Vec<u8>,
    rank: Vec<u8>,
}

impl Divider {
    /// Has the judge count each set, and returns the rest. All rows come source by source.
    ///
    /// `take_set` sees the sets only if their rows are kept.
    pub fn divide<'r>(
        &mut self,
        rows: &[SourceRow<'r>],
        sources: usize,
        cancelling: Cancelling,
        judge: &mut impl Judge,
        mut take_set: impl FnMut(&[SourceRow]) -> Result<()>,
    ) -> Result<Vec<SourceRow<'r>>> {
        self.find_copies(rows, cancelling, judge)?;
        self.copies.retain(|copies| copies.are_a_set(sources));
        if cancelling.keeps_rows {
            let next_copy = &self.next_copy;
            self.copies.sort_by_cached_key(|copies| {
                let own = positions(copies, next_copy).take(copies.in_first_source as usize);
                own.map(|position| rows[position].line).min()
            });
        }
        self.is_in_set.clear();
        self.is_in_set.resize(rows.len(), false);
        let mut set = Vec::new();
        for copies in &self.copies {
            set.clear();
            for position in positions(copies, &self.next_copy) {
                self.is_in_set[position] = true;
                set.push(rows[position]);
            }
            judge.count_set(&set)?;
            if cancelling.keeps_rows {
                set.sort_unstable_by_key(|row| (row.source, row.line));
                take_set(&set)?;
            }
        }
        let rest = rows.iter().zip(&self.is_in_set);
        Ok(rest
            .filter(|(_, is_in_set)| !**is_in_set)
            .map(|(row, _)| *row)
            .collect())
    }

    fn find_copies(
        &mut self,
        rows: &[SourceRow],
        cancelling: Cancelling,
        judge: &mut impl Judge,
    ) -> Result<()> {
        self.copies.clear();
        self.ranks.clear();
        self.next_copy.clear();
        self.next_copy.resize(rows.len(), NO_ROW);
        let first_source_rows = rows.partition_point(|row| row.source == 0);
        // Clearing takes as long as the table is large, so a small key must not inherit a large one.
        if (first_source_rows..=64 + 4 * first_source_rows).contains(&self.table.capacity()) {
            self.table.clear();
        } else {
            self.table = HashTable::with_capacity(first_source_rows);
        }

        for (position, row) in (0..).zip(rows) {
            let form = cancelling.form_of(*row, judge, &mut self.rank)?;
            let hash = self.hasher.hash(form);
            let has_form = |known: &u32| {
                let known = &self.copies[*known as usize];
                form == match cancelling.by {
                    Sameness::Bytes => rows[known.first as usize].bytes,
                    Sameness::Rank => {
                        &self.ranks[known.rank.start as usize..known.rank.end as usize]
                    }
                }
            };
            if let Some(known) = self.table.find(hash, has_form) {
                let copies = &mut self.copies[*known as usize];
                self.next_copy[copies.last as usize] = position;
                copies.last = position;
                copies.count(row.source);
            } else if row.source == 0 {
                let rank_start = self.ranks.len() as u32;
                if cancelling.by == Sameness::Rank {
                    self.ranks.extend_from_slice(form);
                }
                let rehash = |_: &u32| unreachable!("the table has room for the first source");
                self.table
                    .insert_unique(hash, self.copies.len() as u32, rehash);
                self.copies.push(Copies {
                    first: position,
                    last: position,
                    rank: rank_start..self.ranks.len() as u32,
                    in_first_source: 1,
                    in_all: 1,
                    is_uneven: false,
                });
            }
        }
        Ok(())
    }
}

#[inline]
fn positions(copies: &Copies, next_copy: &[u32]) -> impl Iterator<Item = usize> {
    let next = |position: &u32| Some(next_copy[*position as usize]).filter(|next| *next != NO_ROW);
    std::iter::successors(Some(copies.first), next).map(|position| position as usize)
}

/// Appends a set, as [`Cancelled::each_set`] reads it. Bytes that repeat are stored once.
#[inline]
pub(super) fn write_set(set: &[SourceRow], out: &mut Vec<u8>) {
    encoding::put_number(out, set.len() as u64);
    let mut previous = None;
    for row in set {
        let is_repeat = previous == Some(row.bytes);
        out.push((row.source as u8) << 1 | u8::from(is_repeat));
        encoding::put_number(out, row.line);
        if !is_repeat {
            encoding::put_bytes(out, row.bytes);
        }
        previous = Some(row.bytes);
    }
}

/// What there is of the sets that have been taken out of one key.
#[derive(Clone, Copy, Default)]
pub struct Cancelled<'a> {
    pub(super) tallies: Encoded<'a>,
    pub(super) sets: Encoded<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Encoded<'a> {
    InMemory(&'a [u8]),
    /// In the values of these records.
    Listed(&'a RecordList<'a>),
}

impl Default for Encoded<'_> {
    fn default() -> Self {
        Encoded::InMemory(&[])
    }
}

impl Encoded<'_> {
    fn each(self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        match self {
            Encoded::InMemory([]) => Ok(()),
            Encoded::InMemory(bytes) => visit(bytes),
            Encoded::Listed(list) => list.cursor()?.each(|_, bytes| visit(bytes)),
        }
    }
}

impl Cancelled<'_> {
    #[inline]
    pub fn is_empty(self) -> bool {
        match self.tallies {
            Encoded::InMemory(tally) => tally.is_empty(),
            Encoded::Listed(list) => list.count() == 0,
        }
    }

    /// Visits all that [`Judge::take_tally`] has written for this key, on any worker.
    pub fn each_tally(self, visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.tallies.each(visit)
    }

    /// Visits each set whose rows have been kept. They come source by source.
    pub fn each_set(self, mut visit: impl FnMut(&[SourceRow]) -> Result<()>) -> Result<()> {
        self.sets.each(|sets| each_set(sets, &mut visit))
    }
}

fn each_set(sets: &[u8], visit: &mut impl FnMut(&[SourceRow]) -> Result<()>) -> Result<()> {
    let mut reader = Reader(sets);
    let mut set = Vec::new();
    while !reader.0.is_empty() {
        set.clear();
        let mut bytes = &[][..];
        for _ in 0..reader.number() {
            let source_and_repeat = reader.byte();
            let line = reader.number();
            if source_and_repeat & 1 == 0 {
                bytes = reader.bytes();
            }
            set.push(SourceRow {
                source: usize::from(source_and_repeat >> 1),
                line,
                bytes,
            });
        }
        visit(&set)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::{KeyRows, Output};
    use super::*;

    /// Ranks a row by its first byte.
    struct ByInitial;

    impl Judge for ByInitial {
        fn judge(&mut self, _: &[u8], _: &mut KeyRows, _: &mut Output) -> Result<()> {
            unreachable!("dividing gives no verdict")
        }

        fn rank(&mut self, row: SourceRow, out: &mut Vec<u8>) -> Result<()> {
            out.push(row.bytes[0]);
            Ok(())
        }
    }

    #[test]
    fn the_rest_is_just_the_rows_that_some_source_has_more_often_than_another() {
        const TEXTS: [&[u8]; 5] = [b"a1", b"a2", b"b1", b"c1", b"c22"];
        let mut divider = Divider::default();
        for seed in 0..3000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let sources = random.usize(2..5);
            let by = [Sameness::Bytes, Sameness::Rank][random.usize(..2)];
            let mut rows = Vec::new();
            for source in 0..sources {
                for _ in 0..random.usize(..7) {
                    let bytes = TEXTS[random.usize(..TEXTS.len())];
                    let line = random.u64(..);
                    rows.push(SourceRow {
                        source,
                        line,
                        bytes,
                    });
                }
            }
            let are_same = |a: &SourceRow, b: &SourceRow| match by {
                Sameness::Bytes => a.bytes == b.bytes,
                Sameness::Rank => a.bytes[0] == b.bytes[0],
            };
            let is_even = |row: &&SourceRow| {
                let copies = |source| {
                    let own = rows.iter().filter(|other| other.source == source);
                    own.filter(|other| are_same(row, other)).count()
                };
                (1..sources).all(|source| copies(source) == copies(0))
            };
            let (mut in_sets, expected_rest): (Vec<&SourceRow>, Vec<&SourceRow>) =
                rows.iter().partition(is_even);

            let cancelling = Cancelling {
                by,
                keeps_rows: true,
            };
            let mut encoded = Vec::new();
            let rest = divider.divide(&rows, sources, cancelling, &mut ByInitial, |set| {
                write_set(set, &mut encoded);
                Ok(())
            });
            assert!(rest.unwrap().iter().eq(expected_rest), "seed {seed}");

            let mut first_lines = Vec::new();
            let read = each_set(&encoded, &mut |set| {
                first_lines.push(set[0].line);
                for row in set {
                    assert!(are_same(row, &set[0]));
                    in_sets.remove(in_sets.iter().position(|own| *own == row).unwrap());
                }
                Ok(())
            });
            read.unwrap();
            assert!(in_sets.is_empty() && first_lines.is_sorted(), "seed {seed}");
        }
    }
}
