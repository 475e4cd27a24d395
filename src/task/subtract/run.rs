//! Runs a subtraction.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::areas::Breakdown;
use super::judge::{Counts, Remover};
use super::{Depth, INDEX, STILL_EXISTS, Subtract, SubtractSummary, Subtraction, Verdict};
use crate::engine::{self, Classes, Sorter, SpillFile, Store};
use crate::error::Result;
use crate::schema::{self, Request, Schema};
use crate::table::{SourceSummary, Table};
use crate::workers::WorkerPool;

/// Finds the entries of the index that no longer exist, in one pass over the tables.
pub(crate) fn subtract(
    tables: &[Table],
    request: &Request,
    options: &Subtract,
    depth: Depth,
    pool: &WorkerPool,
) -> Result<Subtraction> {
    let schema = Schema::new(tables, request)?;
    // Near misses are found by grouping on a loose key, and telling exact keys apart in each group.
    let finds_near_misses = depth == Depth::Review || options.keep_near_misses;
    let grouping_schema = Schema {
        loose_keys: finds_near_misses,
        ..schema.clone()
    };
    let judged = judge_keys(tables, &grouping_schema, options, depth, pool)?;
    let counts = judged.counts;
    let summary = SubtractSummary {
        result: counts.result,
        deleted: counts.deleted,
        kept: counts.kept,
        only_in_source: counts.only_in_source,
        near_misses: finds_near_misses.then_some(counts.near_misses),
        spared: counts.spared,
        needlessly_spared: needlessly_spared(&judged.store, &schema, options, pool)?,
        sources: judged.sources,
    };

    let index = &tables[INDEX];
    let header = if index.has_header() && !index.is_list() {
        Some(index.header().to_vec())
    } else {
        None
    };
    Ok(Subtraction {
        schema,
        store: Arc::new(judged.store),
        summary,
        breakdown: judged.breakdown,
        header,
        is_list: index.is_list(),
        options: options.clone(),
        tables: tables.to_vec(),
        request: request.clone(),
    })
}

/// What the pass over the tables has found.
struct JudgedKeys {
    /// The keys that only the index has, in the order of their exact keys.
    store: Store,
    counts: Counts,
    sources: Vec<SourceSummary>,
    breakdown: Option<Breakdown>,
}

fn judge_keys(
    tables: &[Table],
    schema: &Schema,
    options: &Subtract,
    depth: Depth,
    pool: &WorkerPool,
) -> Result<JudgedKeys> {
    let spared = spared_entries(tables, options);
    let is_list = tables[INDEX].is_list();
    let area_sorter = Sorter::with_buffer(pool.shares().area_counts(), pool);
    let counts_areas = depth >= Depth::Areas;
    let spill = SpillFile::on_disk(pool);
    let open_feeds = || {
        // The engine starts over if the sources turn out to be unsorted, and so must the counts.
        area_sorter.clear();
        schema::feeds(tables, schema, pool)
    };
    let new_judge = || {
        let areas = counts_areas.then_some(&area_sorter);
        Remover::new(schema, options, &spared, is_list, areas, &spill, pool)
    };
    let correlated = engine::correlate(open_feeds, new_judge, pool)?;

    let mut counts = Counts::default();
    for judge in correlated.judges {
        counts = counts.merged(judge.finish()?);
    }
    let store = if schema.loose_keys {
        correlated.store.in_key_order(pool)?
    } else {
        correlated.store
    };
    let feeds = correlated.feeds.into_iter();
    let sources = feeds.map(|feed| feed.finish()).collect();
    let breakdown = if counts_areas {
        Some(Breakdown::of(area_sorter)?)
    } else {
        None
    };
    Ok(JudgedKeys {
        store,
        counts,
        sources,
        breakdown,
    })
}

/// Returns the entries that the user has spared, but that would not have been deleted anyway.
fn needlessly_spared(
    store: &Store,
    schema: &Schema,
    options: &Subtract,
    pool: &WorkerPool,
) -> Result<Vec<String>> {
    let mut entries_by_key = BTreeMap::new();
    for entry in options.spared.keys() {
        entries_by_key.insert(schema.key_of_entry(entry), entry.clone());
    }
    store.each(Classes::only(Verdict::Spared as u8), pool, |group| {
        entries_by_key.remove(group.key);
        Ok(())
    })?;
    Ok(entries_by_key.into_values().collect())
}

/// Returns each spared entry with its note.
///
/// Besides the user's own, these are the cells above the header of any table that says what to
/// keep: a line that was taken for a title there must not cost a live document.
pub(super) fn spared_entries(tables: &[Table], options: &Subtract) -> Vec<(String, String)> {
    let mut entries = Vec::new();
    for table in &tables[STILL_EXISTS..] {
        for cell in table.lines_above().flatten() {
            if !cell.is_empty() && !cell.contains(['\r', '\n']) {
                let note = format!("Named above the header of {}", table.name);
                entries.push((cell.clone(), note));
            }
        }
    }
    entries.extend(options.spared.clone());
    entries
}
