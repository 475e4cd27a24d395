//! A path that is typed or picked. Some desktops have no file dialog, so typing always works.

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{Button, Ui};

use super::pending::Pending;
use super::{file_dialog, widgets};
use crate::app::theme::sizes::control::BROWSE_BUTTON_WIDTH;

pub use super::file_dialog::{Holding, PathKind};

/// A dialog that closes sooner than this never opened. A desktop without one reports no error,
/// but answers at once as if the user had cancelled.
const SHORTEST_DIALOG: Duration = Duration::from_millis(400);

/// A text field for a path, with a button that opens the file dialog.
#[derive(Default)]
pub struct PathField {
    text: String,
    /// The path that `text` stands for, to notice when the caller has changed it.
    shown_path: PathBuf,
    /// The user has typed since the field took the focus.
    is_edited: bool,
    dialog: Pending<Vec<PathBuf>>,
    /// What the dialog has just answered.
    picked: Vec<PathBuf>,
    desktop_lacks_dialog: bool,
}

impl PathField {
    /// Draws an empty field, and returns a file's path in the frame in which the user gives one.
    pub fn ask_for_file(&mut self, ui: &mut Ui, name: &str, holding: Holding) -> Option<PathBuf> {
        let mut path = PathBuf::new();
        self.ui(ui, name, &mut path, PathKind::File(holding));
        if path.as_os_str().is_empty() {
            return None;
        }
        Some(path)
    }

    /// Shows `current`, and returns other files in the frame in which the user gives them.
    pub fn ask_for_files(
        &mut self,
        ui: &mut Ui,
        name: &str,
        current: &Path,
    ) -> Option<Vec<PathBuf>> {
        let mut path = current.to_owned();
        self.ui(ui, name, &mut path, PathKind::Files);
        if self.picked.is_empty() {
            (path != current).then(|| vec![path])
        } else {
            Some(std::mem::take(&mut self.picked))
        }
    }

    /// Edits `path` in the rest of the row, and returns whether Enter was pressed in the field.
    pub fn ui(&mut self, ui: &mut Ui, name: &str, path: &mut PathBuf, kind: PathKind) -> bool {
        self.take_dialog_answer(path);
        if self.shown_path != *path {
            self.text = path.display().to_string();
            self.shown_path = path.clone();
        }
        let row = ui.horizontal(|ui| {
            let was_entered = self.text_ui(ui, name, path, kind);
            self.browse_button(ui, name, kind);
            was_entered
        });
        row.inner
    }

    fn take_dialog_answer(&mut self, path: &mut PathBuf) {
        let was_instant = self.dialog.elapsed() < SHORTEST_DIALOG;
        match self.dialog.take() {
            Some(Ok(picked)) if !picked.is_empty() => {
                path.clone_from(&picked[0]);
                self.picked = picked;
            }
            Some(_) => self.desktop_lacks_dialog = was_instant,
            None => {}
        }
    }

    fn text_ui(&mut self, ui: &mut Ui, name: &str, path: &mut PathBuf, kind: PathKind) -> bool {
        let hint = if self.desktop_lacks_dialog {
            "This desktop has no file dialog: type the path"
        } else {
            "Type or paste a path"
        };
        let width = ui.available_width() - BROWSE_BUTTON_WIDTH;
        let field = widgets::text_field(ui, &mut self.text, name, hint, width);

        // A field that was out of sight when it lost the focus has not been told so.
        let was_left = field.lost_focus() || (self.is_edited && !field.has_focus());
        self.is_edited = field.has_focus() && (self.is_edited || field.changed());
        // A file to read is opened as soon as its path changes, so a half-typed one is held back.
        if was_left || (field.changed() && kind == PathKind::NewFile) {
            *path = parse_typed_path(&self.text);
            self.shown_path = path.clone();
        }
        let was_entered = widgets::was_entered(ui, &field);
        if was_entered {
            // Otherwise the next Tab would start again at the top of the window.
            field.request_focus();
        }
        was_entered
    }

    fn browse_button(&mut self, ui: &mut Ui, name: &str, kind: PathKind) {
        let button = ui
            .add_enabled(!self.dialog.is_running(), Button::new("Browse…"))
            .accessible_name(format!("Browse for {name}"));
        if !button.clicked() {
            return;
        }
        if file_dialog::is_turned_off(ui.ctx()) {
            self.desktop_lacks_dialog = true;
            return;
        }
        let name = name.to_owned();
        let context = ui.ctx().clone();
        let current = self.shown_path.clone();
        self.dialog.start(ui.ctx(), move |_| {
            Ok(file_dialog::ask(&context, &name, &current, kind))
        });
    }
}

/// Reads a typed path. "Copy as path" on Windows adds quotes, and a shell user types `~`.
fn parse_typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches('"');
    if let Some(rest) = text.strip_prefix("~/")
        && let Some(home) = std::env::home_dir()
    {
        return home.join(rest);
    }
    PathBuf::from(text)
}
