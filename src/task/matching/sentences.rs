//! A match's figures in words.

use super::columns::ColumnRole;
use super::side::ItemSide;
use super::{MatchStatus, MatchSummary};
use crate::table::standing_clause;
use crate::task::Figures;
use crate::value::Currency;
use crate::value::words::{counted, grouped, listed};

/// Each front end adds its own way to flip them.
pub(crate) const FLIPPED_SIGNS_WARNING: &str =
    "The files agree far better with one side's signs flipped.";

/// The JSON lists all lost decisions.
const MOST_LOST_LISTED: usize = 20;

impl MatchSummary {
    /// Returns the result in one sentence.
    pub fn headline(&self) -> String {
        let all_rows: u64 = self.rows.values().sum();
        if self.differences() == 0 {
            let rows = counted(all_rows, "row");
            return match standing_clause(&self.concerns()) {
                Some(concerns) => format!("What was read is matched ({rows}), but {concerns}"),
                None => format!("Everything is matched: {rows}"),
            };
        }
        let mut left = Vec::new();
        for (count, noun) in [
            (self.rows[&MatchStatus::Open], "open item"),
            (self.suggestions, "suggestion"),
            (self.amount_breaks, "amount break"),
        ] {
            if count > 0 {
                left.push(counted(count, noun));
            }
        }
        let matched_rows = all_rows - self.open_rows() - self.rows[&MatchStatus::AmountBreak];
        format!(
            "{} of {} are matched; {} left",
            grouped(matched_rows),
            counted(all_rows, "row"),
            listed(&left)
        )
    }

    /// Returns the proof in one line.
    pub fn proof(&self) -> String {
        self.proof_sentences().join(" ")
    }

    pub(super) fn proof_sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for proof in &self.proofs {
            for sentence in proof.sentences() {
                if self.proofs.len() > 1 && proof.currency != Currency::UNSTATED {
                    sentences.push(format!("{}: {sentence}", proof.currency));
                } else {
                    sentences.push(sentence);
                }
            }
        }
        sentences
    }

    /// Returns a sentence for each side that has anything from an earlier match.
    pub(crate) fn carry_sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for side in ItemSide::BOTH {
            let figures = self.side(side);
            if figures.carried_rows > 0 {
                let items = counted(figures.carried_rows, &format!("{} item", side.name()));
                sentences.push(format!("Carried: {items}, total {}.", figures.carried_sum));
            }
            if figures.repeated_rows > 0 {
                let rows = counted(figures.repeated_rows, "row");
                let file = &figures.read.name;
                sentences.push(format!("Not carried, since {file} repeats them: {rows}."));
            }
            if figures.reconciled_rows > 0 {
                let rows = counted(figures.reconciled_rows, "row");
                let (file, sum) = (&figures.read.name, &figures.reconciled_sum);
                sentences.push(format!(
                    "Set aside as already reconciled: {rows} of {file}, total {sum}."
                ));
            }
        }
        sentences
    }

    /// Returns a sentence for each source that says which columns were taken for what.
    pub(super) fn column_sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for side in &self.sources {
            let mut uses = Vec::new();
            for role in ColumnRole::ALL {
                if let Some(column) = side.columns.get(role.name()) {
                    uses.push(format!("{} from {column}", role.name()));
                }
            }
            let uses = uses.join(", the ");
            sentences.push(format!("{} gave the {uses}.", side.read.name));
        }
        sentences
    }

    /// Returns a sentence for each thing that may have spoilt the result.
    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.agrees_better_flipped {
            warnings.push(FLIPPED_SIGNS_WARNING.to_owned());
        }
        let lost = &self.lost_decisions;
        warnings.extend(
            lost.iter()
                .take(MOST_LOST_LISTED)
                .map(|lost| lost.sentence()),
        );
        if lost.len() > MOST_LOST_LISTED {
            let more = counted((lost.len() - MOST_LOST_LISTED) as u64, "more decision");
            warnings.push(format!("{more} could not be applied."));
        }
        if let (Some(end), Some(last)) = (self.as_of, self.last_date)
            && last > end
        {
            warnings.push(format!(
                "The period ends on {end}, but the rows go on to {last}. They all count."
            ));
        }
        warnings
    }
}
