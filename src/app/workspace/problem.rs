//! Shows what stands in a job's way, with the fix as a button.

use egui::Ui;

use super::Workspace;
use super::reading::DECIMALS;
use crate::app::parts::widgets::{self, drop_down, notice};
use crate::app::theme::palette;
use crate::budget::ByteSize;
use crate::error::{Doubt, Error, LineFault, Overlap, Question};
use crate::job::{Job, Task};
use crate::value::{DateOrder, read_amount, read_date};

impl Workspace {
    pub fn problem_ui(&mut self, ui: &mut Ui) {
        let of_survey = self
            .survey
            .schema
            .as_ref()
            .and_then(|schema| schema.as_ref().err());
        let of_source = self.survey.sources.iter().flatten().find_map(|opened| {
            opened
                .as_ref()
                .err()
                .filter(|error| matches!(error, Error::Question(_)))
        });
        let Some(problem) = of_source.or(of_survey).or(self.problem.as_ref()) else {
            return;
        };
        let (job, before) = (&mut self.job.clone(), &self.job);
        match problem {
            Error::Question(question) => ask(ui, question, job),
            _ => notice(ui, palette(ui).loss, &widgets::sentence(problem), |ui| {
                offer_fix(ui, problem, job)
            }),
        }
        if job != before {
            self.suggests[1] &= sum_of(job) == sum_of(before);
            if job.key != before.key {
                self.suggests[0] = job.key.is_empty();
            }
            // A run that stopped for this goes on.
            self.run_once_surveyed = self.problem.is_some();
            self.job = job.clone();
        }
    }
}

fn sum_of(job: &Job) -> Option<&String> {
    if let Task::Compare(options) = &job.task {
        options.sum.as_ref()
    } else {
        None
    }
}

fn offer_fix(ui: &mut Ui, problem: &Error, job: &mut Job) {
    match problem {
        Error::OverBudget(_)
        | Error::Line {
            fault: LineFault::TooLong(_),
            ..
        } => {
            let more = 4 * job.budget.memory_bytes() as u64;
            if ui
                .button(format!("Allow {}", bytesize::ByteSize(more)))
                .clicked()
            {
                job.budget.memory = Some(ByteSize(more));
            }
        }
        Error::Line {
            fault: LineFault::NotAnAmount { column, .. },
            ..
        } => {
            if let Task::Compare(options) = &mut job.task
                && ui
                    .button(format!("Compare without adding up {column}"))
                    .clicked()
            {
                (options.sum, options.by_total) = (None, false);
            }
        }
        Error::UnknownColumn { name, .. } => {
            if job.key.contains(name) {
                widgets::strong(
                    ui,
                    "If it has another name there, click that column's header.",
                );
            }
            if ui.button(format!("Go on without {name}")).clicked() {
                job.forget_column(name)
            }
        }
        _ => {}
    }
}

fn ask(ui: &mut Ui, question: &Question, job: &mut Job) {
    let colour = palette(ui).changed;
    let text = |doubt: &Doubt| {
        format!(
            "{}, line {}: what does \"{}\" in {} mean? The result depends on it.",
            doubt.file, doubt.line, doubt.cell, doubt.column
        )
    };
    match question {
        Question::Decimal(doubt) => notice(ui, colour, &text(doubt), |ui| {
            for (decimal, _) in DECIMALS {
                let Some(written) = read_amount(doubt.cell.as_bytes(), decimal) else {
                    continue;
                };
                if ui
                    .button(format!(
                        "{} ({})",
                        written.amount,
                        if written.amount.parts().1 == 0 {
                            "a whole number"
                        } else {
                            "with decimals"
                        }
                    ))
                    .clicked()
                {
                    job.sources[doubt.source].reading.decimal = Some(decimal);
                }
            }
        }),
        Question::DateOrder(doubt) => notice(ui, colour, &text(doubt), |ui| {
            let dates = read_date(doubt.cell.as_bytes())
                .map(|written| written.orders)
                .unwrap_or_default();
            for (order, date) in DateOrder::ALL.into_iter().zip(dates) {
                if date
                    .is_some_and(|date| ui.button(date.strftime("%-d %B %Y").to_string()).clicked())
                {
                    job.sources[doubt.source].reading.date_order = Some(order);
                }
            }
        }),
        Question::Overlap {
            folder,
            newer,
            older,
            reason,
        } => notice(
            ui,
            colour,
            &format!("{}.", reason.sentence(newer, older)),
            |ui| {
                let files = &mut job.sources[*folder].reading.folder.files;
                match reason {
                    Overlap::NothingShared
                        if ui.button("They are different accounts").clicked() =>
                    {
                        files.entry(newer.clone()).or_default().account = Some(newer.clone())
                    }
                    Overlap::TakesDays {
                        resumes: Some(day), ..
                    } if ui.button(format!("{newer} starts on {day}")).clicked() => {
                        files.entry(newer.clone()).or_default().from = Some(*day)
                    }
                    _ => {}
                }
                for (first, second) in [(newer, older), (older, newer)] {
                    if ui.button(format!("{first} replaces {second}")).clicked() {
                        files
                            .entry(first.clone())
                            .or_default()
                            .replaces
                            .push(second.clone());
                    }
                }
            },
        ),
        Question::Unpaired {
            files,
            left,
            right,
            suggested,
        } => {
            let text = format!(
                "Some columns have no namesake in the other file. Which column of {} goes with each of {}?",
                files[1], files[0]
            );
            notice(ui, colour, &text, |ui| {
                ui.end_row();
                ui.vertical(|ui| pair_columns(ui, left, right, suggested, job))
            });
        }
    }
}

fn pair_columns(
    ui: &mut Ui,
    left: &[String],
    right: &[String],
    suggested: &[(String, String)],
    job: &mut Job,
) {
    let id = ui.scope_id().with((left, right));
    let partner = |name: &String| {
        suggested
            .iter()
            .find(|(ours, _)| ours == name)
            .map(|(_, theirs)| theirs.clone())
    };
    let mut partners: Vec<_> = ui
        .data(|data| data.get_temp(id))
        .unwrap_or_else(|| left.iter().map(partner).collect());
    egui::ScrollArea::vertical()
        .max_height(110.0)
        .show(ui, |ui| {
            egui::Grid::new("pairs").show(ui, |ui| {
                for (at, (name, partner)) in left.iter().zip(&mut partners).enumerate() {
                    widgets::strong(ui, name);
                    let options = right.iter().map(|name| (Some(name.clone()), name.clone()));
                    drop_down(
                        ui,
                        &format!("Partner of {name}"),
                        partner,
                        options.chain([(None, "Leave it out".to_owned())]),
                    );
                    if at % 3 == 2 {
                        ui.end_row();
                    }
                }
            });
        });
    let is_repeated = partners
        .iter()
        .enumerate()
        .any(|(at, partner)| partner.is_some() && partners[..at].contains(partner));
    if widgets::primary(ui, "Use these pairs", !is_repeated)
        .on_disabled_hover_text("A column can have only one partner")
        .clicked()
    {
        for (name, partner) in left.iter().zip(&partners) {
            match (partner, &mut job.task) {
                (Some(partner), _) => drop(job.map.insert(name.clone(), partner.clone())),
                (None, Task::Compare(options)) => options.ignore.push(name.clone()),
                (None, _) => {}
            }
        }
        // A delete list ignores nothing, so what is paired is its key.
        if matches!(job.task, Task::Subtract(_)) {
            job.key = job.map.keys().cloned().collect();
        }
    }
    ui.data_mut(|data| data.insert_temp(id, partners));
}
