//! What the cover of a comparison's workbook or page says about the result and its rows.

use super::layout::Layout;
use super::{CompareSummary, Comparison, Status};
use crate::task::{Fact, fact};
use crate::value::words::grouped;

impl CompareSummary {
    /// Returns the number of keys with each status, and what to know about them.
    pub(super) fn cover_facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        for status in Status::ALL {
            if self.can_have(status) {
                facts.push(fact(self.label(status), grouped(self.keys.get(status))));
            }
        }
        let all = format!("All {}s", self.noun());
        facts.push(fact(all, grouped(self.keys.total())));
        for note in self.equal_by_value_sentence().iter().chain(&self.notes) {
            facts.push(fact("Note", note));
        }
        facts
    }

    fn control_total_facts(&self) -> Vec<Fact> {
        if let Some(totals) = &self.roll_forward {
            return totals.facts(&self.sources);
        }
        let mut facts = Vec::new();
        for (source, words) in self.sources.iter().zip(["Total in", "Less the total in"]) {
            let total = source.sum.clone().unwrap_or_default();
            facts.push(fact(format!("{words} {}", source.name), total));
        }
        facts
    }

    /// Returns the figures that tie the reported rows to the control totals.
    pub(super) fn proof_facts(&self) -> Vec<Fact> {
        let (Some(difference), Some(unexplained)) = (&self.difference, &self.unexplained) else {
            return Vec::new();
        };
        let mut facts = self.control_total_facts();
        facts.push(fact("Difference", difference));
        if let Ok(explained) = difference.minus(unexplained) {
            facts.push(fact("Explained by the rows that differ", explained));
        }
        facts.push(fact("Unexplained", unexplained));
        for source in &self.sources {
            if let Some(dropped) = source.prepared.dropped_clause() {
                facts.push(fact(
                    format!("Not in the total of {}", source.name),
                    dropped,
                ));
            }
        }
        facts
    }
}

impl Comparison {
    /// Returns what a reader needs to know about the columns of the rows.
    pub(super) fn legend(&self) -> Vec<Fact> {
        if self.options.rolls_forward() {
            return self.roll_forward_legend();
        }
        let layout = Layout::of(self, false);
        let noun = self.summary.noun();
        let mut facts = Vec::new();
        if layout.is_side_by_side {
            let columns = "A column that differs anywhere is shown once for each file, with its \
                           changed cells coloured and in bold. A column in which the files agree \
                           is shown once.";
            facts.push(fact("Columns", columns));
        } else {
            let rows = format!("Each {noun} has its rows listed file by file.");
            facts.push(fact("Rows", rows));
        }
        if self.has_repeated_keys() && !self.options.group && !self.options.by_total {
            let meaning = format!(
                "Another file has the same {noun}, but no partner for this row. The {noun} counts \
                 as changed, once, however many of its rows are listed."
            );
            facts.push(fact("Extra row", meaning));
        }
        if layout.has_key_totals {
            let mut meaning = format!("They stand on the first line of each {noun}.");
            if !self.reports_equal_keys && !self.options.group {
                meaning += " They include the rows that all files share, which are not listed.";
            }
            facts.push(fact("Totals", meaning));
        }
        let lines = "A line number says where the row stands in its file, counting from the top.";
        facts.push(fact("Line", lines));
        facts
    }
}
