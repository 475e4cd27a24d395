//! Finds IDs in a set.
//!
//! A large set is far bigger than the cache, so a lookup spends its time waiting for memory. Both
//! the single and the batch search ask for many cache lines at once, and wait for them together.

use std::cmp::Ordering;
use std::hint::{black_box, select_unpredictable};
use std::ops::Range;

use super::PackedDeletionSet;
use super::bloom::{self, BLOCK_BYTES, Block};
use super::index::partition_point;
use super::layout::{NUMBER_BYTES, number_at};
use crate::value::bytes::sort_prefix;

const CACHE_LINE_BYTES: usize = 64;

/// A single search first looks at one ID in this many. Their offsets fill one cache line.
const STRIDE: usize = CACHE_LINE_BYTES / NUMBER_BYTES;

/// The most strides that are preloaded. They cover a bucket of the size that tieout writes.
const MAX_PRELOADED_STRIDES: usize = 8;

/// The most cache lines of one stride's IDs that are preloaded, which bounds the cost of long IDs.
const MAX_PRELOADED_LINES: usize = 24;

/// How many IDs a batch searches in step. The search for one of them is called a lane.
const LANES: usize = 32;

impl PackedDeletionSet {
    /// Returns whether exactly this ID is in the set.
    pub fn contains(&self, id: impl AsRef<[u8]>) -> bool {
        let id = id.as_ref();
        bloom::may_hold(self.filter(), bloom::hash(id)) && self.search(id)
    }

    /// Searches one bucket in two rounds, and preloads all that each round may read.
    fn search(&self, id: &[u8]) -> bool {
        let bucket = self.positions_in(self.index.bucket_of(id));

        // The first round finds the last stride whose first ID is not above `id`.
        let stride_starts = bucket.clone().step_by(STRIDE).take(MAX_PRELOADED_STRIDES);
        self.preload(stride_starts.map(|position| self.id_start(position)));
        let next_stride = partition_point(1..bucket.len().div_ceil(STRIDE), |stride| {
            self.id(bucket.start + stride * STRIDE) <= id
        });
        let start = bucket.start + (next_stride - 1) * STRIDE;
        let end = (start + STRIDE).min(bucket.end);

        // The second round searches that stride.
        let lines = (self.id_start(start)..self.id_start(end)).step_by(CACHE_LINE_BYTES);
        self.preload(lines.take(MAX_PRELOADED_LINES));
        let position = partition_point(start..end, |position| self.id(position) < id);
        position < end && self.id(position) == id
    }

    /// Answers [`contains`](Self::contains) for each ID, several times faster than one by one.
    pub fn contains_each(&self, ids: &[impl AsRef<[u8]>]) -> Vec<bool> {
        let mut found = vec![false; ids.len()];
        if self.layout.id_count == 0 {
            return found;
        }
        // The indices of the IDs that passed the filter. They wait until they fill all lanes.
        let mut candidates = Vec::with_capacity(2 * LANES);
        for (first_index, group) in (0..).step_by(LANES).zip(ids.chunks(LANES)) {
            self.filter_group(group, first_index, &mut candidates);
            if candidates.len() >= LANES {
                self.search_candidates(ids, &candidates, &mut found);
                candidates.clear();
            }
        }
        self.search_candidates(ids, &candidates, &mut found);
        found
    }

    /// Appends the indices of those of up to [`LANES`] IDs that the filter does not rule out.
    #[inline]
    fn filter_group(
        &self,
        group: &[impl AsRef<[u8]>],
        first_index: usize,
        candidates: &mut Vec<usize>,
    ) {
        preload_ends(group);
        let mut hashes = [0; LANES];
        for (hash, id) in hashes.iter_mut().zip(group) {
            *hash = bloom::hash(id.as_ref());
        }
        let hashes = &hashes[..group.len()];

        // A block may straddle two cache lines. Its middle is in the line that has more of it.
        let filter = self.filter();
        let first_middle = self.layout.filter.start + BLOCK_BYTES / 2;
        let blocks = hashes
            .iter()
            .map(|hash| bloom::block_of(*hash, filter.len()));
        self.preload(blocks.map(|block| first_middle + block * BLOCK_BYTES));

        for (index, hash) in (first_index..).zip(hashes) {
            if bloom::may_hold(filter, *hash) {
                candidates.push(index);
            }
        }
    }

    /// Searches for the IDs whose indices are `candidates`, and records the answers in `found`.
    fn search_candidates(
        &self,
        ids: &[impl AsRef<[u8]>],
        candidates: &[usize],
        found: &mut [bool],
    ) {
        for indices in candidates.chunks(LANES) {
            // Lanes that are left over repeat the last ID.
            let last_lane = indices.len() - 1;
            let lanes = std::array::from_fn(|lane| ids[indices[lane.min(last_lane)]].as_ref());
            for (index, is_found) in indices.iter().zip(self.search_in_step(lanes)) {
                found[*index] = is_found;
            }
        }
    }

    /// Runs binary searches that take their steps together, so that their reads overlap. The set
    /// must not be empty.
    fn search_in_step(&self, ids: [&[u8]; LANES]) -> [bool; LANES] {
        let buckets = self.index.buckets_of(&ids);
        let buckets = buckets.map(|bucket| self.positions_in(bucket));
        // Each search has narrowed down to `candidates` IDs, from its entry in `lowest` on.
        let mut lowest = buckets.each_ref().map(|bucket| bucket.start);
        let mut candidates = self.layout.bucket_size.min(self.layout.id_count);
        while candidates > 1 {
            let half = candidates / 2;
            // The set's last bucket may be short, and a search must not step past its end.
            let middles: [usize; LANES] =
                std::array::from_fn(|lane| (lowest[lane] + half).min(buckets[lane].end - 1));
            let middle_starts = middles.map(|middle| self.id_start(middle));
            self.preload(middle_starts.into_iter());
            for lane in 0..LANES {
                let is_in_upper_half = is_not_above(self.id(middles[lane]), ids[lane]);
                lowest[lane] = select_unpredictable(is_in_upper_half, middles[lane], lowest[lane]);
            }
            candidates -= half;
        }
        std::array::from_fn(|lane| self.id(lowest[lane]) == ids[lane])
    }

    /// Returns the positions of the IDs that start with `prefix`.
    #[cfg(feature = "gui")]
    pub(crate) fn with_prefix(&self, prefix: &[u8]) -> Range<usize> {
        self.narrow(0..self.layout.id_count, 0, prefix)
    }

    /// Of the IDs at `positions`, which share their first `shared_bytes`, returns the positions of
    /// those that go on with `next`.
    pub(crate) fn narrow(
        &self,
        positions: Range<usize>,
        shared_bytes: usize,
        next: &[u8],
    ) -> Range<usize> {
        let rest_of = |position| self.id(position).get(shared_bytes..).unwrap_or_default();
        let start = partition_point(positions.clone(), |position| rest_of(position) < next);
        let end = partition_point(start..positions.end, |position| {
            rest_of(position).starts_with(next)
        });
        start..end
    }

    /// Returns the ID at a position in the set's order, which must be below the number of IDs.
    #[inline]
    pub(crate) fn id(&self, position: usize) -> &[u8] {
        &self.bytes[self.id_start(position)..self.id_start(position + 1)]
    }

    /// Returns all IDs, end to end.
    pub(crate) fn id_bytes(&self) -> &[u8] {
        &self.bytes[self.id_start(0)..self.id_start(self.layout.id_count)]
    }

    /// Returns where in the file the ID at a position starts.
    #[inline]
    fn id_start(&self, position: usize) -> usize {
        let entry = self.layout.id_offsets.start + NUMBER_BYTES * position;
        self.layout.ids.start + number_at(&self.bytes, entry).unwrap_or(0)
    }

    #[inline]
    pub(super) fn filter(&self) -> &[Block] {
        let (blocks, _) = self.bytes[self.layout.filter.clone()].as_chunks();
        blocks
    }

    /// Returns the positions of a bucket's IDs.
    #[inline]
    fn positions_in(&self, bucket: usize) -> Range<usize> {
        let start = bucket * self.layout.bucket_size;
        let end = start.saturating_add(self.layout.bucket_size);
        start..end.min(self.layout.id_count)
    }

    /// Loads the cache lines that hold the file's bytes at these offsets, all at the same time.
    #[inline]
    fn preload(&self, offsets: impl Iterator<Item = usize>) {
        let mut combined = 0;
        for offset in offsets {
            combined ^= self.bytes.get(offset).copied().unwrap_or(0);
        }
        // The result means nothing, but without a use the compiler would drop the reads.
        black_box(combined);
    }
}

/// Loads the first and the last cache line of each of the caller's IDs, all at the same time.
#[inline]
fn preload_ends(ids: &[impl AsRef<[u8]>]) {
    let mut combined = 0;
    for id in ids {
        let id = id.as_ref();
        combined ^= id.first().unwrap_or(&0) ^ id.last().unwrap_or(&0);
    }
    black_box(combined);
}

/// Returns `left <= right`, and calls `memcmp` only if their first eight bytes are equal.
#[inline]
fn is_not_above(left: &[u8], right: &[u8]) -> bool {
    match sort_prefix(left, 0).cmp(&sort_prefix(right, 0)) {
        Ordering::Equal => left <= right,
        order => order.is_lt(),
    }
}
