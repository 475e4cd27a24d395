//! Decides among the rows of one amount.
//!
//! Rows that read the same and have one day are a *class*. An *edge* joins a class of the bank to
//! one of the ledger that it could pair with. From the edges' weights follows how many pairs each
//! is expected to have, given that every row has one partner at most.

mod beliefs;
mod candidates;
mod clusters;
mod stage;
#[cfg(test)]
mod tests;
mod verdicts;

use std::ops::Range;
use std::rc::Rc;

pub use stage::AmountStage;
pub use verdicts::Verdict;

use super::evidence::{Context, Evidence, Objection, Profile, Tie};
use super::item::{Item, NO_DAY};
use super::side::{ItemSide, PerSide};
use super::trail::Trail;
use crate::error::Result;
use crate::workers::WorkerPool;

/// A match is firm if it is this many times likelier than each rival.
pub const MARGIN: f64 = 7.0;
/// A pair is learned from if it is this likely.
const LEAST_CHANCE_TO_LEARN: f64 = 0.8;
/// The profiles of this many rows are kept. Those of further rows are made again when needed.
const MOST_PROFILES: usize = 4096;

/// Rows of one side and day that nothing but serial numbers tells apart.
#[derive(Default)]
struct Class {
    /// Its part of [`Contest::order`].
    rows: Range<u32>,
    /// How many of its rows have been matched. They are its first.
    taken: u32,
    /// The one of its dates that is compared.
    day: i32,
    both_dates: [i32; 2],
    context: Context,
    /// Its rows are equal in every text, so it makes no difference which is taken.
    is_uniform: bool,
    lookalikes: u16,
    /// The weight of having no partner among its edges, where that of an ordinary row is 1.
    weight_alone: f32,
}

impl Class {
    fn size(&self) -> u32 {
        self.rows.end - self.rows.start
    }

    fn left(&self) -> u32 {
        self.size() - self.taken
    }
}

#[derive(Clone, Copy)]
struct Edge {
    /// The position of its class on each side.
    ends: PerSide<u32>,
    weight: f32,
    /// As [`super::evidence::PairWeight::surprise`].
    surprise: f32,
    /// How many pairs it is expected to have, beyond those that have been taken.
    pairs: f32,
    shared_words: u32,
    tie: Tie,
    objection: Option<Objection>,
}

pub struct Contest<'c, 'a> {
    items: &'c [Item<'a>],
    evidence: &'c Evidence<'c>,
    /// The positions of the dated items, class by class.
    order: Vec<u32>,
    /// In order of day.
    classes: PerSide<Vec<Class>>,
    /// In the order of their classes at the bank.
    edges: Vec<Edge>,
    /// Each has its item's position, and stands at that position's remainder.
    profiles: Vec<Option<(u32, Rc<Profile<'a>>)>>,
}

impl<'c, 'a> Contest<'c, 'a> {
    /// Weighs `items`, which have one amount and are in the order of their bytes.
    pub fn new(
        items: &'c [Item<'a>],
        evidence: &'c Evidence,
        pool: &WorkerPool,
    ) -> Result<Contest<'c, 'a>> {
        let mut contest = Contest {
            items,
            evidence,
            order: Vec::with_capacity(items.len()),
            classes: PerSide::default(),
            edges: Vec::new(),
            profiles: vec![None; items.len().min(MOST_PROFILES)],
        };
        contest.find_classes();
        contest.find_edges(pool)?;
        beliefs::expect_pairs(&contest.classes, &mut contest.edges, pool)?;

        Ok(contest)
    }

    fn profile(&mut self, position: u32) -> Rc<Profile<'a>> {
        let place = position as usize % self.profiles.len();
        match &self.profiles[place] {
            Some((kept, profile)) if *kept == position => profile.clone(),
            _ => {
                let profile = Rc::new(self.evidence.profile(self.items[position as usize]));
                self.profiles[place] = Some((position, profile.clone()));
                profile
            }
        }
    }

    fn class(&self, side: ItemSide, edge: &Edge) -> &Class {
        &self.classes[side][edge.ends[side] as usize]
    }

    fn profile_of_class(&mut self, side: ItemSide, class: usize) -> Rc<Profile<'a>> {
        self.profile(self.order[self.classes[side][class].rows.start as usize])
    }

    fn find_classes(&mut self) {
        let mut rows = Vec::with_capacity(self.items.len());
        for (position, item) in (0..).zip(self.items) {
            if item.day != NO_DAY {
                let profile = self.profile(position);
                let days = [self.evidence.day_of(item), item.day, item.other_day()];
                let class = (item.side, days, profile.wording);
                rows.push((class, position, profile.context));
            }
        }
        rows.sort_by_key(|(class, ..)| *class);
        for alike in rows.chunk_by(|a, b| a.0 == b.0) {
            let ((side, days, _), first, context) = alike[0];
            let first = &self.items[first as usize];
            let start = self.order.len() as u32;
            self.order
                .extend(alike.iter().map(|(_, position, _)| position));
            let mut others = alike[1..].iter().map(|row| &self.items[row.1 as usize]);
            self.classes[side].push(Class {
                rows: start..self.order.len() as u32,
                taken: 0,
                day: days[0],
                both_dates: [days[1], days[2]],
                context,
                is_uniform: others.all(|item| item.texts().eq(first.texts())),
                lookalikes: first.trail.lookalikes,
                weight_alone: 1.0,
            });
        }
        for side in ItemSide::BOTH {
            count_lookalikes(&mut self.classes[side]);
        }
    }

    /// Visits the first rows of each edge that is likely to have a pair.
    pub fn each_likely_pair(
        &mut self,
        mut visit: impl FnMut(PerSide<&Profile>, Option<Objection>),
    ) {
        for position in 0..self.edges.len() {
            let edge = self.edges[position];
            if f64::from(edge.pairs) >= LEAST_CHANCE_TO_LEARN {
                let bank = &*self.profile_of_class(ItemSide::Bank, edge.ends.bank as usize);
                let ledger = &*self.profile_of_class(ItemSide::Ledger, edge.ends.ledger as usize);
                visit(PerSide { bank, ledger }, edge.objection);
            }
        }
    }

    /// Visits each class with its rows, and how many of them are expected to have a partner.
    pub fn each_class(&self, mut visit: impl FnMut(ItemSide, Context, f64, f64)) {
        for side in ItemSide::BOTH {
            let mut with_partner = vec![0.0; self.classes[side].len()];
            for edge in &self.edges {
                with_partner[edge.ends[side] as usize] += f64::from(edge.pairs);
            }
            for (class, with_partner) in self.classes[side].iter().zip(with_partner) {
                visit(side, class.context, class.size().into(), with_partner);
            }
        }
    }

    /// Returns each item's trail, with what a later contest among fewer rows needs to know.
    fn trails(&self) -> Vec<Trail> {
        let mut trails: Vec<Trail> = self.items.iter().map(|item| item.trail).collect();
        let equal_amounts = u16::try_from(self.items.len()).unwrap_or(u16::MAX);
        for class in self.classes.bank.iter().chain(&self.classes.ledger) {
            for row in class.rows.clone() {
                let trail = &mut trails[self.order[row as usize] as usize];
                trail.equal_amounts = trail.equal_amounts.max(equal_amounts);
                trail.lookalikes = class.lookalikes;
            }
        }
        trails
    }
}

fn count_lookalikes(classes: &mut [Class]) {
    if let [only] = classes
        && only.size() == 1
    {
        return;
    }
    let mut rows_of_party = foldhash::HashMap::<u32, u32>::default();
    for class in classes.iter() {
        *rows_of_party.entry(class.context.party).or_default() += class.size();
    }
    for class in classes {
        let others = u16::try_from(rows_of_party[&class.context.party] - 1).unwrap_or(u16::MAX);
        class.lookalikes = class.lookalikes.max(others);
    }
}
