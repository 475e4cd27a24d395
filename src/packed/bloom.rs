//! The split-block Bloom filter that answers most misses with one read.
//!
//! An ID's hash picks one block, and one bit in each of that block's eight words. The hash and the
//! salts are part of the file format.

pub const BLOCK_BYTES: usize = 32;

/// Eight little-endian words of 32 bits.
pub type Block = [u8; BLOCK_BYTES];

/// One odd multiplier for each word of a block.
const SALTS: [u32; 8] = [
    0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31,
];

/// The share of absent IDs that the filter is sized to let through.
const FALSE_POSITIVE_RATE: f64 = 0.01;

/// Returns how many blocks a filter for this many IDs has.
pub fn block_count(id_count: usize) -> usize {
    // The usual size of a Bloom filter that sets k bits for each ID: -k / ln(1 - p^(1/k)).
    let bits_set = SALTS.len() as f64;
    let bits_per_id = -bits_set / (1.0 - FALSE_POSITIVE_RATE.powf(1.0 / bits_set)).ln();
    let bits_per_block = (8 * BLOCK_BYTES) as f64;
    (id_count as f64 * bits_per_id / bits_per_block).ceil() as usize
}

/// Returns the ID's 64-bit FNV-1a hash, mixed by MurmurHash3's finaliser.
#[inline]
pub fn hash(id: &[u8]) -> u64 {
    const FNV_OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const FNV_PRIME: u64 = 0x100_0000_01b3;
    let mut hash = FNV_OFFSET_BASIS;
    for byte in id {
        hash = (hash ^ u64::from(*byte)).wrapping_mul(FNV_PRIME);
    }
    // FNV-1a alone spreads an ID's last bytes poorly over the bits that pick the block.
    hash = (hash ^ (hash >> 33)).wrapping_mul(0xff51_afd7_ed55_8ccd);
    hash = (hash ^ (hash >> 33)).wrapping_mul(0xc4ce_b9fe_1a85_ec53);
    hash ^ (hash >> 33)
}

/// Returns the block of a hash: its upper half, scaled to `0..block_count` without a division.
#[inline]
pub fn block_of(hash: u64, block_count: usize) -> usize {
    (((hash >> 32) * block_count as u64) >> 32) as usize
}

/// One bit of a block.
struct Bit {
    byte: usize,
    mask: u8,
}

/// Returns the bit that the lower half of a hash picks in one word of its block.
#[inline]
fn bit_in_word(hash: u64, word: usize) -> Bit {
    // The top five bits of the product number one of the word's 32 bits.
    let bit = (hash as u32).wrapping_mul(SALTS[word]) >> 27;
    Bit {
        byte: 4 * word + bit as usize / 8,
        mask: 1 << (bit % 8),
    }
}

#[inline]
pub fn insert(block: &mut Block, hash: u64) {
    for word in 0..SALTS.len() {
        let bit = bit_in_word(hash, word);
        block[bit.byte] |= bit.mask;
    }
}

/// Returns false only if no ID with this hash was inserted.
#[inline]
pub fn may_hold(blocks: &[Block], hash: u64) -> bool {
    // A set of format version 1 has no filter, which rules nothing out.
    let Some(block) = blocks.get(block_of(hash, blocks.len())) else {
        return true;
    };
    // All eight bits are tested, because an early exit would be a branch that is hard to predict.
    let mut missing = 0;
    for word in 0..SALTS.len() {
        let bit = bit_in_word(hash, word);
        missing |= bit.mask & !block[bit.byte];
    }
    missing == 0
}
