//! Finds the dataset that a person means by picking one of its files.
//!
//! Such a file may be an old release, or only what one release changed, so its answers would be
//! wrong without looking wrong.

use std::path::{Path, PathBuf};

use crate::packed::{MANIFEST, Manifest, RECORD};
use crate::paths::folder_of;
use crate::reading::Source;

/// A dataset names its sets as in `deleted-ids-user-….dat` and `added-ids-user-….dat`.
const SET_NAME_MARK: &str = "-ids-";

/// A path that a person gave for a lookup.
#[derive(Debug, Clone, PartialEq)]
pub struct Picked {
    /// The set or dataset to open.
    pub path: PathBuf,
    /// The name of the dataset's file that was given in its place.
    inner_file: Option<String>,
}

impl Picked {
    pub fn new(path: &Path) -> Picked {
        if is_file_of_dataset(path) {
            return Picked {
                path: folder_of(path),
                inner_file: Some(Source::new(path).name()),
            };
        }
        Picked {
            path: path.to_owned(),
            inner_file: None,
        }
    }

    /// Returns a sentence that says so, if a dataset is opened in place of one of its files.
    pub fn note(&self) -> Option<String> {
        let file = self.inner_file.as_ref()?;
        Some(format!(
            "{file} is part of a dataset, so the answers come from that dataset as it is now."
        ))
    }

    /// Returns whether the path is that of a dataset, or of one of its files.
    #[cfg(feature = "gui")]
    pub fn is_dataset(&self) -> bool {
        self.inner_file.is_some() || self.path.join(MANIFEST).exists()
    }
}

/// The file need not exist, since a later release clears an old one's set away.
fn is_file_of_dataset(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let folder = folder_of(path);
    if name == MANIFEST {
        return true;
    }
    if path.is_dir() || !folder.join(MANIFEST).exists() {
        return false;
    }
    if name == RECORD || name.ends_with(".dat") && name.contains(SET_NAME_MARK) {
        return true;
    }
    // Another program may name its sets in another way.
    Manifest::read(&folder).is_ok_and(|manifest| {
        let mut entries = manifest.entity_types.iter();
        entries.any(|entry| entry.file_name == name)
    })
}
