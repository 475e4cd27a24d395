//! The desktop's own dialog for choosing a file or a folder.

use std::path::{Path, PathBuf};

use egui::{Context, Id};
use rfd::FileDialog;

use crate::paths::{absolute, folder_of};

/// What a path is asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum PathKind {
    File(Holding),
    /// One file, or the several parts of an export.
    Files,
    Folder,
    /// A file to write, which need not exist yet.
    NewFile,
}

/// What a file that is asked for holds, which decides the files that the dialog lists.
#[derive(Clone, Copy, PartialEq)]
pub enum Holding {
    Rows,
    Job,
    Set,
    Report,
}

impl Holding {
    /// Returns what such files are called, and their endings.
    fn filter(self) -> (&'static str, &'static str) {
        match self {
            Holding::Rows => (
                "Tables, lists and statements",
                "csv tsv txt xlsx xlsm xls ods json jsonl ndjson parquet xml sta mt940 940 942 ofx \
                 qfx bai bai2 dat zip gz zst",
            ),
            Holding::Job => ("Saved jobs", "toml"),
            Holding::Set => ("Packed sets and manifests", "dat json"),
            Holding::Report => ("Reports", "xlsx csv"),
        }
    }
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

fn last_folder_id() -> Id {
    Id::unique("the folder of the last file dialog")
}

/// Opens a dialog for the field of this name, and blocks until the user has closed it.
///
/// It starts in the folder of `current`, or else where the last one ended.
pub fn ask(context: &Context, name: &str, current: &Path, kind: PathKind) -> Vec<PathBuf> {
    let mut dialog = FileDialog::new();
    let own_folder = current
        .parent()
        .filter(|folder| folder.is_dir())
        .map(absolute);
    if let Some(folder) =
        own_folder.or_else(|| context.data(|data| data.get_temp(last_folder_id())))
    {
        dialog = dialog.set_directory(folder);
    }
    let dialog = dialog.set_title(match kind {
        PathKind::NewFile => "Save as".to_owned(),
        _ => format!("Choose: {name}"),
    });
    let picked = match kind {
        PathKind::File(holding) => {
            Vec::from_iter(with_filter(dialog, holding.filter()).pick_file())
        }
        PathKind::Files => with_filter(dialog, Holding::Rows.filter())
            .pick_files()
            .unwrap_or_default(),
        PathKind::Folder => Vec::from_iter(dialog.pick_folder()),
        PathKind::NewFile => Vec::from_iter(for_saving(dialog, current).save_file()),
    };
    if let Some(path) = picked.first() {
        context.data_mut(|data| data.insert_temp(last_folder_id(), folder_of(path)));
    }
    picked
}

fn for_saving(dialog: FileDialog, current: &Path) -> FileDialog {
    let dialog = dialog.set_file_name(current.file_name().unwrap_or_default().to_string_lossy());
    match current.extension().and_then(|ending| ending.to_str()) {
        Some(ending) => with_filter(dialog, (&format!(".{ending} files"), ending)),
        None => dialog,
    }
}

fn with_filter(dialog: FileDialog, (name, endings): (&str, &str)) -> FileDialog {
    // macOS joins all filters into one, which would lock out a file with any other ending.
    if cfg!(target_os = "macos") {
        return dialog;
    }
    let mut endings: Vec<String> = endings.split(' ').map(str::to_owned).collect();
    // Banks like capitals, which only Windows takes for the same ending.
    if !cfg!(windows) {
        endings.extend(endings.clone().iter().map(|ending| ending.to_uppercase()));
    }
    dialog
        .add_filter(name, &endings)
        .add_filter("All files", &["*"])
}
