//! The desktop's own dialog for choosing a file or a folder.

use std::path::{Path, PathBuf};

use egui::{Context, Id};

/// What a path is asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum PathKind {
    File,
    /// One file, or the several parts of an export.
    Files,
    Folder,
    /// A file to write, which need not exist yet.
    NewFile,
}

/// Makes the window behave as on a desktop that has no file dialog, so that paths are typed, and
/// no program to open an export with.
///
/// A test that drives the window calls this, since nobody would be there to close a dialog.
pub fn turn_off_file_dialogs(context: &Context) {
    context.data_mut(|data| data.insert_temp(turned_off_id(), true));
}

pub fn is_turned_off(context: &Context) -> bool {
    context.data(|data| data.get_temp(turned_off_id()).unwrap_or(false))
}

fn turned_off_id() -> Id {
    Id::unique("file dialogs are turned off")
}

/// Opens a dialog in the folder of `current`, and blocks until the user has closed it.
pub fn ask(title: &str, current: &Path, kind: PathKind) -> Vec<PathBuf> {
    let dialog = rfd::FileDialog::new()
        .set_title(title)
        .set_directory(current.parent().unwrap_or(current));
    match kind {
        PathKind::File => Vec::from_iter(dialog.pick_file()),
        PathKind::Files => dialog.pick_files().unwrap_or_default(),
        PathKind::Folder => Vec::from_iter(dialog.pick_folder()),
        PathKind::NewFile => {
            let name = current.file_name().unwrap_or_default().to_string_lossy();
            Vec::from_iter(dialog.set_file_name(name).save_file())
        }
    }
}
