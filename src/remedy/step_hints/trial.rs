//! One attempt to make a column of one side from the columns of the other, and its test.

use std::cmp::Reverse;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::StepHint;
use super::join::ColumnsByValue;
use crate::reading::{Kind, Step};
use crate::schema::shape_of;
use crate::table::{ColumnSample, RowSample};
use crate::value::vocabulary::NumberMeaning;

/// Fewer different values than this can fit a rule by chance.
pub const FEWEST_VALUES: usize = 5;
/// The same, where they have been picked out of the starts of two long files.
const FEWEST_VALUES_OF_STARTS: usize = 20;
/// A step must mend this many cells for each equal one that it changes.
const LEAST_MENDED_PER_BROKEN: usize = 20;
/// Rules take their candidates from this many of the wanted cells.
const MOST_EXAMPLES: usize = 400;

/// Some rows of one source.
#[derive(Clone, Copy)]
pub struct Side<'s> {
    pub source: usize,
    pub name: &'s str,
    pub rows: &'s RowSample,
    pub columns_by_value: &'s ColumnsByValue<'s>,
}

#[derive(Clone, Copy)]
pub struct Trial<'s> {
    /// The side that would get the steps.
    pub ours: Side<'s>,
    pub theirs: Side<'s>,
    /// The columns of ours that a step may start from.
    pub columns: &'s [usize],
    /// The column of theirs that is to be made.
    pub wanted: &'s ColumnSample,
    /// Our column that is paired with it already, and that a step would change.
    pub partner: Option<&'s ColumnSample>,
    /// The other side could get a step instead.
    pub can_change_theirs: bool,
    /// Each row belongs with the other side's row at the same position.
    pub are_rows_paired: bool,
    /// Where they do not: other rows, which have found their partners and must keep them.
    pub matched: Option<&'s RowSample>,
}

impl<'s> Trial<'s> {
    /// Returns the columns that a step on one column could start from, with their positions.
    pub fn own_columns(&self) -> impl Iterator<Item = (usize, &'s ColumnSample)> + use<'s> {
        let rows = self.ours.rows;
        self.columns
            .iter()
            .map(|position| (*position, &rows.columns[*position]))
    }

    /// Returns where a step on this column must write, for its result to pair with the wanted one.
    pub fn target(&self, column: &ColumnSample) -> Option<String> {
        let name = &self.partner.unwrap_or(self.wanted).name;
        (*name != column.name).then(|| name.clone())
    }

    /// Words a finding such as "multiplied by 100", about the columns that `subject` names.
    pub fn hint(&self, subject: &str, how: &str, steps: Vec<Step>) -> StepHint {
        let text = format!(
            "{} in {} looks like {subject} in {}, {how}.",
            self.wanted.name, self.theirs.name, self.ours.name
        );
        StepHint::new(text, self.ours.source, steps)
    }

    pub fn are_whole(&self) -> bool {
        self.ours.rows.is_whole && self.theirs.rows.is_whole
    }

    /// Returns how many cells or keys a step mends, if that is most of them and no chance.
    /// `make` gives what the step makes of one of our rows.
    pub fn mended_by(&self, make: impl Fn(&RowSample, usize) -> String) -> Option<usize> {
        let made = made_of(self.ours.rows, &make);
        if self.are_rows_paired {
            let before = self.partner.map(|partner| &partner.cells[..]);
            let mended = mended_cells(before, &made, &self.wanted.cells)?;
            let values = distinct(mended.iter().map(|row| &made[*row]));
            return (values.len() >= FEWEST_VALUES).then_some(mended.len());
        }
        if let (Some(matched), Some(partner)) = (self.matched, self.partner) {
            let before = matched
                .columns
                .iter()
                .find(|column| column.name == partner.name)?;
            if made_of(matched, &make) != before.cells {
                return None;
            }
        }
        self.mended_keys(&made)
    }

    fn mended_keys(&self, made: &[String]) -> Option<usize> {
        let (ours, theirs) = (distinct(made), distinct(&self.wanted.cells));
        let shared = ours.intersection(&theirs).count();
        let shared_before = self.partner.map_or(0, |partner| {
            distinct(&partner.cells).intersection(&theirs).count()
        });
        let is_most = shared * 2 > ours.len().min(theirs.len());
        let is_enough = if self.are_whole() {
            is_most && shared >= FEWEST_VALUES
        } else {
            shared >= FEWEST_VALUES_OF_STARTS && (is_most || have_like_shapes(&ours, &theirs))
        };
        // A few small numbers are found among any that count up.
        let uniqueness = |values: usize, rows: usize| values as f32 / rows.max(1) as f32;
        let is_as_varied = uniqueness(ours.len(), made.len()) * 2.0
            > uniqueness(theirs.len(), self.wanted.cells.len());
        let is_gain = shared > 2 * shared_before;
        (is_enough && is_gain && (is_as_varied || self.partner.is_some())).then_some(shared)
    }
}

fn made_of(rows: &RowSample, make: impl Fn(&RowSample, usize) -> String) -> Vec<String> {
    (0..rows.rows()).map(|row| make(rows, row)).collect()
}

/// Returns the paired rows that a step makes equal, if they are most of those that differed.
pub fn mended_cells<T: PartialEq + Default>(
    before: Option<&[T]>,
    made: &[T],
    wanted: &[T],
) -> Option<Vec<usize>> {
    let blank = T::default();
    let mut mended = Vec::new();
    let (mut differing, mut broken) = (0, 0);
    for (row, (made, wanted)) in made.iter().zip(wanted).enumerate() {
        if before.map_or(&blank, |before| &before[row]) == wanted {
            broken += usize::from(made != wanted);
            continue;
        }
        differing += 1;
        if made == wanted {
            mended.push(row);
        }
    }
    let is_most = mended.len() * 2 > differing;
    (is_most && mended.len() >= broken * LEAST_MENDED_PER_BROKEN).then_some(mended)
}

fn have_like_shapes(ours: &HashSet<&str>, theirs: &HashSet<&str>) -> bool {
    let shapes: HashSet<_> = theirs.iter().map(|value| shape_of(value)).collect();
    let alike = ours
        .iter()
        .filter(|value| shapes.contains(&shape_of(value)));
    alike.count() * 2 > ours.len()
}

/// Returns the different cells that are not blank.
pub fn distinct<'c>(cells: impl IntoIterator<Item = &'c String>) -> HashSet<&'c str> {
    let cells = cells.into_iter().map(String::as_str);
    cells.filter(|cell| !cell.is_empty()).collect()
}

pub fn is_nearly_unique(column: &ColumnSample) -> bool {
    distinct(&column.cells).len() * 10 > column.cells.len() * 9
}

/// Returns some cells from all over a column.
pub fn examples(column: &ColumnSample) -> impl Iterator<Item = &str> {
    let cells = column
        .cells
        .iter()
        .step_by(column.cells.len() / MOST_EXAMPLES + 1);
    cells.map(String::as_str).filter(|cell| !cell.is_empty())
}

/// Returns whether a column holds dates, money or a measure, which are no codes or IDs.
pub fn holds_values(column: &ColumnSample) -> bool {
    let is_signed_or_fraction = |cell: &String| cell.starts_with('-') || cell.contains(['.', ',']);
    match column.kind {
        Kind::Text => false,
        Kind::Date => true,
        Kind::Amount => {
            NumberMeaning::of_name(&column.name) == NumberMeaning::Quantity
                || column.cells.iter().any(is_signed_or_fraction)
        }
    }
}

/// Returns each different item with its count, the most frequent first.
pub fn by_frequency<T: Hash + Ord>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts: HashMap<T, usize> = HashMap::default();
    for item in items {
        *counts.entry(item).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by(|one, other| (Reverse(one.1), &one.0).cmp(&(Reverse(other.1), &other.0)));
    counts
}
