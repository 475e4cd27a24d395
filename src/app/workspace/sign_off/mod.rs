//! The control that signs the result in sight, and says whether its signatures still hold.

mod dialog;
mod log;

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use egui::{Context, RichText, Ui};

use super::Workspace;
use crate::app::Shared;
use crate::app::parts::path_field::PathField;
use crate::app::parts::pending::Pending;
use crate::app::theme::palette;
use crate::error::Error;
use crate::job::{Job, Outcome, Shown, ShownWork, Standing};
use crate::platform::Stamp;
use crate::report::{Role, Signature};
use crate::value::words::{excerpt, listed};
use log::LogList;

/// How often the job's files are looked at, since someone else may sign or change them.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

/// The result that a screen shows.
pub struct InSight<'a> {
    pub outcome: &'a Arc<Outcome>,
    /// Copies the notes or decisions, which is too slow to do in every frame.
    pub work: &'a dyn Fn() -> ShownWork,
    /// The screen has followed and stored every change.
    pub is_settled: bool,
}

#[derive(Default)]
pub struct SignOff {
    standing: Option<Standing>,
    checking: Pending<Standing>,
    /// What the standing is of, or will be. It is `None` if that is out of date.
    checked: Option<(Weak<Outcome>, Job)>,
    looking: Pending<Vec<Option<Stamp>>>,
    looked_at: Option<Instant>,
    stamps: Vec<Option<Stamp>>,
    is_open: bool,
    /// Where a job that has no file yet is to be saved.
    path: PathBuf,
    field: PathField,
    saving: Pending<PathBuf>,
    /// The user has asked to sign, which waits until the job and the work are stored.
    wanted_role: Option<Role>,
    signing: Pending<Signature>,
    error: Option<Error>,
    log: LogList,
}

impl SignOff {
    pub fn is_busy(&self) -> bool {
        self.checking.is_running() || self.is_signing() || self.log.is_busy()
    }

    fn is_signing(&self) -> bool {
        self.saving.is_running() || self.wanted_role.is_some() || self.signing.is_running()
    }

    /// Forgets what it knows of a result that is no longer in sight.
    pub fn leave(&mut self) {
        *self = SignOff::default();
    }

    fn signatures(&self) -> &[Signature] {
        match &self.standing {
            Some(standing) => &standing.signatures,
            None => &[],
        }
    }

    fn fail(&mut self, error: Error) {
        self.error = Some(error);
        self.wanted_role = None;
    }

    /// Notices that the job's files are no longer as they were.
    fn look_at_files(&mut self, context: &Context, job: &Job) {
        if let Some(Ok(stamps)) = self.looking.take()
            && stamps != self.stamps
        {
            self.stamps = stamps;
            self.checked = None;
        }
        let is_due = self.looked_at.is_none_or(|at| at.elapsed() > LOOK_INTERVAL);
        if job.location.is_some() && is_due && !self.looking.is_running() {
            self.looked_at = Some(Instant::now());
            let job = job.clone();
            self.looking.start(context, move |_| Ok(job.stamps()));
        }
    }
}

impl Workspace {
    pub fn is_signing(&self) -> bool {
        self.sign_off.is_open
    }

    /// Draws the button that opens the dialog. Its label says how the signatures stand.
    pub fn sign_button(&mut self, ui: &mut Ui) {
        let signatures = self.sign_off.signatures();
        let mut names = Vec::new();
        for signature in signatures.iter().filter(|signature| signature.holds) {
            names.push(excerpt(signature.name.as_bytes()));
        }
        let colours = palette(ui);
        let label = match names.as_slice() {
            [] if signatures.is_empty() => RichText::new("Sign…"),
            [] => RichText::new("Signature void…").color(colours.loss),
            [name] => RichText::new(format!("Prepared by {name}…")).color(colours.good),
            both => RichText::new(format!("Signed by {}…", listed(both))).color(colours.good),
        };
        let mut hint = vec!["Sign off, and see who did what.".to_owned()];
        hint.extend(signatures.iter().map(Signature::sentence));
        if ui.button(label).on_hover_text(hint.join("\n")).clicked() {
            let sign_off = &mut self.sign_off;
            sign_off.is_open = true;
            sign_off.error = None;
            sign_off.checked = None;
            sign_off.path = self.job.unused_location();
        }
    }

    /// Keeps the signatures in step with the result, and draws the dialog if it is open. The
    /// screen is drawn first, so that it has taken in this frame's changes.
    pub fn sign_off_ui(&mut self, ui: &mut Ui, shared: &mut Shared, in_sight: &InSight) {
        let context = ui.ctx().clone();
        in_sight.outcome.set_job_file(self.job.location.clone());
        let is_settled = in_sight.is_settled && !self.is_run_due();
        if is_settled && let Some(role) = self.sign_off.wanted_role_once_saved() {
            let shown = self.shown(in_sight);
            let signing = &mut self.sign_off.signing;
            signing.start(&context, move |control| shown.sign(role, control));
        }
        self.take_saving_and_signing(&context, shared);
        self.sign_off.look_at_files(&context, &self.job);
        if is_settled {
            self.check_if_due(&context, shared, in_sight);
        } else {
            self.sign_off.checked = None;
        }
        match self.sign_off.checking.take() {
            Some(Ok(standing)) => self.sign_off.standing = Some(standing),
            Some(Err(error)) => {
                self.sign_off.standing = None;
                self.sign_off.fail(error);
            }
            None => {}
        }
        self.sign_off.log.update();
        if self.sign_off.is_open
            && let Some(role) = self.sign_off.dialog_ui(ui, &self.job, in_sight.outcome)
        {
            self.start_signing(&context, shared, role);
        }
    }

    fn shown(&self, in_sight: &InSight) -> Shown {
        Shown {
            outcome: in_sight.outcome.clone(),
            work: (in_sight.work)(),
            job: self.job.clone(),
        }
    }

    fn check_if_due(&mut self, context: &Context, shared: &Shared, in_sight: &InSight) {
        let outcome = Arc::downgrade(in_sight.outcome);
        let is_checked = match &self.sign_off.checked {
            Some((checked, job)) => checked.ptr_eq(&outcome) && *job == self.job,
            None => false,
        };
        // A job without a file has no signatures to show on the button.
        if is_checked || (self.job.location.is_none() && !self.sign_off.is_open) {
            return;
        }
        let shown = self.shown(in_sight);
        let sign_off = &mut self.sign_off;
        sign_off.checked = Some((outcome, self.job.clone()));
        sign_off
            .checking
            .start(context, move |control| shown.standing(control));
        if sign_off.is_open {
            sign_off.log.read(context, &self.job, &shared.home);
        }
    }

    fn start_signing(&mut self, context: &Context, shared: &Shared, role: Role) {
        let sign_off = &mut self.sign_off;
        sign_off.error = None;
        sign_off.wanted_role = Some(role);
        context.request_repaint();
        if sign_off.needs_saving() {
            let (job, home) = (self.job.clone(), shared.home.clone());
            let path = job.location.clone().unwrap_or(sign_off.path.clone());
            sign_off.saving.start(context, move |_| {
                job.save_with_work(&path, &home)?;
                Ok(path)
            });
        }
    }

    fn take_saving_and_signing(&mut self, context: &Context, shared: &mut Shared) {
        match self.sign_off.saving.take() {
            Some(Ok(path)) => {
                self.take_saved_job(path, shared);
                context.request_repaint();
            }
            Some(Err(error)) => self.sign_off.fail(error),
            None => {}
        }
        if let Some(signed) = self.sign_off.signing.take() {
            self.sign_off.checked = None;
            match signed {
                Ok(_) => self.sign_off.is_open = false,
                Err(error) => self.sign_off.fail(error),
            }
        }
    }
}

impl SignOff {
    fn needs_saving(&self) -> bool {
        let standing = self.standing.as_ref();
        standing.is_some_and(|standing| standing.needs_saving)
    }

    fn wanted_role_once_saved(&mut self) -> Option<Role> {
        if self.saving.is_running() {
            return None;
        }
        self.wanted_role.take()
    }
}
