//! The hashing of keys and rows. Hashes only find candidates: bytes decide what is equal.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;

/// A hash function with a random seed. Its clones agree with it.
#[derive(Clone, Default)]
pub struct ByteHasher(RandomState);

impl ByteHasher {
    #[inline]
    pub fn hash(&self, bytes: &[u8]) -> u64 {
        let mut hasher = self.0.build_hasher();
        hasher.write(bytes);
        hasher.finish()
    }
}
