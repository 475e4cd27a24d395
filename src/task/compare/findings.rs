//! What a comparison gives a job: its rows, its sentences and the facts for a report's cover.

use super::report_rows::CompareRows;
use super::{CompareSummary, Comparison, Status};
use crate::engine::View;
use crate::report::{Entries, Format, List, Report};
use crate::table::SourceSummary;
use crate::task::{Extras, Fact, Figures, Findings, Summary, fact};
use crate::value::words::{grouped, listed};

impl Findings for Comparison {
    fn summary(&self) -> Summary<'_> {
        Summary::Compare(&self.summary)
    }

    fn whole(&self) -> Option<View> {
        Some(self.reported_keys())
    }

    fn report<'a>(
        &'a self,
        view: &View,
        _: Format,
        extras: &'a Extras,
    ) -> Option<Box<dyn Report + 'a>> {
        Some(Box::new(CompareRows::new(self, view, &extras.notes)))
    }

    fn list(&self, view: &View, format: Format) -> Option<List<'_>> {
        match format {
            Format::List => Some(List {
                view: view.clone(),
                entries: Entries::OneKey(&self.schema),
            }),
            _ => None,
        }
    }
}

impl Figures for CompareSummary {
    fn headline(&self) -> String {
        CompareSummary::headline(self)
    }

    fn sources(&self) -> Vec<&SourceSummary> {
        self.sources.iter().collect()
    }

    fn main_figure(&self) -> u64 {
        self.keys.differing()
    }

    fn tests_agreement(&self) -> bool {
        true
    }

    fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if let Some(proof) = self.proof() {
            remarks.push(proof);
        }
        remarks.extend(self.equal_by_value_sentence());
        remarks.extend_from_slice(&self.notes);
        remarks
    }

    fn result_facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        for status in Status::ALL {
            facts.push(fact(self.label(status), grouped(self.keys.get(status))));
        }
        if let Some(proof) = self.proof() {
            facts.push(fact("Proof", proof));
        }
        for note in self.equal_by_value_sentence().iter().chain(&self.notes) {
            facts.push(fact("Note", note));
        }
        facts
    }

    fn legend(&self) -> Vec<Fact> {
        let mut names = Vec::new();
        for (number, source) in (1..).zip(&self.sources) {
            names.push(format!("{number} is {}", source.name));
        }
        let place = format!("Where the row stands: {}", listed(&names));
        let mut facts = vec![fact("source, line", place)];
        if !self.keys.are_only_grouped() {
            for status in [Status::OnlyLeft, Status::OnlyRight] {
                let label = self.label(status);
                let meaning = format!("{label}: the row has no partner, though its key may");
                facts.push(fact(status.as_str(), meaning));
            }
        }
        if self.difference.is_some() {
            let meaning = "The key's total in source 1 less that in source 2";
            facts.push(fact("key_difference", meaning));
        }
        facts
    }
}
