//! What a match gives a job: its rows, its sentences and the facts for a report's cover.

use super::report_rows::MatchRows;
use super::{MatchSummary, Matching};
use crate::engine::{Classes, View};
use crate::report::{Format, Report, Section};
use crate::table::SourceSummary;
use crate::task::{Extras, Fact, Figures, Findings, Summary, fact};
use crate::value::words::counted;

impl Findings for Matching {
    fn summary(&self) -> Summary<'_> {
        Summary::Match(&self.summary)
    }

    fn whole(&self) -> Option<View> {
        Some(self.view(Classes::ALL))
    }

    fn report<'a>(
        &'a self,
        _: &View,
        format: Format,
        extras: &'a Extras,
    ) -> Option<Box<dyn Report + 'a>> {
        Some(Box::new(MatchRows::new(self, &extras.decisions, format)))
    }
}

impl Figures for MatchSummary {
    fn headline(&self) -> String {
        MatchSummary::headline(self)
    }

    fn sources(&self) -> Vec<&SourceSummary> {
        self.sources.iter().map(|side| &side.read).collect()
    }

    fn main_figure(&self) -> u64 {
        self.differences()
    }

    fn tests_agreement(&self) -> bool {
        true
    }

    fn remarks(&self) -> Vec<String> {
        let mut remarks = self.column_sentences();
        remarks.extend(self.carry_sentences());
        remarks.extend(self.proof_sentences());
        remarks.extend(self.warnings());
        remarks
    }

    fn result_facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        for (status, rows) in &self.rows {
            facts.push(fact(status.label(), counted(*rows, "row")));
        }
        for note in self.warnings().into_iter().chain(self.column_sentences()) {
            facts.push(fact("Note", note));
        }
        facts
    }

    fn result_sections(&self) -> Vec<Section> {
        let facts = vec![fact("Proof", self.proof())];
        let mut sections = vec![Section {
            title: "Proof".into(),
            facts,
        }];
        let mut ages = Vec::new();
        for band in &self.ages {
            let items = counted(band.rows, "item");
            let gross = band.gross.brief();
            ages.push(fact(band.age, format!("{items}, {gross} gross")));
        }
        sections.push(Section {
            title: "Open items by age".into(),
            facts: ages,
        });
        sections
    }
}
