//! Notices when one side's signs are the wrong way round.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::budget::MIB;
use crate::value::Amount;

/// Flipping must pair more than this many times the rows that pair as they are.
const LEAST_GAIN: u64 = 2;
/// It must also pair more than one row for this many sampled sizes, or it could be chance.
const MOST_SIZES_PER_PAIR: u64 = 5;

#[derive(Clone, Copy, Default)]
struct RowsBySign {
    positive: u64,
    negative: u64,
}

/// Counts one side's rows by sign, for a sample of the amounts' sizes.
///
/// The sample is chosen by a fixed hash of the size, so both sides choose the same sizes.
pub struct SignSample {
    /// One size in this many is sampled.
    one_in: u64,
    rows_by_hash: foldhash::HashMap<u64, RowsBySign>,
}

impl SignSample {
    /// Samples about as many sizes as a mebibyte of rows has, however large the sources are.
    pub fn new(source_bytes: u64) -> SignSample {
        SignSample {
            one_in: 1 + source_bytes / MIB as u64,
            rows_by_hash: Default::default(),
        }
    }

    pub fn count(&mut self, amount: Amount) {
        // As a float, 5 and 5.00 have the same bits. No figure of the result depends on it.
        let hash = FixedState::default().hash_one(amount.abs().to_f64().to_bits());
        if !hash.is_multiple_of(self.one_in) {
            return;
        }
        let rows = self.rows_by_hash.entry(hash).or_default();
        if amount.is_negative() {
            rows.negative += 1;
        } else {
            rows.positive += 1;
        }
    }

    /// Adds what another reader of the same side has counted.
    pub fn add(&mut self, other: &SignSample) {
        for (hash, more) in &other.rows_by_hash {
            let rows = self.rows_by_hash.entry(*hash).or_default();
            rows.positive += more.positive;
            rows.negative += more.negative;
        }
    }

    /// Returns whether far more amounts have their equal on the other side once a sign is flipped.
    pub fn agrees_better_flipped(&self, other: &SignSample) -> bool {
        let mut pairs_as_is = 0;
        let mut pairs_flipped = 0;
        for (hash, ours) in &self.rows_by_hash {
            let Some(theirs) = other.rows_by_hash.get(hash) else {
                continue;
            };
            pairs_as_is += ours.positive.min(theirs.positive) + ours.negative.min(theirs.negative);
            pairs_flipped +=
                ours.positive.min(theirs.negative) + ours.negative.min(theirs.positive);
        }
        let sizes = self.rows_by_hash.len().min(other.rows_by_hash.len()) as u64;
        pairs_flipped > LEAST_GAIN * pairs_as_is && pairs_flipped * MOST_SIZES_PER_PAIR > sizes
    }
}
