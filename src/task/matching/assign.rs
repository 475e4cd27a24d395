//! Decides how many rows of one day go with rows of another. It knows only days and counts.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::flow;
use crate::error::Result;
use crate::workers::WorkerPool;

/// A pair has one row from each half: bank and ledger, or an entry and its reversal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Half {
    First,
    Second,
}

impl Half {
    pub const BOTH: [Half; 2] = [Half::First, Half::Second];

    pub fn other(self) -> Half {
        match self {
            Half::First => Half::Second,
            Half::Second => Half::First,
        }
    }
}

/// Rows that are alike for the purpose of pairing. A list of nodes is in order of day.
#[derive(Debug, Clone, Copy)]
pub struct Node {
    pub day: i32,
    pub half: Half,
    /// Two rows that both have a reference cannot pair here. Were their references equal, an
    /// earlier pass would have paired them.
    pub has_reference: bool,
    pub unpaired_rows: u32,
}

impl Node {
    pub fn can_pair_with(&self, other: &Node) -> bool {
        self.half != other.half && !(self.has_reference && other.has_reference)
    }

    pub fn days_from(&self, other: &Node) -> u32 {
        self.day.abs_diff(other.day)
    }
}

/// A number of pairs between two nodes, which are given by their positions.
#[derive(Debug, Clone, Copy)]
pub struct Link {
    /// The node of the first half.
    pub first: usize,
    /// The node of the second half.
    pub second: usize,
    pub pairs: u32,
}

impl Link {
    /// Links two nodes of different halves, given in either order.
    pub fn between(nodes: &[Node], one: usize, another: usize, pairs: u32) -> Link {
        match nodes[one].half {
            Half::First => Link {
                first: one,
                second: another,
                pairs,
            },
            Half::Second => Link {
                first: another,
                second: one,
                pairs,
            },
        }
    }

    /// Returns its node in one half.
    pub fn end(&self, half: Half) -> usize {
        match half {
            Half::First => self.first,
            Half::Second => self.second,
        }
    }

    pub fn days_apart(&self, nodes: &[Node]) -> u32 {
        nodes[self.first].days_from(&nodes[self.second])
    }
}

/// Two nodes that can pair, with no unpaired row between them. The shortest gap sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Gap {
    days: u32,
    earlier: usize,
    later: usize,
}

/// The gaps that are still to be tried, shortest first.
#[derive(Default)]
struct Gaps(BinaryHeap<Reverse<Gap>>);

impl Gaps {
    fn add_if_pairable(&mut self, nodes: &[Node], earlier: usize, later: usize) {
        if nodes[earlier].can_pair_with(&nodes[later]) {
            let days = nodes[earlier].days_from(&nodes[later]);
            self.0.push(Reverse(Gap {
                days,
                earlier,
                later,
            }));
        }
    }

    fn take_shortest(&mut self) -> Option<Gap> {
        self.0.pop().map(|Reverse(gap)| gap)
    }
}

/// Pairs the nearest days first, at any distance.
///
/// The nearest two nodes are always neighbours, so only gaps between neighbours are kept. When a
/// node runs out of rows, those around it become neighbours.
pub fn nearest_first(nodes: &mut [Node]) -> Vec<Link> {
    let mut gaps = Gaps::default();
    for later in 1..nodes.len() {
        gaps.add_if_pairable(nodes, later - 1, later);
    }
    let mut with_rows_left: BTreeSet<usize> = (0..nodes.len()).collect();
    let mut links = Vec::new();
    while let Some(Gap { earlier, later, .. }) = gaps.take_shortest() {
        let pairs = nodes[earlier].unpaired_rows.min(nodes[later].unpaired_rows);
        if pairs == 0 {
            continue;
        }
        links.push(Link::between(nodes, earlier, later, pairs));
        for node in [earlier, later] {
            nodes[node].unpaired_rows -= pairs;
            if nodes[node].unpaired_rows == 0 {
                with_rows_left.remove(&node);
            }
        }
        if let Some(&before) = with_rows_left.range(..=earlier).next_back()
            && let Some(&after) = with_rows_left.range(later..).next()
        {
            gaps.add_if_pairable(nodes, before, after);
        }
    }
    links
}

/// Makes as many pairs within `most_days` as possible, and of those the least total distance.
///
/// Taking the nearest first would not do: with rows on days 3 and 6 against days 1 and 4, it pairs
/// 3 with 4, and leaves the other two too far apart.
pub fn most_pairs(nodes: &mut [Node], most_days: u32, pool: &WorkerPool) -> Result<Vec<Link>> {
    let mut links = Vec::new();
    let mut stretch_start = 0;
    // No pair spans a longer gap, so each stretch between such gaps is solved alone.
    for stretch in nodes.chunk_by_mut(|a, b| a.days_from(b) <= most_days) {
        for link in flow::solve(stretch, most_days, pool)? {
            if link.pairs > 0 {
                links.push(Link {
                    first: stretch_start + link.first,
                    second: stretch_start + link.second,
                    pairs: link.pairs,
                });
            }
        }
        stretch_start += stretch.len();
    }
    Ok(links)
}
