//! What each key's amounts net to, in a hash table that is quick to add to.

use hashbrown::HashTable;

use crate::engine::ByteHasher;
use crate::engine::encoding::{self, Reader};
use crate::platform;

/// How many rows ahead a key's entry is fetched into the cache.
const PREFETCH_DISTANCE: usize = 16;
/// A table may be less than half full, and holds its old entries too while it grows.
const MOST_BYTES_PER_ENTRY: usize = 4 * size_of::<Entry>();
/// The same goes for the buffer of keys.
const MOST_BYTES_PER_KEY_BYTE: usize = 3;
/// The first and the last eight bytes are all of a key of up to this length.
const SHORT_KEY_BYTES: usize = 16;

/// Nearly every search among the keys that are left fails, and does so sooner in a sparse table.
const LEAST_ROOM_FOR_SEARCHES: usize = 4096;

/// An amount in one currency, as a whole number of some small unit.
#[derive(Clone, Copy)]
pub struct Net {
    pub units: i64,
    /// Any number that tells the currencies apart.
    pub currency: u16,
}

impl Net {
    /// Stands for what no `Net` can hold. It stays unknown whatever is added.
    pub const UNKNOWN: Net = Net {
        units: 0,
        currency: u16::MAX,
    };

    fn is_unknown(self) -> bool {
        self.currency == Net::UNKNOWN.currency
    }

    fn is_zero(self) -> bool {
        self.units == 0 && !self.is_unknown()
    }

    #[inline(always)]
    fn plus(self, other: Net) -> Net {
        if self.currency == other.currency
            && let Some(units) = self.units.checked_add(other.units)
        {
            Net { units, ..self }
        } else if self.is_zero() {
            other
        } else if other.is_zero() {
            self
        } else {
            Net::UNKNOWN
        }
    }
}

/// One key with its net. It is half a cache line, and a short key is compared within it.
#[repr(align(32))]
struct Entry {
    key_ends: (u64, u64),
    units: i64,
    /// Where the whole key is in [`NetTable::keys`].
    key_start: u32,
    key_length: u8,
    currency: u16,
}

impl Entry {
    #[inline(always)]
    fn net(&self) -> Net {
        Net {
            units: self.units,
            currency: self.currency,
        }
    }

    fn key<'k>(&self, keys: &'k [u8]) -> &'k [u8] {
        Reader(&keys[self.key_start as usize..]).bytes()
    }

    #[inline(always)]
    fn has_key(&self, key: &[u8], keys: &[u8]) -> bool {
        self.key_ends == ends_of(key)
            && self.key_length == capped_length(key)
            && (key.len() <= SHORT_KEY_BYTES || self.key(keys) == key)
    }
}

#[inline(always)]
fn capped_length(key: &[u8]) -> u8 {
    u8::try_from(key.len()).unwrap_or(u8::MAX)
}

/// Returns a key's first and last bytes, which may overlap.
#[inline(always)]
fn ends_of(key: &[u8]) -> (u64, u64) {
    if let (Some(first), Some(last)) = (key.first_chunk(), key.last_chunk()) {
        return (u64::from_le_bytes(*first), u64::from_le_bytes(*last));
    }
    if let (Some(first), Some(last)) = (key.first_chunk(), key.last_chunk()) {
        return (
            u32::from_le_bytes(*first).into(),
            u32::from_le_bytes(*last).into(),
        );
    }
    let mut all = 0;
    for byte in key {
        all = all << 8 | u64::from(*byte);
    }
    (all, 0)
}

/// The net of each key so far.
#[derive(Default)]
pub struct NetTable {
    entries: HashTable<Entry>,
    /// Each key after its length, end to end.
    keys: Vec<u8>,
    hasher: ByteHasher,
    /// Those of the batch that is being added.
    hashes: Vec<u64>,
}

impl NetTable {
    pub fn key_count(&self) -> usize {
        self.entries.len()
    }

    /// Returns the most memory that it can have taken so far.
    pub fn most_bytes(&self) -> usize {
        self.entries.len() * MOST_BYTES_PER_ENTRY + self.keys.len() * MOST_BYTES_PER_KEY_BYTE
    }

    /// Adds each net to its key. All keys are hashed first, so that entries can be fetched ahead.
    pub fn add_batch<'k>(&mut self, keys: impl Iterator<Item = &'k [u8]> + Clone, nets: &[Net]) {
        let mut hashes = std::mem::take(&mut self.hashes);
        hashes.clear();
        hashes.extend(keys.clone().map(|key| self.hasher.hash(key)));
        for (position, (key, net)) in keys.zip(nets).enumerate() {
            if let Some(ahead) = hashes.get(position + PREFETCH_DISTANCE)
                && let Some(entry) = self.entries.iter_hash(*ahead).next()
            {
                platform::prefetch(std::slice::from_ref(entry), 0);
            }
            self.add(hashes[position], key, *net);
        }
        self.hashes = hashes;
    }

    #[inline(always)]
    fn add(&mut self, hash: u64, key: &[u8], net: Net) {
        let has_key = |entry: &Entry| entry.has_key(key, &self.keys);
        match self.entries.find_mut(hash, has_key) {
            Some(entry) => {
                let sum = entry.net().plus(net);
                entry.units = sum.units;
                entry.currency = sum.currency;
            }
            None => self.insert(hash, key, net),
        }
    }

    #[inline(never)]
    fn insert(&mut self, hash: u64, key: &[u8], net: Net) {
        let entry = Entry {
            key_ends: ends_of(key),
            units: net.units,
            key_start: self.keys.len() as u32,
            key_length: capped_length(key),
            currency: net.currency,
        };
        encoding::put_bytes(&mut self.keys, key);
        let hash_of = |entry: &Entry| self.hasher.hash(entry.key(&self.keys));
        self.entries.insert_unique(hash, entry, hash_of);
    }

    /// Adds another table's nets. Returns false if it has stopped for outgrowing `most_bytes`.
    pub fn absorb(&mut self, other: NetTable, most_bytes: usize) -> bool {
        if self.entries.is_empty() {
            *self = other;
            return self.most_bytes() <= most_bytes;
        }
        for entry in &other.entries {
            let key = entry.key(&other.keys);
            self.add(self.hasher.hash(key), key, entry.net());
            if self.most_bytes() > most_bytes {
                return false;
            }
        }
        true
    }

    /// Returns a table of only the keys that are not known to net to zero.
    pub fn without_zeros(self) -> NetTable {
        let mut rest = NetTable {
            entries: HashTable::with_capacity(LEAST_ROOM_FOR_SEARCHES),
            ..NetTable::default()
        };
        for entry in self.entries.iter().filter(|entry| !entry.net().is_zero()) {
            let key = entry.key(&self.keys);
            rest.insert(rest.hasher.hash(key), key, entry.net());
        }
        rest
    }

    #[inline]
    pub fn contains(&self, key: &[u8]) -> bool {
        let has_key = |entry: &Entry| entry.has_key(key, &self.keys);
        self.entries.find(self.hasher.hash(key), has_key).is_some()
    }
}
