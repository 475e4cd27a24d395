//! The category rules, to be narrowed, renamed or removed.

use egui::Ui;

use super::scrolling;
use crate::app::parts::widgets::{self, committed_field_of_width, drop_down};
use crate::task::matching::{CategoryRule, Direction, ItemSide};

const FIELD_WIDTH: f32 = 200.0;

pub fn ui(ui: &mut Ui, rules: &mut Vec<CategoryRule>) {
    if rules.is_empty() {
        let text = "Tick an open row such as a bank fee, give it a category, and click \
                    \"Always for lines like this\".";
        widgets::empty_state(ui, "No categories yet", text, |_| ());
        return;
    }
    let hint = "An open line gets the first category that it fits. It stays open until the other \
                side has it too.";
    widgets::weak(ui, hint);
    let mut removed = None;
    scrolling("categories").show(ui, |ui| {
        widgets::form(ui, "categories", |ui| {
            for title in ["Side", "Lines with the words", "Money", "Category"] {
                widgets::strong(ui, title);
            }
            ui.end_row();
            for (position, rule) in rules.iter_mut().enumerate() {
                if rule_ui(ui, rule, position + 1) {
                    removed = Some(position);
                }
                ui.end_row();
            }
        });
    });
    if let Some(position) = removed {
        rules.remove(position);
    }
}

fn field_ui(ui: &mut Ui, name: &str, text: &mut String) {
    ui.horizontal(|ui| {
        // A form would squeeze the field to the width of its heading.
        ui.set_width(FIELD_WIDTH);
        if let Some(typed) = committed_field_of_width(ui, name, text, "", FIELD_WIDTH) {
            *text = typed;
        }
    });
}

/// Returns whether the user wants it removed. An edit that would empty a field is dropped.
fn rule_ui(ui: &mut Ui, rule: &mut CategoryRule, number: usize) -> bool {
    let name_of = |part: &str| format!("{part}: category {number}");
    let mut edited = rule.clone();
    ui.label(ItemSide::from(rule.side).title());
    field_ui(ui, &name_of("Words"), &mut edited.contains);
    let choices = [
        (None, "In or out".to_owned()),
        (Some(Direction::In), "In".to_owned()),
        (Some(Direction::Out), "Out".to_owned()),
    ];
    drop_down(ui, &name_of("Money"), &mut edited.money, choices);
    field_ui(ui, &name_of("Name"), &mut edited.category);
    if edited.check().is_ok() {
        *rule = edited;
    }
    let remove = ui.button("Remove").accessible_name(name_of("Remove"));
    remove.clicked()
}
