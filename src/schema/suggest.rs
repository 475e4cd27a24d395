//! Settings that the window fills in, from the start of each source.

use std::collections::HashSet;

use super::Request;
use super::pairing::{Pair, Pairing};
use crate::reading::vocabulary::{AMOUNT, BALANCE, IDENTIFIER, is_identifier};
use crate::reading::{Kind, ValueCells};
use crate::table::{Preview, Table};

/// The column, or two, that best tell the rows apart. Empty if the whole row does it better.
pub fn likely_key(tables: &[Table], previews: &[&Preview], request: &Request) -> Vec<String> {
    let Ok(pairing) = Pairing::new(
        tables,
        &Request {
            key: Vec::new(),
            ..request.clone()
        },
    ) else {
        return list_key(tables, previews);
    };
    let cell_of = |pair: &Pair, source: usize| {
        pair.places[source].and_then(|place| {
            if let ValueCells::Cell(column) = place {
                tables[source].columns.get(column).map(|own| (column, own))
            } else {
                None
            }
        })
    };
    let is_usable = |pair: &&Pair| {
        let is_quantity = |(_, own): (usize, &crate::reading::Column)| {
            own.kind() == Kind::Amount
                && (own.evidence.whole < own.evidence.amounts || AMOUNT.in_name(&own.name))
        };
        (0..tables.len()).all(|source| {
            cell_of(pair, source).is_some_and(|column| {
                !is_quantity(column) && !tables[source].is_origin_column(column.0)
            })
        })
    };
    let candidates: Vec<_> = pairing.pairs.iter().filter(is_usable).take(40).collect();
    let score = |pairs: &[&Pair]| {
        let columns = |source: usize| {
            pairs
                .iter()
                .filter_map(|pair| cell_of(pair, source))
                .map(|(column, _)| column)
                .collect::<Vec<_>>()
        };
        let values: Vec<_> = previews
            .iter()
            .enumerate()
            .map(|(source, preview)| distinct(preview, &columns(source)))
            .collect();
        let uniqueness = values.iter().map(|(_, share)| *share).fold(1.0, f32::min);
        let overlap = values
            .last()
            .map_or(0, |(last, _)| values[0].0.intersection(last).count())
            as f32
            / values[0].0.len().max(1) as f32;
        let is_named = pairs.iter().any(|pair| is_identifier(&pair.name));
        (
            uniqueness + 0.2 * overlap + 0.15 * f32::from(is_named) - 0.1 * pairs.len() as f32,
            uniqueness > 0.9 || (is_named && uniqueness > 0.05),
        )
    };
    let singles = candidates.iter().map(|pair| vec![*pair]);
    // A second column is only worth adding to one that repeats.
    let repeats = |pair: &&Pair| {
        previews.iter().enumerate().any(|(source, preview)| {
            cell_of(pair, source).is_some_and(|(column, _)| distinct(preview, &[column]).1 < 0.98)
        })
    };
    let repeating: Vec<_> = candidates.iter().copied().filter(repeats).take(6).collect();
    let doubles = (0..repeating.len())
        .flat_map(|second| (0..second).map(move |first| [first, second]))
        .map(|both| both.map(|at| repeating[at]).to_vec());
    let scored = singles
        .chain(doubles)
        .map(|pairs| (score(&pairs), pairs))
        .filter(|((_, will_do), _)| *will_do);
    let best = scored.reduce(|best, next| {
        if next.0.0 > best.0.0 + 0.02 {
            next
        } else {
            best
        }
    });
    best.map_or_else(Vec::new, |(_, pairs)| {
        pairs.iter().map(|pair| pair.name.clone()).collect()
    })
}

/// The column of a table that shares most values with a list.
fn list_key(tables: &[Table], previews: &[&Preview]) -> Vec<String> {
    let with = |wide: bool| {
        tables
            .iter()
            .zip(previews)
            .find(|(table, _)| (table.columns.len() > 1) == wide)
    };
    let (Some((table, rows)), Some((_, list))) = (with(true), with(false)) else {
        return Vec::new();
    };
    let (entries, _) = distinct(list, &[0]);
    let fit = |column: &usize| {
        (
            distinct(rows, &[*column]).0.intersection(&entries).count(),
            IDENTIFIER.in_name(&table.columns[*column].name),
        )
    };
    (0..table.columns.len())
        .rev()
        .max_by_key(fit)
        .map(|column| table.columns[column].name.clone())
        .into_iter()
        .collect()
}

/// A column of each of the first two tables that hold the same IDs under different names: they share
/// values, or else a long start, as the addresses of one site do.
pub fn likely_link(tables: &[Table], previews: &[&Preview]) -> Option<(String, String)> {
    let [ours, theirs] = [0, 1].map(|source| {
        let columns = tables[source]
            .columns
            .iter()
            .enumerate()
            .take(40)
            .filter(|(_, column)| column.kind() != Kind::Date);
        let values = columns.map(|(at, column)| (&column.name, distinct(previews[source], &[at])));
        values
            .filter(|(_, (_, share))| *share > 0.9)
            .map(|(name, (values, _))| (name, values))
            .collect::<Vec<_>>()
    });
    let fit = |a: &HashSet<String>, b: &HashSet<String>| {
        let (shared, [a, b]) = (
            a.intersection(b).count(),
            [a, b].map(|values| values.iter().max().map_or("", String::as_str)),
        );
        (
            a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count() >= 8,
            shared,
        )
    };
    let pairs = ours.iter().flat_map(|(name, a)| {
        theirs
            .iter()
            .map(move |(other, b)| (fit(a, b), *name, *other))
    });
    pairs
        .filter(|(fit, ..)| *fit > (false, 0))
        .max()
        .map(|(_, name, other)| (name.clone(), other.clone()))
}

/// The distinct values of some columns, and their share of the rows.
fn distinct(preview: &Preview, columns: &[usize]) -> (HashSet<String>, f32) {
    let rows = || preview.lines.iter().filter(|line| line.skipped.is_none());
    let value = |cells: &[String]| {
        columns
            .iter()
            .filter_map(|column| cells.get(*column))
            .map(|cell| cell.trim())
            .collect::<Vec<_>>()
            .join("\n")
    };
    let values: HashSet<_> = rows()
        .map(|line| value(&line.cells))
        .filter(|value| !value.trim().is_empty())
        .collect();
    let share = values.len() as f32 / rows().count() as f32;
    (values, if share.is_nan() { 1.0 } else { share })
}

/// The money column that all sources have, if its start holds nothing but amounts.
pub fn likely_sum(tables: &[Table], request: &Request) -> Option<String> {
    let pairing = Pairing::new(tables, request).ok()?;
    let place = tables.first()?.signed_amount()?;
    let column = &tables[0].columns[place.columns()[0]];
    let seen = &column.evidence;
    let is_money =
        AMOUNT.in_name(&column.name) || BALANCE.in_name(&column.name) || seen.whole < seen.amounts;
    let name = if matches!(place, ValueCells::Net { .. }) {
        "amount".to_owned()
    } else {
        Some(column.name.clone()).filter(|_| is_money && seen.amounts == seen.filled)?
    };
    { pairing }.find_sum(&name).ok().map(|_| name)
}
