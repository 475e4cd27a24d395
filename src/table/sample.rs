//! Some rows of a table in memory, column by column, from which to suggest pairs and steps.

use super::scan::Stage;
use super::{AmountCell, Field, Table};
use crate::budget::MIB;
use crate::error::Result;
use crate::format::{Block, BlockSizes, Cells, SAMPLE_BYTES};
use crate::reading::{Kind, ValueCells};
use crate::value::Amount;

const MOST_CELLS: usize = 100_000;
const MOST_BLOCKS: usize = 32;
/// The rest of a longer cell is cut off. It is prose, which no suggestion is about.
const MOST_CELL_CHARACTERS: usize = 120;

/// One column's cells in the sampled rows.
#[derive(Debug, Clone)]
pub struct ColumnSample {
    #[cfg_attr(not(feature = "gui"), expect(dead_code))]
    pub name: String,
    pub kind: Kind,
    /// Each cell as written, without its outer spaces.
    pub cells: Vec<String>,
    /// Each cell's amount, whatever the column's kind.
    pub amounts: Vec<Option<Amount>>,
    /// Each cell's day, in a column of dates.
    days: Vec<Option<i32>>,
    field: Field,
}

impl ColumnSample {
    pub fn new(name: &str, kind: Kind, mut field: Field) -> ColumnSample {
        field.stop_checking();
        ColumnSample {
            name: name.to_owned(),
            kind,
            cells: Vec::new(),
            amounts: Vec::new(),
            days: Vec::new(),
            field,
        }
    }

    fn push(&mut self, cells: &Cells) {
        let cell = cells.value(self.field.value_cells.first());
        let text = String::from_utf8_lossy(&cell);
        let cut = text.char_indices().nth(MOST_CELL_CHARACTERS);
        let end = cut.map_or(text.len(), |(offset, _)| offset);
        self.cells.push(text[..end].to_owned());
        self.amounts.push(match self.field.read_amount(cells) {
            Ok(AmountCell::Amount(money)) => Some(money.amount),
            _ => None,
        });
        let moment = match self.kind {
            Kind::Date => self.field.moment(cells).ok().flatten(),
            _ => None,
        };
        self.days.push(moment.map(|moment| moment.day()));
    }

    /// Returns what all spellings of a row's cell have in common. It is empty for a blank.
    pub fn meaning(&self, row: usize) -> String {
        let cell = &self.cells[row];
        match (self.kind, self.amounts[row], self.days[row]) {
            (Kind::Date, _, Some(day)) => format!("day {day}"),
            (Kind::Amount, Some(amount), _) => amount.without_trailing_zeros().to_string(),
            _ => match cell.trim_start_matches('0') {
                "" if !cell.is_empty() => "0".to_owned(),
                rest => rest.to_lowercase(),
            },
        }
    }
}

/// Some columns of some rows.
#[derive(Debug, Clone)]
pub struct RowSample {
    pub columns: Vec<ColumnSample>,
    /// It has every row of those that it stands for.
    pub is_whole: bool,
}

impl RowSample {
    pub fn new(columns: Vec<ColumnSample>) -> RowSample {
        RowSample {
            columns,
            is_whole: true,
        }
    }

    /// Reads some values of a table's first rows. A fault ends it, and is for the run to report.
    pub fn of_start(table: &Table, values: impl IntoIterator<Item = ValueCells>) -> RowSample {
        let mut sample = RowSample::new(Vec::new());
        for cells in values {
            let column = &table.columns[cells.first()];
            let kind = if cells.is_one_cell() {
                column.kind()
            } else {
                Kind::Amount
            };
            let field = Field::new(table, cells, kind);
            sample
                .columns
                .push(ColumnSample::new(&column.name, kind, field));
        }
        let has_ended = sample.read_start(table).unwrap_or(false);
        // Steps may have been taken for only the start of their source.
        let is_start_only = table.traces().is_some() && !table.as_read().is_fully_examined;
        sample.is_whole &= has_ended && !is_start_only;
        sample
    }

    /// Returns whether it has come to the table's end.
    fn read_start(&mut self, table: &Table) -> Result<bool> {
        let sizes = BlockSizes {
            block_bytes: SAMPLE_BYTES,
            most_record_bytes: MIB,
        };
        let scan = table.scan_in_sizes(Stage::Previewing, sizes, None)?;
        let mut block = Block::default();
        for _ in 0..MOST_BLOCKS {
            let Some(batch) = scan.next_batch(&mut block)? else {
                return Ok(true);
            };
            batch.rows().for_each(|row| self.push(&row.cells));
            if !self.is_whole {
                break;
            }
        }
        Ok(false)
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    /// Returns the number of rows that it has room for.
    pub fn most_rows(&self) -> usize {
        MOST_CELLS / self.columns.len().max(1)
    }

    /// Adds a row, if there is room for it.
    pub fn push(&mut self, cells: &Cells) {
        if self.rows() >= self.most_rows() {
            self.is_whole = false;
            return;
        }
        for column in &mut self.columns {
            column.push(cells);
        }
    }

    /// Returns these of its rows, in this order.
    #[cfg(feature = "gui")]
    pub fn select(&self, rows: &[usize]) -> RowSample {
        let select = |column: &ColumnSample| ColumnSample {
            cells: rows.iter().map(|row| column.cells[*row].clone()).collect(),
            amounts: rows.iter().map(|row| column.amounts[*row]).collect(),
            days: rows.iter().map(|row| column.days[*row]).collect(),
            ..ColumnSample::new(&column.name, column.kind, column.field.clone())
        };
        RowSample::new(self.columns.iter().map(select).collect())
    }
}
