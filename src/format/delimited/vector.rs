//! The splitter's steps in vector instructions, chosen by what the processor has.

use std::arch::x86_64::*;
use std::sync::LazyLock;

use super::dialect::Dialect;
use crate::format::delimited::marks::{Found, Marks, Positions, Room, first_chunk};

/// Instructions that this processor has been seen to have.
#[derive(Debug, Clone, Copy)]
pub struct Vectors {
    /// AVX-512 with its byte instructions, and not just AVX2.
    wide: bool,
}

impl Vectors {
    /// All that the processor has, the fastest last.
    pub fn present() -> impl Iterator<Item = Vectors> {
        let narrow = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt")
            && is_x86_feature_detected!("pclmulqdq");
        let wide = is_x86_feature_detected!("avx512vbmi2") && is_x86_feature_detected!("bmi2");
        [false, true]
            .into_iter()
            .filter(move |is_wide| narrow && (wide || !is_wide))
            .map(|wide| Vectors { wide })
    }

    #[inline]
    pub fn fastest() -> Option<Vectors> {
        static FASTEST: LazyLock<Option<Vectors>> = LazyLock::new(|| Vectors::present().last());
        *FASTEST
    }

    #[inline]
    pub fn scan(self, marks: &mut Marks, bytes: &[u8], dialect: Dialect) -> bool {
        // SAFETY: only `present` makes a `Vectors`.
        unsafe {
            if self.wide {
                scan_wide(marks, bytes, dialect)
            } else {
                scan_narrow(marks, bytes, dialect)
            }
        }
    }

    /// Something that is UTF-8 if and only if `text` is: if it can, `text` with each run of ASCII cut short.
    pub fn squeeze<'a>(self, text: &'a [u8], out: &'a mut Vec<u8>) -> &'a [u8] {
        // SAFETY: only `present` makes a `Vectors`.
        if self.wide {
            unsafe { squeeze_wide(text, out) }
        } else {
            text
        }
    }

    #[inline]
    pub fn list(self, marks: &Marks, length: usize, out: &mut Positions) {
        // SAFETY: only `present` makes a `Vectors`.
        unsafe {
            if self.wide {
                list_wide(marks, length, out)
            } else {
                list_narrow(marks, length, out)
            }
        }
    }
}

#[inline]
#[target_feature(enable = "pclmulqdq")]
fn parity(bits: u64) -> u64 {
    _mm_cvtsi128_si64(_mm_clmulepi64_si128::<0>(
        _mm_cvtsi64_si128(bits as i64),
        _mm_set1_epi8(-1),
    )) as u64
}

#[target_feature(enable = "avx2,bmi1,popcnt,pclmulqdq")]
fn scan_narrow(marks: &mut Marks, bytes: &[u8], dialect: Dialect) -> bool {
    let find = |bytes: &[u8], delimiter| {
        let [low, high]: [__m256i; 2] = bytemuck::cast(first_chunk(bytes));
        let bits = |low, high| {
            u64::from(_mm256_movemask_epi8(low) as u32)
                | u64::from(_mm256_movemask_epi8(high) as u32) << 32
        };
        Found::of(delimiter, bits(low, high), |byte| {
            let byte = _mm256_set1_epi8(byte as i8);
            bits(_mm256_cmpeq_epi8(low, byte), _mm256_cmpeq_epi8(high, byte))
        })
    };
    marks.count_quotes(bytes, dialect, find, |bits| parity(bits))
}

#[target_feature(enable = "avx2,bmi1,popcnt")]
fn list_narrow(marks: &Marks, length: usize, out: &mut Positions) {
    marks.list_portably(length, out);
}

#[inline]
#[target_feature(enable = "avx512vbmi2,bmi2")]
fn find_wide(bytes: &[u8], delimiter: u8) -> Found {
    let chunk: __m512i = match bytes.first_chunk::<64>() {
        Some(chunk) => bytemuck::cast(*chunk),
        // SAFETY: the mask covers just these bytes, and a masked load touches no others.
        None => unsafe {
            _mm512_maskz_loadu_epi8(!(u64::MAX << bytes.len()), bytes.as_ptr().cast())
        },
    };
    Found::of(delimiter, _mm512_movepi8_mask(chunk), |byte| {
        _mm512_cmpeq_epi8_mask(chunk, _mm512_set1_epi8(byte as i8))
    })
}

#[target_feature(enable = "avx512vbmi2,bmi1,bmi2,popcnt,pclmulqdq")]
fn scan_wide(marks: &mut Marks, bytes: &[u8], dialect: Dialect) -> bool {
    // A list gets a copy of the loop, without the steps for quotes and delimiters.
    match dialect {
        Dialect::LIST => marks.count_quotes(
            bytes,
            Dialect::LIST,
            |bytes, delimiter| find_wide(bytes, delimiter),
            |_| 0,
        ),
        _ => marks.count_quotes(
            bytes,
            dialect,
            |bytes, delimiter| find_wide(bytes, delimiter),
            |bits| parity(bits),
        ),
    }
}

#[target_feature(enable = "avx512vbmi2,popcnt")]
fn squeeze_wide<'a>(text: &[u8], out: &'a mut Vec<u8>) -> &'a [u8] {
    let (chunks, rest) = text.as_chunks::<64>();
    let (mut length, mut after_high) = (0, 0);
    for chunk in chunks {
        if out.len() < length + 128 {
            out.resize(2 * length + 128, 0);
        }
        let chunk: __m512i = bytemuck::cast(*chunk);
        let high = _mm512_movepi8_mask(chunk);
        let kept = high | high << 1 | std::mem::replace(&mut after_high, high >> 63);
        out[length..][..64]
            .copy_from_slice(bytemuck::bytes_of(&_mm512_maskz_compress_epi8(kept, chunk)));
        length += kept.count_ones() as usize;
    }
    out.splice(length.., rest.iter().copied());
    out
}

#[target_feature(enable = "avx512vbmi2,bmi1,bmi2,popcnt")]
fn list_wide(marks: &Marks, length: usize, out: &mut Positions) {
    let offsets: __m512i = bytemuck::cast(std::array::from_fn::<u8, 64, _>(|at| at as u8));
    let spread = |bits: u64, Room { slots, base }: Room| {
        let mut offsets = _mm512_maskz_compress_epi8(bits, offsets);
        for (step, sixteen) in (1..).zip(slots.as_chunks_mut::<16>().0) {
            let widened = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(offsets));
            *sixteen = bytemuck::cast(_mm512_add_epi32(widened, _mm512_set1_epi32(base as i32)));
            if bits.count_ones() <= 16 * step {
                break;
            }
            offsets = _mm512_alignr_epi32::<4>(offsets, offsets);
        }
    };
    marks.list_with(length, out, |all, ends, cells, records| {
        spread(all, cells);
        spread(_pext_u64(ends, all), records);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn squeezing_neither_mends_nor_breaks_utf8() {
        let (mut random, mut out) = (fastrand::Rng::with_seed(4), Vec::new());
        for vectors in Vectors::present().flat_map(|vectors| [vectors; 3000]) {
            let pieces = (0..random.usize(..60))
                .map(|_| ["a", "bcdefgh", "é", "東", "😀"][random.usize(..5)]);
            let mut text = pieces.collect::<String>().into_bytes();
            if random.bool() {
                text.insert(
                    random.usize(..=text.len()),
                    [b'x', 0x80, 0xC3][random.usize(..3)],
                );
            }
            let squeezed = vectors.squeeze(&text, &mut out);
            assert_eq!(
                str::from_utf8(squeezed).is_ok(),
                str::from_utf8(&text).is_ok(),
                "{}",
                text.escape_ascii()
            );
        }
    }
}
