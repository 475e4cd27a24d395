//! Takes a workbook back from its reviewer.

use std::path::PathBuf;

use egui::Ui;

use crate::app::parts::path_field::{Holding, PathField, PathKind};
use crate::app::parts::widgets;
use crate::app::theme::sizes::container;
use crate::app::workspace::Workspace;

const TITLE: &str = "Take a reviewer's marks";

/// The dialog that asks for the reviewed workbook.
#[derive(Default)]
pub struct MarksDialog {
    is_open: bool,
    path: PathBuf,
    field: PathField,
}

impl MarksDialog {
    /// Draws the button that opens the dialog, or else the one that sets the review aside.
    pub fn button_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        if workspace.reviewed.is_none() {
            self.is_open |= ui.button("Reviewer's marks…").clicked();
            return;
        }
        let button = ui
            .button("End the review")
            .on_hover_text("Lists all that is missing again. What the reviewer kept stays spared.");
        if button.clicked() {
            workspace.reviewed = None;
            workspace.run();
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        if !self.is_open {
            return;
        }
        let shown = widgets::modal(ui, TITLE).show(ui.ctx(), |ui| self.form_ui(ui, workspace));
        if shown.should_close() {
            self.is_open = false;
        }
    }

    fn form_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        ui.set_width(container::DIALOG_WIDTH);
        ui.heading(TITLE);
        widgets::weak(
            ui,
            "Choose the workbook that came back. Entries with a mark under Keep are spared. \
             The list then has only the workbook's other entries that are still missing.",
        );
        let was_entered = self.field.ui(
            ui,
            "Reviewed workbook",
            &mut self.path,
            PathKind::File(Holding::Report),
        );
        ui.horizontal(|ui| {
            let was_clicked = widgets::primary(ui, "Take the marks", true).clicked();
            if (was_clicked || was_entered) && !self.path.as_os_str().is_empty() {
                workspace.reviewed = Some(self.path.clone());
                workspace.run();
                self.is_open = false;
            }
            if ui.button("Close").clicked() {
                self.is_open = false;
            }
        });
    }
}
