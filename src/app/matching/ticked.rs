//! The open items that the user has ticked, and what can be done with them.

use std::collections::BTreeMap;

use egui::{Button, Ui};

use super::result::Shown;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::task::matching::Decisions;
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

    /// Returns the decisions, if the user has changed them.
    pub fn ui(&mut self, ui: &mut Ui, shown: &Shown) -> Option<Decisions> {
        ui.take_available_width();
        let items: Vec<&ItemRow> = self.items.values().collect();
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
        if first.is_some() && (category.is_some() || note.is_some()) {
            actions.push(Action::Annotate { category, note });
        }
    }

    /// Returns the decisions after `actions`, unless those leave them alone.
    ///
    /// There can be two in a frame: the click on a button also ends the editing of a note.
    fn apply(&mut self, actions: Vec<Action>, shown: &Shown) -> Option<Decisions> {
        let mut changed: Option<Decisions> = None;
        let mut unticks = false;
        let unchanged = || shown.decisions.clone();
        for action in actions {
            match action {
                Action::Match => changed
                    .get_or_insert_with(unchanged)
                    .match_rows(self.names()),
                Action::Release => changed.get_or_insert_with(unchanged).release(&self.names()),
                Action::Annotate { category, note } => {
                    let decisions = changed.get_or_insert_with(unchanged);
                    for item in self.items.values() {
                        let mut edited = shown.note_of(item);
                        edited.category = category.clone().unwrap_or(edited.category);
                        edited.note = note.clone().unwrap_or(edited.note);
                        decisions.set_note(item.name.clone(), edited);
                    }
                }
                Action::Untick => unticks = true,
            }
        }
        if unticks {
            self.clear();
        }
        changed
    }

    fn names(&self) -> Vec<String> {
        self.items.values().map(|item| item.name.clone()).collect()
    }
}
