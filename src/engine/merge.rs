//! The path for sorted sources: no row is copied unless it is kept.
//!
//! Each worker reads a block of whichever source has the least in hand, and checks its order. It
//! then takes from all sources the rows whose keys are known to be complete, and merges those on
//! its own. Disorder, even in the last line, abandons the whole attempt.

use std::cmp::Ordering;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::batch::{Entry, Feed, KeyedBatch, SourceRow};
use super::settle::{Judge, SETTLING_BYTES_PER_ROW, Settler};
use super::spill::SpillFile;
use super::store::{PageWriter, Store};
use crate::error::{Error, Restart, Result};
use crate::workers::WorkerPool;

const UNSORTED: Error = Error::Restart(Restart::Unsorted);

/// Some rows of a batch.
type Stretch = (Arc<KeyedBatch>, Range<usize>);

/// What has been read of one source and not yet merged.
#[derive(Default)]
struct Lane {
    ready: VecDeque<Stretch>,
    /// Batches that were finished before their turn.
    early: BTreeMap<u64, KeyedBatch>,
    next_sequence: u64,
    last_key: Option<Vec<u8>>,
    readers: usize,
    ended: bool,
}

impl Lane {
    fn admit(&mut self, batch: KeyedBatch) -> Result<()> {
        self.early.insert(batch.block.sequence, batch);
        while let Some(mut batch) = self.early.remove(&self.next_sequence) {
            self.next_sequence += 1;
            let [first, last] = match batch.index.entries[..] {
                [] => continue,
                [only] => [only; 2],
                [first, .., last] => [first, last],
            };
            match self
                .last_key
                .as_deref()
                .map(|above| above.cmp(batch.key(&first)))
            {
                Some(Ordering::Greater) => return Err(UNSORTED),
                order => batch.index.entries[0].repeats_key = order == Some(Ordering::Equal),
            }
            self.last_key = Some(batch.key(&last).to_vec());
            let rows = 0..batch.index.entries.len();
            self.ready.push_back((Arc::new(batch), rows));
        }
        Ok(())
    }

    /// Gives up the rows with keys below `bound`, or all of them.
    fn take_below(&mut self, bound: Option<&[u8]>) -> Vec<Stretch> {
        let mut taken = Vec::new();
        while let Some((batch, rows)) = self.ready.front_mut() {
            let cut = rows.start
                + batch.index.entries[rows.clone()]
                    .partition_point(|entry| bound.is_none_or(|bound| batch.key(entry) < bound));
            if cut > rows.start {
                taken.push((
                    Arc::clone(batch),
                    std::mem::replace(&mut rows.start, cut)..cut,
                ));
            }
            if cut < rows.end {
                break;
            }
            self.ready.pop_front();
        }
        taken
    }

    fn weight(&self) -> usize {
        let ready = self
            .ready
            .iter()
            .map(|(batch, rows)| batch.weight() * rows.len() / batch.index.entries.len());
        ready
            .chain(self.early.values().map(KeyedBatch::weight))
            .sum()
    }
}

struct Window {
    lanes: Vec<Lane>,
    parts: u32,
}

impl Window {
    /// Every key below the least of the open sources' last keys is complete.
    fn take_complete(&mut self) -> Option<(u32, Vec<Vec<Stretch>>)> {
        let open = self
            .lanes
            .iter()
            .filter(|lane| !lane.ended || lane.readers > 0);
        let bound = match open.map(|lane| lane.last_key.as_ref()).min() {
            Some(None) => return None,
            least => least.flatten().cloned(),
        };
        self.parts += 1;
        Some((
            self.parts,
            self.lanes
                .iter_mut()
                .map(|lane| lane.take_below(bound.as_deref()))
                .collect(),
        ))
    }
}

pub fn merge<J: Judge>(
    feeds: &[impl Feed],
    judge: &(impl Fn() -> J + Sync),
    pool: &WorkerPool,
) -> Result<(Store, Vec<J>)> {
    pool.control.begin(
        "Reading",
        feeds.iter().map(|feed| feed.size().0).sum(),
        0.0..1.0,
    );
    let (spill, spare) = (Store::new_spill_file(pool), SpillFile::on_disk(pool));
    let window = Mutex::new(Window {
        lanes: feeds.iter().map(|_| Lane::default()).collect(),
        parts: 0,
    });
    let (progressed, unused) = (Condvar::new(), Mutex::new(Vec::<KeyedBatch>::new()));
    let most_weight = pool.share(12).max(20 * feeds.len() * pool.block_bytes());
    let most_rows = pool.share(12) / SETTLING_BYTES_PER_ROW;
    let workers = pool.each(|_| {
        let mut settler = Settler::new(judge(), feeds.len(), &spill, &spare, pool);
        let mut pages = PageWriter::new(&spill, pool);
        loop {
            pool.check()?;
            let mut state = window.lock();
            if state.lanes.iter().map(Lane::weight).sum::<usize>() > most_weight {
                // Either a slow worker holds up the rest, or one key fills the window.
                if state.lanes.iter().all(|lane| lane.readers == 0) {
                    return Err(UNSORTED);
                }
                progressed.wait_for(&mut state, Duration::from_millis(20));
                continue;
            }
            let open = state
                .lanes
                .iter_mut()
                .enumerate()
                .filter(|(_, lane)| !lane.ended);
            let Some((source, lane)) =
                open.min_by_key(|(_, lane)| lane.weight() + lane.readers * 3 * pool.block_bytes())
            else {
                return Ok((settler.judge, pages.into_pages()));
            };
            lane.readers += 1;
            drop(state);

            let mut batch = unused.lock().pop().unwrap_or_default();
            let more = batch.refill(&feeds[source])?;
            check_order(&mut batch)?;

            let mut state = window.lock();
            let lane = &mut state.lanes[source];
            lane.readers -= 1;
            lane.ended |= !more;
            if more {
                lane.admit(batch)?;
            }
            let complete = state.take_complete();
            drop(state);
            progressed.notify_all();

            if let Some((part, stretches)) = complete {
                merge_stretches(&stretches, most_rows, &mut settler, &mut pages)?;
                pages.end_part(part)?;
                unused.lock().extend(
                    stretches
                        .into_iter()
                        .flatten()
                        .filter_map(|(batch, _)| Arc::into_inner(batch)),
                );
            }
        }
    })?;
    let (judges, pages): (Vec<_>, Vec<_>) = workers.into_iter().unzip();
    Ok((Store::from_pages(spill, pages), judges))
}

fn check_order(batch: &mut KeyedBatch) -> Result<()> {
    let mut entries = std::mem::take(&mut batch.index.entries);
    let mut above = None;
    for entry in &mut entries {
        let key = batch.key(entry);
        match above
            .replace(key)
            .map_or(Ordering::Less, |above| above.cmp(key))
        {
            Ordering::Greater => return Err(UNSORTED),
            order => entry.repeats_key = order.is_eq(),
        }
    }
    batch.index.entries = entries;
    Ok(())
}

/// One source's place in its stretches.
struct Head<'a> {
    source: usize,
    key: &'a [u8],
    batch: &'a KeyedBatch,
    /// Never empty.
    entries: &'a [Entry],
    later: &'a [Stretch],
}

impl<'a> Head<'a> {
    fn first(source: usize, stretches: &'a [Stretch]) -> Option<Head<'a>> {
        let ((batch, rows), later) = stretches.split_first()?;
        let entries = &batch.index.entries[rows.clone()];
        Some(Head {
            source,
            key: batch.key(&entries[0]),
            batch,
            entries,
            later,
        })
    }

    /// Moves the rows of its key to `rows`, and returns whether another key follows.
    #[inline(always)]
    fn take_key(&mut self, rows: &mut Vec<SourceRow<'a>>) -> bool {
        loop {
            rows.push(self.batch.row(&self.entries[0], self.source));
            self.entries = &self.entries[1..];
            if self.entries.is_empty() {
                let Some(next) = Head::first(self.source, self.later) else {
                    return false;
                };
                *self = next;
            }
            if !self.entries[0].repeats_key {
                self.key = self.batch.key(&self.entries[0]);
                return true;
            }
        }
    }
}

/// Passes over the keys whose rows are the same bytes, in the same order, in every source.
#[inline(always)]
fn skip_twins(heads: &mut [Head], judge: &mut impl Judge) -> Result<()> {
    let Some((first, others)) = heads.split_first() else {
        return Ok(());
    };
    let most = heads
        .iter()
        .map(|head| head.entries.len() - 1)
        .min()
        .unwrap_or(0);
    let is_twin = |at: &usize| {
        let row = first.batch.bytes(&first.entries[*at]);
        others
            .iter()
            .all(|other| other.batch.bytes(&other.entries[*at]) == row)
    };
    let alike = (0..most).take_while(is_twin).count();
    let whole = (1..=alike)
        .rfind(|at| heads.iter().all(|head| !head.entries[*at].repeats_key))
        .unwrap_or(0);
    for entry in first.entries[..whole]
        .iter()
        .filter(|entry| !entry.repeats_key)
    {
        judge.count_twins(first.batch.key(entry))?;
    }
    for head in heads {
        head.entries = &head.entries[whole..];
        head.key = head.batch.key(&head.entries[0]);
    }
    Ok(())
}

#[inline(never)]
fn merge_stretches(
    stretches: &[Vec<Stretch>],
    most_rows: usize,
    settler: &mut Settler<impl Judge>,
    pages: &mut PageWriter,
) -> Result<()> {
    let mut heads: Vec<_> = stretches
        .iter()
        .enumerate()
        .filter_map(|(source, stretches)| Head::first(source, stretches))
        .collect();
    let (mut rows, drops_twins) = (Vec::new(), settler.judge.drops_twins());
    while let Some((first, others)) = heads.split_first() {
        // A bit for each head that has the least key.
        let (mut key, mut least) = (first.key, 1u64);
        for (at, head) in others.iter().enumerate() {
            match head.key.cmp(key) {
                Ordering::Less => (key, least) = (head.key, 2 << at),
                Ordering::Equal => least |= 2 << at,
                Ordering::Greater => {}
            }
        }
        rows.clear();
        let mut ended = 0;
        while least != 0 {
            let at = least.trailing_zeros() as usize - ended;
            least &= least - 1;
            if !heads[at].take_key(&mut rows) {
                heads.remove(at);
                ended += 1;
            }
        }
        if rows.len() > most_rows {
            return Err(UNSORTED);
        }
        settler.take(key, &rows, pages)?;
        if drops_twins && heads.len() == stretches.len() {
            skip_twins(&mut heads, &mut settler.judge)?;
        }
    }
    Ok(())
}
