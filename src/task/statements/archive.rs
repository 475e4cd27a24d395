//! Moves overshadowed files out of the way. Nothing is ever deleted or overwritten.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::reading::{ARCHIVE, tables_in_zip, zip_around};

/// Moves files, named by their paths within `folder`, to the same paths within its archive.
pub fn archive(folder: &Path, names: &[String]) -> Result<()> {
    for name in &movable(folder, names) {
        let from = folder.join(name);
        let to = unused_path(&folder.join(ARCHIVE).join(name));
        fs::create_dir_all(to.parent().unwrap_or(folder)).map_err(Error::io("archive", &from))?;
        fs::rename(&from, &to).map_err(Error::io("archive", &from))?;
    }
    Ok(())
}

/// Returns the paths within `folder` of the files themselves, and of the zips that hold no others.
fn movable(folder: &Path, names: &[String]) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let mut by_zip: BTreeMap<PathBuf, BTreeSet<String>> = BTreeMap::new();
    for name in names {
        if let Some((zip, inner)) = zip_around(folder, name) {
            by_zip.entry(zip).or_default().insert(inner);
        } else {
            paths.push(name.into());
        }
    }
    for (zip, inner) in by_zip {
        if zip != folder
            && tables_in_zip(&zip)
                .iter()
                .all(|table| inner.contains(&table.name))
            && let Ok(path) = zip.strip_prefix(folder)
        {
            paths.push(path.to_owned());
        }
    }
    paths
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
