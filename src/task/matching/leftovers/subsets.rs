//! Finds two to five rows of one party that add up to a row of the other side.

use super::parties::Relation;
use super::proposals::{Basis, FIRM_ODDS, Parts, Proposal};
use super::sum_search::{MOST_PARTS, subsets_with_sum};
use super::window::Window;
use crate::error::Result;
use crate::task::matching::evidence::{LEAST_USUAL_DELAY_CHANCE, Tie};
use crate::task::matching::same_amount::MARGIN;
use crate::task::matching::side::{ItemSide, PerSide};

/// The parts are sought among this many rows of a party that the whole names.
const MOST_CANDIDATES: usize = 30;
/// Fewer are tried where more than this many of their subsets would add up by chance.
const MOST_SOLUTIONS_BY_CHANCE: f64 = 0.7;
/// The bank pays invoices no more than this many days before or after the ledger has them.
const DELAYS: [i32; 2] = [-5, 100];
/// Taking one subset can leave another as the only one that adds up.
const MOST_ROUNDS: usize = 6;
/// The parties that a whole has only gone together with are each searched, if they are this few.
const MOST_POOLS: usize = 4;

/// Sums are usual in books where a row with candidates has these odds to be one.
const LEAST_ODDS_IF_USUAL: f64 = 0.05;

/// How many wholes have had candidates, and how many of those are expected to be sums.
#[derive(Default)]
struct ShareOfSums {
    wholes: f64,
    sums: f64,
}

impl ShareOfSums {
    fn count(&mut self, proposals_of_whole: &[Proposal]) {
        let odds: f64 = proposals_of_whole
            .iter()
            .map(|proposal| proposal.odds)
            .sum();
        self.wholes += 1.0;
        self.sums += odds / (1.0 + odds);
    }

    /// Returns the odds that the next whole is a sum.
    fn odds(&self) -> f64 {
        (self.sums + 1.0) / (self.wholes - self.sums + 2.0)
    }
}

/// Some of the candidates, which add up.
pub struct Solution {
    pub parts: Vec<usize>,
    /// The share of all true subsets of the candidates that are just this one.
    pub share: f64,
}

impl Window<'_, '_> {
    /// Takes each row that just one subset of its party's rows adds up to. Returns the doubtful.
    ///
    /// The oldest rows go first, since they have the fewest candidates and leave fewer to the next.
    pub fn take_subsets_of_related(&mut self) -> Result<Vec<Proposal>> {
        let mut doubtful = Vec::new();
        for side in ItemSide::BOTH {
            let mut sums = ShareOfSums::default();
            for round in 0..MOST_ROUNDS {
                let open_rows = self.open_row_count();
                let left = self.take_subsets_once(side, &mut sums, round == 0)?;
                // The first round ends knowing more about the share of sums than it started with.
                let is_at_rest =
                    self.open_row_count() == open_rows && (round > 0 || left.is_empty());
                if is_at_rest || round + 1 == MOST_ROUNDS {
                    doubtful.extend(left);
                    break;
                }
            }
        }
        Ok(doubtful)
    }

    fn take_subsets_once(
        &mut self,
        side: ItemSide,
        sums: &mut ShareOfSums,
        is_first: bool,
    ) -> Result<Vec<Proposal>> {
        let mut doubtful = Vec::new();
        for whole in self.open_rows(side) {
            self.pool.check()?;
            let Some(solutions) = self.best_solutions_for(whole) else {
                continue;
            };
            let odds_of_any = sums.odds();
            let mut proposals = Vec::new();
            for solution in &solutions {
                proposals.push(self.propose_subset(whole, solution, odds_of_any));
            }
            self.rank_by_delay(&mut proposals);
            if is_first {
                sums.count(&proposals);
            }
            match &proposals[..] {
                [only] if self.is_firm_subset(only, odds_of_any) => {
                    self.take(&self.verdict_of(only)?)?
                }
                _ => doubtful.extend(proposals),
            }
        }
        Ok(doubtful)
    }

    fn is_firm_subset(&self, proposal: &Proposal, odds_of_any: f64) -> bool {
        // Where hardly any row is a sum, the few that seem to be have the share wrong.
        let firm_odds = if odds_of_any >= LEAST_ODDS_IF_USUAL {
            MARGIN
        } else {
            FIRM_ODDS * FIRM_ODDS
        };
        proposal.odds >= firm_odds
            && self.has_best_claim(proposal)
            && self.rival_part(proposal).is_none()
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

    /// Returns an open row of its party and amount that could stand in for one of the parts.
    pub fn rival_part(&self, proposal: &Proposal) -> Option<usize> {
        let parts = proposal.parts.rows();
        parts.iter().find_map(|&part| {
            let own = self.chance_of_delays(proposal.whole, &[part]);
            self.parties
                .neighbours(self.parties.of_row[part], part)
                .find(|&twin| {
                    self.is_open(twin)
                        && self.rows[twin].units == self.rows[part].units
                        && !parts.contains(&twin)
                        && !self.read_the_same(&[twin], &[part])
                        && MARGIN * self.chance_of_delays(proposal.whole, &[twin]) > own
                })
        })
    }

    /// Rows with the party's usual delays come first. Its single payments, from which those are
    /// known, may be unlike its batches, so the others are tried next.
    fn best_solutions_for(&self, whole: usize) -> Option<Vec<Solution>> {
        match self.solutions_for(whole, true) {
            Some(usual) if !usual.is_empty() => Some(usual),
            _ => self.solutions_for(whole, false),
        }
    }

    /// Returns the subsets that add up to `whole`, or `None` if its party has too few open rows.
    fn solutions_for(&self, whole: usize, only_usual: bool) -> Option<Vec<Solution>> {
        let related = &self.parties.all[self.parties.of_row[whole]].related;
        let (named, others): (Vec<_>, Vec<_>) = related.iter().partition(|one| one.is_by_name());
        let mut pools: Vec<Vec<usize>> = Vec::new();
        if !named.is_empty() {
            pools.push(named.iter().map(|one: &&Relation| one.party).collect());
        } else if others.len() <= MOST_POOLS {
            pools.extend(others.iter().map(|one| vec![one.party]));
        }
        let mut solutions = None;
        for pool in &pools {
            let candidates = self.candidates_for(whole, pool, only_usual);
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
    fn candidates_for(&self, whole: usize, parties: &[usize], only_usual: bool) -> Vec<usize> {
        let allowed = self.evidence.delays();
        let delays = DELAYS[0].max(*allowed.start())..=DELAYS[1].min(*allowed.end());
        let delay_of = |row: &usize| self.delay(whole, self.rows[*row].day);
        let mut candidates = Vec::new();
        for &party in parties {
            let nearby = self.parties.neighbours(party, whole);
            candidates
                .extend(nearby.filter(|row| self.is_open(*row) && delays.contains(&delay_of(row))));
        }
        if only_usual {
            candidates.retain(|&row| {
                !self.evidence.knows_little()
                    && self.chance_of_delays(whole, &[row]) >= LEAST_USUAL_DELAY_CHANCE
            });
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

    pub fn propose_subset(&self, whole: usize, solution: &Solution, odds_of_any: f64) -> Proposal {
        let last = solution.parts[solution.parts.len() - 1];
        let fit = solution.share / self.chance_of_amount(whole);
        Proposal {
            basis: Basis::Subset,
            whole,
            parts: Parts::new(&solution.parts),
            series: self.parties.of_row[last] as u64,
            is_related: true,
            is_of_till: false,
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
}

/// Returns the share of true subsets with this first and last position that have just these.
///
/// Invoices that are paid together tend to be neighbours.
pub fn share_within_ends(positions: &[usize]) -> f64 {
    let between = positions[positions.len() - 1] - positions[0] - 1;
    let sizes = (between + 1).min(MOST_PARTS - 1) as f64;
    1.0 / sizes / combinations(between, positions.len() - 2)
}

fn combinations(of: usize, chosen: usize) -> f64 {
    (0..chosen)
        .map(|taken| of.saturating_sub(taken) as f64 / (taken + 1) as f64)
        .product()
}
