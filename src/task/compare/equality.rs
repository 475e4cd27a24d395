//! Compares rows cell by cell, building canonical forms only for the cells whose bytes differ.
//!
//! The usual key has one row in each source, and is judged here with one split of each row. When a
//! column is ignored, or the columns stand in another order, that goes for equal rows too: no two
//! have the same bytes, although nearly all their cells do.

use super::Status;
use super::pairs::{Difference, insert_in_order};
use super::spellings::Spelling;
use super::verdict::LineVerdict;
use crate::engine::{KeyRows, SourceRow, rows_in_each_source};
use crate::error::Result;
use crate::format::{Cells, Splitter};
use crate::reading::{Kind, ValueCells};
use crate::schema::{PairedColumn, Schema, Scratch, Side};
use crate::value::{canonical_cents, is_iso_day};

/// A column's cell in the first source and in another, where the same bytes mean the same value.
#[derive(Clone, Copy)]
struct CellsReadAlike {
    ours: usize,
    theirs: usize,
    /// Some cells declare their own notations, so the bytes do not always say it all.
    has_types: bool,
}

impl CellsReadAlike {
    fn of(column: &PairedColumn, source: usize) -> Option<CellsReadAlike> {
        let ValueCells::Cell(ours) = column.value_cells(0)? else {
            return None;
        };
        let ValueCells::Cell(theirs) = column.value_cells(source)? else {
            return None;
        };
        // The currency may stand in another cell, and then the amount's bytes do not say it all.
        let is_alike = column.has_same_reading(source) && !column.compares_currency;
        let has_types = !column.reads_alike(source);
        is_alike.then_some(CellsReadAlike {
            ours,
            theirs,
            has_types,
        })
    }

    #[inline(always)]
    fn are_written_alike(self, ours: &Cells, theirs: &Cells) -> bool {
        let cell = ours.raw(self.ours);
        ours.is_same(self.ours, theirs, self.theirs)
            && (!self.has_types
                || ours.cell_type(self.ours) == theirs.cell_type(self.theirs)
                || canonical_cents(cell).is_some()
                || is_iso_day(cell))
    }
}

pub struct RowEquality<'a> {
    /// Equal rows are likely to differ in their bytes, so that the engine's shortcut misses them.
    is_worth_trying: bool,
    our_splitter: Splitter,
    their_splitter: Splitter,
    pub cells: CellComparer<'a>,
}

/// Compares the cells of split rows, and keeps what they have shown.
pub struct CellComparer<'a> {
    schema: &'a Schema,
    /// For each source, an entry for each compared column.
    cells_read_alike: Vec<Vec<Option<CellsReadAlike>>>,
    /// The compared columns whose cells may show that the start of a file has misled.
    surprising_columns: Vec<&'a PairedColumn>,
    /// The columns of the key that are compared by value.
    key_values: Vec<usize>,
    our_form: Vec<u8>,
    their_form: Vec<u8>,
    scratch: Scratch,
    pub verdict: LineVerdict,
    /// Two spellings in one notation have been taken for one value.
    pub equated_spellings: bool,
    /// The columns in which the last key's rows are equal only by value, in order.
    pub equal_by_value: Vec<usize>,
    /// The most cells that a row has had beyond its source's columns.
    pub overflow: usize,
}

impl<'a> RowEquality<'a> {
    pub fn new(schema: &'a Schema) -> RowEquality<'a> {
        let mut cells_read_alike = Vec::new();
        for source in 0..schema.sides.len() {
            let columns = schema.compared.iter().map(|at| &schema.columns[*at]);
            let cells = columns.map(|column| CellsReadAlike::of(column, source));
            cells_read_alike.push(cells.collect());
        }

        // Two spellings of another kind of key are noticed only when the rows are cancelled.
        let has_text_key = schema
            .key
            .iter()
            .all(|at| schema.columns[*at].kind == Kind::Text);
        let compared = schema.compared.iter().map(|at| &schema.columns[*at]);
        let key = schema.key.iter().copied();
        RowEquality {
            is_worth_trying: !schema.reads_alike()
                || (schema.ignored_columns().next().is_some() && has_text_key),
            our_splitter: Splitter::default(),
            their_splitter: Splitter::default(),
            cells: CellComparer {
                schema,
                cells_read_alike,
                surprising_columns: compared.filter(|column| column.may_surprise()).collect(),
                key_values: key
                    .filter(|at| schema.columns[*at].kind != Kind::Text)
                    .collect(),
                our_form: Vec::new(),
                their_form: Vec::new(),
                scratch: Scratch::default(),
                verdict: LineVerdict::default(),
                equated_spellings: false,
                equal_by_value: Vec::new(),
                overflow: 0,
            },
        }
    }

    /// Returns true if every source has equal rows in the same order, which is the usual case.
    ///
    /// False leaves the question open.
    #[inline]
    pub fn agree_in_order(&mut self, rows: &KeyRows) -> Result<bool> {
        if !self.is_worth_trying {
            return Ok(false);
        }
        let Some(all) = rows.as_slice() else {
            return Ok(false);
        };
        let Some(count) = rows_in_each_source(all, rows.sources()) else {
            return Ok(false);
        };
        self.cells.start_key();
        let sides = &self.cells.schema.sides;
        let (first, others) = all.split_at(count);
        for (ours, theirs) in first.iter().cycle().zip(others) {
            let our_cells = self.our_splitter.split(ours.bytes, sides[0].row_format);
            let their_cells = self
                .their_splitter
                .split(theirs.bytes, sides[theirs.source].row_format);
            self.cells
                .compare(0, &our_cells, theirs.source, &their_cells)?;
            if !self.cells.verdict.changed.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Compares a key's rows, of which no source has several, and returns their status.
    #[inline]
    pub fn judge_line(&mut self, line: &[SourceRow], reports_equal: bool) -> Result<Status> {
        let cells = &mut self.cells;
        let sides = &cells.schema.sides;
        cells.start_key();
        let first = line[0];
        let ours = self
            .our_splitter
            .split(first.bytes, sides[first.source].row_format);
        let is_complete = line.len() == sides.len();
        let mut is_equal = is_complete;
        for other in &line[1..] {
            let theirs = self
                .their_splitter
                .split(other.bytes, sides[other.source].row_format);
            cells.compare(first.source, &ours, other.source, &theirs)?;
            is_equal &= cells.verdict.changed.is_empty();
            // A later row may yet have this one reported.
            if !is_equal || reports_equal || line.len() > 2 {
                cells.check(other.source, &theirs)?;
            }
        }
        if !is_equal || reports_equal {
            cells.check(first.source, &ours)?;
        }

        if is_equal {
            if !self.is_worth_trying && !cells.equated_spellings {
                cells.equated_spellings = line[1..].iter().any(|row| row.bytes != first.bytes);
            }
            return Ok(Status::Equal);
        }
        let changed = &cells.verdict.changed;
        cells
            .equal_by_value
            .retain(|column| is_complete && !changed.contains(column));
        Ok(cells.verdict.status(first.source, line.len(), cells.schema))
    }
}

impl CellComparer<'_> {
    #[inline]
    fn start_key(&mut self) {
        self.verdict.start_line();
        self.equal_by_value.clear();
    }

    /// Adds the differences between a row and one of a later source to the verdict.
    #[inline]
    fn compare(
        &mut self,
        our_source: usize,
        ours: &Cells,
        source: usize,
        theirs: &Cells,
    ) -> Result<()> {
        let schema = self.schema;
        for (position, at) in schema.compared.iter().enumerate() {
            let alike = self.cells_read_alike[source][position].filter(|_| our_source == 0);
            if let Some(alike) = alike
                && alike.are_written_alike(ours, theirs)
            {
                continue;
            }
            let column = &schema.columns[*at];
            self.our_form.clear();
            self.their_form.clear();
            column.write(our_source, ours, &mut self.our_form, &mut self.scratch)?;
            column.write(source, theirs, &mut self.their_form, &mut self.scratch)?;
            if self.forms_differ(*at) {
                continue;
            }
            self.equated_spellings |=
                alike.is_some_and(|alike| !alike.has_types) && column.kind == Kind::Amount;
            if is_respelled(column, ours, source, theirs) {
                insert_in_order(&mut self.equal_by_value, *at);
            }
        }
        for at in &self.key_values {
            if is_respelled(&schema.columns[*at], ours, source, theirs) {
                insert_in_order(&mut self.equal_by_value, *at);
            }
        }
        if ours.count() > schema.sides[our_source].width
            || theirs.count() > schema.sides[source].width
        {
            self.our_form.clear();
            self.their_form.clear();
            schema.write_extra_cells(our_source, ours, &mut self.our_form);
            schema.write_extra_cells(source, theirs, &mut self.their_form);
            self.forms_differ(schema.columns.len());
        }
        Ok(())
    }

    /// Adds the two forms to the verdict if they differ, and returns whether they do.
    #[inline]
    fn forms_differ(&mut self, column: usize) -> bool {
        let (ours, theirs) = (&self.our_form, &self.their_form);
        if ours != theirs {
            self.verdict.add(
                Difference {
                    column,
                    ours,
                    theirs,
                },
                self.schema,
            );
        }
        ours != theirs
    }

    /// Reads the values of a row that is reported, which fails if one of them is a surprise.
    #[inline]
    fn check(&mut self, source: usize, cells: &Cells) -> Result<()> {
        self.overflow = self
            .overflow
            .max(extra_cells(cells, &self.schema.sides[source]));
        for column in &self.surprising_columns {
            self.our_form.clear();
            column.write(source, cells, &mut self.our_form, &mut self.scratch)?;
        }
        Ok(())
    }
}

/// Returns whether the first source and `source` write a column's amount or date differently.
#[inline]
fn is_respelled(column: &PairedColumn, ours: &Cells, source: usize, theirs: &Cells) -> bool {
    column.kind != Kind::Text
        && Spelling::of(column, 0, ours) != Spelling::of(column, source, theirs)
}

/// Returns how many cells a row has beyond its source's columns, up to the last that is not blank.
#[inline]
pub fn extra_cells(cells: &Cells, side: &Side) -> usize {
    if cells.count() <= side.width {
        return 0;
    }
    cells.used().saturating_sub(side.width)
}
