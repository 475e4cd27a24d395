//! Settles rows that were sorted on disk, because a few of their keys are too large for memory.
//!
//! Workers take ranges of the sorted rows. A key at either end of a range may go on in the next, so
//! its rows are set aside, and joined with their neighbours afterwards.

use parking_lot::Mutex;

use super::partition::Worker;
use super::record::Record;
use super::record_list::{DetachedRecords, RecordList, Sink};
use super::settle::Judge;
use super::sorter::{SortWriter, Sorted};
use super::wire::{self, Reader};
use crate::error::Result;
use crate::workers::WorkerPool;

/// Files records under their key, their source and the judge's rank.
pub fn file_records(records: &[u8], judge: &mut impl Judge, writer: &mut SortWriter) -> Result<()> {
    let (mut place, mut row) = (Vec::new(), Vec::new());
    for record in Record::all(records) {
        place.clear();
        wire::put_bytes(&mut place, record.key);
        place.push(record.row.source as u8);
        judge.rank(record.row, &mut place)?;
        row.clear();
        record.row.stored().write(&mut row);
        writer.push(&place, &row)?;
    }
    Ok(())
}

/// Some rows of a key, source by source.
struct Piece {
    range: usize,
    key: Vec<u8>,
    sides: Vec<DetachedRecords>,
}

pub fn settle(
    sorted: &Sorted,
    workers: &[Mutex<Worker<impl Judge>>],
    pool: &WorkerPool,
) -> Result<()> {
    let start = |worker: usize| (&workers[worker], Vec::new());
    let pieces = pool.deal(
        sorted.ranges()?.into_iter().enumerate(),
        start,
        |(worker, pieces), (range, keys)| {
            let Worker { settler, kept } = &mut *worker.lock();
            let mut set_aside = |key, sides: &mut [RecordList]| {
                sides
                    .iter_mut()
                    .map(RecordList::cut)
                    .collect::<Result<_>>()
                    .map(|sides| pieces.push(Piece { range, key, sides }))
            };
            let (mut current, mut is_first) = (None::<Vec<u8>>, true);
            sorted.each_in(&keys, |place, row| {
                let mut place = Reader(place);
                let (key, source) = (place.bytes(), place.byte());
                if current.as_deref() != Some(key)
                    && let Some(finished) = current.replace(key.to_vec())
                {
                    match std::mem::take(&mut is_first) {
                        true => set_aside(finished, &mut settler.sides)?,
                        false => settler.settle_sides(&finished, kept)?,
                    }
                }
                settler.sides[usize::from(source)].push(place.0, row)
            })?;
            current.map_or(Ok(()), |key| set_aside(key, &mut settler.sides))
        },
    )?;
    let mut pieces: Vec<_> = pieces.into_iter().flat_map(|(_, pieces)| pieces).collect();
    pieces.sort_by_key(|piece| piece.range);
    let keys: Vec<_> = pieces.chunk_by(|a, b| a.key == b.key).collect();
    pool.deal(
        keys.into_iter(),
        |worker| &workers[worker],
        |worker, pieces| {
            let Worker { settler, kept } = &mut *worker.lock();
            for piece in pieces {
                settler
                    .sides
                    .iter_mut()
                    .zip(&piece.sides)
                    .for_each(|(side, reel)| side.splice(reel));
            }
            settler.settle_sides(&pieces[0].key, kept)
        },
    )
    .map(drop)
}
