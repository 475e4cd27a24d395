//! Takes a table's rows through the steps of one plan, on all workers.

use std::ops::Range;

use parking_lot::Mutex;

use super::plan::Plan;
use super::row::{Changes, WorkRow};
use super::runner::{Above, Fate, Runner};
use super::traces::{CutOff, traces_after};
use crate::error::{LineFault, Result};
use crate::format::{Block, PieceWriter, TypedLines};
use crate::table::{Batch, Places, PreparedRows, Reach, Scan};
use crate::workers::WorkerPool;

struct Pass<'a> {
    plan: &'a Plan<'a>,
    places: Places,
    runs: Vec<Range<usize>>,
    kept: PieceWriter<'a>,
    dropped: PieceWriter<'a>,
    /// What stands above the next block. Whoever holds it is the one to read that block.
    above: Mutex<Vec<Above>>,
    pool: &'a WorkerPool,
}

/// One worker's buffers and counts.
struct Worker<'a> {
    runner: Runner<'a>,
    cut_off: CutOff,
    changes: Changes,
    kept: TypedLines,
    dropped: TypedLines,
}

pub fn run(plan: &Plan, pool: &WorkerPool) -> Result<PreparedRows> {
    let table = plan.input.table;
    let pass = Pass {
        plan,
        places: table.places(),
        runs: plan.written_runs(),
        kept: PieceWriter::new(pool),
        dropped: PieceWriter::new(pool),
        above: Mutex::new(vec![Above::default(); plan.steps.len()]),
        pool,
    };
    let scan = match plan.input.reach {
        Reach::Start if table.traces().is_none() => table.scan_start(pool)?,
        _ => table.scan(pool)?,
    };
    pool.control.begin("Preparing", table.bytes(), 0.0..1.0);
    let workers = if plan.input.reach == Reach::Start {
        vec![pass.work(&scan, Fate::Kept)?]
    } else {
        pool.each(|_| pass.work(&scan, Fate::Kept))?
    };
    if let Some(dropped_before) = table.dropped_rows(pool)? {
        let scan = dropped_before.scan_quietly(pool)?;
        pool.each(|_| pass.work(&scan, Fate::Dropped).map(drop))?;
    }

    let counts = workers
        .into_iter()
        .map(|worker| (worker.runner.summaries, worker.cut_off));
    let mut traces = traces_after(plan, counts.collect())?;
    if traces.figures.dropped_rows.is_some() {
        traces.dropped = Some(pass.dropped.finish(&table.source.path)?);
    }
    Ok(PreparedRows {
        rows: pass.kept.finish(&table.source.path)?,
        column_names: plan
            .written_order()
            .iter()
            .map(|column| plan.names[*column].clone())
            .collect(),
        read: scan.summary(),
        traces,
    })
}

impl Pass<'_> {
    /// `fate` is what earlier passes have made of these rows.
    fn work(&self, scan: &Scan, fate: Fate) -> Result<Worker<'_>> {
        let plan = self.plan;
        let mut worker = Worker {
            runner: Runner::new(plan, &self.places, self.pool.record_limit()),
            cut_off: CutOff::new(plan),
            changes: Changes::default(),
            kept: TypedLines::default(),
            dropped: TypedLines::default(),
        };
        let ends_with_start = plan.input.reach == Reach::Start && scan.table().traces().is_none();
        let mut block = Block::default();
        loop {
            self.pool.check()?;
            let above = plan.looks_above().then(|| self.above.lock());
            let Some(batch) = scan.next_batch(&mut block)? else {
                return Ok(worker);
            };
            if let Some(mut above) = above {
                worker.runner.above.clone_from(&above);
                Above::pass(&mut above, plan, &batch)?;
            }
            self.take_batch(&batch, fate, &mut worker)?;
            let order = (0, batch.block().sequence);
            self.kept.write(order, &mut worker.kept)?;
            self.dropped.write(order, &mut worker.dropped)?;
            if ends_with_start {
                return Ok(worker);
            }
        }
    }

    fn take_batch(&self, batch: &Batch, fate: Fate, worker: &mut Worker) -> Result<()> {
        let block = batch.block();
        let width = self.plan.input.table.columns.len();
        let most_waiting_bytes = 4 * self.pool.block_bytes();
        let mut next_line = if block.sequence == 0 {
            1
        } else {
            block.first_line
        };
        for row in batch.rows() {
            // The cells after a delimiter that lacks its quotes stand under the wrong names.
            if row.cells.count() > width && row.cells.used() > width {
                return Err(self.places.fault_in_row(
                    &row.cells,
                    row.line,
                    LineFault::TooManyCells,
                ));
            }
            let mut work = WorkRow::new(&row.cells, row.line, width, &mut worker.changes);
            match worker.runner.run(&mut work, fate)? {
                Fate::Kept => {
                    (next_line..row.line).for_each(|_| worker.kept.push_gap());
                    next_line = row.line + 1;
                    work.write(&self.runs, &mut worker.kept);
                }
                fate => {
                    worker.cut_off.add(&row.cells, fate)?;
                    work.write(&self.runs, &mut worker.dropped);
                }
            }
            // Steps can make rows far longer, so a batch need not fit in memory.
            if worker.kept.bytes().len() + worker.dropped.bytes().len() > most_waiting_bytes {
                self.kept.write((0, block.sequence), &mut worker.kept)?;
                self.dropped
                    .write((0, block.sequence), &mut worker.dropped)?;
            }
        }
        if fate == Fate::Kept {
            (next_line..block.end_line()).for_each(|_| worker.kept.push_gap());
        }
        Ok(())
    }
}
