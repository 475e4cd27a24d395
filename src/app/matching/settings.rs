//! A match's settings, below its sources.

use std::collections::BTreeSet;
use std::path::PathBuf;

use egui::Ui;

use super::rules::{JobRules, RulesDialog};
use crate::app::parts::path_field::{Holding, PathField, PathKind};
use crate::app::parts::widgets::{self, drop_down, form, form_row, parsed_field};
use crate::app::theme::sizes::control::SHORT_FIELD_WIDTH;
use crate::app::workspace::{Workspace, budget_rows};
use crate::job::{Survey, Task};
use crate::table::Table;
use crate::task::matching::{ColumnRole, ItemSide, MOST_DAYS, Match, NO_COLUMN, Pass};
use crate::value::Amount;

const CARRY_POPUP_WIDTH: f32 = 460.0;

#[derive(Default)]
pub struct Settings {
    carry: PathField,
    rules: RulesDialog,
}

impl Settings {
    pub fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let Workspace { job, survey, .. } = workspace;
        let mut rules = JobRules::of(&job.task);
        self.rules.ui(ui, &mut rules, None, survey);
        rules.put_in(&mut job.task);
        let Task::Match(options) = &mut job.task else {
            return;
        };
        if survey.all_opened().len() < ItemSide::BOTH.len() {
            let hint = "Choose the bank's export and the ledger's. They need no key in common.";
            widgets::weak_line(ui, hint);
            return;
        }
        widgets::popup(ui, "Columns…", |ui| columns_ui(ui, options, survey));
        days_ui(ui, &mut options.days);
        tolerance_ui(ui, &mut options.tolerance);
        let carry_label = match options.carry {
            Some(_) => "Carrying…",
            None => "Carry…",
        };
        widgets::popup(ui, carry_label, |ui| self.carry_ui(ui, &mut options.carry));
        self.rules.button_ui(ui);
        widgets::popup(ui, "More…", |ui| {
            form(ui, "more", |ui| {
                pass_rows(ui, &mut options.skip);
                form_row(ui, "Take as the same", |ui| {
                    let label = "References with and without leading zeros";
                    ui.checkbox(&mut job.rules.ignore_zeros, label)
                });
                budget_rows(ui, &mut job.budget);
            });
        });
    }

    fn carry_ui(&mut self, ui: &mut Ui, report: &mut Option<PathBuf>) {
        ui.set_width(CARRY_POPUP_WIDTH);
        let hint =
            "Last month's report, as CSV or a workbook. What is outstanding joins this match.";
        widgets::weak(ui, hint);
        let mut path = report.take().unwrap_or_default();
        self.carry.ui(
            ui,
            "Report to carry",
            &mut path,
            PathKind::File(Holding::Report),
        );
        if !path.as_os_str().is_empty() {
            *report = Some(path);
        }
    }
}

/// An empty field leaves the delays to be learned.
fn days_ui(ui: &mut Ui, days: &mut Option<u16>) {
    widgets::weak(ui, "Days apart");
    let shown = days.map(|days| days.to_string()).unwrap_or_default();
    let parse = |text: &str| match text.parse() {
        Ok(number @ ..=MOST_DAYS) => Ok(Some(number)),
        _ if text.is_empty() => Ok(None),
        _ => Err(format!(
            "Type a whole number of days, from 0 to {MOST_DAYS}."
        )),
    };
    if let Some(typed) = parsed_field(
        ui,
        "Days apart",
        &shown,
        "learned",
        SHORT_FIELD_WIDTH,
        parse,
    ) {
        *days = typed;
    }
}

/// An empty field means no tolerance.
fn tolerance_ui(ui: &mut Ui, tolerance: &mut Amount) {
    widgets::weak(ui, "Tolerance");
    let parse = |text: &str| match text.parse::<Amount>() {
        Ok(amount) if !amount.is_negative() => Ok(amount),
        _ if text.is_empty() => Ok(Amount::ZERO),
        _ => Err("Type an amount of zero or more, such as 0.05.".to_owned()),
    };
    if let Some(typed) = parsed_field(
        ui,
        "Tolerance",
        &tolerance.to_string(),
        "0",
        SHORT_FIELD_WIDTH,
        parse,
    ) {
        *tolerance = typed;
    }
}

fn pass_rows(ui: &mut Ui, skipped: &mut BTreeSet<Pass>) {
    for (number, pass) in (1..).zip(Pass::ALL) {
        let mut is_on = !skipped.contains(&pass);
        form_row(ui, &format!("Pass {number}"), |ui| {
            ui.checkbox(&mut is_on, pass.words())
        });
        if is_on {
            skipped.remove(&pass);
        } else {
            skipped.insert(pass);
        }
    }
}

fn columns_ui(ui: &mut Ui, options: &mut Match, survey: &Survey) {
    form(ui, "columns", |ui| {
        widgets::strong(ui, "");
        for side in ItemSide::BOTH {
            widgets::strong(ui, side.title());
        }
        ui.end_row();
        for role in ColumnRole::ALL {
            widgets::weak(ui, title_of(role));
            for (side, opened) in ItemSide::BOTH.into_iter().zip(survey.all_opened()) {
                let name = format!("{} of the {}", title_of(role), side.name());
                let chosen = options.columns[side.source()].get_mut(role);
                drop_down(ui, &name, chosen, column_choices(role, &opened.table));
            }
            ui.end_row();
        }
    });
}

fn title_of(role: ColumnRole) -> &'static str {
    match role {
        ColumnRole::Date => "Date",
        ColumnRole::Amount => "Amount",
        ColumnRole::Reference => "Reference",
        ColumnRole::Description => "Description",
        ColumnRole::Account => "Account",
    }
}

/// Returns each setting that a role can have, with its label. The suggestion comes first.
fn column_choices(role: ColumnRole, table: &Table) -> Vec<(Option<String>, String)> {
    let suggestion = match role.suggested(table).map(|cells| table.name_of(cells)) {
        Some(name) if role == ColumnRole::Account => format!("{name}, if shared"),
        Some(name) => format!("{name} (suggested)"),
        None => "None found".into(),
    };
    let mut choices = vec![(None, suggestion)];
    if !role.is_required() {
        choices.push((Some(NO_COLUMN.into()), "None".into()));
    }
    for name in table.column_names() {
        choices.push((Some(name.clone()), name));
    }
    choices
}
