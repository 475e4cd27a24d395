//! The encoding of what the engine stores. It lives only as long as a run, so it has no version,
//! and is read without checks beyond those of slicing.

use crate::value::{Amount, Currency, Totals};

#[inline]
pub fn put_number(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline]
pub fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_number(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

#[inline]
pub fn put_amount(out: &mut Vec<u8>, amount: Amount) {
    let (units, scale) = amount.parts();
    out.push(scale << 1 | u8::from(units < 0));
    put_number(out, units.unsigned_abs() as u64);
    put_number(out, (units.unsigned_abs() >> 64) as u64);
}

/// Days sort as these bytes do.
#[inline]
pub fn day_bytes(day: i32) -> [u8; 4] {
    (day ^ i32::MIN).to_be_bytes()
}

pub fn put_totals(out: &mut Vec<u8>, totals: &Totals) {
    put_number(out, totals.iter().len() as u64);
    for (currency, amount) in totals.iter() {
        put_bytes(out, currency.as_bytes());
        put_amount(out, amount);
    }
}

/// Takes values off the front of a slice.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub fn take(&mut self, length: usize) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(length);
        taken
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        let bytes = self.take(N);
        std::array::from_fn(|at| bytes[at])
    }

    #[inline]
    pub fn byte(&mut self) -> u8 {
        self.take(1)[0]
    }

    #[inline]
    pub fn number(&mut self) -> u64 {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = self.byte();
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return number;
            }
            shift += 7;
        }
    }

    #[inline]
    pub fn bytes(&mut self) -> &'a [u8] {
        let length = self.number();
        self.take(length as usize)
    }

    #[inline(always)]
    pub fn amount(&mut self) -> Amount {
        let head = self.byte();
        let size = i128::from(self.number()) | i128::from(self.number()) << 64;
        Amount::new(if head & 1 == 1 { -size } else { size }, head >> 1)
    }

    #[inline]
    pub fn day(&mut self) -> i32 {
        i32::from_be_bytes(self.array()) ^ i32::MIN
    }

    pub fn totals(&mut self) -> Totals {
        (0..self.number())
            .map(|_| {
                (
                    Currency::named(&String::from_utf8_lossy(self.bytes())),
                    self.amount(),
                )
            })
            .collect()
    }
}

/// The bytes that a record takes beyond its key and value.
pub const RECORD_HEAD: usize = 8;

/// Appends a record.
#[inline]
pub fn put_record(out: &mut Vec<u8>, key: &[u8], value: &[u8]) {
    start_record(out, key, value.len());
    out.extend_from_slice(value);
}

/// Appends all of a record but its value.
#[inline]
pub fn start_record(out: &mut Vec<u8>, key: &[u8], value_length: usize) {
    out.reserve(RECORD_HEAD + key.len() + value_length);
    out.extend_from_slice(&(key.len() as u64 | (value_length as u64) << 32).to_le_bytes());
    out.extend_from_slice(key);
}

/// The lengths of the key and the value of the record that starts `bytes`.
#[inline]
pub fn record_lengths(bytes: &[u8]) -> (usize, usize) {
    let head = word(bytes);
    (head as u32 as usize, (head >> 32) as usize)
}

/// The key and the value of the record that starts `bytes`.
#[inline]
pub fn record(bytes: &[u8]) -> (&[u8], &[u8]) {
    let (key, value) = record_lengths(bytes);
    bytes[RECORD_HEAD..][..key + value].split_at(key)
}

pub fn records(mut page: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        let (key, value) = (!page.is_empty()).then(|| record(page))?;
        page = &page[RECORD_HEAD + key.len() + value.len()..];
        Some((key, value))
    })
}

/// The first eight bytes, little-endian.
#[inline]
pub fn word(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(
        *bytes
            .first_chunk()
            .expect("the engine wrote these eight bytes"),
    )
}

/// Starts to fetch the usual row's worth of bytes from `at` on.
#[inline(always)]
pub fn prefetch_row(bytes: &[u8], at: usize) {
    crate::platform::prefetch(bytes, at);
    crate::platform::prefetch(bytes, at + 64);
}
