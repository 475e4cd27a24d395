//! Rows to per-key groups, within a memory budget.
//!
//! [`correlate`] first merges the sources as if they were sorted, and partitions them by key hash
//! if they turn out not to be. Either way a [`Judge`] sees each key once, with all its rows, and
//! what it keeps lands in a [`Store`] in key order.

mod batch;
mod correlator;
mod giant;
mod group;
mod grouper;
mod heads;
mod identical;
mod merge;
mod partition;
mod record;
mod record_list;
mod scatter;
mod settle;
mod sorter;
mod spill;
mod store;
pub(crate) mod wire;

pub(crate) use batch::{Feed, Index, KeyedBatch, SourceRow};
pub use correlator::{CorrelateError, Correlator, PairCorrelator};
pub(crate) use group::{Group, GroupWriter, Line};
pub(crate) use partition::settle_scattered;
pub(crate) use record_list::{Cursor, RecordList, Sink};
pub(crate) use scatter::Scatter;
pub(crate) use settle::{Judge, StoredRow};
pub(crate) use sorter::{KeyRange, SortWriter, Sorted, Sorter};
pub(crate) use spill::SpillFile;
pub(crate) use store::{Classes, Store, View};

use crate::error::{Error, Restart, Result};
use crate::workers::WorkerPool;

/// The most sources that one job can have.
pub const MOST_SOURCES: usize = 32;

/// The result, with the feeds and the workers' judges for what they have counted.
pub(crate) struct Correlated<F, J> {
    pub store: Store,
    pub feeds: Vec<F>,
    pub judges: Vec<J>,
}

/// `open` starts a pass over all sources, and may be called twice.
pub(crate) fn correlate<F: Feed, J: Judge>(
    open: impl Fn() -> Result<Vec<F>>,
    judge: impl Fn() -> J + Sync,
    pool: &WorkerPool,
) -> Result<Correlated<F, J>> {
    let feeds = open()?;
    match merge::merge(&feeds, &judge, pool) {
        Err(Error::Restart(Restart::Unsorted)) => drop(feeds),
        merged => {
            return merged.map(|(store, judges)| Correlated {
                store,
                feeds,
                judges,
            });
        }
    }
    let feeds = open()?;
    let (store, judges) = partition::partition(&feeds, &judge, pool)?;
    Ok(Correlated {
        store,
        feeds,
        judges,
    })
}
