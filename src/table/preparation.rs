//! The figures of the steps that have prepared a source.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};

use crate::reading::Step;
use crate::value::words::{counted, excerpt, listed};
use crate::value::{Totals, totals_fields};

/// A step names this many of the cells that it has missed.
const MOST_EXAMPLES: usize = 5;

/// What a source's steps have done. It is empty if there are none.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Preparation {
    /// The number of rows that its filters have dropped, if it has any filter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dropped_rows: Option<u64>,
    /// Their total, if the task adds anything up.
    #[serde(flatten, serialize_with = "as_dropped_sum")]
    pub dropped_sum: Option<Totals>,
    /// Each step, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<StepSummary>,
}

totals_fields!(as_dropped_sum: "dropped_sum");

/// What one step has done.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StepSummary {
    /// The step, which serialises as its sentence.
    #[serde(serialize_with = "as_sentence")]
    pub step: Step,
    /// The number of rows that it has dropped.
    pub dropped_rows: u64,
    /// The number of cells that its table lacks, or that lack the part to extract.
    pub missed_cells: u64,
    /// The first five of those in byte order, each once.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub examples: BTreeSet<String>,
}

fn as_sentence<S: Serializer>(step: &Step, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&step.sentence())
}

impl StepSummary {
    pub(crate) fn new(step: &Step) -> StepSummary {
        StepSummary {
            step: step.clone(),
            dropped_rows: 0,
            missed_cells: 0,
            examples: BTreeSet::new(),
        }
    }

    pub(crate) fn miss(&mut self, cell: &[u8]) {
        self.missed_cells += 1;
        let is_full = self.examples.len() == MOST_EXAMPLES;
        if !is_full
            || self
                .examples
                .last()
                .is_some_and(|last| cell < last.as_bytes())
        {
            self.add_example(excerpt(cell));
        }
    }

    fn add_example(&mut self, example: String) {
        self.examples.insert(example);
        if self.examples.len() > MOST_EXAMPLES {
            self.examples.pop_last();
        }
    }

    /// Returns whether its examples are all the cells that it has missed, each in full.
    pub(crate) fn are_examples_all(&self) -> bool {
        self.examples.len() < MOST_EXAMPLES
            && !self.examples.iter().any(|example| example.ends_with('…'))
    }

    /// Adds what another worker has counted.
    pub(crate) fn merge(&mut self, other: StepSummary) {
        self.dropped_rows += other.dropped_rows;
        self.missed_cells += other.missed_cells;
        for example in other.examples {
            self.add_example(example);
        }
    }

    /// Returns its counts in words, as in `drops 12 rows`, unless there is nothing to say.
    pub(crate) fn effect(&self) -> Option<String> {
        if self.step.is_filter() {
            return Some(format!("drops {}", counted(self.dropped_rows, "row")));
        }
        if self.missed_cells == 0 {
            return None;
        }
        let cells = counted(self.missed_cells, "cell");
        let examples = listed(&Vec::from_iter(&self.examples));
        Some(match self.step {
            Step::Translate { .. } => {
                format!("leaves {cells} that the table lacks, such as {examples}")
            }
            _ => format!("finds nothing in {cells}, such as {examples}"),
        })
    }

    /// Returns the step with its effect, for a report.
    pub(crate) fn sentence(&self) -> String {
        match self.effect() {
            Some(effect) => format!("{}. It {effect}.", self.step.sentence()),
            None => format!("{}.", self.step.sentence()),
        }
    }
}

impl Preparation {
    /// Returns words such as `12 rows dropped, total 1,204.10`, if there is any filter.
    pub(crate) fn dropped_clause(&self) -> Option<String> {
        let rows = counted(self.dropped_rows?, "row");
        Some(match &self.dropped_sum {
            Some(sum) => format!("{rows} dropped, total {sum}"),
            None => format!("{rows} dropped"),
        })
    }

    /// Returns a sentence for each step that has missed some cells of the source with this name.
    pub(crate) fn remarks(&self, source_name: &str) -> Vec<String> {
        let mut remarks = Vec::new();
        for (number, step) in (1..).zip(&self.steps) {
            if step.missed_cells > 0 {
                remarks.push(format!("{source_name}, step {number}: {}", step.sentence()));
            }
        }
        remarks
    }
}
