//! Shows a result's concerns, each with a button that accepts it or takes that back.

use egui::Ui;

use super::Workspace;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::job::Outcome;
use crate::table::Concern;

/// More messages of one kind would push the rows out of sight. A report has them all.
const MOST_MESSAGES_SHOWN: usize = 2;

impl Workspace {
    /// Draws a notice for each kind of concern in each source, since that is what is accepted.
    pub fn concerns_ui(&mut self, ui: &mut Ui, outcome: &Outcome) {
        for (source, mut concerns) in outcome.concerns_by_source().into_iter().enumerate() {
            concerns.sort_by_key(|concern| concern.kind);
            for of_one_kind in concerns.chunk_by(|a, b| a.kind == b.kind) {
                if notice_ui(ui, of_one_kind) {
                    self.toggle_acceptance(source, &of_one_kind[0]);
                }
            }
        }
    }

    pub fn toggle_acceptance(&mut self, source: usize, concern: &Concern) {
        // The user may have removed the source since the run, and come back to the result.
        let Some(source) = self.job.sources.get_mut(source) else {
            return;
        };
        let accepted = &mut source.reading.accept;
        accepted.retain(|kind| *kind != concern.kind);
        if !concern.is_accepted {
            accepted.push(concern.kind);
        }
        self.run();
    }
}

/// Draws concerns of one kind and one source, and returns whether their button was clicked.
fn notice_ui(ui: &mut Ui, concerns: &[Concern]) -> bool {
    let first = &concerns[0];
    let mut text = format!("{}:", first.source);
    for concern in concerns.iter().take(MOST_MESSAGES_SHOWN) {
        text += &format!(" {}", concern.message);
    }
    if concerns.len() > MOST_MESSAGES_SHOWN {
        text += " A report lists the others.";
    }
    let (colour, text) = if first.is_accepted {
        (palette(ui).weak, format!("Accepted in {text}"))
    } else {
        (palette(ui).changed, format!("Concern in {text}"))
    };
    widgets::notice(ui, colour, &text, |ui| acceptance_button(ui, first))
}

/// Draws the button that accepts a concern or takes that back, and returns whether it was clicked.
pub fn acceptance_button(ui: &mut Ui, concern: &Concern) -> bool {
    if concern.is_accepted {
        return ui.button("Take back").clicked();
    }
    ui.button("Accept")
        .on_hover_text("The job will take concerns of this kind in this source as notes")
        .clicked()
}
