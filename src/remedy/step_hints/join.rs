//! One column is two or three of the other side's, joined and perhaps padded with zeros.
//!
//! Trying every choice of columns would take too long. So some wanted cells are cut into values
//! that our columns have, and only the cuts that recur are put to the test.

use foldhash::HashMap;

use super::StepHint;
use super::trial::{Trial, by_frequency, distinct, examples, holds_values};
use crate::reading::{Kind, Step};
use crate::table::RowSample;
use crate::value::words::listed;

const MOST_PARTS: usize = 3;
const LONGEST_SEPARATOR: usize = 3;
const LONGEST_CELL: usize = 64;
/// Columns of small numbers can cut one cell in very many ways.
const MOST_CUTS_OF_A_CELL: usize = 200;
const MOST_CANDIDATES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Part {
    column: usize,
    /// What it is padded to, or 0.
    width: usize,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Join<'c> {
    parts: Vec<Part>,
    with: &'c str,
}

/// For each value of our side, the columns that have it.
pub type ColumnsByValue<'c> = HashMap<&'c str, Vec<usize>>;

pub fn columns_by_value(rows: &RowSample) -> ColumnsByValue<'_> {
    let mut columns = ColumnsByValue::default();
    for (position, column) in rows.columns.iter().enumerate() {
        if column.kind == Kind::Date || !holds_values(column) {
            for value in distinct(&column.cells) {
                columns.entry(value).or_default().push(position);
            }
        }
    }
    columns
}

pub fn find(trial: &Trial) -> Option<StepHint> {
    if trial.wanted.kind == Kind::Amount && holds_values(trial.wanted) {
        return None;
    }
    let mut found = Vec::new();
    for cell in examples(trial.wanted).filter(|cell| cell.len() <= LONGEST_CELL) {
        let mut cutter = Cutter {
            columns_by_value: trial.ours.columns_by_value,
            cuts_left: MOST_CUTS_OF_A_CELL,
            found: &mut found,
        };
        cutter.cut(cell, &Join::default());
    }
    // A paired column that was overwritten with others would no longer be compared at all.
    if trial.partner.is_some() {
        found.retain(|join| {
            join.parts
                .iter()
                .any(|part| trial.columns.contains(&part.column))
        });
    }
    let candidates = by_frequency(found).into_iter().take(MOST_CANDIDATES);
    let tested = candidates
        .filter(|(_, cells)| *cells > 1)
        .filter_map(|(join, _)| {
            let mended = trial.mended_by(|rows, row| join.make(rows, |_| row))?;
            (!join.may_be_chance(trial, mended)).then_some((mended, join))
        });
    // Of equals this takes the last, which is then the commonest cut.
    let (_, join) = tested.rev().max_by_key(|(mended, _)| *mended)?;
    Some(join.hint(trial))
}

struct Cutter<'a, 'c> {
    columns_by_value: &'a ColumnsByValue<'a>,
    cuts_left: usize,
    found: &'a mut Vec<Join<'c>>,
}

impl<'c> Cutter<'_, 'c> {
    /// Finds the ways to go on from a join with the next part, which is at the start of `rest`.
    fn cut(&mut self, rest: &'c str, so_far: &Join<'c>) {
        let is_last = so_far.parts.len() + 1 == MOST_PARTS;
        let shortest = if is_last { rest.len() } else { 1 };
        for length in (shortest..=rest.len()).rev() {
            let Some((text, after)) = rest.split_at_checked(length) else {
                continue;
            };
            for part in self.parts_that_give(text) {
                let is_used = so_far.parts.iter().any(|used| used.column == part.column);
                if is_used || self.cuts_left == 0 {
                    continue;
                }
                self.cuts_left -= 1;
                let mut join = so_far.clone();
                join.parts.push(part);
                self.go_on(after, join);
            }
        }
    }

    fn go_on(&mut self, after: &'c str, mut join: Join<'c>) {
        if join.parts.len() == 1 {
            for length in 0..=LONGEST_SEPARATOR {
                if let Some((with, rest)) = after.split_at_checked(length)
                    && !with.contains(|mark: char| mark.is_ascii_digit())
                {
                    join.with = with;
                    self.cut(rest, &join);
                }
            }
        } else if after.is_empty() {
            self.found.push(join);
        } else if let Some(rest) = after.strip_prefix(join.with) {
            self.cut(rest, &join);
        }
    }

    fn parts_that_give(&self, text: &str) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut add = |value: &str, width| {
            let columns = self.columns_by_value.get(value).into_iter().flatten();
            parts.extend(columns.map(|&column| Part { column, width }));
        };
        add(text, 0);
        if text.len() > 1 && text.starts_with('0') {
            let unpadded = text.trim_start_matches('0');
            add(
                if unpadded.is_empty() { "0" } else { unpadded },
                text.chars().count(),
            );
        }
        parts
    }
}

impl Join<'_> {
    /// Joins cells as the steps would. `row_of` gives the row for each part.
    fn make(&self, rows: &RowSample, row_of: impl Fn(usize) -> usize) -> String {
        let mut cells = Vec::new();
        for (position, Part { column, width }) in self.parts.iter().enumerate() {
            let cell = &rows.columns[*column].cells[row_of(position)];
            let width = if cell.is_empty() { 0 } else { *width };
            cells.push(format!("{cell:0>width$}"));
        }
        if cells.iter().all(String::is_empty) {
            return String::new();
        }
        cells.join(self.with)
    }

    /// Any numbers that are run together are found among IDs that count up. That is no chance if
    /// they give nearly all the IDs, or if parts from different rows give far fewer.
    fn may_be_chance(&self, trial: &Trial, mended: usize) -> bool {
        let wanted = distinct(&trial.wanted.cells);
        if trial.are_rows_paired || !self.with.is_empty() || mended * 10 >= wanted.len() * 9 {
            return false;
        }
        let rows = trial.ours.rows;
        let count = rows.rows();
        let mixed: Vec<_> = (0..count)
            .map(|row| self.make(rows, |part| (row + part * count / MOST_PARTS) % count))
            .collect();
        distinct(&mixed).intersection(&wanted).count() * 2 > mended
    }

    fn hint(&self, trial: &Trial) -> StepHint {
        let columns = &trial.ours.rows.columns;
        let mut steps = Vec::new();
        let mut joined = Vec::new();
        for part in &self.parts {
            let name = &columns[part.column].name;
            let mut into = None;
            if part.width > 0 {
                // Any other column is compared with a partner of its own, and must stay as it is.
                if !trial.columns.contains(&part.column) {
                    into = Some(format!("{name} (padded)"));
                }
                steps.push(Step::Pad {
                    column: name.clone(),
                    width: part.width as u8,
                    with: '0',
                    into: into.clone(),
                });
            }
            joined.push(into.unwrap_or_else(|| name.clone()));
        }
        let how = self.in_words(!steps.is_empty());
        steps.push(Step::Join {
            columns: joined,
            with: self.with.to_owned(),
            into: Some(trial.partner.unwrap_or(trial.wanted).name.clone()),
        });
        let names: Vec<_> = self
            .parts
            .iter()
            .map(|part| &columns[part.column].name)
            .collect();
        trial.hint(&listed(&names), &how, steps)
    }

    fn in_words(&self, is_padded: bool) -> String {
        let padded = if is_padded {
            "padded with zeros and "
        } else {
            ""
        };
        match self.with {
            "" => format!("{padded}joined"),
            with => format!("{padded}joined with \"{with}\""),
        }
    }
}
