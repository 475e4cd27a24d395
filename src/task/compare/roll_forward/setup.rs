//! Fills in a roll-forward that is being set up: its key, and each file's amount column.

use std::collections::{BTreeMap, HashSet};

use crate::reading::{Kind, ValueCells, find_nets};
use crate::schema::{NET_NAME, Part, Request, amount_cells, likely_key};
use crate::table::{Preview, Table};
use crate::task::ColumnMap;
use crate::task::compare::Compare;
use crate::value::text::fold_name;
use crate::value::vocabulary::BALANCE;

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
    let mut offer_net = |name: &str, cells: ValueCells| {
        if table.find(name).is_none() {
            choices.push((name.to_owned(), format!("Net of {}", table.name_of(cells))));
        }
    };
    let nets = find_nets(&table.columns);
    if nets.len() > 1 {
        for net in &nets {
            let is_plain = net.qualifier.is_empty();
            offer_net(if is_plain { NET_NAME } else { &net.qualifier }, net.cells);
        }
    } else if let Some(net) = table.net() {
        offer_net(NET_NAME, net);
    }
    for column in &table.columns {
        if column.kind() == Kind::Amount || column.evidence.filled == 0 {
            choices.push((column.name.clone(), column.name.clone()));
        }
    }
    choices
}

/// Returns the name of the likely amount in a source that has this part.
pub fn likely_amount(table: &Table, part: Part) -> Option<String> {
    let choices = amount_choices(table);
    let find = |fits: &dyn Fn(&str) -> bool| {
        let mut names = choices.iter().map(|(name, _)| name);
        names.find(|name| fits(name)).cloned()
    };
    if part != Part::Movements {
        let is_half_of_net = |name: &str| {
            let (net, column) = (table.net(), table.find(name));
            net.zip(column)
                .is_some_and(|(net, column)| net.contains(column))
        };
        let balance = find(&|name| Part::of_name(name) == part && !is_half_of_net(name))
            .or_else(|| find(&|name| BALANCE.in_name(name) && !is_half_of_net(name)));
        if balance.is_some() {
            return balance;
        }
    }
    let cells = table.signed_amount()?;
    if !cells.is_net() {
        return Some(table.columns[cells.first()].name.clone());
    }
    let net = amount_cells(table, NET_NAME, part).ok()?;
    find(&|name| amount_cells(table, name, part).is_ok_and(|cells| cells == net))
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
