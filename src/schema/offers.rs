//! The values that one source offers for pairing: its columns, with those of a signed amount
//! joined.

use super::{Purpose, Request, mapped_pairs};
use crate::error::{Error, FileFault, Result};
use crate::reading::ValueCells;
use crate::table::Table;

/// The name of the one amount that a debit and a credit column give.
pub const NET_NAME: &str = "amount";

/// A value of one source that has no partner yet.
#[derive(Debug, Clone)]
pub(super) struct Offer {
    pub name: String,
    pub cells: ValueCells,
}

pub(super) fn offers(tables: &[Table], source: usize, request: &Request) -> Result<Vec<Offer>> {
    let table = &tables[source];
    let mut offers: Vec<_> = table
        .columns
        .iter()
        .enumerate()
        .map(|(position, column)| Offer {
            name: column.name.clone(),
            cells: ValueCells::Cell(position),
        })
        .collect();
    if matches!(request.purpose, Purpose::Ids | Purpose::RollForward) {
        return Ok(offers);
    }
    match table.signed_amount() {
        Some(cells @ ValueCells::Net { debit, credit, .. })
            if joins_net(tables, table, cells, request) =>
        {
            offers[debit] = Offer {
                name: NET_NAME.into(),
                cells,
            };
            offers.remove(credit);
        }
        Some(cells @ ValueCells::Directed { amount, direction }) => {
            let is_text = request
                .text
                .iter()
                .any(|name| table.find(name) == Some(amount));
            if is_text || is_named(table, direction, request) {
                return Ok(offers);
            }
            if let Some(other) = export_with_unclear_signs(tables, table, amount, direction) {
                // Compared cell by cell, both are right as written. Only a total needs the signs.
                if request.sum.is_none() {
                    return Ok(offers);
                }
                let fault = FileFault::UnclearSign {
                    direction: table.columns[direction].name.clone(),
                    amount: table.columns[amount].name.clone(),
                };
                return Err(Error::file_fault(&other.name, fault));
            }
            offers[amount].cells = cells;
            // It is still compared where it can be. Otherwise the sign says all that it does.
            let name = &table.columns[direction].name;
            if tables
                .iter()
                .filter(|other| other.find(name).is_some())
                .count()
                == 1
            {
                offers.remove(direction);
            }
        }
        _ => {}
    }
    Ok(offers)
}

/// Returns whether debit and credit are compared as one amount. They stay apart if the user has
/// named either, if columns pair by position, or if every source has both.
fn joins_net(tables: &[Table], table: &Table, net: ValueCells, request: &Request) -> bool {
    let is_either_named = net.columns().any(|column| is_named(table, column, request));
    let pairs_by_position = tables
        .iter()
        .any(|other| !other.has_header() && other.columns.len() > 1);
    let all_have_both = net.columns().all(|column| {
        tables
            .iter()
            .all(|other| other.find(&table.columns[column].name).is_some())
    });
    !is_either_named && !pairs_by_position && !all_have_both
}

/// Returns whether some setting asks for this column by itself.
fn is_named(table: &Table, column: usize, request: &Request) -> bool {
    let mapped = mapped_pairs(&request.map, &request.also_map);
    request
        .key
        .iter()
        .chain(mapped.flat_map(|(first, other)| [first, other]))
        .chain(&request.text)
        .chain(&request.sum)
        .chain(request.tolerance.keys())
        .any(|name| table.find(name) == Some(column))
}

/// Finds another export with the same columns whose directions could not be taken for signs,
/// although it has debits that lack a minus.
fn export_with_unclear_signs<'t>(
    tables: &'t [Table],
    table: &Table,
    amount: usize,
    direction: usize,
) -> Option<&'t Table> {
    tables.iter().find(|other| {
        other.column_names() == table.column_names()
            && other.signed_amount().is_some_and(ValueCells::is_one_cell)
            && other.columns[amount].evidence.negative
                < other.columns[direction].evidence.debit_marks
    })
}
