//! Hashes that are the same on every run, since samples and ties go by them.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

#[inline]
pub fn long_hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// A hash for words. Two that share one by chance only look a little more alike than they are.
#[inline]
pub fn short_hash(value: impl Hash) -> u32 {
    long_hash(value) as u32
}
