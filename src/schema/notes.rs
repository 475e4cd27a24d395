//! What a summary says about how the columns were paired and read.

use super::build::Selection;
use super::{PairedColumn, Purpose};
use crate::reading::{Kind, ValueCells};
use crate::table::{Field, Table};
use crate::value::read_amount;
use crate::value::vocabulary::AMOUNT;
use crate::value::words::listed;

/// Returns a sentence for each choice that the user might not expect, source by source.
pub(super) fn about(
    tables: &[Table],
    columns: &[PairedColumn],
    selection: &Selection,
    purpose: Purpose,
) -> Vec<String> {
    let mut notes = Vec::new();
    // IDs are text, and no other column is looked at.
    if purpose == Purpose::Ids {
        return notes;
    }
    for (source, table) in tables.iter().enumerate() {
        if purpose == Purpose::Rows {
            notes.extend(lone_columns(table, source, columns, &selection.ignored));
        }
        notes.extend(unread_sheets(table));
        for (position, column) in columns.iter().enumerate() {
            let Some(field) = &column.fields[source] else {
                continue;
            };
            if column.kind == Kind::Amount && field.notation.credit_is_negative {
                notes.push(format!(
                    "In {}, only some of {} is marked CR, and that counts as negative.",
                    table.name, field.name
                ));
            }
            notes.extend(joined_columns(table, field));
            if selection.sum == Some(position) {
                notes.extend(decimal_by_convention(table, field));
            }
        }
    }
    for column in selection.key.iter().map(|position| &columns[*position]) {
        if column.kind == Kind::Amount && !AMOUNT.in_name(&column.name) {
            notes.push(format!(
                "The key {} is compared by value, so 1.1 is 1.10. \
                 Compare it as text if those are codes.",
                column.name
            ));
        }
    }
    notes
}

fn lone_columns(
    table: &Table,
    source: usize,
    columns: &[PairedColumn],
    ignored: &[usize],
) -> Option<String> {
    let mut names = Vec::new();
    for (position, column) in columns.iter().enumerate() {
        let Some(field) = &column.fields[source] else {
            continue;
        };
        let is_used_up = table
            .main_column(field.value_cells)
            .is_some_and(|own| table.is_used_up(own));
        let is_lone = !is_used_up && column.fields.iter().any(Option::is_none);
        if is_lone && !ignored.contains(&position) {
            names.push(&column.name);
        }
    }
    let pronoun = match names.len() {
        0 => return None,
        1 => "it",
        _ => "them",
    };
    Some(format!(
        "Not compared, as only {} has {pronoun}: {}.",
        table.name,
        listed(&names)
    ))
}

fn unread_sheets(table: &Table) -> Option<String> {
    let sheets = table
        .sheets
        .as_ref()
        .filter(|sheets| !sheets.unread.is_empty())?;
    let unread = listed(&sheets.unread);
    Some(format!(
        "Of {}, only the sheet {} is read, and not {unread}.",
        table.name, sheets.chosen
    ))
}

fn joined_columns(table: &Table, field: &Field) -> Option<String> {
    let name = |column: usize| &table.columns[column].name;
    let rule = match field.value_cells {
        ValueCells::Cell(_) => return None,
        ValueCells::LessFee { amount, fee, .. } => {
            format!("{} is {} less {}", field.name, name(amount), name(fee))
        }
        ValueCells::Net {
            debit,
            credit,
            is_reversed: true,
            ..
        } => format!(
            "{} is {} less {}, as its balance shows",
            field.name,
            name(debit),
            name(credit)
        ),
        ValueCells::Net { debit, credit, .. } => {
            format!("{} is {} less {}", field.name, name(credit), name(debit))
        }
        ValueCells::Directed { amount, direction } => {
            format!("{} takes its sign from {}", name(amount), name(direction))
        }
    };
    Some(format!("In {}, {rule}.", table.name))
}

/// Says how a cell such as `1.234` is read, if neither its column nor the user has settled that.
fn decimal_by_convention(table: &Table, field: &Field) -> Option<String> {
    let seen = &table.main_column(field.value_cells)?.evidence;
    if seen.shows_decimal_mark() || table.source.reading.decimal.is_some() || field.doubt.is_some()
    {
        return None;
    }
    let cell = &seen.either_mark.as_ref()?.cell;
    let value = read_amount(cell.as_bytes(), field.notation.decimal)?.amount;
    Some(format!("In {}, \"{cell}\" is read as {value}.", table.name))
}
