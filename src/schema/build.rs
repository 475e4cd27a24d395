//! Makes a [`Schema`] from opened tables and the user's settings.

use super::paired::Role;
use super::pairing::Pairing;
use super::report_columns::report_columns;
use super::{PairedColumn, Purpose, Request, Schema, Side, ids, notes, roll_forward, unpaired};
use crate::error::{Result, SettingFault};
use crate::reading::Kind;
use crate::table::Table;
use crate::value::Amount;

/// The pairs that the user's settings name, by their positions.
pub(super) struct Selection {
    pub key: Vec<usize>,
    pub sum: Option<usize>,
    pub ignored: Vec<usize>,
    text: Vec<usize>,
    tolerated: Vec<usize>,
    /// The number of pairs that are the sources' own. The net of debits and credits may follow.
    own_pairs: usize,
}

impl Selection {
    fn new(pairing: &mut Pairing, tables: &[Table], request: &Request) -> Result<Selection> {
        let key = request
            .key
            .iter()
            .map(|name| pairing.find_shared(name))
            .collect::<Result<Vec<_>>>()?;
        let own_pairs = pairing.pairs.len();
        let mut sum = None;
        if request.purpose == Purpose::RollForward {
            pairing
                .pairs
                .push(roll_forward::amount_pair(tables, request)?);
            sum = Some(own_pairs);
        } else if let Some(name) = &request.sum {
            sum = Some(pairing.find_sum(name)?);
        }
        let mut ignored = pairing.find_all(&request.ignore)?;
        let text = pairing.find_all(&request.text)?;
        let tolerated = request
            .tolerance
            .keys()
            .map(|name| pairing.find(name))
            .collect::<Result<_>>()?;
        // Where a row of merged statements is from is shown, but never compared.
        for (position, pair) in pairing.pairs[..own_pairs].iter().enumerate() {
            if pair.is_origin_column(tables) && !key.contains(&position) {
                ignored.push(position);
            }
        }
        if let Some(position) = key
            .iter()
            .chain(&sum)
            .find(|position| ignored.contains(position))
        {
            let column = pairing.pairs[*position].name.clone();
            return Err(SettingFault::IgnoredColumnInUse { column }.into());
        }
        Ok(Selection {
            key,
            sum,
            ignored,
            text,
            tolerated,
            own_pairs,
        })
    }

    fn role_of(&self, position: usize, purpose: Purpose) -> Role {
        let is_text = self.text.contains(&position) || purpose == Purpose::Ids;
        Role {
            is_key: self.key.contains(&position),
            may_be_key: self.key.is_empty() || self.key.contains(&position),
            is_summed: self.sum == Some(position),
            has_tolerance: self.tolerated.contains(&position),
            kind: is_text.then_some(Kind::Text),
        }
    }
}

impl Schema {
    pub fn new(tables: &[Table], request: &Request) -> Result<Schema> {
        let purpose = request.purpose;
        let mut pairing = Pairing::new(tables, request)?;
        let selection = Selection::new(&mut pairing, tables, request)?;
        let whole_row = selection.key.is_empty();
        if purpose == Purpose::Rows || whole_row {
            unpaired::ask_about_lone_columns(&pairing.pairs, tables, &selection.ignored)?;
        }
        if purpose == Purpose::Ids && whole_row {
            ids::ask_for_key(&pairing.pairs, tables)?;
        }

        let mut columns = Vec::new();
        for (position, pair) in pairing.pairs.iter().enumerate() {
            let role = selection.role_of(position, purpose);
            let mut column = PairedColumn::new(pair, tables, role, request.rules)?;
            if purpose == Purpose::Ids {
                column.ignored_marks = ids::IgnoredMarks::among(tables);
            }
            if purpose == Purpose::RollForward && role.is_summed {
                roll_forward::fit_fields(&mut column, tables);
            }
            columns.push(column);
        }
        for (name, tolerance) in &request.tolerance {
            let position = pairing.find_shared(name)?;
            let own_columns = pairing.pairs[position].main_columns(tables);
            let is_text = columns[position].kind == Kind::Text
                && own_columns.iter().any(|column| column.evidence.filled > 0);
            if is_text || selection.key.contains(&position) || tolerance.is_negative() {
                let fault = SettingFault::BadTolerance {
                    column: name.clone(),
                    tolerance: tolerance.to_string(),
                };
                return Err(fault.into());
            }
            set_tolerance(&mut columns, position, *tolerance);
        }

        let mut used: Vec<_> = (0..selection.own_pairs).collect();
        used.retain(|position| {
            !selection.ignored.contains(position)
                && (purpose == Purpose::Groups || is_shared(&columns[*position]))
        });
        let key = if whole_row {
            whole_row_key(&columns, &used, &selection, purpose)?
        } else {
            selection.key.clone()
        };
        let mut compared: Vec<usize> = match purpose {
            Purpose::Totals | Purpose::RollForward => selection.sum.into_iter().collect(),
            _ => used
                .into_iter()
                .filter(|position| !key.contains(position))
                .collect(),
        };
        // Rows that differ only within a tolerance then stand side by side in canonical order.
        compared.sort_by_key(|position| columns[*position].tolerance.is_some());
        Ok(Schema {
            sides: sides_of(tables, &columns),
            shown: report_columns(tables, &pairing.pairs[..selection.own_pairs]),
            notes: notes::about(tables, &columns, &selection, purpose),
            columns,
            key,
            compared,
            sum: selection.sum,
            whole_row,
            blank_keys_apart: !matches!(purpose, Purpose::Groups | Purpose::RollForward),
            guards_keys: purpose == Purpose::Ids,
            loose_keys: false,
        })
    }
}

fn is_shared(column: &PairedColumn) -> bool {
    column.fields.iter().all(Option::is_some)
}

/// A tolerance on the net of debits and credits is one on each of them too.
fn set_tolerance(columns: &mut [PairedColumn], position: usize, tolerance: Amount) {
    let Some(parts) = columns[position].value_cells(0) else {
        return;
    };
    for column in columns {
        if column
            .value_cells(0)
            .is_some_and(|cells| parts.contains(cells.first()))
        {
            column.tolerance = Some(tolerance);
        }
    }
}

/// Without a named key, the key is every column that must be equal for two rows to be the same.
fn whole_row_key(
    columns: &[PairedColumn],
    used: &[usize],
    selection: &Selection,
    purpose: Purpose,
) -> Result<Vec<usize>> {
    let mut key = Vec::new();
    for position in used.iter().copied() {
        let column = &columns[position];
        let is_judged_by_total = purpose == Purpose::Totals && selection.sum == Some(position);
        if is_shared(column) && column.tolerance.is_none() && !is_judged_by_total {
            key.push(position);
        }
    }
    if key.is_empty() {
        Err(SettingFault::NoKeyLeft.into())
    } else {
        Ok(key)
    }
}

fn sides_of(tables: &[Table], columns: &[PairedColumn]) -> Vec<Side> {
    let mut sides: Vec<_> = tables.iter().map(Side::of).collect();
    // A nameless column that only another source has shown may lie past a table's last.
    for column in columns {
        for (side, field) in sides.iter_mut().zip(&column.fields) {
            if let Some(field) = field {
                side.width = side.width.max(field.value_cells.first() + 1);
            }
        }
    }
    sides
}
