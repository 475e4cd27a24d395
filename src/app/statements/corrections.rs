//! The controls for a file's period, order and account.

use egui::Ui;
use jiff::civil::Date;

use crate::app::parts::widgets::{self, committed_field, drop_down, form, form_row};
use crate::reading::{Correction, FolderReading};
use crate::task::statements::StatementsSummary;

/// Without a `summary`, only the files that have corrections are known.
pub fn ui(ui: &mut Ui, folder: &mut FolderReading, summary: Option<&StatementsSummary>) {
    let exports = || {
        summary
            .iter()
            .flat_map(|summary| &summary.accounts)
            .flat_map(|account| account.exports.iter().map(move |export| (account, export)))
    };
    let mut names: Vec<_> = exports()
        .flat_map(|(_, export)| &export.covers.files)
        .chain(folder.files.keys())
        .cloned()
        .collect();
    names.sort();
    names.dedup();
    let id = ui.scope_id().with("file");
    let Some(mut name) = ui
        .data(|data| data.get_temp::<String>(id))
        .filter(|name| names.contains(name))
        .or(names.first().cloned())
    else {
        return drop(widgets::weak(ui, "There are no files to correct yet."));
    };
    form(ui, "corrections", |ui| {
        form_row(ui, "File", |ui| {
            drop_down(
                ui,
                "File to correct",
                &mut name,
                names.iter().map(|name| (name.clone(), name.clone())),
            )
        });
        let found = exports().find(|(_, export)| export.covers.files.contains(&name));
        let correction = folder.files.entry(name.clone()).or_default();
        let ends = [
            (
                "First day",
                &mut correction.from,
                found.map(|(_, export)| export.covers.period.from),
            ),
            (
                "Last day",
                &mut correction.to,
                found.map(|(_, export)| export.covers.period.to),
            ),
        ];
        for (label, day, found) in ends {
            let text = |day: Option<Date>| day.map(|day| day.to_string()).unwrap_or_default();
            if let Some(typed) = form_row(ui, label, |ui| {
                committed_field(ui, label, &text(*day), &text(found))
            }) {
                *day = typed.parse().ok();
            }
        }
        let account = found.map_or("", |(account, _)| &account.name);
        if let Some(typed) = form_row(ui, "Account", |ui| {
            committed_field(
                ui,
                "Account",
                correction.account.as_deref().unwrap_or_default(),
                account,
            )
        }) {
            correction.account = Some(typed).filter(|typed| !typed.is_empty());
        }
        let (mut older, others) = (
            correction.replaces.last().cloned(),
            names
                .iter()
                .filter(|other| **other != name)
                .map(|other| (Some(other.clone()), other.clone())),
        );
        if form_row(ui, "Newer than", |ui| {
            drop_down(
                ui,
                "Newer than",
                &mut older,
                [(None, "Whatever the times say".to_owned())]
                    .into_iter()
                    .chain(others),
            )
        }) {
            correction.replaces = older.into_iter().collect();
        }
    });
    folder
        .files
        .retain(|_, correction| *correction != Correction::default());
    ui.data_mut(|data| data.insert_temp(id, name));
    widgets::weak(
        ui,
        "Dates are written as 2026-01-31. Corrections are saved with the job.",
    );
}
