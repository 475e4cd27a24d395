//! Deals with the rows that remain rivals. A *cluster* is the edges that connect such rows.

use super::beliefs::edges_of;
use super::verdicts::{FIRM_CHANCE, LEAST_PAIRS_OF_RIVAL, cannot_be_told_apart};
use super::{Class, Contest, Verdict};
use crate::error::Result;
use crate::task::matching::Pass;
use crate::task::matching::reason::{MOST_RIVALS, Reason};
use crate::task::matching::sets::DisjointSets;
use crate::task::matching::side::{ItemSide, PerSide};

/// Rows cannot be told apart if no pair is this many times likelier than by lot.
const MOST_PREFERENCE: f32 = 1.3;
/// From this many pairs on, rows that can hardly be told apart are one suggestion.
const LEAST_PAIRS_OF_GROUP: usize = 4;
const MOST_CHANCE_IN_GROUP: f64 = 0.7;
/// How likely such a suggestion is to be what a person wants.
const CHANCE_OF_GROUP: f64 = 0.8;

impl Contest<'_, '_> {
    /// Returns the positions of each cluster's edges.
    fn clusters(&self) -> Vec<Vec<usize>> {
        let mut open: Vec<usize> = (0..self.edges.len()).collect();
        open.retain(|&edge| {
            let edge = &self.edges[edge];
            edge.pairs >= LEAST_PAIRS_OF_RIVAL && self.most_pairs(edge) > 0
        });
        if open.is_empty() {
            return Vec::new();
        }
        let first_of_ledger = self.classes.bank.len();
        let mut sets = DisjointSets::new(first_of_ledger + self.classes.ledger.len());
        for ends in open.iter().map(|&edge| self.edges[edge].ends) {
            sets.join(ends.bank as usize, first_of_ledger + ends.ledger as usize);
        }
        let root_of = |edge: &usize| sets.root(self.edges[*edge].ends.bank as usize);
        open.sort_by_key(root_of);
        open.chunk_by(|a, b| root_of(a) == root_of(b))
            .map(<[usize]>::to_vec)
            .collect()
    }

    /// Returns the positions of a cluster's classes, in order of day.
    fn ends_of(&self, cluster: &[usize]) -> PerSide<Vec<u32>> {
        PerSide::from_fn(|side| {
            let mut ends: Vec<u32> = cluster
                .iter()
                .map(|&edge| self.edges[edge].ends[side])
                .collect();
            ends.sort_unstable();
            ends.dedup();
            ends
        })
    }

    /// Matches the clusters whose rows surely belong to each other, and only leave open which to
    /// which: in order of date if they are of one party, and as one group if nothing tells.
    pub(super) fn take_closed_clusters(
        &mut self,
        found: &mut dyn FnMut(Verdict) -> Result<()>,
    ) -> Result<()> {
        for cluster in self.clusters() {
            let ends = self.ends_of(&cluster);
            let classes = PerSide::from_fn(|side| -> Vec<&Class> {
                ends[side]
                    .iter()
                    .map(|&end| &self.classes[side][end as usize])
                    .collect()
            });
            let rows = PerSide::from_fn(|side| {
                classes[side].iter().map(|class| class.left()).sum::<u32>()
            });
            let edges = || cluster.iter().map(|&edge| &self.edges[edge]);
            let pairs: f32 = edges().map(|edge| edge.pairs).sum();
            let is_closed = rows.bank == rows.ledger
                && pairs >= (rows.bank as f32 - 0.5).max(rows.bank as f32 * FIRM_CHANCE)
                && edges().all(|edge| edge.objection.is_none());
            if !is_closed {
                continue;
            }
            let is_one_party = |classes: &[&Class]| {
                classes
                    .iter()
                    .all(|class| class.context.party == classes[0].context.party)
            };
            let is_by_lot = edges().all(|edge| {
                let left = |side| self.class(side, edge).left() as f32;
                let by_lot = left(ItemSide::Bank) * left(ItemSide::Ledger) / rows.bank as f32;
                edge.pairs <= MOST_PREFERENCE * by_lot
            });
            let has_distinct_days = |classes: &[&Class]| {
                classes.is_sorted_by(|a, b| (a.day, a.both_dates) < (b.day, b.both_dates))
            };
            let is_series = [&classes.bank, &classes.ledger]
                .into_iter()
                .all(|classes| is_one_party(classes) && has_distinct_days(classes));
            let is_uniform = |classes: &[&Class]| matches!(classes, [only] if only.is_uniform);
            let plan = if is_series || is_uniform(&classes.bank) || is_uniform(&classes.ledger) {
                self.plan_in_order(&ends)
            } else {
                None
            };
            if let Some(plan) = plan {
                for (edge, pairs) in plan {
                    self.take_pairs(edge, pairs, found)?;
                }
            } else if is_by_lot {
                found(self.take_all(&ends, rows.bank))?;
            }
        }
        Ok(())
    }

    /// Returns the edges and their pairs that match the first row to the first, and so on, unless
    /// that would split rows which cannot be told apart, or make an unlikely pair.
    fn plan_in_order(&self, ends: &PerSide<Vec<u32>>) -> Option<Vec<(usize, u32)>> {
        let mut plan = Vec::new();
        let mut next = PerSide::<usize>::default();
        let mut used = PerSide::<u32>::default();
        while next.bank < ends.bank.len() {
            let here = PerSide::from_fn(|side| ends[side][next[side]]);
            let edge =
                edges_of(&self.edges, here.bank).find(|&edge| self.edges[edge].ends == here)?;
            if self.edges[edge].pairs < LEAST_PAIRS_OF_RIVAL {
                return None;
            }
            let classes = PerSide::from_fn(|side| self.class(side, &self.edges[edge]));
            let pairs = (classes.bank.left() - used.bank).min(classes.ledger.left() - used.ledger);
            for side in ItemSide::BOTH {
                if !classes[side].is_uniform && pairs < classes[side].left() {
                    return None;
                }
                used[side] += pairs;
                if used[side] == classes[side].left() {
                    next[side] += 1;
                    used[side] = 0;
                }
            }
            plan.push((edge, pairs));
        }
        Some(plan)
    }

    fn take_all(&mut self, ends: &PerSide<Vec<u32>>, pairs: u32) -> Verdict {
        let mut rows = Vec::new();
        for side in ItemSide::BOTH {
            for &class in &ends[side] {
                let left = self.classes[side][class as usize].left();
                rows.extend(self.take_rows(side, class, left));
            }
        }
        self.group_of(rows, pairs, 1.0)
    }

    fn group_of(&self, rows: Vec<usize>, pairs: u32, chance: f64) -> Verdict {
        let day_of = |row: &usize| self.evidence.day_of(&self.items[*row]);
        let is_one_day = rows.iter().all(|row| day_of(row) == day_of(&rows[0]));
        Verdict {
            rows,
            pass: if is_one_day { Pass::Date } else { Pass::Near },
            reason: Reason::new(cannot_be_told_apart(pairs)),
            chance,
        }
    }

    /// Returns the likeliest pairs among the rows that are left, with their rivals.
    pub fn suggestions(mut self) -> Vec<Verdict> {
        let mut suggestions = Vec::new();
        for cluster in self.clusters() {
            suggestions.extend(self.suggestions_in(cluster));
        }
        suggestions
    }

    fn suggestions_in(&mut self, mut cluster: Vec<usize>) -> Vec<Verdict> {
        cluster.sort_by(|&a, &b| self.edges[b].pairs.total_cmp(&self.edges[a].pairs));
        let expected: f32 = cluster.iter().map(|&edge| self.edges[edge].pairs).sum();
        let has_objection = cluster
            .iter()
            .any(|&edge| self.edges[edge].objection.is_some());
        let chosen = self.take_likeliest(&cluster);

        let pairs = chosen.len();
        let chance = chosen
            .iter()
            .map(|(_, verdict)| verdict.chance)
            .sum::<f64>()
            / pairs as f64;
        let are_all_expected = expected >= FIRM_CHANCE * pairs as f32 && !has_objection;
        if pairs >= LEAST_PAIRS_OF_GROUP && chance < MOST_CHANCE_IN_GROUP && are_all_expected {
            let rows = chosen
                .into_iter()
                .flat_map(|(_, verdict)| verdict.rows)
                .collect();
            return vec![self.group_of(rows, pairs as u32, CHANCE_OF_GROUP)];
        }
        self.with_rivals(chosen, &cluster)
    }

    /// Takes pairs from the edges in their order, and returns each with the position of its edge.
    fn take_likeliest(&mut self, cluster: &[usize]) -> Vec<(usize, Verdict)> {
        let mut chosen = Vec::new();
        for &position in cluster {
            loop {
                let edge = self.edges[position];
                if self.most_pairs(&edge) == 0 || edge.pairs < LEAST_PAIRS_OF_RIVAL {
                    break;
                }
                let mut chance = self.chance_of_next_pair(&edge);
                let PerSide { bank, ledger } = PerSide::from_fn(|side| self.class(side, &edge));
                if !bank.is_uniform && !ledger.is_uniform {
                    chance /= f64::from(bank.size().min(ledger.size()));
                }
                let verdict = self.take_verdict(position, 1);
                chosen.push((position, Verdict { chance, ..verdict }));
            }
        }
        chosen
    }

    fn with_rivals(&self, chosen: Vec<(usize, Verdict)>, cluster: &[usize]) -> Vec<Verdict> {
        let mut by_end = PerSide::<foldhash::HashMap<u32, Vec<usize>>>::default();
        for &edge in cluster {
            for side in ItemSide::BOTH {
                let end = self.edges[edge].ends[side];
                by_end[side].entry(end).or_default().push(edge);
            }
        }
        let mut verdicts = Vec::new();
        for (position, mut verdict) in chosen {
            let edge = &self.edges[position];
            let at_end = |side| {
                by_end[side][&edge.ends[side]]
                    .iter()
                    .take(MOST_RIVALS + 1)
                    .copied()
            };
            let nearby: Vec<usize> = ItemSide::BOTH.into_iter().flat_map(at_end).collect();
            self.add_rivals(edge, &nearby, &mut verdict);
            verdicts.push(verdict);
        }
        verdicts
    }
}
