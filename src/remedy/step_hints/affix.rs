//! One column is the other with a constant prefix, a constant suffix, or both.

use foldhash::HashSet;

use super::StepHint;
use super::trial::{Trial, by_frequency, distinct, examples, holds_values};
use crate::reading::Step;
use crate::table::ColumnSample;

const LONGEST_PREFIX: usize = 40;
const LONGEST_SUFFIX: usize = 20;
const MOST_CANDIDATES: usize = 3;
/// Digits before or after a shorter number only make another number, as 101 is not 1.
const SHORTEST_BESIDE_DIGITS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Affixes<'c> {
    prefix: &'c str,
    suffix: &'c str,
}

pub fn find(trial: &Trial) -> Option<StepHint> {
    if holds_values(trial.wanted) || (trial.partner.is_none() && counts_rows(trial.wanted)) {
        return None;
    }
    let wanted = distinct(&trial.wanted.cells);
    let may_be_digits = trial.are_rows_paired || !count_up(&wanted);
    let mut columns = trial
        .own_columns()
        .filter(|(_, column)| !holds_values(column));
    columns.find_map(|(position, column)| {
        let found = candidates(column, &wanted);
        let affixes = found
            .filter(|affixes| may_be_digits || !affixes.are_digits())
            .find(|affixes| {
                let mended = trial.mended_by(|rows, row| {
                    affixes.strip(&rows.columns[position].cells[row]).into()
                });
                mended.is_some()
            })?;
        let step = Step::Replace {
            column: column.name.clone(),
            text: None,
            pattern: Some(affixes.pattern()),
            with: String::new(),
            into: trial.target(column),
        };
        Some(trial.hint(&column.name, &affixes.in_words(), vec![step]))
    })
}

/// Row numbers are the ends of any IDs that count up.
fn counts_rows(column: &ColumnSample) -> bool {
    (1..)
        .zip(&column.cells)
        .all(|(number, cell): (usize, _)| *cell == number.to_string())
}

/// Returns whether most values follow another. Any later numbers end as some of those do.
fn count_up(values: &HashSet<&str>) -> bool {
    let numbers: HashSet<u64> = values
        .iter()
        .filter_map(|value| value.parse().ok())
        .collect();
    let followed = numbers
        .iter()
        .filter(|number| numbers.contains(&number.wrapping_add(1)));
    followed.count() * 2 > values.len()
}

fn candidates<'c>(
    column: &'c ColumnSample,
    wanted: &HashSet<&str>,
) -> impl Iterator<Item = Affixes<'c>> + use<'c> {
    let cells: Vec<_> = examples(column)
        .filter(|cell| !wanted.contains(cell))
        .collect();
    // What is constant stands in most cells, which leaves few ways to cut each.
    let prefixes = common_parts(&cells, LONGEST_PREFIX, |cell, length| cell.get(..length));
    let suffixes = common_parts(&cells, LONGEST_SUFFIX, |cell, length| {
        cell.get(cell.len().checked_sub(length)?..)
    });
    let mut found = Vec::new();
    for &prefix in &prefixes {
        for &suffix in &suffixes {
            let affixes = Affixes { prefix, suffix };
            let rests = cells.iter().map(|cell| affixes.strip(cell));
            let fitting = rests.filter(|rest| wanted.contains(rest) && affixes.stand_out(rest));
            found.extend(fitting.map(|_| affixes));
        }
    }
    let best = by_frequency(found).into_iter().take(MOST_CANDIDATES);
    best.map(|(affixes, _)| affixes)
}

/// Returns the empty text, and each longer part for as long as most cells have the same.
fn common_parts<'c>(
    cells: &[&'c str],
    longest: usize,
    part: impl Fn(&'c str, usize) -> Option<&'c str>,
) -> Vec<&'c str> {
    let mut parts = vec![""];
    for length in 1..=longest {
        // A length that ends within a character gives no parts, but the next one may.
        match by_frequency(cells.iter().filter_map(|cell| part(cell, length))).first() {
            Some((part, count)) if count * 2 > cells.len() => parts.push(part),
            Some((_, 1)) => break,
            _ => {}
        }
    }
    parts
}

impl Affixes<'_> {
    fn strip<'c>(&self, cell: &'c str) -> &'c str {
        let rest = cell.strip_prefix(self.prefix).unwrap_or(cell);
        rest.strip_suffix(self.suffix).unwrap_or(rest)
    }

    /// Zeros alone are left to the setting that ignores them.
    fn stand_out(&self, rest: &str) -> bool {
        !self.are_digits()
            || (rest.len() >= SHORTEST_BESIDE_DIGITS && self.marks().any(|mark| mark != '0'))
    }

    fn are_digits(&self) -> bool {
        self.marks().all(|mark| mark.is_ascii_digit())
    }

    fn marks(&self) -> impl Iterator<Item = char> {
        self.prefix.chars().chain(self.suffix.chars())
    }

    fn pattern(&self) -> String {
        let (prefix, suffix) = (regex::escape(self.prefix), regex::escape(self.suffix));
        match (self.prefix, self.suffix) {
            (_, "") => format!("^{prefix}"),
            ("", _) => format!("{suffix}$"),
            _ => format!("^{prefix}|{suffix}$"),
        }
    }

    fn in_words(&self) -> String {
        match (self.prefix, self.suffix) {
            (prefix, "") => format!("without \"{prefix}\" at its start"),
            ("", suffix) => format!("without \"{suffix}\" at its end"),
            (prefix, suffix) => {
                format!("without \"{prefix}\" at its start and \"{suffix}\" at its end")
            }
        }
    }
}
