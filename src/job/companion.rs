//! Where a person's work on a job's result is kept.

use std::path::PathBuf;

use super::Job;

/// A file that goes with a job.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Companion {
    /// A comparison's notes and "reviewed" marks.
    #[cfg_attr(not(feature = "gui"), expect(dead_code))]
    Notes,
    /// What was matched or unmatched by hand.
    Decisions,
}

impl Companion {
    /// Returns the word for it in the names of files and folders.
    pub(super) fn name(self) -> &'static str {
        match self {
            Companion::Notes => "notes",
            Companion::Decisions => "decisions",
        }
    }
}

impl Job {
    /// Returns the companion's place beside the job, if the job is saved.
    pub(crate) fn saved_companion_path(&self, companion: Companion) -> Option<PathBuf> {
        self.companion(companion.name())
    }
}
