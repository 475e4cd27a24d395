//! Pairs rows by their days, the nearest first.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

/// A row that can pair with those of the other half.
#[derive(Clone, Copy)]
pub struct Dated {
    pub day: i32,
    pub is_in_first_half: bool,
}

/// Returns the positions of the pairs among `rows`, which are in order of day.
pub fn nearest_first(rows: &[Dated]) -> Vec<[usize; 2]> {
    // The nearest two rows of different halves are always neighbours among the unpaired.
    let mut unpaired: BTreeSet<usize> = (0..rows.len()).collect();
    let mut neighbours = BinaryHeap::new();
    let offer = |neighbours: &mut BinaryHeap<_>, earlier: usize, later: usize| {
        if rows[earlier].is_in_first_half != rows[later].is_in_first_half {
            let days = rows[later].day.abs_diff(rows[earlier].day);
            neighbours.push(Reverse((days, earlier, later)));
        }
    };
    for later in 1..rows.len() {
        offer(&mut neighbours, later - 1, later);
    }
    let mut pairs = Vec::new();
    while let Some(Reverse((_, earlier, later))) = neighbours.pop() {
        if !unpaired.contains(&earlier) || !unpaired.contains(&later) {
            continue;
        }
        unpaired.remove(&earlier);
        unpaired.remove(&later);
        pairs.push([earlier, later]);
        let before = unpaired.range(..earlier).next_back();
        if let (Some(&before), Some(&after)) = (before, unpaired.range(later..).next()) {
            offer(&mut neighbours, before, after);
        }
    }
    pairs
}
