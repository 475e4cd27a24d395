//! Where a person's work on a job's result is kept.

use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::Job;
use crate::error::Result;
use crate::home::Home;
use crate::paths::absolute;
use crate::value::words::hex;

/// How much of a digest goes into a file's name. Changing it would lose what users have stored.
const NAME_BYTES: usize = 10;

/// A file that goes with a job.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Companion {
    /// A comparison's notes and "reviewed" marks.
    Notes,
    /// What was matched or unmatched by hand.
    Decisions,
}

impl Companion {
    /// Returns the word for it in the names of files and folders.
    fn name(self) -> &'static str {
        match self {
            Companion::Notes => "notes",
            Companion::Decisions => "decisions",
        }
    }
}

impl Job {
    /// Returns where a companion is kept: beside the job, or until that is saved, in the user's
    /// folder under a name that the same sources give again, in any order.
    pub(crate) fn companion_path(&self, companion: Companion, home: &Home) -> Result<PathBuf> {
        if let Some(path) = self.saved_companion_path(companion) {
            return Ok(path);
        }
        let mut paths: Vec<String> = self
            .sources
            .iter()
            .map(|source| absolute(&source.path).display().to_string())
            .collect();
        paths.sort();
        let digest = Sha256::digest(paths.join("\n"));
        home.file(&format!(
            "{}/{}.toml",
            companion.name(),
            hex(&digest[..NAME_BYTES])
        ))
    }

    /// Returns the companion's place beside the job, if the job is saved.
    pub(crate) fn saved_companion_path(&self, companion: Companion) -> Option<PathBuf> {
        self.companion(companion.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::Task;

    #[test]
    fn notes_follow_the_files_until_the_job_is_saved() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let job_on = |files: [&str; 2]| Job::new(Task::Compare(Default::default()), files);
        let notes_of = |job: &Job| job.companion_path(Companion::Notes, &home).unwrap();

        let mut job = job_on(["a.csv", "b.csv"]);
        assert!(notes_of(&job).starts_with(folder.path().join("notes")));
        assert_eq!(notes_of(&job), notes_of(&job_on(["b.csv", "a.csv"])));
        assert_ne!(notes_of(&job), notes_of(&job_on(["a.csv", "c.csv"])));

        job.location = Some("march.toml".into());
        assert_eq!(notes_of(&job), PathBuf::from("march.notes.toml"));
    }
}
