//! Binds steps to the columns of a table, as many as one pass can carry out.
//!
//! A step that reads values needs to know its column's notation, which only a table can show. So a
//! pass ends before such a step if an earlier one has changed that column, and the next pass starts
//! from the table that it has left.

use std::ops::Range;

use super::filter::{Period, Test, reads_values};
use super::sum::Term;
use super::text::TextEdit;
use super::translation::Translation;
use super::{Input, Manner, OwnCells, Refusal, prepared_name};
use crate::error::{Error, Result, StepFault};
use crate::format::MOST_COLUMNS;
use crate::reading::{Kind, Step};
use crate::table::Table;
use crate::value::text::fold_name;
use crate::value::{Amount, Currency};
use crate::workers::WorkerPool;

pub enum Action {
    Filter {
        test: Box<Test>,
        keeps: bool,
    },
    Period {
        period: Box<Period>,
        keeps: bool,
    },
    FillDown {
        column: usize,
    },
    Edit {
        column: usize,
        edit: TextEdit,
    },
    Join {
        with: String,
    },
    /// Adds up some amounts, each with its factor.
    Sum {
        terms: Vec<Term>,
    },
}

pub struct BoundStep<'s> {
    pub step: &'s Step,
    /// Its position among the source's steps, from 0.
    pub position: usize,
    pub action: Action,
    /// The columns that it reads.
    pub columns: Vec<usize>,
    /// The column that it writes. A filter has none.
    pub target: Option<usize>,
}

/// Columns go by their positions in the table, and new ones are counted on from its last.
pub struct Plan<'s> {
    pub(super) input: Input<'s>,
    pub steps: Vec<BoundStep<'s>>,
    pub names: Vec<String>,
    own_cells: OwnCells,
    /// What is left of the memory for tables to translate by.
    room_for_codes: usize,
}

impl<'s> Plan<'s> {
    /// Takes the steps from `first` on, for as long as they fit one pass. That is at least one.
    pub fn new(
        table: &'s Table,
        steps: &'s [Step],
        first: usize,
        manner: Manner,
        pool: &WorkerPool,
    ) -> Result<Plan<'s>> {
        let mut plan = Plan {
            input: Input {
                table,
                reach: manner.reach,
            },
            steps: Vec::new(),
            names: table.column_names(),
            own_cells: manner.own_cells,
            room_for_codes: pool.shares().translations(),
        };
        for (position, step) in steps.iter().enumerate().skip(first) {
            let refuse = |fault| Error::step(&table.name, position, fault);
            let columns = step
                .columns()
                .into_iter()
                .map(|name| plan.require(name, &refuse));
            let columns = columns.collect::<Result<Vec<_>>>()?;
            if !plan.steps.is_empty() && !plan.has_room_for(step, &columns) {
                break;
            }
            let action = plan.action_of(step, &columns, &refuse, pool)?;
            let target = match action {
                Action::Filter { .. } | Action::Period { .. } => None,
                _ => Some(plan.target_of(step, columns[0], &refuse)?),
            };
            plan.steps.push(BoundStep {
                step,
                position,
                action,
                columns,
                target,
            });
        }
        Ok(plan)
    }

    /// Returns whether some step needs to know of the rows above.
    pub fn looks_above(&self) -> bool {
        let mut actions = self.steps.iter().map(|step| &step.action);
        actions.any(|action| matches!(action, Action::FillDown { .. } | Action::Period { .. }))
    }

    /// Lists the columns as they are written. Those that say where a row is from stay the last.
    pub fn written_order(&self) -> Vec<usize> {
        let table = self.input.table;
        let (own, width) = (table.own_columns(), table.columns.len());
        (0..own)
            .chain(width..self.names.len())
            .chain(own..width)
            .collect()
    }

    /// Lists the same in runs: each column that is written, and the stretches between those.
    pub fn written_runs(&self) -> Vec<Range<usize>> {
        let order = self.written_order();
        let runs = order.chunk_by(|a, b| a + 1 == *b && !self.writes(*a) && !self.writes(*b));
        runs.map(|run| run[0]..run[0] + run.len()).collect()
    }

    pub fn written_position(&self, column: usize) -> usize {
        let position = self
            .written_order()
            .iter()
            .position(|written| *written == column);
        position.expect("every column is written")
    }

    fn writes(&self, column: usize) -> bool {
        self.steps.iter().any(|step| step.target == Some(column))
    }

    fn has_room_for(&self, step: &Step, columns: &[usize]) -> bool {
        let reads_change = columns.iter().any(|column| self.writes(*column));
        match step {
            Step::KeepRows(filter) | Step::DropRows(filter) if filter.column.is_none() => {
                self.steps.iter().all(|step| step.target.is_none())
            }
            Step::KeepRows(filter) | Step::DropRows(filter) => {
                !(reads_change && reads_values(filter))
            }
            // What stands above a block is known before the block above it has been prepared.
            Step::FillDown { .. } => {
                !reads_change && self.steps.iter().all(|step| step.target.is_some())
            }
            Step::Multiply { .. } | Step::Add { .. } => !reads_change,

            _ => true,
        }
    }

    fn find(&self, name: &str) -> Option<usize> {
        let exact = self.names.iter().position(|own| own == name);
        exact.or_else(|| {
            self.names
                .iter()
                .position(|own| fold_name(own) == fold_name(name))
        })
    }

    /// Returns the column that has taken the changes to this one, or else this one.
    fn latest(&self, column: usize) -> usize {
        match self.own_cells {
            OwnCells::Kept => self
                .find(&prepared_name(&self.names[column]))
                .unwrap_or(column),
            OwnCells::Replaced => column,
        }
    }

    fn require(&self, name: &str, refuse: &Refusal) -> Result<usize> {
        match self.find(name).or(self.input.table.find(name)) {
            Some(column) => Ok(self.latest(column)),
            None if name.is_empty() => Err(refuse(StepFault::NeedsColumn)),
            None => Err(refuse(StepFault::UnknownColumn {
                name: name.to_owned(),
                columns: self.names.clone(),
            })),
        }
    }

    fn target_of(&mut self, step: &Step, own_column: usize, refuse: &Refusal) -> Result<usize> {
        let column = match step.target() {
            None => own_column,
            Some(name) => match self.find(name) {
                Some(column) => self.latest(column),
                None => return self.add_column(name.trim().to_owned(), refuse),
            },
        };
        let table = self.input.table;
        // A cell that is filled down is spelled as the one above it.
        let is_kept = self.own_cells == OwnCells::Kept
            && column < table.as_read().own_columns()
            && !(column == own_column && matches!(step, Step::FillDown { .. }));
        if is_kept || table.is_origin_column(column) {
            return self.add_column(prepared_name(&self.names[column]), refuse);
        }
        Ok(column)
    }

    fn add_column(&mut self, name: String, refuse: &Refusal) -> Result<usize> {
        if let Some(column) = self.find(&name) {
            return Ok(column);
        }
        if self.names.len() == MOST_COLUMNS {
            return Err(refuse(StepFault::TooManyColumns));
        }
        self.names.push(name);
        Ok(self.names.len() - 1)
    }

    fn action_of(
        &mut self,
        step: &Step,
        columns: &[usize],
        refuse: &Refusal,
        pool: &WorkerPool,
    ) -> Result<Action> {
        let keeps = matches!(step, Step::KeepRows(_));
        let Some(&column) = columns.first() else {
            let (Step::KeepRows(filter) | Step::DropRows(filter)) = step else {
                return Err(refuse(StepFault::NeedsColumn));
            };
            let period = Box::new(Period::new(filter, self.input, refuse)?);
            return Ok(Action::Period { period, keeps });
        };
        let edit = match step {
            Step::KeepRows(filter) | Step::DropRows(filter) => {
                let test = Box::new(Test::new(filter, self.input, column, refuse)?);
                return Ok(Action::Filter { test, keeps });
            }
            Step::FillDown { .. } => return Ok(Action::FillDown { column }),
            Step::Join { with, .. } => return Ok(Action::Join { with: with.clone() }),
            Step::Multiply { by, .. } => return sum_of(step, columns, |_| *by, self.input),
            Step::Add { plus, .. } => {
                let sign = |term| Amount::new(if term < plus.len() { 1 } else { -1 }, 0);
                return sum_of(step, columns, sign, self.input);
            }
            Step::Pad { width, with, .. } => TextEdit::Pad {
                width: (*width).into(),
                with: *with,
            },
            Step::Extract(extract) => TextEdit::extract(extract).map_err(refuse)?,
            Step::Replace {
                text,
                pattern,
                with,
                ..
            } => TextEdit::replace(text.as_deref(), pattern.as_deref(), with).map_err(refuse)?,
            Step::DecodeUrl { .. } => TextEdit::DecodeUrl,
            Step::Translate { table, codes, .. } => {
                let room = self.room_for_codes;
                let translation = match (step.input(), codes.is_empty()) {
                    (Some(_), true) => Translation::read(table, room, pool)?,
                    (None, false) => Translation::of_codes(codes, room, refuse)?,
                    (None, true) => return Err(refuse(StepFault::NeedsTable)),
                    (Some(_), false) => {
                        return Err(refuse(StepFault::NeedsOneOf("table and codes")));
                    }
                };
                self.room_for_codes -= translation.bytes;
                TextEdit::Translate(translation)
            }
        };
        Ok(Action::Edit { column, edit })
    }
}

fn sum_of(
    step: &Step,
    columns: &[usize],
    factor_of: impl Fn(usize) -> Amount,
    input: Input,
) -> Result<Action> {
    let mut terms = Vec::new();
    for (term, column) in columns.iter().enumerate() {
        let mut field = input.field(*column, Kind::Amount)?;
        // A cell gets the currency of its heading only if it leaves that heading behind.
        if step
            .target()
            .is_none_or(|name| Currency::in_name(name).is_some())
        {
            field.currency_in_name = Currency::UNSTATED;
        }
        terms.push(Term::new(field, factor_of(term)));
    }
    Ok(Action::Sum { terms })
}
