//! Decides how many rows of one day go with rows of another. It knows only days and counts.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, VecDeque};

use crate::error::Result;
use crate::workers::WorkerPool;

/// Rows that are alike for the purpose of pairing. Nodes are in order of day.
#[derive(Debug, Clone, Copy)]
pub struct Node {
    pub day: i32,
    /// Pairs join a node of half 0 with one of half 1.
    pub half: u8,
    /// Two nodes whose rows have a reference cannot pair.
    pub has_reference: bool,
    /// Its rows that have no partner.
    pub spare: u32,
}

impl Node {
    pub fn fits(&self, other: &Node) -> bool {
        self.half != other.half && !(self.has_reference && other.has_reference)
    }
}

/// A number of pairs between a node of half 0 and one of half 1.
#[derive(Debug, Clone, Copy)]
pub struct Flow {
    pub ends: [usize; 2],
    pub pairs: u32,
}

/// Pairs the nearest days first.
pub fn nearest_first(nodes: &mut [Node]) -> Vec<Flow> {
    let gap = |nodes: &[Node], a: usize, b: usize| {
        nodes[a]
            .fits(&nodes[b])
            .then(|| Reverse((nodes[a].day.abs_diff(nodes[b].day), a, b)))
    };
    let mut gaps: BinaryHeap<_> = (1..nodes.len())
        .filter_map(|at| gap(nodes, at - 1, at))
        .collect();
    let (mut left, mut flows): (BTreeSet<_>, _) = ((0..nodes.len()).collect(), Vec::new());
    while let Some(Reverse((_, a, b))) = gaps.pop() {
        let pairs = nodes[a].spare.min(nodes[b].spare);
        if pairs == 0 {
            continue;
        }
        flows.push(Flow {
            ends: if nodes[a].half == 0 { [a, b] } else { [b, a] },
            pairs,
        });
        for at in [a, b] {
            nodes[at].spare -= pairs;
            if nodes[at].spare == 0 {
                left.remove(&at);
            }
        }
        let around = left.range(..=a).next_back().zip(left.range(b..).next());
        gaps.extend(around.and_then(|(a, b)| gap(nodes, *a, *b)));
    }
    flows
}

/// As many pairs as possible, and of those the least total distance. Where that leaves a choice,
/// rows keep their order, which is the least sum of squares.
pub fn most_pairs(nodes: &mut [Node], days: u32, pool: &WorkerPool) -> Result<Vec<Flow>> {
    let (mut flows, mut start) = (Vec::new(), 0);
    for close in nodes.chunk_by_mut(|a, b| a.day.abs_diff(b.day) <= days) {
        let found = Network::new(close, days).solve(pool)?;
        flows.extend(
            found
                .into_iter()
                .filter(|flow| flow.pairs > 0)
                .map(|flow| Flow {
                    ends: flow.ends.map(|at| at + start),
                    ..flow
                }),
        );
        start += close.len();
    }
    Ok(flows)
}

/// A minimum-cost flow, by successive shortest paths.
struct Network<'n> {
    nodes: &'n mut [Node],
    flows: Vec<Flow>,
    /// The flows at each node.
    touching: Vec<Vec<usize>>,
}

impl<'n> Network<'n> {
    fn new(nodes: &'n mut [Node], days: u32) -> Network<'n> {
        let (mut flows, mut touching) = (Vec::new(), vec![Vec::new(); nodes.len()]);
        for (a, node) in nodes.iter().enumerate() {
            let near =
                (a + 1..nodes.len()).take_while(|b| nodes[*b].day.abs_diff(node.day) <= days);
            for b in near.filter(|b| node.fits(&nodes[*b])) {
                [a, b]
                    .into_iter()
                    .for_each(|at| touching[at].push(flows.len()));
                flows.push(Flow {
                    ends: if node.half == 0 { [a, b] } else { [b, a] },
                    pairs: 0,
                });
            }
        }
        Network {
            nodes,
            flows,
            touching,
        }
    }

    fn solve(mut self, pool: &WorkerPool) -> Result<Vec<Flow>> {
        while !self.flows.is_empty() {
            pool.check()?;
            let (costs, came_by) = self.shortest_paths();
            let ends: Vec<_> = (0..self.nodes.len())
                .filter(|at| self.nodes[*at].half == 1 && self.nodes[*at].spare > 0)
                .collect();
            let Some(least) = ends
                .iter()
                .map(|at| costs[*at])
                .min()
                .filter(|cost| *cost < i64::MAX)
            else {
                break;
            };
            ends.into_iter()
                .filter(|at| costs[*at] == least)
                .for_each(|end| self.augment(end, &came_by));
        }
        Ok(self.flows)
    }

    /// From any spare row of half 0: each node's cost, and the flow that leads to it.
    fn shortest_paths(&self) -> (Vec<i64>, Vec<Option<usize>>) {
        let mut queued: Vec<_> = self
            .nodes
            .iter()
            .map(|node| node.half == 0 && node.spare > 0)
            .collect();
        let mut costs: Vec<_> = queued
            .iter()
            .map(|is_start| if *is_start { 0 } else { i64::MAX })
            .collect();
        let mut queue: VecDeque<_> = (0..self.nodes.len()).filter(|at| queued[*at]).collect();
        let mut came_by = vec![None; self.nodes.len()];
        while let Some(at) = queue.pop_front() {
            queued[at] = false;
            let is_forward = self.nodes[at].half == 0;
            for by in self.touching[at]
                .iter()
                .filter(|by| is_forward || self.flows[**by].pairs > 0)
            {
                let next = self.flows[*by].ends[usize::from(is_forward)];
                let distance = i64::from(self.nodes[at].day.abs_diff(self.nodes[next].day));
                let cost = costs[at]
                    + ((distance << 32) + distance * distance) * if is_forward { 1 } else { -1 };
                if cost < costs[next] {
                    (costs[next], came_by[next]) = (cost, Some(*by));
                    if !std::mem::replace(&mut queued[next], true) {
                        queue.push_back(next);
                    }
                }
            }
        }
        (costs, came_by)
    }

    /// Sends what the path to `end` can still take, which an earlier path may have made nothing.
    fn augment(&mut self, end: usize, came_by: &[Option<usize>]) {
        let (mut path, mut at, mut pairs) = (Vec::new(), end, self.nodes[end].spare);
        while let Some(by) = came_by[at].filter(|_| pairs > 0) {
            let is_forward = self.nodes[at].half == 1;
            pairs = if is_forward {
                pairs
            } else {
                pairs.min(self.flows[by].pairs)
            };
            path.push((by, is_forward));
            at = self.flows[by].ends[usize::from(!is_forward)];
        }
        pairs = pairs.min(self.nodes[at].spare);
        for (by, is_forward) in path {
            let flow = &mut self.flows[by].pairs;
            *flow = if is_forward {
                *flow + pairs
            } else {
                *flow - pairs
            };
        }
        [at, end]
            .into_iter()
            .for_each(|at| self.nodes[at].spare -= pairs);
    }
}
