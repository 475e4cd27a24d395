//! The dialog that writes a result to a file.

use std::path::{Path, PathBuf};

use egui::Ui;

use super::path_field::{PathField, PathKind};
use super::pending::Pending;
use super::toast::Toast;
use super::{file_dialog, widgets};
use crate::app::theme::palette;
use crate::app::theme::sizes::container;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::paths::absolute;
use crate::report::{Format, names_folder};

/// A type of file that the dialog offers.
pub struct FileType {
    /// The extension without its dot. An empty one stands for a folder.
    pub extension: &'static str,
    pub name: &'static str,
    /// What it is good for.
    pub purpose: &'static str,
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

impl FileType {
    fn is_folder(&self) -> bool {
        self.extension.is_empty()
    }

    fn is_type_of(&self, path: &Path) -> bool {
        if names_folder(path) {
            return self.is_folder();
        }
        let extension = path.extension().unwrap_or_default();
        !self.is_folder() && extension.eq_ignore_ascii_case(self.extension)
    }

    /// Returns `path` with its ending changed to this type's. A folder's is a separator.
    fn apply_to(&self, path: &Path) -> PathBuf {
        let without_separator = path.components().as_path();
        let mut path = without_separator.with_extension(self.extension);
        if self.is_folder() {
            path.push("");
        }
        path
    }
}

/// Writes to the chosen path. It may return a sentence to add to the notice of success.
pub type Writer = Box<dyn FnOnce(&Path, &Control) -> Result<Option<String>> + Send>;

/// The words in which a dialog speaks of what it writes.
pub struct DialogWording {
    pub title: &'static str,
    /// The name of the path's field, for screen readers.
    pub field_name: &'static str,
    /// The words before the path in the notice of success.
    pub success: &'static str,
}

/// A dialog that asks for a path and writes to it, and the notice that it leaves on the screen.
pub struct ExportDialog {
    wording: DialogWording,
    is_open: bool,
    path: PathBuf,
    field: PathField,
    /// Its result is the text of the notice of success.
    writing: Pending<String>,
    error: Option<Error>,
    success: Option<Success>,
    /// This may last for as long as the other program does, so nothing waits for it.
    opening: Pending<()>,
    failure_to_open: Option<Toast>,
    has_new_failure: bool,
    was_follow_up_clicked: bool,
}

struct Success {
    toast: Toast,
    /// The file that was written, if it is one for people to open.
    document: Option<PathBuf>,
    /// The label of a button for what the user may want to do next.
    follow_up: Option<&'static str>,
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
        ExportDialog {
            wording,
            is_open: false,
            path: PathBuf::new(),
            field: PathField::default(),
            writing: Pending::default(),
            error: None,
            success: None,
            opening: Pending::default(),
            failure_to_open: None,
            has_new_failure: false,
            was_follow_up_clicked: false,
        }
    }

    /// Opens the dialog. `suggestion` is used unless the user has chosen a path before.
    pub fn open(&mut self, suggestion: PathBuf) {
        self.is_open = true;
        self.error = None;
        if self.path.as_os_str().is_empty() {
            self.path = absolute(&suggestion);
        }
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Returns whether writing has failed since this was last asked.
    pub fn take_failure(&mut self) -> bool {
        std::mem::take(&mut self.has_new_failure)
    }

    /// Adds a button to the notice of the success that [`ExportDialog::ui`] has just returned.
    pub fn offer_follow_up(&mut self, label: &'static str) {
        if let Some(success) = &mut self.success {
            success.follow_up = Some(label);
        }
    }

    /// Returns whether that button was clicked since this was last asked.
    pub fn take_follow_up_click(&mut self) -> bool {
        std::mem::take(&mut self.was_follow_up_clicked)
    }

    pub fn is_busy(&self) -> bool {
        self.writing.is_running()
    }

    /// Draws the dialog if it is open, and returns the path in the frame in which writing ends.
    ///
    /// `options` draws the screen's own choices for the path. It returns the writer, or `None`
    /// while the choices do not allow writing.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        file_types: &[FileType],
        options: impl FnOnce(&mut Ui, &Path) -> Option<Writer>,
    ) -> Option<PathBuf> {
        let written = self.take_finished_write();
        self.success_ui(ui);
        self.failure_to_open_ui(ui);
        if self.is_open {
            let modal = widgets::modal(ui, self.wording.title);
            let shown = modal.show(ui.ctx(), |ui| self.form_ui(ui, file_types, options));
            if shown.should_close() && !self.is_busy() {
                self.is_open = false;
            }
        }
        written
    }

    fn take_finished_write(&mut self) -> Option<PathBuf> {
        match self.writing.take()? {
            Ok(text) => {
                let is_document = matches!(
                    Format::of(&self.path),
                    Ok(Format::Xlsx | Format::Html | Format::Csv | Format::List)
                );
                self.success = Some(Success {
                    toast: Toast::new(text),
                    document: is_document.then(|| absolute(&self.path)),
                    follow_up: None,
                });
                self.is_open = false;
                Some(self.path.clone())
            }
            Err(error) => {
                self.error = Some(error);
                self.has_new_failure = true;
                None
            }
        }
    }

    fn success_ui(&mut self, ui: &mut Ui) {
        let Some(success) = &mut self.success else {
            return;
        };
        let mut to_open = None;
        let stays = success.toast.ui(ui, palette(ui).good, |ui| {
            if success.document.is_some() && widgets::primary(ui, "Open it", true).clicked() {
                to_open = success.document.clone();
            }
            if let Some(label) = success.follow_up {
                self.was_follow_up_clicked = ui.button(label).clicked();
            }
        });
        if !stays || to_open.is_some() {
            self.success = None;
        }
        if let Some(path) = to_open {
            let is_turned_off = file_dialog::is_turned_off(ui.ctx());
            self.opening.start(ui.ctx(), move |_| {
                if is_turned_off || open::that(&path).is_err() {
                    let reason = "could not be opened: no program here took it";
                    return Err(Error::file(path.display(), reason));
                }
                Ok(())
            });
        }
    }

    fn failure_to_open_ui(&mut self, ui: &Ui) {
        if let Some(Err(error)) = self.opening.take() {
            self.failure_to_open = Some(Toast::new(widgets::sentence(&error)));
        }
        self.failure_to_open
            .take_if(|toast| !toast.ui(ui, palette(ui).loss, |_| ()));
    }

    fn form_ui(
        &mut self,
        ui: &mut Ui,
        file_types: &[FileType],
        options: impl FnOnce(&mut Ui, &Path) -> Option<Writer>,
    ) {
        ui.set_width(container::DIALOG_WIDTH);
        ui.heading(self.wording.title);
        widgets::form(ui, "formats", |ui| self.file_types_ui(ui, file_types));
        let name = self.wording.field_name;
        let was_entered = self.field.ui(ui, name, &mut self.path, PathKind::NewFile);
        let writer = options(ui, &self.path);

        let file_exists = self.path.is_file();
        if file_exists && !self.is_busy() {
            let name = self.path.file_name().unwrap_or_default().display();
            let warning = format!("{name} exists, and will be replaced.");
            ui.colored_label(palette(ui).changed, warning);
        }
        if let Some(error) = &self.error {
            widgets::error(ui, error);
        }
        if self.is_busy() {
            self.writing.progress(ui);
            return;
        }
        ui.horizontal(|ui| {
            let label = if file_exists { "Replace" } else { "Save" };
            let was_clicked = widgets::primary(ui, label, writer.is_some()).clicked();
            // Enter never replaces a file, since the user may not have seen the warning yet.
            let is_confirmed = was_clicked || (was_entered && !file_exists);
            if is_confirmed && let Some(writer) = writer {
                self.start_writing(ui, writer);
            }
            if ui.button("Close").clicked() {
                self.is_open = false;
            }
        });
    }

    fn file_types_ui(&mut self, ui: &mut Ui, file_types: &[FileType]) {
        ui.spacing_mut().interact_size.y = container::DIALOG_OPTION_HEIGHT;
        for file_type in file_types {
            let is_chosen = file_type.is_type_of(&self.path);
            if ui.radio(is_chosen, file_type.name).clicked() {
                self.path = file_type.apply_to(&self.path);
            }
            widgets::weak(ui, file_type.purpose);
            ui.end_row();
        }
    }

    fn start_writing(&mut self, ui: &Ui, writer: Writer) {
        self.error = None;
        let path = self.path.clone();
        let success = self.wording.success;
        self.writing.start(ui.ctx(), move |control| {
            let remark = writer(&path, control)?.unwrap_or_default();
            Ok(format!("{success} {}. {remark}", path.display()))
        });
    }
}
