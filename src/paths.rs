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
