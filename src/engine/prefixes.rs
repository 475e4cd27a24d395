//! Stores the prefix that many rows share, as web addresses do, as one byte.
//!
//! What a grouping costs most is the memory that the system must find for its temporary files.

use hashbrown::HashTable;

use super::hash::ByteHasher;
use super::record::Record;

/// Stands in place of a prefix's number, before a record that has all of its row.
const NO_PREFIX: u8 = u8::MAX;
const SAMPLE_ROWS: usize = 1000;
/// Prefixes that fewer of the sample's rows share, on average, would soon use up the numbers.
const LEAST_ROWS_PER_PREFIX: usize = 8;
/// How much the buffer of restored records grows at a time.
const GROWTH_BYTES: usize = 4096;

/// Prefixes of one length, numbered as they are met.
pub struct Prefixes {
    length: usize,
    /// The prefixes, end to end.
    bytes: Vec<u8>,
    numbers: HashTable<u8>,
    hasher: ByteHasher,
}

impl Prefixes {
    /// A record without a known prefix grows by the byte that says so.
    pub const MOST_ADDED_BYTES: usize = 1;

    /// Chooses the length that saves most on rows like these.
    ///
    /// Returns `None` if that saves less than a third, which would not repay the work.
    pub fn if_worthwhile<'r>(rows: impl Iterator<Item = &'r [u8]>) -> Option<Prefixes> {
        let sample: Vec<_> = rows.take(SAMPLE_ROWS).collect();
        let mut best_length = 0;
        let mut best_saving = 0;
        for length in (16..=256).step_by(8) {
            let prefixes: Vec<_> = sample.iter().filter_map(|row| row.get(..length)).collect();
            let distinct: foldhash::HashSet<_> = prefixes.iter().collect();
            if distinct.len() > sample.len() / LEAST_ROWS_PER_PREFIX {
                break;
            }
            let saving = prefixes.len() * length;
            if saving >= best_saving {
                best_length = length;
                best_saving = saving;
            }
        }
        let row_bytes: usize = sample.iter().map(|row| row.len()).sum();
        if 3 * best_saving <= row_bytes + sample.len() * Record::SHORT_HEADER_BYTES {
            return None;
        }
        Some(Prefixes {
            length: best_length,
            bytes: Vec::new(),
            numbers: HashTable::new(),
            hasher: ByteHasher::default(),
        })
    }

    /// Returns the number of a row's prefix, unless the row is too short or no number is left.
    #[inline(always)]
    fn number_of(&mut self, row: &[u8]) -> Option<u8> {
        let length = self.length;
        let prefix = row.get(..length)?;
        let hash = self.hasher.hash(prefix);
        let known = |number: &u8| &self.bytes[usize::from(*number) * length..][..length];
        if let Some(number) = self.numbers.find(hash, |number| known(number) == prefix) {
            return Some(*number);
        }
        if self.numbers.len() == usize::from(NO_PREFIX) {
            return None;
        }
        let number = self.numbers.len() as u8;
        self.numbers
            .insert_unique(hash, number, |number| self.hasher.hash(known(number)));
        self.bytes.extend_from_slice(prefix);
        Some(number)
    }

    /// Writes the prefix's number and the rest of the record. Returns how many bytes that took.
    #[inline(always)]
    pub fn write(&mut self, record: &Record, out: &mut [u8]) -> usize {
        let (number, skipped) = match self.number_of(record.row.bytes) {
            Some(number) => (number, self.length),
            None => (NO_PREFIX, 0),
        };
        out[0] = number;
        1 + record.write(skipped, &mut out[1..])
    }

    /// Puts the records of `stored` into `out` from `start` on, whole. Returns where they end.
    pub fn restore(&self, mut stored: &[u8], out: &mut Vec<u8>, start: usize) -> usize {
        let mut end = start;
        while let [number, shortened @ ..] = stored {
            let prefix = match *number {
                NO_PREFIX => &[],
                number => &self.bytes[usize::from(number) * self.length..][..self.length],
            };
            let layout = Record::layout(shortened);
            let length = layout.record_bytes();
            if out.len() < end + length {
                out.resize(end + length + GROWTH_BYTES, 0);
            }
            let (shortened, later) = shortened.split_at(length - prefix.len());
            let (header, rest) = shortened.split_at(layout.header_bytes);
            let (header_room, row_room) = out[end..end + length].split_at_mut(header.len());
            header_room.copy_from_slice(header);
            row_room[..prefix.len()].copy_from_slice(prefix);
            row_room[prefix.len()..].copy_from_slice(rest);
            stored = later;
            end += length;
        }
        end
    }
}

#[cfg(test)]
mod tests {
    use super::super::SourceRow;
    use super::*;

    /// Later rows have more prefixes than can be numbered. Some are too short, or very long.
    fn addresses() -> Vec<String> {
        let mut random = fastrand::Rng::with_seed(9);
        let mut rows = Vec::new();
        for number in 0..80_000usize {
            let site = random.usize(..=number / 200);
            let mut row = format!("https://site-{site:03}.example/documents/page-{number}");
            match random.usize(..50) {
                0 => row.push_str("xxx"),
                1 => row.push_str(&"x".repeat(600)),
                _ => {}
            }
            if number.is_multiple_of(7) {
                row.truncate(number % 40);
            }
            rows.push(row);
        }
        rows
    }

    #[test]
    fn records_come_back_whole_with_or_without_a_prefix() {
        let rows = addresses();
        let mut prefixes = Prefixes::if_worthwhile(rows.iter().map(String::as_bytes)).unwrap();
        let mut shortened = Vec::new();
        let mut whole = Vec::new();
        let mut room = [0; 1000];
        for (line, row) in (0..).zip(&rows) {
            let bytes = row.as_bytes();
            let key = if line % 2 == 0 { bytes } else { b"built" };
            let row = SourceRow {
                source: 1,
                line,
                bytes,
            };
            let record = Record::new(key, 7, row);
            let length = prefixes.write(&record, &mut room);
            shortened.extend_from_slice(&room[..length]);
            let length = record.write(0, &mut room);
            whole.extend_from_slice(&room[..length]);
        }
        let mut restored = Vec::new();
        let end = prefixes.restore(&shortened, &mut restored, 0);
        assert!(restored[..end] == whole);
        assert!(shortened.len() < whole.len() * 3 / 4);
        assert_eq!(prefixes.numbers.len(), 255);
    }
}
