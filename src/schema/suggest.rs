//! Suggests a key and a column to add up, from the start of each source.

use std::collections::HashSet;

use super::Request;
use super::offers::NET_NAME;
use super::pairing::{Pair, Pairing};
use crate::reading::{Kind, ValueCells};
use crate::table::{Preview, Table};
use crate::value::vocabulary::{AMOUNT, BALANCE, IDENTIFIER, is_identifier};

/// Only the first columns are tried, and only the first few of those in twos.
const MOST_COLUMNS_TRIED: usize = 40;
const MOST_COLUMNS_COMBINED: usize = 6;

// A key's score starts as the share of rows that it tells apart, from 0 to 1.

/// For values that the first and the last source share. A row number is unique too, but means
/// nothing.
const OVERLAP_WEIGHT: f32 = 0.2;
/// For a name such as `ID` or `Account`.
const NAME_WEIGHT: f32 = 0.15;
/// For each of its columns, so that one which nearly does is preferred to two.
const COLUMN_PENALTY: f32 = 0.1;
/// A later key must be this much better to beat an earlier one.
const MARGIN: f32 = 0.02;

/// A key will do if it tells this share of the rows apart.
const ENOUGH_UNIQUENESS: f32 = 0.9;
/// One that is named like a key may have many rows each, as an account has postings.
const ENOUGH_UNIQUENESS_IF_NAMED: f32 = 0.05;
/// A column above this needs no second one.
const NEARLY_UNIQUE: f32 = 0.98;

/// Returns the column, or two, that best tell the rows apart. It is empty if none will do.
pub fn likely_key(tables: &[Table], previews: &[&Preview], request: &Request) -> Vec<String> {
    let without_key = Request {
        key: Vec::new(),
        ..request.clone()
    };
    let Ok(pairing) = Pairing::new(tables, &without_key) else {
        return key_for_list(tables, previews).into_iter().collect();
    };
    let parts: Vec<_> = pairing
        .pairs
        .iter()
        .filter_map(|pair| KeyPart::of(pair, tables))
        .take(MOST_COLUMNS_TRIED)
        .collect();
    let repeating: Vec<_> = parts
        .iter()
        .filter(|part| uniqueness(&values_of(&[part], previews)) < NEARLY_UNIQUE)
        .take(MOST_COLUMNS_COMBINED)
        .collect();

    let mut keys: Vec<Vec<&KeyPart>> = parts.iter().map(|part| vec![part]).collect();
    for (position, second) in repeating.iter().enumerate() {
        for first in &repeating[..position] {
            keys.push(vec![first, second]);
        }
    }
    let mut best = Vec::new();
    let mut best_score = f32::MIN;
    for key in keys {
        if let Some(score) = score(&key, previews)
            && score > best_score + MARGIN
        {
            best = key;
            best_score = score;
        }
    }
    best.iter().map(|part| part.name.to_owned()).collect()
}

/// A column that could be a key, or a part of one.
struct KeyPart<'a> {
    name: &'a str,
    /// Its position in each source.
    columns: Vec<usize>,
}

impl<'a> KeyPart<'a> {
    /// Returns `None` for a quantity, and for a column that some source lacks.
    fn of(pair: &'a Pair, tables: &[Table]) -> Option<KeyPart<'a>> {
        let mut columns = Vec::new();
        for (cells, table) in pair.cells.iter().zip(tables) {
            let Some(ValueCells::Cell(position)) = *cells else {
                return None;
            };
            let column = table.columns.get(position)?;
            let is_quantity = column.kind() == Kind::Amount
                && (column.evidence.has_more_than_whole_numbers() || AMOUNT.in_name(&column.name));
            if is_quantity || table.is_origin_column(position) {
                return None;
            }
            columns.push(position);
        }
        Some(KeyPart {
            name: &pair.name,
            columns,
        })
    }
}

/// Returns `None` for a key that will not do.
fn score(key: &[&KeyPart], previews: &[&Preview]) -> Option<f32> {
    let values = values_of(key, previews);
    let uniqueness = uniqueness(&values);
    let is_named = key.iter().any(|part| is_identifier(part.name));
    let enough = if is_named {
        ENOUGH_UNIQUENESS_IF_NAMED
    } else {
        ENOUGH_UNIQUENESS
    };
    if uniqueness <= enough {
        return None;
    }
    let first = values.first()?;
    let overlap = first.shared_with(values.last()?) as f32 / first.distinct.len().max(1) as f32;
    let name_score = if is_named { NAME_WEIGHT } else { 0.0 };
    Some(uniqueness + OVERLAP_WEIGHT * overlap + name_score - COLUMN_PENALTY * key.len() as f32)
}

/// Returns the values that a key has in each source.
fn values_of(key: &[&KeyPart], previews: &[&Preview]) -> Vec<Values> {
    let mut values = Vec::new();
    for (source, preview) in previews.iter().enumerate() {
        let columns: Vec<_> = key.iter().map(|part| part.columns[source]).collect();
        values.push(Values::of(preview, &columns));
    }
    values
}

/// Returns the uniqueness in the source where it is least.
fn uniqueness(values: &[Values]) -> f32 {
    values.iter().map(Values::uniqueness).fold(1.0, f32::min)
}

/// The values that some columns have together in the rows of a preview.
struct Values {
    distinct: HashSet<String>,
    rows: usize,
}

impl Values {
    fn of(preview: &Preview, columns: &[usize]) -> Values {
        let mut values = Values {
            distinct: HashSet::new(),
            rows: 0,
        };
        for line in preview.lines.iter().filter(|line| line.skipped.is_none()) {
            let cells = columns.iter().filter_map(|column| line.cells.get(*column));
            let value = cells.map(|cell| cell.trim()).collect::<Vec<_>>().join("\n");
            values.rows += 1;
            if !value.trim().is_empty() {
                values.distinct.insert(value);
            }
        }
        values
    }

    /// Returns the share of the rows that the values tell apart.
    fn uniqueness(&self) -> f32 {
        if self.rows == 0 {
            1.0
        } else {
            self.distinct.len() as f32 / self.rows as f32
        }
    }

    fn shared_with(&self, other: &Values) -> usize {
        self.distinct.intersection(&other.distinct).count()
    }

    /// Returns whether both start alike, as the addresses of one site do.
    fn share_long_start(&self, other: &Values) -> bool {
        const LONG_START_BYTES: usize = 8;
        let (Some(ours), Some(theirs)) = (self.distinct.iter().max(), other.distinct.iter().max())
        else {
            return false;
        };
        let shared = ours
            .bytes()
            .zip(theirs.bytes())
            .take_while(|(ours, theirs)| ours == theirs);
        shared.count() >= LONG_START_BYTES
    }
}

/// Finds the column of a table that shares most values with a list. Of equals it takes the first.
fn key_for_list(tables: &[Table], previews: &[&Preview]) -> Option<String> {
    let wide = tables.iter().position(|table| table.columns.len() > 1)?;
    let list = tables.iter().position(|table| table.columns.len() == 1)?;
    let entries = Values::of(previews[list], &[0]);
    let columns = tables[wide].columns.iter().enumerate();
    let (_, best) = columns.rev().max_by_key(|(position, column)| {
        let shared = Values::of(previews[wide], &[*position]).shared_with(&entries);
        (shared, IDENTIFIER.in_name(&column.name))
    })?;
    Some(best.name.clone())
}

/// Finds a column in each of the first two tables that hold the same IDs under different names.
/// They share a long start or else values, since the starts of two large files may have none in
/// common.
pub fn likely_link(tables: &[Table], previews: &[&Preview]) -> Option<(String, String)> {
    let theirs = id_columns(&tables[1], previews[1]);
    let mut links = Vec::new();
    for (our_name, our_values) in id_columns(&tables[0], previews[0]) {
        for (their_name, their_values) in &theirs {
            let start_alike = our_values.share_long_start(their_values);
            let shared = our_values.shared_with(their_values);
            if start_alike || shared > 0 {
                links.push((start_alike, shared, our_name, *their_name));
            }
        }
    }
    let (_, _, our_name, their_name) = links.into_iter().max()?;
    Some((our_name.to_owned(), their_name.to_owned()))
}

/// Returns the name and the values of each column that could hold IDs.
fn id_columns<'t>(table: &'t Table, preview: &Preview) -> Vec<(&'t str, Values)> {
    let mut columns = Vec::new();
    for (position, column) in table.columns.iter().enumerate().take(MOST_COLUMNS_TRIED) {
        let values = Values::of(preview, &[position]);
        if column.kind() != Kind::Date && values.uniqueness() > ENOUGH_UNIQUENESS {
            columns.push((column.name.as_str(), values));
        }
    }
    columns
}

/// Finds the column of money that all sources have, if its start holds nothing but amounts.
pub fn likely_sum(tables: &[Table], request: &Request) -> Option<String> {
    let cells = tables.first()?.signed_amount()?;
    let column = &tables[0].columns[cells.first()];
    let seen = &column.evidence;
    let is_money = AMOUNT.in_name(&column.name)
        || BALANCE.in_name(&column.name)
        || seen.has_more_than_whole_numbers();
    let name = if cells.is_net() {
        NET_NAME
    } else if is_money && seen.amounts == seen.filled {
        &column.name
    } else {
        return None;
    };
    Pairing::new(tables, request).ok()?.find_sum(name).ok()?;
    Some(name.to_owned())
}
