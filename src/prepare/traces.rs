//! Works out what a pass leaves behind: its counts, the origins of its columns, and what has become
//! of the table's amount and balances.

use super::plan::{BoundStep, Plan};
use super::runner::Fate;
use crate::error::Result;
use crate::format::Cells;
use crate::reading::{Step, ValueCells};
use crate::table::{AmountCell, Balances, Field, Product, Reach, StepSummary, Traces};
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
    if let Some((_, product)) = &mut traces.half_multiplied
        && summaries.iter().any(|summary| summary.dropped_rows > 0)
    {
        product.balances = Balances::default();
    }
    traces.figures.steps.extend(summaries);

    let mut amount = table.signed_amount();
    for step in &plan.steps {
        let Some(target) = step.target else {
            continue;
        };
        note_origin(step, target, plan, &mut traces);
        if let Some(cells) = &mut amount {
            *cells = follow_amount(step, plan.written_position(target), *cells, &mut traces)?;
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

/// Follows a table's amount through a step that writes to `target`, and returns where it is then.
fn follow_amount(
    step: &BoundStep,
    target: usize,
    amount: ValueCells,
    traces: &mut Traces,
) -> Result<ValueCells> {
    let reads = |column: usize| step.columns.contains(&column);
    let new_amount = match step.step {
        Step::Multiply { by, .. } => {
            let product = Product {
                column: step.columns[0],
                target,
                factor: *by,
                balances: traces.balances,
            };
            follow_product(product, amount, traces)?
        }
        Step::Add { .. } if amount.amount_columns().all(reads) => {
            traces.balances = Balances::default();
            Some(match amount {
                ValueCells::Directed { .. } => amount.with_amounts_in(|_| target),
                _ => ValueCells::Cell(target),
            })
        }
        _ => None,
    };
    if new_amount.is_none() && amount.contains(target) {
        traces.balances = Balances::default();
    }
    traces.signed_amount = new_amount.or(traces.signed_amount);
    Ok(new_amount.unwrap_or(amount))
}

/// Returns the new amount once each column of the old one has been multiplied. The balances are
/// then multiplied too, since a file has one unit for both.
fn follow_product(
    product: Product,
    amount: ValueCells,
    traces: &mut Traces,
) -> Result<Option<ValueCells>> {
    let (amount, earlier) = match traces.half_multiplied {
        Some((amount, earlier)) if earlier.column != product.column => (amount, earlier),
        _ => (amount, product),
    };
    if amount
        .amount_columns()
        .all(|column| column != product.column)
    {
        return Ok(None);
    }
    if amount
        .amount_columns()
        .any(|column| column != product.column && column != earlier.column)
    {
        traces.half_multiplied = Some((amount, product));
        return Ok(None);
    }
    traces.half_multiplied = None;
    let times = |balance: Option<Amount>| {
        balance
            .map(|balance| balance.times(product.factor))
            .transpose()
    };
    traces.balances = if earlier.factor == product.factor {
        Balances {
            opening: times(earlier.balances.opening)?,
            closing: times(earlier.balances.closing)?,
            ..earlier.balances
        }
    } else {
        Balances::default()
    };
    let moved = |column| {
        if column == product.column {
            product.target
        } else {
            earlier.target
        }
    };
    Ok(Some(amount.with_amounts_in(moved)))
}
