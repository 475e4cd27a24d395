//! Finds the few amounts among some that make a given sum.

pub const MOST_PARTS: usize = 5;
/// The search for a whole ends with this many solutions.
const MOST_SOLUTIONS: usize = 4;

/// Returns the positions of two to five `sizes` that make `sum`, for the first few such subsets.
pub fn subsets_with_sum(sizes: &[i128], sum: i128) -> Vec<Vec<usize>> {
    // The first two parts are looked up, and only the others are tried one by one.
    let mut pairs = Vec::new();
    for second in 0..sizes.len() {
        pairs.extend((0..second).map(|first| (sizes[first] + sizes[second], second, first)));
    }
    pairs.sort_unstable();
    let mut search = SumSearch {
        sizes,
        pairs,
        later_parts: Vec::new(),
        found: Vec::new(),
    };
    search.complete(sum, sizes.len());
    search.found
}

struct SumSearch<'s> {
    sizes: &'s [i128],
    /// The sum of each two sizes, with the later position and the earlier.
    pairs: Vec<(i128, usize, usize)>,
    /// From the last to the third.
    later_parts: Vec<usize>,
    found: Vec<Vec<usize>>,
}

impl SumSearch<'_> {
    /// Finds the parts before `end` that make `rest`.
    fn complete(&mut self, rest: i128, end: usize) {
        let start = self.pairs.partition_point(|pair| pair.0 < rest);
        for &(sum, second, first) in &self.pairs[start..] {
            if sum != rest || second >= end || self.found.len() == MOST_SOLUTIONS {
                break;
            }
            let later = self.later_parts.iter().rev().copied();
            self.found
                .push([first, second].into_iter().chain(later).collect());
        }
        if self.later_parts.len() + 2 == MOST_PARTS {
            return;
        }
        for part in 2..end {
            self.later_parts.push(part);
            self.complete(rest - self.sizes[part], part);
            self.later_parts.pop();
        }
    }
}
