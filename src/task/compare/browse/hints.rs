//! Names the patterns among a comparison's differences that one change of setting would explain.

use std::collections::BTreeMap;

use super::near_misses::{CENT, CellCounts, KeyPairCounts, Loosening};
use crate::task::compare::{Comparison, Fix};
use crate::value::words::{counted, grouped};

/// One or two amounts that are a cent apart may well be real errors. From three on, they look like
/// two systems that round differently.
const FEWEST_ROUNDED_CELLS: u64 = 3;

/// With fewer keys in common, a column can differ in all of them by chance.
const FEWEST_KEYS_TO_IGNORE_A_COLUMN: u64 = 3;

/// A pattern in words, and the change that would make it go away.
#[derive(Debug, Clone, PartialEq)]
pub struct Hint {
    pub text: String,
    pub fix: Fix,
}

/// Returns the hints about keys first, since joining keys changes which cells are compared.
pub fn find(
    comparison: &Comparison,
    key_pairs: KeyPairCounts,
    cells_by_column: &BTreeMap<usize, CellCounts>,
) -> Vec<Hint> {
    let mut hints = Vec::new();
    for loosening in Loosening::ALL {
        // A single pair is worth a hint, since two keys are hardly ever so alike by chance.
        let keys = 2 * key_pairs.joined_by(loosening);
        if keys > 0 {
            let what = in_words(loosening);
            hints.push(Hint {
                text: format!("{} unmatched keys differ only in {what}.", grouped(keys)),
                fix: fix_for(loosening),
            });
        }
    }
    for (&position, &cells) in cells_by_column {
        if let Some(hint) = hint_for_column(comparison, position, cells) {
            hints.push(hint);
        }
    }
    hints
}

/// Returns at most one hint. Those that hide the least come first: a tolerance and an ignored
/// column can hide real differences.
fn hint_for_column(comparison: &Comparison, position: usize, cells: CellCounts) -> Option<Hint> {
    let column = &comparison.schema.columns[position];
    let name = &column.name;
    // A setting applies to the whole column, so it must explain more than half of its changes.
    let is_majority = |count: u64| count * 2 > cells.changed;

    if is_majority(cells.only_in_sign) && column.can_flip {
        let rows = counted(cells.only_in_sign, "row");
        return Some(Hint {
            text: format!("In {rows}, {name} is equal but for its sign."),
            fix: Fix::FlipSign,
        });
    }
    if is_majority(cells.only_in_leading_zeros) {
        let rows = cells.only_in_leading_zeros;
        return Some(loosening_hint(name, rows, Loosening::LeadingZeros));
    }
    if is_majority(cells.only_in_case) {
        return Some(loosening_hint(name, cells.only_in_case, Loosening::Case));
    }
    if is_majority(cells.within_a_cent)
        && cells.within_a_cent >= FEWEST_ROUNDED_CELLS
        && column.tolerance.is_none()
    {
        let rows = counted(cells.within_a_cent, "row");
        return Some(Hint {
            text: format!("In {rows}, {name} differs by {CENT} or less."),
            fix: Fix::Tolerate(name.clone(), CENT),
        });
    }
    if is_worth_ignoring(comparison, position) {
        return Some(Hint {
            text: format!("{name} differs in every row."),
            fix: Fix::Ignore(name.clone()),
        });
    }
    None
}

/// Returns whether a column differs in every key that the sources share, as the time of an export
/// does, and the comparison would still mean something without it.
fn is_worth_ignoring(comparison: &Comparison, position: usize) -> bool {
    let schema = &comparison.schema;
    let keys = comparison.summary.keys;
    let shared_keys = keys.equal + keys.tolerated + keys.changed;
    shared_keys >= FEWEST_KEYS_TO_IGNORE_A_COLUMN
        && comparison.counts.changed[position] == shared_keys
        && schema.sum != Some(position)
        && schema.compared.len() > 1
}

fn loosening_hint(column_name: &str, rows: u64, loosening: Loosening) -> Hint {
    let rows = counted(rows, "row");
    let what = in_words(loosening);
    Hint {
        text: format!("In {rows}, {column_name} differs only in {what}."),
        fix: fix_for(loosening),
    }
}

fn in_words(loosening: Loosening) -> &'static str {
    match loosening {
        Loosening::LeadingZeros => "leading zeros",
        Loosening::Case => "upper and lower case",
    }
}

fn fix_for(loosening: Loosening) -> Fix {
    match loosening {
        Loosening::LeadingZeros => Fix::IgnoreZeros,
        Loosening::Case => Fix::IgnoreCase,
    }
}
