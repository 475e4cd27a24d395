//! The amount of a roll-forward, which has a column of its own in each source.

use super::offers::NET_NAME;
use super::pairing::Pair;
use super::{PairedColumn, Request};
use crate::error::{Error, Result, SettingFault};
use crate::reading::{
    NamedNet, ValueCells, find_nets, find_own_direction, find_trade_side, has_split_marks,
};
use crate::table::Table;
use crate::value::Label;
use crate::value::text::fold_name;
use crate::value::vocabulary::AMOUNT;

/// What a source, or a column, holds in a roll-forward.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part {
    Opening,
    Movements,
    Closing,
}

impl Part {
    pub fn of_source(source: usize, source_count: usize) -> Part {
        match source {
            0 => Part::Opening,
            _ if source + 1 == source_count => Part::Closing,
            _ => Part::Movements,
        }
    }

    pub fn of_name(name: &str) -> Part {
        match Label::of_balance_column(name) {
            Some(Label::OpeningBalance) => Part::Opening,
            Some(_) => Part::Closing,
            None => Part::Movements,
        }
    }
}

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
        let part = Part::of_source(source, tables.len());
        pair.cells[source] = Some(amount_cells(table, name, part)?);
    }
    Ok(pair)
}

/// Finds the signed amount that a name stands for.
pub fn amount_cells(table: &Table, name: &str, part: Part) -> Result<ValueCells> {
    if name.is_empty() {
        let file = table.name.clone();
        return Err(SettingFault::RollForwardNeedsAmount { file }.into());
    }
    if let Some(column) = table.find(name) {
        return Ok(with_sign(table, column));
    }
    let folded = fold_name(name);
    let nets = find_nets(&table.columns);
    if let Some(net) = nets.iter().find(|net| fold_name(&net.qualifier) == folded) {
        return Ok(net.cells);
    }
    if folded == NET_NAME && nets.len() > 1 {
        return net_for(part, &nets).ok_or_else(|| several_nets(table, &nets));
    }
    let signed = table.signed_amount();
    match table.net().or(signed.filter(|cells| !cells.is_one_cell())) {
        Some(cells) if folded == NET_NAME => Ok(cells),
        _ => Err(table.unknown_column(name)),
    }
}

/// Returns a column with whatever gives it its sign. A debit that is named is meant by itself.
fn with_sign(table: &Table, amount: usize) -> ValueCells {
    if let Some((direction, _)) = find_trade_side(&table.columns, amount) {
        return ValueCells::Directed { amount, direction };
    }
    let signed = table.signed_amount().filter(|cells| !cells.is_net());
    // In `Balance, D/C, Amount` the marks are the amount's.
    let is_taken = |direction: &usize| {
        signed.is_some_and(|cells| {
            cells.second() == Some(*direction) && AMOUNT.in_name(&table.columns[cells.first()].name)
        })
    };
    match find_own_direction(&table.columns, amount).filter(|direction| !is_taken(direction)) {
        Some(direction) => ValueCells::Directed { amount, direction },
        None => signed
            .filter(|cells| cells.first() == amount)
            .unwrap_or(ValueCells::Cell(amount)),
    }
}

/// Takes the one pair that is named for this part, or else the one called just debit and credit.
fn net_for(part: Part, nets: &[NamedNet]) -> Option<ValueCells> {
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut fitting = nets.iter().filter(|net| fits(&net.qualifier));
        let first = fitting.next()?;
        fitting.next().is_none().then_some(first.cells)
    };
    only(&|qualifier| Part::of_name(qualifier) == part).or_else(|| only(&str::is_empty))
}

fn several_nets(table: &Table, nets: &[NamedNet]) -> Error {
    let pairs = Vec::from_iter(nets.iter().map(|net| table.name_of(net.cells)));
    let fault = format!(
        "has several pairs of debits and credits ({}). Name one by the words that its two \
         columns share",
        pairs.join("; ")
    );
    Error::file(&table.name, fault)
}

/// Has each source's amounts read by its own marks, and named in messages as it names them.
pub(super) fn fit_fields(amount: &mut PairedColumn, tables: &[Table]) {
    for (field, table) in amount.fields.iter_mut().zip(tables) {
        let Some(field) = field else {
            continue;
        };
        match field.value_cells {
            ValueCells::Cell(column) => field.name.clone_from(&table.columns[column].name),
            ValueCells::Directed { amount, direction } => {
                if let Some((_, marks)) = find_trade_side(&table.columns, amount) {
                    field.notation.marks = Some(marks);
                }
                field.notation.unmarked_is_credit = has_split_marks(&table.columns, direction);
            }
            _ => {}
        }
    }
}
