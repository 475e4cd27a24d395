//! Finds in a comparison's rows the steps that would explain most of its differences.
//!
//! Each rule is shown a [`Trial`]: one side's columns, and a column of the other side that they
//! might be made into. The trials come from the starts of the sources while a job is set up, and
//! from the result once there is one.

mod affix;
mod codes;
mod factor;
mod join;
mod lone_rows;
mod of_result;
mod of_setup;
mod sides;
#[cfg(test)]
mod tests;
mod trial;

use super::Remedy;
use crate::reading::Step;
use trial::Trial;

/// Only this many sources after the first are looked at.
const MOST_OTHER_SOURCES: usize = 4;

/// What the rows show, and the steps that follow from it.
#[derive(Debug, Clone, PartialEq)]
pub struct StepHint {
    pub text: String,
    pub remedy: Remedy,
}

impl StepHint {
    fn new(text: String, source: usize, steps: Vec<Step>) -> StepHint {
        let remedy = Remedy::AddSteps {
            source,
            steps,
            key: None,
        };
        StepHint { text, remedy }
    }

    /// Returns whether its steps start from this column of this source.
    fn reads(&self, wanted_source: usize, column: &str) -> bool {
        let Remedy::AddSteps { source, steps, .. } = &self.remedy else {
            return false;
        };
        *source == wanted_source && steps.iter().any(|step| step.columns().contains(&column))
    }

    fn with_key(mut self, column: &str) -> StepHint {
        if let Remedy::AddSteps { key, .. } = &mut self.remedy {
            *key = Some(column.to_owned());
        }
        self
    }
}

/// Returns the hint of the first rule that holds in any of the trials. The rules that assume the
/// least come first: a list of codes would fit a factor or a prefix too.
fn first_hint<'t, 's>(trials: &'t [Trial<'s>]) -> Option<(&'t Trial<'s>, StepHint)> {
    let rules = [factor::find, affix::find, join::find, codes::find];
    rules
        .iter()
        .find_map(|rule| trials.iter().find_map(|trial| Some((trial, rule(trial)?))))
}
