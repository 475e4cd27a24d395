//! Groups one bucket's rows by key, in buffers that the next bucket uses again.
//!
//! Rows are chained by their stored hash alone, which touches no key. Whether a chain's keys
//! really are equal is decided on their bytes.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::batch::SourceRow;
use super::identical::{Met, Twins};
use super::record::Record;
use super::record_list::Sink;
use super::scatter::{Scattered, doubled};
use super::settle::{Judge, SETTLING_BYTES_PER_ROW, Settler};
use super::wire::prefetch_row;
use crate::error::Result;

/// The rows that share a hash.
#[derive(Clone, Copy)]
struct Chain {
    number: u32,
    /// The offset of its first record.
    first: u32,
    last_link: u32,
    rows: u32,
    bytes: u32,
    /// From three rows on: zero if it is one key, and each of its rows has a twin.
    unsettled: u32,
}

#[derive(Default)]
pub struct Grouper {
    bytes: Vec<u8>,
    /// Each hash with its chain.
    hashes: HashTable<(u32, u32)>,
    chains: Vec<Chain>,
    /// A record's offset, and the link before it in its chain. Link 0 is none.
    links: Vec<(u32, u32)>,
    twins: Twins,
}

impl Grouper {
    /// What a bucket takes for each row, beyond its bytes.
    pub const BYTES_PER_ROW: u64 = 100;

    /// Does nothing, and says so, if settling one of its keys would take more than `key_limit`.
    pub fn settle(
        &mut self,
        parts: &[Scattered],
        bucket: usize,
        key_limit: usize,
        settler: &mut Settler<impl Judge>,
        kept: &mut impl Sink,
    ) -> Result<bool> {
        let finds_twins = settler.sides.len() == 2 && settler.judge.drops_twins();
        self.load(parts, bucket, finds_twins)?;
        if self.chains.iter().any(|chain| {
            2 * chain.bytes as usize + chain.rows as usize * SETTLING_BYTES_PER_ROW > key_limit
        }) {
            return Ok(false);
        }
        let record = |at: u32| Record::read(&self.bytes[at as usize..]);
        let (mut rows, mut spare) = (Vec::new(), Vec::new());
        let last = |chain: &Chain| self.links[chain.last_link as usize].0;
        for (at, chain) in self.chains.iter().enumerate() {
            if let Some(later) = self.chains.get(at + 12) {
                prefetch_row(&self.bytes, last(later) as usize);
            }
            let Record {
                key, row: first, ..
            } = record(chain.first);
            // Most keys have one row a side, which are simply compared.
            let is_twin =
                |other: SourceRow| other.source != first.source && other.bytes == first.bytes;
            if finds_twins
                && if chain.rows == 2 {
                    is_twin(record(last(chain)).row)
                } else {
                    chain.unsettled == 0
                }
            {
                settler.judge.count_twins(key)?;
                continue;
            }
            let mut is_one_key = true;
            rows.clear();
            for at in offsets(&self.links, chain) {
                let record = record(at);
                rows.push(record.row);
                is_one_key &= at == chain.first || record.key == key;
            }
            if !is_one_key {
                take_colliding(
                    offsets(&self.links, chain).map(record).collect(),
                    &mut |key, rows| settler.take(key, rows, kept),
                )?;
                continue;
            }
            match &mut rows[..] {
                [_] => {}
                [a, b] if a.source > b.source => std::mem::swap(a, b),
                [_, _] => {}
                _ => order_by_source(&mut rows, &mut spare),
            }
            settler.take(key, &rows, kept)?;
        }
        Ok(true)
    }

    fn load(&mut self, parts: &[Scattered], bucket: usize, finds_twins: bool) -> Result<()> {
        self.hashes.clear();
        self.chains.clear();
        self.twins.clear();
        self.links.resize(1, (0, 0));
        let mut length = 0;
        for part in parts {
            let mut chunks = part.chunks(bucket);
            while let Some(end) = chunks.read(&mut self.bytes, length)? {
                self.chain(std::mem::replace(&mut length, end), end, finds_twins);
            }
        }
        self.twins
            .mistaken(&self.bytes)
            .for_each(|chain| self.chains[chain as usize].unsettled += 1);
        Ok(())
    }

    /// Takes in the records from `next` up to `length`, while they are still in the nearest cache.
    #[inline(never)]
    fn chain(&mut self, mut next: usize, length: usize, finds_twins: bool) {
        let Grouper {
            bytes,
            hashes,
            chains,
            links,
            twins,
        } = self;
        let bytes = &bytes[..length];
        while next < length {
            let (at, record, link) = (
                next as u32,
                Record::read(&bytes[next..]),
                links.len() as u32,
            );
            next += record.length();
            let chain = match hashes.entry(
                doubled(record.hash),
                |(hash, _)| *hash == record.hash,
                |(hash, _)| doubled(*hash),
            ) {
                Entry::Occupied(entry) => &mut chains[entry.get().1 as usize],
                Entry::Vacant(entry) => {
                    entry.insert((record.hash, chains.len() as u32));
                    chains.push(Chain {
                        number: chains.len() as u32,
                        first: at,
                        last_link: link,
                        rows: 1,
                        bytes: record.length() as u32,
                        unsettled: 1,
                    });
                    links.push((at, 0));
                    continue;
                }
            };
            if finds_twins && chain.rows > 1 {
                if chain.rows == 2 {
                    chain.add_first_two(bytes, links, twins);
                }
                chain.add(bytes, at, &record, twins);
            }
            links.push((at, std::mem::replace(&mut chain.last_link, link)));
            (chain.rows, chain.bytes) = (chain.rows + 1, chain.bytes + record.length() as u32);
        }
    }
}

/// The offsets of a chain's records, last first.
#[inline(always)]
fn offsets<'l>(links: &'l [(u32, u32)], chain: &Chain) -> impl Iterator<Item = u32> + use<'l> {
    std::iter::successors(Some(links[chain.last_link as usize]), |(_, before)| {
        (*before != 0).then(|| links[*before as usize])
    })
    .map(|(at, _)| at)
}

impl Chain {
    #[inline(never)]
    fn add_first_two(&mut self, bucket: &[u8], links: &[(u32, u32)], twins: &mut Twins) {
        self.unsettled = 0;
        offsets(links, self)
            .for_each(|at| self.add(bucket, at, &Record::read(&bucket[at as usize..]), twins));
    }

    #[inline(always)]
    fn add(&mut self, bucket: &[u8], at: u32, record: &Record, twins: &mut Twins) {
        self.unsettled = match twins.add(self.number, at, record) {
            Met::Twin => self.unsettled - 1,
            // Its twin takes only one away again, so that a chain with two keys is never settled.
            Met::Nothing if record.key != Record::read(&bucket[self.first as usize..]).key => {
                self.unsettled + 2
            }
            Met::Nothing | Met::Copy => self.unsettled + 1,
        };
    }
}

/// One pass for each source, with no branch to guess wrong, beats sorting.
fn order_by_source<'a>(rows: &mut Vec<SourceRow<'a>>, spare: &mut Vec<SourceRow<'a>>) {
    spare.resize(rows.len() + 1, rows[0]);
    let (mut placed, mut source) = (0, 0);
    while placed < rows.len() {
        for row in rows.iter() {
            spare[placed] = *row;
            placed += usize::from(row.source == source);
        }
        source += 1;
    }
    spare.pop();
    std::mem::swap(rows, spare);
}

type Take<'t> = dyn FnMut(&[u8], &[SourceRow]) -> Result<()> + 't;

#[cold]
fn take_colliding(mut records: Vec<Record>, take: &mut Take) -> Result<()> {
    records.sort_unstable_by_key(|record| (record.key, record.row.source));
    records
        .chunk_by(|a, b| a.key == b.key)
        .try_for_each(|alike| {
            take(
                alike[0].key,
                &alike.iter().map(|record| record.row).collect::<Vec<_>>(),
            )
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For rows whose keys all have one hash.
    fn unsettled(rows: &[(usize, &str)]) -> u32 {
        let mut grouper = Grouper {
            links: vec![(0, 0)],
            ..Grouper::default()
        };
        for (source, row) in rows {
            let bytes = row.as_bytes();
            let (record, at) = (
                Record::new(
                    &bytes[..1],
                    7,
                    SourceRow {
                        source: *source,
                        line: 1,
                        bytes,
                    },
                ),
                grouper.bytes.len(),
            );
            grouper.bytes.resize(at + record.length(), 0);
            record.write(0, &mut grouper.bytes[at..]);
        }
        grouper.chain(0, grouper.bytes.len(), true);
        grouper.chains[0].unsettled
    }

    #[test]
    fn keys_that_share_a_hash_are_never_counted_as_one() {
        assert_eq!(unsettled(&[(0, "a1"), (0, "a2"), (1, "a2"), (1, "a1")]), 0);
        assert_ne!(unsettled(&[(0, "a1"), (0, "b2"), (1, "b2"), (1, "a1")]), 0);
        assert_ne!(unsettled(&[(0, "a1"), (1, "a1"), (0, "b2"), (1, "b2")]), 0);
        assert_ne!(unsettled(&[(0, "a1"), (0, "a1"), (1, "a1"), (0, "a1")]), 0);
    }
}
