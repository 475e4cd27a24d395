//! Labels, notices and headlines: the widgets that tell the user something.

use egui::{
    Align2, Area, Color32, Frame, Id, Label, Order, Response, RichText, StrokeKind, Ui, vec2,
};

use super::containers::card;
use crate::app::launch::takes_dropped_files;
use crate::app::theme::sizes::{LARGE_SIZE, container};
use crate::app::theme::{self, BODY_SIZE, GAP, RADIUS, palette};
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

/// Draws a notice that comes and goes, over the screen so that nothing moves. Several stack up.
pub fn floating_notice<T>(
    ui: &Ui,
    colour: Color32,
    text: &str,
    actions: impl FnOnce(&mut Ui) -> T,
) -> T {
    /// What the notices so far take in one pass of drawing.
    #[derive(Clone, Copy, Default)]
    struct Stack {
        pass: u64,
        height: f32,
    }

    let id = Id::unique("floating notices");
    let pass = ui.ctx().cumulative_pass_nr();
    let stack = ui
        .data(|data| data.get_temp::<Stack>(id))
        .filter(|stack| stack.pass == pass);
    let below = stack.unwrap_or_default().height;
    let area = Area::new(id.with(text)).order(Order::Middle).anchor(
        Align2::CENTER_BOTTOM,
        container::FLOATING_NOTICE_OFFSET - vec2(0.0, below),
    );
    let shown = area.show(ui.ctx(), |ui| {
        ui.set_width(container::TOAST_WIDTH);
        let shadow = Frame::new().shadow(ui.visuals().popup_shadow);
        shadow
            .show(ui, |ui| notice(ui, colour, text, actions))
            .inner
    });
    let height = below + shown.response.rect.height() + GAP;
    ui.data_mut(|data| data.insert_temp(id, Stack { pass, height }));
    shown.inner
}

/// Draws a floating notice, and returns whether the user has dismissed it.
pub fn dismissable_notice(ui: &Ui, colour: Color32, text: &str) -> bool {
    floating_notice(ui, colour, text, |ui| ui.button("Dismiss").clicked())
}

/// Marks a field whose text cannot be taken, and says above it what is wanted.
pub fn refusal(ui: &Ui, field: &Response, advice: &str) {
    let colour = palette(ui).loss;
    ui.painter().rect_stroke(
        field.rect,
        RADIUS,
        theme::border(colour),
        StrokeKind::Outside,
    );
    let area = Area::new(field.id.with("refusal"))
        .order(Order::Tooltip)
        .interactable(false)
        .pivot(Align2::LEFT_BOTTOM)
        .fixed_pos(field.rect.left_top() - vec2(0.0, GAP / 2.0));
    area.show(ui.ctx(), |ui| {
        ui.set_max_width(container::TOAST_WIDTH);
        notice_frame(ui, colour).show(ui, |ui| ui.label(visible(advice)));
    });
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
    floating_notice(ui, palette(ui).changed, text, |ui| {
        ui.button("Try again").clicked()
    })
}

/// Invites the user to drop something such as `a file`, or to choose it where dropping does nothing.
pub fn invitation(what: &str) -> String {
    if takes_dropped_files() {
        format!("Drop {what} here")
    } else {
        format!("Choose {what}")
    }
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
        // Match and Statements have panels of their own for their remarks.
        if !remarks.is_empty() && !matches!(summary, Summary::Match(_) | Summary::Statements(_)) {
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
