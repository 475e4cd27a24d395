//! Makes a [`Schema`] from opened sources and the user's settings.

use super::field::{Field, PairedColumn};
use super::paired::{Role, sources_of};
use super::pairing::{Pair, Pairing};
use super::report::{notes, shown};
use super::{Purpose, Request, Schema, Side};
use crate::error::{Error, Result};
use crate::reading::{Kind, ValueCells, vocabulary};
use crate::table::Table;

impl Schema {
    pub fn new(tables: &[Table], request: &Request) -> Result<Schema> {
        let mut pairing = Pairing::new(tables, request)?;
        let mut key = request
            .key
            .iter()
            .map(|name| pairing.find_shared(name))
            .collect::<Result<Vec<_>>>()?;
        let own_pairs = pairing.pairs.len();
        let sum = request
            .sum
            .as_ref()
            .map(|name| pairing.find_sum(name))
            .transpose()?;
        let all = |names: &[String]| {
            names
                .iter()
                .map(|name| pairing.find(name))
                .collect::<Result<Vec<_>>>()
        };
        let (mut ignored, text) = (all(&request.ignore)?, all(&request.text)?);
        // Where a row of merged statements is from is shown, but never compared.
        let is_origin = |pair: &Pair| {
            pair.places.iter().zip(tables).any(|(place, table)| {
                place.is_some_and(|place| table.is_origin_column(place.columns()[0]))
            })
        };
        ignored.extend(
            (0..own_pairs).filter(|at| is_origin(&pairing.pairs[*at]) && !key.contains(at)),
        );
        if let Some(at) = key.iter().chain(&sum).find(|at| ignored.contains(at)) {
            return Err(Error::Setting(format!(
                "column {} is ignored, so it cannot be the key or be added up",
                pairing.pairs[*at].name
            )));
        }
        let whole_row = key.is_empty();
        if request.purpose == Purpose::Rows || whole_row {
            pairing.check_lone_columns(&ignored)?;
        }
        let role = |at| Role {
            key: key.contains(&at),
            kind: (text.contains(&at) || request.purpose == Purpose::Ids).then_some(Kind::Text),
            sum: sum == Some(at),
        };
        let mut columns = pairing
            .pairs
            .iter()
            .enumerate()
            .map(|(at, pair)| PairedColumn::new(pair, tables, role(at), request.rules))
            .collect::<Result<Vec<_>>>()?;
        for (name, tolerance) in &request.tolerance {
            let at = pairing.find_shared(name)?;
            let is_empty =
                sources_of(&pairing.pairs[at], tables).all(|column| column.evidence.filled == 0);
            if (columns[at].kind == Kind::Text && !is_empty)
                || key.contains(&at)
                || tolerance.is_negative()
            {
                return Err(Error::Setting(format!(
                    "a tolerance needs a column of amounts or dates outside the key, and a size of 0 or more: {name}={tolerance}"
                )));
            }
            // A tolerance on the sum of debits and credits is one on each.
            let parts = columns[at].value_cells(0).map(ValueCells::columns);
            for column in columns.iter_mut().filter(|column| {
                column.value_cells(0).is_some_and(|place| {
                    parts.is_some_and(|parts| parts.contains(&place.columns()[0]))
                })
            }) {
                column.tolerance = Some(*tolerance);
            }
        }

        let is_shared = |at: &usize| columns[*at].fields.iter().all(Option::is_some);
        let used: Vec<_> = (0..own_pairs)
            .filter(|at| {
                !ignored.contains(at) && (is_shared(at) || request.purpose == Purpose::Groups)
            })
            .collect();
        if whole_row {
            let is_measured = |at: &usize| {
                columns[*at].tolerance.is_some()
                    || (request.purpose == Purpose::Totals && sum == Some(*at))
            };
            key = used
                .iter()
                .copied()
                .filter(|at| is_shared(at) && !is_measured(at))
                .collect();
        }
        if key.is_empty() {
            return Err(Error::Setting(
                "no column is left to tell the rows apart. Name one with --key".into(),
            ));
        }
        let compared = match request.purpose {
            Purpose::Totals => sum.into_iter().collect(),
            _ => used.into_iter().filter(|at| !key.contains(at)).collect(),
        };
        let side = |(source, table): (usize, &Table)| {
            let fields = |at: &usize| columns[*at].fields[source].as_ref();
            let reach = |field: &Field| {
                field
                    .place
                    .columns()
                    .into_iter()
                    .chain(field.currency_cell)
                    .max()
                    .unwrap_or(0)
                    + 1
            };

            let width = (0..columns.len())
                .filter_map(|at| fields(&at))
                .map(reach)
                .fold(table.columns.len(), usize::max);
            Side {
                name: table.name.clone(),
                row_format: table.row_format(),
                width,
            }
        };
        let sides = tables.iter().enumerate().map(side).collect();
        let mut notes = if request.purpose == Purpose::Ids {
            Vec::new()
        } else {
            notes(tables, &columns, &ignored, sum, request.purpose)
        };
        let read_by_value = key.iter().map(|at| &columns[*at]).filter(|column| {
            !whole_row && column.kind == Kind::Amount && !vocabulary::AMOUNT.in_name(&column.name)
        });
        notes.extend(read_by_value.map(|column| {
            format!(
                "The key {} is compared by value, so 1.1 is 1.10. Compare it as text if those are codes.",
                column.name
            )
        }));
        let shown = shown(tables, &pairing.pairs[..own_pairs]);
        Ok(Schema {
            sides,
            columns,
            shown,
            key,
            compared,
            sum,
            whole_row,
            blank_keys_apart: request.purpose != Purpose::Groups,
            guards_keys: request.purpose == Purpose::Ids,
            loose_keys: false,
            notes,
        })
    }
}
