//! The dialog that shows the signatures and the log, and signs.

use egui::{Label, RichText, Ui};

use super::SignOff;
use crate::app::parts::path_field::PathKind;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::app::theme::sizes::container;
use crate::error::{Error, SignFault};
use crate::job::{Job, Outcome};
use crate::report::safe::visible;
use crate::report::{Role, Signature};
use crate::value::words::{counted, listed, local_time};

const TITLE: &str = "Sign off";
const EXPLANATION: &str = "Signing records your account name and the time. A later change to the \
    files, settings or decisions voids it.";

impl SignOff {
    /// Draws the dialog, and returns the role in which the user has just asked to sign.
    pub(super) fn dialog_ui(&mut self, ui: &Ui, job: &Job, outcome: &Outcome) -> Option<Role> {
        let shown = widgets::modal(ui, TITLE).show(ui.ctx(), |ui| {
            ui.set_width(container::WIDE_DIALOG_WIDTH);
            ui.heading(TITLE);
            result_ui(ui, outcome);
            for role in [Role::Preparer, Role::Reviewer] {
                let mut signatures = self.signatures().iter();
                signature_ui(ui, role, signatures.find(|signed| signed.role == role));
            }
            ui.separator();
            self.log.ui(ui);
            ui.separator();
            self.form_ui(ui, job)
        });
        if shown.should_close() && !self.is_signing() {
            self.is_open = false;
        }
        shown.inner
    }

    fn form_ui(&mut self, ui: &mut Ui, job: &Job) -> Option<Role> {
        let mut role = None;
        match self.standing.as_ref().map(|standing| &standing.next_role) {
            Some(Ok(next_role)) => role = Some(*next_role),
            Some(Err(Error::Sign(SignFault::SamePerson { .. }))) => self.signed_ui(ui),
            Some(Err(refusal)) => {
                let reason = visible(&widgets::sentence(refusal)).into_owned();
                ui.colored_label(palette(ui).changed, reason);
            }
            None => {}
        }
        if self.is_complete() {
            role = None;
        }
        let mut was_entered = false;
        // Another job's file comes with that job's decisions, which the user has not seen.
        let is_path_taken = job.location.is_none() && !self.is_signing() && self.path.exists();
        if role.is_some() {
            widgets::weak(ui, EXPLANATION);
            if job.location.is_none() {
                was_entered = self.path_ui(ui, is_path_taken);
            }
        }
        if let Some(error) = &self.error {
            widgets::error(ui, error);
        }
        if self.signing.is_running() {
            self.signing.progress(ui);
            return None;
        }
        let row = ui.horizontal(|ui| {
            let is_confirmed = role.is_some_and(|role| {
                let is_ready = self.is_ready() && !is_path_taken;
                let button = widgets::primary(ui, &self.sign_label(role), is_ready);
                button.clicked() || (is_ready && was_entered)
            });
            if ui.button("Close").clicked() && !self.is_signing() {
                self.is_open = false;
            }
            is_confirmed
        });
        role.filter(|_| row.inner)
    }

    /// Returns whether both signatures hold.
    fn is_complete(&self) -> bool {
        matches!(self.signatures(), [first, second] if first.holds && second.holds)
    }

    fn signed_ui(&self, ui: &mut Ui) {
        if !self.is_complete() {
            let next = "You have signed. A reviewer opens this job under their own account.";
            widgets::weak(ui, next);
        }
    }

    /// Returns whether the user has pressed Enter on a name that is free.
    fn path_ui(&mut self, ui: &mut Ui, is_taken: bool) -> bool {
        let row = ui.horizontal(|ui| {
            ui.label("Save the job as");
            self.field
                .ui(ui, "Save to", &mut self.path, PathKind::NewFile)
        });
        if is_taken {
            ui.colored_label(palette(ui).changed, "That name is taken. Choose another.");
        }
        row.inner && !self.path.exists()
    }

    fn is_ready(&self) -> bool {
        self.checked.is_some() && !self.checking.is_running() && !self.is_signing()
    }

    fn sign_label(&self, role: Role) -> String {
        if self.needs_saving() {
            format!("Save and sign as {}", role.name())
        } else {
            format!("Sign as {}", role.name())
        }
    }
}

/// Draws what is being signed, with what is still wrong with it.
fn result_ui(ui: &mut Ui, outcome: &Outcome) {
    let summary = outcome.summary();
    widgets::strong(ui, visible(&summary.headline()));
    let concerns = summary.concerns();
    if !concerns.is_empty() {
        let count = counted(concerns.len() as u64, "concern");
        let sentences: Vec<_> = concerns.iter().map(|concern| concern.sentence()).collect();
        let text = format!("A signature also records {count}: {}", sentences.join(" "));
        let text = RichText::new(visible(&text)).color(palette(ui).changed);
        ui.add(Label::new(text).truncate());
    }
}

fn signature_ui(ui: &mut Ui, role: Role, signature: Option<&Signature>) {
    ui.horizontal_wrapped(|ui| {
        widgets::weak(ui, role.label());
        let Some(signature) = signature else {
            ui.label("no one yet");
            return;
        };
        let signed = format!("{}, {}.", signature.name, local_time(signature.at));
        ui.label(visible(&signed));
        if signature.holds {
            ui.colored_label(palette(ui).good, "It holds.");
        } else {
            let void = format!("Void: {}.", listed(&signature.changes));
            ui.colored_label(palette(ui).loss, visible(&void));
        }
    });
}
