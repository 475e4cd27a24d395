//! A task's summary, as sentences and as the facts on a report's cover.

use super::Summary;
use crate::report::Section;
use crate::table::{Concern, Preparation, SourceSummary};
use crate::value::words::grouped;

/// A label and its value, on a report's cover.
pub(crate) type Fact = (String, String);

pub(crate) fn fact(label: impl ToString, value: impl ToString) -> Fact {
    (label.to_string(), value.to_string())
}

/// Lists a source's steps with what each has done, and then the rows that they have dropped.
pub(crate) fn step_facts(prepared: &Preparation) -> Vec<Fact> {
    let mut facts = Vec::new();
    for (number, step) in (1..).zip(&prepared.steps) {
        facts.push(fact(format!("Step {number}"), step.sentence()));
    }
    facts.extend(
        prepared
            .dropped_rows
            .map(|rows| fact("Rows dropped", grouped(rows))),
    );
    facts.extend(
        prepared
            .dropped_sum
            .iter()
            .map(|sum| fact("Total of the dropped rows", sum)),
    );
    facts
}

/// What every task's summary can say.
pub(crate) trait Figures {
    /// Returns the result in one sentence.
    fn headline(&self) -> String;

    /// Returns what was read from each source.
    fn sources(&self) -> Vec<&SourceSummary>;

    /// Returns the one figure to follow from run to run.
    fn main_figure(&self) -> u64;

    /// Returns whether the task tests if its sources agree, and so can give an all-clear.
    fn tests_agreement(&self) -> bool {
        false
    }

    /// Returns the number of rows read from all sources.
    fn rows_read(&self) -> u64 {
        self.sources().iter().map(|source| source.rows).sum()
    }

    /// Returns what may make the result incomplete, source by source, accepted or not.
    fn concerns(&self) -> Vec<&Concern> {
        self.sources()
            .into_iter()
            .flat_map(|source| &source.concerns)
            .collect()
    }

    /// Returns the sentences that follow those about the sources.
    fn remarks(&self) -> Vec<String> {
        Vec::new()
    }

    /// Returns whether the remarks hold something that the user must not miss.
    #[cfg(feature = "gui")]
    fn has_warnings(&self) -> bool {
        false
    }

    /// Returns the facts of a cover's first section, "Result".
    fn result_facts(&self) -> Vec<Fact> {
        Vec::new()
    }

    /// Returns the sections that stand between "Result" and the sources.
    fn result_sections(&self) -> Vec<Section> {
        Vec::new()
    }

    /// Returns what a reader needs to know about the columns that a report adds.
    fn legend(&self) -> Vec<Fact> {
        Vec::new()
    }
}

impl Summary<'_> {
    /// Returns the result in one sentence.
    pub fn headline(&self) -> String {
        self.figures().headline()
    }

    /// Returns what was read from each source.
    pub fn sources(&self) -> Vec<&SourceSummary> {
        self.figures().sources()
    }

    /// Returns what may make the result incomplete, and has not been accepted.
    pub fn concerns(&self) -> Vec<&Concern> {
        let mut concerns = self.figures().concerns();
        concerns.retain(|concern| !concern.is_accepted);
        concerns
    }

    /// Returns the concerns that the job accepts, which are only notes.
    pub fn accepted_concerns(&self) -> Vec<&Concern> {
        let mut concerns = self.figures().concerns();
        concerns.retain(|concern| concern.is_accepted);
        concerns
    }

    /// Returns whether a concern keeps a comparison or a match from an all-clear.
    pub(crate) fn is_in_doubt(&self) -> bool {
        self.figures().tests_agreement() && !self.concerns().is_empty()
    }

    /// Returns the sentences that go below the headline. Concerns are not among them.
    pub fn details(&self) -> Vec<String> {
        let mut details = Vec::new();
        for source in self.sources() {
            details.push(source.sentence());
        }
        for source in self.sources() {
            details.extend(source.prepared.remarks(&source.name));
        }
        details.extend(self.figures().remarks());
        details
    }

    /// Returns whether the details hold something that the user must not miss.
    #[cfg(feature = "gui")]
    pub(crate) fn has_warnings(&self) -> bool {
        self.figures().has_warnings()
    }

    /// Returns the number of rows read from all sources.
    pub fn rows(&self) -> u64 {
        self.figures().rows_read()
    }

    /// Returns the one figure to follow from run to run: keys that differ, entries to delete, IDs
    /// packed, restated rows, or open items and amount breaks.
    pub fn differences(&self) -> u64 {
        self.figures().main_figure()
    }

    /// Returns whether a comparison or a match has earned no all-clear: it found something beyond
    /// tolerance, or a concern stands. The commands then exit with 1.
    pub fn has_differences(&self) -> bool {
        self.is_in_doubt() || (self.figures().tests_agreement() && self.differences() > 0)
    }
}
