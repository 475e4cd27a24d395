//! Groups rows by key, within a memory budget.
//!
//! A [`Judge`] sees each key once, with all its rows, and what it keeps lands in a [`Store`] in key
//! order. There are two ways in:
//!
//! - [`correlate`] reads sources. It first merges them as if they were sorted, and falls back on a
//!   grouping if they turn out not to be.
//! - A [`Grouping`] takes rows in any order from any workers, and spreads them over buckets by the
//!   hash of their key.

mod batch;
mod buckets;
mod cancelling;
mod correlator;
pub(crate) mod encoding;
mod group;
mod grouper;
mod grouping;
mod hash;
mod identical;
mod judge;
mod key_rows;
mod large_keys;
mod merge;
mod merge_window;
mod pages;
#[cfg(feature = "gui")]
mod paging;
mod prefixes;
mod record;
mod record_list;
mod scatter;
mod sorted;
mod sorter;
mod spill;
mod store;
mod tournament;
mod view;

pub(crate) use batch::{Feed, FeedSize, Index, KeyedBatch, has_key};
pub(crate) use cancelling::{Cancelling, Sameness};
pub use correlator::{CorrelateError, Correlator, PairCorrelator};
pub(crate) use encoding as wire;
pub(crate) use group::{Group, GroupWriter, Line};
pub(crate) use grouping::{Grouping, GroupingWriter};
pub(crate) use hash::ByteHasher;
pub(crate) use identical::rows_in_each_source;
pub(crate) use judge::{Judge, Output};
pub(crate) use key_rows::{KeyRows, RankedRow, RowCursor, SourceRow, StoredRow};
pub(crate) use pages::Classes;
pub(crate) use record_list::{Cursor, RecordList, Sink};
pub(crate) use sorted::{KeyRange, Sorted};
pub(crate) use sorter::{SortWriter, Sorter};
pub(crate) use spill::SpillFile;
pub(crate) use store::Store;
pub(crate) use view::View;

use crate::error::Result;
use crate::workers::WorkerPool;

/// The most sources that one job can have.
pub const MOST_SOURCES: usize = 32;

/// The result, with the feeds and the workers' judges for what they have counted.
pub(crate) struct Correlated<F, J> {
    pub store: Store,
    pub feeds: Vec<F>,
    pub judges: Vec<J>,
}

/// Shows every key of the sources to a judge, of which `new_judge` makes one for each worker.
///
/// `open` starts a pass over all sources. It is called again if they are not sorted.
pub(crate) fn correlate<F: Feed, J: Judge>(
    open: impl Fn() -> Result<Vec<F>>,
    new_judge: impl Fn() -> J + Sync,
    pool: &WorkerPool,
) -> Result<Correlated<F, J>> {
    let feeds = open()?;
    let progress_units = feeds.iter().map(|feed| feed.size().stored_bytes).sum();
    pool.control.begin("Reading", progress_units, 0.0..1.0);
    if let Some(merged) = merge::merge_if_sorted(&feeds, &new_judge, pool)? {
        return Ok(Correlated {
            store: merged.store,
            feeds,
            judges: merged.judges,
        });
    }
    drop(feeds);

    let feeds = open()?;
    pool.control.begin("Reading", progress_units, 0.0..0.6);
    let grouping = Grouping::of_feeds(&feeds, pool)?;
    pool.control.begin("Grouping", grouping.bytes(), 0.6..0.9);
    let judged = grouping.judge(new_judge)?;
    Ok(Correlated {
        store: judged.kept.into_store()?,
        feeds,
        judges: judged.judges,
    })
}
