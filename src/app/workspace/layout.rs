//! How a workspace is laid out: in full while it is set up, and as a bar above its result.

use egui::{CentralPanel, Layout, ScrollArea, Sense, Ui, UiBuilder, vec2};

use super::source_panel::SourcePanel;
use super::{Workspace, roll_forward};
use crate::app::Shared;
use crate::app::parts::widgets;
use crate::app::theme::GAP;
use crate::job::{Survey, Task};
use crate::reading::Source;
use crate::value::words::{excerpt, listed};

/// Sources that would be narrower than this scroll sideways instead.
const LEAST_PANEL_WIDTH: f32 = 340.0;
const PROGRESS_HEIGHT: f32 = 28.0;

impl Workspace {
    /// Draws the sources, and below them the screen's `settings` and the button that runs. It
    /// returns whether the user asked for the sample.
    pub fn setup_ui(
        &mut self,
        ui: &mut Ui,
        shared: &mut Shared,
        settings: impl FnOnce(&mut Ui, &mut Workspace),
    ) -> bool {
        let mut wants_sample = false;
        let title = |ui: &mut Ui, workspace: &mut Workspace| workspace.title_ui(ui);
        widgets::split_row(ui, self, title, |ui, workspace| {
            if workspace.is_empty() {
                wants_sample = ui.button("Try a sample").clicked();
            } else {
                workspace.setup_buttons_ui(ui, shared);
            }
            workspace.mode_button_ui(ui);
        });
        self.job_notices(ui, shared);
        widgets::bottom_panel("settings").show(ui, |ui| {
            self.step_hint_ui(ui);
            self.problem_ui(ui);
            widgets::card(ui).show(ui, |ui| {
                ui.take_available_width();
                if !self.progress_ui(ui) {
                    widgets::split_row(ui, self, settings, |ui, workspace| {
                        workspace.run_buttons_ui(ui)
                    });
                }
            });
        });
        CentralPanel::no_frame().show(ui, |ui| self.sources_ui(ui));
        wants_sample
    }

    fn title_ui(&self, ui: &mut Ui) {
        if self.job.rolls_forward() {
            ui.heading(roll_forward::NAME);
            widgets::weak_line(ui, roll_forward::PURPOSE);
        } else {
            self.wording.tab.title_ui(ui);
        }
    }

    fn setup_buttons_ui(&mut self, ui: &mut Ui, shared: &Shared) {
        let rolls_forward = self.job.rolls_forward();
        self.job_button(ui, shared);
        if ui.button("Clear").clicked() {
            self.clear();
            self.set_rolls_forward(rolls_forward);
        }
        let has_room = self.job.sources.len() < self.job.task.most_sources();
        let add = if rolls_forward {
            roll_forward::ADD
        } else {
            self.wording.add
        };
        if has_room && ui.button(add).clicked() {
            let position = self.job.add_blank_source();
            // What is known of the sources goes by their positions.
            if position < self.survey.sources.len() {
                self.survey = Survey::default();
            }
        }
        if !rolls_forward && ui.button("Swap sides").clicked() {
            self.job.swap_sides();
        }
    }

    fn run_buttons_ui(&mut self, ui: &mut Ui) {
        let has_files = self.survey.all_opened().len() == self.job.sources.len();
        let is_ready = has_files && self.survey.is_ready();
        let run = if self.job.rolls_forward() {
            roll_forward::RUN
        } else {
            self.wording.run
        };
        let button = widgets::primary(ui, run, is_ready)
            .accessible_name(format!("Run: {run}"))
            .on_hover_text("F5")
            .on_disabled_hover_text(if has_files {
                "Finish or remove the step first"
            } else {
                "Choose the files first"
            });
        if button.clicked() {
            self.run();
        }
        if self.outcome.is_some() && ui.button("Back to the result").clicked() {
            self.editing = false;
        }
    }

    /// Draws the progress of a run, and returns whether there is one.
    pub fn progress_ui(&mut self, ui: &mut Ui) -> bool {
        if !self.running.is_running() {
            return false;
        }
        let size = vec2(ui.available_width(), PROGRESS_HEIGHT);
        ui.allocate_ui(size, |ui| self.running.progress(ui));
        true
    }

    fn sources_ui(&mut self, ui: &mut Ui) {
        let count = self.job.sources.len();
        self.panels.resize_with(count, SourcePanel::default);
        let width = (ui.available_width() - GAP * (count - 1) as f32) / count as f32;
        let size = vec2(width.max(LEAST_PANEL_WIDTH), ui.available_height());
        ScrollArea::horizontal().show(ui, |ui| {
            ui.horizontal_top(|ui| {
                for source in 0..count {
                    let (area, _) = ui.allocate_exact_size(size, Sense::hover());
                    // A panel to the left may just have removed its source.
                    if source < self.job.sources.len() {
                        let panel = UiBuilder::new()
                            .id_salt(source)
                            .max_rect(area)
                            .layout(Layout::default());
                        self.source_ui(&mut ui.new_child(panel), source);
                    }
                }
            });
        });
    }

    /// Draws the key in words, with how to change it.
    pub fn key_ui(&self, ui: &mut Ui) {
        let sources = self.survey.all_opened();
        let has_table = sources.iter().any(|opened| opened.table.columns.len() > 1);
        let needs_key = matches!(self.job.task, Task::Subtract(_)) || self.job.rolls_forward();
        let key = if !self.job.key.is_empty() {
            listed(&self.job.key)
        } else if has_table && needs_key {
            "not chosen yet".into()
        } else if has_table {
            "the whole row".into()
        } else {
            "the whole line".into()
        };
        widgets::weak(ui, "Key");
        widgets::strong(ui, excerpt(key.as_bytes())).on_hover_text(
            "Rows with the same key are compared with each other. \
             Click column headers to change it.",
        );
    }

    /// Draws the folded set-up above a result, with the screen's own `buttons` at its end.
    pub fn bar_ui(
        &mut self,
        ui: &mut Ui,
        shared: &mut Shared,
        buttons: impl FnOnce(&mut Ui, &mut Workspace),
    ) {
        if self.progress_ui(ui) {
            return;
        }
        let folded = |ui: &mut Ui, workspace: &mut Workspace| workspace.folded_setup_ui(ui);
        widgets::split_row(ui, self, folded, |ui, workspace| {
            buttons(ui, workspace);
            workspace.job_button(ui, shared);
            // Its label changes, so it stands where that moves no other button.
            workspace.sign_button(ui);
        });
        self.job_notices(ui, shared);
    }

    fn folded_setup_ui(&mut self, ui: &mut Ui) {
        if ui.button("‹ Files and settings").clicked() {
            self.editing = true;
        }
        let Some(outcome) = &self.outcome else {
            return;
        };
        let mut text = listed(&Source::names(&outcome.job.sources));
        if !outcome.job.key.is_empty() {
            text += &format!(", by {}", listed(&outcome.job.key));
        }
        widgets::weak_line(ui, format!("{text}, in {:.2} s", self.took.as_secs_f32()));
    }
}
