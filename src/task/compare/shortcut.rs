//! Recognises a key whose rows all cancel, without building their canonical forms.

use std::hash::BuildHasher;

use crate::engine::SourceRow;
use crate::error::Result;
use crate::format::Splitter;
use crate::reading::{Kind, ValueCells};
use crate::schema::{Schema, Scratch};

pub struct Shortcut<'a> {
    schema: &'a Schema,
    reads_alike: bool,
    /// Rows of a text key may differ in their bytes only for a column that is not compared.
    ignores_some: bool,
    /// For each source and compared column, the two cells that are equal if their bytes are.
    twins: Vec<Vec<Option<(usize, usize)>>>,
    splitters: [Splitter; 2],
    canonical: [Vec<u8>; 2],
    scratch: Scratch,
    /// Each row's hash and position.
    hashes: Vec<(u64, usize)>,
    /// Two spellings in one notation were taken for one value.
    pub equated_spellings: bool,
}

impl<'a> Shortcut<'a> {
    pub fn new(schema: &'a Schema) -> Shortcut<'a> {
        let twin = |source: usize, at: usize| match (
            &schema.columns[at],
            schema.columns[at].value_cells(0),
            schema.columns[at].value_cells(source),
        ) {
            (column, Some(ValueCells::Cell(ours)), Some(ValueCells::Cell(theirs)))
                if column.reads_alike(source) && !column.compares_currency =>
            {
                Some((ours, theirs))
            }
            _ => None,
        };
        let twins = (0..schema.sides.len())
            .map(|source| schema.compared.iter().map(|at| twin(source, *at)).collect())
            .collect();
        let (splitters, canonical, scratch) = Default::default();
        Shortcut {
            schema,
            reads_alike: schema.reads_alike(),
            twins,
            splitters,
            canonical,
            scratch,
            hashes: Vec::new(),
            ignores_some: schema.key.len() + schema.compared.len() < schema.shown.len()
                && schema
                    .key
                    .iter()
                    .all(|at| schema.columns[*at].kind == Kind::Text),
            equated_spellings: false,
        }
    }

    /// True only if every row cancels. False leaves the question open.
    #[inline(always)]
    pub fn all_cancel(&mut self, rows: &[SourceRow]) -> Result<bool> {
        let sources = self.schema.sides.len();
        match rows {
            [a, b] if sources == 2 && self.reads_alike => Ok(a.source != b.source
                && (a.bytes == b.bytes || (self.ignores_some && self.same_values(a, b)?))),
            _ if !rows.len().is_multiple_of(sources) => Ok(false),
            _ => self.all_cancel_of_many(rows, rows.len() / sources),
        }
    }

    fn all_cancel_of_many(&mut self, rows: &[SourceRow], each: usize) -> Result<bool> {
        if !rows
            .chunks(each)
            .enumerate()
            .all(|(source, side)| side[0].source == source && side[each - 1].source == source)
        {
            return Ok(false);
        }
        let (first, others) = rows.split_at(each);
        if self.reads_alike {
            let is_same = others.chunks(each).all(|side| self.same_bytes(first, side));
            if is_same || !self.ignores_some {
                return Ok(is_same);
            }
        }
        // Rows in the same order are the usual case, and the only one that is quick to show.
        for (ours, theirs) in first.iter().cycle().zip(others) {
            if !self.same_values(ours, theirs)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether two lists of one length hold the same rows, in any order.
    fn same_bytes(&mut self, ours: &[SourceRow], theirs: &[SourceRow]) -> bool {
        let in_step = ours
            .iter()
            .zip(theirs)
            .take_while(|(a, b)| a.bytes == b.bytes)
            .count();
        let (ours, theirs) = (&ours[in_step..], &theirs[in_step..]);
        let hasher = foldhash::fast::FixedState::default();
        self.hashes.clear();
        self.hashes.extend(
            ours.iter()
                .enumerate()
                .chain(theirs.iter().enumerate())
                .map(|(at, row)| (hasher.hash_one(row.bytes), at)),
        );
        let (our_hashes, their_hashes) = self.hashes.split_at_mut(ours.len());
        if ours.len() > 64 {
            our_hashes.sort_unstable();
            their_hashes.sort_unstable();
            return our_hashes
                .iter()
                .zip(their_hashes)
                .all(|(a, b)| ours[a.1].bytes == theirs[b.1].bytes);
        }
        // For a few rows, testing every hash with no branch beats sorting them.
        let mut taken = 0u64;
        our_hashes.iter().all(|(hash, at)| {
            let free = their_hashes
                .iter()
                .enumerate()
                .fold(0, |hits, (at, (theirs, _))| {
                    hits | u64::from(hash == theirs) << at
                })
                & !taken;
            taken |= free & free.wrapping_neg();
            theirs
                .get(free.trailing_zeros() as usize)
                .is_some_and(|row| row.bytes == ours[*at].bytes)
        })
    }

    fn same_values(&mut self, ours: &SourceRow, theirs: &SourceRow) -> Result<bool> {
        let schema = self.schema;
        let ([our_splitter, their_splitter], [our_form, their_form]) =
            (&mut self.splitters, &mut self.canonical);
        let (our_side, their_side) = (&schema.sides[0], &schema.sides[theirs.source]);
        let (our_cells, their_cells) = (
            our_splitter.split(ours.bytes, our_side.row_format),
            their_splitter.split(theirs.bytes, their_side.row_format),
        );
        if (our_cells.count() > our_side.width && our_cells.used() > our_side.width)
            || (their_cells.count() > their_side.width && their_cells.used() > their_side.width)
        {
            return Ok(false);
        }
        for (at, twin) in schema.compared.iter().zip(&self.twins[theirs.source]) {
            if twin.is_some_and(|(a, b)| our_cells.get(a) == their_cells.get(b)) {
                continue;
            }
            let column = &schema.columns[*at];
            our_form.clear();
            their_form.clear();
            column.write(0, &our_cells, our_form, &mut self.scratch)?;
            column.write(theirs.source, &their_cells, their_form, &mut self.scratch)?;
            if our_form != their_form {
                return Ok(false);
            }
            self.equated_spellings |= twin.is_some() && column.kind == Kind::Amount;
        }
        Ok(true)
    }
}
