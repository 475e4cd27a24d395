//! Tells which of a statement's entries are only its balance, as some banks write into OFX.

use super::entry::Entry;
use crate::error::Result;
use crate::value::vocabulary::{BALANCE, words_of};
use crate::value::{Amount, Label};

/// An entry that is named as a balance.
#[derive(Clone, Copy)]
pub struct Candidate {
    /// Its row's number.
    pub row: u64,
    pub line: u64,
    pub amount: Amount,
    /// The sum of the movements above it.
    sum_above: Amount,
    /// It is no label, and only starts as one, as `Balance transfer` does.
    pub is_unlikely: bool,
}

#[derive(Default)]
pub struct BalanceEntries {
    candidates: Vec<Candidate>,
    /// The sum of the other entries.
    sum: Amount,
}

/// Returns whether all that an entry says is the label of a balance.
pub fn has_balance_label(entry: &Entry) -> bool {
    let is_label = |text: &str| {
        matches!(
            Label::of(text.as_bytes()),
            Some(Label::OpeningBalance | Label::ClosingBalance | Label::PossibleBalance)
        )
    };
    is_label(&entry.description) || is_label(&entry.counterparty)
}

impl BalanceEntries {
    pub fn count(&self) -> usize {
        self.candidates.len()
    }

    /// Takes the next booked entry, and returns whether it may be a balance.
    pub fn add(&mut self, entry: &Entry, row: u64) -> Result<bool> {
        let candidate = Candidate {
            row,
            line: entry.line,
            amount: entry.amount,
            sum_above: self.sum,
            is_unlikely: !has_balance_label(entry),
        };
        if candidate.is_unlikely && !self.is_running_balance(entry, candidate)? {
            self.sum = self.sum.plus(entry.amount)?;
            return Ok(false);
        }
        self.candidates.push(candidate);
        Ok(true)
    }

    fn is_running_balance(&self, entry: &Entry, candidate: Candidate) -> Result<bool> {
        let Some(first) = self.candidates.first() else {
            return Ok(false);
        };
        Ok(
            first.amount.minus(first.sum_above)? == candidate.amount.minus(candidate.sum_above)?
                && words_of(&entry.description)
                    .first()
                    .is_some_and(|word| BALANCE.has(word)),
        )
    }

    /// Returns each candidate, and whether the entries lead from it to another or to the `closing`
    /// balance.
    pub fn judged(self, closing: Option<Amount>) -> Result<Vec<(Candidate, bool)>> {
        let count = |proofs: &[bool]| proofs.iter().filter(|is_proven| **is_proven).count();
        let mut proofs = self.proofs(closing, false)?;
        let newest_first = self.proofs(closing, true)?;
        if count(&newest_first) > count(&proofs) {
            proofs = newest_first;
        }
        Ok(self.candidates.into_iter().zip(proofs).collect())
    }

    /// Balances that agree all imply the same opening balance.
    fn proofs(&self, closing: Option<Amount>, is_newest_first: bool) -> Result<Vec<bool>> {
        let mut openings = Vec::new();
        for candidate in &self.candidates {
            let sum_before = if is_newest_first {
                self.sum.minus(candidate.sum_above)?
            } else {
                candidate.sum_above
            };
            openings.push(candidate.amount.minus(sum_before)?);
        }
        let mut proven = closing.map(|closing| closing.minus(self.sum)).transpose()?;
        if !proven.is_some_and(|opening| openings.contains(&opening)) {
            // Two equal payments in a row would agree too, so movements must lie between the two.
            let mut pairs = self.candidates.iter().zip(&openings);
            proven = pairs.next().and_then(|(first, opening)| {
                pairs
                    .any(|(other, implied)| {
                        implied == opening && other.sum_above != first.sum_above
                    })
                    .then_some(*opening)
            });
        }
        Ok(openings
            .iter()
            .map(|opening| Some(*opening) == proven)
            .collect())
    }
}
