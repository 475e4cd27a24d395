//! Works out how one file's rows become rows of the folder, before they are read.

use super::folder::Folder;
use super::layout::FileLayout;
use super::record::{IDENTITY_CELL_END, Status};
use super::respell::needs_respelling;
use crate::error::{Error, FileFault, Result};
use crate::format::{CellType, Cells, TypedRow};
use crate::reading::{Column, Kind, ValueCells};
use crate::schema::{PairedColumn, Scratch};
use crate::table::{Field, Table};
use crate::value::{Currency, Decimal};

/// How one file's rows become rows of the folder.
pub struct FilePlan {
    pub date: Field,
    /// The date that decides a row's day, if the statements are cut by another than the first.
    pub posting_date: Option<Field>,
    pub amount: Option<Field>,
    pub balance: Option<Field>,
    pub account_column: Option<usize>,
    /// The columns of the account and its currency, if the file states its accounts.
    pub stated_columns: Option<(usize, usize)>,
    pub status_column: Option<usize>,
    pub description_column: Option<usize>,
    /// The folder's columns in which a report must respell this file's cells.
    pub respelled_columns: Vec<usize>,
    identity_amount: Option<PairedColumn>,
    identity_time: Option<PairedColumn>,
    identity_rest: Vec<PairedColumn>,
    /// In an interim file, the column of the bank's own references. A report and a notification
    /// word one entry differently, and no balance would show that it counts twice.
    identity_id: Option<usize>,
    /// One for each of the folder's columns.
    cell_sources: Vec<CellSource>,
}

/// Where a merged row's cell comes from.
enum CellSource {
    Blank,
    AsWritten {
        position: usize,
        /// The column's notation in this file, for the cells that declare none themselves.
        cell_type: CellType,
    },
    SignedAmount {
        field: Box<Field>,
        decimal: Decimal,
    },
}

impl FilePlan {
    pub fn new(folder: &Folder, file: usize, table: &Table) -> Result<FilePlan> {
        let layout = &folder.files[file].layout;
        let date_column = find_date_column(folder, layout, table)?;
        let dates_in = |position| Field::new(table, ValueCells::Cell(position), Kind::Date);
        let amounts_in = |cells| Field::new(table, cells, Kind::Amount);
        let amount_cells = layout.amount.as_ref().map(|amount| amount.cells);
        let mut plan = FilePlan {
            date: dates_in(date_column),
            posting_date: layout.posting_date.map(dates_in),
            amount: amount_cells.map(amounts_in),
            balance: layout.balance.map(ValueCells::Cell).map(amounts_in),
            account_column: find_account_column(folder, file, table)?,
            stated_columns: table
                .find("account")
                .zip(layout.currency)
                .filter(|_| !folder.files[file].stated.is_empty()),
            status_column: layout.status,
            description_column: layout.description,
            respelled_columns: Vec::new(),
            identity_amount: amount_cells
                .map(|cells| PairedColumn::alone(table, cells, Kind::Amount, &folder.currencies)),
            identity_time: None,
            identity_rest: identity_beside_amount(folder, file, table),
            identity_id: table
                .find("entry_id")
                .filter(|_| folder.files[file].is_interim()),
            cell_sources: Vec::new(),
        };
        if folder.has_times {
            let cells = ValueCells::Cell(date_column);
            plan.identity_time = Some(PairedColumn::alone(
                table,
                cells,
                Kind::Date,
                &folder.currencies,
            ));
        }
        for (position, own) in folder.columns.own_positions[file].iter().enumerate() {
            let source = match own {
                Some(own) => plan.cell_source(folder, table, *own),
                None => CellSource::Blank,
            };
            if let CellSource::AsWritten { position: own, .. } = source
                && folder.columns.all[position].kind != Kind::Text
                && needs_respelling(
                    &table.columns[own],
                    table.row_format(),
                    folder.merged_notation(),
                )
            {
                plan.respelled_columns.push(position);
            }
            plan.cell_sources.push(source);
        }
        Ok(plan)
    }

    fn cell_source(&self, folder: &Folder, table: &Table, position: usize) -> CellSource {
        if let Some(amount) = &self.amount
            && amount.value_cells.first() == position
            && folder.columns.works_out_amounts
        {
            let mut field = Box::new(amount.clone());
            if !folder.columns.adds_currencies {
                field.currency_in_name = Currency::UNSTATED;
            }
            // A cell without a currency stays without, and the merged column decides.
            field.currencies = Default::default();
            let says_it_all = field.value_cells.is_one_cell()
                && field.currency_in_name == Currency::UNSTATED
                && !field.notation.credit_is_negative;
            if !says_it_all {
                let decimal = folder.merged_notation().decimal;
                return CellSource::SignedAmount { field, decimal };
            }
        }
        CellSource::AsWritten {
            position,
            cell_type: cell_type_of(&table.columns[position]),
        }
    }

    /// Appends a row's [`Identity`](super::record::Identity), which is the same in every file.
    pub fn write_identity(
        &self,
        cells: &Cells,
        status: Status,
        out: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        out.push(status as u8);
        if let Some(amount) = &self.identity_amount {
            amount.write(0, cells, out, scratch)?;
        }
        if let Some(time) = &self.identity_time {
            out.push(b' ');
            time.write(0, cells, out, scratch)?;
        }
        out.push(IDENTITY_CELL_END);
        if let Some(id) = self.identity_id.map(|column| cells.value(column))
            && !id.is_empty()
        {
            out.extend_from_slice(&id);
            out.push(IDENTITY_CELL_END);
            return Ok(());
        }
        for column in &self.identity_rest {
            column.write(0, cells, out, scratch)?;
            out.push(IDENTITY_CELL_END);
        }
        Ok(())
    }

    /// Appends a row's cells under the folder's columns, each with its notation.
    pub fn write_cells(&self, cells: &Cells, line: u64, out: &mut TypedRow) -> Result<()> {
        for source in &self.cell_sources {
            match source {
                CellSource::Blank => out.push(CellType::Undeclared, b""),
                CellSource::AsWritten {
                    position,
                    cell_type,
                } => {
                    let cell_type = match cells.cell_type(*position) {
                        CellType::Undeclared => *cell_type,
                        declared => declared,
                    };
                    out.push(cell_type, &cells.get(*position));
                }
                CellSource::SignedAmount { field, decimal } => {
                    let text = signed_amount_text(field, cells, line, *decimal)?;
                    out.push(CellType::Amount(*decimal), text.as_bytes());
                }
            }
        }
        Ok(())
    }
}

fn signed_amount_text(field: &Field, cells: &Cells, line: u64, decimal: Decimal) -> Result<String> {
    let Some(money) = field.amount(cells, line)? else {
        return Ok(String::new());
    };
    let mut text = money.amount.to_string();
    if decimal == Decimal::Comma {
        text = text.replace('.', ",");
    }
    if money.currency != Currency::UNSTATED {
        text = format!("{text} {}", money.currency);
    }
    Ok(text)
}

fn find_date_column(folder: &Folder, layout: &FileLayout, table: &Table) -> Result<usize> {
    // A file with other headings goes by its own date, but some file must have the chosen one.
    if let Some(name) = &folder.options().date_column
        && !folder.files.iter().any(|file| file.layout.has_chosen_date)
    {
        return Err(table.unknown_column(name));
    }
    let missing = || Error::file_fault(&table.name, FileFault::NoDateColumn);
    layout.date.ok_or_else(missing)
}

fn find_account_column(folder: &Folder, file: usize, table: &Table) -> Result<Option<usize>> {
    let Some(name) = &folder.account_column else {
        return Ok(None);
    };
    let in_folder = folder.columns.find(name);
    match in_folder.and_then(|position| folder.columns.own_positions[file][position]) {
        Some(own) => Ok(Some(own)),
        None => table.require(name).map(Some),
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

/// Returns the values that make up a row's identity, beside its day and its amount.
fn identity_beside_amount(folder: &Folder, file: usize, table: &Table) -> Vec<PairedColumn> {
    let layout = &folder.files[file].layout;
    let mut identity = Vec::new();
    for &position in &folder.columns.identity {
        let Some(own) = folder.columns.own_positions[file][position] else {
            continue;
        };
        // The day is in the row's key.
        if Some(own) == layout.date && !folder.has_times {
            continue;
        }
        // With the folder's kinds and currencies, a row has one form whatever else its file holds.
        let kind = folder.columns.all[position].kind;
        identity.push(PairedColumn::alone(
            table,
            ValueCells::Cell(own),
            kind,
            &folder.currencies,
        ));
    }
    identity
}
