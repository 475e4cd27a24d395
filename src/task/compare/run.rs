//! Runs a comparison, again if the whole of a file reads otherwise than its start.

use std::sync::Arc;

use super::judge::{Comparer, Counts};
use super::{Compare, CompareSummary, Comparison, doubts};
use crate::engine;
use crate::error::{Error, Restart, Result};
use crate::schema::{self, Request, Schema};
use crate::table::Table;
use crate::workers::WorkerPool;

/// `context` keeps the rows that cancel within a key that differs, for the window to show.
pub(crate) fn compare(
    tables: &mut [Table],
    request: &Request,
    options: &Compare,
    context: bool,
    pool: &WorkerPool,
) -> Result<Comparison> {
    let examine_all_rows = |tables: &mut [Table]| {
        tables
            .iter_mut()
            .try_for_each(|table| table.examine_all_rows(pool))
    };
    loop {
        let provisional = tables.iter().any(|table| !table.complete);
        let run = |schema: Schema| run(tables, schema, options, context, pool);
        let mut comparison = match Schema::new(tables, request).and_then(run) {
            Err(Error::Restart(Restart::Surprise)) if provisional => {
                examine_all_rows(tables)?;
                continue;
            }
            result => result?,
        };
        if provisional && (comparison.counts.leaned_on_sample || doubts::any_matter(&comparison)) {
            examine_all_rows(tables)?;
            let schema = Schema::new(tables, request)?;
            if !schema.means_the_same(&comparison.schema) {
                continue;
            }
            comparison.schema = schema;
        }
        doubts::test(&mut comparison, |schema| {
            self::run(tables, schema, options, false, pool)
        })?;
        return Ok(comparison);
    }
}

fn run(
    tables: &[Table],
    schema: Schema,
    options: &Compare,
    context: bool,
    pool: &WorkerPool,
) -> Result<Comparison> {
    let spare = engine::SpillFile::on_disk(pool);
    let done = engine::correlate(
        || schema::feeds(tables, &schema, pool),
        || Comparer::new(&schema, options, context, &spare, pool),
        pool,
    )?;
    let counts = done
        .judges
        .into_iter()
        .try_fold(Counts::new(&schema), |all, judge| all.merged(judge.counts))?;
    let summary = CompareSummary::new(
        &schema,
        options,
        done.feeds
            .into_iter()
            .map(schema::TableFeed::finish)
            .collect(),
        &counts,
    )?;
    Ok(Comparison {
        store: Arc::new(done.store),
        summary,
        options: options.clone(),
        reports_equal_keys: options.all,
        overflow: counts.overflow,
        counts,
        schema,
    })
}
