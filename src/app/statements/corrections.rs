//! The controls for a file's period, order and account.

use std::collections::BTreeSet;

use egui::Ui;
use jiff::civil::Date;

use crate::app::parts::widgets::{self, committed_field, drop_down, form, form_row};
use crate::app::theme::sizes::control::FIELD_WIDTH;
use crate::reading::{Correction, FolderReading};
use crate::task::statements::{Period, StatementsSummary};

/// What the last run found out about a file. The fields show it as their hints.
#[derive(Default)]
struct Found<'a> {
    account: &'a str,
    period: Option<Period>,
}

/// Draws the controls. Without a `summary`, only the files that have corrections are known.
pub fn ui(ui: &mut Ui, folder: &mut FolderReading, summary: Option<&StatementsSummary>) {
    let names = file_names(folder, summary);
    let Some(first_name) = names.first() else {
        widgets::weak(ui, "There are no files to correct yet.");
        return;
    };
    let chosen_id = ui.scope_id().with("file");
    let mut chosen = match ui.data(|data| data.get_temp::<String>(chosen_id)) {
        Some(name) if names.contains(&name) => name,
        _ => first_name.clone(),
    };

    form(ui, "corrections", |ui| {
        let choices = names.iter().map(|name| (name.clone(), name.clone()));
        form_row(ui, "File", |ui| {
            drop_down(ui, "File to correct", &mut chosen, choices)
        });
        let found = found_about(&chosen, summary);
        let correction = folder.files.entry(chosen.clone()).or_default();
        let first_day = found.period.map(|period| period.from);
        let last_day = found.period.map(|period| period.to);
        day_row(ui, "First day", &mut correction.from, first_day);
        day_row(ui, "Last day", &mut correction.to, last_day);
        account_row(ui, &mut correction.account, found.account);
        let other_names = names.iter().filter(|name| **name != chosen);
        newer_than_row(ui, &mut correction.replaces, other_names);
    });
    // Only looking at a file must not change the job.
    folder
        .files
        .retain(|_, correction| *correction != Correction::default());
    ui.data_mut(|data| data.insert_temp(chosen_id, chosen));
    widgets::weak(
        ui,
        "Dates are written as 2026-01-31. Corrections are saved with the job.",
    );
}

fn file_names(folder: &FolderReading, summary: Option<&StatementsSummary>) -> BTreeSet<String> {
    let mut names: BTreeSet<_> = folder.files.keys().cloned().collect();
    for account in summary.iter().flat_map(|summary| &summary.accounts) {
        for download in &account.exports {
            names.extend(download.covers.files.iter().cloned());
        }
    }
    names
}

fn found_about<'a>(file_name: &String, summary: Option<&'a StatementsSummary>) -> Found<'a> {
    for account in summary.into_iter().flat_map(|summary| &summary.accounts) {
        for download in &account.exports {
            if download.covers.files.contains(file_name) {
                return Found {
                    account: &account.name,
                    period: Some(download.covers.period),
                };
            }
        }
    }
    Found::default()
}

fn day_row(ui: &mut Ui, label: &str, day: &mut Option<Date>, found: Option<Date>) {
    let text_of = |day: Option<Date>| day.map(|day| day.to_string()).unwrap_or_default();
    let parse = |text: &str| match text {
        "" => Ok(None),
        _ => text
            .parse()
            .map(Some)
            .or(Err("Type a date, such as 2026-01-31.".to_owned())),
    };
    let typed = form_row(ui, label, |ui| {
        widgets::parsed_field(
            ui,
            label,
            &text_of(*day),
            &text_of(found),
            FIELD_WIDTH,
            parse,
        )
    });
    if let Some(typed) = typed {
        *day = typed;
    }
}

fn account_row(ui: &mut Ui, account: &mut Option<String>, found: &str) {
    let typed = form_row(ui, "Account", |ui| {
        committed_field(ui, "Account", account.as_deref().unwrap_or_default(), found)
    });
    if let Some(typed) = typed {
        *account = (!typed.is_empty()).then_some(typed);
    }
}

fn newer_than_row<'a>(
    ui: &mut Ui,
    replaces: &mut Vec<String>,
    other_names: impl Iterator<Item = &'a String>,
) {
    let mut choices = vec![(None, "Whatever the times say".to_owned())];
    for name in other_names {
        choices.push((Some(name.clone()), name.clone()));
    }
    let mut older = replaces.last().cloned();
    let has_changed = form_row(ui, "Newer than", |ui| {
        drop_down(ui, "Newer than", &mut older, choices)
    });
    if has_changed {
        *replaces = older.into_iter().collect();
    }
}
