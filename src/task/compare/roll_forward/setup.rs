//! Fills in a roll-forward that is being set up: its key, and each file's amount column.

use std::collections::{BTreeMap, HashSet};

use crate::reading::{Kind, ValueCells};
use crate::schema::{NET_NAME, Request, likely_key};
use crate::table::{Preview, Table};
use crate::task::ColumnMap;
use crate::task::compare::Compare;
use crate::value::text::fold_name;
use crate::value::vocabulary::{BALANCE, words_of};

impl Compare {
    /// Makes it a roll-forward of this many sources, or with none a comparison of rows again.
    /// The options of either mode mean nothing in the other.
    pub(crate) fn start_afresh(&mut self, amount_columns: usize) {
        *self = Compare {
            roll_forward: vec![String::new(); amount_columns],
            all: self.all,
            ..Compare::default()
        };
    }

    /// Takes other amount columns, and keeps the tolerance that one of the old ones may name.
    pub(crate) fn set_amount_columns(&mut self, columns: Vec<String>) {
        if columns == self.roll_forward {
            return;
        }
        self.roll_forward = columns;
        if let Some(closing) = self.roll_forward.last()
            && !self.tolerance.is_empty()
        {
            self.tolerance = BTreeMap::from([(closing.clone(), self.roll_forward_tolerance())]);
        }
    }
}

/// Returns the name and a label for each amount of a table that can be rolled forward.
pub fn amount_choices(table: &Table) -> Vec<(String, String)> {
    let mut choices = Vec::new();
    if let Some(net) = table.net()
        && table.find(NET_NAME).is_none()
    {
        let label = format!("Net of {}", table.name_of(net));
        choices.push((NET_NAME.to_owned(), label));
    }
    for column in &table.columns {
        if column.kind() == Kind::Amount || column.evidence.filled == 0 {
            choices.push((column.name.clone(), column.name.clone()));
        }
    }
    choices
}

/// Returns the name of the likely amount in the source at this position of `source_count`.
pub fn likely_amount(table: &Table, source: usize, source_count: usize) -> Option<String> {
    let balance = if source == 0 {
        balance_column(table, "opening")
    } else if source == source_count - 1 {
        balance_column(table, "closing")
    } else {
        None
    };
    let cells = balance.map(ValueCells::Cell).or(table.signed_amount())?;
    if cells.is_net() {
        return Some(NET_NAME.to_owned());
    }
    Some(table.columns[cells.first()].name.clone())
}

/// Finds the column of amounts with this word in its name, or else the first balance.
fn balance_column(table: &Table, word: &str) -> Option<usize> {
    let find = |is_named: &dyn Fn(&str) -> bool| {
        let mut columns = table.columns.iter();
        columns.position(|column| column.kind() == Kind::Amount && is_named(&column.name))
    };
    find(&|name| words_of(name).iter().any(|own| own == word))
        .or_else(|| find(&|name| BALANCE.in_name(name)))
}

/// Suggests a key from the balances alone, since it repeats among the movements, and finds what
/// each of the other files calls its columns.
pub fn suggest_key(tables: &[Table], previews: &[&Preview], request: &mut Request) {
    let last = tables.len() - 1;
    request.map.clear();
    request.also_map.clear();
    // The opening balances stand in for closing balances whose columns have other names.
    for other in [last, 0] {
        let balances = [tables[0].clone(), tables[other].clone()];
        let key = likely_key(
            &balances,
            &[previews[0], previews[other]],
            &Request::default(),
        );
        if !key.is_empty()
            && let Some(pairs) = other_names(&key, tables, previews)
        {
            let mut partners = ColumnMap {
                map: &mut request.map,
                also_map: &mut request.also_map,
            };
            for (name, other_name) in pairs {
                partners.add(name, other_name);
            }
            request.key = key;
            return;
        }
    }
    request.key = likely_key(tables, previews, &Request::default());
}

/// Pairs each other name of a key column with the first source's, if every source has one.
fn other_names<'a>(
    key: &'a [String],
    tables: &'a [Table],
    previews: &[&Preview],
) -> Option<Vec<(&'a String, &'a String)>> {
    let mut pairs = Vec::new();
    for name in key {
        let known = values_in(previews[0], tables[0].find(name)?);
        for (table, preview) in tables.iter().zip(previews) {
            if table.find(name).is_some() {
                continue;
            }
            let shared = |column: &usize| values_in(preview, *column).intersection(&known).count();
            let best = (0..table.columns.len()).rev().max_by_key(shared);
            let other_name = &table.columns[best.filter(|best| shared(best) > 0)?].name;
            pairs.push((name, other_name));
        }
    }
    Some(pairs)
}

fn values_in(preview: &Preview, column: usize) -> HashSet<String> {
    let rows = preview.lines.iter().filter(|line| line.skipped.is_none());
    let cells = rows.filter_map(|line| line.cells.get(column));
    cells
        .map(|cell| fold_name(cell))
        .filter(|cell| !cell.is_empty())
        .collect()
}
