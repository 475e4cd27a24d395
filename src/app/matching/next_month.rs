//! The dialog that asks for next month's files.

use std::path::PathBuf;

use egui::Ui;

use super::desk::Desk;
use crate::app::parts::path_field::{Holding, PathField, PathKind};
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::samples;
use crate::app::theme::sizes::container::DIALOG_WIDTH;
use crate::error::Error;
use crate::home::Home;
use crate::job::Job;
use crate::task::matching::{ItemSide, PerSide};

#[derive(Default)]
pub struct NextMonth {
    is_open: bool,
    paths: PerSide<PathBuf>,
    fields: PerSide<PathField>,
    starting: Pending<Job>,
    error: Option<Error>,
}

impl NextMonth {
    pub fn open(&mut self) {
        self.is_open = true;
        self.error = None;
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn is_busy(&self) -> bool {
        self.starting.is_running()
    }

    /// Draws the dialog if it is open, and returns next month's job once that is ready.
    pub fn ui(&mut self, ui: &Ui, desk: &Desk, job: &Job, home: &Home) -> Option<Job> {
        match self.starting.take() {
            Some(Ok(next)) => {
                self.is_open = false;
                return Some(next);
            }
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        if self.is_open {
            let modal = widgets::modal(ui, "Start next month");
            let shown = modal.show(ui.ctx(), |ui| self.form_ui(ui, desk, job, home));
            if shown.should_close() && !self.is_busy() {
                self.is_open = false;
            }
        }
        None
    }

    fn form_ui(&mut self, ui: &mut Ui, desk: &Desk, job: &Job, home: &Home) {
        ui.set_width(DIALOG_WIDTH);
        ui.heading("Start next month");
        let mut was_entered = false;
        for side in ItemSide::BOTH {
            if self.paths[side].as_os_str().is_empty() {
                let sample = samples::month_after(&job.sources[side.source()].path, home);
                self.paths[side] = sample.unwrap_or_default();
            }
            let name = format!("Next month's {} file", side.name());
            widgets::strong(ui, &name);
            was_entered |= self.fields[side].ui(
                ui,
                &name,
                &mut self.paths[side],
                PathKind::File(Holding::Rows),
            );
        }
        let kept = "What is outstanding is carried. Rules, categories and learned names are kept.";
        widgets::weak(ui, kept);
        if job.location.is_some() {
            widgets::weak(
                ui,
                "This job stays as it is. The new one is saved beside it.",
            );
        }
        if let Some(error) = &self.error {
            widgets::error(ui, error);
        }
        if self.is_busy() {
            self.starting.progress(ui);
            return;
        }
        let PerSide { bank, ledger } = &self.paths;
        let files = [bank.clone(), ledger.clone()];
        let has_files = files.iter().all(|path| !path.as_os_str().is_empty());
        // A path that is being typed arrives only with the click that ends the typing.
        let is_offered = desk.is_current() && (has_files || ui.ctx().text_edit_focused());
        ui.horizontal(|ui| {
            let button = widgets::primary(ui, "Carry and match", is_offered);
            if (button.clicked() || was_entered) && is_offered && has_files {
                self.start(ui, files, desk, job, home);
            }
            if ui.button("Close").clicked() {
                self.is_open = false;
            }
        });
    }

    fn start(&mut self, ui: &Ui, files: [PathBuf; 2], desk: &Desk, job: &Job, home: &Home) {
        self.error = None;
        let outcome = desk.outcome.clone();
        let decisions = desk.decisions.get().clone();
        let (job, home) = (job.clone(), home.clone());
        self.starting.start(ui.ctx(), move |control| {
            job.start_next_month(&outcome, &decisions, files, &home, control)
        });
    }
}
