//! The columns that a report shows, and what it says about how they were read.

use super::paired::main_column;
use super::pairing::Pair;
use super::{PairedColumn, Purpose, ReportColumn};
use crate::reading::{Kind, ValueCells};
use crate::table::Table;
use crate::value::words::listed;

/// The columns of a report: the first source's in its order, and then what the others add.
pub(super) fn shown(tables: &[Table], pairs: &[Pair]) -> Vec<ReportColumn> {
    let mut shown: Vec<ReportColumn> = Vec::new();
    let mut positions = std::collections::HashMap::new();
    for (source, table) in tables.iter().enumerate() {
        let mut pair_of = vec![None; table.columns.len()];
        for (at, place) in pairs
            .iter()
            .enumerate()
            .filter_map(|(at, pair)| Some((at, pair.places[source]?)))
        {
            for (part, column) in place
                .columns()
                .into_iter()
                .enumerate()
                .filter(|(_, column)| *column < table.columns.len())
            {
                let own = if matches!(place, ValueCells::Net { .. }) {
                    part + 1
                } else {
                    3 * part * usize::from(place.columns()[0] != column)
                };
                pair_of[column] = pair_of[column]
                    .filter(|(_, own)| *own == 0)
                    .or(Some((at, own)));
            }
        }
        for (column, (own, identity)) in table.columns.iter().zip(pair_of).enumerate() {
            let at = *positions
                .entry(identity.ok_or((source, column)))
                .or_insert(shown.len());
            if at == shown.len() {
                let clashes = shown.iter().any(|other| other.name == own.name);
                let name = if clashes {
                    format!("{} ({})", own.name, table.name)
                } else {
                    own.name.clone()
                };
                shown.push(ReportColumn {
                    name,
                    cells: vec![None; tables.len()],
                    paired: identity.map(|(at, _)| at),
                });
            }
            shown[at].cells[source] = Some(column);
        }
    }
    // A nameless column that a source was not seen to have may still turn up in a later row.
    for column in &mut shown {
        for (cell, place) in column
            .cells
            .iter_mut()
            .zip(column.paired.iter().flat_map(|at| &pairs[*at].places))
            .zip(tables)
            .filter_map(|((cell, place), table)| {
                Some((
                    cell,
                    place.filter(|place| place.columns()[0] >= table.columns.len())?,
                ))
            })
        {
            *cell = Some(place.columns()[0]);
        }
    }
    shown
}

pub(super) fn notes(
    tables: &[Table],
    columns: &[PairedColumn],
    ignored: &[usize],
    sum: Option<usize>,
    purpose: Purpose,
) -> Vec<String> {
    let mut notes = Vec::new();
    for (source, table) in tables.iter().enumerate() {
        let is_lone = |(at, column): &(usize, &PairedColumn)| {
            !ignored.contains(at)
                && column.fields[source].is_some()
                && column.fields.iter().any(Option::is_none)
        };
        let lone: Vec<_> = columns
            .iter()
            .enumerate()
            .filter(is_lone)
            .map(|(_, column)| &column.name)
            .collect();
        if !lone.is_empty() && purpose == Purpose::Rows {
            notes.push(format!(
                "Not compared, as only {} has {}: {}.",
                table.name,
                if lone.len() == 1 { "it" } else { "them" },
                listed(&lone)
            ));
        }
        if let (Some(sheets), [_, ..]) = (&table.sheets, table.unread_sheets()) {
            notes.push(format!(
                "Of {}, only the sheet {} is read, and not {}.",
                table.name,
                sheets.chosen,
                listed(table.unread_sheets())
            ));
        }
        for (at, column) in columns.iter().enumerate() {
            if column.fields[source]
                .as_ref()
                .is_some_and(|field| field.notation.credit_is_negative)
                && column.kind == Kind::Amount
            {
                notes.push(format!(
                    "In {}, only some of {} is marked CR, and that counts as negative.",
                    table.name, column.name
                ));
            }
            let Some(field) = &column.fields[source] else {
                continue;
            };
            let name = |at: usize| &table.columns[at].name;
            match field.place {
                ValueCells::Net { debit, credit, .. } => notes.push(format!(
                    "In {}, {} is {} less {}.",
                    table.name,
                    column.name,
                    name(credit),
                    name(debit)
                )),
                ValueCells::Directed { amount, direction } => notes.push(format!(
                    "In {}, {} takes its sign from {}.",
                    table.name,
                    name(amount),
                    name(direction)
                )),
                ValueCells::Cell(_) => {}
            }
            let by_convention = main_column(field.place, table).filter(|own| {
                sum == Some(at)
                    && own.evidence.marks == [0, 0]
                    && table.source.reading.decimal.is_none()
            });
            if let Some((_, cell)) = by_convention
                .and_then(|own| own.evidence.either_mark.as_ref())
                .filter(|_| field.doubt.is_none())
            {
                let value = crate::value::read_amount(cell.as_bytes(), field.notation.decimal)
                    .map(|written| written.amount)
                    .unwrap_or_default();
                notes.push(format!("In {}, \"{cell}\" is read as {value}.", table.name));
            }
        }
    }
    notes
}
