//! The shortcut for the usual day, on which all downloads have the same rows in the same order.
//!
//! Such a day needs no counting of equal rows: its owner's rows are kept as they stand.

use super::account::{Account, Part};
use super::record::{Record, Status};
use crate::engine::SourceRow;

/// A row of the day, and where it stands in its download.
#[derive(Clone, Copy)]
pub struct PlacedRow<'r> {
    pub part: Part,
    line: u64,
    pub record: Record<'r>,
}

/// Returns the owner's rows, oldest first, if each of the `others` has just the same booked rows
/// and no further download has any.
pub fn agreed_rows<'r>(
    rows: &[SourceRow<'r>],
    account: &Account,
    owner: usize,
    others: &[usize],
) -> Option<Vec<PlacedRow<'r>>> {
    let downloads = others.len() + 1;
    if !rows.len().is_multiple_of(downloads) {
        return None;
    }
    let rows_of_each = rows.len() / downloads;
    let mut by_download = vec![Vec::new(); downloads];
    let mut last_file = None;
    for row in rows {
        let record = Record::read(row.bytes);
        let file = record.place().file;
        let (part, position) = match last_file {
            Some((known, found)) if known == file => found,
            _ => {
                let part = account.part(file);
                let mut covering = std::iter::once(&owner).chain(others);
                (
                    part,
                    covering.position(|download| *download == part.download)?,
                )
            }
        };
        last_file = Some((file, (part, position)));
        if record.identity[0] == Status::Pending as u8 {
            return None;
        }
        let line = row.line;
        by_download[position].push(PlacedRow { part, line, record });
    }

    for own in &mut by_download {
        if own.len() != rows_of_each {
            return None;
        }
        // The rows come in long stretches that are in order, which a stable sort makes use of.
        own.sort_by_key(|row| (row.part.position, row.line));
        if account.downloads[own[0].part.download].is_newest_first {
            own.reverse();
        }
    }
    let kept = by_download.swap_remove(0);
    let agrees = |own: &Vec<PlacedRow>| {
        own.iter()
            .zip(&kept)
            .all(|(row, other)| row.record.identity == other.record.identity)
    };
    by_download.iter().all(agrees).then_some(kept)
}
