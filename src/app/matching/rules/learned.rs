//! The names that a job has learned from the user's decisions.

use egui::Ui;

use super::scrolling;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::app::theme::sizes::container::TOOLBAR_HEIGHT;
use crate::task::matching::{Lesson, delay_in_words};

/// Returns the lesson that the user wants forgotten.
pub fn ui(ui: &mut Ui, lessons: Option<&[Lesson]>) -> Option<Lesson> {
    let Some(lessons) = lessons else {
        let text = "Match the files, then open Rules… above the result.";
        widgets::empty_state(ui, "Learned names show with the result", text, |_| ());
        return None;
    };
    if lessons.is_empty() {
        let text = "When you accept, reject or make a match, the job remembers which of the \
                    bank's names goes with which of the ledger's.";
        widgets::empty_state(ui, "Nothing learned yet", text, |_| ());
        return None;
    }
    let hint = "From your decisions, the newest first. A saved job uses them next month too.";
    widgets::weak(ui, hint);
    let mut forgotten = None;
    scrolling("learned").show_rows(ui, TOOLBAR_HEIGHT, lessons.len(), |ui, rows| {
        for lesson in lessons.iter().rev().take(rows.end).skip(rows.start) {
            widgets::split_row(
                ui,
                &mut forgotten,
                |ui, _| lesson_ui(ui, lesson),
                |ui, forgotten| {
                    let name = format!("Forget: {} and {}", lesson.bank, lesson.ledger);
                    if ui.button("Forget").accessible_name(name).clicked() {
                        *forgotten = Some(lesson.clone());
                    }
                },
            );
        }
    });
    forgotten
}

fn lesson_ui(ui: &mut Ui, lesson: &Lesson) {
    widgets::strong(ui, &lesson.bank);
    if lesson.is_match {
        ui.colored_label(palette(ui).good, "goes with");
    } else {
        ui.colored_label(palette(ui).loss, "does not go with");
    }
    widgets::strong(ui, &lesson.ledger);
    if let Some(days) = lesson.days {
        let lead = if !lesson.is_match && lesson.has_like_names() {
            "only when the bank has it"
        } else {
            "the bank had it"
        };
        let article = if days == 0 { "the " } else { "" };
        widgets::weak_line(ui, format!("({lead} {article}{})", delay_in_words(days)));
    }
}
