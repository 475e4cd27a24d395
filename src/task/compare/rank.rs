//! The rank of a compared row: its canonical form, and then a tie-break.
//!
//! Of two rows that are equal in what is compared, only one may have a partner. The tie-break holds
//! their other cells, so that the row which the other file really has is the one that cancels.

use crate::format::Cells;
use crate::schema::{CELL_END, Schema};

/// Ends each cell of a tie-break, which holds no [`CELL_END`].
const SEPARATOR: u8 = CELL_END + 1;

pub struct TieBreak {
    /// For each source, its cells of the columns that all sources have and that are not compared.
    cells: Vec<Vec<usize>>,
}

impl TieBreak {
    pub fn new(schema: &Schema, compares: bool) -> TieBreak {
        let mut cells = vec![Vec::new(); schema.sides.len()];
        for column in schema.ignored_columns() {
            if compares && column.cells.iter().all(Option::is_some) {
                for (of_source, cell) in cells.iter_mut().zip(&column.cells) {
                    of_source.extend(cell);
                }
            }
        }
        TieBreak { cells }
    }

    pub fn is_empty(&self) -> bool {
        self.cells[0].is_empty()
    }

    /// Appends a row's tie-break to its canonical form.
    #[inline]
    pub fn write(&self, source: usize, cells: &Cells, out: &mut Vec<u8>) {
        out.push(CELL_END);
        for &position in &self.cells[source] {
            out.extend(
                cells
                    .value(position)
                    .iter()
                    .map(|byte| SEPARATOR.max(*byte)),
            );
            out.push(SEPARATOR);
        }
    }
}

#[inline]
pub fn canonical_part(rank: &[u8]) -> &[u8] {
    let end = rank.iter().rposition(|byte| *byte == CELL_END);
    &rank[..end.expect("a rank ends with its tie-break")]
}
