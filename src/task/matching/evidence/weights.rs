//! The weight of one pair of rows, and what may stand against its being firm.

use super::history::PairHistory;
use super::taught::{CHANCE_OF_TAUGHT_DELAY, Teaching};
use super::{Commonness, Evidence, LEAST_SURE_DELAY, Profile};
use crate::task::matching::Pass;
use crate::task::matching::names::{Agreement, Likeness};
use crate::task::matching::side::{ItemSide, PerSide};
use crate::task::matching::trail::Claim;

/// What a recurring reference in both rows counts for.
const RATIO_OF_REFERENCE: f64 = 50.0;
/// What names count for that a person has matched, or has kept apart.
const RATIO_IF_ACCEPTED: f64 = 200.0;
const RATIO_IF_REJECTED: f64 = 0.01;
/// What it counts for that a reference points one of the rows elsewhere.
const RATIO_IF_REVERSED: f64 = 0.1;
const RATIO_IF_CLAIMED: f64 = 0.02;
/// Names "usually agree" if they fail to less often than this, and "always" below the second.
const USUAL_DISAGREEMENT: f64 = 0.2;
const RARE_DISAGREEMENT: f64 = 0.01;
/// A delay is usual if at least this share of payments has it.
pub const LEAST_USUAL_DELAY_CHANCE: f64 = 0.008;
/// An amount that is rare makes up for an unusual delay, up to this many days.
const MOST_DAYS_ON_RARE_AMOUNT: u32 = 14;
/// With fewer sure pairs than this, little is known about how names agree.
const LEAST_PAIRS_TO_KNOW_NAMES: usize = 20;

/// What ties two rows beyond their amount and their dates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tie {
    Nothing,
    /// Their names have gone together in other pairs of this run.
    Habit,
    /// A person has matched such names before.
    Lesson,
    Names,
    Reference,
}

impl Tie {
    /// Returns it as a part of a reason. Names are quoted instead.
    pub fn in_words(self) -> &'static str {
        match self {
            Tie::Nothing | Tie::Names => "",
            Tie::Habit => "names that go together",
            Tie::Lesson => "names that you have matched",
            Tie::Reference => "same reference",
        }
    }
}

/// Why a pair cannot be firm, however likely it is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Objection {
    /// Its names differ, where they usually agree.
    Names,
    /// Its names differ, and too little is known to say whether that matters. A batch may have a
    /// better claim to one of its rows.
    Early,
    Delay,
    /// The ledger has it so long after the bank that it may be the next payment.
    NextMonth,
    References,
    Rejected,
}

/// What the names of two rows say.
#[derive(Clone, Copy)]
pub struct NameWeight {
    pub ratio: f64,
    pub likeness: Likeness,
    pub tie: Tie,
    /// How often pairs like this one agree just so well, and how often no better.
    share: f64,
    rate: f64,
}

impl NameWeight {
    /// Returns whether the names differ where those of such rows usually agree.
    pub fn is_against(&self) -> bool {
        self.tie != Tie::Names && self.rate < USUAL_DISAGREEMENT
    }
}

#[derive(Clone, Copy)]
pub struct PairWeight {
    pub weight: f64,
    /// The part of it that comes from the texts and the amount.
    pub surprise: f64,
    pub tie: Tie,
    /// As [`Likeness::shared_words`].
    pub shared_words: u32,
    pub objection: Option<Objection>,
}

impl Evidence<'_> {
    pub fn knows_little(&self) -> bool {
        self.history.pairs() < LEAST_PAIRS_TO_KNOW_NAMES
    }

    /// Weighs the names alone. `rare_in` is as for [`Likeness::of`].
    pub fn weigh_names(&self, rows: PerSide<&Profile>, rare_in: Option<ItemSide>) -> NameWeight {
        let past = self.history.of_pair(rows);
        let teaching = self.background.taught.about(rows, None);
        self.weigh_names_by(rows, rare_in, &past, teaching)
    }

    fn weigh_names_by(
        &self,
        rows: PerSide<&Profile>,
        rare_in: Option<ItemSide>,
        past: &PairHistory,
        teaching: Teaching,
    ) -> NameWeight {
        let rarity = self.background.rarity;
        let likeness = Likeness::of(&rows.bank.name, &rows.ledger.name, rarity, rare_in);
        let habit = past.habit();
        let (share, rate) = match likeness.agreement {
            Some(agreement) => past.share_of_agreement(agreement),
            None => (1.0, 1.0),
        };
        let shared = f64::from(likeness.rarity).exp().max(habit.support);
        let mut weight = NameWeight {
            ratio: shared * share * habit.doubt,
            likeness,
            tie: Tie::Nothing,
            share,
            rate,
        };
        if likeness.agreement == Some(Agreement::Full) {
            weight.tie = Tie::Names;
        } else if habit.is_clear() {
            weight.tie = Tie::Habit;
        }
        if teaching.is_accepted && weight.tie != Tie::Names {
            weight.ratio = weight.ratio.max(RATIO_IF_ACCEPTED);
            weight.tie = Tie::Lesson;
            weight.rate = 1.0;
        }
        if teaching.is_rejected && weight.tie != Tie::Names {
            weight.ratio *= RATIO_IF_REJECTED;
            weight.tie = Tie::Nothing;
        }
        weight
    }

    /// Returns how much less likely two rows are to be a pair for their names and references.
    pub fn doubt_in_pair(&self, rows: PerSide<&Profile>) -> f64 {
        let names = self.weigh_names(rows, None);
        let mut doubt = if names.tie == Tie::Names {
            1.0
        } else {
            names.ratio.min(1.0)
        };
        if self.have_other_references(rows) {
            doubt *= self.history.of_pair(rows).mistyped_references().share;
        }
        doubt
    }

    /// Weighs two rows of one amount.
    pub fn weigh(&self, rows: PerSide<&Profile>, amount: Commonness) -> PairWeight {
        let PerSide { bank, ledger } = rows;
        let days = self.day_of(&bank.item) - self.day_of(&ledger.item);
        let past = self.history.of_pair(rows);
        let teaching = self.background.taught.about(rows, Some(days));
        let names = self.weigh_names_by(rows, None, &past, teaching);
        let mut delay_chance = self.with_days_option(past.chance_of_delay(days));
        if teaching.has_accepted_delay {
            delay_chance = delay_chance.max(CHANCE_OF_TAUGHT_DELAY);
        }

        let mut pair = PairWeight {
            weight: 0.0,
            surprise: names.ratio / amount.expected_pairs,
            tie: names.tie,
            shared_words: names.likeness.shared_words,
            objection: self.objection(&names, days, delay_chance, amount, &past),
        };
        let mut reference_ratio = 1.0;
        if self.shares_reference(rows) {
            pair.surprise = pair.surprise.max(1.0 / amount.expected_pairs) * RATIO_OF_REFERENCE;
            pair.tie = Tie::Reference;
            pair.objection = None;
        } else {
            let (ratio, is_objection) = self.weigh_references(rows, &names, amount, &past);
            reference_ratio = ratio;
            if is_objection {
                pair.objection = Some(Objection::References);
            }
        }
        if days < LEAST_SURE_DELAY
            && self.background.options.days.is_none()
            && !past.has_seen_delay(days)
            && !teaching.has_accepted_delay
        {
            pair.objection = Some(Objection::NextMonth);
        }
        let is_name_rejected = teaching.is_rejected && names.tie != Tie::Names;
        if is_name_rejected || teaching.has_rejected_delay {
            pair.objection = Some(Objection::Rejected);
        }
        let partner_odds = self.rates.odds(ItemSide::Bank, bank.context)
            * self.rates.odds(ItemSide::Ledger, ledger.context);
        pair.weight =
            pair.surprise * reference_ratio * partner_odds * delay_chance * self.rates.span_days;
        pair
    }

    fn shares_reference(&self, rows: PerSide<&Profile>) -> bool {
        let PerSide { bank, ledger } = rows;
        let link = bank.item.trail.link;
        // A number that has claimed neither row is just a part of their names.
        link != 0
            && bank.item.trail.claim.max(ledger.item.trail.claim) >= Claim::Break
            && link == ledger.item.trail.link
            && self.runs(Pass::Reference)
            && self
                .background
                .forms
                .shared_reference(&bank.item, &ledger.item)
                .is_some()
    }

    /// Returns whether two rows have references that would be the same if they were one payment.
    fn have_other_references(&self, rows: PerSide<&Profile>) -> bool {
        let [bank, ledger] = [&rows.bank.item, &rows.ledger.item];
        let are_known = rows.bank.has_known_reference && rows.ledger.has_known_reference;
        (are_known || self.background.forms.are_of_one_series(bank, ledger))
            && !rows.bank.shares_key_with(rows.ledger)
    }

    /// Returns what references count for that two rows do not share, and whether they object.
    fn weigh_references(
        &self,
        rows: PerSide<&Profile>,
        names: &NameWeight,
        amount: Commonness,
        past: &PairHistory,
    ) -> (f64, bool) {
        let PerSide { bank, ledger } = rows;
        if !self.runs(Pass::Reference) {
            return (1.0, false);
        }
        let is_slip = !amount.is_common && names.tie == Tie::Names;
        let claim = bank.item.trail.claim.max(ledger.item.trail.claim);

        if claim == Claim::Partner {
            (RATIO_IF_CLAIMED, !is_slip)
        } else if claim == Claim::Break || self.have_other_references(rows) {
            let slips = past.mistyped_references();
            let is_explained = slips.have_been_seen || (is_slip && claim == Claim::Break);
            (slips.share, amount.is_common || !is_explained)
        } else if claim == Claim::Reversal {
            (RATIO_IF_REVERSED, false)
        } else {
            (1.0, false)
        }
    }

    fn objection(
        &self,
        names: &NameWeight,
        days: i32,
        delay_chance: f64,
        amount: Commonness,
        past: &PairHistory,
    ) -> Option<Objection> {
        if names.tie == Tie::Names {
            return None;
        }
        let knows_little = self.knows_little();
        let is_half_a_name = names.likeness.agreement == Some(Agreement::Partial)
            && names.share < USUAL_DISAGREEMENT
            && amount.is_common;
        if knows_little
            && names.tie == Tie::Nothing
            && (names.likeness.both_name_others || is_half_a_name)
        {
            return Some(Objection::Names);
        }
        let never_differ = names.rate < RARE_DISAGREEMENT || past.have_names_always_agreed();
        if names.is_against() && (amount.is_common || never_differ) {
            return Some(Objection::Names);
        }
        let is_usual_delay = delay_chance >= LEAST_USUAL_DELAY_CHANCE
            || self.background.options.days.is_some()
            || past.has_seen_delay(days)
            || (!amount.is_common && days.unsigned_abs() <= MOST_DAYS_ON_RARE_AMOUNT);
        if !is_usual_delay {
            return Some(Objection::Delay);
        }
        (knows_little && names.tie == Tie::Nothing).then_some(Objection::Early)
    }
}
