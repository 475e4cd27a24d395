//! Proposes a few neighbouring rows of one party for a row that names no party.

use super::proposals::Proposal;
use super::subsets::{Solution, share_within_ends};
use super::sum_search::MOST_PARTS;
use super::window::{RowsByAmount, Window};
use crate::error::Result;
use crate::task::matching::side::ItemSide;

/// The parts are among this many neighbouring rows of one.
const MOST_NEIGHBOURS: usize = 10;
const MOST_DAYS_OF_NEIGHBOURS: i32 = 62;
/// Nothing is tried among more open rows a day than this: too much would add up by chance.
const MOST_ROWS_PER_DAY: f64 = 25.0;

impl Window<'_, '_> {
    /// Proposes the neighbouring rows of any one party that add up to a row which names none.
    pub fn subsets_of_any_party(&self) -> Result<Vec<Proposal>> {
        let by_amount = RowsByAmount::of(self);
        let mut proposals = Vec::new();
        for side in ItemSide::BOTH {
            let rows_per_day = self.open_rows(side).len() as f64 / self.span_days;
            if rows_per_day > MOST_ROWS_PER_DAY {
                continue;
            }
            for party in self.parties.all.iter().filter(|party| {
                party.profile.item.side == side && !self.parties.is_named_across(party.rows[0])
            }) {
                self.pool.check()?;
                let open: Vec<usize> = party
                    .rows
                    .iter()
                    .copied()
                    .filter(|&row| self.is_open(row))
                    .collect();
                self.each_subset_of_neighbours(&open, |rows, chosen, units| {
                    let last_day = self.rows[rows[rows.len() - 1]].day;
                    for &whole in by_amount.near(self, side.other(), units, last_day) {
                        if self.parties.is_named_across(whole) {
                            continue;
                        }
                        let positions: Vec<usize> =
                            (0..rows.len()).filter(|at| chosen >> at & 1 == 1).collect();
                        let solution = Solution {
                            share: share_within_ends(&positions) / (rows.len() - 1) as f64,
                            parts: positions.iter().map(|&at| rows[at]).collect(),
                        };
                        let proposal = self.propose_subset(whole, &solution, 0.0);
                        proposals.push(Proposal {
                            fit: proposal.fit * self.ratio_of_round_parts(&solution.parts),
                            is_related: false,
                            tries_per_day: rows_per_day,
                            tries_per_day_in_series: open.len() as f64 / self.span_days,
                            ..proposal
                        });
                    }
                });
            }
        }
        Ok(proposals)
    }

    /// Visits each small subset of neighbours: the rows that it is among, the set of those that it
    /// has, and its total. It always has the last.
    fn each_subset_of_neighbours(
        &self,
        open: &[usize],
        mut visit: impl FnMut(&[usize], u32, i128),
    ) {
        let mut sums = [0; 1 << (MOST_NEIGHBOURS - 1)];
        for (end, &last) in open.iter().enumerate() {
            let earlier = &open[end.saturating_sub(MOST_NEIGHBOURS - 1)..end];
            let first_day = self.rows[last].day - MOST_DAYS_OF_NEIGHBOURS;
            let count = earlier
                .iter()
                .filter(|&&row| self.rows[row].day >= first_day)
                .count();
            let rows = &open[end - count..=end];
            sums[0] = self.rows[last].units;
            for set in 1..1usize << count {
                sums[set] =
                    sums[set & (set - 1)] + self.rows[rows[set.trailing_zeros() as usize]].units;
                if (set.count_ones() as usize) < MOST_PARTS {
                    visit(rows, (set | 1 << count) as u32, sums[set]);
                }
            }
        }
    }
}
