//! The schema of sources that have only a date and an amount in common.

use std::collections::HashMap;

use super::paired::Role;
use super::pairing::Pair;
use super::report_columns::report_columns;
use super::{PairedColumn, Schema, Side};
use crate::error::Result;
use crate::reading::{Kind, ValueCells};
use crate::table::Table;
use crate::value::TextRules;
use crate::value::text::fold_name;

impl Schema {
    /// Lines two tables up by the cells of each one's date and amount, which become the last two
    /// columns. Their own columns are only shown, as one where they have the same name.
    pub fn of_dated_amounts(
        tables: &[Table],
        dates: [Option<ValueCells>; 2],
        amounts: [Option<ValueCells>; 2],
    ) -> Result<Schema> {
        let rules = TextRules::default();
        let own_pairs = pairs_by_name(tables);
        let mut columns = Vec::new();
        for pair in &own_pairs {
            columns.push(PairedColumn::new(pair, tables, Role::default(), rules)?);
        }

        let date = Pair {
            name: "date".into(),
            cells: dates.into(),
        };
        let role = Role {
            kind: Some(Kind::Date),
            ..Role::default()
        };
        columns.push(PairedColumn::new(&date, tables, role, rules)?);

        let amount = Pair {
            name: "amount".into(),
            cells: amounts.into(),
        };
        let role = Role {
            kind: Some(Kind::Amount),
            is_summed: true,
            ..Role::default()
        };
        columns.push(PairedColumn::new(&amount, tables, role, rules)?);

        Ok(Schema {
            sides: tables.iter().map(Side::of).collect(),
            columns,
            shown: report_columns(tables, &own_pairs),
            ..Schema::default()
        })
    }
}

fn pairs_by_name(tables: &[Table]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    let mut pair_of_name = HashMap::new();
    for (source, table) in tables.iter().enumerate() {
        for (position, column) in table.columns.iter().enumerate() {
            let pair = *pair_of_name
                .entry(fold_name(&column.name))
                .or_insert(pairs.len());
            if pair == pairs.len() {
                pairs.push(Pair::empty(column.name.clone(), tables.len()));
            }
            pairs[pair].cells[source] = Some(ValueCells::Cell(position));
        }
    }
    pairs
}
