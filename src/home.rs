//! The user's own folder, for settings, history and samples.

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::platform;

/// A private folder. `TIEOUT_HOME` moves it away from the platform's usual one.
#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    /// Returns the folder of the user who runs this.
    pub fn of_user() -> Home {
        if let Some(folder) = folder_from_environment() {
            return Home(folder);
        }
        match platform_folders() {
            Some(folders) => Home::at(folders.data_local_dir()),
            // An account without a home folder, as in some containers.
            None => Home::at(".tieout"),
        }
    }

    /// Uses this folder instead of the user's.
    pub fn at(folder: impl Into<PathBuf>) -> Home {
        Home(folder.into())
    }

    /// Returns the path of a file in it, and creates nothing.
    pub(crate) fn path_of(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// Returns the path of a file in it. The folders on the way are created.
    pub(crate) fn file(&self, name: &str) -> Result<PathBuf> {
        let path = self.path_of(name);
        let folder = path.parent().unwrap_or(&self.0);
        platform::create_private_folder(folder).map_err(Error::io("create", folder))?;
        Ok(path)
    }
}

/// Returns where rows spill by default: the cache folder, since `/tmp` is often memory.
pub(crate) fn spill_folder() -> PathBuf {
    if let Some(home) = folder_from_environment() {
        return home.join("spill");
    }
    match platform_folders() {
        Some(folders) => folders.cache_dir().to_owned(),
        None => std::env::temp_dir(),
    }
}

fn folder_from_environment() -> Option<PathBuf> {
    std::env::var_os("TIEOUT_HOME")
        .filter(|home| !home.is_empty())
        .map(PathBuf::from)
}

fn platform_folders() -> Option<directories::ProjectDirs> {
    directories::ProjectDirs::from("", "", "tieout")
}
