//! The index in memory that narrows a search down to one bucket.

use std::ops::Range;

use super::layout::{Layout, numbers_in};
use crate::value::bytes::sort_prefix;

/// The separators of a set: the first ID of each bucket.
pub struct BucketIndex {
    /// All separators, end to end.
    separators: Vec<u8>,
    /// Where each separator starts, and then where the last one ends.
    offsets: Vec<u32>,
    /// The length of the start that all separators share, such as `https://example.com/`.
    shared_bytes: usize,
    /// The next eight bytes of each separator, as a number. They nearly always decide a comparison.
    prefixes: Vec<u64>,
}

impl BucketIndex {
    /// Copies the separators of a file whose layout has been checked.
    pub fn new(file: &[u8], layout: &Layout) -> BucketIndex {
        let mut index = BucketIndex {
            separators: file[layout.separators.clone()].to_vec(),
            offsets: numbers_in(file, &layout.separator_offsets).collect(),
            shared_bytes: 0,
            prefixes: Vec::new(),
        };
        // The separators are sorted, so all of them share what the first and the last share.
        let first = index.separator(0);
        let last = index.separator(layout.bucket_count - 1);
        let pairs = first.iter().zip(last);
        index.shared_bytes = pairs.take_while(|(left, right)| left == right).count();
        index.prefixes = (0..layout.bucket_count)
            .map(|bucket| index.prefix_of(index.separator(bucket)))
            .collect();
        index
    }

    #[inline]
    pub fn separator(&self, bucket: usize) -> &[u8] {
        &self.separators[self.offsets[bucket] as usize..self.offsets[bucket + 1] as usize]
    }

    /// Returns the only bucket that can hold `id`: the last whose separator is not above it, or
    /// else the first.
    #[inline]
    pub fn bucket_of(&self, id: &[u8]) -> usize {
        let prefix = self.prefix_of(id);
        let first_above = self.prefixes.partition_point(|other| *other <= prefix);
        self.settle_bucket(id, prefix, first_above)
    }

    /// Returns the [bucket](Self::bucket_of) of each ID.
    ///
    /// The binary searches take their steps together, with no branch that depends on what they
    /// read, so the processor waits for all of their reads at once.
    #[inline]
    pub fn buckets_of<const N: usize>(&self, ids: &[&[u8]; N]) -> [usize; N] {
        let id_prefixes = ids.map(|id| self.prefix_of(id));
        // Each search has narrowed down to `candidates` buckets, from its entry in `lowest` on.
        let mut lowest = [0; N];
        let mut candidates = self.prefixes.len();
        while candidates > 1 {
            let half = candidates / 2;
            for lane in 0..N {
                let is_in_upper_half = self.prefixes[lowest[lane] + half] <= id_prefixes[lane];
                lowest[lane] += half * usize::from(is_in_upper_half);
            }
            candidates -= half;
        }
        std::array::from_fn(|lane| {
            let prefix = id_prefixes[lane];
            let first_above = lowest[lane] + usize::from(self.prefixes[lowest[lane]] <= prefix);
            self.settle_bucket(ids[lane], prefix, first_above)
        })
    }

    #[inline]
    fn prefix_of(&self, id: &[u8]) -> u64 {
        sort_prefix(id, self.shared_bytes)
    }

    /// Finishes a search of the prefixes. `first_above` is the first bucket whose prefix is above
    /// the ID's `prefix`.
    #[inline]
    fn settle_bucket(&self, id: &[u8], prefix: u64, first_above: usize) -> usize {
        // An ID that lacks the shared start sorts before all separators, or after them all.
        let shared = &self.separators[..self.shared_bytes];
        if !shared.is_empty() && !id.starts_with(shared) {
            let last_bucket = self.prefixes.len() - 1;
            return if id < shared { 0 } else { last_bucket };
        }
        if first_above == 0 || self.prefixes[first_above - 1] != prefix {
            return first_above.saturating_sub(1);
        }
        // Separators with the same prefix as the ID have to be compared in full.
        let first_tied = self.prefixes[..first_above].partition_point(|other| *other < prefix);
        let tied = first_tied..first_above;
        partition_point(tied, |bucket| self.separator(bucket) <= id).saturating_sub(1)
    }
}

/// Returns the first position in a range for which `is_before` is false, by binary search.
#[inline]
pub fn partition_point(mut range: Range<usize>, is_before: impl Fn(usize) -> bool) -> usize {
    while range.start < range.end {
        let middle = range.start.midpoint(range.end);
        if is_before(middle) {
            range.start = middle + 1;
        } else {
            range.end = middle;
        }
    }
    range.start
}
