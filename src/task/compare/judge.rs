//! Settles one key of a comparison: equal rows cancel, and the rest are paired.

use super::details::{Details, write_columns};
use super::pairs::{self, MOST_BYTES_PAIRED_BY_LIKENESS, MOST_ROWS_PAIRED_BY_LIKENESS};
use super::shortcut::Shortcut;
use super::{Compare, Status};
use crate::engine::{
    Cursor, GroupWriter, Judge, RecordList, Sink, SourceRow, SpillFile, StoredRow,
};
use crate::error::Result;
use crate::format::Splitter;
use crate::schema::{Schema, Scratch};
use crate::value::{Totals, read_amount, read_date};
use crate::workers::WorkerPool;

/// What one worker has counted.
#[derive(Debug, Clone, PartialEq)]
pub struct Counts {
    /// Indexed by [`Status`].
    pub keys: [u64; 5],
    /// Each source's rows that did not cancel, and their total.
    pub unmatched: Vec<(u64, Totals)>,
    /// The keys in which each column differs, and then the overflow.
    pub changed: Vec<u64>,
    pub overflow: usize,
    /// Some verdict would change if the rest of a file showed a column to be of another kind.
    pub leaned_on_sample: bool,
}

impl Counts {
    pub fn new(schema: &Schema) -> Counts {
        let (unmatched, changed) = (
            vec![Default::default(); schema.sides.len()],
            vec![0; schema.columns.len() + 1],
        );
        Counts {
            keys: [0; 5],
            unmatched,
            changed,
            overflow: 0,
            leaned_on_sample: false,
        }
    }

    pub fn merged(mut self, other: Counts) -> Result<Counts> {
        let counts = self.keys.iter_mut().chain(&mut self.changed);
        counts
            .zip(other.keys.into_iter().chain(other.changed))
            .for_each(|(ours, theirs)| *ours += theirs);
        for (ours, theirs) in self.unmatched.iter_mut().zip(other.unmatched) {
            ours.0 += theirs.0;
            ours.1.add_all(&theirs.1)?;
        }
        Ok(Counts {
            overflow: self.overflow.max(other.overflow),
            leaned_on_sample: self.leaned_on_sample || other.leaned_on_sample,
            ..self
        })
    }
}

pub struct Comparer<'a> {
    pub counts: Counts,
    schema: &'a Schema,
    options: &'a Compare,
    pool: &'a WorkerPool,
    keeps_cancelled: bool,
    reads_alike: bool,
    shortcut: Shortcut<'a>,
    splitter: Splitter,
    scratch: Scratch,
    /// Each source's rows that did not cancel, and all sources' rows that did.
    left_over: Vec<RecordList<'a>>,
    cancelled: RecordList<'a>,
    details: Details,
    changed: Vec<usize>,
    buffer: Vec<u8>,
    /// The canonical rows of a key that has one from each source.
    singles: Vec<Vec<u8>>,
}

/// One source's row on a line, with its canonical form.
type Ranked<'r> = (usize, &'r [u8], StoredRow<'r>);

impl<'a> Comparer<'a> {
    pub fn new(
        schema: &'a Schema,
        options: &'a Compare,
        context: bool,
        spare: &'a SpillFile,
        pool: &'a WorkerPool,
    ) -> Comparer<'a> {
        let (sources, tape) = (schema.sides.len(), || {
            RecordList::new(spare, pool.page_bytes())
        });
        let totals = vec![Totals::default(); if schema.sum.is_some() { sources } else { 0 }];
        Comparer {
            counts: Counts::new(schema),
            schema,
            options,
            pool,
            keeps_cancelled: context || options.all,
            reads_alike: schema.reads_alike(),
            shortcut: Shortcut::new(schema),
            splitter: Splitter::default(),
            scratch: Scratch::default(),
            left_over: (0..sources).map(|_| tape()).collect(),
            cancelled: tape(),
            details: Details {
                rows: vec![0; sources],
                changed: Vec::new(),
                totals,
            },
            changed: Vec::new(),
            buffer: Vec::new(),
            singles: vec![Vec::new(); sources],
        }
    }

    /// Takes out the rows that every source has. Ranks are canonical rows, so this is a merge.
    fn cancel(&mut self, sides: &[RecordList]) -> Result<()> {
        let mut cursors = sides
            .iter()
            .map(RecordList::cursor)
            .collect::<Result<Vec<_>>>()?;
        while let Some((least, first)) = cursors
            .iter()
            .filter_map(Cursor::current)
            .min_by_key(|(rank, _)| *rank)
        {
            self.pool.check()?;
            let mut holders = 0u64;
            for (source, cursor) in cursors.iter().enumerate() {
                holders |=
                    u64::from(cursor.current().is_some_and(|(rank, _)| rank == least)) << source;
            }
            let cancels = holders.count_ones() as usize == sides.len();
            let has_other_spelling = |cursor: &Cursor| {
                cursor.current().is_some_and(|(_, row)| {
                    StoredRow::read(row).bytes != StoredRow::read(first).bytes
                })
            };
            self.counts.leaned_on_sample |=
                cancels && self.reads_alike && cursors.iter().any(has_other_spelling);
            for (source, cursor) in cursors
                .iter_mut()
                .enumerate()
                .filter(|(source, _)| holders >> source & 1 == 1)
            {
                match cursor.current() {
                    Some((rank, row)) if !cancels => self.left_over[source].push(rank, row)?,
                    Some((_, row)) if self.keeps_cancelled => self.cancelled.push(&[], row)?,
                    _ => {}
                }
                cursor.advance()?;
            }
        }
        Ok(())
    }

    /// Writes the lines of rows that did not cancel, and returns whether all are tolerated.
    fn pair(&mut self, sides: &[RecordList], out: &mut GroupWriter) -> Result<bool> {
        let mut tolerated = true;
        let (filled, longest) = (
            sides.iter().filter(|side| side.count() > 0).count(),
            sides.iter().map(RecordList::count).max().unwrap_or(0),
        );
        if filled > 1
            && longest > 1
            && longest <= MOST_ROWS_PAIRED_BY_LIKENESS
            && !self.options.group
            && sides
                .iter()
                .all(|side| side.bytes() <= MOST_BYTES_PAIRED_BY_LIKENESS)
        {
            let mut rows = vec![Vec::new(); sides.len()];
            for (side, rows) in sides.iter().zip(&mut rows) {
                side.cursor()?.each(|rank, row| {
                    rows.push((rank.to_vec(), row.to_vec()));
                    Ok(())
                })?;
            }
            let ranks: Vec<Vec<_>> = rows
                .iter()
                .map(|rows| rows.iter().map(|(rank, _)| &rank[..]).collect())
                .collect();
            for line in pairs::by_likeness(self.schema, &ranks) {
                let line = line.iter().enumerate().filter_map(|(source, at)| {
                    at.map(|at| {
                        (
                            source,
                            &rows[source][at].0[..],
                            StoredRow::read(&rows[source][at].1),
                        )
                    })
                });
                tolerated &= self.write_line(line, out)?;
            }
            return Ok(tolerated);
        }
        let mut cursors = sides
            .iter()
            .map(RecordList::cursor)
            .collect::<Result<Vec<_>>>()?;
        for _ in 0..longest {
            self.pool.check()?;
            tolerated &= self.write_line(
                cursors.iter().enumerate().filter_map(|(source, cursor)| {
                    cursor
                        .current()
                        .map(|(rank, row)| (source, rank, StoredRow::read(row)))
                }),
                out,
            )?;
            cursors
                .iter_mut()
                .filter(|cursor| cursor.current().is_some())
                .try_for_each(Cursor::advance)?;
        }
        Ok(tolerated)
    }

    fn write_line<'r>(
        &mut self,
        rows: impl Iterator<Item = Ranked<'r>> + Clone,
        out: &mut GroupWriter,
    ) -> Result<bool> {
        let ranks = rows.clone().map(|(source, rank, _)| (source, rank));
        let status = if self.options.group {
            Status::Changed
        } else {
            pairs::judge_line(self.schema, ranks.clone(), &mut self.changed)
        };
        for column in &self.changed {
            if let Err(at) = self.details.changed.binary_search(column) {
                self.details.changed.insert(at, *column);
            }
        }
        if self.changed.iter().any(|at| {
            self.schema
                .columns
                .get(*at)
                .is_some_and(|column| column.text_by_sample)
        }) {
            self.counts.leaned_on_sample |=
                differ_only_in_spelling(self.schema, ranks.map(|(_, rank)| rank));
        }
        self.buffer.clear();
        write_columns(&self.changed, &mut self.buffer);
        out.line(
            status as u8,
            &self.buffer,
            rows.map(|(source, _, row)| (source, row)),
        )?;
        Ok(status == Status::Tolerated)
    }

    fn write_cancelled(&self, out: &mut GroupWriter) -> Result<()> {
        let mut rows = vec![Vec::new(); self.schema.sides.len()];
        let mut next = 0;
        self.cancelled.cursor()?.each(|_, row| {
            row.clone_into(&mut rows[next]);
            next = (next + 1) % rows.len();
            if next == 0 {
                out.line(
                    Status::Equal as u8,
                    &[],
                    rows.iter().map(|row| StoredRow::read(row)).enumerate(),
                )
            } else {
                Ok(())
            }
        })
    }

    /// Counts a key whose lines and details are complete, and ends its group if it is kept.
    fn keep(
        &mut self,
        key: &[u8],
        status: Status,
        out: &mut GroupWriter,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        self.counts.keys[status as usize] += 1;
        if status == Status::Equal && !self.options.all {
            return Ok(());
        }
        self.details
            .changed
            .iter()
            .for_each(|column| self.counts.changed[*column] += 1);
        self.details.write(&mut self.buffer);
        out.finish(key, status as u8, &self.buffer, sink)
    }

    /// Whether the key's totals make it equal, tolerated or changed.
    fn judge_totals(&self) -> Result<Status> {
        let tolerance = self
            .schema
            .sum
            .and_then(|at| self.schema.columns[at].tolerance);
        let mut status = Status::Equal;
        for other in self.details.totals[1..]
            .iter()
            .filter(|other| **other != self.details.totals[0])
        {
            for (_, gap) in self.details.totals[0]
                .minus(other)?
                .iter()
                .filter(|(_, gap)| !gap.is_zero())
            {
                status = status.max(
                    if tolerance.is_some_and(|tolerance| gap.abs() <= tolerance) {
                        Status::Tolerated
                    } else {
                        Status::Changed
                    },
                );
            }
        }
        Ok(status)
    }
}

fn add_row(
    schema: &Schema,
    splitter: &mut Splitter,
    source: usize,
    row: StoredRow,
    totals: &mut Totals,
) -> Result<()> {
    let (side, Some(sum)) = (&schema.sides[source], schema.sum) else {
        return Ok(());
    };
    let amount = schema.columns[sum].amount(
        source,
        &splitter.split(row.bytes, side.row_format),
        &side.name,
        row.line,
    )?;
    amount.map_or(Ok(()), |(currency, amount)| totals.add(currency, amount))
}

fn add_side(
    schema: &Schema,
    splitter: &mut Splitter,
    source: usize,
    side: &RecordList,
    totals: &mut Totals,
) -> Result<()> {
    side.cursor()?
        .each(|_, row| add_row(schema, splitter, source, StoredRow::read(row), totals))
}

/// Whether some text cells that differ would be equal as amounts or dates.
fn differ_only_in_spelling<'r>(schema: &Schema, mut ranks: impl Iterator<Item = &'r [u8]>) -> bool {
    let amount = |cell| read_amount(cell, Default::default()).map(|written| written.amount);
    let days = |cell| {
        read_date(cell)
            .into_iter()
            .flat_map(|written| written.orders)
            .flatten()
    };
    let first = ranks.next().unwrap_or_default();
    ranks
        .flat_map(|rank| pairs::differences(schema, first, rank))
        .any(|(_, a, b)| {
            amount(a).is_some_and(|a| Some(a) == amount(b))
                || days(a).any(|day| days(b).any(|other| other == day))
        })
}

impl Judge for Comparer<'_> {
    fn drops_twins(&self) -> bool {
        self.reads_alike && !self.options.all && !self.options.group
    }

    #[inline(always)]
    fn count_twins(&mut self, _: &[u8]) -> Result<()> {
        self.counts.keys[Status::Equal as usize] += 1;
        Ok(())
    }

    #[inline(always)]
    fn dismiss(&mut self, _: &[u8], rows: &[SourceRow]) -> Result<bool> {
        if self.options.all || self.options.group {
            return Ok(false);
        }
        let mut is_equal = self.shortcut.all_cancel(rows)?;
        self.counts.leaned_on_sample |= self.shortcut.equated_spellings;
        if !is_equal
            && self.options.by_total
            && rows.chunk_by(|a, b| a.source == b.source).count() == self.schema.sides.len()
        {
            self.details.totals.iter_mut().for_each(Totals::clear);
            for row in rows {
                add_row(
                    self.schema,
                    &mut self.splitter,
                    row.source,
                    row.stored(),
                    &mut self.details.totals[row.source],
                )?;
            }
            is_equal = self.judge_totals()? == Status::Equal;
        }
        self.counts.keys[Status::Equal as usize] += u64::from(is_equal);
        Ok(is_equal)
    }

    #[inline]
    fn rank(&mut self, row: SourceRow, out: &mut Vec<u8>) -> Result<()> {
        let side = &self.schema.sides[row.source];
        let cells = self.splitter.split(row.bytes, side.row_format);
        if cells.count() > side.width {
            self.counts.overflow = self
                .counts
                .overflow
                .max(cells.used().saturating_sub(side.width));
        }
        self.schema
            .write_row(row.source, &cells, out, &mut self.scratch)
    }

    fn settle_singles(
        &mut self,
        key: &[u8],
        rows: &[SourceRow],
        out: &mut GroupWriter,
        sink: &mut dyn Sink,
    ) -> Result<bool> {
        if self.options.by_total || self.schema.is_blank_key(key) {
            return Ok(false);
        }
        let mut ranks = std::mem::take(&mut self.singles);
        self.details.clear();
        for (row, rank) in rows.iter().zip(&mut ranks) {
            rank.clear();
            self.rank(*row, rank)?;
            self.details.rows[row.source] = 1;
            if let Some(totals) = self.details.totals.get_mut(row.source) {
                add_row(
                    self.schema,
                    &mut self.splitter,
                    row.source,
                    row.stored(),
                    totals,
                )?;
            }
        }
        let line = rows
            .iter()
            .zip(&ranks)
            .map(|(row, rank)| (row.source, &rank[..], row.stored()));
        let status = if rows.len() == ranks.len()
            && !self.options.group
            && ranks[1..].iter().all(|rank| *rank == ranks[0])
        {
            self.counts.leaned_on_sample |=
                self.reads_alike && rows[1..].iter().any(|row| row.bytes != rows[0].bytes);
            Status::Equal
        } else if self.write_line(line.clone(), out)? {
            Status::Tolerated
        } else {
            Status::by_presence(rows[0].source == 0, rows.len())
        };
        if status != Status::Equal {
            for row in rows {
                let (count, totals) = &mut self.counts.unmatched[row.source];
                *count += 1;
                self.details
                    .totals
                    .get(row.source)
                    .map_or(Ok(()), |own| totals.add_all(own))?;
            }
        } else if self.options.all {
            out.line(
                Status::Equal as u8,
                &[],
                line.map(|(source, _, row)| (source, row)),
            )?;
        }
        self.singles = ranks;
        self.keep(key, status, out, sink).map(|()| true)
    }

    fn settle(
        &mut self,
        key: &[u8],
        sides: &[RecordList],
        out: &mut GroupWriter,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let present = sides.iter().filter(|side| side.count() > 0).count();
        let may_cancel = present == sides.len() && !self.options.group;
        if may_cancel {
            self.cancel(sides)?;
        }
        let mut taken = std::mem::take(&mut self.left_over);
        let left_over = if may_cancel { &taken[..] } else { sides };
        let with_rest = left_over.iter().filter(|side| side.count() > 0).count();
        let mut status = match () {
            () if with_rest == 0 => Status::Equal,
            () if self.schema.is_blank_key(key) && !self.options.group => {
                Status::by_presence(left_over[0].count() > 0, with_rest)
            }
            () => Status::by_presence(sides[0].count() > 0, present),
        };
        if status != Status::Equal || self.options.all {
            for (source, (side, totals)) in sides.iter().zip(&mut self.details.totals).enumerate() {
                totals.clear();
                add_side(self.schema, &mut self.splitter, source, side, totals)?;
            }
        }
        if self.options.by_total && with_rest > 0 && present == sides.len() {
            status = status.min(self.judge_totals()?);
        }
        self.details.changed.clear();
        if status == Status::Equal {
            for (source, side) in left_over.iter().enumerate().filter(|_| self.options.all) {
                side.cursor()?.each(|_, row| {
                    out.line(Status::Equal as u8, &[], [(source, StoredRow::read(row))])
                })?;
            }
        } else {
            if self.pair(left_over, out)? && !self.options.by_total {
                status = Status::Tolerated;
            }
            for (source, (side, (rows, totals))) in
                left_over.iter().zip(&mut self.counts.unmatched).enumerate()
            {
                *rows += side.count();
                match self.details.totals.get(source) {
                    Some(whole) if side.count() == sides[source].count() => {
                        totals.add_all(whole)?
                    }
                    Some(_) => add_side(self.schema, &mut self.splitter, source, side, totals)?,
                    None => {}
                }
            }
        }
        if self.cancelled.count() > 0 && (status != Status::Equal || self.options.all) {
            self.write_cancelled(out)?;
        }
        self.details
            .rows
            .iter_mut()
            .zip(sides)
            .for_each(|(rows, side)| *rows = side.count());
        self.keep(key, status, out, sink)?;
        taken
            .iter_mut()
            .chain([&mut self.cancelled])
            .for_each(RecordList::clear);
        self.left_over = taken;
        Ok(())
    }
}
