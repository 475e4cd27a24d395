//! The splitter's steps in x86 vector instructions, chosen by what the processor has.
//!
//! The loops themselves are in [`marks`](super::marks). Each function here supplies the steps that
//! need vectors, and gets its own copy of the loop, compiled for its instructions.

use std::arch::x86_64::*;
use std::sync::LazyLock;

use super::dialect::Dialect;
use super::marks::{ByteMasks, CHUNK_BYTES, Marks, Pieces, Positions, Slots, padded_chunk};

/// Proof that this processor has a set of instructions. Only [`Vectors::available`] makes one.
#[derive(Debug, Clone, Copy)]
pub struct Vectors(InstructionSet);

#[derive(Debug, Clone, Copy)]
enum InstructionSet {
    /// AVX2, with BMI1, POPCNT and PCLMULQDQ.
    Avx2,
    /// All of those, and AVX-512 with VBMI2 and BMI2.
    Avx512,
}

impl Vectors {
    /// Returns each set of instructions that the processor has, the fastest last.
    pub fn available() -> Vec<Vectors> {
        let has_avx2 = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt")
            && is_x86_feature_detected!("pclmulqdq");
        let has_avx512 =
            has_avx2 && is_x86_feature_detected!("avx512vbmi2") && is_x86_feature_detected!("bmi2");
        let mut available = Vec::new();
        if has_avx2 {
            available.push(Vectors(InstructionSet::Avx2));
        }
        if has_avx512 {
            available.push(Vectors(InstructionSet::Avx512));
        }
        available
    }

    #[inline]
    pub fn fastest() -> Option<Vectors> {
        static FASTEST: LazyLock<Option<Vectors>> = LazyLock::new(|| Vectors::available().pop());
        *FASTEST
    }

    /// Marks `bytes` as [`Marks::scan_by_counting`] does.
    #[inline]
    pub fn scan(self, marks: &mut Marks, bytes: &[u8], dialect: Dialect) -> bool {
        // SAFETY: `self` exists only if the processor has the instructions that it names.
        unsafe {
            match self.0 {
                InstructionSet::Avx2 => scan_avx2(marks, bytes, dialect),
                InstructionSet::Avx512 => scan_avx512(marks, bytes, dialect),
            }
        }
    }

    /// Does the work of [`Marks::list`].
    #[inline]
    pub fn list(self, marks: &Marks, pieces: Pieces, length: usize, out: &mut Positions) {
        // SAFETY: `self` exists only if the processor has the instructions that it names.
        unsafe {
            match self.0 {
                InstructionSet::Avx2 => list_avx2(marks, pieces, length, out),
                InstructionSet::Avx512 => list_avx512(marks, pieces, length, out),
            }
        }
    }

    /// Returns bytes that are valid UTF-8 if and only if `text` is. With AVX-512 they are `text`
    /// with its runs of ASCII cut short, and otherwise `text` itself.
    pub fn shorten_ascii_runs<'a>(self, text: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
        match self.0 {
            InstructionSet::Avx2 => text,
            // SAFETY: `self` exists only if the processor has the instructions that it names.
            InstructionSet::Avx512 => unsafe { shorten_ascii_runs_avx512(text, scratch) },
        }
    }
}

/// Sets each bit that has an odd number of set bits at or below it.
///
/// A carry-less multiplication by all ones takes the exclusive or of every shift to the left.
#[inline]
#[target_feature(enable = "pclmulqdq")]
fn prefix_xor(bits: u64) -> u64 {
    let all_ones = _mm_set1_epi8(-1);
    let product = _mm_clmulepi64_si128::<0>(_mm_cvtsi64_si128(bits as i64), all_ones);
    _mm_cvtsi128_si64(product) as u64
}

#[target_feature(enable = "avx2,bmi1,popcnt,pclmulqdq")]
fn scan_avx2(marks: &mut Marks, bytes: &[u8], dialect: Dialect) -> bool {
    // A `#[target_feature]` function does not implement `Fn`, so each is wrapped in a closure.
    let classify = |bytes: &[u8], delimiter| classify_avx2(bytes, delimiter);
    marks.scan_by_counting(bytes, dialect, classify, |bits| prefix_xor(bits))
}

/// Returns the masks of the first chunk of `bytes`, which fills two registers.
#[inline]
#[target_feature(enable = "avx2")]
fn classify_avx2(bytes: &[u8], delimiter: u8) -> ByteMasks {
    let [first, second]: [__m256i; 2] = bytemuck::cast(padded_chunk(bytes));
    ByteMasks::new(delimiter, high_bits_avx2(first, second), |byte| {
        // A comparison sets all bits of each equal byte, and so also its high bit.
        let wanted = _mm256_set1_epi8(byte as i8);
        high_bits_avx2(
            _mm256_cmpeq_epi8(first, wanted),
            _mm256_cmpeq_epi8(second, wanted),
        )
    })
}

/// Returns a mask of the high bits of the bytes in the two halves of a chunk.
#[inline]
#[target_feature(enable = "avx2")]
fn high_bits_avx2(first: __m256i, second: __m256i) -> u64 {
    let first = _mm256_movemask_epi8(first) as u32;
    let second = _mm256_movemask_epi8(second) as u32;
    u64::from(first) | (u64::from(second) << 32)
}

/// AVX2 has nothing that lists bits, but the portable loop is faster with BMI1 and POPCNT.
#[target_feature(enable = "avx2,bmi1,popcnt")]
fn list_avx2(marks: &Marks, pieces: Pieces, length: usize, out: &mut Positions) {
    marks.list_portably(pieces, length, out);
}

#[target_feature(enable = "avx512vbmi2,bmi1,bmi2,popcnt,pclmulqdq")]
fn scan_avx512(marks: &mut Marks, bytes: &[u8], dialect: Dialect) -> bool {
    let classify = |bytes: &[u8], delimiter| classify_avx512(bytes, delimiter);
    if dialect == Dialect::LIST {
        // Given constants, the compiler drops the steps for quotes and delimiters from this copy.
        marks.scan_by_counting(bytes, Dialect::LIST, classify, |_| 0)
    } else {
        marks.scan_by_counting(bytes, dialect, classify, |bits| prefix_xor(bits))
    }
}

/// Returns the masks of the first chunk of `bytes`, which fills one register.
#[inline]
#[target_feature(enable = "avx512vbmi2,bmi2")]
fn classify_avx512(bytes: &[u8], delimiter: u8) -> ByteMasks {
    let chunk: __m512i = match bytes.first_chunk::<CHUNK_BYTES>() {
        Some(chunk) => bytemuck::cast(*chunk),
        None => {
            let present = !(u64::MAX << bytes.len());
            // SAFETY: the mask covers just these bytes, and a masked load touches no others.
            unsafe { _mm512_maskz_loadu_epi8(present, bytes.as_ptr().cast()) }
        }
    };
    ByteMasks::new(delimiter, _mm512_movepi8_mask(chunk), |byte| {
        _mm512_cmpeq_epi8_mask(chunk, _mm512_set1_epi8(byte as i8))
    })
}

#[target_feature(enable = "avx512vbmi2,bmi1,bmi2,popcnt")]
fn list_avx512(marks: &Marks, pieces: Pieces, length: usize, out: &mut Positions) {
    marks.list_with(
        pieces,
        length,
        out,
        |cell_ends, record_ends, cell_slots, record_slots| {
            fill_avx512(cell_slots, cell_ends);
            // Extracting the bits at the cell ends leaves one bit for each cell, which is set if
            // that cell ends a record.
            fill_avx512(record_slots, _pext_u64(record_ends, cell_ends));
        },
    );
}

/// The numbers from 0 to 63.
const BYTE_OFFSETS: [u8; CHUNK_BYTES] = {
    let mut offsets = [0; CHUNK_BYTES];
    let mut offset = 0;
    while offset < CHUNK_BYTES {
        offsets[offset] = offset as u8;
        offset += 1;
    }
    offsets
};

/// Writes an entry for each set bit of `mask`, a register of them at a time.
#[inline]
#[target_feature(enable = "avx512vbmi2,popcnt")]
fn fill_avx512(slots: Slots, mask: u64) {
    const ENTRIES_PER_REGISTER: usize = 16;
    // Compressing moves the offsets of the set bits to the front of the register.
    let mut offsets = _mm512_maskz_compress_epi8(mask, bytemuck::cast(BYTE_OFFSETS));
    let base = _mm512_set1_epi32(slots.base as i32);
    let (steps, _) = slots.entries.as_chunks_mut::<ENTRIES_PER_REGISTER>();
    let mut written = 0;
    for step in steps {
        // Widen the first sixteen offsets from 8 bits to 32.
        let widened = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(offsets));
        *step = bytemuck::cast(_mm512_add_epi32(widened, base));
        written += ENTRIES_PER_REGISTER;
        if written >= mask.count_ones() as usize {
            break;
        }
        // Rotating by four 32-bit lanes brings the next sixteen offsets to the front.
        offsets = _mm512_alignr_epi32::<4>(offsets, offsets);
    }
}

/// Keeps each byte beyond ASCII and the byte after it. That byte has to stay, because without it
/// two broken halves of a character could join into a valid one.
#[target_feature(enable = "avx512vbmi2,popcnt")]
fn shorten_ascii_runs_avx512<'a>(text: &[u8], out: &'a mut Vec<u8>) -> &'a [u8] {
    let (chunks, rest) = text.as_chunks::<CHUNK_BYTES>();
    let mut length = 0;
    // This is 1 if the chunk before ended with a byte beyond ASCII.
    let mut carry = 0;
    for chunk in chunks {
        // A whole register is stored each time, however few of its bytes are kept.
        if out.len() < length + 2 * CHUNK_BYTES {
            out.resize(2 * (length + CHUNK_BYTES), 0);
        }
        let chunk: __m512i = bytemuck::cast(*chunk);
        let non_ascii = _mm512_movepi8_mask(chunk);
        let kept = non_ascii | (non_ascii << 1) | carry;
        carry = non_ascii >> 63;
        let compressed = _mm512_maskz_compress_epi8(kept, chunk);
        out[length..length + CHUNK_BYTES].copy_from_slice(bytemuck::bytes_of(&compressed));
        length += kept.count_ones() as usize;
    }
    out.truncate(length);
    out.extend_from_slice(rest);
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns text with characters of every length. Half the time it has one stray byte.
    fn random_text(random: &mut fastrand::Rng) -> Vec<u8> {
        let mut text = Vec::new();
        for _ in 0..random.usize(..60) {
            let piece = random.choice(["a", "bcdefgh", "é", "東", "😀"]).unwrap();
            text.extend_from_slice(piece.as_bytes());
        }
        if random.bool() {
            let stray_byte = random.choice([b'x', 0x80, 0xC3]).unwrap();
            text.insert(random.usize(..=text.len()), stray_byte);
        }
        text
    }

    #[test]
    fn shortening_ascii_runs_neither_mends_nor_breaks_utf8() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut scratch = Vec::new();
        for vectors in Vectors::available() {
            for _ in 0..3000 {
                let text = random_text(&mut random);
                let shortened = vectors.shorten_ascii_runs(&text, &mut scratch);
                assert_eq!(
                    str::from_utf8(shortened).is_ok(),
                    str::from_utf8(&text).is_ok(),
                    "{}",
                    text.escape_ascii()
                );
            }
        }
    }
}
