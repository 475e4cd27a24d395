//! A *proposal* says that one row, the *whole*, goes with some rows of the other side, its *parts*.

use std::ops::Range;
use std::rc::Rc;

use super::series::Way;
use super::sum_search::MOST_PARTS;
use super::window::Window;
use crate::error::Result;
use crate::task::matching::Pass;
use crate::task::matching::item::REFERENCE_TEXT;
use crate::task::matching::reason::{Gap, Reason};
use crate::task::matching::same_amount::{MARGIN, Verdict};
use crate::value::words::counted;

/// A sum is firm if it is this many times likelier to be meant than to add up by chance.
pub const FIRM_ODDS: f64 = 30.0;

/// A batch that reaches the other side later than this needs more to be firm.
const MOST_DAYS_IF_PROMPT: i32 = 10;

/// How a proposal was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Basis {
    Batch(Way),
    /// Some rows of one party add up to it.
    Subset,
    BatchLessFee(Way),
    /// One row has nearly its amount.
    Near,
    SwappedDigits,
    WrongSign,
}

/// The positions of some rows, in order of day.
#[derive(Clone)]
pub struct Parts {
    all: Rc<[usize]>,
    range: Range<usize>,
}

impl Parts {
    pub fn within(all: Rc<[usize]>, range: Range<usize>) -> Parts {
        Parts { all, range }
    }

    pub fn new(rows: &[usize]) -> Parts {
        Parts::within(rows.into(), 0..rows.len())
    }

    pub fn rows(&self) -> &[usize] {
        &self.all[self.range.clone()]
    }
}

/// By how much the bank's amount is less favourable than the ledger's.
#[derive(Clone, Copy)]
pub struct Shortfall {
    /// As a share of the ledger's.
    pub rate: f64,
    /// How far rounding may have moved that.
    pub rounding: f64,
    /// How many times likelier such a rate is for a fee than by chance, until others have it too.
    pub ratio: f64,
}

#[derive(Clone)]
pub struct Proposal {
    pub basis: Basis,
    pub whole: usize,
    pub parts: Parts,
    /// Stands for the rows that the parts were chosen from.
    pub series: u64,
    /// The parts are all of the whole's party.
    pub is_related: bool,
    /// Its series has several rows on most days.
    pub is_of_till: bool,
    /// How many days after the ledger the bank has it.
    pub delay: i32,
    /// The share of such payments with that delay, if more is known of it than of all payments.
    pub delay_chance: Option<f64>,
    /// How much likelier the amounts agree so if it is meant than by chance.
    pub fit: f64,
    /// How many other parts were tried for the whole: on this basis, and from this series.
    pub tries_per_day: f64,
    pub tries_per_day_in_series: f64,
    pub shortfall: Option<Shortfall>,
    /// How many times likelier it is than that its rows have no partners.
    pub odds: f64,
    /// Other rows of the whole's party go with the same series.
    pub is_habit: bool,
}

impl Proposal {
    /// Returns whether it is a day on which a till had one sale. That counts only as part of a
    /// habit, since two rows are otherwise judged by their names.
    pub fn is_batch_of_one(&self) -> bool {
        matches!(self.basis, Basis::Batch(_) | Basis::BatchLessFee(_))
            && self.parts.rows().len() == 1
    }

    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.parts.rows().iter().copied().chain([self.whole])
    }
}

impl Window<'_, '_> {
    pub fn is_still_open(&self, proposal: &Proposal) -> bool {
        proposal.rows().all(|row| !self.is_taken[row])
    }

    /// Scores proposals, takes those that are firm, and returns the others that are still open.
    pub fn take_firm(&mut self, mut proposals: Vec<Proposal>) -> Result<Vec<Proposal>> {
        self.score(&mut proposals);
        for proposal in &proposals {
            let is_of_party = matches!(proposal.basis, Basis::Subset | Basis::Batch(Way::Party));
            if is_of_party && proposal.is_habit && proposal.odds >= MARGIN {
                self.parties
                    .relate(proposal.whole, proposal.parts.rows()[0]);
            }
        }
        // Each match that is taken removes the rivals that needed one of its rows.
        loop {
            self.pool.check()?;
            let rival_odds = self.rival_odds(&proposals);
            let count = proposals.len();
            for (proposal, rival_odds) in proposals.iter().zip(rival_odds) {
                let is_firm = proposal.odds >= FIRM_ODDS.max(MARGIN * rival_odds);
                if is_firm && self.is_still_open(proposal) && self.has_grounds(proposal) {
                    self.take(&self.verdict_of(proposal)?)?;
                }
            }
            proposals.retain(|proposal| self.is_still_open(proposal));
            if proposals.len() + count / 50 >= count {
                return Ok(proposals);
            }
        }
    }

    /// Returns whether there is more to a sum than that a few rows happen to add up.
    fn has_grounds(&self, proposal: &Proposal) -> bool {
        let parts = proposal.parts.rows();
        let reference_of = |row: &usize| self.items[*row].reference();
        let share_reference = !reference_of(&parts[0]).is_empty()
            && parts
                .iter()
                .all(|row| reference_of(row) == reference_of(&parts[0]));
        let is_one_day = self.rows[parts[0]].day == self.rows[parts[parts.len() - 1]].day;
        let is_choice = proposal.basis == Basis::Subset
            || (!is_one_day && parts.len() <= MOST_PARTS && !proposal.is_of_till);
        if is_choice && self.rival_part(proposal).is_some() {
            return false;
        }
        // The rows of its own party come first, unless it has gone with these again and again.
        let has_own_party = !self.parties.all[self.parties.of_row[proposal.whole]]
            .related
            .is_empty();
        if has_own_party
            && !proposal.is_related
            && !proposal.is_habit
            && proposal.basis != Basis::Subset
            && parts.len() <= MOST_PARTS
        {
            return false;
        }
        let is_overwhelming = proposal.odds >= FIRM_ODDS * FIRM_ODDS;
        let is_prompt = proposal.delay.abs() <= MOST_DAYS_IF_PROMPT;
        let is_plausible = proposal.is_related
            || share_reference
            || (proposal.basis != Basis::Subset && parts.len() > 2);
        proposal.is_habit
            || (is_plausible && is_prompt)
            || (is_overwhelming && proposal.basis != Basis::Subset)
    }

    /// Returns for each proposal the odds of the others that need its most wanted row.
    pub fn rival_odds(&self, proposals: &[Proposal]) -> Vec<f64> {
        let mut odds_on_row = vec![0.0; self.rows.len()];
        for proposal in proposals {
            for row in proposal.rows() {
                odds_on_row[row] += proposal.odds;
            }
        }
        let of_rivals = |proposal: &Proposal| {
            let on_rows = proposal.rows().map(|row| odds_on_row[row] - proposal.odds);
            on_rows.fold(0.0, f64::max)
        };
        proposals.iter().map(of_rivals).collect()
    }

    pub fn verdict_of(&self, proposal: &Proposal) -> Result<Verdict> {
        let parts = proposal.parts.rows();
        let rows: Vec<usize> = proposal.rows().collect();
        let side = self.rows[parts[0]].side;
        let count = counted(parts.len() as u64, &format!("{} row", side.name()));
        let is_one_day = self.rows[parts[0]].day == self.rows[parts[parts.len() - 1]].day;
        let batch = |way: Way| match way {
            Way::Text(REFERENCE_TEXT) => format!("{count} with one reference"),
            _ if is_one_day => format!("{count} of one day"),
            _ => format!("{count} of a run of days"),
        };
        let cause = || Gap::of(&self.items_at(&rows)).map(|gap| gap.cause());
        let (pass, reason) = match proposal.basis {
            Basis::Batch(_) if parts.len() == 1 => (
                Pass::Sum,
                Reason::new("same amount").and("the only row of its day"),
            ),
            Basis::Batch(way) => (Pass::Sum, Reason::new(batch(way)).and("same total")),
            Basis::Subset => (Pass::Sum, Reason::new(format!("{count} add up"))),
            Basis::BatchLessFee(way) => (Pass::Close, Reason::new(batch(way)).and(&cause()?)),
            Basis::Near | Basis::SwappedDigits | Basis::WrongSign => {
                (Pass::Close, Reason::new(cause()?))
            }
        };
        let tie = match proposal.is_related {
            true => self.parties.tie_in_words(proposal.whole, parts[0]),
            false => String::new(),
        };
        Ok(Verdict {
            rows,
            pass,
            reason: reason.and(&tie).and_delay(proposal.delay),
            chance: proposal.odds / (1.0 + proposal.odds),
        })
    }
}
