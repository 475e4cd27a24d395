//! Signing a job off, and telling whether its signatures still hold.
//!
//! A signature is an entry in the job's log. It is never changed or marked as void. Whether it
//! holds is worked out for each result, from what that result was made of.

mod basis;
mod inputs;
#[cfg(feature = "gui")]
mod shown;

use std::path::{Path, PathBuf};

pub(super) use basis::work_digest;
pub(super) use inputs::InputsRead;
#[cfg(feature = "gui")]
pub(crate) use shown::{Shown, ShownWork, Standing};

use super::{Audience, Companion, Extras, Job, Outcome, Task};
use crate::control::Control;
use crate::error::{Error, Result, SignFault};
use crate::report::{Role, Signature};
use crate::task::compare::Notes;
use crate::work_log::{Basis, Entry, Kind, Log, Signed, account_name};
use crate::workers::WorkerPool;

impl Job {
    /// Runs a job that was loaded from a file, writes none of its outputs, and signs the result
    /// with the user's account name. A job that fails or is held cannot be signed. One with
    /// differences or concerns can, and the signature records them.
    pub fn sign(&self, role: Role, control: &Control) -> Result<Signature> {
        if self.location.is_none() {
            return Err(SignFault::NotSaved.into());
        }
        self.check()?;
        let audience = Audience::Script {
            guarded: true,
            is_only_ids: false,
        };
        let mut outcome = self.compute(audience, control)?;
        // The next run would store a review's marks as spares, and so void the signature.
        if outcome.findings.kept_by_reviewer().is_some()
            && let Some(path) = self.saved_companion_path(Companion::Spares)
        {
            outcome.store_reviewers_marks(&path)?;
            outcome = self.compute(audience, control)?;
        }
        let work = outcome.work_digest(&outcome.saved_extras()?);
        outcome.sign(role, &work, control)
    }

    /// Returns the digest of the decisions, notes or spares that are stored beside the job.
    fn stored_work_digest(&self) -> Result<String> {
        Ok(match self.task {
            Task::Compare(_) => work_digest(&self.load_companion::<Notes>(Companion::Notes)?),
            Task::Match(_) => work_digest(&self.load_decisions()?),
            Task::Subtract(_) => work_digest(&self.load_spares()?),
            Task::Pack | Task::Statements(_) => basis::no_work_digest(),
        })
    }
}

impl Outcome {
    /// Returns the preparer's latest signature and then the reviewer's, as far as they have
    /// signed, and whether each holds for the result of [`Job::run`].
    pub fn signatures(&self) -> &[Signature] {
        &self.signatures
    }

    /// Returns the job's file. The window may have saved the job since the run.
    pub(super) fn job_file(&self) -> Option<PathBuf> {
        let saved_as = self.saved_as.lock().clone();
        saved_as.or_else(|| self.job.location.clone())
    }

    /// Returns the digest of the decisions, notes or spares that an export with `extras` shows.
    pub(super) fn work_digest(&self, extras: &Extras) -> String {
        match self.job.task {
            Task::Compare(_) => work_digest(&extras.notes),
            // Only in the window are notes written after the run.
            Task::Match(_) if self.home.is_some() => work_digest(&extras.decisions),
            _ => self.followed_work_digest(),
        }
    }

    fn followed_work_digest(&self) -> String {
        let followed = self.followed_work.clone();
        followed.unwrap_or_else(basis::no_work_digest)
    }

    /// Returns the signatures as they stand with the notes that are stored beside the job.
    pub(super) fn check_saved_signatures(&self, control: &Control) -> Result<Vec<Signature>> {
        let log = self.job_file().map(|job_file| Log::of_job(&job_file));
        if !log.is_some_and(|log| log.path.exists()) {
            return Ok(Vec::new());
        }
        let pool = WorkerPool::new(&self.job.budget, control)?;
        self.check_signatures(&self.work_digest(&self.saved_extras()?), &pool)
    }

    /// Returns the latest signature in each role. The inputs are read again only if there is one.
    pub(super) fn check_signatures(&self, work: &str, pool: &WorkerPool) -> Result<Vec<Signature>> {
        let Some(job_file) = self.job_file() else {
            return Ok(Vec::new());
        };
        let mut latest = [None, None];
        Log::of_job(&job_file).each_signature(|entry| {
            match entry.signed.as_ref().map(|signed| signed.role) {
                Some(Role::Preparer) => latest[0] = Some(entry),
                Some(Role::Reviewer) => latest[1] = Some(entry),
                None => {}
            }
        })?;
        let mut signatures: Vec<Signature> = Vec::new();
        for entry in latest.iter().flatten() {
            let Some(signed) = &entry.signed else {
                continue;
            };
            let mut changes = self.changes_since(signed, &self.basis(work, pool)?);
            if changes.is_empty() && check_role(signed.role, &entry.by, &signatures).is_err() {
                changes.push("no signature of a different preparer holds".to_owned());
            }
            signatures.push(signature(entry, signed, changes));
        }
        Ok(signatures)
    }

    fn basis(&self, work: &str, pool: &WorkerPool) -> Result<Basis> {
        Ok(Basis {
            inputs: self.inputs_read.checksums(pool)?,
            settings: basis::settings_of(&self.job),
            work: work.to_owned(),
        })
    }

    fn changes_since(&self, signed: &Signed, now: &Basis) -> Vec<String> {
        let changes = basis::changes(&signed.basis, now, &self.job.task);
        let summary = self.summary();
        // A newer program, or the files' dates in a folder of statements, can bring this about.
        let is_same_result = summary.differences() == signed.differences
            && summary.concerns().len() == signed.concerns.len();
        if changes.is_empty() && !is_same_result {
            return vec!["the same files and settings now give another result".to_owned()];
        }
        changes
    }

    /// Signs this result, if it is the one that the saved job gives.
    fn sign(&self, role: Role, work: &str, control: &Control) -> Result<Signature> {
        let job_file = self.job_file().ok_or(SignFault::NotSaved)?;
        let name = account_name().ok_or(SignFault::NoAccountName)?;
        let pool = WorkerPool::new(&self.job.budget, control)?;
        let holds = self.holds_of_all_outputs(&pool)?;
        if !holds.is_empty() {
            return Err(Error::Held(holds));
        }
        let basis = self.basis(work, &pool)?;
        self.check_against_saved_job(&job_file, work)?;
        check_role(role, &name, &self.check_signatures(work, &pool)?)?;

        let summary = self.summary();
        let concerns = summary.concerns().into_iter();
        let signed = Signed {
            role,
            result: summary.headline(),
            differences: summary.differences(),
            concerns: concerns.map(|concern| concern.sentence()).collect(),
            basis,
        };
        let mut entry = Entry::now(Kind::Signature);
        let signature = signature(&entry, &signed, Vec::new());
        entry.signed = Some(Box::new(signed));
        control.check()?;
        Log::of_job(&job_file).lock()?.append([entry])?;
        Ok(signature)
    }

    /// Fails unless running the job's file now would start from what this result did.
    fn check_against_saved_job(&self, job_file: &Path, work: &str) -> Result<()> {
        let saved = Job::load(job_file)?;
        if basis::settings_of(&saved) != basis::settings_of(&self.job) {
            return Err(SignFault::OtherSettings.into());
        }
        self.inputs_read.check_same_as(&saved)?;
        if saved.stored_work_digest()? != work {
            return Err(SignFault::OtherWork.into());
        }
        Ok(())
    }
}

/// Fails if this person cannot sign in this role, given the signatures so far.
fn check_role(role: Role, name: &str, signatures: &[Signature]) -> Result<(), SignFault> {
    let holding = |role| {
        let mut signatures = signatures.iter();
        signatures.find(|signature| signature.role == role && signature.holds)
    };
    let other = match role {
        Role::Preparer => holding(Role::Reviewer),
        Role::Reviewer => Some(holding(Role::Preparer).ok_or(SignFault::NotPrepared)?),
    };
    match other {
        // Windows takes an account's name in any case.
        Some(other) if other.name.to_lowercase() == name.to_lowercase() => {
            Err(SignFault::SamePerson {
                name: other.name.clone(),
            })
        }
        _ => Ok(()),
    }
}

fn signature(entry: &Entry, signed: &Signed, changes: Vec<String>) -> Signature {
    Signature {
        role: signed.role,
        name: entry.by.clone(),
        at: entry.at,
        holds: changes.is_empty(),
        changes,
        result: signed.result.clone(),
        differences: signed.differences,
        concerns: signed.concerns.clone(),
        digest: basis::digest(&signed.basis),
    }
}
