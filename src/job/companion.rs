//! The files that go with a job: a person's work on its result, and the record of its runs.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::Job;
use crate::error::Result;
use crate::paths::absolute;
use crate::value::words::hex;
use crate::whole_file::{self, Document};

/// How much of a digest goes into a file's name. Changing it would lose what users have stored.
const NAME_BYTES: usize = 10;

/// A file that goes with a job.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Companion {
    /// A comparison's notes and "reviewed" marks.
    Notes,
    /// What was matched or unmatched by hand.
    Decisions,
    /// The entries of a delete list that people have spared.
    Spares,
    /// How much the job usually deletes, and where it has published.
    Runs,
}

impl Companion {
    /// Returns the word for it in the names of files and folders.
    fn name(self) -> &'static str {
        match self {
            Companion::Notes => "notes",
            Companion::Decisions => "decisions",
            Companion::Spares => "spares",
            Companion::Runs => "runs",
        }
    }

    /// Returns its name in the user's folder, which the same files give again in any order.
    pub(super) fn name_at_home(self, files: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
        let mut paths = Vec::new();
        for file in files {
            paths.push(absolute(file.as_ref()).display().to_string());
        }
        paths.sort();
        let digest = Sha256::digest(paths.join("\n"));
        format!("{}/{}.toml", self.name(), hex(&digest[..NAME_BYTES]))
    }
}

impl Job {
    /// Returns the companion's place beside the job, if the job is saved.
    pub(crate) fn saved_companion_path(&self, companion: Companion) -> Option<PathBuf> {
        let job_file = self.location.as_ref()?;
        Some(job_file.with_extension(format!("{}.toml", companion.name())))
    }

    /// Reads a companion of the saved job. A job that has none gets the default.
    pub(crate) fn load_companion<T: Document + Default>(&self, companion: Companion) -> Result<T> {
        match self.saved_companion_path(companion) {
            Some(path) => whole_file::load_or_default(&path),
            None => Ok(T::default()),
        }
    }
}
