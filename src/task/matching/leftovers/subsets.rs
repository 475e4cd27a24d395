//! Finds two to five rows of one party that add up to a row of the other side.

use super::parties::Relation;
use super::proposals::{Basis, FIRM_ODDS, Parts, Proposal};
use super::window::{RowsByAmount, Window};
use crate::error::Result;
use crate::task::matching::evidence::Tie;
use crate::task::matching::same_amount::MARGIN;
use crate::task::matching::side::{ItemSide, PerSide};

pub const MOST_PARTS: usize = 5;
/// The parts are sought among this many rows of a party that the whole names.
const MOST_CANDIDATES: usize = 30;
/// Fewer are tried where more than this many of their subsets would add up by chance.
const MOST_SOLUTIONS_BY_CHANCE: f64 = 0.7;
/// The search for a whole ends with this many solutions.
const MOST_SOLUTIONS: usize = 4;
/// The bank pays invoices no more than this many days before or after the ledger has them.
const DELAYS: [i32; 2] = [-5, 100];
/// Where the whole names no party, the parts are among this many neighbouring rows of one.
const MOST_NEIGHBOURS: usize = 8;
const MOST_DAYS_OF_NEIGHBOURS: i32 = 45;
/// That is not tried among more open rows a day than this: too much would add up by chance.
const MOST_ROWS_PER_DAY: f64 = 25.0;
/// Taking one subset can leave another as the only one that adds up.
const MOST_ROUNDS: usize = 6;
/// The parties that a whole has only gone together with are each searched, if they are this few.
const MOST_POOLS: usize = 4;

/// Sums are usual in books where a row with candidates has these odds to be one.
const LEAST_ODDS_IF_USUAL: f64 = 0.05;

/// Some of the candidates, which add up.
struct Solution {
    parts: Vec<usize>,
    /// The share of all true subsets of the candidates that are just this one.
    share: f64,
}

impl Window<'_, '_> {
    /// Takes each row that just one subset of its party's rows adds up to. Returns the doubtful.
    ///
    /// The oldest rows go first, since they have the fewest candidates and leave fewer to the next.
    pub fn take_subsets_of_related(&mut self) -> Result<Vec<Proposal>> {
        let mut doubtful = Vec::new();
        for side in ItemSide::BOTH {
            // How many wholes have had candidates, and how many of those have had a solution.
            let mut tried = 0.0;
            let mut solved = 0.0;
            let mut of_side = Vec::new();
            for round in 0..MOST_ROUNDS {
                of_side.clear();
                let mut has_taken = false;
                for whole in self.open_rows(side) {
                    self.pool.check()?;
                    let Some(solutions) = self.solutions_for(whole) else {
                        continue;
                    };
                    let odds_of_any = (solved + 1.0) / (tried - solved + 2.0f64);
                    let mut proposals: Vec<Proposal> = solutions
                        .iter()
                        .map(|solution| self.propose_subset(whole, solution, odds_of_any))
                        .collect();
                    self.rank_by_delay(&mut proposals);
                    if round == 0 {
                        let odds: f64 = proposals.iter().map(|proposal| proposal.odds).sum();
                        tried += 1.0;
                        solved += odds / (1.0 + odds);
                    }
                    // Where hardly any row is a sum, the few that seem to be have the rate wrong.
                    let is_usual = odds_of_any >= LEAST_ODDS_IF_USUAL;
                    let firm_odds = if is_usual {
                        MARGIN
                    } else {
                        FIRM_ODDS * FIRM_ODDS
                    };
                    match &proposals[..] {
                        [only] if only.odds >= firm_odds && self.has_best_claim(only) => {
                            self.take(&self.verdict_of(only)?)?;
                            has_taken = true;
                        }
                        _ => of_side.extend(proposals),
                    }
                }
                if !has_taken && (round > 0 || of_side.is_empty()) {
                    break;
                }
            }
            doubtful.append(&mut of_side);
        }
        Ok(doubtful)
    }

    /// Returns how usual the delays of `parts` would be, if they were those of `whole`.
    fn chance_of_delays(&self, whole: usize, parts: &[usize]) -> f64 {
        let parties = self
            .parties
            .profiles(self.parties.of_row[whole], self.parties.of_row[parts[0]]);
        let chance_of = |part: &usize| {
            self.evidence
                .chance_of_delay(parties, self.delay(whole, self.rows[*part].day))
        };
        parts
            .iter()
            .map(chance_of)
            .product::<f64>()
            .powf(1.0 / parts.len() as f64)
    }

    /// Shares out the odds of one whole's solutions by how usual their delays are.
    fn rank_by_delay(&self, proposals: &mut [Proposal]) {
        if proposals.len() < 2 {
            return;
        }
        let chances: Vec<f64> = proposals
            .iter()
            .map(|one| self.chance_of_delays(one.whole, one.parts.rows()))
            .collect();
        let best = chances.iter().copied().fold(0.0, f64::max);
        for (proposal, chance) in proposals.iter_mut().zip(chances) {
            proposal.odds *= chance / best;
        }
    }

    /// Returns whether the parts go with their whole by a margin over each other open row of its
    /// party and amount, such as the rent of another month.
    fn has_best_claim(&self, proposal: &Proposal) -> bool {
        let whole = proposal.whole;
        let parts = proposal.parts.rows();
        let mut twins = self
            .parties
            .neighbours(self.parties.of_row[whole], whole)
            .filter(|&row| {
                self.is_open(row)
                    && self.rows[row].units == self.rows[whole].units
                    && !self.read_the_same(&[row], &[whole])
            });
        let own = self.chance_of_delays(whole, parts);
        twins.all(|twin| own >= MARGIN * self.chance_of_delays(twin, parts))
    }

    /// Returns the subsets that add up to `whole`, or `None` if its party has too few open rows.
    fn solutions_for(&self, whole: usize) -> Option<Vec<Solution>> {
        let related = &self.parties.all[self.parties.of_row[whole]].related;
        let (named, others): (Vec<_>, Vec<_>) = related.iter().partition(|one| one.is_by_name);
        let mut pools: Vec<Vec<usize>> = Vec::new();
        if !named.is_empty() {
            pools.push(named.iter().map(|one: &&Relation| one.party).collect());
        } else if others.len() <= MOST_POOLS {
            pools.extend(others.iter().map(|one| vec![one.party]));
        }
        let mut solutions = None;
        for pool in &pools {
            let candidates = self.candidates_for(whole, pool);
            if candidates.len() < 2 {
                continue;
            }
            let sizes: Vec<i128> = candidates.iter().map(|&row| self.rows[row].units).collect();
            let found: &mut Vec<Solution> = solutions.get_or_insert_default();
            for chosen in subsets_with_sum(&sizes, self.rows[whole].units) {
                let pairs_of_ends = (sizes.len() * (sizes.len() - 1) / 2) as f64;
                let solution = Solution {
                    share: share_within_ends(&chosen) / pairs_of_ends / pools.len() as f64,
                    parts: chosen
                        .iter()
                        .map(|&position| candidates[position])
                        .collect(),
                };
                let is_new = !found
                    .iter()
                    .any(|earlier| self.read_the_same(&earlier.parts, &solution.parts));
                if is_new && (named.is_empty() || self.names_each(whole, &solution.parts)) {
                    found.push(solution);
                }
            }
        }
        solutions
    }

    /// Returns whether each of `parts` has the name of `whole`. Their party may be wider, where
    /// first names are too rare to be a part of it.
    fn names_each(&self, whole: usize, parts: &[usize]) -> bool {
        let side = self.rows[whole].side;
        let whole = self.evidence.profile(self.items[whole]);
        parts.iter().all(|&part| {
            let part = self.evidence.profile(self.items[part]);
            let rows = PerSide::from_fn(|wanted| if wanted == side { &whole } else { &part });
            self.evidence.weigh_names(rows, Some(side)).tie == Tie::Names
        })
    }

    fn read_the_same(&self, a: &[usize], b: &[usize]) -> bool {
        let content = |row: &usize| (self.items[*row].sort_key(), self.rows[*row].units);
        a.iter().map(content).eq(b.iter().map(content))
    }

    /// Returns the open rows of `parties` that are nearest to `whole`, in order of day.
    fn candidates_for(&self, whole: usize, parties: &[usize]) -> Vec<usize> {
        let allowed = self.evidence.delays();
        let delays = DELAYS[0].max(*allowed.start())..=DELAYS[1].min(*allowed.end());
        let delay_of = |row: &usize| self.delay(whole, self.rows[*row].day);
        let mut candidates = Vec::new();
        for &party in parties {
            let nearby = self.parties.neighbours(party, whole);
            candidates
                .extend(nearby.filter(|row| self.is_open(*row) && delays.contains(&delay_of(row))));
        }
        // A payment seldom comes before its invoice.
        candidates.sort_by_key(|row| (delay_of(row) < 0, delay_of(row).abs()));
        let mut count = candidates.len().min(MOST_CANDIDATES);
        let by_chance = |count: usize| {
            let subsets: f64 = (2..=MOST_PARTS)
                .map(|parts| combinations(count, parts))
                .sum();
            subsets * self.chance_of_amount(whole)
        };
        while by_chance(count) > MOST_SOLUTIONS_BY_CHANCE {
            count -= 1;
        }
        candidates.truncate(count);
        candidates.sort_unstable();
        candidates
    }

    fn propose_subset(&self, whole: usize, solution: &Solution, odds_of_any: f64) -> Proposal {
        let last = solution.parts[solution.parts.len() - 1];
        let fit = solution.share / self.chance_of_amount(whole);
        Proposal {
            basis: Basis::Subset,
            whole,
            parts: Parts::new(&solution.parts),
            series: self.parties.of_row[last] as u64,
            is_related: true,
            delay: self.delay(whole, self.day_of_parts(&solution.parts)),
            delay_chance: None,
            fit,
            tries_per_day: 1.0,
            tries_per_day_in_series: 1.0,
            shortfall: None,
            odds: odds_of_any * fit,
            is_habit: false,
        }
    }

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
                        proposals.push(Proposal {
                            is_related: false,
                            tries_per_day: rows_per_day,
                            tries_per_day_in_series: open.len() as f64 / self.span_days,
                            ..self.propose_subset(whole, &solution, 0.0)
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

/// Returns the share of true subsets with this first and last position that have just these.
///
/// Invoices that are paid together tend to be neighbours.
fn share_within_ends(positions: &[usize]) -> f64 {
    let between = positions[positions.len() - 1] - positions[0] - 1;
    let sizes = (between + 1).min(MOST_PARTS - 1) as f64;
    1.0 / sizes / combinations(between, positions.len() - 2)
}

fn combinations(of: usize, chosen: usize) -> f64 {
    (0..chosen)
        .map(|taken| of.saturating_sub(taken) as f64 / (taken + 1) as f64)
        .product()
}

/// Returns the positions of two to five `sizes` that make `sum`, for the first few such subsets.
pub(super) fn subsets_with_sum(sizes: &[i128], sum: i128) -> Vec<Vec<usize>> {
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
