//! The steps that a comparison's result suggests.

use super::lone_rows::LoneRows;
use super::sides::{Sides, Trials};
use super::trial::FEWEST_VALUES;
use super::{MOST_OTHER_SOURCES, StepHint};
use crate::control::Control;
use crate::error::Result;
use crate::job::Job;
use crate::task::compare::Comparison;
use crate::task::compare::browse::ResultSample;

impl Job {
    /// Returns the hints about keys first, since joining keys changes which cells are compared.
    pub(crate) fn step_hints_of_result(
        &self,
        result: &Comparison,
        control: &Control,
    ) -> Result<Vec<StepHint>> {
        let mut hints = Vec::new();
        if result.summary.keys.differing() == 0 || self.rolls_forward() {
            return Ok(hints);
        }
        for other in (1..self.sources.len()).take(MOST_OTHER_SOURCES) {
            control.check()?;
            let sample = result.sample(other)?;
            let study = Study {
                result,
                sample: &sample,
                other,
            };
            hints.extend(study.key_hints());
            hints.extend(study.column_hints());
            // A failure to read a source again leaves out only this hint.
            hints.extend(study.lone_row_hints(self, control).unwrap_or_default());
        }
        Ok(hints)
    }
}

/// The part of a result that is about the first source and one other.
struct Study<'a> {
    result: &'a Comparison,
    sample: &'a ResultSample,
    other: usize,
}

impl Study<'_> {
    fn key_hints(&self) -> Vec<StepHint> {
        let keys = self.result.summary.keys;
        let has_lone_rows = self
            .sample
            .lone
            .iter()
            .all(|lone| lone.rows() >= FEWEST_VALUES);
        if !has_lone_rows || !self.outweighs_unseen_keys(keys.only_right) {
            return Vec::new();
        }
        let trials = Trials::new(Sides {
            rows: &self.sample.lone,
            are_rows_paired: false,
            matched: Some(&self.sample.paired),
            ..self.paired_sides()
        });
        let key = self.result.schema.key.iter();
        key.filter_map(|position| trials.of_pair(self.sampled(*position)?))
            .collect()
    }

    fn column_hints(&self) -> Vec<StepHint> {
        let mut changed = self.result.changed_columns();
        changed.retain(|column| {
            column.keys >= FEWEST_VALUES as u64 && self.outweighs_unseen_keys(column.keys)
        });
        if changed.is_empty() {
            return Vec::new();
        }
        let trials = Trials::new(self.paired_sides());
        changed
            .iter()
            .filter_map(|column| trials.of_pair(self.sampled(column.position)?))
            .collect()
    }

    fn lone_row_hints(&self, job: &Job, control: &Control) -> Result<Vec<StepHint>> {
        let keys = self.result.summary.keys;
        let mut hints = Vec::new();
        if job.sources.len() > 2 || keys.equal + keys.tolerated + keys.changed == 0 {
            return Ok(hints);
        }
        for source in 0..2 {
            let rows = LoneRows {
                source,
                lone: &self.sample.lone[source],
                paired: &self.sample.paired[source],
            };
            hints.extend(rows.hint(job, self.result, control)?);
        }
        Ok(hints)
    }

    /// Equal keys that were not kept cannot show that a step would part them.
    fn outweighs_unseen_keys(&self, keys: u64) -> bool {
        self.result.has_equal_keys() || keys > self.result.summary.keys.equal
    }

    fn paired_sides(&self) -> Sides<'_> {
        let sides = &self.result.schema.sides;
        Sides {
            sources: [0, self.other],
            names: [&sides[0].name, &sides[self.other].name],
            rows: &self.sample.paired,
            can_change_first: sides.len() == 2,
            are_rows_paired: true,
            matched: None,
        }
    }

    /// Finds one of the schema's columns among each side's sampled ones.
    fn sampled(&self, position: usize) -> Option<[usize; 2]> {
        let find = |side: usize| {
            self.sample.positions[side]
                .iter()
                .position(|own| *own == position)
        };
        Some([find(0)?, find(1)?])
    }
}
