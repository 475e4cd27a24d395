//! Carries out the [`Step`]s of a source, and gives the table that they make of it.
//!
//! The rows go through the steps once, on all workers, into typed rows in the work folder. A task
//! then reads those as it reads any table. So no task knows of steps, and rows that were equal
//! bytes before are only equal if they still are.

mod filter;
#[cfg(test)]
mod model_tests;
mod pass;
mod plan;
mod row;
mod runner;
mod sum;
mod text;
mod traces;
mod translation;

use crate::error::{Error, Question, Result, StepFault};
use crate::reading::{Kind, Step, ValueCells};
use crate::table::{Field, Reach, Table, with_rereading};
use crate::workers::WorkerPool;
use plan::Plan;

/// What a step does to a cell of the file itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum OwnCells {
    Replaced,
    /// The cell stays, and the result goes to the column that [`prepared_name`] names. Later steps
    /// find that column under the old name.
    Kept,
}

/// How a source's steps are carried out.
#[derive(Debug, Clone, Copy)]
pub struct Manner {
    pub reach: Reach,
    pub own_cells: OwnCells,
}

impl Manner {
    pub const WHOLE: Manner = Manner {
        reach: Reach::Whole,
        own_cells: OwnCells::Replaced,
    };
}

/// Returns the name of the column that takes the changes to one whose cells are kept.
pub fn prepared_name(name: &str) -> String {
    format!("{name} (prepared)")
}

/// Returns the table that these steps make of one as it was read.
pub fn apply(mut table: Table, steps: &[Step], manner: Manner, pool: &WorkerPool) -> Result<Table> {
    table.note_inputs_of_steps(&Vec::from_iter(steps.iter().filter_map(Step::input)));
    let _room = pool.large_share_if(steps.iter().any(|step| step.input().is_some()))?;
    let mut done = 0;
    while done < steps.len() {
        let take_steps = |tables: &[Table]| {
            let plan = Plan::new(&tables[0], steps, done, manner, pool)?;
            Ok((plan.steps.len(), pass::run(&plan, pool)?))
        };
        let tables = std::slice::from_mut(&mut table);
        let (count, prepared) = match manner.reach {
            Reach::Start => take_steps(tables)?,
            Reach::Whole => with_rereading(tables, pool, take_steps)?,
        };
        table = table.with_prepared_rows(prepared, pool)?;
        done += count;
    }
    Ok(table)
}

/// Makes the error for the step that is being bound to a table.
type Refusal<'a> = dyn Fn(StepFault) -> Error + 'a;

/// What a step needs a cell to be, and finds that it is not.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Wanted {
    Amount,
    Date,
    Url,
    SameCurrency,
    ShorterResult,
}

impl Wanted {
    fn reason(self) -> &'static str {
        match self {
            Wanted::Amount => "is not an amount",
            Wanted::Date => "is not a date",
            Wanted::Url => "has escapes that are not UTF-8",
            Wanted::SameCurrency => "is in another currency than the rest of its sum",
            Wanted::ShorterResult => "would become too long",
        }
    }
}

/// The table that a pass reads, and how far.
#[derive(Clone, Copy)]
struct Input<'t> {
    table: &'t Table,
    reach: Reach,
}

impl Input<'_> {
    /// Returns how to read a column's values as they are written. What a step makes of a guess
    /// cannot be put to the test afterwards, so a guess is a question.
    fn field(self, column: usize, kind: Kind) -> Result<Field> {
        let table = self.table;
        let mut field = Field::new(table, ValueCells::Cell(column), kind);
        field.flips_sign = false;
        if self.reach == Reach::Start && !table.is_fully_examined {
            field.stop_checking();
            return Ok(field);
        }
        match field.doubt.take() {
            None => Ok(field),
            Some(_) if !table.is_fully_examined => Err(table.needs_all_rows()),
            Some(doubt) if kind == Kind::Date => Err(Question::DateOrder(doubt).into()),
            Some(doubt) => Err(Question::Decimal(doubt).into()),
        }
    }
}
