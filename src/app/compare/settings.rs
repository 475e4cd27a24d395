//! The row of a comparison's settings: the key, the column to add up, and two popups for the rest.

use egui::Ui;

use super::column_settings;
use crate::app::parts::widgets::{self, drop_down, form, form_row};
use crate::app::theme::GAP;
use crate::app::workspace::{Workspace, budget_rows, rule_rows};
use crate::job::{Job, Task};
use crate::reading::Kind;
use crate::task::ColumnMap;
use crate::task::compare::Compare;
use crate::task::compare::choices::{JudgedBy, ValueColumn};

/// Draws the settings, or says what is missing until there are files to set them for.
pub fn ui(ui: &mut Ui, workspace: &mut Workspace) {
    if workspace.survey.schema.is_none() {
        let advice = if workspace.job.rolls_forward() {
            "Choose the files. The key and the amount columns are then filled in for you."
        } else {
            "Choose two files. The key and the amount column are then filled in for you."
        };
        widgets::weak_line(ui, advice);
        return;
    }
    workspace.key_ui(ui);
    if workspace.job.rolls_forward() {
        return roll_forward_ui(ui, &mut workspace.job);
    }
    let columns = workspace
        .schema()
        .map(ValueColumn::all_in)
        .unwrap_or_default();
    let job = &mut workspace.job;
    let Task::Compare(options) = &mut job.task else {
        return;
    };

    ui.add_space(GAP);
    if sum_ui(ui, options, &columns) {
        workspace.suggests.sum = false;
    }
    ui.add_space(GAP);
    let partners = ColumnMap {
        map: &mut job.map,
        also_map: &mut job.also_map,
    };
    column_settings::ui(ui, &columns, options, partners);
    widgets::popup(ui, "More…", |ui| {
        form(ui, "more", |ui| {
            form_row(ui, "Judge a key", |ui| judged_by_ui(ui, options));
            rule_rows(ui, &mut job.rules);
            budget_rows(ui, &mut job.budget);
        });
    });
    // The column that was added up may just have been dropped.
    if !options.can_judge_by(JudgedBy::Totals) {
        options.by_total = false;
    }
}

/// Draws the rest of a roll-forward's settings. Its amount columns are chosen beside their files.
fn roll_forward_ui(ui: &mut Ui, job: &mut Job) {
    let Task::Compare(options) = &mut job.task else {
        return;
    };
    ui.add_space(GAP);
    widgets::weak(ui, "Tolerance");
    let name = options
        .tolerance
        .keys()
        .next()
        .or(options.roll_forward.last());
    let column = ValueColumn {
        name: name.cloned().unwrap_or_default(),
        kind: Kind::Amount,
    };
    column_settings::tolerance_ui(ui, &column, options);
    ui.add_space(GAP);
    widgets::popup(ui, "More…", |ui| {
        form(ui, "more", |ui| {
            rule_rows(ui, &mut job.rules);
            budget_rows(ui, &mut job.budget);
        });
        column_settings::partners_ui(ui, job.column_map());
    });
}

/// Draws the choice of the column to add up, and returns whether the user has changed it.
fn sum_ui(ui: &mut Ui, options: &mut Compare, columns: &[ValueColumn]) -> bool {
    widgets::weak(ui, "Add up");
    let mut choices = vec![(None, "Nothing".to_owned())];
    for name in options.summable_columns(columns) {
        choices.push((Some(name.clone()), name));
    }
    drop_down(ui, "Add up", &mut options.sum, choices)
}

fn judged_by_ui(ui: &mut Ui, options: &mut Compare) {
    let choices = [
        (JudgedBy::Rows, "By its rows"),
        (JudgedBy::Totals, "By its totals alone"),
        (JudgedBy::Nothing, "Not at all: only group the rows"),
    ];
    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (choice, label) in choices {
            let button = egui::RadioButton::new(options.judged_by() == choice, label);
            if ui
                .add_enabled(options.can_judge_by(choice), button)
                .clicked()
            {
                options.judge_by(choice);
            }
        }
    });
}
