//! A job as a TOML file, with its paths relative to that file.

use std::io;
use std::path::{Component, Path, PathBuf};

use super::Job;
use crate::budget::MIB;
use crate::error::{Error, FileFault, Result};
use crate::reading::Step;
use crate::report;
use crate::whole_file;

/// A larger file is no job, and is not loaded to find that out.
const MOST_JOB_BYTES: u64 = 16 * MIB as u64;

impl Job {
    /// Saves the job without running it. It can then be moved together with its files.
    ///
    /// It replaces an earlier job at `path`, but no other file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        report::check_output(path, &self.inputs())?;
        if !may_hold_job(path)? {
            return Err(Error::file_fault(path.display(), FileFault::NotAJob));
        }
        let folder = real_folder_of(path)?;
        let mut saved = self.clone();
        for named in saved.paths() {
            *named = relative_to(&folder, named)?;
        }
        whole_file::save(path, &saved)?;
        // A dataset that is there now must not vanish unnoticed before the job's first run.
        let saved = Job::load(path)?;
        saved.add_to_record(None, &saved.outputs)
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
        let mut job: Job = whole_file::load(path)?;
        let folder = real_folder_of(path)?;
        for named in job.paths() {
            *named = joined_to(&folder, named);
        }
        job.location = Some(folder.join(path.file_name().unwrap_or_default()));
        Ok(job)
    }

    /// Returns every path that the job names.
    pub(super) fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let mut of_sources = Vec::new();
        for source in &mut self.sources {
            if !source.is_standard_input() {
                of_sources.push(&mut source.path);
            }
            of_sources.extend(source.prepare.iter_mut().filter_map(Step::input_mut));
        }
        let others = self.task.definition_mut().other_paths_mut();
        of_sources
            .into_iter()
            .chain(others.input)
            .chain(others.journal)
            .chain(&mut self.outputs)
            .chain(&mut self.budget.temp_dir)
    }
}

/// Returns whether `path` is free, empty or a job's, even one with a setting that is mistyped.
fn may_hold_job(path: &Path) -> Result<bool> {
    let Ok(metadata) = std::fs::metadata(path) else {
        return Ok(true);
    };
    if !metadata.is_file() || metadata.len() > MOST_JOB_BYTES {
        return Ok(false);
    }
    let bytes = std::fs::read(path).map_err(Error::io("read", path))?;
    let Ok(document) = toml::from_slice::<toml::Table>(&bytes) else {
        return Ok(false);
    };
    let job_keys = ["version", "sources", "task"];
    Ok(bytes.is_empty() || job_keys.iter().all(|key| document.contains_key(*key)))
}

/// Spells a path as a job file in `folder` holds it: relative, and with `/` on every system.
pub(super) fn relative_to(folder: &Path, path: &Path) -> Result<PathBuf> {
    let target = real_path(path).map_err(Error::io("find", path))?;
    // On Windows, a file on another drive has no relative path.
    let is_on_same_drive = target.components().next() == folder.components().next();
    let mut text = match pathdiff::diff_paths(&target, folder) {
        Some(relative) if is_on_same_drive => {
            let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
            parts.join("/")
        }
        _ => target.display().to_string(),
    };
    if text.is_empty() {
        text.push('.');
    }
    if report::names_folder(path) {
        text.push('/');
    }
    Ok(text.into())
}

/// Returns the file that a path in a job file in `folder` stands for, without `.` or `..`.
fn joined_to(folder: &Path, path: &Path) -> PathBuf {
    let mut joined = folder.to_owned();
    for part in path.components() {
        match part {
            Component::ParentDir => {
                joined.pop();
            }
            Component::CurDir => {}
            part => joined.push(part),
        }
    }
    // The closing slash is what makes an output a dataset.
    if report::names_folder(path) {
        joined.push("");
    }
    joined
}

/// Returns a file's folder with links resolved, so that `..` means what it seems to.
fn real_folder_of(file: &Path) -> Result<PathBuf> {
    let path = real_path(file).map_err(Error::io("find", file))?;
    Ok(path.parent().unwrap_or(&path).to_owned())
}

/// Returns an absolute path with the links in its folder resolved. The last part stays, as it may
/// be a link to the newest file.
fn real_path(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    if let (Some(folder), Some(name)) = (path.parent(), path.file_name())
        && let Ok(folder) = dunce::canonicalize(folder)
    {
        return Ok(folder.join(name));
    }
    Ok(path)
}
