//! Groups one bucket's rows by key, in buffers that the next bucket uses again.
//!
//! Rows are first put in order by their stored hash alone, which touches no key. With that order
//! known, each row can be fetched into the cache before its turn. Whether the rows of one hash
//! really have one key is then decided on their bytes.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::encoding::prefetch_row;

use super::key_rows::{SourceRow, bytes_to_judge};
use super::record::Record;

use super::scatter::Scattered;
use crate::error::Result;

/// How many rows before its turn a row is fetched.
const PREFETCH_DISTANCE: usize = 24;

/// A key's hash, and its number in the bucket. Keys are numbered as they are met.
#[derive(Clone, Copy)]
struct NumberedHash {
    hash: u32,
    number: u32,
}

/// The size of the rows that share a hash, which nearly always are those of one key.
#[derive(Clone, Copy, Default)]
struct KeySize {
    rows: u32,
    bytes: u32,
}

#[derive(Clone, Copy)]
struct NumberedRecord {
    /// Where the record starts in the bucket.
    offset: u32,
    key_number: u32,
}

#[derive(Default)]
pub struct Grouper {
    /// The bucket's records.
    bytes: Vec<u8>,
    key_numbers: HashTable<NumberedHash>,
    /// By key number.
    key_sizes: Vec<KeySize>,
    /// One list for each source.
    records: Vec<Vec<NumberedRecord>>,
    /// The records' offsets, key by key, and within a key source by source.
    ordered: Vec<u32>,
    /// By key number: where in `ordered` the key's next record goes.
    next_positions: Vec<u32>,
}

impl Grouper {
    /// The most that a bucket takes for each row beyond its bytes, with room for the lists to grow.
    pub const BYTES_PER_ROW: u64 = 100;

    /// Reads a bucket into memory, in place of the previous one.
    pub fn load(&mut self, parts: &[Scattered], bucket: usize, sources: usize) -> Result<()> {
        self.key_numbers.clear();
        self.key_sizes.clear();
        self.records.resize(sources, Vec::new());
        for records in &mut self.records {
            records.clear();
        }
        let mut start = 0;
        for part in parts {
            let mut chunks = part.chunks(bucket);
            while let Some(end) = chunks.read(&mut self.bytes, start)? {
                self.number_records(start, end);
                start = end;
            }
        }
        Ok(())
    }

    /// Numbers the keys of a chunk that has just been read, while it is still in the nearest cache.
    fn number_records(&mut self, mut offset: usize, end: usize) {
        let bytes = &self.bytes[..end];
        while offset < end {
            let record = Record::read(&bytes[offset..]);
            let hash = record.hash;
            let entry = self.key_numbers.entry(
                widen(hash),
                |known| known.hash == hash,
                |known| widen(known.hash),
            );
            let key_number = match entry {
                Entry::Occupied(entry) => entry.get().number,
                Entry::Vacant(entry) => {
                    let number = self.key_sizes.len() as u32;
                    entry.insert(NumberedHash { hash, number });
                    self.key_sizes.push(KeySize::default());
                    number
                }
            };
            let size = &mut self.key_sizes[key_number as usize];
            size.rows += 1;
            size.bytes += record.length() as u32;
            self.records[record.row.source].push(NumberedRecord {
                offset: offset as u32,
                key_number,
            });
            offset += record.length();
        }
    }

    pub fn bytes_to_judge_largest_key(&self) -> usize {
        let needs = |size: &KeySize| bytes_to_judge(size.rows as usize, size.bytes as usize);
        self.key_sizes.iter().map(needs).max().unwrap_or(0)
    }

    /// Fills `ordered` by a counting sort.
    fn order_records(&mut self) {
        self.next_positions.clear();
        let mut rows = 0;
        for size in &self.key_sizes {
            self.next_positions.push(rows);
            rows += size.rows;
        }
        self.ordered.resize(rows as usize, 0);
        for records in &self.records {
            for record in records {
                let position = &mut self.next_positions[record.key_number as usize];
                self.ordered[*position as usize] = record.offset;
                *position += 1;
            }
        }
    }

    /// Visits each key of the loaded bucket with its rows, which come source by source.
    #[inline]
    pub fn each_key(
        &mut self,
        mut visit: impl FnMut(&[u8], &[SourceRow]) -> Result<()>,
    ) -> Result<()> {
        self.order_records();
        let mut rows = Vec::new();
        let mut start = 0;
        for size in &self.key_sizes {
            let end = start + size.rows as usize;
            let first = self.record_at(start);
            let mut is_one_key = true;
            rows.clear();
            rows.push(first.row);
            for position in start + 1..end {
                let record = self.record_at(position);
                is_one_key &= record.key == first.key;
                rows.push(record.row);
            }
            if is_one_key {
                visit(first.key, &rows)?;
            } else {
                let records = (start..end).map(|position| self.record_at(position));
                each_colliding_key(records.collect(), &mut visit)?;
            }
            start = end;
        }
        Ok(())
    }

    /// Returns the record at a position in `ordered`, and starts to fetch a later one.
    #[inline(always)]
    fn record_at(&self, position: usize) -> Record<'_> {
        if let Some(later) = self.ordered.get(position + PREFETCH_DISTANCE) {
            prefetch_row(&self.bytes, *later as usize);
        }
        Record::read(&self.bytes[self.ordered[position] as usize..])
    }
}

/// Repeats a hash in both halves of a word, because the table looks at both ends of one.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Visits several keys that happen to have one hash.
#[cold]
fn each_colliding_key(
    mut records: Vec<Record>,
    visit: &mut impl FnMut(&[u8], &[SourceRow]) -> Result<()>,
) -> Result<()> {
    records.sort_unstable_by_key(|record| (record.key, record.row.source));
    for of_one_key in records.chunk_by(|a, b| a.key == b.key) {
        let rows: Vec<SourceRow> = of_one_key.iter().map(|record| record.row).collect();
        visit(of_one_key[0].key, &rows)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::judge::{Judge, JudgeRunner};
    use super::super::{KeyRows, Output, RecordList, SpillFile};
    use super::*;
    use crate::workers::WorkerPool;

    /// Notes each key: in upper case if the shortcut took it.
    struct KeyLog(Vec<u8>);

    impl Judge for KeyLog {
        fn judge(&mut self, key: &[u8], _: &mut KeyRows, _: &mut Output) -> Result<()> {
            self.0.extend(key);
            Ok(())
        }

        fn skips_identical(&self) -> bool {
            true
        }

        fn count_identical(&mut self, key: &[u8], _: u64) -> Result<()> {
            self.0.extend(key.to_ascii_uppercase());
            Ok(())
        }
    }

    /// Returns the log for rows whose key is their first letter, and whose keys all have one hash.
    fn keys_seen(rows: &[(usize, &str)]) -> String {
        let mut grouper = Grouper::default();
        grouper.load(&[], 0, 2).unwrap();
        for &(source, text) in rows {
            let bytes = text.as_bytes();
            let row = SourceRow {
                source,
                line: 1,
                bytes,
            };
            let record = Record::new(&bytes[..1], 7, row);
            let start = grouper.bytes.len();
            grouper.bytes.resize(start + record.length(), 0);
            record.write(0, &mut grouper.bytes[start..]);
        }
        grouper.number_records(0, grouper.bytes.len());

        let pool = WorkerPool::for_test(1 << 20, 1);
        let spill = SpillFile::new(&pool);
        let mut runner = JudgeRunner::new(KeyLog(Vec::new()), 2, &spill, &pool);
        let mut kept = RecordList::new(&spill, pool.page_bytes());
        grouper
            .each_key(|key, rows| runner.judge_in_memory(key, rows, &mut kept))
            .unwrap();
        String::from_utf8(runner.judge.0).unwrap()
    }

    #[test]
    fn keys_that_share_a_hash_are_never_counted_as_one() {
        assert_eq!(
            keys_seen(&[(0, "a1"), (0, "a2"), (1, "a2"), (1, "a1")]),
            "A"
        );
        assert_eq!(
            keys_seen(&[(0, "a1"), (0, "b2"), (1, "b2"), (1, "a1")]),
            "AB"
        );
        assert_eq!(
            keys_seen(&[(0, "a1"), (1, "a1"), (0, "b2"), (1, "b2")]),
            "AB"
        );
        assert_eq!(
            keys_seen(&[(0, "a1"), (0, "a1"), (1, "a1"), (0, "a1")]),
            "a"
        );
        assert_eq!(keys_seen(&[(0, "a1"), (1, "b1")]), "ab");
    }
}
