//! Pairs rows by their days, and says which pairs are sure.
//!
//! A pair is sure if no other row has an equal claim to either of its rows. Where one has, that is
//! a tie: descriptions may settle it, and otherwise the pair is only a suggestion.

use std::ops::Range;

use super::assign::{self, Half, Link, Node};
use super::item::Item;
use super::side::PerSide;
use super::{descriptions, ties};
use crate::error::Result;
use crate::workers::WorkerPool;

/// How often descriptions get to settle ties, each time among the rows that are left. Each round
/// plans all pairs again, so their number is limited.
const DESCRIPTION_ROUNDS: usize = 3;

/// How far apart the rows of a pair may be.
#[derive(Clone, Copy)]
pub enum Reach {
    /// At any distance, the nearest first. This is for rows that share a reference.
    Nearest,
    /// Within some days, and so that as many rows pair as possible.
    Within {
        days: u32,
        /// The sides whose references the other side uses too.
        references_are_shared: PerSide<bool>,
    },
}

/// Which rows can pair.
#[derive(Clone, Copy)]
pub struct PairRule {
    pub reach: Reach,
    pub half_of: fn(&Item) -> Half,
}

/// What the rows of one node have in common, in the order in which nodes are sorted.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NodeKey {
    day: i32,
    half: Half,
    has_reference: bool,
}

impl PairRule {
    fn node_key(&self, item: &Item) -> NodeKey {
        let has_reference = match self.reach {
            Reach::Nearest => false,
            // A reference that the other side never uses, such as a bank's own serial number,
            // says nothing against a pair.
            Reach::Within {
                references_are_shared,
                ..
            } => {
                item.has_borrowed_reference()
                    || (references_are_shared[item.side] && !item.reference().is_empty())
            }
        };
        NodeKey {
            day: item.day,
            half: (self.half_of)(item),
            has_reference,
        }
    }
}

/// Two rows that go together.
pub struct Pair<'a> {
    pub items: [Item<'a>; 2],
    pub is_sure: bool,
}

/// The positions of one row from each half.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowPair {
    pub first: usize,
    pub second: usize,
}

/// Takes the rows that pair out of `items`, and gives each pair to `found`.
pub fn take_pairs<'a>(
    items: &mut Vec<Item<'a>>,
    rule: PairRule,
    pool: &WorkerPool,
    found: &mut dyn FnMut(Pair<'a>) -> Result<()>,
) -> Result<()> {
    items.sort_by_key(|item| rule.node_key(item));
    let mut plan = Plan::new(items, rule, pool)?;
    for _round in 0..DESCRIPTION_ROUNDS {
        if !take_pairs_told_by_description(items, &plan, found)? {
            break;
        }
        plan = Plan::new(items, rule, pool)?;
    }
    take_planned_pairs(items, plan, found)
}

/// Takes out the pairs in ties that descriptions settle, and returns whether there were any.
fn take_pairs_told_by_description<'a>(
    items: &mut Vec<Item<'a>>,
    plan: &Plan,
    found: &mut dyn FnMut(Pair<'a>) -> Result<()>,
) -> Result<bool> {
    if !plan.is_tie.contains(&true) {
        return Ok(false);
    }
    let mut is_taken = vec![false; items.len()];
    for (link, &is_tie) in plan.links.iter().zip(&plan.is_tie) {
        if !is_tie {
            continue;
        }
        for RowPair { first, second } in descriptions::settle_tie(link, plan, items) {
            // Neighbouring ties share their rivals, and may name the same rows.
            if is_taken[first] || is_taken[second] {
                continue;
            }
            is_taken[first] = true;
            is_taken[second] = true;
            found(Pair {
                items: [items[first], items[second]],
                is_sure: true,
            })?;
        }
    }
    remove_taken(items, &is_taken);
    Ok(is_taken.contains(&true))
}

/// Takes out the pairs of the plan. Each node gives its rows in their order.
fn take_planned_pairs<'a>(
    items: &mut Vec<Item<'a>>,
    mut plan: Plan,
    found: &mut dyn FnMut(Pair<'a>) -> Result<()>,
) -> Result<()> {
    let mut is_taken = vec![false; items.len()];
    let mut contested_nodes = Vec::new();
    for (link, &is_tie) in plan.links.iter().zip(&plan.is_tie) {
        for _ in 0..link.pairs {
            let first = plan.contents[link.first].take_row();
            let second = plan.contents[link.second].take_row();
            is_taken[first] = true;
            is_taken[second] = true;
            found(Pair {
                items: [items[first], items[second]],
                is_sure: !is_tie && !items[first].has_lost_tie && !items[second].has_lost_tie,
            })?;
        }
        if is_tie {
            contested_nodes.extend([link.first, link.second]);
        }
    }
    // Which of these rows is left over was arbitrary, so a later pair that rests on it is not sure.
    for node in contested_nodes {
        let content = &plan.contents[node];
        if !content.is_uniform {
            for item in &mut items[content.rows.clone()] {
                item.has_lost_tie = true;
            }
        }
    }
    remove_taken(items, &is_taken);
    Ok(())
}

fn remove_taken(items: &mut Vec<Item>, is_taken: &[bool]) {
    let mut position = 0;
    items.retain(|_| {
        let is_kept = !is_taken[position];
        position += 1;
        is_kept
    });
}

/// Returns whether it makes no difference to a reader which of two rows of one amount is taken.
pub fn are_interchangeable(a: &Item, b: &Item) -> bool {
    a.day == b.day
        && a.reference() == b.reference()
        && a.description().eq_ignore_ascii_case(b.description())
}

/// What a plan knows about a node beyond its day and its count.
pub struct NodeContent {
    /// The positions of its rows among the items.
    pub rows: Range<usize>,
    /// All its rows are interchangeable.
    pub is_uniform: bool,
    /// The positions of its links.
    pub links: Vec<usize>,
}

impl NodeContent {
    fn take_row(&mut self) -> usize {
        let row = self.rows.next();
        row.expect("a node has a row for each of its pairs")
    }
}

/// How many rows of each node go with each other node, before it is settled which rows.
pub struct Plan {
    pub nodes: Vec<Node>,
    /// One for each node.
    pub contents: Vec<NodeContent>,
    pub links: Vec<Link>,
    /// One for each link.
    is_tie: Vec<bool>,
}

impl Plan {
    /// Plans the pairs of `items`, which are in the order of their nodes.
    fn new(items: &[Item], rule: PairRule, pool: &WorkerPool) -> Result<Plan> {
        let mut nodes = Vec::new();
        let mut contents = Vec::new();
        let mut start = 0;
        for alike in items.chunk_by(|a, b| rule.node_key(a) == rule.node_key(b)) {
            let key = rule.node_key(&alike[0]);
            nodes.push(Node {
                day: key.day,
                half: key.half,
                has_reference: key.has_reference,
                unpaired_rows: alike.len() as u32,
            });
            let mut others = alike[1..].iter();
            contents.push(NodeContent {
                rows: start..start + alike.len(),
                is_uniform: others.all(|item| are_interchangeable(item, &alike[0])),
                links: Vec::new(),
            });
            start += alike.len();
        }
        let links = match rule.reach {
            Reach::Nearest => assign::nearest_first(&mut nodes),
            Reach::Within { days, .. } => assign::most_pairs(&mut nodes, days, pool)?,
        };
        for (position, link) in links.iter().enumerate() {
            contents[link.first].links.push(position);
            contents[link.second].links.push(position);
        }
        Ok(Plan {
            is_tie: ties::find(&nodes, &contents, &links),
            nodes,
            contents,
            links,
        })
    }
}
