//! A row on its way through the steps: its cells as they were read, but for those that have
//! changed.

use std::borrow::Cow;
use std::ops::Range;

use crate::format::{CellType, Cells, TypedLines};
use crate::value::text::trim;

/// The new cells of one row. The next row uses their buffers again.
#[derive(Default)]
pub struct Changes {
    /// By column: the type of the new cell, if there is one, and its text.
    cells: Vec<(Option<CellType>, Vec<u8>)>,
}

pub struct WorkRow<'r> {
    pub read: &'r Cells<'r>,
    pub line: u64,
    /// The number of the table's own columns. The steps' new ones are counted on from there.
    width: usize,
    changes: &'r mut Changes,
}

impl<'r> WorkRow<'r> {
    #[inline]
    pub fn new(
        read: &'r Cells<'r>,
        line: u64,
        width: usize,
        changes: &'r mut Changes,
    ) -> WorkRow<'r> {
        for (cell_type, _) in &mut changes.cells {
            *cell_type = None;
        }
        WorkRow {
            read,
            line,
            width,
            changes,
        }
    }

    #[inline]
    fn changed(&self, column: usize) -> Option<(CellType, &[u8])> {
        match self.changes.cells.get(column) {
            Some((Some(cell_type), text)) => Some((*cell_type, text)),
            _ => (column >= self.width).then_some((CellType::Undeclared, b"")),
        }
    }

    /// Returns a cell without its outer spaces.
    #[inline(always)]
    pub fn value(&self, column: usize) -> Cow<'_, [u8]> {
        match self.changed(column) {
            Some((_, text)) => Cow::Borrowed(trim(text)),
            None => self.read.value(column),
        }
    }

    #[inline]
    pub fn cell_type(&self, column: usize) -> CellType {
        self.changed(column)
            .map_or_else(|| self.read.cell_type(column), |(cell_type, _)| cell_type)
    }

    /// Makes `text` a column's cell, and leaves an empty buffer in its place.
    #[inline]
    pub fn set(&mut self, column: usize, cell_type: CellType, text: &mut Vec<u8>) {
        let cells = &mut self.changes.cells;
        if cells.len() <= column {
            cells.resize(column + 1, (None, Vec::new()));
        }
        cells[column].0 = Some(cell_type);
        std::mem::swap(&mut cells[column].1, text);
        text.clear();
    }

    /// Writes these runs of columns, each of which is one new cell or else cells as they were read.
    #[inline]
    pub fn write(&self, runs: &[Range<usize>], out: &mut TypedLines) {
        for run in runs {
            match self.changed(run.start) {
                Some((cell_type, text)) => out.push_cell(cell_type, text),
                None => out.push_cells(self.read, run.clone()),
            }
        }
        out.end_row();
    }
}
