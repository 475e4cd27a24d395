//! A job as a TOML file, with its paths relative to that file.

use std::path::{Component, Path, PathBuf};

use super::Job;
use crate::error::{Error, Result};
use crate::{report, whole_file};

impl Job {
    /// Saves the job without running it. It can then be moved together with its files.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        report::check_output(path, &self.sources)?;
        let (folder, mut saved) = (folder_of(path)?, self.clone());
        for own in saved.paths() {
            let target = resolved(own).map_err(Error::io("find", own))?;
            // On Windows, a file on another drive has no relative path.
            let relative = pathdiff::diff_paths(&target, &folder)
                .filter(|_| target.components().next() == folder.components().next());
            let text = relative.map_or_else(
                || target.display().to_string(),
                |relative| {
                    relative
                        .iter()
                        .map(|part| part.to_string_lossy())
                        .collect::<Vec<_>>()
                        .join("/")
                },
            );
            *own = format!(
                "{}{}",
                if text.is_empty() { "." } else { &text },
                if report::names_folder(own) { "/" } else { "" }
            )
            .into();
        }
        whole_file::save(path, &saved)
    }

    /// Opens a saved job.
    ///
    /// ```
    /// let job = tieout::Job::load("fixtures/frozen/compare-v1.toml")?;
    /// assert!(job.run(&Default::default())?.summary().has_differences());
    /// # Ok::<(), tieout::Error>(())
    /// ```
    pub fn load(path: impl AsRef<Path>) -> Result<Job> {
        let path = path.as_ref();
        let (mut job, folder): (Job, _) = (whole_file::load(path)?, folder_of(path)?);
        for own in job.paths() {
            let mut joined = folder.clone();
            own.components().for_each(|part| match part {
                Component::ParentDir => drop(joined.pop()),
                Component::CurDir => {}
                part => joined.push(part),
            });
            *own = if report::names_folder(own) {
                joined.join("")
            } else {
                joined
            };
        }
        Ok(Job {
            location: Some(folder.join(path.file_name().unwrap_or_default())),
            ..job
        })
    }

    pub(super) fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let sources = self
            .sources
            .iter_mut()
            .filter(|source| !source.is_standard_input())
            .map(|source| &mut source.path);
        let carried = if let super::Task::Match(options) = &mut self.task {
            options.carry.as_mut()
        } else {
            None
        };
        sources
            .chain(carried)
            .chain(&mut self.outputs)
            .chain(&mut self.budget.temp_dir)
    }

    pub(crate) fn load_companion<T: serde::de::DeserializeOwned + Default>(
        &self,
        kind: &str,
    ) -> Result<T> {
        self.companion(kind).map_or_else(
            || Ok(T::default()),
            |path| whole_file::load_or_default(&path),
        )
    }

    /// The file beside the saved job that holds its notes or decisions.
    pub(crate) fn companion(&self, kind: &str) -> Option<PathBuf> {
        Some(
            self.location
                .as_ref()?
                .with_extension(format!("{kind}.toml")),
        )
    }
}

/// With links resolved, so that `..` means what it seems to.
fn folder_of(file: &Path) -> Result<PathBuf> {
    resolved(file)
        .map(|path| path.parent().unwrap_or(&path).to_owned())
        .map_err(Error::io("find", file))
}

/// An absolute path with its folder resolved. The last part stays, as it may be a link to the newest file.
fn resolved(path: &Path) -> std::io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let folder = path
        .parent()
        .and_then(|folder| dunce::canonicalize(folder).ok());
    Ok(folder
        .zip(path.file_name())
        .map_or_else(|| path.clone(), |(folder, name)| folder.join(name)))
}
