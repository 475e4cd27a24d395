//! Takes the items through their contests, amount by amount.
//!
//! An amount of very many rows, such as a subscription's, would not fit in a small budget. Its rows
//! first meet those of the same full name, and only what is left of them meets all the rest.

use super::Contest;
use crate::engine::{Sorted, Sorter};
use crate::error::Result;
use crate::task::matching::MatchStatus;
use crate::task::matching::duplicates::flag_duplicates;
use crate::task::matching::evidence::Evidence;
use crate::task::matching::groups::{Extent, ItemWriter, each_group_in_parts};
use crate::task::matching::hashes::long_hash;
use crate::task::matching::item::{Item, has_both_sides};
use crate::task::matching::names::Name;
use crate::task::matching::results::{MatchedBy, ResultWriter, Results};
use crate::task::matching::trail::Claim;
use crate::workers::WorkerPool;

/// An amount of more rows than this is crowded. That many fit in every budget.
const MOST_ROWS_IF_UNCROWDED: usize = 20_000;

pub struct AmountStage<'s> {
    pub evidence: &'s Evidence<'s>,
    pub results: &'s Results<'s>,
    /// The stages for what is left: with a link, and without.
    pub by_link: &'s Sorter<'s>,
    pub by_day: &'s Sorter<'s>,
    pub pool: &'s WorkerPool,
}

/// Which rows meet.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    /// Those of one amount, unless it is crowded.
    Amounts,
    /// Those of one crowded amount and one full name.
    FullNames,
    /// What is left of one crowded amount.
    Rest,
}

struct Writers<'s> {
    results: ResultWriter<'s>,
    by_link: ItemWriter<'s>,
    by_day: ItemWriter<'s>,
    next_round: ItemWriter<'s>,
}

impl<'s> AmountStage<'s> {
    pub fn run(&self, mut sorted: Sorted<'s>) -> Result<()> {
        for round in [Round::Amounts, Round::FullNames, Round::Rest] {
            let next_round = Sorter::with_buffer(self.pool.shares().match_buffers(), self.pool);
            self.run_round(round, &sorted, &next_round)?;
            sorted = next_round.finish()?;
            if sorted.bytes() == 0 {
                break;
            }
        }
        Ok(())
    }

    fn run_round(&self, round: Round, sorted: &Sorted, next_round: &Sorter) -> Result<()> {
        let most_rows = if round == Round::Amounts {
            MOST_ROWS_IF_UNCROWDED
        } else {
            usize::MAX
        };
        let start = || Writers {
            results: self.results.writer(),
            by_link: ItemWriter::new(self.by_link),
            by_day: ItemWriter::new(self.by_day),
            next_round: ItemWriter::new(next_round),
        };
        let workers = each_group_in_parts(
            sorted,
            most_rows,
            self.pool,
            start,
            |writers, items, extent| {
                if extent == Extent::Part {
                    return self.hand_on_by_name(items, &mut writers.next_round);
                }
                for item in self.take_firm_pairs(items, &mut writers.results)? {
                    if round == Round::FullNames {
                        writers.next_round.push_by_amount(item)?;
                    } else if item.trail.link == 0 {
                        writers
                            .by_day
                            .push_by_day(item, self.evidence.day_of(&item))?;
                    } else {
                        writers.by_link.push_by_link(item)?;
                    }
                }
                Ok(())
            },
        )?;
        self.pool.map(workers.into_iter(), |writers| {
            writers.next_round.finish()?;
            writers.by_link.finish()?;
            writers.by_day.finish()?;
            writers.results.finish()
        })?;
        Ok(())
    }

    fn hand_on_by_name(&self, items: Vec<Item>, writer: &mut ItemWriter) -> Result<()> {
        for mut item in items {
            item.trail.equal_amounts = u16::MAX;
            let full_name = Name::of(item.texts()).full_name(self.evidence.background.rarity);
            // Any other row stands alone, and so passes through that round.
            let name = match full_name {
                Some(name) if item.trail.claim == Claim::Nothing => name,
                _ => long_hash(item.bytes),
            };
            writer.push_under(item, |key| {
                key.extend(name.to_be_bytes());
                key.extend_from_slice(item.book());
                item.amount.write_canonical(key);
            })?;
        }
        Ok(())
    }

    /// Matches the items of one amount that are beyond doubt, and returns the others.
    fn take_firm_pairs<'i>(
        &self,
        mut items: Vec<Item<'i>>,
        results: &mut ResultWriter,
    ) -> Result<Vec<Item<'i>>> {
        if !has_both_sides(&items) {
            return Ok(items);
        }
        let mut is_taken = vec![false; items.len()];
        let mut contest = Contest::new(&items, self.evidence, self.pool)?;
        contest.take_firm(false, &mut |verdict| {
            let mut matched = Vec::with_capacity(verdict.rows.len());
            for row in verdict.rows {
                is_taken[row] = true;
                matched.push(items[row]);
            }
            let by = MatchedBy::Pass(verdict.pass);
            results.add(MatchStatus::Matched, by, &verdict.reason, &matched)
        })?;
        if !is_taken.contains(&false) {
            return Ok(Vec::new());
        }
        let trails = contest.trails();
        drop(contest);
        for (item, trail) in items.iter_mut().zip(trails) {
            item.trail = trail;
        }
        flag_duplicates(&mut items, &is_taken);
        let mut is_taken = is_taken.into_iter();
        items.retain(|_| is_taken.next() == Some(false));
        Ok(items)
    }
}
