//! The split-block Bloom filter that answers most misses with one read.

pub type Block = [u8; 32];

const SALTS: [u32; 8] = [
    0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31,
];
const FALSE_POSITIVES: f64 = 0.01;

pub fn block_count(ids: usize) -> usize {
    (ids as f64 * (-8.0 / (1.0 - FALSE_POSITIVES.powf(1.0 / 8.0)).ln()) / 256.0).ceil() as usize
}

/// FNV-1a, and then MurmurHash3's finaliser.
#[inline(always)]
pub fn hash(id: &[u8]) -> u64 {
    let hash = id.iter().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3)
    });
    let hash = [0xff51_afd7_ed55_8ccd, 0xc4ce_b9fe_1a85_ec53]
        .iter()
        .fold(hash, |hash, factor| {
            (hash ^ hash >> 33).wrapping_mul(*factor)
        });
    hash ^ hash >> 33
}

#[inline(always)]
pub fn block_of(hash: u64, blocks: usize) -> usize {
    (((hash >> 32) * blocks as u64) >> 32) as usize
}

/// Each word's byte and bit.
#[inline(always)]
fn bits(hash: u64) -> impl Iterator<Item = (usize, u8)> {
    SALTS
        .iter()
        .map(move |salt| (hash as u32).wrapping_mul(*salt) >> 27)
        .enumerate()
        .map(|(word, bit)| (4 * word + bit as usize / 8, 1 << (bit % 8)))
}

#[inline]
pub fn insert(block: &mut Block, hash: u64) {
    bits(hash).for_each(|(byte, bit)| block[byte] |= bit);
}

/// An empty filter rules nothing out.
#[inline(always)]
pub fn may_hold(blocks: &[Block], hash: u64) -> bool {
    blocks
        .get(block_of(hash, blocks.len()))
        .is_none_or(|block| {
            bits(hash).fold(0, |missing, (byte, bit)| missing | (bit & !block[byte])) == 0
        })
}
