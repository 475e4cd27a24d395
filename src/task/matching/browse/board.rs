//! A finished match with the decisions that have been made on it since.
//!
//! A run takes too long to follow a click. So a decision only hides the groups that it is about,
//! adds those that take their place, and corrects the tally by both. The next run does the same to
//! those rows, and may also match others, by what the decision has taught.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::rows::{ItemRow, MatchRow};
use crate::engine::{Classes, Group, View};
use crate::error::Result;
use crate::task::matching::item::{Item, bank_less_ledger};
use crate::task::matching::reason::BY_HAND;
use crate::task::matching::results::ResultGroup;
use crate::task::matching::tally::Tally;
use crate::task::matching::{Decisions, Lesson, MatchStatus, MatchSummary, Matching};
use crate::value::day_of;
use crate::workers::WorkerPool;

/// What the user has decided on some groups, which are named by their IDs.
#[derive(Debug, Clone)]
pub enum Decision {
    /// The open items make one match.
    Match(Vec<u64>),
    /// Each suggestion becomes a match.
    Accept(Vec<u64>),
    /// The rows of each match or suggestion become open items.
    KeepApart(Vec<u64>),
}

impl Decision {
    pub fn groups(&self) -> &[u64] {
        match self {
            Decision::Match(ids) | Decision::Accept(ids) | Decision::KeepApart(ids) => ids,
        }
    }
}

/// A group's ID is its position in the run's result. Those of added groups follow the last.
#[derive(Clone)]
pub struct Board {
    pub matching: Arc<Matching>,
    pub summary: MatchSummary,
    stored: View,
    hidden: HashSet<u64>,
    added: Vec<Arc<AddedGroup>>,
    tally: Tally,
}

pub(super) struct AddedGroup {
    status: MatchStatus,
    /// The bytes of its items, the bank's first.
    items: Vec<Arc<[u8]>>,
}

/// A match or an open item, whether a run has found it or a decision has made it.
#[derive(Clone, Copy)]
pub(super) enum BoardGroup<'a> {
    Stored(&'a Group<'a>),
    Added(u64, &'a AddedGroup),
}

impl Board {
    pub fn new(matching: Arc<Matching>) -> Board {
        Board {
            summary: matching.summary.clone(),
            stored: matching.view(Classes::ALL),
            hidden: HashSet::new(),
            added: Vec::new(),
            tally: matching.basis.tally.clone(),
            matching,
        }
    }

    /// Returns the board after a decision, and adds that to `decisions`.
    pub fn decide(&self, decision: &Decision, decisions: &mut Decisions) -> Result<Board> {
        let mut groups = Vec::new();
        self.each_of(decision.groups(), |group| {
            if self.has(group.id()) {
                groups.push(self.rows_of(group, 0..group.item_count())?);
            }
            Ok(())
        })?;

        let mut board = self.clone();
        let mut removed = Tally::default();
        for rows in &groups {
            board.hidden.insert(rows[0].group);
            removed.count(rows[0].status, &items_of(rows), self.last_day())?;
        }
        board.tally.take(&removed)?;

        if matches!(decision, Decision::Match(_)) && !groups.is_empty() {
            let mut rows: Vec<ItemRow> = groups.into_iter().flatten().collect();
            rows.sort_by_key(|row| row.side);
            groups = vec![rows];
        }
        let is_match = !matches!(decision, Decision::KeepApart(_));
        if is_match {
            decisions.match_rows(&groups);
            for rows in &groups {
                let difference = bank_less_ledger(&items_of(rows))?;
                let tolerance = self.matching.basis.tolerance;
                board.add(MatchStatus::of_difference(difference, tolerance), rows)?;
            }
        } else {
            decisions.keep_apart(&groups);
            for row in groups.iter().flatten() {
                board.add(MatchStatus::Open, std::slice::from_ref(row))?;
            }
        }
        decisions.learn(groups.iter().filter_map(|rows| Lesson::of(rows, is_match)));

        let figures = self.matching.basis.figures.clone();
        let lost = self.summary.lost_decisions.clone();
        board.summary = MatchSummary::new(figures, &board.tally, lost)?;
        Ok(board)
    }

    fn add(&mut self, status: MatchStatus, rows: &[ItemRow]) -> Result<()> {
        let last_day = self.last_day();
        self.tally.count(status, &items_of(rows), last_day)?;
        let items = rows.iter().map(|row| row.bytes.clone()).collect();
        self.added.push(Arc::new(AddedGroup { status, items }));
        Ok(())
    }

    /// Returns the day from which ages are counted.
    pub(super) fn last_day(&self) -> Option<i32> {
        self.summary.as_of.map(day_of)
    }

    /// Returns whether a group exists, and no decision has replaced it.
    pub(super) fn has(&self, id: u64) -> bool {
        id < self.stored.count() + self.added.len() as u64 && !self.hidden.contains(&id)
    }

    /// Visits all groups of a status in no order, with a state that `start` makes for each worker.
    pub(super) fn visit<S: Send>(
        &self,
        status: MatchStatus,
        pool: &WorkerPool,
        start: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, BoardGroup) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let visit_unless_hidden = |state: &mut S, group: BoardGroup| {
            if self.hidden.contains(&group.id()) {
                return Ok(());
            }
            visit(state, group)
        };
        let classes = Classes::only(status.class());
        let store = &self.matching.store;
        let mut states = store.visit(classes, pool, &start, |state, group| {
            visit_unless_hidden(state, BoardGroup::Stored(group))
        })?;
        let mut state = start();
        for (id, group) in (self.stored.count()..).zip(&self.added) {
            if group.status == status {
                visit_unless_hidden(&mut state, BoardGroup::Added(id, group))?;
            }
        }
        states.push(state);
        Ok(states)
    }

    /// Visits these groups in the order of their IDs.
    pub(super) fn each_of(
        &self,
        ids: &[u64],
        mut visit: impl FnMut(BoardGroup) -> Result<()>,
    ) -> Result<()> {
        let mut ids = ids.to_vec();
        ids.sort_unstable();
        ids.dedup();
        let first_added = self.stored.count();
        let (stored, added) = ids.split_at(ids.partition_point(|id| *id < first_added));
        self.stored
            .each_at(stored, |group| visit(BoardGroup::Stored(group)))?;
        for &id in added {
            if let Some(group) = self.added.get((id - first_added) as usize) {
                visit(BoardGroup::Added(id, group))?;
            }
        }
        Ok(())
    }

    /// Converts these groups, and keeps their order.
    fn map<T>(&self, ids: &[u64], convert: impl Fn(BoardGroup) -> Result<T>) -> Result<Vec<T>> {
        let mut by_id = Vec::with_capacity(ids.len());
        self.each_of(ids, |group| {
            by_id.push((group.id(), Some(convert(group)?)));
            Ok(())
        })?;
        let converted = ids.iter().filter_map(|id| {
            let position = by_id.binary_search_by_key(id, |(id, _)| *id).ok()?;
            by_id[position].1.take()
        });
        Ok(converted.collect())
    }

    /// Returns the open items with these IDs.
    pub fn open_items(&self, ids: &[u64]) -> Result<Vec<ItemRow>> {
        let rows = self.map(ids, |group| self.rows_of(group, 0..1))?;
        Ok(rows.into_iter().flatten().collect())
    }

    /// Returns the matches with these IDs.
    pub fn matches(&self, ids: &[u64]) -> Result<Vec<MatchRow>> {
        self.map(ids, |group| MatchRow::new(group, &self.matching))
    }

    /// Returns the items at these positions of each of some matches. The bank's come first.
    pub fn items_of_matches(&self, ids: &[u64], items: Range<u64>) -> Result<Vec<ItemRow>> {
        let rows = self.map(ids, |group| self.rows_of(group, items.clone()))?;
        Ok(rows.into_iter().flatten().collect())
    }

    pub(super) fn rows_of(&self, group: BoardGroup, positions: Range<u64>) -> Result<Vec<ItemRow>> {
        let mut rows = Vec::new();
        group.each_item_in(positions, |item| {
            rows.push(ItemRow::new(&item, group, &self.matching));
            Ok(())
        })?;
        Ok(rows)
    }
}

fn items_of(rows: &[ItemRow]) -> Vec<Item<'_>> {
    rows.iter().map(ItemRow::item).collect()
}

impl<'a> BoardGroup<'a> {
    pub fn id(self) -> u64 {
        match self {
            BoardGroup::Stored(group) => ResultGroup::new(group).numbering().groups - 1,
            BoardGroup::Added(id, _) => id,
        }
    }

    pub fn status(self) -> MatchStatus {
        match self {
            BoardGroup::Stored(group) => ResultGroup::new(group).status(),
            BoardGroup::Added(_, group) => group.status,
        }
    }

    /// A match by hand gets its number from the next run.
    pub fn match_number(self) -> Option<u64> {
        match self {
            BoardGroup::Stored(group) => ResultGroup::new(group).match_number(),
            BoardGroup::Added(..) => None,
        }
    }

    pub fn why_and_rivals(self) -> [&'a str; 2] {
        match self {
            BoardGroup::Stored(group) => ResultGroup::new(group).why_and_rivals(),
            BoardGroup::Added(_, group) if group.status == MatchStatus::Open => ["", ""],
            BoardGroup::Added(..) => [BY_HAND, ""],
        }
    }

    pub fn item_count(self) -> u64 {
        match self {
            BoardGroup::Stored(group) => group.line_count,
            BoardGroup::Added(_, group) => group.items.len() as u64,
        }
    }

    pub fn each_item(self, visit: impl FnMut(Item) -> Result<()>) -> Result<()> {
        self.each_item_in(0..self.item_count(), visit)
    }

    pub fn each_item_in(
        self,
        positions: Range<u64>,
        mut visit: impl FnMut(Item) -> Result<()>,
    ) -> Result<()> {
        let positions = positions.start..positions.end.min(self.item_count());
        match self {
            BoardGroup::Stored(group) => ResultGroup::new(group).each_item_in(positions, visit),
            BoardGroup::Added(_, group) => {
                for position in positions {
                    visit(Item::read(&group.items[position as usize]))?;
                }
                Ok(())
            }
        }
    }
}
