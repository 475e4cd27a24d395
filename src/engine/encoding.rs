//! The byte encoding of what the engine and the tasks store during a run.
//!
//! It lives only as long as the run, so it has no version, and is read without checks beyond those
//! of slicing.

use crate::value::{Amount, Currency, Totals};

/// Set in each byte of a number but the last. The other seven bits hold its digits, lowest first.
const MORE_BYTES: u8 = 0x80;
const CACHE_LINE_BYTES: usize = 64;

/// Appends a number in as few bytes as it needs.
#[inline]
pub fn put_number(out: &mut Vec<u8>, mut number: u64) {
    while number >= u64::from(MORE_BYTES) {
        out.push(number as u8 | MORE_BYTES);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Appends bytes behind their length.
#[inline]
pub fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_number(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// Appends an amount: a byte with its scale and sign, and then both halves of its magnitude.
#[inline]
pub fn put_amount(out: &mut Vec<u8>, amount: Amount) {
    let units = amount.units();
    let scale = amount.scale();
    let magnitude = units.unsigned_abs();
    out.push(scale << 1 | u8::from(units < 0));
    put_number(out, magnitude as u64);
    put_number(out, (magnitude >> 64) as u64);
}

/// Returns bytes that sort as the days do. Flipping the sign bit puts negative days first.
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

/// Takes values off the front of a slice. It holds the bytes that are still unread.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub fn take(&mut self, length: usize) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(length);
        self.0 = rest;
        taken
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        let mut array = [0; N];
        array.copy_from_slice(self.take(N));
        array
    }

    #[inline]
    pub fn byte(&mut self) -> u8 {
        self.take(1)[0]
    }

    /// Reads what [`put_number`] wrote.
    #[inline]
    pub fn number(&mut self) -> u64 {
        let mut number = 0;
        let mut shift = 0;
        loop {
            let byte = self.byte();
            number |= u64::from(byte & !MORE_BYTES) << shift;
            if byte & MORE_BYTES == 0 {
                return number;
            }
            shift += 7;
        }
    }

    /// Reads what [`put_bytes`] wrote.
    #[inline]
    pub fn bytes(&mut self) -> &'a [u8] {
        let length = self.number();
        self.take(length as usize)
    }

    /// Reads what [`put_amount`] wrote.
    #[inline]
    pub fn amount(&mut self) -> Amount {
        let scale_and_sign = self.byte();
        let low = i128::from(self.number());
        let high = i128::from(self.number());
        let magnitude = high << 64 | low;
        let is_negative = scale_and_sign & 1 == 1;
        let units = if is_negative { -magnitude } else { magnitude };
        Amount::new(units, scale_and_sign >> 1)
    }

    /// Reads what [`day_bytes`] returned.
    #[inline]
    pub fn day(&mut self) -> i32 {
        i32::from_be_bytes(self.array()) ^ i32::MIN
    }

    /// Reads what [`put_totals`] wrote.
    pub fn totals(&mut self) -> Totals {
        let currencies = self.number();
        (0..currencies).map(|_| self.total()).collect()
    }

    fn total(&mut self) -> (Currency, Amount) {
        let currency = Currency::named(&String::from_utf8_lossy(self.bytes()));
        (currency, self.amount())
    }
}

/// A record starts with this many bytes: the lengths of the key and of the value that follow.
pub const RECORD_HEADER_BYTES: usize = 2 * size_of::<u32>();

pub struct RecordLengths {
    pub key: usize,
    pub value: usize,
}

/// Appends a record whose value is `start` and then `rest`.
#[inline]
pub fn put_record(out: &mut Vec<u8>, key: &[u8], start: &[u8], rest: &[u8]) {
    start_record(out, key, start.len() + rest.len());
    out.extend_from_slice(start);
    out.extend_from_slice(rest);
}

/// Appends all of a record but its value.
#[inline]
pub fn start_record(out: &mut Vec<u8>, key: &[u8], value_length: usize) {
    let lengths = key.len() as u64 | (value_length as u64) << 32;
    out.reserve(RECORD_HEADER_BYTES + key.len() + value_length);
    out.extend_from_slice(&lengths.to_le_bytes());
    out.extend_from_slice(key);
}

/// Returns the lengths in the record that starts `bytes`.
#[inline]
pub fn record_lengths(bytes: &[u8]) -> RecordLengths {
    let lengths = word(bytes);
    RecordLengths {
        key: lengths as u32 as usize,
        value: (lengths >> 32) as usize,
    }
}

/// Returns the key and the value of the record that starts `bytes`.
#[inline]
pub fn record(bytes: &[u8]) -> (&[u8], &[u8]) {
    let lengths = record_lengths(bytes);
    bytes[RECORD_HEADER_BYTES..][..lengths.key + lengths.value].split_at(lengths.key)
}

/// Returns the key and the value of each record on a page.
pub fn records(mut page: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        if page.is_empty() {
            return None;
        }
        let (key, value) = record(page);
        page = &page[RECORD_HEADER_BYTES + key.len() + value.len()..];
        Some((key, value))
    })
}

/// Returns the first eight bytes as a little-endian number.
#[inline]
pub fn word(bytes: &[u8]) -> u64 {
    let first = bytes.first_chunk();
    u64::from_le_bytes(*first.expect("the engine wrote these eight bytes"))
}

/// Starts to fetch two cache lines from `offset` on, which hold the usual row.
#[inline]
pub fn prefetch_row(bytes: &[u8], offset: usize) {
    crate::platform::prefetch(bytes, offset);
    crate::platform::prefetch(bytes, offset + CACHE_LINE_BYTES);
}
