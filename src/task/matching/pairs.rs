//! Turns pairs of days into pairs of rows, and finds out which of them are a real tie.

use std::collections::BTreeMap;
use std::ops::Range;

use super::assign::{self, Flow, Node};
use super::item::Item;
use crate::error::Result;
use crate::workers::WorkerPool;

/// How often descriptions get to settle ties, each time among the rows that are left.
const ROUNDS: usize = 3;

#[derive(Clone, Copy)]
pub(super) enum Reach {
    Nearest,
    /// `shared` says for each side whether the other draws on its references.
    Within {
        days: u32,
        shared: [bool; 2],
    },
}

/// Takes the rows that pair out of `items`, and gives each pair with whether it is sure.
pub(super) fn pair<'a>(
    items: &mut Vec<Item<'a>>,
    reach: Reach,
    half: fn(&Item) -> u8,
    pool: &WorkerPool,
    found: &mut dyn FnMut([Item<'a>; 2], bool) -> Result<()>,
) -> Result<()> {
    let has_reference = |item: &Item| match reach {
        Reach::Within { shared, .. } => {
            item.borrows() || (shared[usize::from(item.side)] && !item.reference().is_empty())
        }
        Reach::Nearest => false,
    };
    let node = |item: &Item| (item.day, half(item), has_reference(item));
    items.sort_by_key(node);
    for round in 1.. {
        let mut plan = Plan::new(items, node, reach, pool)?;
        let (ties, mut taken) = (plan.ties(), vec![false; items.len()]);
        let mut settled = Vec::new();
        for flow in plan
            .flows
            .iter()
            .zip(&ties)
            .filter(|(_, is_tie)| **is_tie && round <= ROUNDS)
        {
            let is_free = |rows: &[usize; 2]| {
                let is_free = !taken[rows[0]] && !taken[rows[1]];
                rows.iter().for_each(|row| taken[*row] |= is_free);
                is_free
            };
            settled.extend(plan.told_apart(flow.0).into_iter().filter(is_free));
        }
        settled
            .iter()
            .try_for_each(|rows| found(rows.map(|row| items[row]), true))?;
        let mut doubtful = Vec::new();
        if settled.is_empty() {
            for (flow, is_tie) in std::mem::take(&mut plan.flows).into_iter().zip(ties) {
                for _ in 0..flow.pairs {
                    let rows = flow.ends.map(|at| {
                        plan.rows[at]
                            .next()
                            .expect("a node has the rows that it gives")
                    });
                    rows.iter().for_each(|row| taken[*row] = true);
                    found(
                        rows.map(|row| items[row]),
                        !is_tie && rows.iter().all(|row| !items[*row].is_doubtful),
                    )?;
                }
                doubtful.extend(
                    flow.ends
                        .into_iter()
                        .filter(|at| is_tie && !plan.is_uniform[*at]),
                );
            }
        }
        let rows = plan.rows;
        doubtful
            .into_iter()
            .flat_map(|at| rows[at].clone())
            .for_each(|row| items[row].is_doubtful = true);
        let mut taken = taken.into_iter();
        items.retain(|_| taken.next() == Some(false));
        if settled.is_empty() {
            break;
        }
    }
    Ok(())
}

fn are_twins(a: &Item, b: &Item) -> bool {
    a.day == b.day
        && a.reference() == b.reference()
        && a.description().eq_ignore_ascii_case(b.description())
}

struct Plan<'i, 'a> {
    items: &'i [Item<'a>],
    nodes: Vec<Node>,
    /// For each node: its rows, whether they are interchangeable, and its flows.
    rows: Vec<Range<usize>>,
    is_uniform: Vec<bool>,
    touching: Vec<Vec<usize>>,
    flows: Vec<Flow>,
}

impl<'i, 'a> Plan<'i, 'a> {
    fn new(
        items: &'i [Item<'a>],
        node: impl Fn(&Item) -> (i32, u8, bool),
        reach: Reach,
        pool: &WorkerPool,
    ) -> Result<Self> {
        let (mut nodes, mut rows, mut is_uniform) =
            (Vec::new(), Vec::<Range<usize>>::new(), Vec::new());
        for alike in items.chunk_by(|a, b| node(a) == node(b)) {
            let ((day, half, has_reference), start) =
                (node(&alike[0]), rows.last().map_or(0, |last| last.end));
            nodes.push(Node {
                day,
                half,
                has_reference,
                spare: alike.len() as u32,
            });
            rows.push(start..start + alike.len());
            is_uniform.push(alike[1..].iter().all(|item| are_twins(item, &alike[0])));
        }
        let flows = match reach {
            Reach::Nearest => assign::nearest_first(&mut nodes),
            Reach::Within { days, .. } => assign::most_pairs(&mut nodes, days, pool)?,
        };
        let mut touching = vec![Vec::new(); nodes.len()];
        (0..flows.len()).for_each(|at| {
            flows[at]
                .ends
                .into_iter()
                .for_each(|end| touching[end].push(at))
        });
        Ok(Plan {
            items,
            nodes,
            rows,
            is_uniform,
            touching,
            flows,
        })
    }

    fn distance(&self, flow: &Flow) -> u32 {
        self.nodes[flow.ends[0]]
            .day
            .abs_diff(self.nodes[flow.ends[1]].day)
    }

    /// The nodes that could pair with this one at just this distance.
    fn equally_far(&self, at: usize, distance: u32) -> impl Iterator<Item = usize> {
        let node = self.nodes[at];
        let days = [
            node.day.checked_sub_unsigned(distance),
            node.day
                .checked_add_unsigned(distance)
                .filter(|_| distance > 0),
        ];
        let of_day = |day| {
            self.nodes.partition_point(|other| other.day < day)
                ..self.nodes.partition_point(|other| other.day <= day)
        };
        days.into_iter()
            .flatten()
            .flat_map(of_day)
            .filter(move |other| node.fits(&self.nodes[*other]))
    }

    /// For each flow, whether other rows could take the place of its rows at no cost.
    fn ties(&self) -> Vec<bool> {
        let is_choice = |at: usize, other: usize| {
            !self.is_uniform[at]
                && (self.nodes[at].spare > 0
                    || self.touching[at].len() > 1
                    || !self.is_uniform[other])
        };
        let mut ties: Vec<_> = self
            .flows
            .iter()
            .map(|Flow { ends: [a, b], .. }| is_choice(*a, *b) || is_choice(*b, *a))
            .collect();

        // A spare row can replace one that is as far away, which then is spare in its turn.
        let mut replaces = vec![Vec::new(); self.nodes.len()];
        for (at, flow) in self.flows.iter().enumerate() {
            for (kept, replaced) in [(flow.ends[0], flow.ends[1]), (flow.ends[1], flow.ends[0])] {
                let rivals = self
                    .equally_far(kept, self.distance(flow))
                    .filter(|rival| *rival != replaced);
                rivals.for_each(|rival| replaces[rival].push((at, replaced)));
            }
        }
        let mut spare: Vec<_> = (0..self.nodes.len())
            .filter(|at| self.nodes[*at].spare > 0)
            .collect();
        while let Some(rival) = spare.pop() {
            for (flow, replaced) in std::mem::take(&mut replaces[rival]) {
                ties[flow] = true;
                spare.push(replaced);
            }
        }
        ties
    }

    /// The pairs of a tie in which each row shares more telling words with the other than with any
    /// rival. A word tells if only one row on each side has it, twins aside.
    fn told_apart(&self, flow: &Flow) -> Vec<[usize; 2]> {
        let (distance, mut holders) = (
            self.distance(flow),
            BTreeMap::<String, [Option<Option<usize>>; 2]>::new(),
        );
        let (mut twins, mut node_of) = (BTreeMap::<usize, Vec<usize>>::new(), BTreeMap::new());
        for half in 0..2 {
            let kept = flow.ends[1 - half];
            let partners = self.touching[kept]
                .iter()
                .map(|at| self.flows[*at].ends[half]);
            let rivals: std::collections::BTreeSet<_> =
                self.equally_far(kept, distance).chain(partners).collect();
            for node in rivals {
                let rows: Vec<_> = self.rows[node].clone().take(MOST_RIVALS + 1).collect();
                if rows.len() > MOST_RIVALS {
                    return Vec::new();
                }
                for alike in rows.chunk_by(|a, b| are_twins(&self.items[*a], &self.items[*b])) {
                    for word in words(self.items[alike[0]].description()) {
                        let holder = &mut holders.entry(word).or_default()[half];
                        *holder = Some(
                            Some(alike[0])
                                .filter(|row| holder.is_none_or(|known| known == Some(*row))),
                        );
                    }
                    twins.insert(alike[0], alike.to_vec());
                    node_of.insert(alike[0], self.nodes[node]);
                }
            }
        }
        let mut votes = BTreeMap::<[usize; 2], u32>::new();
        for [a, b] in holders.into_values() {
            a.flatten()
                .zip(b.flatten())
                .into_iter()
                .for_each(|(a, b)| *votes.entry([a, b]).or_default() += 1);
        }
        // For each row, its most votes and how many pairs have that many.
        let mut best = BTreeMap::<usize, (u32, u32)>::new();
        for (row, count) in votes
            .iter()
            .flat_map(|(rows, count)| rows.map(|row| (row, *count)))
        {
            let (most, holders) = best.entry(row).or_default();
            (*most, *holders) = if count > *most {
                (count, 1)
            } else {
                (*most, *holders + u32::from(count == *most))
            };
        }
        let is_decisive = |([a, b], count): &([usize; 2], u32)| {
            let (ours, theirs) = (node_of[a], node_of[b]);
            let is_in_tie = |row: &usize| flow.ends.iter().any(|at| self.rows[*at].contains(row));
            let is_possible = ours.fits(&theirs)
                && ours.day.abs_diff(theirs.day) == distance
                && (is_in_tie(a) || is_in_tie(b));
            is_possible && best[a] == (*count, 1) && best[b] == (*count, 1)
        };
        let decisive = votes.into_iter().filter(is_decisive);
        decisive
            .flat_map(|([a, b], _)| twins[&a].iter().zip(&twins[&b]).map(|(a, b)| [*a, *b]))
            .collect()
    }
}

/// Among more rows of one amount and day than this, descriptions are not asked.
const MOST_RIVALS: usize = 2000;

/// The whole text counts as one more word.
fn words(description: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(description).to_lowercase();
    let is_telling =
        |word: &&str| word.len() >= 3 || word.starts_with(|first: char| first.is_ascii_digit());
    let words = text
        .split(|character: char| !character.is_alphanumeric())
        .filter(is_telling);
    words
        .map(str::to_owned)
        .chain((!text.is_empty()).then(|| format!(" {text}")))
        .collect()
}
