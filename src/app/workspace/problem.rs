//! Shows what stands in a job's way, with each remedy as a button.

use std::collections::{BTreeMap, BTreeSet};

use egui::Ui;

use super::Workspace;
use crate::app::parts::widgets::{self, drop_down, notice};
use crate::app::theme::palette;
use crate::error::{Doubt, Error, FileFault, LineFault, Question};
use crate::job::Job;
use crate::reading::{Header, Step};
use crate::remedy::Remedy;

/// More remedies than this, such as one for each sheet of a large workbook, go into a menu.
const MOST_BUTTONS: usize = 4;
const MENU_HEIGHT: f32 = 300.0;
const PAIRS_IN_A_ROW: usize = 3;
const PAIRS_HEIGHT: f32 = 110.0;

impl Workspace {
    /// Draws the first thing that stands in the job's way, if there is any.
    pub fn problem_ui(&mut self, ui: &mut Ui) {
        let Some(problem) = self.first_problem() else {
            return;
        };
        if let Some(remedy) = self::ui(ui, problem, &self.job) {
            self.apply(&remedy);
        }
    }

    /// Draws a step that the starts of the sources suggest, unless one is being filled in.
    pub(super) fn step_hint_ui(&mut self, ui: &mut Ui) {
        if !self.is_editing_step()
            && let Some(remedy) = self.step_hints.ui(ui)
        {
            self.apply(&remedy);
        }
    }

    fn is_editing_step(&self) -> bool {
        self.panels.iter().any(|panel| panel.steps.is_editing())
    }

    /// Changes the job as the user chose. A run that had stopped on an error goes on.
    pub fn apply(&mut self, remedy: &Remedy) {
        let before = self.job.clone();
        if self.job.apply(remedy) {
            self.suggests.follow_change(&before, &self.job);
            self.run_once_surveyed = self.problem.is_some();
        }
    }

    fn first_problem(&self) -> Option<&Error> {
        // A source's other errors are shown in its own panel.
        for source in &self.survey.sources {
            let error = match source {
                Some(Ok(opened)) => opened.refusal.as_ref().map(|(_, error)| error),
                Some(Err(error)) => Some(error),
                None => None,
            };
            if let Some(question @ Error::Question(_)) = error {
                return Some(question);
            }
        }
        // A step that is being filled in may be about to settle it, and the room is needed.
        if self.is_editing_step() {
            return None;
        }
        if let Some(Err(error)) = &self.survey.schema {
            return Some(error);
        }
        self.problem.as_ref()
    }
}

/// Draws an error or a question with its remedies, and returns the one that was chosen.
pub(super) fn ui(ui: &mut Ui, error: &Error, job: &Job) -> Option<Remedy> {
    let remedies = job.remedies(error);
    let Error::Question(question) = error else {
        return notice(ui, palette(ui).loss, &error.sentence(), |ui| {
            if matches!(error, Error::UnknownColumn { name, .. } if job.key.contains(name)) {
                widgets::strong(
                    ui,
                    "If it has another name there, click that column's header.",
                );
            }
            choices_ui(ui, &remedies, error)
        });
    };
    notice(ui, palette(ui).changed, &question_text(question), |ui| {
        let Question::Unpaired { left, right, .. } = &**question else {
            return choices_ui(ui, &remedies, error);
        };
        let suggested = match remedies.first() {
            Some(Remedy::PairColumns { partners }) => partners.clone(),
            _ => Partners::new(),
        };
        ui.end_row();
        ui.vertical(|ui| pairing_ui(ui, left, right, suggested))
            .inner
    })
}

fn question_text(question: &Question) -> String {
    match question {
        Question::Decimal(doubt) | Question::DateOrder(doubt) => format!(
            "{}, line {}: what does \"{}\" in {} mean? The result depends on it.",
            doubt.file, doubt.line, doubt.cell, doubt.column
        ),
        Question::Overlap { .. } | Question::Header { .. } | Question::Key { .. } => {
            format!("{question}.")
        }
        Question::Unpaired {
            files: [first, second],
            ..
        } => format!(
            "Some columns have no match by name in the other file. \
             Which column of {second} goes with each of {first}?"
        ),
    }
}

fn choices_ui(ui: &mut Ui, remedies: &[Remedy], error: &Error) -> Option<Remedy> {
    if remedies.len() <= MOST_BUTTONS {
        return buttons_ui(ui, remedies, error);
    }
    let menu = ui.menu_button("Choose…", |ui| {
        let list = egui::ScrollArea::vertical().max_height(MENU_HEIGHT);
        list.show(ui, |ui| buttons_ui(ui, remedies, error)).inner
    });
    menu.inner.flatten()
}

fn buttons_ui(ui: &mut Ui, remedies: &[Remedy], error: &Error) -> Option<Remedy> {
    let mut chosen = None;
    for remedy in remedies {
        let label = label_from_error(remedy, error).unwrap_or_else(|| label(remedy));
        if ui.button(label).clicked() {
            chosen = Some(remedy.clone());
        }
    }
    chosen
}

/// Words a remedy with what only its error knows. A user may not know a file's notation, but will
/// know which amount or date was meant.
fn label_from_error(remedy: &Remedy, error: &Error) -> Option<String> {
    match (remedy, error) {
        (Remedy::SetDecimalMark { decimal, .. }, _) => {
            let amount = doubt_of(error)?.as_amount(*decimal)?;
            let decimal_places = amount.scale();
            if decimal_places == 0 {
                Some(format!("{amount} (a whole number)"))
            } else {
                Some(format!("{amount} (with decimals)"))
            }
        }
        (Remedy::SetDateOrder { order, .. }, _) => {
            let date = doubt_of(error)?.as_date(*order)?;
            Some(date.strftime("%-d %B %Y").to_string())
        }
        (
            Remedy::StopAddingUp,
            Error::Line {
                fault: LineFault::NotAnAmount { column, .. },
                ..
            },
        ) => Some(format!("Compare without adding up {column}")),
        (Remedy::PickSheet { sheet, .. }, Error::FileFault { fault, .. }) => match **fault {
            FileFault::SeveralFiles { .. } => Some(format!("Read only {sheet}")),
            FileFault::SeveralArrays { .. } => Some(format!("Read the array {sheet}")),
            _ => None,
        },
        _ => None,
    }
}

fn doubt_of(error: &Error) -> Option<&Doubt> {
    let Error::Question(question) = error else {
        return None;
    };
    match &**question {
        Question::Decimal(doubt) | Question::DateOrder(doubt) => Some(doubt),
        _ => None,
    }
}

/// Returns the words on a remedy's button.
pub(super) fn label(remedy: &Remedy) -> String {
    match remedy {
        Remedy::SetDecimalMark { decimal, .. } => super::reading::decimal_label(*decimal).into(),
        Remedy::SetDateOrder { order, .. } => super::reading::date_order_label(*order).into(),
        Remedy::PickSheet { sheet, .. } => format!("Read the sheet {sheet}"),
        Remedy::ReadParts { .. } => "Read them all as one".into(),
        Remedy::ReadNewest { .. } => "Read only the newest".into(),
        Remedy::ReadLines { .. } => "Read its lines as they are".into(),
        Remedy::PickEntityType { entity_type, .. } => format!("Read the {entity_type} IDs"),
        Remedy::FlipSign { .. } => "Flip the signs".into(),
        Remedy::ReplaceFile { newer, older, .. } => {
            format!("Use {newer}, and drop the rows of {older} for those days")
        }
        Remedy::SeparateAccount { .. } => "They are different accounts".into(),
        Remedy::SetStart { file, day, .. } => format!("{file} starts on {day}"),
        Remedy::PairColumns { .. } => "Use these pairs".into(),
        Remedy::AddSteps { steps, .. } => match steps.last() {
            Some(Step::Multiply { by, .. }) => format!("Multiply by {by}"),
            Some(Step::Join { .. }) => "Join them".into(),
            Some(Step::Replace { .. }) => "Take that off".into(),
            Some(Step::Translate { .. }) => "Translate the codes".into(),
            Some(Step::DropRows(_)) => "Drop those rows".into(),
            _ => "Add the step".into(),
        },
        Remedy::SetKey { column } => format!("Use {column} as the key"),
        Remedy::UseWholeRows { .. } => "Use whole rows".into(),
        Remedy::SetHeader { header, .. } => match header {
            Header::Line(_) => "It is a header".into(),
            Header::None => "It is an ID".into(),
        },
        Remedy::ForgetColumn { column } => format!("Go on without {column}"),
        Remedy::StopAddingUp => "Compare without adding up".into(),
        Remedy::IgnoreColumn { column } => format!("Ignore {column}"),
        Remedy::CompareAsText { column } => format!("Compare {column} as text"),
        Remedy::Tolerate { size, .. } => format!("Tolerate {size}"),
        Remedy::IgnoreZeros => "Ignore leading zeros".into(),
        Remedy::IgnoreCase => "Ignore case".into(),
        Remedy::RaiseMemory { memory } => format!("Allow {}", bytesize::ByteSize(memory.0)),
    }
}

/// For each lone column of the first source, its partner, or `None` to leave it out.
type Partners = BTreeMap<String, Option<String>>;

/// Lets the user pick a partner from `right` for each of `left`, starting from those suggested.
fn pairing_ui(
    ui: &mut Ui,
    left: &[String],
    right: &[String],
    suggested: Partners,
) -> Option<Remedy> {
    // The picks last from frame to frame, and start again when the columns are different.
    let id = ui.scope_id().with((left, right));
    let mut partners: Partners = ui.data(|data| data.get_temp(id)).unwrap_or(suggested);
    egui::ScrollArea::vertical()
        .max_height(PAIRS_HEIGHT)
        .show(ui, |ui| {
            egui::Grid::new("pairs").show(ui, |ui| {
                for row in left.chunks(PAIRS_IN_A_ROW) {
                    for column in row {
                        partner_ui(
                            ui,
                            column,
                            right,
                            partners.entry(column.clone()).or_default(),
                        );
                    }
                    ui.end_row();
                }
            });
        });
    ui.data_mut(|data| data.insert_temp(id, partners.clone()));

    let mut taken = BTreeSet::new();
    let are_distinct = partners.values().flatten().all(|name| taken.insert(name));
    let remedy = Remedy::PairColumns { partners };
    let button = widgets::primary(ui, &label(&remedy), are_distinct)
        .on_disabled_hover_text("A column can have only one partner");
    button.clicked().then_some(remedy)
}

fn partner_ui(ui: &mut Ui, column: &str, candidates: &[String], partner: &mut Option<String>) {
    widgets::strong(ui, column);
    let mut options: Vec<_> = candidates
        .iter()
        .map(|name| (Some(name.clone()), name.clone()))
        .collect();
    options.push((None, "Leave it out".to_owned()));
    drop_down(ui, &format!("Partner of {column}"), partner, options);
}
