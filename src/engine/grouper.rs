//! Groups one bucket's rows by key, in buffers that the next bucket uses again.
//!
//! Rows are chained by their stored hash alone, which touches no key. Whether a chain's keys
//! really are equal is decided on their bytes when it is walked.

use super::batch::Row;
use super::scatter::{Record, Scattered};
use crate::error::Result;

#[derive(Default)]
pub struct Grouper {
    bytes: Vec<u8>,
    /// An open-addressed table of hashes, each with its chain counted from 1.
    slots: Vec<(u32, u32)>,
    /// Each chain's last link.
    chains: Vec<u32>,
    /// A record's offset, and the link before it in its chain. Link 0 is none.
    links: Vec<(u32, u32)>,
}

impl Grouper {
    /// `take` gets each key with its rows, source by source.
    pub fn group(
        &mut self,
        parts: &[Scattered],
        bucket: usize,
        mut take: impl FnMut(&[u8], &[Row]) -> Result<()>,
    ) -> Result<()> {
        let mut length = 0;
        for part in parts {
            let mut chunks = part.chunks(bucket);
            while let Some(end) = chunks.read(&mut self.bytes, length)? {
                length = end;
            }
        }
        self.chain(length, parts.iter().map(|part| part.buckets[bucket].rows as usize).sum());
        let record = |link: u32| Record::read(&self.bytes[self.links[link as usize].0 as usize..]);
        let (mut rows, mut spare) = (Vec::new(), Vec::new());
        for last in &self.chains[1..] {
            let first = record(*last);
            let (mut link, mut is_one_key) = (self.links[*last as usize].1, true);
            rows.clear();
            rows.push(first.row);
            while link != 0 {
                let record = record(link);
                rows.push(record.row);
                is_one_key &= record.key == first.key;
                link = self.links[link as usize].1;
            }
            if !is_one_key {
                let chain = std::iter::successors(Some(*last), |link| {
                    Some(self.links[*link as usize].1).filter(|link| *link != 0)
                });
                take_colliding(chain.map(record).collect(), &mut take)?;
                continue;
            }
            match &mut rows[..] {
                [_] => {}
                [a, b] if a.source > b.source => std::mem::swap(a, b),
                [_, _] => {}
                _ => order_by_source(&mut rows, &mut spare),
            }
            take(first.key, &rows)?;
        }
        Ok(())
    }

    fn chain(&mut self, length: usize, rows: usize) {
        let mask = (rows * 3 / 2 + 1).next_power_of_two() - 1;
        self.slots.clear();
        self.slots.resize(mask + 1, (0, 0));
        self.chains.resize(1, 0);
        self.links.resize(1, (0, 0));
        for (at, record) in Record::all(&self.bytes[..length]) {
            let mut slot = record.hash as usize & mask;
            while self.slots[slot].1 != 0 && self.slots[slot].0 != record.hash {
                slot = (slot + 1) & mask;
            }
            if self.slots[slot].1 == 0 {
                self.slots[slot] = (record.hash, self.chains.len() as u32);
                self.chains.push(0);
            }
            let before = std::mem::replace(&mut self.chains[self.slots[slot].1 as usize], self.links.len() as u32);
            self.links.push((at as u32, before));
        }
    }
}

/// One pass for each source, with no branch to guess wrong, beats sorting.
fn order_by_source<'a>(rows: &mut Vec<Row<'a>>, spare: &mut Vec<Row<'a>>) {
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

type Take<'t> = dyn FnMut(&[u8], &[Row]) -> Result<()> + 't;

#[cold]
fn take_colliding(mut records: Vec<Record>, take: &mut Take) -> Result<()> {
    records.sort_unstable_by_key(|record| (record.key, record.row.source));
    records
        .chunk_by(|a, b| a.key == b.key)
        .try_for_each(|alike| take(alike[0].key, &alike.iter().map(|record| record.row).collect::<Vec<_>>()))
}
