//! Stores the start that many rows share, as web addresses do, as one byte.
//!
//! What partitioning costs most is the memory that the system must find for the rows.

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::record::Record;
use super::scatter::hash_of;

/// Stands before a record that has all of its row.
const NO_HEAD: u8 = u8::MAX;
const SAMPLE_ROWS: usize = 1000;

/// Starts of one length, numbered as they are met.
pub struct Heads {
    length: usize,
    bytes: Vec<u8>,
    numbers: HashTable<u8>,
    hasher: RandomState,
}

impl Heads {
    /// With the length that saves most on rows like these, if that is a third of their bytes or more.
    pub fn suiting<'r>(rows: impl Iterator<Item = &'r [u8]>) -> Option<Heads> {
        let rows: Vec<_> = rows.take(SAMPLE_ROWS).collect();
        let saving = |length: usize| {
            let heads = || rows.iter().filter_map(|row| row.get(..length));
            (heads().collect::<foldhash::HashSet<_>>().len() <= rows.len() / 8)
                .then(|| (heads().count() * length, length))
        };
        let (saved, length) = (16..=256).step_by(8).map_while(saving).max()?;
        let heads = Heads {
            length,
            bytes: Vec::new(),
            numbers: HashTable::new(),
            hasher: RandomState::default(),
        };
        (3 * saved > rows.iter().map(|row| row.len() + 12).sum()).then_some(heads)
    }

    #[inline(always)]
    fn number_of(&mut self, row: &[u8]) -> Option<u8> {
        let Heads {
            length,
            bytes,
            numbers,
            hasher,
        } = self;
        let head = row.get(..*length)?;
        let (hash, known) = (hash_of(hasher, head), |number: &u8| {
            &bytes[usize::from(*number) * *length..][..*length]
        });
        if let Some(number) = numbers.find(hash, |number| known(number) == head) {
            return Some(*number);
        }
        let number = u8::try_from(numbers.len())
            .ok()
            .filter(|number| *number != NO_HEAD)?;
        numbers.insert_unique(hash, number, |number| hash_of(hasher, known(number)));
        bytes.extend_from_slice(head);
        Some(number)
    }

    /// Returns how many bytes it wrote: at most one more than the record has.
    #[inline(always)]
    pub fn write(&mut self, record: &Record, out: &mut [u8]) -> usize {
        let number = self.number_of(record.row.bytes);
        out[0] = number.unwrap_or(NO_HEAD);
        1 + record.write(
            if number.is_some() { self.length } else { 0 },
            &mut out[1..],
        )
    }

    /// Puts the records of `stored` into `out` as they were, and returns where they end.
    pub fn restore(&self, mut stored: &[u8], out: &mut Vec<u8>, mut at: usize) -> usize {
        while let [number, record @ ..] = stored {
            let head = self
                .bytes
                .get(usize::from(*number) * self.length..)
                .and_then(|heads| heads.get(..self.length));
            let (head, (prefix, length)) = (head.unwrap_or_default(), Record::measure(record));
            if out.len() < at + length {
                out.resize(at + length + 4096, 0);
            }
            let (own, rest) = record.split_at(length - head.len());
            let (before, after) = out[at..at + length].split_at_mut(prefix);
            before.copy_from_slice(&own[..prefix]);
            after[..head.len()].copy_from_slice(head);
            after[head.len()..].copy_from_slice(&own[prefix..]);
            (stored, at) = (rest, at + length);
        }
        at
    }
}

#[cfg(test)]
mod tests {
    use super::super::SourceRow;
    use super::*;

    #[test]
    fn records_come_back_whole_with_or_without_a_head() {
        let mut random = fastrand::Rng::with_seed(9);
        // Later rows have more heads than can be numbered, and some are too short for one or very long.
        let row = |n: usize| {
            let (site, tail) = (
                random.usize(..=n / 200),
                "x".repeat([0, 3, 600][random.usize(..50).saturating_sub(47)]),
            );
            let row = format!("https://site-{site:03}.example/documents/page-{n}{tail}");
            row[..if n.is_multiple_of(7) {
                n % 40
            } else {
                row.len()
            }]
                .to_owned()
        };
        let rows: Vec<_> = (0..80_000).map(row).collect();
        let mut heads = Heads::suiting(rows.iter().map(String::as_bytes)).unwrap();
        let (mut stored, mut plain, mut room) = (Vec::new(), Vec::new(), [0; 1000]);
        for (line, row) in (0..).zip(&rows) {
            let bytes = row.as_bytes();
            let record = Record::new(
                if line % 2 == 0 { bytes } else { b"built" },
                7,
                SourceRow {
                    source: 1,
                    line,
                    bytes,
                },
            );
            let length = heads.write(&record, &mut room);
            stored.extend_from_slice(&room[..length]);
            let length = record.write(0, &mut room);
            plain.extend_from_slice(&room[..length]);
        }
        let mut restored = Vec::new();
        let end = heads.restore(&stored, &mut restored, 0);
        assert!(
            restored[..end] == plain
                && stored.len() < plain.len() * 3 / 4
                && heads.numbers.len() == 255
        );
    }
}
