//! The notice of decisions that can no longer be applied.

use egui::{ScrollArea, Ui};

use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::report::safe::visible;
use crate::task::matching::LostDecision;
use crate::value::words::counted;

const LIST_WIDTH: f32 = 620.0;
const LIST_HEIGHT: f32 = 320.0;
const MOST_LISTED: usize = 500;

/// Returns whether the user wants them forgotten.
pub fn ui(ui: &mut Ui, lost: &[LostDecision]) -> bool {
    let text = match lost {
        [] => return false,
        [only] => only.sentence(),
        _ => {
            let decisions = counted(lost.len() as u64, "decision");
            format!("{decisions} of yours can no longer be applied.")
        }
    };
    widgets::notice(ui, palette(ui).changed, &text, |ui| {
        if lost.len() > 1 {
            widgets::popup(ui, "Show why…", |ui| list_ui(ui, lost));
        }
        let label = if lost.len() > 1 {
            "Forget them"
        } else {
            "Forget it"
        };
        ui.button(label).clicked()
    })
}

fn list_ui(ui: &mut Ui, lost: &[LostDecision]) {
    ui.set_width(LIST_WIDTH);
    ScrollArea::vertical()
        .max_height(LIST_HEIGHT)
        .show(ui, |ui| {
            for decision in lost.iter().take(MOST_LISTED) {
                ui.label(visible(&decision.sentence()));
            }
            if lost.len() > MOST_LISTED {
                widgets::weak(
                    ui,
                    counted((lost.len() - MOST_LISTED) as u64, "more decision"),
                );
            }
        });
}
