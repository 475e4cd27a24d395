//! A result as rows of cells. A task makes the rows, and each format writes them in its own way.

use crate::engine::Group;
use crate::error::Result;
use crate::format::{CellType, Cells, Splitter};
use crate::value::{DateOrder, Decimal};

/// What a cell holds, for formats that tell numbers from text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Holds {
    Text,
    /// A whole number that the report adds, such as a line's or a source's.
    Count,
    Amount(Decimal),
    Date(DateOrder),
}

impl Holds {
    /// Returns the same with the notation that a cell's format declares, if it declares one.
    pub fn declared(self, cell_type: CellType) -> Holds {
        match (self, cell_type) {
            (Holds::Amount(_), CellType::Amount(decimal)) => Holds::Amount(decimal),
            (Holds::Date(_), CellType::Date(order)) => Holds::Date(order),
            _ => self,
        }
    }
}

/// A task's side of a report: it turns the groups of a result into rows.
pub trait Report: Sync {
    /// Returns the names of the columns, or none if the rows stand without a header.
    fn header(&self) -> Vec<String>;

    /// Returns how many of the first columns say which row it is. A workbook keeps them in sight.
    fn naming_columns(&self) -> usize {
        0
    }

    /// Writes the rows of one group.
    fn rows(&self, group: &Group, splitter: &mut Splitter, out: &mut dyn RowWriter) -> Result<()>;
}

/// A format's side of a report: it takes the cells of one row after another.
pub trait RowWriter {
    /// Adds a cell to the row. A format that has colours highlights a `changed` one.
    fn cell(&mut self, text: &[u8], holds: Holds, changed: bool);

    fn end_row(&mut self) -> Result<()>;

    /// Adds the cells of a comma-separated row at these positions, or all in their order, and
    /// returns true. A format that has no quick way to do so for this row adds nothing and returns
    /// false, and is then given each cell.
    fn csv_cells(&mut self, _cells: &Cells, _positions: Option<&[Option<usize>]>) -> bool {
        false
    }

    /// Adds a cell with a whole number.
    fn count(&mut self, count: u64) {
        let mut digits = itoa::Buffer::new();
        self.cell(digits.format(count).as_bytes(), Holds::Count, false);
    }

    /// Adds a cell with unchanged text.
    fn text(&mut self, text: &str) {
        self.cell(text.as_bytes(), Holds::Text, false);
    }
}
