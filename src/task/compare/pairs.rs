//! Compares canonical rows, and pairs those of one key that did not cancel, most alike first.

use crate::schema::{CELL_END, Schema};
use crate::value::Amount;

/// Past this many rows a side, rows are paired in byte order, so that the work stays linear.
pub const MOST_ROWS_PAIRED_BY_LIKENESS: u64 = 64;
/// The same goes past this many bytes a side, which every budget can hold.
pub const MOST_BYTES_PAIRED_BY_LIKENESS: u64 = 1 << 20;

/// A cell in which two canonical rows differ.
pub struct Difference<'a> {
    /// A position in the schema's columns. One past the last stands for the extra cells.
    pub column: usize,
    pub ours: &'a [u8],
    pub theirs: &'a [u8],
}

impl Difference<'_> {
    pub fn is_tolerated(&self, schema: &Schema) -> bool {
        let column = schema.columns.get(self.column);
        column.is_some_and(|column| column.tolerates(self.ours, self.theirs))
    }

    /// Returns how far the values are apart, if they are amounts or dates.
    fn distance(&self, schema: &Schema) -> Option<Amount> {
        let column = schema.columns.get(self.column)?;
        column.distance(self.ours, self.theirs)
    }
}

/// Returns the cells in which two canonical rows differ.
#[inline]
pub fn differences<'a>(
    schema: &Schema,
    ours: &'a [u8],
    theirs: &'a [u8],
) -> impl Iterator<Item = Difference<'a>> {
    let cells = |row: &'a [u8]| row.split(|byte| *byte == CELL_END);
    let extra_cells = schema.columns.len();
    let columns = schema.compared.iter().copied().chain([extra_cells]);
    columns
        .zip(cells(ours).zip(cells(theirs)))
        .map(|(column, (ours, theirs))| Difference {
            column,
            ours,
            theirs,
        })
        .filter(|difference| difference.ours != difference.theirs)
}

/// Returns the first cells of a canonical row, each with its end.
pub fn first_cells(row: &[u8], count: usize) -> &[u8] {
    let cells = row.split_inclusive(|byte| *byte == CELL_END);
    &row[..cells.take(count).map(<[u8]>::len).sum()]
}

/// Returns the compared cells of a canonical row, in the order of their columns in the first source.
pub fn cells_by_column<'a>(schema: &Schema, row: &'a [u8]) -> Vec<(usize, &'a [u8])> {
    let cells = row.split(|byte| *byte == CELL_END);
    let mut cells: Vec<_> = schema.compared.iter().copied().zip(cells).collect();
    cells.sort_unstable();
    cells
}

/// Adds a column to a sorted list, unless it is there already.
#[inline]
pub fn insert_in_order(columns: &mut Vec<usize>, column: usize) {
    if let Err(position) = columns.binary_search(&column) {
        columns.insert(position, column);
    }
}

/// How unlike two rows are. The fields are in the order of their weight.
///
/// Rows within tolerance of each other all tie, and so are paired in order. Taking the nearest
/// first could strand two rows that are too far apart.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Unlikeness {
    cells_beyond_tolerance: usize,
    /// How far the values in those cells are apart, in all.
    distance: Amount,
}

impl Unlikeness {
    fn between(schema: &Schema, ours: &[u8], theirs: &[u8]) -> Unlikeness {
        let mut unlikeness = Unlikeness {
            cells_beyond_tolerance: 0,
            distance: Amount::ZERO,
        };
        for difference in differences(schema, ours, theirs) {
            if difference.is_tolerated(schema) {
                continue;
            }
            unlikeness.cells_beyond_tolerance += 1;
            if let Some(distance) = difference.distance(schema)
                && let Ok(sum) = unlikeness.distance.plus(distance)
            {
                unlikeness.distance = sum;
            }
        }
        unlikeness
    }
}

/// A row that could join a line. Candidates are tried in the order of these fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    unlikeness: Unlikeness,
    line: usize,
    row: usize,
}

/// Arranges each side's canonical rows in lines. A line has a position in each side, or none.
///
/// Each side in turn is matched against the first row of every line so far.
pub fn by_likeness(schema: &Schema, sides: &[Vec<&[u8]>]) -> Vec<Vec<Option<usize>>> {
    let mut lines: Vec<Vec<Option<usize>>> = Vec::new();
    let mut first_rows: Vec<&[u8]> = Vec::new();
    for (source, rows) in sides.iter().enumerate() {
        let mut is_placed = vec![false; rows.len()];
        for Candidate { line, row, .. } in candidates(schema, &first_rows, rows) {
            if !is_placed[row] && lines[line][source].is_none() {
                is_placed[row] = true;
                lines[line][source] = Some(row);
            }
        }
        for row in (0..rows.len()).filter(|row| !is_placed[*row]) {
            let mut line = vec![None; sides.len()];
            line[source] = Some(row);
            lines.push(line);
            first_rows.push(rows[row]);
        }
    }
    lines
}

/// Returns every way to put one of `rows` on a line, best first.
fn candidates(schema: &Schema, first_rows: &[&[u8]], rows: &[&[u8]]) -> Vec<Candidate> {
    let mut candidates = Vec::with_capacity(first_rows.len() * rows.len());
    for (line, ours) in first_rows.iter().enumerate() {
        for (row, theirs) in rows.iter().enumerate() {
            candidates.push(Candidate {
                unlikeness: Unlikeness::between(schema, ours, theirs),
                line,
                row,
            });
        }
    }
    candidates.sort_unstable();
    candidates
}
