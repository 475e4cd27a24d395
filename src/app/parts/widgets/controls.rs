//! Buttons, text fields and drop-downs.

use egui::text::LayoutJob;
use egui::{
    Align, Button, Color32, ComboBox, FontId, Key, Modifiers, Response, RichText, Stroke,
    StrokeKind, TextEdit, TextFormat, Ui, vec2,
};

use super::messages::refusal;
use crate::app::theme::sizes::{LARGE_SIZE, control};
use crate::app::theme::{self, BODY_SIZE, RADIUS, palette};
use crate::value::words::grouped;

/// Draws the button for a screen's or a dialog's main action.
pub fn primary(ui: &mut Ui, text: &str, enabled: bool) -> Response {
    let text = RichText::new(text)
        .font(theme::strong(BODY_SIZE))
        .color(palette(ui).on_accent);
    let button = Button::new(text)
        .fill(palette(ui).accent)
        .stroke(Stroke::NONE)
        .min_size(control::PRIMARY_BUTTON_SIZE);
    let response = ui.add_enabled(enabled, button);
    paint_focus_ring(ui, &response);
    response
}

/// Draws a count with its label, as a button that filters the rows by it.
pub fn filter_figure(
    ui: &mut Ui,
    count: u64,
    label: &str,
    colour: Color32,
    selected: bool,
) -> Response {
    let palette = palette(ui);
    let count_colour = if count == 0 { palette.weak } else { colour };
    let count_format = centred(theme::strong(LARGE_SIZE), count_colour);
    let label_format = centred(theme::body(), palette.text);
    let mut text = LayoutJob::default();
    text.append(&grouped(count), 0.0, count_format);
    text.append(&format!(" {label}"), control::FIGURE_GAP, label_format);

    let button = Button::new(text)
        .selected(selected)
        .min_size(vec2(0.0, control::FIGURE_HEIGHT));
    let button = if selected {
        button
            .fill(palette.tint(colour))
            .stroke(theme::border(colour))
    } else {
        button
            .fill(palette.card)
            .stroke(theme::border(palette.line))
    };
    let response = ui.add(button);
    paint_focus_ring(ui, &response);
    response
}

/// Returns a format that centres text of different sizes on one line.
fn centred(font: FontId, colour: Color32) -> TextFormat {
    TextFormat {
        valign: Align::Center,
        ..TextFormat::simple(font, colour)
    }
}

/// Shows the focus on a button with colours of its own, where egui would not.
fn paint_focus_ring(ui: &Ui, button: &Response) {
    if button.has_focus() {
        let ring = button.rect.expand(control::FOCUS_RING_GAP);
        let stroke = Stroke::new(control::FOCUS_RING_WIDTH, palette(ui).text);
        ui.painter()
            .rect_stroke(ring, RADIUS, stroke, StrokeKind::Outside);
    }
}

/// Sets a filter to `value`, or clears it if it has that value already.
pub fn toggle<T: PartialEq>(filter: &mut Option<T>, value: T) {
    if filter.as_ref() == Some(&value) {
        *filter = None;
    } else {
        *filter = Some(value);
    }
}

/// Draws a drop-down of values with their labels, and returns whether the user changed `value`.
pub fn drop_down<T: PartialEq + Clone>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    options: impl IntoIterator<Item = (T, String)>,
) -> bool {
    let options: Vec<_> = options.into_iter().collect();
    let selected_label = match options.iter().find(|(option, _)| option == value) {
        Some((_, label)) => label.clone(),
        None => String::new(),
    };
    let before = value.clone();
    let combo_box = ComboBox::from_id_salt(name)
        .selected_text(selected_label)
        .width(control::DROP_DOWN_LEAST_WIDTH);
    let shown = combo_box.show_ui(ui, |ui| {
        // The click that opens the list also raises the dialog around it, which would hide it.
        ui.ctx().move_to_top(ui.layer_id());
        ui.spacing_mut().item_spacing.y = control::DROP_DOWN_OPTION_GAP;
        for (option, label) in options {
            ui.selectable_value(value, option, label);
        }
    });
    shown.response.accessible_name(name);
    *value != before
}

/// Draws a field of one line. `name` is for screen readers, and `hint` shows while it is empty.
pub fn text_field(ui: &mut Ui, text: &mut String, name: &str, hint: &str, width: f32) -> Response {
    let field = TextEdit::singleline(text)
        .hint_text(hint.to_owned())
        .desired_width(width)
        .margin(control::FIELD_MARGIN);
    ui.add(field).accessible_name(name)
}

/// Draws the labelled field for the entity type of a packed set.
pub fn entity_field(ui: &mut Ui, entity: &mut String) {
    const WIDTH: f32 = 160.0;
    ui.label("These IDs identify a");
    text_field(ui, entity, "Entity type", "user, document…", WIDTH);
}

/// Draws a field that narrows a list of IDs to those that start with its text.
pub fn prefix_field(ui: &mut Ui, text: &mut String) -> Response {
    let name = "IDs that start with";
    text_field(ui, text, name, name, control::SEARCH_FIELD_WIDTH)
}

/// Draws the search field, which takes the focus on Ctrl+F.
pub fn search_field(ui: &mut Ui, text: &mut String) {
    let field = text_field(ui, text, "Search", "Search", control::SEARCH_FIELD_WIDTH);
    if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::F)) {
        field.request_focus();
    }
}

/// Draws a field for `value`, and returns its trimmed text once the user has changed and left it.
pub fn committed_field(ui: &mut Ui, name: &str, value: &str, hint: &str) -> Option<String> {
    committed_field_of_width(ui, name, value, hint, control::FIELD_WIDTH)
}

pub fn committed_field_of_width(
    ui: &mut Ui,
    name: &str,
    value: &str,
    hint: &str,
    width: f32,
) -> Option<String> {
    field_until_left(ui, name, value, hint, width).1
}

/// Draws a field for `value`, and returns what `parse` makes of a text that the user has left in it.
///
/// The error of `parse` says what to type instead. It stays in sight until the field is used again.
pub fn parsed_field<T>(
    ui: &mut Ui,
    name: &str,
    value: &str,
    hint: &str,
    width: f32,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Option<T> {
    let (field, typed) = field_until_left(ui, name, value, hint, width);
    let refusal_id = ui.scope_id().with((name, "refused"));
    if field.changed() || field.gained_focus() {
        ui.data_mut(|data| data.remove_temp::<String>(refusal_id));
    }
    let mut parsed = None;
    match typed.as_deref().map(parse) {
        Some(Ok(value)) => parsed = Some(value),
        Some(Err(advice)) => {
            ui.data_mut(|data| data.insert_temp(refusal_id, advice));
        }
        None => {}
    }
    if let Some(advice) = ui.data(|data| data.get_temp::<String>(refusal_id)) {
        refusal(ui, &field, &advice);
    }
    parsed
}

fn field_until_left(
    ui: &mut Ui,
    name: &str,
    value: &str,
    hint: &str,
    width: f32,
) -> (Response, Option<String>) {
    // Until then, egui's memory holds what has been typed.
    let id = ui.scope_id().with(name);
    let typed = ui.data_mut(|data| data.remove_temp(id));
    let mut text = typed.unwrap_or_else(|| value.to_owned());
    let field = text_field(ui, &mut text, name, hint, width);
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    let is_new = field.lost_focus() && text.trim() != value;
    (field, is_new.then(|| text.trim().to_owned()))
}

/// Returns whether the user has just left a field by pressing Enter.
pub fn was_entered(ui: &Ui, field: &Response) -> bool {
    field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
}
