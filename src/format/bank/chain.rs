//! Joins the statements of one account by their balances, within a file or over several.

use crate::value::{Amount, Currency};

/// An account with more runs than this has a concern whatever the others are.
const MOST_RUNS: usize = 64;

/// Statements of which each opens with the balance that the one before has closed with.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Run {
    pub opening: Amount,
    pub closing: Amount,
    /// The part in which it starts, from 0, and its line there.
    pub part: usize,
    pub line: u64,
}

/// The runs of one account. It has just one if no statement is missing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Chain {
    runs: Vec<Run>,
    /// The number of rows in statements without a closing balance, which no run covers.
    pub(super) loose_entries: u64,
}

impl Chain {
    /// Files have their statements oldest first or newest first, so a run grows at both ends.
    pub(super) fn add(&mut self, mut run: Run) {
        let runs = &mut self.runs;
        if let Some(position) = runs
            .iter()
            .rposition(|before| before.closing == run.opening)
        {
            run = Run {
                closing: run.closing,
                ..runs.remove(position)
            };
        }
        if let Some(position) = runs.iter().rposition(|after| after.opening == run.closing) {
            run.closing = runs.remove(position).closing;
        }
        runs.truncate(MOST_RUNS - 1);
        runs.push(run);
    }

    /// Adds what a further part has of the same account.
    pub(super) fn add_part(&mut self, other: &Chain, part: usize) {
        for run in &other.runs {
            self.add(Run { part, ..*run });
        }
        self.loose_entries += other.loose_entries;
    }

    /// Returns the one run that covers all rows, if there is one.
    pub(super) fn whole(&self) -> Option<Run> {
        match self.runs[..] {
            [only] if self.loose_entries == 0 => Some(only),
            _ => None,
        }
    }

    /// Returns the runs before and after each gap.
    pub fn gaps(&self) -> Vec<(Run, Run)> {
        let mut runs = self.runs.clone();
        runs.sort_by_key(|run| (run.part, run.line));
        runs.windows(2).map(|pair| (pair[0], pair[1])).collect()
    }
}

/// Puts a gap into words.
pub fn gap_message(before: Run, after: Run, currency: Currency) -> String {
    format!(
        "The statement at line {} starts from {}, but the one before it ends with {}. \
         A statement is missing, or is there twice.",
        after.line,
        currency.with_decimals(after.opening).grouped(),
        currency.with_decimals(before.closing).grouped()
    )
}
