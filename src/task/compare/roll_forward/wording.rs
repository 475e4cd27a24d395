//! What a roll-forward's summary, workbook and page say.

use super::RollForwardTotals;
use crate::error::Result;
use crate::table::SourceSummary;
use crate::task::compare::{CompareSummary, Comparison};
use crate::task::{Fact, fact};
use crate::value::Totals;
use crate::value::words::{counted, grouped};

impl RollForwardTotals {
    /// Returns the sentences that lead from the opening balances to the difference.
    pub(in crate::task::compare) fn sentences(&self, difference: &Totals) -> String {
        format!(
            "Opening {} plus movements {} gives {}. Closing is {}, a difference of {difference}.",
            self.opening, self.movements, self.expected, self.closing
        )
    }

    /// Returns the same as the first lines of a proof.
    pub(in crate::task::compare) fn facts(&self, sources: &[SourceSummary]) -> Vec<Fact> {
        let last = sources.len() - 1;
        let opening = format!("Opening balances in {}", sources[0].name);
        let mut facts = vec![fact(opening, &self.opening)];
        for source in &sources[1..last] {
            let total = source.sum.clone().unwrap_or_default();
            facts.push(fact(
                format!("Plus the movements in {}", source.name),
                total,
            ));
        }
        facts.push(fact("Expected closing balances", &self.expected));
        let closing = format!("Less the closing balances in {}", sources[last].name);
        facts.push(fact(closing, &self.closing));
        facts
    }
}

impl CompareSummary {
    /// Returns the headline of a roll-forward in which no key differs only within tolerance.
    pub(in crate::task::compare) fn roll_forward_headline(&self, by_amount: &str) -> String {
        let all = counted(self.keys.total(), &self.noun());
        match self.keys.differing() {
            0 => format!("Opening plus movements gives closing in {all}"),
            1 => format!("1 of {all} does not roll forward{by_amount}"),
            keys => format!("{} of {all} do not roll forward{by_amount}", grouped(keys)),
        }
    }

    /// Adds a note on a file of movements whose signs alone make the difference of the totals.
    pub(in crate::task::compare) fn note_reversed_movements(&mut self) -> Result<()> {
        let Some(difference) = self.difference.as_ref().filter(|total| !total.is_zero()) else {
            return Ok(());
        };
        for source in &self.sources[1..self.sources.len() - 1] {
            let total = source.sum.clone().unwrap_or_default();
            if difference.minus(&total)?.minus(&total)?.is_zero() {
                self.notes.push(format!(
                    "The totals would agree if the signs of {} were flipped.",
                    source.name
                ));
            }
        }
        Ok(())
    }
}

impl Comparison {
    /// Returns what a reader needs to know about the columns of a roll-forward.
    pub(in crate::task::compare) fn roll_forward_legend(&self) -> Vec<Fact> {
        let noun = self.summary.noun();
        let expected = format!(
            "The opening balance plus the movements. Where a file lacks the {noun}, it counts as \
             zero."
        );
        let hint = "A movement that would explain the whole difference, with its line in its \
                    file. It is a lead to follow, and no proof.";
        vec![
            fact("Expected", expected),
            fact(
                "Difference",
                "The expected balance less the closing balance.",
            ),
            fact("Hint", hint),
        ]
    }
}
