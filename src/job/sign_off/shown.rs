//! Signing the result that the window shows, and not one that a new run might give.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{InputsRead, basis, check_role, work_digest};
use crate::control::Control;
use crate::error::{Error, Result, SignFault};
use crate::job::{Job, Outcome};
use crate::platform::{self, Stamp};
use crate::report::{Role, Signature};
use crate::task::compare::Notes;
use crate::task::matching::Decisions;
use crate::work_log::{Log, account_name};
use crate::workers::WorkerPool;

/// What a person has added to a result since its run.
pub(crate) enum ShownWork {
    Nothing,
    Notes(Notes),
    Decisions(Decisions),
}

/// A result as the window shows it.
pub(crate) struct Shown {
    pub outcome: Arc<Outcome>,
    pub work: ShownWork,
    /// The job as it would be saved, which the user may have changed since the run.
    pub job: Job,
}

/// Who has signed a result, and how this user can.
pub(crate) struct Standing {
    pub signatures: Vec<Signature>,
    /// The job has no file, or its file has other settings.
    pub needs_saving: bool,
    /// The role in which the user can sign now, or why there is none.
    pub next_role: Result<Role>,
}

impl Job {
    /// Returns stamps that change when a saved job, its log or one of its inputs does.
    pub(crate) fn stamps(&self) -> Vec<Option<Stamp>> {
        let mut stamps = InputsRead::of(self).stamps();
        if let Some(job_file) = &self.location {
            for path in [job_file, &Log::of_job(job_file).path] {
                stamps.push(path.metadata().ok().as_ref().map(platform::stamp));
            }
        }
        stamps
    }
}

impl Outcome {
    /// Says that the job is now saved in this file, so that exports find its signatures.
    pub(crate) fn set_job_file(&self, job_file: Option<PathBuf>) {
        *self.saved_as.lock() = job_file;
    }
}

impl Shown {
    fn work_digest(&self) -> String {
        match &self.work {
            ShownWork::Nothing => self.outcome.followed_work_digest(),
            ShownWork::Notes(notes) => work_digest(notes),
            ShownWork::Decisions(decisions) => work_digest(decisions),
        }
    }

    pub fn standing(&self, control: &Control) -> Result<Standing> {
        let mut signatures = Vec::new();
        let mut needs_saving = true;
        if let Some(job_file) = &self.job.location {
            let pool = WorkerPool::new(&self.job.budget, control)?;
            signatures = self.outcome.check_signatures(&self.work_digest(), &pool)?;
            needs_saving = !self.is_saved_in(job_file);
        }
        Ok(Standing {
            next_role: self.next_role(&signatures, needs_saving),
            signatures,
            needs_saving,
        })
    }

    fn is_saved_in(&self, job_file: &Path) -> bool {
        Job::load(job_file).is_ok_and(|saved| {
            basis::settings_of(&saved) == basis::settings_of(&self.job)
                && self.outcome.inputs_read.check_same_as(&saved).is_ok()
        })
    }

    fn next_role(&self, signatures: &[Signature], needs_saving: bool) -> Result<Role> {
        let name = account_name().ok_or(SignFault::NoAccountName)?;
        if !self.outcome.holds().is_empty() {
            return Err(SignFault::Held.into());
        }
        let extra_input = |job: &Job| job.task.definition().extra_input().is_some();
        if self.outcome.findings.kept_by_reviewer().is_some() && !extra_input(&self.job) {
            return Err(SignFault::FollowsReview.into());
        }
        if basis::settings_of(&self.job) != basis::settings_of(&self.outcome.job) {
            return Err(SignFault::SettingsChanged.into());
        }
        self.outcome.inputs_read.check_same_as(&self.job)?;
        match check_role(Role::Reviewer, &name, signatures) {
            Err(SignFault::NotPrepared) => Ok(Role::Preparer),
            Err(fault) => Err(Error::from(fault)),
            // A reviewer changes nothing, and so never saves over someone else's settings.
            Ok(()) if needs_saving => Err(SignFault::OtherSettings.into()),
            Ok(()) => Ok(Role::Reviewer),
        }
    }

    /// Signs it. The job and the work must have been saved.
    pub fn sign(&self, role: Role, control: &Control) -> Result<Signature> {
        self.outcome.sign(role, &self.work_digest(), control)
    }
}
