//! Compares the rows that two or more sources have for each key.

mod details;
mod doubts;
mod insight;
mod judge;
mod notes;
mod pairs;
mod query;
mod shortcut;
mod split_line;
mod summary;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use details::{Details, changed_columns};
pub(crate) use insight::{Fix, Insight};
pub(crate) use notes::Notes;
pub(crate) use query::{Order, Query};
pub(crate) use split_line::SplitLine;
pub use summary::{CompareSummary, KeyCounts, Status};

use crate::engine::{self, Store};
use crate::error::{Error, Restart, Result};
use crate::schema::{self, Purpose, Request, Schema};
use crate::table::Table;
use crate::value::Amount;
use crate::workers::WorkerPool;
use judge::{Comparer, Counts};

/// How rows are compared. Columns go by name, or by position from 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Compare {
    /// The column to add up, for each key and each source.
    pub sum: Option<String>,
    /// Judges a key by its totals alone.
    pub by_total: bool,
    /// Columns that are not compared.
    pub ignore: Vec<String>,
    /// Columns that are compared as text, whatever they hold.
    pub text: Vec<String>,
    /// The largest difference to tolerate in a column: an amount, or a number of days.
    pub tolerance: BTreeMap<String, Amount>,
    /// Keeps the rows that cancel too.
    pub all: bool,
    /// Judges nothing, and keeps every row of every source, key by key.
    pub group: bool,
}

impl Compare {
    /// Drops every setting that names this column.
    pub(crate) fn forget_column(&mut self, name: &str) {
        [&mut self.ignore, &mut self.text]
            .into_iter()
            .for_each(|names| names.retain(|known| known.trim() != name));
        self.tolerance.remove(name);
        self.sum.take_if(|sum| sum == name);
        self.by_total &= self.sum.is_some();
    }

    pub(crate) fn request(&self, base: Request) -> Result<Request> {
        if self.by_total && (self.sum.is_none() || self.group) {
            return Err(Error::Setting(
                "--by-total needs --sum to name the column to add up, and cannot go with --group"
                    .into(),
            ));
        }
        let purpose = if self.group {
            Purpose::Groups
        } else if self.by_total {
            Purpose::Totals
        } else {
            Purpose::Rows
        };
        let Compare {
            sum,
            ignore,
            text,
            tolerance,
            ..
        } = self.clone();
        Ok(Request {
            purpose,
            ignore,
            text,
            tolerance,
            sum,
            ..base
        })
    }
}

/// A finished comparison.
pub(crate) struct Comparison {
    pub schema: Schema,
    pub store: Arc<Store>,
    pub summary: CompareSummary,
    pub options: Compare,
    /// The most cells that any kept row has beyond its source's columns.
    pub overflow: usize,
    counts: Counts,
}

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
        overflow: counts.overflow,
        counts,
        schema,
    })
}
