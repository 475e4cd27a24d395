//! Finds the record ends and delimiters of a block, 64 bytes at a time.
//!
//! The `csv` crate defines what a file means. Counting quotes gives the same answer as long as
//! every opening quote starts a cell, which is checked on the way; a block where one does not
//! (`5" pipe`) goes through `csv` itself. Either way the result is a bit for each byte.

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::dialect::{Delimiter, Dialect};
use super::vector::Vectors;

/// The marks of 64 bytes. A line break is marked at its first byte.
#[derive(Debug, Clone, Copy, Default)]
struct Word {
    ends: u64,
    delimiters: u64,
    breaks: u64,
}

#[derive(Debug, Default)]
pub struct Marks {
    words: Vec<Word>,
    /// The bytes end inside quotes.
    pub open_quote: bool,
    /// Some line break is inside quotes.
    pub inner_breaks: bool,
    pub ascii: bool,
    /// The number of line breaks.
    pub breaks: u64,
}

/// Where each telling byte stands among 64.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Found {
    quotes: u64,
    delimiters: u64,
    returns: u64,
    feeds: u64,
    high: u64,
}

impl Found {
    /// `equal` finds a byte, and `high` has those beyond ASCII.
    #[inline(always)]
    pub(crate) fn of(delimiter: u8, high: u64, equal: impl Fn(u8) -> u64) -> Found {
        Found {
            quotes: equal(b'"'),
            delimiters: equal(delimiter),
            returns: equal(b'\r'),
            feeds: equal(b'\n'),
            high,
        }
    }
}

/// Room for the positions of one word's marks, which count from `base`.
pub(crate) struct Room<'a> {
    pub slots: &'a mut [u32; 64],
    pub base: u32,
}

impl Marks {
    /// Marks `bytes`, which must start at the start of a record.
    pub fn scan(&mut self, bytes: &[u8], dialect: Dialect) {
        if !self.scan_by_counting(bytes, dialect) {
            self.scan_with_csv(bytes, dialect);
        }
    }

    fn scan_by_counting(&mut self, bytes: &[u8], dialect: Dialect) -> bool {
        if let Some(vectors) = Vectors::fastest() {
            return vectors.scan(self, bytes, dialect);
        }
        self.count_quotes(bytes, dialect, find_portably, parity_portably)
    }

    /// `find` looks at the first 64 bytes. Returns whether every opening quote starts a cell.
    #[inline(always)]
    pub(crate) fn count_quotes(
        &mut self,
        bytes: &[u8],
        dialect: Dialect,
        find: impl Fn(&[u8], u8) -> Found,
        parity: impl Fn(u64) -> u64,
    ) -> bool {
        self.words.resize(bytes.len() / 64 + 1, Word::default());
        let quoting = if dialect.quotes { u64::MAX } else { 0 };
        let splitting = if dialect.delimiter == Delimiter::None {
            0
        } else {
            u64::MAX
        };
        let delimiter = dialect.delimiter.byte();
        let (mut was_inside, mut after_return, mut may_open) = (0u64, 0, 1);
        let (mut stray, mut high, mut inner_breaks, mut count) = (0, 0, 0, 0);
        let mut rest = bytes;
        for word in &mut self.words {
            let found = find(rest, delimiter);
            rest = rest.get(64..).unwrap_or_default();
            let (quotes, delimiters) = (found.quotes & quoting, found.delimiters & splitting);
            let inside = parity(quotes) ^ was_inside;
            let edges = quotes | delimiters | found.returns | found.feeds;
            let breaks = found.returns | (found.feeds & !(found.returns << 1 | after_return));
            *word = Word {
                ends: breaks & !inside,
                delimiters: delimiters & !inside,
                breaks,
            };
            stray |= quotes & inside & !(edges << 1 | may_open);
            inner_breaks |= breaks & inside;
            high |= found.high;
            count += u64::from(breaks.count_ones());
            (was_inside, after_return, may_open) = (
                ((inside as i64) >> 63) as u64,
                found.returns >> 63,
                edges >> 63,
            );
        }
        self.breaks = count;
        (self.open_quote, self.inner_breaks, self.ascii) =
            (was_inside != 0, inner_breaks != 0, high == 0);
        stray == 0
    }

    /// Corrects the ends and delimiters. The line breaks stay as counted.
    #[cold]
    fn scan_with_csv(&mut self, bytes: &[u8], dialect: Dialect) {
        self.words
            .iter_mut()
            .for_each(|word| (word.ends, word.delimiters) = (0, 0));
        let mut at = 0;
        self.open_quote = false;
        with_csv(dialect, |reader| {
            let mut sink = [0; 256];
            let (mut record_starts, mut cell_starts) = (true, true);
            while let Some(byte) = bytes.get(at) {
                // `csv` passes over empty lines, which here are records to be accounted for.
                if record_starts && matches!(byte, b'\r' | b'\n') {
                    self.words[at / 64].ends |= self.words[at / 64].breaks & 1 << (at % 64);
                    at += 1;
                    continue;
                }
                if cell_starts && dialect.padded {
                    let spaces = bytes[at..].iter().take_while(|byte| **byte == b' ').count();
                    at += if bytes.get(at + spaces) == Some(&b'"') {
                        spaces
                    } else {
                        0
                    };
                }
                let (result, read, _) = reader.read_field(&bytes[at..], &mut sink);
                at += read;
                (record_starts, cell_starts) = (false, false);
                if let ReadFieldResult::Field { record_end } = result {
                    let word = &mut self.words[(at - 1) / 64];
                    *if record_end {
                        &mut word.ends
                    } else {
                        &mut word.delimiters
                    } |= 1 << ((at - 1) % 64);
                    (record_starts, cell_starts) = (record_end, true);
                }
            }
            self.open_quote = !cell_starts
                && reader.read_field(b"\n", &mut sink).0 == ReadFieldResult::InputEmpty;
        });
        self.inner_breaks = self.words.iter().any(|word| word.breaks != word.ends);
    }

    pub fn first_end(&self) -> Option<usize> {
        self.words
            .iter()
            .enumerate()
            .find(|(_, word)| word.ends != 0)
            .map(|(at, word)| at * 64 + word.ends.trailing_zeros() as usize)
    }

    /// The last record end before `limit`.
    pub fn last_end(&self, limit: usize) -> Option<usize> {
        let bits = |at: usize| {
            self.words[at].ends
                & if at == limit / 64 {
                    (1 << (limit % 64)) - 1
                } else {
                    u64::MAX
                }
        };
        (0..=limit / 64)
            .rev()
            .find_map(|at| Some(at * 64 + bits(at).checked_ilog2()? as usize))
    }

    /// The number of line breaks in `from..to`.
    #[inline]
    pub fn lines(&self, from: usize, to: usize) -> u64 {
        let below = |at: usize| {
            u64::from((self.words[at / 64].breaks & ((1 << (at % 64)) - 1)).count_ones())
        };
        self.words[from / 64..to / 64]
            .iter()
            .map(|word| u64::from(word.breaks.count_ones()))
            .sum::<u64>()
            + below(to)
            - below(from)
    }

    /// Lists the marks of the first `length` bytes, and a record end at `length`.
    #[inline]
    pub fn list(&self, length: usize, out: &mut Positions) {
        if let Some(vectors) = Vectors::fastest() {
            return vectors.list(self, length, out);
        }
        self.list_portably(length, out);
    }

    /// Writing a fixed number of positions for every word, wanted or not, spares the processor a
    /// wrong guess at each record's end.
    #[inline(always)]
    pub(crate) fn list_portably(&self, length: usize, out: &mut Positions) {
        self.list_with(
            length,
            out,
            #[inline(always)]
            |all, ends, cells, records| {
                spread::<2>(ends, records, |ends| {
                    (all & (ends ^ ends.wrapping_sub(1)))
                        .count_ones()
                        .wrapping_sub(1)
                });
                if all == ends {
                    spread::<2>(all, cells, u64::trailing_zeros)
                } else {
                    spread::<8>(all, cells, u64::trailing_zeros)
                }
            },
        );
    }

    /// `list` gets a word's cell ends and the record ends among them. It writes where each cell ends, and
    /// which of the cells end a record.
    #[inline(always)]
    pub(crate) fn list_with(
        &self,
        length: usize,
        out: &mut Positions,
        list: impl Fn(u64, u64, Room, Room),
    ) {
        let (mut cells, mut records) = (0, 0);
        let end = 1 << (length % 64);
        let last = self.words[length / 64];
        let last = Word {
            ends: last.ends & (end - 1) | end,
            delimiters: last.delimiters & (end - 1),
            breaks: 0,
        };
        let words = &self.words[..length / 64];
        for at in 0..words.len() + 1 {
            let word = words.get(at).unwrap_or(&last);
            let all = word.ends | word.delimiters;
            list(
                all,
                word.ends,
                room(&mut out.cell_ends, cells, at * 64),
                room(&mut out.record_ends, records, cells + 1),
            );
            cells += all.count_ones() as usize;
            records += word.ends.count_ones() as usize;
        }
        out.records = records;
    }
}

#[inline(always)]
fn room(list: &mut Vec<u32>, at: usize, base: usize) -> Room<'_> {
    #[cold]
    fn grow(list: &mut Vec<u32>, at: usize) {
        list.resize(at + at / 4 + 64, 0);
    }
    if list.len() < at + 64 {
        grow(list, at);
    }
    Room {
        slots: list[at..at + 64]
            .first_chunk_mut()
            .expect("it has just grown"),
        base: base as u32,
    }
}

/// Writes a position for each of `bits`, `STEP` at a time.
#[inline(always)]
fn spread<const STEP: usize>(mut bits: u64, room: Room, offset: impl Fn(u64) -> u32) {
    for step in room.slots.as_chunks_mut::<STEP>().0 {
        for slot in step {
            *slot = room.base.wrapping_add(offset(bits));
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            break;
        }
    }
}

/// Where cells and records end. The lists only grow, and hold leftovers past their ends.
#[derive(Debug, Default)]
pub struct Positions {
    cell_ends: Vec<u32>,
    /// For each record, the number of cells up to its end.
    record_ends: Vec<u32>,
    records: usize,
}

impl Positions {
    /// The ends of all cells, and for each record the number of cells up to its end.
    #[inline(always)]
    pub fn ends(&self) -> (&[u32], &[u32]) {
        (&self.cell_ends, &self.record_ends[..self.records])
    }

    pub fn bytes(&self) -> usize {
        4 * (self.cell_ends.len() + self.record_ends.len())
    }
}

/// A few accents among much ASCII make the check guess wrong at every turn, unless they are gathered first.
pub fn is_utf8(text: &[u8], scratch: &mut Vec<u8>) -> bool {
    let text = Vectors::fastest().map_or(text, |vectors| vectors.squeeze(text, scratch));
    simdutf8::basic::from_utf8(text).is_ok()
}

/// Lends a `csv` reader that is at the start of a record. Building one takes microseconds, so
/// each thread keeps its own.
pub fn with_csv<T>(dialect: Dialect, work: impl FnOnce(&mut csv_core::Reader) -> T) -> T {
    thread_local!(static READERS: std::cell::RefCell<[Option<csv_core::Reader>; 5]> = const { std::cell::RefCell::new([const { None }; 5]) });
    READERS.with_borrow_mut(|readers| {
        let build = || {
            ReaderBuilder::new()
                .delimiter(dialect.delimiter.byte())
                .build()
        };
        let reader = readers[dialect.delimiter as usize].get_or_insert_with(build);
        reader.reset();
        // A new reader would strip a byte order mark, but here one is part of its cell.
        reader.read_field(b"\n", &mut [0]);
        work(reader)
    })
}

/// Sets each bit that has an odd number of set bits at or below it.
#[inline(always)]
fn parity_portably(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32]
        .iter()
        .fold(bits, |parity, shift| parity ^ (parity << shift))
}

/// The first 64 bytes, padded with zeros.
#[inline(always)]
pub(crate) fn first_chunk(bytes: &[u8]) -> [u8; 64] {
    bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut chunk = [0; 64];
        chunk[..bytes.len()].copy_from_slice(bytes);
        chunk
    })
}

/// Eight bytes at a time, in ordinary registers.
#[inline(always)]
fn find_portably(bytes: &[u8], delimiter: u8) -> Found {
    let chunk = first_chunk(bytes);
    const LOW: u64 = u64::from_ne_bytes([0x7F; 8]);
    let gather = |bit_of: &dyn Fn(u64) -> u64| {
        let eights = chunk
            .as_chunks::<8>()
            .0
            .iter()
            .map(|eight| bit_of(u64::from_le_bytes(*eight)) & !LOW);
        eights.enumerate().fold(0, |all, (at, tops)| {
            all | (tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) << (8 * at)
        })
    };
    let equal = |byte: u8| {
        gather(&|eight| {
            let differing = eight ^ u64::from_ne_bytes([byte; 8]);
            !(((differing & LOW) + LOW) | differing)
        })
    };
    Found::of(delimiter, gather(&|eight| eight), equal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_portable_scan_agrees_with_each_vector_scan_and_with_csv() {
        let mut random = fastrand::Rng::with_seed(3);
        let dialect = Dialect::table(Delimiter::Comma);
        let pieces: [&[u8]; 9] = [
            b"\n",
            b",",
            b",\"x,\"\"\n\"",
            b"a",
            b"\r",
            b"\r\n",
            b"\xc3\xa9",
            b"bcdefgh",
            b"\x80\xa2\xac\x8a",
        ];
        for _ in 0..2000 {
            let kinds = random.usize(2..=9);
            let mut bytes: Vec<u8> = (0..random.usize(..200))
                .flat_map(|_| pieces[random.usize(..kinds)])
                .copied()
                .collect();
            bytes.truncate(random.usize(..=bytes.len()));
            let split = |scan: &dyn Fn(&mut Marks) -> bool,
                         list: &dyn Fn(&Marks, &mut Positions)| {
                let (mut marks, mut positions) = Default::default();
                assert!(scan(&mut marks));
                list(&marks, &mut positions);
                let (cells, records) = positions.ends();
                format!(
                    "{marks:?} {:?} {records:?}",
                    &cells[..records[records.len() - 1] as usize]
                )
            };
            let count = |marks: &mut Marks| {
                marks.count_quotes(&bytes, dialect, find_portably, parity_portably)
            };
            let list = |marks: &Marks, out: &mut Positions| marks.list_portably(bytes.len(), out);
            let with_csv = |marks: &mut Marks| {
                count(marks)
                    .then(|| marks.scan_with_csv(&bytes, dialect))
                    .is_some()
            };
            let portable = split(&count, &list);
            assert_eq!(
                split(&with_csv, &list),
                portable,
                "{}",
                bytes.escape_ascii()
            );
            for vectors in Vectors::present() {
                let scan = |marks: &mut Marks| vectors.scan(marks, &bytes, dialect);
                assert_eq!(
                    split(&scan, &|marks, out| vectors.list(marks, bytes.len(), out)),
                    portable,
                    "{vectors:?}"
                );
            }
        }
    }
}
