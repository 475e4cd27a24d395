//! Works out what one file's columns are to the folder, before its rows are read.

use foldhash::HashMap;

use super::folder::Folder;
use super::respell::needs_respelling;
use crate::error::{Error, FileFault, Result};
use crate::format::{CellType, Cells, TypedRow};
use crate::reading::{Column, Kind, ValueCells};
use crate::schema::{PairedColumn, Scratch};
use crate::table::{Field, Table};
use crate::value::text::fold_name;

/// Ends each cell of an identity. No UTF-8 text has this byte.
const IDENTITY_CELL_END: u8 = 0xFF;

/// How one file's rows become rows of the folder.
pub struct FilePlan {
    pub date: Field,
    pub amount: Option<Field>,
    pub balance: Option<Field>,
    pub account_column: Option<usize>,
    /// The folder's columns in which a report must respell this file's cells.
    pub respelled_columns: Vec<usize>,
    identity: Vec<PairedColumn>,
    /// For each of the folder's columns, the file's own, if it has one.
    own_columns: Vec<Option<OwnColumn>>,
}

struct OwnColumn {
    position: usize,
    /// The column's notation in this file, for the cells that declare none themselves.
    cell_type: CellType,
}

impl FilePlan {
    pub fn new(folder: &Folder, table: &Table) -> Result<FilePlan> {
        let date_column = find_date_column(folder, table)?;
        let account_column = match &folder.account_column {
            Some(name) => Some(table.require(name)?),
            None => None,
        };
        let mut positions = HashMap::default();
        for (position, column) in table.columns.iter().enumerate() {
            positions.insert(fold_name(&column.name), position);
        }

        let mut own_columns = Vec::new();
        let mut respelled_columns = Vec::new();
        for (folder_position, column) in folder.columns.iter().enumerate() {
            let Some(&position) = positions.get(&fold_name(&column.name)) else {
                own_columns.push(None);
                continue;
            };
            let own = &table.columns[position];
            if needs_respelling(own, table.row_format(), folder.merged_notation()) {
                respelled_columns.push(folder_position);
            }
            own_columns.push(Some(OwnColumn {
                position,
                cell_type: cell_type_of(own),
            }));
        }

        let amounts_in = |cells| Field::new(table, cells, Kind::Amount);
        Ok(FilePlan {
            date: Field::new(table, ValueCells::Cell(date_column), Kind::Date),
            amount: table.signed_amount().map(amounts_in),
            balance: table.balance().map(amounts_in),
            account_column,
            respelled_columns,
            identity: identity_of(folder, table, date_column, &positions),
            own_columns,
        })
    }

    /// Appends a row's identity: its cells in a form that is the same in every file.
    pub fn write_identity(
        &self,
        cells: &Cells,
        out: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        for column in &self.identity {
            column.write(0, cells, out, scratch)?;
            out.push(IDENTITY_CELL_END);
        }
        Ok(())
    }

    /// Appends a row's cells under the folder's columns, as written, each with its notation.
    pub fn write_cells(&self, cells: &Cells, out: &mut TypedRow) {
        for column in &self.own_columns {
            let Some(column) = column else {
                out.push(CellType::Undeclared, b"");
                continue;
            };
            let cell_type = match cells.cell_type(column.position) {
                CellType::Undeclared => column.cell_type,
                declared => declared,
            };
            out.push(cell_type, &cells.get(column.position));
        }
    }
}

fn find_date_column(folder: &Folder, table: &Table) -> Result<usize> {
    match &folder.options().date_column {
        Some(name) => table.require(name),
        None => table
            .date_column()
            .ok_or_else(|| Error::file_fault(&table.name, FileFault::NoDateColumn)),
    }
}

fn cell_type_of(column: &Column) -> CellType {
    match column.kind() {
        Kind::Amount => CellType::Amount(column.notation.decimal),
        Kind::Date => CellType::Date(column.notation.order),
        // It may only be blank here, and hold amounts or dates in other files.
        Kind::Text => CellType::Undeclared,
    }
}

/// Returns the values that make up a row's identity. `positions` has the columns by folded name.
fn identity_of(
    folder: &Folder,
    table: &Table,
    date_column: usize,
    positions: &HashMap<String, usize>,
) -> Vec<PairedColumn> {
    // With the folder's kinds and currencies, a row has one form whatever else its file holds.
    let value = |cells, kind| PairedColumn::alone(table, cells, kind, &folder.currencies);
    let amount = table.signed_amount();

    // The amount and the date count under whatever name they have.
    let mut identity = Vec::new();
    if let Some(amount) = amount {
        identity.push(value(amount, Kind::Amount));
    }
    identity.push(value(ValueCells::Cell(date_column), Kind::Date));
    for column in &folder.identity_columns {
        let position = positions[&fold_name(&column.name)];
        let is_in_amount = amount.is_some_and(|amount| amount.contains(position));
        if position != date_column && !is_in_amount {
            identity.push(value(ValueCells::Cell(position), column.kind));
        }
    }
    identity
}
