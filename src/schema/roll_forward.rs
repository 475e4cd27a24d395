//! The amount of a roll-forward, which has a column of its own in each source.

use super::offers::NET_NAME;
use super::pairing::Pair;
use super::{PairedColumn, Request};
use crate::error::{Result, SettingFault};
use crate::reading::ValueCells;
use crate::table::Table;
use crate::value::text::fold_name;

/// Pairs the amounts that the request names, one in each table.
pub(super) fn amount_pair(tables: &[Table], request: &Request) -> Result<Pair> {
    if request.amounts.len() != tables.len() {
        let fault = SettingFault::RollForwardColumnCount {
            columns: request.amounts.len(),
            sources: tables.len(),
        };
        return Err(fault.into());
    }
    if request.key.is_empty() {
        return Err(SettingFault::RollForwardNeedsKey.into());
    }
    let mut pair = Pair::empty(NET_NAME.into(), tables.len());
    for (source, (table, name)) in tables.iter().zip(&request.amounts).enumerate() {
        pair.cells[source] = Some(amount_cells(table, name)?);
    }
    Ok(pair)
}

/// Finds the signed amount that a name stands for.
pub fn amount_cells(table: &Table, name: &str) -> Result<ValueCells> {
    if name.is_empty() {
        let file = table.name.clone();
        return Err(SettingFault::RollForwardNeedsAmount { file }.into());
    }
    let signed = table.signed_amount();
    if let Some(column) = table.find(name) {
        // A debit that is named by itself is meant by itself.
        let with_sign = signed.filter(|cells| !cells.is_net() && cells.first() == column);
        return Ok(with_sign.unwrap_or(ValueCells::Cell(column)));
    }
    match table.net().or(signed.filter(|cells| !cells.is_one_cell())) {
        Some(cells) if fold_name(name) == NET_NAME => Ok(cells),
        _ => Err(table.unknown_column(name)),
    }
}

/// Has messages about a source's amounts use that source's own name for them.
pub(super) fn name_fields(amount: &mut PairedColumn, tables: &[Table]) {
    for (field, table) in amount.fields.iter_mut().zip(tables) {
        if let Some(field) = field
            && let ValueCells::Cell(column) = field.value_cells
        {
            field.name.clone_from(&table.columns[column].name);
        }
    }
}
