//! The bar below the open items, which acts on those that are ticked and in sight.

use std::collections::HashSet;

use egui::{Button, Ui};

use super::desk::Change;
use super::notes::{NoteEdit, shared_note};
use super::result::Shown;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::task::matching::browse::{Candidate, ItemRow, difference_if_matched};
use crate::task::matching::{CategoryRule, ItemSide, Note};
use crate::value::Amount;
use crate::value::words::{counted, grouped};

/// Rules are proposed from this many of the ticked rows.
const MOST_ROWS_FOR_RULES: usize = 200;

/// The ticked rows that no search hides, the bank's first, and what they have in common.
#[derive(Default)]
pub struct Ticked {
    rows: Vec<ItemRow>,
    hidden_count: usize,
    difference: Option<Amount>,
    note: Note,
    has_row_kept_apart: bool,
    /// One for each kind of line among them, still without a category.
    rules: Vec<CategoryRule>,
}

/// What the user has asked to do with the ticked items.
#[derive(Clone, Copy)]
pub enum Action {
    Match,
    /// Ticks the best candidate too, and matches if that leaves no difference.
    TakeCandidate,
    Untick,
    Release,
}

impl Ticked {
    /// `tick_count` includes the rows that a search hides.
    pub fn new(rows: Vec<ItemRow>, tick_count: usize, shown: &Shown) -> Ticked {
        let names: HashSet<&str> = rows.iter().map(|row| row.name.as_str()).collect();
        let mut rules: Vec<CategoryRule> = Vec::new();
        for row in rows.iter().take(MOST_ROWS_FOR_RULES) {
            rules.extend(
                row.rule_for_category("")
                    .filter(|rule| !rules.contains(rule)),
            );
        }
        Ticked {
            hidden_count: tick_count.saturating_sub(rows.len()),
            difference: difference_if_matched(&rows),
            note: shared_note(&rows, shown),
            has_row_kept_apart: shown.decisions.apart().any(|name| names.contains(name)),
            rules,
            rows,
        }
    }

    pub fn rows(&self) -> &[ItemRow] {
        &self.rows
    }

    pub fn rows_of(&self, side: ItemSide) -> Vec<ItemRow> {
        let of_side = self.rows.iter().filter(|row| row.side == side);
        of_side.cloned().collect()
    }

    /// Returns the side of the rows, if there are some and all are of one.
    pub fn only_side(&self) -> Option<ItemSide> {
        let side = self.rows.first()?.side;
        (self.rows.last()?.side == side).then_some(side)
    }

    pub fn is_balanced(&self) -> bool {
        self.rows.len() > 1 && self.difference.is_some_and(Amount::is_zero)
    }

    /// Enter never makes a match that has a difference.
    pub fn action_of_enter(&self, best: Option<&Candidate>) -> Option<Action> {
        if self.is_balanced() {
            return Some(Action::Match);
        }
        best.map(|_| Action::TakeCandidate)
    }

    /// There can be both a change and an action: the click on a button also ends an edit.
    pub fn ui(
        &self,
        ui: &mut Ui,
        shown: &Shown,
        best: Option<&Candidate>,
        can_decide: bool,
    ) -> (Change, Option<Action>) {
        ui.take_available_width();
        let mut action = None;
        widgets::split_row(
            ui,
            &mut action,
            |ui, _| self.difference_ui(ui, shown, best),
            |ui, action| *action = self.buttons_ui(ui, best, can_decide),
        );
        let fields = ui.add_enabled_ui(!self.rows.is_empty(), |ui| {
            ui.horizontal(|ui| self.note_ui(ui, shown)).inner
        });
        (fields.inner, action)
    }

    fn difference_ui(&self, ui: &mut Ui, shown: &Shown, best: Option<&Candidate>) {
        let hidden = match self.hidden_count {
            0 => String::new(),
            count => format!(" ({} hidden, and left alone)", grouped(count as u64)),
        };
        let Some(first) = self.rows.first() else {
            let hint = "Click a row to see its candidates. Shift, Ctrl and Ctrl+A tick many";
            widgets::weak_line(ui, format!("{hint}{hidden}."));
            return;
        };
        let Some(difference) = self.difference else {
            widgets::weak_line(ui, "These are in different accounts or currencies.");
            return;
        };
        let rows = counted(self.rows.len() as u64, "row");
        widgets::weak(ui, format!("{rows} ticked{hidden}. Bank less ledger:"));
        let colour = if difference.is_zero() {
            palette(ui).good
        } else {
            palette(ui).changed
        };
        let matching = &shown.board.matching;
        ui.colored_label(colour, matching.money(difference, first.currency()));
        let hint = match best {
            _ if self.is_balanced() => "Enter matches them.",
            Some(best) if best.is_exact => "Enter matches candidate 1.",
            Some(_) => "Enter ticks candidate 1, which differs.",
            None => "",
        };
        widgets::weak_line(ui, hint);
    }

    fn buttons_ui(
        &self,
        ui: &mut Ui,
        best: Option<&Candidate>,
        can_decide: bool,
    ) -> Option<Action> {
        let (label, offered) = if self.is_balanced() || self.rows.is_empty() {
            ("Match these", Action::Match)
        } else if best.is_some_and(|best| best.is_exact) {
            ("Match with candidate 1", Action::TakeCandidate)
        } else if self.only_side().is_some() || self.difference.is_none() {
            ("Match these", Action::Match)
        } else {
            ("Match with this difference", Action::Match)
        };
        // Rows of one side that do not cancel are no match, however the difference is named.
        let is_possible = self.is_balanced()
            || matches!(offered, Action::TakeCandidate)
            || (self.rows.len() > 1 && self.only_side().is_none() && self.difference.is_some());
        let mut action = None;
        if widgets::primary(ui, label, is_possible && can_decide).clicked() {
            action = Some(offered);
        }
        let has_ticks = self.rows.len() + self.hidden_count > 0;
        if ui.add_enabled(has_ticks, Button::new("Untick")).clicked() {
            action = Some(Action::Untick);
        }
        let hint = "You kept these apart. Let the passes match them again.";
        if self.has_row_kept_apart && ui.button("Release").on_hover_text(hint).clicked() {
            action = Some(Action::Release);
        }
        action
    }

    fn note_ui(&self, ui: &mut Ui, shown: &Shown) -> Change {
        let edit = NoteEdit::ui(ui, &self.note);
        let mut change = Change {
            decisions: edit.made_to(&self.rows, shown),
            ..Change::default()
        };
        let category = edit.category.as_ref().unwrap_or(&self.note.category);
        let added = self.always_ui(ui, category, shown);
        if added.is_empty() {
            return change;
        }
        // The ticked rows then follow a later change to the rule, like all others.
        let unchanged = || shown.decisions.clone();
        let decisions = change.decisions.get_or_insert_with(unchanged);
        for row in self.rows.iter().take(MOST_ROWS_FOR_RULES) {
            if row.rule_for_category(category).is_some() {
                decisions.leave_category_to_rules(&row.name);
            }
        }
        let rules = change.rules.insert(shown.rules.clone());
        for rule in added {
            rules.add_category(rule);
        }
        change
    }

    /// Offers to give `category` to all lines like the ticked ones, now and in later months.
    /// Returns the rules for that, if the user wants them.
    fn always_ui(&self, ui: &mut Ui, category: &str, shown: &Shown) -> Vec<CategoryRule> {
        let mut rules = self.rules.clone();
        for rule in &mut rules {
            category.clone_into(&mut rule.category);
        }
        let lines = rules.first().map(CategoryRule::lines_in_words);
        rules.retain(|rule| !shown.rules.has_category(rule));
        // What is being typed arrives only with the click that ends the typing.
        let is_typing = ui.ctx().text_edit_focused();
        let can_add = lines.is_some() && (is_typing || (!category.is_empty() && !rules.is_empty()));
        let hint = match lines {
            None => "Tick a row that has some words in it.".to_owned(),
            Some(lines) if can_add => format!("Gives this category to all open {lines}."),
            Some(lines) if category.is_empty() => format!("Type a category for {lines}."),
            Some(lines) => format!("A rule does this already for {lines}."),
        };
        let button = ui
            .add_enabled(can_add, Button::new("Always for lines like this"))
            .on_hover_text(&hint)
            .on_disabled_hover_text(&hint);
        if !button.clicked() || category.is_empty() {
            rules.clear();
        }
        rules
    }
}
