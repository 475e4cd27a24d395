//! What a comparison gives a job: its rows, its sentences and the facts for a report's cover.

use super::readable_rows::ReadableRows;
use super::report_rows::CompareRows;
use super::roll_forward::AccountRows;
use super::{CompareSummary, Comparison};
use crate::engine::View;
use crate::error::Result;
use crate::report::{Entries, Format, List, Report, Section};
use crate::table::SourceSummary;
use crate::task::{Extras, Fact, Figures, Findings, Summary, fact};
use crate::value::words::grouped;
use crate::workers::WorkerPool;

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
        format: Format,
        extras: &'a Extras,
    ) -> Option<Box<dyn Report + 'a>> {
        if self.options.rolls_forward() {
            return Some(Box::new(AccountRows::new(
                self,
                view,
                format,
                &extras.notes,
            )));
        }
        if format.is_for_review() {
            return Some(Box::new(ReadableRows::new(self, view, &extras.notes)));
        }
        Some(Box::new(CompareRows::new(self, view, &extras.notes)))
    }

    fn legend(&self) -> Vec<Fact> {
        Comparison::legend(self)
    }

    fn review_facts(&self, extras: &Extras, pool: &WorkerPool) -> Result<Vec<Fact>> {
        if extras.notes.is_empty() {
            return Ok(Vec::new());
        }
        let progress = extras.notes.progress(self, pool)?;
        Ok(vec![
            fact("Reviewed", grouped(progress.reviewed)),
            fact("Not reviewed", grouped(progress.keys - progress.reviewed)),
        ])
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
        self.cover_facts()
    }

    fn result_sections(&self) -> Vec<Section> {
        vec![Section {
            title: "Proof".to_owned(),
            facts: self.proof_facts(),
        }]
    }
}
