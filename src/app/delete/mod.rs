//! The Delete list screen.

mod entry_grid;
mod publish;
mod review;

use egui::Ui;

use super::Tab;
use super::parts::widgets::{self, form, form_row};
use super::workspace::{Wording, Workspace, budget_rows, rule_rows};
use crate::job::Task;
pub use review::Review;

const WORDING: Wording = Wording {
    tab: Tab::Delete,
    roles: &["In the index", "Still exists", "Never delete"],
    add: "Add a never-delete list",
    run: "Make the list",
};

/// Draws the key and the folded-away options, once both lists have been chosen.
fn settings_ui(ui: &mut Ui, workspace: &mut Workspace) {
    if workspace.survey.schema.is_none() {
        widgets::weak_line(
            ui,
            "Choose two lists. Whatever the first has and the second lacks is to be deleted.",
        );
        return;
    }
    workspace.key_ui(ui);
    let job = &mut workspace.job;
    let Task::Subtract(options) = &mut job.task else {
        return;
    };
    widgets::popup(ui, "More…", |ui| {
        form(ui, "more", |ui| {
            rule_rows(ui, &mut job.rules);
            form_row(ui, "Near misses", |ui| {
                ui.checkbox(&mut options.keep_near_misses, "Keep them")
            });
            form_row(ui, "Copies", |ui| {
                ui.checkbox(
                    &mut options.each,
                    "Count them: three in the index and one that exists leave two",
                )
            });
            budget_rows(ui, &mut job.budget);
        });
    });
}
