//! What merged statements give a job: rows, sentences and the facts for a report's cover.

use super::report_rows::StatementRows;
use super::{Fate, Merged, StatementsSummary, archive};
use crate::engine::View;
use crate::error::Result;
use crate::reading::Source;
#[cfg(feature = "gui")]
use crate::reading::has_changed;
use crate::report::{Format, Report};
use crate::table::{Concern, SourceSummary};
use crate::task::{Extras, Fact, Figures, Findings, Summary, fact, step_facts};
use crate::value::words::listed;

/// Years of daily downloads would make a cover that nobody can read.
const MOST_PIECES_ON_COVER: usize = 500;

impl Findings for Merged {
    fn summary(&self) -> Summary<'_> {
        Summary::Statements(&self.summary)
    }

    fn whole(&self) -> Option<View> {
        if self.options.restated {
            Some(self.view(Fate::Restated))
        } else {
            Some(self.view(Fate::Kept))
        }
    }

    fn report<'a>(&'a self, _: &View, _: Format, _: &'a Extras) -> Option<Box<dyn Report + 'a>> {
        Some(Box::new(StatementRows::new(self)))
    }

    #[cfg(feature = "gui")]
    fn is_stale(&self, folder: &Source) -> bool {
        has_changed(&folder.path, &self.listing)
    }

    fn after_writing(&self, sources: &[Source]) -> Result<()> {
        if self.options.archive {
            archive(&sources[0].path, &self.summary.overshadowed)?;
        }
        Ok(())
    }
}

impl Figures for StatementsSummary {
    fn headline(&self) -> String {
        StatementsSummary::headline(self)
    }

    /// The folder's files are listed by account, not as sources.
    fn sources(&self) -> Vec<&SourceSummary> {
        Vec::new()
    }

    fn main_figure(&self) -> u64 {
        self.restated_rows
    }

    fn rows_read(&self) -> u64 {
        self.rows
    }

    fn concerns(&self) -> Vec<&Concern> {
        self.concerns.iter().collect()
    }

    /// Leaves out the remarks that are concerns too, since those are shown anyway.
    fn remarks(&self) -> Vec<String> {
        let mut remarks = StatementsSummary::remarks(self);
        for concern in &self.concerns {
            remarks.retain(|remark| *remark != concern.message);
        }
        remarks
    }

    fn result_facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        for account in &self.accounts {
            for piece in &account.pieces {
                let label = format!("{} {}", account.name, piece.period);
                facts.push(fact(label.trim(), listed(&piece.files)));
            }
        }
        facts.truncate(MOST_PIECES_ON_COVER);
        facts.extend(step_facts(&self.prepared));
        for remark in Figures::remarks(self) {
            facts.push(fact("Note", remark));
        }
        facts
    }
}
