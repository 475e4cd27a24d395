//! The dialog that writes a result to a file.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::Ui;

use super::path_field::{PathField, PathKind};
use super::pending::Pending;
use super::widgets;
use crate::app::theme::palette;
use crate::control::Control;
use crate::error::{Error, Result};

/// A file ending, its name, and what it is good for.
pub struct FileType {
    pub extension: &'static str,
    pub name: &'static str,
    pub purpose: &'static str,
}

/// The words in which a dialog speaks of what it writes.
pub struct DialogWording {
    pub title: &'static str,
    pub field_name: &'static str,
    pub success: &'static str,
}

pub const XLSX: FileType = FileType {
    extension: "xlsx",
    name: "Excel workbook",
    purpose: "A summary with the proof, and the rows with changes in colour",
};
pub const HTML: FileType = FileType {
    extension: "html",
    name: "Web page",
    purpose: "The same on one page, to print or to send",
};
pub const CSV: FileType = FileType {
    extension: "csv",
    name: "CSV",
    purpose: "Every row, for a spreadsheet or another program",
};
pub const LIST: FileType = FileType {
    extension: "txt",
    name: "Plain list",
    purpose: "One key a line, exactly as written",
};

/// Writes to the path that was chosen, and may have something to say about it.
pub type Writer = Box<dyn FnOnce(&Path, &Control) -> Result<Option<String>> + Send>;

const NEWS_LASTS: Duration = Duration::from_secs(15);

pub struct ExportDialog {
    /// Its title, its path field's name, and how it reports success.
    wording: DialogWording,
    open: bool,
    path: PathBuf,
    field: PathField,
    writing: Pending<String>,
    error: Option<Error>,
    /// The news of the last success, and when it came.
    written: Option<(String, Instant)>,
}

impl Default for ExportDialog {
    fn default() -> ExportDialog {
        ExportDialog::new(DialogWording {
            title: "Export",
            field_name: "Export to",
            success: "Exported to",
        })
    }
}

impl ExportDialog {
    pub fn new(wording: DialogWording) -> ExportDialog {
        let (path, field, writing) = Default::default();
        ExportDialog {
            wording,
            open: false,
            path,
            field,
            writing,
            error: None,
            written: None,
        }
    }

    /// `suggestion` is used unless the user has already chosen a path.
    pub fn open(&mut self, suggestion: PathBuf) {
        (self.open, self.error) = (true, None);
        if self.path.as_os_str().is_empty() {
            self.path = crate::paths::absolute(&suggestion);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.writing.is_running()
    }

    /// `options` draws the screen's own choices for the path, and gives a writer if they allow one.
    /// This returns the path once it has been written.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        offers: &[FileType],
        options: impl FnOnce(&mut Ui, &Path) -> Option<Writer>,
    ) -> Option<PathBuf> {
        let finished = self.writing.take();
        let written = matches!(finished, Some(Ok(_))).then(|| self.path.clone());
        match finished {
            Some(Ok(news)) => (self.written, self.open) = (Some((news, Instant::now())), false),
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        self.written
            .take_if(|(_, since)| since.elapsed() > NEWS_LASTS);
        if self.written.is_some() {
            ui.ctx().request_repaint_after(Duration::from_secs(1));
        }
        if let Some((news, _)) = &self.written
            && widgets::notice(ui, palette(ui).good, news, |ui| {
                ui.button("Dismiss").clicked()
            })
        {
            self.written = None;
        }
        if self.open
            && widgets::modal(ui, self.wording.title)
                .show(ui.ctx(), |ui| self.form(ui, offers, options))
                .should_close()
            && !self.is_busy()
        {
            self.open = false;
        }
        written
    }

    fn form(
        &mut self,
        ui: &mut Ui,
        offers: &[FileType],
        options: impl FnOnce(&mut Ui, &Path) -> Option<Writer>,
    ) {
        ui.set_width(540.0);
        ui.heading(self.wording.title);
        let is_folder = crate::report::names_folder(&self.path);
        let current = self
            .path
            .extension()
            .filter(|_| !is_folder)
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        widgets::form(ui, "formats", |ui| {
            ui.spacing_mut().interact_size.y = 20.0;
            for FileType {
                extension: ending,
                name,
                purpose,
            } in offers
            {
                if ui
                    .radio(current == *ending && is_folder == ending.is_empty(), *name)
                    .clicked()
                {
                    self.path = self.path.components().as_path().with_extension(ending);
                    if ending.is_empty() {
                        self.path.push("");
                    }
                }
                widgets::weak(ui, *purpose);
                ui.end_row();
            }
        });
        let entered = self.field.ui(
            ui,
            self.wording.field_name,
            &mut self.path,
            PathKind::NewFile,
        );
        let writer = options(ui, &self.path);
        let replaces = self.path.is_file();
        if replaces && !self.is_busy() {
            ui.colored_label(
                palette(ui).changed,
                "This file exists, and will be replaced.",
            );
        }
        self.error
            .as_ref()
            .inspect(|error| widgets::error(ui, error));
        if self.is_busy() {
            return self.writing.progress(ui);
        }
        ui.horizontal(|ui| {
            let confirmed = widgets::primary(
                ui,
                if replaces { "Replace" } else { "Write" },
                writer.is_some(),
            )
            .clicked();
            if let Some(writer) = writer.filter(|_| confirmed || (entered && !replaces)) {
                let (path, done) = (self.path.clone(), self.wording.success);
                self.error = None;
                self.writing.start(ui.ctx(), move |control| {
                    Ok(format!(
                        "{done} {}. {}",
                        path.display(),
                        writer(&path, control)?.unwrap_or_default()
                    ))
                });
            }
            self.open &= !ui.button("Close").clicked();
        });
    }
}
