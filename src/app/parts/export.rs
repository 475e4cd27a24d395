//! The dialog that writes a result to a file.

use std::path::{Path, PathBuf};

use egui::{Id, Modal, Ui};

use super::path_field::{PathField, Pick};
use super::pending::Pending;
use super::widgets;
use crate::app::theme::palette;
use crate::control::Control;
use crate::error::{Error, Result};

/// A file ending, its name, and what it is good for.
pub type Offer = (&'static str, &'static str, &'static str);

pub const CSV: Offer = ("csv", "CSV", "Every row, for a spreadsheet or another program");
pub const LIST: Offer = ("txt", "Plain list", "One key a line, exactly as written");

/// Writes to the path that was chosen.
pub type Writer = Box<dyn FnOnce(&Path, &Control) -> Result<()> + Send>;

#[derive(Default)]
pub struct ExportDialog {
    open: bool,
    path: PathBuf,
    field: PathField,
    writing: Pending<PathBuf>,
    error: Option<Error>,
    written: Option<PathBuf>,
}

impl ExportDialog {
    /// `suggestion` is used unless the user has already chosen a path.
    pub fn open(&mut self, suggestion: PathBuf) {
        (self.open, self.error) = (true, None);
        if self.path.as_os_str().is_empty() {
            self.path = std::path::absolute(&suggestion).unwrap_or(suggestion);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.writing.is_running()
    }

    /// `options` draws the screen's own choices for the path, and gives a writer if they allow one.
    pub fn ui(&mut self, ui: &mut Ui, offers: &[Offer], options: impl FnOnce(&mut Ui, &Path) -> Option<Writer>) {
        match self.writing.take() {
            Some(Ok(path)) => (self.written, self.open) = (Some(path), false),
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        if let Some(path) = &self.written
            && widgets::notice(ui, palette(ui).good, &format!("Exported to {}", path.display()), |ui| {
                ui.button("Dismiss").clicked()
            })
        {
            self.written = None;
        }
        if self.open
            && Modal::new(Id::unique("export")).show(ui.ctx(), |ui| self.form(ui, offers, options)).should_close()
            && !self.is_busy()
        {
            self.open = false;
        }
    }

    fn form(&mut self, ui: &mut Ui, offers: &[Offer], options: impl FnOnce(&mut Ui, &Path) -> Option<Writer>) {
        ui.set_width(540.0);
        ui.heading("Export");
        let is_folder = self.path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
        let current = self.path.extension().filter(|_| !is_folder).unwrap_or_default().to_string_lossy().to_lowercase();
        widgets::form(ui, "formats", |ui| {
            ui.spacing_mut().interact_size.y = 20.0;
            for (ending, name, purpose) in offers {
                if ui.radio(current == *ending && is_folder == ending.is_empty(), *name).clicked() {
                    self.path = self.path.components().as_path().with_extension(ending);
                    if ending.is_empty() {
                        self.path.push("");
                    }
                }
                widgets::weak(ui, *purpose);
                ui.end_row();
            }
        });
        let entered = self.field.ui(ui, "Export to", &mut self.path, Pick::NewFile);
        let writer = options(ui, &self.path);
        let replaces = self.path.is_file();
        if replaces && !self.is_busy() {
            ui.colored_label(palette(ui).changed, "This file exists, and will be replaced.");
        }
        self.error.as_ref().inspect(|error| widgets::error(ui, error));
        if self.is_busy() {
            return self.writing.progress(ui);
        }
        ui.horizontal(|ui| {
            let confirmed =
                widgets::primary(ui, if replaces { "Replace" } else { "Write" }, writer.is_some()).clicked();
            if let Some(writer) = writer.filter(|_| confirmed || (entered && !replaces)) {
                let path = self.path.clone();
                self.error = None;
                self.writing.start(ui.ctx(), move |control| writer(&path, control).map(|()| path));
            }
            self.open &= !ui.button("Close").clicked();
        });
    }
}
