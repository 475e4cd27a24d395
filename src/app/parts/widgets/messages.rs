//! Labels, notices and headlines: the widgets that tell the user something.

use egui::{Color32, Frame, Label, Response, RichText, Ui};

use super::containers::card;
use crate::app::theme::sizes::{LARGE_SIZE, container};
use crate::app::theme::{self, BODY_SIZE, GAP, palette};
use crate::error::{Error, Hold};
use crate::job::Summary;
use crate::report::safe::visible;

pub fn strong(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.label(RichText::new(text).font(theme::strong(BODY_SIZE)))
}

pub fn weak(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.label(RichText::new(text).color(palette(ui).weak))
}

/// Draws weak text on one line. If it must be cut short, the whole of it shows on hover.
pub fn weak_line(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(Label::new(RichText::new(text).color(palette(ui).weak)).truncate())
}

/// Draws a tinted box with a message and whatever `actions` adds, and returns what that returns.
pub fn notice<T>(
    ui: &mut Ui,
    colour: Color32,
    text: &str,
    actions: impl FnOnce(&mut Ui) -> T,
) -> T {
    let shown = notice_frame(ui, colour).show(ui, |ui| {
        ui.take_available_width();
        let row = ui.horizontal_wrapped(|ui| {
            ui.label(visible(text));
            actions(ui)
        });
        row.inner
    });
    shown.inner
}

fn notice_frame(ui: &Ui, colour: Color32) -> Frame {
    card(ui)
        .fill(palette(ui).tint(colour))
        .stroke(theme::border(theme::notice_border(colour)))
        .inner_margin(container::NOTICE_MARGIN)
}

/// Draws why a guard holds a result: its title, its cause and a line for each example.
pub fn hold_notice(ui: &mut Ui, hold: &Hold) {
    notice_frame(ui, palette(ui).loss).show(ui, |ui| {
        ui.take_available_width();
        ui.spacing_mut().item_spacing.y = container::HEADLINE_LINE_GAP;
        ui.spacing_mut().interact_size.y = 0.0;
        ui.horizontal_wrapped(|ui| {
            strong(ui, format!("{}:", hold.guard.title()));
            ui.label(visible(&format!("{}.", hold.cause)));
        });
        for example in &hold.examples {
            weak_line(ui, visible(&example.to_string()));
        }
    });
}

/// Draws an error as a notice.
pub fn error(ui: &mut Ui, error: &Error) {
    notice(ui, palette(ui).loss, &sentence(error), |_| ());
}

/// Returns an error's message as a sentence.
pub fn sentence(error: &Error) -> String {
    error.sentence()
}

/// Says that work was cancelled, and returns whether the user wants it done after all.
pub fn stopped_notice(ui: &mut Ui, text: &str) -> bool {
    notice(ui, palette(ui).changed, text, |ui| {
        ui.button("Try again").clicked()
    })
}

/// Says what a screen is for, in the middle of its empty area.
pub fn empty_state(ui: &mut Ui, title: &str, text: &str, actions: impl FnOnce(&mut Ui)) {
    let size = container::EMPTY_STATE_SIZE;
    ui.vertical_centered(|ui| {
        let space_above = (ui.available_height() - size.y) / 2.0;
        ui.add_space(space_above.max(GAP));
        ui.set_max_width(ui.available_width().min(size.x));
        ui.label(RichText::new(title).font(theme::strong(LARGE_SIZE)));
        weak(ui, text);
        actions(ui);
    });
}

/// Draws a result's sentence, and below it what was read and any remarks.
pub fn headline(ui: &mut Ui, summary: &Summary) {
    // The details start with one sentence for each source.
    let details = summary.details();
    let (sources, remarks) = details.split_at(summary.sources().len());
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = container::HEADLINE_LINE_GAP;
        ui.heading(summary.headline());
        if !sources.is_empty() {
            source_sentences(ui, sources);
        }
        // The Match screen has a panel and notices for its remarks.
        if !remarks.is_empty() && !matches!(summary, Summary::Match(_)) {
            let colour = if summary.has_warnings() {
                palette(ui).changed
            } else {
                palette(ui).weak
            };
            ui.colored_label(colour, remarks.join(" "));
        }
    });
}

/// Draws the sentences on one line. Two that do not fit get a line each, but more would take too
/// much room from the rows, and are cut short.
fn source_sentences(ui: &mut Ui, sentences: &[String]) {
    let line = sentences.join("   ·   ");
    let laid_out = ui
        .painter()
        .layout_no_wrap(line.clone(), theme::body(), palette(ui).weak);
    if laid_out.size().x > ui.available_width() && sentences.len() == 2 {
        for sentence in sentences {
            weak_line(ui, sentence);
        }
    } else {
        weak_line(ui, line);
    }
}
