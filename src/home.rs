//! The user's own folder, for settings, history and samples.

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::platform;

/// A private folder. `TIEOUT_HOME` moves it away from the platform's place.
#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    /// The folder of the user who runs this.
    pub fn of_user() -> Home {
        let standard = || Some(project_folders()?.data_local_dir().to_owned());
        Home(
            moved()
                .or_else(standard)
                .unwrap_or_else(|| ".tieout".into()),
        )
    }

    /// Any other folder.
    pub fn at(folder: impl Into<PathBuf>) -> Home {
        Home(folder.into())
    }

    /// The path of a file in it. The folders on the way are created.
    pub(crate) fn file(&self, name: &str) -> Result<PathBuf> {
        let path = self.0.join(name);
        let folder = path.parent().unwrap_or(&self.0);
        platform::create_private_folder(folder).map_err(Error::io("create", folder))?;
        Ok(path)
    }
}

/// Where rows spill by default: the cache folder, since `/tmp` is often memory.
pub(crate) fn spill_folder() -> PathBuf {
    let cache = || Some(project_folders()?.cache_dir().to_owned());
    moved()
        .map(|home| home.join("spill"))
        .or_else(cache)
        .unwrap_or_else(std::env::temp_dir)
}

fn moved() -> Option<PathBuf> {
    std::env::var_os("TIEOUT_HOME")
        .filter(|home| !home.is_empty())
        .map(PathBuf::from)
}

fn project_folders() -> Option<directories::ProjectDirs> {
    directories::ProjectDirs::from("", "", "tieout")
}
