//! A match's settings, below its sources.

use egui::Ui;

use crate::app::parts::path_field::{PathField, PathKind};
use crate::app::parts::widgets::{self, drop_down, form, form_row};
use crate::app::workspace::{Workspace, budget_rows};
use crate::job::{Survey, Task};
use crate::task::matching::{MOST_DAYS, Match, Pass, Role, SIDES};

#[derive(Default)]
pub struct Settings {
    carry: PathField,
}

impl Settings {
    pub fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let Workspace { job, survey, .. } = workspace;
        let Task::Match(options) = &mut job.task else {
            return;
        };
        if survey.all_opened().len() < 2 {
            widgets::weak_line(
                ui,
                "Choose the bank's export and the ledger's. They need no key in common.",
            );
            return;
        }
        widgets::popup(ui, "Columns…", |ui| columns_ui(ui, options, survey));
        widgets::weak(ui, "Days apart");
        ui.add(egui::DragValue::new(&mut options.days).range(0..=MOST_DAYS))
            .accessible_name("Days apart");
        widgets::weak(ui, "Tolerance");
        if let Some(text) =
            widgets::committed_field(ui, "Tolerance", &options.tolerance.to_string(), "0")
        {
            options.tolerance = if text.is_empty() {
                Default::default()
            } else {
                text.parse().unwrap_or(options.tolerance)
            };
        }
        widgets::popup(
            ui,
            if options.carry.is_some() {
                "Carrying…"
            } else {
                "Carry…"
            },
            |ui| {
                ui.set_width(460.0);
                widgets::weak(
                    ui,
                    "Last month's report, as CSV or a workbook. Its open items join this match.",
                );
                let mut path = options.carry.clone().unwrap_or_default();
                self.carry
                    .ui(ui, "Report to carry", &mut path, PathKind::File);
                options.carry = Some(path).filter(|path| !path.as_os_str().is_empty());
            },
        );
        widgets::popup(ui, "More…", |ui| {
            form(ui, "more", |ui| {
                for pass in Pass::ALL {
                    let (mut runs, label) = (
                        !options.skip.contains(&pass),
                        format!("Pass {}", pass as u8 + 1),
                    );
                    if form_row(ui, &label, |ui| ui.checkbox(&mut runs, pass.words())).changed()
                        && !options.skip.remove(&pass)
                    {
                        options.skip.insert(pass);
                    }
                }
                form_row(ui, "Take as the same", |ui| {
                    ui.checkbox(
                        &mut job.rules.ignore_zeros,
                        "References with and without leading zeros",
                    )
                });
                budget_rows(ui, &mut job.budget);
            });
        });
    }
}

fn columns_ui(ui: &mut Ui, options: &mut Match, survey: &Survey) {
    form(ui, "columns", |ui| {
        ["", "Bank", "Ledger"]
            .into_iter()
            .for_each(|title| drop(widgets::strong(ui, title)));
        ui.end_row();
        for role in Role::ALL {
            widgets::weak(ui, role.title());
            for ((columns, side), opened) in options
                .columns
                .iter_mut()
                .zip(SIDES)
                .zip(survey.all_opened())
            {
                let table = &opened.table;
                let suggestion = match role.suggested(table).map(|place| table.name_of(place)) {
                    Some(name) if role == Role::Account => format!("{name}, if shared"),
                    Some(name) => format!("{name} (suggested)"),
                    None => "None found".into(),
                };
                let none = (!matches!(role, Role::Date | Role::Amount))
                    .then(|| (Some("none".into()), "None".into()));
                let own = table
                    .column_names()
                    .into_iter()
                    .map(|name| (Some(name.clone()), name));
                let offers = [(None, suggestion)].into_iter().chain(none).chain(own);
                drop_down(
                    ui,
                    &format!("{} of the {side}", role.title()),
                    columns.get_mut(role),
                    offers,
                );
            }
            ui.end_row();
        }
    });
}
