//! The columns that a report shows: the first source's in its order, and then what the others add.

use std::collections::HashMap;

use super::ReportColumn;
use super::pairing::Pair;
use crate::reading::ValueCells;
use crate::table::Table;

/// What a source's column is. Columns that are the same thing share one column of the report.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity {
    /// It holds a pair's value, with or without its sign.
    Value {
        pair: usize,
    },
    Debit {
        pair: usize,
    },
    Credit {
        pair: usize,
    },
    Direction {
        pair: usize,
    },
    Unpaired {
        source: usize,
        column: usize,
    },
}

impl Identity {
    fn pair(self) -> Option<usize> {
        match self {
            Identity::Value { pair }
            | Identity::Debit { pair }
            | Identity::Credit { pair }
            | Identity::Direction { pair } => Some(pair),
            Identity::Unpaired { .. } => None,
        }
    }
}

pub(super) fn report_columns(tables: &[Table], pairs: &[Pair]) -> Vec<ReportColumn> {
    let mut columns: Vec<ReportColumn> = Vec::new();
    let mut position_of = HashMap::new();
    for (source, table) in tables.iter().enumerate() {
        for (column, identity) in identities(table, source, pairs).into_iter().enumerate() {
            let position = *position_of.entry(identity).or_insert(columns.len());
            if position == columns.len() {
                let mut name = table.columns[column].name.clone();
                if columns.iter().any(|other| other.name == name) {
                    name = format!("{name} ({})", table.name);
                }
                columns.push(ReportColumn {
                    name,
                    cells: vec![None; tables.len()],
                    paired: identity.pair(),
                });
            }
            columns[position].cells[source] = Some(column);
        }
    }

    // A nameless column that a source was not seen to have may still turn up in a later row.
    for column in &mut columns {
        let Some(pair) = column.paired else {
            continue;
        };
        for (source, table) in tables.iter().enumerate() {
            if let Some(cells) = pairs[pair].cells[source]
                && cells.first() >= table.columns.len()
            {
                column.cells[source] = Some(cells.first());
            }
        }
    }
    columns
}

/// Returns what each of a table's columns is.
fn identities(table: &Table, source: usize, pairs: &[Pair]) -> Vec<Identity> {
    let mut identities: Vec<_> = (0..table.columns.len())
        .map(|column| Identity::Unpaired { source, column })
        .collect();
    let mut set = |column: usize, identity: Identity| {
        // A direction that is also compared by itself is shown as that.
        if let Some(known) = identities.get_mut(column)
            && !matches!(known, Identity::Value { .. })
        {
            *known = identity;
        }
    };
    for (pair, cells) in pairs.iter().map(|pair| pair.cells[source]).enumerate() {
        match cells {
            None => {}
            Some(ValueCells::Cell(column) | ValueCells::LessFee { amount: column, .. }) => {
                set(column, Identity::Value { pair })
            }
            Some(ValueCells::Net { debit, credit, .. }) => {
                set(debit, Identity::Debit { pair });
                set(credit, Identity::Credit { pair });
            }
            Some(ValueCells::Directed { amount, direction }) => {
                set(amount, Identity::Value { pair });
                set(direction, Identity::Direction { pair });
            }
        }
    }
    identities
}
