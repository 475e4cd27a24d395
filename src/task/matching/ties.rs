//! Finds the links of a plan whose rows could be other rows at no cost.

use std::ops::Range;

use super::assign::{Half, Link, Node};
use super::pairs::NodeContent;

/// Returns for each link whether it is a tie.
pub fn find(nodes: &[Node], contents: &[NodeContent], links: &[Link]) -> Vec<bool> {
    // The rows of a node differ, and something hangs on which of them goes to `partner`: another
    // stays unpaired, or goes to another day, or would get another of the partner's rows.
    let has_choice = |node: usize, partner: usize| {
        !contents[node].is_uniform
            && (nodes[node].unpaired_rows > 0
                || contents[node].links.len() > 1
                || !contents[partner].is_uniform)
    };
    let mut is_tie: Vec<bool> = links
        .iter()
        .map(|link| has_choice(link.first, link.second) || has_choice(link.second, link.first))
        .collect();
    mark_ties_between_days(nodes, links, &mut is_tie);
    is_tie
}

/// A place in a link that a row of another node could take, being just as far away.
#[derive(Clone, Copy)]
struct Replacement {
    link: usize,
    replaced_node: usize,
}

/// Marks the links in which an unpaired row of another day could take a row's place.
///
/// The row that it replaces would be unpaired in its turn, and could replace a third. So with rows
/// on days 2 and 4 against days 1, 3 and 5, both pairs are ties.
fn mark_ties_between_days(nodes: &[Node], links: &[Link], is_tie: &mut [bool]) {
    let mut replacements_by = vec![Vec::new(); nodes.len()];
    for (position, link) in links.iter().enumerate() {
        for half in Half::BOTH {
            let replaced_node = link.end(half);
            let kept_node = link.end(half.other());
            for rival in possible_partners(nodes, kept_node, link.days_apart(nodes)) {
                if rival != replaced_node {
                    replacements_by[rival].push(Replacement {
                        link: position,
                        replaced_node,
                    });
                }
            }
        }
    }
    let mut with_unpaired_row: Vec<usize> = (0..nodes.len())
        .filter(|&node| nodes[node].unpaired_rows > 0)
        .collect();
    while let Some(rival) = with_unpaired_row.pop() {
        // Taking the list means that each replacement is followed once.
        for replacement in std::mem::take(&mut replacements_by[rival]) {
            is_tie[replacement.link] = true;
            with_unpaired_row.push(replacement.replaced_node);
        }
    }
}

/// Returns the nodes that can pair with `node`, and are exactly `days_apart` before or after it.
pub fn possible_partners(
    nodes: &[Node],
    node: usize,
    days_apart: u32,
) -> impl Iterator<Item = usize> {
    let node = nodes[node];
    let before = nodes_on(nodes, node.day.checked_sub_unsigned(days_apart));
    let after = if days_apart == 0 {
        0..0
    } else {
        nodes_on(nodes, node.day.checked_add_unsigned(days_apart))
    };
    before
        .chain(after)
        .filter(move |&other| node.can_pair_with(&nodes[other]))
}

fn nodes_on(nodes: &[Node], day: Option<i32>) -> Range<usize> {
    let Some(day) = day else {
        return 0..0;
    };
    nodes.partition_point(|node| node.day < day)..nodes.partition_point(|node| node.day <= day)
}
