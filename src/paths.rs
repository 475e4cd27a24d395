//! Paths, without a look at the disk.

use std::path::{Path, PathBuf};

/// Returns the path made absolute, or as it is if the current folder is gone.
pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// Returns a file's folder. It is `.` for a bare name, and never empty.
pub fn folder_of(file: &Path) -> PathBuf {
    Path::new(".").join(file).with_file_name("")
}

/// Returns `path`, with a number added to its name if there is such a file already.
#[cfg(feature = "gui")]
pub(crate) fn unused(path: &Path) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().display();
    let ending = path.extension().unwrap_or_default().display();
    let mut unused = path.to_owned();
    let mut number = 1;
    while unused.exists() {
        number += 1;
        unused = path.with_file_name(format!("{stem}-{number}.{ending}"));
    }
    unused
}
