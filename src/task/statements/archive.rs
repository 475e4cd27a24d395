//! Moves overshadowed files out of the way. Nothing is ever deleted or overwritten.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::reading::ARCHIVE;

/// Moves files, named by their paths within `folder`, to the same paths within its archive.
pub fn archive(folder: &Path, names: &[String]) -> Result<()> {
    for name in names {
        let from = folder.join(name);
        let to = unused_path(&folder.join(ARCHIVE).join(name));
        fs::create_dir_all(to.parent().unwrap_or(folder)).map_err(Error::io("archive", &from))?;
        fs::rename(&from, &to).map_err(Error::io("archive", &from))?;
    }
    Ok(())
}

/// Returns `wanted`, or if that is taken, the first free one of `(2) name`, `(3) name` and so on.
fn unused_path(wanted: &Path) -> PathBuf {
    let name = wanted.file_name().unwrap_or_default().to_string_lossy();
    let mut path = wanted.to_owned();
    let mut copy = 1;
    // A broken link takes up its name too.
    while fs::symlink_metadata(&path).is_ok() {
        copy += 1;
        path = wanted.with_file_name(format!("({copy}) {name}"));
    }
    path
}
