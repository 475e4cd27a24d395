//! Pairs the rows of one key that did not cancel, most alike first.

use super::Status;
use crate::schema::{CELL_END, Schema};
use crate::value::Amount;

/// Past this many rows a side, rows are paired in byte order, so that the work stays linear.
pub const MOST_ROWS_PAIRED_BY_LIKENESS: u64 = 64;
/// Or past this many bytes a side, which every budget can hold.
pub const MOST_BYTES_PAIRED_BY_LIKENESS: u64 = 1 << 20;

/// The cells in which two canonical rows differ, each with its column. The overflow counts as one
/// more column.
#[inline]
pub fn differences<'a>(
    schema: &Schema,
    a: &'a [u8],
    b: &'a [u8],
) -> impl Iterator<Item = (usize, &'a [u8], &'a [u8])> {
    let cells = |row: &'a [u8]| row.split(|byte| *byte == CELL_END);
    let columns = schema
        .compared
        .iter()
        .copied()
        .chain([schema.columns.len()]);
    columns
        .zip(cells(a).zip(cells(b)))
        .filter(|(_, (a, b))| a != b)
        .map(|(column, (a, b))| (column, a, b))
}

/// The status of a line, given each source's canonical row on it. The columns in which the rows
/// differ from the first of them are put in `changed`, in order.
pub fn judge_line<'a>(
    schema: &Schema,
    mut rows: impl Iterator<Item = (usize, &'a [u8])>,
    changed: &mut Vec<usize>,
) -> Status {
    changed.clear();
    let Some((first_source, first)) = rows.next() else {
        return Status::Equal;
    };
    let (mut count, mut tolerated) = (1, true);
    for (_, row) in rows {
        count += 1;
        for (column, a, b) in differences(schema, first, row) {
            tolerated &= schema
                .columns
                .get(column)
                .is_some_and(|column| column.tolerates(a, b));
            if let Err(at) = changed.binary_search(&column) {
                changed.insert(at, column);
            }
        }
    }
    match Status::by_presence(first_source == 0, count) {
        Status::Changed if tolerated && count == schema.sides.len() => Status::Tolerated,
        status => status,
    }
}

/// Lines of at most one row from each side, as positions in `sides`. Each side in turn is matched
/// against the first row of every line so far.
pub fn by_likeness(schema: &Schema, sides: &[Vec<&[u8]>]) -> Vec<Vec<Option<usize>>> {
    let mut lines: Vec<(&[u8], Vec<Option<usize>>)> = Vec::new();
    for (source, rows) in sides.iter().enumerate() {
        let candidates = lines.iter().enumerate().flat_map(|(line, (first, _))| {
            rows.iter()
                .enumerate()
                .map(move |(at, row)| (unlikeness(schema, first, row), line, at))
        });
        let mut candidates: Vec<_> = candidates.collect();
        candidates.sort_unstable();
        let mut placed = vec![false; rows.len()];
        for (_, line, at) in candidates {
            if !placed[at] && lines[line].1[source].is_none() {
                (placed[at], lines[line].1[source]) = (true, Some(at));
            }
        }
        for at in (0..rows.len()).filter(|at| !placed[*at]) {
            lines.push((
                rows[at],
                (0..sides.len())
                    .map(|side| (side == source).then_some(at))
                    .collect(),
            ));
        }
    }
    lines.into_iter().map(|(_, line)| line).collect()
}

/// Orders pairs by the cells that differ beyond tolerance, then by how far their values are apart.
/// Pairs within tolerance tie, and so go in order: taking the nearest first could strand two rows.
fn unlikeness(schema: &Schema, a: &[u8], b: &[u8]) -> (usize, Amount) {
    let (mut cells, mut distance) = (0, Amount::ZERO);
    for (column, a, b) in differences(schema, a, b) {
        let column = schema.columns.get(column);
        if !column.is_some_and(|column| column.tolerates(a, b)) {
            cells += 1;
            distance = column
                .and_then(|column| distance.plus(column.distance(a, b)?).ok())
                .unwrap_or(distance);
        }
    }
    (cells, distance)
}
