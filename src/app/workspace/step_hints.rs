//! The steps that the rows suggest, offered one at a time.

use egui::{Context, Ui};

use super::problem;
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::control::Control;
use crate::error::Result;
use crate::remedy::Remedy;
use crate::remedy::step_hints::StepHint;

#[derive(Default)]
pub struct StepHints {
    finding: Pending<Vec<StepHint>>,
    found: Vec<StepHint>,
    /// These are not offered again when they are found anew.
    declined: Vec<Remedy>,
}

impl StepHints {
    /// Forgets the hints, which are about the job as it was.
    pub fn clear(&mut self) {
        self.finding.cancel();
        self.found.clear();
    }

    pub fn find(
        &mut self,
        context: &Context,
        find: impl FnOnce(&Control) -> Result<Vec<StepHint>> + Send + 'static,
    ) {
        self.finding.start(context, find);
    }

    pub fn update(&mut self) {
        // A job is complete without hints, so a failure only leaves them out.
        if let Some(Ok(hints)) = self.finding.take() {
            self.found = hints;
            self.found
                .retain(|hint| !self.declined.contains(&hint.remedy));
        }
    }

    pub fn is_busy(&self) -> bool {
        self.finding.is_running()
    }

    /// Returns whether there is a hint to draw, or may soon be.
    pub fn may_have_hint(&self) -> bool {
        self.is_busy() || !self.found.is_empty()
    }

    /// Draws the first hint, and returns its remedy once the user accepts it.
    pub fn ui(&mut self, ui: &mut Ui) -> Option<Remedy> {
        let hint = self.found.first()?;
        let is_accepted = offer_ui(ui, &hint.text, &problem::label(&hint.remedy))?;
        let remedy = self.found.remove(0).remedy;
        if is_accepted {
            self.clear();
            return Some(remedy);
        }
        self.declined.push(remedy);
        None
    }
}

/// Draws a hint with its button. Once the user answers, it returns whether they accept.
pub fn offer_ui(ui: &mut Ui, text: &str, button: &str) -> Option<bool> {
    widgets::notice(ui, palette(ui).accent, text, |ui| {
        let is_accepted = ui.button(button).clicked();
        let is_declined = ui.button("No thanks").clicked();
        (is_accepted || is_declined).then_some(is_accepted)
    })
}
