//! The open items that the user has ticked, and what can be done with them.

use std::collections::BTreeMap;

use egui::{Button, Ui};

use super::result::{Change, Shown};
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::task::matching::CategoryRule;
use crate::task::matching::browse::{ItemRow, difference_if_matched};
use crate::value::Amount;
use crate::value::words::counted;

#[derive(Default)]
pub struct Ticked {
    /// By their positions in the whole result, since equal rows have one name.
    items: BTreeMap<u64, ItemRow>,
}

/// What the user has asked to do with the ticked items.
enum Action {
    Match,
    Untick,
    Release,
    /// Sets the parts of their notes that were edited.
    Annotate {
        category: Option<String>,
        note: Option<String>,
    },
    AddCategoryRules(Vec<CategoryRule>),
}

impl Ticked {
    pub fn count(&self) -> usize {
        self.items.len()
    }

    pub fn contains(&self, item: &ItemRow) -> bool {
        self.items.contains_key(&item.group)
    }

    pub fn toggle(&mut self, item: ItemRow) {
        if self.items.remove(&item.group).is_none() {
            self.items.insert(item.group, item);
        }
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }

    pub fn ui(&mut self, ui: &mut Ui, shown: &Shown) -> Change {
        ui.take_available_width();
        let items = self.rows();
        let difference = difference_if_matched(&items);
        let mut actions = Vec::new();
        widgets::split_row(
            ui,
            &mut actions,
            |ui, _| self.difference_ui(ui, difference),
            |ui, actions| self.buttons_ui(ui, difference, shown, actions),
        );
        ui.add_enabled_ui(!items.is_empty(), |ui| {
            ui.horizontal(|ui| self.note_ui(ui, shown, &mut actions));
        });
        self.apply(actions, shown)
    }

    fn difference_ui(&self, ui: &mut Ui, difference: Option<Amount>) {
        if self.items.is_empty() {
            let hint = "Click rows to tick them, then match them or give them a note.";
            widgets::weak_line(ui, hint);
            return;
        }
        let Some(difference) = difference else {
            widgets::weak_line(ui, "These are in different accounts or currencies.");
            return;
        };
        let rows = counted(self.count() as u64, "row");
        widgets::weak(ui, format!("{rows} ticked. Bank less ledger:"));
        let colour = if difference.is_zero() {
            palette(ui).good
        } else {
            palette(ui).changed
        };
        ui.colored_label(colour, difference.grouped());
    }

    fn buttons_ui(
        &self,
        ui: &mut Ui,
        difference: Option<Amount>,
        shown: &Shown,
        actions: &mut Vec<Action>,
    ) {
        let label = if difference.is_none_or(|difference| difference.is_zero()) {
            "Match these"
        } else {
            "Match with this difference"
        };
        let can_match = self.count() > 1 && difference.is_some() && !shown.is_stale;
        if widgets::primary(ui, label, can_match).clicked() {
            actions.push(Action::Match);
        }
        let untick = ui.add_enabled(!self.items.is_empty(), Button::new("Untick"));
        if untick.clicked() {
            actions.push(Action::Untick);
        }
        let mut items = self.items.values();
        if items.any(|item| shown.decisions.is_apart(&item.name)) {
            let hint = "You kept these apart. Let the passes match them again.";
            if ui.button("Release").on_hover_text(hint).clicked() {
                actions.push(Action::Release);
            }
        }
    }

    /// Shows the first item's note. An edit applies to all.
    fn note_ui(&self, ui: &mut Ui, shown: &Shown, actions: &mut Vec<Action>) {
        let first = self.items.values().next();
        let current = first.map(|item| shown.note_of(item)).unwrap_or_default();
        let category = widgets::committed_field(ui, "Category", &current.category, "Category");
        let note = widgets::committed_field(ui, "Note", &current.note, "Note");
        let newest_category = category.as_ref().unwrap_or(&current.category);
        let always = self.always_ui(ui, newest_category, shown);
        if first.is_some() && (category.is_some() || note.is_some()) {
            actions.push(Action::Annotate { category, note });
        }
        actions.extend(always);
    }

    /// Offers to give `category` to all lines like the ticked ones, now and in later months.
    fn always_ui(&self, ui: &mut Ui, category: &str, shown: &Shown) -> Option<Action> {
        let items = self.items.values();
        let mut rules: Vec<_> = items
            .filter_map(|item| item.rule_for_category(category))
            .collect();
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
        let is_wanted = button.clicked() && !category.is_empty() && !rules.is_empty();
        is_wanted.then_some(Action::AddCategoryRules(rules))
    }

    /// Returns what `actions` change.
    ///
    /// There can be two in a frame: the click on a button also ends the editing of a note.
    fn apply(&mut self, actions: Vec<Action>, shown: &Shown) -> Change {
        let mut changed = None;
        let mut rules = None;
        let mut unticks = false;
        let unchanged = || shown.decisions.clone();
        for action in actions {
            match action {
                Action::Match => changed
                    .get_or_insert_with(unchanged)
                    .match_rows(&self.rows()),
                Action::Release => changed.get_or_insert_with(unchanged).release(&self.rows()),
                Action::Annotate { category, note } => {
                    let decisions = changed.get_or_insert_with(unchanged);
                    for item in self.items.values() {
                        let mut edited = shown.note_of(item);
                        edited.category = category.clone().unwrap_or(edited.category);
                        edited.note = note.clone().unwrap_or(edited.note);
                        decisions.set_note(item.name.clone(), edited);
                    }
                }
                Action::AddCategoryRules(added) => {
                    let rules = rules.insert(shown.rules.clone());
                    for rule in added {
                        rules.add_category(rule);
                    }
                    // The ticked rows then follow a later change to the rule, like all others.
                    let decisions = changed.get_or_insert_with(unchanged);
                    for item in self.items.values().filter(|item| item.has_lasting_words()) {
                        decisions.leave_category_to_rules(&item.name);
                    }
                }
                Action::Untick => unticks = true,
            }
        }
        if unticks {
            self.clear();
        }
        Change {
            decisions: changed,
            rules,
        }
    }

    fn rows(&self) -> Vec<&ItemRow> {
        self.items.values().collect()
    }
}
