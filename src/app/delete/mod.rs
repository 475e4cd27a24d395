//! The Delete list screen.

mod entry_grid;
mod publish;
mod release_preview;
mod review;
mod reviewers_marks;
mod sparing;

use egui::Ui;

use super::Tab;
use super::parts::widgets::{self, form, form_row};
use super::theme::sizes::control::FIELD_WIDTH;
use super::workspace::{Wording, Workspace, budget_rows, rule_rows};
use crate::job::Task;
use crate::task::subtract::Subtract;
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
    let index = workspace.survey.all_opened().into_iter().next();
    let index_columns = index
        .map(|opened| opened.table.column_names())
        .unwrap_or_default();
    let job = &mut workspace.job;
    let Task::Subtract(options) = &mut job.task else {
        return;
    };
    if index_columns.len() > 1 {
        listed_column_ui(ui, &mut options.list, index_columns);
    }
    widgets::popup(ui, "More…", |ui| {
        form(ui, "more", |ui| {
            rule_rows(ui, &mut job.rules);
            form_row(ui, "Near misses", |ui| near_misses_ui(ui, options));
            form_row(ui, "Most to delete", |ui| limit_ui(ui, options));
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

fn listed_column_ui(ui: &mut Ui, listed: &mut Option<String>, index_columns: Vec<String>) {
    let mut choices = vec![(None, "The key".to_owned())];
    for name in index_columns {
        choices.push((Some(name.clone()), name));
    }
    widgets::weak(ui, "List");
    widgets::drop_down(ui, "Column to list", listed, choices);
}

fn near_misses_ui(ui: &mut Ui, options: &mut Subtract) {
    let choices = [
        (NearMisses::Hold, "Hold the list".to_owned()),
        (NearMisses::Keep, "Keep them".to_owned()),
        (NearMisses::Delete, "Delete them".to_owned()),
    ];
    let mut choice = NearMisses::of(options);
    if widgets::drop_down(ui, "Near misses", &mut choice, choices) {
        choice.apply_to(options);
    }
}

fn limit_ui(ui: &mut Ui, options: &mut Subtract) {
    let shown = options
        .max_delete
        .map(|limit| limit.to_string())
        .unwrap_or_default();
    let parse = |text: &str| match text {
        "" => Ok(None),
        _ => text
            .parse()
            .map(Some)
            .map_err(|refusal| format!("{refusal}.")),
    };
    if let Some(limit) =
        widgets::parsed_field(ui, "Most to delete", &shown, "10%", FIELD_WIDTH, parse)
    {
        options.max_delete = limit;
    }
}

/// What a job does about near misses.
#[derive(Clone, Copy, PartialEq)]
enum NearMisses {
    Hold,
    Keep,
    Delete,
}

impl NearMisses {
    fn of(options: &Subtract) -> NearMisses {
        if options.keep_near_misses {
            NearMisses::Keep
        } else if options.delete_near_misses {
            NearMisses::Delete
        } else {
            NearMisses::Hold
        }
    }

    fn apply_to(self, options: &mut Subtract) {
        options.keep_near_misses = self == NearMisses::Keep;
        options.delete_near_misses = self == NearMisses::Delete;
    }
}
