//! Runs a subtraction.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::areas::Breakdown;
use super::judge::{Counts, Remover};
use super::{Depth, Subtract, SubtractSummary, Subtraction, Verdict};
use crate::engine::{self, Classes, Sorter, SpillFile};
use crate::error::Result;

use crate::schema::{self, Request, Schema};
use crate::table::Table;
use crate::workers::WorkerPool;

pub(crate) fn subtract(
    tables: &[Table],
    request: &Request,
    options: &Subtract,
    depth: Depth,
    pool: &WorkerPool,
) -> Result<Subtraction> {
    let (index, schema) = (&tables[0], Schema::new(tables, request)?);
    let is_list = index.is_list();
    let spared = &spared_entries(tables, options);
    // Near misses are found by grouping on the loose key, and telling exact keys apart within each group.
    let grouping = Schema {
        loose_keys: depth == Depth::Review || options.keep_near_misses,
        ..schema.clone()
    };
    let (areas, spare) = (Sorter::within(pool, 3), SpillFile::on_disk(pool));
    let judge = || {
        Remover::new(
            &grouping,
            options,
            spared,
            is_list,
            (depth >= Depth::Areas).then_some(&areas),
            &spare,
            pool,
        )
    };
    let done = engine::correlate(
        || schema::feeds(tables, &grouping, pool).inspect(|_| areas.clear()),
        judge,
        pool,
    )?;
    let counts = done
        .judges
        .into_iter()
        .try_fold(Counts::default(), |all, judge| {
            judge.finish().map(|counts| all.merged(counts))
        })?;
    let store = if grouping.loose_keys {
        done.store.in_key_order(pool)?
    } else {
        done.store
    };
    let mut unused: BTreeMap<_, _> = options
        .spared
        .keys()
        .map(|entry| (schema.key_of_entry(entry), entry.clone()))
        .collect();
    store.each(Classes::only(Verdict::Spared as u8), pool, |group| {
        unused.remove(group.key);
        Ok(())
    })?;
    Ok(Subtraction {
        summary: SubtractSummary::new(
            done.feeds.into_iter().map(|feed| feed.finish()),
            counts,
            grouping.loose_keys,
            unused.into_values().collect(),
        ),
        breakdown: (depth >= Depth::Areas)
            .then(|| Breakdown::of(areas))
            .transpose()?,
        header: (index.has_header() && !is_list).then(|| index.header().to_vec()),
        store: Arc::new(store),
        is_list,
        options: options.clone(),
        tables: tables.to_vec(),
        request: request.clone(),
        schema,
    })
}

/// The user's spared entries, and every cell above the header of a keep list: a line that was
/// taken for a title there must not cost a live document.
pub(super) fn spared_entries(tables: &[Table], options: &Subtract) -> Vec<(String, String)> {
    let above = tables[1..].iter().flat_map(|table| {
        table.lines_above().flatten().map(move |cell| {
            (
                cell.clone(),
                format!("Named above the header of {}", table.name),
            )
        })
    });
    above
        .filter(|(cell, _)| !cell.is_empty() && !cell.contains(['\r', '\n']))
        .chain(options.spared.clone())
        .collect()
}
