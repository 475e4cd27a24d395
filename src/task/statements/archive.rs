//! Moves overshadowed files out of the way. Nothing is ever deleted or overwritten.

use std::fs;
use std::path::Path;

use crate::error::{Error, Result};
use crate::reading::ARCHIVE;

pub fn archive(folder: &Path, names: &[String]) -> Result<()> {
    for name in names {
        let (from, wanted) = (folder.join(name), folder.join(ARCHIVE).join(name));
        let mut to = wanted.clone();
        for copy in 2.. {
            if fs::symlink_metadata(&to).is_err() {
                break;
            }
            to = wanted.with_file_name(format!(
                "({copy}) {}",
                wanted.file_name().unwrap_or_default().to_string_lossy()
            ));
        }
        fs::create_dir_all(to.parent().unwrap_or(folder))
            .and_then(|()| fs::rename(&from, &to))
            .map_err(Error::io("archive", &from))?;
    }
    Ok(())
}
