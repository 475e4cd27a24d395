//! Finds IDs in a set.
//!
//! A large set is far bigger than the cache, so a lookup's time is its waits for memory. Both the
//! single and the batch search ask for many lines at once, and so wait for them together.

use std::hint::black_box;
use std::ops::Range;

use super::PackedDeletionSet;
use super::bloom::{self, Block};
use super::layout::{Layout, word};

/// How many IDs a batch searches in step.
const LANES: usize = 32;

/// The first ID of each bucket, in memory.
pub struct PrefixIndex {
    separators: Vec<u8>,
    ends: Vec<u32>,
    /// The length of the start that all separators share.
    shared: usize,
    /// Each separator's next eight bytes, which nearly always decide.
    digits: Vec<u64>,
}

impl PrefixIndex {
    pub fn new(bytes: &[u8], layout: &Layout) -> PrefixIndex {
        let ends = bytes[layout.separator_offsets.clone()]
            .as_chunks()
            .0
            .iter()
            .map(|word| u32::from_le_bytes(*word))
            .collect();
        let mut index = PrefixIndex {
            separators: bytes[layout.separators.clone()].to_vec(),
            ends,
            shared: 0,
            digits: Vec::new(),
        };
        index.shared = index
            .separator(0)
            .iter()
            .zip(index.separator(layout.buckets - 1))
            .take_while(|(a, b)| a == b)
            .count();
        index.digits = (0..layout.buckets)
            .map(|bucket| index.digits_of(index.separator(bucket)))
            .collect();
        index
    }

    #[inline(always)]
    pub fn separator(&self, bucket: usize) -> &[u8] {
        &self.separators[self.ends[bucket] as usize..self.ends[bucket + 1] as usize]
    }

    #[inline(always)]
    fn digits_of(&self, id: &[u8]) -> u64 {
        crate::value::text::digits(id, self.shared)
    }

    /// The last bucket whose separator is not above `id`, or else the first. `above` is the first
    /// bucket whose digits are above those of `id`.
    #[inline(always)]
    fn bucket(&self, id: &[u8], digits: u64, above: usize) -> usize {
        let start = &self.separators[..self.shared];
        if self.shared > 0 && !id.starts_with(start) {
            return if id < start { 0 } else { self.digits.len() - 1 };
        }
        if above == 0 || self.digits[above - 1] != digits {
            return above.saturating_sub(1);
        }
        let alike = self.digits[..above].partition_point(|other| *other < digits)..above;
        partition_point(alike, |bucket| self.separator(bucket) <= id).saturating_sub(1)
    }
}

/// The first position for which `is_before` is false.
#[inline(always)]
pub(crate) fn partition_point(
    mut within: Range<usize>,
    is_before: impl Fn(usize) -> bool,
) -> usize {
    while within.start < within.end {
        let middle = within.start.midpoint(within.end);
        within = if is_before(middle) {
            middle + 1..within.end
        } else {
            within.start..middle
        };
    }
    within.start
}

impl PackedDeletionSet {
    #[inline(always)]
    pub(super) fn filter(&self) -> &[Block] {
        self.bytes[self.layout.bloom.clone()].as_chunks().0
    }

    /// Where the ID at a position starts in the file.
    #[inline(always)]
    fn start(&self, position: usize) -> usize {
        self.layout.ids.start
            + word(&self.bytes, self.layout.offsets.start + 4 * position).unwrap_or(0)
    }

    /// `position` must be below the count.
    #[inline(always)]
    pub(crate) fn id(&self, position: usize) -> &[u8] {
        &self.bytes[self.start(position)..self.start(position + 1)]
    }

    #[inline(always)]
    fn positions(&self, bucket: usize) -> Range<usize> {
        let first = bucket * self.layout.bucket_size;
        first
            ..first
                .saturating_add(self.layout.bucket_size)
                .min(self.layout.count)
    }

    /// Starts loading the cache lines that hold these bytes.
    #[inline(always)]
    fn touch(&self, places: impl Iterator<Item = usize>) {
        black_box(places.fold(0, |all, at| all ^ self.bytes.get(at).copied().unwrap_or(0)));
    }

    /// Whether exactly this ID is in the set.
    pub fn contains(&self, id: impl AsRef<[u8]>) -> bool {
        let id = id.as_ref();
        bloom::may_hold(self.filter(), bloom::hash(id)) && self.search(id)
    }

    fn search(&self, id: &[u8]) -> bool {
        const STRIDE: usize = 16;
        let digits = self.index.digits_of(id);
        let bucket = self.positions(self.index.bucket(
            id,
            digits,
            self.index.digits.partition_point(|other| *other <= digits),
        ));
        self.touch(
            bucket
                .clone()
                .step_by(STRIDE)
                .take(8)
                .map(|position| self.start(position)),
        );
        let strides = partition_point(1..bucket.len().div_ceil(STRIDE), |stride| {
            self.id(bucket.start + stride * STRIDE) <= id
        });
        let first = bucket.start + (strides - 1) * STRIDE;
        let near = first..(first + STRIDE).min(bucket.end);
        self.touch(
            (self.start(near.start)..self.start(near.end))
                .step_by(64)
                .take(24),
        );
        let position = partition_point(near.clone(), |position| self.id(position) < id);
        position < near.end && self.id(position) == id
    }

    /// [`contains`](Self::contains) for each ID, several times faster than asking one by one.
    pub fn contains_each(&self, ids: &[impl AsRef<[u8]>]) -> Vec<bool> {
        let (mut found, filter) = (vec![false; ids.len()], self.filter());
        let mut waiting = Vec::with_capacity(2 * LANES);
        for (first, group) in (0..).step_by(LANES).zip(ids.chunks(LANES)) {
            let mut hashes = [0; LANES];
            self.touch_each(group.iter().map(AsRef::as_ref));
            hashes
                .iter_mut()
                .zip(group)
                .for_each(|(hash, id)| *hash = bloom::hash(id.as_ref()));
            self.touch(hashes.iter().map(|hash| {
                self.layout.bloom.start + 32 * bloom::block_of(*hash, filter.len()) + 16
            }));
            waiting.extend(
                (first..)
                    .zip(&hashes[..group.len()])
                    .filter(|(_, hash)| bloom::may_hold(filter, **hash))
                    .map(|(at, _)| at),
            );
            if waiting.len() >= LANES || first + LANES >= ids.len() {
                for lanes in waiting.chunks(LANES).filter(|_| self.layout.count > 0) {
                    let hits = self.search_in_step(std::array::from_fn(|lane| {
                        ids[lanes[lane.min(lanes.len() - 1)]].as_ref()
                    }));
                    lanes
                        .iter()
                        .zip(hits)
                        .for_each(|(at, hit)| found[*at] = hit);
                }
                waiting.clear();
            }
        }
        found
    }

    #[inline(always)]
    fn touch_each<'a>(&self, ids: impl Iterator<Item = &'a [u8]>) {
        black_box(ids.fold(0, |all, id| {
            all ^ id.first().unwrap_or(&0) ^ id.last().unwrap_or(&0)
        }));
    }

    /// Binary searches that all take the same steps, so that no branch depends on memory.
    fn search_in_step(&self, ids: [&[u8]; LANES]) -> [bool; LANES] {
        let (digits, all) = (ids.map(|id| self.index.digits_of(id)), &self.index.digits);
        let (mut bases, mut size) = ([0; LANES], all.len());
        while size > 1 {
            bases.iter_mut().zip(digits).for_each(|(base, digits)| {
                *base += size / 2 * usize::from(all[*base + size / 2] <= digits)
            });
            size -= size / 2;
        }
        let buckets: [_; LANES] = std::array::from_fn(|lane| {
            let above = bases[lane] + usize::from(all[bases[lane]] <= digits[lane]);
            self.positions(self.index.bucket(ids[lane], digits[lane], above))
        });
        (bases, size) = (
            buckets.each_ref().map(|bucket| bucket.start),
            self.layout.bucket_size.min(self.layout.count),
        );
        while size > 1 {
            let middles: [_; LANES] =
                std::array::from_fn(|lane| (bases[lane] + size / 2).min(buckets[lane].end - 1));
            let starts = middles.map(|middle| self.start(middle));
            self.touch(starts.into_iter());
            for lane in 0..LANES {
                let (probe, id) = (self.id(middles[lane]), ids[lane]);
                let order =
                    crate::value::text::digits(probe, 0).cmp(&crate::value::text::digits(id, 0));
                let is_not_above = if order.is_eq() {
                    probe <= id
                } else {
                    order.is_lt()
                };
                bases[lane] =
                    std::hint::select_unpredictable(is_not_above, middles[lane], bases[lane]);
            }
            size -= size / 2;
        }
        std::array::from_fn(|lane| self.id(bases[lane]) == ids[lane])
    }

    /// The positions of the IDs that start with `prefix`.
    pub(crate) fn with_prefix(&self, prefix: &[u8]) -> Range<usize> {
        self.narrow(0..self.layout.count, 0, prefix)
    }

    /// Of IDs that share their first `depth` bytes, those that go on with `next`.
    pub(crate) fn narrow(&self, within: Range<usize>, depth: usize, next: &[u8]) -> Range<usize> {
        let rest = |position| self.id(position).get(depth..).unwrap_or_default();
        let start = partition_point(within.clone(), |position| rest(position) < next);
        start..partition_point(start..within.end, |position| {
            rest(position).starts_with(next)
        })
    }
}
