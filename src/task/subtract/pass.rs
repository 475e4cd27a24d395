//! One pass over a subtraction's sources.

use std::sync::Arc;

use super::areas::{AreaCounter, Breakdown};
use super::decided::Decided;
use super::evidence::{Collector, Evidence, QUICK_STRIDE};
use super::judge::{Remover, Rules};
use super::listing::{IdCollector, IdFate, IdReader, ListedIds};
use super::screen::Screen;
use super::{Depth, INDEX, Subtract};
use crate::engine::{self, ByteHasher, Sorter, SpillFile, Store, StoredRow};
use crate::error::Result;
use crate::schema::{self, Schema};
use crate::table::{SourceSummary, Table};
use crate::workers::WorkerPool;

/// What a pass has found.
pub struct Pass {
    /// The keys that are not simply in both sources, in the order of their exact keys.
    pub store: Arc<Store>,
    pub evidence: Evidence,
    pub sources: Vec<SourceSummary>,
    /// It is empty at [`Depth::List`].
    pub breakdown: Breakdown,
    /// A pass at [`Depth::Quick`] could not rule out near misses.
    pub may_have_near_misses: bool,
    pub listed: Option<ListedIds>,
    /// The rows that are to be deleted, but whose listed column is blank.
    pub rows_without_id: u64,
}

pub fn judge_keys(
    tables: &[Table],
    exact_schema: &Schema,
    options: &Subtract,
    decided: &Decided,
    depth: Depth,
    pool: &WorkerPool,
) -> Result<Pass> {
    let schema = &Schema {
        loose_keys: depth >= Depth::Exact,
        ..exact_schema.clone()
    };
    let rules = Rules {
        schema,
        options,
        decided,
        drops_repeats: tables[INDEX].is_list() && !options.each,
        keeps_unindexed: depth == Depth::Review,
    };
    let area_sorter = Sorter::with_buffer(pool.shares().area_counts(), pool);
    let id_sorter = Sorter::with_buffer(pool.shares().delete_list_notes(), pool);
    let hasher = ByteHasher::default();
    let spill = SpillFile::new(pool);
    let open_feeds = || {
        // The engine starts over if the sources turn out to be unsorted, and so must the counts.
        area_sorter.clear();
        id_sorter.clear();
        schema::feeds(tables, schema, pool)
    };
    let new_screen = || (depth == Depth::Quick).then(|| Screen::new(schema, &hasher, pool));
    let new_judge = || {
        let collector = Collector {
            evidence: Evidence::default(),
            areas: (depth > Depth::List).then(|| AreaCounter::new(&area_sorter)),
            screen: new_screen(),
            stride: if depth >= Depth::Exact {
                1
            } else {
                QUICK_STRIDE
            },
        };
        let new_ids = |column| IdCollector::new(IdReader::new(schema, column), &id_sorter);
        Remover::new(
            rules,
            collector,
            decided.listed_column.map(new_ids),
            &spill,
            pool,
        )
    };
    let correlated = engine::correlate(open_feeds, new_judge, pool)?;

    let mut evidence = Evidence::default();
    let mut screen = new_screen();
    let mut rows_without_id = 0;
    for judge in correlated.judges {
        evidence.merge(judge.collector.evidence);
        if let Some(areas) = judge.collector.areas {
            areas.finish()?;
        }
        if let (Some(merged), Some(own)) = (&mut screen, judge.collector.screen) {
            merged.merge(own);
        }
        if let Some(ids) = judge.ids {
            rows_without_id += ids.finish()?;
        }
    }
    // A row that a filter has dropped from the index stays there, and so must its ID.
    if let Some(column) = decided.listed_column
        && let Some(dropped) = tables[INDEX].dropped_rows(pool)?
    {
        let mut ids = IdCollector::new(IdReader::new(schema, column), &id_sorter);
        dropped.scan_quietly(pool)?.each_row(pool, |row| {
            ids.add(
                StoredRow {
                    line: row.line,
                    bytes: row.bytes,
                },
                IdFate::Undecided,
            )
        })?;
        ids.finish()?;
    }
    let feeds = correlated.feeds.into_iter();
    Ok(Pass {
        sources: feeds.map(|feed| feed.finish()).collect(),
        store: Arc::new(if schema.loose_keys {
            correlated.store.in_key_order(pool)?
        } else {
            correlated.store
        }),
        breakdown: Breakdown::of(area_sorter, evidence.counts.deleted + evidence.counts.kept)?,
        evidence,
        may_have_near_misses: match screen {
            Some(screen) => screen.may_have_near_misses(tables, pool)?,
            None => false,
        },
        listed: match decided.listed_column {
            Some(_) => Some(ListedIds::of(id_sorter, pool)?),
            None => None,
        },
        rows_without_id,
    })
}
