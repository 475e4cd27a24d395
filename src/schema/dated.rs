//! Sources of different kinds that have only a date and an amount in common.

use super::paired::Role;
use super::pairing::Pair;
use super::report::shown;
use super::{PairedColumn, Schema, Side};
use crate::error::{Error, LineFault, Result};
use crate::format::Row;
use crate::reading::vocabulary::PENDING;
use crate::reading::{Kind, ValueCells};
use crate::table::Table;
use crate::value::TextRules;
use crate::value::text::{fold_name, is_nothing};
use crate::value::words::excerpt;

impl Schema {
    /// Columns of one name are shown as one. The date and the amount come after all others.
    pub fn of_dated_amounts(
        tables: &[Table],
        dates: [Option<ValueCells>; 2],
        amounts: [Option<ValueCells>; 2],
    ) -> Result<Schema> {
        let (mut pairs, mut positions) = (Vec::new(), std::collections::HashMap::new());
        for (source, table) in tables.iter().enumerate() {
            for (at, column) in table.columns.iter().enumerate() {
                let position = *positions.entry(fold_name(&column.name)).or_insert_with(|| {
                    pairs.push(Pair {
                        name: column.name.clone(),
                        places: vec![None; tables.len()],
                    });
                    pairs.len() - 1
                });
                pairs[position].places[source] = Some(ValueCells::Cell(at));
            }
        }
        let shown = shown(tables, &pairs);
        let mut roles = vec![Role::default(); pairs.len()];
        for (name, places, kind) in [
            ("date", dates, Kind::Date),
            ("amount", amounts, Kind::Amount),
        ] {
            pairs.push(Pair {
                name: name.into(),
                places: places.into(),
            });
            roles.push(Role {
                kind: Some(kind),
                sum: kind == Kind::Amount,
                key: false,
            });
        }
        let columns = pairs
            .iter()
            .zip(roles)
            .map(|(pair, role)| PairedColumn::new(pair, tables, role, TextRules::default()));
        let side = |table: &Table| Side {
            name: table.name.clone(),
            row_format: table.row_format(),
            width: table.columns.len(),
        };
        Ok(Schema {
            sides: tables.iter().map(side).collect(),
            columns: columns.collect::<Result<_>>()?,
            shown,
            ..Schema::default()
        })
    }
}

impl PairedColumn {
    /// The day of a statement's row, or `None` if it is not booked yet. Many statements give a date
    /// only on the first row of its day, which `above` remembers.
    pub fn day(
        &self,
        source: usize,
        row: &Row,
        file: &str,
        above: &mut Option<i32>,
    ) -> Result<Option<i32>> {
        if let Some(moment) = self.moment(source, &row.cells)? {
            return Ok(Some(*above.insert(moment.day())));
        }
        match self
            .value_cells(source)
            .map(|place| row.cells.value(place.columns()[0]))
            .unwrap_or_default()
        {
            cell if is_nothing(&cell) => Ok(*above),
            cell if PENDING.is(&String::from_utf8_lossy(&cell)) => Ok(None),
            cell => Err(Error::line(
                file,
                row.line,
                LineFault::NotADate {
                    column: self.name.as_str().into(),
                    cell: excerpt(&cell).into(),
                },
            )),
        }
    }
}
