//! A source's steps: their list, and the menus that add one.
//!
//! A step is edited in the job itself, so the survey shows at once what it does to the first rows.

mod codes;
mod fields;
mod filter;
mod form;

use std::collections::BTreeSet;

use egui::{Button, Label, RichText, ScrollArea, Ui};

use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::app::theme::sizes::container::STEP_LIST_HEIGHT;
use crate::error::{Error, StepFault};
use crate::job::Opened;
use crate::reading::{Kind, Step, StepKind};
use crate::report::safe::visible;
use crate::table::StepSummary;

/// A list of more values than this is no quicker than typing one.
const MOST_VALUES_OFFERED: usize = 60;

/// What the list needs to know about its source.
pub struct StepSurroundings<'a> {
    /// What the screen calls the source.
    pub role: &'a str,
    /// The columns before any step.
    pub columns: Vec<String>,
    /// What each step has done, if that is known for all rows.
    pub summaries: &'a [StepSummary],
    pub opened: Option<&'a Opened>,
}

impl<'a> StepSurroundings<'a> {
    pub fn of(opened: &'a Opened, role: &'a str) -> StepSurroundings<'a> {
        let preview = &opened.preview;
        StepSurroundings {
            role,
            columns: opened.table.as_read().column_names(),
            summaries: if preview.complete {
                &preview.inspection.prepared.steps
            } else {
                &[]
            },
            opened: Some(opened),
        }
    }

    /// Returns the columns that a step finds after these.
    fn columns_after(&self, steps: &[Step]) -> Vec<String> {
        let mut columns = self.columns.clone();
        for target in steps.iter().filter_map(Step::target) {
            if !columns.iter().any(|name| name == target) {
                columns.push(target.to_owned());
            }
        }
        columns
    }

    /// Returns the values that a column has in the first rows, unless there are too many. They are
    /// those of the file unless a step has changed them before the first filter on that column.
    fn values_in(&self, name: &str) -> BTreeSet<&'a str> {
        let Some((opened, column)) = self
            .opened
            .and_then(|opened| Some((opened, opened.table.find(name)?)))
        else {
            return BTreeSet::new();
        };
        let mut values = BTreeSet::new();
        let mut steps = opened.table.source.prepare.iter();
        let first_use =
            steps.find(|step| step.target().or(step.columns().first().copied()) == Some(name));
        let is_as_read = first_use.is_none_or(Step::is_filter);
        for cell in opened
            .preview
            .cells_of(column, is_as_read)
            .filter(|cell| !cell.is_empty())
        {
            values.insert(cell);
            if values.len() > MOST_VALUES_OFFERED {
                return BTreeSet::new();
            }
        }
        values
    }

    fn holds_dates(&self, name: &str) -> bool {
        let table = self.opened.map(|opened| opened.table.as_read());
        table.and_then(|table| Some(table.columns[table.find(name)?].kind())) == Some(Kind::Date)
    }
}

/// What the list remembers from frame to frame.
#[derive(Default)]
pub struct StepList {
    editing: Option<Editing>,
}

struct Editing {
    position: usize,
    /// The step before the user started on it. A new one has none.
    before: Option<Step>,
    /// What has been typed for a number, which may not be one yet.
    number: Option<String>,
    test: Option<filter::TestKind>,
    codes: codes::CodesForm,
}

/// What a button beside a step does.
#[derive(Clone, Copy)]
enum Change {
    Edit,
    MoveUp,
    MoveDown,
    Remove,
}

impl StepList {
    pub fn is_editing(&self) -> bool {
        self.editing.is_some()
    }

    /// Returns the column that shows what the step in hand does.
    pub fn edited_column<'s>(&self, steps: &'s [Step]) -> Option<&'s str> {
        let step = steps.get(self.editing.as_ref()?.position)?;
        step.target().or(step.columns().first().copied())
    }

    fn edit(&mut self, position: usize, before: Option<Step>) {
        self.editing = Some(Editing {
            position,
            before,
            number: None,
            test: None,
            codes: Default::default(),
        });
    }

    /// Draws the button that offers every kind of step.
    pub fn add_button(&mut self, ui: &mut Ui, steps: &mut Vec<Step>, around: &StepSurroundings) {
        let first_column = around.columns.first().map_or("", String::as_str);
        let menu = ui.menu_button("Add a step…", |ui| {
            self.kinds_ui(ui, steps, &StepKind::ALL, first_column)
        });
        menu.response
            .accessible_name(format!("Add a step to {}", around.role))
            .on_hover_text(
                "Filters rows or changes cells before they are used. The file stays as it is.",
            );
    }

    /// Draws the kinds of step that suit one column.
    pub fn column_menu(
        &mut self,
        ui: &mut Ui,
        steps: &mut Vec<Step>,
        opened: &Opened,
        position: usize,
    ) {
        let column = &opened.table.columns[position];
        let cells: Vec<_> = opened.preview.cells_of(position, false).collect();
        let mut kinds = StepKind::ALL.to_vec();
        kinds.retain(|kind| kind.suits(column, &cells));
        self.kinds_ui(ui, steps, &kinds, &column.name);
    }

    fn kinds_ui(&mut self, ui: &mut Ui, steps: &mut Vec<Step>, kinds: &[StepKind], column: &str) {
        for kind in kinds {
            if ui.button(label(*kind)).clicked() {
                // A new step that was left as it started would only stand in the way.
                if let Some(Editing {
                    position,
                    before: None,
                    ..
                }) = self.editing
                    && steps.get(position).is_some_and(StepKind::is_untouched)
                {
                    steps.remove(position);
                }
                steps.push(kind.start(column));
                self.edit(steps.len() - 1, None);
            }
        }
    }

    /// Draws the steps, and below them the form of the one in hand.
    pub fn ui(&mut self, ui: &mut Ui, steps: &mut Vec<Step>, around: &StepSurroundings) {
        self.editing
            .take_if(|editing| editing.position >= steps.len());
        if steps.is_empty() {
            return;
        }
        let mut chosen = None;
        let list = ScrollArea::vertical()
            .id_salt("steps")
            .max_height(STEP_LIST_HEIGHT)
            .stick_to_bottom(true);
        list.show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for position in 0..steps.len() {
                if let Some(change) = self.row_ui(ui, steps, position, around) {
                    chosen = Some((position, change));
                }
            }
        });
        if let Some((position, change)) = chosen {
            self.editing = None;
            match change {
                Change::Edit => self.edit(position, Some(steps[position].clone())),
                Change::MoveUp => steps.swap(position, position - 1),
                Change::MoveDown => steps.swap(position, position + 1),
                Change::Remove => drop(steps.remove(position)),
            }
        }
        if self.editing.is_some() {
            widgets::card(ui).show(ui, |ui| self.editor_ui(ui, steps, around));
        } else if let Some((_, error)) = refusal(around) {
            widgets::error(ui, error);
        }
    }

    fn row_ui(
        &self,
        ui: &mut Ui,
        steps: &[Step],
        position: usize,
        around: &StepSurroundings,
    ) -> Option<Change> {
        let step = &steps[position];
        let name = format!("step {} of {}", position + 1, around.role);
        let summary = around
            .summaries
            .get(position)
            .filter(|summary| summary.step == *step);
        let effect = summary.and_then(StepSummary::effect);
        let mut chosen = None;
        let sentence = |ui: &mut Ui, chosen: &mut Option<Change>| {
            let mut text =
                RichText::new(visible(&format!("{}. {}", position + 1, step.sentence())));
            if refusal(around).is_some_and(|(refused, _)| *refused == position)
                && !self.is_editing()
            {
                text = text.color(palette(ui).loss);
            }
            let is_in_hand = self
                .editing
                .as_ref()
                .is_some_and(|editing| editing.position == position);
            let button = ui.add(Button::selectable(is_in_hand, text).truncate());
            if button.on_hover_text("Click to edit it").clicked() && !is_in_hand {
                *chosen = Some(Change::Edit);
            }
            if let Some(effect) = effect.as_ref().filter(|_| !step.is_filter()) {
                widgets::weak_line(ui, effect);
            }
        };
        widgets::split_row(ui, &mut chosen, sentence, |ui, chosen| {
            for (change, mark, action, is_possible) in [
                (Change::Remove, "×", "Remove", true),
                (
                    Change::MoveDown,
                    "Down",
                    "Move down",
                    position + 1 < steps.len(),
                ),
                (Change::MoveUp, "Up", "Move up", position > 0),
            ] {
                let button =
                    ui.add_enabled(is_possible, Button::new(mark).frame_when_inactive(false));
                if button
                    .accessible_name(format!("{action} {name}"))
                    .on_hover_text(action)
                    .clicked()
                {
                    *chosen = Some(change);
                }
            }
            // A filter's count is short, and goes before its sentence where room is scarce.
            if let Some(effect) = effect.as_ref().filter(|_| step.is_filter()) {
                widgets::weak(ui, effect);
            }
        });
        chosen
    }

    fn editor_ui(&mut self, ui: &mut Ui, steps: &mut Vec<Step>, around: &StepSurroundings) {
        let Some(editing) = &mut self.editing else {
            return;
        };
        ui.take_available_width();
        let position = editing.position;
        let columns = around.columns_after(&steps[..position]);
        let typing_fault = form::ui(ui, &mut steps[position], editing, &columns, around);
        let refused = refusal(around).filter(|(refused, _)| *refused == position);
        let obstacle = typing_fault.or(refused.map(|(_, error)| obstacle_text(error)));

        let mut is_done = false;
        let mut is_cancelled = false;
        let message = |ui: &mut Ui, _: &mut ()| {
            if let Some(obstacle) = &obstacle {
                let text = RichText::new(visible(obstacle)).color(palette(ui).changed);
                ui.add(Label::new(text).wrap());
            }
        };
        widgets::split_row(ui, &mut (), message, |ui, _| {
            is_done = widgets::primary(ui, "Done", obstacle.is_none()).clicked();
            is_cancelled = ui.button("Cancel").clicked();
        });
        if is_cancelled {
            match editing.before.take() {
                Some(before) => steps[position] = before,
                None => drop(steps.remove(position)),
            }
        }
        if is_done || is_cancelled {
            self.editing = None;
        }
    }
}

/// Returns the step that cannot be taken, unless the screen asks a question about it.
fn refusal<'a>(around: &StepSurroundings<'a>) -> Option<&'a (usize, Error)> {
    let refusal = around.opened?.refusal.as_ref();
    refusal.filter(|(_, error)| !matches!(error, Error::Question(_)))
}

/// Words an error for the form of the step that it is about.
fn obstacle_text(error: &Error) -> String {
    let Error::Step { fault, .. } = error else {
        return error.sentence();
    };
    if matches!(**fault, StepFault::NeedsOneOf(_)) {
        return "It needs a text to look for.".to_owned();
    }
    let mut text = format!("{fault}.");
    if let Some(initial) = text.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    text
}

fn label(kind: StepKind) -> &'static str {
    match kind {
        StepKind::KeepRows => "Keep rows…",
        StepKind::DropRows => "Drop rows…",
        StepKind::Multiply => "Multiply…",
        StepKind::Add => "Add or subtract columns…",
        StepKind::Join => "Join columns…",
        StepKind::Extract => "Take a part…",
        StepKind::Replace => "Replace text…",
        StepKind::Pad => "Pad with zeros…",
        StepKind::Translate => "Translate by a table…",
        StepKind::FillDown => "Fill down…",
        StepKind::DecodeUrl => "Decode as a URL…",
    }
}
