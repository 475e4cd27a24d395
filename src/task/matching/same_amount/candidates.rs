//! Finds the edges: for each class of the bank, the classes of the ledger that it could pair with.
//!
//! Among many, only those are weighed that share a rare word or have the likeliest dates, so that
//! the time for a row is bounded. The others are its *crowd*, and count as one more rival.

use std::ops::Range;

use super::{Contest, Edge};
use crate::error::Result;
use crate::task::matching::Pass;
use crate::task::matching::evidence::{Commonness, Profile};
use crate::task::matching::hashes::short_hash;
use crate::task::matching::names::{Posting, WordIndex, index_keys};
use crate::task::matching::side::{ItemSide, PerSide};
use crate::workers::WorkerPool;

/// Up to this many classes are all weighed.
const MOST_WEIGHED: usize = 20;
/// Of more, this many are weighed: the first figure until some word has singled out a few.
const WEIGHED_OF_CROWD: usize = 12;
const WEIGHED_OF_LATER_CROWD: usize = 2;
/// A row is looked up by this many words.
const MOST_KEYS: usize = 4;
/// A class keeps this many edges.
pub const MOST_EDGES: usize = 12;
/// An edge is dropped if all its pairs together weigh less than this share of having no partner.
const LEAST_WEIGHT: f32 = 0.02;
/// So is one that weighs less than this share of its class's best.
const LEAST_SHARE_OF_BEST: f32 = 1e-5;
/// The share of lookalikes that any row is taken to have beyond the files: amounts recur.
const LEAST_LOOKALIKES: f32 = 2e-4;
const LEAST_LOOKALIKES_IF_COMMON: f32 = 0.005;

impl Contest<'_, '_> {
    pub(super) fn find_edges(&mut self, pool: &WorkerPool) -> Result<()> {
        let first = &self.items[0];
        let equal_amounts = self.items.len().max(first.trail.equal_amounts.into());
        let amount = self.evidence.commonness(first, equal_amounts);
        let delays = self.evidence.delays();
        let mut index = None;
        for class in 0..self.classes.bank.len() {
            pool.check()?;
            let day = self.classes.bank[class].day;
            let ledger = &self.classes.ledger;
            let in_reach = ledger.partition_point(|other| day - other.day > *delays.end())
                ..ledger.partition_point(|other| day - other.day >= *delays.start());
            let bank = self.profile_of_class(ItemSide::Bank, class);
            let mut search = Search {
                class,
                bank: &bank,
                amount,
                first_edge: self.edges.len(),
                crowd: 0.0,
            };
            if in_reach.len() <= MOST_WEIGHED {
                for other in in_reach {
                    self.weigh(&search, other);
                }
            } else {
                let index = index.get_or_insert_with(|| self.index_ledger());
                self.search_crowd(&mut search, index, in_reach);
            }
            self.keep_best_edges(search);
        }
        self.discount_recurring(amount);
        Ok(())
    }

    fn index_ledger(&mut self) -> WordIndex {
        WordIndex::new((0..self.classes.ledger.len()).map(|class| {
            let profile = self.profile_of_class(ItemSide::Ledger, class);
            keys_of(&profile)
        }))
    }

    /// Adds the edge to a class of the ledger, and returns its weight, unless it has been added.
    fn weigh(&mut self, search: &Search, other: usize) -> Option<f32> {
        let days = self.classes.bank[search.class].day - self.classes.ledger[other].day;
        let pass = if days == 0 { Pass::Date } else { Pass::Near };
        let mut added = self.edges[search.first_edge..].iter();
        if !self.evidence.runs(pass) || added.any(|edge| edge.ends.ledger as usize == other) {
            return None;
        }
        let ledger = &*self.profile_of_class(ItemSide::Ledger, other);
        let bank = search.bank;
        let pair = self.evidence.weigh(PerSide { bank, ledger }, search.amount);
        self.edges.push(Edge {
            ends: PerSide {
                bank: search.class as u32,
                ledger: other as u32,
            },
            weight: pair.weight as f32,
            surprise: pair.surprise as f32,
            pairs: 0.0,
            shared_words: pair.shared_words,
            tie: pair.tie,
            objection: pair.objection,
        });
        Some(pair.weight as f32)
    }

    fn search_crowd(&mut self, search: &mut Search, index: &WordIndex, in_reach: Range<usize>) {
        let mut keys = keys_of(search.bank);
        keys.extend(self.evidence.companions_of(search.bank));
        let mut lists = Vec::new();
        for key in keys {
            let all = index.rows_with(key);
            let before = |end: usize| all.partition_point(|posting| (posting.row as usize) < end);
            let rows = &all[before(in_reach.start)..before(in_reach.end)];
            if !rows.is_empty() && rows.len() < in_reach.len() {
                lists.push(rows);
            }
        }
        // The words of one name have the same rows, and count as one.
        let summary = |rows: &&[Posting]| (rows.len(), rows[0].row, rows[rows.len() - 1].row);
        lists.sort_by_key(summary);
        lists.dedup_by_key(|rows| summary(rows));

        let mut quota = WEIGHED_OF_CROWD;
        for rows in lists.into_iter().take(MOST_KEYS) {
            let has_room = self.edges.len() - search.first_edge + rows.len() <= 2 * MOST_WEIGHED;
            let is_few = rows.len() <= MOST_WEIGHED && has_room;
            let count = if is_few { rows.len() } else { quota };
            self.weigh_nearest(
                search,
                rows.len(),
                |position| rows[position].row as usize,
                count,
            );
            quota = WEIGHED_OF_LATER_CROWD;
        }
        let start = in_reach.start;
        self.weigh_nearest(
            search,
            in_reach.len(),
            |position| start + position,
            quota.max(4),
        );
    }

    /// Weighs the `count` classes of a list that are nearest the usual day, and adds the rest of
    /// the list to the crowd, as if they were like the farthest of those.
    fn weigh_nearest(
        &mut self,
        search: &mut Search,
        length: usize,
        class_at: impl Fn(usize) -> usize,
        count: usize,
    ) {
        let usual_day =
            self.classes.bank[search.class].day - self.evidence.usual_delay(search.bank);
        let days_off = |this: &Self, at: usize| this.classes.ledger[class_at(at)].day - usual_day;
        let mut before = partition_point(length, |at| days_off(self, at) < 0);
        let mut after = before;
        let mut masses = Vec::new();
        while masses.len() < count && (before > 0 || after < length) {
            let goes_back = after == length
                || (before > 0 && -days_off(self, before - 1) < days_off(self, after));
            let other = if goes_back {
                before -= 1;
                class_at(before)
            } else {
                after += 1;
                class_at(after - 1)
            };
            if let Some(weight) = self.weigh(search, other) {
                // Most rows of a crowd have partners of their own, and are no rivals.
                let class = &self.classes.ledger[other];
                let free = self
                    .evidence
                    .share_without_partner(ItemSide::Ledger, class.context);
                masses.push(weight * class.size() as f32 * free as f32);
            }
        }
        let unweighed = length - (after - before);
        if unweighed > 0 {
            let farthest = &masses[masses.len() / 2..];
            let mean = farthest.iter().sum::<f32>() / farthest.len().max(1) as f32;
            search.crowd += mean
                * unweighed.min(self.classes_on_like_days(length, &class_at, before..after)) as f32;
        }
    }

    /// Returns how many more classes of a list have dates about as likely as those in `weighed`.
    fn classes_on_like_days(
        &self,
        length: usize,
        class_at: &impl Fn(usize) -> usize,
        weighed: Range<usize>,
    ) -> usize {
        let day_at = |at: usize| self.classes.ledger[class_at(at)].day;
        let first_day = day_at(weighed.start);
        let last_day = day_at(weighed.end - 1);
        let days = last_day - first_day + 2;
        let start = partition_point(length, |at| day_at(at) < first_day - days);
        let end = partition_point(length, |at| day_at(at) <= last_day + days);
        end - start - weighed.len()
    }

    fn keep_best_edges(&mut self, mut search: Search) {
        self.edges[search.first_edge..].sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let size = self.classes.bank[search.class].size() as f32;
        let best = self
            .edges
            .get(search.first_edge)
            .map_or(0.0, |edge| edge.weight);
        let least_weight =
            (LEAST_WEIGHT * (1.0 + search.crowd) / size).max(LEAST_SHARE_OF_BEST * best);
        let is_heavy = |edge: &Edge| {
            edge.weight * self.class(ItemSide::Ledger, edge).size() as f32 >= least_weight
        };
        let heavy = self.edges[search.first_edge..]
            .iter()
            .rposition(is_heavy)
            .map_or(0, |last| last + 1);
        let end = search.first_edge + heavy.min(MOST_EDGES);
        for edge in &self.edges[end..] {
            let class = self.class(ItemSide::Ledger, edge);
            let free = self
                .evidence
                .share_without_partner(ItemSide::Ledger, class.context);
            search.crowd += edge.weight * class.size() as f32 * free as f32;
        }
        self.edges.truncate(end);
        self.classes.bank[search.class].weight_alone = search.crowd;
    }

    /// A rare name and a rare amount would each be evidence, but one party pays one amount again
    /// and again. So both together make a pair no likelier, against its rows having no partners,
    /// than the number of such rows allows. Between rivals they count in full.
    fn discount_recurring(&mut self, amount: Commonness) {
        let least = if amount.is_common {
            LEAST_LOOKALIKES_IF_COMMON
        } else {
            LEAST_LOOKALIKES
        };
        let mut discounts = PerSide::from_fn(|side| vec![1.0f32; self.classes[side].len()]);
        for edge in &self.edges {
            for side in ItemSide::BOTH {
                let class = self.class(side, edge);
                let paired = 1.0 - self.evidence.share_without_partner(side, class.context) as f32;
                let lookalikes = paired * f32::from(class.lookalikes).max(least);
                let discount = &mut discounts[side][edge.ends[side] as usize];
                *discount = discount.max((edge.surprise * lookalikes).sqrt());
            }
        }
        for edge in &mut self.edges {
            edge.weight /= discounts.bank[edge.ends.bank as usize];
            edge.weight /= discounts.ledger[edge.ends.ledger as usize];
        }
        for (class, discount) in self.classes.bank.iter_mut().zip(discounts.bank) {
            class.weight_alone = 1.0 + class.weight_alone / discount;
        }
    }
}

/// The search for the edges of one class of the bank.
struct Search<'s> {
    class: usize,
    bank: &'s Profile<'s>,
    amount: Commonness,
    /// The position of the first edge that it has found.
    first_edge: usize,
    /// The weight of the rows that have no edge.
    crowd: f32,
}

fn keys_of(row: &Profile) -> Vec<u32> {
    let mut keys = index_keys(&row.name);
    if row.item.trail.link != 0 {
        keys.extend(row.item.reference_keys().map(|key| short_hash(key.hash)));
    }
    keys
}

/// Returns the first position up to `length` that is not `is_before`.
fn partition_point(length: usize, is_before: impl Fn(usize) -> bool) -> usize {
    let mut low = 0;
    let mut high = length;
    while low < high {
        let middle = low.midpoint(high);
        if is_before(middle) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}
