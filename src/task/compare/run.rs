//! Runs a comparison, again if the whole of a file reads otherwise than its start.

use std::sync::Arc;

use super::judge::{Comparer, Counts};
use super::{Compare, CompareSummary, Comparison, roll_forward};
use crate::engine::{self, Store};
use crate::error::{Error, Result};
use crate::schema::{self, Request, Schema};
use crate::table::{SourceSummary, Table, with_rereading};
use crate::workers::WorkerPool;

/// `context` keeps the rows that cancel within a key that differs, for the window to show.
pub(crate) fn compare(
    tables: &mut [Table],
    request: &Request,
    options: &Compare,
    context: bool,
    pool: &WorkerPool,
) -> Result<Comparison> {
    let run_once = |tables: &[Table]| {
        run(
            tables,
            Schema::new(tables, request)?,
            options,
            context,
            pool,
        )
    };
    let mut comparison = with_rereading(tables, pool, run_once)?;

    // What rests on the start of a file is checked against all of it, but only if it has mattered.
    let is_provisional = tables.iter().any(|table| !table.is_fully_examined);
    if is_provisional && (comparison.counts.leaned_on_sample || !comparison.trials().is_empty()) {
        for table in tables.iter_mut() {
            table.examine_all_rows(pool)?;
        }
        let schema = Schema::new(tables, request)?;
        if schema.means_the_same(&comparison.schema) {
            comparison.schema = schema;
        } else {
            comparison = run(tables, schema, options, context, pool)?;
        }
    }
    comparison.trials().run(&comparison, |schema| {
        run(tables, schema, options, false, pool)
    })?;
    comparison.schema.stop_checking();
    if let Some(remainder) = &comparison.summary.unexplained
        && !remainder.is_zero()
    {
        return Err(Error::Unexplained(remainder.clone()));
    }
    if let Some(sum) = comparison.schema.sum {
        let fields = &comparison.schema.columns[sum].fields;
        for (source, summary) in comparison.summary.sources.iter_mut().enumerate() {
            if let Some(field) = &fields[source] {
                summary.prepared.dropped_sum = tables[source].dropped_total(field, pool)?;
            }
        }
    }
    if options.rolls_forward() {
        comparison.summary.note_reversed_movements()?;
    } else {
        comparison.summary.compare_balances(tables);
    }
    Ok(comparison)
}

fn run(
    tables: &[Table],
    schema: Schema,
    options: &Compare,
    context: bool,
    pool: &WorkerPool,
) -> Result<Comparison> {
    let pass = if options.rolls_forward() {
        roll_forward::pass(tables, &schema, options, pool)?
    } else {
        compare_rows(tables, &schema, options, context, pool)?
    };
    Ok(Comparison {
        store: Arc::new(pass.store),
        summary: CompareSummary::new(&schema, options, pass.sources, &pass.counts)?,
        options: options.clone(),
        reports_equal_keys: options.all,
        overflow: pass.counts.overflow,
        counts: pass.counts,
        fingerprints: Default::default(),
        schema,
    })
}

/// What comes of judging every key once.
pub(super) struct Pass {
    pub store: Store,
    pub sources: Vec<SourceSummary>,
    pub counts: Counts,
}

fn compare_rows(
    tables: &[Table],
    schema: &Schema,
    options: &Compare,
    context: bool,
    pool: &WorkerPool,
) -> Result<Pass> {
    let spare = engine::SpillFile::new(pool);
    let done = engine::correlate(
        || schema::feeds(tables, schema, pool),
        || Comparer::new(schema, options, context, &spare, pool),
        pool,
    )?;
    let counts = done
        .judges
        .into_iter()
        .try_fold(Counts::new(schema), |all, judge| all.merged(judge.counts))?;
    let feeds = done.feeds.into_iter();
    Ok(Pass {
        store: done.store,
        sources: feeds.map(schema::TableFeed::finish).collect(),
        counts,
    })
}
