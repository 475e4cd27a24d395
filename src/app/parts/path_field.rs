//! A path that is typed or picked. Some desktops have no file dialog, so typing always works.

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::Ui;

use super::pending::Pending;
use super::widgets;

#[derive(Clone, Copy, PartialEq)]
pub enum PathKind {
    File,
    Folder,
    NewFile,
}

#[derive(Default)]
pub struct PathField {
    text: String,
    /// The path that `text` was last set from.
    shown: PathBuf,
    dialog: Pending<Option<PathBuf>>,
    no_dialog: bool,
    is_edited: bool,
}

impl PathField {
    /// A field that gives a file's path once, and is then empty again.
    pub fn take(&mut self, ui: &mut Ui, name: &str) -> Option<PathBuf> {
        let mut path = PathBuf::new();
        self.ui(ui, name, &mut path, PathKind::File);
        Some(path).filter(|path| !path.as_os_str().is_empty())
    }

    /// Fills the row. It returns whether Enter was pressed in it.
    pub fn ui(&mut self, ui: &mut Ui, name: &str, path: &mut PathBuf, pick: PathKind) -> bool {
        let was_instant = self.dialog.elapsed() < Duration::from_millis(400);
        match self.dialog.take() {
            Some(Ok(Some(picked))) => *path = picked,
            // Where there is no dialog it answers at once, as if it had been cancelled.
            Some(_) => self.no_dialog = was_instant,
            None => {}
        }
        if self.shown != *path {
            (self.text, self.shown) = (path.display().to_string(), path.clone());
        }
        let mut entered = false;
        ui.horizontal(|ui| {
            let hint = if self.no_dialog {
                "This desktop has no file dialog: type the path"
            } else {
                "Type or paste a path"
            };
            let field =
                widgets::text_field(ui, &mut self.text, name, hint, ui.available_width() - 92.0);
            // A field that was out of sight when it lost the focus has not been told so.
            let was_left = self.is_edited && !field.has_focus();
            self.is_edited = field.has_focus() && (self.is_edited || field.changed());
            if field.lost_focus() || was_left || (field.changed() && pick == PathKind::NewFile) {
                (*path, self.shown) = (typed_path(&self.text), typed_path(&self.text));
                entered = widgets::was_entered(ui, &field);
            }
            let browse = ui
                .add_enabled(!self.dialog.is_running(), egui::Button::new("Browse…"))
                .accessible_name(format!("Browse for {name}"));
            if browse.clicked() {
                let (current, title) = (path.clone(), name.to_owned());
                self.dialog
                    .start(ui.ctx(), move |_| Ok(ask(&current, title, pick)));
            }
        });
        entered
    }
}

fn ask(current: &Path, title: String, pick: PathKind) -> Option<PathBuf> {
    let dialog = rfd::FileDialog::new()
        .set_title(title)
        .set_directory(current.parent().unwrap_or(current));
    match pick {
        PathKind::File => dialog.pick_file(),
        PathKind::Folder => dialog.pick_folder(),
        PathKind::NewFile => dialog
            .set_file_name(current.file_name().unwrap_or_default().to_string_lossy())
            .save_file(),
    }
}

/// "Copy as path" on Windows adds quotes, and a shell user types `~`.
fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches('"');
    text.strip_prefix("~/")
        .and_then(|rest| Some(std::env::home_dir()?.join(rest)))
        .unwrap_or_else(|| text.into())
}
