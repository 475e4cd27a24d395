//! What a match gives a job: its rows, its sentences and the facts for a report's cover.

use super::report_rows::MatchRows;
use super::{MatchSummary, Matching};
use crate::engine::{Classes, View};
use crate::error::Result;
use crate::report::{Cover, Destination, Format, Papers, Report};
use crate::table::SourceSummary;
use crate::task::{Export, Extras, Fact, Figures, Findings, Summary, fact};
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
        _: Format,
        extras: &'a Extras,
    ) -> Option<Box<dyn Report + 'a>> {
        Some(Box::new(MatchRows::new(self, &extras.decisions)))
    }

    fn papers(&self, export: &Export, view: &View, cover: &Cover) -> Result<Option<Papers<'_>>> {
        self.lay_out(export, view, &cover.signatures).map(Some)
    }

    fn write_journal(&self, export: &Export, destination: &mut Destination) -> Result<()> {
        self.write_entries(export, destination)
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

    fn legend(&self) -> Vec<Fact> {
        let words = "A workbook's hidden sheet Rows has every row with all its columns. Next \
                     month's match carries what is outstanding from there.";
        vec![fact("All columns", words)]
    }

    fn result_facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        for (status, rows) in &self.rows {
            facts.push(fact(status.label(), counted(*rows, "row")));
        }
        for note in [
            self.warnings(),
            self.carry_sentences(),
            self.column_sentences(),
        ]
        .concat()
        {
            facts.push(fact("Note", note));
        }
        facts
    }
}
