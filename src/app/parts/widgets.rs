//! Small widgets in the window's own style.

use egui::text::LayoutJob;
use egui::{
    Align, Button, Color32, ComboBox, Frame, Layout, Margin, Response, RichText, Stroke, TextEdit,
    TextFormat, Ui, vec2,
};

use crate::app::theme::{self, BODY_SIZE, GAP, RADIUS, palette};
use crate::job::Summary;
use crate::value::words::grouped;

pub fn card(ui: &Ui) -> Frame {
    Frame::new()
        .fill(palette(ui).card)
        .stroke(Stroke::new(1.0, palette(ui).line))
        .corner_radius(RADIUS)
        .inner_margin(10)
}

pub fn strong(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.label(RichText::new(text).font(theme::strong(BODY_SIZE)))
}

pub fn weak(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.label(RichText::new(text).color(palette(ui).weak))
}

/// One line, cut short if it must be. The whole of it then shows on hover.
pub fn weak_line(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(egui::Label::new(RichText::new(text).color(palette(ui).weak)).truncate())
}

/// The button that a screen leads to.
pub fn primary(ui: &mut Ui, text: &str, enabled: bool) -> Response {
    let text = RichText::new(text)
        .font(theme::strong(BODY_SIZE))
        .color(palette(ui).on_accent);
    let response = ui.add_enabled(
        enabled,
        Button::new(text)
            .fill(palette(ui).accent)
            .stroke(Stroke::NONE)
            .min_size(vec2(88.0, 28.0)),
    );
    focus_ring(ui, &response);
    response
}

fn focus_ring(ui: &Ui, response: &Response) {
    if response.has_focus() {
        ui.painter().rect_stroke(
            response.rect.expand(1.0),
            RADIUS,
            Stroke::new(2.0, palette(ui).text),
            egui::StrokeKind::Outside,
        );
    }
}

/// A figure that is also a filter.
pub fn filter_figure(
    ui: &mut Ui,
    count: u64,
    label: &str,
    colour: Color32,
    selected: bool,
) -> Response {
    let palette = palette(ui);
    let mut text = LayoutJob::default();
    let format = |font_id, color| TextFormat {
        font_id,
        color,
        valign: Align::Center,
        ..TextFormat::default()
    };
    text.append(
        &grouped(count),
        0.0,
        format(
            theme::strong(15.0),
            if count == 0 { palette.weak } else { colour },
        ),
    );
    text.append(
        &format!(" {label}"),
        2.0,
        format(theme::body(), palette.text),
    );
    let (fill, edge) = if selected {
        (palette.tint(colour), colour)
    } else {
        (palette.card, palette.line)
    };
    let response = ui.add(
        Button::new(text)
            .selected(selected)
            .fill(fill)
            .stroke(Stroke::new(1.0, edge))
            .min_size(vec2(0.0, 30.0)),
    );
    focus_ring(ui, &response);
    response
}

/// A tinted box with a message, and whatever `actions` adds below or beside it.
pub fn notice<T>(
    ui: &mut Ui,
    colour: Color32,
    text: &str,
    actions: impl FnOnce(&mut Ui) -> T,
) -> T {
    let frame = card(ui)
        .fill(palette(ui).tint(colour))
        .stroke(Stroke::new(1.0, colour.gamma_multiply(0.5)))
        .inner_margin(Margin::symmetric(10, 6));
    let content = |ui: &mut Ui| {
        ui.take_available_width();
        let row = |ui: &mut Ui| {
            ui.label(crate::report::safe::visible(text));
            actions(ui)
        };
        ui.horizontal_wrapped(row).inner
    };
    frame.show(ui, content).inner
}

pub fn error(ui: &mut Ui, error: &crate::Error) {
    notice(ui, palette(ui).loss, &sentence(error), |_| ());
}

/// An error as a sentence.
pub fn sentence(error: &crate::Error) -> String {
    let mut text = format!("{error}.");
    if !matches!(
        error,
        crate::Error::Line { .. } | crate::Error::File { .. } | crate::Error::UnknownColumn { .. }
    ) {
        text.get_mut(..1).map(str::make_ascii_uppercase);
    }
    text
}

/// A row with `left` at its start and `right` at its end. The right is laid out first, from right to left.
pub fn split_row<S>(
    ui: &mut Ui,
    state: &mut S,
    left: impl FnOnce(&mut Ui, &mut S),
    right: impl FnOnce(&mut Ui, &mut S),
) {
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), 28.0),
        Layout::right_to_left(Align::Center),
        |ui| {
            right(ui, state);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| left(ui, state));
        },
    );
}

pub fn text_field(ui: &mut Ui, text: &mut String, name: &str, hint: &str, width: f32) -> Response {
    ui.add(
        TextEdit::singleline(text)
            .hint_text(hint.to_owned())
            .desired_width(width)
            .margin(Margin::symmetric(7, 5)),
    )
    .accessible_name(name)
}

/// A drop-down. It returns whether the value was changed.
pub fn drop_down<T: PartialEq + Clone>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    options: impl IntoIterator<Item = (T, String)>,
) -> bool {
    let options: Vec<_> = options.into_iter().collect();
    let (shown, before) = (
        options
            .iter()
            .find(|(option, _)| option == value)
            .map_or("", |(_, label)| label)
            .to_owned(),
        value.clone(),
    );
    let list = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (option, label) in options {
            ui.selectable_value(value, option, label);
        }
    };
    ComboBox::from_id_salt(name)
        .selected_text(shown)
        .width(60.0)
        .show_ui(ui, list)
        .response
        .accessible_name(name);
    *value != before
}

/// A button that opens a panel of controls, which stays open while they are used.
pub fn popup(ui: &mut Ui, label: &str, content: impl FnOnce(&mut Ui)) -> Response {
    let button = ui.button(label);
    let id = button.id.with("open");
    // Its state is kept apart from egui's one open popup, so that it can hold drop-downs.
    let mut open = ui.data(|data| data.get_temp(id).unwrap_or(false)) != button.clicked();
    let stays = egui::Popup::is_any_open(ui.ctx()) || button.clicked();
    let behaviour = if stays {
        egui::PopupCloseBehavior::IgnoreClicks
    } else {
        egui::PopupCloseBehavior::CloseOnClickOutside
    };
    egui::Popup::from_response(&button)
        .open_bool(&mut open)
        .close_behavior(behaviour)
        .gap(4.0)
        .frame(Frame::popup(ui.style()).inner_margin(12))
        .show(content);
    ui.data_mut(|data| data.insert_temp(id, open));
    button
}

/// Labelled controls in two columns.
pub fn form(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui)) {
    egui::Grid::new(name)
        .num_columns(2)
        .spacing([2.0 * GAP, 6.0])
        .show(ui, content);
}

pub fn form_row<T>(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui) -> T) -> T {
    ui.label(label);
    let value = control(ui);
    ui.end_row();
    value
}

/// What a screen is for, in the middle of an empty area.
pub fn empty_state(ui: &mut Ui, title: &str, text: &str, actions: impl FnOnce(&mut Ui)) {
    ui.vertical_centered(|ui| {
        ui.add_space((ui.available_height() / 2.0 - 70.0).max(GAP));
        ui.set_max_width(ui.available_width().min(460.0));
        ui.label(RichText::new(title).font(theme::strong(15.0)));
        weak(ui, text);
        actions(ui);
    });
}

pub fn modal(ui: &Ui, name: &str) -> egui::Modal {
    egui::Modal::new(egui::Id::unique(name)).frame(Frame::popup(ui.style()).inner_margin(18))
}

/// A panel below the rest, with a gap above it.
pub fn bottom_panel(name: &str) -> egui::Panel {
    egui::Panel::bottom(name)
        .resizable(false)
        .show_separator_line(false)
        .frame(Frame::new().inner_margin(Margin {
            top: GAP as i8,
            ..Margin::ZERO
        }))
}

/// A scrolling card to the right of the rest.
pub fn side_card<T>(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui) -> T) -> T {
    let panel = egui::Panel::right(name)
        .resizable(false)
        .exact_size((ui.available_width() * 0.24).clamp(264.0, 360.0))
        .show_separator_line(false);
    let scrolling = |ui: &mut Ui| {
        egui::ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, content)
            .inner
    };
    panel
        .frame(Frame::new().inner_margin(Margin {
            left: GAP as i8,
            ..Margin::ZERO
        }))
        .show(ui, |ui| card(ui).show(ui, scrolling).inner)
        .inner
}

/// A result's sentence, and below it what was read.
pub fn headline(ui: &mut Ui, summary: &Summary) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.heading(summary.headline());
        let details = summary.details();
        let (sources, rest) = details.split_at(summary.sources().len());
        if !sources.is_empty() {
            let line = sources.join("   ·   ");
            let width = ui
                .painter()
                .layout_no_wrap(line.clone(), theme::body(), palette(ui).weak)
                .size()
                .x;
            if width > ui.available_width() && sources.len() == 2 {
                sources
                    .iter()
                    .for_each(|sentence| drop(weak_line(ui, sentence)));
            } else {
                weak_line(ui, line);
            }
        }
        // A match has a panel and notices for the rest.
        if !rest.is_empty() && !matches!(summary, Summary::Match(_)) {
            let colour = if summary.has_warnings() {
                palette(ui).changed
            } else {
                palette(ui).weak
            };
            ui.colored_label(colour, rest.join(" "));
        }
    });
}

/// Says that work was cancelled, and returns whether the user wants it done after all.
pub fn stopped_notice(ui: &mut Ui, text: &str) -> bool {
    notice(ui, palette(ui).changed, text, |ui| {
        ui.button("Try again").clicked()
    })
}

/// Ctrl+F leads to it.
pub fn search_field(ui: &mut Ui, text: &mut String) {
    let field = text_field(ui, text, "Search", "Search", 170.0);
    if ui.input_mut(|input| input.consume_key(egui::Modifiers::COMMAND, egui::Key::F)) {
        field.request_focus();
    }
}

pub fn was_entered(ui: &Ui, field: &Response) -> bool {
    field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

/// Sets a filter, or clears it if it is the one in force.
pub fn toggle<T: PartialEq>(filter: &mut Option<T>, value: T) {
    *filter = (filter.as_ref() != Some(&value)).then_some(value);
}

/// A field that gives its trimmed text only once the user has finished changing it.
pub fn committed_field(ui: &mut Ui, name: &str, value: &str, hint: &str) -> Option<String> {
    let id = ui.scope_id().with(name);
    let mut text = ui
        .data_mut(|data| data.remove_temp(id))
        .unwrap_or_else(|| value.to_owned());
    let field = text_field(ui, &mut text, name, hint, 150.0);
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    (field.lost_focus() && text.trim() != value).then(|| text.trim().to_owned())
}
