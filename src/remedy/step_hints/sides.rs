//! Rows of two sources, and the trials between their columns.

use super::join::{ColumnsByValue, columns_by_value};
use super::trial::{Side, Trial};
use super::{StepHint, first_hint};
use crate::table::RowSample;

/// Rows of the first source and of one other. Side 0 is the first source.
pub struct Sides<'s> {
    pub sources: [usize; 2],
    pub names: [&'s str; 2],
    pub rows: &'s [RowSample; 2],
    /// The first source may get steps. It must not where others agree with it as it is.
    pub can_change_first: bool,
    pub are_rows_paired: bool,
    /// Where they are not: other rows, which are.
    pub matched: Option<&'s [RowSample; 2]>,
}

/// Sides with what every trial of them needs.
pub struct Trials<'s> {
    sides: Sides<'s>,
    columns_by_value: [ColumnsByValue<'s>; 2],
}

impl<'s> Trials<'s> {
    pub fn new(sides: Sides<'s>) -> Trials<'s> {
        Trials {
            columns_by_value: sides.rows.each_ref().map(columns_by_value),
            sides,
        }
    }

    /// Looks for steps that make two paired columns agree, given their positions on each side.
    pub fn of_pair(&self, columns: [usize; 2]) -> Option<StepHint> {
        let mut trials = Vec::new();
        for ours in self.changeable_sides() {
            trials.push(Trial {
                partner: Some(&self.sides.rows[ours].columns[columns[ours]]),
                ..self.trial(ours, &columns[ours..=ours], columns[1 - ours])
            });
        }
        first_hint(&trials).map(|(_, hint)| hint)
    }

    /// Lists the attempts to make each of one side's lone columns from those of the other.
    pub fn of_lone_columns<'t>(&'t self, lone: &'t [Vec<usize>; 2]) -> Vec<Trial<'t>> {
        let mut trials = Vec::new();
        for ours in self.changeable_sides() {
            for wanted in &lone[1 - ours] {
                trials.push(self.trial(ours, &lone[ours], *wanted));
            }
        }
        trials
    }

    fn changeable_sides(&self) -> std::ops::Range<usize> {
        if self.sides.can_change_first {
            0..2
        } else {
            1..2
        }
    }

    fn trial<'t>(&'t self, ours: usize, columns: &'t [usize], wanted: usize) -> Trial<'t> {
        let sides = &self.sides;
        let side = |side: usize| Side {
            source: sides.sources[side],
            name: sides.names[side],
            rows: &sides.rows[side],
            columns_by_value: &self.columns_by_value[side],
        };
        Trial {
            ours: side(ours),
            theirs: side(1 - ours),
            columns,
            wanted: &sides.rows[1 - ours].columns[wanted],
            partner: None,
            can_change_theirs: sides.can_change_first,
            are_rows_paired: sides.are_rows_paired,
            matched: sides.matched.map(|matched| &matched[ours]),
        }
    }
}
