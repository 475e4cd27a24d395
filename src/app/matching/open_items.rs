//! The open items of both sides, to tick and match by hand.

use std::sync::Arc;

use egui::Ui;

use super::desk::Change;
use super::result::Shown;
use super::side_list::SideList;
use super::ticked::{Action, Ticked};
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::error::Error;
use crate::task::matching::browse::{Candidate, Decision};
use crate::task::matching::{ItemSide, PerSide};
use crate::workers::WorkerPool;

/// Side by side in a narrower space, the lists' categories and notes would be out of sight.
const LEAST_WIDTH_SIDE_BY_SIDE: f32 = 1400.0;

#[derive(Default)]
pub struct OpenItems {
    sides: PerSide<SideList>,
    ticked: Ticked,
    /// The side that was ticked first. Only its ticks rank the other list, so that a list never
    /// changes its order because one of its own rows was clicked.
    leading_side: Option<ItemSide>,
    ranking: Pending<Vec<Candidate>>,
    /// The side whose search takes Ctrl+F.
    last_used_side: ItemSide,
    /// Enter was pressed before the candidates were known.
    is_enter_waiting: bool,
    error: Option<Error>,
}

impl OpenItems {
    pub fn is_busy(&self) -> bool {
        self.sides.bank.is_busy() || self.sides.ledger.is_busy() || self.ranking.is_running()
    }

    /// Takes up a new board or new notes.
    pub fn follow(&mut self, shown: &Shown) {
        for side in ItemSide::BOTH {
            self.sides[side].follow(shown);
        }
        self.read_ticked(shown);
    }

    pub fn ui(&mut self, ui: &mut Ui, shown: &Shown) -> Change {
        self.update(ui, shown);
        if let Some(error) = &self.error {
            widgets::error(ui, error);
        }
        let can_decide = self.can_decide(shown);
        let best = self.best_candidate().cloned();
        let bar = widgets::bottom_panel("ticked").show(ui, |ui| {
            let bar_ui = |ui: &mut Ui| self.ticked.ui(ui, shown, best.as_ref(), can_decide);
            widgets::card(ui).show(ui, bar_ui).inner
        });
        let (mut change, mut action) = bar.inner;
        egui::CentralPanel::no_frame().show(ui, |ui| self.sides_ui(ui, shown));

        if self.is_enter_waiting && !self.is_busy() {
            self.is_enter_waiting = false;
            if self.can_decide(shown) {
                action = self.ticked.action_of_enter(self.best_candidate());
            }
        }
        if let Some(action) = action {
            self.act(ui, action, shown, &mut change);
        }
        change
    }

    /// The rows of a list that is about to be replaced may not be open any more.
    fn can_decide(&self, shown: &Shown) -> bool {
        let is_on_board = |side| {
            let list = self.sides[side].found();
            list.is_some_and(|list| Arc::ptr_eq(&list.board, shown.board))
        };
        !shown.is_stale && ItemSide::BOTH.into_iter().all(is_on_board)
    }

    /// Returns what the ticked rows would be matched with, if they are all of one side.
    fn best_candidate(&self) -> Option<&Candidate> {
        let other = self.leading_side?.other();
        if self.ranking.is_running() || self.ticked.only_side() != self.leading_side {
            return None;
        }
        self.sides[other].best_candidate()
    }

    fn update(&mut self, ui: &Ui, shown: &Shown) {
        let mut has_new_rows = false;
        for side in ItemSide::BOTH {
            has_new_rows |= self.sides[side].update(ui, side, shown);
        }
        if has_new_rows {
            self.read_ticked(shown);
            self.start_ranking(ui, shown);
        }
        match (self.ranking.take(), self.leading_side) {
            (Some(Ok(found)), Some(side)) => self.sides[side.other()].show_candidates(found),
            (Some(Err(error)), _) => self.error = Some(error),
            _ => {}
        }
    }

    fn read_ticked(&mut self, shown: &Shown) {
        let tick_count = self.sides.bank.tick_count() + self.sides.ledger.tick_count();
        let rows = PerSide::try_from_fn(|side| self.sides[side].ticked_rows());
        self.error = None;
        let PerSide { bank, ledger } = rows.unwrap_or_else(|error| {
            self.error = Some(error);
            PerSide::default()
        });
        self.ticked = Ticked::new([bank, ledger].concat(), tick_count, shown);
    }

    fn start_ranking(&mut self, ui: &Ui, shown: &Shown) {
        self.ranking.cancel();
        let Some(side) = self.leading_side else {
            return;
        };
        let rows = self.ticked.rows_of(side);
        let other = &mut self.sides[side.other()];
        let Some(list) = other.found().filter(|_| !rows.is_empty()).cloned() else {
            return other.show_candidates(Vec::new());
        };
        let budget = shown.outcome.job.budget.clone();
        self.ranking.start(ui.ctx(), move |control| {
            list.candidates_for(&rows, &WorkerPool::new(&budget, control)?)
        });
    }

    fn follow_ticks(&mut self, ui: &Ui, side: ItemSide, shown: &Shown) {
        self.read_ticked(shown);
        self.is_enter_waiting = false;
        if self.ticked.only_side() == Some(side) && self.leading_side != Some(side) {
            self.leading_side = Some(side);
        }
        if self.leading_side == Some(side) {
            self.start_ranking(ui, shown);
        }
        ui.ctx().request_repaint();
    }

    fn act(&mut self, ui: &Ui, action: Action, shown: &Shown, change: &mut Change) {
        if let (Action::TakeCandidate, Some(side)) = (action, self.leading_side) {
            self.sides[side.other()].tick_best_candidate();
            self.read_ticked(shown);
            ui.ctx().request_repaint();
            // A difference is only shown. It takes a click to match in spite of it.
            if !self.ticked.is_balanced() {
                return;
            }
        }
        let rows = self.ticked.rows();
        match action {
            Action::Match | Action::TakeCandidate => {
                let groups = rows.iter().map(|row| row.group).collect();
                change.decision = Some(Decision::Match(groups));
            }
            Action::Release => {
                let unchanged = || shown.decisions.clone();
                change.decisions.get_or_insert_with(unchanged).release(rows);
            }
            Action::Untick => {}
        }
        for side in ItemSide::BOTH {
            match action {
                Action::Untick => self.sides[side].untick_all(),
                _ => self.sides[side].untick_in_sight(),
            }
            self.sides[side].show_candidates(Vec::new());
        }
        self.ranking.cancel();
        self.leading_side = None;
        self.read_ticked(shown);
    }

    fn sides_ui(&mut self, ui: &mut Ui, shown: &Shown) {
        if ui.available_width() >= LEAST_WIDTH_SIDE_BY_SIDE {
            ui.columns(ItemSide::BOTH.len(), |columns| {
                for (side, ui) in ItemSide::BOTH.into_iter().zip(columns) {
                    self.side_ui(ui, side, shown);
                }
            });
            return;
        }
        let half_height = (ui.available_height() - ui.spacing().item_spacing.y) / 2.0;
        let size = egui::vec2(ui.available_width(), half_height);
        for side in ItemSide::BOTH {
            ui.allocate_ui(size, |ui| self.side_ui(ui, side, shown));
        }
    }

    fn side_ui(&mut self, ui: &mut Ui, side: ItemSide, shown: &Shown) {
        let events = self.sides[side].ui(ui, side, shown, self.last_used_side == side);
        if events.was_used {
            self.last_used_side = side;
        }
        if events.has_new_ticks {
            self.follow_ticks(ui, side, shown);
        }
        self.is_enter_waiting |= events.was_entered;
    }
}
