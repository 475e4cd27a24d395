//! The files that a saved job writes, as the dialog that saves it lets the user set them.

use std::path::PathBuf;

use egui::Ui;

use crate::app::parts::path_field::{PathField, PathKind};
use crate::app::parts::widgets;
use crate::job::Job;
use crate::reading::Source;
use crate::report::Format;
use crate::report::safe::visible;

/// A job's outputs as they are being edited. The job itself changes only once it is saved.
#[derive(Default)]
pub struct OutputChoices {
    rows: Vec<OutputRow>,
    entity: String,
    /// The file for a match's entries to post, which is chosen as they are exported.
    journal: Option<PathBuf>,
    /// The last export of a whole result, which is offered as one more output.
    pub last_export: Option<PathBuf>,
    /// The entity type that was last published, for a job that has none.
    pub last_entity: String,
}

#[derive(Default)]
struct OutputRow {
    path: PathBuf,
    field: PathField,
}

impl OutputChoices {
    /// Starts from what the job writes now.
    pub fn reset_to(&mut self, job: &Job) {
        self.rows.clear();
        for path in &job.outputs {
            self.add(path.clone());
        }
        let entity = job.publish.entity.as_ref().unwrap_or(&self.last_entity);
        self.entity = entity.clone();
        self.journal = job.task.definition().journal().map(PathBuf::from);
    }

    fn add(&mut self, path: PathBuf) {
        let field = PathField::default();
        self.rows.push(OutputRow { path, field });
    }

    fn has_packed_output(&self) -> bool {
        let mut formats = self.rows.iter().map(|row| Format::of(&row.path));
        formats.any(|format| format.is_ok_and(Format::is_packed))
    }

    /// Gives the job these outputs, and their entity type if they need one.
    pub fn apply_to(&self, job: &mut Job) {
        job.outputs = self.rows.iter().map(|row| row.path.clone()).collect();
        job.outputs.retain(|path| !path.as_os_str().is_empty());
        if self.has_packed_output() {
            job.publish.entity = Some(self.entity.trim().to_owned());
        }
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        widgets::strong(ui, "Each run from a watch or a command writes");
        if let Some(path) = &self.journal {
            let text = format!("The entries to post, to {}", Source::new(path).name());
            widgets::weak(ui, visible(&text));
        } else if self.rows.is_empty() {
            widgets::weak(ui, "No file. A command prints the result.");
        }
        self.rows_ui(ui);
        if self.has_packed_output() {
            ui.horizontal(|ui| widgets::entity_field(ui, &mut self.entity));
        }
        ui.horizontal_wrapped(|ui| {
            if ui.button("Add an output").clicked() {
                self.add(PathBuf::new());
            }
            if let Some(path) = self.last_export.clone()
                && !self.rows.iter().any(|row| row.path == path)
            {
                let label = format!("Add the last export, {}", Source::new(&path).name());
                if ui.button(visible(&label)).clicked() {
                    self.add(path);
                }
            }
        });
    }

    fn rows_ui(&mut self, ui: &mut Ui) {
        let mut removed = None;
        for (index, row) in self.rows.iter_mut().enumerate() {
            let name = format!("Output {}", index + 1);
            ui.horizontal(|ui| {
                let button = ui
                    .button("Remove")
                    .accessible_name(format!("Remove {name}"));
                if button.clicked() {
                    removed = Some(index);
                }
                row.field.ui(ui, &name, &mut row.path, PathKind::NewFile);
            });
        }
        if let Some(index) = removed {
            self.rows.remove(index);
        }
    }
}
