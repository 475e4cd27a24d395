//! A result that stays open in the window, and where a person's work on it is kept.

use std::path::PathBuf;

use super::{Audience, Companion, Job, Outcome, Starter, Task};
use crate::control::Control;
use crate::error::Result;
use crate::home::Home;

/// A result that stays open in the window.
pub(crate) struct Review {
    pub outcome: Outcome,
    /// Why the run is not in the history, if it is not.
    pub warning: Option<String>,
}

/// What becomes of the keys of a comparison whose rows are all equal.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum EqualKeys {
    /// They can be shown and searched.
    Kept,
    /// They are only counted, which is much faster for large files.
    Counted,
}

impl Job {
    /// Finds the result for the window, and records the run. Later exports are recorded too.
    pub(crate) fn run_for_review(
        &self,
        equal_keys: EqualKeys,
        home: &Home,
        control: &Control,
    ) -> Result<Review> {
        let keep_equal = equal_keys == EqualKeys::Kept;
        let attempt = self.attempt(Starter::Window, || {
            let job = Job {
                spares: Some(self.stored_spares(home)?),
                ..self.clone()
            };
            let result = match job.task {
                Task::Match(_) => job.compute_with_stored_decisions(home, control),
                _ => job.compute(Audience::Window { keep_equal }, control),
            };
            // Nobody sees a result that comes just after it was cancelled.
            control.check()?;
            result
        });
        let warning = attempt.record(home);
        let mut outcome = attempt.result?;
        if outcome.findings.kept_by_reviewer().is_some() {
            outcome.store_reviewers_marks(&self.companion_path(Companion::Spares, home)?)?;
        }
        outcome.home = Some(home.clone());
        Ok(Review { outcome, warning })
    }

    /// Returns where a companion is kept: beside the job, or until that is saved, in the user's
    /// folder under a name that the same sources give again, in any order.
    pub(crate) fn companion_path(&self, companion: Companion, home: &Home) -> Result<PathBuf> {
        if let Some(path) = self.saved_companion_path(companion) {
            return Ok(path);
        }
        let sources = match companion {
            // Spares are entries of the index, whatever it is compared with.
            Companion::Spares => &self.sources[..1],
            _ => &self.sources[..],
        };
        home.file(&companion.name_at_home(sources.iter().map(|source| &source.path)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
