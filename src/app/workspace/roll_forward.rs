//! What the set-up of a comparison shows when that is a roll-forward, and the switch between them.

use std::path::PathBuf;

use egui::Ui;

use super::Workspace;
use crate::app::Tab;
use crate::app::parts::widgets::{self, drop_down};
use crate::job::{Survey, Task};
use crate::task::compare::roll_forward::amount_choices;

pub const NAME: &str = "Roll-forward";
pub const PURPOSE: &str = "Check that opening plus movements gives the closing balances.";
pub const ADD: &str = "Add movements";
pub const RUN: &str = "Roll forward";

impl Workspace {
    /// Makes a comparison a roll-forward, or the other way round.
    pub fn set_rolls_forward(&mut self, rolls_forward: bool) {
        if self.job.rolls_forward() == rolls_forward {
            return;
        }
        self.job.set_rolls_forward(rolls_forward);
        self.suggests.sum = true;
        self.survey = Survey::default();
        self.outcome = None;
        self.editing = true;
    }

    /// Starts afresh with a roll-forward of these files.
    pub fn open_roll_forward(&mut self, files: Vec<PathBuf>) {
        self.clear();
        self.set_rolls_forward(true);
        self.add_files(files, None);
    }

    pub(super) fn mode_button_ui(&mut self, ui: &mut Ui) {
        if !matches!(self.job.task, Task::Compare(_)) {
            return;
        }
        let rolls_forward = self.job.rolls_forward();
        let (label, purpose) = if rolls_forward {
            ("Switch to compare", Tab::Compare.purpose())
        } else {
            ("Switch to roll-forward", PURPOSE)
        };
        if ui.button(label).on_hover_text(purpose).clicked() {
            self.set_rolls_forward(!rolls_forward);
        }
    }

    /// Returns the title of a roll-forward's source.
    pub(super) fn roll_forward_role(&self, source: usize) -> String {
        match source {
            0 => "Opening".to_owned(),
            _ if self.job.has_balances_in(source) => "Closing".to_owned(),
            1 => "Movements".to_owned(),
            _ => format!("Movements {source}"),
        }
    }

    /// Draws the choice of a source's amount column, if it has one.
    pub(super) fn amount_column_ui(&mut self, ui: &mut Ui, source: usize, role: &str) {
        let mut columns = self.job.amount_columns();
        let (Some(opened), Some(column)) = (self.survey.opened(source), columns.get_mut(source))
        else {
            return;
        };
        let mut choices = amount_choices(&opened.table);
        if !column.is_empty() && choices.iter().all(|(name, _)| name != column) {
            choices.push((column.clone(), column.clone()));
        }
        let label = if self.job.has_balances_in(source) {
            "Balance in"
        } else {
            "Amount in"
        };
        let shown = ui.horizontal(|ui| {
            widgets::weak(ui, label);
            drop_down(ui, &format!("Amount column of {role}"), column, choices)
        });
        if shown.inner {
            self.job.set_amount_columns(columns);
        }
    }
}
