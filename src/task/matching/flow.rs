//! Finds the most pairs at the least cost, as a minimum-cost flow by successive shortest paths.
//!
//! A path leads from an unpaired row of the first half to one of the second. A step from the first
//! half to the second makes a pair. A step back undoes a pair and refunds its cost, which lets a
//! row change partners to make room for another. Each path adds one pair in all. Taking the
//! cheapest path each time keeps the pairs so far the cheapest for their number, and when no path
//! is left, no pairing has more.

use std::collections::VecDeque;

use super::assign::{Half, Link, Node};
use crate::error::Result;
use crate::workers::WorkerPool;

/// The cost of a node that no path reaches.
const UNREACHABLE: i64 = i64::MAX;

/// One day of distance outweighs any sum of squares: see [`cost_of_pair`].
const COST_PER_DAY: i64 = 1 << 32;

/// Returns the cost of pairing two rows.
///
/// The distance decides. Where that leaves a choice, the square prefers two pairs of 2 days to one
/// of 1 day and one of 3, so that payments which recur are paired in their order.
fn cost_of_pair(days_apart: u32) -> i64 {
    let days = i64::from(days_apart);
    days * COST_PER_DAY + days * days
}

/// Pairs the rows of `nodes`. Returns a link, perhaps without pairs, for any two that could pair.
pub fn solve(nodes: &mut [Node], most_days: u32, pool: &WorkerPool) -> Result<Vec<Link>> {
    let mut network = Network::new(nodes, most_days);
    if network.links.is_empty() {
        return Ok(Vec::new());
    }
    loop {
        pool.check()?;
        let paths = network.shortest_paths();
        let ends = network.cheapest_ends(&paths);
        if ends.is_empty() {
            return Ok(network.links);
        }
        // Equally cheap paths are all shortest, so one search serves for them all.
        for end in ends {
            network.pair_along_path(end, &paths);
        }
    }
}

struct Network<'n> {
    nodes: &'n mut [Node],
    links: Vec<Link>,
    /// For each node, the positions of its links.
    links_at: Vec<Vec<usize>>,
}

/// The cheapest path to each node from any unpaired row of the first half.
struct Paths {
    costs: Vec<i64>,
    /// The last link of each path. A path's start has none.
    last_links: Vec<Option<usize>>,
}

struct Step {
    link: usize,
    /// The half that it leads to. A step to the second makes pairs, and one back undoes them.
    towards: Half,
}

impl<'n> Network<'n> {
    fn new(nodes: &'n mut [Node], most_days: u32) -> Network<'n> {
        let mut links = Vec::new();
        let mut links_at = vec![Vec::new(); nodes.len()];
        for earlier in 0..nodes.len() {
            for later in earlier + 1..nodes.len() {
                if nodes[later].days_from(&nodes[earlier]) > most_days {
                    break;
                }
                if nodes[earlier].can_pair_with(&nodes[later]) {
                    links_at[earlier].push(links.len());
                    links_at[later].push(links.len());
                    links.push(Link::between(nodes, earlier, later, 0));
                }
            }
        }
        Network {
            nodes,
            links,
            links_at,
        }
    }

    /// Finds the paths by Bellman-Ford with a queue, since refunds rule out Dijkstra's method.
    fn shortest_paths(&self) -> Paths {
        let mut paths = Paths {
            costs: vec![UNREACHABLE; self.nodes.len()],
            last_links: vec![None; self.nodes.len()],
        };
        let mut queue = VecDeque::new();
        let mut is_queued = vec![false; self.nodes.len()];
        for (position, node) in self.nodes.iter().enumerate() {
            if node.half == Half::First && node.unpaired_rows > 0 {
                paths.costs[position] = 0;
                queue.push_back(position);
                is_queued[position] = true;
            }
        }
        while let Some(from) = queue.pop_front() {
            is_queued[from] = false;
            let towards = self.nodes[from].half.other();
            for &link in &self.links_at[from] {
                let Some(step_cost) = self.cost_of(Step { link, towards }) else {
                    continue;
                };
                let to = self.links[link].end(towards);
                let cost = paths.costs[from] + step_cost;
                if cost >= paths.costs[to] {
                    continue;
                }
                paths.costs[to] = cost;
                paths.last_links[to] = Some(link);
                if !is_queued[to] {
                    is_queued[to] = true;
                    queue.push_back(to);
                }
            }
        }
        paths
    }

    /// Returns the cost of a step, or `None` if it would undo a pair that does not exist.
    fn cost_of(&self, step: Step) -> Option<i64> {
        let link = &self.links[step.link];
        let cost = cost_of_pair(link.days_apart(self.nodes));
        match step.towards {
            Half::Second => Some(cost),
            Half::First if link.pairs > 0 => Some(-cost),
            Half::First => None,
        }
    }

    /// Returns the nodes of the second half with unpaired rows that are the cheapest to reach.
    fn cheapest_ends(&self, paths: &Paths) -> Vec<usize> {
        let mut ends = Vec::new();
        let mut least_cost = UNREACHABLE;
        for (position, node) in self.nodes.iter().enumerate() {
            let cost = paths.costs[position];
            if node.half == Half::First || node.unpaired_rows == 0 || cost == UNREACHABLE {
                continue;
            }
            if cost < least_cost {
                least_cost = cost;
                ends.clear();
            }
            if cost == least_cost {
                ends.push(position);
            }
        }
        ends
    }

    /// Makes as many pairs as the path to `end` allows. An earlier path may have left it none.
    fn pair_along_path(&mut self, end: usize, paths: &Paths) {
        let mut pairs = self.nodes[end].unpaired_rows;
        let mut steps = Vec::new();
        let mut start = end;
        while let Some(link) = paths.last_links[start] {
            let towards = self.nodes[start].half;
            if towards == Half::First {
                pairs = pairs.min(self.links[link].pairs);
            }
            if pairs == 0 {
                return;
            }
            steps.push(Step { link, towards });
            start = self.links[link].end(towards.other());
        }
        pairs = pairs.min(self.nodes[start].unpaired_rows);

        for step in steps {
            match step.towards {
                Half::Second => self.links[step.link].pairs += pairs,
                Half::First => self.links[step.link].pairs -= pairs,
            }
        }
        self.nodes[start].unpaired_rows -= pairs;
        self.nodes[end].unpaired_rows -= pairs;
    }
}
