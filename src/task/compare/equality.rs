//! Compares rows cell by cell, building canonical forms only for the cells whose bytes differ.
//!
//! When a column is ignored, or the columns stand in another order, no two rows have the same
//! bytes, although nearly all their cells do.

use super::pairs::insert_in_order;
use super::spellings::Spelling;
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

    #[inline]
    fn are_written_alike(self, ours: &Cells, theirs: &Cells) -> bool {
        let cell = ours.get(self.ours);
        cell == theirs.get(self.theirs)
            && (!self.has_types
                || ours.cell_type(self.ours) == theirs.cell_type(self.theirs)
                || canonical_cents(&cell).is_some()
                || is_iso_day(&cell))
    }
}

pub struct RowEquality<'a> {
    schema: &'a Schema,
    /// Equal rows are likely to differ in their bytes, so that the engine's shortcut misses them.
    is_worth_trying: bool,
    /// For each source, an entry for each compared column.
    cells_read_alike: Vec<Vec<Option<CellsReadAlike>>>,
    our_splitter: Splitter,
    their_splitter: Splitter,
    our_form: Vec<u8>,
    their_form: Vec<u8>,
    scratch: Scratch,
    /// Two spellings in one notation have been taken for one value.
    pub equated_spellings: bool,
    /// The columns in which the last key's rows are equal only by value, in order.
    pub equal_by_value: Vec<usize>,
}

impl<'a> RowEquality<'a> {
    pub fn new(schema: &'a Schema) -> RowEquality<'a> {
        let mut cells_read_alike = Vec::new();
        for source in 0..schema.sides.len() {
            let columns = schema.compared.iter().map(|at| &schema.columns[*at]);
            let cells = columns.map(|column| CellsReadAlike::of(column, source));
            cells_read_alike.push(cells.collect());
        }
        let ignores_columns = schema.key.len() + schema.compared.len() < schema.shown.len();
        // Two spellings of another kind of key are noticed only when the rows are cancelled.
        let has_text_key = schema
            .key
            .iter()
            .all(|at| schema.columns[*at].kind == Kind::Text);
        RowEquality {
            schema,
            is_worth_trying: !schema.reads_alike() || (ignores_columns && has_text_key),
            cells_read_alike,
            our_splitter: Splitter::default(),
            their_splitter: Splitter::default(),
            our_form: Vec::new(),
            their_form: Vec::new(),
            scratch: Scratch::default(),
            equated_spellings: false,
            equal_by_value: Vec::new(),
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
        self.equal_by_value.clear();
        let (first, others) = all.split_at(count);
        for (ours, theirs) in first.iter().cycle().zip(others) {
            if !self.are_equal(ours, theirs)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Compares a row of the first source with one of another.
    fn are_equal(&mut self, ours: &SourceRow, theirs: &SourceRow) -> Result<bool> {
        let schema = self.schema;
        let source = theirs.source;
        let our_side = &schema.sides[0];
        let their_side = &schema.sides[source];
        let our_cells = self.our_splitter.split(ours.bytes, our_side.row_format);
        let their_cells = self
            .their_splitter
            .split(theirs.bytes, their_side.row_format);
        if extra_cells(&our_cells, our_side) > 0 || extra_cells(&their_cells, their_side) > 0 {
            return Ok(false);
        }
        for (at, alike) in schema.compared.iter().zip(&self.cells_read_alike[source]) {
            if alike.is_some_and(|alike| alike.are_written_alike(&our_cells, &their_cells)) {
                continue;
            }
            let column = &schema.columns[*at];
            let scratch = &mut self.scratch;
            self.our_form.clear();
            self.their_form.clear();
            column.write(0, &our_cells, &mut self.our_form, scratch)?;
            column.write(source, &their_cells, &mut self.their_form, scratch)?;
            if self.our_form != self.their_form {
                return Ok(false);
            }
            self.equated_spellings |=
                alike.is_some_and(|alike| !alike.has_types) && column.kind == Kind::Amount;
            if is_respelled(column, &our_cells, source, &their_cells) {
                insert_in_order(&mut self.equal_by_value, *at);
            }
        }
        for at in &schema.key {
            if is_respelled(&schema.columns[*at], &our_cells, source, &their_cells) {
                insert_in_order(&mut self.equal_by_value, *at);
            }
        }
        Ok(true)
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
