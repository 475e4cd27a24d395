//! Turns the expected pairs into firm matches and suggestions.

use super::{Contest, Edge, MARGIN};
use crate::error::Result;
use crate::task::matching::Pass;
use crate::task::matching::evidence::{Objection, Tie};
use crate::task::matching::names::spell_words;
use crate::task::matching::reason::{MOST_RIVALS, Reason};
use crate::task::matching::side::{ItemSide, PerSide};

/// A pair is firm from this chance on: it is then [`MARGIN`] times as likely as all else together.
pub(super) const FIRM_CHANCE: f32 = (MARGIN / (MARGIN + 1.0)) as f32;
/// An edge that is expected to have fewer pairs than this is no rival.
pub(super) const LEAST_PAIRS_OF_RIVAL: f32 = 0.03;

/// Rows that go together.
pub struct Verdict {
    /// Their positions among the items.
    pub rows: Vec<usize>,
    pub pass: Pass,
    pub reason: Reason,
    /// How likely it is to be right.
    pub chance: f64,
}

impl Contest<'_, '_> {
    /// Gives each firm match to `found`. `is_last` says that batches have had their turn.
    pub fn take_firm(
        &mut self,
        is_last: bool,
        found: &mut dyn FnMut(Verdict) -> Result<()>,
    ) -> Result<()> {
        for position in 0..self.edges.len() {
            let edge = &mut self.edges[position];
            if is_last && edge.objection == Some(Objection::Early) {
                edge.objection = None;
            }
            let edge = self.edges[position];
            let pairs = self
                .most_pairs(&edge)
                .min((edge.pairs + 1.0 - FIRM_CHANCE) as u32);
            if pairs == 0 || edge.objection.is_some() {
                continue;
            }
            // Which of a class's rows go must make no difference.
            let is_arbitrary = |side| {
                let class = self.class(side, &edge);
                !class.is_uniform && pairs < class.size()
            };
            if ItemSide::BOTH.into_iter().any(is_arbitrary) {
                continue;
            }
            self.take_pairs(position, pairs, found)?;
        }
        self.take_closed_clusters(found)
    }

    pub(super) fn most_pairs(&self, edge: &Edge) -> u32 {
        let left = |side| self.class(side, edge).left();
        left(ItemSide::Bank).min(left(ItemSide::Ledger))
    }

    /// Takes some pairs of an edge: one by one, or as one group if that would be arbitrary.
    pub(super) fn take_pairs(
        &mut self,
        position: usize,
        pairs: u32,
        found: &mut dyn FnMut(Verdict) -> Result<()>,
    ) -> Result<()> {
        let edge = self.edges[position];
        let has_uniform_end = ItemSide::BOTH
            .iter()
            .any(|&side| self.class(side, &edge).is_uniform);
        let at_once = if has_uniform_end { 1 } else { pairs };
        for _ in 0..pairs / at_once {
            found(self.take_verdict(position, at_once))?;
        }
        Ok(())
    }

    /// Takes `pairs` rows from each end of an edge.
    pub(super) fn take_verdict(&mut self, position: usize, pairs: u32) -> Verdict {
        let edge = self.edges[position];
        self.edges[position].pairs -= pairs as f32;
        let mut rows = Vec::new();
        for side in ItemSide::BOTH {
            rows.extend(self.take_rows(side, edge.ends[side], pairs));
        }
        let days = self.class(ItemSide::Bank, &edge).day - self.class(ItemSide::Ledger, &edge).day;
        let start = if pairs == 1 {
            "same amount".to_owned()
        } else {
            cannot_be_told_apart(pairs)
        };
        let ledger = self.items[rows[rows.len() - 1]];
        let tie = if edge.objection == Some(Objection::Names) {
            String::new()
        } else if edge.tie != Tie::Reference && edge.shared_words != 0 {
            spell_words(ledger.texts(), edge.shared_words)
        } else {
            edge.tie.in_words().to_owned()
        };
        let objection = match edge.objection {
            Some(Objection::Names) => "but the names differ",
            Some(Objection::Delay) => "which is unusual",
            Some(Objection::NextMonth) => "but it may be another month's",
            Some(Objection::References) => "but the references differ",
            Some(Objection::Rejected) => "like one that you rejected",
            Some(Objection::Early) | None => "",
        };
        Verdict {
            rows,
            pass: match edge.tie {
                Tie::Reference => Pass::Reference,
                _ if days == 0 => Pass::Date,
                _ => Pass::Near,
            },
            reason: Reason::new(start).and(&tie).and_delay(days).and(objection),
            chance: 1.0,
        }
    }

    /// Marks the next rows of a class as taken, and returns their positions.
    pub(super) fn take_rows(&mut self, side: ItemSide, class: u32, count: u32) -> Vec<usize> {
        let class = &mut self.classes[side][class as usize];
        let start = (class.rows.start + class.taken) as usize;
        class.taken += count;
        let positions = &self.order[start..start + count as usize];
        positions
            .iter()
            .map(|position| *position as usize)
            .collect()
    }

    /// Returns the chance that the next rows at the ends of an edge are a pair.
    pub(super) fn chance_of_next_pair(&self, edge: &Edge) -> f64 {
        let mut chance = f64::from(edge.pairs.min(1.0));
        for side in ItemSide::BOTH {
            let class = self.class(side, edge);
            if !class.is_uniform {
                chance *= f64::from(self.most_pairs(edge)) / f64::from(class.left().max(1));
            }
        }
        // The weights take each piece of evidence alone. An objection means that they clash.
        match edge.objection {
            Some(Objection::Rejected) => 0.0,
            Some(Objection::References) if edge.tie == Tie::Names => 0.6 * chance,
            Some(Objection::References) => 0.25 * chance,
            Some(Objection::NextMonth) => 0.4 * chance,
            Some(Objection::Names | Objection::Delay) if self.evidence.knows_little() => {
                0.8 * chance
            }
            Some(Objection::Names | Objection::Delay) => 0.8 * chance.powi(4),
            Some(Objection::Early) | None => chance,
        }
    }

    /// Names the rows that could stand in the place of either row of a pair from `edge`.
    pub(super) fn add_rivals(&self, edge: &Edge, cluster: &[usize], verdict: &mut Verdict) {
        let mut classes: Vec<(ItemSide, u32)> = Vec::new();
        for side in ItemSide::BOTH {
            if !self.class(side, edge).is_uniform {
                classes.push((side, edge.ends[side]));
            }
        }
        for other in cluster.iter().map(|&other| &self.edges[other]) {
            let PerSide { bank, ledger } =
                PerSide::from_fn(|side| other.ends[side] == edge.ends[side]);
            if bank != ledger {
                let side = if bank {
                    ItemSide::Ledger
                } else {
                    ItemSide::Bank
                };
                classes.push((side, other.ends[side]));
            }
        }
        let rows_of =
            |(side, class): (ItemSide, u32)| self.classes[side][class as usize].rows.clone();
        let rivals = classes
            .into_iter()
            .flat_map(rows_of)
            .map(|row| self.order[row as usize] as usize);
        for rival in rivals
            .filter(|row| !verdict.rows.contains(row))
            .take(MOST_RIVALS)
        {
            verdict.reason.add_rival(&[self.items[rival]]);
        }
    }
}

pub(super) fn cannot_be_told_apart(pairs: u32) -> String {
    format!("{pairs} rows on each side with the same amount, which cannot be told apart")
}
