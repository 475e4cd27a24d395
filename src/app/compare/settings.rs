//! The settings of a comparison.

use egui::Ui;

use crate::app::parts::widgets::{self, drop_down, form, form_row};
use crate::app::theme::{GAP, palette};
use crate::app::workspace::{Workspace, budget_rows, rule_rows};
use crate::job::Task;
use crate::reading::Kind;
use crate::task::compare::Compare;
use crate::value::Amount;

pub fn ui(ui: &mut Ui, workspace: &mut Workspace) {
    if workspace.survey.schema.is_none() {
        widgets::weak_line(
            ui,
            "Choose two files. The key and the amount column are then filled in for you.",
        );
        return;
    }
    workspace.key_ui(ui);
    let columns: Vec<_> = workspace.schema().map_or_else(Vec::new, |schema| {
        let shared = schema
            .columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.fields.iter().all(Option::is_some));
        shared
            .filter(|(at, _)| schema.whole_row || !schema.key.contains(at))
            .map(|(_, column)| (column.name.clone(), column.kind))
            .collect()
    });
    let job = &mut workspace.job;
    let Task::Compare(options) = &mut job.task else {
        return;
    };

    ui.add_space(GAP);
    widgets::weak(ui, "Add up");
    let mut amounts: Vec<_> = columns
        .iter()
        .filter(|(name, kind)| *kind == Kind::Amount && !options.ignore.contains(name))
        .map(|(name, _)| name.clone())
        .collect();
    amounts.extend(options.sum.clone().filter(|sum| !amounts.contains(sum)));
    if drop_down(
        ui,
        "Add up",
        &mut options.sum,
        [(None, "Nothing".to_owned())]
            .into_iter()
            .chain(amounts.into_iter().map(|name| (Some(name.clone()), name))),
    ) {
        workspace.suggests[1] = false;
    }
    ui.add_space(GAP);
    let special =
        options.ignore.len() + options.text.len() + options.tolerance.len() + job.map.len();
    widgets::popup(
        ui,
        &if special > 0 {
            format!("Columns ({special})…")
        } else {
            "Columns…".into()
        },
        |ui| {
            egui::ScrollArea::vertical()
                .max_height(340.0)
                .show(ui, |ui| columns_ui(ui, &columns, options));
            job.map.retain(|ours, theirs| {
                let row = |ui: &mut Ui| {
                    ui.label(format!("{ours} is paired with {theirs}"));
                    ui.button("Unpair").clicked()
                };
                !ui.horizontal(row).inner
            });
        },
    );
    widgets::popup(ui, "More…", |ui| {
        form(ui, "more", |ui| {
            form_row(ui, "Judge a key", |ui| mode_ui(ui, options));
            rule_rows(ui, &mut job.rules);
            budget_rows(ui, &mut job.budget);
        });
    });
    options.by_total &= options.sum.is_some();
}

fn mode_ui(ui: &mut Ui, options: &mut Compare) {
    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut mode = (options.by_total, options.group);
        ui.radio_value(&mut mode, (false, false), "By its rows");
        ui.add_enabled_ui(options.sum.is_some(), |ui| {
            ui.radio_value(&mut mode, (true, false), "By its totals alone")
        });
        ui.radio_value(&mut mode, (false, true), "Not at all: only group the rows");
        (options.by_total, options.group) = mode;
    });
}

#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    ByKind,
    AsText,
    Ignored,
}

fn columns_ui(ui: &mut Ui, columns: &[(String, Kind)], options: &mut Compare) {
    egui::Grid::new("columns")
        .spacing([2.0 * GAP, 4.0])
        .show(ui, |ui| {
            for title in ["Column", "Compare", "Tolerance"] {
                widgets::weak(ui, title);
            }
            ui.end_row();
            for (name, kind) in columns {
                ui.label(name);
                let (is_text, is_ignored) =
                    (options.text.contains(name), options.ignore.contains(name));
                let mut treatment = if is_ignored {
                    Treatment::Ignored
                } else if is_text {
                    Treatment::AsText
                } else {
                    Treatment::ByKind
                };
                let usual = if is_text {
                    "By value"
                } else {
                    ["As text", "As amounts", "As dates"][*kind as usize]
                };
                let offered = [
                    (Treatment::ByKind, usual),
                    (Treatment::AsText, "As text"),
                    (Treatment::Ignored, "Ignore"),
                ];
                let offered = offered
                    .into_iter()
                    .filter(|(offer, _)| *offer != Treatment::AsText || usual != "As text");
                if drop_down(
                    ui,
                    &format!("Compare {name}"),
                    &mut treatment,
                    offered.map(|(offer, label)| (offer, label.to_owned())),
                ) {
                    options.forget_column(name);
                    options
                        .text
                        .extend((treatment == Treatment::AsText).then(|| name.clone()));
                    options
                        .ignore
                        .extend((treatment == Treatment::Ignored).then(|| name.clone()));
                }
                if *kind != Kind::Text && treatment == Treatment::ByKind {
                    tolerance_ui(ui, name, *kind, options);
                }
                ui.end_row();
            }
        });
}

fn tolerance_ui(ui: &mut Ui, name: &String, kind: Kind, options: &mut Compare) {
    let id = ui.scope_id().with(name);
    let mut text: String = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| {
        options
            .tolerance
            .get(name)
            .map(Amount::to_string)
            .unwrap_or_default()
    });
    let field = widgets::text_field(
        ui,
        &mut text,
        &format!("Tolerance of {name}"),
        if kind == Kind::Date { "days" } else { "none" },
        70.0,
    );
    let size = text
        .parse::<Amount>()
        .ok()
        .filter(|size| !size.is_negative());
    if field.changed() {
        options.tolerance.remove(name);
        options
            .tolerance
            .extend(size.map(|size| (name.clone(), size)));
    }
    if size.is_none() && !text.trim().is_empty() {
        ui.colored_label(palette(ui).loss, "Not a number");
    }
    // Asking for the focus locks the context, so it must not happen inside `data_mut`.
    let is_being_edited = field.has_focus();
    ui.data_mut(|data| {
        if is_being_edited {
            data.insert_temp(id, text);
        } else {
            data.remove::<String>(id)
        }
    });
}
