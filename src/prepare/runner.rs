//! Takes rows through the steps of a plan.

use std::cmp::Ordering;

use super::plan::{Action, BoundStep, Plan};
use super::row::WorkRow;
use super::text::Edited;
use super::{Wanted, sum};
use crate::error::{Error, LineFault, Result};
use crate::format::{CellType, Row};
use crate::table::{Batch, Places, StepSummary};
use crate::value::Decimal;
use crate::value::words::excerpt;

/// What a step needs to know of the rows above.
#[derive(Clone, Default)]
pub struct Above {
    cell: Option<(CellType, Vec<u8>)>,
    day: Option<i32>,
}

impl Above {
    /// Moves on to the end of a batch, for each step of a plan.
    pub fn pass(all: &mut [Above], plan: &Plan, batch: &Batch) -> Result<()> {
        for (above, step) in all.iter_mut().zip(&plan.steps) {
            match &step.action {
                Action::FillDown { column } => {
                    let is_filled = |row: &Row| !row.cells.value(*column).is_empty();
                    if let Some(Row { cells, .. }) = batch.rows().filter(is_filled).last() {
                        above.cell =
                            Some((cells.cell_type(*column), cells.value(*column).into_owned()));
                    }
                }
                Action::Period { period, .. } => {
                    let column = period.date.value_cells.first();
                    let has_digit =
                        |row: &Row| row.cells.raw(column).iter().any(u8::is_ascii_digit);
                    if let Some(row) = batch.rows().filter(has_digit).last() {
                        above.day = period.date.moment(&row.cells)?.map(|moment| moment.day());
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// What becomes of a row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fate {
    Kept,
    /// It was booked before the period that is kept, or after it.
    Before,
    After,
    Dropped,
}

pub struct Runner<'a> {
    plan: &'a Plan<'a>,
    places: &'a Places,
    most_cell_bytes: usize,
    /// One for each step.
    pub above: Vec<Above>,
    pub summaries: Vec<StepSummary>,
    text: Vec<u8>,
}

impl<'a> Runner<'a> {
    pub fn new(plan: &'a Plan, places: &'a Places, most_cell_bytes: usize) -> Runner<'a> {
        Runner {
            plan,
            places,
            most_cell_bytes,
            above: vec![Above::default(); plan.steps.len()],
            summaries: plan
                .steps
                .iter()
                .map(|step| StepSummary::new(step.step))
                .collect(),
            text: Vec::new(),
        }
    }

    /// A dropped row goes through the other steps too, as far as it can, so that its amount is
    /// there to be added up. `fate` is what has become of the row so far.
    #[inline]
    pub fn run(&mut self, row: &mut WorkRow, mut fate: Fate) -> Result<Fate> {
        for (position, step) in self.plan.steps.iter().enumerate() {
            self.text.clear();
            match self.take_step(position, step, row, fate == Fate::Kept)? {
                Ok(Fate::Kept) => {}
                Ok(new_fate) if fate == Fate::Kept => {
                    self.summaries[position].dropped_rows += 1;
                    fate = new_fate;
                }
                Err((column, wanted)) if fate == Fate::Kept => {
                    return Err(self.refusal(step, row, column, wanted));
                }
                Err(_) => {
                    if let Some(target) = step.target {
                        row.set(target, CellType::Undeclared, &mut Vec::new());
                    }
                }
                Ok(_) => {}
            }
        }
        Ok(fate)
    }

    /// The inner error names the column whose cell the step cannot take, and what it wants there.
    #[inline]
    fn take_step(
        &mut self,
        position: usize,
        step: &BoundStep,
        row: &mut WorkRow,
        is_kept: bool,
    ) -> Result<Result<Fate, (usize, Wanted)>> {
        let text = &mut self.text;
        let cell_type = match &step.action {
            Action::Filter { test, keeps } => {
                return Ok(match test.passes(row, text)? {
                    Ok(passes) if passes == *keeps => Ok(Fate::Kept),
                    Ok(_) => Ok(Fate::Dropped),
                    Err(wanted) => Err((test.column, wanted)),
                });
            }
            Action::Period { period, keeps } => {
                return Ok(
                    match (period.place_of(row, &mut self.above[position].day)?, keeps) {
                        (None, _) => Err((period.date.value_cells.first(), Wanted::Date)),
                        (Some(Ordering::Less), true) => Ok(Fate::Before),
                        (Some(Ordering::Greater), true) => Ok(Fate::After),
                        (Some(Ordering::Equal), false) => Ok(Fate::Dropped),
                        _ => Ok(Fate::Kept),
                    },
                );
            }
            Action::FillDown { column } => {
                let (cell_type, above) = self.above[position]
                    .cell
                    .get_or_insert((CellType::Undeclared, Vec::new()));
                let cell = row.value(*column);
                if !cell.is_empty() {
                    *cell_type = row.cell_type(*column);
                    cell[..].clone_into(above);
                }
                text.extend_from_slice(above);
                *cell_type
            }
            Action::Edit { column, edit } => {
                let cell = row.value(*column);
                let edited = if cell.is_empty() && edit.passes_blanks() {
                    Edited::Done
                } else {
                    edit.apply(&cell, self.most_cell_bytes, text)
                };
                match edited {
                    Edited::Undecodable => return Ok(Err((*column, Wanted::Url))),
                    Edited::NotFound => {
                        if is_kept {
                            self.summaries[position].miss(&cell);
                        }
                        if step.step.target().is_none()
                            || step.target == Some(*column)
                            || step.step.input().is_some()
                        {
                            text.extend_from_slice(&cell);
                        }
                    }
                    Edited::Done => {}
                }
                // A number that has not changed keeps its declared notation.
                if text[..] == cell[..] {
                    row.cell_type(*column)
                } else {
                    CellType::Undeclared
                }
            }
            Action::Join { with } => {
                let columns = &step.columns;
                for (number, column) in columns.iter().enumerate() {
                    if number > 0 {
                        text.extend_from_slice(with.as_bytes());
                    }
                    text.extend_from_slice(&row.value(*column));
                }
                if text.len() == with.len() * (columns.len() - 1) {
                    text.clear();
                }
                CellType::Undeclared
            }
            Action::Sum { terms } => {
                if let Err(refused) = sum::write(terms, row.read, text)? {
                    return Ok(Err(refused));
                }
                CellType::Amount(Decimal::Point)
            }
        };
        let target = step.target.expect("only filters have no target");
        if text.len() > self.most_cell_bytes {
            return Ok(Err((target, Wanted::ShorterResult)));
        }
        row.set(target, cell_type, text);
        Ok(Ok(Fate::Kept))
    }

    #[cold]
    fn refusal(&self, step: &BoundStep, row: &WorkRow, column: usize, wanted: Wanted) -> Error {
        let fault = LineFault::RefusedByStep {
            step: step.position as u32 + 1,
            column: self.plan.names[column].as_str().into(),
            cell: excerpt(&row.value(column)).into(),
            reason: wanted.reason().into(),
        };
        self.places.fault_in_row(row.read, row.line, fault)
    }
}
