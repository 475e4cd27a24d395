//! Works out what a pass leaves behind: its counts, the origins of its columns, and what has become
//! of the table's amount and balances.

use super::plan::{Action, BoundStep, Plan};
use super::runner::Fate;
use crate::error::Result;
use crate::format::Cells;
use crate::reading::{Step, ValueCells};
use crate::table::{AmountCell, Balances, Field, Reach, StepSummary, Traces};
use crate::value::Amount;

/// What the rows that a pass drops do to the balances.
pub struct CutOff {
    /// It is `None` if there are no balances to carry to the ends of the period.
    amounts: Option<Field>,
    before: Amount,
    after: Amount,
    /// Some dropped row lies within the period, or has no amount that can be read.
    has_hole: bool,
}

impl CutOff {
    pub fn new(plan: &Plan) -> CutOff {
        let table = plan.input.table;
        let cells = table
            .signed_amount()
            .filter(|_| table.balances != Balances::default());
        CutOff {
            amounts: cells.map(|cells| table.settled_amounts(cells)),
            before: Amount::ZERO,
            after: Amount::ZERO,
            has_hole: false,
        }
    }

    #[inline]
    pub fn add(&mut self, cells: &Cells, fate: Fate) -> Result<()> {
        let Some(amounts) = &self.amounts else {
            self.has_hole = true;
            return Ok(());
        };
        match (amounts.read_amount(cells)?, fate) {
            (AmountCell::Blank, _) => {}
            (AmountCell::Amount(money), Fate::Before) => {
                self.before = self.before.plus(money.amount)?
            }
            (AmountCell::Amount(money), Fate::After) => {
                self.after = self.after.plus(money.amount)?
            }
            _ => self.has_hole = true,
        }
        Ok(())
    }

    /// Moves balances past the rows that were cut off, or forgets them if that cannot be done.
    fn carry(&self, balances: Balances) -> Result<Balances> {
        let has_moved = !self.before.is_zero() || !self.after.is_zero();
        if self.has_hole || (has_moved && !balances.has_known_direction) {
            return Ok(Balances::default());
        }
        let change = |amount: Amount| if balances.is_debt { -amount } else { amount };
        Ok(Balances {
            opening: balances
                .opening
                .map(|opening| opening.plus(change(self.before)))
                .transpose()?,
            closing: balances
                .closing
                .map(|closing| closing.minus(change(self.after)))
                .transpose()?,
            ..balances
        })
    }
}

/// Adds a plan's traces to those of the passes before it. `workers` has what each has counted.
pub fn traces_after(plan: &Plan, workers: Vec<(Vec<StepSummary>, CutOff)>) -> Result<Traces> {
    let table = plan.input.table;
    let mut traces = table.traces().cloned().unwrap_or_default();
    traces.balances = table.balances;
    let mut summaries: Vec<_> = plan
        .steps
        .iter()
        .map(|step| StepSummary::new(step.step))
        .collect();
    for (counted, cut_off) in workers {
        traces.balances = cut_off.carry(traces.balances)?;
        for (summary, own) in summaries.iter_mut().zip(counted) {
            summary.merge(own);
        }
    }
    for summary in summaries.iter().filter(|summary| summary.step.is_filter()) {
        *traces.figures.dropped_rows.get_or_insert(0) += summary.dropped_rows;
    }
    traces.figures.steps.extend(summaries);

    let mut amount = table.signed_amount();
    for step in &plan.steps {
        let Some(target) = step.target else {
            continue;
        };
        note_origin(step, target, plan, &mut traces);
        if let Some(cells) = new_amount(step, plan.written_position(target), amount) {
            traces.signed_amount = Some(cells);
            amount = Some(cells);
        }
        if amount.is_some_and(|cells| cells.contains(plan.written_position(target))) {
            traces.balances = Balances::default();
        }
    }
    // The rows further down may move them.
    if plan.input.reach == Reach::Start && !table.as_read().is_fully_examined {
        traces.balances = Balances::default();
    }
    Ok(traces)
}

fn note_origin(step: &BoundStep, target: usize, plan: &Plan, traces: &mut Traces) {
    let origin = match step.columns[..] {
        [column] => {
            let name = &plan.names[column];
            traces
                .origins
                .get(name)
                .cloned()
                .unwrap_or(Some(name.clone()))
        }
        _ => None,
    };
    traces.origins.insert(plan.names[target].clone(), origin);
    for column in &step.columns {
        traces.used_up.insert(plan.names[*column].clone());
    }
    traces.used_up.remove(&plan.names[target]);
}

/// Returns where a row has its amount after a step, if that step has worked it out from the old
/// one.
fn new_amount(step: &BoundStep, target: usize, old: Option<ValueCells>) -> Option<ValueCells> {
    let (Action::Sum { .. }, Some(old)) = (&step.action, old) else {
        return None;
    };
    let reads = |column: usize| step.columns.contains(&column);
    match old {
        ValueCells::Directed { amount, direction }
            if reads(amount) && matches!(step.step, Step::Multiply { .. }) =>
        {
            Some(ValueCells::Directed {
                amount: target,
                direction,
            })
        }
        _ => old.columns().all(reads).then_some(ValueCells::Cell(target)),
    }
}
