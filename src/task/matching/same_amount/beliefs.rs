//! Finds how many pairs each edge is expected to have, by belief propagation.
//!
//! Each row tells each of its candidates how much it wants them, given its other offers, and hears
//! back how free they are. This is the method of Williams and Lau, "Approximate evaluation of
//! marginal association probabilities with belief propagation" (2014), with one message for all
//! the rows of a class.

use std::ops::Range;

use super::candidates::MOST_EDGES;
use super::{Class, Edge, MARGIN};
use crate::error::Result;
use crate::task::matching::side::{ItemSide, PerSide};
use crate::workers::WorkerPool;

const MOST_ROUNDS: usize = 60;
/// The messages are at rest once none changes by more than this share.
const REST: f64 = 0.01;

/// Sets [`Edge::pairs`]. The edges are in the order of their classes at the bank.
pub(super) fn expect_pairs(
    classes: &PerSide<Vec<Class>>,
    edges: &mut [Edge],
    pool: &WorkerPool,
) -> Result<()> {
    let mut messages = Messages::new(classes, edges);
    for round in 0..MOST_ROUNDS {
        pool.check()?;
        let has_changed = messages.pass_from(ItemSide::Bank) | messages.pass_from(ItemSide::Ledger);
        if edges.len() == 1 || (round > 0 && !has_changed) {
            break;
        }
    }
    let pairs = messages.into_pairs();
    for (edge, pairs) in edges.iter_mut().zip(pairs) {
        edge.pairs = pairs;
    }
    doubt_swaps(edges);
    Ok(())
}

struct Messages<'m> {
    classes: &'m PerSide<Vec<Class>>,
    edges: &'m [Edge],
    /// What each edge offers to one row at its end on either side.
    offers: PerSide<Vec<f64>>,
    /// For each class, the sum of all that one of its rows could do.
    sums: PerSide<Vec<f64>>,
}

impl<'m> Messages<'m> {
    fn new(classes: &'m PerSide<Vec<Class>>, edges: &'m [Edge]) -> Messages<'m> {
        Messages {
            classes,
            edges,
            offers: PerSide::from_fn(|_| edges.iter().map(|edge| edge.weight.into()).collect()),
            sums: PerSide::from_fn(|side| vec![0.0; classes[side].len()]),
        }
    }

    fn size_at(&self, side: ItemSide, edge: &Edge) -> f64 {
        self.classes[side][edge.ends[side] as usize].size().into()
    }

    fn add_offers(&mut self, side: ItemSide) {
        for (sum, class) in self.sums[side].iter_mut().zip(&self.classes[side]) {
            *sum = class.weight_alone.into();
        }
        for (edge, offer) in self.edges.iter().zip(&self.offers[side]) {
            self.sums[side][edge.ends[side] as usize] += offer * self.size_at(side.other(), edge);
        }
    }

    /// Lets the rows of one side make their offers, and returns whether any has changed.
    fn pass_from(&mut self, side: ItemSide) -> bool {
        self.add_offers(side);
        let mut has_changed = false;
        for (position, edge) in self.edges.iter().enumerate() {
            let class = edge.ends[side] as usize;
            let others = self.sums[side][class] - self.offers[side][position];
            let alone = f64::from(self.classes[side][class].weight_alone);
            let offer = f64::from(edge.weight) / others.max(alone);
            let earlier = std::mem::replace(&mut self.offers[side.other()][position], offer);
            has_changed |= (offer - earlier).abs() > REST * offer;
        }
        has_changed
    }

    fn into_pairs(mut self) -> Vec<f32> {
        self.add_offers(ItemSide::Bank);
        let mut pairs = Vec::with_capacity(self.edges.len());
        for (position, edge) in self.edges.iter().enumerate() {
            // The two ends agree once the messages are at rest. Until then, the lesser is safe.
            let chance_at =
                |side| self.offers[side][position] / self.sums[side][edge.ends[side] as usize];
            let chance = chance_at(ItemSide::Bank).min(chance_at(ItemSide::Ledger));
            let rows = self.size_at(ItemSide::Bank, edge) * self.size_at(ItemSide::Ledger, edge);
            pairs.push((chance * rows) as f32);
        }
        pairs
    }
}

/// Lowers the expectation of two likely pairs that could swap partners within the margin.
///
/// Messages run in circles between such rows, and end up sure of the better way, however little
/// better it is.
fn doubt_swaps(edges: &mut [Edge]) {
    if edges.len() < 4 {
        return;
    }
    let mut likely: Vec<usize> = (0..edges.len())
        .filter(|&edge| is_likely(&edges[edge]))
        .collect();
    likely.sort_by_key(|&edge| edges[edge].ends.ledger);
    let mut changes = Vec::new();
    for &own in &likely {
        for crossing in edges_of(edges, edges[own].ends.bank).filter(|&edge| edge != own) {
            let wanted = edges[crossing].ends.ledger;
            let start = likely.partition_point(|&edge| edges[edge].ends.ledger < wanted);
            for &holder in likely[start..].iter().take(MOST_EDGES) {
                if edges[holder].ends.ledger != wanted {
                    break;
                }
                if let Some(chance) = chance_of_swap(edges, own, crossing, holder) {
                    changes.push((own, crossing, chance));
                }
            }
        }
    }
    for (own, crossing, chance) in changes {
        let moved = chance - edges[crossing].pairs;
        if moved > 0.0 {
            edges[crossing].pairs += moved;
            edges[own].pairs = (edges[own].pairs - moved).max(0.0);
        }
    }
}

fn is_likely(edge: &Edge) -> bool {
    edge.pairs >= 0.5
}

/// Returns the chance that the bank's row of `own` has the partner of `holder`, by way of
/// `crossing`, and the other way round. Returns `None` if that is beyond the margin.
fn chance_of_swap(edges: &[Edge], own: usize, crossing: usize, holder: usize) -> Option<f32> {
    let mut of_holder = edges_of(edges, edges[holder].ends.bank);
    let back = of_holder.find(|&edge| edges[edge].ends.ledger == edges[own].ends.ledger)?;
    let weight = |edge: usize| f64::from(edges[edge].weight);
    let ratio = weight(own) * weight(holder) / (weight(crossing) * weight(back));
    let is_in_use = is_likely(&edges[crossing]) && is_likely(&edges[back]);
    (ratio < MARGIN && !is_in_use).then(|| (1.0 / (1.0 + ratio.max(1.0))) as f32)
}

/// Returns the positions of the edges of a class of the bank.
pub(super) fn edges_of(edges: &[Edge], class: u32) -> Range<usize> {
    edges.partition_point(|edge| edge.ends.bank < class)
        ..edges.partition_point(|edge| edge.ends.bank <= class)
}
