//! The matching rules, in the order in which they are followed.

use egui::{Button, Ui};

use super::editor::Editor;
use super::scrolling;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::task::matching::MatchRule;
use crate::value::words::grouped;

#[derive(Clone, Copy)]
enum Action {
    Edit,
    MoveUp,
    MoveDown,
    Remove,
}

/// Returns an editor, if the user wants to change a rule.
pub fn ui(ui: &mut Ui, rules: &mut Vec<MatchRule>, matches_by_rule: &[u64]) -> Option<Editor> {
    if rules.is_empty() {
        let text = "Add one for what you know and the files do not show, such as that a card \
                    payout is a day's sales less 2%.";
        widgets::empty_state(ui, "No rules yet", text, |_| ());
        return None;
    }
    let hint = "Rules are followed from the top, before tieout looks for matches itself. \
                Rows that a rule could pair in more than one way are passed on.";
    widgets::weak(ui, hint);
    let mut wanted = None;
    scrolling("rules").show(ui, |ui| {
        for position in 0..rules.len() {
            let matches = matches_by_rule.get(position).copied();
            let card = widgets::card(ui).show(ui, |ui| rule_ui(ui, rules, position, matches));
            if let Some(action) = card.inner {
                wanted = Some((action, position));
            }
        }
    });
    let (action, position) = wanted?;
    match action {
        Action::Edit => return Some(Editor::of(&rules[position], Some(position))),
        Action::MoveUp => rules.swap(position, position - 1),
        Action::MoveDown => rules.swap(position, position + 1),
        Action::Remove => drop(rules.remove(position)),
    }
    None
}

fn rule_ui(
    ui: &mut Ui,
    rules: &[MatchRule],
    position: usize,
    matches: Option<u64>,
) -> Option<Action> {
    let rule = &rules[position];
    let number = position + 1;
    // From right to left.
    let buttons = [
        (Action::Remove, "Remove", true),
        (Action::MoveDown, "Down", number < rules.len()),
        (Action::MoveUp, "Up", position > 0),
        (Action::Edit, "Edit", true),
    ];
    let mut wanted = None;
    widgets::split_row(
        ui,
        &mut wanted,
        |ui, _| {
            widgets::strong(ui, format!("Rule {number}"));
            widgets::weak_line(ui, &rule.name);
        },
        |ui, wanted| {
            for (action, label, is_enabled) in buttons {
                let button = ui.add_enabled(is_enabled, Button::new(label));
                let name = format!("{label}: rule {number}");
                if button.accessible_name(name).clicked() {
                    *wanted = Some(action);
                }
            }
            match matches {
                Some(0) => drop(ui.colored_label(palette(ui).changed, "Found nothing")),
                Some(count) => drop(widgets::weak(ui, format!("Found {}", grouped(count)))),
                None => {}
            }
        },
    );
    ui.label(format!("{}.", rule.in_words()));
    wanted
}
