//! Chooses the suggestions: the likeliest first, while most of them can be expected to be right.

use super::proposals::{Basis, FIRM_ODDS, Proposal};
use super::scores::keep_distinct;
use super::window::Window;
use crate::error::Result;
use crate::task::matching::item::bank_less_ledger;
use crate::task::matching::reason::MOST_RIVALS;
use crate::task::matching::results::MatchedBy;
use crate::task::matching::same_amount::{MARGIN, Verdict};
use crate::task::matching::{MatchStatus, Pass};

/// Nothing less likely is suggested.
const LEAST_CHANCE: f64 = 0.3;
/// The same for a row that a rule gives a category, which usually has no partner.
const LEAST_CHANCE_WITH_CATEGORY: f64 = 0.9;
/// The suggestions may be expected to have this many wrong ones, and this share of them all.
const FREE_ERRORS: f64 = 1.0;
const MOST_SHARE_OF_ERRORS: f64 = 0.1;

impl Window<'_, '_> {
    /// Adds the suggestions that have a row before `settled_rows`.
    pub fn suggest(
        &mut self,
        mut verdicts: Vec<Verdict>,
        mut proposals: Vec<Proposal>,
        settled_rows: usize,
    ) -> Result<()> {
        proposals.retain(|proposal| self.is_still_open(proposal));
        keep_distinct(&mut proposals);
        self.take_tolerated(&proposals)?;
        proposals.retain(|proposal| self.is_still_open(proposal));
        verdicts.extend(self.verdicts_with_rivals(&proposals)?);
        verdicts.retain(|verdict| {
            let has_category = |row: &usize| self.items[*row].trail.has_category;
            verdict.chance >= LEAST_CHANCE_WITH_CATEGORY || !verdict.rows.iter().any(has_category)
        });
        verdicts.sort_by(|a, b| b.chance.total_cmp(&a.chance));

        let mut errors_left = FREE_ERRORS;
        let mut is_wanted = self.is_taken.clone();
        for verdict in verdicts {
            if verdict.rows.iter().any(|&row| is_wanted[row]) {
                continue;
            }
            errors_left += MOST_SHARE_OF_ERRORS - (1.0 - verdict.chance);
            if verdict.chance < LEAST_CHANCE || errors_left < 0.0 {
                break;
            }
            let is_settled = verdict.rows.iter().any(|&row| row < settled_rows);
            for &row in &verdict.rows {
                is_wanted[row] = true;
                self.is_taken[row] = is_settled;
            }
            if is_settled {
                let items = self.items_at(&verdict.rows);
                let by = MatchedBy::Pass(verdict.pass);
                self.results
                    .add(MatchStatus::Suggested, by, &verdict.reason, &items)?;
            }
        }
        Ok(())
    }

    /// Takes the sure near amounts of one party that differ by no more than the user tolerates.
    fn take_tolerated(&mut self, proposals: &[Proposal]) -> Result<()> {
        let tolerance = self.evidence.background.options.tolerance;
        if tolerance.is_zero() {
            return Ok(());
        }
        for (proposal, rival_odds) in proposals.iter().zip(self.rival_odds(proposals)) {
            if !proposal.is_related || proposal.odds < FIRM_ODDS.max(MARGIN * rival_odds) {
                continue;
            }
            let verdict = self.verdict_of(proposal)?;
            let gap = bank_less_ledger(&self.items_at(&verdict.rows))?.abs();
            if verdict.pass == Pass::Close && gap <= tolerance && self.is_still_open(proposal) {
                self.take(&verdict)?;
            }
        }
        Ok(())
    }

    /// `proposals` have the likelier first.
    fn verdicts_with_rivals(&self, proposals: &[Proposal]) -> Result<Vec<Verdict>> {
        let mut on_row = vec![Vec::new(); self.rows.len()];
        for (position, proposal) in proposals.iter().enumerate() {
            for row in proposal.rows() {
                if on_row[row].len() <= MOST_RIVALS {
                    on_row[row].push(position);
                }
            }
        }
        let mut verdicts = Vec::new();
        for (position, rival_odds) in self.rival_odds(proposals).into_iter().enumerate() {
            let proposal = &proposals[position];
            // The search may have missed the set that has a part's twin in its place.
            let twin = Some(proposal)
                .filter(|one| one.basis == Basis::Subset)
                .and_then(|one| self.rival_part(one));
            let rival_odds = if twin.is_some() {
                rival_odds.max(proposal.odds)
            } else {
                rival_odds
            };
            let chance = proposal.odds / (1.0 + proposal.odds + rival_odds);
            if chance < LEAST_CHANCE {
                continue;
            }
            let mut verdict = Verdict {
                chance,
                ..self.verdict_of(proposal)?
            };
            let mut rivals: Vec<usize> = proposal
                .rows()
                .flat_map(|row| on_row[row].clone())
                .collect();
            rivals.sort_unstable();
            rivals.dedup();
            rivals.retain(|&rival| {
                rival != position && proposals[rival].odds * 50.0 >= proposal.odds
            });
            for rival in rivals
                .into_iter()
                .take(MOST_RIVALS)
                .map(|rival| &proposals[rival])
            {
                let rows = if rival.whole == proposal.whole {
                    rival.parts.rows()
                } else {
                    &[rival.whole]
                };
                verdict.reason.add_rival(&self.items_at(rows));
            }
            if let Some(twin) = twin
                && verdict.reason.rivals.is_empty()
            {
                verdict.reason.add_rival(&[self.items[twin]]);
            }
            verdicts.push(verdict);
        }
        Ok(verdicts)
    }
}
