//! Finds how many pairs each edge is expected to have, by belief propagation.
//!
//! Each row tells each of its candidates how much it wants them, given its other offers, and hears
//! back how free they are. This is the method of Williams and Lau, "Approximate evaluation of
//! marginal association probabilities with belief propagation" (2014), with one message for all
//! the rows of a class.

use super::{Contest, Edge, MARGIN};
use crate::error::Result;
use crate::task::matching::side::{ItemSide, PerSide};
use crate::workers::WorkerPool;

const MOST_ROUNDS: usize = 60;
/// The messages are at rest once none changes by more than this share.
const REST: f64 = 0.01;

impl Contest<'_, '_> {
    pub(super) fn expect_pairs(&mut self, pool: &WorkerPool) -> Result<()> {
        let sizes = PerSide::from_fn(|side| {
            let size_at = |edge: &Edge| f64::from(self.class(side, edge).size());
            self.edges.iter().map(size_at).collect::<Vec<_>>()
        });
        // What each edge offers to its end on either side, and the sum of the offers to each class.
        let weights = self.edges.iter().map(|edge| f64::from(edge.weight));
        let mut offers = PerSide::from_fn(|_| weights.clone().collect::<Vec<_>>());
        let mut sums = PerSide::from_fn(|side| vec![0.0; self.classes[side].len()]);
        for round in 0..MOST_ROUNDS {
            pool.check()?;
            let mut has_changed = round == 0 && self.edges.len() > 1;
            for side in ItemSide::BOTH {
                self.add_offers(side, &offers[side], &sizes[side.other()], &mut sums[side]);
                for (position, edge) in self.edges.iter().enumerate() {
                    let others = sums[side][edge.ends[side] as usize] - offers[side][position];
                    let alone = f64::from(self.class(side, edge).weight_alone);
                    let offer = f64::from(edge.weight) / others.max(alone);
                    let earlier = std::mem::replace(&mut offers[side.other()][position], offer);
                    has_changed |= (offer - earlier).abs() > REST * offer;
                }
            }
            if !has_changed {
                break;
            }
        }
        self.add_offers(ItemSide::Bank, &offers.bank, &sizes.ledger, &mut sums.bank);
        for (position, edge) in self.edges.iter_mut().enumerate() {
            // The two ends agree once the messages are at rest. Until then, the lesser is safe.
            let chance_at = |side| offers[side][position] / sums[side][edge.ends[side] as usize];
            let chance = chance_at(ItemSide::Bank).min(chance_at(ItemSide::Ledger));
            edge.pairs = (chance * sizes.bank[position] * sizes.ledger[position]) as f32;
        }
        self.doubt_swaps();
        Ok(())
    }

    fn add_offers(&self, side: ItemSide, offers: &[f64], sizes_across: &[f64], sums: &mut [f64]) {
        for (sum, class) in sums.iter_mut().zip(&self.classes[side]) {
            *sum = class.weight_alone.into();
        }
        for ((edge, offer), size) in self.edges.iter().zip(offers).zip(sizes_across) {
            sums[edge.ends[side] as usize] += offer * size;
        }
    }

    /// Lowers the expectation of two likely pairs that could swap partners within the margin.
    ///
    /// Messages run in circles between such rows, and end up sure of the better way, however
    /// little better it is.
    fn doubt_swaps(&mut self) {
        if self.edges.len() < 4 {
            return;
        }
        let is_likely = |edge: &Edge| edge.pairs >= 0.5;
        let mut likely: Vec<usize> = (0..self.edges.len()).collect();
        likely.retain(|&edge| is_likely(&self.edges[edge]));
        likely.sort_by_key(|&edge| self.edges[edge].ends.ledger);
        let mut changes = Vec::new();
        for &own in &likely {
            let own_edge = &self.edges[own];
            for crossing in self
                .edges_of(own_edge.ends.bank)
                .filter(|&edge| edge != own)
            {
                let wanted = self.edges[crossing].ends.ledger;
                let start = likely.partition_point(|&edge| self.edges[edge].ends.ledger < wanted);
                let holders = likely[start..].iter().copied();
                let holders = holders.take_while(|&edge| self.edges[edge].ends.ledger == wanted);
                for holder in holders
                    .filter(|&edge| edge != crossing)
                    .take(super::candidates::MOST_EDGES)
                {
                    let mut of_holder = self.edges_of(self.edges[holder].ends.bank);
                    let back = of_holder
                        .find(|&edge| self.edges[edge].ends.ledger == own_edge.ends.ledger);
                    let Some(back) = back else {
                        continue;
                    };
                    let weight = |edge: usize| f64::from(self.edges[edge].weight);
                    let ratio = weight(own) * weight(holder) / (weight(crossing) * weight(back));
                    let is_in_use =
                        is_likely(&self.edges[crossing]) && is_likely(&self.edges[back]);
                    if ratio < MARGIN && !is_in_use {
                        changes.push((own, crossing, (1.0 / (1.0 + ratio.max(1.0))) as f32));
                    }
                }
            }
        }
        for (own, crossing, chance_of_swap) in changes {
            let moved = chance_of_swap - self.edges[crossing].pairs;
            if moved > 0.0 {
                self.edges[crossing].pairs += moved;
                self.edges[own].pairs = (self.edges[own].pairs - moved).max(0.0);
            }
        }
    }

    /// Returns the positions of the edges of a class of the bank.
    pub(super) fn edges_of(&self, class: u32) -> std::ops::Range<usize> {
        self.edges.partition_point(|edge| edge.ends.bank < class)
            ..self.edges.partition_point(|edge| edge.ends.bank <= class)
    }
}
